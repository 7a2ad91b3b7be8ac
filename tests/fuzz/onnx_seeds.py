"""The importer tests' models, and one for each op that they leave out.

Each is written twice: as it is, and with constants for all inputs but the first.
"""

import re
import sys
from pathlib import Path

import onnx
import test_onnx_edges
import test_onnx_graphs
import test_onnx_ops
import test_onnx_quantised
from onnx_cases import parse, random_inputs

MATRIX = Path(__file__).resolve().parents[2] / "docs" / "support_matrix.md"
OPS = set(re.findall(r"`(.+?)`", MATRIX.read_text().split("## ONNX")[1].split("\n## ")[0]))

# What the nodes below may read.
INPUTS = {
    "x": "float[n,2,4,4]", "w": "float[2,2,3,3]", "m": "float[4,4]", "v": "float[4]",
    "c": "float[2]", "b": "bool[4]", "i": "int64[2,2]", "u": "uint8[1,2,4,4]", "um": "uint8[4,4]",
    "uw": "uint8[2,2,1,1]", "grid": "float[n,2,2,2]", "boxes": "float[1,4,4]", "axes": "int64[1]",
    "steps": "float[t,1,2]", "rw": "float[1,2,2]", "qw": "int8[1,2,8]", "k": "int64",
}  # fmt: skip
CONSTANTS = """float s = {0.5}, float f = {40}, uint8 z = {3}, int64 one = {1}, int64 eight = {8},
    int64[1] first = {0}, int64[1] back = {-1}, int64[2] pair = {2, 8}, int64[2] halves = {1, 3},
    int32[2] bias = {1, -2}, float[1] qs = {0.5}, int8[1] qz = {0}"""
Q = "u, s, z"
NODES = f"""
    AveragePool<kernel_shape=[3,3], auto_pad="SAME_UPPER">(x)
    BitShift<direction="LEFT">(i, i)
    BlackmanWindow<periodic=0>(eight)
    Cast<to=10>(x)
    CastLike(x, i)
    Compress<axis=-1>(x, b)
    Constant<value_floats=[1.0, 2.0]>()
    Conv<pads=[1,1,1,1], strides=[1,1], dilations=[1,1], group=1>(x, w, c)
    ConvTranspose<output_shape=[6,6]>(x, w)
    CumSum(x, k)
    DFT<inverse=1>(steps)
    Dropout(x, s)
    Einsum<equation="ij,jk">(m, m)
    Expand(s, pair)
    EyeLike<k=1, dtype=7>(m)
    Flatten<axis=2>(x)
    Gather<axis=2>(x, i)
    GatherElements<axis=1>(m, i)
    GatherND<batch_dims=0>(m, i)
    Gemm<alpha=2.0, beta=0.5, transB=1>(m, m, v)
    GridSample<mode="cubic", padding_mode="reflection">(x, grid)
    HannWindow(eight)
    InstanceNormalization(x, c, c)
    LayerNormalization<axis=-1>(x, v, v)
    MaxUnpool<kernel_shape=[2], strides=[2]>(rw, i)
    MelWeightMatrix(eight, eight, eight, s, f)
    NonMaxSuppression<center_point_box=1>(boxes, boxes, eight, s, s)
    OneHot<axis=1>(i, eight, c)
    QLinearConv({Q}, uw, s, z, s, z, bias)
    QLinearMatMul({Q}, um, s, z, s, z)
    Range(one, eight, k)
    ReduceMax<keepdims=0>(x, axes)
    Reshape(m, pair)
    ReverseSequence<batch_axis=1, time_axis=0>(x, halves)
    RNN<hidden_size=2, activations=["Relu"]>(steps, rw, rw)
    RoiAlign<output_height=2, output_width=2, sampling_ratio=2>(x, m, ids)
    Scatter(i, i, i)
    ScatterND<reduction="mul">(m, i, c)
    SequenceLength(none)
    Shape<start=1, end=-1>(x)
    Slice(x, back, first, axes, back)
    SpaceToDepth<blocksize=2>(x)
    Squeeze(boxes, axes)
    Tile(m, pair)
    Transpose<perm=[0,2,3,1]>(x)
    Trilu<upper=0>(x, k)
    Unsqueeze(x, axes)
    Where(b, x, v)
    com.microsoft.DequantizeLinear({Q})
    com.microsoft.DynamicQuantizeLSTM<hidden_size=2>(steps, qw, qw, , , , , , qs, qz, qs, qz)
    com.microsoft.QGemm<transB=1>(um, s, z, um, s, z, , s, z)
    com.microsoft.QLinearAdd({Q}, {Q}, s, z)
    com.microsoft.QLinearAveragePool<kernel_shape=[2,2], channels_last=1>({Q}, s, z)
    com.microsoft.QLinearConcat<axis=1>(s, z, {Q}, {Q})
    com.microsoft.QLinearGlobalAveragePool({Q}, s, z)
    com.microsoft.QLinearLeakyRelu<alpha=0.1>({Q}, s, z)
    com.microsoft.QLinearMul({Q}, {Q}, s, z)
    com.microsoft.QLinearSigmoid({Q}, s, z)
    com.microsoft.QLinearSoftmax<opset=13>({Q}, s, z)
    com.microsoft.QLinearWhere(b, {Q}, {Q}, s, z)
    com.microsoft.QuantizeLinear(x, s, z)
""".strip().split("\n")
HELPERS = {"ids": "ids = Cast<to=7>(v)", "none": "none = SequenceEmpty()"}


