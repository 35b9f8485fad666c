// Rows of cells with links between neighbouring rows, and the search for each cell's place in its row.
#pragma once

#include "engine/layout/DotJob.h"

#include <span>

namespace twinscope {

// A cell is a box, or a lane in which an edge passes its row. Graphviz's time grows steeply with size, so a lattice is
// cut across into chunks, and each connected piece of a chunk is a job of its own.
class Lattice {
public:
    struct Cell {
        int row = 0;
        double width = 0;
        double centre = 0; // Set by settle().
    };
    struct Link {
        int upper = 0;
        int lower = 0;
        double upperOffset = 0; // From the cell's centre.
        double lowerOffset = 0;
        int weight = 1;
    };

    int addCell(int row, double width);
    void addLink(const Link& link) { m_links.push_back(link); }

    // Appends the jobs that this lattice needs.
    void plan(std::vector<DotJob>& jobs);
    // Takes the results of the whole list that plan() appended to. The leftmost cell then starts at 0.
    // Returns how many pieces Graphviz failed on, which were arranged plainly instead.
    int settle(std::span<const DotResult> results);

    const Cell& cell(int index) const { return m_cells[index]; }
    std::span<const Link> links() const { return m_links; }
    int rowCount() const { return m_rowCount; }
    double width() const { return m_width; }

private:
    struct Piece {
        int chunk = 0;
        std::vector<int> cells; // By row.
        std::vector<int> links;
        std::vector<int> entries; // The links that come in from the chunk above.
        int job = -1;             // None for a piece with one cell in each row.
    };

    std::vector<int> chunkOfEachRow() const;
    void findPieces();
    DotJob jobFor(const Piece& piece, std::vector<int>& localIndex) const;
    double misalignment(const Link& link) const;
    void arrangePlainly(const Piece& piece);
    void stack(std::span<const Piece> pieces, std::vector<double>& rightEdges);
    void straighten();

    std::vector<Cell> m_cells;
    std::vector<Link> m_links;
    std::vector<Piece> m_pieces;
    int m_rowCount = 0;
    double m_width = 0;
};

} // namespace twinscope
