"""`skiff.load` and `Model.run`, from the installed wheel."""

from __future__ import annotations

import ast
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pytest
from conftest import Tools, call
from installs import DIGITS, shell
from tools.tiny_models import model_bytes

PICTURES = np.random.default_rng(0).random((3, 1, 28, 28), np.float32)


@pytest.fixture
def digits(skiff: ModuleType) -> Any:
    return skiff.load(DIGITS / "digits.onnx", threads=2)


@pytest.fixture
def pair(skiff: ModuleType) -> Any:
    graph = "(float[n] a, int32[n] b) => (float[n] c, int32[n] d) { c = Neg(a) d = Neg(b) }"
    return skiff.load(model_bytes(graph))


def test_it_agrees_with_the_tools(skiff: ModuleType, tools: Tools, digits: Any) -> None:
    [expected] = tools.run(tools.convert(DIGITS), [PICTURES])
    digits.save(tools.scratch / "saved.nb")
    for model in (digits, digits.clone(), skiff.load(str(tools.scratch / "saved.nb"))):
        np.testing.assert_allclose(model.run(PICTURES), expected, atol=1e-6)
    assert digits.inputs == (("picture", np.float32, (None, 1, 28, 28)),)


def test_inputs_come_by_position_or_by_name(pair: Any) -> None:
    a, b = np.float32([1]), np.int32([2])
    for outputs in pair.run(a, b), pair.run(a, b=b), pair.run({"b": b, "a": a}), pair.run([1], [2]):
        assert [(x.dtype, x.item()) for x in outputs] == [(np.float32, -1), (np.int32, -2)]
    for arguments, named in ((a,), {}), ((a, b, b), {}), ((a, b), {"b": b}), ((a,), {"z": b}):
        with pytest.raises(TypeError, match=r"takes the inputs \['a', 'b'\]"):
            pair.run(*arguments, **named)


def test_any_memory_layout_will_do(digits: Any) -> None:
    expected = digits.run(PICTURES)
    unaligned = np.frombuffer(b"." + PICTURES.tobytes(), np.float32, offset=1)
    for array in (
        np.asfortranarray(PICTURES),
        PICTURES[..., ::-1].copy()[..., ::-1],
        PICTURES.repeat(2, axis=3)[..., ::2],
        PICTURES.astype(">f4"),
        PICTURES.astype(np.float64),
        unaligned.reshape(PICTURES.shape),
    ):
        np.testing.assert_array_equal(digits.run(array), expected)
    repeated = digits.run(np.broadcast_to(PICTURES[0], PICTURES.shape))
    np.testing.assert_allclose(repeated, expected[[0, 0, 0]], atol=1e-6)


@pytest.mark.parametrize("name", ["float16", "double", "int8", "uint16", "uint64", "bool"])
@pytest.mark.parametrize("shape", [(), (0,), (2, 3)])
def test_each_type_passes_through(skiff: ModuleType, name: str, shape: tuple[int, ...]) -> None:
    tensor = name + (str(list(shape)) if shape else "")
    x = np.ones(shape, name)
    y = skiff.load(model_bytes(f"({tensor} x) => ({tensor} y) {{ y = Identity(x) }}")).run(x)
    np.testing.assert_array_equal(y, x, strict=True)


def test_no_value_is_changed_silently(skiff: ModuleType, pair: Any, digits: Any) -> None:
    with pytest.raises(TypeError, match="'picture' takes float32, but was given uint8"):
        digits.run(PICTURES.astype(np.uint8))
    with pytest.raises(TypeError, match="'b' takes int32, but was given float64"):
        pair.run([1], [2.5])
    with pytest.raises(OverflowError, match="'b' takes int32"):
        pair.run([1], np.int64([1 << 40]))
    with pytest.raises(skiff.Error, match=r"'picture'.*float32\[28, 28\]"):
        digits.run(PICTURES[0, 0])
    with pytest.raises(skiff.Error):
        digits.run(np.zeros([1] * 12, np.float32))
    assert digits.run(PICTURES).shape == (3, 10)


