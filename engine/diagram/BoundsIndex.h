// Finds the items of a list that touch a rectangle. Neighbours in the list are near each other in the picture, so a
// bounding box for every run of them is all the index that a million need.
#pragma once

#include <QRectF>

#include <vector>

namespace twinscope {

class BoundsIndex {
public:
    void add(const QRectF& bounds)
    {
        if (m_items.size() % runLength == 0)
            m_runs.push_back(bounds);
        m_runs.back() |= bounds;
        m_items.push_back(bounds);
    }

    // In the order in which they were added.
    std::vector<int> touching(const QRectF& area) const
    {
        std::vector<int> found;
        for (std::size_t run = 0; run < m_runs.size(); ++run) {
            if (!m_runs[run].intersects(area))
                continue;
            for (std::size_t item = run * runLength; item < std::min((run + 1) * runLength, m_items.size()); ++item) {
                if (m_items[item].intersects(area))
                    found.push_back(static_cast<int>(item));
            }
        }
        return found;
    }

private:
    static constexpr std::size_t runLength = 64;

    std::vector<QRectF> m_items;
    std::vector<QRectF> m_runs;
};

} // namespace twinscope
