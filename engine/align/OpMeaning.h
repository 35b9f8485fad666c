// What matters about an op when it is compared with another, and what is only spelling.
#pragma once

#include "engine/graph/Graph.h"

namespace twinscope {

// Equal for types that do one job: Add and AddV2, Conv and QLinearConv, a variable and the constant it froze into.
std::uint64_t kindOf(const OpType& type);

// Whether the position of an input says nothing about it, as in a sum.
bool hasUnorderedInputs(const OpType& type);

// Whether an attribute is a note of the framework's, or only repeats the name of an op or a function.
bool isBookkeeping(const Attribute& attribute);

// Whether an attribute gives the number of channels, which frameworks with stored weights leave to their shapes.
bool isWidthAttribute(std::string_view name);

// Equal for equal values, however the file encodes them.
std::uint64_t hashOf(const AttributeValue& value);

// Whether a constant looks learned, as against a size, an axis or a factor.
bool isWeight(const Constant& constant);

} // namespace twinscope
