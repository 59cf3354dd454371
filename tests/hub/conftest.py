"""A stand-in for the Hub on loopback, and fresh processes that know no other Hub."""

import base64
import hashlib
import json
import os
import re
import socket
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

TOKEN, READ_TOKEN = "hf_write", "hf_read"
DATA_TERMS = [{"name": "ChatSum", "credit": "Its makers, 2020", "licence": "CC BY-NC-SA 4.0"}]
RESULTS = [{"dataset": "ChatSum", "split": "test", "metrics": {"rouge1": 51.234, "rouge2": 26.5, "rougeL": 42.0}}]


@dataclass
class Repository:
    private: bool = False
    files: dict = field(default_factory=dict)
    commits: int = 0

    @property
    def sha(self):
        return hashlib.sha1(repr(sorted(self.files.items())).encode()).hexdigest()


class HubHandler(BaseHTTPRequestHandler):
    """What the client asks of the Hub for files that need neither LFS nor Xet. The user is `ada`, of `org`."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = unquote(urlsplit(self.path).path)
        self.token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        for status in (status for part, status in self.server.failures.items() if part in path):
            return self.reply({"error": "Not now"}, status) if status else None
        if path == "/api/whoami-v2":
            return self.whoami()
        if path == "/api/validate-yaml":
            return self.reply({})
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        route = re.fullmatch(r"(?:/api/models)?/([^/]+/[^/]+)(?:/(\w+)/[^/]+/?(.*))?", path)
        repo = route and self.server.repos.get(route[1])
        if not repo or (repo.private and self.token not in (TOKEN, READ_TOKEN)):
            return self.missing("RepoNotFound")
        return getattr(self, route[2] or "revision")(route[1], repo, route[3], body)

    do_HEAD = do_POST = do_GET

    def whoami(self):
        if self.token not in (TOKEN, READ_TOKEN):
            return self.reply({"error": "Invalid credentials"}, 401)
        auth = {"accessToken": {"role": self.token.removeprefix("hf_")}}
        return self.reply({"name": "ada", "orgs": [{"name": "org"}], "auth": auth})

    def create(self, asked):
        name = f"{asked['organization'] or 'ada'}/{asked['name']}"
        status = 409 if name in self.server.repos else 200
        self.server.repos.setdefault(name, Repository(asked.get("visibility") == "private"))
        self.reply({"url": f"{self.server.url}/{name}"}, status)

    def revision(self, name, repo, path, body):
        siblings = [{"rfilename": file} for file in repo.files]
        self.reply({"id": name, "sha": repo.sha, "private": repo.private, "siblings": siblings})

    def tree(self, name, repo, path, body):
        files = {file: data for file, data in repo.files.items() if file.startswith(path)}
        self.reply([{"type": "file", "path": f, "size": len(data), "oid": etag(data)} for f, data in files.items()])

    def preupload(self, name, repo, path, body):
        files = json.loads(body)["files"]
        self.reply({"files": [{"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in files]})

    def commit(self, name, repo, path, body):
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                repo.files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del repo.files[line["value"]["path"]]
        repo.commits += 1
        self.reply({"commitUrl": f"{self.server.url}/{name}/commit/{repo.sha}", "commitOid": repo.sha})

    def resolve(self, name, repo, path, body):
        if path not in repo.files:
            return self.missing("EntryNotFound")
        return self.reply(repo.files[path], headers={"ETag": etag(repo.files[path]), "X-Repo-Commit": repo.sha})

    def missing(self, code):
        self.reply({"error": code}, 404, {"X-Error-Code": code})

    def reply(self, content, status=200, headers=()):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for header in {"Content-Length": len(data), "Content-Type": "application/json", **dict(headers)}.items():
            self.send_header(*header)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def etag(data):
    return hashlib.sha1(data).hexdigest()


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.failures = {}  # A part of a path, and the status to answer it with; 0 drops the connection.

    def add(self, name, files, private=False):
        self.repos[name] = Repository(private, dict(files))
        return self.repos[name]


@pytest.fixture(autouse=True)
def use_endpoint(monkeypatch, tmp_path):
    """Points the client, here and in new processes, at a closed port, and gives the function that moves it."""
    from huggingface_hub import constants

    def use(url):
        monkeypatch.setenv("HF_ENDPOINT", url)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")

    home = tmp_path / "hf-home"
    paths = {"HF_HOME": home, "HF_HUB_CACHE": home / "hub", "HF_TOKEN_PATH": home / "token"}
    switches = {"HF_HUB_DISABLE_XET": True, "HF_HUB_DISABLE_TELEMETRY": True, "HF_HUB_OFFLINE": False}
    for name, value in ({name: str(path) for name, path in paths.items()} | switches).items():
        monkeypatch.setenv(name, str(value))
        monkeypatch.setattr(constants, name, value)
    for name, value in {"HF_TOKEN": TOKEN, "HF_MODULES_CACHE": str(home / "modules"), "no_proxy": "*"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("HUGGING_FACE_HUB_TOKEN", raising=False)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Held, so that nothing else can listen there.
        use(f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield use


@pytest.fixture
def hub(use_endpoint):
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        use_endpoint(server.url)
        yield server
        server.shutdown()


@pytest.fixture
def finds(capsys):
    """Runs the command, and gives its status, stdout and stderr."""
    from finds_hf.cli import main

    def run(*arguments):
        capsys.readouterr()
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


@pytest.fixture
def refusal(finds):
    """Runs a command that must fail in one line, and gives that line."""

    def run(*arguments):
        status, out, err = finds(*arguments)
        assert (status, out) == (1, "")
        assert err.startswith("finds: error: ") and err.count("\n") == 1, err
        return err

    return run


@pytest.fixture
def fresh_process(tmp_path, chats, summaries):
    """Runs one of `programs/`, which reads its arguments from stdin and prints its findings last, both as JSON."""

    def run(program, *, with_package=False, **arguments):
        hidden = [] if with_package else ["finds_hf", "nltk", "peft"]
        start = f"import runpy, sys; sys.modules.update(dict.fromkeys({hidden})); runpy.run_path(sys.argv[1])"
        command = [sys.executable, "-c", start, Path(__file__).with_name("programs") / f"{program}.py"]
        given = json.dumps({"chats": chats, "summaries": summaries, **arguments}, default=os.fspath)
        done = subprocess.run(command, input=given, capture_output=True, text=True, cwd=tmp_path, timeout=300)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    return run


@pytest.fixture(scope="session")
def training_file(tmp_path_factory, chats, summaries):
    path = tmp_path_factory.mktemp("data") / "chats.jsonl"
    path.write_text(
        "".join(json.dumps({"dialogue": c, "summary": s}) + "\n" for c, s in zip(chats, summaries, strict=True))
    )
    return path


@pytest.fixture(scope="session")
def adapter(checkpoint, training_file, tmp_path_factory):
    """An adapter over `checkpoint`, whose record has results and terms as the default model's does. Copy to change."""
    from finds_hf.training.run import train
    from finds_hf.training.settings import TrainingSettings

    folder = tmp_path_factory.mktemp("adapter")
    options = {"lora_rank": 2, "max_steps": 3, "batch_size": 4, "precision": "fp32"}
    record = train(TrainingSettings(data=(str(training_file),), model=str(checkpoint), **options), folder)
    (folder / "training_run.json").write_text(json.dumps(record | {"results": RESULTS, "data_terms": DATA_TERMS}))
    return folder


@pytest.fixture(scope="session")
def exported(adapter, tmp_path_factory):
    """The export of `adapter`. Copy it before changing it."""
    from finds_hf.hub.export import export

    return export(tmp_path_factory.mktemp("exports") / "my-finds", adapter)
