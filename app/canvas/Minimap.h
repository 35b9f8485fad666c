// A small copy of the whole scene in a canvas's corner, with its marks and the part that is in view.
#pragma once

#include "app/canvas/Canvas.h"

namespace twinscope {

class Minimap : public QWidget {
    Q_OBJECT

public:
    explicit Minimap(Canvas* canvas);

    // It is shown only while the scene does not fit in the view.
    void setWanted(bool isWanted);
    // After the canvas has a new scene, camera or theme.
    void refresh(const Theme& theme);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    void follow();
    QTransform fromScene() const;
    void drawScene();

    Canvas* m_canvas;
    const Theme* m_theme = &Theme::light();
    QMetaObject::Connection m_cameraConnection;
    QImage m_picture;
    bool m_isWanted = true;
};

} // namespace twinscope
