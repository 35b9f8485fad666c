// The verdict and the findings of a document once its values have been read.
#pragma once

#include "engine/conversion/Conversion.h"
#include "engine/document/Document.h"

namespace twinscope {

struct Assessment {
    std::optional<Verdict> verdict; // Empty for a lone graph.
    Phrase headline;
    std::vector<Phrase> details;
    Findings findings;
};

// For a pair whose picture goes by its conversion.
Findings findingsOfConversion(const Document& document, const Conversion& conversion, const Findings& ofWeights);

// All at once, where WeightWork gets there in steps. The document must hold a graph. Throws Stopped.
Assessment assess(const Document& document, const std::stop_token& stop);

} // namespace twinscope
