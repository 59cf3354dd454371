"""A run's output folder: its record, and checkpoints that count only once they are whole."""

import json
import shutil
from pathlib import Path
from typing import Any

from accelerate import PartialState
from transformers import TrainerCallback

from finds_hf.hub.adapters import save_adapter_extras
from finds_hf.hub.loading import RUN_RECORD, is_adapter, read_json

_PLAN = "training_plan.json"
_WHOLE = "whole"
_MODEL_FILES = (RUN_RECORD, "config.json", "*adapter*.json", "adapter_model.safetensors", "model*.safetensors*")


def check_free(folder: Path, overwrite: bool) -> None:
    """Refuse, before any slow work, a folder that holds something other than a run."""
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Give a folder as --output.")
    in_use = folder.is_dir() and any(path.suffix != ".partial" for path in folder.iterdir())
    if in_use and not overwrite and not (folder / _PLAN).is_file():
        raise ValueError(f"{folder} is not empty. Choose another --output, or pass --overwrite.")


def claim(folder: Path, plan: dict[str, Any], overwrite: bool) -> None:
    """Make `folder` this run's. The same plan as before resumes; another needs `overwrite`."""
    plan = json.loads(json.dumps(plan))
    if overwrite:
        for checkpoint in _checkpoints(folder):
            _remove(checkpoint)
        for pattern in _MODEL_FILES:
            for path in folder.glob(pattern):
                path.unlink()
    elif (folder / _PLAN).is_file():
        earlier = read_json(folder / _PLAN)
        changed = [key for key in plan if plan[key] != earlier.get(key)]
        if changed and (last_whole_checkpoint(folder) or (folder / RUN_RECORD).is_file()):
            raise ValueError(
                f"{folder} holds a run with another {', '.join(changed)}. Choose another --output, or pass --overwrite."
            )
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / _PLAN, plan)
    for checkpoint in _checkpoints(folder):
        if not (checkpoint / _WHOLE).is_file():
            _remove(checkpoint)


def last_whole_checkpoint(folder: Path) -> Path | None:
    return next((path for path in reversed(_checkpoints(folder)) if (path / _WHOLE).is_file()), None)


def finish(folder: Path, record: dict[str, Any]) -> None:
    """The record goes last: a folder that has it holds the whole final model."""
    write_json(folder / RUN_RECORD, record)
    for checkpoint in _checkpoints(folder):
        _remove(checkpoint)


def write_json(path: Path, content: Any) -> None:
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
    partial.replace(path)


class WholeCheckpoints(TrainerCallback):
    """Marks a checkpoint once every process has written its part, and only then removes older ones."""

    def on_save(self, args: Any, state: Any, control: Any, *, model: Any, processing_class: Any, **_: Any) -> None:
        PartialState().wait_for_everyone()
        if args.should_save:
            newest = Path(args.output_dir, f"checkpoint-{state.global_step}")
            if is_adapter(newest):
                save_adapter_extras(model, processing_class, newest)
            (newest / _WHOLE).touch()
            for checkpoint in _checkpoints(newest.parent):
                if checkpoint.name not in (newest.name, f"checkpoint-{state.best_global_step}"):
                    _remove(checkpoint)


def _checkpoints(folder: Path) -> list[Path]:
    steps = {path: path.name.removeprefix("checkpoint-") for path in folder.glob("checkpoint-*")}
    return sorted((path for path in steps if steps[path].isdigit() and path.is_dir()), key=lambda p: int(steps[p]))


def _remove(checkpoint: Path) -> None:
    (checkpoint / _WHOLE).unlink(missing_ok=True)
    shutil.rmtree(checkpoint)
