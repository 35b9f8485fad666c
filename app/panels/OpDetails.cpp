#include "app/panels/OpDetails.h"

#include "engine/diagram/BoxText.h"
#include "engine/diagram/Titles.h"
#include "engine/findings/Shortening.h"
#include "engine/graph/AttributeText.h"
#include "engine/graph/OpIds.h"
#include "engine/layers/LayerText.h"

#include <set>

namespace twinscope {
namespace {

constexpr std::size_t maxListed = 24; // Of inputs, outputs or consumers. Rich text is slow to lay out.
constexpr std::size_t maxAttributes = 60;
constexpr std::size_t maxValues = 64;

class OpDetails {
public:
    using Html = Report::Html;

    OpDetails(Report& report, const Document& document, OpRef op)
        : m_report(report)
        , m_document(document)
        , m_changes(document.changes(op))
        , m_ops{op}
    {
        if (const OpRef twin = document.twin(op); twin.isValid())
            m_ops.insert(twin.side == Side::Left ? m_ops.begin() : m_ops.end(), twin);
    }

    void write()
    {
        if (m_ops.size() == 2) {
            add("", [&](OpRef op) { return m_report.muted(m_document.titles[op.side]); });
            add(
                "name",
                [&](OpRef op) {
                    return m_report.text(
                        nameAgainst(m_document.op(op).label, m_document.op(m_document.twin(op)).label));
                },
                m_changes.renamed, Mark::Renamed);
        }
        add(
            "type", [&](OpRef op) { return typeOf(op); }, m_changes.type);
        add("layer", [&](OpRef op) { return layersOf(op); });
        addOutputs();
        addInputs();
        add("after", [&](OpRef op) { return links(op, m_document.op(op).controlInputs); });
        add("feeds", [&](OpRef op) { return links(op, consumersOf(op)); });
        add("before", [&](OpRef op) { return links(op, graph(op).controlDependents(op.op)); });
        addAttributes();
        add("checkpoint", [&](OpRef op) { return restoreOf(op); });
        add("device", [&](OpRef op) { return m_report.text(m_document.op(op).notes->device); });
        add("source", [&](OpRef op) { return m_report.text(m_document.op(op).notes->source); });
    }

private:
    const Graph& graph(OpRef op) const { return m_document.graph(op.side); }

    std::size_t most(const std::function<std::size_t(const Op&)>& count) const
    {
        return std::max(count(m_document.op(m_ops.front())), count(m_document.op(m_ops.back())));
    }

    // A row whose cells are all empty is left out.
    void add(const Phrase& name, const std::function<Html(OpRef)>& cell, bool differs = false,
             Mark mark = Mark::Changed)
    {
        std::vector<Html> cells;
        std::ranges::transform(m_ops, std::back_inserter(cells), cell);
        if (!std::ranges::all_of(cells, &Html::isEmpty))
            m_report.row(differs ? signOf(mark) + ' ' + name : name, cells,
                         differs ? std::optional(mark) : std::nullopt);
    }

    void addRest(std::size_t count, std::size_t shown)
    {
        if (count > shown)
            m_report.row({}, std::vector(m_ops.size(), m_report.muted(say("and %1 more", count - shown))));
    }

    Html typeOf(OpRef op)
    {
        const OpType& type = *m_document.op(op).type;
        return m_report.text(type.shownName()) +
               m_report.muted(type.domain.empty() ? Phrase() : " " + Phrase(type.domain));
    }

    // From the innermost outwards. A click on one lights all its ops.
    Html layersOf(OpRef op)
    {
        const Layers& layers = *m_document.models[op.side]->layers();
        Html list;
        for (LayerId id = layers.layerOf(op.op); id != LayerId::None; id = layers[id].parent) {
            if (layers[id].kind == LayerKind::Op)
                continue;
            std::vector<OpRef> ops{op};
            for (const OpId other : layers[id].ops) {
                if (other != op.op)
                    ops.push_back({op.side, other});
            }
            const QString kind = kindName(layers, id);
            const QString line = describe(layers, id).text();
            const QString words = line.startsWith(kind) ? line : line.isEmpty() ? kind : kind + ": " + line;
            list = list.above(ops.size() == 1 ? m_report.text(words) : m_report.text({words, SpanStyle::Plain, ops}));
        }
        return list;
    }

