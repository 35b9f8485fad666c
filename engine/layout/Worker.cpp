#include "engine/layout/Worker.h"

#include "engine/layout/DotJob.h"

#include <QByteArrayList>

#include <gvc.h>

#include <condition_variable>
#include <deque>
#include <iostream>
#include <mutex>
#include <thread>

extern "C" gvplugin_library_t gvplugin_dot_layout_LTX_library;

namespace twinscope {
namespace {

// Older versions of cgraph take `char*` for strings that they only read.
char* forGraphviz(const char* text)
{
    return const_cast<char*>(text);
}

QByteArray inches(int points)
{
    return QByteArray::number(points / 72.0, 'f', 4);
}

QByteArray slotName(int slot)
{
    return 'p' + QByteArray::number(slot);
}

class DotGraph {
public:
    explicit DotGraph(const DotJob& job)
        : m_graph(agopen(forGraphviz("g"), Agdirected, nullptr), agclose)
    {
        declare(AGRAPH, "splines", "none");
        declare(AGRAPH, "newrank", "true");
        declare(AGRAPH, "nodesep", inches(cellSpacing));
        if (job.hurried)
            declare(AGRAPH, "nslimit", "1");
        declare(AGNODE, "fixedsize", "true");
        declare(AGNODE, "margin", "0");
        addCells(job);
        addLinks(job);
    }

    DotResult place(GVC_t* context)
    {
        DotResult centres;
        if (gvLayout(context, m_graph.get(), "dot") != 0)
            return centres;
        for (Agnode_t* node : m_nodes)
            centres.push_back(static_cast<float>(ND_coord(node).x));
        gvFreeLayout(context, m_graph.get());
        return centres;
    }

private:
    Agsym_t* declare(int kind, const char* name, const QByteArray& value)
    {
        return agattr(m_graph.get(), kind, forGraphviz(name), forGraphviz(value.constData()));
    }

    static void set(void* object, Agsym_t* attribute, const QByteArray& value)
    {
        agxset(object, attribute, forGraphviz(value.constData()));
    }

    // A record with empty fields is how dot learns where on a wide cell a link attaches.
    void addCells(const DotJob& job)
    {
        Agsym_t* shape = declare(AGNODE, "shape", "box");
        Agsym_t* label = declare(AGNODE, "label", "");
        Agsym_t* width = declare(AGNODE, "width", "1");
        for (const DotJob::Cell& cell : job.cells) {
            Agnode_t* node = m_nodes.emplace_back(agnode(m_graph.get(), nullptr, 1));
            set(node, width, inches(cell.width));
            if (cell.slotCount == 1)
                continue;
            QByteArrayList fields;
            for (int slot = 0; slot < cell.slotCount; ++slot)
                fields << '<' + slotName(slot) + '>';
            set(node, shape, "record");
            set(node, label, fields.join('|'));
        }
    }

    void addLinks(const DotJob& job)
    {
        Agsym_t* weight = declare(AGEDGE, "weight", "1");
        Agsym_t* tailPort = declare(AGEDGE, "tailport", "");
        Agsym_t* headPort = declare(AGEDGE, "headport", "");
        for (const DotJob::Link& link : job.links) {
            Agedge_t* edge = agedge(m_graph.get(), m_nodes[link.upper], m_nodes[link.lower], nullptr, 1);
            set(edge, weight, QByteArray::number(link.weight));
            if (job.cells[link.upper].slotCount > 1)
                set(edge, tailPort, slotName(link.upperSlot) + ":c");
            if (job.cells[link.lower].slotCount > 1)
                set(edge, headPort, slotName(link.lowerSlot) + ":c");
        }
    }

    std::unique_ptr<Agraph_t, int (*)(Agraph_t*)> m_graph;
    std::vector<Agnode_t*> m_nodes;
};

class Inbox {
public:
    [[noreturn]] void fillUntilInputCloses()
    {
        for (std::string line; std::getline(std::cin, line);) {
            const std::scoped_lock lock(m_mutex);
            m_lines.push_back(QByteArray::fromStdString(line));
            m_arrived.notify_one();
        }
        std::_Exit(0);
    }

    QByteArray take()
    {
        std::unique_lock lock(m_mutex);
        m_arrived.wait(lock, [this] { return !m_lines.empty(); });
        QByteArray line = m_lines.front();
        m_lines.pop_front();
        return line;
    }

private:
    std::mutex m_mutex;
    std::condition_variable m_arrived;
    std::deque<QByteArray> m_lines;
};

} // namespace

void runLayoutWorker()
{
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    // Naming the plugin spares the search for all the others, which takes longer than most layouts.
    const lt_symlist_t plugins[] = {{"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library}, {}};
    GVC_t* context = gvContextPlugins(plugins, 0);
    agseterr(AGMAX);

    Inbox inbox;
    const std::thread reader(&Inbox::fillUntilInputCloses, &inbox);
    for (;;) {
        for (const float centre : DotGraph(DotJob::decode(QByteArray::fromBase64(inbox.take()))).place(context))
            std::cout << centre << ' ';
        std::cout << std::endl;
    }
}

} // namespace twinscope
