# Each number is [published: SOURCE] (docs/gpus.md lists the sources) or [assumed]; none was measured on this chip.
# A setting that is not here is that of h100.yaml, and is assumed to hold here too.
extends: h100
name: v100
description: NVIDIA Tesla V100 (Volta, 2017)
compute_capability: 7.0             # [published: AMP]
clock_mhz: 1530                     # [published: AMP]
cores: 80                           # [published: AMP]
clusters: 6                         # [published: JK]

dispatch: {launch_overhead: 3000}                # [assumed]
core: {uniform_path: false, fence_latency: 220}  # [assumed]

pipes:
  single: {lanes: 64, latency: 4}   # [published: JK, SIM]
  integer: {lanes: 64, latency: 4}  # [published: JK, SIM]
  half: {lanes: 64}                 # [assumed]
  double: {lanes: 32}               # [published: JK]
  tensor: {lanes: 64, latency: 16}  # [assumed]

shared:
  sizes_kib: [0, 8, 16, 32, 64, 96]  # [published: OCC]
  default_kib: 0                     # [assumed]
  allocation_unit: 256               # [published: OCC]
  reserved_per_block: 0              # [published: MT]
  latency: 23                        # [published: MT]

load_store:
  latency: 4                        # [published: RRZE] 28 with l1.latency
  texture_latency: 41               # [published: MT] 65 with l1.latency
  texture_lanes: 4                  # [assumed]

l1:
  size_kib: 128                     # [published: AMP]
  latency: 24                       # [published: RRZE]

constant: {latency: 41}             # [published: MT]
instruction: {size_kib: 12}         # [assumed] one scheduler's, since all four run the same code
cluster_constant: {latency: 7}      # [published: MT] 113 from the core

core_link: {latency: 32, request_bytes_per_cycle: 32, response_bytes_per_cycle: 64}  # [assumed]
crossbar: {latency: 32, request_bytes_per_cycle: 384, response_bytes_per_cycle: 384, merge_limit: 1}  # [assumed]
tlb1: {entries: 16, page_kib: 2048, miss_latency: 9}    # [published: RRZE] latency rises this much beyond 32 MiB
tlb2: {entries: 4096, page_kib: 2048, miss_latency: 0}  # [assumed]

l2:
  size_kib: 6144                    # [published: JK]
  slices: 64                        # [published: JK]
  partitions: 1                     # [published: JK]
  ways: 24                          # [published: SIM]
  latency: 56                       # [published: RRZE] 212 from the core
  requests_per_cycle: 0.87          # [assumed] one in each cycle of the L2's clock
  read_bytes_per_cycle: 27.8        # [published: JK, RRZE] 32 in each
  write_bytes_per_cycle: 27.8       # [assumed]

dram:
  channels: 32                      # [published: JK] four stacks of 8
  gigabytes_per_second: 900         # [published: JK]
  latency: 176                      # [published: RRZE] 425 from the core