    // Within the same scope the last part is enough, and the column is narrow.
    Phrase linkTo(OpRef from, OpId target) const
    {
        const Op& op = graph(from).op(target);
        const std::string_view own = m_document.op(from).name;
        if (!own.empty() && op.name.starts_with(own) && op.name.substr(own.size()).starts_with('/'))
            return {"…" + toQString(op.name.substr(own.size())), SpanStyle::Name, {{from.side, target}}};
        const bool isNear = op.scope == m_document.op(from).scope && !op.label.empty();
        return isNear ? Phrase(op.label, SpanStyle::Name, {{from.side, target}})
                      : shortened(opLink(graph(from), target, from.side), m_ops.size() == 2 ? 28 : 56);
    }

    Html links(OpRef from, std::span<const OpId> targets)
    {
        Html list;
        for (const OpId target : targets.first(std::min(targets.size(), maxListed)))
            list = list.above(m_report.text(linkTo(from, target)));
        std::vector<OpRef> rest;
        for (const OpId target : targets.subspan(std::min(targets.size(), maxListed)))
            rest.push_back({from.side, target});
        return rest.empty()
                   ? list
                   : list.above(m_report.text({say("and %1 more", rest.size()).text(), SpanStyle::Plain, rest}));
    }

    std::vector<OpId> consumersOf(OpRef op) const
    {
        std::vector<OpId> consumers;
        for (const TensorId output : m_document.op(op).outputs) {
            for (const Use& use : graph(op).uses(output)) {
                if (consumers.empty() || consumers.back() != use.op)
                    consumers.push_back(use.op);
            }
        }
        return consumers;
    }

    Html tensorOf(Side side, TensorId tensor)
    {
        const Shapes& shapes = m_document.shapes(side);
        const DataType type = shapes.variableBehind(tensor).type;
        const char* source = shapes.isStored(tensor)                          ? " (stored)"
                             : shapes.source(tensor) == ShapeSource::Override ? " (what-if)"
                                                                              : "";
        return m_report.shape(shapes, side, tensor) +
               m_report.muted((type == DataType::Unknown ? Phrase() : " " + Phrase(nameOf(type))) + source);
    }

    void addOutputs()
    {
        const std::size_t count = most([](const Op& op) { return op.outputs.size(); });
        for (std::size_t at = 0; at < std::min(count, maxListed); ++at) {
            const auto cell = [&](OpRef ref) {
                const Op& op = m_document.op(ref);
                if (at >= op.outputs.size())
                    return Html();
                const std::string_view name = graph(ref).tensor(op.outputs[at]).name;
                const Html shape = tensorOf(ref.side, op.outputs[at]);
                return name.empty() || name.starts_with(op.name) ? shape : m_report.text(name).above(shape);
            };
            add(count == 1 ? Phrase("output") : say("output %1", at), cell, m_changes.shape || m_changes.elementType);
        }
        addRest(count, maxListed);
    }

    bool isRewired(std::size_t input) const
    {
        const auto producerOf = [&](OpRef op) {
            const std::span<const TensorId> inputs = m_document.op(op).inputs;
            return OpRef{op.side, input < inputs.size() ? graph(op).producer(inputs[input]) : OpId::None};
        };
        const OpRef left = producerOf(m_ops.front());
        return m_changes.wiring && (!left.isValid() || m_document.twin(left) != producerOf(m_ops.back()));
    }

    // The op table's name for it, unless the twins' types disagree. One that repeats has its position too.
    Phrase operandName(std::size_t input, std::size_t count) const
    {
        std::set<std::string_view> names;
        bool repeats = false;
        for (const OpRef ref : m_ops) {
            const Op& op = m_document.op(ref);
            const std::size_t declared = op.declaredInputs().size();
            if (input >= declared)
                continue;
            names.insert(op.operand(input).name);
            const auto isSameAs = [&](std::size_t other) {
                return other < declared && op.operand(other).name == op.operand(input).name;
            };
            repeats = repeats || isSameAs(input - 1) || isSameAs(input + 1);
        }
        const bool isNamed = names.size() == 1 && !names.begin()->empty();
        const Phrase name = isNamed ? Phrase(*names.begin()) : "input";
        return count > 1 && (repeats || !isNamed) ? say("%1 %2", name, input) : name;
    }

