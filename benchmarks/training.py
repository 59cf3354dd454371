"""Full fine-tuning speed and peak memory: the stock Seq2SeqTrainer on BART, against our trainer on BART and FinDS.

Each arm has its own process and trains on the same rows once. Our two arms take turns step by step, so that a busy
machine slows both alike.

    python benchmarks/training.py --data train.jsonl
    python benchmarks/training.py --random-weights --rows 2048    # BART-large's shape; downloads nothing
"""

import argparse
import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

ARMS = {
    "stock": "stock BART, default settings",
    "matched": "stock BART, our precision and step",
    "plain": "our trainer, plain BART",
    "gated": "our trainer, gated FinDS",
}
GROUPS = (("plain", "gated"), ("matched",), ("stock",))
STEP = 16


def generated_rows(count: int) -> list[dict]:
    """Chats of made-up words, with lengths spread as SAMSum's are: about 150 tokens in, and 25 out."""
    generator = random.Random(0)
    words = ["".join(generator.choices("abcdefghijklmnopqrstuvwxyz", k=5)) for _ in range(500)]

    def sentence(length: float) -> str:
        return " ".join(generator.choices(words, k=max(1, round(length))))

    rows = []
    for _ in range(count):
        size, names = min(generator.lognormvariate(0, 0.65), 6), generator.sample(["Ann", "Bo", "Cy", "Di"], 3)
        turns = [f"{generator.choice(names)}: {sentence(generator.uniform(2, 19))}" for _ in range(1 + int(8.5 * size))]
        rows.append({"dialogue": "\n".join(turns), "summary": sentence(21 * size**0.4 * generator.uniform(0.5, 1.5))})
    return rows


def write_random_bart(folder: Path, rows: list[dict], width: int = 1024, layers: int = 12) -> None:
    from transformers import BartConfig, BartForConditionalGeneration, BartTokenizer

    specials = {token: index for index, token in enumerate(["<s>", "<pad>", "</s>", "<unk>", "<mask>"])}
    text = [f" {line}" for row in rows for line in row["dialogue"].splitlines()]
    tokenizer = BartTokenizer(vocab=specials, merges=[]).train_new_from_iterator(text, 4000, show_progress=False)
    tokenizer.save_pretrained(folder)
    sizes = {"layers": layers, "attention_heads": 16, "ffn_dim": 4 * width}
    sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
    BartForConditionalGeneration(BartConfig(vocab_size=50265, d_model=width, **sizes)).save_pretrained(folder)


