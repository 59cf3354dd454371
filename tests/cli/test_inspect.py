import json

import pytest

from finds_hf.cli import main


@pytest.fixture
def inspect(checkpoint, tmp_path, monkeypatch, capsys):
    def run(text, *options):
        (tmp_path / "chat.txt").write_text(text, "utf-8")
        return main(["inspect", "chat.txt", "--model", str(checkpoint), *options]), *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run


@pytest.mark.filterwarnings("error::UserWarning")
def test_figures_and_links(inspect, chats, tmp_path):
    status, out, _ = inspect(chats[2].replace("his", r"$\frac{$ 日本 🎉"))
    assert status == 0 and "[0] Hannah - [1] Betty\n    number ~ called: telephone\n" in out
    assert "FinDS without structures" in out
    figures = sorted((tmp_path / "inspection").iterdir())
    assert [path.name for path in figures] == ["attention.png", "gates.png", "structures.png"]
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in figures)
    assert "exists" in inspect(chats[0])[2]


def test_json_for_one_turn_beside_a_chosen_bart(inspect, chats, bart_dir):
    options = "--json", "--turns", "1", "--layer", "1", "--baseline", str(bart_dir), "--image-format", "svg"
    result = json.loads(inspect(chats[2], *options)[1])
    assert (result["first_turn"], result["last_turn"], result["topic_links"]) == (1, 1, [])
    assert result["attention_shares"]["Plain BART"] == pytest.approx({"ius": 1, "gts": 1, "inss": 1, "itss": 0})
    assert len(result["structure_weights"]["gts"]) == 2


@pytest.mark.parametrize(
    "options, message",
    [("--turns 1-3", "within 0-2"), ("--layer 2", "0 to 1"), ("--output chat.txt", "chat.txt is a file")],
)
def test_bad_options_are_one_line_and_write_nothing(inspect, chats, tmp_path, options, message):
    status, out, err = inspect(chats[0], *options.split())
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err
    assert [path.name for path in tmp_path.iterdir()] == ["chat.txt"]
