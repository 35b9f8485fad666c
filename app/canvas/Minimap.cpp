#include "app/canvas/Minimap.h"

#include <QMouseEvent>
#include <QPainter>

namespace twinscope {
namespace {

constexpr QSizeF largestMap(120, 160);
constexpr QSizeF smallestMap(44, 44); // A ribbon is stretched to this, or it would be a hairline.
constexpr int mapPadding = 6;
constexpr int mapMargin = 10;
constexpr std::size_t maxPlainBoxes = 6000; // More than the map has room to tell apart.

QRectF atLeast(const QRectF& rect, double size)
{
    const double dx = std::max(0.0, size - rect.width()) / 2;
    const double dy = std::max(0.0, size - rect.height()) / 2;
    return rect.adjusted(-dx, -dy, dx, dy);
}

} // namespace

Minimap::Minimap(Canvas* canvas)
    : QWidget(canvas)
    , m_canvas(canvas)
{
    setAccessibleName(tr("Minimap"));
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_NoMousePropagation);
    connect(canvas, &Canvas::resized, this, &Minimap::follow);
    hide();
}

void Minimap::setWanted(bool isWanted)
{
    m_isWanted = isWanted;
    follow();
}

void Minimap::refresh(const Theme& theme)
{
    m_theme = &theme;
    m_picture = {};
    disconnect(m_cameraConnection);
    if (const Scene* scene = m_canvas->scene()) {
        m_cameraConnection = connect(&m_canvas->camera(), &Camera::moved, this, &Minimap::follow);
        const QSizeF map = scene->bounds().size().scaled(largestMap, Qt::KeepAspectRatio).expandedTo(smallestMap);
        resize(map.toSize() + QSize(2 * mapPadding, 2 * mapPadding));
    }
    follow();
}

void Minimap::follow()
{
    const Scene* scene = m_canvas->scene();
    setVisible(m_isWanted && scene && !scene->bounds().isEmpty() && !m_canvas->view().contains(scene->bounds()));
    move(m_canvas->width() - width() - mapMargin, m_canvas->height() - height() - mapMargin);
    update();
}

QTransform Minimap::fromScene() const
{
    const QRectF bounds = m_canvas->scene()->bounds();
    return QTransform::fromTranslate(mapPadding, mapPadding)
        .scale((width() - 2 * mapPadding) / bounds.width(), (height() - 2 * mapPadding) / bounds.height());
}

void Minimap::drawScene()
{
    const Scene& scene = *m_canvas->scene();
    m_picture = QImage(size() * devicePixelRatioF(), QImage::Format_ARGB32_Premultiplied);
    m_picture.setDevicePixelRatio(devicePixelRatioF());
    m_picture.fill(Qt::transparent);
    QPainter painter(&m_picture);
    const QTransform transform = fromScene();
    const std::size_t stride = scene.boxes.size() / maxPlainBoxes + 1;
    for (std::size_t at = 1; at < scene.boxes.size(); at += stride) {
        const SceneBox& box = scene.boxes[at];
        painter.fillRect(atLeast(transform.mapRect(box.rect), 1),
                         box.isOpen ? blend(m_theme->frame, m_theme->group, 0.7) : m_theme->boxBorder);
    }
    QPoint last(-1, -1);
    for (int box = 1; box < std::ssize(scene.boxes); ++box) {
        const MarkCounts& marks = scene.nodeOf(box).marks;
        if (scene.boxes[box].isOpen || !marks.any())
            continue;
        const QRectF spot = atLeast(transform.mapRect(scene.boxes[box].rect), 3);
        std::optional<Mark> mark = gravestMark(marks, m_canvas->side());
        mark = mark ? mark : gravestMark(marks, opposite(m_canvas->side())).value_or(Mark::Info);
        if (std::exchange(last, spot.center().toPoint()) != spot.center().toPoint())
            painter.fillRect(spot, m_theme->colourOf(*mark));
    }
}

void Minimap::paintEvent(QPaintEvent* /*event*/)
{
    if (m_picture.isNull() || m_picture.devicePixelRatio() != devicePixelRatioF())
        drawScene();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(m_theme->rule);
    painter.setBrush(m_theme->canvas);
    const QRectF frame = QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5);
    painter.drawRoundedRect(frame, 6, 6);
    painter.drawImage(0, 0, m_picture);
    QColor tint = m_theme->accent;
    tint.setAlpha(28);
    painter.setPen(m_theme->accent);
    painter.setBrush(tint);
    painter.drawRoundedRect(atLeast(fromScene().mapRect(m_canvas->view()), 4) & frame.adjusted(2, 2, -2, -2), 2, 2);
}

void Minimap::mousePressEvent(QMouseEvent* event)
{
    mouseMoveEvent(event);
}

void Minimap::mouseMoveEvent(QMouseEvent* event)
{
    if (event->buttons().testFlag(Qt::LeftButton))
        m_canvas->camera().moveTo(fromScene().inverted().map(event->position()), m_canvas->camera().zoom());
}

} // namespace twinscope