    void addInputs()
    {
        const std::size_t count = most([](const Op& op) { return op.inputs.size(); });
        for (std::size_t at = 0; at < std::min(count, maxListed); ++at) {
            const auto cell = [&](OpRef ref) {
                const std::span<const TensorId> inputs = m_document.op(ref).inputs;
                if (at >= inputs.size() || inputs[at] == TensorId::None)
                    return Html();
                const OpId producer = graph(ref).producer(inputs[at]);
                const std::size_t output = graph(ref).outputIndex(inputs[at]);
                const Constant* constant = graph(ref).op(producer).constant();
                const bool isSmall = constant && constant->hasValues() && constant->elementCount().value_or(0) <= 8;
                return m_report.text(linkTo(ref, producer) + (output == 0 ? Phrase() : say(":%1", output)))
                    .above(isSmall ? m_report.text(attributeText(constant))
                                   : m_report.shape(m_document.shapes(ref.side), ref.side, inputs[at]));
            };
            add(operandName(at, count), cell, isRewired(at));
        }
        addRest(count, maxListed);
    }

    // Defaults are listed too, in grey.
    void addAttributes()
    {
        const std::vector<std::string_view> changed = m_ops.size() == 2
                                                          ? m_document.comparison()->changedAttributes(m_ops.front())
                                                          : std::vector<std::string_view>();
        std::set<std::string_view> names;
        for (const OpRef ref : m_ops) {
            for (const AttributeList list : {m_document.op(ref).attributes, m_document.op(ref).type->defaults}) {
                for (const Attribute* attribute : list)
                    names.insert(attribute->name);
            }
        }
        std::size_t shown = 0;
        for (auto name = names.begin(); name != names.end() && shown < maxAttributes; ++name, ++shown) {
            const auto cell = [&](OpRef ref) {
                const AttributeValue* value = m_document.op(ref).attribute(*name);
                const QString text = value ? attributeText(*value, maxValues) : QString();
                return findAttribute(m_document.op(ref).attributes, *name) ? m_report.text(text) : m_report.muted(text);
            };
            add(*name, cell, std::ranges::find(changed, *name) != changed.end());
        }
        addRest(names.size(), maxAttributes);
    }

    Html restoreOf(OpRef op)
    {
        const KeyCheck* check = m_document.keyCheck(op);
        if (!check)
            return {};
        Html status = m_report.text(statusPhrase(check->status));
        if (check->request.key != m_document.op(op).name)
            status = status.above(m_report.muted(say("as %1", check->request.key)));
        return check->proposed ? status.above(m_report.muted(say("its value is in %1", check->proposed->key))) : status;
    }

    Report& m_report;
    const Document& m_document;
    OpChanges m_changes;
    std::vector<OpRef> m_ops;
};

} // namespace

void reportOpTitle(Report& report, const Document& document, const Counterparts& counterparts, OpRef op)
{
    const OpRef twin = document.twin(op);
    const std::string own = qualifiedName(document.graph(op.side), op.op);
    const Report::Html explanation = report.text(explanationOf(document.op(op).kind));
    if (!twin.isValid()) {
        report.title(own);
        report.paragraph(explanation);
        if (document.isPair() && !counterparts.goesByGroups() && !counterparts.groupOf(op))
            report.paragraph(report.muted(say("Only in %1", document.titles[op.side])));
        return;
    }
    BySide<std::string> names;
    names[op.side] = own;
    names[twin.side] = qualifiedName(document.graph(twin.side), twin.op);
    report.title(renameText(names.left, names.right));
    report.paragraph(explanation);
    report.paragraph(report.muted(describe(document.comparison()->alignment().reason(op))));
}

void reportOpTable(Report& report, const Document& document, OpRef op)
{

    OpDetails(report, document, op).write();
}

} // namespace twinscope
