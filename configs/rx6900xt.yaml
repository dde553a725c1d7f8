# Each number is [published: SOURCE] (docs/gpus.md lists the sources) or [assumed]; none was measured on this chip.
# A setting that is not here has its default, which is assumed.
# A core is a compute unit: half of a work-group processor. A cluster is a shader array.
name: rx6900xt
description: AMD Radeon RX 6900 XT (RDNA 2, 2020)
clock_mhz: 2250                     # [assumed]
cores: 80                           # [published: ROCM]
clusters: 8                         # [assumed]

dispatch: {launch_overhead: 4000, latency: 64, block_cycles: 1, warp_cycles: 1}  # [assumed]

core:
  max_block_z: 1024                 # [assumed]
  schedulers: 2                     # [assumed]
  warps_per_wave: 1                 # [assumed] the chip also runs waves of 64
  max_warps: 32                     # [published: MESA]
  max_blocks: 16                    # [assumed]
  independent_threads: false        # [assumed]
  uniform_path: true                # [assumed] the scalar unit
  scalar_loads: true                # [assumed]
  instruction_bytes: 8              # [assumed]
  branch_latency: 4                 # [assumed]
  barrier_latency: 20               # [assumed]
  fence_latency: 30                 # [assumed]

pipes:
  single: {lanes: 64, latency: 5}                    # [assumed]
  integer: {lanes: 64, latency: 5, shares: single}   # [assumed]
  multiply: {lanes: 16, latency: 8, shares: single}  # [assumed]
  half: {lanes: 64, latency: 5, shares: single}      # [assumed]
  double: {lanes: 4, latency: 20, shares: single}    # [assumed]
  transcendental: {lanes: 16, latency: 10}           # [assumed]
  tensor: {lanes: 32, latency: 20, shares: single}   # [assumed] none: at the rate of the f16 lanes
  uniform: {lanes: 64, latency: 2}                   # [assumed]
  special_register: {lanes: 64, latency: 5}          # [assumed]
  control: {lanes: 64, latency: 16}                  # [assumed]

registers:
  count: 65536                      # [published: MESA]
  max_per_thread: 256               # [published: MESA]
  allocation_unit: 512              # [assumed]
  banks: 4                          # [assumed]
  collectors: 4                     # [assumed]
  operand_reuse: true               # [assumed]

shared:
  sizes_kib: [64]                   # [published: MESA] half of a work-group processor's
  max_static_kib: 64                # [assumed]
  allocation_unit: 1024             # [published: MESA]
  banks: 32                         # [assumed]
  latency: 40                       # [assumed]

load_store:
  coalescing: line                  # [assumed]
  latency: 13                       # [published: RRZE] 73 with l1.latency
  tag_banks: 4                      # [published: RRZE]
  banked_data: true                 # [published: RRZE]
  return_bytes_per_cycle: 128       # [published: RRZE]
  texture_latency: 40               # [assumed]
  texture_lanes: 4                  # [assumed]

l1:                                 # AMD's L0; it holds textures too
  size_kib: 16                      # [published: ROCM]
  line_bytes: 128                   # [assumed]
  sector_bytes: 128                 # [assumed]
  ways: 32                          # [assumed] RRZE's knee is this sharp
  latency: 60                       # [published: RRZE]
  miss_registers: 128               # [assumed]
  requests_per_cycle: 32            # [assumed] no limit beyond load_store's
  read_bytes_per_cycle: 4096        # [assumed] likewise
  write_policy: through             # [assumed]
  local_write_back: false           # [assumed]

constant:                           # the scalar cache
  size_kib: 16                      # [published: ROCM]
  shared_by: 2                      # [assumed]
  line_bytes: 64                    # [assumed]
  sector_bytes: 64                  # [assumed]
  latency: 72                       # [assumed] no figure was found: that of the vector cache
  requests_per_cycle: 2             # [assumed]

instruction:
  size_kib: 32                      # [published: ROCM]
  shared_by: 2                      # [assumed]
  sector_bytes: 128                 # [assumed]
  prefetch_lines: 2                 # [assumed]
  requests_per_cycle: 4             # [assumed]
  read_bytes_per_cycle: 512         # [assumed]
  between_launches: keep            # [assumed]

core_link: {latency: 16, request_bytes_per_cycle: 64, response_bytes_per_cycle: 128, max_outstanding: 512}  # [assumed]

mid:                                # AMD's L1
  size_kib: 128                     # [published: ROCM]
  line_bytes: 128                   # [assumed]
  sector_bytes: 128                 # [assumed]
  ways: 16                          # [assumed]
  indexing: hashed                  # [assumed]
  latency: 18                       # [published: RRZE] 123 from the core
  miss_registers: 512               # [assumed]
  requests_per_cycle: 4             # [assumed]
  read_bytes_per_cycle: 540         # [published: RRZE]
  write_bytes_per_cycle: 256        # [assumed]
  write_policy: evict               # [published: LLVM] stores pass it by
  merges_misses: false              # [assumed] RRZE finds the L2's rate even when all cores read together

crossbar: {latency: 32, request_bytes_per_cycle: 256, response_bytes_per_cycle: 256}  # [assumed]

l2:
  size_kib: 4096                    # [published: ROCM]
  slices: 16                        # [assumed]
  line_bytes: 128                   # [assumed]
  sector_bytes: 64                  # [assumed]
  ways: 16                          # [assumed]
  indexing: hashed                  # [assumed]
  latency: 34                       # [published: RRZE] 221 from the core
  miss_registers: 256               # [assumed]
  read_bytes_per_cycle: 128         # [assumed]
  write_bytes_per_cycle: 64         # [assumed]

l3:                                 # the Infinity Cache
  size_kib: 131072                  # [published: ROCM]
  sector_bytes: 64                  # [assumed]
  ways: 16                          # [assumed]
  indexing: hashed                  # [assumed]
  latency: 202                      # [published: RRZE] 423 from the core
  miss_registers: 256               # [assumed]
  read_bytes_per_cycle: 50          # [published: RRZE]
  write_bytes_per_cycle: 50         # [assumed]

gds: {size_kib: 64}                 # [assumed]

dram:
  size_mib: 16384                   # [assumed]
  channels: 16                      # [assumed]
  gigabytes_per_second: 512         # [assumed]
  queue: 64                         # [assumed]
  latency: 120                      # [assumed] 600 from the core
  refresh_ns: 100                   # [assumed]

host: {bus_gigabytes_per_second: 25}  # [assumed] PCIe 4.0

renderer: immediate                 # [assumed]
vertex: {fifo: 32, batch_vertices: 64, batch_triangles: 128} # [assumed]
raster: {units: 4, triangles_per_cycle: 1, pixels_per_cycle: 32} # [assumed]
rop: {units: 16, pixels_per_cycle: 8} # [assumed]

colour:
  size_kib: 31                      # [assumed] what MESA sizes its bins for
  line_bytes: 128                   # [assumed]
  sector_bytes: 128                 # [assumed]
  indexing: hashed                  # [assumed]
  latency: 4                        # [assumed]
  requests_per_cycle: 4             # [assumed]

depth:
  size_kib: 20                      # [assumed] likewise
  line_bytes: 128                   # [assumed]
  sector_bytes: 128                 # [assumed]
  indexing: hashed                  # [assumed]
  latency: 4                        # [assumed]
  requests_per_cycle: 4             # [assumed]
