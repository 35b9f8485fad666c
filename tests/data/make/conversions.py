"""Writes tests/data/conversion: small PyTorch models, each as a program and as what the ONNX exporter makes of it.

Every ONNX name is replaced by a number of the same length, so names tell nothing and a test can swap them in place.
"""

import io
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

FOLDER = Path(__file__).parent.parent / "conversion"


class Convolutional(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(2, 4, 3, 2, 1, bias=False), nn.BatchNorm2d(4), nn.ReLU())
        self.block = nn.Sequential(nn.Conv2d(4, 4, 3, padding=1, groups=2), nn.BatchNorm2d(4), nn.LeakyReLU(0.1))
        self.pool = nn.MaxPool2d(3, 2, 1)
        self.head = nn.Sequential(nn.Flatten(), nn.Dropout(), nn.Linear(32, 3), nn.Softmax(1))

    def forward(self, image: Tensor) -> Tensor:
        x = self.stem(image)
        return self.head(self.pool(torch.cat([x + self.block(x), x.tanh()], 1)))


class Attending(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(6, 8)
        self.norm = nn.LayerNorm(8)
        self.projection = nn.Linear(8, 24)
        self.mlp = nn.Sequential(nn.Linear(8, 6), nn.GELU(), nn.Linear(6, 8))
        self.lstm = nn.LSTM(8, 2, batch_first=True)

    def forward(self, tokens: Tensor) -> Tensor:
        x = self.embedding(tokens)
        query, key, value = (
            part.view(1, 4, 2, 4).transpose(1, 2) for part in self.projection(self.norm(x)).chunk(3, -1)
        )
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        return self.lstm(x + self.mlp(mixed.transpose(1, 2).reshape(1, 4, 8)))[0]


class Spread(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.std(1) + x.var(1, correction=0)


class Enlarging(nn.Module):
    def __init__(self, mode: str) -> None:
        super().__init__()
        self.mode = mode

    def forward(self, image: Tensor) -> Tensor:
        small = nn.functional.max_pool2d(image, 3, 2, 1)
        return nn.functional.interpolate(small, image.shape[-2:], mode=self.mode) * image


def without_names(model: onnx.ModelProto) -> onnx.ModelProto:
    names: dict[str, str] = {"": ""}

    def number(name: str) -> str:
        return names.setdefault(name, f"v{len(names):03}")

    graph = model.graph
    for value in (*graph.input, *graph.initializer, *graph.output):
        value.name = number(value.name)
    for index, node in enumerate(graph.node):
        node.name = f"n{index:03}"
        node.input[:], node.output[:] = list(map(number, node.input)), list(map(number, node.output))
    return model


def save(program: torch.export.ExportedProgram, name: str) -> None:
    for node in program.graph.nodes:  # It holds the paths of the machine that ran this.
        node.meta.pop("stack_trace", None)
    torch.export.save(program, FOLDER / f"{name}.pt2")


def write(name: str, model: nn.Module, example: Tensor) -> None:
    with torch.no_grad():
        for tensor in model.eval().state_dict().values():
            if tensor.is_floating_point():
                tensor.add_(torch.rand_like(tensor) / 2)
    save(torch.export.export(model, (example,)), name)
    exported = io.BytesIO()
    torch.onnx.export(model, (example,), exported, dynamo=False, opset_version=17)
    onnx.save(without_names(onnx.load_from_string(exported.getvalue())), FOLDER / f"{name}.onnx")


def write_enlarging() -> None:
    """The two modes agree only at even sizes. The newer exporter writes the last one as a GatherND."""
    free = ({2: torch.export.Dim.AUTO, 3: torch.export.Dim.AUTO},)
    for mode in ("nearest", "nearest-exact"):
        program = torch.export.export(Enlarging(mode), (torch.zeros(1, 2, 8, 12),), dynamic_shapes=free)
        save(program, mode)
    exported = torch.onnx.export(program)
    assert exported
    model = exported.model_proto
    model.graph.ClearField("value_info")
    for part in (model.graph, *model.graph.node, *model.graph.input, *model.graph.output):
        part.ClearField("metadata_props")
    onnx.save(without_names(model), FOLDER / "nearest-exact.onnx")


if __name__ == "__main__":
    torch.manual_seed(0)
    write("convolutional", Convolutional(), torch.zeros(1, 2, 8, 8))
    write("attending", Attending(), torch.zeros(1, 4, dtype=torch.int64))
    write("spread", Spread(), torch.zeros(2, 5))
    write_enlarging()
