#include "engine/diagram/Colouring.h"

#include "engine/document/UsedWeights.h"
#include "engine/findings/Shortening.h"
#include "engine/weights/WeightFindings.h"

#include <cmath>
#include <set>

namespace twinscope {
namespace {

// What is known of an op or a group, before the scale is.
struct NodeFigure {
    Shade::Kind kind = Shade::Kind::Nothing;
    double amount = 0;
    int category = 0;
};

class Shading {
public:
    using Kind = Shade::Kind;

    Shading(const Board& board, ColourBy by, const std::stop_token& stop)
        : m_document(*board.document)
        , m_by(by)
        , m_stop(stop)
    {
        for (const Sheet& sheet : board.sheets) {
            for (const Side side : sheet.outline->sides()) {
                m_result.outlines[side] = sheet.outline;
                measure(*sheet.outline, side);
            }
        }
    }

    Colouring shaded() &&
    {
        findScale();
        std::set<Kind> kinds;
        for (const Side side : bothSides) {
            m_result.shades[side].resize(m_figures[side].size());
            for (const NodeId id : m_figures[side].ids()) {
                const NodeFigure& figure = m_figures[side][id];
                m_result.shades[side][id] = {figure.kind, levelOf(figure.amount), figure.category};
                if (id != NodeId::Root && m_result.outlines[side]->node(id).isOn(side))
                    kinds.insert(figure.kind);
            }
        }
        for (const Kind kind : kinds)
            addKeys(kind);
        m_result.title = title();
        return std::move(m_result);
    }

private:
    bool isByCategory() const { return m_by == ColourBy::ElementType || m_by == ColourBy::Device; }
    bool isByCost() const { return !isByCategory() && m_by != ColourBy::WeightChange; }
    Measure costMeasure() const
    {
        return m_by == ColourBy::Parameters     ? Measure::Parameters
               : m_by == ColourBy::MultiplyAdds ? Measure::MultiplyAdds
                                                : Measure::ActivationBytes;
    }

    void measure(const Outline& outline, Side side)
    {
        IdVector<NodeId, NodeFigure>& figures = m_figures[side];
        figures.resize(outline.nodes().size());
        const Model& model = *m_document.models[side];
        for (const OpId op : isByCost() ? model.graph().ops() : IdRange<OpId>()) {
            if (const NodeId node = outline.nodeOf({side, op}); node != NodeId::None)
                join(figures[node], costOf(*model.cost(m_stop), op));
        }
        for (std::size_t index = figures.size(); index-- > 1;) {
            const auto id = idAt<NodeId>(index);
            const OutlineNode& node = outline.node(id);
            const OpId op = node.ops[side];
            if (op != OpId::None && !isByCost())
                figures[id] = figureOf(node, side);
            // Size arithmetic is in nearly every scope, and would make them all mixed.
            const bool isAside =
                m_by == ColourBy::ElementType && op != OpId::None && model.layers(m_stop)->hostOf(op) != OpId::None;
            if (!isAside)
                join(figures[node.parent], figures[id]);
        }
    }

    NodeFigure costOf(const Cost& cost, OpId op) const
    {
        const std::optional<double> amount = cost.nominal(cost.of(op, costMeasure()));
        if (!amount || cost.gap(op, costMeasure()) != Gap::None)
            return {Kind::Unknown};
        return {*amount > 0 ? Kind::Level : Kind::Nothing, *amount};
    }

    NodeFigure figureOf(const OutlineNode& node, Side side)
    {
        const Op& op = m_document.graph(side).op(node.ops[side]);
        if (m_by == ColourBy::Device)
            return categoryOf(op.notes->device);
        if (m_by == ColourBy::ElementType) {
            if (op.outputs.empty())
                return {};
            const TensorId result = node.kind == NodeKind::Output ? node.outputs[side] : op.outputs[0];
            const DataType type = m_document.shapes(side).variableBehind(result).type;
            return categoryOf(type == DataType::Unknown ? std::string_view() : nameOf(type));
        }
        if (node.kind == NodeKind::Output)
            return {};
        const WeightChange change = changeOf(m_document, side, std::array{node.ops[side]}, m_stop);
        constexpr std::array kinds = {Kind::Nothing, Kind::Equal, Kind::Unknown, Kind::Level, Kind::NotFinite};
        return {kinds.at(indexOf(change.state)), change.relative};
    }

    NodeFigure categoryOf(std::string_view name)
    {
        if (name.empty())
            return {Kind::Unknown};
        const int next = static_cast<int>(m_categories.size());
        return {.kind = Kind::Category, .category = *m_categories.tryEmplace(name, next).first};
    }

    void join(NodeFigure& whole, const NodeFigure& part) const
    {
        if (part.kind == Kind::Nothing)
            return;
        if (whole.kind == Kind::Nothing) {
            whole = part;
        } else if (isByCategory()) {
            whole.kind = whole.kind == part.kind && whole.category == part.category ? whole.kind : Kind::Mixed;
        } else if (isByCost()) {
            whole = {std::max(whole.kind, part.kind), whole.amount + part.amount};
        } else {
            // A change that was measured is not hidden by a weight that was not.
            const auto rank = [](Kind kind) {
                return kind == Kind::Equal ? 0 : kind == Kind::Unknown ? 1 : 1 + indexOf(kind);
            };
            whole = {std::ranges::max(whole.kind, part.kind, {}, rank), std::max(whole.amount, part.amount)};
        }
    }

