"""`finds train` in one process."""

import json
import shutil

import pytest
import torch

from finds_hf import Summarizer
from finds_hf.cli import main
from finds_hf.hub.adapters import load_model
from finds_hf.training import run_folder

ADAPTER_FILES = {"README.md", "adapter_config.json", "adapter_model.safetensors", "finds_adapter.json"}
ADAPTER_FILES |= {"generation_config.json", "topic_lexicon.json", "training_plan.json", "training_run.json"}
STILL = ("--learning-rate", 1e-12, "--gate-learning-rate", 0, "--max-steps", 1)


def logits(folder, chats):
    model, tokenizer = load_model(folder)
    return model.eval()(**tokenizer(chats, text_target=chats, padding=True, return_tensors="pt")).logits


def script_scores(monkeypatch, scores):
    """The ROUGE-1 of each evaluation, since a miniature's own is a matter of luck."""
    scores = iter(scores)
    monkeypatch.setattr("finds_hf.evaluation.metric.rouge_for_trainer", lambda _: lambda _: {"rouge1": next(scores)})


def die_at(monkeypatch, owner, name, call=1):
    real, calls = getattr(owner, name), iter(range(1, 999))

    def dying(*args, **kwargs):
        if next(calls) == call:
            raise KeyboardInterrupt
        return real(*args, **kwargs)

    monkeypatch.setattr(owner, name, dying)


def test_full_training_learns_and_writes_nothing_to_stdout(finds_train, stage, weights, chats, capsys, tmp_path):
    folder = finds_train("full", "--learning-rate", 3e-3, "--epochs", 4, "--save-steps", 6)
    out, err = capsys.readouterr()
    assert out == "" and all(line.startswith("finds: ") for line in err.splitlines()) and "Step 12 of 12: loss" in err
    first, last = stage(folder)["losses"]
    assert last["loss"] < first["loss"] and set(last) == {"loss", "step"}
    assert weights(folder)["model.encoder.layers.0.self_attn.gates.weight"].abs().max() > 0.01
    assert not [path for path in folder.iterdir() if path.is_dir() or path.suffix in (".bin", ".pt", ".pth")]
    assert json.loads((folder / "config.json").read_text())["use_cache"]
    assert str(tmp_path.parent) not in (folder / "training_run.json").read_text()
    assert Summarizer.from_pretrained(folder).summarize(chats[0]).speakers == ["Amanda", "Jerry"]


def test_one_step_is_not_spent_warming_up(finds_train, bart_dir, weights):
    name = "model.decoder.layers.0.fc1.weight"
    assert not torch.equal(weights(finds_train("one", "--max-steps", 1))[name], weights(bart_dir)[name])


@pytest.mark.parametrize("lora", [0, 2])
def test_accumulation_and_checkpointing_change_nothing(finds_train, assert_same_run, stage, lora):
    options = ("--lora-rank", lora, "--scl-weight", 0.5, "--label-smoothing", 0.1, "--frozen-layers", lora // 2)
    whole = finds_train("whole", *options)
    assert_same_run(whole, finds_train("parts", *options, "--micro-batch-size", 1, "--activation-checkpointing"), 1e-5)
    (log,) = stage(whole)["losses"]
    assert log["scl_loss"] > 0 and log["loss"] == pytest.approx(log["generation_loss"] + 0.5 * log["scl_loss"])


@pytest.mark.parametrize("lora", [0, 2])
def test_bf16_trains_and_evaluates(finds_train, stage, weights, checkpoint, eval_data, lora):
    options = ("--lora-rank", lora, "--scl-weight", 0.1, "--eval-data", eval_data, "--max-steps", 1)
    exact, half = (finds_train(kind, *options, "--precision", kind, model=checkpoint) for kind in ("fp32", "bf16"))
    losses = [stage(folder)["losses"][0]["loss"] for folder in (exact, half)]
    assert losses[0] != losses[1] and losses[0] == pytest.approx(losses[1], rel=0.1)
    assert {weight.dtype for weight in weights(half).values()} == {torch.float32}
    assert stage(half)["evaluation"]["scores"]["rouge1"] > 50 and stage(half)["settings"]["precision"] == "bf16"


def test_precision_beats_the_launchers(finds_train, assert_same_run, monkeypatch):
    plain = finds_train("plain", "--max-steps", 1)
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "bf16")
    assert_same_run(plain, finds_train("launched", "--max-steps", 1))


