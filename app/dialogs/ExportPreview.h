// Shows what an export will look like, small.
#pragma once

#include "app/export/Picture.h"
#include "app/state/JobSlot.h"

#include <QWidget>

class QLabel;

namespace twinscope {

class ExportPreview : public QWidget {
public:
    ExportPreview();

    // `draw` runs in the background, and gives no picture if that would take too long. `remark` follows its size.
    void preview(const std::function<std::optional<Picture>(const std::stop_token&)>& draw, const QString& remark);

private:
    QLabel* m_image;
    QLabel* m_caption;
    JobSlot m_job;
};

} // namespace twinscope
