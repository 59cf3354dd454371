"""`training_run.json`: every stage that made a model, with no training text and no local path."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from finds_hf.conversion import FINDS_SETTINGS
from finds_hf.hub.loading import ADAPTER_CONFIG, is_adapter, read_json, read_record
from finds_hf.training.run_data import RunData, public_name
from finds_hf.training.settings import TrainingSettings

_PATHS = ("data", "eval_data", "exclude", "model", "lexicon")


def earlier_record(settings: TrainingSettings, start: Path) -> dict[str, Any]:
    """The record of the model in `start`, which is empty unless `finds train` made it."""
    base = read_json(start / ADAPTER_CONFIG)["base_model_name_or_path"] if is_adapter(start) else settings.model
    kept = {key: value for key, value in read_record(start).items() if key != "results"}  # Those scored other weights.
    return {"base_model": public_name(str(base)), "stages": [], "places": {}} | kept


def with_stage(
    earlier: dict[str, Any], settings: TrainingSettings, data: RunData, trainer: Any, state: Any, rate: float | None
) -> dict[str, Any]:
    """`state` is the Trainer's at the last step, and `rate` is in examples a second."""
    used = {key: value for key, value in asdict(settings).items() if key not in _PATHS}
    used |= {key: getattr(trainer.model.config, key) for key in FINDS_SETTINGS}
    used |= {"micro_batch_size": trainer.args.train_batch_size, "precision": "bf16" if trainer.args.bf16 else "fp32"}
    logs = state.log_history
    stage = {
        "settings": used,
        "data": data.sources,
        "lexicon": data.training.tokenizer.lexicon.source,
        "steps": state.global_step,
        "examples_per_second": rate,
        "losses": [{key: log[key] for key in log if "loss" in key or key == "step"} for log in logs if "loss" in log],
        "evaluation": data.evaluated and data.evaluated | _evaluations(state),
    }
    return earlier | {"stages": [*earlier["stages"], stage], "places": data.places}


def _evaluations(state: Any) -> dict[str, Any]:
    scores = {
        log["step"]: {key.removeprefix("eval_"): log[key] for key in log if "rouge" in key or "loss" in key}
        for log in state.log_history
        if "eval_loss" in log
    }
    history = [{"step": step, **each} for step, each in scores.items()]
    return {"scores": scores[state.best_global_step], "best_step": state.best_global_step, "history": history}
