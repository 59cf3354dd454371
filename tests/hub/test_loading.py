"""A model loads whole, or is refused in one line that gives the remedy."""

import io
import json
import shutil
import time

import pytest
import torch
from safetensors.torch import load_file, save_file

from finds_hf import convert_bart
from finds_hf.hub import loading
from finds_hf.hub.adapters import load_model

SHARED = ("generation_config.json", "topic_lexicon.json")
CHECKPOINT_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", *SHARED)
ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors", "finds_adapter.json", *SHARED)
FILES = [*(("checkpoint", file) for file in CHECKPOINT_FILES), *(("adapter", file) for file in ADAPTER_FILES)]
REMEDIES = ("again", "Give a folder", "Save it")


@pytest.fixture
def copy(request, tmp_path):
    return lambda kind: shutil.copytree(request.getfixturevalue(kind), tmp_path / "model")


@pytest.fixture
def refused(refusal, tmp_path, chats):
    (tmp_path / "chat.txt").write_text(chats[0])
    return lambda model: refusal("summarize", tmp_path / "chat.txt", *(["--model", model] if model else []))


def edit(path, change):
    saved = json.loads(path.read_text())
    change(saved)
    path.write_text(json.dumps(saved))


@pytest.mark.parametrize(("kind", "file"), FILES)
def test_a_cut_off_or_missing_file(copy, refused, kind, file):
    path = copy(kind) / file
    whole = path.read_bytes()
    for part in (whole[:-9], b"", None):
        path.unlink() if part is None else path.write_bytes(part)
        message = refused(path.parent)
        assert str(path.parent) in message and any(remedy in message for remedy in REMEDIES), message


@pytest.mark.parametrize(
    ("kind", "file", "change"),
    [
        ("checkpoint", "config.json", lambda saved: saved.update(format_version=2, fusion="new", d_model="wide")),
        ("adapter", "finds_adapter.json", lambda saved: saved["config"].update(format_version=2, new_setting=1)),
        ("checkpoint", "topic_lexicon.json", lambda saved: saved.update(format_version=2, words=None)),
    ],
)
def test_a_newer_format(copy, refused, kind, file, change):
    edit((folder := copy(kind)) / file, change)
    assert "Upgrade finds-hf" in refused(folder)


@pytest.mark.parametrize(
    ("kind", "file", "change", "message"),
    [
        ("checkpoint", "config.json", lambda saved: saved.update(encoder_ffn_dim=48), "of another size"),
        ("checkpoint", "config.json", lambda saved: saved.update(d_model="wide"), "d_model"),
        ("checkpoint", "config.json", lambda saved: saved.update(model_type="t5"), "built on BART"),
        ("adapter", "finds_adapter.json", dict.clear, "no entry 'config'"),
        ("adapter", "adapter_config.json", dict.clear, "no entry"),
        ("adapter", "adapter_config.json", lambda saved: saved.update(base_model_name_or_path="/no/base"), "is gone"),
    ],
)
def test_settings_that_do_not_fit(copy, refused, kind, file, change, message):
    edit((folder := copy(kind)) / file, change)
    assert message in refused(folder)


@pytest.mark.parametrize(
    "added",
    [
        {"data_terms": [{"name": "Calls", "credit": "Us", "license": "MIT"}]},
        {"data_terms": "MIT"},
        {"results": [{"dataset": "Calls", "split": "test", "metrics": {"rouge1": "50", "rouge2": 2, "rougeL": 4}}]},
    ],
)
def test_a_mistake_in_the_record_shows_the_right_form(copy, refusal, tmp_path, added):
    edit((folder := copy("adapter")) / "training_run.json", lambda saved: saved.update(added))
    assert f"bad `{next(iter(added))}`. Write them as [{{" in refusal("export", tmp_path / "out", "--model", folder)


def test_lost_gates_are_not_taken_for_untrained_ones(copy, refused):
    path = copy("checkpoint") / "model.safetensors"
    save_file({key: weight.clone() for key, weight in load_file(path).items() if "gates" not in key}, path)
    assert "2 weights are missing" in refused(path.parent)


def test_an_adapter_for_another_base(copy, refused):
    path = copy("adapter") / "adapter_model.safetensors"
    save_file({key: weight.repeat(2, 2) for key, weight in load_file(path).items()}, path)
    assert "does not fit its base model" in refused(path.parent)


def test_a_name_that_is_no_model(hub, refused, checkpoint, tmp_path, monkeypatch):
    assert "neither a folder nor a model" in refused(tmp_path / "absent")
    assert "neither a folder nor a model" in refused("org/absent")
    assert "is a file" in refused(checkpoint / "model.safetensors")
    monkeypatch.setattr(loading, "DEFAULT_ADAPTER", tmp_path / "absent")
    assert "Install finds-hf again" in refused(None)


def test_no_network_on_the_first_run(copy, refused, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("the user is kept waiting for retries"))
    assert "Connect for the first run" in refused("org/model")
    pinned = {"base_model_name_or_path": "org/base", "revision": "a" * 40}
    edit((folder := copy("adapter")) / "adapter_config.json", lambda saved: saved.update(pinned))
    assert "org/base is not on this machine" in refused(folder)


def test_a_broken_download_is_refused_and_later_finished(hub, checkpoint, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    hub.add("org/model", {path.name: path.read_bytes() for path in checkpoint.iterdir()})
    for dropped in ("model.safetensors", "/"):
        hub.failures[dropped] = 0
        with pytest.raises(ValueError, match="Connect for the first run"):
            load_model("org/model")
    hub.failures.clear()
    assert (loading.locate("org/model") / "model.safetensors").is_file()


def test_a_downloaded_model_needs_no_network(hub, checkpoint):
    repo = hub.add("org/model", {path.name: path.read_bytes() for path in checkpoint.iterdir()})
    folder = loading.locate("org/model")
    hub.failures["/"] = 0
    assert loading.locate("org/model") == loading.locate("org/model", repo.sha) == folder


def test_a_bart_that_has_no_safetensors_converts(hub, bart_dir):
    files = {path.name: path.read_bytes() for path in bart_dir.glob("*.json")}
    weights = load_file(bart_dir / "model.safetensors")
    torch.save(weights, saved := io.BytesIO())
    hub.add("org/bart", files | {"pytorch_model.bin": saved.getvalue()})
    assert convert_bart("org/bart")[0].model.shared.weight.equal(weights["model.shared.weight"])


@pytest.mark.parametrize("kind", ["checkpoint", "adapter"])
@pytest.mark.parametrize(
    "settings", [{"structures": ["ius"]}, {"structures": ["gts", "ius", "inss", "itss"]}, {"fusion": "paper"}]
)
def test_other_structures_start_afresh_and_the_rest_is_kept(request, kind, settings):
    folder = request.getfixturevalue(kind)
    before, after = (load_model(folder, **changed)[0].state_dict() for changed in ({}, settings))
    new = [key for key in after if "gates" in key or "fusion_offset" in key]
    assert len(new) == 2 and not any(after[key].any() for key in new)
    assert all(after[key].equal(before[key]) for key in after.keys() - new)
