// MXNet's own layout of a .params file: a list of arrays, and after it a list of their names.
#pragma once

#include "engine/formats/Checkpoint.h"

#include <stop_token>

namespace twinscope::mxnet {

struct ArrayList {
    std::vector<CheckpointEntry> entries; // In the file's order. Arrays that have no names are keyed "0", "1", ...
    // Where the names start: a 64-bit count, then each as a 64-bit length and its bytes. Nothing points past here, so
    // a renamed copy keeps all that comes before.
    std::size_t namesOffset = 0;
    bool hasNames = false;
};

bool isArrayList(std::string_view bytes);

// Steps over the values. Throws ReadError.
ArrayList readArrayList(std::string_view bytes, const std::stop_token& stop = {});

} // namespace twinscope::mxnet
