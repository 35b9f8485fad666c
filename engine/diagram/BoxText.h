// The words in a box. They are made when needed, to measure and to paint, so a scene of a million boxes holds none.
#pragma once

#include "engine/diagram/Scene.h"

namespace twinscope {

inline constexpr qsizetype maxTitleLength = 36;

struct Badge {
    Mark mark = Mark::Info;
    QString text; // Its sign, and for a group the count.
};

struct BoxLine {
    enum class Kind : std::uint8_t { Value, Note, StubIn, StubOut };

    Kind kind = Kind::Note;
    Phrase name;
    Phrase value;
    OpId op = OpId::None;     // The constant or variable of a Value line.
    std::optional<Mark> mark; // Its own.
};

enum class BoxStyle : std::uint8_t { Op, Plumbing, Terminal, Group, Section };

// All empty for a ghost.
struct BoxText {
    BoxStyle style = BoxStyle::Op;
    Phrase title;
    Phrase subtitle;
    std::vector<Phrase> notes; // Further lines like the subtitle.
    std::vector<Badge> badges; // A group's. They stand beside the subtitle.
    std::optional<Mark> mark;  // An op's own, which colours the box, or failing that one of its rows'.
    bool markIsOwn = false;
    OpCategory category = OpCategory::Other;
    std::vector<BoxLine> lines;
    // A band is drawn as these, one after the other, and they have its lines. The rest sums them up.
    std::vector<BoxText> steps;
    OpId op = OpId::None; // Of a step.

    bool hasSubtitle() const { return !subtitle.isEmpty() || !badges.empty(); }
    // Of the title, the subtitle and the notes.
    double headHeight() const;
    double height() const;
};

BoxText boxText(const Scene& scene, int box, Side side);

Phrase frameTitle(const Scene& scene, int box, Side side);
// What an open box says in its far corner. It may be empty.
Phrase frameNote(const Scene& scene, int box, Side side);

// What a stub calls its other end.
Phrase stubName(const Scene& scene, int box, const Stub& stub, Side side);

std::vector<Badge> badgesOf(const MarkCounts& marks, std::span<const Side> sides);
std::optional<Mark> gravestMark(const MarkCounts& marks, Side side);
QString signOf(Mark mark);

// "renamed", "only on the left"
QString meaningOf(Mark mark);

} // namespace twinscope
