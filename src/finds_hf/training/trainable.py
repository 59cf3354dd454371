"""The model that a run starts from, with the right weights set to train."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from finds_hf.conversion import convert_bart
from finds_hf.hub.adapters import ADAPTER_SETTINGS, load_base, load_model
from finds_hf.hub.loading import ADAPTER_CONFIG, is_adapter, read_json
from finds_hf.tokenization.tokenization_finds import FinDSTokenizer
from finds_hf.training.lora import add_lora, continue_lora, is_frozen, name_base
from finds_hf.training.settings import TrainingSettings

logger = logging.getLogger(__name__)

DROPOUTS = ("dropout", "attention_dropout", "activation_dropout")
_CHOICES = ("fusion", "structures", "scl_weight", "scl_levels", "lexicon")
_FULL_RATE, _LORA_RATE = 3e-5, 4e-4


def fit_to_model(settings: TrainingSettings, folder: Path) -> TrainingSettings:
    """`settings` with the defaults that depend on the starting model, which must be able to take them."""
    own_rank = read_json(folder / ADAPTER_CONFIG)["r"] if is_adapter(folder) else 0
    rank = own_rank if settings.lora_rank is None else settings.lora_rank
    if rank and own_rank and rank != own_rank:
        raise ValueError(
            f"This adapter has rank {own_rank}. Drop --lora-rank to go on with it, or `finds export` it and train a "
            "new adapter on the exported folder."
        )
    rate = settings.learning_rate or (_LORA_RATE if rank else _FULL_RATE)
    settings, saved = replace(settings, lora_rank=rank, learning_rate=rate), _saved_config(folder)
    if "structures" not in saved:  # A plain BART.
        return settings
    if settings.structures is not None and sorted(settings.structures) == sorted(saved["structures"]):
        settings = replace(settings, structures=None)  # Its gates are in its own order.
    if settings.structures is not None or settings.fusion not in (None, saved["fusion"]):
        if rank and own_rank:
            raise ValueError(
                f"This adapter has the {saved['fusion']} fusion of the structures [{' '.join(saved['structures'])}]. "
                "To train others, give --lora-rank 0, or start from a BART: --model facebook/bart-base."
            )
        logger.info("The fusion or the structures are not this model's own, so their weights start afresh.")
    return settings


def load_trainable(settings: TrainingSettings, folder: Path, args: Any) -> tuple[Any, FinDSTokenizer]:
    """`folder` holds `settings.model`. With LoRA, an adapter goes on training; without, it is merged first."""
    options = {key: getattr(settings, key) for key in _CHOICES if getattr(settings, key) is not None}
    if settings.dropout is not None:
        options |= dict.fromkeys(DROPOUTS, float(settings.dropout))
    if args.device.type == "cpu":
        options["attn_implementation"] = "eager"  # With a learned bias, the CPU's SDPA falls back to float32.
    if settings.lora_rank:
        options["dtype"] = torch.bfloat16 if args.bf16 else torch.float32
    model, tokenizer = _load_adapted(settings, folder, options) if settings.lora_rank else load_model(folder, **options)
    if settings.frozen_layers > model.config.encoder_layers:
        raise ValueError(f"This encoder has {model.config.encoder_layers} layers. Give no more --frozen-layers.")
    for name, weight in model.named_parameters():
        if is_frozen(name, settings.frozen_layers):
            weight.requires_grad_(False)
    model.config.label_smoothing = float(settings.label_smoothing)  # This run's, not what an earlier one saved.
    return model, tokenizer


def _load_adapted(settings: TrainingSettings, folder: Path, options: dict[str, Any]) -> tuple[Any, FinDSTokenizer]:
    if is_adapter(folder):
        base, tokenizer = load_base(folder, **options)
        return continue_lora(base, folder), tokenizer
    base, tokenizer = convert_bart(folder, **options)
    model = add_lora(base, settings.lora_rank or 0, settings.frozen_layers)
    if settings.model and not Path(settings.model).expanduser().is_dir():
        name_base(model, settings.model, folder.name)  # A Hub snapshot's folder is named after its commit.
    return model, tokenizer


def _saved_config(folder: Path) -> dict[str, Any]:
    return read_json(folder / ADAPTER_SETTINGS)["config"] if is_adapter(folder) else read_json(folder / "config.json")
