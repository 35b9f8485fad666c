#include "engine/layout/Lattice.h"

#include "engine/base/Groups.h"
#include "engine/base/Hash.h"
#include "engine/layout/Components.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace twinscope {
namespace {

constexpr int minChunkCells = 60;
constexpr int maxChunkCells = 220;
constexpr double slotWidth = 24;
constexpr int maxSlots = 31;
constexpr double maxDotWidth = 8000; // Graphviz mislays cells from 65,535 points on. straighten() makes the room.
constexpr double maxNudge = 30;
constexpr double nowhere = std::numeric_limits<double>::infinity();

int slotAt(double offset, double width, int slotCount)
{
    return std::clamp(static_cast<int>((offset / width + 0.5) * slotCount), 0, slotCount - 1);
}

} // namespace

int Lattice::addCell(int row, double width)
{
    m_cells.push_back({row, width});
    m_rowCount = std::max(m_rowCount, row + 1);
    return static_cast<int>(m_cells.size()) - 1;
}

// A gap that one link crosses is cut for free. Otherwise a chunk that has grown too large ends where the fewest links
// cross; the widths below the gap break ties, so that repeated layers are cut alike and share their results.
std::vector<int> Lattice::chunkOfEachRow() const
{
    std::vector<int> cellCounts(m_rowCount, 0);
    std::vector<std::pair<int, std::uint64_t>> cutCosts(m_rowCount); // Of the gap above each row.
    for (const Cell& cell : m_cells) {
        ++cellCounts[cell.row];
        cutCosts[cell.row].second += hashMix(1, static_cast<std::uint64_t>(cell.width));
    }
    for (const Link& link : m_links)
        ++cutCosts[m_cells[link.lower].row].first;

    std::vector<int> chunks(m_rowCount);
    for (int start = 0, chunk = 0; start < m_rowCount; ++chunk) {
        int end = start + 1;
        int cheapest = -1;
        for (int size = cellCounts[start]; end < m_rowCount && cutCosts[end].first > 1; ++end) {
            if (size >= minChunkCells && (cheapest < 0 || cutCosts[end] < cutCosts[cheapest]))
                cheapest = end;
            size += cellCounts[end];
            if (size > maxChunkCells) {
                end = cheapest < 0 ? end : cheapest;
                break;
            }
        }
        std::fill(chunks.begin() + start, chunks.begin() + end, chunk);
        start = end;
    }
    return chunks;
}

void Lattice::findPieces()
{
    const std::vector<int> chunks = chunkOfEachRow();
    const auto chunkOf = [&](int cell) { return chunks[m_cells[cell].row]; };
    Components components(m_cells.size());
    for (const Link& link : m_links) {
        if (chunkOf(link.upper) == chunkOf(link.lower))
            components.join(link.upper, link.lower);
    }
    std::vector<int> byRow(m_cells.size());
    std::iota(byRow.begin(), byRow.end(), 0);
    std::ranges::stable_sort(byRow, {}, [this](int cell) { return m_cells[cell].row; });

    std::vector<int> pieceOfRoot(m_cells.size(), -1);
    for (const int cell : byRow) {
        int& piece = pieceOfRoot[components.rootOf(cell)];
        if (piece < 0) {
            piece = static_cast<int>(m_pieces.size());
            m_pieces.push_back({.chunk = chunkOf(cell)});
        }
        m_pieces[piece].cells.push_back(cell);
    }
    for (int index = 0; index < std::ssize(m_links); ++index) {
        Piece& piece = m_pieces[pieceOfRoot[components.rootOf(m_links[index].lower)]];
        (chunkOf(m_links[index].upper) == piece.chunk ? piece.links : piece.entries).push_back(index);
    }
}

