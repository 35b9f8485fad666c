// How every command opens its files: it offers --graph, and prints the readers' warnings.
#pragma once

#include "app/cli/Command.h"
#include "engine/document/Document.h"

namespace twinscope {

// Freeing a large document piece by piece takes a twentieth of a command's time, and exiting frees it at once.
void keepUntilExit(DocumentPtr document);

class GraphOption {
public:
    void declare(Syntax& syntax);
    const QStringList& choices() const { return m_choices; }

    // The nth --graph belongs to the nth model, and one too many is an error.
    Result<DocumentRequest> appliedTo(DocumentRequest request) const;
    Result<DocumentPtr> open(const DocumentRequest& request, Console& console) const;
    // Where the graphs cannot be opened but the two checkpoints can, the document holds only those.
    Result<DocumentPtr> openGraphsOrCheckpoints(const DocumentRequest& request, const QStringList& checkpoints,
                                                Console& console) const;

    // Two graphs if both paths lead to one, else two checkpoints if both hold one, and else one of each.
    Result<DocumentPtr> openTwoSides(const BySide<QString>& paths, Console& console) const;

private:
    QStringList m_choices;
};

} // namespace twinscope
