#include "engine/frameworks/tensorflow/names/Naming.h"

#include "engine/frameworks/tensorflow/names/Collisions.h"
#include "engine/frameworks/tensorflow/read/FileFormats.h"

namespace twinscope::tensorflow {
namespace {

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

constexpr auto trainingStateLastParts =
    std::to_array<std::string_view>({"beta1_power", "beta2_power", "current_loss_scale", "global_step", "good_steps",
                                     "save_counter", "seed_generator_state", "step"});

// Keras keeps an optimizer's variables under its attribute or its class name.
constexpr auto trainingStateScopes = std::to_array<std::string_view>(
    {"optimizer", "keras_api", "Adadelta", "Adagrad", "Adam",     "Adamax",    "AdamW",
     "Ftrl",      "Nadam",     "RMSprop",  "SGD",     "adadelta", "adafactor", "adagrad",
     "adam",      "adamax",    "adamw",    "ftrl",    "lamb",     "lion",      "loss_scale_optimizer",
     "nadam",     "rm_sprop",  "rmsprop"});

constexpr NamingStyle namingStyle = {
    .ignoresCase = true,
    .countsEachName = true,
    .namesSpellScopes = true,
    .edgesGoByName = true,
    .clashes = {Severity::Error, "TensorFlow refuses to import a graph in which two nodes have one name:",
                "does not load", Severity::Error, "TensorFlow refuses to import a node that has no name:"}};

bool isNodeName(std::string_view name)
{
    const auto mayStart = [](char c) {
        return c == '.' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
    };
    return !name.empty() && mayStart(name.front()) && std::ranges::all_of(name, [&](char c) {
        return mayStart(c) || std::string_view("_-/>").find(c) != std::string_view::npos;
    });
}

class TensorFlowNaming : public Naming {
public:
    using Naming::Naming;

    // Also knows the slots among the keys of an object-based checkpoint, whose owner is then an object's path.
    std::optional<DerivedName> splitDerivedName(std::string_view name) const override
    {
        if (const std::size_t slot = name.find(objectSlotMark); slot != std::string_view::npos)
            return DerivedName{DerivedKind::OptimizerSlot, name.substr(0, slot), name.substr(slot)};
        const std::string_view owner = parentPath(name);
        const auto* row = std::ranges::find(derivedSuffixes, stemOf(lastPart(name)), &SuffixRow::stem);
        if (owner.empty() || row == derivedSuffixes.end())
            return std::nullopt;
        return DerivedName{row->kind, owner, name.substr(owner.size())};
    }

    bool isTrainingState(std::string_view name) const override
    {
        name = withoutKeyMarks(name);
        // A Keras 3 optimizer lists the model's own weights, and that is often the shortest path to them.
        if (lastPart(parentPath(name)) == "_trainable_variables")
            return false;
        const auto isIn = [this](const auto& stems, std::string_view part) {
            return std::ranges::find(stems, stemOf(part)) != stems.end();
        };
        return isIn(trainingStateLastParts, lastPart(name)) ||
               std::ranges::any_of(parts(parentPath(name)),
                                   [&](std::string_view part) { return isIn(trainingStateScopes, part); });
    }

    std::string_view withoutKeyMarks(std::string_view key) const override
    {
        return key.substr(0, key.size() - (key.ends_with(objectValueSuffix) ? objectValueSuffix.size() : 0));
    }

    // As in gradients/a/Mul_grad/Sum and Adam/update_a/w/ApplyAdam.
    std::string_view unwrapped(std::string_view part) const override
    {
        constexpr std::string_view updatePrefix = "update_";
        part.remove_prefix(part.starts_with(updatePrefix) ? updatePrefix.size() : 0);
        return part.substr(0, part.rfind("_grad"));
    }

    ScopeUse useOfScope(std::string_view name) const override
    {
        const std::string_view stem = splitCounter(name).stem;
        return stem == "gradients" || stem == "gradient_tape" ? ScopeUse::Gradients
               : stem == "Initializer"                        ? ScopeUse::Initializer
               : stem == "Regularizer"                        ? ScopeUse::Regularizer
                                                              : ScopeUse::Model;
    }

    const char* faultOfName(std::string_view name) const override
    {
        return isNodeName(name)
                   ? nullptr
                   : "TensorFlow's names have only letters, digits and . _ - / >, and start with no _ - / or >.";
    }

    void checkNames(const Graph& graph, const Definitions& definitions, const OpIds& ids, NameReport& report,
                    const std::stop_token& stop) const override
    {
        report.families = collisionFamilies(graph, definitions, stop);
        if (stop.stop_requested())
            return;
        report.fragile = fragileNames(graph, ids, report.families);
        std::ranges::move(counterFindings(graph, report), std::back_inserter(report.findings));
    }

private:
    // Importing a meta graph numbers a name again, as in Adam_1_1.
    std::string_view stemOf(std::string_view part) const
    {
        for (CountedName split = splitCounter(part); split.counter; split = splitCounter(part))
            part = split.stem;
        return part;
    }
};

} // namespace

const Naming& naming()
{
    static const TensorFlowNaming instance(namingStyle);
    return instance;
}

} // namespace twinscope::tensorflow
