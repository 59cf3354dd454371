"""Long conversations: ROUGE at equal length, decisions and action items, section boundaries, time and memory.

python benchmarks/meetings.py rouge --data QMSUM.jsonl [--model NAME] [--cache FILE] [--half tuning|other] [--show]
python benchmarks/meetings.py items [--labels LABELS.jsonl] [--data QMSUM.jsonl]
python benchmarks/meetings.py cuts --data SAMSUM.jsonl [--model NAME]
python benchmarks/meetings.py scale --data QMSUM.jsonl [--model NAME] [--words 10000 100000]

Data files have a JSON object a line, with `id`, `dialogue` and `summary`.
"""

import argparse
import hashlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import accumulate, cycle, takewhile
from pathlib import Path

import numpy as np

from finds_hf.tokenization.dialogues import as_turns
from finds_hf.tokenization.passages import Passage
from finds_hf.tokenization.sections import split_sections

LABELS = Path(__file__).parent / "data" / "meetings.jsonl"
HALVES = {"tuning": slice(0, None, 2), "other": slice(1, None, 2), "all": slice(None)}
SHUFFLES = 10
SAVED_EVERY = 32  # Passages, so that an interrupted run loses little.


def read_rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def load_summarizer(name: str | None):
    from finds_hf import Summarizer

    return Summarizer.from_pretrained(name)


class Notes:
    """The model's summaries of passages, kept in a file if one is named. Use one file for one model."""

    def __init__(self, writer, file: Path | None) -> None:
        self.writer, self.file = writer, file
        self.known = json.loads(file.read_text(encoding="utf-8")) if file and file.exists() else {}

    def __call__(self, passages: list[Passage], **generation) -> list[str]:
        keys = [hashlib.sha256(repr((p.turns, p.min_tokens, generation)).encode()).hexdigest() for p in passages]
        new = {key: passage for key, passage in zip(keys, passages, strict=True) if key not in self.known}
        for start in range(0, len(new), SAVED_EVERY):
            batch = dict(list(new.items())[start : start + SAVED_EVERY])
            self.known |= zip(batch, self.writer.write(list(batch.values()), **generation), strict=True)
            print(f"{start + len(batch)} of {len(new)} passages", file=sys.stderr)
            if self.file:
                self.file.write_text(json.dumps(self.known), encoding="utf-8")
        return [self.known[key] for key in keys]


def first_window(tokenizer, turns, least_tokens: int) -> Passage:
    """What a summarizer that truncates would read, made to write as much as the overall summary may hold."""
    seen, stand_ins = tokenizer.with_stand_ins(turns)
    fitting = sum(total < tokenizer.model_max_length for total in accumulate(tokenizer.count_tokens(seen)))
    return Passage(seen[:fitting], range(fitting), stand_ins, min_tokens=least_tokens)


def cut_to(text: str, model: str) -> str:
    return " ".join(text.split()[: len(model.split())])


def rouge(args: argparse.Namespace) -> None:
    from finds_hf.evaluation.protocols import score_summaries
    from finds_hf.evaluation.significance import Bootstrap

    meetings, summarizer = read_rows(args.data)[HALVES[args.half]], load_summarizer(args.model)
    write = Notes(summarizer.writer, args.cache)
    plans = summarizer.tokenizer.reading_plans([meeting["dialogue"] for meeting in meetings])
    write([passage for plan in plans for passage in plan.passages])  # Batched together, then read from memory.
    notes = [write(plan.passages) for plan in plans]
    results = [plan.result(own, write) for plan, own in zip(plans, notes, strict=True)]
    ours, shuffler = [result["summary"] for result in results], random.Random(0)
    windows = write([first_window(summarizer.tokenizer, plan.turns, 180) for plan in plans], max_length=200)
    edited = [[section["summary"] for section in result["sections"]] for result in results]
    systems = {"overall summary": [ours], "first window": [windows]}
    for name, lists in {"random notes": edited, "random raw notes": notes}.items():
        systems[name] = [[" ".join(shuffler.sample(own, len(own))) for own in lists] for _ in range(SHUFFLES)]
    if args.show:
        print(*(f"{m['id']}: {text}\n" for m, text in zip(meetings, ours, strict=True)), sep="\n")
    scores = {}  # [meetings, (ROUGE-1, ROUGE-2, words)]
    for name, runs in systems.items():
        texts = [list(map(cut_to, run, ours)) for run in runs]
        values = [score_summaries(run, [m["summary"] for m in meetings]).values[:, :2, 0] for run in texts]
        sizes = [[len(text.split()) for text in run] for run in texts]
        scores[name] = np.column_stack([np.mean(values, axis=0), np.mean(sizes, axis=0)])
    for half, rows in HALVES.items() if args.half == "all" else [(args.half, slice(None))]:
        print(f"{half} ({len(meetings[rows])} meetings): ROUGE-1, ROUGE-2, words; our gains with 95% intervals")
        for name, values in scores.items():
            gains = [Bootstrap().compare(scores["overall summary"][rows, n], values[rows, n]) for n in (0, 1)]
            shown = "".join(f"  {g.mean:+.1f} [{g.low:+.1f}, {g.high:+.1f}]" for g in gains if g.mean)
            print("  {:<18}{:6.1f}{:6.1f}{:5.0f}".format(name, *values[rows].mean(axis=0)) + shown)


