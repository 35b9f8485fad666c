#include "engine/layout/ScopeLayout.h"

#include "engine/base/FlatMap.h"
#include "engine/base/Groups.h"
#include "engine/layout/Components.h"
#include "engine/layout/Shelves.h"

#include <cmath>
#include <limits>

namespace twinscope {
namespace {

constexpr double boxMargin = 14; // Added to a box's width, since lanes may run closer together than boxes.
constexpr double laneWidth = 4;
constexpr double rowGap = 20;
constexpr double borderGap = 6;
constexpr double turnGap = 22;
constexpr double maxExtraGap = 90;
constexpr double arrivalSpacing = 14;
constexpr int boxWeight = 2;
constexpr int laneWeight = 4;

} // namespace

ScopeLayout::ScopeLayout(ScopeProblem problem, std::vector<DotJob>& jobs)
    : m_problem(std::move(problem))
{
    lowerExports();
    formBlocks();
    addPaths();
    for (Block& block : m_blocks)
        block.lattice.plan(jobs);
}

// A box that nothing feeds, and whose edges all leave the scope, belongs next to the bottom border.
void ScopeLayout::lowerExports()
{
    std::vector<bool> isTied(m_problem.boxes.size(), false);
    int lastRow = 0;
    for (const auto& [from, to] : m_problem.edges) {
        for (const int box : {from.box, to.box}) {
            if (box != ScopeProblem::border && to.box != ScopeProblem::border) {
                isTied[box] = true;
                lastRow = std::max(lastRow, m_problem.boxes[box].row);
            }
        }
    }
    for (const ScopeProblem::Edge& edge : m_problem.edges) {
        if (edge.from.box != ScopeProblem::border && !isTied[edge.from.box])
            m_problem.boxes[edge.from.box].row = lastRow;
    }
}

void ScopeLayout::formBlocks()
{
    const std::size_t boxCount = m_problem.boxes.size();
    Components components(boxCount + 1); // Vertex 0 is the border.
    for (const ScopeProblem::Edge& edge : m_problem.edges)
        components.join(edge.from.box + 1, edge.to.box + 1);

    m_blocks.resize(1);
    m_blocks.front().firstRow = std::numeric_limits<int>::max();
    for (int box = 0; box < static_cast<int>(boxCount); ++box) {
        const int row = m_problem.boxes[box].row;
        const int root = components.rootOf(box + 1) - 1;
        if (root == box)
            m_blocks.push_back({.firstRow = row, .isAside = m_problem.boxes[box].isAside});
        m_blockOfBox.push_back(root == box ? static_cast<int>(m_blocks.size()) - 1 : root < 0 ? 0 : m_blockOfBox[root]);
        Block& block = m_blocks[m_blockOfBox.back()];
        block.firstRow = std::min(block.firstRow, row);
        block.lastRow = std::max(block.lastRow, row);
    }
    Block& ported = m_blocks.front();
    ported.firstRow -= m_problem.entryCount > 0 ? 1 : 0;
    for (std::size_t box = 0; box < boxCount; ++box) {
        Block& block = m_blocks[m_blockOfBox[box]];
        const ScopeProblem::Box& given = m_problem.boxes[box];
        m_cellOfBox.push_back(block.lattice.addCell(given.row - block.firstRow, given.size.width() + boxMargin));
    }
    for (int entry = 0; entry < m_problem.entryCount; ++entry)
        m_entryCells.push_back(ported.lattice.addCell(0, laneWidth));
    for (int exit = 0; exit < m_problem.exitCount; ++exit)
        m_exitCells.push_back(ported.lattice.addCell(ported.lastRow + 1 - ported.firstRow, laneWidth));
}

double ScopeLayout::outletOf(const ScopeProblem::End& end) const
{
    return end.box == ScopeProblem::border ? 0 : m_problem.boxes[end.box].outlets[end.port];
}

double ScopeLayout::inletOf(const ScopeProblem::End& end) const
{
    const bool isFixed = end.box != ScopeProblem::border && !m_problem.boxes[end.box].inlets.empty();
    return isFixed ? m_problem.boxes[end.box].inlets[end.port] : 0;
}

int ScopeLayout::addLanes(Block& block, int firstRow, int count)
{
    const int first = block.lattice.addCell(firstRow, laneWidth);
    for (int lane = 1; lane < count; ++lane)
        block.lattice.addLink({first + lane - 1, block.lattice.addCell(firstRow + lane, laneWidth), 0, 0, laneWeight});
    return first;
}

// All edges from one outlet share one run of lanes, and each branches off just above its end.
void ScopeLayout::addPaths()
{
    struct Trunk {
        int laneCount = 0;
        int firstLane = -1;
    };
    FlatMap<std::uint64_t, Trunk> trunks;
    const auto trunkOf = [&](const ScopeProblem::Edge& edge) -> Trunk& {
        return trunks[static_cast<std::uint64_t>(edge.from.box + 1) << 32U | static_cast<unsigned>(edge.from.port)];
    };
    for (const ScopeProblem::Edge& edge : m_problem.edges) {
        Path path{.block = m_blockOfBox[std::max(edge.from.box, edge.to.box)],
                  .from = edge.from.box < 0 ? m_entryCells[edge.from.port] : m_cellOfBox[edge.from.box],
                  .to = edge.to.box < 0 ? m_exitCells[edge.to.port] : m_cellOfBox[edge.to.box]};
        const Lattice& lattice = m_blocks[path.block].lattice;
        const int drop = lattice.cell(path.to).row - lattice.cell(path.from).row;
        path.runsUpwards = drop < 0;
        path.laneCount = path.runsUpwards ? 1 - drop : drop - 1;
        if (!path.runsUpwards)
            trunkOf(edge).laneCount = std::max(trunkOf(edge).laneCount, path.laneCount);
        m_paths.push_back(path);
    }
    for (std::size_t at = 0; at < m_paths.size(); ++at) {
        const ScopeProblem::Edge& edge = m_problem.edges[at];
        Path& path = m_paths[at];
        Block& block = m_blocks[path.block];
        if (path.runsUpwards) {
            addUpwardPath(path, edge);
        } else if (path.laneCount == 0) {
            block.lattice.addLink({path.from, path.to, outletOf(edge.from), inletOf(edge.to), boxWeight});
        } else {
            Trunk& trunk = trunkOf(edge);
            if (trunk.firstLane < 0) {
                trunk.firstLane = addLanes(block, block.lattice.cell(path.from).row + 1, trunk.laneCount);
                block.lattice.addLink({path.from, trunk.firstLane, outletOf(edge.from), 0});
            }
            path.firstLane = trunk.firstLane;
            block.lattice.addLink({path.firstLane + path.laneCount - 1, path.to, 0, inletOf(edge.to)});
        }
    }
}

// Its lanes run beside both boxes, so that it can leave one at the bottom and enter the other at the top.
void ScopeLayout::addUpwardPath(Path& path, const ScopeProblem::Edge& edge)
{
    Block& block = m_blocks[path.block];
    path.firstLane = addLanes(block, block.lattice.cell(path.to).row, path.laneCount);
    block.lattice.addLink({path.to, path.firstLane + 1, inletOf(edge.to), 0});
    block.lattice.addLink({path.firstLane + path.laneCount - 2, path.from, 0, outletOf(edge.from)});
}

// A gap grows with the sideways run of the edges in it, which keeps their curves from lying flat.
void ScopeLayout::setHeights()
{
    std::vector<std::vector<double>> gaps; // Above each row of each block, and below its last.
    for (Block& block : m_blocks) {
        block.bottoms.assign(block.lattice.rowCount(), 0);
        std::vector<double>& own = gaps.emplace_back(block.lattice.rowCount() + 1, 0);
        for (const Lattice::Link& link : block.lattice.links()) {
            const Lattice::Cell& upper = block.lattice.cell(link.upper);
            const Lattice::Cell& lower = block.lattice.cell(link.lower);
            const double run = std::abs(upper.centre + link.upperOffset - lower.centre - link.lowerOffset);
            own[lower.row] = std::max(own[lower.row], std::min(run / 7, maxExtraGap));
        }
    }
    for (std::size_t box = 0; box < m_problem.boxes.size(); ++box) {
        Block& block = m_blocks[m_blockOfBox[box]];
        double& height = block.bottoms[block.lattice.cell(m_cellOfBox[box]).row];
        height = std::max(height, m_problem.boxes[box].size.height());
    }
    for (const Path& path : m_paths) {
        if (!path.runsUpwards)
            continue;
        const Lattice& lattice = m_blocks[path.block].lattice;
        for (const int gap : {lattice.cell(path.to).row, lattice.cell(path.from).row + 1})
            gaps[path.block][gap] = std::max(gaps[path.block][gap], turnGap);
    }
    for (std::size_t index = 0; index < m_blocks.size(); ++index) {
        Block& block = m_blocks[index];
        double y = 0;
        for (int row = 0; row < block.lattice.rowCount(); ++row) {
            const bool isExitRow = index == 0 && m_problem.exitCount > 0 && row + 1 == block.lattice.rowCount();
            y += std::round(gaps[index][row]) + (row == 0 ? 0 : isExitRow ? borderGap : rowGap);
            block.tops.push_back(y);
            y = block.bottoms[row] += y;
        }
        block.bounds = {0, 0, block.lattice.width(), y + gaps[index].back()};
    }
}

ScopePlacement ScopeLayout::finish(std::span<const DotResult> results)
{
    ScopePlacement placement;
    for (Block& block : m_blocks)
        placement.plainPieces += block.lattice.settle(results);
    setHeights();

    std::vector<ShelfItem> items;
    items.reserve(m_blocks.size());
    for (const Block& block : m_blocks)
        items.push_back({block.bounds.size(), block.isAside});
    const std::vector<QPointF> corners = packShelves(items);
    for (std::size_t index = 0; index < m_blocks.size(); ++index) {
        QRectF& bounds = m_blocks[index].bounds;
        bounds.moveTo(corners[index]);
        placement.size = placement.size.expandedTo({bounds.right(), bounds.bottom()});
    }

    for (std::size_t box = 0; box < m_problem.boxes.size(); ++box) {
        const Block& block = m_blocks[m_blockOfBox[box]];
        const Lattice::Cell& cell = block.lattice.cell(m_cellOfBox[box]);
        const QSizeF size = m_problem.boxes[box].size;
        placement.boxes.emplace_back(
            block.bounds.topLeft() + QPointF(cell.centre - size.width() / 2, block.tops[cell.row]), size);
    }
    for (const int cell : m_entryCells)
        placement.entries.push_back(m_blocks.front().lattice.cell(cell).centre);
    for (const int cell : m_exitCells)
        placement.exits.push_back(m_blocks.front().lattice.cell(cell).centre);
    for (std::size_t edge = 0; edge < m_paths.size(); ++edge)
        placement.routes.push_back(route(edge, placement));
    spreadArrivals(placement);
    return placement;
}

Route ScopeLayout::route(std::size_t edge, const ScopePlacement& placement) const
{
    const auto& [from, to] = m_problem.edges[edge];
    const Path& path = m_paths[edge];
    const Block& block = m_blocks[path.block];
    Route points;
    const auto pass = [&](double x, double y) {
        const QPointF point = block.bounds.topLeft() + QPointF(x, y);
        const std::size_t count = points.size();
        if (count >= 2 && qFuzzyIsNull(points[count - 1].x() - point.x()) &&
            qFuzzyIsNull(points[count - 2].x() - point.x()))
            points.back() = point;
        else if (count == 0 || points.back() != point)
            points.push_back(point);
    };

    const Lattice::Cell& start = block.lattice.cell(path.from);
    const double startHeight = from.box == ScopeProblem::border ? 0 : m_problem.boxes[from.box].size.height();
    pass(start.centre + outletOf(from), block.tops[start.row] + startHeight);
    pass(start.centre + outletOf(from), block.bottoms[start.row]);
    for (int step = 0; step < path.laneCount; ++step) {
        const Lattice::Cell& lane =
            block.lattice.cell(path.firstLane + (path.runsUpwards ? path.laneCount - 1 - step : step));
        pass(lane.centre, (path.runsUpwards ? block.bottoms : block.tops)[lane.row]);
        pass(lane.centre, (path.runsUpwards ? block.tops : block.bottoms)[lane.row]);
    }
    const Lattice::Cell& end = block.lattice.cell(path.to);
    // The last point stands alone, because spreadArrivals() may move it.
    points.push_back(block.bounds.topLeft() + QPointF(end.centre + inletOf(to), block.tops[end.row]));
    if (to.box == ScopeProblem::border)
        pass(end.centre, placement.size.height());
    return points;
}

// Edges arrive as nearly straight as the box's width allows, in the order in which they come and a little apart.
void ScopeLayout::spreadArrivals(ScopePlacement& placement) const
{
    const Groups<std::size_t, Route*> arrivals(m_problem.boxes.size(), [&](const auto& add) {
        for (std::size_t edge = 0; edge < m_paths.size(); ++edge) {
            const int box = m_problem.edges[edge].to.box;
            if (box != ScopeProblem::border && m_problem.boxes[box].inlets.empty())
                add(box, &placement.routes[edge]);
        }
    });
    const auto comesFrom = [](const Route* points) { return (*points)[points->size() - 2].x(); };
    std::vector<Route*> routes;
    for (std::size_t box = 0; box < m_problem.boxes.size(); ++box) {
        routes.assign(arrivals[box].begin(), arrivals[box].end());
        std::ranges::stable_sort(routes, {}, comesFrom);
        const double reach = m_problem.boxes[box].reach;
        const double spacing = std::min(arrivalSpacing, 2 * reach / std::max<double>(std::ssize(routes), 1));
        const double centre = placement.boxes[box].center().x();
        double leftmost = centre - reach;
        for (std::size_t at = 0; at < routes.size(); ++at) {
            const double rightmost = centre + reach - spacing * static_cast<double>(routes.size() - 1 - at);
            const double wish = comesFrom(routes[at]);
            const bool isAbove = std::abs(wish - centre) <= reach;
            const double x = std::max(
                leftmost, std::min(isAbove ? wish : centre + std::copysign(reach / 2, wish - centre), rightmost));
            routes[at]->back().setX(x);
            leftmost = x + spacing;
        }
    }
}

} // namespace twinscope
