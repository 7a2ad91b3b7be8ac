"""Optimized files of every op, which optimized/seeds.cc writes."""

import os
import subprocess
import sys
from pathlib import Path

subprocess.run(
    [Path(os.environ["SKIFF_BUILD_DIR"], "fuzz", "optimized_seeds"), sys.argv[1]], check=True
)
