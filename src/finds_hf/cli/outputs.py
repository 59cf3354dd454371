"""Checking, before any slow work, that a result can be written and will destroy nothing."""

import os
from pathlib import Path


def check_output(path: Path, overwrite: bool) -> None:
    """Its folder need not exist yet."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and not overwrite:
        raise ValueError(f"{path} exists. Choose another name, or pass --overwrite.")
    if not (folder := next(parent for parent in path.absolute().parents if parent.exists())).is_dir():
        raise ValueError(f"Cannot write {path}, because {folder} is a file. Choose another place.")
    if not os.access(path if path.exists() else folder, os.W_OK):
        raise ValueError(f"There is no permission to write {path}. Choose another place.")
