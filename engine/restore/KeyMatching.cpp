#include "engine/restore/KeyMatching.h"

#include "engine/align/Alignment.h"
#include "engine/names/NameConventions.h"

namespace twinscope {

KeyMatching::KeyMatching(std::span<KeyCheck> checks, const Checkpoint& checkpoint)
    : m_checks(checks)
    , m_entries(checkpoint.entries)
{
    for (const CheckpointEntry& stored : m_entries)
        m_stored.add({{checkpoint.framework(), stored.key}});
    for (const StoredId id : stored())
        m_storedByPath.tryEmplace(path(id).path, id);
    for (const KeyCheck& asked : checks) {
        m_asked.add({{checkpoint.framework(), asked.request.key}});
        if (asked.stored)
            m_stored[idOf(*asked.stored)].isClaimed = true;
    }
}

bool KeyMatching::siblingsFit(AskedId asked, StoredId stored) const
{
    // The keys are sorted, so a layer's few variables lie close together.
    constexpr std::size_t reach = 12;
    const std::string_view scope = parentPath(path(asked).path);
    const std::size_t first = indexOf(asked) - std::min(indexOf(asked), reach);
    const IdRange<AskedId> nearby(first, std::min(m_asked.size() - first, 2 * reach + 1));
    return scope.empty() || std::ranges::all_of(nearby, [&](AskedId sibling) {
               if (parentPath(path(sibling).path) != scope)
                   return true;
               const StoredId namesake =
                   storedAt(joinedPath(parentPath(path(stored).path), lastPart(path(sibling).path)));
               return namesake == StoredId::None || fit(sibling, namesake);
           });
}

bool KeyMatching::isUnresolved(AskedId id) const
{
    return check(id).status == KeyStatus::Missing && !m_asked[id].isSettled;
}

void KeyMatching::propose(AskedId asked, StoredId stored, KeyEvidence evidence)
{
    if (!m_asked[asked].trustsNames) {
        addCandidate(asked, stored);
        return;
    }
    KeyCheck& result = m_checks[indexOf(asked)];
    result.proposed = &entry(stored);
    result.evidence = evidence;
    result.candidates.clear();
    m_stored[stored].isClaimed = true;
    markCrossed(asked);
    settle(asked);
}

void KeyMatching::addCandidate(AskedId asked, StoredId stored)
{
    std::vector<const CheckpointEntry*>& candidates = m_checks[indexOf(asked)].candidates;
    if (candidates.size() < mostCandidates && std::ranges::find(candidates, &entry(stored)) == candidates.end())
        candidates.push_back(&entry(stored));
    m_stored[stored].isCandidate = true;
}

void KeyMatching::markCrossed(AskedId id)
{
    if (KeyStatus& status = m_checks[indexOf(id)].status; status == KeyStatus::Restores)
        status = KeyStatus::Crossed;
}

void KeyMatching::dropClaimedCandidates()
{
    for (KeyCheck& result : m_checks) {
        std::erase_if(result.candidates, [&](const CheckpointEntry* stored) { return !isUnclaimed(idOf(*stored)); });
        std::ranges::sort(result.candidates, {}, &CheckpointEntry::key);
    }
}

namespace {

class TwinKeys {
public:
    TwinKeys(KeyMatching& matching, const RestoreInputs& inputs, std::span<const KeyRequest> saved)
        : m_matching(matching)
        , m_inputs(inputs)
    {
        for (const StoredId id : matching.stored())
            m_storedByKey.tryEmplace(matching.entry(id).key, id);
        // A second saver that loads averages does not say where the variable itself is.
        for (const bool ownNames : {true, false}) {
            for (const KeyRequest& request : saved) {
                if (const StoredId* stored = m_storedByKey.find(request.key); stored && request.isOwnName == ownNames)
                    addSaved(request, *stored);
            }
        }
    }

    bool tellsAnything() const { return !m_holderByName.empty(); }

