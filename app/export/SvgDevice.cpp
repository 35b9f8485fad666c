#include "app/export/SvgDevice.h"

#include "app/canvas/Typeface.h"

#include <QPaintEngine>
#include <QPainterPath>

#include <charconv>

namespace twinscope {

class SvgDevice::Engine final : public QPaintEngine, public TextSink {
public:
    explicit Engine(QSizeF size)
        : QPaintEngine(AllFeatures)
        , m_size(size)
    {
    }

    const QByteArray& bytes() const { return m_out; }
    Type type() const override { return User; }

    bool begin(QPaintDevice* /*device*/) override
    {
        m_out = R"(<?xml version="1.0" encoding="UTF-8"?>)"
                "\n"
                R"(<svg xmlns="http://www.w3.org/2000/svg")";
        attribute("width", m_size.width());
        attribute("height", m_size.height());
        m_out += R"( viewBox="0 0 )";
        pair(m_size.width(), m_size.height());
        m_out += R"(" xml:space="preserve" font-family=")" + QByteArray(fontFamily) +
                 R"(, sans-serif" style="font-kerning:none;)"
                 R"(font-variant-ligatures:none">)"
                 "\n";
        return true;
    }

    bool end() override
    {
        endClip();
        m_out += "</svg>\n";
        return true;
    }

    void updateState(const QPaintEngineState& changed) override
    {
        if (changed.state().testFlag(DirtyTransform))
            m_origin = changed.transform().map(QPointF());
        if (!changed.state().testAnyFlags(DirtyClipPath | DirtyClipRegion | DirtyClipEnabled))
            return;
        endClip();
        if (painter()->hasClipping())
            beginClip(painter()->clipBoundingRect());
    }

    void drawPath(const QPainterPath& path) override
    {
        m_out += R"(<path d=")";
        for (int at = 0; at < path.elementCount(); ++at) {
            const QPainterPath::Element element = path.elementAt(at);
            m_out += element.isMoveTo() ? 'M' : element.isLineTo() ? 'L' : element.isCurveTo() ? 'C' : ' ';
            pair(element.x + m_origin.x(), element.y + m_origin.y());
        }
        m_out += '"';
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
        for (const QRectF& rect : std::span(rects, count)) {
            beginRect(rect);
            endShape();
        }
    }

    void drawPixmap(const QRectF& /*target*/, const QPixmap& /*pixmap*/, const QRectF& /*source*/) override
    {
        Q_UNREACHABLE();
    }

    void writeText(QPointF baseline, const QString& text, const QFont& font, const QColor& colour) override
    {
        m_out += "<text";
        attribute("x", baseline.x());
        attribute("y", baseline.y());
        attribute("font-size", font.pixelSize());
        if (font.weight() != QFont::Normal)
            attribute("font-weight", font.weight());
        attribute("fill", colour);
        m_out += '>' + text.toHtmlEscaped().toUtf8() + "</text>\n";
    }

private:
    void number(double value)
    {
        std::array<char, 32> digits{};
        const char* end =
            std::to_chars(digits.begin(), digits.end(), std::round(value * 10) / 10, std::chars_format::fixed).ptr;
        m_out.append(digits.data(), end - digits.data());
    }

    void pair(double x, double y)
    {
        number(x);
        m_out += ' ';
        number(y);
    }

    void attribute(const char* name, double value)
    {
        m_out.append(' ').append(name).append("=\"");
        number(value);
        m_out += '"';
    }

    void attribute(const char* name, const QColor& colour)
    {
        QByteArray& text = m_colours[colour.rgb()];
        if (text.isEmpty())
            text = colour.name().toLatin1();
        m_out.append(' ').append(name).append("=\"").append(text).append('"');
    }

    void beginRect(const QRectF& rect)
    {
        m_out += "<rect";
        attribute("x", rect.x() + m_origin.x());
        attribute("y", rect.y() + m_origin.y());
        attribute("width", rect.width());
        attribute("height", rect.height());
    }

    void endShape()
    {
        const QPen pen = state->pen();
        if (state->brush().style() == Qt::NoBrush)
            m_out += R"( fill="none")";
        else
            attribute("fill", state->brush().color());
        if (pen.style() != Qt::NoPen)
            attribute("stroke", pen.color());
        if (pen.style() != Qt::NoPen && pen.style() != Qt::SolidLine)
            m_out += R"( stroke-dasharray="4 3")";
        m_out += "/>\n";
    }

    void beginClip(const QRectF& rect)
    {
        const QByteArray id = "clip" + QByteArray::number(++m_clipCount);
        m_out += R"(<clipPath id=")" + id + R"(">)";
        beginRect(rect);
        m_out += R"(/></clipPath><g clip-path="url(#)" + id + ")\">\n";
        m_isClipped = true;
    }

    void endClip()
    {
        if (std::exchange(m_isClipped, false))
            m_out += "</g>\n";
    }

    QSizeF m_size;
    QByteArray m_out;
    QPointF m_origin;
    QHash<QRgb, QByteArray> m_colours;
    int m_clipCount = 0;
    bool m_isClipped = false;
};

SvgDevice::SvgDevice(QSizeF size)
    : m_size(size)
    , m_engine(std::make_unique<Engine>(size))
{
}

SvgDevice::~SvgDevice() = default;

QPaintEngine* SvgDevice::paintEngine() const
{
    return m_engine.get();
}

QByteArray SvgDevice::bytes() const
{
    return m_engine->bytes();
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
