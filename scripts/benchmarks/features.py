"""What each kind of kernel and each flag costs, on small inputs and on ones ten times as large."""

import statistics

from benchmarks import kernels
from benchmarks.meter import DEFAULT_THREADS, Bench, show

SIZES = 1, 10


def kinds(bench: Bench) -> None:
    for size in SIZES:
        costs = {kind.__name__: bench.run(kind(bench, size)) for kind in kernels.COMPUTE}
        for gpu in ("gtx580", "mali_g76"):
            costs[f"a draw on {gpu}"] = bench.run(kernels.frame(bench, size / 10), "--gpu", gpu)
        each = {name: cost.cpu / cost.count("core.ptx_warp_instructions") for name, cost in costs.items()}
        mean = statistics.geometric_mean(each.values())
        for name, cost in costs.items():
            show(f"{name} x {size}, in {cost.cpu:.2f} s: an instruction against the mean", each[name] / mean, "times")


def threads(bench: Bench) -> None:
    for size in SIZES:
        for kind in kernels.COMPUTE:
            workload = kind(bench, size)
            ratio = bench.compare([workload, DEFAULT_THREADS], [workload], same_results=True)
            show(f"{kind.__name__} x {size}: speed with threads, and equal results", ratio.wall, "times")


def functional(bench: Bench) -> None:
    """Against version 0.1.0 if it is given, and else against the timed run."""
    for size in 10, 100:
        gains = []
        for kind in kernels.COMPUTE[:-1]:  # that version has no wgmma
            workload = kind(bench, size)
            flags = ["--functional"] if bench.old else [DEFAULT_THREADS]
            gains.append(
                statistics.median(
                    bench.once(workload, *flags, exe=bench.old).wall
                    / bench.once(workload, "--functional", DEFAULT_THREADS).wall
                    for _ in range(bench.repeats if bench.old else 1)
                )
            )
        other = "0.1.0's" if bench.old else "timed"
        show(f"--functional x {size} against {other}: speed", statistics.geometric_mean(gains), "times")


def watching(bench: Bench) -> None:
    page = bench.folder / "page.html"
    for size in SIZES:
        workloads = [kind(bench, size) for kind in (kernels.stencil, kernels.product, kernels.gather)]
        for flags in (["--check"], ["--profile"], ["--html", str(page)], ["--step", str(page)]):
            costs = (bench.compare([each], [each, *flags]).cpu for each in workloads)
            show(f"{flags[0]} x {size}: time against a plain run", statistics.geometric_mean(costs), "times")
            gains = (bench.compare([each, *flags, DEFAULT_THREADS], [each, *flags]).wall for each in workloads)
            show("  speed with threads", statistics.geometric_mean(gains), "times")
