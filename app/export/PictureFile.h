// Writes a Picture as SVG, PDF, PNG or DOT.
#pragma once

#include "app/export/Picture.h"

#include <QImage>

namespace twinscope {

// Both go by the suffix, in any letter case. The second is an error unless it is a web page's or a picture's.
bool isWebPagePath(const QString& path);
Status checkPicturePath(const QString& path);

struct Raster {
    QImage image;
    QString note; // Says so if the picture had to be scaled down.
};

// Twice the size where that stays small, for dense screens and print. Too large a picture is an error.
Result<Raster> rasterOf(const Picture& picture);

struct Encoded {
    QByteArray bytes;
    QString note; // For the user. It may be empty.
};

// Both leave a whole file or none, and after a stop none. They return the note.
Result<QString> writeEncoded(const QString& path, const std::function<Result<Encoded>()>& encode,
                             const std::stop_token& stop);
Result<QString> writePicture(const Picture& picture, const QString& path);

} // namespace twinscope
