# Each number is [published: SOURCE] (docs/gpus.md lists the sources) or [assumed]; none was measured on this chip.
# A setting that is not here has its default, which is assumed. Many assumptions are what was measured on the H100.
name: v100
description: NVIDIA Tesla V100 (Volta, 2017)
compute_capability: 7.0             # [published: AMP]
clock_mhz: 1530                     # [published: AMP]
cores: 80                           # [published: AMP]
clusters: 6                         # [published: JK]

dispatch: {launch_overhead: 3000, latency: 128, block_cycles: 1.2, warp_cycles: 1}  # [assumed]

core:
  schedulers: 4                     # [published: JK]
  issue_width: 1                    # [published: JK]
  max_warps: 64                     # [published: AMP]
  max_blocks: 32                    # [published: AMP]
  instruction_bytes: 16             # [assumed]
  guard_latency: 9                  # [assumed]
  branch_latency: 5                 # [assumed]
  barrier_latency: 14               # [assumed]
  barrier_cycles: 2                 # [assumed]
  fence_latency: 220                # [assumed]

pipes:
  single: {lanes: 64, latency: 4}                    # [published: JK, SIM]
  integer: {lanes: 64, latency: 4}                   # [published: JK, SIM]
  multiply: {lanes: 64, latency: 4, shares: single}  # [assumed]
  half: {lanes: 64, latency: 6, shares: single}      # [assumed]
  double: {lanes: 32, latency: 8}                    # [assumed] the lanes are JK's
  transcendental: {lanes: 16, latency: 19}           # [assumed] likewise
  tensor: {lanes: 128, latency: 17}                  # [assumed]
  uniform: {lanes: 64, latency: 6}                   # [assumed] unused without core.uniform_path
  special_register: {lanes: 32, latency: 20}         # [assumed]
  control: {lanes: 64, latency: 10}                  # [assumed]

tensor_rates:
  bf16: 0                           # [published: AMP] none
  tf32: 0                           # [published: AMP] none
  f64: 0                            # [published: AMP] none
  fp8: 0                            # [published: AMP] none
  int8: 0                           # [published: AMP] none
  int4: 0                           # [published: AMP] none
  bit: 0                            # [published: AMP] none

registers:
  count: 65536                      # [published: AMP]
  max_per_thread: 255               # [published: AMP]
  allocation_unit: 256              # [published: OCC]
  banks: 2                          # [assumed]
  reads_per_bank: 2                 # [assumed]
  collectors: 1                     # [assumed] none: a conflict holds up the next instruction
  operand_reuse: true               # [assumed]

shared:
  sizes_kib: [0, 8, 16, 32, 64, 96]  # [published: OCC]
  unified_with_l1: true              # [published: AMP]
  allocation_unit: 256               # [published: OCC]
  reserved_per_block: 0              # [published: MT]
  bank_rule: paired                  # [published: F3]
  latency: 23                        # [published: MT]
  replay_latency: 1                  # [assumed]

load_store:
  coalescing: sector                # [published: F2]
  latency: 4                        # [published: RRZE] 28 with l1.latency
  tag_banks: 4                      # [assumed]
  banked_data: true                 # [assumed]
  return_bytes_per_cycle: 128       # [published: RRZE]
  texture_latency: 41               # [published: MT] 65 with l1.latency
  texture_lanes: 4                  # [assumed]
  max_outstanding: 512              # [assumed]
  constant_replay_latency: 11       # [assumed]

l1:
  size_kib: 128                     # [published: AMP]
  reserved_kib: 6                   # [published: RRZE] misses begin at about 122 KiB
  line_bytes: 128                   # [published: NCU]
  sector_bytes: 32                  # [published: NCU]
  ways: 8                           # [assumed]
  indexing: hashed                  # [assumed]
  latency: 24                       # [published: RRZE]
  miss_registers: 1024              # [assumed]
  requests_per_cycle: 32            # [assumed] no limit beyond load_store's
  read_bytes_per_cycle: 4096        # [assumed] likewise
  write_bytes_per_cycle: 4096       # [assumed] likewise
  write_policy: through             # [published: SIM]
  write_allocate: true              # [published: SIM]
  local_write_back: false           # [assumed]

constant:
  size_kib: 2                       # [published: MT]
  line_bytes: 64                    # [published: MT]
  sector_bytes: 64                  # [published: MT]
  latency: 41                       # [published: MT]

instruction:
  size_kib: 12                      # [assumed] one scheduler's, since all four run the same code
  sector_bytes: 128                 # [assumed]
  ways: 8                           # [assumed]
  prefetch_lines: 4                 # [assumed]
  requests_per_cycle: 4             # [assumed]
  read_bytes_per_cycle: 512         # [assumed]
  between_launches: keep            # [assumed]

core_link: {latency: 32, request_bytes_per_cycle: 32, response_bytes_per_cycle: 64, max_outstanding: 512}  # [assumed]

cluster_constant:
  size_kib: 128                     # [assumed]
  sector_bytes: 128                 # [assumed]
  ways: 8                           # [assumed]
  latency: 7                        # [published: MT] 113 from the core
  prefetch_lines: 1                 # [published: MT] it fetches 256 bytes
  requests_per_cycle: 4             # [assumed]
  read_bytes_per_cycle: 512         # [assumed]

tlb1: {entries: 16, page_kib: 2048, miss_latency: 9}    # [published: RRZE] latency rises this much beyond 32 MiB
tlb2: {entries: 4096, page_kib: 2048, miss_latency: 0}  # [assumed]

crossbar:
  latency: 32                       # [assumed] a part of the L2's published latency
  request_bytes_per_cycle: 384      # [assumed]
  response_bytes_per_cycle: 384     # [assumed]

l2:
  size_kib: 6144                    # [published: JK]
  slices: 64                        # [published: JK]
  ways: 24                          # [published: SIM]
  fetch_bytes: 64                   # [assumed]
  indexing: hashed                  # [assumed]
  interleave_bytes: 128             # [assumed]
  latency: 56                       # [published: RRZE] 212 from the core
  miss_registers: 256               # [assumed]
  requests_per_cycle: 0.87          # [assumed] one in each cycle of the L2's clock
  read_bytes_per_cycle: 27.8        # [published: JK, RRZE] 32 in each
  write_bytes_per_cycle: 27.8       # [assumed]
  caches_transfers: true            # [assumed] as on the H100

dram:
  size_mib: 16384                   # [assumed] the first of its two sizes
  channels: 32                      # [published: JK] 4096 bits, taken as channels of 128
  gigabytes_per_second: 900         # [published: JK]
  burst_bytes: 64                   # [assumed]
  banks: 64                         # [assumed]
  row_bytes: 1024                   # [assumed]
  queue: 64                         # [assumed]
  latency: 176                      # [published: RRZE] 425 from the core
