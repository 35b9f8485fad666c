// Writes a Picture as SVG, PDF, PNG or DOT.
#pragma once

#include "app/export/Picture.h"

#include <QImage>

namespace twinscope {

// An error unless the path ends in one of the four suffixes, in any letter case.
Status checkPicturePath(const QString& path);

struct Raster {
    QImage image;
    QString note; // Says so if the picture had to be scaled down.
};

// Twice the size where that stays small, for dense screens and print. Too large a picture is an error.
Result<Raster> rasterOf(const Picture& picture);

// Leaves a whole file or none, and after a stop none. Returns a note for the user, which may be empty.
Result<QString> writePicture(const Picture& picture, const QString& path);

} // namespace twinscope
