// Words what a restore report has found.
#pragma once

#include "engine/restore/RestoreReport.h"

namespace twinscope {

// The gravest first. `unsavedKeys` are those that the training graph has and the checkpoint lacks.
Findings restoreFindings(const RestoreInputs& inputs, const RestoreReport& report,
                         std::span<const std::string_view> unsavedKeys);

} // namespace twinscope
