#include "app/dialogs/ExportPreview.h"

#include "app/panels/PlainWidgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QScrollArea>

namespace twinscope {
namespace {

constexpr QSize previewSize(520, 440);
constexpr double leastPreviewScale = 0.5; // A larger picture scrolls, since its words could not be made out.
constexpr QSize largestPreview(2400, 2400);
constexpr int chequerSize = 8;

struct Thumbnail {
    QImage image;
    QString caption;
};

Thumbnail thumbnailOf(const Picture& picture, double density)
{
    const QSizeF size = picture.size();
    const double fitting = std::min({previewSize.width() / size.width(), previewSize.height() / size.height(), 1.0});
    const double scale = std::max(fitting, leastPreviewScale);
    // Thin lines and small letters look better when they are drawn large and then shrunk.
    const double oversampling = std::max(2.0, density);
    QImage image(((size * scale).boundedTo(largestPreview) * oversampling).toSize(), QImage::Format_RGB32);
    image.fill(picture.theme->canvas);
    QPainter painter(&image);
    const int square = qRound(chequerSize * oversampling);
    for (int row = 0; picture.isTransparent && row * square < image.height(); ++row) {
        for (int column = row % 2; column * square < image.width(); column += 2)
            painter.fillRect(column * square, row * square, square, square,
                             blend(picture.theme->canvas, picture.theme->rule, 0.5));
    }
    painter.scale(scale * oversampling, scale * oversampling);
    picture.paint(painter);
    painter.end();
    image = image.scaled(image.size() * (density / oversampling), Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    image.setDevicePixelRatio(density);
    const bool isCut = size.width() * scale > largestPreview.width() || size.height() * scale > largestPreview.height();
    return {image, (isCut ? QObject::tr("A corner of %1 by %2 points.") : QObject::tr("%1 by %2 points."))
                       .arg(groupedNumber(qRound64(size.width())), groupedNumber(qRound64(size.height())))};
}

} // namespace

ExportPreview::ExportPreview()
    : m_image(new QLabel)
    , m_caption(wrappedLabel())
{
    m_job.setParent(this); // The window counts it among its work.
    m_image->setAccessibleName(tr("Preview"));
    m_image->setAlignment(Qt::AlignCenter);
    auto* scrolled = new QScrollArea;
    scrolled->setWidget(m_image);
    scrolled->setWidgetResizable(true);
    scrolled->setMinimumSize(previewSize + QSize(16, 16));
    m_caption->setAccessibleName(tr("About the preview"));
    m_caption->setProperty("muted", true);
    m_caption->setAlignment(Qt::AlignTop);
    m_caption->setFixedHeight(2 * fontMetrics().lineSpacing() + 4);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(scrolled, 1);
    column->addWidget(m_caption);
    connect(&m_job, &JobSlot::ranOutOfMemory, this,
            [this] { m_image->setText(tr("There is no memory for a preview.")); });
}

void ExportPreview::preview(const std::function<std::optional<Picture>(const std::stop_token&)>& draw,
                            const QString& remark)
{
    const auto work = [draw, density = devicePixelRatioF()](const std::stop_token& stop) {
        const std::optional<Picture> picture = draw(stop);
        return picture ? thumbnailOf(*picture, density) : Thumbnail();
    };
    m_caption->setText(tr("Drawing…"));
    m_job.start(work, [this, remark](const Thumbnail& thumbnail) {
        if (thumbnail.image.isNull())
            m_image->setText(tr("This picture has too many boxes for a preview."));
        else
            m_image->setPixmap(QPixmap::fromImage(thumbnail.image));
        m_caption->setText(QString(thumbnail.caption + ' ' + remark).trimmed());
    });
}

} // namespace twinscope
