// A graph's ops as lines of text, so that a test can state all that it expects at once.
#pragma once

#include "engine/graph/Graph.h"

#include <QStringList>

namespace twinscope::testing {

// "sum = Add(a:0, b:1, ^ready) -> 1"
QStringList wiringOf(const Graph& graph, BodyId body = BodyId::Top);

// Every op of every body, with its attributes, its constant's digest and its stored types.
QStringList everythingIn(const Graph& graph);

} // namespace twinscope::testing
