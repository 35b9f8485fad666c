// Turns matches into layers, and refuses those that could not be folded into one box.
#pragma once

#include "engine/layers/Matcher.h"

namespace twinscope {

class Grouping {
public:
    Grouping(const OpRoles& ops, LayerTable& table);
    Grouping(const Grouping&) = delete;
    Grouping& operator=(const Grouping&) = delete;

    // From the outputs upwards, so that a formula is found before any smaller one that it begins with.
    void apply(const patterns::RuleSet& rules, const std::stop_token& stop);
    LayerId addAlone(OpId op);

private:
    bool accept(const patterns::Match& match);
    void gatherMembers(const patterns::Match& match);
    void gatherOperands(const patterns::Match& match);
    void takeLeadingCasts(bool evenIfTheyConvert);
    bool isConvex();
    LayerId add(Layer layer);
    bool isMember(OpId op) const { return m_marks[op].member == m_attempt; }
    void addMember(OpId op);

    // The attempt in which each was last true of an op, so that nothing has to be cleared.
    struct Marks {
        std::uint32_t member = 0;
        std::uint32_t visited = 0;
    };

    const OpRoles& m_ops;
    LayerTable& m_table;
    std::vector<OpId> m_workFromLast;
    patterns::Matcher m_matcher;
    IdVector<OpId, Marks> m_marks;
    std::uint32_t m_attempt = 0;

    // The layer that is being tried.
    const patterns::Rule* m_rule = nullptr;
    OpId m_last = OpId::None;
    std::vector<OpId> m_members;
    std::vector<TensorId> m_inputs;
    std::vector<LayerWeight> m_weights;
    std::vector<std::pair<OpId, bool>> m_pending;
};

} // namespace twinscope