@pytest.mark.parametrize("size", [4, 1 << 14, 1 << 20])
def test_results_outlive_later_runs_and_the_model(skiff: ModuleType, size: int) -> None:
    model = skiff.load(
        model_bytes(
            """(float[n] x) => (float[n] y, float[n] z, float[n] same, float[n, 1] view, float[m] j)
            { y = Neg(x)  z = Add(x, x)  same = Identity(z)  view = Flatten(z)
              a = Abs(x)  b = Mul(x, x)  j = Concat<axis = 0>(a, b) }"""
        )
    )
    results = {}
    for i in range(12):
        outputs = model.run(np.full(size, i, np.float32))
        if i % 3 == 0:
            results[i] = outputs
    model.shrink_memory()
    del model
    for i, (y, z, same, view, joined) in results.items():
        for array, value in (y, -i), (z, 2 * i), (same, 2 * i), (view, 2 * i):
            assert (array == value).all()
            array.fill(-1)
        np.testing.assert_array_equal(joined, np.repeat([i, i * i], size))


def test_a_large_result_can_be_the_next_input(skiff: ModuleType) -> None:
    model = skiff.load(model_bytes("(float[n] x) => (float[n] y) { y = Add(x, x) }"))
    x, addresses = np.ones(1 << 16, np.float32), set()
    for _ in range(10):
        x = model.run(x)
        addresses.add(x.ctypes.data)
    assert (x == 1024).all()
    assert len(addresses) <= 3


def test_threads_may_share_a_model(digits: Any) -> None:
    batches = [PICTURES[: 1 + i % 3] for i in range(200)]
    with ThreadPoolExecutor(4) as pool:
        for batch, scores in zip(batches, list(pool.map(digits.run, batches)), strict=True):
            np.testing.assert_array_equal(scores, digits.run(batch))


def test_a_run_releases_the_gil(digits: Any) -> None:
    """The interpreter is told never to switch threads on its own."""
    ticket, ran, interval = threading.Lock(), [], sys.getswitchinterval()
    ticket.acquire()
    other = threading.Thread(target=lambda: ran.append(ticket.acquire()))
    sys.setswitchinterval(1000)
    try:
        other.start()
        ticket.release()
        assert any(digits.run(PICTURES) is not None and ran for _ in range(20000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_a_forked_child_runs_and_exits(wheel_venv: Path) -> None:
    script = f"""if True:
        import os, numpy, skiff
        model = skiff.load({str(DIGITS)!r}, threads=2)
        x = numpy.ones((8, 1, 28, 28), "float32")
        before = model.run(x)
        if os.fork() == 0:
            print((model.run(x) == before).all())
            del model
        else:
            print(os.wait()[1])"""
    assert call("timeout", "60", wheel_venv / "bin" / "python", "-c", script) == "True\n0\n"


def test_loading_explains_itself(skiff: ModuleType) -> None:
    with pytest.raises(skiff.Error, match=r"cannot read 'caf\\xe9.nb'"):
        skiff.load(os.fsdecode(b"caf\xe9.nb"))
    with pytest.raises(skiff.Error, match="model buffer"):
        skiff.load(b"no model")
    with pytest.raises(skiff.Error, match="unknown Place 'moon'"):
        skiff.load(DIGITS, places=["moon"])
    with pytest.warns(RuntimeWarning, match="no backend for 'metal'"):
        skiff.load(DIGITS, places="metal,cpu")


def test_the_stub_names_what_the_module_has(skiff: ModuleType) -> None:
    stub = ast.parse(Path(skiff.__file__).with_name("_core.pyi").read_text())
    classes = {node.name: node.body for node in stub.body if isinstance(node, ast.ClassDef)}
    for name in "Config", "Runner":
        declared = {method.name for method in classes[name]} - {"__init__"}
        assert declared == {key for key in vars(getattr(skiff._core, name)) if key[0] != "_"}


@pytest.mark.full
def test_a_type_checker_sees_the_types(wheel_venv: Path, tmp_path: Path) -> None:
    (tmp_path / "use.py").write_text(
        "import skiff\nreveal_type(skiff.load('m').inputs[0].name)\n"
        "from skiff.lite import *\nreveal_type(create_paddle_predictor(CxxConfig()).get_version())"
    )
    python = wheel_venv / "bin" / "python"
    report = shell(f"{sys.executable} -m mypy --python-executable={python} use.py", tmp_path)
    assert report.count('Revealed type is "str"') == 2
