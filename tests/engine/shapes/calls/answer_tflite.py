"""Fills in tflite.txt by running each op in TFLite's interpreter, or a Flex op in TensorFlow. Needs TensorFlow 2.19."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import answer_tensorflow
import flatbuffers
import tensorflow as tf
from flatbuffers import flexbuffers
from tables import Body, Call, Literal, answer_table, array_text
from tensorflow.lite.python import schema_py_generated as schema

# The tables of options that are not named after their op, and the fields that the schema spells otherwise.
OPTIONS = {
    "Pool2D": "MAX_POOL_2D AVERAGE_POOL_2D L2_POOL_2D",
    "Reducer": "SUM MEAN REDUCE_PROD REDUCE_MIN REDUCE_MAX REDUCE_ALL REDUCE_ANY",
    "Conv3D": "CONV_3D_TRANSPOSE",
    "L2Norm": "L2_NORMALIZATION",
    "Random": "RANDOM_UNIFORM RANDOM_STANDARD_NORMAL MULTINOMIAL",
    "SequenceRNN": "UNIDIRECTIONAL_SEQUENCE_RNN",
    "StableHLOComposite": "STABLEHLO_COMPOSITE",
}
FIELDS = {"branches": "branch_subgraph_indices"}
ENUMS = [
    schema.TensorType,
    schema.Padding,
    schema.LSHProjectionType,
    schema.LSTMKernelType,
    schema.ReduceWindowFunction,
]


def member(owner: Any, name: str) -> str | None:
    """Whatever its letter case and underscores."""
    return next((each for each in vars(owner) if each.replace("_", "").lower() == name.replace("_", "").lower()), None)


def type_code(name: str) -> int:
    return int(getattr(schema.TensorType, name.upper()))


class LiteBody(Body):
    def __init__(self, definitions: dict[str, str], model: Any, parameters: Sequence[Literal] = ()) -> None:
        self.model = model
        self.index = len(model.subgraphs)
        self.graph = schema.SubGraphT()
        self.graph.tensors, self.graph.operators, self.graph.inputs, self.graph.outputs = [], [], [], []
        model.subgraphs.append(self.graph)
        self.feeds: dict[int, Any] = {}
        super().__init__(definitions, [self.tensor(each) for each in parameters])

    def new_tensor(self, code: int, dims: list[int]) -> int:
        tensor = schema.TensorT()
        tensor.type, tensor.shape, tensor.name = code, dims, f"t{len(self.graph.tensors)}"
        if code == schema.TensorType.INT8:
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale, tensor.quantization.zeroPoint = [0.5], [0]
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def tensor(self, operand: Any) -> int:
        if not isinstance(operand, Literal):
            return -1 if operand is None else int(operand)
        is_state = operand.type == "state"
        type_name = "float32" if is_state else operand.type or ("int32" if operand.holds_integers() else "float32")
        index, array = self.new_tensor(type_code(type_name), operand.dims), operand.array(type_name)
        if is_state:
            self.graph.tensors[index].isVariable = True
        elif operand.is_constant:
            self.graph.tensors[index].buffer = len(self.model.buffers)
            self.model.buffers.append(schema.BufferT())
            self.model.buffers[-1].data = list(array.tobytes())
        else:
            self.graph.inputs.append(index)
            self.feeds[index] = array.astype("S") if type_name == "string" else array
        return index

    def option_value(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.option_value(each) for each in value]
        if not isinstance(value, str):
            return value
        if value.startswith("&"):
            parameters, results = self.signature(value)
            body = LiteBody(self.definitions, self.model, parameters)
            body.graph.outputs = [body.tensor(body.operand(word)) for word in results]
            return body.index
        return next((getattr(enum, value.upper()) for enum in ENUMS if hasattr(enum, value.upper())), value)

    def set_options(self, operator: Any, call: Call) -> None:
        stem = next((stem for stem, ops in OPTIONS.items() if call.type in ops.split()), call.type)
        for union, field in ((schema.BuiltinOptions, "builtinOptions"), (schema.BuiltinOptions2, "builtinOptions2")):
            if table := member(union, stem + "Options"):
                options = getattr(schema, table + "T")()
                for name, value in call.attributes.items():
                    spelt = member(options, FIELDS.get(name, name)) or member(options, name + "SubgraphIndex")
                    assert spelt, f"its options are {list(vars(options))}"
                    setattr(options, spelt, self.option_value(value))
                setattr(operator, field, options)
                setattr(operator, field + "Type", getattr(union, table))
                return
        assert not call.attributes, "it has no options"

    def add(self, call: Call) -> Sequence[int]:
        for name in call.after:
            self.outputs_of(name)
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        if "::" in call.type:
            code.builtinCode, code.customCode = schema.BuiltinOperator.CUSTOM, call.type.partition("::")[2]
            operator.customOptions = list(flexbuffers.Dumps(call.attributes))
        else:
            code.builtinCode = getattr(schema.BuiltinOperator, call.type)
            self.set_options(operator, call)
        code.version = 2 if call.type == "BROADCAST_TO" else 1  # It has no first version.
        code.deprecatedBuiltinCode = min(code.builtinCode, schema.BuiltinOperator.PLACEHOLDER_FOR_GREATER_OP_CODES)
        operator.inputs = [self.tensor(self.operand(word)) for word in call.inputs]
        like_input = self.graph.tensors[operator.inputs[0]].type if operator.inputs else schema.TensorType.FLOAT32
        operator.outputs = [self.new_tensor(type_code(each) if each else like_input, []) for each in call.outputs]
        operator.opcodeIndex = len(self.model.operatorCodes)
        self.model.operatorCodes.append(code)
        self.graph.operators.append(operator)
        return list(operator.outputs)


class FlexBody(answer_tensorflow.TensorFlowBody):
    def add(self, call: Call) -> Sequence[Any]:
        return super().add(replace(call, type=call.type.removeprefix("Flex")))


def answer(definitions: dict[str, str], call: Call, source: str) -> list[str]:
    if call.type.startswith("Flex"):
        return answer_tensorflow.answer(definitions, call, source, FlexBody)
    model = schema.ModelT()
    model.version, model.subgraphs, model.operatorCodes, model.buffers = 3, [], [], [schema.BufferT()]
    body = LiteBody(definitions, model)
    outputs = body.add(call)
    body.graph.outputs = outputs
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    resolver = tf.lite.experimental.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = tf.lite.Interpreter(model_content=bytes(builder.Output()), experimental_op_resolver_type=resolver)
    interpreter.allocate_tensors()
    for index, array in body.feeds.items():
        interpreter.set_tensor(index, array)
    interpreter.invoke()
    return ["ran", *([array_text(call, interpreter.get_tensor(index)) for index in outputs] or ["nothing"])]


if __name__ == "__main__":
    answer_table("tflite.txt", answer)
