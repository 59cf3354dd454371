import os
import sys
from pathlib import Path

import pytest

from finds_hf.cli import main


@pytest.fixture
def report(checkpoint, chats, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("chat.txt").write_text(chats[3])
    command = ["summarize", "--model", str(checkpoint), "--report"]
    return lambda arguments: (main([*command, *arguments.split()]), *capsys.readouterr())


def test_the_page_has_evidence_and_the_terminal_only_on_request(report, summaries):
    assert report("new/page.html chat.txt") == (0, f"{summaries[3]}\n", "")
    assert Path("new/page.html").read_text("utf-8").count('class="claim"') == 2
    assert "[1] Raj: I will tell the sales team" in report("new/page.html chat.txt --overwrite --evidence")[1]


def test_the_page_is_written_when_the_reader_of_the_summary_has_left(report, monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w", buffering=1) as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert report("page.html chat.txt")[0] == 141
    assert Path("page.html").is_file()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("mine.html chat.txt", "pass --overwrite"),
        ("./chat.txt chat.txt --overwrite", "the transcript itself"),
        ("page.html chat.txt chat.txt", "exactly one FILE"),
        ("chat.txt", "exactly one FILE"),
        (". chat.txt --overwrite", "is a folder"),
        ("mine.html absent.txt --overwrite", "absent.txt"),
    ],
)
def test_nothing_is_destroyed(report, chats, arguments, message):
    Path("mine.html").write_text("mine")
    status, out, err = report(arguments)
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"mine.html": "mine", "chat.txt": chats[3]}
