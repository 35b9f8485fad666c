// A hash map for a million small keys, where std::unordered_map's allocation for each entry would dominate.
#pragma once

#include "engine/base/Hash.h"
#include "engine/base/HugePages.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

namespace twinscope {

// Entries are never removed and are visited in the order of insertion. An insertion invalidates pointers to values.
template <typename Key, typename Value, typename Hasher = std::hash<Key>>
class FlatMap {
public:
    using Entry = std::pair<Key, Value>;

    void reserve(std::size_t count)
    {
        reserveLarge(m_entries, count);
        if (count * 2 > m_slots.size())
            rehash(std::bit_ceil(count * 2));
    }

    // Returns the key's value, and whether this call added it.
    std::pair<Value*, bool> tryEmplace(const Key& key, Value value = {})
    {
        if ((m_entries.size() + 1) * 2 > m_slots.size())
            rehash(std::max<std::size_t>(16, m_slots.size() * 2));
        const std::uint32_t hash = hashOf(key);
        Slot& slot = m_slots[slotFor(key, hash)];
        const bool isNew = slot.entry == 0;
        if (isNew) {
            m_entries.emplace_back(key, std::move(value));
            slot = {hash, static_cast<std::uint32_t>(m_entries.size())};
        }
        return {&m_entries[slot.entry - 1].second, isNew};
    }

    Value& operator[](const Key& key) { return *tryEmplace(key).first; }

    const Value* find(const Key& key) const
    {
        const std::uint32_t entry = m_slots.empty() ? 0 : m_slots[slotFor(key, hashOf(key))].entry;
        return entry == 0 ? nullptr : &m_entries[entry - 1].second;
    }
    Value* find(const Key& key) { return const_cast<Value*>(std::as_const(*this).find(key)); }
    Value valueOr(const Key& key, Value fallback) const
    {
        const Value* found = find(key);
        return found ? *found : fallback;
    }
    bool contains(const Key& key) const { return find(key) != nullptr; }
    // For a key that is about to be looked up in a large map, which must have been reserved.
    void prefetch(const Key& key) const { __builtin_prefetch(&m_slots[hashOf(key) & (m_slots.size() - 1)]); }

    std::size_t size() const { return m_entries.size(); }
    bool empty() const { return m_entries.empty(); }
    auto begin() const { return m_entries.begin(); }
    auto end() const { return m_entries.end(); }

private:
    struct Slot {
        std::uint32_t hash = 0;
        std::uint32_t entry = 0; // One more than the entry's position; 0 for a free slot.
    };

    static std::uint32_t hashOf(const Key& key) { return static_cast<std::uint32_t>(hashMix(0, Hasher{}(key))); }

    std::size_t slotFor(const Key& key, std::uint32_t hash) const
    {
        const std::size_t mask = m_slots.size() - 1;
        std::size_t at = hash & mask;
        while (m_slots[at].entry != 0 && (m_slots[at].hash != hash || !(m_entries[m_slots[at].entry - 1].first == key)))
            at = (at + 1) & mask;
        return at;
    }

    void rehash(std::size_t slotCount)
    {
        const std::vector<Slot> old = std::exchange(m_slots, {});
        assignLarge(m_slots, slotCount);
        for (const Slot& slot : old) {
            if (slot.entry == 0)
                continue;
            std::size_t at = slot.hash & (slotCount - 1);
            while (m_slots[at].entry != 0)
                at = (at + 1) & (slotCount - 1);
            m_slots[at] = slot;
        }
    }

    std::vector<Slot> m_slots;
    std::vector<Entry> m_entries;
};

} // namespace twinscope
