// Finds the connected parts of a graph whose vertices are numbered from 0.
#pragma once

#include <numeric>
#include <vector>

namespace twinscope {

class Components {
public:
    explicit Components(std::size_t count)
        : m_parents(count)
    {
        std::iota(m_parents.begin(), m_parents.end(), 0);
    }

    void join(int one, int other)
    {
        const int first = rootOf(one);
        const int second = rootOf(other);
        m_parents[std::max(first, second)] = std::min(first, second);
    }

    // The lowest vertex of the part.
    int rootOf(int vertex)
    {
        while (m_parents[vertex] != vertex)
            vertex = m_parents[vertex] = m_parents[m_parents[vertex]];
        return vertex;
    }

private:
    std::vector<int> m_parents;
};

} // namespace twinscope
