#include "app/panels/NoticeBar.h"

#include "app/panels/PlainWidgets.h"
#include "engine/findings/Shortening.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QStyle>

namespace twinscope {
namespace {

constexpr qsizetype maxNoticeLines = 6;
constexpr qsizetype maxNoticeLineLength = 500;

} // namespace

NoticeBar::NoticeBar(const QString& accessibleName, bool canBeDismissed)
    : m_text(wrappedLabel())
    , m_button(new QPushButton)
{
    setObjectName("notice");
    setAccessibleName(accessibleName);
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_button->setFlat(true);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 3, 6, 3);
    row->addWidget(m_text, 1);
    row->addWidget(m_button);
    connect(m_button, &QPushButton::clicked, this, [this] { Offer(m_offer).accept(); });
    if (canBeDismissed) {
        auto* dismiss = new QPushButton(tr("Dismiss"));
        dismiss->setFlat(true);
        row->addWidget(dismiss);
        connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
    }
    hide();
}

void NoticeBar::inform(const QString& text, Offer offer)
{
    present(text, false, std::move(offer));
}

void NoticeBar::complain(const QString& text)
{
    present(text, true, {});
}

void NoticeBar::present(const QString& text, bool isError, Offer offer)
{
    QStringList lines = text.split('\n').mid(0, maxNoticeLines);
    for (QString& line : lines)
        line = shortened(line, maxNoticeLineLength).text();
    m_text->setText(lines.join('\n'));
    m_offer = std::move(offer);
    m_button->setText(menuText(m_offer.label));
    m_button->setVisible(!m_offer.label.isEmpty());
    setProperty("error", isError);
    style()->polish(this);
    setVisible(!text.isEmpty());
}

} // namespace twinscope
