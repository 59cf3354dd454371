"""`finds summarize --dataset`."""

import argparse
from pathlib import Path

from finds_hf.cli.startup import load_summarizer
from finds_hf.cli.terminal import show_progress_notes

_ONLY_FOR_FILES = {"files": "FILE", **{name: f"--{name}" for name in ("format", "chat", "speaker", "report")}}
_ONLY_FOR_DATA_SETS = ("output", "dialogue_column", "id_column")


def add_dataset_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("whole data sets")
    group.add_argument(
        "--dataset", metavar="FILE", help="summarize each row of a data file, or of ID[:SPLIT] on the Hub"
    )
    group.add_argument("--output", metavar="OUT.jsonl", help="where a line for each row goes; a rerun resumes there")
    group.add_argument("--dialogue-column", metavar="NAME", help="the column of dialogues, if its name is unusual")
    group.add_argument("--id-column", metavar="NAME", help="the column to copy as `id` (default: id)")


def wants_dataset(args: argparse.Namespace) -> bool:
    """Refuses options of the one way of summarizing beside those of the other."""
    if args.dataset is None:
        if stray := next((name for name in _ONLY_FOR_DATA_SETS if getattr(args, name)), None):
            raise ValueError(f"--{stray.replace('_', '-')} goes with --dataset FILE. Give that, or drop it.")
        return False
    if stray := next((flag for name, flag in _ONLY_FOR_FILES.items() if getattr(args, name, None)), None):
        raise ValueError(f"{stray} does not go with --dataset. Drop one of them.")
    if not args.output:
        raise ValueError("--dataset needs somewhere to write. Give --output OUT.jsonl.")
    return True


def run_dataset(args: argparse.Namespace) -> int:
    from finds_hf.bulk.run import BulkJob, summarize_dataset

    show_progress_notes()
    job = BulkJob(
        args.dataset,
        Path(args.output).expanduser(),
        dialogue_column=args.dialogue_column,
        id_column=args.id_column,
        overwrite=args.overwrite,
        model=args.model,
        exact=args.exact,
        device=args.device,
        options={"last": args.last, "length": args.length, "evidence": args.evidence},
    )
    return int(summarize_dataset(job, load_summarizer) > 0)
