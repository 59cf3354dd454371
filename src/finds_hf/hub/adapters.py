"""LoRA adapters: peft's two files, plus what FinDS adds to the base model."""

import json
import math
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from finds_hf.auto import FinDSForConditionalGeneration, FinDSTokenizer
from finds_hf.conversion import (
    FINDS_SETTINGS,
    SCL_WEIGHTS,
    STRUCTURE_WEIGHTS,
    carry_data_terms,
    check_format,
    convert_bart,
    load_generation_config,
    same_structures,
)
from finds_hf.hub.loading import ADAPTER_CONFIG, ModelName, damaged, is_adapter, locate, read_json, read_record, whole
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
    saved, generation = read_json(adapter / ADAPTER_SETTINGS), load_generation_config(adapter)
    with whole(adapter / ADAPTER_SETTINGS):
        settings, stand_in_names = saved["config"], saved["stand_in_names"]
    check_format(settings)
    model, tokenizer = convert_bart(locate_base(adapter), **{"lexicon": adapter / LEXICON_FILE, **settings, **options})
    model.generation_config, tokenizer.stand_in_names = generation, stand_in_names
    carry_data_terms(model.config, saved, read_record(adapter))
    return model, tokenizer


def locate_base(adapter: Path) -> Path:
    peft = read_json(adapter / ADAPTER_CONFIG)
    with whole(adapter / ADAPTER_CONFIG):
        base = peft["base_model_name_or_path"]
    if Path(base).is_absolute() and not Path(base).is_dir():
        raise ValueError(
            f"{adapter} is an adapter for {base}, which is gone. Put that back, or give its new place in "
            f"{ADAPTER_CONFIG}."
        )
    return locate(base, peft.get("revision"))


def save_adapter_extras(model: Any, tokenizer: FinDSTokenizer, folder: Path) -> None:
    """Write what `load_base` needs beside peft's files. The vocabulary is the base model's."""
    config = {setting: getattr(model.config, setting) for setting in FINDS_SETTINGS}
    saved = {"config": config, "stand_in_names": tokenizer.stand_in_names}
    saved["data_terms"] = getattr(model.config, "data_terms", [])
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
    learnt_under = read_json(adapter / ADAPTER_SETTINGS)["config"]
    unused: tuple[str, ...] = () if same_structures(model.config, learnt_under) else STRUCTURE_WEIGHTS
    unused += SCL_WEIGHTS if model.scl_head is None else ()
    weights = dict(model.named_parameters(remove_duplicate=False))
    for key, tensor in saved.items():
        if ".lora_B." in key or any(part in key for part in unused):
            continue
        with whole(adapter):
            up = saved[key.replace(".lora_A.", ".lora_B.")] if ".lora_A." in key else None
        weight = weights.get(key.replace(".lora_A.", "."))
        if weight is None or weight.shape != (tensor.shape if up is None else (len(up), tensor.shape[1])):
            raise damaged(adapter, f"{key} does not fit its base model")
        weight.copy_(tensor if up is None else torch.addmm(weight.float(), up.float(), tensor.float(), alpha=scale))
