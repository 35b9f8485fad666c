// One side of the picture: a header that names the file, above a canvas with its minimap.
#pragma once

#include "app/canvas/Minimap.h"
#include "app/panels/ElidedLabel.h"

class QComboBox;

namespace twinscope {

class Pane : public QWidget {
    Q_OBJECT

public:
    explicit Pane(Side side);

    Canvas& canvas() const { return *m_canvas; }
    Minimap& minimap() const { return *m_minimap; }
    void describe(const Document& document);
    // Names the scope whose title has scrolled out at the top.
    void showWhereabouts();

signals:
    void graphChosen(int index);

private:
    QString m_fileTitle;
    ElidedLabel* m_title;
    QComboBox* m_graphs;
    QLabel* m_count;
    Canvas* m_canvas;
    Minimap* m_minimap;
};

} // namespace twinscope