def test_frozen_layers_stay(finds_train, bart_dir, weights):
    before, after = weights(bart_dir), weights(finds_train("frozen", "--frozen-layers", 1, "--max-steps", 1))
    moved = {name for name in before if not torch.equal(before[name], after[name])}
    assert "model.encoder.layers.1.fc1.weight" in moved
    assert not [name for name in moved if "encoder.layers.0" in name or "shared" in name or "encoder.embed" in name]


# Adapters and stages.


def test_lora_on_a_finds_checkpoint(finds_train, checkpoint, chats, recwarn, monkeypatch):
    monkeypatch.chdir(checkpoint.parent)
    adapter = finds_train("adapter", "--lora-rank", 2, *STILL, model=checkpoint.name)
    monkeypatch.chdir(adapter)
    assert {path.name for path in adapter.iterdir()} == ADAPTER_FILES
    assert not [warning for warning in recwarn if "peft" in warning.filename]
    torch.testing.assert_close(logits(adapter, chats), logits(checkpoint, chats))


def test_a_hub_base_is_pinned_and_not_looked_up_again(finds_train, bart_dir, tmp_path, monkeypatch, recwarn):
    snapshot = shutil.copytree(bart_dir, tmp_path / ("a" * 40))
    asked = []
    monkeypatch.setattr(
        "finds_hf.hub.loading.snapshot_download", lambda name, revision, **_: asked.append(revision) or snapshot
    )
    monkeypatch.setattr("peft.utils.save_and_load.check_file_exists_on_hf_hub", lambda *_: pytest.fail("looked up"))
    adapter = finds_train("adapter", "--lora-rank", 2, "--revision", "v2", "--save-steps", 1, model="org/bart")
    config = json.loads((adapter / "adapter_config.json").read_text())
    assert (config["base_model_name_or_path"], config["revision"], asked) == ("org/bart", "a" * 40, ["v2"])


def test_stages_go_on_from_the_adapter_and_the_place(finds_train, chats, weights, monkeypatch):
    first = finds_train("first", "--lora-rank", 2, "--rows", 7, "--frozen-layers", 1, "--learning-rate", 1e-2)
    monkeypatch.setattr("finds_hf.hub.loading.DEFAULT_ADAPTER", first)
    scored = json.loads((first / "training_run.json").read_text()) | {"results": []}
    (first / "training_run.json").write_text(json.dumps(scored))
    second = finds_train("second", "--rows", 6, *STILL, model=None)
    torch.testing.assert_close(weights(second), weights(first))
    record = json.loads((second / "training_run.json").read_text())
    assert [(s["data"][0]["start"], s["data"][0]["taken"]) for s in record["stages"]] == [(0, 7), (7, 6)]
    assert list(record["places"].values()) == [13] and record["stages"][1]["settings"]["lora_rank"] == 2
    assert "results" not in record
    third = finds_train("third", "--max-steps", 1, model=second)
    assert all(not torch.equal(weight, weights(second)[name]) for name, weight in weights(third).items())
    merged = finds_train("merged", "--lora-rank", 0, *STILL, model=second)
    assert (merged / "model.safetensors").is_file()
    torch.testing.assert_close(logits(merged, chats), logits(first, chats))


def test_a_place_outlasts_an_edit_that_leaves_the_shuffle_alone(finds_train, stage, rows, write_rows):
    first = finds_train("first", "--rows", 3)
    edited = write_rows([rows[0] | {"summary": "Cookies."}, *rows[1:]])
    for name, data, place in (("edited", edited, 3), ("shorter", write_rows(rows[1:]), 0)):
        assert stage(finds_train(name, "--data", data, "--rows", 1, model=first))["data"][0]["start"] == place


def test_scl_and_smoothing_can_change_between_stages(finds_train, weights, stage):
    plain = finds_train("plain", "--lora-rank", 2, "--max-steps", 1)
    on = finds_train("on", "--scl-weight", 0.1, "--label-smoothing", 0.1, "--max-steps", 1, model=plain)
    assert any("scl_head" in name for name in weights(on)) and load_model(on)[0].scl_head is not None
    for rank in (0, 2):
        off = finds_train(f"off-{rank}", "--scl-weight", 0, "--lora-rank", rank, "--max-steps", 1, model=on)
        assert not any("scl_head" in name for name in weights(off)) and load_model(off)[0].scl_head is None
        assert stage(off)["settings"]["label_smoothing"] == 0


