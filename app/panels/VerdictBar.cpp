#include "app/panels/VerdictBar.h"

#include "app/canvas/Theme.h"
#include "app/canvas/Tooltip.h"
#include "app/panels/PlainWidgets.h"
#include "engine/findings/Shortening.h"

#include <QBoxLayout>
#include <QLabel>

namespace twinscope {

VerdictBar::VerdictBar(const WeightWork& work)
    : m_work(work)
    , m_headline(wrappedLabel())
    , m_details(wrappedLabel())
{
    setObjectName("verdict");
    setAccessibleName(tr("Verdict"));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 4, 12, 4);
    column->setSpacing(2);
    for (QLabel* label : {m_headline, m_details}) {
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        column->addWidget(label);
    }
    m_headline->setObjectName("verdictHeadline");
    m_details->setProperty("muted", true);
    connect(&work, &WeightWork::progressed, this, &VerdictBar::refresh);
    hide();
}

void VerdictBar::refresh()
{
    constexpr qsizetype longestText = 400;
    const Conversion* conversion = m_work.conversion();
    const ArrivalReport* arrivals = m_work.arrivals();
    const std::optional<Verdict> verdict = conversion ? std::optional(conversion->verdict)
                                           : arrivals ? std::optional(arrivals->verdict)
                                                      : std::nullopt;
    setVisible(verdict || m_work.awaitsVerdict());
    if (isHidden())
        return;
    const Phrase headline = conversion ? conversion->headline
                            : arrivals ? arrivals->headline
                                       : tr("Reading the weights to tell whether this is the same model…");
    QStringList details;
    for (const Phrase& detail : conversion ? conversion->details : std::span<const Phrase>())
        details << detail.text();
    m_headline->setText(shortened(headline, longestText).text());
    m_details->setText(shortened(details.join(' '), longestText).text());
    // Where the ops were matched one for one, the findings already tell the rest.
    m_details->setVisible(!details.isEmpty() && m_work.checked());
    setToolTip(plainTooltip(details));
    const Theme& theme = Theme::current();
    const QColor colour = verdict ? theme.colourOf(*verdict) : theme.rule;
    setStyleSheet(QString("#verdict { background: %1; border-left: 4px solid %2; border-bottom: 1px solid %3; }")
                      .arg(blend(theme.canvas, colour, verdictTint).name(), colour.name(), theme.rule.name()));
}

} // namespace twinscope
