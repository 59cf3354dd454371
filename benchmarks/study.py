"""The paper's table 3: what each structure is worth, with equal data, steps and decoding in every arm.

A rerun resumes. The table and the plots go to the output folder.

    finds lexicon --conceptnet --output conceptnet.json
    python benchmarks/study.py --data train.jsonl --eval-data validation.jsonl --lexicon conceptnet.json --output study
"""

import argparse
import gc
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from finds_hf import Summarizer
from finds_hf.cli.terminal import show_progress_notes
from finds_hf.cli.train import keep_freed_memory
from finds_hf.evaluation.examples import read_data
from finds_hf.evaluation.models import exchange_preference, summarize_all
from finds_hf.evaluation.plots import plot_breakdowns
from finds_hf.evaluation.protocols import score_summaries
from finds_hf.evaluation.report import System, build_report
from finds_hf.evaluation.significance import Bootstrap
from finds_hf.hub.adapters import load_model
from finds_hf.modeling.configuration_finds import STRUCTURES
from finds_hf.training.run import train
from finds_hf.training.run_folder import write_json
from finds_hf.training.settings import TrainingSettings


class Arm(NamedTuple):
    label: str
    against: str | None
    settings: dict


ARMS = {
    "plain": Arm("Plain BART", None, {"structures": ()}),
    "gated": Arm("Gated", "plain", {}),
    "scl": Arm("Gated, with SCL", "gated", {"scl_weight": 0.1}),
    "embeddings": Arm("Gated, embedding lexicon", "gated", {"lexicon": None}),
    "paper": Arm("The paper's fusion", "plain", {"fusion": "paper"}),
}
for left_out in STRUCTURES:
    others = tuple(name for name in STRUCTURES if name != left_out)
    ARMS[f"no-{left_out}"] = Arm(f"less {left_out.upper()}", "paper", {"fusion": "paper", "structures": others})
REPEATED = ("plain", "gated")
PLOTTED = ("plain", "gated", "paper")
MEASURES = {"Loss": ".3f", "ROUGE-1": ".2f", "ROUGE-2": ".2f", "ROUGE-L": ".2f", "Exchange errors, %": ".1f"}


def run_arm(args: argparse.Namespace, name: str, seed: int, examples: list) -> dict:
    """The arm's summaries and its scores for each dialogue. Whatever is already on disk is not done again."""
    folder = args.output / f"{name}-{seed}"
    shared = {key: getattr(args, key) for key in ("model", "lexicon", "epochs", "batch_size", "learning_rate")}
    data = {"data": (args.data,), "rows": (args.rows,), "exclude": (args.eval_data,)}
    train(TrainingSettings(**data, **shared | ARMS[name].settings, seed=seed), folder)
    gc.collect()  # The Trainer's cycles hold the optimizer's state.
    saved, references = folder / "scores.json", [example.references[0] for example in examples]
    if saved.is_file() and (scores := json.loads(saved.read_text()))["references"] == references:
        return scores
    model, tokenizer = load_model(folder)
    fast, exact = Summarizer(model, tokenizer), Summarizer(model, tokenizer, exact=True)
    dialogues = [example.turns for example in examples]
    mean_tokens = np.mean([len(ids) for ids in tokenizer(text_target=references)["input_ids"]])
    scores = {
        "references": references,
        "summaries": summarize_all(fast, dialogues),
        "Loss": [-each / mean_tokens for each in exact.log_likelihood(dialogues, references)],  # Averages to per token.
        "Exchange errors, %": (100 - exchange_preference(fast, examples)["reference_preferred"]).tolist(),
    }
    rouge = score_summaries(scores["summaries"], [example.references for example in examples])
    scores |= {f"ROUGE-{kind}": rouge.per_example(f"rouge{kind}").tolist() for kind in "12L"}
    write_json(saved, scores)
    return scores


def tables(results: dict[tuple[str, int], dict]) -> str:
    """Each run's means, and each arm's paired gain over its baseline, averaged over the seeds that both have."""
    means, gains = [["Arm", "Seed", *MEASURES]], [["Arm", "Against", "Seeds", *MEASURES]]
    for (name, seed), scores in results.items():
        means.append([ARMS[name].label, seed, *(f"{np.mean(scores[key]):{form}}" for key, form in MEASURES.items())])
    for name, arm in ARMS.items():
        if seeds := [seed for each, seed in results if each == name and (arm.against, seed) in results]:
            gains.append([arm.label, ARMS[arm.against].label, len(seeds)])
            for key, form in MEASURES.items():
                pair = (np.mean([results[each, seed][key] for seed in seeds], axis=0) for each in (name, arm.against))
                gain = Bootstrap().compare(*pair)
                gains[-1].append(f"{gain.mean:+{form}} [{gain.low:+{form}}, {gain.high:+{form}}]")
    return "\n\n".join(map(markdown, (means, gains)))


def markdown(rows: list[list]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", required=True)
    parser.add_argument("--eval-data", required=True)
    parser.add_argument("--lexicon", required=True, help="from `finds lexicon --conceptnet`")
    parser.add_argument("--output", required=True, type=Path)
    parser.add_argument("--model", default="facebook/bart-base")
    parser.add_argument("--rows", type=int, default=1200)
    parser.add_argument("--eval-rows", type=int, default=300)
    parser.add_argument("--epochs", type=float, default=1)
    parser.add_argument("--batch-size", type=int, default=8)
    parser.add_argument("--learning-rate", type=float, default=5e-5)
    parser.add_argument("--seeds", type=int, default=3, help="for plain and gated; the other arms take one")
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS), help="to share out among processes")
    args = parser.parse_args(argv)

    examples = read_data(args.eval_data, limit=args.eval_rows, needs_dialogues=True).examples
    runs = [(name, seed) for name in args.arms for seed in range(args.seeds if name in REPEATED else 1)]
    results = {run: run_arm(args, *run, examples) for run in runs}
    (args.output / "table.md").write_text(tables(results) + "\n")
    print((args.output / "table.md").read_text())
    if systems := [System(ARMS[name].label, results[name, 0]["summaries"]) for name in PLOTTED if name in args.arms]:
        plot_breakdowns(build_report(examples, systems, ["rouge_score"])).savefig(args.output / "breakdowns.png")


if __name__ == "__main__":
    show_progress_notes()
    keep_freed_memory()
    main()
