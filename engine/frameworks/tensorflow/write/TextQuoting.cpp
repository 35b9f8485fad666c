#include "engine/frameworks/tensorflow/write/TextQuoting.h"

#include <google/protobuf/text_format.h>
#include <google/protobuf/wrappers.pb.h>

namespace twinscope::tensorflow {

// Protobuf's own function for escaping is not public in every version, but printing a field is.
std::string textQuoted(std::string_view bytes)
{
    using google::protobuf::BytesValue;
    BytesValue message;
    message.set_value(std::string(bytes));
    std::string quoted;
    google::protobuf::TextFormat::PrintFieldValueToString(message, BytesValue::descriptor()->field(0), -1, &quoted);
    return quoted;
}

} // namespace twinscope::tensorflow
