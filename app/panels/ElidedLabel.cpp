#include "app/panels/ElidedLabel.h"

#include <QPainter>

namespace twinscope {

ElidedLabel::ElidedLabel()
{
    setTextFormat(Qt::PlainText);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/)
{
    QPainter(this).drawText(contentsRect(), static_cast<int>(alignment()),
                            fontMetrics().elidedText(text(), Qt::ElideMiddle, contentsRect().width()));
}

} // namespace twinscope
