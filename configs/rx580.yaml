# Each number is [published: SOURCE] (docs/gpus.md lists the sources) or [assumed]; none was measured on this chip.
# A setting that is not here has its default, which is assumed.
# A core is a compute unit. No latencies were found for this chip: those of memory are the RX 6900 XT's.
name: rx580
description: AMD Radeon RX 580 (GCN 4, Polaris, 2017)
clock_mhz: 1340                     # [published: SPEC]
cores: 36                           # [published: SPEC]
clusters: 4                         # [assumed]

dispatch: {launch_overhead: 3000, latency: 64, block_cycles: 1, warp_cycles: 1}  # [assumed]

core:
  max_block_z: 1024                 # [assumed]
  schedulers: 4                     # [assumed]
  warps_per_wave: 2                 # [assumed]
  max_warps: 64                     # [published: MESA] eight waves for each SIMD
  max_blocks: 16                    # [assumed]
  independent_threads: false        # [assumed]
  uniform_path: true                # [assumed] the scalar unit
  scalar_loads: true                # [assumed]
  instruction_bytes: 8              # [assumed]
  branch_latency: 4                 # [assumed]
  barrier_latency: 20               # [assumed]
  fence_latency: 30                 # [assumed]

pipes:
  single: {lanes: 64, latency: 4}                           # [assumed] a wave takes four cycles on 16 lanes
  integer: {lanes: 64, latency: 4, shares: single}          # [assumed]
  multiply: {lanes: 16, latency: 16, shares: single}        # [assumed]
  half: {lanes: 32, latency: 8, shares: single}             # [assumed]
  double: {lanes: 4, latency: 64, shares: single}           # [assumed]
  transcendental: {lanes: 16, latency: 16, shares: single}  # [assumed]
  tensor: {lanes: 16, latency: 16, shares: single}          # [assumed] none: at the rate of the f32 lanes
  uniform: {lanes: 64, latency: 4}                          # [assumed]
  special_register: {lanes: 64, latency: 4}                 # [assumed]
  control: {lanes: 64, latency: 16}                         # [assumed]

registers:
  count: 65536                      # [published: MESA]
  max_per_thread: 256               # [published: MESA]
  allocation_unit: 256              # [published: MESA]
  banks: 4                          # [assumed]
  reads_per_bank: 3                 # [assumed] four cycles leave time for every operand

shared:
  sizes_kib: [64]                   # [published: MESA]
  max_static_kib: 64                # [assumed]
  allocation_unit: 512              # [published: MESA]
  banks: 32                         # [assumed]
  latency: 60                       # [assumed]

load_store:
  coalescing: line                  # [assumed]
  instruction_cycles: 4             # [assumed]
  latency: 13                       # [assumed] 73 with l1.latency
  return_bytes_per_cycle: 64        # [assumed]
  texture_latency: 40               # [assumed]
  texture_lanes: 4                  # [assumed]

l1:                                 # it holds textures too
  size_kib: 16                      # [published: SPEC]
  line_bytes: 64                    # [published: MGPU]
  sector_bytes: 64                  # [published: MGPU]
  ways: 4                           # [published: MGPU]
  indexing: hashed                  # [assumed]
  latency: 60                       # [assumed]
  miss_registers: 128               # [assumed]
  read_bytes_per_cycle: 64          # [assumed]
  write_bytes_per_cycle: 64         # [assumed]
  write_policy: through             # [assumed]
  local_write_back: false           # [assumed]

constant:                           # the scalar cache
  size_kib: 16                      # [published: MGPU]
  shared_by: 4                      # [published: MGPU]
  line_bytes: 64                    # [published: MGPU]
  sector_bytes: 64                  # [published: MGPU]
  latency: 72                       # [assumed] no figure was found: that of the vector cache
  requests_per_cycle: 4             # [assumed]
  read_bytes_per_cycle: 256         # [assumed]

instruction:
  size_kib: 32                      # [published: MGPU]
  shared_by: 4                      # [published: MGPU]
  line_bytes: 64                    # [published: MGPU]
  sector_bytes: 64                  # [published: MGPU]
  prefetch_lines: 4                 # [assumed]
  requests_per_cycle: 4             # [assumed]
  read_bytes_per_cycle: 256         # [assumed]
  between_launches: keep            # [assumed]

core_link: {latency: 32, request_bytes_per_cycle: 128, response_bytes_per_cycle: 256, max_outstanding: 1024}  # [assumed]
crossbar: {latency: 32, request_bytes_per_cycle: 256, response_bytes_per_cycle: 256}  # [assumed]

l2:
  size_kib: 2048                    # [published: SPEC]
  slices: 8                         # [assumed]
  line_bytes: 64                    # [published: MGPU]
  sector_bytes: 64                  # [published: MGPU]
  ways: 16                          # [published: MGPU]
  indexing: hashed                  # [assumed]
  latency: 20                       # [assumed] 221 from the core
  miss_registers: 256               # [assumed]
  read_bytes_per_cycle: 64          # [assumed]
  write_bytes_per_cycle: 64         # [assumed]

gds: {size_kib: 64}                 # [assumed]

dram:
  size_mib: 8192                    # [assumed]
  channels: 8                       # [published: SPEC] 256 bits, taken as channels of 32
  gigabytes_per_second: 256         # [published: SPEC]
  queue: 64                         # [assumed]
  latency: 345                      # [assumed] 600 from the core

renderer: immediate                 # [published: GCN]
vertex: {fifo: 14, batch_vertices: 64, batch_triangles: 128} # [published: OPT] for GCN
raster: {units: 4, triangles_per_cycle: 1, pixels_per_cycle: 16} # [published: GCN]
rop: {units: 8, pixels_per_cycle: 4, around_l2: true} # [published: SPEC, MESA] 32 in all

colour:
  size_kib: 16                      # [published: GCN]
  line_bytes: 64                    # [assumed]
  sector_bytes: 64                  # [assumed]
  indexing: hashed                  # [assumed]
  latency: 4                        # [assumed]
  requests_per_cycle: 4             # [assumed]

depth:
  size_kib: 4                       # [published: GCN]
  line_bytes: 64                    # [assumed]
  sector_bytes: 64                  # [assumed]
  indexing: hashed                  # [assumed]
  latency: 4                        # [assumed]
  requests_per_cycle: 4             # [assumed]
