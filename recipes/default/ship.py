"""Make a finished stage the package's default model, in half precision and with what `shipped.toml` says of it.

python recipes/default/ship.py runs/stage-6
"""

import json
import shutil
import sys
import tomllib
from pathlib import Path

from safetensors.torch import load_file, save_file

from finds_hf.hub.adapters import ADAPTER_SETTINGS, ADAPTER_WEIGHTS
from finds_hf.hub.loading import ADAPTER_CONFIG, DEFAULT_ADAPTER, RUN_RECORD
from finds_hf.tokenization.topic_lexicon import LEXICON_FILE


def main(stage: Path) -> None:
    shipped = tomllib.loads(Path(__file__).with_name("shipped.toml").read_text())
    DEFAULT_ADAPTER.mkdir(exist_ok=True)
    for name in (ADAPTER_CONFIG, ADAPTER_SETTINGS, LEXICON_FILE):
        shutil.copyfile(stage / name, DEFAULT_ADAPTER / name)
    weights = {name: tensor.half() for name, tensor in load_file(stage / ADAPTER_WEIGHTS).items()}
    save_file(weights, DEFAULT_ADAPTER / ADAPTER_WEIGHTS, {"format": "pt"})

    generation = json.loads((stage / "generation_config.json").read_text()) | shipped["generation"]
    record = json.loads((stage / RUN_RECORD).read_text()) | {key: shipped[key] for key in ("results", "data_terms")}
    for each in record["stages"]:
        for source, name in zip(each["data"], shipped["data_names"], strict=False):
            source["name"] = name
    for name, content in (("generation_config.json", generation), (RUN_RECORD, record)):
        (DEFAULT_ADAPTER / name).write_text(json.dumps(content, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
