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

    // What was written, if anything was.
    void print(Console& console) const;
    QJsonObject addedTo(QJsonObject json) const;
    // Suggests --write where it was not given and the findings have this remedy.
    void offer(Console& console, const Findings& findings, const ModelFile& file) const;

private:
    Remedy m_remedy;
    QString m_output;
    bool m_force = false;
    RenamePlan m_plan;
    std::optional<RepairOutcome> m_outcome;
};

} // namespace twinscope
