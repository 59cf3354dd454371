"""A checkpoint or an adapter as one folder that loads with Transformers alone."""

import json
import shutil
import tempfile
from pathlib import Path

from safetensors import SafetensorError

from finds_hf.conversion import quietly
from finds_hf.hub.adapters import ADAPTER_WEIGHTS, load_model
from finds_hf.hub.card import render_card
from finds_hf.hub.loading import ADAPTER_CONFIG, RUN_RECORD, ModelName, is_adapter, locate, read_json, read_record

# An earlier model's files that an export does not write over, and that a loader might take in place of its own.
SUPERSEDED = [ADAPTER_CONFIG, ADAPTER_WEIGHTS, "model-?????-of-?????.safetensors", "model.safetensors.index.json"]
_SCRATCH = "finds-export-partial-"


def export(folder: ModelName, model: ModelName | None = None, *, overwrite: bool = False) -> Path:
    """Write `model`, or the default one, to `folder`, which never holds a partly written model that would load."""
    folder = Path(folder).expanduser().resolve()
    _check_free(folder, overwrite)
    source = locate(model)
    folder.parent.mkdir(parents=True, exist_ok=True)
    # A folder that exists is filled rather than replaced: it may be a mount point or a shell's working directory.
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=folder if folder.is_dir() else folder.parent) as scratch:
        staged = Path(scratch, "checkpoint")
        write_checkpoint(staged, source, folder.name)
        _check_free(folder, overwrite)
        if folder.is_dir():
            _move_into(folder, staged)
        else:
            staged.rename(folder)
    return folder


def write_checkpoint(folder: Path, source: Path, name: str) -> None:
    """Save afresh and copy nothing, so that what else lies in `source` stays there. The card calls it `name`."""
    model, tokenizer = load_model(source)
    model.config.use_cache = True  # The stock Trainer saves it switched off.
    try:
        with quietly():
            model.save_pretrained(folder)
            tokenizer.save_pretrained(folder)
    except SafetensorError as error:
        raise ValueError(f"The weights could not be written ({error}). Check that the disk has room.") from error
    for weights in folder.glob("*.safetensors"):
        shutil.copymode(folder / "config.json", weights)  # safetensors lets only the owner read.
    if record := read_record(source):
        (folder / RUN_RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    card = render_card(name, model.config, tokenizer.lexicon.source, record or {"base_model": _hub_base(source)})
    (folder / "README.md").write_text(card, encoding="utf-8")


def _hub_base(source: Path) -> str | None:
    """The Hub id of an adapter's base. Only such a base has a revision."""
    peft = read_json(source / ADAPTER_CONFIG) if is_adapter(source) else {}
    return peft["base_model_name_or_path"] if peft.get("revision") else None


def _check_free(folder: Path, overwrite: bool) -> None:
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Give a new or empty folder.")
    if not folder.is_dir() or all(path.name.startswith(_SCRATCH) for path in folder.iterdir()):
        return
    if not all((folder / file).is_file() for file in ("modeling_finds.py", "model.safetensors")):
        raise ValueError(f"{folder} holds other files than a checkpoint. Give a new or empty folder.")
    if not overwrite:
        raise ValueError(f"{folder} holds a checkpoint already. Give another folder, or pass --overwrite.")


def _move_into(folder: Path, staged: Path) -> None:
    """Nothing loads without config.json, so the old one goes first and the new one comes last."""
    for pattern in ("config.json", RUN_RECORD, *SUPERSEDED):
        for path in folder.glob(pattern):
            path.unlink()
    for path in sorted(staged.iterdir(), key=lambda each: each.name == "config.json"):
        path.replace(folder / path.name)
