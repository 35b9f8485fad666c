// Typed positions in arrays, so that a tensor's index cannot be passed as an op's.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <vector>

namespace twinscope {

// An id is an enum over std::uint32_t with a `None` of this value.
inline constexpr std::uint32_t noId = 0xffffffffU;

template <typename Id>
requires std::is_enum_v<Id>
constexpr std::size_t indexOf(Id id)
{
    return static_cast<std::size_t>(id);
}

template <typename Id>
constexpr Id idAt(std::size_t index)
{
    return static_cast<Id>(index);
}

// Consecutive ids, for use in a range-for.
template <typename Id>
class IdRange {
public:
    struct Iterator {
        using iterator_category = std::forward_iterator_tag;
        using value_type = Id;
        using difference_type = std::ptrdiff_t;
        using pointer = void;
        using reference = Id;

        std::uint32_t index = 0;

        Id operator*() const { return idAt<Id>(index); }
        Iterator& operator++()
        {
            ++index;
            return *this;
        }
        Iterator operator++(int) { return {index++}; }
        bool operator==(const Iterator&) const = default;
    };

    constexpr IdRange() = default;
    constexpr IdRange(std::size_t first, std::size_t count)
        : m_first(static_cast<std::uint32_t>(first))
        , m_count(static_cast<std::uint32_t>(count))
    {
    }

    Iterator begin() const { return {m_first}; }
    Iterator end() const { return {m_first + m_count}; }
    std::size_t size() const { return m_count; }
    bool empty() const { return m_count == 0; }
    Id operator[](std::size_t offset) const { return idAt<Id>(m_first + offset); }
    std::size_t offsetOf(Id id) const { return indexOf(id) - m_first; }
    bool contains(Id id) const { return indexOf(id) >= m_first && offsetOf(id) < m_count; }

private:
    std::uint32_t m_first = 0;
    std::uint32_t m_count = 0;
};

// A vector that is indexed by one kind of id.
template <typename Id, typename Value>
class IdVector : public std::vector<Value> {
    using Base = std::vector<Value>;

public:
    using Base::Base;

    decltype(auto) operator[](Id id)
    {
        assert(indexOf(id) < this->size());
        return Base::operator[](indexOf(id));
    }
    decltype(auto) operator[](Id id) const
    {
        assert(indexOf(id) < this->size());
        return Base::operator[](indexOf(id));
    }
    Id add(Value value)
    {
        this->push_back(std::move(value));
        return idAt<Id>(this->size() - 1);
    }
    IdRange<Id> ids() const { return {0, this->size()}; }
};

} // namespace twinscope
