// What Graphviz is asked: the left-to-right places of cells that already have their rows.
#pragma once

#include <QByteArray>

#include <cstdint>
#include <vector>

namespace twinscope {

// A connected graph in which every link goes down exactly one row. It holds no names, so equal layers share a result.
struct DotJob {
    struct Cell {
        std::int32_t width = 0;
        std::int32_t slotCount = 1; // Equal parts of the width, to which links attach.
    };
    struct Link {
        std::int32_t upper = 0;
        std::int32_t lower = 0;
        std::int32_t upperSlot = 0;
        std::int32_t lowerSlot = 0;
        std::int32_t weight = 1; // How much it matters that the link is straight.
    };

    std::vector<Cell> cells;
    std::vector<Link> links;
    bool hurried = false; // Accept a lopsided result for a quick one.

    QByteArray encode() const;
    static DotJob decode(const QByteArray& bytes);
};

// The centre of each cell. Empty when Graphviz failed.
using DotResult = std::vector<float>;

inline constexpr int cellSpacing = 10;

} // namespace twinscope
