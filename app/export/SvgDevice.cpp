#include "app/export/SvgDevice.h"

#include "app/canvas/Typeface.h"
#include "app/export/SvgText.h"

#include <QPainterPath>

#include <span>

namespace twinscope {

class SvgDevice::Engine final : public QPaintEngine, public PrimitiveSink {
public:
    explicit Engine(SvgOptions options)
        : QPaintEngine(AllFeatures)
        , m_options(std::move(options))
    {
    }

    const std::string& elements() const { return m_out; }
    Type type() const override { return User; }
    bool begin(QPaintDevice* /*device*/) override { return true; }

    bool end() override
    {
        endClip();
        if (!m_lettering.definitions().empty())
            m_out.insert(0, "<defs>\n" + m_lettering.definitions() + "</defs>\n");
        return true;
    }

    // The painter is asked for its state as each shape is written.
    void updateState(const QPaintEngineState& /*changed*/) override {}

    void drawPath(const QPainterPath& path) override
    {
        followClip();
        m_out += R"(<path d=")" + svgPath(path, origin()) + '"';
        endShape();
    }

    using QPaintEngine::drawPolygon;
    void drawPolygon(const QPointF* points, int count, PolygonDrawMode mode) override
    {
        QPainterPath path;
        path.addPolygon(QList<QPointF>(points, points + count));
        if (mode != PolylineMode)
            path.closeSubpath();
        drawPath(path);
    }

    using QPaintEngine::drawRects;
    void drawRects(const QRectF* rects, int count) override
    {
        for (const QRectF& rect : std::span(rects, count))
            writeRounded(rect, 0);
    }

    void drawPixmap(const QRectF& /*target*/, const QPixmap& /*pixmap*/, const QRectF& /*source*/) override
    {
        Q_UNREACHABLE();
    }

    void writeRounded(const QRectF& rect, double radius) override
    {
        followClip();
        beginRect(rect);
        if (radius > 0)
            attribute("rx", radius);
        endShape();
    }

    void writeText(QPointF baseline, const QString& text, const QFont& font) override
    {
        followClip();
        const auto place = [&] {
            attribute("x", baseline.x() + origin().x());
            attribute("y", baseline.y() + origin().y());
        };
        const std::string outlines = m_options.outlinesText ? m_lettering.idOf(text, font) : std::string();
        if (!outlines.empty()) {
            m_out += R"(<use xlink:href="#)" + outlines + '"';
            place();
            attribute("fill", painter()->pen().color());
            m_out += "/>";
        }
        m_out += "<text";
        place();
        attribute("font-size", font.pixelSize());
        if (font.weight() != QFont::Normal)
            attribute("font-weight", font.weight());
        attribute("fill", painter()->pen().color());
        attribute("textLength", textWidth(text, roleOf(font)));
        m_out += outlines.empty() ? R"( lengthAdjust="spacingAndGlyphs")" : R"( fill-opacity="0")";
        m_out += '>' + text.toHtmlEscaped().toStdString() + "</text>\n";
    }

    void beginPart(const ScenePart& part) override
    {
        followClip();
        m_isInPart = true;
        const SvgGroup group = m_options.groupOf(part);
        m_out += "<g";
        for (const auto& [name, value] : group.attributes)
            m_out.append(" ").append(name).append("=\"").append(value.toHtmlEscaped().toStdString()).append("\"");
        m_out += '>';
        if (!group.tooltip.isEmpty())
            m_out += "<title>" + group.tooltip.toHtmlEscaped().toStdString() + "</title>\n";
        if (!group.ring.isNull()) {
            beginRect(group.ring);
            m_out += R"( rx="10" class="ring"/>)";
        }
    }

    void endPart() override
    {
        m_isInPart = false;
        m_out += "</g>\n";
    }

private:
    QPointF origin() const { return painter()->transform().map(QPointF()); }

    void attribute(const char* name, double value, int decimals = 1)
    {
        m_out.append(" ").append(name).append("=\"").append(svgNumber(value, decimals)).append("\"");
    }

