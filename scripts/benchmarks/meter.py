"""Runs the simulator on workloads that are made for the purpose, and measures what that costs."""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent.parent
SILICON = ROOT / "test/silicon"
PROBES = SILICON / "kernels/probes.ptx"
PTX_HEADER = ".version 7.0\n.target sm_80\n.address_size 64\n"
# A child inherits its parent's peak memory, so a small process starts the simulator and reports on it.
METER = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))"""

DEFAULT_THREADS = "as many threads as pay"

Run = Sequence[Path | str]  # a workload, then flags


@dataclass
class Cost:
    wall: float
    cpu: float
    mib: float
    launches: list[dict[str, Any]]

    def count(self, counter: str) -> int:
        return sum(launch["counters"][counter] for launch in self.launches)


@dataclass
class Bench:
    exe: Path
    folder: Path
    repeats: int
    old: Path | None = None  # version 0.1.0

    def measure(self, *command: Path | str, has_statistics: bool = True) -> Cost:
        """The time of a command and all that it starts. It is to write its statistics to `self.statistics`."""
        done = subprocess.run([sys.executable, "-Sc", METER, *command], capture_output=True)
        if done.returncode:
            sys.exit(done.stderr.decode())
        wall, cpu, mib = (float(word) for word in done.stdout.split()[-3:])
        return Cost(wall, cpu, mib, json.loads(self.statistics.read_text())["launches"] if has_statistics else [])

    @property
    def statistics(self) -> Path:
        return self.folder / "stats.json"

    def once(self, workload: Path | str, *flags: Path | str, exe: Path | None = None) -> Cost:
        """On one thread, unless the flags have a number of them, or DEFAULT_THREADS."""
        threads = [] if {"--threads", DEFAULT_THREADS} & set(flags) else ["--threads", "1"]
        words = [*threads, *(flag for flag in flags if flag != DEFAULT_THREADS)]
        return self.measure(exe or self.exe, "run", workload, "-q", "--json", self.statistics, *words)

    def median(self, take: Callable[[], Cost]) -> Cost:
        """The repeat that took the middle time."""
        return sorted((take() for _ in range(self.repeats)), key=lambda cost: cost.cpu)[self.repeats // 2]

    def cpu_with_dumps(self, workload: Path, *flags: str) -> float:
        """As `score` runs it."""
        with tempfile.TemporaryDirectory() as dumps:
            return self.once(workload, "--dump-dir", dumps, *flags).cpu

    def run(self, workload: Path, *flags: Path | str) -> Cost:
        return self.median(lambda: self.once(workload, *flags))

    def compare(self, base: Run, other: Run, same_results: bool = False) -> Cost:
        """Median ratios of `other` to `base`. They take turns: a shared host's speed drifts, and the best of several
        runs would favour the shorter, which more often fits into a quiet moment."""
        pairs = [(self.once(*base), self.once(*other)) for _ in range(self.repeats)]
        if same_results and any(a.launches != b.launches for a, b in pairs):
            sys.exit(f"{other[0]} does not give the same results both ways")
        ratios = ((b.wall / a.wall, b.cpu / a.cpu, b.mib / a.mib) for a, b in pairs)
        wall, cpu, mib = (statistics.median(column) for column in zip(*ratios, strict=True))
        return Cost(wall, cpu, mib, [])

    def new_file(self, ending: str) -> Path:
        return self.folder / f"{len(list(self.folder.iterdir()))}{ending}"

    def write(self, **workload: object) -> Path:
        path = self.new_file(".yaml")
        path.write_text(json.dumps(workload))
        return path

    def workload(self, source: Path, buffers: dict[str, int], **launch: object) -> Path:
        random = {"seed": 1, "min": 0, "max": 1}
        filled = {name: {"type": "f32", "count": count, "random": random} for name, count in buffers.items()}
        return self.write(source=str(source), buffers=filled, launches=[launch])

    def saxpy(self, count: int) -> Path:
        source, args = SILICON / "kernels/stream.ptx", [2.0, "x", "y", count]
        return self.workload(source, {"x": count, "y": count}, kernel="saxpy", grid=count // 256, block=256, args=args)

    def multiplies(self, count: int) -> Path:
        args = ["ticks", "out", 0.5, count]
        return self.workload(PROBES, {"ticks": 1, "out": 32}, kernel="op_ffma", grid=1, block=32, args=args)

    def chase(self, steps: int) -> Path:
        """Loads one word around the L1, again and again."""
        buffers = {name: {"type": "u32", "count": 32} for name in ("next", "ticks", "out")}
        launch = {"kernel": "chase", "grid": 1, "block": 32, "args": [*buffers, 32, steps]}
        return self.write(source=str(PROBES), load_cache="cg", buffers=buffers, launches=[launch])

    def ptx(self, text: str) -> Path:
        source = self.new_file(".ptx")
        source.write_text(PTX_HEADER + text)
        return self.workload(source, {"data": 64}, kernel="k0", grid=1, block=1, args=["data"])

    def score(self) -> Any:
        report = self.folder / "score.json"
        command = [sys.executable, str(SILICON / "score"), "apps", "--exe", str(self.exe), "--json", str(report)]
        subprocess.run([*command, "--jobs", "1"], check=True, stdout=subprocess.DEVNULL)
        return json.loads(report.read_text())["apps"]["summary"]


def show(what: str, value: float, unit: str, goal: str = "") -> None:
    print(f"  {what:72}{value:10.2f} {unit:6}{goal and 'goal: ' + goal}".rstrip(), flush=True)
