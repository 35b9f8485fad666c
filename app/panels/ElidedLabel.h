// A line of plain text that gives up its middle rather than widen the window.
#pragma once

#include <QLabel>

namespace twinscope {

class ElidedLabel : public QLabel {
public:
    ElidedLabel();

    QSize minimumSizeHint() const override { return {0, QLabel::minimumSizeHint().height()}; }

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace twinscope
