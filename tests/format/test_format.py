"""Files of every released format keep opening. Never change or remove one of them."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT

HERE = Path(__file__).parent
FILES = sorted(HERE.glob("version_*/*.nb"))
SCHEMA_DIGESTS = {1: "1deffd7c4cedd32d"}


@pytest.mark.parametrize("places", ["cpu", "host"])
@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_a_released_file_gives_its_outputs(tools, file, places):
    arrays = np.load(file.with_suffix(".npz"))
    inputs = [arrays[name] for name in arrays if name.startswith("input")]
    outputs = [arrays[name] for name in arrays if name.startswith("output")]
    # A CPU may multiply float16 weights in float16.
    tolerance = 1e-2 if "float16" in file.name else 1e-5
    for got, expected in zip(tools.run(file, inputs, f"--places={places}"), outputs, strict=True):
        np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance, strict=True)


def test_a_changed_schema_has_a_version_and_files_of_its_own():
    header = (ROOT / "lite/model/file_header.h").read_text()
    version = int(re.search(r"kFormatVersion = (\d+)", header)[1])
    declarations = re.sub(r"//.*|\s", "", (ROOT / "lite/model/schema.fbs").read_text())
    assert hashlib.sha256(declarations.encode()).hexdigest()[:16] == SCHEMA_DIGESTS[version]
    assert {file.parent.name for file in FILES} == {f"version_{n}" for n in range(1, version + 1)}
