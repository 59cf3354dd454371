"""`finds read`, and the transcript options that other commands share."""

import argparse
import io
import json
import sys

from finds_hf.cli.terminal import note
from finds_hf.files import StrPath
from finds_hf.tokenization.turns import Turn
from finds_hf.transcripts import FORMATS, read_transcript, rename_speakers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a transcript, an export's folder or zip, or - for standard input")
    add_transcript_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print a list of objects with speaker and text")
    parser.add_argument("--times", action="store_true", help="also give each turn's time, as the file writes it")


def add_transcript_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=FORMATS,
        metavar="FORMAT",
        help=f"one of {', '.join(FORMATS)} (default: recognised from the content)",
    )
    parser.add_argument("--chat", metavar="NAME", help="which chat of an export that holds several, by name or number")
    parser.add_argument(
        "--speaker",
        type=_renaming,
        action="append",
        default=[],
        metavar="LABEL=NAME",
        help="name a speaker, as in SPEAKER_00=Maya; may be repeated",
    )


def read_turns(path: StrPath, args: argparse.Namespace) -> list[Turn]:
    """A transcript's turns, under the options of `add_transcript_arguments`."""
    turns = read_transcript(path, args.format, args.chat, notify=note)
    try:
        return rename_speakers(turns, dict(args.speaker)) if args.speaker else turns
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def run(args: argparse.Namespace) -> None:
    turns = read_turns(args.file, args)  # Readers return clean text, so it is safe to print.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8" if args.json else None, errors="replace")  # Whatever the locale.
    if not args.json:
        sys.stdout.writelines(_as_line(turn, args.times) for turn in turns)
        return
    quote = json.JSONEncoder(ensure_ascii=False).encode
    for index, (speaker, text, time) in enumerate(turns):
        timed = f', "time": {quote(time)}' if args.times else ""
        sys.stdout.write(f'{"," if index else "["}\n  {{"speaker": {quote(speaker)}, "text": {quote(text)}{timed}}}')
    print("\n]")


def _as_line(turn: Turn, timed: bool) -> str:
    time = f"[{turn.time}] " if timed and turn.time else ""
    return f"{time}{turn.speaker}: {turn.text}\n" if turn.speaker else f"{time}{turn.text}\n"


def _renaming(value: str) -> tuple[str, str]:
    label, equals, name = value.rpartition("=")
    if not equals or not name.strip():
        raise argparse.ArgumentTypeError(f"{value!r} is not LABEL=NAME, as in SPEAKER_00=Maya")
    return label, name
