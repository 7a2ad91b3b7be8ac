"""Fuzzes Skiff's readers under the sanitizers. Exits with status 1 if any has a finding.

A reader NAME has a target in NAME_fuzzer.cc, a script NAME_seeds.py that fills the folder that it
is given, and perhaps a NAME.dict.
"""

from __future__ import annotations

import argparse
import os
import resource
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
READERS = sorted(file.name.removesuffix("_fuzzer.cc") for file in HERE.glob("*_fuzzer.cc"))
LIMITS = ["-max_len=32768", "-timeout=60", "-rss_limit_mb=2048", "-malloc_limit_mb=512"]
# libFuzzer searches its list of rare features for each feature of each trial, so keep it short.
LIMITS += ["-entropic_feature_frequency_threshold=1"]


def write_seeds(reader: str, folder: Path, build: Path) -> None:
    helpers = [ROOT / "tests", *(ROOT / "tests" / "importers").iterdir()]
    variables = {"PYTHONPATH": os.pathsep.join(map(str, helpers)), "SKIFF_BUILD_DIR": str(build)}
    script = HERE / f"{reader}_seeds.py"
    subprocess.run([sys.executable, script, folder], env=os.environ | variables, check=True)
    assert any(folder.iterdir()), f"{script.name} wrote no seeds"


def fuzz(reader: str, options: argparse.Namespace) -> bool:
    home = options.build / "fuzz" / reader
    (home / "corpus").mkdir(parents=True, exist_ok=True)
    flags = [*LIMITS, f"-artifact_prefix={home}/"]
    flags += [f"-dict={words}" for words in HERE.glob(f"{reader}.dict")]
    with tempfile.TemporaryDirectory() as scratch, (home / "log").open("w") as log:
        seeds = Path(scratch)
        write_seeds(reader, seeds, options.build)
        if options.minutes:
            flags += ["-entropic_scale_per_exec_time=1", home / "corpus", seeds]
        else:
            flags += ["-seed=1", f"-runs={options.trials + len(list(seeds.iterdir()))}", seeds]
        target = options.build / "fuzz" / f"{reader}_fuzzer"
        with subprocess.Popen([target, *flags], stderr=log, cwd=seeds) as fuzzer:
            if options.minutes:
                seconds = round(options.minutes * 60)
                resource.prlimit(fuzzer.pid, resource.RLIMIT_CPU, (seconds, seconds + 10))
    lines = (home / "log").read_text(errors="replace").splitlines()
    clean = fuzzer.returncode == (-signal.SIGXCPU if options.minutes else 0)
    progress = [line for line in lines if "exec/s" in line]
    print(f"{reader}: no finding. {progress[-1]}" if clean else "\n".join([reader, *lines[-60:]]))
    return clean


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", default=READERS, help=", ".join(READERS))
    parser.add_argument("--minutes", type=float, help="CPU time for each reader; keeps a corpus")
    parser.add_argument("--trials", type=int, default=500, help="of a replay, without --minutes")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--build", type=Path, default=ROOT / "build" / "sanitize")
    options = parser.parse_args()
    options.build = options.build.resolve()
    if unknown := set(options.readers) - set(READERS):
        parser.error(f"there is no reader {', '.join(unknown)}; expected {', '.join(READERS)}")
    with ThreadPoolExecutor(options.jobs) as pool:
        verdicts = list(pool.map(lambda reader: fuzz(reader, options), options.readers))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
