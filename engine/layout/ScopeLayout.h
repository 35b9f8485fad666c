// Places the boxes of one scope and routes the edges between them. It knows sizes, and nothing of graphs.
#pragma once

#include "engine/layout/Lattice.h"

#include <QRectF>

namespace twinscope {

// Points that an edge passes through, heading straight up or down at each. Two at one height are a U-turn.
using Route = std::vector<QPointF>;

struct ScopeProblem {
    static constexpr int border = -1; // In place of a box: the scope's own border, above a start or below an end.

    struct Box {
        QSizeF size;
        int row = 0;
        std::vector<double> outlets; // Where edges leave the bottom, measured from the centre.
        std::vector<double> inlets;  // Where they enter the top. Empty if that may be anywhere within `reach`.
        double reach = 0;            // From the centre.
        bool isAside = false;        // Goes in a column of its own, at the right.
    };
    struct End {
        int box = border;
        int port = 0; // An outlet or inlet of the box, or a port of the border.
    };
    struct Edge {
        End from;
        End to;
    };

    std::vector<Box> boxes;
    std::vector<Edge> edges;
    int entryCount = 0; // Ports on the top border.
    int exitCount = 0;  // Ports on the bottom one.
};

struct ScopePlacement {
    QSizeF size;
    std::vector<QRectF> boxes;
    std::vector<Route> routes;   // For each edge. Curves stay between rows, so they never cross a box.
    std::vector<double> entries; // The x of each port.
    std::vector<double> exits;
    int plainPieces = 0; // Parts that Graphviz failed on.
};

// Two steps, so that the jobs of many scopes can go to the workers together.
class ScopeLayout {
public:
    ScopeLayout(ScopeProblem problem, std::vector<DotJob>& jobs);
    ScopePlacement finish(std::span<const DotResult> results);

private:
    // Boxes that share their rows: a connected part, or all those that reach the border.
    struct Block {
        Lattice lattice;
        int firstRow = 0;
        int lastRow = 0;
        bool isAside = false;
        std::vector<double> tops; // Of each row.
        std::vector<double> bottoms;
        QRectF bounds;
    };
    // The cells of an edge. Those of its lanes are consecutive, from the top down.
    struct Path {
        int block = 0;
        int from = 0;
        int to = 0;
        int firstLane = 0;
        int laneCount = 0;
        bool runsUpwards = false;
    };

    void lowerExports();
    void formBlocks();
    void addPaths();
    int addLanes(Block& block, int firstRow, int count);
    void addUpwardPath(Path& path, const ScopeProblem::Edge& edge);
    double outletOf(const ScopeProblem::End& end) const;
    double inletOf(const ScopeProblem::End& end) const;
    void setHeights();
    Route route(std::size_t edge, const ScopePlacement& placement) const;
    void spreadArrivals(ScopePlacement& placement) const;

    ScopeProblem m_problem;
    std::vector<Block> m_blocks; // The first one holds the ports, and may be empty.
    std::vector<int> m_blockOfBox;
    std::vector<int> m_cellOfBox;
    std::vector<int> m_entryCells;
    std::vector<int> m_exitCells;
    std::vector<Path> m_paths;
};

} // namespace twinscope
