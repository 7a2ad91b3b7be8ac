"""Builds small ONNX models from ONNX's text syntax, and compares Skiff with a reference on them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.reference
import onnxruntime
from conftest import Tools
from numpy.typing import NDArray

Array = NDArray[Any]


def parse(graph: str, opset: int = 18) -> onnx.ModelProto:
    """`graph` is "(inputs) => (outputs) <initializers> { nodes }", and then any functions."""
    imports = f'["" : {opset}, "local" : 1]'
    model = onnx.parser.parse_model(f"<ir_version: 10, opset_import: {imports}> main {graph}")
    # The syntax reads "float y" as a scalar; among outputs it is meant to leave the shape open.
    for output in model.graph.output:
        if not output.type.tensor_type.shape.dim:
            output.type.tensor_type.ClearField("shape")
    return model


def save(model: onnx.ModelProto, folder: Path) -> Path:
    path = folder / "model.onnx"
    path.write_bytes(model.SerializeToString())
    return path


def random_inputs(model: onnx.ModelProto, **extents: int) -> list[Array]:
    """Floats are normal; integers are 0 to 2. Symbolic extents are 5 unless given."""
    rng = np.random.default_rng(0)
    arrays = []
    for value in model.graph.input:
        tensor = value.type.tensor_type
        shape = [
            extents.get(d.dim_param, 5) if d.dim_param else d.dim_value for d in tensor.shape.dim
        ]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        numbers = rng.standard_normal(shape) if dtype.kind == "f" else rng.integers(0, 3, shape)
        arrays.append(np.asarray(numbers).astype(dtype))
    return arrays


def feeds(model: onnx.ModelProto, inputs: Sequence[Array]) -> dict[str, Array]:
    return {value.name: array for value, array in zip(model.graph.input, inputs, strict=True)}


def run_onnxruntime(model: onnx.ModelProto, inputs: Sequence[Array]) -> list[Array]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return session.run(None, feeds(model, inputs))


def run_reference(model: onnx.ModelProto, inputs: Sequence[Array]) -> list[Array]:
    return list(onnx.reference.ReferenceEvaluator(model).run(None, feeds(model, inputs)))


def assert_same(
    found: Sequence[Array], expected: Sequence[Array], rtol: float = 1e-4, atol: float = 1e-5
) -> None:
    assert [(x.dtype, x.shape) for x in found] == [(x.dtype, x.shape) for x in expected]
    for ours, theirs in zip(found, expected, strict=True):
        if theirs.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=rtol, atol=atol)
        else:
            np.testing.assert_array_equal(ours, theirs)


def check(tools: Tools, folder: Path, model: onnx.ModelProto, *samples: Sequence[Array]) -> None:
    """Converts once, and matches ONNX Runtime on each sample, or else on a random one."""
    converted = tools.convert(save(model, folder))
    for inputs in samples or [random_inputs(model)]:
        assert_same(tools.run(converted, inputs), run_onnxruntime(model, inputs))
