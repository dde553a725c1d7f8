"""Numba: out[i] = 2 * table[indices[i]], in a grid-stride loop. Exits 0 if it equals NumPy's."""

import sys
from typing import Any

import numpy as np
from numba import cuda


@cuda.jit
def gather(table: Any, indices: Any, out: Any) -> None:
    for i in range(cuda.grid(1), out.size, cuda.gridsize(1)):
        out[i] = 2 * table[indices[i]]


rng = np.random.default_rng(1)
table = rng.random(4096, dtype=np.float32)
indices = rng.integers(0, table.size, 10_000, dtype=np.int32)

out = cuda.device_array(indices.size, np.float32)
gather[16, 128](cuda.to_device(table), cuda.to_device(indices), out)

wrong = np.count_nonzero(out.copy_to_host() != 2 * table[indices])
print(f"{wrong} of {indices.size} elements are wrong")
sys.exit(1 if wrong else 0)
