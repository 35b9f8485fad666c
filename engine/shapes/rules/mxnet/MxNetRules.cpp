#include "engine/shapes/RuleContext.h"
#include "engine/shapes/RuleTable.h"

namespace twinscope {

void addMxNetRules(RuleTable& table)
{
    static constexpr RuleRow rows[] = {
        {"identity", [](RuleContext& op) { return op.input(0); }},
    };
    table.add(rows);
}

} // namespace twinscope
