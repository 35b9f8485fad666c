// Numbers, paths and the outlines of letters, as SVG spells them.
#pragma once

#include <QFont>
#include <QHash>
#include <QPainterPath>

#include <string>

namespace twinscope {

// With at most that many decimals, and no zeros at their end.
std::string svgNumber(double value, int decimals = 1);
std::string svgPath(const QPainterPath& path, QPointF shift, int decimals = 1);

// Each letter is defined once, and so is each text, as a row of its letters.
class SvgLettering {
public:
    // Of the text's definition, which starts at the origin on its baseline. Empty if it is best left to the reader's
    // fonts.
    std::string idOf(const QString& text, const QFont& font);
    const std::string& definitions() const { return m_definitions; }

private:
    using Key = std::pair<QString, int>; // With the font's size, which tells our fonts apart.

    std::string idOfLetter(QChar letter, const QFont& font);

    QHash<Key, std::string> m_letters;
    QHash<Key, std::string> m_texts;
    std::string m_definitions;
};

} // namespace twinscope
