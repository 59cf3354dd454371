"""A checkpoint's own code, in fresh processes where finds_hf, nltk and peft cannot be imported."""

import json

import pytest


def round_trip(fresh_process, name, card, tokenizer, chats, summaries):
    targets = [*summaries[:3], "Raj will tell sales."]
    found = fresh_process("round_trip", name=name, card=card, targets=targets)
    links = tokenizer(chats[2])["topic_links"]
    assert found["module"].startswith("transformers_modules.")
    assert len(found["card"]) == 2 and all(found["card"])
    assert found["before"] == {"generated": summaries, "piped": summaries, "links": links}
    assert found["after"] == {"generated": targets, "piped": targets, "links": links}


def test_a_pushed_model_runs_its_card_and_survives_fine_tuning(
    hub, finds, fresh_process, adapter, tmp_path, tokenizer, chats, summaries
):
    assert finds("push", "org/my-finds", "--model", adapter)[0] == 0
    files = hub.repos["org/my-finds"].files
    round_trip(fresh_process, "org/my-finds", files["README.md"].decode(), tokenizer, chats, summaries)
    assert {path.name for path in tmp_path.glob("tuned/*.py")} == {name for name in files if name.endswith(".py")}
    assert finds("export", tmp_path / "again", "--model", tmp_path / "tuned")[0] == 0
    card = (tmp_path / "again/README.md").read_text()
    assert "CC BY-NC-SA 4.0" in card and "51.23" not in card


@pytest.mark.slow
def test_an_export_does_so_without_a_network(finds, fresh_process, adapter, tmp_path, tokenizer, chats, summaries):
    assert finds("export", tmp_path / "my-finds", "--model", adapter)[0] == 0
    card = (tmp_path / "my-finds/README.md").read_text()
    round_trip(fresh_process, "my-finds", card, tokenizer, chats, summaries)


@pytest.mark.slow
def test_the_package_works_with_a_checkpoints_tokenizer(fresh_process, exported, tmp_path, summaries):
    found = fresh_process("beside_the_package", with_package=True, name=exported)
    assert found["model is the package's"] and found["loss"] < 0.5
    assert found["summarizer"] == found["piped"] == summaries
    assert fresh_process("summarize", names=[tmp_path / "again"]) == [summaries] * 2


@pytest.mark.slow
@pytest.mark.parametrize("with_package", [False, True])
def test_stock_pushes_leave_repositories_that_load(
    hub, finds, fresh_process, exported, tmp_path, summaries, with_package
):
    assert fresh_process("stock_push", with_package=with_package, name=exported) == 2
    assert fresh_process("summarize", names=["org/pushed", "org/trained"]) == [summaries] * 4
    assert finds("export", tmp_path / "clean", "--model", "org/trained")[0] == 0
    assert json.loads((tmp_path / "clean/config.json").read_text())["use_cache"]
    assert "CC BY-NC-SA 4.0" in (tmp_path / "clean/README.md").read_text()
