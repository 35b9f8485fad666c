// A paint device that writes SVG. Qt's own repeats the whole state for every shape, which makes a large graph's file
// several times the size and too slow to write, and it rounds coordinates to six digits, which a long graph outgrows.
#pragma once

#include "app/canvas/PrimitiveSink.h"

#include <QPaintDevice>
#include <QSizeF>

#include <functional>
#include <memory>

namespace twinscope {

// The element around the shapes of a box or an edge.
struct SvgGroup {
    std::vector<std::pair<const char*, QString>> attributes;
    QString tooltip;
    QRectF ring; // Unless it is null, an unstyled rectangle of the class "ring", for a style sheet to show.
};

struct SvgOptions {
    // Letters are then shapes, which need no font, and the text lies on them unseen, to be searched and copied.
    // Otherwise the text is stretched to the width that it has in our font.
    bool outlinesText = false;
    std::function<SvgGroup(const ScenePart&)> groupOf;
};

// It knows what a Picture uses: plain fills, solid or dashed lines, drawPhrase(), translation and a rectangular clip.
class SvgDevice : public QPaintDevice {
public:
    SvgDevice(QSizeF size, SvgOptions options);
    ~SvgDevice() override;

    QPaintEngine* paintEngine() const override;
    // Both are complete once the painter has ended. The first is what goes inside an svg element.
    QByteArray elements() const;
    QByteArray file() const;

protected:
    int metric(PaintDeviceMetric metric) const override;

private:
    class Engine;

    QSizeF m_size;
    std::unique_ptr<Engine> m_engine;
};

} // namespace twinscope
