"""A run's output folder: its plan, checkpoints that count only once they are whole, and the final model."""

import json
import shutil
from pathlib import Path
from typing import Any

from accelerate import PartialState
from transformers import TrainerCallback

from finds_hf.hub.adapters import ADAPTER_SETTINGS, ADAPTER_WEIGHTS
from finds_hf.hub.loading import ADAPTER_CONFIG, RUN_RECORD, read_json

TRAINER_STATE = "trainer_state.json"
_PLAN = "training_plan.json"
_WHOLE = "whole"
_CANDIDATES = "training_candidates_*.json"
_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "model-?????-of-?????.safetensors", ADAPTER_WEIGHTS)
_MODEL_FILES = (RUN_RECORD, "config.json", ADAPTER_CONFIG, ADAPTER_SETTINGS, *_WEIGHTS)
_ONLY_FOR_RESUMING = (_WHOLE, TRAINER_STATE, "*.pt", "*.pth", "*.bin")


def check_free(folder: Path, overwrite: bool) -> None:
    """Refuse, before any slow work, a folder that holds something other than a run."""
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Give a folder as --output.")
    in_use = folder.is_dir() and any(path != _partial(folder / _PLAN) for path in folder.iterdir())
    if in_use and not overwrite and not (folder / _PLAN).is_file():
        raise ValueError(f"{folder} is not empty. Choose another --output, or pass --overwrite.")


def claim(folder: Path, plan: dict[str, Any], overwrite: bool) -> Path | None:
    """Make `folder` this run's. The same plan as before resumes, from the checkpoint returned."""
    plan = json.loads(json.dumps(plan))
    if overwrite:
        for path in _model_files(folder):
            path.unlink()
    elif _whole_checkpoints(folder) or _model_files(folder):
        earlier = read_json(folder / _PLAN)
        if changed := [key.replace("_", "-") for key in plan if plan[key] != earlier.get(key)]:
            raise ValueError(
                f"{folder} holds a run that differs in {', '.join(changed)}. Choose another --output, or pass "
                "--overwrite."
            )
    if overwrite or not (folder / _PLAN).is_file() or read_json(folder / _PLAN) != plan:
        _remove_candidates(folder)
    kept = [] if overwrite or is_finished(folder) else _whole_checkpoints(folder)
    _remove_checkpoints(folder, but=kept)
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / _PLAN, plan)
    return kept[-1] if kept else None


def is_finished(folder: Path) -> bool:
    return (folder / RUN_RECORD).is_file()


def finish(folder: Path, step: int, record: dict[str, Any]) -> None:
    """Make the model of `step` the folder's own. The record goes last: a folder that has it holds the whole model."""
    for path in _checkpoint(folder, step).iterdir():
        if path.is_file() and not any(map(path.match, _ONLY_FOR_RESUMING)):
            (folder / path.name).unlink(missing_ok=True)  # It may be a link to another model's file.
            shutil.copyfile(path, folder / path.name)
    write_json(folder / RUN_RECORD, record)
    _remove_checkpoints(folder, but=[])
    _remove_candidates(folder)


def candidates_file(folder: Path, number: int) -> Path:
    return folder / _CANDIDATES.replace("*", str(number))


class WholeCheckpoints(TrainerCallback):
    """Marks a checkpoint once every process has written its part, and only then removes older ones."""

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        PartialState().wait_for_everyone()
        if args.should_save:
            folder = Path(args.output_dir)
            newest = _checkpoint(folder, state.global_step)
            (newest / _WHOLE).touch()
            _remove_checkpoints(folder, but=[newest, _checkpoint(folder, state.best_global_step)])


def _checkpoint(folder: Path, step: int | None) -> Path:
    return folder / f"checkpoint-{step}"


def _checkpoints(folder: Path) -> list[Path]:
    steps = {path: path.name.removeprefix("checkpoint-") for path in folder.glob("checkpoint-*")}
    return sorted((path for path in steps if steps[path].isdecimal() and path.is_dir()), key=lambda p: int(steps[p]))


def _whole_checkpoints(folder: Path) -> list[Path]:
    return [path for path in _checkpoints(folder) if (path / _WHOLE).is_file()]


def _remove_checkpoints(folder: Path, but: list[Path]) -> None:
    for checkpoint in reversed(_checkpoints(folder)):  # Newest first, so none outlives the best one that it names.
        if checkpoint not in but:
            (checkpoint / _WHOLE).unlink(missing_ok=True)
            shutil.rmtree(checkpoint)


def _remove_candidates(folder: Path) -> None:
    for path in folder.glob(_CANDIDATES):
        path.unlink()


def _model_files(folder: Path) -> list[Path]:
    return [path for pattern in _MODEL_FILES for path in folder.glob(pattern)]


def _partial(path: Path) -> Path:
    return path.with_suffix(".partial")


def write_json(path: Path, content: Any) -> None:
    _partial(path).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
    _partial(path).replace(path)
