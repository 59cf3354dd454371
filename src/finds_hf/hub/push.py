"""Publishing an export on the Hugging Face Hub."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import HfApi
from huggingface_hub.errors import (
    HfHubHTTPError,
    HFValidationError,
    HTTPError,
    LocalTokenNotFoundError,
    OfflineModeIsEnabled,
)
from huggingface_hub.utils import validate_repo_id

from finds_hf import __version__
from finds_hf.hub.loading import ModelName, locate

_LOG_IN = "Run `hf auth login` with a token that may write, or set HF_TOKEN."


class Published(NamedTuple):
    url: str
    private: bool


def push(repo: str, model: ModelName | None = None, *, public: bool = False) -> Published:
    """Upload an export of `model`, or of the default one. A repository that exists keeps its visibility."""
    repo, source = check_destination(repo), locate(model)

    from finds_hf.hub.export import SUPERSEDED, write_checkpoint  # Loads torch, which a refusal need not wait for.

    api = HfApi()
    with tempfile.TemporaryDirectory(prefix="finds-push-") as staged:
        write_checkpoint(Path(staged), source, repo)
        with _hub_errors(repo):
            url = api.create_repo(repo, private=not public, exist_ok=True)
            private = bool(api.model_info(repo).private)
            message = f"Upload with finds-hf {__version__}"
            api.upload_folder(repo_id=repo, folder_path=staged, delete_patterns=SUPERSEDED, commit_message=message)
    return Published(str(url), private)


def check_destination(repo: str) -> str:
    """`repo` with its owner, once its name and the login are seen to be good. Nothing is created."""
    try:
        validate_repo_id(repo)
    except HFValidationError as error:
        raise ValueError(
            f"{repo!r} cannot name a repository. Give NAME or OWNER/NAME, in letters, digits, '-', '_' and '.'."
        ) from error
    with _hub_errors(repo):
        user = HfApi().whoami()
    role = user.get("auth", {}).get("accessToken", {}).get("role")
    if role == "read":
        raise ValueError(f"Your Hub token may only read. {_LOG_IN}")
    owner, _, name = repo.rpartition("/")
    owners = [user["name"], *(organization["name"] for organization in user.get("orgs", ()))]
    # A fine-grained token need not be told of its user's organizations, so there the Hub decides.
    if owner and role != "fineGrained" and owner.lower() not in map(str.lower, owners):
        raise ValueError(f"{user['name']} cannot publish under {owner}. Choose from {', '.join(owners)}.")
    return f"{owner or user['name']}/{name}"


@contextmanager
def _hub_errors(repo: str) -> Iterator[None]:
    try:
        yield
    except LocalTokenNotFoundError as error:
        raise ValueError(f"You are not logged in to the Hub. {_LOG_IN}") from error
    except HfHubHTTPError as error:
        status = error.response.status_code
        cause = " ".join(f"{status} {error.server_message or error.response.reason_phrase}".split())
        remedy = _LOG_IN if status in (401, 403) else "Try again later."
        raise ValueError(f"The Hub refused {repo} ({cause}). {remedy}") from error
    except OfflineModeIsEnabled as error:
        raise ValueError("HF_HUB_OFFLINE is set. Unset it to publish.") from error
    except HTTPError as error:
        raise ValueError("The Hub cannot be reached. Check the connection and try again.") from error
