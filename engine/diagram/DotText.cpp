#include "engine/diagram/DotText.h"

#include "engine/diagram/BoxText.h"
#include "engine/diagram/ShapeLabel.h"

#include <QStringList>
#include <QTextStream>

namespace twinscope {
namespace {

// In a label a backslash starts an escape and an ampersand an entity.
QString quotedLines(const QStringList& lines)
{
    QStringList escaped;
    for (const QString& line : lines)
        escaped << displayText(line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    return '"' + escaped.join("\\n") + '"';
}

class PaneWriter {
public:
    PaneWriter(QTextStream& out, const DotPane& pane, const DotStyle& style)
        : m_out(out)
        , m_scene(*pane.scene)
        , m_side(pane.side)
        , m_style(style)
    {
    }

    void writeBoxes(bool framesRoot)
    {
        std::vector<int> open;
        const auto closeUpTo = [&](int parent) {
            while (!open.empty() && open.back() != parent) {
                open.pop_back();
                line(open.size()) << "}\n";
            }
        };
        for (int box = 0; box < std::ssize(m_scene.boxes); ++box) {
            if (!m_scene.nodeOf(box).isOn(m_side) || (m_scene.boxes[box].node == NodeId::Root && !framesRoot))
                continue;
            closeUpTo(m_scene.boxes[box].parent);
            if (m_scene.boxes[box].isOpen) {
                line(open.size()) << "subgraph cluster_" << id(box) << " {\n";
                open.push_back(box);
                line(open.size()) << "label=" << quotedLines({frameTitle(m_scene, box, m_side).text()}) << ";\n";
            } else {
                writeNode(box, open.size());
            }
        }
        closeUpTo(-1);
    }

    void writeEdges()
    {
        if (const QStringList formulas = formulaDefinitions(m_scene, m_side); !formulas.isEmpty())
            line(0) << id(0) << "_formulas [shape=plaintext, style=solid, label=" << quotedLines(formulas) << "];\n";
        for (const SceneEdge& edge : m_scene.edges) {
            if (!edge.isOn[m_side])
                continue;
            const QString label = stemLabel(m_scene, m_scene.boxes[edge.from].stems[edge.stem], m_side).text();
            line(0) << id(edge.from) << " -> " << id(edge.to) << " ["
                    << (edge.isControl(m_side) ? "style=dashed" : "label=" + quotedLines({label})) << "];\n";
        }
        for (int box = 0; box < std::ssize(m_scene.boxes); ++box) {
            for (const Stub& stub : m_scene.boxes[box].stubs) {
                const int other = m_scene.boxOf(stub.other);
                if (stub.isOutgoing && stub.isOn[m_side] && other >= 0)
                    line(0) << id(box) << " -> " << id(other) << " [style=dotted];\n";
            }
        }
    }

private:
    QString id(int box) const { return (m_side == Side::Left ? 'l' : 'r') + QString::number(box); }
    QTextStream& line(std::size_t depth) { return m_out << QString(4 * static_cast<qsizetype>(depth + 1), ' '); }

    void writeNode(int box, std::size_t depth)
    {
        const BoxText text = boxText(m_scene, box, m_side);
        QStringList lines{(text.mark ? signOf(*text.mark) + ' ' : QString()) + text.title.text(), text.subtitle.text()};
        for (const Badge& badge : text.badges)
            lines.back() += ' ' + badge.text;
        for (const Phrase& note : text.notes)
            lines << note.text();
        lines.removeAll(QString());
        for (const BoxLine& row : text.lines)
            lines << (row.name + " " + row.value).text().trimmed();
        line(depth) << id(box) << " [label=" << quotedLines(lines);
        if (text.mark)
            m_out << ", color=\"" << m_style.markColour(*text.mark) << "\", penwidth=2";
        if (const Shade* shade = m_style.colouring ? m_style.colouring->shadeOf(m_scene, box, m_side) : nullptr)
            m_out << ", fillcolor=\"" << m_style.shadeFill(*shade) << '"';
        else if (text.style == BoxStyle::Group || text.style == BoxStyle::Section)
            m_out << ", fillcolor=\"" << m_style.groupFill << '"';
        m_out << "];\n";
    }

    QTextStream& m_out;
    const Scene& m_scene;
    Side m_side;
    const DotStyle& m_style;
};

} // namespace

QByteArray dotText(std::span<const DotPane> panes, const DotStyle& style)
{
    QByteArray text;
    QTextStream out(&text);
    const QString common = QString(R"(fontname="Inter", fontcolor="%1", color="%2")").arg(style.text, style.line);
    out << "digraph twinscope {\n"
        << "    graph [" << common << ", bgcolor=\"" << style.background << "\", style=rounded, labeljust=l"
        << (panes.front().scene->direction() == FlowDirection::Right ? ", rankdir=LR" : "") << "];\n"
        << "    node [" << common << ", fillcolor=\"" << style.boxFill
        << "\", fontsize=11, shape=box, style=\"rounded,filled\"];\n"
        << "    edge [" << common << ", fontsize=10];\n";
    for (const DotPane& pane : panes) {
        PaneWriter writer(out, pane, style);
        writer.writeBoxes(panes.size() > 1);
        writer.writeEdges();
    }
    if (style.colouring && style.hasLegend) {
        out << "    subgraph cluster_legend {\n        label=" << quotedLines({style.colouring->title}) << ";\n";
        int number = 0;
        for (const Colouring::Key& key : style.colouring->legend)
            out << "        key" << number++ << " [label=" << quotedLines({key.meaning}) << ", fillcolor=\""
                << style.shadeFill(key.shade) << "\"];\n";
        out << "    }\n";
    }
    out << "}\n" << Qt::flush;
    return text;
}

} // namespace twinscope
