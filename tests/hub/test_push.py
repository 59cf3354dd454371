import json
import subprocess
import sys

import pytest
from huggingface_hub import ModelCard, constants

from finds_hf import Summarizer


@pytest.fixture
def train(training_file, adapter, tmp_path):
    options = ["--max-steps", "1", "--batch-size", "4", "--precision", "fp32", "--lora-rank", "2"]
    return ["train", "--data", training_file, "--model", adapter, "--output", tmp_path / "run", *options]


def test_a_push_is_the_export_in_one_private_commit(hub, finds, adapter, exported, chats, summaries):
    status, out, err = finds("push", "my-finds", "--model", adapter)
    assert (status, out) == (0, f"{hub.url}/ada/my-finds\n") and "is private." in err
    repo = hub.repos["ada/my-finds"]
    assert (repo.private, repo.commits) == (True, 1)
    expected = {path.name: path.read_bytes() for path in exported.iterdir()}
    expected["README.md"] = expected["README.md"].replace(b'"my-finds"', b'"ada/my-finds"')
    assert repo.files == expected
    assert Summarizer.from_pretrained("ada/my-finds", exact=True).summarize(chats[0]).text == summaries[0]


def test_public_only_when_asked(hub, finds, checkpoint):
    assert "is public." in finds("push", "org/open", "--model", checkpoint, "--public")[2]
    assert not hub.repos["org/open"].private


@pytest.mark.parametrize("private", [False, True])
def test_a_repository_keeps_its_visibility_and_other_files(hub, finds, checkpoint, private):
    repo = hub.add("org/old", {"notes.md": b"mine", "adapter_config.json": b"{}"}, private)
    assert "as it was before" in finds("push", "org/old", "--model", checkpoint, *["--public"] * private)[2]
    assert repo.private == private and repo.files["notes.md"] == b"mine"
    assert "adapter_config.json" not in repo.files


@pytest.mark.parametrize(
    ("repo", "token", "message"),
    [
        ("org/a/b", "hf_write", "OWNER/NAME"),
        ("my model", "hf_write", "OWNER/NAME"),
        ("", "hf_write", "OWNER/NAME"),
        ("other/model", "hf_write", "Choose from ada, org"),
        ("org/model", "", "not logged in"),
        ("org/model", "hf_expired", "hf auth login"),
        ("org/model", "hf_read", "may only read"),
    ],
)
def test_a_bad_destination_is_refused_before_any_work(hub, refusal, train, tmp_path, monkeypatch, repo, token, message):
    monkeypatch.setenv("HF_TOKEN", token)
    assert message in refusal("push", repo, "--model", tmp_path)
    assert message in refusal(*train, "--push-to-hub", repo)
    assert not hub.repos and not (tmp_path / "run").exists()


def test_a_bad_model_creates_no_repository(hub, refusal, tmp_path):
    (tmp_path / "config.json").write_text("{")
    assert "damaged" in refusal("push", "org/model", "--model", tmp_path)
    assert not hub.repos


def test_no_network(refusal, checkpoint, monkeypatch):
    assert "cannot be reached" in refusal("push", "org/model", "--model", checkpoint)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in refusal("push", "org/model", "--model", checkpoint)


def test_training_pushes_with_the_terms_but_not_the_scores_of_its_start(hub, finds, train, tmp_path):
    assert finds(*train, "--push-to-hub", "org/tuned")[0] == 0
    repo = hub.repos["org/tuned"]
    card, record = ModelCard(repo.files["README.md"].decode()), json.loads(repo.files["training_run.json"])
    assert repo.private and "CC BY-NC-SA 4.0" in card.text and "| 2 | chats.jsonl (4) |" in card.text
    assert card.data.eval_results is None and "results" not in record
    assert [each["name"] for each in record["data_terms"]] == ["ChatSum"]


def test_a_failed_push_loses_no_training(hub, finds, train, tmp_path):
    hub.failures["/commit/"] = 403
    status, _, err = finds(*train, "--push-to-hub", "org/tuned")
    assert status == 1 and "403 Not now" in err and f"safe in {tmp_path / 'run'}" in err
    hub.failures.clear()
    assert finds("push", "org/tuned", "--model", tmp_path / "run")[0] == 0
    assert "model.safetensors" in hub.repos["org/tuned"].files


def test_public_alone_is_a_mistake(refusal, train):
    assert "--push-to-hub" in refusal(*train, "--public")


@pytest.mark.slow
def test_only_the_first_process_pushes(hub, train, tmp_path):
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    command = [sys.executable, *launch, "--local-addr=127.0.0.1", "-m", "finds_hf", *train, "--push-to-hub", "org/two"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert hub.repos["org/two"].commits == done.stderr.count("Published.") == 1


@pytest.mark.parametrize(("status", "cause"), [(403, "that the Hub will give"), (503, "cannot be reached")])
def test_a_refusal_is_told_from_an_outage(hub, status, cause):
    hub.failures["org/model"] = status
    with pytest.raises(ValueError, match=cause):
        Summarizer.from_pretrained("org/model")
