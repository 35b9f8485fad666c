// The state of looking at a document: what is folded, filtered and selected. Every change is drawn in the background,
// and the last picture stays up until the next one is ready.
#pragma once

#include "app/canvas/PlacementTools.h"
#include "app/state/JobSlot.h"
#include "engine/diagram/Board.h"

namespace twinscope {

// What the cameras should do when a new picture arrives.
struct Arrival {
    enum class Kind : std::uint8_t {
        Stay,
        Overview,  // Show it all, or its start at a readable size.
        Selection, // Bring the selection into view.
        Anchor,    // Keep `anchor` where it is on the screen.
    };

    Kind kind = Kind::Stay;
    Selection anchor;
    std::optional<QPointF> pointer; // In the old scene: a box that closes goes under it.
};

class Explorer : public QObject {
    Q_OBJECT

public:
    explicit Explorer(const QString& workerProgram);

    // What is on screen. Its document is null while nothing is open.
    const Board& board() const { return m_board; }
    const Document* document() const { return m_board.document.get(); }
    bool hasPicture() const { return !m_board.sheets.empty(); }
    const Outline& outline(Side side) const { return *m_board.sheetOf(side).outline; }
    const SceneTools& tools() const { return m_placement.tools(); }
    void warmUpFor(const Document& document) const { m_placement.warmUpFor(document); }
    JobSlot& job() { return m_job; }

    void show(DocumentPtr document, bool keepsView);
    // The picture is arranged anew if the conversion matches more than the ops did.
    void showConversion(DocumentPtr document, const Conversion* conversion);
    void setSplit(bool isSplit);
    const AsideChoices& aside() const { return m_aside; }
    void setAside(AsideChoices choices);
    Granularity granularity() const { return m_granularity; }
    void setGranularity(Granularity granularity);
    void setShowsControlEdges(bool shows);
    void cancel();

    void toggle(const Selection& group, std::optional<QPointF> pointer = {});
    void unfoldWithin(const Selection& group);
    void unfoldToDepth(int depth);

    OpFilter filter() const { return m_wantedFilter; }
    QString focusText() const { return m_board.narrowingText(); } // Empty while everything is shown.
    void setFilter(OpFilter filter);
    void trace(const Selection& from, Direction direction);
    void traceBetween(const Selection& one, const Selection& other);
    void isolate(const Selection& group);

    const Selection& selection() const { return m_selection; }
    Selection previousSelection() const { return canTravel(-1) ? m_history[m_historyAt - 1] : Selection(); }
    Selection selectionOf(OpRef op) const;
    Selection selectionOf(Side side, NodeId node) const;
    void select(const Selection& selection);
    // Also unfolds what hides it and brings it into view.
    void goTo(const Selection& selection);
    void stepThroughDifferences(int step);
    bool canTravel(int step) const;
    void travel(int step); // Through the selections so far: -1 is back.

signals:
    void boardChanged(const twinscope::Arrival& arrival, bool hasNewOutline);
    void selectionChanged();

private:
    using Edit = std::function<void(Board&)>;

    void rebuild(DocumentPtr document, bool isSplit, bool keepsView);
    void adoptConversion();
    bool acceptsChanges() const { return hasPicture() && !m_isRebuilding; }
    void edit(Edit change, const Arrival& arrival);
    void narrow(const Narrowing& narrowing);
    void reveal(const Selection& selection);

    PlacementTools m_placement;
    Board m_board;
    DocumentPtr m_convertedDocument; // Whose conversion the next is.
    const Conversion* m_conversion = nullptr;
    AsideChoices m_aside;
    Granularity m_granularity = Granularity::Layers;
    bool m_showsControlEdges = true;
    OpFilter m_wantedFilter = OpFilter::None; // With the pending edits.
    std::vector<Edit> m_pending;              // Not yet on screen.
    bool m_isRebuilding = false;              // Node ids are about to change, so edits would be meaningless.
    Selection m_selection;
    std::vector<Selection> m_history;
    std::ptrdiff_t m_historyAt = -1;
    JobSlot m_job;
};

} // namespace twinscope
