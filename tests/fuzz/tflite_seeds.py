"""The models of the TensorFlow Lite importer's tests, in float and quantised."""

import sys
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import test_tflite_graphs as graphs
import test_tflite_quantised as quantised
import test_tflite_state as state
from test_tflite_ops import CASES
from tflite_models import Model, one_op


def models() -> Iterator[Model]:
    yield from (one_op(*case) for case in CASES)
    for case, dtype in zip(quantised.CASES, cycle("bBbh")):
        yield quantised.quantise(case, dtype)
    yield quantised.network("b", -7, 0.02)
    yield quantised.network("B", 121, 0.02)
    yield quantised.network("h", 0, 0.0001)
    yield quantised.hybrid("FULLY_CONNECTED", "B")
    yield from (graphs.branches(True), graphs.growing_loop(0), graphs.composite())
    yield from (graphs.spectrum(name, (3, 4), (4, 8)) for name in ("COMPLEX_ABS", "REAL", "IMAG"))
    yield from (graphs.detection(regular, 2, 0.0, boxes=6) for regular in (False, True))
    yield from (graphs.deconvolution(True), graphs.sparse_model([0, 2, 1]))
    yield from (state.layer(variant, steps=1) for variant in state.VARIANTS)


for i, model in enumerate(models()):
    for code in model.table.operatorCodes:
        code.deprecatedBuiltinCode = 0  # One word then names the op.
    Path(sys.argv[1], f"{i}.tflite").write_bytes(model.pack(with_defaults=True))
