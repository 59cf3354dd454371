import json
import runpy
from pathlib import Path

import pytest

study = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "study.py"))


def test_gains_are_paired_over_the_seeds_that_both_arms_have():
    def run(*scores):
        return dict.fromkeys(study["MEASURES"], scores)

    results = {("plain", 0): run(1, 9), ("plain", 1): run(3, 5), ("gated", 0): run(2, 10), ("gated", 1): run(6, 8)}
    rows = study["tables"](results | {("paper", 0): run(0, 8), ("no-gts", 0): run(4, 12)}).splitlines()
    assert [row.split(" | ")[:4] for row in rows[-3:]] == [
        ["| Gated", "Plain BART", "2", "+2.000 [+2.000, +2.000]"],
        ["| The paper's fusion", "Plain BART", "1", "-1.000 [-1.000, -1.000]"],
        ["| less GTS", "The paper's fusion", "1", "+4.000 [+4.000, +4.000]"],
    ]


@pytest.mark.slow
def test_every_arm_trains_what_it_names_and_a_rerun_keeps_it(bart_dir, tokenizer, chats, summaries, tmp_path):
    rows = [json.dumps({"dialogue": chat, "summary": summary}) for chat, summary in zip(chats, summaries, strict=True)]
    (tmp_path / "train.jsonl").write_text("\n".join(rows[2:]))
    (tmp_path / "eval.jsonl").write_text("\n".join(rows[:2]))
    tokenizer.lexicon.save(tmp_path / "lexicon.json")
    paths = {"data": "train.jsonl", "eval-data": "eval.jsonl", "lexicon": "lexicon.json", "output": "out"}
    argv = [f"--{key}={tmp_path / name}" for key, name in paths.items()] + [f"--model={bart_dir}", "--rows=2"]
    study["main"]([*argv, "--seeds=1"])

    out = tmp_path / "out"
    stages = {
        name: json.loads((out / f"{name}-0/training_run.json").read_text())["stages"][0] for name in study["ARMS"]
    }
    assert stages["plain"]["settings"]["structures"] == []
    assert stages["no-gts"]["settings"]["structures"] == ["ius", "inss", "itss"]
    assert [name for name, stage in stages.items() if stage["settings"]["scl_weight"]] == ["scl"]
    assert [name for name, stage in stages.items() if stage["lexicon"] != "tests"] == ["embeddings"]

    written = {path: path.stat().st_mtime_ns for path in [*out.glob("*/*.safetensors"), *out.glob("*/scores.json")]}
    study["main"]([*argv, "--seeds=2"])
    assert written == {path: path.stat().st_mtime_ns for path in written}
    assert "| Gated | Plain BART | 2 |" in (out / "table.md").read_text()
    assert (out / "breakdowns.png").is_file()
