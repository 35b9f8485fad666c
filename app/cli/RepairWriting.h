// How names, diff and restore offer --write and --force, and say what they wrote.
#pragma once

#include "app/cli/Command.h"
#include "engine/repair/Repair.h"

namespace twinscope {

class RepairWriter {
public:
    explicit RepairWriter(Remedy remedy);

    void declare(Syntax& syntax);
    bool isWanted() const { return !m_output.isEmpty(); }

    // An output that is in the way is an error here.
    Status write(const Result<RenamePlan>& plan, const ModelFile& file, std::vector<const ModelFile*> otherInputs = {});

    // Says what was written or, without --write, offers it where the findings have this remedy.
    void print(Console& console, const Findings& findings, const ModelFile& file) const;
    // Does nothing unless something was written.
    void addTo(QJsonObject& json) const;

private:
    Remedy m_remedy;
    QString m_output;
    bool m_force = false;
    RenamePlan m_plan;
    std::optional<RepairOutcome> m_outcome;
};

} // namespace twinscope
