# Each number is [published: SOURCE] (docs/gpus.md lists the sources) or [assumed]; none was measured on this chip.
# A setting that is not here is that of rx6900xt.yaml, and is assumed to hold here too.
extends: rx6900xt
name: rx5700xt
description: AMD Radeon RX 5700 XT (RDNA, 2019)
clock_mhz: 1905                     # [published: SPEC]
cores: 40                           # [published: SPEC]
clusters: 4                         # [assumed]

core: {max_warps: 40}               # [published: MESA]
registers: {allocation_unit: 256}   # [assumed]
shared: {allocation_unit: 512}      # [published: MESA]

l2:
  size_kib: 4096                    # [published: ART]
  read_bytes_per_cycle: 64          # [assumed]

l3: {size_kib: 0}                   # [assumed] the Infinity Cache came with RDNA 2

dram:
  size_mib: 8192                    # [assumed]
  gigabytes_per_second: 448         # [published: SPEC]
  latency: 328                      # [assumed] 600 from the core, as on the RX 6900 XT

raster: {units: 4, pixels_per_cycle: 16} # [published: RDNA]
rop: {units: 16, pixels_per_cycle: 4} # [published: RDNA]
