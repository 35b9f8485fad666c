#include "engine/base/HugePages.h"

#include <memory>
#include <sys/mman.h>

namespace twinscope {
namespace {

class HugePageResource final : public std::pmr::memory_resource {
    void* do_allocate(std::size_t size, std::size_t alignment) override
    {
        void* block = std::pmr::new_delete_resource()->allocate(size, alignment);
        preferHugePages(block, size);
        return block;
    }
    void do_deallocate(void* block, std::size_t size, std::size_t alignment) override
    {
        std::pmr::new_delete_resource()->deallocate(block, size, alignment);
    }
    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

} // namespace

void preferHugePages(void* start, std::size_t size)
{
    constexpr std::size_t hugePage = std::size_t{2} << 20U;
    if (std::align(hugePage, hugePage, start, size))
        madvise(start, size - size % hugePage, MADV_HUGEPAGE);
}

std::pmr::memory_resource* hugePageResource()
{
    static auto* const resource = new HugePageResource; // Never destroyed, since a static graph may outlive it.
    return resource;
}

} // namespace twinscope