def test_only_an_adapter_must_keep_its_shape(finds_train, refusal, checkpoint, chats):
    adapter = finds_train("adapter", "--lora-rank", 2, "--max-steps", 1)
    assert "has rank 2" in refusal("x", "--lora-rank", 4, model=adapter)
    assert "start from a BART" in refusal("x", "--structures", "ius", model=adapter)
    assert "start from a BART" in refusal("x", "--fusion", "paper", model=adapter)
    for rank, model in ((0, adapter), (2, checkpoint)):
        ablated = finds_train(f"ius-{rank}", "--structures", "ius", "--lora-rank", rank, "--max-steps", 1, model=model)
        assert load_model(ablated)[0].config.structures == ["ius"]
    reordered = finds_train("reordered", "--structures", "itss", "inss", "gts", "ius", *STILL, model=checkpoint)
    torch.testing.assert_close(logits(reordered, chats), logits(checkpoint, chats))


@pytest.mark.parametrize("lora", [0, 2])
def test_the_paper_preset(finds_train, stage, lora):
    folder = finds_train("paper", "--preset", "paper", "--lora-rank", lora)
    assert stage(folder)["settings"].items() >= {"fusion": "paper", "learning_rate": 3e-5, "truncate": True}.items()
    assert load_model(folder)[0].model.encoder.layers[0].self_attn.fusion_offset.weight.any()


def test_no_structures_is_plain_bart(finds_train, weights, bart_dir):
    assert weights(finds_train("plain", "--max-steps", 1, "--structures")).keys() == weights(bart_dir).keys()


# Evaluation.


def test_evaluation_writes_whole_summaries(finds_train, stage, checkpoint, chats, summaries, write_rows, tokenizer):
    assert max(len(ids) for ids in tokenizer(text_target=summaries)["input_ids"]) > 12
    short = shutil.copytree(checkpoint, write_rows([]).parent / "short")
    settings = json.loads((short / "generation_config.json").read_text())
    (short / "generation_config.json").write_text(json.dumps(settings | {"max_length": 8}))
    held_out = write_rows([{"dialogue": chat, "summary": text} for chat, text in zip(chats, summaries, strict=True)])
    folder = finds_train("run", "--eval-data", held_out, *STILL, model=short)  # Shorter than --save-steps, too.
    evaluation = stage(folder)["evaluation"]
    assert (evaluation["scores"]["rouge1"], evaluation["best_step"], evaluation["usable"]) == (100, 1, 4)
    saved = json.loads((folder / "generation_config.json").read_text())
    assert saved.keys() == settings.keys() and saved["max_length"] > 12


@pytest.mark.parametrize(("lora", "scores", "best"), [(0, [9, 5], 2), (2, [9, 5], 2), (0, [5, 9], 3)])
def test_the_best_checkpoint_is_kept(
    finds_train, stage, weights, checkpoint, eval_data, monkeypatch, lora, scores, best
):
    script_scores(monkeypatch, scores)
    options = ("--lora-rank", lora, "--schedule", "constant", "--save-steps", 2)
    folder = finds_train("run", *options, "--eval-data", eval_data, model=checkpoint)
    evaluation = stage(folder)["evaluation"]
    assert [each["step"] for each in evaluation["history"]] == [2, 3]
    assert (evaluation["best_step"], evaluation["scores"]["rouge1"]) == (best, 9)
    stopped_there = finds_train("there", *options, "--max-steps", best, model=checkpoint)
    torch.testing.assert_close(weights(folder), weights(stopped_there), atol=0, rtol=0)


def test_early_stopping_survives_interruptions(
    command, finds_train, stage, checkpoint, eval_data, tmp_path, monkeypatch
):
    options = ("--eval-data", eval_data, "--epochs", 9, "--save-steps", 1, "--patience", 2)
    script_scores(monkeypatch, [1, 5, 5, 4, 4])  # The first 4 is lost with the step that was being saved.
    die_at(monkeypatch, run_folder.WholeCheckpoints, "on_save", call=4)
    die_at(monkeypatch, run_folder, "finish")
    for _ in range(2):
        assert main(command(tmp_path / "run", *options, model=checkpoint)) == 130
    (tmp_path / "run").rename(tmp_path / "moved")
    stopped = stage(finds_train("moved", *options, model=checkpoint))
    assert (stopped["steps"], stopped["evaluation"]["best_step"]) == (4, 2)


