# Each number is [published: SOURCE] (docs/gpus.md lists the sources) or [assumed]; none was measured on this chip.
# A setting that is not here has its default, which is assumed.
# A scheduler is an execution engine. The chip's warps have 8 lanes: here four of them run as one of 32, in four cycles.
name: mali_g76
description: Arm Mali-G76 MP10 (Bifrost, 2018), which draws tile by tile
clock_mhz: 720                      # [assumed] as in the Kirin 980
cores: 10                           # [assumed] likewise
clusters: 1                         # [assumed]

dispatch: {launch_overhead: 4000, latency: 32, block_cycles: 4, warp_cycles: 4}  # [assumed]

core:
  schedulers: 3                     # [published: MALI]
  scheduler: loose_round_robin      # [assumed]
  max_warps: 33                     # [assumed] the chip holds 768 threads, which would refuse a block of 1,024
  max_blocks: 24                    # [assumed]
  max_block_z: 256                  # [assumed]
  independent_threads: false        # [assumed]
  branch_latency: 4                 # [assumed]
  barrier_latency: 30               # [assumed]
  fence_latency: 30                 # [assumed]

pipes:
  single: {lanes: 24, latency: 8}                     # [published: MALI] the lanes; the latency is assumed
  integer: {lanes: 24, latency: 8}                    # [assumed] each lane's second, adding stage
  multiply: {lanes: 24, latency: 8, shares: single}   # [assumed]
  half: {lanes: 24, latency: 8, shares: single}       # [assumed]
  double: {lanes: 1.5, latency: 64, shares: single}   # [assumed] the chip has none
  transcendental: {lanes: 6, latency: 16}             # [assumed]
  tensor: {lanes: 12, latency: 32, shares: single}    # [assumed] none: at the rate of the f16 lanes
  special_register: {lanes: 24, latency: 8}           # [assumed]
  control: {lanes: 24, latency: 16}                   # [assumed]

registers:
  count: 33792                      # [assumed] as on the chip, 32 for each thread, or 64 for half of them
  max_per_thread: 64                # [published: MALI]
  allocation_unit: 1024             # [published: MALI]
  reads_per_bank: 3                 # [assumed]

shared:                             # the chip keeps it in the load/store cache
  sizes_kib: [64]                   # [assumed]
  max_static_kib: 64                # [assumed]
  banks: 16                         # [assumed] one 64-byte line a cycle
  latency: 30                       # [assumed]

load_store:
  coalescing: line                  # [assumed]
  instruction_cycles: 2             # [assumed]
  latency: 5                        # [assumed] 30 with l1.latency
  return_bytes_per_cycle: 64        # [published: MALI]
  texture_latency: 30               # [assumed]
  texture_lanes: 2                  # [published: MALI]

l1:
  size_kib: 16                      # [published: MALI]
  line_bytes: 64                    # [published: MALI]
  sector_bytes: 64                  # [assumed]
  latency: 25                       # [assumed]
  read_bytes_per_cycle: 64          # [published: MALI]
  write_bytes_per_cycle: 64         # [published: MALI]

texture:
  size_kib: 32                      # [published: MALI]
  line_bytes: 64                    # [assumed]
  sector_bytes: 64                  # [assumed]

constant: {size_kib: 1, line_bytes: 64, sector_bytes: 64, latency: 8}  # [assumed] stands for uniforms held in registers
instruction: {size_kib: 16, line_bytes: 64, sector_bytes: 64, prefetch_lines: 4, between_launches: keep}  # [assumed]

core_link: {latency: 12, request_bytes_per_cycle: 32, response_bytes_per_cycle: 32}  # [assumed]
crossbar: {latency: 12, request_bytes_per_cycle: 128, response_bytes_per_cycle: 128}  # [assumed]

l2:
  size_kib: 1024                    # [assumed]
  slices: 2                         # [assumed]
  line_bytes: 64                    # [assumed]
  sector_bytes: 64                  # [assumed]
  ways: 16                          # [assumed]
  indexing: hashed                  # [assumed]
  latency: 20                       # [assumed] 100 from the core
  miss_registers: 128               # [assumed]
  read_bytes_per_cycle: 64          # [assumed]
  write_bytes_per_cycle: 64         # [assumed]

dram:
  size_mib: 6144                    # [assumed] its share of the phone's memory
  channels: 2                       # [assumed]
  gigabytes_per_second: 34          # [assumed] as in the Kirin 980
  latency: 185                      # [assumed] 300 from the core

renderer: tiled                     # [published: MALI]
vertex: {fifo: 32, batch_vertices: 32, batch_triangles: 0}  # [assumed] the chip shades runs of four indices instead
raster: {triangles_per_cycle: 1, pixels_per_cycle: 4}  # [assumed]
rop: {pixels_per_cycle: 2}          # [published: MALI]

tile:
  side: 16                          # [published: MALI]
  bits_per_pixel: 256               # [published: MALI]
  memory_kib: 16                    # [published: MALI]
  triangles_per_cycle: 0.5          # [assumed]
