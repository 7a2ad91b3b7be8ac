"""NaNs, infinities, and empty and one-element tensors give what they give in ONNX Runtime."""

import numpy as np
import onnx.parser
import onnxruntime
import pytest
from onnx import numpy_helper

FUNCTIONS = (
    "Relu LeakyRelu Elu Sigmoid HardSigmoid HardSwish Tanh Softplus Mish Gelu Erf Exp Log Sqrt "
    "Reciprocal Abs Neg Floor Round Sign IsNaN IsInf GlobalAveragePool GlobalMaxPool Flatten"
)
NODES = {
    **{op: f"{op}(x)" for op in FUNCTIONS.split()},
    **{op: f"{op}(x, y)" for op in ["Add", "Sub", "Mul", "Div", "Min", "Max", "PRelu", "Less"]},
    **{f"Reduce{op}": f"Reduce{op}(x, channels)" for op in ["Sum", "Mean", "Max", "Min"]},
    **{f"Reduce{op} of the batch": f"Reduce{op}(x, batch)" for op in ["Sum", "Max", "Prod"]},
    "Clip": "Clip(x, zero, six)",
    "Max with a scalar": "Max(x, zero)",
    "Mul by zero": "Mul(x, zero)",
    "Softmax": "Softmax <axis = 1> (x)",
    "LogSoftmax": "LogSoftmax <axis = 1> (x)",
    "Conv": "Conv <pads = [1, 1, 1, 1]> (x, filter)",
    "Conv by zeros": "Conv(x, zeros)",
    "depthwise Conv": "Conv <pads = [1, 1, 1, 1], group = 4> (x, taps)",
    "ConvTranspose": "ConvTranspose <strides = [2, 2]> (x, filter)",
    "MatMul": "Transpose <perm = [0, 1, 3, 2]> (y) \n OUT = MatMul(x, TEMP)",
    "MaxPool": "MaxPool <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (x)",
    "AveragePool": "AveragePool <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (x)",
    "LayerNormalization": "Transpose <perm = [0, 2, 3, 1]> (x) \n"
    "OUT = LayerNormalization(TEMP, gains)",
    "BatchNormalization": "BatchNormalization(x, gains, gains, gains, gains)",
    "Resize": "Resize(x, , doubled)",
    "Pad": "Pad(x, pads)",
    "Concat": "Concat <axis = 0> (x, y)",
    "Reshape": "Reshape(x, rows)",
    "CumSum": "CumSum(x, one)",
    "ArgMax": "ArgMax <axis = 1> (x)",
}

# Whether ONNX Runtime's extremes skip a NaN depends on where it lies. Here, as in NumPy, it
# always wins, as this infinity would.
NAN_WINS_LIKE = {
    **dict.fromkeys(
        ["ReduceMax", "ReduceMax of the batch", "MaxPool", "GlobalMaxPool", "ArgMax"], np.inf
    ),
    "ReduceMin": -np.inf,
}


def constants():
    random = np.random.default_rng(0)
    floats = {
        "zero": 0,
        "six": 6,
        "filter": random.normal(size=(4, 4, 3, 3)),
        "zeros": np.zeros((4, 4, 1, 1)),
        "taps": random.normal(size=(4, 1, 3, 3)),
        "gains": [1, 2, 3, 4],
        "doubled": [1, 1, 2, 2],
    }
    ints = {"channels": [1], "batch": [0], "pads": [0, 0, 1, 1] * 2, "rows": [-1, 4], "one": 1}
    return [
        numpy_helper.from_array(np.asarray(value, dtype), name)
        for table, dtype in ((floats, np.float32), (ints, np.int64))
        for name, value in table.items()
    ]


def make_model():
    lines = []
    for i, text in enumerate(NODES.values()):
        line = f"TEMP = {text}" if "OUT" in text else f"OUT = {text}"
        lines.append(line.replace("TEMP", f"t{i}").replace("OUT", f"z{i}"))
    model = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["" : 20]>'
        "g (float[N, 4, H, W] x, float[N, 4, H, W] y) => () {" + "\n".join(lines) + "}"
    )
    model.graph.initializer.extend(constants())
    model.graph.output.extend(onnx.ValueInfoProto(name=f"z{i}") for i in range(len(NODES)))
    return onnx.shape_inference.infer_shapes(model)


def feed(shape, specials=()):
    random = np.random.default_rng(1)
    x, y = random.normal(size=(2, *shape)).astype(np.float32)
    for array in (x, y) if specials else ():
        array.flat[random.choice(array.size, 12, replace=False)] = np.resize(specials, 12)
    if specials:
        x[0, :, 0, 0] = y[0, :, 0, 0] = specials[0]  # Such as a row that is masked throughout.
    return [x, y]


FEEDS = {
    "nan": feed((2, 4, 9, 9), [np.nan]),
    "infinity": feed((2, 4, 9, 9), [np.inf, -np.inf]),
    "mask": feed((2, 4, 9, 9), [-np.inf]),
    "zero": feed((2, 4, 9, 9), [0]),
    "one pixel": feed((1, 4, 1, 1)),
    "empty": feed((0, 4, 3, 3)),
}


@pytest.fixture(scope="module")
def converted(tools):
    path = tools.scratch / "special_values.onnx"
    onnx.save(make_model(), path)
    return tools.convert(path)


@pytest.fixture(scope="module")
def reference():
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(make_model().SerializeToString(), options)
    return lambda x, y: dict(zip(NODES, session.run(None, {"x": x, "y": y}), strict=True))


@pytest.mark.parametrize("place", ["cpu", "host"])
@pytest.mark.parametrize("kind", FEEDS)
def test_matches_onnx_runtime(tools, converted, reference, kind, place):
    x, y = FEEDS[kind]
    expected = reference(x, y)
    for name, winner in NAN_WINS_LIKE.items() if kind == "nan" else ():
        result = reference(np.where(np.isnan(x), winner, x), y)[name]
        expected[name] = np.where(np.isinf(result), np.nan, result)
    outputs = tools.run(converted, [x, y], f"--places={place}")
    for name, got in zip(NODES, outputs, strict=True):
        assert got.shape == expected[name].shape, name
        np.testing.assert_allclose(got, expected[name], rtol=1e-4, atol=1e-4, err_msg=name)
