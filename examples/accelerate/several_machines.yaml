# On each machine, with its own number N from 0, and with --output on a disk that all of them share:
# accelerate launch --config_file several_machines.yaml --machine_rank N --main_process_ip ADDRESS_OF_MACHINE_0 \
#     -m finds_hf train --data train.jsonl --output /shared/runs/mine
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
mixed_precision: bf16
num_machines: 2
num_processes: 8  # One for each GPU, over all machines.
gpu_ids: all
main_process_port: 29500
rdzv_backend: static
same_network: true
use_cpu: false