def stock_trainer(model: str, rows: list[dict], output: str, **arguments):
    import torch
    from transformers import (
        AutoTokenizer,
        BartForConditionalGeneration,
        DataCollatorForSeq2Seq,
        Seq2SeqTrainer,
        Seq2SeqTrainingArguments,
    )

    bart = BartForConditionalGeneration.from_pretrained(model, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(model)
    window = {"truncation": True, "max_length": bart.config.max_position_embeddings}
    encoded = [dict(tokenizer(row["dialogue"], text_target=row["summary"], **window)) for row in rows]
    on_cpu = not torch.cuda.is_available()
    args = Seq2SeqTrainingArguments(output, num_train_epochs=1, use_cpu=on_cpu, disable_tqdm=True, **arguments)
    return Seq2SeqTrainer(bart, args, DataCollatorForSeq2Seq(tokenizer, bart), encoded)


def our_trainer(model: str, rows: list[dict], output: str, **options):
    """As `finds train` builds it."""
    from finds_hf.cli.train import keep_freed_memory
    from finds_hf.tokenization.dialogues import as_turns
    from finds_hf.training.arguments import training_arguments
    from finds_hf.training.data import Pair
    from finds_hf.training.examples import Examples, make_examples
    from finds_hf.training.run import build_trainer
    from finds_hf.training.settings import TrainingSettings
    from finds_hf.training.trainable import fit_to_model, load_trainable

    keep_freed_memory()
    settings = fit_to_model(TrainingSettings(("rows",), model=model, epochs=1, batch_size=STEP, **options), Path(model))
    args = training_arguments(settings, Path(output))
    finds, tokenizer = load_trainable(settings, Path(model), args)
    pairs = [Pair(as_turns(row["dialogue"]), row["summary"]) for row in rows]
    examples, _ = make_examples(pairs, tokenizer, tokenizer.model_max_length, truncate=True)
    return build_trainer(settings, args, finds, Examples(examples, tokenizer, tokenizer.model_max_length))


def measure(arm: str, model: str, rows: list[dict], precision: str, turn, everyone) -> dict:
    import torch
    from transformers import PrinterCallback, TrainerCallback, logging

    from finds_hf.training.arguments import has_bf16

    multiprocessing.set_start_method(None, force=True)  # As in a user's process; this one was spawned.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    on_gpu, seconds, cpu_seconds = torch.cuda.is_available(), [], []
    bf16 = precision == "bf16" or (precision == "auto" and has_bf16(on_cpu=not on_gpu))

    class Stopwatch(TrainerCallback):
        def on_train_begin(self, *_, **__):
            everyone.wait()
            turn.acquire()
            self.started, self.cpu_before = time.perf_counter(), time.process_time()

        def on_step_end(self, args, state, control, **_):
            if on_gpu:
                torch.cuda.synchronize()
            seconds.append(time.perf_counter() - self.started)
            cpu_seconds.append(time.process_time() - self.cpu_before)
            control.should_save = False  # Saving is not timed, in any arm.
            turn.release()
            everyone.wait()
            if not control.should_training_stop:
                self.on_train_begin()

    with tempfile.TemporaryDirectory() as output:
        if arm in ("stock", "matched"):
            matched = {"bf16": bf16, "gradient_accumulation_steps": STEP // 8} if arm == "matched" else {}
            trainer = stock_trainer(model, rows, output, **matched)
        else:
            trainer = our_trainer(model, rows, output, precision=precision, structures=() if arm == "plain" else None)
        trainer.remove_callback(PrinterCallback)
        trainer.add_callback(Stopwatch)
        if on_gpu:  # CUDA loads its kernels on first use.
            batch = trainer.data_collator([trainer.train_dataset[index] for index in range(2)])
            trainer.model(**{name: tensor.cuda() for name, tensor in batch.items()}).loss.backward()
        trainer.train()
    resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "device": torch.cuda.get_device_name() if on_gpu else f"CPU, {torch.get_num_threads()} threads",
        "precision": "bf16" if trainer.args.bf16 else "fp32",
        "batch": f"{trainer.args.gradient_accumulation_steps} x {trainer.args.train_batch_size}",
        "examples_per_second": len(trainer.train_dataset) / sum(seconds),
        "peak_gib": (torch.cuda.max_memory_allocated() if on_gpu else resident) / 2**30,
        "cores_busy": sum(cpu_seconds) / sum(seconds),  # Well under the threads, on a CPU, means a disturbed timing.
        "step_seconds": [round(each, 3) for each in seconds],
    }


def run_group(arms: list[str], *arguments) -> dict:
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(len(arms), context) as pool:
        turn, everyone = manager.Lock(), manager.Barrier(len(arms), timeout=600)
        jobs = {arm: pool.submit(measure, arm, *arguments, turn, everyone) for arm in arms}
        return {arm: job.result() for arm, job in jobs.items()}


def sample_rows(source: str, count: int) -> list[dict]:
    from finds_hf.training.data import read_pairs

    pairs = [pair for pair in read_pairs(source) if pair.turns and pair.summary]
    return [
        {"dialogue": "\n".join(f"{turn.speaker}: {turn.text}" for turn in turns), "summary": summary}
        for turns, summary in random.Random(0).sample(pairs, min(count, len(pairs)))
    ]


def print_table(results: dict) -> None:
    print("| Arm | Precision | Batch | Examples/s | Peak GiB | Cores busy |\n|---|---|---|---|---|---|")
    for arm, found in results.items():
        figures = f"{found['examples_per_second']:.2f} | {found['peak_gib']:.1f} | {found['cores_busy']:.1f}"
        print(f"| {ARMS[arm]} | {found['precision']} | {found['batch']} | {figures} |")
    rates = {arm: found["examples_per_second"] for arm, found in results.items()}
    for arm in ("stock", "matched"):
        if rates.keys() >= {arm, "gated"}:
            print(f"Gated FinDS against {ARMS[arm]}: {rates['gated'] / rates[arm]:.2f}x (target 1.5x)")
    if rates.keys() >= {"plain", "gated"}:
        print(f"The gates add {rates['plain'] / rates['gated'] - 1:.1%} to the time (target at most 10%)")
    print("On", next(iter(results.values()))["device"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    inputs = parser.add_mutually_exclusive_group(required=True)
    inputs.add_argument("--data", help="dialogues with summaries, such as SAMSum's training split")
    inputs.add_argument("--random-weights", action="store_true", help="BART-large's shape, on generated text")
    parser.add_argument("--model", default="facebook/bart-base", help="a plain BART (default: %(default)s)")
    parser.add_argument("--rows", type=int, default=96, help="rows for each arm; a GPU needs about 2048")
    parser.add_argument("--precision", choices=("auto", "bf16", "fp32"), default="auto")
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS))
    parser.add_argument("--json", action="store_true", help="print every figure as JSON")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        if args.random_weights:
            rows, model = generated_rows(args.rows), scratch
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:  # Keeps this process small.
                pool.submit(write_random_bart, Path(scratch), rows).result()
        else:
            from finds_hf.hub.loading import locate

            rows, model = sample_rows(args.data, args.rows), str(locate(args.model))
        results = {}
        for group in GROUPS:
            if arms := [arm for arm in group if arm in args.arms]:
                measured = run_group(arms, model, rows, args.precision)
                print(json.dumps(measured), file=sys.stderr)
                results |= measured
    print(json.dumps(results, indent=2)) if args.json else print_table(results)


if __name__ == "__main__":
    main()
