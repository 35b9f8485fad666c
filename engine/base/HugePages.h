// Faulting in memory 4 kB at a time is a tenth of the wait for a large graph, so its tables ask for huge pages.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

namespace twinscope {

// Only a hint, for memory that has not been touched yet. It does nothing for a small block.
void preferHugePages(void* start, std::size_t size);

// The heap, with that hint for every block.
std::pmr::memory_resource* hugePageResource();

template <typename Value>
void reserveLarge(std::vector<Value>& values, std::size_t count)
{
    values.reserve(count);
    preferHugePages(values.data(), count * sizeof(Value));
}

// As assign(), for a table with an entry for each op.
template <typename Value>
void assignLarge(std::vector<Value>& values, std::size_t count, const std::type_identity_t<Value>& value = {})
{
    reserveLarge(values, count);
    values.assign(count, value);
}

} // namespace twinscope
