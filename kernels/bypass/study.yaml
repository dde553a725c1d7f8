# For `warpline sweep`: on which GPUs does going around the L1 pay?
workloads: [../scattered.yaml, bypassed.yaml]
gpus: [gtx580, p100, v100, h100, rx580, rx6900xt]
