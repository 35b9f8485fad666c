#include "engine/diagram/ShapeLabel.h"

#include "engine/layers/Layers.h"

#include <QSet>

namespace twinscope {
namespace {

constexpr std::int64_t maxShownRank = 12;

// A tensor that a quantize pair has rounded counts as having the integer type.
DataType typeOnEdge(const Document& document, Side side, TensorId tensor)
{
    if (tensor == TensorId::None)
        return DataType::Unknown;
    const DataType rounded = document.models[side]->layers()->quantizedType(tensor);
    return rounded == DataType::Unknown ? document.shapes(side).variableBehind(tensor).type : rounded;
}

} // namespace

Phrase shapeLabel(const Shapes& shapes, TensorId tensor)
{
    const Facts& facts = shapes.variableBehind(tensor);
    if (facts.holding != Holding::Unknown)
        return facts.type == DataType::Resource ? "handle" : "list";
    if (facts.shape.rank() == 0)
        return shapes.phrase(facts.shape);
    if (facts.shape.rank() > maxShownRank)
        return say("%1 axes", facts.shape.rank());
    Phrase label;
    for (const Dim dim : facts.shape)
        label += Phrase(label.isEmpty() ? "" : "×") + shapes.sizeNames().phrase(dim, facts.shape.rank() > 1);
    return label;
}

Phrase stemLabel(const Scene& scene, const Stem& stem, Side side)
{
    if (stem.tensors[side] == TensorId::None || !scene.view.style.showsShapes)
        return {};
    const Phrase shape = shapeLabel(scene.outline->document().shapes(side), stem.tensors[side]);
    return stem.newTypes[side] == DataType::Unknown ? shape : shape + " " + nameOf(stem.newTypes[side]);
}

// Where nothing enters, float32 goes without saying.
void markTypeChanges(Scene& scene)
{
    const Document& document = scene.outline->document();
    for (const Side side : scene.outline->sides()) {
        const Groups<std::size_t, DataType> entering(scene.boxes.size(), [&](const auto& add) {
            for (const SceneEdge& edge : scene.edges) {
                if (const DataType type = typeOnEdge(document, side, edge.tensors[side]); type != DataType::Unknown)
                    add(edge.to, type);
            }
        });
        for (std::size_t box = 0; box < scene.boxes.size(); ++box) {
            for (Stem& stem : scene.boxes[box].stems) {
                const DataType type = typeOnEdge(document, side, stem.tensors[side]);
                const bool isExpected =
                    entering[box].empty() ? type == DataType::Float32 : std::ranges::count(entering[box], type) > 0;
                if (!isExpected && type != DataType::Resource && type != DataType::Variant)
                    stem.newTypes[side] = type;
            }
        }
    }
}

QStringList formulaDefinitions(const Scene& scene, Side side)
{
    const Shapes& shapes = scene.outline->document().shapes(side);
    QStringList lines;
    QSet<QString> known;
    for (const SceneBox& box : scene.boxes) {
        std::vector<SizeDefinition> definitions;
        for (const Stem& stem : box.stems) {
            if (stem.tensors[side] == TensorId::None || !scene.view.style.showsShapes)
                continue;
            for (const Dim dim : shapes.variableBehind(stem.tensors[side]).shape)
                shapes.sizeNames().define(dim, definitions);
        }
        for (const SizeDefinition& definition : definitions) {
            if (definition.isFormula && !known.contains(definition.name)) {
                known.insert(definition.name);
                lines << definition.name + " = " + definition.meaning;
            }
        }
    }
    return lines;
}

} // namespace twinscope
