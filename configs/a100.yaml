# Each number is [published: SOURCE] (docs/gpus.md lists the sources) or [assumed]; none was measured on this chip.
# A setting that is not here is that of h100.yaml, and is assumed to hold here too.
extends: h100
name: a100
description: NVIDIA A100 40 GB (Ampere, 2020)
compute_capability: 8.0             # [published: AMP]
clock_mhz: 1410                     # [published: AMP]
cores: 108                          # [published: AMP]
clusters: 7                         # [assumed]

dispatch: {launch_overhead: 2800}   # [assumed]
core: {fence_latency: 220}          # [assumed]

pipes:
  single: {lanes: 64, latency: 4}   # [assumed] the lanes are JK's
  integer: {lanes: 64, latency: 4}  # [assumed] likewise
  double: {lanes: 32}               # [published: JK]

shared:
  sizes_kib: [0, 8, 16, 32, 64, 100, 132, 164]  # [published: OCC]
  default_kib: 32                               # [assumed]
  latency: 29                                   # [assumed]

load_store:
  latency: 4                        # [published: RRZE] 33 with l1.latency
  texture_latency: 10               # [published: MT] 39 with l1.latency
  texture_lanes: 4                  # [assumed]

l1:
  size_kib: 192                     # [published: AMP]
  latency: 29                       # [published: RRZE]

constant: {latency: 74}             # [published: MT]
cluster_constant: {latency: 6}      # [published: MT] 121 from the core

core_link: {latency: 20, request_bytes_per_cycle: 32, response_bytes_per_cycle: 64}  # [assumed]
crossbar: {latency: 40, request_bytes_per_cycle: 512, response_bytes_per_cycle: 640, merge_limit: 1}  # [assumed]
tlb1: {entries: 16, page_kib: 2048, miss_latency: 0}    # [assumed]
tlb2: {entries: 4096, page_kib: 2048, miss_latency: 0}  # [assumed]

l2:
  size_kib: 40960                   # [published: A100]
  slices: 80                        # [published: A100]
  partitions: 2                     # [published: A100]
  ways: 16                          # [assumed]
  latency: 52                       # [published: RRZE] 205 from the core
  partition_latency: 56             # [published: RRZE] the plateau from 20 to 40 MiB
  partition_bytes_per_cycle: 28     # [assumed]
  requests_per_cycle: 0.8           # [assumed]
  read_bytes_per_cycle: 50          # [published: RRZE] sustained, of the 64 that A100 gives
  write_bytes_per_cycle: 28         # [assumed]

dram:
  channels: 40                      # [published: JK] five stacks of 8
  gigabytes_per_second: 1555        # [published: JK]
  latency: 226                      # [published: RRZE] 550 from the core
