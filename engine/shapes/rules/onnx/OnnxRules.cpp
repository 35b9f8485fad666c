#include "engine/shapes/RuleContext.h"
#include "engine/shapes/RuleTable.h"

namespace twinscope {

void addOnnxRules(RuleTable& table)
{
    static constexpr RuleRow rows[] = {
        {"Identity", [](RuleContext& op) { return op.input(0); }},
    };
    table.add(rows);
}

} // namespace twinscope
