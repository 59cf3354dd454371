"""`finds inspect`: three figures in a folder, and the topic links on standard output."""

import argparse
import json
import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from finds_hf.cli.outputs import check_output
from finds_hf.cli.read import add_transcript_arguments, read_turns
from finds_hf.cli.terminal import note, printable

if TYPE_CHECKING:
    from finds_hf.reporting.inspection import Excerpt

_FIGURES = ("structures", "attention", "gates")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a transcript or chat export; - is standard input")
    parser.add_argument("--model", help="a checkpoint or adapter, by folder or Hub id (default: the built-in model)")
    parser.add_argument("--baseline", metavar="MODEL", help="the BART to compare with (default: an adapter's base)")
    parser.add_argument("--turns", type=_turn_range, metavar="A-B", help="which turns, from 0 (default: the first few)")
    parser.add_argument("--layer", type=int, metavar="N", help="one layer's attention, from 0 (default: the mean)")
    parser.add_argument("--output", type=Path, default="inspection", metavar="FOLDER", help="default: %(default)s")
    parser.add_argument("--image-format", choices=("png", "svg", "pdf"), default="png")
    parser.add_argument("--overwrite", action="store_true", help="replace figures that exist")
    parser.add_argument("--json", action="store_true", help="print every word and concept, and the gates, as JSON")
    add_transcript_arguments(parser)


def run(args: argparse.Namespace) -> None:
    paths = {name: args.output / f"{name}.{args.image_format}" for name in _FIGURES}
    for path in paths.values():
        check_output(path, args.overwrite)
    turns = read_turns(args.file, args)
    if args.turns and args.turns[-1] >= len(turns):
        raise ValueError(f"{args.file} has no turn {args.turns[-1]}. Give --turns within 0-{len(turns) - 1}.")

    from finds_hf.hub.adapters import load_model
    from finds_hf.reporting import inspection, structure_plots

    model, tokenizer = load_model(args.model, attn_implementation="eager")
    excerpt = inspection.Excerpt.of(tokenizer, turns, args.turns)
    if not args.turns and len(excerpt.turns) < len(turns):
        note(f"Showing turns 0-{excerpt.numbers[-1]} of {len(turns):,}. Choose others with --turns.")
    own = excerpt.attention(model, args.layer)
    name, baseline = inspection.load_baseline(args.model, tokenizer, args.baseline)
    attention = {name: excerpt.attention(baseline, args.layer), "FinDS": own}
    figures = {
        "structures": structure_plots.plot_structures(excerpt),
        "attention": structure_plots.plot_attention(excerpt, attention, args.layer),
    }
    if weights := inspection.structure_weights(model):
        figures["gates"] = structure_plots.plot_gates(weights, model.config.fusion)
    else:
        note("This model uses no structures, so it has no gates to draw.")
    _save({paths[kind]: figure for kind, figure in figures.items()})
    shares = {name: excerpt.shares(each) for name, each in attention.items()}
    print(_as_json(excerpt, shares, weights) if args.json else printable(inspection.describe(excerpt, shares)))


def _save(figures: dict[Path, Any]) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # An emoji in a label is drawn as a box.
        for path, figure in figures.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            figure.savefig(path, bbox_inches="tight")
    note(f"Wrote {', '.join(map(str, figures))}.")


def _as_json(excerpt: "Excerpt", shares: dict[str, dict[str, float]], weights: dict[str, Any]) -> str:
    links = [link._asdict() | {"words": [pair._asdict() for pair in link.words]} for link in excerpt.topic_links]
    span = {"first_turn": excerpt.numbers[0], "last_turn": excerpt.numbers[-1]}
    gates = {structure: each.tolist() for structure, each in weights.items()}
    return json.dumps(span | {"topic_links": links, "attention_shares": shares, "structure_weights": gates})


def _turn_range(value: str) -> range:
    match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–:]\s*(\d{1,9})\s*)?", value)
    if not match or not (numbers := range(int(match[1]), int(match[2] or match[1]) + 1)):
        raise argparse.ArgumentTypeError(f"{value!r} is not a first and last turn, as in 10-25")
    return numbers
