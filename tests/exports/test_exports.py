"""Checks Skiff against PyTorch on the architectures that export.py exports."""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, Tools

HERE = Path(__file__).parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "skiff", "exports")
RECIPE = [HERE / "export.py", HERE / "architectures.py", ROOT / "tests/requirements/exports.txt"]


def exported_cases(group: str, python_with: Callable[[str], Path]) -> list[Path]:
    """Exports a group, unless the cache has it from the same scripts and requirements."""
    folder = CACHE / hashlib.sha256(b"".join(map(Path.read_bytes, RECIPE))).hexdigest()[:16]
    finished = folder / group / "finished"
    if not finished.exists():
        subprocess.run([python_with("exports"), HERE / "export.py", folder, group], check=True)
        finished.touch()
    return sorted(file.parent for file in (folder / group).glob("*/case.json"))


def check_case(tools: Tools, folder: Path) -> None:
    case = json.loads((folder / "case.json").read_text())
    model = tools.convert(folder / case["model"])
    for file in sorted(folder.glob("sample_*.npz")):
        sample = np.load(file)
        inputs = [sample[name] for name in sample if name.startswith("input")]
        outputs = [sample[name] for name in sample if name.startswith("output")]
        for threads in (1, 2):
            results = tools.run(model, inputs, f"--threads={threads}")
            for got, expected in zip(results, outputs, strict=True):
                assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
                error = np.linalg.norm(got - expected) / np.linalg.norm(expected)
                assert error <= case["tolerance"], f"{file.name} on {threads} threads"
    model.unlink()


@pytest.mark.full
@pytest.mark.parametrize("group", ["torchscript", "dynamo", "held_out", "trained"])
def test_exports_match_their_framework(
    group: str, tools: Tools, python_with: Callable[[str], Path], subtests: pytest.Subtests
) -> None:
    cases = exported_cases(group, python_with)
    assert cases
    for folder in cases:
        with subtests.test(folder.name):
            check_case(tools, folder)
