// One run of shape inference: applies each op's rule in order, and settles what the rule gave into the result.
#pragma once

#include "engine/shapes/RuleContext.h"
#include "engine/shapes/RuleTable.h"
#include "engine/shapes/Shapes.h"

namespace twinscope {

class Inference {
public:
    Inference(GraphPtr graph, const InferenceOptions& options);
    ShapesPtr run() &&;

    // The rest is for RuleContext.
    const Graph& graph() const { return m_graph; }
    const SymbolTable& symbols() const { return m_symbols; }
    const Facts* factsOf(TensorId id) const { return id == TensorId::None ? nullptr : m_records[id].facts; }
    std::vector<Facts> factsOf(std::span<const TensorId> tensors) const;
    const ShapeOverride* overrideOf(TensorId id) const { return m_overrides.valueOr(id, nullptr); }
    Reach reachOf(TensorId id) const { return factsOf(id) ? m_tensorReach[id] : Reach(); }

    void runBody(BodyId id, const std::vector<Facts>& parameters, Reach reach);
    void runLaterRound(BodyId id, const std::vector<Facts>& parameters, Reach reach);
    bool isOutOfRounds(int rounds) const;
    Facts carry(OpId id, const Facts& incoming);

    // A symbol that is born at whichever output axis first holds it alone.
    Dim unplacedSymbol(const RuleContext& op, int ordinal);
    // What a later op shows of an earlier tensor. Another pass takes it to the ops in between.
    void learn(Dim unknown, Dim value);
    void noteDemand(const SizeDemand& demand);
    void refine(const RuleContext& op, TensorId tensor, const Shape& shape);

private:
    struct ByFacts {
        const Facts* facts;
        bool operator==(const ByFacts& other) const { return facts->isIdenticalTo(*other.facts); }
    };
    struct FactsHasher {
        std::size_t operator()(ByFacts key) const { return key.facts->hash(); }
    };
    struct Cycle {
        std::map<OpId, Facts> carried;
        int round = 0;
        bool hasChanged = false;
    };

    // Inference.cpp: the order of work.
    void runInputsFirst();
    void runCycle(std::span<const OpId> ops, Reach reach);
    void collectProblems(BodyId id, int guardDepth, std::map<OpId, Problem>& found) const;
    void runOp(OpId id, Reach around);
    Reach reachBefore(const Op& op, Reach around) const;
    void applyRule(RuleContext& op);
    void runOtherBodies(RuleContext& op);
    void collectLiveSymbols();

    // Repeats.cpp: a model repeats its blocks, so most ops ask what an earlier one has asked.
    std::optional<std::uint64_t> questionOf(OpId id, Reach reach) const;
    bool repeatAnswer(std::uint64_t question, OpId id);
    void keepAnswer(std::uint64_t question, const Op& op);

    // Settling.cpp: from what a rule gave to what is recorded.
    void settle(RuleContext& op, std::size_t output);
    void checkSizes(RuleContext& op, TensorId tensor, Shape& shape);
    ShapeSource applyStored(RuleContext& op, TensorId tensor, Facts& facts);
    void applyOverride(RuleContext& op, const ShapeOverride& wanted, Shape& shape);
    void bindOverriddenNames();
    Dim declaredSymbol(const RuleContext& op, std::string_view name, TensorId tensor, int axis);
    void placeSymbols(RuleContext& op, TensorId tensor, Shape& shape);
    Dim symbolFor(const RuleContext& op, TensorId tensor, int slot, Reason reason, std::string_view name = {});
    void nameSymbol(SymbolId id, std::string_view wanted);
    Reason reasonFor(RuleContext& op, Reason given) const;
    SymbolId inheritedCause(RuleContext& op) const;
    SymbolId causeFor(RuleContext& op, TensorId tensor, const Facts& facts);
    const Facts* intern(Facts facts);

    std::shared_ptr<Shapes> m_shapes = std::make_shared<Shapes>();
    const Graph& m_graph;
    const InferenceOptions& m_options;
    SymbolTable& m_symbols;
    IdVector<TensorId, Shapes::Record>& m_records;
    std::vector<const RuleRow*> m_ruleOfType;
    IdVector<TensorId, Reach> m_tensorReach;
    IdVector<OpId, Reach> m_opReach;
    FlatMap<ByFacts, const Facts*, FactsHasher> m_interned;
    FlatMap<TensorId, const Facts*> m_parameters;
    FlatMap<TensorId, const ShapeOverride*> m_overrides;
    FlatMap<std::uint64_t, SymbolId> m_symbolAt; // By tensor and axis.
    FlatMap<std::string_view, Dim> m_declared;   // By the name that the file or an override gives.
    FlatMap<SymbolId, Dim> m_learnt;
    FlatMap<std::uint64_t, bool> m_demanded; // By hash.
    FlatMap<TensorId, Shape> m_given;
    FlatMap<std::uint64_t, std::size_t> m_answerStarts; // By question.
    std::vector<Shapes::Record> m_answers;
    std::map<OpId, Problem> m_problems;
    Cycle m_cycle;
    std::size_t m_opsRun = 0;
    bool m_needsAnotherPass = false;
    bool m_hasLimitedReach = false; // Until some op has, no op need look at the reach of its inputs.
};

} // namespace twinscope
