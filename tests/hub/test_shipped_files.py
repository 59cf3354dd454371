"""Transformers copies a checkpoint's code flat, following only `from .sibling import X`."""

import ast
import sys
from collections import Counter
from pathlib import Path

import pytest

import finds_hf

PACKAGE = Path(finds_hf.__file__).parent
SHIPPED = [path for part in ("modeling", "tokenization") for path in sorted(PACKAGE.glob(f"{part}/[!_]*.py"))]
EVERY_USER_HAS = {*sys.stdlib_module_names, "numpy", "safetensors", "tokenizers", "torch", "tqdm", "transformers"}


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_imports_are_siblings_or_what_every_user_has(path):
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    optional = {part for node in nodes if isinstance(node, ast.Try) for line in node.body for part in ast.walk(line)}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.level:
            assert node.level == 1 and path.with_name(f"{node.module}.py") in SHIPPED, ast.unparse(node)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            modules = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            for library in (module.partition(".")[0] for module in modules):
                assert library in EVERY_USER_HAS or (node in optional and library != "finds_hf"), ast.unparse(node)


def test_names_are_unique_and_hide_no_library():
    counts = Counter(path.name for path in PACKAGE.rglob("*.py"))
    assert [path.name for path in SHIPPED if counts[path.name] > 1 or path.stem in EVERY_USER_HAS] == []


def test_a_checkpoint_gets_the_pipeline_and_only_checked_files(checkpoint):
    assert {"pipeline_finds.py"} < {path.name for path in checkpoint.glob("*.py")} <= {path.name for path in SHIPPED}