def around(node: str) -> onnx.ModelProto:
    """A model of one node, with just the inputs and constants that it reads."""
    nodes = " ".join([*(text for name, text in HELPERS.items() if name in node), f"y = {node}"])
    names = dict.fromkeys(re.findall(r"\w+", nodes))
    inputs = ", ".join(f"{INPUTS[name]} {name}" for name in names if name in INPUTS)
    model = parse(f"({inputs}) => (float y) <{CONSTANTS}> {{ {nodes} }}", 23)
    used = [tensor for tensor in model.graph.initializer if tensor.name in names]
    model.graph.ClearField("initializer")
    model.graph.initializer.extend(used)
    return model


def from_schema(op: str) -> onnx.ModelProto:
    """For an op that needs no attributes, and whose required inputs are alike."""
    schema = onnx.defs.get_schema(op)
    types = schema.inputs[0].types
    name = "x" if "tensor(float)" in types else "b" if "tensor(bool)" in types else "i"
    return around(f"{op}({', '.join([name] * schema.min_input)})")


def with_constants(model: onnx.ModelProto) -> onnx.ModelProto:
    graph = model.graph
    for value, array in list(zip(graph.input, random_inputs(model), strict=True))[1:]:
        graph.initializer.append(onnx.numpy_helper.from_array(array, value.name))
    del graph.input[1:]
    return model


def ops_in(graph: onnx.GraphProto) -> set[str]:
    return {".".join(filter(None, [node.domain, node.op_type])) for node in graph.node}


tables = [test_onnx_ops, test_onnx_edges]
cases = [case for table in tables for case in (table.CASES | table.REFERENCE_CASES).values()]
models = [parse(graph, opset) for opset, graph, *_ in cases]
models += [parse(graph, 21) for graph in test_onnx_quantised.EXACT.values()]
models += [parse(graph) for graph in test_onnx_graphs.GRAPHS.values()]
models += [test_onnx_quantised.network(), *map(around, NODES)]
models += map(from_schema, sorted(OPS.difference(*(ops_in(model.graph) for model in models))))
for i, model in enumerate(models):
    Path(sys.argv[1], f"{i}.onnx").write_bytes(model.SerializeToString())
    if len(model.graph.input) > 1:
        Path(sys.argv[1], f"{i}c.onnx").write_bytes(with_constants(model).SerializeToString())
