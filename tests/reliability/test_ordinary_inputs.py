"""Files and settings as people make them, through the tools and the demos."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import ToolError, Tools, call
from installs import DIGITS
from PIL import Image, ImageOps
from tools.tiny_models import model_bytes, one_node

Classify = Callable[..., list[str]]
# Four flat blocks, which JPEG keeps well.
GREYS = np.kron(np.uint8([[40, 240], [160, 100]]), np.ones((16, 24), np.uint8))
NAMES = ["top left", "top right", "左下", "右下"]
BRIGHTEST_FIRST = ["top right", "左下", "右下", "top left"]
ORIENTATION = 0x112


@pytest.fixture(scope="module")
def corners(tools: Tools, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A classifier that scores each corner of a picture by its brightness."""
    source = tmp_path_factory.mktemp("我的 模型") / "角 落.onnx"
    graph = (
        "(float[1, 3, 2, 2] x) => (float[1, 4] y) { m = ReduceMean<axes = [1]>(x) y = Flatten(m) }"
    )
    source.write_bytes(model_bytes(graph))
    call(tools.opt, f"--model_file={source}", f"--optimize_out={source.with_suffix('')}")
    return source.with_suffix(".nb")


@pytest.fixture(params=["skiff", "demo"])
def classify(
    request: pytest.FixtureRequest, tools: Tools, corners: Path, tmp_path: Path
) -> Classify:
    """Gives the names that are printed, best first."""

    def run(
        image: Image.Image | None = None,
        labels: bytes = "\n".join(NAMES).encode(),
        places: str = "cpu",
        suffix: str = ".png",
        **saving: Any,
    ) -> list[str]:
        picture, names = tmp_path / f"一张 照片{suffix}", tmp_path / "类别 表.txt"
        (image or Image.fromarray(GREYS).convert("RGB")).save(picture, **saving)
        names.write_bytes(labels)
        if request.param == "skiff":
            command = [tools.skiff, "run", corners, picture, f"--labels={names}"]
        else:
            command = [tools.skiff.with_name("classification_demo"), corners, names, picture]
        printed = call(*command, f"--places={places}")
        return re.findall(r"(?:class \d +|^[\d.]+ )(.*)", printed, re.MULTILINE)

    return run


@pytest.mark.parametrize(
    ("start", "newline", "end"),
    [("", "\n", "\n"), ("\ufeff", "\r\n", ""), ("", "\r\n", "\r\n\r\n")],
)
def test_label_files(classify: Classify, start: str, newline: str, end: str) -> None:
    assert classify(labels=(start + newline.join(NAMES) + end).encode()) == BRIGHTEST_FIRST


def test_labels_in_utf16_are_named(classify: Classify) -> None:
    with pytest.raises(ToolError, match="类别 表.txt.* not UTF-8"):
        classify(labels="\n".join(NAMES).encode("utf-16"))


def test_place_lists(classify: Classify) -> None:
    assert classify(places=" ARM ,\tHost, ") == BRIGHTEST_FIRST
    with pytest.raises(ToolError, match="unknown Place 'arm，host'.*with commas"):
        classify(places="arm，host")


def grey_as(image: Image.Image, mode: str) -> Image.Image:
    if mode == "I;16":
        return Image.fromarray(np.asarray(image).astype(np.uint16) * 257)
    return image.convert(mode)


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [*((mode, ".png") for mode in ("L", "LA", "RGBA", "P", "I;16")), ("CMYK", ".jpg")],
)
def test_kinds_of_picture(classify: Classify, mode: str, suffix: str) -> None:
    assert classify(grey_as(Image.fromarray(GREYS), mode), suffix=suffix) == BRIGHTEST_FIRST


@pytest.mark.parametrize(("mode", "note"), [("RGBA", "alpha dropped"), ("I;16", "16 bits to 8")])
def test_what_is_lost_is_printed(
    tools: Tools, build_dir: Path, tmp_path: Path, mode: str, note: str
) -> None:
    model, picture = tools.convert(DIGITS), tmp_path / "七 7.png"
    grey_as(Image.open(DIGITS / "seven.png"), mode).save(picture)
    printed = call(tools.skiff, "run", model, picture)
    plain = call(tools.skiff, "run", model, DIGITS / "seven.png")
    assert printed.replace(f"{note}, ", "").splitlines()[:3] == plain.splitlines()[:3]
    assert note in printed
    assert call(build_dir / "bin/digits_demo", model, picture).startswith("digit: 7 ")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_upright(classify: Classify, orientation: int) -> None:
    stored = Image.fromarray(GREYS).convert("RGB")
    exif = stored.getexif()
    exif.endian = "<>"[orientation % 2]
    exif.update({0x10F: "a maker", ORIENTATION: orientation})
    upright = np.asarray(ImageOps.exif_transpose(stored))[..., 0]
    brightness = upright[[0, 0, -1, -1], [0, -1, 0, -1]]
    expected = [NAMES[i] for i in np.argsort(brightness)[::-1]]
    assert classify(stored, suffix=".jpg", exif=exif) == expected


@pytest.mark.parametrize(
    "exif", [b"", b"MM\0*\xff\xff\xff\xff", b"II*\0\x08\0\0\0\xff\xff\x12\x01"]
)
def test_a_damaged_orientation_is_none(classify: Classify, exif: bytes) -> None:
    assert classify(suffix=".jpg", exif=b"Exif\0\0" + exif) == BRIGHTEST_FIRST


@pytest.mark.parametrize(("stored", "wanted"), [(">f8", "f4"), ("f2", "f4"), ("i8", "i4")])
def test_an_array_of_another_width_is_converted(
    tools: Tools, tmp_path: Path, stored: str, wanted: str
) -> None:
    model, file = one_node(tmp_path, [2, 3], wanted), tmp_path / "数 组.npy"
    array = np.arange(6).reshape(2, 3) * 1.5
    np.save(file, np.asfortranarray(array.astype(stored)))
    call(tools.skiff, "run", model, file, f"--output_dir={tmp_path / '结 果'}")
    output = np.load(tmp_path / "结 果" / "output_0.npy")
    np.testing.assert_array_equal(output, array.astype(wanted), strict=True)
    flags = [f"--model_file={model}", f"--input_data_path={file}", "--show_output_elem"]
    assert "out[0][2]: 3\n" in call(tools.skiff.with_name("benchmark_bin"), *flags)


@pytest.mark.parametrize(("value", "wanted"), [(1e39, "float32"), (1 << 31, "int32")])
def test_a_value_that_does_not_fit_is_named(
    tools: Tools, tmp_path: Path, value: float, wanted: str
) -> None:
    with pytest.raises(ToolError, match=f"input_0.npy: .* does not fit in {wanted}"):
        tools.run(one_node(tmp_path, [1], wanted), [np.array([value])])


def test_a_demo_leaves_no_half_picture(tools: Tools, build_dir: Path, tmp_path: Path) -> None:
    source = tmp_path / "rows.onnx"
    source.write_bytes(model_bytes("(float[1, 3, 1, 2] x) => (float[1, 6] y) { y = Flatten(x) }"))
    command = [build_dir / "bin/detection_demo", tools.convert(source), DIGITS / "seven.png"]
    with pytest.raises(ToolError, match="cannot write"):
        call("prlimit", "--fsize=20", *command, tmp_path / "boxes.png")
    assert not (tmp_path / "boxes.png").exists()
