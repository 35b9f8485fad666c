// Turns what a rule gave for an output into its record: checks it, adds what the file and the user say, and gives
// a symbol to each size that is still unknown.
#include "engine/shapes/Inference.h"

namespace twinscope {
namespace {

constexpr int maxContainerDepth = 3;
constexpr int firstUnplacedSlot = Symbol::wholeRank - 1; // Slots from here downwards are no axes.

// Keeps the facts of a long chain of container ops from growing with it.
void trimContents(Facts& facts, int depthLeft)
{
    if (depthLeft == 0) {
        facts = facts.withoutValues();
        return;
    }
    if (std::ssize(facts.items) > limits::trackedValues) {
        const bool isList = facts.type != DataType::Resource;
        facts = isList ? Facts::holdingAny(facts.anyItem(), facts.length, facts.type) : facts.withoutValues();
    }
    for (Facts& item : facts.items)
        trimContents(item, depthLeft - 1);
}

void trimValues(Facts& facts)
{
    const bool isInformative = std::ranges::any_of(facts.values, [](const Number& value) {
        return value.isKnown() || value.numerator().reason() == Reason::Overflow;
    });
    if (!isInformative || trackedCount(facts.shape) != facts.values.size())
        facts.values.clear();
}

bool contradicts(const Shape& inferred, const Shape& stored)
{
    if (!inferred.hasRank() || !stored.hasRank())
        return false;
    return !std::ranges::equal(inferred, stored,
                               [](Dim a, Dim b) { return !a.isInteger() || !b.isInteger() || a == b; });
}

// Exporters also write "?", "-1" and "None" for sizes that have nothing to do with each other.
bool isSharedName(std::string_view name)
{
    return !name.empty() && name != "None" && name.find_first_not_of("?-*0123456789") != std::string_view::npos;
}

} // namespace

void Inference::settle(RuleContext& op, std::size_t output)
{
    const TensorId tensor = op.m_op.outputs[output];
    Facts& facts = op.m_outputs[output].facts;
    if (op.m_hasFailed || facts.shape.rank() > limits::rank)
        facts = {Shape::unknown(), facts.type};
    checkSizes(op, tensor, facts.shape);
    ShapeSource source = applyStored(op, tensor, facts);
    if (const Shape* given = m_given.find(tensor))
        facts.shape = filledIn(std::move(facts.shape), *given);
    if (const ShapeOverride* wanted = m_overrides.valueOr(tensor, nullptr)) {
        applyOverride(op, *wanted, facts.shape);
        source = ShapeSource::Override;
    }
    placeSymbols(op, tensor, facts.shape);
    trimValues(facts);
    trimContents(facts, maxContainerDepth);
    const SymbolId cause = causeFor(op, tensor, facts);
    m_records[tensor] = {intern(std::move(facts)), cause, source};
    m_tensorReach[tensor] = op.m_reach;
    m_tensorReach[tensor].isDead = op.m_reach.isDead || op.m_outputs[output].isDead;
    m_hasLimitedReach = m_hasLimitedReach || m_tensorReach[tensor].isDead;
}

void Inference::checkSizes(RuleContext& op, TensorId tensor, Shape& shape)
{
    for (std::int64_t axis = 0; axis < shape.rank(); ++axis) {
        const Dim size = shape[axis];
        if (!size.isKnown() && size.reason() == Reason::Overflow) {
            op.report(Problem::Kind::Overflow,
                      say("axis %1 of %2 would be too large for its integer type", axis, tensorLink(m_graph, tensor)));
        } else if (size.isInteger() && size.constant() < 0) {
            shape.set(axis, op.clash(say("axis %1 of %2 would have the size %3", axis, tensorLink(m_graph, tensor),
                                         size.constant())));
        } else if (size.isSymbolic()) {
            op.assumeAtMost(0, size);
        }
    }
}

ShapeSource Inference::applyStored(RuleContext& op, TensorId tensor, Facts& facts)
{
    const StoredType* stored = m_graph.tensor(tensor).stored;
    if (!stored)
        return ShapeSource::Inferred;
    const Facts said = Facts::of(*stored);
    const bool isSource = op.m_op.inputs.empty() && op.m_op.type->name != syntheticType::parameter;
    if (said.type != DataType::Unknown)
        facts.type = said.type;
    if (facts.type == DataType::Resource && op.m_op.kind == OpKind::Input && !said.shape.hasRank())
        facts.shape = filledIn(std::move(facts.shape), Shape::scalar()); // Only variables' handles are passed in.
    if (op.m_problem || !said.shape.hasRank() || (op.m_reach.distrustsStoredShapes && !isSource))
        return ShapeSource::Inferred;
    if (said.holding != Holding::Unknown) {
        if (facts.holding == Holding::Unknown)
            facts = said;
        return ShapeSource::Inferred;
    }
    if (contradicts(facts.shape, said.shape)) {
        op.report(Problem::Kind::StoredMismatch,
                  say("%1 is stored as %2, but the rules give %3", tensorLink(m_graph, tensor), op.phrase(said.shape),
                      op.phrase(facts.shape)));
        op.m_reach.distrustsStoredShapes = true;
        return ShapeSource::Inferred;
    }
    bool hasFilledIn = !facts.shape.hasRank();
    if (hasFilledIn)
        facts.shape = Shape::ofRank(stored->shape.dims.size());
    const bool declaresNames = isSource && op.m_op.kind == OpKind::Input && !m_overrides.contains(tensor);
    for (int axis = 0; axis < said.shape.rank(); ++axis) {
        const Dim inferred = facts.shape[axis];
        const std::string_view name = stored->shape.dims[static_cast<std::size_t>(axis)].symbol;
        Dim size = said.shape[axis];
        // A name is only a hint: exporters give an input's name to sizes that depend on the data.
        if (isSharedName(name) && !inferred.isKnown() && isOpaque(inferred.reason()) && op.m_reason != Reason::Values)
            size =
                declaresNames ? declaredSymbol(op, name, tensor, axis) : op.lookAround().m_declared.valueOr(name, {});
        if (size.isKnown() && op.isOpaque(inferred)) {
            facts.shape.set(axis, size);
            hasFilledIn = true;
        }
    }
    const bool isDeclaration = isSource && op.m_reason != Reason::NoRule;
    return hasFilledIn && !isDeclaration ? ShapeSource::Stored : ShapeSource::Inferred;
}

// To fix `batch` on one input is to fix it on every input that has it.
void Inference::bindOverriddenNames()
{
    for (const ShapeOverride& wanted : m_options.overrides) {
        const StoredType* stored = m_graph.tensor(wanted.tensor).stored;
        for (std::size_t axis = 0; stored && axis < std::min(stored->shape.dims.size(), wanted.dims.size()); ++axis) {
            const std::string_view name = stored->shape.dims[axis].symbol;
            if (const std::optional<std::int64_t> size = wanted.dims[axis].size; size && isSharedName(name))
                m_declared.tryEmplace(name, *size);
        }
    }
}

void Inference::applyOverride(RuleContext& op, const ShapeOverride& wanted, Shape& shape)
{
    const bool isInput = op.node().kind == OpKind::Input;
    const Shape before = std::exchange(shape, Shape::ofRank(wanted.dims.size()));
    for (int axis = 0; axis < shape.rank(); ++axis) {
        const OverrideDim& dim = wanted.dims[static_cast<std::size_t>(axis)];
        Dim size = before[axis];
        if (dim.size)
            size = *dim.size;
        else if (const Dim named = m_symbols.named(dim.name); named.isKnown() && !m_declared.contains(dim.name))
            size = named;
        else if (!dim.name.empty())
            size = declaredSymbol(op, dim.name, wanted.tensor, axis);
        else if (isInput || op.isOpaque(size))
            size = symbolFor(op, wanted.tensor, axis, Reason::Input);
        shape.set(axis, size);
        if (before[axis].isInteger() && before[axis] != size)
            op.m_reach.distrustsStoredShapes = true;
    }
}

Dim Inference::declaredSymbol(const RuleContext& op, std::string_view name, TensorId tensor, int axis)
{
    if (!m_declared.contains(name))
        m_declared[name] = symbolFor(op, tensor, axis, Reason::Input, name);
    return m_declared[name];
}

Dim Inference::unplacedSymbol(const RuleContext& op, int ordinal)
{
    const Reason reason = op.m_reason == Reason::Values ? Reason::Values : Reason::Data;
    return symbolFor(op, op.node().outputs[0], firstUnplacedSlot - ordinal, reason);
}

void Inference::placeSymbols(RuleContext& op, TensorId tensor, Shape& shape)
{
    const auto isUnplaced = [&](SymbolId id) { return m_symbols[id].tensor == TensorId::None; };
    for (int axis = 0; axis < shape.rank(); ++axis) {
        const Dim size = shape[axis];
        if (const SymbolId id = size.asSymbol(); id != SymbolId::None && isUnplaced(id)) {
            m_symbols[id].tensor = tensor;
            m_symbols[id].axis = axis;
            nameSymbol(id, {});
        } else if (!size.isKnown()) {
            shape.set(axis, symbolFor(op, tensor, axis, reasonFor(op, size.reason())));
        } else if (const auto part = std::ranges::find_if(size.symbols(), isUnplaced); part != size.symbols().end()) {
            shape.set(axis, symbolFor(op, tensor, axis, reasonFor(op, m_symbols[*part].reason)));
        }
    }
}

// A later pass gets the same symbol, or what has been learnt of it. Each round of a loop gets a new one.
Dim Inference::symbolFor(const RuleContext& op, TensorId tensor, int slot, Reason reason, std::string_view name)
{
    op.lookAround(); // A symbol belongs to one place.
    const bool isPlaced = slot > firstUnplacedSlot;
    Symbol wanted{.reason = reason,
                  .tensor = isPlaced ? tensor : TensorId::None,
                  .axis = slot,
                  .cause = reason == Reason::Inherited ? op.m_inheritedCause.value_or(SymbolId::None) : SymbolId::None,
                  .guardDepth = op.m_reach.guardDepth};
    const std::uint64_t place = indexOf(tensor) << 32U | static_cast<std::uint32_t>(slot);
    SymbolId id = m_symbolAt.valueOr(place, SymbolId::None);
    if (const Dim* learnt = m_learnt.find(id))
        return *learnt;
    if (id == SymbolId::None || wanted.guardDepth > 0 || m_symbols[id].reason != reason) {
        wanted.name = id == SymbolId::None ? std::string() : m_symbols[id].name;
        wanted.isNameGiven = id != SymbolId::None && m_symbols[id].isNameGiven;
        id = m_symbolAt[place] = m_symbols.add(wanted).asSymbol();
    }
    m_symbols[id].cause = wanted.cause;
    if (slot >= 0 && !isOpaque(reason))
        nameSymbol(id, name);
    return m_symbols.dimOf(id);
}

void Inference::nameSymbol(SymbolId id, std::string_view wanted)
{
    const Symbol& symbol = m_symbols[id];
    if (!symbol.name.empty())
        return;
    const Op& op = m_graph.op(m_graph.producer(symbol.tensor));
    const std::string own =
        std::string(op.label.empty() ? op.type->shownName() : op.label) + '_' + std::to_string(symbol.axis);
    // A name that is all signs, or in an encoding other than UTF-8, would be left as a row of underscores.
    const QList<uint> letters = toQString(wanted).toUcs4();
    const bool isReadable = std::ranges::any_of(letters, [](char32_t c) { return QChar::isLetterOrNumber(c); }) &&
                            !letters.contains(uint(QChar::ReplacementCharacter));
    m_symbols[id].isNameGiven = isReadable;
    m_symbols.name(id, isReadable ? wanted : own);
}

Reason Inference::reasonFor(RuleContext& op, Reason given) const
{
    const bool hasProblem = op.m_problem && op.m_problem->kind != Problem::Kind::StoredMismatch;
    const Reason reason = given != Reason::Untold ? given : hasProblem ? Reason::Contradiction : op.m_reason;
    if (reason == Reason::Untold && op.node().kind == OpKind::Input) {
        const BodyRole role = m_graph.body(op.node().body).role;
        if (role == BodyRole::Top || role == BodyRole::Uncalled || role == BodyRole::Other)
            return Reason::Input;
    }
    const bool mayInherit = reason == Reason::Untold || reason == Reason::Values || reason == Reason::Inherited;
    if (mayInherit && inheritedCause(op) != SymbolId::None)
        return Reason::Inherited;
    return reason == Reason::Inherited ? Reason::Untold : reason;
}

SymbolId Inference::inheritedCause(RuleContext& op) const
{
    if (op.m_inheritedCause)
        return *op.m_inheritedCause;
    std::vector<TensorId> sources;
    for (const BodyId body : op.bodies())
        sources.insert(sources.end(), m_graph.body(body).results.begin(), m_graph.body(body).results.end());
    std::ranges::copy(m_graph.argumentOf(op.node().outputs[0]), std::back_inserter(sources));
    sources.insert(sources.end(), op.node().inputs.begin(), op.node().inputs.end());
    std::erase_if(sources, [&](TensorId id) { return !factsOf(id); });

    op.m_inheritedCause = SymbolId::None;
    for (const TensorId id : sources) {
        if (m_records[id].cause != SymbolId::None)
            return *(op.m_inheritedCause = m_records[id].cause);
    }
    for (const TensorId id : sources) {
        for (const Dim dim : factsOf(id)->shape) {
            const auto opaque =
                std::ranges::find_if(dim.symbols(), [&](SymbolId s) { return isOpaque(m_symbols[s].reason); });
            if (opaque != dim.symbols().end())
                return *(op.m_inheritedCause = m_symbols.originOf(*opaque));
        }
    }
    return SymbolId::None;
}

SymbolId Inference::causeFor(RuleContext& op, TensorId tensor, const Facts& facts)
{
    if (!facts.shape.hasRank()) {
        const Reason reason = reasonFor(op, Reason::Untold);
        return reason == Reason::Inherited ? inheritedCause(op)
                                           : symbolFor(op, tensor, Symbol::wholeRank, reason).asSymbol();
    }
    // Sizes that were read from a tensor of unknown rank are unknown for that reason, and not because of the data.
    const bool lacksSizes = isInteger(facts.type) && facts.shape.rank() <= 1 &&
                            (facts.values.empty() || !std::ranges::all_of(facts.values, &Number::isKnown));
    return lacksSizes && op.m_readsUnknown ? inheritedCause(op) : SymbolId::None;
}

const Facts* Inference::intern(Facts facts)
{
    if (const Facts* known = m_interned.valueOr({&facts}, nullptr))
        return known;
    const Facts* stored = &m_shapes->m_distinctFacts.emplace_back(std::move(facts));
    m_interned.tryEmplace({stored}, stored);
    return stored;
}

} // namespace twinscope
