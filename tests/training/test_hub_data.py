"""Hub data sets, through the real `datasets` client against a stand-in on loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

pytestmark = pytest.mark.slow

COMMIT = "c" * 40
CARD = """---
configs:
- config_name: en
  default: true
  data_files: [{split: train, path: train.jsonl}, {split: validation, path: val.jsonl}]
- {config_name: short, data_files: [{split: train, path: val.jsonl}]}
---
"""
CLIENT = """
import sys, datasets
from finds_hf.cli import main

datasets.config.USE_PARQUET_EXPORT = False  # It is on another host.
for data in ("org/chats:short:train", "org/none", "org/chats:test", "org/chats:train[:4]"):
    print(main([*sys.argv[1:], "--overwrite", "--data", data, *["--eval-data", "org/chats"] * ("[" in data)]))
"""


def serve(files):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            path = urlsplit(self.path).path
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            listing = [{"type": "file", "path": name, "size": len(text), "oid": COMMIT} for name, text in files.items()]
            if "/org/chats" not in path:
                return self.answer(404, "{}", "RepoNotFound")
            if "/resolve/" in path:
                name = path.rpartition("/")[2]
                return self.answer(200, files[name]) if name in files else self.answer(404, "{}", "EntryNotFound")
            about = {"id": "org/chats", "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
            return self.answer(200, json.dumps(listing if "/tree/" in path or "paths-info" in path else about))

        do_HEAD = do_POST = do_GET

        def answer(self, status, text, error=""):
            self.send_response(status)
            headers = {"Content-Length": len(text), "ETag": hashlib.sha1(text.encode()).hexdigest()}
            for name, value in (headers | {"X-Repo-Commit": COMMIT, "X-Error-Code": error}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else text.encode())

    return ThreadingHTTPServer(("127.0.0.1", 0), Hub)


def test_training_on_a_hub_data_set(command, stage, data, eval_data, checkpoint, tmp_path):
    with serve({"README.md": CARD, "train.jsonl": data.read_text(), "val.jsonl": eval_data.read_text()}) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path / "home")}
        env |= {"HF_HUB_OFFLINE": "0", "HF_UPDATE_DOWNLOAD_COUNTS": "0", "HF_HUB_DISABLE_XET": "1"}
        env |= {"HF_HUB_DISABLE_TELEMETRY": "1"}
        arguments = [sys.executable, "-c", CLIENT, *command(tmp_path / "run", model=checkpoint)]
        result = subprocess.run(arguments, env=os.environ | env, capture_output=True, text=True, timeout=240)
        hub.shutdown()
    assert result.stdout.split() == ["0", "1", "1", "0"], result.stderr
    assert "org/chats:short:train: 3 of 3 rows" in result.stderr and "org/none is neither a file" in result.stderr
    assert 'Unknown split "test"' in result.stderr
    source, evaluation = stage(tmp_path / "run")["data"][0], stage(tmp_path / "run")["evaluation"]
    assert (source["name"], source["on_hub"], source["usable"]) == ("org/chats:train[:4]", True, 4)
    assert (evaluation["name"], evaluation["usable"]) == ("org/chats", 3)
