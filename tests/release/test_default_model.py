"""The real default model, and the package as users install it."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from finds_hf.hub.loading import DEFAULT_ADAPTER

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def shows_the_outcome(summary):
    return "Saturday" in summary and "climbing" in summary


def test_the_adapter_is_small_pinned_and_states_its_terms():
    assert sum(path.stat().st_size for path in DEFAULT_ADAPTER.iterdir()) < 15e6
    assert re.fullmatch("[0-9a-f]{40}", json.loads((DEFAULT_ADAPTER / "adapter_config.json").read_text())["revision"])
    record = json.loads((DEFAULT_ADAPTER / "training_run.json").read_text())
    assert all("NC" in terms["licence"] for terms in record["data_terms"])


def test_the_documents_give_the_recorded_scores():
    results = json.loads((DEFAULT_ADAPTER / "training_run.json").read_text())["results"]
    assert results
    for result in results:
        scores = " / ".join(f"{score:.2f}" for score in result["metrics"].values())
        assert scores in (ROOT / "docs" / "default-model.md").read_text(encoding="utf-8")
        assert scores.replace("/", "|") in (ROOT / "model_card.md").read_text(encoding="utf-8")
    assert (ROOT / "examples" / "chat.txt").read_text() in README


@pytest.mark.download
def test_the_readmes_python_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    (block,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    exec(block, {})
    assert shows_the_outcome(capsys.readouterr().out)


@pytest.mark.download
def test_labels_come_back_as_written():
    from finds_hf import Summarizer

    chat = (ROOT / "examples" / "chat.txt").read_text().replace("Maya", "+44 7700 900123")
    summary = Summarizer.from_pretrained().summarize(chat).text
    assert "+44 7700 900123" in summary and shows_the_outcome(summary)


@pytest.mark.download
def test_a_wheel_works_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "runs", "build", "*.egg-info", "__pycache__"))
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl")], check=True)
    shutil.rmtree(source)

    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output([sys.executable, *command], cwd=tmp_path, env=environment, text=True)

    assert run("-c", "import finds_hf; print(finds_hf.__file__)").startswith(str(site))
    assert shows_the_outcome(
        run(site / "bin" / "finds", "summarize", ROOT / "examples" / "chat.txt", "--report", "r.html")
    )
    assert "climbing gym" in (tmp_path / "r.html").read_text(encoding="utf-8")
    package = ROOT / "src" / "finds_hf"
    wanted = {p.relative_to(package) for p in package.rglob("*") if p.is_file() and "__pycache__" not in p.parts}
    assert not [path for path in wanted if not (site / "finds_hf" / path).is_file()]
