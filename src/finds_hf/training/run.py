"""One training run, from settings to a finished folder."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import torch
from accelerate.utils import broadcast_object_list
from transformers import PrinterCallback, TrainerState, set_seed

from finds_hf.conversion import quietly
from finds_hf.hub.adapters import locate_base
from finds_hf.hub.loading import RUN_RECORD, is_adapter, locate, read_json
from finds_hf.locks import sole_writer
from finds_hf.training import run_folder
from finds_hf.training.arguments import training_arguments
from finds_hf.training.callbacks import Reports, Stopping
from finds_hf.training.examples import Examples, fingerprint
from finds_hf.training.ranking import LENGTH_PENALTY
from finds_hf.training.record import earlier_record, with_stage
from finds_hf.training.run_data import RunData, prepare_data, read_run_rows
from finds_hf.training.settings import TrainingSettings
from finds_hf.training.trainable import fit_to_model, load_trainable
from finds_hf.training.trainer import FinDSTrainer

logger = logging.getLogger(__name__)

T = TypeVar("T")

# A run may resume on another machine. Its data is known by content, wherever the files are.
_FREE_TO_CHANGE = ("micro_batch_size", "activation_checkpointing", "precision", "data", "eval_data", "exclude")
_SUMMARIES_THAT_FIT = 0.99


def train(settings: TrainingSettings, output: str | Path, overwrite: bool = False) -> dict[str, Any]:
    """Train into `output`, or resume the same run there. Returns the record that is saved with the model."""
    output = Path(output).expanduser()
    run_folder.check_free(output, overwrite)
    rows = read_run_rows(settings)
    start = locate(settings.model, settings.revision)
    _check_apart(start, output)
    settings, earlier = fit_to_model(settings, start), earlier_record(settings, start)
    args = training_arguments(settings, output)
    with ExitStack() as held:
        _on_main(args, lambda: held.enter_context(sole_writer(output)))
        set_seed(settings.seed)
        model, tokenizer = load_trainable(settings, start, args)
        data = prepare_data(settings, rows, tokenizer, earlier)
        del rows
        checkpoint = _on_main(args, lambda: run_folder.claim(output, _plan(settings, data), overwrite))
        if _on_main(args, lambda: run_folder.is_finished(output)):
            logger.info("%s already holds this run, finished.", output)
        else:
            if settings.candidates and any(settings.candidates):
                _prepare_ranking(settings.candidates, data, start, output, args)
                if (model.generation_config.num_beams or 1) > 1:  # Greedy search may not be saved with a penalty.
                    model.generation_config.length_penalty = LENGTH_PENALTY
            trainer = build_trainer(settings, args, model, data.training, data.evaluation)
            state, rate = _train_to_the_end(trainer, checkpoint, Stopping(settings.patience))
            record = with_stage(earlier, settings, data, trainer, state, rate)
            step = state.best_global_step or state.global_step
            _on_main(args, lambda: run_folder.finish(output, step, record))
            logger.info("Saved the model of step %d in %s.", step, output)
        return _on_main(args, lambda: read_json(output / RUN_RECORD))


def build_trainer(
    settings: TrainingSettings, args: Any, model: Any, training: Examples, evaluation: Examples | None = None
) -> FinDSTrainer:
    metrics = None
    if evaluation is not None:
        from finds_hf.evaluation.metric import rouge_for_trainer

        metrics = rouge_for_trainer(training.tokenizer)
    _make_room_for_summaries(model, training)
    trainer = FinDSTrainer(
        model,
        args,
        train_dataset=training,
        eval_dataset=evaluation,
        processing_class=training.tokenizer,
        compute_metrics=metrics,
        callbacks=[Reports(), run_folder.WholeCheckpoints()],
        gate_learning_rate=settings.gate_learning_rate,
    )
    trainer.remove_callback(PrinterCallback)
    return trainer


def _prepare_ranking(candidates: Sequence[int], data: RunData, start: Path, output: Path, args: Any) -> None:
    from finds_hf.training.candidates import find_candidates

    counts = [count for count, source in zip(candidates, data.sources, strict=True) for _ in range(source["taken"])]
    data.training.candidates = find_candidates(data.training, counts, start, output, args)


def _train_to_the_end(trainer: FinDSTrainer, checkpoint: Path | None, stopping: Stopping) -> tuple[Any, float | None]:
    """The last state and, unless the run was resumed, its examples a second."""
    if checkpoint:
        if not (checkpoint / run_folder.TRAINER_STATE).is_file():
            raise ValueError(f"This machine cannot see {checkpoint}. Put --output on a disk that all machines share.")
        logger.info("Resuming from %s.", checkpoint)
        state = TrainerState.load_from_json(checkpoint / run_folder.TRAINER_STATE)
        if stopping.is_over(state):  # The Trainer would take one more step.
            return state, None
    trainer.add_callback(stopping)
    try:
        with quietly():  # A resume warns of tied weights as missing, and each save draws a bar.
            result = trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
    except torch.OutOfMemoryError as error:
        raise ValueError(
            f"The device ran out of memory with {trainer.args.train_batch_size} dialogues at once. Rerun with a "
            "smaller --micro-batch-size, or with --activation-checkpointing."
        ) from error
    return trainer.state, None if checkpoint else result.metrics["train_samples_per_second"]


def _check_apart(start: Path, output: Path) -> None:
    for folder in (start, locate_base(start)) if is_adapter(start) else (start,):
        if folder.resolve().is_relative_to(output.resolve()):
            raise ValueError(f"Training starts from {folder}, and would write over it. Choose another --output.")


def _plan(settings: TrainingSettings, data: RunData) -> dict[str, Any]:
    """What must be the same for a rerun to resume."""
    plan = {key: value for key, value in asdict(settings).items() if key not in _FREE_TO_CHANGE}
    evaluation = fingerprint(data.evaluation.examples) if data.evaluation else None
    return plan | {"training data": fingerprint(data.training.examples), "evaluation data": evaluation}


def _make_room_for_summaries(model: Any, training: Examples) -> None:
    """A model taught long summaries must not have them cut off, in evaluation or afterwards."""
    lengths = sorted(example.target_tokens for example in training.examples)
    needed = min(lengths[int(_SUMMARIES_THAT_FIT * len(lengths))] + 1, model.config.max_position_embeddings)
    if needed > (model.generation_config.max_length or 0):
        logger.info("These summaries are long, so the model may now write up to %d tokens.", needed)
        model.generation_config.max_length = needed


def _on_main(args: Any, action: Callable[[], T]) -> T:
    """Run `action` in the first process while the others wait, and give all of them its result or its error."""
    outcome: list[Any] = [None, None]
    if args.process_index == 0:
        try:
            outcome[0] = action()
        except (ValueError, OSError) as error:
            outcome[1] = error
    result, failure = broadcast_object_list(outcome)
    if failure:
        raise failure
    return result
