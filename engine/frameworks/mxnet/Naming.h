// MXNet's names, and the keys that a .params file has for them.
#pragma once

#include "engine/names/Naming.h"
#include "engine/restore/KeyScheme.h"

namespace twinscope::mxnet {

class MxNetNaming : public Naming {
public:
    MxNetNaming();

    std::string_view withoutKeyMarks(std::string_view key) const override;
    bool isNamedAfterType(const Op& op) const override;
    std::string defaultName(const Op& op, std::size_t opsBefore) const override;
    void checkNames(const Graph& graph, const Definitions& definitions, const OpIds& ids, NameReport& report,
                    const std::stop_token& stop) const override;
};

class MxNetKeys : public KeyScheme {
public:
    std::vector<KeyRequest> requests(const Graph& graph, const Shapes* shapes,
                                     const EntriesByKey& stored) const override;
    const char* secondBuildAdvice() const override;
};

} // namespace twinscope::mxnet
