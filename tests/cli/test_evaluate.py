import json
import subprocess
import sys
from pathlib import Path

import pytest

from finds_hf.cli import main

ROWS = [
    {"id": "a", "dialogue": "Ann: Cake?\nBob: Yes", "summary": "Ann brings a cake."},
    {"id": "b", "dialogue": "Ann: Late\nBob: OK\n" * 3, "summary": "Ann is very late."},
    {"id": "c", "dialogue": "\n".join(f"{name}: Hi" for name in "ABCDEF"), "summary": "They all say hello."},
]


def write_rows(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows("data.jsonl", ROWS)
    Path("poor.txt").write_text("Ann wants some pie.\nAnn is not here.\n\n")  # ROUGE-1 of 25, 50 and 0.
    Path("good.txt").write_text("Ann brings a pie.\nAnn is very late.\nThey all go home.\n")  # 75, 100 and 50.


@pytest.fixture
def evaluate(capsys):
    def run(*arguments, status=0):
        capsys.readouterr()
        assert main(["evaluate", "--data", "data.jsonl", *map(str, arguments)]) == status
        return capsys.readouterr()

    return run


def test_json_compares_systems_and_breaks_scores_down(evaluate):
    arguments = "--predictions", "poor.txt", "--predictions", "good.txt", "--json"
    output = evaluate(*arguments)
    assert evaluate(*arguments) == output
    assert "Empty summaries from poor, which score 0: 1." in output.err
    report = json.loads(output.out)
    assert list(report["signatures"]) == ["rouge_score", "pltrdy-1.0.0", "pltrdy-1.0.1"]
    poor, good = (system["rouge"]["rouge_score"]["rouge1"] for system in report["systems"])
    assert (poor["f"]["mean"], good["recall"]["mean"], good["difference"]["mean"]) == (25, 75, 50)
    assert "difference" not in poor

    def groups(count):
        return [(g["group"], g["examples"], [s["mean"] for s in g["scores"]]) for g in report["breakdown"][count]]

    assert groups("speakers") == [("2", 2, [37.5, 87.5]), ("5+", 1, [0, 50])]
    assert groups("turns") == [("1-5", 1, [25, 75]), ("6-10", 2, [25, 75])]


def test_tables_and_plot_keep_a_systems_name_as_text(evaluate):
    name = Path("good.txt").rename("_$x^$.txt")
    output = evaluate("--predictions", "poor.txt", "--predictions", name, "--plot", "plots/by.svg").out
    assert "ROUGE-1 _$x^$ 75.00 [50.00, 100.00] 75.00 75.00 +50.00" in " ".join(output.split())
    drawing = Path("plots/by.svg").read_text()
    assert all(text in drawing for text in ("_$x^$", "poor", "Number of speakers", "Number of turns", "6-10"))


def test_references_alone_are_enough_and_sign_the_same(evaluate):
    arguments = "--predictions", "good.txt", "--json", "--protocol", "pltrdy-1.0.0"
    whole = json.loads(evaluate(*arguments).out)
    write_rows("data.jsonl", [{"summary": row["summary"]} for row in ROWS])
    assert json.loads(evaluate(*arguments).out) == {key: whole[key] for key in whole if key != "breakdown"}
    assert json.loads(evaluate(*arguments, "--limit", 2).out)["signatures"] != whole["signatures"]


def test_systems_with_one_name_stay_apart(evaluate):
    Path("other").mkdir()
    paths = "good.txt", Path("poor.txt").rename("other/good.txt"), "good.txt"
    report = json.loads(evaluate(*(f"--predictions={path}" for path in paths), "--json").out)
    assert [system["name"] for system in report["systems"]] == ["good.txt", "other/good.txt", "good.txt (2)"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Nothing to score"),
        ("--predictions missing.txt", "missing.txt: No such file"),
        ("--predictions good.txt --attribution", "need a model"),
        ("--predictions good.txt --plot by.doc", ".png"),
        ("--predictions good.txt --plot good.txt/by.png", "good.txt is a file"),
        ("--model data --save-predictions .", "data.jsonl exists"),
        ("--model . --predictions good.txt", "holds no model"),
    ],
)
def test_bad_input_is_one_line(evaluate, arguments, message):
    output = evaluate(*arguments.split(), status=1)
    assert message in output.err
    assert (output.out, output.err.count("\n")) == ("", 1)


def test_scoring_a_file_does_not_load_torch():
    script = "import sys; from finds_hf.cli import main; sys.exit(main() or 'torch' in sys.modules)"
    arguments = "evaluate", "--data", "data.jsonl", "--predictions", "good.txt"
    assert subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True).returncode == 0


def test_a_model_scores_as_its_saved_summaries_do_and_knows_who_said_it(evaluate, checkpoint, chats, summaries):
    write_rows("data.jsonl", [{"dialogue": c, "summary": s} for c, s in zip(chats, summaries, strict=True)])
    output = evaluate("--model", checkpoint, "--exact", "--attribution", "--save-predictions", "kept", "--json")
    (system,) = json.loads(output.out)["systems"]
    assert system["rouge"]["rouge_score"]["rouge1"]["f"]["mean"] > 90
    # "Kim and Leo" is the same either way round.
    assert system["attribution"]["reference_preferred"] == {"examples": 3, "mean": 100, "low": 100, "high": 100}
    # The miniature has only learnt four summaries by heart, so it cannot follow a renaming.
    assert system["attribution"]["participants_changed"]["mean"] == 100
    (saved,) = json.loads(evaluate("--predictions", f"kept/{checkpoint.name}.jsonl", "--json").out)["systems"]
    assert saved["rouge"] == system["rouge"]


def test_two_models_attribution_is_compared(evaluate, checkpoint):
    output = evaluate("--model", checkpoint, "--model", checkpoint, "--attribution", "--limit", 2).out
    preferred = [line for line in output.splitlines() if "reference preferred" in line]
    assert preferred[1].split()[-5:] == ["+0.00", "[+0.00,", "+0.00]", "1.000", "1.000"]
