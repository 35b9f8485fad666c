// What part of a scene is in view. Panes that share a layout share a camera.
#pragma once

#include <QObject>
#include <QRectF>
#include <QVariantAnimation>

namespace twinscope {

class Camera : public QObject {
    Q_OBJECT

public:
    static constexpr double maxZoom = 4;
    static constexpr double readableZoom = 0.8;

    Camera();

    QPointF centre() const { return m_centre; }
    double zoom() const { return m_zoom; }
    bool isGliding() const { return m_glide.state() == QAbstractAnimation::Running; }
    QRectF viewIn(QSizeF viewport) const;

    // The camera stays over the scene, and zooms out no further than is needed to show it all.
    void setLimits(const QRectF& scene, QSizeF viewport);
    void moveTo(QPointF centre, double zoom);
    void glideTo(QPointF centre, double zoom);
    // `fixed` is the point of the scene that stays where it is.
    void zoomBy(double factor, QPointF fixed);
    double zoomToFit(const QRectF& rect) const;

signals:
    void moved();

private:
    void apply(QPointF centre, double zoom);

    QRectF m_scene;
    QSizeF m_viewport;
    QPointF m_centre;
    double m_zoom = 1;
    QVariantAnimation m_glide;
};

} // namespace twinscope