    void attribute(const char* name, const QColor& colour)
    {
        std::string& text = m_colours[colour.rgb()];
        if (text.empty())
            text = colour.name().toStdString();
        m_out.append(" ").append(name).append("=\"").append(text).append("\"");
    }

    void beginRect(const QRectF& rect)
    {
        m_out += "<rect";
        attribute("x", rect.x() + origin().x());
        attribute("y", rect.y() + origin().y());
        attribute("width", rect.width());
        attribute("height", rect.height());
    }

    void endShape()
    {
        const QPen pen = painter()->pen();
        if (painter()->brush().style() == Qt::NoBrush)
            m_out += R"( fill="none")";
        else
            attribute("fill", painter()->brush().color());
        if (const QColor fill = painter()->brush().color(); fill.alpha() < 255)
            attribute("fill-opacity", fill.alphaF(), 2);
        if (pen.style() != Qt::NoPen)
            attribute("stroke", pen.color());
        if (pen.style() != Qt::NoPen && pen.color().alpha() < 255)
            attribute("stroke-opacity", pen.color().alphaF(), 2);
        if (pen.style() != Qt::NoPen && pen.widthF() > 1)
            attribute("stroke-width", pen.widthF());
        if (const QList<qreal> dashes = pen.dashPattern(); dashes.size() >= 2)
            m_out += R"( stroke-dasharray=")" + svgNumber(dashes[0]) + ' ' + svgNumber(dashes[1]) + '"';
        m_out += "/>\n";
    }

    void followClip()
    {
        if (m_isInPart)
            return;
        const QRectF clip = painter()->hasClipping() ? painter()->clipBoundingRect() : QRectF();
        if (clip.translated(clip.isNull() ? QPointF() : origin()) == m_clip)
            return;
        endClip();
        if (clip.isNull())
            return;
        m_clip = clip.translated(origin());
        const std::string id = "clip" + std::to_string(++m_clipCount);
        m_out += R"(<clipPath id=")" + id + R"(">)";
        beginRect(clip);
        m_out += R"(/></clipPath><g clip-path="url(#)" + id + ")\">\n";
    }

    void endClip()
    {
        if (!std::exchange(m_clip, {}).isNull())
            m_out += "</g>\n";
    }

    SvgOptions m_options;
    SvgLettering m_lettering;
    std::string m_out;
    bool m_isInPart = false;
    QHash<QRgb, std::string> m_colours;
    int m_clipCount = 0;
    QRectF m_clip;
};

SvgDevice::SvgDevice(QSizeF size, SvgOptions options)
    : m_size(size)
    , m_engine(std::make_unique<Engine>(std::move(options)))
{
}

SvgDevice::~SvgDevice() = default;

QPaintEngine* SvgDevice::paintEngine() const
{
    return m_engine.get();
}

QByteArray SvgDevice::elements() const
{
    return QByteArray::fromStdString(m_engine->elements());
}

QByteArray SvgDevice::file() const
{
    const QString head =
        R"(<?xml version="1.0" encoding="UTF-8"?>)"
        "\n"
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="%1" height="%2" viewBox="0 0 %1 %2" )"
        R"(xmlns:xlink="http://www.w3.org/1999/xlink" xml:space="preserve" font-family="%3, sans-serif" )"
        R"(style="font-kerning:none;font-variant-ligatures:none">)"
        "\n";
    return head.arg(toQString(svgNumber(m_size.width())), toQString(svgNumber(m_size.height())), QString(fontFamily))
               .toUtf8() +
           elements() + "</svg>\n";
}

int SvgDevice::metric(PaintDeviceMetric metric) const
{
    constexpr int dotsPerInch = 96;
    switch (metric) {
    case PdmWidth:
        return m_size.toSize().width();
    case PdmHeight:
        return m_size.toSize().height();
    case PdmDevicePixelRatio:
        return 1;
    case PdmDevicePixelRatioScaled:
        return static_cast<int>(devicePixelRatioFScale());
    default:
        return dotsPerInch;
    }
}

} // namespace twinscope
