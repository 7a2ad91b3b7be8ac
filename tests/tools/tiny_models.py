"""Tiny ONNX models for the tests of the tools."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
from numpy.typing import DTypeLike
from onnx import helper


def loop(step: str = "Neg(v)", stacks: bool = False) -> str:
    """A graph that repeats `v = step` for ever if its input `go` is true."""
    output, name, result, node = (
        (", float[k, m] all", ", all", ", float[m] z", "z = Abs(v)") if stacks else [""] * 4
    )
    return f"""(float[n] x, bool go) => (float[m] last{output}) {{
        last{name} = Loop("", go, x) <body = b (int64 i, bool c, float[m] v)
            => (bool d, float[l] y{result}) {{ d = Identity(c)  y = {step}  {node} }}> }}"""


def model_bytes(graph: str) -> bytes:
    """An ONNX model, from the text of its graph."""
    text = f'<ir_version: 8, opset_import: ["": 17]> g {graph}'
    return onnx.parser.parse_model(text).SerializeToString()


def one_node(
    folder: Path,
    shape: Sequence[int | str],
    dtype: DTypeLike = np.float32,
    op: str = "Identity",
    inputs: Sequence[str] = ("x",),
    name: str = "node",
) -> Path:
    """Writes an ONNX model whose inputs and whose output `y` all have this shape and type."""
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    values = [helper.make_tensor_value_info(value, element, shape) for value in [*inputs, "y"]]
    graph = helper.make_graph(
        [helper.make_node(op, inputs, ["y"], name)], "tiny", values[:-1], values[-1:]
    )
    path = folder / "tiny.onnx"
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)
    return path
