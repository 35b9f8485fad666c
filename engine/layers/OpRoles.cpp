#include "engine/layers/OpRoles.h"

#include "engine/analysis/PassThrough.h"

#include <cmath>

namespace twinscope {
namespace {

bool changesOnlyPrecision(const Shapes& shapes, const Op& cast)
{
    if (cast.inputs.empty() || cast.inputs[0] == TensorId::None || cast.outputs.empty())
        return false;
    const DataType from = shapes.type(cast.inputs[0]);
    const DataType to = shapes.type(cast.outputs[0]);
    constexpr int leastBits = 16; // A narrower float is quantization, which people want to see.
    return (from == to && to != DataType::Unknown) || (isFloat(from) && isFloat(to) && bitsOf(to) >= leastBits);
}

// Zeros like x, or a cast to the type of x, read none of its values.
bool onlyCopiesForm(const Op& op, const Link& link)
{
    return (op.kind == OpKind::Fill || op.kind == OpKind::Cast) && link.slot < op.inputs.size() &&
           op.operand(link.slot).name == "like";
}

} // namespace

OpRoles::OpRoles(const Analysis& analysis)
    : m_analysis(analysis)
    , m_graph(analysis.graph())
    , m_reader(m_graph.dialect().settingsReader())
    , m_entries(m_graph.ops().size())
{
    std::uint32_t position = 0;
    m_graph.forEach(analysis.flow().order(), [&](OpId id) {
        classify(id);
        m_entries[id].position = position++;
    });
    findOrder();
}

void OpRoles::classify(OpId id)
{
    const Op& op = m_graph.op(id);
    const Flow& flow = m_analysis.flow();
    Content reached = Content::Argument;
    bool followsWork = false;
    bool followsPlumbing = false;
    for (const Link& link : flow.producers(id)) {
        if (link.isControl() || onlyCopiesForm(op, link))
            continue;
        const Entry& from = m_entries[link.op];
        const bool isBackEdge = from.position == noId;
        const Content content = isBackEdge ? flow.content(link.op) : from.content;
        reached = std::max(reached, content);
        followsWork = followsWork || from.followsWork || content >= Content::Data;
        followsPlumbing = followsPlumbing || from.role == OpRole::Plumbing;
    }

    Entry& entry = m_entries[id];
    entry.kind = m_reader ? m_reader->exactKind(op) : op.kind;
    entry.content = contentOf(id, reached);
    const bool passes = op.flags().passesThrough || changesNothing(op);
    entry.isCopy = passes || (op.kind == OpKind::Input && op.type->name == syntheticType::parameter);
    entry.keepsValue = passes || (op.kind == OpKind::Cast && changesOnlyPrecision(shapes(), op));
    const bool dropsValues = op.category() == OpCategory::Size || op.kind == OpKind::Assert;
    entry.followsWork = !dropsValues && (followsWork || startsWork(id));

    const bool isDeclaredResult = m_analysis.isOutput(id) && !m_graph.top().results.empty();
    if (isMachinery(m_analysis.purpose(id)))
        entry.role = OpRole::Machinery;
    else if (op.holdsValue())
        entry.role = OpRole::Stored;
    else if (entry.isCopy)
        entry.role = followsPlumbing && !entry.followsWork && !isDeclaredResult ? OpRole::Plumbing : OpRole::Copy;
    else
        entry.role =
            entry.followsWork || isDeclaredResult || op.kind == OpKind::Input ? OpRole::Work : OpRole::Plumbing;
}

Content OpRoles::contentOf(OpId id, Content reached) const
{
    const Op& op = m_graph.op(id);
    const Content content = m_analysis.flow().content(id);
    if (content != Content::Data || op.kind == OpKind::Data || op.kind == OpKind::Missing)
        return content;
    if (op.kind != OpKind::Input || op.outputs.empty())
        return reached;
    if (shapes().type(op.outputs[0]) == DataType::Resource)
        return Content::Weight;
    return copiedFrom(m_graph, op.outputs[0]) == TensorId::None ? content : reached;
}

// Data does, and so do noise and a layer that is applied to something else, such as positions.
bool OpRoles::startsWork(OpId id) const
{
    const Entry& entry = m_entries[id];
    const Op& op = m_graph.op(id);
    // The outer product of positions and frequencies only makes the table that a rotary embedding reads.
    if (entry.kind == OpKind::MatMul && op.inputs.size() == 2 && op.inputs[0] != TensorId::None &&
        shapes().shape(op.inputs[0])[-1] == Dim(1))
        return entry.content >= Content::Data;
    switch (categoryOf(entry.kind)) {
    case OpCategory::Layer:
    case OpCategory::Normalization:
        return entry.content >= Content::Weight;
    case OpCategory::Random:
        return entry.content >= Content::Data || (!op.outputs.empty() && isFloat(shapes().type(op.outputs[0])));
    default:
        return entry.content >= Content::Data || looksUpWeights(id);
    }
}

// A layer stands where its last op does, so nothing that reads its inner values may come sooner than it must.
void OpRoles::findOrder()
{
    const Flow& flow = m_analysis.flow();
    const std::span<const OpId> fileOrder = flow.order();
    IdVector<OpId, std::uint8_t> leadsOn(m_entries.size(), 0); // To a result of the model, not only to an update.
    IdVector<OpId, std::uint8_t> isUrgent(m_entries.size(), 0);
    for (auto op = fileOrder.rbegin(); op != fileOrder.rend(); ++op) {
        if (m_analysis.purpose(*op) >= Purpose::StateUpdates)
            continue;
        bool isRead = false;
        bool feedsModel = false;
        for (const Link& link : flow.consumers(*op)) {
            isRead = isRead || (!link.isControl() && role(link.op) != OpRole::Machinery);
            feedsModel = feedsModel || (!link.isControl() && leadsOn[link.op]);
        }
        leadsOn[*op] = feedsModel || !isRead;
        isUrgent[*op] = feedsModel && role(*op) == OpRole::Work;
    }

    IdVector<OpId, std::uint8_t> isPlaced(m_entries.size(), 0);
    std::vector<std::pair<OpId, std::size_t>> path;
    m_order.reserve(fileOrder.size());
    const auto place = [&](OpId last) {
        isPlaced[last] = 1;
        path.emplace_back(last, 0);
        while (!path.empty()) {
            auto& [op, next] = path.back();
            const std::span<const Link> links = flow.producers(op);
            while (next < links.size() && (isPlaced[links[next].op] || position(links[next].op) > position(op)))
                ++next;
            if (next == links.size()) {
                m_order.push_back(op);
                path.pop_back();
            } else {
                const OpId producer = links[next].op;
                isPlaced[producer] = 1;
                path.emplace_back(producer, 0);
            }
        }
    };
    for (const bool onlyUrgent : {true, false}) {
        for (const OpId op : fileOrder) {
            if (!isPlaced[op] && (isUrgent[op] || !onlyUrgent))
                place(op);
        }
    }
    for (std::uint32_t at = 0; at < m_order.size(); ++at)
        m_entries[m_order[at]].position = at;
}

const Shape& OpRoles::shape(TensorId tensor) const
{
    static const Shape unknown;
    return tensor == TensorId::None ? unknown : shapes().variableBehind(tensor).shape;
}

Content OpRoles::content(TensorId tensor) const
{
    if (tensor == TensorId::None)
        return Content::Argument;
    return m_entries[m_graph.producer(original(tensor))].content;
}

TensorId OpRoles::copied(TensorId tensor) const
{
    const OpId id = m_graph.producer(tensor);
    if (id == OpId::None || !m_entries[id].keepsValue)
        return TensorId::None;
    const Op& op = m_graph.op(id);
    const std::size_t index = op.outputs.offsetOf(tensor);
    return index < op.inputs.size() ? op.inputs[index] : TensorId::None;
}

TensorId OpRoles::original(TensorId tensor) const
{
    constexpr int mostHops = 16; // Keeps the work for each op bounded, and ends a walk round a cycle.
    for (int hop = 0; hop < mostHops; ++hop) {
        const TensorId before = copied(tensor);
        if (before == TensorId::None)
            break;
        tensor = before;
    }
    return tensor;
}

// Inference follows only the arithmetic that sizes need, which leaves out a factor such as 1 / sqrt(width).
std::optional<double> OpRoles::scalarWithin(TensorId tensor, int depth) const
{
    if (tensor == TensorId::None)
        return std::nullopt;
    const Numbers& values = shapes().facts(tensor).values;
    if (values.size() == 1 && values.front().isKnown())
        return values.front().toDouble();
    const OpId id = m_graph.producer(original(tensor));
    if (const Constant* constant = m_graph.op(id).constant())
        return constant->floats.size() == 1 && constant->elementCount() == 1 ? std::optional(constant->floats[0])
                                                                             : std::nullopt;
    if (depth == 0 || role(id) != OpRole::Plumbing || !isFloat(shapes().type(tensor)))
        return std::nullopt;
    if (kind(id) == OpKind::Fill && shape(tensor).hasRank(0))
        return statedSettings(id).constant;
    const Operands inputs = operands(id);
    const std::optional<double> a = scalarWithin(inputs.first[0], depth - 1);
    const std::optional<double> b = a ? scalarWithin(inputs.first[1], depth - 1) : std::nullopt;
    if (!a)
        return std::nullopt;
    switch (kind(id)) {
    case OpKind::Cast:
        return a;
    case OpKind::Sqrt:
        return std::sqrt(*a);
    case OpKind::Rsqrt:
        return 1 / std::sqrt(*a);
    case OpKind::Reciprocal:
        return 1 / *a;
    case OpKind::Sub:
        return b ? std::optional(*a - *b) : b;
    case OpKind::Mul:
        return b ? std::optional(*a * *b) : b;
    case OpKind::Div:
        return b ? std::optional(*a / *b) : b;
    case OpKind::Pow:
        return b ? std::optional(std::pow(*a, *b)) : b;
    default:
        return std::nullopt;
    }
}

OpRoles::Operands OpRoles::operands(OpId id) const
{
    const Op& op = m_graph.op(id);
    Operands found;
    for (std::size_t input = 0; input < op.inputs.size(); ++input) {
        if (op.inputs[input] == TensorId::None || op.operand(input).role >= OperandRole::Shape)
            continue;
        if (found.count < found.first.size())
            found.first[found.count] = op.inputs[input];
        ++found.count;
    }
    return found;
}

TensorId OpRoles::operandAs(OpId id, OperandRole role) const
{
    const Op& op = m_graph.op(id);
    for (std::size_t input = 0; input < op.inputs.size(); ++input) {
        if (op.operand(input).role == role)
            return op.inputs[input];
    }
    return TensorId::None;
}

bool OpRoles::looksUpWeights(OpId id) const
{
    if (kind(id) != OpKind::Gather)
        return false;
    const auto [table, indices, unused] = operands(id).first;
    if (content(table) != Content::Weight || m_entries[m_graph.producer(table)].followsWork || !shape(table).hasRank(2))
        return false;
    const Settings::Integers axes = statedSettings(id).axes;
    const bool takesRows = axes.empty() || axes.front() == 0;
    return takesRows && (content(indices) == Content::Data || !shape(indices).hasRank(0));
}

Settings OpRoles::statedSettings(OpId id) const
{
    const Op& op = m_graph.op(id);
    const OpArguments arguments(shapes(), op);
    Settings settings = m_reader ? m_reader->read(kind(id), arguments) : Settings();
    for (std::size_t input = 0; input < op.inputs.size() && settings.axes.empty(); ++input) {
        if (op.operand(input).role == OperandRole::Axis)
            settings.axes = arguments.inputIntegers(input);
    }
    const std::int64_t rank = shape(operandAs(id, OperandRole::Data)).rank();
    for (std::int64_t& axis : settings.axes)
        axis += axis < 0 ? rank : 0;
    std::ranges::sort(settings.axes);
    return settings;
}

} // namespace twinscope
