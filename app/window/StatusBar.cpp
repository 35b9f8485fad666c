#include "app/window/StatusBar.h"

#include "engine/diagram/Counterparts.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QPushButton>

namespace twinscope {

StatusBar::StatusBar()
    : m_text(new ElidedLabel)
    , m_progress(new QWidget)
    , m_zoom(new QLabel)
{
    constexpr int graceMilliseconds = 150;
    setSizeGripEnabled(false);
    setContentsMargins(10, 0, 10, 0);
    m_text->setAccessibleName(tr("Status"));
    m_text->setProperty("muted", true);
    m_zoom->setProperty("muted", true);
    m_zoom->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_zoom->setFixedWidth(56);

    auto* bar = new QProgressBar;
    bar->setAccessibleName(tr("Progress"));
    bar->setRange(0, 0);
    bar->setFixedWidth(140);
    auto* cancel = new QPushButton(tr("Cancel"));
    cancel->setFlat(true);
    connect(cancel, &QPushButton::clicked, this, &StatusBar::cancelRequested);
    auto* row = new QHBoxLayout(m_progress);
    row->setContentsMargins({});
    row->addWidget(bar);
    row->addWidget(cancel);
    setFixedHeight(fontMetrics().height() + 10); // Room for the button, so that the picture does not jump.
    addWidget(m_text, 1);
    addPermanentWidget(m_progress);
    addPermanentWidget(m_zoom);

    m_grace.setSingleShot(true);
    m_grace.setInterval(graceMilliseconds);
    connect(&m_grace, &QTimer::timeout, this, &StatusBar::refresh);
    refresh();
}

void StatusBar::summarize(const Document* document, const Conversion* conversion)
{
    QStringList parts;
    if (document && conversion && document->comparison()->areUnrelated() && rearrangesPicture(*document, *conversion))
        parts << counted(
            std::ranges::count_if(conversion->groups, [](const OpGroup& group) { return hasBothSides(&group); }),
            "layer matched", "layers matched");
    else if (document && document->comparison())
        parts << document->comparison()->summary();
    else if (document && document->models.left)
        parts << QString(document->models.left->file.format.description);
    for (const Side side : document ? document->checkpointSides() : std::span<const Side>())
        parts << tr("%1 in %2")
                     .arg(counted(std::ssize(document->checkpoints[side]->checkpoint->entries), "key"),
                          document->checkpointTitles[side]);
    m_summary = parts.join(" · ");
    m_zoom->setVisible(document && document->models.left);
    refresh();
}

void StatusBar::setZoom(double zoom)
{
    m_zoom->setText(QString::number(zoom * 100, 'f', zoom < 0.1 ? 1 : 0) + '%');
}

void StatusBar::setStep(const QString& step)
{
    m_step = step;
    refresh();
}

void StatusBar::setBusy(bool isBusy)
{
    if (!std::exchange(m_isBusy, isBusy) && isBusy)
        m_grace.start();
    refresh();
}

void StatusBar::refresh()
{
    const bool showsWork = m_isBusy && !m_grace.isActive();
    m_progress->setVisible(showsWork);
    m_text->setText(displayText(showsWork ? m_step + u'…' : m_summary));
}

} // namespace twinscope
