// A paint device that writes SVG. Qt's own repeats the whole state for every shape, which makes a large graph's file
// several times the size and too slow to write, and it rounds coordinates to six digits, which a long graph outgrows.
#pragma once

#include <QPaintDevice>
#include <QSizeF>

#include <memory>

namespace twinscope {

// It knows what a Picture uses: solid fills, solid or dashed lines, drawPhrase(), translation and a rectangular clip.
class SvgDevice : public QPaintDevice {
public:
    explicit SvgDevice(QSizeF size);
    ~SvgDevice() override;

    QPaintEngine* paintEngine() const override;
    // Complete once the painter has ended.
    QByteArray bytes() const;

protected:
    int metric(PaintDeviceMetric metric) const override;

private:
    class Engine;

    QSizeF m_size;
    std::unique_ptr<Engine> m_engine;
};

} // namespace twinscope
