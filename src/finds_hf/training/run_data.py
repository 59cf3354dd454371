"""What one run trains and evaluates on, and what its record says of that."""

import logging
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from finds_hf.tokenization.tokenization_finds import FinDSTokenizer
from finds_hf.training.data import Pair, is_hub_data_set, read_pairs
from finds_hf.training.examples import Example, Examples, dialogue_key, fingerprint, make_examples, take
from finds_hf.training.settings import TrainingSettings

logger = logging.getLogger(__name__)

_LEFT_OUT = {
    "empty": "empty",
    "held_out": "also in the held-out data",
    "too_long": "too long (--truncate cuts long dialogues instead)",
}


class RunRows(NamedTuple):
    training: list[list[Pair]]  # For each source.
    evaluation: list[Pair]
    held_out: set[bytes]


@dataclass
class RunData:
    training: Examples
    evaluation: Examples | None
    sources: list[dict[str, Any]]
    evaluated: dict[str, Any] | None
    places: dict[str, int]  # For each data set's fingerprint, where the next stage goes on.


def read_run_rows(settings: TrainingSettings) -> RunRows:
    """Needs no model, so bad data is refused before one is downloaded."""
    columns = settings.dialogue_column, settings.summary_column
    training = [read_pairs(source, "train", *columns) for source in settings.data]
    evaluation = read_pairs(settings.eval_data, "validation", *columns) if settings.eval_data else []
    excluded = [read_pairs(source, "validation", *columns, needs_summaries=False) for source in settings.exclude]
    held_out = {dialogue_key(pair.turns) for pairs in (evaluation, *excluded) for pair in pairs}
    return RunRows(training, evaluation[: settings.eval_rows], held_out)


def prepare_data(
    settings: TrainingSettings, rows: RunRows, tokenizer: FinDSTokenizer, earlier: Mapping[str, Any]
) -> RunData:
    """`earlier` is the record of the model that the run starts from."""
    window = min(settings.max_length or tokenizer.model_max_length, tokenizer.model_max_length)

    def usable(source: str, pairs: list[Pair], held_out: Container[bytes]) -> tuple[list[Example], dict[str, Any]]:
        examples, counts = make_examples(pairs, tokenizer, window, settings.truncate, held_out)
        _report(source, len(examples), len(pairs), counts, window)
        about = {"name": public_name(source), "on_hub": is_hub_data_set(source), "usable": len(examples), **counts}
        return examples, about

    chosen, sources, places = [], [], dict(earlier["places"])
    for index, (source, pairs) in enumerate(zip(settings.data, rows.training, strict=True)):
        examples, about = usable(source, pairs, rows.held_out)
        key, count = fingerprint(examples), settings.rows[index] if settings.rows else len(examples)
        start = places.get(key, _place_by_name(about, earlier["stages"]))
        if settings.rows:
            logger.info("%s: taking %d rows from place %d.", source, count, start)
        chosen += take(examples, start, count)
        places[key] = start + count
        sources.append(about | {"start": start, "taken": count})
    if not chosen:
        raise ValueError("--rows takes no rows at all. Give a positive number.")
    data = RunData(Examples(chosen, tokenizer, window), None, sources, None, places)
    if settings.eval_data:
        examples, data.evaluated = usable(settings.eval_data, rows.evaluation, ())
        data.evaluation = Examples(sorted(examples, key=lambda example: example.source_tokens), tokenizer, window)
    return data


def public_name(source: str) -> str:
    """A Hub id as it is, and of a local path only the last part, since records are published."""
    path = Path(source).expanduser()
    return path.resolve().name if path.exists() else source


def _place_by_name(about: Mapping[str, Any], stages: Sequence[Mapping[str, Any]]) -> int:
    """A mended typo or a better parser changes the fingerprint, but the shuffle depends only on the number of rows."""
    sources = [source for stage in stages for source in stage["data"]]
    same = [source for source in sources if (source["name"], source["usable"]) == (about["name"], about["usable"])]
    return same[-1]["start"] + same[-1]["taken"] if same else 0


def _report(source: str, usable: int, total: int, counts: Mapping[str, int], window: int) -> None:
    notes = [f"{counts[cause]} left out as {why}" for cause, why in _LEFT_OUT.items() if cause in counts]
    notes += [f"{counts['truncated']} cut to {window} tokens"] if "truncated" in counts else []
    report = "; ".join([f"{source}: {usable} of {total} rows are usable", *notes])
    if not usable:
        raise ValueError(f"{report}. Check the file and its columns.")
    logger.info("%s.", report)
