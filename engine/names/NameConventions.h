// How each framework makes names: its counters, and the suffixes that it adds to a variable's or an op's name.
#pragma once

#include "engine/formats/Checkpoint.h"
#include "engine/graph/OpFamily.h"

#include <optional>
#include <string>
#include <vector>

namespace twinscope {

struct CountedName {
    std::string_view stem; // The whole name where there is no counter.
    std::optional<std::int64_t> counter;
};

// Squeeze_1 is Squeeze and 1; so are tf2onnx's Squeeze__1 and MXNet's squeeze1. The number may be the user's own.
CountedName splitCounter(Framework framework, std::string_view name);

// The name with the counter of every part dropped: dense_9/MatMul_1 gives dense/MatMul, and dense3_fwd dense_fwd.
std::string withoutCounters(Framework framework, std::string_view name);

// Equal for names that differ only in their digits, the marks that set those off, and letter case.
std::uint32_t hashWithoutNumbers(std::string_view name);

// Two names collide when this is equal for both. TensorFlow ignores letter case.
std::string collisionKey(Framework framework, std::string_view name);

// The scopes and the last part of a name, without their separators.
std::vector<std::string_view> nameParts(Framework framework, std::string_view name);

// What follows and what precedes the last slash. A name with none is all last part.
std::string_view lastPart(std::string_view path);
std::string_view parentPath(std::string_view path);

enum class DerivedKind : std::uint8_t {
    OptimizerSlot, // w/Adam_1
    MovingAverage, // moments/Squeeze/ExponentialMovingAverage, and its biased and local_step
    Partition,     // table/part_0
};

// A TensorFlow name that was made from that of another variable or op.
struct DerivedName {
    DerivedKind kind = DerivedKind::OptimizerSlot;
    std::string_view owner;  // An average's may have its variable scope in front a second time.
    std::string_view suffix; // All that follows the owner, from the slash on.
};

// Also knows the slots among the keys of an object-based checkpoint, whose owner is then an object's path.
std::optional<DerivedName> splitDerivedName(std::string_view name);

// The variable of which this is a part, or else the name itself.
std::string_view wholeOfPartition(std::string_view name);

// The op that an average's owner stands for, given `lookUp(name)`, which returns an OpId or None.
template <typename LookUp>
auto averagedOp(std::string_view owner, const LookUp& lookUp)
{
    while (lookUp(owner) == decltype(lookUp(owner))::None && owner.find('/') != std::string_view::npos)
        owner.remove_prefix(owner.find('/') + 1);
    return lookUp(owner);
}

// Whether a variable or key is a step counter or an optimizer's own state, which inference does not need.
bool isTrainingState(std::string_view name);

// A checkpoint's key without MXNet's arg: or aux: and without objectValueSuffix.
std::string_view withoutKeyMarks(std::string_view key);

} // namespace twinscope
