"""What a training run is told. Each field is an option of `finds train` and a key of a preset."""

import math
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from finds_hf.files import read_text

PRESETS = Path(__file__).with_name("presets")


def _option(default: Any, kind: type, purpose: str, **argparse_extras: Any) -> Any:
    return field(default=default, metadata={"type": kind, "help": purpose, **argparse_extras})


@dataclass(frozen=True)
class TrainingSettings:
    data: tuple[str, ...] = _option((), str, "data files, or Hub data sets as ID[[:CONFIG]:SPLIT]", nargs="+")
    rows: tuple[int, ...] = _option((), int, "rows to take from each, going on from where --model stopped", nargs="+")
    eval_data: str | None = _option(None, str, "evaluate on this during training, and keep the best checkpoint")
    eval_rows: int | None = _option(None, int, "evaluate on its first rows only")
    exclude: tuple[str, ...] = _option((), str, "more held-out data, whose dialogues are never trained on", nargs="+")
    dialogue_column: str | None = _option(None, str, "the column of dialogues, if its name is unusual")
    summary_column: str | None = _option(None, str, "the column of summaries, if its name is unusual")
    max_length: int | None = _option(None, int, "longest dialogue in tokens (default: the model's window)")
    truncate: bool = _option(
        False, bool, "cut longer dialogues, keeping their whole summaries, instead of skipping them"
    )

    model: str | None = _option(None, str, "a BART, a FinDS checkpoint or an adapter (default: the default model)")
    revision: str | None = _option(None, str, "the revision of a model on the Hub")
    lexicon: str | None = _option(None, str, "a file from `finds lexicon` (default: the model's own)")
    fusion: str | None = _option(None, str, "how structures enter attention (new: gated)", choices=("gated", "paper"))
    structures: tuple[str, ...] | None = _option(None, str, "some of ius gts inss itss; none is plain BART", nargs="*")
    scl_weight: float | None = _option(None, float, "weight of the speaker-aware contrastive loss (new: 0, off)")
    scl_levels: tuple[str, ...] | None = _option(None, str, "some of token turn global", nargs="+")
    lora_rank: int | None = _option(None, int, "LoRA's rank; 0 trains every weight (default: an adapter's own, else 0)")
    frozen_layers: int = _option(0, int, "lowest encoder layers to leave as they are")

    epochs: float = _option(3.0, float, "passes over the rows")
    max_steps: int | None = _option(None, int, "stop after this many optimizer steps instead")
    batch_size: int = _option(16, int, "dialogues in an optimizer step, over all devices")
    micro_batch_size: int | None = _option(None, int, "most dialogues on a device at once (default: by its memory)")
    learning_rate: float | None = _option(None, float, "peak rate (default: 3e-5, or 4e-4 with LoRA)")
    gate_learning_rate: float = _option(1e-2, float, "peak rate of the structure gates")
    schedule: str = _option("linear", str, "the rate after warm-up", choices=("linear", "constant"))
    warmup: float = _option(0.05, float, "the share of steps spent warming up")
    weight_decay: float = _option(0.01, float, "AdamW's weight decay")
    dropout: float | None = _option(None, float, "every dropout rate (default: the model's)")
    label_smoothing: float = _option(0.0, float, "label smoothing")
    candidates: tuple[int, ...] | None = _option(
        None, int, "also learn to rank this many of the model's own summaries by ROUGE; one for each source", nargs="+"
    )
    precision: str = _option("auto", str, "auto is bf16 where hardware has it", choices=("auto", "bf16", "fp32"))
    activation_checkpointing: bool = _option(False, bool, "recompute activations to save memory")
    save_steps: int = _option(200, int, "steps between checkpoints, and between evaluations")
    patience: int | None = _option(None, int, "stop after this many evaluations without a better ROUGE-1")
    seed: int = _option(0, int, "seeds the order of the data, dropout and new weights")

    def __post_init__(self) -> None:
        for option in fields(self):
            object.__setattr__(self, option.name, _checked(option, getattr(self, option.name)))
        if not self.data:
            raise ValueError("There is nothing to train on. Give --data FILE.")
        if self.rows and len(self.rows) != len(self.data):
            raise ValueError(f"--rows needs one number for each of the {len(self.data)} --data sources.")
        if self.candidates is not None and (len(self.candidates) != len(self.data) or 1 in self.candidates):
            raise ValueError(
                f"--candidates needs a number for each of the {len(self.data)} --data sources: 0, or 2 and more."
            )
        if self.patience and not self.eval_data:
            raise ValueError("--patience needs something to evaluate on. Give --eval-data FILE.")
        if self.eval_rows and not self.eval_data:
            raise ValueError("--eval-rows needs something to evaluate on. Give --eval-data FILE.")
        if self.revision and (not self.model or Path(self.model).expanduser().is_dir()):
            raise ValueError("--revision picks a version of a model on the Hub. Give its id as --model, or drop it.")
        if self.seed >= 2**32 or (self.max_length or 3) < 3:
            raise ValueError("Give a --seed below 2**32, and a --max-length of 3 or more.")
        if self.warmup >= 1 or self.label_smoothing >= 1 or (self.dropout or 0) >= 1:
            raise ValueError("--warmup, --label-smoothing and --dropout are shares. Give a number below 1.")

    @classmethod
    def from_preset(cls, preset: str | None, **overrides: Any) -> "TrainingSettings":
        """`preset` is the name of a built-in one, or a TOML file."""
        saved = _read_preset(preset) if preset else {}
        if "model" in saved and overrides.get("model", saved["model"]) != saved["model"]:
            saved.pop("revision", None)  # It is the preset's model that has that revision.
        return cls(**saved | overrides)


_POSITIVE = {"eval_rows", "max_length", "epochs", "max_steps", "batch_size", "micro_batch_size", "save_steps"}
_POSITIVE |= {"learning_rate", "patience"}


def _checked(option: Any, value: Any) -> Any:
    if value is None:
        return option.default
    about, flag = option.metadata, "--" + option.name.replace("_", "-")
    items = tuple(value) if "nargs" in about and isinstance(value, list | tuple) else (value,)
    items = tuple(str(item) if isinstance(item, Path) else item for item in items)
    for item in items:
        fits = isinstance(item, int | float if about["type"] is float else about["type"])
        if not fits or isinstance(item, bool) != (about["type"] is bool):
            raise ValueError(f"{flag} cannot be {item!r}. Give a value of type {about['type'].__name__}.")
        if item not in about.get("choices", [item]):
            raise ValueError(f"{flag} cannot be {item!r}. Choose from {', '.join(about['choices'])}.")
        if not isinstance(item, str) and not (0 < item < math.inf or (item == 0 and option.name not in _POSITIVE)):
            raise ValueError(f"{flag} cannot be {item}. Give a positive number.")
    return items if "nargs" in about else items[0]


def _read_preset(preset: str) -> dict[str, Any]:
    built_in = {path.stem: path for path in PRESETS.glob("*.toml")}
    path = built_in.get(preset, Path(preset))
    if not path.is_file():
        raise ValueError(f"There is no preset {preset}. Give a TOML file or one of {', '.join(sorted(built_in))}.")
    try:
        saved = {key.replace("-", "_"): value for key, value in tomllib.loads(read_text(path)).items()}
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{preset} is not valid TOML: {error}.") from error
    if unknown := saved.keys() - {option.name for option in fields(TrainingSettings)}:
        raise ValueError(f"{preset} has unknown settings: {', '.join(sorted(unknown))}. See `finds train --help`.")
    return saved
