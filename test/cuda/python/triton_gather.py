"""Triton: a masked gather, with the indices read around the L1. Exits 0 if it equals NumPy's."""

import sys

import numpy as np
import torch
import triton
import triton.language as tl


@triton.jit
def gather(table: tl.tensor, indices: tl.tensor, out: tl.tensor, count: tl.int32, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < count
    index = tl.load(indices + at, mask=inside, other=0, cache_modifier=".cg")
    tl.store(out + at, tl.load(table + index, mask=inside), mask=inside)


rng = np.random.default_rng(2)
table = rng.random(4096, dtype=np.float32)
indices = rng.integers(0, table.size, 10_000, dtype=np.int32)

out = torch.empty(indices.size, dtype=torch.float32, device="cuda")
grid = (triton.cdiv(indices.size, 256),)
gather[grid](torch.from_numpy(table).cuda(), torch.from_numpy(indices).cuda(), out, indices.size, BLOCK=256)

wrong = np.count_nonzero(out.cpu().numpy() != table[indices])
print(f"{wrong} of {indices.size} elements are wrong")
sys.exit(1 if wrong else 0)
