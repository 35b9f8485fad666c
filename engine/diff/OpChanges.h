// What differs between an op and its twin, as flags.
#pragma once

#include <cstdint>

namespace twinscope {

// Only where a difference starts: an op whose shape differs because its input's does has no flag.
struct OpChanges {
    bool oneSided : 1 = false;
    bool renamed : 1 = false;
    bool type : 1 = false;
    bool attributes : 1 = false;
    bool wiring : 1 = false;
    bool elementType : 1 = false;
    bool shape : 1 = false;

    bool isChanged() const { return type || attributes || wiring || elementType || shape; }
    bool any() const { return oneSided || renamed || isChanged(); }
};

} // namespace twinscope
