// MXNet's rows of the rule table, by family, and the conventions that they share.
#pragma once

#include "engine/shapes/RuleContext.h"
#include "engine/shapes/RuleTable.h"

namespace twinscope::mxnet {

std::span<const RuleRow> controlRows();
std::span<const RuleRow> elementwiseRows();
std::span<const RuleRow> indexingRows();
std::span<const RuleRow> layerRows();
std::span<const RuleRow> layoutRows();
std::span<const RuleRow> reductionRows();
std::span<const RuleRow> reshapeRows();
std::span<const RuleRow> sourceRows();
std::span<const RuleRow> visionRows();

// MXNet infers both ways: an op gives an input the shape that it needs. The shape goes on back to the variable, through
// the ops and subgraph parameters that keep it. What is known already must agree. Gives what is now known of the input.
Shape demand(RuleContext& op, std::size_t input, const Shape& shape);
// For an input that may have one of several shapes: the one that MXNet picks if nothing else says.
void suggest(RuleContext& op, std::size_t input, const Shape& shape);
Shape demandRank(RuleContext& op, std::size_t input, std::int64_t rank);

// Ops from before MXNet had scalars give a vector of one element instead.
Facts atLeastVector(const Facts& facts);

// A quantized op follows its result with the two ends of that result's range.
void setQuantizedOutputs(RuleContext& op, const Shape& result);

// The item of a list attribute, or `fallback` if the list is absent or empty. Reports a list that is too short.
std::int64_t itemOf(RuleContext& op, std::string_view attribute, std::size_t position, std::int64_t fallback);

} // namespace twinscope::mxnet