    void match(AskedId id)
    {
        const KeyCheck& check = m_matching.check(id);
        if (check.request.variables.empty() || (check.stored && !check.request.isOwnName))
            return;
        const OpId twin = twinOf(check.request);
        const StoredId holder =
            twin == OpId::None ? holderByOwner(check.request) : m_savedAs.valueOr(twin, StoredId::None);
        if (holder != StoredId::None) {
            matchWithHolder(id, check.request.isOwnName ? holder : averageIfAsked(check.request.key, holder));
        } else if (check.stored) {
            if (m_isOfAVariableHere.contains(m_matching.idOf(*check.stored)))
                m_matching.markCrossed(id);
        } else if (twin == OpId::None && !splitDerivedName(variableName(check.request))) {
            m_matching.distrustNames(id); // Parts, slots and averages may differ in form, and so have no twin.
        }
    }

private:
    void addSaved(const KeyRequest& request, StoredId stored)
    {
        for (const OpId variable : request.variables) {
            m_savedAs.tryEmplace(variable, stored);
            if (const OpId twin = m_inputs.alignment->twin({opposite(m_inputs.side), variable}); twin != OpId::None) {
                m_isOfAVariableHere.tryEmplace(stored);
                m_holderByName.tryEmplace(wholeOfPartition(m_inputs.graph.op(twin).name), stored);
            }
        }
    }

    OpId twinOf(const KeyRequest& request) const
    {
        for (const OpId variable : request.variables) {
            if (const OpId twin = m_inputs.alignment->twin({m_inputs.side, variable}); twin != OpId::None)
                return twin;
        }
        return OpId::None;
    }

    std::string_view variableName(const KeyRequest& request) const
    {
        return m_inputs.graph.op(request.variables.front()).name;
    }

    // A slot or an average is saved behind the key of its variable.
    StoredId holderByOwner(const KeyRequest& request) const
    {
        const std::optional<DerivedName> derived = splitDerivedName(request.key);
        const StoredId owner = derived ? m_holderByName.valueOr(derived->owner, StoredId::None) : StoredId::None;
        if (owner == StoredId::None)
            return owner;
        return m_storedByKey.valueOr(m_matching.entry(owner).key + std::string(derived->suffix), StoredId::None);
    }

    // A graph that loads w/ExponentialMovingAverage into w wants the twin's average, not the twin.
    StoredId averageIfAsked(std::string_view key, StoredId holder) const
    {
        const std::optional<DerivedName> derived = splitDerivedName(key);
        const std::string& holderKey = m_matching.entry(holder).key;
        if (!derived || derived->kind != DerivedKind::MovingAverage || holderKey.ends_with(derived->suffix))
            return holder;
        return m_storedByKey.valueOr(holderKey + std::string(derived->suffix), holder);
    }

    void matchWithHolder(AskedId id, StoredId holder)
    {
        m_matching.settle(id);
        if (m_matching.check(id).stored == &m_matching.entry(holder))
            return;
        if (m_matching.fit(id, holder))
            m_matching.propose(id, holder, KeyEvidence::TrainingGraph);
        else
            m_matching.markCrossed(id);
    }

    KeyMatching& m_matching;
    const RestoreInputs& m_inputs;
    FlatMap<std::string_view, StoredId> m_storedByKey;
    FlatMap<OpId, StoredId> m_savedAs;                  // By the training graph's variable.
    FlatMap<std::string_view, StoredId> m_holderByName; // By the name of its twin.
    FlatMap<StoredId, bool> m_isOfAVariableHere;
};

} // namespace

bool matchByTrainingGraph(KeyMatching& matching, const RestoreInputs& inputs, std::span<const KeyRequest> saved)
{
    TwinKeys twins(matching, inputs, saved);
    if (!twins.tellsAnything())
        return false;
    for (const AskedId id : matching.asked())
        twins.match(id);
    return true;
}

} // namespace twinscope
