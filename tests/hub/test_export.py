import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from finds_hf import FinDSTokenizer, Summarizer
from finds_hf.hub import loading
from finds_hf.hub.adapters import load_base, load_model

DATA_FILES = {
    *("README.md", "config.json", "generation_config.json", "model.safetensors", "training_run.json"),
    *("tokenizer.json", "tokenizer_config.json", "topic_lexicon.json"),
}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_adapter_is_merged_as_peft_runs_it(adapter, exported, model, tokenizer, chats, summaries):
    from peft import PeftModel

    batch = tokenizer(chats, text_target=summaries, padding=True, return_tensors="pt")
    expected = PeftModel.from_pretrained(load_base(adapter)[0], adapter).eval()(**batch).logits
    torch.testing.assert_close(load_model(exported)[0](**batch).logits, expected, atol=1e-4, rtol=1e-4)
    assert not torch.allclose(model(**batch).logits, expected, atol=1e-2)


def test_weights_keep_barts_names(exported, bart_dir):
    ours, barts = (load_file(folder / "model.safetensors").keys() for folder in (exported, bart_dir))
    assert barts <= ours
    assert ours - barts == {f"model.encoder.layers.{layer}.self_attn.gates.weight" for layer in (0, 1)}
    assert json.loads((exported / "config.json").read_text())["format_version"] == 1


@pytest.mark.parametrize("source", ["adapter", "exported", "bart_dir"])
def test_no_path_training_text_or_stray_file_goes_in(finds, request, source, tmp_path, tmp_path_factory, chats):
    folder = shutil.copytree(request.getfixturevalue(source), tmp_path / "source")
    torch.save({}, folder / "training_args.bin")
    (folder / "notes.json").write_text(json.dumps(chats))
    assert finds("export", tmp_path / "out", "--model", folder)[:2] == (0, "")
    files = contents(tmp_path / "out")
    expected = DATA_FILES - ({"training_run.json"} if source == "bart_dir" else set())
    assert {name for name in files if not name.endswith(".py")} == expected
    private = [tmp_path_factory.getbasetemp().name, str(Path(loading.__file__).parents[1]), chats[1].splitlines()[1]]
    assert [(name, text) for name in files for text in private if text.encode() in files[name]] == []
    assert b"name_or_path" not in files["config.json"] + files["tokenizer_config.json"]
    assert len({path.stat().st_mode for path in (tmp_path / "out").iterdir()}) == 1


def test_the_default_model_is_exported_unless_another_is_named(finds, adapter, exported, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "DEFAULT_ADAPTER", adapter)
    assert finds("export", tmp_path / "new" / exported.name)[0] == 0
    assert contents(tmp_path / "new" / exported.name) == contents(exported)


def test_an_adapter_without_a_record_still_credits_its_base(hub, finds, adapter, checkpoint, tmp_path):
    base = {"base_model_name_or_path": "org/base", "revision": hub.add("org/base", contents(checkpoint)).sha}
    folder = shutil.copytree(adapter, tmp_path / "adapter", ignore=shutil.ignore_patterns("training_run.json"))
    config = folder / "adapter_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | base))
    assert finds("export", tmp_path / "out", "--model", folder)[0] == 0
    assert "base_model: org/base" in (tmp_path / "out/README.md").read_text()


def test_an_empty_working_directory_is_filled(finds, checkpoint, tmp_path, monkeypatch, chats, summaries):
    monkeypatch.chdir(tmp_path)
    assert finds("export", ".", "--model", checkpoint)[0] == 0
    assert Summarizer.from_pretrained(".", exact=True).summarize(chats[0]).text == summaries[0]


@pytest.mark.parametrize("flags", [[], ["--overwrite"]])
def test_a_users_files_are_never_written_over(refusal, checkpoint, tmp_path, flags):
    (tmp_path / "README.md").write_text("mine")
    assert "other files" in refusal("export", tmp_path, "--model", checkpoint, *flags)
    assert "is a file" in refusal("export", tmp_path / "README.md", "--model", checkpoint, *flags)
    assert contents(tmp_path) == {"README.md": b"mine"}


def test_a_checkpoint_is_replaced_only_when_asked(finds, refusal, exported, checkpoint, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "model")
    (folder / "notes.txt").write_text("mine")
    before = contents(folder)
    assert "--overwrite" in refusal("export", folder, "--model", checkpoint)
    assert contents(folder) == before
    for source in (checkpoint, folder):
        assert finds("export", folder, "--model", source, "--overwrite")[0] == 0
        after = contents(folder)
        assert after.keys() == before.keys() - {"training_run.json"}
        assert after["model.safetensors"] == (checkpoint / "model.safetensors").read_bytes()


def test_a_failed_export_changes_nothing(refusal, exported, checkpoint, tmp_path, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    folder = shutil.copytree(exported, tmp_path / "old")
    monkeypatch.setattr(FinDSTokenizer, "save_pretrained", fill_the_disk)
    for target in (folder, tmp_path / "new"):
        assert "No space" in refusal("export", target, "--model", checkpoint, "--overwrite")
    assert list(tmp_path.iterdir()) == [folder]
    assert contents(folder) == contents(exported)


def test_a_mixture_of_two_models_never_loads(finds, exported, checkpoint, tmp_path, monkeypatch):
    folder = shutil.copytree(exported, tmp_path / "model")
    replace, loadable = Path.replace, []

    def watched(path, target):
        loadable.append((folder / "config.json").exists())
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", watched)
    assert finds("export", folder, "--model", checkpoint, "--overwrite")[0] == 0
    assert len(loadable) == len(contents(folder)) and not any(loadable)
