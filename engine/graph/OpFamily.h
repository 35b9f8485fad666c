// What kind of work an op type does, whichever framework it is from.
#pragma once

#include <cstdint>
#include <string_view>

namespace twinscope {

enum class Framework : std::uint8_t { TensorFlow, Onnx, MxNet };

enum class OpFamily : std::uint8_t {
    Other,
    Input,    // A placeholder, a graph's input or a body's parameter.
    Constant, // Has a "value" attribute: Const, Constant, an ONNX initializer.
    Variable, // Holds a value between runs. In MXNet, every weight and state.
    Identity, // Hands its first input on unchanged, or reads a variable.
    Assign,
    Layer, // Convolution, matrix product, recurrence, attention, embedding.
    Activation,
    Normalization,
    Pooling,
    Math,
    Reduction,
    Layout, // Moves elements without computing new ones.
    Size,   // Reads its input's shape rather than its values.
    Fill,   // Makes a tensor from a shape or a range.
    Random,
    Quantization,
    Control,
    Call,
    Loss,
    Gradient,
    Optimizer,
    Saver,
    Summary,
    Data,    // Queues, datasets, readers, parsers and tables.
    Missing, // Stands for a node that an input names but the file lacks.
};

// The types of the ops that readers add for things that a file does not list as nodes.
namespace syntheticType {
inline constexpr std::string_view input = "@Input";
inline constexpr std::string_view initializer = "@Initializer";
inline constexpr std::string_view parameter = "@Parameter";
inline constexpr std::string_view missing = "@Missing";
} // namespace syntheticType

// For tables of op types. The pattern starts or ends with *, or both.
bool matchesTypePattern(std::string_view pattern, std::string_view type);

OpFamily familyOf(Framework framework, std::string_view opType);
std::string_view nameOf(OpFamily family);
std::string_view nameOf(Framework framework);

} // namespace twinscope
