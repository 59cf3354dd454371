import json
import subprocess
import sys

import pytest

from finds_hf.cli import main


@pytest.fixture
def finds_read(tmp_path, capsys):
    def run(text, *options):
        (tmp_path / "chat").write_text(text, "utf-8")
        return main(["read", str(tmp_path / "chat"), *options]), *capsys.readouterr()

    return run


def test_text_and_json(finds_read):
    chat = '[10:02] SPEAKER_00: Say "é"\nBo: SPEAKER_00?'
    assert finds_read(chat, "--speaker", "SPEAKER_00=Maya") == (0, 'Maya: Say "é"\nBo: Maya?\n', "")
    assert finds_read(chat, "--times")[1] == chat + "\n"
    assert json.loads(finds_read(chat, "--json")[1])[0] == {"speaker": "SPEAKER_00", "text": 'Say "é"'}
    assert [turn["time"] for turn in json.loads(finds_read(chat, "--json", "--times")[1])] == ["10:02", None]


def test_no_speakers_is_said_on_stderr(finds_read):
    status, out, err = finds_read("Just words.")
    assert (status, out) == (0, "Just words.\n") and "names no speakers" in err


def test_errors_are_one_line(finds_read):
    for status, out, err in (finds_read(""), finds_read("Ann: hi", "--speaker", "Cy=Maya")):
        assert (status, out, err.count("\n")) == (1, "", 1)


def test_control_characters_never_reach_the_terminal(finds_read):
    message = {"speaker": "A\x1b[2J", "text": "b\x1b]0;title\x07\x9b\u202e\ud83d", "time": "\x08now"}
    assert finds_read(json.dumps([message]), "--times")[1] == "[now] A: b\n"


def test_reads_a_pipe_without_loading_heavy_libraries():
    code = "import sys, finds_hf.cli as cli; cli.main(['read', '-']); assert not {'torch', 'numpy'} & set(sys.modules)"
    result = subprocess.run([sys.executable, "-c", code], input=b"Ann: hi", capture_output=True, check=True)
    assert result.stdout.strip() == b"Ann: hi"
