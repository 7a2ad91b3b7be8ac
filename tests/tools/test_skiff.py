"""`skiff run` and `skiff inspect`: arrays, pictures, labels and reports."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import ToolError, Tools, call
from numpy.typing import NDArray
from PIL import Image
from tiny_models import one_node

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 3), dtype=np.uint8)


def run_file(tools: Tools, model: Path, file: Path, *flags: str) -> NDArray[Any]:
    folder = file.parent / "new" / "folder"
    call(tools.skiff, "run", model, file, f"--output_dir={folder}", *flags)
    return np.asarray(np.load(folder / "output_0.npy"))


def saved(folder: Path, array: NDArray[Any]) -> Path:
    np.save(folder / "input.npy", array)
    return folder / "input.npy"


def picture(folder: Path, name: str = "picture.png") -> Path:
    Image.fromarray(PIXELS).save(folder / name)
    return folder / name


@pytest.mark.parametrize("dtype", [np.dtype(code).name for code in "efdbhiqBHIQ?"])
def test_arrays_are_read_however_they_are_stored(tools: Tools, tmp_path: Path, dtype: str) -> None:
    array = PIXELS[:2, :4].astype(dtype)
    model = one_node(tmp_path, array.shape, dtype)
    for stored in [array, np.asfortranarray(array.astype(array.dtype.newbyteorder(">")))]:
        output = run_file(tools, model, saved(tmp_path, stored))
        np.testing.assert_array_equal(output, array, strict=True)


@pytest.mark.parametrize("shape", [(), (0,), (3,), (2, 0, 3)])
def test_scalars_and_empty_arrays(tools: Tools, tmp_path: Path, shape: tuple[int, ...]) -> None:
    array = np.full(shape, 7, np.float32)
    with (tmp_path / "version_2.npy").open("wb") as file:
        np.lib.format.write_array(file, array, version=(2, 0))
    model = one_node(tmp_path, [f"axis{i}" for i in range(array.ndim)])
    np.testing.assert_array_equal(run_file(tools, model, Path(file.name)), array, strict=True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"(2,)", b"(3,)", "takes 12 bytes, but the file holds 8"),
        (b"(2,), ", b"(-2,),", "not a count"),
        (b"(2,), }" + b" " * 18, b"(9223372036854775807,), }", "past the limit"),
        (b"<f4", b"<c8", "'c8' is not supported"),
        (b"<f4", b"<i4", r"is int32\[2\]; expected float32"),
        (b"shape", b"SHAPE", "no 'shape'"),
        (b"\x01\x00v\x00", b"\x01\x00v\x01", "cut short"),
        (b"NUMPY", b"numpy", "neither a .npy file nor"),
    ],
)
def test_bad_arrays(tools: Tools, tmp_path: Path, old: bytes, new: bytes, message: str) -> None:
    file = saved(tmp_path, np.zeros(2, np.float32))
    file.write_bytes(file.read_bytes().replace(old, new))
    with pytest.raises(ToolError, match=message):
        run_file(tools, one_node(tmp_path, [2]), file)


@pytest.mark.parametrize("name", ["picture.png", "picture.bmp"])
def test_a_picture_is_normalised_channels_first(tools: Tools, tmp_path: Path, name: str) -> None:
    model = one_node(tmp_path, ["n", 3, "h", "w"])
    flags = ["--bgr", "--mean=10, 20, 30", "--scale=1/127.5"]
    expected = (PIXELS[..., ::-1] - np.array([10, 20, 30])) / 127.5
    output = run_file(tools, model, picture(tmp_path, name), *flags)
    np.testing.assert_allclose(output, expected.transpose(2, 0, 1)[None], rtol=1e-6)


@pytest.mark.parametrize(
    ("dtype", "expected"), [("f4", PIXELS / 255), ("u1", PIXELS), ("i1", PIXELS - 128.0)]
)
def test_defaults_suit_the_type(
    tools: Tools, tmp_path: Path, dtype: str, expected: NDArray[Any]
) -> None:
    output = run_file(tools, one_node(tmp_path, [1, 6, 8, 3], dtype), picture(tmp_path))
    np.testing.assert_allclose(output[0], expected, rtol=1e-6)


@pytest.mark.parametrize("size", [(4, 3), (13, 9)])
def test_resizing_is_bilinear(tools: Tools, tmp_path: Path, size: tuple[int, int]) -> None:
    model = one_node(tmp_path, [1, "h", "w", 3], np.uint8)
    output = run_file(tools, model, picture(tmp_path), "--size={}x{}".format(*size))[0]
    expected = np.asarray(Image.fromarray(PIXELS).resize(size, Image.Resampling.BILINEAR))
    # Pillow treats the border differently, and rounds after each of its two passes.
    np.testing.assert_allclose(output[1:-1, 1:-1], expected[1:-1, 1:-1].astype(int), atol=1)


@pytest.mark.parametrize("name", ["picture.png", "picture.bmp", "picture.jpg"])
def test_a_truncated_picture_is_an_error(tools: Tools, tmp_path: Path, name: str) -> None:
    file = picture(tmp_path, name)
    file.write_bytes(file.read_bytes()[:-30])
    with pytest.raises(ToolError, match="cannot decode the picture"):
        run_file(tools, one_node(tmp_path, [1, 3, 6, 8]), file)


def test_the_preprocessing_is_printed(tools: Tools, tmp_path: Path) -> None:
    model = one_node(tmp_path, [1, 1, 5, 7])
    text = call(tools.skiff, "run", model, picture(tmp_path, "picture.jpg"), "--scale=2")
    assert "8x6 to 7x5, grey, (pixel - [0]) * [2]" in text


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--mean=1,2", "--mean has 2 values"),
        ("--scale=0.5f", "'0.5f' is not a number"),
        ("--scale=1/0", "not a finite number"),
        ("--size=0", "expected a size"),
        ("--size=99999", "cannot resize"),
        ("--mean=300", "does not fit in uint8"),
        ("--threads=0", "0 threads"),
        ("--places=npu9", "unknown Place 'npu9'"),
        ("extra.npy", "found 2 input files, expected 1"),
    ],
)
def test_bad_flags_are_errors(tools: Tools, tmp_path: Path, flag: str, message: str) -> None:
    with pytest.raises(ToolError, match=message):
        run_file(tools, one_node(tmp_path, [1, 3, 6, 8], np.uint8), picture(tmp_path), flag)


@pytest.mark.parametrize("text", ["cat\ndog\nsea lion", "\ufeffcat\r\ndog \r\nsea lion\r\n\r\n"])
def test_labels_name_the_top_classes(tools: Tools, tmp_path: Path, text: str) -> None:
    labels = tmp_path / "labels.txt"
    labels.write_bytes(text.encode())
    scores = saved(tmp_path, np.array([[0.3, 0.1, 0.6]], np.float32))
    command = [tools.skiff, "run", one_node(tmp_path, [1, 3]), scores, f"--labels={labels}"]
    assert re.findall(r"class \d +(.*)", call(*command)) == ["sea lion", "cat", "dog"]
    labels.write_text("background\n" + text)
    with pytest.raises(ToolError, match="has 4 lines, expected one for each class: 3"):
        call(*command)


@pytest.mark.parametrize(
    ("places", "expected"), [("x86", "x86"), (" Metal , ARM", "ARM"), ("host,cpu", "host")]
)
def test_the_report_spells_places_as_given(
    tools: Tools, tmp_path: Path, places: str, expected: str
) -> None:
    name = 'a "node"\\\n\x1b[2J'
    source = one_node(tmp_path, [8, 8], op="MatMul", inputs=["a", "b"], name=name)
    inputs = [np.eye(8, dtype=np.float32)] * 2
    report = tmp_path / "report.json"
    stored = tools.convert(source, f"--valid_targets={places}")
    for model, flags in [(stored, []), (tools.convert(source), [f"--places={places}"])]:
        tools.run(model, inputs, f"--report={report}", *flags)
        [node] = json.loads(report.read_text())["nodes"]
        assert (node["name"], node["place"], node["macs"]) == (name, expected, 512)
        assert node["ms"] > 0
    assert "\x1b" not in call(tools.skiff, "inspect", stored)


def test_inspect_places_nodes_once_shapes_are_known(tools: Tools, tmp_path: Path) -> None:
    model = one_node(tmp_path, ["n", "length"], op="Softmax")
    text = call(tools.skiff, "inspect", model)
    assert "input 0 'x': float32[?, ?]" in text
    assert "add --input_shape" in text
    text = call(tools.skiff, "inspect", model, "--input_shape=2,5", "--places=host")
    assert re.search(r"host +host/softmax/\w+ +\[2, 5\]", text)
