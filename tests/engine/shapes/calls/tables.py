"""Reads a table of calls, asks a framework for the answers, and writes the table back. README.md has the notation."""

from __future__ import annotations

import json
import multiprocessing
import re
import signal
import sys
import textwrap
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

WORD = re.compile(r'(?:"[^"]*"|\S)+')
LITERAL = re.compile(r"(\w*)(?:\[(.*)\]|(?:<([\d,]*)>)?(?:\{(.*)\})?)")
MOST_VALUES = 8
SECONDS_FOR_A_CALL = 30


@dataclass
class Literal:
    """An input of the graph, or a constant."""

    type: str  # Empty where the table leaves it to the op.
    dims: list[int]
    values: list[Any] | None
    is_constant: bool

    def holds_integers(self) -> bool:
        return self.values is not None and all(isinstance(value, int) for value in self.values)

    def array(self, type_name: str) -> Any:
        dtype = object if type_name == "string" else np.dtype(type_name)
        if self.values is not None:
            return np.array(self.values, dtype).reshape(self.dims)
        if not type_name.startswith(("float", "complex")):
            return np.full(self.dims, "1" if type_name == "string" else 1, dtype)
        values = np.random.default_rng(0).uniform(0.1, 0.4, self.dims)
        if len(self.dims) > 1 and self.dims[-1] == self.dims[-2]:  # So that it can be inverted and factored.
            values += 2 * np.eye(self.dims[-1])
        return np.array(values, dtype)


def items_of(text: str) -> list[Any]:
    return [value_of(item) for item in re.findall(r'"[^"]*"|<[^>]*>|[^,]+', text)]


def literal_of(word: str) -> Literal:
    if re.fullmatch(r"-?[\d.]+", word):
        return Literal("", [], [value_of(word)], True)
    match = LITERAL.fullmatch(word)
    assert match, f"{word} is no tensor"
    type_name, fed, dims, listed = match.groups()
    if fed is not None:
        return Literal(type_name, items_of(fed), None, False)
    values = None if listed is None else items_of(listed)
    return Literal(type_name, [len(values or [])] if dims is None else items_of(dims), values, True)


def value_of(text: str) -> Any:
    if re.fullmatch(r'-?\d[\d.e-]*|true|false|".*"', text):
        return json.loads(text)
    if text in ("None", "?", "<*>"):
        return None
    if text[0] in "[<":
        return items_of(text[1:-1])
    return literal_of(text) if text[-1] in ">}" else text


@dataclass
class Call:
    type: str
    inputs: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    attributes: dict[str, Any] = field(default_factory=dict)
    outputs: list[str] = field(default_factory=lambda: [""])  # Their types, where the table gives them.
    wants_values: bool = False


def call_of(text: str) -> Call:
    text, _, outputs = text.partition(" -> ")
    op_type, *words = WORD.findall(text)
    call = Call(op_type)
    if outputs:
        call.outputs = [""] * int(outputs) if outputs.isdigit() else outputs.split()
    for word in words:
        if word == "+values":
            call.wants_values = True
        elif word.startswith("^"):
            call.after.append(word[1:])
        elif re.match(r"\w+=", word):
            name, _, value = word.partition("=")
            call.attributes[name] = value_of(value)
        else:
            call.inputs.append(word)
    return call


class Body:
    """The top level of a graph, or a function. A framework says how an op is added to it."""

    def __init__(self, definitions: dict[str, str], parameters: Sequence[Any] = ()) -> None:
        self.definitions = definitions
        self.made: dict[str, Sequence[Any]] = {f"%{at}": [each] for at, each in enumerate(parameters)}

    def add(self, call: Call) -> Sequence[Any]:
        raise NotImplementedError

    def outputs_of(self, name: str) -> Sequence[Any]:
        if name not in self.made:
            self.made[name] = self.add(call_of(self.definitions[name]))
        return self.made[name]

    def operand(self, word: str) -> Any:
        """A Literal, one of the framework's tensors, or None for an input that is left out."""
        if word[0] not in "$%":
            return None if word == "_" else literal_of(word)
        name, _, output = word.partition(":")
        return self.outputs_of(name)[int(output or 0)]

    def signature(self, function: str) -> tuple[list[Literal], list[str]]:
        parameters, _, results = self.definitions[function].partition("->")
        return [literal_of(word) for word in parameters.split()], results.split()


def tensor_text(type_name: str, dims: Sequence[int | None] | None) -> str:
    sizes = "*" if dims is None else ",".join("?" if size is None else str(size) for size in dims)
    return f"{'' if type_name == 'float32' else type_name}[{sizes}]"


def array_text(call: Call, array: Any) -> str:
    array = np.asarray(array)
    text = tensor_text("string" if array.dtype.kind in "OSU" else array.dtype.name, array.shape)
    if call.wants_values and array.dtype.kind in "iub" and 0 < array.size <= MOST_VALUES:
        text += "{" + ",".join(str(int(value)) for value in array.flat) + "}"
    return text


# Takes the table's definitions, a call and the row's source. Gives the source that it used, and then each output.
Oracle = Callable[[dict[str, str], Call, str], list[str]]


def ask(oracle: Oracle, definitions: dict[str, str], call: str, source: str) -> str:
    signal.alarm(SECONDS_FOR_A_CALL)
    try:
        return " ".join(oracle(definitions, call_of(call), source))
    except Exception as error:
        lines = [line for line in str(error).splitlines() if line[:1].strip()]  # Without any stack trace.
        print(f"{call}: {' '.join(lines)[:400]}", file=sys.stderr)
        return ""


class Worker:
    """Asks in another process, since a kernel may crash on a call that is not sound."""

    def __init__(self) -> None:
        self.pool: ProcessPoolExecutor | None = None

    def answer(self, oracle: Oracle, definitions: dict[str, str], call: str, source: str) -> str:
        self.pool = self.pool or ProcessPoolExecutor(1, multiprocessing.get_context("fork"))
        try:
            return self.pool.submit(ask, oracle, definitions, call, source).result()
        except BrokenProcessPool:
            print(f"{call}: the framework crashed", file=sys.stderr)
            self.close()
            return ""

    def close(self) -> None:
        if self.pool:
            self.pool.shutdown()
        self.pool = None


def answer_table(name: str, oracle: Oracle) -> None:
    """Answers the rows that have no answer, or with --all every row that is not stated."""
    path = Path(__file__).with_name(name)
    lines = re.sub(r"\n +", " ", path.read_text()).splitlines()
    definitions = {line.split()[0]: line.split(" = ", 1)[1] for line in lines if line.startswith(("$", "&"))}
    worker = Worker()
    written = []
    for line in lines:
        if not line or line[0] in "#$&":
            written.append(line)
            continue
        types, call, answer, told = [*(column.strip() for column in line.split("|")), "", "", ""][:4]
        source, _, outputs = answer.partition(" ")
        is_kept = source == "stated" or (outputs and "--all" not in sys.argv)
        by_answer: dict[str, list[str]] = {}
        for op_type in types.split():
            found = answer if is_kept else worker.answer(oracle, definitions, f"{op_type} {call}", source) or source
            by_answer.setdefault(found, []).append(op_type)
        for found, alike in by_answer.items():
            written.append(" ".join(" | ".join([" ".join(alike), call, found, told]).rstrip(" |").split()))
    worker.close()
    wrapper = textwrap.TextWrapper(120, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)
    path.write_text("".join((line if line.startswith("#") else wrapper.fill(line)) + "\n" for line in written))
