// Tries a pattern on the ops that lead to a tensor. It recurses over the pattern alone, so its work is bounded.
#pragma once

#include "engine/layers/Layers.h"
#include "engine/layers/Pattern.h"

namespace twinscope::patterns {

class Matcher {
public:
    // `accept` judges each way in which a pattern fits, until it takes one.
    Matcher(const OpRoles& ops, const LayerTable& table, std::function<bool(const Match&)> accept);

    bool matches(const Pattern& pattern, TensorId result);
    LayerKind kindAlone(OpId op) const { return m_kindsAlone[op]; }

private:
    // What remains to be matched, as a list on the call stack, so that a later failure can undo an earlier choice.
    struct Goal {
        const Node* node = nullptr;
        Value value;
        OpKind kind = OpKind::Other; // Of the op that made the value.
        const Goal* next = nullptr;
    };

    struct KnownOperands {
        OpId op = OpId::None;
        OpRoles::Operands operands;
        std::array<OpKind, 3> kinds{};
    };

    OpKind kindOf(Value value) const;
    KnownOperands operandsOf(OpId op);
    bool solve(const Goal* goal);
    bool solve(const Pattern& pattern, const Goal& instead, const Goal* next);
    bool fitsAsLeaf(const Node& node, Value value) const;
    bool solveNamed(const Goal& goal);
    bool solveOp(const Goal& goal);
    bool solveOperands(const Goal& goal, OpId id);
    bool solvePart(const Goal& goal);
    bool take(OpId op);
    bool takeCopiesBefore(TensorId tensor);
    bool isSame(Value a, Value b) const;

    const OpRoles& m_ops;
    const LayerTable& m_table;
    std::function<bool(const Match&)> m_accept;
    IdVector<OpId, LayerKind> m_kindsAlone;
    std::array<KnownOperands, 64> m_recent; // Every rule walks over the same few ops.
    Match m_match;
};

} // namespace twinscope::patterns
