# For `warpline sweep`: three classic cures for an L1 that the warps thrash, on three kernels that do and three that don't.
workloads: [kmeans.yaml, matvec.yaml, graph.yaml, saxpy.yaml, product.yaml, forces.yaml]
gpus: [gtx580]
variants:
  greedy_then_oldest: {}
  warp_limit: {core.scheduler: warp_limit}
  ccws: {core.scheduler: ccws}
  reuse_predictor: {l1.bypass: reuse_predictor}
baseline: greedy_then_oldest
