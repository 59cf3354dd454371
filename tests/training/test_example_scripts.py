"""Each script in examples/ runs, on the miniature."""

import runpy
from pathlib import Path

import pytest

from finds_hf.hub.adapters import load_model

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def example(monkeypatch, capsys, tmp_path):
    def run(name, *arguments):
        monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
        monkeypatch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", False)
        monkeypatch.setattr("sys.argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_stock_trainer(example, rows, write_rows, bart_dir, tmp_path):
    data = write_rows([*rows, {"dialogue": "", "summary": "a"}, {"dialogue": "A: a\n" * 200, "summary": "a"}])
    assert "11 of 12 dialogues fit" in example("stock_trainer.py", data, tmp_path / "run", "--model", bart_dir)
    model, _ = load_model(tmp_path / "run")
    assert model.scl_head is not None and model.config.use_cache
    assert model.model.encoder.layers[0].self_attn.gates.weight.abs().max() > 0.01


def test_lora(example, data, checkpoint, summaries, tmp_path):
    assert example("lora.py", data, tmp_path / "run", "--model", checkpoint).endswith(summaries[0] + "\n")
    assert (tmp_path / "run" / "finds_adapter.json").is_file()


def test_summarizing(example, checkpoint, summaries):
    assert example("summarize.py", checkpoint).splitlines()[:2] == [summaries[0], f"Nina, Raj: {summaries[3]}"]
