// A string as Protobuf's text format spells it, with its quotes.
#pragma once

#include <string>

namespace twinscope::tensorflow {

std::string textQuoted(std::string_view bytes);

} // namespace twinscope::tensorflow
