// The key under an exported picture. It lists only what the picture uses.
#pragma once

#include "app/export/Picture.h"

namespace twinscope {

class Legend {
public:
    Legend(const Picture& picture, double width);

    double height() const { return m_height; }
    void paint(QPainter& painter, double top) const;

private:
    struct Entry {
        enum class Sample : std::uint8_t { Box, Band, Badge, Text, DashedLine, Ghost, Heading };

        Sample sample = Sample::Box;
        QColor colour;
        QString sign;
        QString meaning;
        BoxLook look; // Of a Box.
        QPointF position;
    };

    void gather(const Picture& picture);
    void paintSample(QPainter& painter, const Entry& entry, QPointF start) const;

    const Theme& m_theme;
    std::vector<Entry> m_entries;
    double m_width;
    double m_height = 0;
};

} // namespace twinscope
