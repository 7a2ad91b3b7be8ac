"""Checks the Paddle importer against the paddlepaddle package, in all three model formats."""

from __future__ import annotations

import functools
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from conftest import Tools

pytestmark = [pytest.mark.full]

HERE = Path(__file__).parent
TOLERANCE = 1e-4  # Of the relative L2 error.
Export = Callable[..., list[Path]]


@pytest.fixture(scope="module")
def export(python_with: Callable[[str], Path], tmp_path_factory: pytest.TempPathFactory) -> Export:
    """Has a version of Paddle export a group of cases, and returns their folders."""

    @functools.cache
    def cases(paddle: str, *arguments: str) -> list[Path]:
        folder = tmp_path_factory.mktemp(paddle)
        script = HERE / "paddle_export.py"
        subprocess.run([python_with(paddle), script, folder, *arguments], check=True)
        assert any(folder.iterdir())
        return sorted(folder.iterdir())

    return cases


def check(tools: Tools, source: Path, case: Path) -> None:
    model = tools.convert(source)
    samples = sorted(case.glob("sample_*.npz"))
    assert samples
    for sample in map(np.load, samples):
        results = tools.run(model, [sample[name] for name in sample if name.startswith("input")])
        names = [name for name in sample if name.startswith("output")]
        for name, got in zip(names, results, strict=True):
            expected = sample[name]
            assert (got.dtype, got.shape) == (expected.dtype, expected.shape), name
            finite = np.isfinite(expected)
            np.testing.assert_array_equal(got[~finite], expected[~finite], err_msg=name)
            error = np.linalg.norm(got[finite].astype(float) - expected[finite])
            assert error <= TOLERANCE * np.linalg.norm(expected[finite].astype(float)), name
    model.unlink()


@pytest.mark.parametrize("paddle", ["paddle2", "paddle3"])
@pytest.mark.parametrize("group", ["nets", "architectures"])
def test_exports(
    group: str, paddle: str, tools: Tools, export: Export, subtests: pytest.Subtests
) -> None:
    for case in export(paddle, group):
        with subtests.test(case.name):
            check(tools, case, case)


@pytest.mark.parametrize("paddle", ["paddle2", "paddle3"])
def test_published_models(
    paddle: str, tools: Tools, export: Export, zoo: Path, subtests: pytest.Subtests
) -> None:
    for case in export(paddle, "zoo", str(zoo)):
        with subtests.test(case.name):
            check(tools, case, case)


@pytest.mark.skipif(
    "SKIFF_PYTHON_PADDLELITE" not in os.environ,
    reason="SKIFF_PYTHON_PADDLELITE must name a Python (3.9 or older) with paddlelite 2.13rc0",
)
@pytest.mark.parametrize("targets", ["arm", "x86", "opencl,arm"])
def test_files_that_paddle_lite_makes(
    targets: str,
    tools: Tools,
    export: Export,
    zoo: Path,
    python_with: Callable[[str], Path],
    tmp_path: Path,
    subtests: pytest.Subtests,
) -> None:
    fusible = [case for case in export("paddle2", "nets") if case.name == "fusible"]
    for case in fusible + export("paddle2", "zoo", str(zoo)):
        with subtests.test(case.name):
            stem = tmp_path / case.name
            command = [python_with("paddlelite"), HERE / "paddle_lite_convert.py"]
            subprocess.run([*command, case, targets, stem], check=True)
            check(tools, stem.with_suffix(".nb"), case)
