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

QLabel* headingLabel(const QString& text)
{
    auto* label = new QLabel(text);
    label->setProperty("heading", true);
    label->setIndent(0);
    return label;
}

} // namespace twinscope
