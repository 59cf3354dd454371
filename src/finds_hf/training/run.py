"""One training run, from settings to a finished folder."""

import logging
import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import broadcast_object_list
from transformers import EarlyStoppingCallback, Seq2SeqTrainingArguments, set_seed

from finds_hf.conversion import FINDS_SETTINGS
from finds_hf.hub.adapters import save_adapter_extras
from finds_hf.hub.loading import ADAPTER_CONFIG, RUN_RECORD, is_adapter, locate, read_json
from finds_hf.tokenization.tokenization_finds import FinDSTokenizer
from finds_hf.tokenization.turns import as_turns
from finds_hf.training import run_folder
from finds_hf.training.data import is_hub_data_set, read_pairs
from finds_hf.training.examples import Example, Examples, dialogue_key, fingerprint, make_examples, take
from finds_hf.training.settings import TrainingSettings
from finds_hf.training.trainable import load_trainable
from finds_hf.training.trainer import FinDSTrainer

logger = logging.getLogger(__name__)

_PATHS = ("data", "eval_data", "exclude", "model", "lexicon")
_FREE_TO_CHANGE = ("micro_batch_size", "activation_checkpointing", "precision")  # On resuming elsewhere.
_LEFT_OUT = {
    "empty": "empty",
    "held_out": "also in the held-out data",
    "too_long": "too long (--truncate cuts them instead)",
}


def train(settings: TrainingSettings, output: str | Path, overwrite: bool = False) -> dict[str, Any]:
    """Train into `output`, or resume the same run there. Returns the record that is saved with the model."""
    output = Path(output)
    run_folder.check_free(output, overwrite)
    args = _arguments(settings, output)
    with args.main_process_first(local=True):
        start = locate(settings.model, settings.revision)
    if start.resolve().is_relative_to(output.resolve()):
        raise ValueError(f"--model is inside {output}, which training would write over. Choose another --output.")
    pairs = [_read(settings, source, "train") for source in settings.data]
    held_out = [
        _read(settings, source, "validation") for source in filter(None, (settings.eval_data, *settings.exclude))
    ]
    set_seed(settings.seed)
    model, tokenizer = load_trainable(settings, start, args.bf16)
    earlier = read_json(start / RUN_RECORD) if (start / RUN_RECORD).is_file() else {"stages": [], "places": {}}
    data = _RunData(settings, tokenizer, earlier["places"], quiet=args.process_index > 0)
    train_set = data.training(pairs, held_out)
    eval_set = data.evaluation(held_out[0]) if settings.eval_data else None

    plan = {key: value for key, value in asdict(settings).items() if key not in _FREE_TO_CHANGE}
    _on_main(args, run_folder.claim, output, plan | {"training data": fingerprint(train_set.examples)}, overwrite)
    if (output / RUN_RECORD).is_file():
        logger.info("%s already holds this run, finished.", output)
        return read_json(output / RUN_RECORD)
    trainer = _trainer(settings, args, model, tokenizer, train_set, eval_set)
    if checkpoint := run_folder.last_whole_checkpoint(output):
        logger.info("Resuming from %s.", checkpoint)
    result = trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))

    stage = {
        "settings": _without_paths(settings) | {key: getattr(model.config, key) for key in FINDS_SETTINGS},
        "data": data.sources,
        "lexicon": tokenizer.lexicon.source,
        "steps": trainer.state.global_step,
        "examples_per_second": None if checkpoint else result.metrics["train_samples_per_second"],
        "losses": [{k: v for k, v in log.items() if "loss" in k} for log in trainer.state.log_history if "loss" in log],
        "evaluation": data.evaluated and data.evaluated | {"scores": _best_scores(trainer.state)},
    }
    base = earlier.get("base_model") or _base_name(settings, start)
    record = {"base_model": base, "stages": [*earlier["stages"], stage], "places": data.places}
    _on_main(args, _save, model, tokenizer, output, record)
    return record


class _RunData:
    """Prepares a run's examples, and keeps what its record says of them."""

    def __init__(self, settings: TrainingSettings, tokenizer: FinDSTokenizer, places: dict[str, int], quiet: bool):
        self.settings, self.tokenizer, self.places, self.quiet = settings, tokenizer, dict(places), quiet
        self.window = min(settings.max_length or tokenizer.model_max_length, tokenizer.model_max_length)
        self.sources: list[dict[str, Any]] = []
        self.evaluated: dict[str, Any] | None = None

    def training(self, sources: Sequence[Any], held_out: Sequence[Any]) -> Examples:
        keys = {dialogue_key(as_turns(dialogue)) for pairs in held_out for dialogue, _ in pairs if dialogue}
        chosen: list[Example] = []
        for index, (source, pairs) in enumerate(zip(self.settings.data, sources, strict=True)):
            examples, about = self._usable(source, pairs, keys)
            key, count = fingerprint(examples), self.settings.rows[index] if self.settings.rows else len(examples)
            start = self.places.get(key, 0)
            chosen += take(examples, start, count)
            self.places[key] = start + count
            self.sources.append(about | {"start": start, "taken": count})
        if not chosen:
            raise ValueError("--rows takes no rows at all. Give a positive number.")
        return Examples(chosen, self.tokenizer, self.window)

    def evaluation(self, pairs: Any) -> Examples:
        examples, self.evaluated = self._usable(str(self.settings.eval_data), pairs[: self.settings.eval_rows], set())
        return Examples(sorted(examples, key=lambda example: example.source_tokens), self.tokenizer, self.window)

    def _usable(self, source: str, pairs: Any, held_out: set[bytes]) -> tuple[list[Example], dict[str, Any]]:
        try:
            examples, counts = make_examples(pairs, self.tokenizer, self.window, self.settings.truncate, held_out)
        except ValueError as error:
            raise ValueError(f"{source}: {error}") from error
        notes = [f"{counts[cause]} left out as {why}" for cause, why in _LEFT_OUT.items() if counts[cause]]
        notes += [f"{counts['truncated']} cut to {self.window} tokens"] if counts["truncated"] else []
        report = "; ".join([f"{source}: {len(examples)} of {len(pairs)} rows are usable", *notes])
        if not examples:
            raise ValueError(f"{report}. Check the file and its columns.")
        if not self.quiet:
            logger.info("%s.", report)
        return examples, {
            "name": _public_name(source),
            "on_hub": is_hub_data_set(source),
            "usable": len(examples),
            **counts,
        }


