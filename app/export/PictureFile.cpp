#include "app/export/PictureFile.h"

#include "app/canvas/ShadeColour.h"
#include "app/canvas/Tooltip.h"
#include "app/export/SvgDevice.h"
#include "engine/base/WholeFile.h"
#include "engine/diagram/DotText.h"
#include "engine/diagram/Titles.h"

#include <QBuffer>
#include <QFileInfo>
#include <QPainter>
#include <QPdfWriter>

namespace twinscope {
namespace {

constexpr double sharpScale = 2;
constexpr double maxSharpPixels = 8e6;
constexpr double maxPixels = 64e6;
constexpr double maxImageSide = 32'000; // QPainter cannot draw on a larger one.
constexpr double minImageScale = 0.04;  // A box is then a pixel or two high.
constexpr double maxPageSide = 14'400;  // PDF's limit, in points.
constexpr int quickPngQuality = 80;     // Light compression: flat colours gain little from more.

QString scaledNote(QSizeF size, double scale, const char* format)
{
    return QObject::tr(
               "The picture is %1 by %2 points, too large for %3, so it was scaled to %4%. SVG has no such limit.")
        .arg(groupedNumber(qRound64(size.width())), groupedNumber(qRound64(size.height())), format,
             QString::number(std::min(scale * 100, 99.0), 'g', 2));
}

void paintOn(QPaintDevice& device, const Picture& picture, double scale)
{
    QPainter painter(&device);
    painter.scale(scale, scale);
    picture.paint(painter);
}

// Ids come from names, so that a style sheet or a script still finds a box after the model has changed elsewhere.
class SvgIds {
public:
    explicit SvgIds(bool tellsSides)
        : m_tellsSides(tellsSides)
    {
    }

    SvgGroup groupOf(const ScenePart& part)
    {
        constexpr std::array classes = {"frame", "title", "box", "edge", "shape"};
        const QString kind = classes.at(indexOf(part.kind));
        const SceneEdge* edge = part.kind == ScenePart::Kind::Edge ? &part.scene.edges[part.index] : nullptr;
        const QString name = edge ? nameOf(part, edge->from) + "--" + nameOf(part, edge->to) : nameOf(part, part.index);
        const char* side = !m_tellsSides ? "" : part.side == Side::Left ? "left-" : "right-";
        return {{{"id", unique(side + kind + '-' + name)}, {"class", kind}}, exportedTooltip(part)};
    }

private:
    static QString nameOf(const ScenePart& part, int box)
    {
        constexpr qsizetype longest = 80;
        QString name = toQString(fullName(*part.scene.outline, part.scene.boxes[box].node, part.side)).right(longest);
        for (QChar& letter : name)
            letter = letter.unicode() < 0x80 && (letter.isLetterOrNumber() || letter == u'_') ? letter : QChar(u'-');
        return name;
    }

    // No name has a dot left in it.
    QString unique(const QString& id)
    {
        const int count = ++m_counts[id];
        return count == 1 ? id : id + '.' + QString::number(count);
    }

