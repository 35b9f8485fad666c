// Storage for the strings and lists of one graph: they are made once, never move, and are freed together.
#pragma once

#include "engine/base/HugePages.h"

#include <list>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>

namespace twinscope {

class Arena {
public:
    template <typename Value>
    std::span<Value> allocate(std::size_t count)
    {
        static_assert(std::is_trivially_destructible_v<Value>, "an arena runs no destructors");
        if (count == 0)
            return {};
        Value* values = std::pmr::polymorphic_allocator<Value>(&m_memory).allocate(count);
        std::uninitialized_value_construct_n(values, count);
        return {values, count};
    }

    template <typename Range>
    auto copyList(const Range& values)
    {
        const auto stored = allocate<std::remove_cvref_t<decltype(*std::begin(values))>>(std::size(values));
        std::copy(std::begin(values), std::end(values), stored.begin());
        return stored;
    }

    std::string_view copy(std::string_view text)
    {
        const std::span<char> stored = copyList(text);
        return {stored.data(), stored.size()};
    }

    template <typename Value>
    Value* make(const Value& value)
    {
        Value* stored = allocate<Value>(1).data();
        *stored = value;
        return stored;
    }

    // An arena for another thread, which lives as long as this one.
    Arena& branch() { return m_branches.emplace_back(); }

private:
    std::pmr::monotonic_buffer_resource m_memory{hugePageResource()};
    std::list<Arena> m_branches;
};

} // namespace twinscope
