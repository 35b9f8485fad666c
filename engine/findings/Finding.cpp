#include "engine/findings/Finding.h"

namespace twinscope {

Finding Finding::onSide(Side side) const
{
    Finding moved = *this;
    moved.headline = headline.onSide(side);
    moved.advice = advice.onSide(side);
    for (std::vector<Phrase>* phrases : {&moved.steps, &moved.items}) {
        for (Phrase& phrase : *phrases)
            phrase = phrase.onSide(side);
    }
    for (OpRef& op : moved.ops)
        op.side = side;
    return moved;
}

std::string_view nameOf(Severity severity)
{
    constexpr std::array<std::string_view, 3> names = {"note", "warning", "error"};
    return names.at(static_cast<std::size_t>(severity));
}

} // namespace twinscope
