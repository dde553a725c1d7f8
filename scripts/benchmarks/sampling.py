"""--sample against full runs: its speed, its error, and whether its interval holds the truth."""

import json
import statistics
from pathlib import Path

from benchmarks import kernels
from benchmarks.meter import DEFAULT_THREADS, Bench, show


def repeated(bench: Bench, workload: Path, times: int) -> Path:
    contents = json.loads(workload.read_text())
    return bench.write(**contents | {"launches": contents["launches"] * times})


def compare(bench: Bench, title: str, runs: list[tuple[str, Path, str]]) -> None:
    gains, errors, covered = [], [], 0
    for name, workload, gpu in runs:
        full, sampled = (bench.once(workload, "--gpu", gpu, DEFAULT_THREADS, *flags) for flags in ([], ["--sample"]))
        low, high = json.loads(bench.statistics.read_text())["estimate"]["cycles"]
        truth, estimate = (sum(launch["cycles"] for launch in cost.launches) for cost in (full, sampled))
        gains.append(full.wall / sampled.wall)
        errors.append(100 * abs(estimate / truth - 1))
        covered += low <= truth <= high
        margin = 50 * (high - low) / estimate
        show(f"  {name} on {gpu}: error {errors[-1]:.1f}%, margin {margin:.1f}%, speed", gains[-1], "times")
    show(f"{title}: speed", statistics.geometric_mean(gains), "times", "at least 8")
    show(f"{title}: mean error", statistics.mean(errors), "%")
    show(f"{title}: worst error", max(errors), "%", "at most 3")
    show(f"{title}: intervals that hold the truth", 100 * covered / len(runs), "%", "at least 90")


def sampling(bench: Bench) -> None:
    compare(
        bench,
        "100 launches",
        [(kind.__name__, repeated(bench, kind(bench, 1), 100), "h100") for kind in kernels.COMPUTE],
    )
    # The size at which each has 50 waves on gtx580. On h100 it takes about twelve times as much.
    sizes = {
        kernels.stream: 2,
        kernels.stencil: 4,
        kernels.transpose: 6,
        kernels.arithmetic: 8,
        kernels.gather: 40,
        kernels.texture: 6,
    }
    for title, gpu, factor in ("50 waves", "gtx580", 1), ("200 waves", "gtx580", 4), ("50 waves or more", "h100", 12):
        compare(bench, title, [(kind.__name__, kind(bench, factor * size), gpu) for kind, size in sizes.items()])
