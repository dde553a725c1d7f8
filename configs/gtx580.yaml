# Each number is [published: SOURCE] (docs/gpus.md lists the sources) or [assumed]; none was measured on this chip.
# A setting that is not here has its default, which is assumed.
name: gtx580
description: NVIDIA GeForce GTX 580 (Fermi, 2010)
compute_capability: 2.0             # [published: PG4]
clock_mhz: 1544                     # [assumed] the shader clock; the rest of the chip runs at half of it
cores: 16                           # [published: JK]
clusters: 4                         # [published: JK]

dispatch: {launch_overhead: 3000, latency: 64, block_cycles: 8, warp_cycles: 2}  # [assumed]

core:
  schedulers: 2                     # [published: JK]
  issue_width: 1                    # [published: JK]
  scheduler: loose_round_robin      # [assumed]
  max_warps: 48                     # [published: PG4]
  max_blocks: 8                     # [published: PG4]
  independent_threads: false        # [assumed] it came with Volta
  instruction_bytes: 8              # [assumed]
  branch_latency: 4                 # [assumed]
  barrier_latency: 30               # [assumed]
  barrier_cycles: 2                 # [assumed]
  fence_latency: 100                # [assumed]

pipes:
  single: {lanes: 32, latency: 22}                    # [published: JK, PG4]
  integer: {lanes: 32, latency: 22, shares: single}   # [assumed] the same lanes
  multiply: {lanes: 16, latency: 22, shares: single}  # [assumed]
  half: {lanes: 16, latency: 22, shares: single}      # [assumed] the chip has none
  double: {lanes: 4, latency: 44, shares: single}     # [assumed] a GeForce is held to a quarter of its 16
  transcendental: {lanes: 4, latency: 40}             # [assumed] the lanes are JK's
  tensor: {lanes: 8, latency: 88, shares: single}     # [assumed] none: at the rate of the f32 lanes
  special_register: {lanes: 16, latency: 22}          # [assumed]
  control: {lanes: 32, latency: 30}                   # [assumed]

registers:
  count: 32768                      # [published: PG4]
  max_per_thread: 63                # [assumed]
  allocation_unit: 64               # [assumed]
  banks: 4                          # [assumed]
  collectors: 4                     # [assumed]

shared:
  sizes_kib: [16, 48]               # [published: PG4]
  default_kib: 48                   # [published: PG4]
  unified_with_l1: true             # [published: PG4]
  allocation_unit: 128              # [assumed]
  banks: 32                         # [published: PG4]
  bank_rule: broadcast              # [published: PG4]
  latency: 26                       # [published: SIM]
  pass_cycles: 2                    # [published: PG4]
  atomic_pass_cycles: 32            # [assumed] a lock-and-retry loop
  shuffle_cycles: 4                 # [assumed] none: a store and a load

load_store:
  coalescing: split_warp            # [published: PG4]
  instruction_cycles: 2             # [assumed]
  latency: 5                        # [published: SIM] 35 with l1.latency
  return_bytes_per_cycle: 64        # [assumed]
  texture_latency: 190              # [assumed] 220 with texture.latency
  texture_lanes: 2                  # [assumed]

l1:
  size_kib: 64                      # [published: PG4]
  line_bytes: 128                   # [published: PG4]
  sector_bytes: 128                 # [published: PG4] a miss fetches the whole line
  ways: 4                           # [published: SIM]
  latency: 30                       # [published: SIM]
  miss_registers: 64                # [assumed]
  requests_per_cycle: 0.5           # [assumed]
  read_bytes_per_cycle: 64          # [assumed]
  write_bytes_per_cycle: 64         # [assumed]
  write_policy: evict               # [published: F1]
  caches_global_loads: true         # [published: PG4]
  local_write_back: true            # [published: F1]

texture:
  size_kib: 12                      # [published: SIM]
  ways: 24                          # [assumed]
  latency: 30                       # [assumed]

constant: {size_kib: 2, line_bytes: 64, sector_bytes: 64, latency: 45}  # [assumed]
instruction: {size_kib: 4, sector_bytes: 128, prefetch_lines: 2, between_launches: keep}  # [assumed]
cluster_constant: {size_kib: 32, sector_bytes: 128, ways: 8, latency: 20}  # [assumed]

core_link: {latency: 32, request_bytes_per_cycle: 16, response_bytes_per_cycle: 16}  # [assumed]
crossbar: {latency: 64, request_bytes_per_cycle: 64, response_bytes_per_cycle: 64}  # [assumed]
tlb1: {entries: 16, page_kib: 2048, miss_latency: 30}   # [assumed]
tlb2: {entries: 64, page_kib: 2048, miss_latency: 200}  # [assumed]

l2:
  size_kib: 768                     # [published: SIM]
  slices: 12                        # [published: SIM]
  ways: 8                           # [published: SIM]
  sector_bytes: 32                  # [published: PG4]
  latency: 73                       # [assumed] 300 from the core
  miss_registers: 128               # [assumed]
  requests_per_cycle: 0.5           # [assumed]
  read_bytes_per_cycle: 16          # [assumed]
  write_bytes_per_cycle: 16         # [assumed]
  atomic_cycles: 2                  # [assumed]
  caches_transfers: true            # [assumed] as on the H100

dram:
  size_mib: 1536                    # [assumed]
  channels: 6                       # [published: JK]
  gigabytes_per_second: 192         # [assumed]
  queue: 64                         # [assumed]
  latency: 187                      # [assumed] 520 from the core

host: {bus_gigabytes_per_second: 6, copy_engines: 1}  # [assumed] PCIe 2.0

renderer: immediate                 # [published: GF]
vertex: {fifo: 32, batch_vertices: 32, batch_triangles: 32} # [published: OPT] for later chips
attribute: {size_kib: 2, line_bytes: 64, sector_bytes: 64, requests_per_cycle: 2} # [assumed]
raster: {units: 4, triangles_per_cycle: 0.5, pixels_per_cycle: 4} # [published: GF] 8 pixels, at half the clock
rop: {units: 6, pixels_per_cycle: 4, flushes_after_pass: true} # [published: GF, MESA] likewise

colour:
  size_kib: 16                      # [assumed]
  line_bytes: 128                   # [assumed]
  sector_bytes: 128                 # [assumed]
  indexing: hashed                  # [assumed]
  latency: 4                        # [assumed]
  requests_per_cycle: 4             # [assumed]

depth:
  size_kib: 4                       # [assumed]
  line_bytes: 128                   # [assumed]
  sector_bytes: 128                 # [assumed]
  indexing: hashed                  # [assumed]
  latency: 4                        # [assumed]
  requests_per_cycle: 4             # [assumed]
