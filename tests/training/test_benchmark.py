import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "training.py"


@pytest.mark.slow
def test_every_arm_trains_on_the_same_generated_rows(write_rows, tmp_path):
    benchmark = runpy.run_path(str(SCRIPT))
    rows = benchmark["generated_rows"](32)
    benchmark["write_random_bart"](tmp_path, rows, width=16, layers=1)
    arguments = ("--data", write_rows(rows), "--model", tmp_path, "--precision", "bf16", "--json")
    result = subprocess.run([sys.executable, SCRIPT, *arguments], capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    found = {arm: (each["precision"], len(each["step_seconds"])) for arm, each in json.loads(result.stdout).items()}
    assert found == {"stock": ("fp32", 4), "matched": ("bf16", 2), "plain": ("bf16", 2), "gated": ("bf16", 2)}
