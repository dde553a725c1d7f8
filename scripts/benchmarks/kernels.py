"""Workloads of each kind. Their work grows in proportion to `size`; at 1 they take about a tenth of a second."""

import math
from collections.abc import Callable
from pathlib import Path

from benchmarks.meter import ROOT, SILICON, Bench

KERNELS = SILICON / "kernels"


def side_for(area: float, unit: int) -> int:
    return unit * round(math.sqrt(area) / unit)


def stream(bench: Bench, size: int) -> Path:
    return bench.saxpy(size * 600 * 1024)


def stencil(bench: Bench, size: int) -> Path:
    side = side_for(size * 300_000, 32)
    buffers = dict.fromkeys(["from", "to"], side * side)
    shape = {"grid": [side // 32, side // 8], "block": [32, 8]}
    return bench.workload(KERNELS / "image.ptx", buffers, kernel="stencil5", args=[*buffers, side], **shape)


def transpose(bench: Bench, size: int) -> Path:
    side = side_for(size * 600_000, 32)
    buffers = dict.fromkeys(["from", "to"], side * side)
    shape = {"grid": [side // 32, side // 32], "block": [32, 8]}
    return bench.workload(KERNELS / "transpose.ptx", buffers, kernel="transpose_tiled", args=[*buffers, side], **shape)


def arithmetic(bench: Bench, size: int) -> Path:
    buffers = dict.fromkeys(["spot", "strike", "years", "call"], size * 400 * 256)
    launch = {"kernel": "black_scholes", "grid": size * 400, "block": 256, "args": [*buffers, 0.02, 0.3]}
    return bench.workload(KERNELS / "compute.ptx", buffers, **launch)


def product(bench: Bench, size: int) -> Path:
    side = 16 * round(12 * size ** (1 / 3))
    buffers = dict.fromkeys("abc", side * side)
    shape = {"grid": [side // 16, side // 16], "block": [16, 16]}
    return bench.workload(KERNELS / "matmul.ptx", buffers, kernel="matmul_tiled", args=[*buffers, side], **shape)


def gather(bench: Bench, size: int) -> Path:
    blocks = size * 100
    buffers = {"table": blocks * 2048, "sums": blocks * 256}
    launch = {"kernel": "gather_global", "grid": blocks, "block": 256, "args": [*buffers, 2048, 16]}
    return bench.workload(KERNELS / "gather.ptx", buffers, **launch)


def waiting(bench: Bench, size: int) -> Path:
    """A few warps that mostly wait for memory."""
    launch = {"kernel": "gather_global", "grid": 2, "block": 64, "args": ["table", "sums", 1 << 19, size * 1000]}
    return bench.workload(KERNELS / "gather.ptx", {"table": 1 << 20, "sums": 128}, **launch)


def texture(bench: Bench, size: int) -> Path:
    side = side_for(size * 200_000, 16)
    image = {"buffer": "from", "width": side, "height": side, "filter": "linear"}
    buffers = {name: {"type": "f32", "count": side * side, "fill": 1} for name in ("from", "to")}
    launch = {
        "kernel": "resample",
        "grid": [side // 16] * 2,
        "block": [16, 16],
        "args": ["image", "to", side, 1.0, 0.0],
    }
    return bench.write(source=str(KERNELS / "image.ptx"), buffers=buffers, textures={"image": image}, launches=[launch])


def tensor(bench: Bench, size: int) -> Path:
    """wgmma, fed by the TMA."""
    depth = size * 2048
    buffers = {name: {"type": "f16", "count": 256 * depth, "fill": 1} for name in "ab"}
    tiles = {"dims": [depth, 256], "strides": [2 * depth], "box": [64, 64], "swizzle": 128}
    launch = {"kernel": "with_tma", "grid": [4, 4], "block": 128, "shared_bytes": 98352}
    return bench.write(
        source=str(ROOT / "kernels/product/product.ptx"),
        buffers=buffers | {"c": {"type": "f32", "count": 65536}},
        tensor_maps={f"{name}_tiles": tiles | {"buffer": name} for name in "ab"},
        launches=[launch | {"args": ["a_tiles", "b_tiles", "c", depth]}],
    )


def frame(bench: Bench, share: float) -> Path:
    """A torus of 100,000 triangles before a background at 1080p, or a share of both."""
    side, folder = math.sqrt(share), ROOT / "kernels/draw"
    around, across = 4 * round(100 * side), round(125 * side)
    lines = []
    for u, v in ((math.tau * x / around, math.tau * y / across) for y in range(across) for x in range(around)):
        normal = math.cos(v) * math.cos(u), math.cos(v) * math.sin(u), math.sin(v)
        position = (
            0.65 * middle + 0.3 * part for middle, part in zip((math.cos(u), math.sin(u), 0), normal, strict=True)
        )
        lines += ["v {} {} {}".format(*position), "vn {} {} {}".format(*normal)]
    for x, y in ((left + x, y) for left in range(0, around, 4) for y in range(across) for x in range(4)):
        corners = (1 + (x + i) % around + (y + j) % across * around for i, j in ((0, 0), (1, 0), (1, 1), (0, 1)))
        lines.append("f " + " ".join(f"{corner}//{corner}" for corner in corners))
    mesh = bench.new_file(".obj")
    mesh.write_text("\n".join(lines))
    torus = {"mesh": str(mesh), "vertex_shader": f"{folder}/mesh.vert", "fragment_shader": f"{folder}/colour.frag"}
    sky = {"count": 3, "vertex_shader": f"{folder}/screen.vert", "fragment_shader": f"{folder}/haze.frag"}
    size = {"width": round(1920 * side), "height": round(1080 * side)}
    draws = [sky | {"depth_write": False}, torus | {"vertex_args": [0.7, 1, 0.6, 0.2]}]
    launch = {"pass": "frame", "colour": "frame", "depth": {"target": "z", "store": "dont_care"}, "draws": draws}
    return bench.write(targets={"frame": size, "z": size | {"format": "depth32f"}}, launches=[launch])


COMPUTE: list[Callable[[Bench, int], Path]] = [
    stream,
    stencil,
    transpose,
    arithmetic,
    product,
    gather,
    waiting,
    texture,
    tensor,
]
