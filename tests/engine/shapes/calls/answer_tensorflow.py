"""Fills in tensorflow.txt by running each op's kernel. Needs TensorFlow 2.19."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tensorflow as tf
from tables import Body, Call, Literal, answer_table, array_text, tensor_text
from tensorflow.python.framework import op_def_library, op_def_registry

v1 = tf.compat.v1
USUAL_TYPES = [tf.float32, tf.int32, tf.int64, tf.complex64, tf.quint8, tf.string]
USUAL_VALUES = {"int": 1, "float": 1.0, "bool": False, "string": "a", "shape": [], "func": "&same"}


def array_of(literal: Literal, dtype: Any) -> Any:
    return literal.array(dtype.name.removeprefix("q"))


def usual_type(attribute: Any, literal: Literal | None) -> Any:
    allowed = [tf.as_dtype(code) for code in attribute.allowed_values.list.type] or USUAL_TYPES
    if attribute.default_value.type:
        return tf.as_dtype(attribute.default_value.type)
    choices = USUAL_TYPES[1:] if literal and literal.holds_integers() else USUAL_TYPES
    return next((dtype for dtype in choices if dtype in allowed), allowed[0])


def usual_value(attribute: Any) -> Any:
    if attribute.type.startswith("list("):
        kind = attribute.type[5:-1]
        return [usual_type(attribute, None) if kind == "type" else USUAL_VALUES[kind]] * attribute.minimum
    if attribute.type == "type":
        return usual_type(attribute, None)
    if attribute.allowed_values.list.s:
        return attribute.allowed_values.list.s[0]
    return attribute.minimum if attribute.has_minimum else USUAL_VALUES[attribute.type]


class TensorFlowBody(Body):
    def __init__(self, definitions: dict[str, str], parameters: Sequence[Any] = ()) -> None:
        super().__init__(definitions, parameters)
        self.feeds: dict[str, Any] = {}

    def tensor(self, operand: Any, dtype: Any) -> Any:
        if not isinstance(operand, Literal):
            return operand
        if operand.is_constant:
            return tf.constant(array_of(operand, dtype), dtype)
        fed = v1.placeholder(dtype, operand.dims)
        if dtype not in (tf.variant, tf.resource):
            self.feeds[fed.name] = array_of(operand, dtype)
        return fed

    def function(self, name: str) -> Any:
        parameters, results = self.signature(name)

        def run(*arguments: Any) -> list[Any]:
            body = TensorFlowBody(self.definitions, arguments)
            return [body.operand(word) for word in results]

        specs = [tf.TensorSpec(None, each.type or "float32") for each in parameters]
        traced = tf.function(run, autograph=False).get_concrete_function(*specs)
        traced.add_to_graph()
        return traced.name.decode()

    def attribute_value(self, attribute: Any, value: Any) -> Any:
        if attribute.type == "func":
            value = self.function(value)
        elif attribute.type == "list(func)":
            value = [self.function(name) for name in value]
        elif attribute.type == "tensor":
            value = tf.make_tensor_proto(value.array(value.type))
        return op_def_library.value_to_attr_value(value, attribute.type, attribute.name)

    def add(self, call: Call) -> Sequence[Any]:
        """The types, the last inputs and the attributes that a call leaves out come from the op's definition."""
        definition = op_def_registry.get(call.type)
        assert definition, "TensorFlow has no such op"
        if definition.HasField("deprecation"):  # A graph takes the oldest version that is imported into it.
            tf.import_graph_def(v1.GraphDef(versions={"producer": definition.deprecation.version - 1}))
        declared = {attribute.name: attribute for attribute in definition.attr}
        values = dict(call.attributes)
        assert values.keys() <= declared.keys(), f"its attributes are {list(declared)}"
        operands = [self.operand(word) for word in call.inputs]
        inputs, input_types = [], []
        for argument in definition.input_arg:
            counter = argument.number_attr or argument.type_list_attr
            count = values.setdefault(counter, usual_value(declared[counter])) if counter else 1
            for at in range(len(count) if argument.type_list_attr else count):
                operand = operands.pop(0) if operands else Literal("", [], None, False)
                if argument.type_attr and argument.type_attr not in values:
                    own = operand.type if isinstance(operand, Literal) else operand.dtype.base_dtype
                    values[argument.type_attr] = own or usual_type(declared[argument.type_attr], operand)
                dtype = tf.as_dtype(
                    count[at] if argument.type_list_attr else argument.type or values[argument.type_attr]
                )
                inputs.append(self.tensor(operand, dtype))
                input_types.append(inputs[-1].dtype if argument.is_ref else dtype)
        assert not operands, f"its inputs are {[argument.name for argument in definition.input_arg]}"
        for name, attribute in declared.items():
            if name not in values and not attribute.HasField("default_value"):
                values[name] = usual_value(attribute)
        attributes = {name: self.attribute_value(declared[name], value) for name, value in values.items()}
        with tf.control_dependencies([self.outputs_of(name)[-1] for name in call.after]):
            op = v1.get_default_graph().create_op(
                call.type, inputs, input_types=input_types, name="op", attrs=attributes
            )
        return [*op.outputs, op]  # The op itself comes last, for what must run after it.


def run(graph: Any, fetches: list[Any], feeds: dict[str, Any]) -> Any:
    """Without folding, which would answer from the shape functions."""
    config = v1.ConfigProto()
    config.graph_options.optimizer_options.opt_level = v1.OptimizerOptions.L0
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with v1.Session(graph=graph, config=config) as session:
        return session.run(fetches, feeds)


def answer(
    definitions: dict[str, str], call: Call, source: str, kind: type[TensorFlowBody] = TensorFlowBody
) -> list[str]:
    with tf.Graph().as_default() as graph:
        body = kind(definitions)
        *outputs, op = body.add(call)
        shows_values = [call.wants_values and (each.dtype.is_integer or each.dtype.is_bool) for each in outputs]
        fetches = [each if shown else tf.raw_ops.Shape(input=each) for each, shown in zip(outputs, shows_values)]
    types = [each.dtype.base_dtype.name for each in outputs]
    if source == "inferred":
        shapes = [None if each.shape.rank is None else each.shape.as_list() for each in outputs]
        return ["inferred", *(map(tensor_text, types, shapes) if outputs else ["nothing"])]
    results = run(graph, [*fetches, op], body.feeds)
    texts = [
        array_text(call, result) if shown else tensor_text(type_name, result)
        for type_name, shown, result in zip(types, shows_values, results)
    ]
    return ["ran", *(texts or ["nothing"])]


if __name__ == "__main__":
    answer_table("tensorflow.txt", answer)
