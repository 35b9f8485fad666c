// Writes small symbol files for tests, and reads them as the program would.
#pragma once

#include "engine/formats/ModelFile.h"

namespace twinscope::testing {

// Nodes between semicolons, as "name = Type(input, input:1) key=value". An input that no earlier node makes becomes a
// variable, and the last node is the head. Values hold no spaces.
QByteArray symbolJson(const QString& nodes, bool usesNumpyShapes = false);

Result<ModelFile> readAsFile(const QByteArray& bytes);

// Ends the test program if the symbol does not open.
GraphPtr graphOfSymbol(const QByteArray& json);

} // namespace twinscope::testing
