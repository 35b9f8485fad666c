#include "app/canvas/Typeface.h"

#include "app/canvas/PrimitiveSink.h"

#include <QFontMetricsF>

#include <mutex>

namespace twinscope {
namespace {

constexpr double badgeHeight = 16;
constexpr double capitalsCentre = 0.36; // Above the baseline, as a share of the font's size.

QFont pictureFont(TextRole role)
{
    QFont font(fontFamily);
    font.setPixelSize(role == TextRole::Title ? 13 : 11);
    font.setWeight(role == TextRole::Title ? QFont::DemiBold : QFont::Normal);
    font.setKerning(false);
    font.setHintingPreference(QFont::PreferNoHinting);
    // Ligatures and alternates would also turn a name's "->" or "1x1" into something else.
    font.setStyleStrategy(static_cast<QFont::StyleStrategy>(QFont::PreferNoShaping | QFont::NoSubpixelAntialias));
    return font;
}

// Asking the font for each of a million names would take seconds.
class LetterWidths {
public:
    explicit LetterWidths(const QFont& font)
        : m_font(font)
    {
        const QFontMetricsF metrics(font);
        for (std::size_t code = 0; code < m_latin.size(); ++code)
            m_latin[code] = QChar::isPrint(code) ? metrics.horizontalAdvance(QChar(static_cast<char16_t>(code))) : 0;
    }

    double of(const QString& text)
    {
        double width = 0;
        for (qsizetype at = 0; at < text.size(); ++at) {
            const char16_t code = text[at].unicode();
            const qsizetype length = text[at].isHighSurrogate() ? 2 : 1;
            width += code < m_latin.size() ? m_latin[code] : ofRare(text.mid(at, length));
            at += length - 1;
        }
        return width;
    }

private:
    double ofRare(const QString& letter)
    {
        const std::scoped_lock lock(m_mutex);
        double& width = m_rare[letter];
        return width > 0 ? width : width = QFontMetricsF(m_font).horizontalAdvance(letter);
    }

    QFont m_font;
    std::array<double, 256> m_latin{};
    std::mutex m_mutex;
    QHash<QString, double> m_rare;
};

} // namespace

// These are never destroyed, because a font must not outlive the application object.
const QFont& fontFor(TextRole role)
{
    static const auto* fonts = new std::array{pictureFont(TextRole::Title), pictureFont(TextRole::Detail)};
    return fonts->at(static_cast<std::size_t>(role));
}

TextRole roleOf(const QFont& font)
{
    return font.pixelSize() == fontFor(TextRole::Title).pixelSize() ? TextRole::Title : TextRole::Detail;
}

double textWidth(const QString& text, TextRole role)
{
    static auto* title = new LetterWidths(pictureFont(TextRole::Title));
    static auto* detail = new LetterWidths(pictureFont(TextRole::Detail));
    return (role == TextRole::Title ? title : detail)->of(text);
}

double drawPhrase(QPainter& painter, QPointF start, const Phrase& phrase, TextRole role, const QColor& colour,
                  const Theme& theme)
{
    const QFont& font = fontFor(role);
    QPointF at(start.x(), start.y() + font.pixelSize() * capitalsCentre);
    const std::vector<Span>& spans = phrase.spans();
    for (auto span = spans.begin(); span != spans.end();) {
        // Spans of one colour go out as one run, so that an SVG or PDF holds whole names.
        const SpanStyle style = span->style;
        const QColor runColour = theme.colourOf(style, colour);
        QString run;
        for (; span != spans.end() && theme.colourOf(span->style, colour) == runColour; ++span)
            run += span->text;
        const double width = textWidth(run, role);
        painter.setPen(runColour);
        drawRun(painter, at, run, font);
        if (style == SpanStyle::Changed)
            painter.drawLine(at + QPointF(0, 2.5), at + QPointF(width, 2.5));
        at.rx() += width;
    }
    return at.x();
}

QRectF badgeRect(QPointF rightCentre, const QString& text)
{
    const double width = text.size() == 1 ? badgeHeight : textWidth(text, TextRole::Detail) + 2 * metrics::badgePadding;
    return {rightCentre.x() - width, rightCentre.y() - badgeHeight / 2, width, badgeHeight};
}

void drawBadge(QPainter& painter, const QRectF& rect, const QString& text, const QColor& colour, const Theme& theme)
{
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    drawRounded(painter, rect, rect.height() / 2);
    const TextRole role = text.size() == 1 ? TextRole::Title : TextRole::Detail;
    drawPhrase(painter, {rect.center().x() - textWidth(text, role) / 2, rect.center().y() - 0.5}, text, role,
               theme.canvas, theme);
}

} // namespace twinscope
