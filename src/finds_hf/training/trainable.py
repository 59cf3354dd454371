"""The model that a run starts from, with the right weights set to train."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import nn

from finds_hf.conversion import convert_bart
from finds_hf.hub.adapters import ADAPTER_SETTINGS, load_base, load_model
from finds_hf.hub.loading import ADAPTER_CONFIG, is_adapter, read_json
from finds_hf.modeling.structure_attention import StructureGates
from finds_hf.tokenization.tokenization_finds import FinDSTokenizer
from finds_hf.training.settings import TrainingSettings

DROPOUTS = ("dropout", "attention_dropout", "activation_dropout")
_SHAPE = ("fusion", "structures", "scl_weight", "scl_levels")


def load_trainable(settings: TrainingSettings, folder: Path, bf16: bool) -> tuple[Any, FinDSTokenizer]:
    """`folder` holds `settings.model`. With LoRA, an adapter goes on training; without, it is merged first."""
    options = {
        key: value for key, value in asdict(settings).items() if key in (*_SHAPE, "lexicon") and value is not None
    }
    if settings.dropout is not None:
        options |= dict.fromkeys(DROPOUTS, float(settings.dropout))
    if not torch.cuda.is_available():
        options["attn_implementation"] = "eager"  # With a learned bias, the CPU's SDPA falls back to float32.
    if not settings.lora_rank:
        model, tokenizer = load_model(folder, **options)
        _freeze_lower_layers(model, settings.frozen_layers)
        return model, tokenizer

    from peft import PeftModel, get_peft_model

    options["dtype"] = torch.bfloat16 if bf16 else torch.float32
    if is_adapter(folder):
        _check_same_shape(settings, folder)
        base, tokenizer = load_base(folder, **options)
        model = PeftModel.from_pretrained(_with_exact_extras(base), folder, is_trainable=True)
    else:
        base, tokenizer = convert_bart(folder, **options)
        model = get_peft_model(_with_exact_extras(base), _lora_config(base, settings))
        config, on_hub = model.peft_config["default"], not Path(str(settings.model)).expanduser().is_dir()
        # A Hub snapshot's folder is named after its commit, which pins the base.
        config.base_model_name_or_path = settings.model if on_hub else str(folder.resolve())
        config.revision = folder.name if on_hub else None
    if bf16:
        for module in model.modules():  # Autocast would undo peft's cast of every input to float32.
            if hasattr(module, "cast_input_dtype_enabled"):
                module.cast_input_dtype_enabled = False
    return model, tokenizer


def _lora_config(model: nn.Module, settings: TrainingSettings) -> Any:
    from peft import LoraConfig

    modules = {n: m for n, m in model.named_modules() if not _is_lower(n, settings.frozen_layers)}
    return LoraConfig(
        r=settings.lora_rank,
        lora_alpha=32,
        target_modules=[name for name, m in modules.items() if isinstance(m, nn.Linear) and ".layers." in name],
        modules_to_save=[name for name, m in modules.items() if isinstance(m, StructureGates) or name == "scl_head"],
    )


def _with_exact_extras(model: Any) -> Any:
    """The weights that train whole stay float32 beside a bfloat16 base, or small updates would round away."""
    for name, module in model.named_modules():
        if isinstance(module, StructureGates) or name == "scl_head":
            module.float()
    return model


def _is_lower(name: str, layers: int) -> bool:
    match = re.match(r"model\.encoder\.layers\.(\d+)", name)
    return bool(match and int(match[1]) < layers)


def _freeze_lower_layers(model: nn.Module, layers: int) -> None:
    for name, weight in model.named_parameters():
        if _is_lower(name, layers) or (layers and re.match(r"model\.(shared|encoder\.(embed|layernorm))", name)):
            weight.requires_grad_(False)


def _check_same_shape(settings: TrainingSettings, adapter: Path) -> None:
    saved = read_json(adapter / ADAPTER_SETTINGS)["config"] | {"lora_rank": read_json(adapter / ADAPTER_CONFIG)["r"]}
    for key in ("lora_rank", "fusion", "structures", "scl_weight"):
        asked, found = getattr(settings, key), saved[key]
        if asked is not None and (bool(asked) != bool(found) if key == "scl_weight" else _differ(asked, found)):
            raise ValueError(
                f"This adapter has {key} {found}, and can only go on training with that. To change it, "
                "`finds export` the adapter and train from the exported folder."
            )


def _differ(asked: Any, found: Any) -> bool:
    return (list(asked) if isinstance(asked, tuple) else asked) != found
