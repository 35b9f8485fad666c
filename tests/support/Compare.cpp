#include "tests/support/Compare.h"

#include "engine/graph/OpIds.h"
#include "engine/shapes/Shapes.h"
#include "tests/support/GraphText.h"

namespace twinscope::testing {

ComparisonPtr compareTexts(Framework framework, const QString& left, const QString& right)
{
    const auto sideOf = [framework](const char* name, const QString& text) {
        const GraphPtr graph = graphFromText(framework, text);
        return ComparedGraph{name, graph, inferShapes(graph)};
    };
    return compareGraphs({sideOf("a", left), sideOf("b", right)});
}

QString twinNameOf(const Comparison& comparison, OpRef op)
{
    const OpRef twin = comparison.alignment().twinRef(op);
    return twin.isValid() ? toQString(qualifiedName(*comparison.side(twin.side).graph, twin.op)) : "-";
}

} // namespace twinscope::testing
