// Graph files of any size: model-like ones, and the shapes that make naive algorithms quadratic.
#pragma once

#include <QString>

#include <span>
#include <string>

namespace twinscope::benchmark {

struct GeneratedPair {
    std::string left;
    std::string right;
    const char* suffix = ".pb";
};

struct Generator {
    const char* name;
    GeneratedPair (*make)(int opCount);
};

std::span<const Generator> generators();

} // namespace twinscope::benchmark
