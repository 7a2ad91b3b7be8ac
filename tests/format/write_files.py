"""Writes optimized files of today's format, with inputs and ONNX Runtime's outputs.

Run it once for each new format version, and never again on a version that has been released:

    PYTHONPATH=tests:tests/importers/onnx python tests/format/write_files.py tests/format/version_N
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from conftest import ROOT, Tools
from onnx_cases import parse, random_inputs, run_onnxruntime, save

IMAGES = """(float[1,3,H,W] x, float[1,2,3,2] grid) => (float y, float z, float s, float r)
<float[4] scales = {1, 1, 2, 1.5}, int64[8] pads = {0, 0, 1, 0, 0, 0, 0, 2},
 float[1,4] box = {0.5, 0, 3, 2.5}, int64[1] image = {0}> {
  a = Conv <strides = [2, 1], pads = [1, 0, 1, 2]> (x, w_20_3_3_3, b_20)
  b = HardSwish(a)
  c = Conv <group = 20, auto_pad = "SAME_UPPER"> (b, w_20_1_3_3)
  d = Add(c, b)
  e = MaxPool <kernel_shape = [2, 2], strides = [2, 2], ceil_mode = 1> (d)
  f = ConvTranspose <strides = [2, 2]> (e, w_20_4_3_3)
  g = Resize <mode = "linear", coordinate_transformation_mode = "align_corners"> (f, , scales)
  y = Pad <mode = "reflect"> (g, pads)
  h = InstanceNormalization(d, scale_20, shift_20)
  i = GlobalAveragePool(b)
  j = Mul(h, i)
  z = AveragePool <kernel_shape = [3, 3], pads = [1, 1, 1, 1], count_include_pad = 1> (j)
  s = GridSample <padding_mode = "border"> (x, grid)
  r = RoiAlign <output_height = 2, output_width = 3, sampling_ratio = 2> (x, box, image)
}"""

SEQUENCES = """(int64[N] ids, float[1,6,4] boxes, float[1,2,6] scores)
=> (float y, int64 best, float top, int64 at, float sums, int64 kept, int64 found, float put)
<int64[3] steps = {-1, 1, 4}, int64[2] flat = {-1, 3}, int64[1] two = {2}, int64 zero = {0},
 int64 one = {1}, int64[1] start = {1}, int64[1] end = {9}, float[1] overlap = {0.3},
 int64[1,1] row = {1}, float nothing = {0}, int64[2] wide = {2, 1}> {
  a = Gather(table_3_4, ids)
  b = Reshape(a, steps)
  c = LSTM <hidden_size = 3> (b, w_1_12_4, r_1_12_3)
  d = Reshape(c, flat)
  e = LayerNormalization(d, scale_3)
  f = Gemm <transB = 1> (e, w_5_3, b_5)
  g = Softmax(f)
  h = Transpose(g)
  y = MatMul(h, e)
  best = ArgMax <axis = 1> (f)
  top, at = TopK(f, two)
  i = Slice(f, start, end, start)
  j = Concat <axis = 1> (i, e)
  k = Less(j, nothing)
  l = Where(k, nothing, j)
  sums = CumSum <reverse = 1> (l, one)
  kept = NonMaxSuppression(boxes, scores, two, overlap)
  m = Size(ids)
  n = Range(zero, m, one)
  o = Mul(n, ids)
  p = Expand(o, wide)
  found = NonZero(p)
  q = Cast <to = 1> (p)
  t = ReduceMax(q, start)
  u = Transpose(t)
  v = Concat <axis = 1> (t, t)
  put = ScatterND <reduction = "add"> (v, row, u)
}"""

INT8 = """(float[1,4,6,6] x) => (float y)
<float s = {0.03}, int8 z = {-3}, float t = {0.05}, int8 u = {5},
 float[8] ws = {0.002, 0.003, 0.001, 0.002, 0.004, 0.002, 0.001, 0.003}> {
  xq = QuantizeLinear(x, s, z)
  xf = DequantizeLinear(xq, s, z)
  wf = DequantizeLinear <axis = 0> (q_8_4_3_3, ws)
  a = Conv <pads = [1, 1, 1, 1]> (xf, wf)
  aq = QuantizeLinear(a, t, u)
  af = DequantizeLinear(aq, t, u)
  b = MaxPool <kernel_shape = [2, 2]> (af)
  bq = QuantizeLinear(b, t, u)
  y = DequantizeLinear(bq, t, u)
}"""

CONTROL_FLOW = """(float[N,3] x) => (float y, float trail)
<int64 rounds = {4}, bool go = {1}, float nothing = {0}> {
  y, trail = Loop <body = round (int64 i, bool on, float[N,3] v) => (bool again, float w, float s) {
    again = Identity(on)
    s = ReduceSum <keepdims = 0> (v)
    low = Less(s, nothing)
    w = If <then_branch = rise () => (float a) { a = Abs(v) },
            else_branch = turn () => (float b) { b = MatMul(v, w_3_3) }> (low)
  }> (rounds, go, x)
}"""

HALVES = "(float[N,4] x) => (float y) { y = Gemm(x, w_4_20, b_20) }"

CASES = {
    "images": (IMAGES, []),
    "sequences": (SEQUENCES, []),
    "int8": (INT8, []),
    "control_flow": (CONTROL_FLOW, []),
    "float16_weights": (HALVES, ["--enable_fp16"]),
}


def add_weights(model, text):
    """A name such as w_2_3 gets seeded weights of that shape, which float16 holds exactly."""
    rng = np.random.default_rng(0)
    for name in sorted(set(re.findall(r"\b[a-z]+(?:_\d+)+", text))):
        kind, *extents = name.split("_")
        numbers = rng.integers(-127, 128, [int(extent) for extent in extents]).astype(np.int8)
        weights = numbers if kind == "q" else numbers.astype(np.float32) / 256
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, name))


def main(folder):
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        programs = ROOT / "build" / "release" / "bin"
        tools = Tools(programs / "opt", programs / "skiff", Path(scratch))
        for name, (text, flags) in CASES.items():
            model = parse(text)
            add_weights(model, text)
            shutil.copy(tools.convert(save(model, tools.scratch), *flags), folder / f"{name}.nb")
            inputs = random_inputs(model)
            arrays = {f"input_{i}": array for i, array in enumerate(inputs)}
            arrays |= {f"output_{i}": y for i, y in enumerate(run_onnxruntime(model, inputs))}
            np.savez_compressed(folder / name, **arrays)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
