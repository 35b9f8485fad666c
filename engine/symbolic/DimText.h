// Writes an expression as Python would read it: (height+31)//32, max(batch,rows), 20*haha_0.
#pragma once

#include "engine/symbolic/Dim.h"

#include <functional>
#include <string>

namespace twinscope {

using SymbolNamer = std::function<std::string_view(SymbolId)>;

// "?" for an unknown one. It changes no pool, so any thread may call it.
std::string expressionText(Dim dim, const SymbolNamer& nameOf);

} // namespace twinscope
