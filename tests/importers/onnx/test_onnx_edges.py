"""Corners of the operator specification: odd arguments, wide types, infinities, empty tensors."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pytest
from conftest import Tools
from onnx_cases import (
    Array,
    assert_same,
    parse,
    random_inputs,
    run_onnxruntime,
    run_reference,
    save,
)

EXTREMES = np.array([-np.inf, -2, -0.5, 0, 3, np.inf], np.float32)
WIDE = (2**24 + 1 + np.arange(6).reshape(1, 1, 2, 3)).astype(np.int32)
BYTES = np.random.default_rng(0).integers(200, 256, (1, 1200, 2, 2)).astype(np.uint8)
VECTOR = "(float[6] x) => (float y)"

# Each case is an opset, a graph and its inputs; random ones if there are none.
CASES: dict[str, tuple[int, str, list[Array]]] = {
    "batch_norm_vector": (15, """(float[n] x, float[1] s, float[1] b, float[1] m) => (float y)
        <float[1] v = {2}> { y = BatchNormalization(x, s, b, m, v) }""", []),
    "batch_norm_per_position": (7, """(float[n,2,3] x, float[2,3] s, float[2,3] m) => (float y)
        { v = Abs(s) y = BatchNormalization<spatial=0>(x, s, m, m, v) }""", []),
    "celu_negative_alpha": (12, f"{VECTOR} {{ y = Celu<alpha=-2.0>(x) }}", []),
    "clip_infinities_7": (7, f"{VECTOR} {{ y = Clip<min=-1.0>(x) }}", [EXTREMES]),
    "clip_infinities": (13, f"{VECTOR} <float h = {{1}}> {{ y = Clip(x, , h) }}", [EXTREMES]),
    "clip_infinities_double": (13, "(double[6] x) => (double y) { y = Clip(x) }",
        [EXTREMES.astype(np.float64)]),
    "col2im_infinities": (18, """(float[1,2,3] x) => (float y)
        <int64[2] i = {1, 4}, int64[2] b = {1, 2}> { y = Col2Im(x, i, b) }""",
        [EXTREMES.reshape(1, 2, 3)]),
    "col2im_block_at_run_time": (18, """(float[1,4,4] x, int64[2] i, int64[2] b) => (float y)
        { y = Col2Im<strides=[2,1]>(x, i, b) }""",
        [np.arange(16, dtype=np.float32).reshape(1, 4, 4), np.array([5, 3]), np.array([2, 2])]),
    "conv_integer_long_sums": (10, """(uint8[1,1200,2,2] x) => (int32 y)
        <int64[4] s = {2, 600, 2, 2}, uint8 z = {3}>
        { w = ConstantOfShape<value=uint8[1] {254}>(s) y = ConvInteger<group=2>(x, w, z, z) }""",
        [BYTES]),
    "loop_count_as_vector": (13, """(int64 n) => (int64 y) <bool go = {1}> { y = Loop(n, go)
        <body = b (int64[1] i, bool c) => (d, j) { d = Identity(c) j = Identity(i) }> }""",
        [np.array(3)]),
    "lp_pool_ceil": (18, """(float[1,2,h,6] x) => (float y)
        { y = LpPool<kernel_shape=[2,3], strides=[2,2], ceil_mode=1>(x) }""", []),
    "matmul_integer_long_sums": (10, """(uint8[4,1200] a, uint8 z) => (int32 y, float f)
        <int64[2] s = {1200, 3}> { b = ConstantOfShape<value=uint8[1] {127}>(s)
        y = MatMulInteger(a, b, z) f = Cast<to=1>(y) }""",
        [BYTES.reshape(4, 1200), np.array(1, np.uint8)]),
    "matmul_integer_free_depth": (10, """(uint8[4,k] a) => (int32 y)
        { b = Transpose(a) y = MatMulInteger(a, b) }""", [BYTES.reshape(4, 1200)]),
    "range_double": (11, """(double a, double b, double c) => (double y, double z)
        { y = Range(a, b, c) z = Sub(y, a) }""", [np.array(v) for v in (1e9, 1e9 + 2.2, 0.5)]),
    "reduce_axis_twice": (11, "(float[2,3] x) => (float y) { y = ReduceSum<axes=[1,-1]>(x) }", []),
    "resize_shifted_keeps_channels": (11, """(float[2,2,3,4] x) => (float y)
        <float[0] r = {}, float[4] s = {1, 1, 1, 1.5}>
        { y = Resize<mode="linear",
                     coordinate_transformation_mode="tf_half_pixel_for_nn">(x, r, s) }""", []),
    "resize_wide_integers": (13, """(int32[1,1,h,3] x) => (int32 y)
        <float[4] s = {1, 1, 2, 1.7}> { y = Resize(x, , s) }""", [WIDE]),
    "slice_from_far_before": (13, """(float[n] x) => (float y)
        <int64[1] s = {-4611686018427387904}, int64[1] e = {3}> { y = Slice(x, s, e) }""", []),
    "slice_back_from_before": (13, """(float[n] x) => (float y)
        <int64[1] far = {-100}, int64[1] a = {0}, int64[1] back = {-1}>
        { y = Slice(x, far, far, a, back) }""", []),
}  # fmt: skip

# ONNX Runtime lacks these, so ONNX's reference implementation judges them.
REFERENCE_CASES: dict[str, tuple[int, str, list[Array]]] = {
    "causal_conv_no_samples": (29, """(float[1,2,t] x, float[2,1,3] w, float[1,2,2] p)
        => (float y, float s) { y, s = CausalConvWithState(x, w, , p) }""",
        [np.ones(shape, np.float32) for shape in [(1, 2, 0), (2, 1, 3), (1, 2, 2)]]),
    "mean_variance_no_axes": (29, """(float[2,3] x) => (float y)
        { y = MeanVarianceNormalization<axes: ints = []>(x) }""", []),
    "lrn_double": (13, "(double[3,3,2,2] x) => (double y) { y = LRN<size=3>(x) }", []),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_matches_onnxruntime(tools: Tools, tmp_path: Path, name: str) -> None:
    opset, graph, inputs = CASES[name]
    model = parse(graph, opset)
    inputs = inputs or random_inputs(model)
    found = tools.run(save(model, tmp_path), inputs)
    assert_same(found, run_onnxruntime(model, inputs))


@pytest.mark.parametrize("name", REFERENCE_CASES)
def test_matches_reference(tools: Tools, tmp_path: Path, name: str) -> None:
    opset, graph, inputs = REFERENCE_CASES[name]
    model = parse(graph, opset)
    inputs = inputs or random_inputs(model)
    assert_same(tools.run(save(model, tmp_path), inputs), run_reference(model, inputs))


@pytest.mark.parametrize(
    "node",
    [
        "Attention<q_num_heads=2, kv_num_heads=2>(x, x, x)",
        "GroupNormalization<num_groups=2>(x, s, s)",
    ],
)
def test_empty_batch(tools: Tools, tmp_path: Path, node: str) -> None:
    graph = f"(float[n,2,4] x) => (float y) <float[2] s = {{1, 2}}> {{ y = {node} }}"
    empty = np.zeros((0, 2, 4), np.float32)
    assert_same(tools.run(save(parse(graph, 23), tmp_path), [empty]), [empty])
