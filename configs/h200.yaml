# Each number is [published: SOURCE] (docs/gpus.md lists the sources) or [assumed]; none was measured on this chip.
# A setting that is not here is that of h100.yaml, and is assumed to hold here too.
extends: h100
name: h200
description: NVIDIA H200 (Hopper, 2024)

l2:
  size_kib: 61440                   # [assumed] as its driver is said to report
  slices: 96                        # [assumed] the H100's slices, 16 for each stack

dram:
  size_mib: 143360                  # [assumed] sold as 141 GB
  channels: 96                      # [assumed] six stacks of 16
  gigabytes_per_second: 4800        # [assumed]

energy: {idle_watts: 0}             # [assumed] none: the H100's figures are for other memory
