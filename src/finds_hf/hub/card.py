"""A checkpoint's card: `model_card.md`, with its name, metadata and its marked parts written for that checkpoint."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import CardData, EvalResult, ModelCard, ModelCardData

_EXAMPLE_NAME = "org/finds-bart-large"
_MARKED = re.compile(r"(<!-- (\w+) -->\n).*?(\n<!-- /\2 -->)", re.DOTALL)
_METRICS = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeL": "ROUGE-L"}
_CONCEPTNET = {
    "name": "ConceptNet 5, in the topic lexicon",
    "credit": "Commonsense Computing Initiative, conceptnet.io",
    "licence": "CC BY-SA 4.0",
}

Record = Mapping[str, Any]


def render_card(name: str, config: Any, lexicon_source: str, record: Record) -> str:
    """`name` is what the card's code loads. `record` is the training record, or empty."""
    template, title = ModelCard(read_template()), name.rpartition("/")[2]
    terms = [*getattr(config, "data_terms", ()), *([_CONCEPTNET] if "ConceptNet" in lexicon_source else [])]
    parts = {
        "title": f"# {_plain(title)}",
        "model": _model(config, lexicon_source, record),
        "training": _training(record),
        "results": _scores(_results(record)),
        "terms": _terms(terms),
    }
    text = template.text.replace(json.dumps(_EXAMPLE_NAME), json.dumps(name, ensure_ascii=False))
    text = _MARKED.sub(lambda match: f"{match[1]}{parts[match[2]]}\n{match[3]}", text)
    return f"---\n{_metadata(template.data, title, record).to_yaml()}\n---\n{text}"


def read_template() -> str:
    """A build copies the file into the package; in a checkout it is at the root."""
    built = Path(__file__).with_name("model_card.md")
    return (built if built.is_file() else Path(__file__).parents[3] / built.name).read_text(encoding="utf-8")


def _metadata(shared: CardData, title: str, record: Record) -> ModelCardData:
    base = record.get("base_model") or ""
    on_hub = {each["name"].partition(":")[0] for stage in _stages(record) for each in stage["data"] if each["on_hub"]}
    scores = [
        EvalResult(
            task_type="summarization",
            dataset_type=result["dataset"],
            dataset_name=result["dataset"],
            dataset_split=result["split"],
            metric_type=metric,
            metric_name=label,
            metric_value=round(result["metrics"][metric], 2),
        )
        for result in _results(record)
        for metric, label in _METRICS.items()
    ]
    return ModelCardData(
        **{key: shared.get(key) for key in ("language", "library_name", "license", "pipeline_tag", "tags")},
        base_model=base if "/" in base else None,  # The Hub refuses one that it does not hold, such as a folder.
        datasets=sorted(on_hub) or None,
        model_name=title if scores else None,
        eval_results=scores or None,
    )


def _stages(record: Record) -> Sequence[Record]:
    return record.get("stages", ())


def _results(record: Record) -> Sequence[Record]:
    """Only scores of these very weights: those recorded for them, or else the last stage's evaluation."""
    if record.get("results"):
        return record["results"]
    last = _stages(record)[-1].get("evaluation") if _stages(record) else None
    if not last or not _METRICS.keys() <= last["scores"].keys():
        return []
    dataset, _, split = last["name"].partition(":") if last["on_hub"] else (last["name"], "", "")
    split = re.sub(r"^[\w.-]+:", "", split)  # ID:CONFIG:SPLIT
    return [
        {"dataset": dataset, "split": split or "validation", "metrics": last["scores"], "chosen_on": last["usable"]}
    ]


def _model(config: Any, lexicon_source: str, record: Record) -> str:
    rows = {
        "Base model": record.get("base_model") or "not recorded",
        "Layers": f"{config.encoder_layers} + {config.decoder_layers}, of width {config.d_model}",
        "Window": f"{config.max_position_embeddings:,} tokens",
        "Structures": f"{', '.join(config.structures)}; {config.fusion} fusion" if config.structures else "none",
        "Contrastive loss": f"{', '.join(config.scl_levels)}; weight {config.scl_weight}"
        if config.scl_weight
        else "off",
        "Topic lexicon": lexicon_source or "not recorded",
        "Format version": config.format_version,
    }
    return _table(("Setting", "Value"), rows.items())


def _training(record: Record) -> str:
    if not _stages(record):
        return "These weights come without a training record, which only a finished `finds train` run leaves."
    rows = [_stage_row(number, stage) for number, stage in enumerate(_stages(record), 1)]
    table = _table(("Stage", "Data (dialogues)", "Trained", "Steps", "Batch", "Learning rate", "Seed"), rows)
    return f"{table}\n\nEach stage continued from the one before. `training_run.json` holds every setting."


def _stage_row(number: int, stage: Record) -> Sequence[object]:
    settings = stage["settings"]
    data = ", ".join(f"{each['name']} ({each['taken']:,})" for each in stage["data"])
    trained = f"LoRA of rank {settings['lora_rank']}" if settings["lora_rank"] else "full weights"
    rate = f"{settings['learning_rate'] or 'default'}, {settings['schedule']}"
    return number, data, trained, stage["steps"], settings["batch_size"], rate, settings["seed"]


def _scores(results: Sequence[Record]) -> str:
    if not results:
        return "No scores are recorded for these weights. `finds evaluate` measures them."
    rows = [(r["dataset"], r["split"], *(f"{r['metrics'][metric]:.2f}" for metric in _METRICS)) for r in results]
    method = "F1 by `rouge_score`, stemmed, from 0 to 100."
    if count := results[0].get("chosen_on"):
        method += f" These {count:,} dialogues also chose the checkpoint, so new data may score lower."
    return f"{_table(('Data', 'Split', *_METRICS.values()), rows)}\n\n{method}"


def _terms(terms: Sequence[Record]) -> str:
    if not terms:
        return "No terms are recorded for the training data. Check them before you use or share these weights."
    table = _table(("Source", "Credit", "Licence"), [(each["name"], each["credit"], each["licence"]) for each in terms])
    if any(re.search(r"\bNC\b|non-?commercial", each["licence"], re.IGNORECASE) for each in terms):
        return (
            f"{table}\n\n**Some of this data is non-commercial.** Treat these weights, and any made from them, as such."
        )
    return table


def _table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [header, ["---"] * len(header), *(map(_plain, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _plain(value: object) -> str:
    """`value` on one line, with nothing that Markdown or HTML would act on."""
    return re.sub(r"[\\`*_~\[\]<>&|#$]", r"\\\g<0>", " ".join(str(value).split()))
