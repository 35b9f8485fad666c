// How a framework makes names: their parts, their counters, and the names that it derives from others.
#pragma once

#include "engine/findings/Finding.h"

#include <stop_token>

namespace twinscope {

class Definitions;
class OpIds;
struct NameReport;

struct CountedName {
    std::string_view stem; // The whole name where there is no counter.
    std::optional<std::int64_t> counter;
};

enum class DerivedKind : std::uint8_t {
    OptimizerSlot, // w/Adam_1
    MovingAverage, // moments/Squeeze/ExponentialMovingAverage, and its biased and local_step
    Partition,     // table/part_0
};

// A name that was made from that of another variable or op.
struct DerivedName {
    DerivedKind kind = DerivedKind::OptimizerSlot;
    std::string_view owner;  // An average's may have its variable scope in front a second time.
    std::string_view suffix; // All that follows the owner, from the slash on.
};

// What a scope's name says of the ops in it.
enum class ScopeUse : std::uint8_t { Model, Gradients, Initializer, Regularizer };

// What becomes of a graph in which a name is repeated, or empty.
struct NameClashWords {
    Severity repeatSeverity = Severity::Warning;
    const char* repeatBreaks = "A look-up by name may find the wrong op:";
    const char* repeatImpact = "breaks look-ups";
    Severity unnamedSeverity = Severity::Warning;
    const char* unnamedBreaks = "They cannot be looked up by name:";
    Mark unnamedMark = Mark::Problem;
};

struct NamingStyle {
    std::string_view separators = "/";      // Between the parts of a name. The first is the usual one.
    std::string_view valueSeparators = "/"; // The same for a stored value that is no node.
    bool counterNeedsUnderscore = true;
    bool ignoresCase = false;
    bool countsEachName = false; // A name gets a counter only when it is taken. Exporters may number all ops instead.
    bool namesSpellScopes =
        false;                  // An op's name is its whole path, and the last op of a scope may take the scope's name.
    bool edgesGoByName = false; // An input names the node that makes it.
    bool valuesHaveOwnNames = false;       // Callers know a value's name, and not that of the op which makes it.
    bool unnamedVariablesHaveKeys = false; // Even an empty name is a checkpoint's key, so it must stay.
    std::string_view layerOpSuffix;        // Ends the name of an op that is named after its layer alone.
    NameClashWords clashes;
};

class Naming {
public:
    explicit Naming(const NamingStyle& style = {});
    virtual ~Naming() = default;

    const NamingStyle& style() const { return m_style; }

    // Views into the name: its scopes and its last part. A number stays with the word before it, as in features.7.
    std::vector<std::string_view> parts(std::string_view name) const;
    std::vector<std::string_view> parts(const Op& op) const;
    // Squeeze_1 is Squeeze and 1; so are tf2onnx's Squeeze__1 and MXNet's squeeze1. The number may be the user's own.
    CountedName splitCounter(std::string_view name) const;
    // The name with the counter of every part dropped: dense_9/MatMul_1 gives dense/MatMul, and dense3_fwd dense_fwd.
    std::string withoutCounters(std::string_view name) const;
    // Two names collide when this is equal for both.
    std::string collisionKey(std::string_view name) const;
    // The variable of which this is a part, or else the name itself.
    std::string_view wholeOfPartition(std::string_view name) const;

    // The next three take the name of a variable or a checkpoint's key.
    virtual std::optional<DerivedName> splitDerivedName(std::string_view /*name*/) const { return std::nullopt; }
    // Whether it is a step counter or an optimizer's own state, which inference does not need.
    virtual bool isTrainingState(std::string_view /*name*/) const { return false; }
    // Without what the checkpoint's format adds, such as MXNet's arg: in front.
    virtual std::string_view withoutKeyMarks(std::string_view key) const { return key; }

    // The op's name that one part of a longer name was made from, as Mul is in gradients/Mul_grad/Sum.
    virtual std::string_view unwrapped(std::string_view part) const { return part; }
    virtual ScopeUse useOfScope(std::string_view /*name*/) const { return ScopeUse::Model; }
    // Whether a fault of the exporter's gave the op its type for a name.
    virtual bool isNamedAfterType(const Op& /*op*/) const { return false; }
    // What to call an op that lacks a name of its own. `opsBefore` leaves out variables.
    virtual std::string defaultName(const Op& op, std::size_t opsBefore) const;
    // Why the framework would refuse the name for an op, as a sentence. Null if it would not.
    virtual const char* faultOfName(std::string_view /*name*/) const { return nullptr; }
    // Adds what only this framework's names can have wrong with them.
    virtual void checkNames(const Graph& /*graph*/, const Definitions& /*definitions*/, const OpIds& /*ids*/,
                            NameReport& /*report*/, const std::stop_token& /*stop*/) const
    {
    }

private:
    NamingStyle m_style;
};

// Splits off any number at the end, whoever put it there and however it is set off.
CountedName splitNumber(std::string_view name);

// Equal for names that differ only in their digits, the marks that set those off, and letter case.
std::uint32_t hashWithoutNumbers(std::string_view name);

// The same hash for a series of long names. It works only on the part that differs from the name before.
class PathHasher {
public:
    std::uint32_t withoutNumbers(std::string_view name);

private:
    std::string_view m_lastName;
    std::vector<std::uint64_t> m_states; // Before each letter of that name.
};

// What follows and what precedes the last slash. A name with none is all last part.
std::string_view lastPart(std::string_view path);
std::string_view parentPath(std::string_view path);

// The op that an average's owner stands for, given `lookUp(name)`, which returns an OpId or None.
template <typename LookUp>
auto averagedOp(std::string_view owner, const LookUp& lookUp)
{
    while (lookUp(owner) == decltype(lookUp(owner))::None && owner.find('/') != std::string_view::npos)
        owner.remove_prefix(owner.find('/') + 1);
    return lookUp(owner);
}

} // namespace twinscope
