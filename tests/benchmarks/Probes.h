// Measurements that each need a fresh process. They print "name value" lines, in milliseconds unless the name says.
#pragma once

#include <QStringList>

namespace twinscope::benchmark {

// The twinscope executable, which is built beside this one.
QString twinscopeProgram();

// Each stage from reading to painting the opening picture, one after another, and the peak memory.
int probeStages(const QStringList& files);
// Opens the window and exits as soon as the picture has been painted.
int probeFirstPicture(const QStringList& files);
// Frames while panning and zooming, unfolding, searching and cancelling, and the longest hold of the interface thread.
int probeWindow(const QStringList& files);
// Prints the first file as one flat graph for plain dot.
int probeCancelledReading(const QStringList& files);
int parseJsonAlone(const QStringList& files);
int printFlatDot(const QStringList& files);

} // namespace twinscope::benchmark
