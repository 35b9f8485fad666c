// The scenes that show a document: one that both sides share, or one for each.
#pragma once

#include "engine/diagram/Focus.h"
#include "engine/diagram/Scene.h"

namespace twinscope {

struct Sheet {
    OutlinePtr outline;
    ViewState view;
    ScenePtr scene; // As of the last draw().

    // Draws only the inside of a group, unfolded as if it were the whole model unless it is already open.
    void isolate(NodeId group);
};

struct Board {
    DocumentPtr document;
    std::vector<Sheet> sheets; // Empty for a document with no graph.

    // Each sheet gets its opening folds, and is not yet drawn.
    static Board open(DocumentPtr document, bool isSplit, const AsideChoices& choices = {});

    bool isSplit() const { return sheets.size() == 2; }
    Sheet& sheetOf(Side side) { return side == Side::Left ? sheets.front() : sheets.back(); }
    const Sheet& sheetOf(Side side) const { return side == Side::Left ? sheets.front() : sheets.back(); }

    // Keeps the ops that pass, and unfolds towards them. None keeps everything again.
    void filter(OpFilter filter);
    // Builds the scene of each sheet whose view has changed. Returns false after a stop.
    bool draw(const SceneTools& tools, const std::stop_token& stop = {});
};

// Unrelated models would be all ghosts in one layout.
bool prefersSplit(const Document& document);

} // namespace twinscope
