#include "engine/findings/Shortening.h"

namespace twinscope {
namespace {

using Cut = std::pair<qsizetype, qsizetype>;

// So that a sentence loses whole words, where that costs few more letters.
Cut widenedToWords(const QString& text, Cut cut, qsizetype mostLost)
{
    const Cut wider = {text.left(cut.first).lastIndexOf(u' ') + 1, text.indexOf(u' ', cut.second)};
    const bool isInSentence = wider.first > 0 && wider.second >= 0;
    return isInSentence && cut.first - wider.first + wider.second - cut.second <= mostLost ? wider : cut;
}

Phrase withoutMiddle(const Phrase& phrase, qsizetype maxLength)
{
    qsizetype length = 0;
    for (const Span& span : phrase.spans())
        length += span.text.size();
    if (length <= maxLength)
        return phrase;
    const qsizetype headLength = maxLength * 2 / 5;
    const auto [cutStart, cutEnd] =
        widenedToWords(phrase.text(), {headLength, length - (maxLength - headLength - 1)}, maxLength / 4);
    Phrase kept;
    qsizetype start = 0;
    for (const Span& span : phrase.spans()) {
        const qsizetype end = start + span.text.size();
        QString head = span.text.left(std::max<qsizetype>(cutStart - start, 0));
        QString tail = span.text.right(std::max<qsizetype>(end - cutEnd, 0));
        if (!head.isEmpty() && head.back().isHighSurrogate())
            head.chop(1);
        if (!tail.isEmpty() && tail.front().isLowSurrogate())
            tail.remove(0, 1);
        kept += Phrase(head + (start <= cutStart && cutStart < end ? "…" : "") + tail, span.style, span.targets);
        start = end;
    }
    return kept;
}

} // namespace

Phrase shortened(const Phrase& phrase, qsizetype maxLength)
{
    constexpr qsizetype shortestUseful = 5;
    const auto lengthWithCap = [&](qsizetype cap) {
        qsizetype length = 0;
        for (const Span& span : phrase.spans())
            length += span.style == SpanStyle::Changed ? span.text.size() : std::min(span.text.size(), cap);
        return length;
    };
    if (lengthWithCap(0) == 0 || lengthWithCap(shortestUseful) > maxLength)
        return withoutMiddle(phrase, maxLength);
    qsizetype cap = maxLength;
    while (lengthWithCap(cap) > maxLength)
        --cap;
    Phrase kept;
    for (const Span& span : phrase.spans())
        kept +=
            withoutMiddle({span.text, span.style, span.targets}, span.style == SpanStyle::Changed ? maxLength : cap);
    return kept;
}

} // namespace twinscope
