# warpline sweep study.yaml
workloads: [sum_passes.yaml]
gpus: [h100]
settings:
  l1.replacement: [lru, random]
  l1.size_kib: [256, 384, 512]
