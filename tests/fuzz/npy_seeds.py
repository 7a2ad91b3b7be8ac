"""Arrays of every type, byte order, element order and header version."""

import itertools
import sys
from pathlib import Path

import numpy as np

TYPES = ["?", "i1", "u1", "<i2", ">u2", "<i4", ">i8", "<f2", ">f4", "<f4", "<f8", "i1,f4"]
SHAPES = [(), (0,), (3,), (2, 3), (2, 0, 2), (1, 2, 1, 2, 1, 2, 1, 2)]

for i, (dtype, shape, order) in enumerate(itertools.product(TYPES, SHAPES, "CF")):
    with Path(sys.argv[1], f"{i}.npy").open("wb") as file:
        np.lib.format.write_array(file, np.ones(shape, dtype, order), version=(1 + i % 3, 0))
