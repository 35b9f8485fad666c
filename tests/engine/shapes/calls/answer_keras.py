"""Fills in keras.txt by calling each layer and op of Keras 3, and each tf function that Keras 2 made a layer of."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from functools import reduce
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras.src import ops
from keras.src.legacy import layers as legacy_layers
from keras.src.utils.naming import to_snake_case
from tables import Body, Call, Literal, answer_table, array_text, call_of

OP_CLASSES = {
    "ops." + to_snake_case(name): value
    for module in (ops.core, ops.image, ops.linalg, ops.math, ops.nn, ops.numpy)
    for name, value in vars(module).items()
    if isinstance(value, type) and issubclass(value, keras.Operation)
}
# Twinscope's reader gives these keywords of TensorFlow the names that Keras has for them.
TF_KEYWORDS = {
    "axes": "perm",
    "newshape": "shape",
    "pad_width": "paddings",
    "repeats": "multiples",
    "num_classes": "depth",
}
TAKE_A_LIST = "ops.concatenate ops.stack tf.concat tf.stack".split()
CALL_KEYWORDS = ("return_attention_scores", "reverse")


def tuples_in(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def in_pairs(values: Sequence[int]) -> tuple[tuple[int, int], ...]:
    return tuple(zip(values[::2], values[1::2]))


class KerasBody(Body):
    def tensor(self, word: str) -> Any:
        operand = self.operand(word)
        if not isinstance(operand, Literal):
            return operand
        return tf.constant(operand.array(operand.type or ("int32" if operand.holds_integers() else "float32")))

    def settings(self, call: Call) -> dict[str, Any]:
        """As Keras takes them, where Twinscope's reader has flattened them."""
        settings = {name: tuples_in(value) for name, value in call.attributes.items()}
        for name in settings.keys() & {"pad_width", "padding", "cropping"}:
            if isinstance(settings[name], tuple) and len(settings[name]) > 2:
                settings[name] = in_pairs(settings[name])
        if "layer" in settings:
            settings["layer"] = self.layer_of(settings["layer"])
        if "layers" in settings:
            settings["layers"] = [self.layer_of(name) for name in settings["layers"]]
        if "index" in settings:
            settings["key"] = eval("np.s_" + settings.pop("index"), {"np": np})
        return settings

    def layer_of(self, function: str) -> Any:
        return self.layer(call_of(self.definitions[self.signature(function)[1][0]]))

    def layer(self, call: Call) -> Any:
        settings = {name: value for name, value in self.settings(call).items() if name not in CALL_KEYWORDS}
        if "cells" in settings:
            pairs = zip(settings.pop("cells"), settings.pop("units"))
            cells = [getattr(keras.layers, cell + "Cell")(units) for cell, units in pairs]
            if call.type == "RNN":
                return keras.layers.RNN(cells, **settings)
            merge_mode = settings.pop("merge_mode")
            backward = keras.layers.RNN(cells[1], go_backwards=True, **settings)
            return keras.layers.Bidirectional(
                keras.layers.RNN(cells[0], **settings), merge_mode, backward_layer=backward
            )
        if call.type == "Lambda":
            settings["function"] = getattr(tf, settings["function"])
        return (getattr(keras.layers, call.type, None) or getattr(legacy_layers, call.type))(**settings)

    def add(self, call: Call) -> Sequence[Any]:
        inputs, settings = [self.tensor(word) for word in call.inputs], self.settings(call)
        operands = [inputs] if call.type in TAKE_A_LIST else inputs
        keys = [settings.pop("key")] if "key" in settings else []
        if call.type.startswith("ops."):
            results = OP_CLASSES[call.type](**settings).call(*operands, *keys)
        elif call.type.startswith("tf.raw_ops."):
            results = getattr(tf.raw_ops, call.type.split(".")[-1])(x=inputs[0], y=inputs[1])
        elif call.type.startswith("tf."):
            function = reduce(getattr, call.type.split(".")[1:], tf)
            own = inspect.signature(function).parameters
            keywords = {name if name in own else TF_KEYWORDS[name]: value for name, value in settings.items()}
            results = function(*operands, *keys, **keywords)
        else:
            layer = self.layer(call)
            takes_one = next(iter(inspect.signature(layer.call).parameters)) != "query" and len(inputs) > 1
            keywords = {name: value for name, value in settings.items() if name in CALL_KEYWORDS}
            results = layer(*([inputs] if takes_one else inputs), **keywords, **self.training(layer))
        return list(tf.nest.flatten(results))

    @staticmethod
    def training(layer: Any) -> dict[str, bool]:
        return {"training": True} if "training" in inspect.signature(layer.call).parameters else {}


def answer(definitions: dict[str, str], call: Call, source: str) -> list[str]:
    return ["ran", *(array_text(call, each) for each in KerasBody(definitions).add(call))]


if __name__ == "__main__":
    answer_table("keras.txt", answer)
