"""Triton: a tiled f16 matrix product with tl.dot. Exits 0 if it equals NumPy's.

The elements are small integers, so every order of summation gives the same result.
"""

import sys

import numpy as np
import torch
import triton
import triton.language as tl


@triton.jit
def matmul(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, n: tl.int32, k: tl.int32, TILE: tl.constexpr, STEP: tl.constexpr
) -> None:
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    sums = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, STEP):
        inner = start + tl.arange(0, STEP)
        left = tl.load(a + rows[:, None] * k + inner[None, :])
        right = tl.load(b + inner[:, None] * n + columns[None, :])
        sums += tl.dot(left, right)
    tl.store(c + rows[:, None] * n + columns[None, :], sums)


m, n, k = 128, 192, 256
rng = np.random.default_rng(3)
a = rng.integers(-4, 5, (m, k)).astype(np.float16)
b = rng.integers(-4, 5, (k, n)).astype(np.float16)

c = torch.empty((m, n), dtype=torch.float32, device="cuda")
matmul[m // 64, n // 64](torch.from_numpy(a).cuda(), torch.from_numpy(b).cuda(), c, n, k, TILE=64, STEP=32)

wrong = np.count_nonzero(c.cpu().numpy() != a.astype(np.float32) @ b.astype(np.float32))
print(f"{wrong} of {m * n} elements are wrong")
sys.exit(1 if wrong else 0)
