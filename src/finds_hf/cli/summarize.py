import argparse
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from finds_hf.cli.dataset import add_dataset_arguments, run_dataset, wants_dataset
from finds_hf.cli.outputs import check_output
from finds_hf.cli.read import add_transcript_arguments, read_turns
from finds_hf.cli.startup import load_summarizer
from finds_hf.cli.terminal import printable, report_error
from finds_hf.reporting.plain_text import render_text
from finds_hf.tokenization.turns import Turn

_SMALL_JOB = 2000  # Characters: a few chats, whose summaries take under fifty steps.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="transcripts or chat exports; - is standard input")
    parser.add_argument("--model", help="a checkpoint or adapter, by folder or Hub id (default: the built-in model)")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.add_argument("--last", type=int, metavar="N", help="read only the latest N turns")
    parser.add_argument("--length", choices=("short", "medium", "long"), default="medium")
    parser.add_argument("--evidence", action="store_true", help="cite the turns behind each sentence")
    parser.add_argument("--report", type=Path, metavar="PAGE", help="also write an HTML page that links each sentence")
    parser.add_argument("--overwrite", action="store_true", help="replace an output file that exists")
    parser.add_argument("--exact", action="store_true", help="decode in float32, which is slower")
    parser.add_argument("--device", help="cpu, cuda, ... (default: a GPU if there is one)")
    add_transcript_arguments(parser)
    add_dataset_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if wants_dataset(args):
        return run_dataset(args)
    if args.report:
        _check_report(args)
    if not args.files:
        raise ValueError("There is nothing to summarize. Give a FILE, or - for standard input.")
    transcripts = _read_all(args)  # Before the model loads, so that bad input is refused at once.
    if not transcripts:
        return 1
    characters = sum(len(turn.text) for _, turns in transcripts for turn in turns)
    summarizer = load_summarizer(args.model, args.exact, args.device, quick_start=characters < _SMALL_JOB)
    plans = []
    for path, turns in transcripts:
        try:
            plans.append((path, summarizer.tokenizer.reading_plans([turns], args.last, args.length)[0]))
        except ValueError as error:
            report_error(ValueError(f"{path}: {error}"))
    evidence = args.evidence or bool(args.report)
    summaries = summarizer.summarize_plans([plan for _, plan in plans], evidence=evidence, progress=True)
    for (path, plan), summary in zip(plans, summaries, strict=True):
        if args.report:  # First, as a reader such as `head` may end the program by closing its pipe.
            _write_report(args.report, path, summary, plan.turns)
        print(_shown(args, path, summary if args.evidence else replace(summary, evidence=[]), plan.turns))
    return int(len(plans) < len(args.files))


def _check_report(args: argparse.Namespace) -> None:
    if len(args.files) != 1:
        raise ValueError("--report makes one page for one conversation. Give exactly one FILE.")
    if args.report.exists() and Path(args.files[0]).exists() and args.report.samefile(args.files[0]):
        raise ValueError(f"{args.report} is the transcript itself. Give --report another name, such as report.html.")
    check_output(args.report, args.overwrite)


def _write_report(page: Path, path: str, summary: Any, turns: list[Turn]) -> None:
    from finds_hf.reporting.html_report import render_html

    html = render_html(summary, turns, "Conversation" if path == "-" else Path(path).absolute().name)
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(html, encoding="utf-8")


def _read_all(args: argparse.Namespace) -> list[tuple[str, list[Turn]]]:
    transcripts = []
    for path in args.files:
        try:
            transcripts.append((path, read_turns(path, args)))
        except (ValueError, OSError) as error:
            report_error(error)
    return transcripts


def _shown(args: argparse.Namespace, path: str, summary: Any, turns: list[Turn]) -> str:
    if args.json:
        return json.dumps({"file": path, **summary.to_dict()})
    text = render_text(summary, turns)
    return printable(text if len(args.files) == 1 else f"==> {path} <==\n{text}\n")
