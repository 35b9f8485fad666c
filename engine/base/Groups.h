// Lists of values by id, held in two flat arrays: the consumers of each tensor, the children of each scope.
#pragma once

#include "engine/base/HugePages.h"
#include "engine/base/Ids.h"

#include <numeric>
#include <span>

namespace twinscope {

// `Id` is a typed id or a plain index.
template <typename Id, typename Value>
class Groups {
public:
    Groups() = default;

    // `visit(add)` calls `add(id, value)` for every member. It runs twice, to count and to fill, and order is kept.
    template <typename Visit>
    Groups(std::size_t idCount, const Visit& visit)
    {
        assignLarge(m_starts, idCount + 2);
        visit([this](Id id, const Value&) { ++m_starts[static_cast<std::size_t>(id) + 2]; });
        std::partial_sum(m_starts.begin(), m_starts.end(), m_starts.begin());
        assignLarge(m_values, m_starts.back());
        visit([this](Id id, const Value& value) { m_values[m_starts[static_cast<std::size_t>(id) + 1]++] = value; });
    }

    std::span<const Value> operator[](Id id) const
    {
        const std::uint32_t start = m_starts[static_cast<std::size_t>(id)];
        return {m_values.data() + start, m_starts[static_cast<std::size_t>(id) + 1] - start};
    }

private:
    std::vector<std::uint32_t> m_starts;
    std::vector<Value> m_values;
};

} // namespace twinscope