# The output folder.


@pytest.mark.parametrize(("lora", "where"), [(0, "on_save"), (2, "on_save"), (0, "finish")])
def test_a_resumed_run_is_the_unbroken_one(command, finds_train, assert_same_run, tmp_path, monkeypatch, lora, where):
    options = ("--lora-rank", lora, "--max-steps", 7, "--save-steps", 2, "--dropout", 0.1, "--scl-weight", 0.1)
    unbroken = finds_train("unbroken", *options)
    die_at(monkeypatch, *((run_folder, where) if where == "finish" else (run_folder.WholeCheckpoints, where, 3)))
    assert main(command(tmp_path / "broken", *options)) == 130
    assert_same_run(unbroken, finds_train("broken", *options))


def test_a_folder_in_use_is_left_alone(finds_train, refusal, tmp_path, weights):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "my_adapter_notes.json").write_text("{}")
    assert "is not empty" in refusal("mine") and "is a file" in refusal("mine/my_adapter_notes.json")
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["my_adapter_notes.json"]
    folder = finds_train("mine", "--overwrite", "--lora-rank", 2)
    written = (folder / "adapter_model.safetensors").stat().st_mtime_ns
    assert "differs in lora-rank, learning-rate" in refusal("mine")
    assert "differs in rows, training data" in refusal("mine", "--lora-rank", 2, "--rows", 3)
    assert "No column" in refusal("mine", "--overwrite", "--summary-column", "gist")
    finds_train("mine", "--lora-rank", 2)
    assert (folder / "adapter_model.safetensors").stat().st_mtime_ns == written
    finds_train("mine", "--overwrite")
    assert not (folder / "adapter_config.json").exists() and (folder / "my_adapter_notes.json").exists()


def test_neither_the_model_nor_its_base_is_written_over(finds_train, refusal, bart_dir, tmp_path):
    base = shutil.copytree(bart_dir, tmp_path / "base")
    adapter = finds_train("adapter", "--lora-rank", 2, "--max-steps", 1, model=base)
    for output, model in (("base", base), ("base", adapter), ("adapter", adapter), (".", base)):
        assert "would write over it" in refusal(output, "--overwrite", model=model)


def test_two_runs_do_not_share_a_folder(refusal, tmp_path):
    from finds_hf.locks import sole_writer

    with sole_writer(tmp_path / "run"):
        assert "Another run is writing" in refusal("run")


# Rows and bad input.


@pytest.mark.parametrize("truncate", [False, True])
def test_every_row_is_accounted_for(finds_train, stage, rows, write_rows, capsys, truncate):
    odd = [{"dialogue": " ", "summary": "a"}, {"dialogue": "A: hi"}, {"dialogue": "A: hi\n" * 200, "summary": "Hi."}]
    recurring = write_rows([{"dialogue": rows[0]["dialogue"].upper().replace(": ", ":  ")}])
    options = ("--data", write_rows(rows + odd), "--exclude", recurring, "--eval-data", write_rows(rows[1:3]))
    folder = finds_train("run", *options, "--eval-rows", 1, "--max-steps", 4, *["--truncate"] * truncate)
    long = {"truncated": 1, "usable": 9, "taken": 9} if truncate else {"too_long": 1, "usable": 8, "taken": 8}
    assert stage(folder)["data"] == [
        {"name": "rows.jsonl", "on_hub": False, "start": 0, "empty": 2, "held_out": 3} | long
    ]
    assert "of 14 rows are usable; 2 left out as empty; 3 left out as also in the held-out" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--data", "missing.jsonl"], "missing.jsonl: No such file"),
        (["--dialogue-column", "talk"], "the columns are 'dialogue'"),
        (["--rows", 0], "takes no rows"),
        (["--max-length", 3], "0 of 11 rows are usable"),
        (["--frozen-layers", 3], "has 2 layers"),
        (["--structures", "topic"], "Choose from ius"),
        (["--lexicon", "missing.json"], "no lexicon at missing.json"),
        (["--revision", "main"], "--revision picks"),
        (["--learning-rate", 1e30], "diverged"),
    ],
)
def test_bad_input_is_one_line_and_leaves_no_model(refusal, tmp_path, options, message):
    assert message in refusal("run", *options)
    assert {path.name for path in tmp_path.glob("run/*")} <= {"training_plan.json"}