    bool m_tellsSides;
    QHash<QString, int> m_counts;
};

Result<Encoded> encodeSvg(const Picture& picture)
{
    SvgIds ids(picture.panes.size() > 1);
    SvgDevice svg(picture.size(), {!picture.hasEditableText, std::bind_front(&SvgIds::groupOf, &ids)});
    paintOn(svg, picture, 1);
    return Encoded{svg.file()};
}

Result<Encoded> encodePdf(const Picture& picture)
{
    const QSizeF size = picture.size();
    const double scale = std::min(1.0, maxPageSide / std::max(size.width(), size.height()));
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&buffer);
    pdf.setCreator("Twinscope");
    pdf.setResolution(72);
    pdf.setPageSize(QPageSize((size * scale).expandedTo({3, 3}), QPageSize::Point, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    paintOn(pdf, picture, scale);
    return Encoded{buffer.data(), scale < 1 ? scaledNote(size, scale, "a PDF page") : QString()};
}

Result<Encoded> encodePng(const Picture& picture)
{
    const Result<Raster> raster = rasterOf(picture);
    if (!raster)
        return raster.error();
    QBuffer buffer;
    raster->image.save(&buffer, "png", quickPngQuality);
    return Encoded{buffer.data(), raster->note};
}

Result<Encoded> encodeDot(const Picture& picture)
{
    std::vector<DotPane> panes;
    for (const PicturePane& pane : picture.panes)
        panes.push_back({pane.scene, pane.side});
    const Theme& theme = *picture.theme;
    return Encoded{dotText(panes, {picture.isTransparent ? "transparent" : theme.canvas.name(), theme.text.name(),
                                   theme.edge.name(), theme.box.name(), theme.group.name(),
                                   [&](Mark mark) { return theme.colourOf(mark).name(); }, picture.colouring,
                                   [&](const Shade& shade) { return fillOf(shade, theme).name(); }, picture.hasLegend}),
                   picture.panes.front().crop.isNull()
                       ? QString()
                       : QObject::tr("DOT holds no positions, so this is the whole picture.")};
}

using Encoder = Result<Encoded> (*)(const Picture&);

Encoder encoderFor(const QString& path)
{
    const QHash<QString, Encoder> encoders{
        {"svg", encodeSvg}, {"pdf", encodePdf}, {"png", encodePng}, {"dot", encodeDot}};
    return encoders.value(QFileInfo(path).suffix().toLower());
}

Error unknownFormat(const QString& path)
{
    return Error{QObject::tr("Cannot export to %1: its name does not say which format to write.").arg(path),
                 QObject::tr("End it with .html for a page, or with .svg, .pdf, .png or .dot.")};
}

} // namespace

bool isWebPagePath(const QString& path)
{
    const QString suffix = QFileInfo(path).suffix().toLower();
    return suffix == "html" || suffix == "htm";
}

Status checkPicturePath(const QString& path)
{
    if (encoderFor(path) || isWebPagePath(path))
        return Done();
    return unknownFormat(path);
}

Result<Raster> rasterOf(const Picture& picture)
{
    const QSizeF size = picture.size();
    const double area = size.width() * size.height();
    const double wanted = area * sharpScale * sharpScale <= maxSharpPixels ? sharpScale : 1;
    const double scale =
        std::min({wanted, std::sqrt(maxPixels / area), maxImageSide / std::max(size.width(), size.height())});
    const QImage::Format format = picture.isTransparent ? QImage::Format_ARGB32_Premultiplied : QImage::Format_RGB32;
    QImage image = scale < minImageScale ? QImage() : QImage((size * scale).toSize(), format);
    if (image.isNull()) {
        return Error{QObject::tr("The picture is %1 by %2 points, which is too large for an image.")
                         .arg(groupedNumber(qRound64(size.width())), groupedNumber(qRound64(size.height()))),
                     QObject::tr("Export it as SVG, or export one scope.")};
    }
    image.fill(picture.isTransparent ? QColor(Qt::transparent) : picture.theme->canvas);
    paintOn(image, picture, scale);
    return Raster{image, scale < 1 ? scaledNote(size, scale, "an image") : QString()};
}

Result<QString> writeEncoded(const QString& path, const std::function<Result<Encoded>()>& encode,
                             const std::stop_token& stop)
{
    QString note;
    const Status saved = saveFile(path, [&](QSaveFile& file) -> Status {
        const Result<Encoded> encoded = encode();
        if (!encoded)
            return encoded.error();
        note = encoded->note;
        const std::string_view bytes(encoded->bytes.constData(), encoded->bytes.size());
        return writeWhole(file, {&bytes, 1}, path, stop);
    });
    if (!saved)
        return saved.error();
    return note;
}

Result<QString> writePicture(const Picture& picture, const QString& path)
{
    const Encoder encoder = encoderFor(path);
    if (!encoder)
        return unknownFormat(path);
    return writeEncoded(path, std::bind_front(encoder, std::cref(picture)), picture.stop);
}

} // namespace twinscope
