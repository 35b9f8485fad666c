"""Fills in onnx.txt by running each op in ONNX Runtime, or else in onnx's reference evaluator."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import Any

import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from tables import Body, Call, Literal, answer_table, array_text

USUAL_OPSETS = {"": 21, "ai.onnx.ml": 3}
TYPE_ATTRIBUTES = ("to", "dtype", "output_dtype")
names = (f"t{number}" for number in count())


def type_of(literal: Literal) -> str:
    return literal.type or ("int64" if literal.holds_integers() else "float32")


def type_code(name: str) -> int:
    return int(numpy_helper.from_array(Literal(name, [], None, True).array(name)).data_type)


def declared(name: str, literal: Literal) -> Any:
    return helper.make_tensor_value_info(name, type_code(type_of(literal)), literal.dims)


class OnnxBody(Body):
    def __init__(self, definitions: dict[str, str], parameters: Sequence[Literal] = ()) -> None:
        self.graph = onnx.GraphProto(name=next(names), input=[declared(next(names), each) for each in parameters])
        super().__init__(definitions, [each.name for each in self.graph.input])
        self.opsets = dict(USUAL_OPSETS)
        self.feeds: dict[str, Any] = {}

    def tensor(self, word: str) -> str:
        operand = self.operand(word)
        if not isinstance(operand, Literal):
            return operand or ""
        name, array = next(names), operand.array(type_of(operand))
        if operand.is_constant:
            self.graph.node.append(helper.make_node("Constant", [], [name], value=numpy_helper.from_array(array)))
        else:
            self.graph.input.append(declared(name, operand))
            self.feeds[name] = array
        return name

    def attribute_value(self, name: str, value: Any) -> Any:
        if isinstance(value, Literal):
            return numpy_helper.from_array(value.array(type_of(value)))
        if isinstance(value, str) and value.startswith("&"):
            parameters, results = self.signature(value)
            body = OnnxBody(self.definitions, parameters)
            return body.finish([body.tensor(word) for word in results])
        return type_code(value) if name in TYPE_ATTRIBUTES else value

    def add(self, call: Call) -> Sequence[str]:
        domain, _, versioned = call.type.rpartition("::")
        op_type, _, opset = versioned.partition("@")
        self.opsets[domain] = int(opset) if opset else self.opsets.get(domain, 1)
        inputs, outputs = [self.tensor(word) for word in call.inputs], [next(names) for _ in call.outputs]
        attributes = {name: self.attribute_value(name, value) for name, value in call.attributes.items()}
        self.graph.node.append(helper.make_node(op_type, inputs, outputs, domain=domain, **attributes))
        return outputs

    def finish(self, results: Sequence[str]) -> Any:
        self.graph.output.extend(onnx.ValueInfoProto(name=name) for name in results)
        return self.graph


def run(model: Any, feeds: dict[str, Any], source: str) -> Any:
    if source == "reference":
        return ReferenceEvaluator(model).run(None, feeds)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)


def answer(definitions: dict[str, str], call: Call, source: str) -> list[str]:
    body = OnnxBody(definitions)
    graph = body.finish(body.add(call))
    opsets = [helper.make_opsetid(*each) for each in body.opsets.items()]
    results = run(helper.make_model(graph, opset_imports=opsets, ir_version=10), body.feeds, source)
    return [source or "ran", *("variant[]" if isinstance(each, list) else array_text(call, each) for each in results)]


if __name__ == "__main__":
    answer_table("onnx.txt", answer)
