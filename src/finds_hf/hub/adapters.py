"""LoRA adapters: peft's two files, plus what FinDS adds to the base model."""

import json
import math
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from transformers import GenerationConfig

from finds_hf.auto import FinDSForConditionalGeneration, FinDSTokenizer
from finds_hf.conversion import FINDS_SETTINGS, convert_bart
from finds_hf.hub.loading import ADAPTER_CONFIG, ModelName, is_adapter, locate, read_json, whole
from finds_hf.tokenization.topic_lexicon import LEXICON_FILE

ADAPTER_WEIGHTS = "adapter_model.safetensors"
ADAPTER_SETTINGS = "finds_adapter.json"

Loaded = tuple[FinDSForConditionalGeneration, FinDSTokenizer]


def load_model(name: ModelName | None = None, **options: Any) -> Loaded:
    """A checkpoint, or an adapter merged into its base, by path or Hub id. None is the default model."""
    folder = locate(name)
    if not is_adapter(folder):
        return convert_bart(folder, **options)
    model, tokenizer = load_base(folder, **options)
    _merge(model, folder)
    return model, tokenizer


def load_base(adapter: Path, **options: Any) -> Loaded:
    """An adapter's base model with the adapter's settings and lexicon, but not yet its weights."""
    saved = read_json(adapter / ADAPTER_SETTINGS)
    options = {"lexicon": adapter / LEXICON_FILE, **saved["config"], **options}
    model, tokenizer = convert_bart(locate_base(adapter), **options)
    model.generation_config = GenerationConfig(**read_json(adapter / "generation_config.json"))
    tokenizer.stand_in_names = saved["stand_in_names"]
    return model, tokenizer


def locate_base(adapter: Path) -> Path:
    peft = read_json(adapter / ADAPTER_CONFIG)
    return locate(peft["base_model_name_or_path"], peft["revision"])


def save_adapter_extras(model: Any, tokenizer: FinDSTokenizer, folder: Path) -> None:
    """Write what `load_base` needs beside peft's files. The vocabulary is the base model's."""
    config = {setting: getattr(model.config, setting) for setting in FINDS_SETTINGS}
    saved = {"config": config, "stand_in_names": tokenizer.stand_in_names}
    (folder / ADAPTER_SETTINGS).write_text(json.dumps(saved, indent=2) + "\n", encoding="utf-8")
    model.generation_config.save_pretrained(folder)
    tokenizer.lexicon.save(folder / LEXICON_FILE)


@torch.no_grad()
def _merge(model: FinDSForConditionalGeneration, adapter: Path) -> None:
    """Add each low-rank product to its weight, as peft would, without the seconds that importing peft takes."""
    peft = read_json(adapter / ADAPTER_CONFIG)
    if peft["peft_type"] != "LORA" or any(peft.get(key) for key in ("use_dora", "rank_pattern", "alpha_pattern")):
        raise ValueError(f"{adapter} is not plain LoRA. Merge it with peft's merge_and_unload, and save the model.")
    scale = peft["lora_alpha"] / (math.sqrt(peft["r"]) if peft.get("use_rslora") else peft["r"])
    with whole(adapter):
        saved = {key.removeprefix("base_model.model."): t for key, t in load_file(adapter / ADAPTER_WEIGHTS).items()}
    for key, tensor in saved.items():
        if ".lora_A." in key:
            weight = model.get_parameter(key.replace(".lora_A.", "."))
            up = saved[key.replace(".lora_A.", ".lora_B.")]
            weight.copy_(torch.addmm(weight.float(), up.float(), tensor.float(), alpha=scale))
        elif ".lora_B." not in key:
            model.get_parameter(key).copy_(tensor)
