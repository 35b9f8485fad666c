// The pictures of a web page: the one that it opens with, and the inside of each closed box, as far as a limit allows.
// Each box is in one picture, and is a place that the page can go to.
#pragma once

#include "app/export/Picture.h"

namespace twinscope {

struct AtlasLimits {
    std::size_t boxes = 10'000;
    std::size_t bytes = 25'000'000; // The pictures get a third, since the details of a box take more.

    // Each picture takes time in proportion to the whole graph, so a huge one gets fewer boxes.
    static AtlasLimits forOps(std::size_t ops);
};

class Atlas {
public:
    static constexpr int none = -1;

    struct Place {
        int sheet = 0;
        Selection selection;
        int parent = none;
        int picture = none;     // The one that it is in. None for the top of a sheet.
        int inside = none;      // The one that it opens to.
        bool isRow = false;     // An op that is only a line in its parent's box, or is hidden in it.
        bool isLeftOut = false; // It would open, but for the limit.
    };
    struct Plate {
        int top = 0; // The place whose inside it shows.
        QSizeF size;
        QPointF start;                 // The middle of the first box.
        std::vector<QByteArray> panes; // The elements of an SVG for each side of the sheet.
        QByteArray legend;
        QSizeF legendSize;
        std::size_t boxesCut = 0; // At its end.
    };

    // `look` has no panes. The ways to the `wanted` ops are drawn first. Throws Stopped.
    Atlas(const Board& board, const Picture& look, const SceneTools& tools, std::span<const OpRef> wanted,
          const AtlasLimits& limits);

    const std::vector<Place>& places() const { return m_places; }
    const std::vector<Plate>& plates() const { return m_plates; } // Sheet n opens with plate n.
    const Outline& outlineOf(const Place& place) const { return *m_board.sheets[place.sheet].outline; }
    // The op's own place or the innermost one around it. None if it lies outside the first picture.
    int placeOf(OpRef op) const;

    std::size_t opsLeftOut() const { return m_opsLeftOut; }
    int plainPieces() const { return m_plainPieces; }

private:
    int sheetOf(Side side) const { return side == Side::Left ? 0 : static_cast<int>(m_board.sheets.size()) - 1; }
    int addPlace(int sheet, NodeId node, int picture);
    // Returns false, and draws nothing, if there is no room for it.
    bool addPlate(int top, ViewState view, std::size_t mostBoxes);
    void paintPlate(Plate& plate, const ScenePtr& scene, int sheet) const;
    void openClosedBoxes(std::span<const OpRef> wanted);
    void addRows();

    const Board& m_board;
    const Picture& m_look;
    const SceneTools& m_tools;
    AtlasLimits m_limits;
    std::vector<Place> m_places;
    std::vector<Plate> m_plates;
    std::vector<FlatMap<NodeId, int>> m_placesOfNodes; // For each sheet.
    BySide<FlatMap<OpId, int>> m_placesOfRows;
    std::vector<int> m_closed; // The groups that have not yet been considered for a plate.
    std::size_t m_boxes = 0;
    std::size_t m_bytes = 0;
    std::size_t m_opsLeftOut = 0;
    int m_plainPieces = 0;
};

} // namespace twinscope
