import argparse
import json
import math
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from finds_hf.cli.outputs import check_output
from finds_hf.cli.terminal import note, printable
from finds_hf.evaluation.examples import EvaluationData, read_data
from finds_hf.evaluation.predictions import read_predictions, write_predictions
from finds_hf.evaluation.protocols import PROTOCOLS
from finds_hf.evaluation.report import System, build_report
from finds_hf.evaluation.significance import Bootstrap
from finds_hf.evaluation.text_report import as_text

PLOT_FORMATS = (".png", ".svg", ".pdf")


class Source(NamedTuple):
    """Where a system's summaries come from. A model with no location is the default one."""

    location: str | None
    is_model: bool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    data = parser.add_argument_group("data")
    data.add_argument("--data", required=True, metavar="FILE", help="dialogues and references, or a Hub ID[:SPLIT]")
    data.add_argument("--dialogue-column", metavar="NAME", help="needed only for an unusual name")
    data.add_argument("--summary-column", action="append", default=[], metavar="NAME", help="repeat for several")
    data.add_argument("--limit", type=int, metavar="N", help="score only the first N rows")

    systems = parser.add_argument_group("systems", "Repeat these to compare; the first is the baseline.")
    systems.add_argument(
        "--model",
        dest="sources",
        action="append",
        nargs="?",
        const=Source(None, True),
        type=lambda name: Source(name, True),
        metavar="M",
        help="a folder or Hub id; with neither, the default model",
    )
    systems.add_argument(
        "--predictions",
        dest="sources",
        action="append",
        type=lambda path: Source(path, False),
        metavar="FILE",
        help="text with one summary a line, or JSONL",
    )
    systems.add_argument("--prediction-column", metavar="NAME", help="needed only for an unusual name")
    systems.add_argument("--exact", action="store_true", help="run models in float32")

    measures = parser.add_argument_group("measures")
    measures.add_argument("--protocol", action="append", choices=PROTOCOLS, help="repeatable (default: all)")
    measures.add_argument("--attribution", action="store_true", help="also test whether models know who said what")
    measures.add_argument(
        "--resamples", type=int, default=Bootstrap.resamples, metavar="N", help="default: %(default)s"
    )
    measures.add_argument("--seed", type=int, default=Bootstrap.seed, metavar="N", help="default: %(default)s")

    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print JSON in place of tables")
    output.add_argument("--plot", type=Path, metavar="FILE", help="draw scores by speakers and turns: PNG, SVG or PDF")
    output.add_argument("--save-predictions", type=Path, metavar="DIR", help="keep each model's summaries as JSONL")
    output.add_argument("--overwrite", action="store_true", help="replace output files that exist")


def run(args: argparse.Namespace) -> None:
    sources = _named(args.sources or [])
    models = {name: source.location for name, source in sources.items() if source.is_model}
    _check_options(args, list(models))
    bootstrap = Bootstrap(args.resamples, args.seed)
    data = read_data(args.data, args.dialogue_column, args.summary_column, args.limit, bool(models or args.plot))
    # Files first: a fault in one should not wait for a model to finish.
    systems = {
        name: System(name, read_predictions(str(source.location), data, args.prediction_column))
        for name, source in sources.items()
        if not source.is_model
    }
    _note_data(data)
    if models:
        systems |= _run_models(models, data, args)
    _note_systems(list(systems.values()), data)
    protocols = list(dict.fromkeys(args.protocol or PROTOCOLS))
    report = build_report(data.examples, [systems[name] for name in sources], protocols, bootstrap)
    report["rows_left_out"] = data.left_out
    print(json.dumps(report, indent=2) if args.json else as_text(report))
    if args.plot:
        from finds_hf.evaluation.plots import plot_breakdowns

        args.plot.parent.mkdir(parents=True, exist_ok=True)
        plot_breakdowns(report).savefig(args.plot)


def _named(sources: list[Source]) -> dict[str, Source]:
    """Each system under its file's or folder's name or, where two share that, its whole path."""
    paths = [Path(source.location or "default") for source in sources]
    short = [path.resolve().name if s.is_model else path.stem for s, path in zip(sources, paths, strict=True)]
    named, uses = {}, Counter[str]()
    for source, path, name in zip(sources, paths, short, strict=True):
        name = " ".join(printable(name if short.count(name) == 1 else str(path)).split())
        uses[name] += 1
        named[name if uses[name] == 1 else f"{name} ({uses[name]})"] = source
    return named


def _saved_path(folder: Path, model: str) -> Path:
    return folder / (re.sub(r"[^\w.-]+", "-", model).strip("-.") + ".jsonl")


def _check_options(args: argparse.Namespace, models: list[str]) -> None:
    if not args.sources:
        raise ValueError("Nothing to score. Give --model M, --predictions FILE, or --model alone for the default one.")
    if not models and (args.attribution or args.save_predictions):
        raise ValueError("--attribution and --save-predictions need a model to run. Add --model, or leave them out.")
    if args.plot and args.plot.suffix.lower() not in PLOT_FORMATS:
        raise ValueError(f"Cannot draw {args.plot}: end its name with one of {', '.join(PLOT_FORMATS)}.")
    outputs = [args.plot] if args.plot else []
    outputs += [_saved_path(args.save_predictions, model) for model in models if args.save_predictions]
    for path in outputs:
        if outputs.count(path) > 1:
            raise ValueError(f"Two models' summaries would both be saved as {path}. Rename one of the models.")
        check_output(path, args.overwrite)


def _run_models(models: dict[str, str | None], data: EvaluationData, args: argparse.Namespace) -> dict[str, System]:
    from finds_hf.hub.loading import locate

    for location in models.values():
        locate(location)  # A mistyped name should not wait for the models before it.
    return {name: _run_model(name, location, data, args) for name, location in models.items()}


def _run_model(name: str, location: str | None, data: EvaluationData, args: argparse.Namespace) -> System:
    from finds_hf.evaluation.models import measure_attribution, summarize_all
    from finds_hf.summarizer import Summarizer

    summarizer = Summarizer.from_pretrained(location, exact=args.exact)
    summaries = summarize_all(summarizer, [example.turns for example in data.examples])
    if args.save_predictions:
        write_predictions(_saved_path(args.save_predictions, name), data, summaries)
    if not args.attribution:
        return System(name, summaries)
    attribution = measure_attribution(summarizer, data.examples, summaries, args.seed)
    if "reference_preferred" not in attribution:
        note("No reference names a participant who could be exchanged with another, so that measure is left out.")
    elif too_long := sum(map(math.isnan, attribution["reference_preferred"])):
        note(f"Dialogues too long for {name} to read at once, so left out of the exchange measure: {too_long:,}.")
    return System(name, summaries, attribution)


def _note_data(data: EvaluationData) -> None:
    if rows := data.left_out:
        note(f"Rows left out for an empty summary or dialogue: {len(rows):,}, the first being row {rows[0]}.")
    if count := sum(not re.search("[A-Za-z]", " ".join(example.references)) for example in data.examples):
        note(f"References with no Latin letters, the only ones that rouge_score reads: {count:,}.")


def _note_systems(systems: list[System], data: EvaluationData) -> None:
    for system in systems:
        if system.empty:
            note(f"Empty summaries from {system.name}, which score 0: {system.empty:,}.")
        if all(text in example.references for text, example in zip(system.summaries, data.examples, strict=True)):
            note(f"The summaries from {system.name} are the references themselves. Check --prediction-column.")
