"""Writes four pairs into tests/data/conversion.

frames.* is a Keras model with TimeDistributed and Dot, and what the TFLite converter makes of it. So is grouped.*, with
grouped-query attention, to which windowed.keras adds a sliding window. The ONNX files of both-ways.* and
embedding*.onnx are written here, and ONNX Runtime shows that each pair gives the same results.
"""

from pathlib import Path

import keras
import numpy as np
import onnx
import onnxruntime
import tensorflow as tf
from keras import layers
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnx.helper import make_node as node

FOLDER = Path(__file__).parent.parent / "conversion"
Arrays = dict[str, NDArray[np.generic]]


def saved(model: keras.Model, name: str) -> keras.Model:
    for weight in model.weights:
        weight.assign(weight + np.random.uniform(0, 0.5, weight.shape))
    model.save(FOLDER / f"{name}.keras")
    return model


def run_onnx(name: str, nodes: list[onnx.NodeProto], inputs: Arrays, stored: Arrays) -> NDArray[np.float32]:
    graph = helper.make_graph(
        nodes,
        name,
        [
            helper.make_tensor_value_info(k, helper.np_dtype_to_tensor_dtype(v.dtype), v.shape)
            for k, v in inputs.items()
        ],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(value, key) for key, value in stored.items()],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    path = FOLDER / f"{name}.onnx"
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
    return np.asarray(onnxruntime.InferenceSession(path).run(None, inputs)[0], np.float32)


def write_frames() -> None:
    frames, query = keras.Input((3, 4, 4, 2), batch_size=2), keras.Input((3,), batch_size=2)
    x = frames
    for layer in layers.Conv2D(4, 3), layers.BatchNormalization(), layers.Flatten(), layers.Dense(3, "tanh"):
        x = layers.TimeDistributed(layer)(x)
    model = saved(keras.Model([frames, query], layers.Dot((2, 1))([x, query])), "frames")
    (FOLDER / "frames.tflite").write_bytes(tf.lite.TFLiteConverter.from_keras_model(model).convert())


def write_both_ways() -> None:
    lstm = layers.Bidirectional(layers.LSTM(2, return_sequences=True))
    gru = layers.Bidirectional(layers.GRU(3), merge_mode="sum")
    model = saved(keras.Sequential([keras.Input((5, 3)), lstm, gru]), "both-ways")
    stored: Arrays = {"shape": np.array([5, 2, 4]), "first": np.array(0), "second": np.array(1)}
    for name, layer, gates in ("lstm", lstm, [0, 3, 1, 2]), ("gru", gru, [0, 1, 2]):
        weights = layer.get_weights()
        for at, part in enumerate("wrb"):
            both = np.stack(weights[at::3])
            both = np.concatenate([np.split(both, len(gates), -1)[gate] for gate in gates], -1)
            stored[name + part] = both.reshape(2, -1) if part == "b" else both.transpose(0, 2, 1)
    stored["lstmb"] = np.pad(stored["lstmb"], ((0, 0), (0, 8)))
    ways = "bidirectional"
    nodes = [
        node("Transpose", ["x"], ["steps"], perm=[1, 0, 2]),
        node("LSTM", ["steps", "lstmw", "lstmr", "lstmb"], ["apart"], direction=ways, hidden_size=2),
        node("Transpose", ["apart"], ["beside"], perm=[0, 2, 1, 3]),
        node("Reshape", ["beside", "shape"], ["joined"]),
        node(
            "GRU",
            ["joined", "gruw", "grur", "grub"],
            ["", "last"],
            direction=ways,
            hidden_size=3,
            linear_before_reset=1,
        ),
        node("Gather", ["last", "first"], ["forward"]),
        node("Gather", ["last", "second"], ["backward"]),
        node("Add", ["forward", "backward"], ["y"]),
    ]
    x = np.random.rand(2, 5, 3).astype(np.float32)
    np.testing.assert_allclose(run_onnx("both-ways", nodes, {"x": x}, stored), model(x), atol=1e-5)


def write_embedding() -> None:
    sizes = {"words": (7, 4), "places": (5, 4), "kinds": (2, 4), "scale": (4,), "offset": (4,)}
    stored: Arrays = {name: np.random.rand(*size).astype(np.float32) for name, size in sizes.items()}
    inputs: Arrays = {"ids": np.array([[6, 0, 2]] * 2, np.int32), "segments": np.array([[0, 1, 1]] * 2, np.int32)}
    apart = [
        node("Gather", ["words", "ids"], ["word"]),
        node("Gather", ["kinds", "segments"], ["kind"]),
        node("Gather", ["places", "positions"], ["place"]),
        node("Add", ["word", "kind"], ["two"]),
        node("Add", ["two", "place"], ["three"]),
        node("LayerNormalization", ["three", "scale", "offset"], ["y"], epsilon=1e-12),
    ]
    fused = node("EmbedLayerNormalization", [*inputs, *stored], ["y", "lengths"], domain="com.microsoft")
    expected = run_onnx("embedding", apart, inputs, {**stored, "positions": np.arange(3)})
    np.testing.assert_allclose(run_onnx("embedding-fused", [fused], inputs, stored), expected, atol=1e-5)


def write_grouped() -> None:
    def attention(window: int | None) -> keras.Model:
        x = keras.Input((5, 4), batch_size=2)
        return keras.Model(x, layers.GroupQueryAttention(3, 4, 2, sliding_window=window)(x, x))

    model, windowed = saved(attention(None), "grouped"), attention(2)
    (FOLDER / "grouped.tflite").write_bytes(tf.lite.TFLiteConverter.from_keras_model(model).convert())
    windowed.set_weights(model.get_weights())
    windowed.save(FOLDER / "windowed.keras")


if __name__ == "__main__":
    keras.utils.set_random_seed(0)
    write_frames()
    write_both_ways()
    write_embedding()
    write_grouped()
