#include "app/canvas/Camera.h"

#include <algorithm>

namespace twinscope {
namespace {

constexpr double fitMargin = 24;
constexpr int glideMilliseconds = 180;

} // namespace

// The animation carries the centre as a rectangle's corner and the zoom as its width.
Camera::Camera()
{
    m_glide.setDuration(glideMilliseconds);
    m_glide.setEasingCurve(QEasingCurve::OutCubic);
    connect(&m_glide, &QVariantAnimation::valueChanged, this, [this](const QVariant& value) {
        if (isGliding())
            apply(value.toRectF().topLeft(), value.toRectF().width());
    });
}

QRectF Camera::viewIn(QSizeF viewport) const
{
    const QSizeF size = viewport / m_zoom;
    return {m_centre - QPointF(size.width(), size.height()) / 2, size};
}

void Camera::setLimits(const QRectF& scene, QSizeF viewport)
{
    m_scene = scene;
    m_viewport = viewport;
}

void Camera::moveTo(QPointF centre, double zoom)
{
    m_glide.stop();
    apply(centre, zoom);
}

void Camera::glideTo(QPointF centre, double zoom)
{
    m_glide.stop();
    m_glide.setStartValue(QRectF(m_centre, QSizeF(m_zoom, 1)));
    m_glide.setEndValue(QRectF(centre, QSizeF(zoom, 1)));
    m_glide.start();
}

void Camera::zoomBy(double factor, QPointF fixed)
{
    const double zoom = std::clamp(m_zoom * factor, std::min({zoomToFit(m_scene), m_zoom, 0.25}), maxZoom);
    moveTo(fixed + (m_centre - fixed) * (m_zoom / zoom), zoom);
}

double Camera::zoomToFit(const QRectF& rect) const
{
    const QSizeF room = (m_viewport - QSizeF(2 * fitMargin, 2 * fitMargin)).expandedTo({1, 1});
    return std::min({room.width() / std::max(rect.width(), 1.0), room.height() / std::max(rect.height(), 1.0), 1.0});
}

void Camera::apply(QPointF centre, double zoom)
{
    // The scene's edge may go almost to the far side of the view, but not out of it.
    const QSizeF slack = m_viewport / zoom * 0.45;
    m_centre = {std::clamp(centre.x(), m_scene.left() - slack.width(), m_scene.right() + slack.width()),
                std::clamp(centre.y(), m_scene.top() - slack.height(), m_scene.bottom() + slack.height())};
    m_zoom = zoom;
    emit moved();
}

} // namespace twinscope
