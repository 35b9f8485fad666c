// Opens two files and keeps what their verdict refers to.
#pragma once

#include "engine/conversion/Conversion.h"
#include "engine/document/Opening.h"

namespace twinscope::testing {

struct Judged {
    Judged(const QString& left, const QString& right)
        : document(*openDocument(DocumentRequest::ofPaths({left, right})))
        , conversion(*document->conversion())
    {
    }

    QString headline() const { return conversion.headline.text(); }
    QString nameOf(OpRef op) const { return toQString(document->op(op).name); }

    DocumentPtr document;
    const Conversion& conversion;
};

// Writes a text GraphDef over an input x of 1×4×4×2, from lines such as `a Relu x; y Mul a 2.0`. A list of numbers
// stands for a constant, `2x1=0.5,1.5` for one with a shape, and `2x1=?` for a variable. `+name` sets a flag.
QString graphDef(const QString& file, const QString& lines);

} // namespace twinscope::testing
