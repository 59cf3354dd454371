"""What happens between a run's steps: reports, evaluation before each checkpoint, and the decision to stop."""

import math
from typing import Any

from transformers import TrainerCallback

from finds_hf.progress import Progress

_LOSSES = ("loss", "generation_loss", "scl_loss", "ranking_loss")
_SHOWN = (*_LOSSES, "eval_loss", "eval_rouge1", "eval_rouge2", "eval_rougeL")


class Reports(TrainerCallback):
    """Progress for the first process's log, where the Trainer's own would go to stdout."""

    progress: Progress | None = None

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if args.process_index == 0:
            self.progress = Progress("step", state.max_steps, state.global_step)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self.progress:
            self.progress.advance(1)

    def on_log(self, args: Any, state: Any, control: Any, *, logs: dict[str, float], **_: Any) -> None:
        shown = [f"{key.replace('_', ' ')} {logs[key]:.4g}" for key in _SHOWN if key in logs]
        if self.progress and shown:
            self.progress.report(", ".join(shown))

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self.progress:
            self.progress.close()


class Stopping(TrainerCallback):
    """Decides from the Trainer's state alone, so a resumed run stops where an unbroken one would."""

    def __init__(self, patience: int | None) -> None:
        self.patience = patience

    def is_over(self, state: Any) -> bool:
        since_best = state.global_step - (state.best_global_step or 0)
        return state.global_step >= state.max_steps or since_best >= (self.patience or math.inf) * state.save_steps

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if control.should_save:  # As it is after the last step, wherever that falls.
            control.should_log, control.should_evaluate = True, args.eval_strategy != "no"

    def on_log(self, args: Any, state: Any, control: Any, *, logs: dict[str, float], **_: Any) -> None:
        if not all(math.isfinite(logs.get(key, 0)) for key in ("loss", "grad_norm")):
            raise ValueError(f"Training diverged by step {state.global_step}. Give a lower --learning-rate.")

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        control.should_training_stop = self.is_over(state)
