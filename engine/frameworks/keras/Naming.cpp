#include "engine/frameworks/keras/Naming.h"

#include "engine/findings/Listing.h"
#include "engine/frameworks/keras/read/ModelDetails.h"
#include "engine/names/NameReport.h"

#include <map>
#include <set>

namespace twinscope::keras {
namespace {

constexpr NamingStyle namingStyle = {
    .separators = "/#", // The second sets off which call of a layer an op is.
    .countsEachName = true,
    .namesSpellScopes = true,
    .edgesGoByName = true,
    .clashes = {.repeatSeverity = Severity::Error,
                .repeatBreaks = "Keras refuses to load a model in which two layers have one name:",
                .repeatImpact = "does not load"}};

Finding noteOnLayers(const Graph& graph, Finding finding, const std::vector<const LayerWeights*>& layers)
{
    for (const LayerWeights* layer : layers)
        finding.ops.push_back({Side::Left, layer->op});
    listItems(finding, layers, [&](const LayerWeights* layer) { return opLink(graph, layer->op); });
    finding.impact = counted(layers.size(), "layer");
    return finding;
}

// A class whose lowest counter is not the first shows that the process had built other layers before.
void checkCounters(const Graph& graph, std::span<const LayerWeights* const> layers, NameReport& report)
{
    std::map<std::string_view, std::vector<const LayerWeights*>> families;
    for (const LayerWeights* layer : layers) {
        if (isDefaultName(layer->name, layer->className))
            families[naming().splitCounter(layer->name).stem].push_back(layer);
    }
    // Layers that have no weights or lie in a wrapper take counters too, and so may any inside a custom layer.
    const std::int64_t first = detailsOf(graph).countsFromOne ? 1 : 0;
    std::set<std::string, std::less<>> started;
    for (const OpId id : graph.ops()) {
        const CountedName name = naming().splitCounter(withoutCallMark(graph.op(id).label));
        if (name.counter.value_or(0) <= first)
            started.emplace(name.stem);
        for (const std::string_view cell : graph.op(id).attributeAs<StringList>("cells").value_or(StringList()))
            started.insert(snakeCase(cell));
    }
    const bool hidesLayers = std::ranges::any_of(detailsOf(graph).layers, &LayerWeights::isOpen);
    std::vector<const LayerWeights*> drifted;
    for (const auto& [stem, members] : families) {
        if (!hidesLayers && !started.contains(stem))
            drifted.insert(drifted.end(), members.begin(), members.end());
        if (members.size() < 2)
            continue;
        NameGroup& family = report.families.emplace_back(NameGroup{stem});
        for (const LayerWeights* layer : members)
            family.ops.push_back(layer->op);
    }
    if (drifted.empty())
        return;
    std::ranges::sort(drifted, {}, &LayerWeights::op);
    report.findings.push_back(noteOnLayers(
        graph,
        {.kind = "drifted-counter",
         .mark = Mark::Renamed,
         .headline = counted(drifted.size(), "layer with weights has a counter that has drifted",
                             "layers with weights have counters that have drifted"),
         .steps = {"Keras counts each class for the whole process, and this one had built other layers before. Built "
                   "alone, the model gets other names, so get_layer and loading by name miss these:"},
         .advice = "Name the layers, or call keras.backend.clear_session() before building the model."},
        drifted));
}

void checkNestedRepeats(const Graph& graph, std::span<const LayerWeights* const> layers, NameReport& report)
{
    std::map<std::string_view, std::set<std::string_view>> models;
    for (const LayerWeights* layer : layers)
        models[layer->name].insert(layer->fullName);
    std::vector<const LayerWeights*> repeated;
    std::ranges::copy_if(layers, std::back_inserter(repeated),
                         [&](const LayerWeights* layer) { return models[layer->name].size() > 1; });
    if (repeated.empty())
        return;
    report.findings.push_back(noteOnLayers(
        graph,
        {.kind = "nested-repeat",
         .headline = say("%1 with weights share their names with layers of another nested model",
                         counted(repeated.size(), "layer")),
         .steps = {"Keras allows that. But the models cannot be joined into a flat one, and a layer's name alone does "
                   "not say which is meant:"}},
        repeated));
}

class KerasNaming : public Naming {
public:
    KerasNaming()
        : Naming(namingStyle)
    {
    }

    bool isTrainingState(std::string_view name) const override
    {
        const std::string_view top = name.substr(0, name.find_first_of("/\\"));
        const bool isByStructure = name.find("/vars/") != std::string_view::npos;
        return top == "optimizer_weights" ||
               (isByStructure && (top.ends_with("optimizer") || top.ends_with("metrics") || top.ends_with("_tracker")));
    }

    std::string defaultName(const Op& op, std::size_t /*opsBefore*/) const override { return snakeCase(op.type->name); }

    void checkNames(const Graph& graph, const Definitions& /*definitions*/, const OpIds& /*ids*/, NameReport& report,
                    const std::stop_token& /*stop*/) const override
    {
        std::vector<const LayerWeights*> layers;
        for (const LayerWeights& layer : detailsOf(graph).layers) {
            if (layer.op != OpId::None && !layer.weights.empty() && !layer.isRepeat)
                layers.push_back(&layer);
        }
        checkCounters(graph, layers, report);
        checkNestedRepeats(graph, layers, report);
    }
};

} // namespace

const Naming& naming()
{
    static const KerasNaming instance;
    return instance;
}

std::string snakeCase(std::string_view className)
{
    const auto isLower = [&](std::size_t at) {
        return at < className.size() && className[at] >= 'a' && className[at] <= 'z';
    };
    std::string words;
    for (std::size_t at = 0; at < className.size(); ++at) {
        const bool isUpper = className[at] >= 'A' && className[at] <= 'Z';
        if (isUpper && at > 0 && (isLower(at - 1) || isLower(at + 1)))
            words += '_';
        words += className[at];
    }
    return withAsciiLowered(words);
}

std::string GroupNames::next(std::string_view className)
{
    const std::string stem = snakeCase(className);
    const int earlier = m_counts[stem]++;
    return earlier == 0 ? stem : stem + '_' + std::to_string(earlier);
}

bool isDefaultName(std::string_view name, std::string_view className)
{
    const std::string_view stem = naming().splitCounter(name).stem;
    return stem == snakeCase(className) || stem == withAsciiLowered(className); // Keras 1 wrote the second.
}

std::string_view withoutCallMark(std::string_view name)
{
    const std::size_t mark = name.find_last_not_of("0123456789");
    return mark != std::string_view::npos && mark + 1 < name.size() && name[mark] == '#' ? name.substr(0, mark) : name;
}

} // namespace twinscope::keras
