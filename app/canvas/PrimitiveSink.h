// Lets a paint engine take text and rounded boxes whole, where QPainter would hand it glyphs and curves, and know
// which part of a scene they belong to.
#pragma once

#include "engine/diagram/Scene.h"

#include <QPaintEngine>
#include <QPainter>

namespace twinscope {

struct ScenePart {
    enum class Kind : std::uint8_t { Frame, FrameTitle, Box, Edge, StemLabel };

    const Scene& scene;
    Side side = Side::Left;
    Kind kind = Kind::Box;
    int index = 0; // Of the edge, or else of the box.
    int stem = 0;
};

// Places are in the painter's coordinates, and shapes have its pen and brush.
class PrimitiveSink {
public:
    virtual ~PrimitiveSink() = default;

    virtual void writeText(QPointF baseline, const QString& text, const QFont& font) = 0;
    virtual void writeRounded(const QRectF& rect, double radius) = 0;
    // Parts do not nest.
    virtual void beginPart(const ScenePart& part) = 0;
    virtual void endPart() = 0;
};

// All that is painted while it lives belongs to the part.
class PartScope {
public:
    PartScope(QPainter& painter, const ScenePart& part)
        : m_sink(dynamic_cast<PrimitiveSink*>(painter.paintEngine()))
    {
        if (m_sink)
            m_sink->beginPart(part);
    }
    ~PartScope()
    {
        if (m_sink)
            m_sink->endPart();
    }
    Q_DISABLE_COPY_MOVE(PartScope)

private:
    PrimitiveSink* m_sink;
};

inline void drawRun(QPainter& painter, QPointF baseline, const QString& text, const QFont& font)
{
    if (auto* sink = dynamic_cast<PrimitiveSink*>(painter.paintEngine())) {
        sink->writeText(baseline, text, font);
        return;
    }
    if (painter.font() != font)
        painter.setFont(font);
    painter.drawText(baseline, text);
}

inline void drawRounded(QPainter& painter, const QRectF& rect, double radius)
{
    auto* sink = dynamic_cast<PrimitiveSink*>(painter.paintEngine());
    sink ? sink->writeRounded(rect, radius) : painter.drawRoundedRect(rect, radius, radius);
}

} // namespace twinscope
