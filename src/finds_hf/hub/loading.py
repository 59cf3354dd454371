"""Finding a checkpoint's files, and loading its weights whole or not at all."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, LocalEntryNotFoundError
from safetensors import SafetensorError

ModelName = str | PathLike[str]

DEFAULT_ADAPTER = Path(__file__).with_name("default")
ADAPTER_CONFIG = "adapter_config.json"
RUN_RECORD = "training_run.json"
_ESSENTIAL_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_FILES = ["*.json", "merges.txt", "model*.safetensors", "adapter_model.safetensors"]


def locate(name: ModelName | None, revision: str | None = None) -> Path:
    """The folder of a checkpoint given as a path or a Hub id, downloading it if need be. None is the default."""
    folder = DEFAULT_ADAPTER if name is None else Path(name).expanduser()
    if not folder.is_dir() and (pinned := _already_downloaded(str(name), revision)):
        return pinned
    if not folder.is_dir():
        try:
            folder = Path(snapshot_download(str(name), revision=revision, allow_patterns=_FILES))
        except (HFValidationError, HfHubHTTPError) as error:
            raise ValueError(
                f"{name} is neither a folder nor a model that the Hub will give. Check the name, and for a private "
                "model run `hf auth login`."
            ) from error
        except LocalEntryNotFoundError as error:
            raise ValueError(
                f"{name} is not on this machine and the Hub cannot be reached. Connect for the first run, or give a "
                "folder written by `finds export`."
            ) from error
    if not (folder / "config.json").is_file() and not is_adapter(folder):
        raise ValueError(f"{name} holds no model. Give a folder written by `finds train` or `finds export`.")
    return folder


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
    except (SafetensorError, json.JSONDecodeError, UnicodeDecodeError, OSError) as error:
        raise ValueError(f"{checkpoint} is incomplete or damaged ({error}). Copy or download it again.") from error


def read_json(path: Path) -> Any:
    with whole(path):
        return json.loads(path.read_bytes())
