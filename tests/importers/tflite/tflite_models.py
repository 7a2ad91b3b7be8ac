"""Builds small TensorFlow Lite models, and runs them in LiteRT and in Skiff."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from conftest import Tools
from numpy.typing import NDArray

Array = NDArray[Any]
RANDOM = np.random.default_rng(0)


def floats(*shape: int) -> Array:
    return np.asarray(RANDOM.normal(size=shape), np.float32)


def ints(values: object) -> Array:
    return np.array(values, np.int32)


@dataclass(frozen=True)
class Fed:
    """A model input and its elements. `free` lists the axes whose extents the caller chooses."""

    array: Array
    free: Sequence[int] = ()


@dataclass(frozen=True)
class Variable:
    """The state of a recurrent layer."""

    shape: Sequence[int]


def fed(*shape: int, free: Sequence[int] = ()) -> Fed:
    return Fed(floats(*shape), free)


# An op's input: one of the above, a constant, an earlier tensor's index, or nothing.
Operand = Fed | Variable | Array | int | None


def options(kind: str, **fields: object) -> Any:
    return getattr(schema, f"{kind}OptionsT")(**fields)


@dataclass
class Subgraph:
    model: Model
    table: Any = field(default_factory=lambda: schema.SubGraphT([], [], [], []))
    feeds: list[Array] = field(default_factory=list)

    def tensor(self, dtype: Any, shape: Sequence[int] = (), **fields: object) -> int:
        index = len(self.table.tensors)
        kind = getattr(schema.TensorType, np.dtype(dtype).name.upper())
        self.table.tensors.append(schema.TensorT(list(shape), kind, name=f"t{index}", **fields))
        return index

    def add(self, operand: Operand) -> int:
        if operand is None:
            return -1
        if isinstance(operand, int):
            return operand
        if isinstance(operand, Variable):
            return self.tensor(np.float32, operand.shape, isVariable=True)
        if isinstance(operand, Fed):
            shape = operand.array.shape
            signature = [-1 if axis in operand.free else n for axis, n in enumerate(shape)]
            index = self.tensor(operand.array.dtype, shape, shapeSignature=signature)
            self.table.inputs.append(index)
            self.feeds.append(operand.array)
            return index
        buffers = self.model.table.buffers
        buffers.append(schema.BufferT(np.frombuffer(operand.tobytes(), np.uint8)))
        return self.tensor(operand.dtype, operand.shape, buffer=len(buffers) - 1)

    def op(
        self, name: str, inputs: Sequence[Operand], settings: Any = None, types: str = "f"
    ) -> list[int]:
        """Adds an op whose outputs have these NumPy type codes. Custom settings are bytes."""
        codes = self.model.table.operatorCodes
        code = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        version = 2 if name == "BROADCAST_TO" else 1  # LiteRT has dropped its first version.
        codes.append(schema.OperatorCodeT(min(code, 127), name, version, code))
        op = schema.OperatorT(len(codes) - 1, [self.add(operand) for operand in inputs])
        op.outputs = [self.tensor(letter) for letter in types]
        kind = type(settings).__name__.removesuffix("T")
        if isinstance(settings, bytes):
            op.customOptions = list(settings)
        elif hasattr(schema.BuiltinOptions, kind):
            op.builtinOptionsType = getattr(schema.BuiltinOptions, kind)
            op.builtinOptions = settings
        elif settings is not None:
            op.builtinOptions2Type = getattr(schema.BuiltinOptions2, kind)
            op.builtinOptions2 = settings
        self.table.operators.append(op)
        self.table.outputs = op.outputs
        return op.outputs


class Model:
    """A model under construction. A subgraph's outputs are those of its last op, unless set."""

    def __init__(self) -> None:
        self.table = schema.ModelT(3, [], [], buffers=[schema.BufferT()])
        self.main = self.subgraph()

    def subgraph(self) -> Subgraph:
        subgraph = Subgraph(self)
        self.table.subgraphs.append(subgraph.table)
        return subgraph

    def pack(self, with_defaults: bool = False) -> bytes:
        """A fuzzer can only change the fields that a file has."""
        builder = flatbuffers.Builder()
        builder.ForceDefaults(with_defaults)
        builder.Finish(self.table.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def one_op(name: str, inputs: Sequence[Operand], settings: Any = None, types: str = "f") -> Model:
    model = Model()
    model.main.op(name, inputs, settings, types)
    return model


def convert(tools: Tools, content: bytes, *flags: str) -> Path:
    path = tools.scratch / "model.tflite"
    path.write_bytes(content)
    return tools.convert(path, *flags)


def run_skiff(tools: Tools, model: Model) -> list[Array]:
    return tools.run(convert(tools, model.pack()), model.main.feeds)


def run_litert(model: Model, runs: int = 1) -> list[Array]:
    """The outputs of the last of so many invocations."""
    interpreter = Interpreter(
        model_content=model.pack(),
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    )
    interpreter.allocate_tensors()
    for _ in range(runs):
        for index, array in zip(model.main.table.inputs, model.main.feeds, strict=True):
            interpreter.set_tensor(index, array)
        interpreter.invoke()
    return [interpreter.get_tensor(index) for index in model.main.table.outputs]


def assert_close(got: Sequence[Array], expected: Sequence[Array]) -> None:
    for ours, theirs in zip(got, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5, strict=True)


def assert_matches_litert(tools: Tools, model: Model) -> None:
    assert_close(run_skiff(tools, model), run_litert(model))
