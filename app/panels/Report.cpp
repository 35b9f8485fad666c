#include "app/panels/Report.h"

#include "engine/findings/Shortening.h"

namespace twinscope {
namespace {

constexpr qsizetype maxSpanLength = 600;

} // namespace

Report::Report(const Theme& theme)
    : m_theme(theme)
{
}

QString Report::span(const Span& span, const std::optional<Link>& link)
{
    const QColor colour = m_theme.colourOf(span.style, link ? m_theme.accent : QColor());
    QString style = colour.isValid() ? "color:" + colour.name() + ';' : QString();
    style += span.style == SpanStyle::Changed ? "text-decoration:underline;font-weight:600;" : "text-decoration:none;";
    if (span.style == SpanStyle::Command)
        style += "font-family:monospace;";
    const QString escaped = shortened(span.text, maxSpanLength).text().toHtmlEscaped();
    if (!link && !colour.isValid() && span.style != SpanStyle::Command)
        return escaped;
    if (!link)
        return "<span style='" + style + "'>" + escaped + "</span>";
    m_links.push_back(*link);
    return "<a href='" + QString::number(m_links.size() - 1) + "' style='" + style + "'>" + escaped + "</a>";
}

Report::Html Report::text(const Phrase& phrase)
{
    QString markup;
    for (const Span& part : phrase.spans())
        markup += span(part, part.targets.empty() ? std::nullopt : std::optional<Link>(part.targets));
    return Html(markup);
}

Report::Html Report::muted(const Phrase& phrase)
{
    return phrase.isEmpty()
               ? Html()
               : Html("<span style='color:" + m_theme.mutedText.name() + "'>" + text(phrase).m_markup + "</span>");
}

Report::Html Report::swatch(const QColor& colour, int spaces)
{
    return Html("<span style='background:" + colour.name() + "'>" + QString("&nbsp;").repeated(spaces) + "</span>");
}

Report::Html Report::shape(const Shapes& shapes, Side side, TensorId tensor)
{
    const Shape& dims = shapes.variableBehind(tensor).shape;
    const auto linked = [&](const Phrase& phrase, int axis) {
        const Span whole{phrase.text(), phrase.spans().front().style};
        return span(whole, whole.style == SpanStyle::Plain ? std::nullopt
                                                           : std::optional<Link>(DimensionLink{side, tensor, axis}));
    };
    if (dims.rank() == 0)
        return Html(linked(shapes.phrase(dims), 0));
    QStringList parts;
    for (int axis = 0; axis < dims.rank(); ++axis) {
        parts << linked(shapes.sizeNames().phrase(dims[axis], dims.rank() > 1), axis);
        defineNamesIn(shapes, side, dims[axis]);
    }
    return Html(parts.join("×"));
}

void Report::defineNamesIn(const Shapes& shapes, Side side, Dim dim)
{
    shapes.sizeNames().define(dim, m_definitions[side]);
}

void Report::title(const Phrase& phrase)
{
    endTable();
    m_html += "<p style='font-size:large;font-weight:600;margin:0 0 2px 0'>" + text(phrase).m_markup + "</p>";
}

void Report::heading(const Phrase& phrase)
{
    endTable();
    m_html += "<p style='font-weight:600;margin:16px 0 2px 0'>" + text(phrase).m_markup + "</p>";
}

void Report::paragraph(const Html& html)
{
    endTable();
    if (!html.isEmpty())
        m_html += "<p style='margin:3px 0'>" + html.m_markup + "</p>";
}

void Report::numbered(std::span<const Phrase> steps)
{
    if (steps.size() == 1) {
        paragraph(text(steps.front()));
        return;
    }
    endTable();
    m_html += "<table cellspacing='0' cellpadding='3'>";
    for (std::size_t at = 0; at < steps.size(); ++at)
        m_html += "<tr><td style='white-space:nowrap'>" + muted(at + 1).m_markup + "</td><td>" +
                  text(steps[at]).m_markup + "</td></tr>";
    m_html += "</table>";
}

void Report::row(const Phrase& name, const std::vector<Html>& cells, std::optional<Mark> tint)
{
    if (!std::exchange(m_isInTable, true))
        m_html += QString("<table width='100%' cellspacing='0' ") +
                  (m_isDense ? "cellpadding='0'>" : "cellpadding='3' style='margin-top:6px'>");
    const QString fill =
        tint ? " bgcolor='" + blend(m_theme.panel, m_theme.colourOf(*tint), 0.12).name() + '\'' : QString();
    const int nameShare = cells.size() > 1 ? 30 : 38;
    m_html += "<tr" + fill + "><td width='" + QString::number(nameShare) + "%'>" + muted(name).m_markup + "</td>";
    for (const Html& cell : cells)
        m_html += "<td width='" + QString::number((100 - nameShare) / cells.size()) + "%'>" + cell.m_markup + "</td>";
    m_html += "</tr>";
}

void Report::endTable()
{
    if (std::exchange(m_isInTable, false))
        m_html += "</table>";
}

QString Report::html() const
{
    return m_isInTable ? m_html + "</table>" : m_html;
}

} // namespace twinscope