void Lattice::plan(std::vector<DotJob>& jobs)
{
    findPieces();
    std::vector<int> localIndex(m_cells.size());
    for (Piece& piece : m_pieces) {
        const int rows = m_cells[piece.cells.back()].row - m_cells[piece.cells.front()].row + 1;
        if (std::ssize(piece.cells) > rows) {
            piece.job = static_cast<int>(jobs.size());
            jobs.push_back(jobFor(piece, localIndex));
        }
    }
}

DotJob Lattice::jobFor(const Piece& piece, std::vector<int>& localIndex) const
{
    DotJob job;
    for (const int cell : piece.cells) {
        localIndex[cell] = static_cast<int>(job.cells.size());
        job.cells.push_back(
            {.width = static_cast<std::int32_t>(std::min(std::ceil(m_cells[cell].width), maxDotWidth))});
    }
    const auto divide = [&](int cell, double offset) {
        if (offset != 0) // An odd count keeps a slot at the centre.
            job.cells[localIndex[cell]].slotCount =
                std::min(static_cast<int>(m_cells[cell].width / slotWidth), maxSlots) | 1;
    };
    for (const int index : piece.links) {
        divide(m_links[index].upper, m_links[index].upperOffset);
        divide(m_links[index].lower, m_links[index].lowerOffset);
    }
    const auto slotOf = [&](int cell, double offset) {
        return slotAt(offset, m_cells[cell].width, job.cells[localIndex[cell]].slotCount);
    };
    for (const int index : piece.links) {
        const Link& link = m_links[index];
        job.links.push_back({localIndex[link.upper], localIndex[link.lower], slotOf(link.upper, link.upperOffset),
                             slotOf(link.lower, link.lowerOffset), link.weight});
    }
    return job;
}

// How far the lower cell would have to move to make the link straight.
double Lattice::misalignment(const Link& link) const
{
    return m_cells[link.upper].centre + link.upperOffset - m_cells[link.lower].centre - link.lowerOffset;
}

// Each row is centred, in the order of its cells; a row of one goes straight below what feeds it.
void Lattice::arrangePlainly(const Piece& piece)
{
    for (auto first = piece.cells.begin(); first != piece.cells.end();) {
        const auto last =
            std::find_if(first, piece.cells.end(), [&](int cell) { return m_cells[cell].row != m_cells[*first].row; });
        double right = 0;
        for (const int cell : std::span(first, last)) {
            m_cells[cell].centre = right + m_cells[cell].width / 2;
            right += m_cells[cell].width + cellSpacing;
        }
        for (const int cell : std::span(first, last))
            m_cells[cell].centre -= right / 2;
        first = last;
    }
    if (piece.job >= 0)
        return;
    std::vector<int> links = piece.links;
    std::ranges::stable_sort(links, {}, [this](int link) { return m_cells[m_links[link].lower].row; });
    for (const int link : links)
        m_cells[m_links[link].lower].centre += misalignment(m_links[link]);
}

int Lattice::settle(std::span<const DotResult> results)
{
    int failures = 0;
    for (const Piece& piece : m_pieces) {
        if (piece.job < 0 || results[piece.job].empty()) {
            failures += piece.job < 0 ? 0 : 1;
            arrangePlainly(piece);
            continue;
        }
        for (std::size_t at = 0; at < piece.cells.size(); ++at)
            m_cells[piece.cells[at]].centre = results[piece.job][at];
    }
    std::vector<double> rightEdges(m_rowCount, -nowhere);
    for (auto first = m_pieces.begin(); first != m_pieces.end();) {
        const auto last =
            std::find_if(first, m_pieces.end(), [&](const Piece& piece) { return piece.chunk != first->chunk; });
        stack({first, last}, rightEdges);
        first = last;
    }
    m_pieces = {};
    straighten();

    double left = nowhere;
    for (const Cell& cell : m_cells)
        left = std::min(left, cell.centre - cell.width / 2);
    for (Cell& cell : m_cells) {
        cell.centre -= left;
        m_width = std::max(m_width, cell.centre + cell.width / 2);
    }
    return failures;
}

