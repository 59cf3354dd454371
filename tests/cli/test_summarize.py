import io
import json
import subprocess
import sys

import pytest

from finds_hf.cli import COMMANDS, main


@pytest.fixture
def files(tmp_path, chats):
    for number, chat in enumerate(chats):
        (tmp_path / f"{number}.txt").write_text(chat)
    return [str(tmp_path / f"{number}.txt") for number in range(len(chats))]


@pytest.fixture
def summarize(checkpoint, capsys):
    return lambda *arguments: (main(["summarize", "--model", str(checkpoint), *arguments]), *capsys.readouterr())


def test_only_the_summary_is_printed(summarize, files, summaries):
    assert summarize(files[0]) == (0, f"{summaries[0]}\n", "")


def test_standard_input(summarize, monkeypatch, chats, summaries):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(chats[1].encode()))))
    assert summarize("-")[:2] == (0, f"{summaries[1]}\n")


def test_json_is_one_object_a_line(summarize, files, summaries):
    results = [json.loads(line) for line in summarize("--json", *files)[1].splitlines()]
    assert [(result["file"], result["summary"]) for result in results] == list(zip(files, summaries, strict=True))
    assert results[0]["speakers"] == ["Amanda", "Jerry"]
    assert results[0]["sections"] == [{"first_turn": 0, "last_turn": 2, "summary": summaries[0]}]


@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), b"Kim:\nLeo:\n", None])
def test_a_bad_file_is_one_line_and_the_others_are_summarized(summarize, files, summaries, tmp_path, content):
    if content is not None:
        (tmp_path / "bad.txt").write_bytes(content)
    status, output, errors = summarize(files[0], str(tmp_path / "bad.txt"), files[1])
    assert status == 1
    assert summaries[0] in output and summaries[1] in output
    assert errors.count("\n") == 1 and "bad.txt" in errors


def test_control_characters_never_reach_the_terminal(summarize, tmp_path):
    path = tmp_path / "\x1b[2Jname.txt"
    path.write_text("Kim\x1b]0;title\x07: ok \x1b[31m\x9b")
    _, output, errors = summarize("--evidence", str(path), str(path) + "-missing")
    assert "Kim" in output
    assert not {"\x1b", "\x07", "\x9b"} & set(output + errors)


@pytest.mark.parametrize("device", ["gpu", "cuda:99"])
def test_a_device_that_is_not_there(summarize, files, device):
    status, _, errors = summarize("--device", device, files[0])
    assert (status, errors.count("\n")) == (1, 1) and device in errors


def test_help_loads_no_heavy_library():
    script = f"""
import contextlib, sys
from finds_hf.cli import main
for command in {[[], *([name] for name in COMMANDS)]}:
    with contextlib.suppress(SystemExit):
        main([*command, "--help"])
assert not {{"torch", "transformers", "datasets", "matplotlib"}} & sys.modules.keys()
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).count("usage: finds") == len(COMMANDS) + 1
