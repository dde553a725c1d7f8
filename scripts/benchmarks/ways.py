"""The same work through each way in, against `run`. The hosts are in test/bench."""

import json
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks.meter import ROOT, Bench, Cost, show

HOSTS = ROOT / "test/bench"
# Floats, launches and copies each way.
JOBS = {
    "a kernel": (1 << 20, 1, 0),
    "a kernel x 10": (10 << 20, 1, 0),
    "launches": (256, 1000, 0),
    "launches x 10": (256, 10_000, 0),
}
COPIES = {"copies": (1 << 22, 0, 4), "copies x 10": (10 << 22, 0, 4), "small copies": (256, 0, 10_000)}
# What copying the bytes once costs any program.
PLAIN_COPIES = """import sys
a, b = bytearray(4 * int(sys.argv[1])), bytearray(4 * int(sys.argv[1]))
for _ in range(2 * int(sys.argv[3])): a[:] = b"""


def build_hosts(bench: Bench, ptx: Path) -> dict[str, list[Path | str]]:
    hosts: dict[str, list[Path | str]] = {}
    for name, source, flags in (
        ("exec", "runtime.cu", []),
        ("the driver", "driver.cpp", []),
        ("OpenCL", "opencl.cpp", ["-lOpenCL"]),
    ):
        hosts[name] = [bench.new_file("")]
        subprocess.run([bench.exe, "cc", HOSTS / source, *flags, "-o", hosts[name][0]], check=True)
    ptx.write_bytes(subprocess.check_output([bench.exe, "lower", "--ptx", HOSTS / "scale.cu"]))
    return hosts | {"Python": [sys.executable, HOSTS / "driver.py"]}


def sweep(bench: Bench, workload: Path) -> Cost:
    study = bench.new_file(".yaml")
    study.write_text(json.dumps({"workloads": str(workload), "gpus": "h100"}))
    cost = bench.measure(bench.exe, "sweep", study, "-q", has_statistics=False)
    shutil.rmtree(study.with_suffix(".sweep"))
    return cost


def ways(bench: Bench) -> None:
    ptx = bench.folder / "scale.ptx"
    hosts = build_hosts(bench, ptx)

    def cpu_of(*command: Path | str) -> float:
        return bench.median(partial(bench.measure, *command, has_statistics=False)).cpu

    for job, numbers in (JOBS | COPIES).items():
        count, launches, _ = numbers
        words = [str(number) for number in numbers]
        flags: list[Path | str] = ["-q", "--threads", "1"]
        costs = {name: cpu_of(bench.exe, "exec", *flags, "--", *host, *words, ptx) for name, host in hosts.items()}
        if job in COPIES:
            base, against = cpu_of(sys.executable, "-Sc", PLAIN_COPIES, *words), "the host's own"
        else:
            launch = {"kernel": "scale", "grid": count // 256, "block": 256, "args": ["x"]}
            buffers = {"x": {"type": "f32", "count": count}}
            workload = bench.write(source=str(ptx), buffers=buffers, launches=[launch] * launches)
            base, against = cpu_of(bench.exe, "run", workload, *flags), "run"
            costs["run --json"] = bench.run(workload).cpu
            costs["compare, for each variant"] = cpu_of(bench.exe, "compare", workload, *flags) / 2
            costs["sweep"] = bench.median(partial(sweep, bench, workload)).cpu
        for name, cost in costs.items():
            show(f"{job}, by {name}: time against {against} ({base:.2f} s)", cost / base, "times")