// Puts the pieces of one chunk side by side, each as nearly below what feeds it as the others allow.
void Lattice::stack(std::span<const Piece> pieces, std::vector<double>& rightEdges)
{
    struct Wish {
        const Piece* piece;
        double shift;
        double position; // Orders the pieces. Those that nothing feeds come last.
    };
    std::vector<Wish> wishes;
    for (const Piece& piece : pieces) {
        Wish wish{&piece, 0, piece.entries.empty() ? nowhere : 0};
        for (const int entry : piece.entries) {
            wish.shift += misalignment(m_links[entry]) / std::ssize(piece.entries);
            wish.position += m_cells[m_links[entry].upper].centre / std::ssize(piece.entries);
        }
        wishes.push_back(wish);
    }
    std::ranges::stable_sort(wishes, {}, &Wish::position);

    double pushed = 0;
    int fedCount = 0;
    double rightmost = -nowhere;
    for (const Wish& wish : wishes) {
        const bool isFed = !wish.piece->entries.empty();
        double shift = isFed ? wish.shift : -nowhere;
        for (const int index : wish.piece->cells) {
            const Cell& cell = m_cells[index];
            shift = std::max(shift, rightEdges[cell.row] + cellSpacing + cell.width / 2 - cell.centre);
        }
        if (shift == -nowhere) // Its rows are empty so far.
            shift = rightmost == -nowhere ? 0 : rightmost - m_cells[wish.piece->cells.front()].centre;
        for (const int index : wish.piece->cells) {
            Cell& cell = m_cells[index];
            cell.centre += shift;
            rightEdges[cell.row] = std::max(rightEdges[cell.row], cell.centre + cell.width / 2);
            rightmost = std::max(rightmost, cell.centre);
        }
        pushed += isFed ? shift - wish.shift : 0;
        fedCount += isFed ? 1 : 0;
    }
    for (const Piece& piece : pieces) {
        for (const int index : piece.cells)
            m_cells[index].centre -= pushed / std::max(fedCount, 1);
    }
}

// Graphviz knew the ends of links only to the nearest slot, and spreads a chain's sideways step over all of it. This
// removes those kinks where there is room, and makes sure that no two cells overlap.
void Lattice::straighten()
{
    std::vector<int> order(m_cells.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [this](int cell) { return std::tuple(m_cells[cell].row, m_cells[cell].centre, cell); });
    const Groups<std::size_t, Link> linksInto(m_cells.size(), [this](const auto& add) {
        for (const Link& link : m_links)
            add(link.lower, link);
    });

    std::vector<int> fanOuts(m_cells.size(), 0);
    for (const Link& link : m_links)
        ++fanOuts[link.upper];

    for (std::size_t at = 0; at < order.size(); ++at) {
        Cell& cell = m_cells[order[at]];
        const auto limitBy = [&](std::size_t place, double direction) {
            if (place >= order.size() || m_cells[order[place]].row != cell.row)
                return direction * nowhere;
            const Cell& neighbour = m_cells[order[place]];
            return neighbour.centre - direction * ((neighbour.width + cell.width) / 2 + cellSpacing / 2.0);
        };
        double nudge = nowhere;
        for (const Link& link : linksInto[order[at]]) {
            if (std::abs(misalignment(link)) < std::abs(nudge))
                nudge = misalignment(link);
        }
        const std::span<const Link> above = linksInto[order[at]];
        const bool continuesChain = above.size() == 1 && fanOuts[above.front().upper] == 1 && fanOuts[order[at]] <= 1;
        const bool hasRoom = cell.centre + nudge >= limitBy(at - 1, -1) && cell.centre + nudge <= limitBy(at + 1, 1);
        if (hasRoom && (continuesChain || std::abs(nudge) <= maxNudge))
            cell.centre += nudge;
        cell.centre = std::max(cell.centre, limitBy(at - 1, -1));
    }
}

} // namespace twinscope