def _read(settings: TrainingSettings, source: str, split: str) -> list[tuple[Any, Any]]:
    return list(read_pairs(source, split, settings.dialogue_column, settings.summary_column))


def _arguments(settings: TrainingSettings, output: Path) -> Seq2SeqTrainingArguments:
    on_cpu = not torch.accelerator.is_available()
    evaluates = bool(settings.eval_data)
    args = Seq2SeqTrainingArguments(
        output_dir=str(output),
        use_cpu=on_cpu,
        bf16=settings.precision == "bf16" or (settings.precision == "auto" and _has_bf16()),
        num_train_epochs=settings.epochs,
        max_steps=settings.max_steps or -1,
        learning_rate=settings.learning_rate or (4e-4 if settings.lora_rank else 3e-5),
        lr_scheduler_type="linear" if settings.schedule == "linear" else "constant_with_warmup",
        warmup_steps=settings.warmup,
        weight_decay=settings.weight_decay,
        label_smoothing_factor=settings.label_smoothing,
        activation_checkpointing=settings.activation_checkpointing,
        seed=settings.seed,
        logging_steps=min(20, settings.save_steps),
        save_steps=settings.save_steps,
        eval_strategy="steps" if evaluates else "no",
        eval_steps=settings.save_steps,
        per_device_eval_batch_size=16,
        predict_with_generate=True,
        load_best_model_at_end=evaluates,
        metric_for_best_model="rouge1" if evaluates else None,
        restore_callback_states_from_checkpoint=True,
        label_names=["labels"],
        remove_unused_columns=False,
        dataloader_pin_memory=not on_cpu,
        ddp_find_unused_parameters=False,
        report_to="none",
    )
    devices = args.world_size * max(args.n_gpu, 1)
    share, left_over = divmod(settings.batch_size, devices)
    if left_over:
        raise ValueError(
            f"--batch-size {settings.batch_size} does not divide among {devices} devices. Give a multiple."
        )
    args.per_device_train_batch_size = max(n for n in range(1, settings.micro_batch_size + 1) if share % n == 0)
    args.gradient_accumulation_steps = math.ceil(share / args.per_device_train_batch_size)
    return args


def _has_bf16() -> bool:
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    return not torch.accelerator.is_available() and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def _trainer(
    settings: TrainingSettings, args: Any, model: Any, tokenizer: Any, train_set: Examples, eval_set: Examples | None
) -> FinDSTrainer:
    metrics = None
    if eval_set is not None:
        from finds_hf.evaluation.metric import rouge_for_trainer

        metrics = rouge_for_trainer(tokenizer)
    stopping = [EarlyStoppingCallback(settings.patience)] if settings.patience else []
    return FinDSTrainer(
        model,
        args,
        train_dataset=train_set,
        eval_dataset=eval_set,
        processing_class=tokenizer,
        compute_metrics=metrics,
        callbacks=[run_folder.WholeCheckpoints(), *stopping],
        gate_learning_rate=settings.gate_learning_rate,
    )


def _on_main(args: Any, action: Any, *arguments: Any) -> None:
    """Run `action` in the first process while the others wait, and let all of them see its error."""
    failure: list[Exception | None] = [None]
    if args.process_index == 0:
        try:
            action(*arguments)
        except (ValueError, OSError) as error:
            failure = [error]
    if failed := broadcast_object_list(failure)[0]:
        raise failed


def _save(model: Any, tokenizer: FinDSTokenizer, output: Path, record: dict[str, Any]) -> None:
    model.save_pretrained(output)
    if is_adapter(output):
        save_adapter_extras(model, tokenizer, output)
    else:
        tokenizer.save_pretrained(output)
    run_folder.finish(output, record)


def _best_scores(state: Any) -> dict[str, float]:
    evaluations = [log for log in state.log_history if "eval_loss" in log]
    best = next((log for log in evaluations if log["step"] == state.best_global_step), {})
    return {key.removeprefix("eval_"): value for key, value in best.items() if "rouge" in key or "loss" in key}


def _public_name(source: str) -> str:
    """A Hub id as it is, and of a local path only the last part, since records are published."""
    return Path(source).resolve().name if Path(source).expanduser().exists() else source


def _base_name(settings: TrainingSettings, start: Path) -> str:
    base = read_json(start / ADAPTER_CONFIG)["base_model_name_or_path"] if is_adapter(start) else settings.model
    return _public_name(str(base))


def _without_paths(settings: TrainingSettings) -> dict[str, Any]:
    return {key: value for key, value in asdict(settings).items() if key not in _PATHS}
