import json
import runpy
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "evidence.py"


def test_the_removal_test_reports_every_method(checkpoint, chats, tmp_path, monkeypatch, capsys):
    data = tmp_path / "data.jsonl"
    dialogues = ["\n".join(chats[:3]), "\n".join(chats[1:]), chats[0]]
    data.write_text("\n".join(json.dumps({"dialogue": each, "summary": "Lunch."}) for each in dialogues))
    monkeypatch.setattr(sys, "argv", ["evidence.py", "--data", str(data), "--model", str(checkpoint)])
    runpy.run_path(str(SCRIPT), run_name="__main__")
    heading, _, _, _, *rows = capsys.readouterr().out.splitlines()
    falls = [float(row.split("|")[2]) for row in rows]
    assert heading.startswith("2 dialogues") and len(falls) == 5 and any(falls)
