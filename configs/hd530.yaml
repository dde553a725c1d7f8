# Each number is [published: SOURCE] (docs/gpus.md lists the sources) or [assumed]; none was measured on this chip.
# A setting that is not here has its default, which is assumed.
# A core is a subslice, and a scheduler one of its execution units. Intel's L3 is `l2`; the CPU's last level is `l3`.
name: hd530
description: Intel HD Graphics 530 (Gen9, 2015), which shares the CPU's last-level cache
clock_mhz: 1150                     # [assumed]
cores: 3                            # [published: GEN9]
clusters: 1                         # [assumed]

dispatch: {launch_overhead: 4000, latency: 64, block_cycles: 4, warp_cycles: 4}  # [assumed]

core:
  max_block_z: 256                  # [assumed]
  schedulers: 8                     # [published: GEN9]
  scheduler: loose_round_robin      # [assumed]
  max_warps: 56                     # [published: GEN9] seven threads for each unit
  max_blocks: 16                    # [assumed]
  independent_threads: false        # [assumed]
  instruction_bytes: 16             # [assumed]
  branch_latency: 4                 # [assumed]
  barrier_latency: 40               # [assumed]
  fence_latency: 30                 # [assumed]

pipes:
  single: {lanes: 64, latency: 10}                    # [assumed] two of four lanes for each unit
  integer: {lanes: 64, latency: 10, shares: single}   # [assumed]
  multiply: {lanes: 16, latency: 20, shares: single}  # [assumed]
  half: {lanes: 64, latency: 10, shares: single}      # [assumed]
  double: {lanes: 16, latency: 20, shares: single}    # [assumed]
  transcendental: {lanes: 16, latency: 22}            # [assumed]
  tensor: {lanes: 32, latency: 40, shares: single}    # [assumed] none: at the rate of the f16 lanes
  special_register: {lanes: 64, latency: 10}          # [assumed]
  control: {lanes: 64, latency: 20}                   # [assumed]

registers:
  count: 57344                      # [assumed] 4 KiB for each thread
  max_per_thread: 128               # [assumed]
  allocation_unit: 1024             # [assumed]
  banks: 2                          # [assumed]
  reads_per_bank: 2                 # [assumed]

shared:
  sizes_kib: [64]                   # [assumed]
  max_static_kib: 64                # [assumed]
  allocation_unit: 1024             # [assumed]
  banks: 16                         # [assumed]
  latency: 100                      # [assumed] it lies in Intel's L3

load_store:
  coalescing: line                  # [assumed]
  instruction_cycles: 2             # [assumed]
  latency: 5                        # [assumed]
  return_bytes_per_cycle: 64        # [assumed]
  texture_latency: 100              # [assumed]
  texture_lanes: 4                  # [assumed]

l1: {size_kib: 0}                   # [assumed]
texture: {size_kib: 32, line_bytes: 64, sector_bytes: 64, ways: 16, latency: 30, miss_registers: 128}  # [assumed]
constant: {size_kib: 2, line_bytes: 64, sector_bytes: 64, latency: 10}  # [assumed] stands for constants pushed into registers

instruction:
  size_kib: 32                      # [assumed]
  line_bytes: 64                    # [assumed]
  sector_bytes: 64                  # [assumed]
  prefetch_lines: 4                 # [assumed]
  requests_per_cycle: 4             # [assumed]
  read_bytes_per_cycle: 256         # [assumed]
  between_launches: keep            # [assumed]

core_link: {latency: 32, request_bytes_per_cycle: 64, response_bytes_per_cycle: 64}  # [assumed]
crossbar: {latency: 32, request_bytes_per_cycle: 192, response_bytes_per_cycle: 192}  # [assumed]

l2:
  size_kib: 512                     # [published: GEN9]
  slices: 4                         # [assumed]
  line_bytes: 64                    # [assumed]
  sector_bytes: 64                  # [assumed]
  ways: 16                          # [assumed]
  indexing: hashed                  # [assumed]
  interleave_bytes: 128             # [assumed]
  latency: 12                       # [assumed] 145 from the core
  read_bytes_per_cycle: 64          # [assumed]
  write_bytes_per_cycle: 64         # [assumed]

l3:
  size_kib: 8192                    # [assumed]
  line_bytes: 64                    # [assumed]
  sector_bytes: 64                  # [assumed]
  ways: 16                          # [assumed]
  indexing: hashed                  # [assumed]
  latency: 100                      # [assumed] 245 from the core
  miss_registers: 128               # [assumed]
  read_bytes_per_cycle: 32          # [assumed]
  write_bytes_per_cycle: 32         # [assumed]

cpu: {gigabytes_per_second: 1, footprint_kib: 1024}  # [assumed] a light load

dram:
  size_mib: 8192                    # [assumed] its share of the CPU's memory
  channels: 2                       # [assumed]
  gigabytes_per_second: 34          # [assumed]
  burst_bytes: 64                   # [assumed]
  row_bytes: 8192                   # [assumed]
  latency: 125                      # [assumed] 410 from the core
  refresh_interval_ns: 7800         # [assumed]
  refresh_ns: 260                   # [assumed]

host: {bus_gigabytes_per_second: 17, copy_engines: 1}  # [assumed] none: half of the memory's bandwidth
