"""The model's own speed, memory and growth."""

import statistics

from benchmarks.meter import PROBES, SILICON, Bench, show


def long_kernel(name: str, instructions: int) -> str:
    """Arithmetic on 48 live values, with a branch every 40 instructions."""
    live = 48
    lines = [f".entry {name}(.param .u64 data) {{ .reg .b64 %a; .reg .pred %p; .reg .f32 %f<{instructions + live}>;"]
    lines += ["ld.param.u64 %a, [data];"] + [f"ld.global.f32 %f{i}, [%a + {4 * i}];" for i in range(live)]
    for i in range(live, live + instructions):
        lines.append(f"fma.rn.f32 %f{i}, %f{i - 1}, %f{i - 7}, %f{i - live};")
        if i % 40 == 0:
            lines.append(f"setp.gt.f32 %p, %f{i}, 1.0; @%p bra L{i}; st.global.f32 [%a], %f{i}; L{i}:")
    lines += [f"st.global.f32 [%a + {4 * i}], %f{instructions + i};" for i in range(live)]
    return "\n".join([*lines, "ret; }\n"])


def speed(bench: Bench) -> None:
    summary = bench.score()
    show("PTX warp instructions a second", summary["ptx_warp_instructions_per_cpu_second"] / 1e6, "M")
    show("peak memory beyond the buffers", summary["peak_mib"], "MiB", "at most 256")
    gain = statistics.geometric_mean(
        bench.cpu_with_dumps(workload) / bench.cpu_with_dumps(workload, "--functional")
        for workload in sorted(SILICON.glob("apps/*.yaml"))
    )
    show("functional speed against timed", gain, "times", "at least 10")


def startup(bench: Bench) -> None:
    cost = bench.run(SILICON / "probes/empty_1x32.yaml")
    show("a one-warp kernel on h100: memory", cost.mib, "MiB", "at most 50")
    show("a one-warp kernel on h100: time", cost.wall * 1000, "ms")


def growth(bench: Bench) -> None:
    few, many = ([bench.saxpy(256 * blocks)] for blocks in (8192, 81920))
    show("saxpy, ten times the blocks: time", bench.compare(few, many).cpu, "times", "at most 11")
    short, long = (bench.saxpy(256 * blocks) for blocks in (2048, 20480))
    ratio = bench.compare([short, "--gpu", "gtx580"], [long, "--gpu", "gtx580"])
    show("the same on gtx580, where neither fits the L2", ratio.cpu, "times", "at most 11")

    for what, one_warp in (
        ("computes briefly", bench.multiplies(100_000)),
        ("computes for long", bench.multiplies(10_000_000)),
        ("waits for the L2", bench.chase(1_000_000)),
    ):
        idle = bench.compare([one_warp, "--set", "cores=1", "--set", "clusters=1"], [one_warp]).cpu
        show(f"one warp that {what}, 132 cores against 1: time", idle, "times", "1")

    few, many = ([bench.workload(PROBES, {}, kernel="empty", grid=n, block=256)] for n in (4096, 409600))
    show("an empty kernel, 100 times the threads: memory", bench.compare(few, many).mib, "times", "1")


def large(bench: Bench) -> None:
    product = SILICON / "hopper/app_triton_maps_256.yaml"
    show("a Triton product of f16 matrices, 2048 cubed: time", bench.once(product).cpu, "s", "at most 10")
    cost = bench.once(bench.saxpy(1 << 24))
    show("saxpy of 16 Mi elements: time", cost.cpu, "s")
    show("saxpy of 16 Mi elements: memory beyond the buffers", cost.mib - 128, "MiB")
    source, buffers = SILICON / "kernels/matmul.ptx", dict.fromkeys("abc", 1 << 20)
    workload = bench.workload(source, buffers, kernel="matmul_blocked", grid=[16, 16], block=256, args=[*buffers, 1024])
    cost = bench.once(workload)
    show("1024 x 1024 matrix multiply: time", cost.cpu, "s")
    show("1024 x 1024 matrix multiply: memory beyond the buffers", cost.mib - 12, "MiB")


def compiler(bench: Bench) -> None:
    per_megabyte = 10**6 / len(long_kernel("k0", 500))
    modules = ("".join(long_kernel(f"k{i}", 500) for i in range(round(size * per_megabyte))) for size in (1, 10))
    small, big = (bench.ptx(text) for text in modules)
    ratio = bench.compare([small, "--functional"], [big, "--functional"])
    show("10 MB of PTX against 1 MB: time", ratio.cpu, "times", "at most 10")
    show("10 MB of PTX against 1 MB: memory", ratio.mib, "times", "at most 10")
    short, long = (bench.ptx(long_kernel("k0", count)) for count in (2_000, 20_000))
    show("lowering and allocating 20,000 instructions: time", bench.run(long).cpu, "s", "about 1")
    show("20,000 instructions against 2,000: time", bench.compare([short], [long]).cpu, "times")
