// The one painter: it draws a side of a Scene for the window and for every exported format alike.
#pragma once

#include "app/canvas/Spotlight.h"
#include "app/canvas/Theme.h"
#include "engine/diagram/BoxText.h"
#include "engine/diagram/Colouring.h"

#include <QHash>

class QPainter;
class QPainterPath;

namespace twinscope {

// Boxes on their way from where they were in the last scene.
struct Transition {
    FlatMap<NodeId, QRectF> starts;
    double progress = 1;
};

struct PaintState {
    const Theme* theme = &Theme::light();
    QRectF area;     // What must be covered, in the scene's coordinates.
    double zoom = 1; // Decides how much detail is drawn.
    int selected = -1;
    OpId selectedRow = OpId::None;
    int hovered = -1;
    const Spotlight* spotlight = nullptr;
    const Transition* transition = nullptr;
    std::stop_token stop;
    ColouringPtr colouring;
    bool isTransparent = false; // Nothing may then be hidden under the colour of the canvas.
};

class ScenePainter {
public:
    ScenePainter(ScenePtr scene, Side side);

    const ScenePtr& scene() const { return m_scene; }
    Side side() const { return m_side; }

    // The painter's transform must already map the scene's coordinates.
    void paint(QPainter& painter, const PaintState& state);

private:
    struct Words {
        BoxText text;
        std::vector<Phrase> stemLabels;
    };

    const Words& wordsOf(int box);
    QRectF rectOf(int box) const;
    bool isGhost(int box) const;
    std::optional<Mark> markOf(int box) const;
    std::optional<BoxLook> shadeOf(int box) const; // Empty unless the boxes are coloured by a figure.
    QColor edgeColour(const SceneEdge& edge) const;

    void paintFrame(int box);
    void paintFrameTitle(int box);
    void paintFrameNote(int box, double titleEnd);
    void paintEdges();
    QPainterPath pathAroundLabel(const SceneEdge& edge);
    void paintEdge(int index, const QColor& colour, double width);
    void paintDistantEdges(const std::vector<int>& edges);
    void paintDistantBox(int box);
    void paintBox(int box);
    void paintStemLabels(int index);

    ScenePtr m_scene;
    Side m_side;
    QHash<int, Words> m_words; // Of the boxes that were in view lately.
    QPainter* m_painter = nullptr;
    PaintState m_state;
};

} // namespace twinscope
