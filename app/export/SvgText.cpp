#include "app/export/SvgText.h"

#include "app/canvas/Typeface.h"

#include <QFontMetrics>

#include <cmath>

namespace twinscope {

std::string svgNumber(double value, int decimals)
{
    long long unit = std::llround(std::pow(10, decimals));
    long long rest = std::llround(std::abs(value) * static_cast<double>(unit));
    std::string text = (value < 0 && rest > 0 ? "-" : "") + std::to_string(rest / unit);
    if (rest % unit != 0)
        text += '.';
    while ((rest %= unit) != 0)
        text += static_cast<char>('0' + rest / (unit /= 10));
    return text;
}

std::string svgPath(const QPainterPath& path, QPointF shift, int decimals)
{
    std::string text;
    for (int at = 0; at < path.elementCount(); ++at) {
        const QPainterPath::Element element = path.elementAt(at);
        text += element.isMoveTo() ? 'M' : element.isLineTo() ? 'L' : element.isCurveTo() ? 'C' : ' ';
        text += svgNumber(element.x + shift.x(), decimals) + ' ' + svgNumber(element.y + shift.y(), decimals);
    }
    return text;
}

std::string SvgLettering::idOfLetter(QChar letter, const QFont& font)
{
    const Key key(letter, font.pixelSize());
    if (const auto known = m_letters.constFind(key); known != m_letters.constEnd())
        return *known;
    QPainterPath outline;
    // Letters that join, combine or run leftwards make no sense one by one.
    const bool standsAlone = letter.script() <= QChar::Script_Cyrillic && !letter.isMark() && !letter.isSurrogate();
    if (standsAlone && QFontMetrics(font).inFont(letter))
        outline.addText({}, font, letter);
    const std::string id = outline.isEmpty() ? std::string() : 'g' + std::to_string(m_letters.size());
    if (!id.empty())
        m_definitions += R"(<path id=")" + id + R"(" d=")" + svgPath(outline, {}, 2) + "\"/>\n";
    return m_letters[key] = id;
}

std::string SvgLettering::idOf(const QString& text, const QFont& font)
{
    const Key key(text, font.pixelSize());
    if (const auto known = m_texts.constFind(key); known != m_texts.constEnd())
        return *known;
    std::string letters;
    double x = 0;
    for (const QChar letter : text) {
        if (!letter.isSpace()) {
            const std::string id = idOfLetter(letter, font);
            if (id.empty())
                return m_texts[key] = id;
            letters += R"(<use xlink:href="#)" + id + R"(" x=")" + svgNumber(x, 2) + R"("/>)";
        }
        x += textWidth(letter, roleOf(font));
    }
    const std::string id = 't' + std::to_string(m_texts.size());
    m_definitions += R"(<g id=")" + id + R"(">)" + letters + "</g>\n";
    return m_texts[key] = id;
}

} // namespace twinscope
