# accelerate launch --config_file several_gpus.yaml -m finds_hf train --data train.jsonl --output runs/mine
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
mixed_precision: bf16
num_machines: 1
num_processes: 4  # One for each GPU.
gpu_ids: all
use_cpu: false