    // Whole powers of ten, and few enough that neighbours can be told apart.
    void findScale()
    {
        constexpr int mostPowers = 4;
        double least = INFINITY;
        double most = 0;
        for (const Side side : bothSides) {
            for (const NodeId id : m_figures[side].ids()) {
                const NodeFigure& figure = m_figures[side][id];
                if (id != NodeId::Root && figure.kind == Kind::Level && figure.amount > 0 &&
                    std::isfinite(figure.amount)) {
                    least = std::min(least, figure.amount);
                    most = std::max(most, figure.amount);
                }
            }
        }
        if (most > 0) {
            m_highPower = static_cast<int>(std::ceil(std::log10(most)));
            m_lowPower =
                std::clamp(static_cast<int>(std::floor(std::log10(least))), m_highPower - mostPowers, m_highPower - 1);
        }
    }

    double levelOf(double amount) const
    {
        return amount > 0 ? std::clamp((std::log10(amount) - m_lowPower) / (m_highPower - m_lowPower), 0.0, 1.0) : 0;
    }

    QString powerText(int power) const
    {
        if (m_by == ColourBy::WeightChange)
            return figureText(std::pow(10.0, power + 2)) + '%';
        const int thousands = std::clamp(power / 3, 0, 5);
        const QString number = figureText(std::pow(10.0, power - 3 * thousands));
        const QString prefix = QString("kMGTP").mid(thousands - 1, thousands > 0 ? 1 : 0);
        return m_by == ColourBy::ActivationSize ? number + ' ' + prefix + 'B' : number + prefix;
    }

    void addKeys(Kind kind)
    {
        std::vector<Colouring::Key>& legend = m_result.legend;
        const bool isChange = m_by == ColourBy::WeightChange;
        switch (kind) {
        case Kind::Level:
            for (int power = m_lowPower; power <= m_highPower; ++power)
                legend.push_back(
                    {{kind, levelOf(std::pow(10.0, power))}, (power == m_lowPower ? "≤ " : "") + powerText(power)});
            break;
        case Kind::Category:
            for (const auto& [name, category] : m_categories) {
                const bool isRest = category == Shade::categoryCount - 1 && m_categories.size() > Shade::categoryCount;
                if (category < Shade::categoryCount)
                    legend.push_back(
                        {{.kind = kind, .category = category}, isRest ? "others" : shortened(name, 40).text()});
            }
            break;
        case Kind::Nothing:
            legend.push_back({{kind}, isChange ? "no weights" : "none"});
            break;
        case Kind::Equal:
            legend.push_back({{kind}, "equal"});
            break;
        case Kind::Mixed:
            legend.push_back({{kind}, "mixed"});
            break;
        case Kind::NotFinite:
            legend.push_back({{kind}, "NaN or infinity"});
            break;
        case Kind::Unknown:
            legend.push_back({{kind}, isChange ? "not compared" : isByCategory() ? "not given" : "unknown"});
            break;
        }
    }

    QString title() const
    {
        QStringList parts{colourChoices[indexOf(m_by)].title};
        for (const Side side : isByCost() ? m_document.sides() : std::span<const Side>())
            parts << nominalSizesText(*m_document.models[side]->cost(m_stop), std::array{costMeasure()});
        parts.removeAll(QString());
        parts.removeDuplicates();
        return parts.join(' ');
    }

    const Document& m_document;
    ColourBy m_by;
    const std::stop_token& m_stop;
    BySide<IdVector<NodeId, NodeFigure>> m_figures;
    FlatMap<std::string_view, int> m_categories;
    int m_lowPower = -1;
    int m_highPower = 0;
    Colouring m_result;
};

} // namespace

const Shade* Colouring::shadeOf(const Scene& scene, int box, Side side) const
{
    return outlines[side] == scene.outline ? &shades[side][scene.boxes[box].node] : nullptr;
}

ColouringPtr colourBoard(const Board& board, ColourBy by, const std::stop_token& stop)
{
    if (by == ColourBy::Kind || board.sheets.empty())
        return nullptr;
    return std::make_shared<const Colouring>(Shading(board, by, stop).shaded());
}

QString nominalSizesText(const Cost& cost, std::span<const Measure> measured)
{
    constexpr qsizetype mostNamed = 3;
    QStringList sizes;
    bool hasUntyped = false;
    for (const Measure measure : measured) {
        hasUntyped = hasUntyped || (measure == Measure::ActivationBytes && cost.untypedResults() > 0);
        for (const SymbolId symbol : cost.total()[measure].counted.symbols()) {
            const QString other = cost.shapes().sizeNames().otherNameOf(symbol);
            sizes << say("%1 = %2", other.isEmpty() ? Phrase(cost.shapes().symbol(symbol).name) : other,
                         cost.nominalSizeOf(symbol))
                         .text();
        }
    }
    sizes.removeDuplicates();
    QStringList parts;
    if (!sizes.isEmpty())
        parts << "at " + sizes.mid(0, mostNamed).join(", ") + (sizes.size() > mostNamed ? ", …" : "");
    if (hasUntyped)
        parts << "taking untyped results as float32";
    return parts.join(", ");
}

} // namespace twinscope
