// The symbols of one inference: where each was born and why, and how dimensions over them read.
#pragma once

#include "engine/findings/Phrase.h"
#include "engine/symbolic/DimPool.h"
#include "engine/symbolic/Shape.h"

#include <unordered_map>

namespace twinscope {

struct Symbol {
    static constexpr int wholeRank = -1;

    Reason reason = Reason::Untold;
    TensorId tensor = TensorId::None;
    int axis = wholeRank;            // Or wholeRank, where not even the tensor's rank is known.
    SymbolId cause = SymbolId::None; // Of an inherited one: the origin that it goes back to.
    std::uint16_t guardDepth = 0;    // The count of branches and loops around its birth.
    bool isNameGiven = false;        // By the file or the user, rather than made from its op's.
    std::string name;                // A Python identifier. Empty for one that is shown as "?".
};

// From best to worst.
enum class Knowledge : std::uint8_t { Known, Symbolic, Unknown };

class SymbolTable {
public:
    Dim add(Symbol symbol);
    // Gives the symbol a name of its own, as near to the wanted one as can be.
    void name(SymbolId id, std::string_view wanted);

    Symbol& operator[](SymbolId id) { return m_symbols[id]; }
    const Symbol& operator[](SymbolId id) const { return m_symbols[id]; }
    IdRange<SymbolId> ids() const { return m_symbols.ids(); }
    Dim dimOf(SymbolId id) const { return m_dims[id]; }
    Dim named(const std::string& name) const;
    std::uint32_t assumptionCount() const { return m_pool.assumptionCount(); }

    Knowledge knowledge(Dim dim) const;
    Knowledge knowledge(const Shape& shape) const;
    bool followsFromInputs(Dim dim) const; // True of a number too.
    SymbolId originOf(SymbolId id) const;

    std::string expression(Dim dim) const; // "?" where nothing can tell it.
    Phrase phrase(Dim dim) const;
    Phrase phrase(const Shape& shape) const; // "haha_0×20", "scalar", "unknown rank"

private:
    struct NameUse {
        SymbolId symbol = SymbolId::None;
        std::size_t requests = 1;
    };

    DimPool m_pool;
    IdVector<SymbolId, Symbol> m_symbols;
    IdVector<SymbolId, Dim> m_dims;
    std::unordered_map<std::string, NameUse> m_names;
};

} // namespace twinscope
