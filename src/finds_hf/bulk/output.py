"""The output file, which is always the first rows' lines in order. A plan lies beside it until it is complete."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any


class Output:
    def __init__(self, path: Path, plan: dict[str, Any], overwrite: bool) -> None:
        """Refuses a file that is not this plan's unfinished work. Nothing changes on disk until `start`."""
        self.path, self.done, self.failed = path, 0, 0
        self._plan, self._plan_file = json.dumps(plan), path.with_name(f"{path.name}.unfinished")
        if path.exists() and not path.is_file():
            raise ValueError(f"{path} is not a file. Give a file such as summaries.jsonl as --output.")
        self._resumes = path.exists() and not overwrite
        if self._resumes and not self._plan_file.exists():
            raise ValueError(f"{path} already exists. Choose another --output, or pass --overwrite.")
        if self._resumes and self._plan_file.read_bytes() != self._plan.encode():
            raise ValueError(
                f"{path} was begun with other data, another model or other options. Rerun that command, choose "
                "another --output, or pass --overwrite."
            )

    def start(self) -> None:
        if self._resumes:
            self._keep_whole_lines()
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.unlink(missing_ok=True)  # First, so that a kill cannot leave old lines under the new plan.
        self._plan_file.write_text(self._plan, encoding="utf-8")

    def append(self, lines: Iterable[dict[str, Any]]) -> None:
        with self.path.open("ab") as file:
            for line in lines:
                file.write(json.dumps(line, default=str).encode() + b"\n")  # A Parquet id may be a date or bytes.
                self._count(line)

    def finish(self) -> None:
        self._plan_file.unlink()

    def _count(self, line: dict[str, Any]) -> None:
        self.done += 1
        self.failed += "error" in line

    def _keep_whole_lines(self) -> None:
        with self.path.open("r+b") as file:
            size = 0
            for text in file:
                if not text.endswith(b"\n"):  # A kill cut it short.
                    break
                self._count(self._next_line(text))
                size += len(text)
            file.truncate(size)

    def _next_line(self, text: bytes) -> dict[str, Any]:
        try:
            line = json.loads(text)
        except ValueError:
            line = None
        if not isinstance(line, dict) or line.get("row") != self.done + 1:
            raise ValueError(
                f"{self.path}, line {self.done + 1}, has changed since it was written. Delete the lines from there "
                "on, or pass --overwrite."
            )
        return line
