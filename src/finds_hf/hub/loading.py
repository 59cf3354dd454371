"""Finding a checkpoint's files, and loading its weights whole or not at all."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, constants, snapshot_download, try_to_load_from_cache
from huggingface_hub.errors import (
    HfHubHTTPError,
    HFValidationError,
    HTTPError,
    LocalEntryNotFoundError,
    OfflineModeIsEnabled,
    StrictDataclassError,
)
from safetensors import SafetensorError

ModelName = str | PathLike[str]

DEFAULT_ADAPTER = Path(__file__).with_name("default")
ADAPTER_CONFIG = "adapter_config.json"
RUN_RECORD = "training_run.json"
_ESSENTIAL_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_FILES = ["*.json", "merges.txt", "model*.safetensors", "adapter_model.safetensors"]
_OLDER_WEIGHTS = "pytorch_model*.bin"  # All that some BARTs have. Transformers reads tensors from them, and no code.
_REFUSALS = (401, 403, 404)
_ADDED_BY_HAND = {
    "results": {"dataset": "...", "split": "...", "metrics": {"rouge1": 0, "rouge2": 0, "rougeL": 0}},
    "data_terms": {"name": "...", "credit": "...", "licence": "..."},
}


def locate(name: ModelName | None, revision: str | None = None) -> Path:
    """The folder of a checkpoint given as a path or a Hub id, downloading it if need be. None is the default."""
    folder = DEFAULT_ADAPTER if name is None else Path(name).expanduser()
    if name is None and not is_adapter(folder):
        raise ValueError(f"The default model is missing from {folder}. Install finds-hf again.")
    if folder.is_file():
        raise ValueError(f"{name} is a file. Give the folder that holds the model.")
    if not folder.is_dir():
        folder = _download(str(name), revision)
    if not (folder / "config.json").is_file() and not is_adapter(folder):
        raise ValueError(f"{name} holds no model. Give a folder written by `finds train` or `finds export`.")
    return folder


def _download(name: str, revision: str | None) -> Path:
    try:
        if pinned := _already_downloaded(name, revision):
            return pinned
        offline = not _hub_answers(name, revision)
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=_FILES, local_files_only=offline))
        if not any(folder.glob("*.safetensors")):
            snapshot_download(name, revision=folder.name, allow_patterns=_OLDER_WEIGHTS, local_files_only=offline)
        return folder
    except (HFValidationError, LocalEntryNotFoundError, HTTPError) as error:
        answers = (each for each in (error, error.__cause__) if isinstance(each, HfHubHTTPError))
        if isinstance(error, HFValidationError) or any(each.response.status_code in _REFUSALS for each in answers):
            raise ValueError(
                f"{name} is neither a folder nor a model that the Hub will give. Check the name, and for a private "
                "model run `hf auth login`."
            ) from error
        raise ValueError(
            f"{name} is not on this machine and the Hub cannot be reached. Connect for the first run, or give a "
            "folder written by `finds export`."
        ) from error


def _hub_answers(name: str, revision: str | None) -> bool:
    """Asks once, where a download would warn and retry for half a minute."""
    try:
        HfApi().model_info(name, revision=revision, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    except (HTTPError, OfflineModeIsEnabled) as error:
        return isinstance(error, HfHubHTTPError)
    return True


def _already_downloaded(name: str, revision: str | None) -> Path | None:
    """A commit never changes, so once its files are here there is nothing to ask the Hub."""
    if not re.fullmatch("[0-9a-f]{40}", revision or ""):
        return None
    found = [try_to_load_from_cache(name, file, revision=revision) for file in _ESSENTIAL_FILES]
    return Path(str(found[0])).parent if all(isinstance(path, str) for path in found) else None


def is_adapter(folder: Path) -> bool:
    return (folder / ADAPTER_CONFIG).is_file()


@contextmanager
def whole(checkpoint: Path) -> Iterator[None]:
    """Turns the errors of reading missing or cut-off files into one that names the checkpoint."""
    try:
        yield
    except FileNotFoundError as error:
        raise damaged(checkpoint, f"no {Path(error.filename).name}" if error.filename else error) from error
    except KeyError as error:
        raise damaged(checkpoint, f"no entry {error}") from error
    except (SafetensorError, StrictDataclassError, json.JSONDecodeError, UnicodeDecodeError, OSError) as error:
        raise damaged(checkpoint, error) from error


def damaged(checkpoint: Path, cause: object) -> ValueError:
    cause = " ".join(str(cause).split())
    return ValueError(f"{checkpoint} is incomplete or damaged ({cause}). Copy or download it again.")


def read_json(path: Path) -> Any:
    """One of a checkpoint's files of settings."""
    if not path.is_file():
        raise damaged(path.parent, f"no {path.name}")
    with whole(path):
        saved = json.loads(path.read_bytes())
    if not isinstance(saved, dict):
        raise damaged(path, "not a JSON object")
    return saved


def read_record(folder: Path) -> dict[str, Any]:
    """How the model in `folder` was trained. Empty if that is not known."""
    record = read_json(folder / RUN_RECORD) if (folder / RUN_RECORD).is_file() else {}
    for key, entry in _ADDED_BY_HAND.items():
        entries = record.get(key, [])
        if not isinstance(entries, list) or not all(_is_like(each, entry) for each in entries):
            raise ValueError(f"{folder / RUN_RECORD} has bad `{key}`. Write them as [{json.dumps(entry)}].")
    return record


def _is_like(value: Any, example: Any) -> bool:
    if isinstance(example, dict):
        return isinstance(value, dict) and all(_is_like(value.get(key), part) for key, part in example.items())
    return isinstance(value, str if isinstance(example, str) else int | float)
