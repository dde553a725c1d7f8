# Each number is [published: SOURCE] (docs/gpus.md lists the sources) or [assumed]; none was measured on this chip.
# A setting that is not here is that of v100.yaml, and is assumed to hold here too.
extends: v100
name: a100
description: NVIDIA A100 40 GB (Ampere, 2020)
compute_capability: 8.0             # [published: AMP]
clock_mhz: 1410                     # [published: AMP]
cores: 108                          # [published: AMP]
clusters: 8                         # [assumed] the die has eight; an even number balances the two partitions

dispatch: {launch_overhead: 2800}   # [assumed]
core: {uniform_path: true}          # [assumed]

pipes:
  half: {lanes: 128}                # [assumed]
  tensor: {lanes: 256}              # [assumed]

tensor_rates:
  bf16: 1                           # [published: AMP]
  tf32: 0.5                         # [published: AMP]
  f64: 0.0625                       # [published: AMP]
  fp8: 0                            # [published: AMP] none
  int8: 2                           # [published: AMP]
  int4: 4                           # [published: AMP]
  bit: 16                           # [published: AMP]

shared:
  sizes_kib: [0, 8, 16, 32, 64, 100, 132, 164]  # [published: OCC]
  default_kib: 32                               # [assumed]
  allocation_unit: 128                          # [published: OCC]
  reserved_per_block: 1024                      # [published: MT]
  latency: 29                                   # [assumed]

load_store:
  tag_banks: 4                      # [published: RRZE]
  banked_data: true                 # [published: RRZE]
  texture_latency: 10               # [published: MT] 39 with l1.latency

l1:
  size_kib: 192                     # [published: AMP]
  reserved_kib: 12                  # [published: MT] 172 KiB is left beside the least carve-out
  latency: 29                       # [published: RRZE] 33 with load_store.latency

constant: {latency: 74}             # [published: MT]
instruction: {size_kib: 32}         # [assumed] one scheduler's, since all four run the same code
core_link: {latency: 20}            # [assumed] a part of the L2's published latency
cluster_constant: {latency: 6}      # [published: MT] 121 from the core
tlb1: {miss_latency: 0}             # [assumed]
crossbar: {latency: 40, request_bytes_per_cycle: 512, response_bytes_per_cycle: 640}  # [assumed]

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
  size_mib: 40960                   # [assumed] sold as 40 GB
  channels: 40                      # [published: JK] 5120 bits, taken as channels of 128
  gigabytes_per_second: 1555        # [published: JK]
  latency: 226                      # [published: RRZE] 550 from the core

host: {bus_gigabytes_per_second: 25}  # [assumed] PCIe 4.0