def matches(listed: list[int], labelled: list[dict]) -> int:
    """How many labelled items are found. Each counts once, and a turn finds only as many items as it is listed."""
    left = list(listed)
    for item in sorted(labelled, key=lambda item: len(item["turns"])):
        if found := [turn for turn in left if turn in item["turns"]]:
            left.remove(found[0])
    return len(listed) - len(left)


def items(args: argparse.Namespace) -> None:
    from finds_hf.tokenization.commitments import find_commitments

    dialogues = {row["id"]: row["dialogue"] for row in read_rows(args.data)} if args.data else {}
    counts = {"decisions": np.zeros(3, int), "action_items": np.zeros(3, int)}
    for meeting in read_rows(args.labels):
        found = find_commitments(as_turns(meeting.get("dialogue") or dialogues[meeting["id"]]))
        for kind, total in counts.items():
            listed = [quote["turn"] for quote in found[kind]]
            total += matches(listed, meeting[kind]), len(meeting[kind]), len(listed)
    for kind, (right, labelled, listed) in counts.items():
        recall, precision = right / max(labelled, 1), right / max(listed, 1)
        print(f"{kind:<14}recall {right}/{labelled} = {recall:.0%}  precision {right}/{listed} = {precision:.0%}")


def cuts(args: argparse.Namespace) -> None:
    """Chats joined end to end, without times: how often does a section end where a chat does?"""
    tokenizer = load_summarizer(args.model).tokenizer
    chats = [as_turns(row["dialogue"]) for row in read_rows(args.data)]
    turns = [turn._replace(speaker="A") for chat in chats for turn in chat]
    seams = np.cumsum([len(chat) for chat in chats])
    ours = [section[0].number for section in split_sections(enumerate(turns), tokenizer)[1:]]
    edges = np.cumsum(tokenizer.count_tokens(turns))
    even = np.searchsorted(edges, np.linspace(0, edges[-1], len(ours) + 2)[1:-1])
    for name, found in {"at topic boundaries": ours, "at equal sizes": even}.items():
        off = np.abs(np.subtract.outer(found, seams)).min(axis=1)
        print(f"{name:<21}{len(off)} cuts, {np.mean(off == 0):.0%} at a seam, {np.mean(off <= 1):.0%} within a turn")


def scale(args: argparse.Namespace) -> None:
    """The whole `finds summarize` command, start-up included."""
    lines = [line for row in read_rows(args.data) for line in row["dialogue"].splitlines()]
    for words in args.words:
        totals = takewhile(words.__ge__, accumulate(len(line.split()) for line in cycle(lines)))
        with tempfile.TemporaryDirectory() as folder, Path(folder, "out").open("w+", encoding="utf-8") as out:
            file = Path(folder, "meeting.txt")
            file.write_text("\n".join(line for line, _ in zip(cycle(lines), totals, strict=False)), encoding="utf-8")
            model, start = ["--model", args.model] if args.model else [], time.perf_counter()
            child = subprocess.Popen(
                [sys.executable, "-m", "finds_hf", "summarize", "--json", file, *model], stdout=out
            )
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                sys.exit("finds summarize failed.")
            seconds, _ = time.perf_counter() - start, out.seek(0)
            sections = len(json.load(out)["sections"])
        print(f"{words:>8,} words {sections:>4} sections {seconds:6.1f} s {usage.ru_maxrss / 1e6:5.2f} GB")


def main() -> None:
    measures = {measure.__name__: measure for measure in (rouge, items, cuts, scale)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", help="a checkpoint or adapter (default: the packaged model)")
    parser.add_argument("--cache", type=Path, help="a file that keeps one model's notes between runs")
    parser.add_argument("--half", choices=HALVES, default="all")
    parser.add_argument("--show", action="store_true", help="print the overall summaries")
    parser.add_argument("--labels", type=Path, default=LABELS, help="rows without a dialogue take it from --data")
    parser.add_argument("--words", type=int, nargs="+", default=[10_000, 100_000])
    args = parser.parse_args()
    if args.measure != "items" and not args.data:
        parser.error(f"{args.measure} needs --data")
    measures[args.measure](args)


if __name__ == "__main__":
    main()
