"""A model's int8 form on disk, so that a second run neither merges, quantizes nor holds the float32 weights."""

import hashlib
import json
import logging
import os
import tempfile
from pathlib import Path
from typing import Any

import torch
import xxhash
from huggingface_hub.constants import HF_HOME
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from transformers import GenerationConfig

from finds_hf import __version__
from finds_hf.auto import FinDSConfig, FinDSForConditionalGeneration
from finds_hf.conversion import load_tokenizer
from finds_hf.hub.adapters import Loaded, load_model, locate_base
from finds_hf.hub.loading import is_adapter
from finds_hf.modeling import linear_kernels
from finds_hf.modeling.linear_kernels import Int8Linear, linear_layers, quantize, with_int8
from finds_hf.tokenization.topic_lexicon import LEXICON_FILE

logger = logging.getLogger(__name__)

_MODELS_KEPT = 3
_PARTS = ("weight", "scales", "bias", "input_scales")


def load_int8(folder: Path, pack: bool = True) -> Loaded:
    """The checkpoint or adapter in `folder`, with int8 linear layers. `pack` is theirs."""
    if not (folder / LEXICON_FILE).is_file():  # A plain BART, whose lexicon comes from its float32 embeddings.
        model, tokenizer = load_model(folder)
        return with_int8(model), tokenizer
    base = locate_base(folder) if is_adapter(folder) else folder
    path = Path(os.environ.get("FINDS_CACHE") or Path(HF_HOME, "finds"), f"{_key(folder, base)}.safetensors")
    if cached := _read(path, folder, base, pack):
        return cached
    model, tokenizer = load_model(folder)
    try:
        _write(path, model, tokenizer.stand_in_names)
    except (OSError, SafetensorError) as error:
        logger.warning("Could not cache the int8 model (%s). Set FINDS_CACHE to a writable folder.", error)
    return _read(path, folder, base, pack) or (with_int8(model), tokenizer)


def _key(*folders: Path) -> str:
    """Names the quantizer and the model's files. A Hub file is named by its hash; a write changes another's times."""
    digest = hashlib.sha256(__version__.encode() + Path(linear_kernels.__file__).read_bytes())
    for folder in folders:
        for path in sorted(
            path.resolve() for path in folder.iterdir() if path.suffix in (".json", ".safetensors", ".bin")
        ):
            about = path.stat()
            digest.update(repr((str(path), about.st_size, about.st_mtime_ns, about.st_ctime_ns)).encode())
    return digest.hexdigest()[:32]


def _write(path: Path, model: Any, stand_in_names: list[str]) -> None:
    tensors = {name: weight.detach() for name, weight in model.named_parameters()}  # Tied weights come once.
    tensors["final_logits_bias"] = model.final_logits_bias
    for name in linear_layers(model):
        tensors |= {f"{name}.{part}": tensor for part, tensor in quantize(model, name).items()}
    about = {
        "config": model.config.to_dict(),
        "generation": model.generation_config.to_diff_dict(),
        "stand_in_names": stand_in_names,
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        written = Path(scratch, path.name)
        save_file(tensors, written, {"finds": json.dumps(about)})
        written.with_suffix(".sum").write_text(_checksum(written))
        written.with_suffix(".sum").replace(path.with_suffix(".sum"))
        written.replace(path)
    for old in sorted(path.parent.glob("*.sum"), key=lambda each: each.stat().st_mtime)[:-_MODELS_KEPT]:
        if len(old.stem) == len(path.stem):
            old.with_suffix(".safetensors").unlink(missing_ok=True)
            old.unlink(missing_ok=True)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()  # type: ignore[arg-type]


def _read(path: Path, folder: Path, base: Path, pack: bool) -> Loaded | None:
    """None if the file is missing or damaged."""
    try:
        if path.with_suffix(".sum").read_bytes() != _checksum(path).encode():
            return None
    except OSError:
        return None
    with safe_open(path, "pt") as file:
        about = json.loads(file.metadata()["finds"])
        with torch.device("meta"):
            model = FinDSForConditionalGeneration(FinDSConfig(**about["config"]))
        saved = set(file.keys())
        for name in linear_layers(model):
            parts = {part: file.get_tensor(f"{name}.{part}") for part in _PARTS if f"{name}.{part}" in saved}
            model.set_submodule(name, Int8Linear(**parts, pack=pack))
    with safe_open(path, "pt") as file:  # Mapped afresh, which lets go of the pages that were just repacked.
        loaded = {id(weight): file.get_tensor(name) for name, weight in model.named_parameters()}
        state = {name: loaded[id(weight)] for name, weight in model.named_parameters(remove_duplicate=False)}
        model.load_state_dict(state | {"final_logits_bias": file.get_tensor("final_logits_bias")}, assign=True)
    model.generation_config = GenerationConfig(**about["generation"])
    tokenizer = load_tokenizer(base, folder / LEXICON_FILE, model.config.max_position_embeddings)
    tokenizer.stand_in_names = about["stand_in_names"]
    return model.requires_grad_(False).eval(), tokenizer
