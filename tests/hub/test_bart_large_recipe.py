import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

RECIPE = Path(__file__).parents[2] / "recipes" / "bart-large" / "train.sh"


@pytest.mark.slow
def test_one_command_builds_the_lexicon_trains_and_publishes(hub, bart_dir, training_file, tmp_path):
    rows = training_file.read_text().splitlines()
    for split, own in {"train": rows, "validation": rows[2:3], "test": rows[3:]}.items():
        (tmp_path / f"{split}.jsonl").write_text("\n".join(own))
    edges = [f"/a/\t/r/RelatedTo\t/c/en/{word}\t/c/en/telephone\t{{}}\n" for word in ("number", "call")]
    (tmp_path / "dump.csv").write_text("".join(edges))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["sh", RECIPE, tmp_path, "org/finds-bart-large", "--model", bart_dir, "--max-steps", "2"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": path, "CONCEPTNET": "dump.csv"}, check=True)

    published = hub.repos["org/finds-bart-large"]
    (stage,) = json.loads(published.files["training_run.json"])["stages"]
    assert published.private and "model.safetensors" in published.files
    assert (stage["steps"], stage["data"][0]["held_out"]) == (2, 2)
    assert b"ConceptNet" in published.files["README.md"]
