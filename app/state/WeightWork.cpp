#include "app/state/WeightWork.h"

#include "app/state/Assessment.h"
#include "engine/checks/Check.h"
#include "engine/document/Opening.h"

namespace twinscope {

WeightWork::WeightWork(Explorer& explorer)
    : m_explorer(explorer)
{
    connect(&explorer, &Explorer::boardChanged, this, &WeightWork::follow);
    connect(&m_job, &JobSlot::ranOutOfMemory, this, [this] { giveUp("there is not enough memory"); });
}

const WeightList* WeightWork::list(Side side) const
{
    return m_isListed ? &m_document->weights[side]() : nullptr;
}

const WeightComparison* WeightWork::comparison() const
{
    return m_comparison;
}

const Findings* WeightWork::checked() const
{
    return m_checked && m_document == m_explorer.board().document ? &*m_checked : nullptr;
}

void WeightWork::follow()
{
    if (m_document == m_explorer.board().document)
        return;
    m_document = m_explorer.board().document;
    m_isListed = false;
    m_comparison = nullptr;
    m_findings.clear();
    m_checked.reset();
    m_conversion = nullptr;
    m_arrivals = nullptr;
    m_awaitsVerdict = m_document && (m_document->isPair() || holdsConvertedWeights(*m_document));
    if (!m_document) {
        m_job.cancel();
        return;
    }
    const auto listBoth = [document = m_document](const std::stop_token& stop) {
        for (const Side side : bothSides)
            document->weights[side](stop);
        return Done();
    };
    m_job.startAfterPainting(listBoth, [this](Done) {
        m_isListed = true;
        readValues();
        emit progressed();
    });
}

void WeightWork::readValues()
{
    if (m_document->hasTwoSides())
        compare();
    else if (m_awaitsVerdict)
        trace();
    else
        check();
}

void WeightWork::compare()
{
    m_job.start([document = m_document](const std::stop_token& stop) { return &document->weightComparison(stop); },
                [this](const WeightComparison* compared) {
                    m_comparison = compared;
                    m_findings = compared->findings;
                    m_findings.insert(m_findings.end(), compared->notes.begin(), compared->notes.end());
                    judge();
                    emit progressed();
                });
}

void WeightWork::judge()
{
    m_job.start([document = m_document](const std::stop_token& stop) { return document->conversion(stop).get(); },
                [this](const Conversion* conversion) {
                    m_conversion = conversion;
                    m_awaitsVerdict = false;
                    if (rearrangesPicture(*m_document, *conversion)) {
                        m_checked = findingsOfConversion(*m_document, *conversion, m_findings);
                        emit checkedChanged();
                    }
                    m_explorer.showConversion(m_document, conversion);
                    emit progressed();
                });
}

void WeightWork::trace()
{
    const auto work = [document = m_document](const std::stop_token& stop) {
        return traceArrivals(*document->checkpoints.left, document->models.left->file, stop);
    };
    m_job.start(work, [this](const Result<ArrivalReportPtr>& traced) {
        if (!traced) {
            giveUp(traced.error().message);
            return;
        }
        m_arrivals = *traced;
        m_awaitsVerdict = false;
        m_checked = m_arrivals->findings;
        std::ranges::copy(m_document->findings(), std::back_inserter(*m_checked));
        emit checkedChanged();
        emit progressed();
    });
}

void WeightWork::check()
{
    m_job.start([document = m_document](const std::stop_token& stop) { return checkStructure(*document, stop); },
                [this](Findings findings) {
                    m_checked = std::move(findings);
                    checkValues();
                    emit checkedChanged();
                });
}

// This reads the whole model, so the other findings do not wait for it.
void WeightWork::checkValues()
{
    const auto addValues = [document = m_document, findings = *m_checked](const std::stop_token& stop) {
        return withValuesChecked(findings, *document, stop);
    };
    m_job.start(addValues, [this](Findings findings) {
        if (findings.size() == m_checked->size())
            return;
        m_checked = std::move(findings);
        emit checkedChanged();
    });
}

void WeightWork::cancel()
{
    if (!isComparing())
        return;
    m_job.cancel();
    giveUp("that was cancelled");
}

void WeightWork::giveUp(const Phrase& reason)
{
    if (!std::exchange(m_awaitsVerdict, false) && !m_document->hasTwoSides())
        return;
    m_findings = {{.kind = "weights-not-compared",
                   .headline = say("The weights were not compared: %1", reason),
                   .advice = "File ▸ Reload starts again."}};
    emit progressed();
}

} // namespace twinscope
