// One list of the verdict's findings and those about ops, for the terminal and the window alike.
#pragma once

#include "engine/conversion/Conversion.h"

namespace twinscope {

// The causes leave out what the verdict's own lines tell, and the symptoms of a rewrite.
enum class Shown : std::uint8_t { Causes, Everything };

// The verdict's findings lead.
Findings withVerdict(Findings ofOps, const Conversion& conversion, Shown shown);

// Names change no result, but this one fails a restore or a fetch.
bool breaksNames(const Finding& finding);

} // namespace twinscope
