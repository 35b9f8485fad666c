#include "engine/shapes/AxisRoles.h"

namespace twinscope {
namespace {

class RoleFinder {
public:
    explicit RoleFinder(const Shapes& shapes)
        : m_shapes(shapes)
        , m_graph(shapes.graph())
        , m_roles(indexOf(std::ranges::max(shapes.symbols())) + 1, std::string_view())
    {
    }

    // The surest evidence comes first, and a symbol keeps its first role.
    IdVector<SymbolId, std::string_view> find() &&
    {
        bool hasRecurrence = false;
        for (const OpId id : m_graph.ops()) {
            const OpKind kind = m_graph.kind(id);
            if (kind == OpKind::Conv || kind == OpKind::DepthwiseConv)
                readConvolution(inputShape(m_graph.op(id), 0));
            else if (kind == OpKind::Softmax)
                readAttention(inputShape(m_graph.op(id), 0));
            hasRecurrence = hasRecurrence || kind == OpKind::Lstm || kind == OpKind::Gru || kind == OpKind::Rnn ||
                            kind == OpKind::Loop || kind == OpKind::NextIteration;
        }
        // A recurrent model may put time first, and then applies its weights to each step.
        if (!hasRecurrence) {
            for (const OpId id : m_graph.ops())
                readWeights(m_graph.kind(id), m_graph.op(id));
        }
        return std::move(m_roles);
    }

private:
    const Shape& inputShape(const Op& op, std::size_t input) const
    {
        static const Shape unknown;
        return input < op.inputs.size() && op.inputs[input] != TensorId::None
                   ? m_shapes.variableBehind(op.inputs[input]).shape
                   : unknown;
    }

    void give(SymbolId symbol, std::string_view role)
    {
        if (indexOf(symbol) < m_roles.size() && m_roles[symbol].empty() &&
            m_shapes.symbol(symbol).reason == Reason::Input)
            m_roles[symbol] = role;
    }

    // Sequences and frames are often folded into a batch, so it has to be the first axis of its input too.
    void giveBatch(Dim dim)
    {
        if (dim.asSymbol() != SymbolId::None && m_shapes.symbol(dim.asSymbol()).axis == 0)
            give(dim.asSymbol(), "batch");
    }

    // The weights fix the number of channels, so a free size at one end shows that they are at the other.
    void readConvolution(const Shape& image)
    {
        constexpr std::array<std::string_view, 3> spatialRoles = {"depth", "height", "width"};
        if (image.rank() < 3 || image.rank() > 5)
            return;
        giveBatch(image[0]);
        if (image[1].isInteger() == image[image.rank() - 1].isInteger())
            return;
        const std::span<const Dim> sizes =
            std::span(image.dims()).subspan(image[1].isInteger() ? 2 : 1, image.rank() - 2);
        const bool isLine = std::ranges::count(sizes, Dim(1)) + 1 == std::ssize(sizes);
        for (std::size_t at = 0; at < sizes.size(); ++at) {
            if (sizes[at].symbols().size() == 1 && m_shapes.symbol(sizes[at].symbols().front()).axis > 0)
                give(sizes[at].symbols().front(),
                     isLine ? "length" : spatialRoles.at(spatialRoles.size() - sizes.size() + at));
        }
    }

    // Scores have a row for each position, and a column for each of those and of the cached ones.
    void readAttention(const Shape& scores)
    {
        if (scores.rank() < 3)
            return;
        const SymbolId rows = scores[scores.rank() - 2].asSymbol();
        const std::span<const SymbolId> columns = scores[scores.rank() - 1].symbols();
        if (!std::ranges::binary_search(columns, rows))
            return;
        give(rows, "seq");
        if (columns.size() == 2)
            give(columns[columns.front() == rows ? 1 : 0], "past");
        giveBatch(scores[0]);
    }

    void readWeights(OpKind kind, const Op& op)
    {
        const auto isTable = [&](std::size_t input) {
            const Shape& shape = inputShape(op, input);
            return shape.rank() == 2 && shape[0].isInteger() && shape[1].isInteger() &&
                   isFloat(m_shapes.variableBehind(op.inputs[input]).type);
        };
        if ((kind == OpKind::MatMul || kind == OpKind::Linear) && isTable(1) && inputShape(op, 0).rank() == 2)
            giveBatch(inputShape(op, 0)[0]);
        if (kind != OpKind::Embedding && kind != OpKind::Gather)
            return;
        const std::size_t table = isTable(0) ? 0 : 1;
        if (const Shape& tokens = inputShape(op, 1 - table); isTable(table) && tokens.rank() == 2) {
            giveBatch(tokens[0]);
            give(tokens[1].asSymbol(), "seq");
        }
    }

    const Shapes& m_shapes;
    const Graph& m_graph;
    IdVector<SymbolId, std::string_view> m_roles;
};

} // namespace

IdVector<SymbolId, std::string_view> axisRoles(const Shapes& shapes)
{
    return shapes.symbols().empty() ? IdVector<SymbolId, std::string_view>() : RoleFinder(shapes).find();
}

} // namespace twinscope
