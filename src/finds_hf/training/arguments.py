"""A run's settings as the Trainer's arguments, fitted to the devices it has."""

import multiprocessing
import os
from pathlib import Path

import torch
from accelerate.utils import parse_flag_from_env
from transformers import Seq2SeqTrainingArguments

from finds_hf.modeling.attention_kernels import cpu_has_bfloat16
from finds_hf.training.settings import TrainingSettings

_CPU_MICRO_BATCH = 4
_GPU_BYTES_A_DIALOGUE = 3 << 30  # Leaves room for BART-large at its whole window.
_CHECKPOINTING = next(  # Transformers 5.17 has only the second name, of which later releases warn.
    name for name in ("activation_checkpointing", "gradient_checkpointing") if hasattr(Seq2SeqTrainingArguments, name)
)


class _Arguments(Seq2SeqTrainingArguments):
    def get_warmup_steps(self, num_training_steps: int) -> int:
        """Rounded down: warm-up starts at a rate of zero, so a very short run would learn nothing."""
        return int(self.warmup_steps * num_training_steps)


def training_arguments(settings: TrainingSettings, output: Path) -> Seq2SeqTrainingArguments:
    """Under a launcher, this also joins the other processes."""
    on_cpu = parse_flag_from_env("ACCELERATE_USE_CPU") or not torch.accelerator.is_available()
    launched_in_bf16 = os.environ.get("ACCELERATE_MIXED_PRECISION") == "bf16"
    evaluates = bool(settings.eval_data)
    args = _Arguments(
        output_dir=str(output),
        use_cpu=on_cpu,
        bf16=settings.precision == "bf16" or (settings.precision == "auto" and (launched_in_bf16 or has_bf16(on_cpu))),
        num_train_epochs=settings.epochs,
        max_steps=settings.max_steps or -1,
        learning_rate=settings.learning_rate,
        lr_scheduler_type="linear" if settings.schedule == "linear" else "constant_with_warmup",
        warmup_steps=settings.warmup,
        weight_decay=settings.weight_decay,
        **{_CHECKPOINTING: settings.activation_checkpointing},
        seed=settings.seed,
        logging_steps=20,
        logging_nan_inf_filter=False,
        save_steps=settings.save_steps,
        eval_strategy="steps" if evaluates else "no",
        eval_steps=settings.save_steps,
        per_device_eval_batch_size=16,
        predict_with_generate=True,
        metric_for_best_model="rouge1" if evaluates else None,
        label_names=["labels"],
        remove_unused_columns=False,
        dataloader_num_workers=2 if not on_cpu and _forks() else 0,  # A GPU would wait for the tokenizer.
        dataloader_pin_memory=not on_cpu and torch.cuda.is_available(),
        ddp_find_unused_parameters=False,
        disable_tqdm=True,
        report_to="none",
    )
    args.mixed_precision = "bf16" if args.bf16 else "no"  # Else a launcher's choice would beat --precision.
    args._n_gpu = min(args.n_gpu, 1)  # Several GPUs take a launcher: DataParallel is slow, and unsound with peft.
    share, left_over = divmod(settings.batch_size, args.world_size)
    if left_over:
        raise ValueError(
            f"--batch-size {settings.batch_size} does not divide among {args.world_size} devices. Give a multiple."
        )
    most = min(share, settings.micro_batch_size or _micro_batch_size(args.device))
    args.per_device_train_batch_size = max(size for size in range(1, most + 1) if share % size == 0)
    args.gradient_accumulation_steps = share // args.per_device_train_batch_size
    return args


def has_bf16(on_cpu: bool) -> bool:
    if not on_cpu:
        return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
    return cpu_has_bfloat16()


def _forks() -> bool:
    """Any other way of starting a worker would run the caller's script again."""
    return (multiprocessing.get_start_method(allow_none=True) or multiprocessing.get_all_start_methods()[0]) == "fork"


def _micro_batch_size(device: torch.device) -> int:
    if device.type != "cuda":
        return _CPU_MICRO_BATCH
    return max(1, torch.cuda.get_device_properties(device).total_memory // _GPU_BYTES_A_DIALOGUE)
