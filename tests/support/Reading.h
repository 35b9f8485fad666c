// Reads models for tests, from memory or from a fixture.
#pragma once

#include "engine/formats/ModelFile.h"

namespace twinscope::testing {

// Both end the test program if the model cannot be read.
ModelFile modelFromBytes(std::string_view bytes, const QString& graph = {});
ModelFile modelAt(const QString& path, const QString& graph = {});

// Why these bytes are refused. Empty if they are read.
QString refusalOf(std::string_view bytes, const QString& graph = {});

std::string fixtureBytes(const QString& relative); // Under tests/data.

} // namespace twinscope::testing
