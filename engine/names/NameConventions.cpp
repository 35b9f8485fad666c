#include "engine/names/NameConventions.h"

#include "engine/base/Hash.h"
#include "engine/base/Text.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace twinscope {
namespace {

struct NamingStyle {
    std::string_view partSeparators;
    bool needsUnderscore; // Before a counter.
    bool ignoresCase;
};

NamingStyle namingStyleOf(Framework framework)
{
    constexpr std::array<NamingStyle, 3> styles = {{
        {"/", true, true},    // TensorFlow
        {"/", true, false},   // ONNX
        {"_.", false, false}, // MXNet
    }};
    return styles.at(static_cast<std::size_t>(framework));
}

struct SuffixRow {
    std::string_view stem;
    DerivedKind kind;
};

constexpr auto derivedSuffixes = std::to_array<SuffixRow>({
    {"ExponentialMovingAverage", DerivedKind::MovingAverage},
    {"biased", DerivedKind::MovingAverage},
    {"local_step", DerivedKind::MovingAverage},
    {"part", DerivedKind::Partition},
    {"Adadelta", DerivedKind::OptimizerSlot},
    {"Adafactor", DerivedKind::OptimizerSlot},
    {"Adagrad", DerivedKind::OptimizerSlot},
    {"AdagradDA", DerivedKind::OptimizerSlot},
    {"Adam", DerivedKind::OptimizerSlot},
    {"AdamW", DerivedKind::OptimizerSlot},
    {"AdamWeightDecayOptimizer", DerivedKind::OptimizerSlot},
    {"adam_m", DerivedKind::OptimizerSlot},
    {"adam_v", DerivedKind::OptimizerSlot},
    {"Ftrl", DerivedKind::OptimizerSlot},
    {"LARSOptimizer", DerivedKind::OptimizerSlot},
    {"Momentum", DerivedKind::OptimizerSlot},
    {"MomentumW", DerivedKind::OptimizerSlot},
    {"Nadam", DerivedKind::OptimizerSlot},
    {"ProximalAdagrad", DerivedKind::OptimizerSlot},
    {"RMSProp", DerivedKind::OptimizerSlot},
});

constexpr auto trainingStateLastParts = std::to_array<std::string_view>(
    {"beta1_power", "beta2_power", "current_loss_scale", "global_step", "good_steps", "save_counter", "step"});

// Keras keeps an optimizer's variables under its attribute or its class name.
constexpr auto trainingStateScopes = std::to_array<std::string_view>(
    {"optimizer", "keras_api", "Adadelta", "Adagrad", "Adam", "Adamax", "AdamW", "Ftrl", "Nadam", "RMSprop", "SGD"});

template <typename Visit>
void forEachNamePart(std::string_view name, std::string_view separators, const Visit& visit)
{
    for (std::size_t start = 0; start < name.size();) {
        const std::size_t end = std::min(name.find_first_of(separators, start), name.size());
        visit(name.substr(start, end - start), name.substr(end, 1));
        start = end + 1;
    }
}

} // namespace

CountedName splitCounter(Framework framework, std::string_view name)
{
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    const std::size_t stemSize = name.substr(0, digits).find_last_not_of('_') + 1;
    std::int64_t counter = 0;
    if (stemSize == 0 || (namingStyleOf(framework).needsUnderscore && stemSize == digits) ||
        std::from_chars(name.data() + digits, name.data() + name.size(), counter).ec != std::errc())
        return {name, std::nullopt};
    return {name.substr(0, stemSize), counter};
}

std::string withoutCounters(Framework framework, std::string_view name)
{
    std::string plain;
    forEachNamePart(name, namingStyleOf(framework).partSeparators, [&](std::string_view part, std::string_view after) {
        CountedName split = splitCounter(framework, part);
        while (split.counter) // Keras's dense_1 becomes dense_1_1 when TensorFlow has given that name out.
            split = splitCounter(framework, split.stem);
        plain.append(split.stem).append(after);
    });
    return plain;
}

std::uint32_t hashWithoutNumbers(std::string_view name)
{
    std::uint64_t hash = 0;
    for (const char c : name) {
        if ((c < '0' || c > '9') && c != '_' && c != '.')
            hash = hash * 0x100000001b3ULL + (static_cast<unsigned char>(c) | 0x20U);
    }
    return static_cast<std::uint32_t>(hashMix(hash, 0));
}

std::string collisionKey(Framework framework, std::string_view name)
{
    return namingStyleOf(framework).ignoresCase ? withAsciiLowered(name) : std::string(name);
}

std::vector<std::string_view> nameParts(Framework framework, std::string_view name)
{
    std::vector<std::string_view> parts;
    forEachNamePart(name, namingStyleOf(framework).partSeparators,
                    [&](std::string_view part, std::string_view) { parts.push_back(part); });
    return parts;
}

std::string_view lastPart(std::string_view path)
{
    return path.substr(path.rfind('/') + 1);
}

std::string_view parentPath(std::string_view path)
{
    const std::size_t slash = path.rfind('/');
    return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::optional<DerivedName> splitDerivedName(std::string_view name)
{
    if (const std::size_t slot = name.find(objectSlotMark); slot != std::string_view::npos)
        return DerivedName{DerivedKind::OptimizerSlot, name.substr(0, slot), name.substr(slot)};

    const std::string_view owner = parentPath(name);
    const std::string_view stem = splitCounter(Framework::TensorFlow, lastPart(name)).stem;
    const auto* row = std::ranges::find(derivedSuffixes, stem, &SuffixRow::stem);
    if (owner.empty() || row == derivedSuffixes.end())
        return std::nullopt;
    return DerivedName{row->kind, owner, name.substr(owner.size())};
}

std::string_view wholeOfPartition(std::string_view name)
{
    const std::optional<DerivedName> derived = splitDerivedName(name);
    return derived && derived->kind == DerivedKind::Partition ? derived->owner : name;
}

std::string_view withoutKeyMarks(std::string_view key)
{
    if (key.starts_with("arg:") || key.starts_with("aux:"))
        return key.substr(key.find(':') + 1);
    return key.substr(0, key.size() - (key.ends_with(objectValueSuffix) ? objectValueSuffix.size() : 0));
}

bool isTrainingState(std::string_view name)
{
    name = withoutKeyMarks(name);
    const auto isIn = [](const auto& stems, std::string_view part) {
        return std::ranges::find(stems, splitCounter(Framework::TensorFlow, part).stem) != stems.end();
    };
    bool isState = isIn(trainingStateLastParts, lastPart(name));
    forEachNamePart(parentPath(name), "/",
                    [&](std::string_view part, std::string_view) { isState |= isIn(trainingStateScopes, part); });
    return isState;
}

} // namespace twinscope
