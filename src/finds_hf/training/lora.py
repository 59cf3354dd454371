"""LoRA on a FinDS model, through peft."""

import re
from pathlib import Path
from typing import Any

from safetensors.torch import load_file
from torch import nn

from finds_hf.hub.adapters import ADAPTER_WEIGHTS
from finds_hf.hub.loading import whole
from finds_hf.modeling.structure_attention import StructureGates

_ALPHA = 32


def add_lora(model: Any, rank: int = 8, frozen_layers: int = 0) -> Any:
    """`model` as a `PeftModel`: LoRA on the layers' linear maps, and the gates and the SCL head trained whole."""
    from peft import LoraConfig

    linear = [name for name, module in model.named_modules() if isinstance(module, nn.Linear) and ".layers." in name]
    targets = [name for name in linear if not is_frozen(name, frozen_layers)]
    all_gates = [name for name, module in model.named_modules() if isinstance(module, StructureGates)]
    gates = [name for name in all_gates if not is_frozen(name, frozen_layers)]
    adapted = _wrap(model, LoraConfig(r=rank, lora_alpha=_ALPHA, target_modules=targets, modules_to_save=gates))
    if Path(model.name_or_path).expanduser().is_dir():  # The adapter must find its base from any working folder.
        name_base(adapted, str(Path(model.name_or_path).expanduser().resolve()), None)
    return adapted


def continue_lora(base: Any, adapter: Path) -> Any:
    """`base` with a saved adapter, ready to train. SCL may have been switched on or off since it was saved."""
    from peft import LoraConfig, get_peft_model_state_dict, set_peft_model_state_dict

    with whole(adapter):
        config, saved = LoraConfig.from_pretrained(adapter), load_file(adapter / ADAPTER_WEIGHTS)
    base_name, config.base_model_name_or_path, config.inference_mode = config.base_model_name_or_path, None, False
    adapted = _wrap(base, config)
    name_base(adapted, base_name, config.revision)
    fresh = get_peft_model_state_dict(adapted, save_embedding_layers=False)
    if missing := [key for key in fresh if key not in saved and ".scl_head." not in key]:
        raise ValueError(f"{adapter} lacks {len(missing)} weights, such as {missing[0]}. Copy or download it again.")
    set_peft_model_state_dict(adapted, {key: saved.get(key, weight) for key, weight in fresh.items()})
    return adapted


def name_base(adapted: Any, name: str, revision: str | None) -> None:
    config = adapted.active_peft_config
    config.base_model_name_or_path, config.revision = name, revision


def is_frozen(name: str, frozen_layers: int) -> bool:
    """Whether a module or weight is in the encoder's lowest layers, or in the embeddings below them."""
    if layer := re.search(r"model\.encoder\.layers\.(\d+)", name):
        return int(layer[1]) < frozen_layers
    return bool(frozen_layers and re.search(r"model\.(shared|encoder\.(embed|layernorm))", name))


def _wrap(model: Any, config: Any) -> Any:
    from peft import get_peft_model

    gates = [name for name in config.modules_to_save or () if name != "scl_head"]
    config.modules_to_save = gates if model.scl_head is None else [*gates, "scl_head"]
    for name, module in model.named_modules():
        if name.endswith(tuple(config.modules_to_save)):
            module.float()  # Beside a bfloat16 base too, or small updates would round away.
    return get_peft_model(model, config)
