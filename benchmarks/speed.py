"""Time, peak memory and ROUGE of every interface beside CTranslate2 and stock BART, on a CPU, in one run.

Each system has its own process, the same threads and the same weights, less the gates for the peers. The peers are
handed our token ids and sections, so only our figures include reading, tokenizing and checking.

    python benchmarks/speed.py --data test.jsonl --meetings meetings.jsonl
"""

import argparse
import json
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields
from itertools import accumulate, islice
from pathlib import Path

SINGLY, FLOAT_CHATS, LONG_DIALOGUES = 8, 16, 4
CT2_BATCH_SIZES = (8, 16, 32)
STOCK_SCRIPT = """
import sys
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(sys.argv[1]), AutoTokenizer.from_pretrained(sys.argv[1])
tokens = model.generate(**tokenizer(open(sys.argv[2]).read(), return_tensors="pt"))
print(tokenizer.decode(tokens[0], skip_special_tokens=True))
"""


def prepare(args: argparse.Namespace, folder: Path) -> dict:
    """Write the weights in each system's form. Returns each job's dialogues, and its passages as token ids."""
    import ctranslate2
    from transformers import BartConfig, BartForConditionalGeneration

    from finds_hf import Summarizer
    from finds_hf.hub.adapters import load_model
    from finds_hf.tables import read_rows

    model, tokenizer = load_model(args.model)
    for part in (model, tokenizer):
        part.save_pretrained(folder / "finds")
    shape = {field.name: getattr(model.config, field.name) for field in fields(BartConfig)}
    config = BartConfig(**shape, normalize_before=False)  # CTranslate2 asks for this old setting.
    BartForConditionalGeneration.from_pretrained(folder / "finds", config=config).save_pretrained(folder / "bart")
    tokenizer.backend_tokenizer.save(str(folder / "bart" / "tokenizer.json"))
    ctranslate2.converters.TransformersConverter(str(folder / "bart")).convert(str(folder / "ct2"), quantization="int8")
    Summarizer.from_pretrained(args.model, device="cpu")  # Fills the int8 cache: we time second runs.

    rows = list(islice(read_rows(args.data), args.rows))
    meetings = [row["dialogue"] for row in islice(read_rows(args.meetings), LONG_DIALOGUES)]
    chats = [row["dialogue"] for row in rows]
    jobs = {
        "chats": chats,
        "singly": chats[:SINGLY],
        "few": chats[:FLOAT_CHATS],
        "few singly": chats[: SINGLY // 2],
        "900 tokens": [_middle(meeting, tokenizer, 900) for meeting in meetings],
        "meeting": [min(meetings, key=len)],
    }
    passages = {job: [p for plan in tokenizer.reading_plans(each) for p in plan.passages] for job, each in jobs.items()}
    ids = {job: tokenizer([passage.turns for passage in each])["input_ids"] for job, each in passages.items()}
    return {"dialogues": jobs, "ids": ids, "references": [row["summary"] for row in rows]}


def _middle(meeting: str, tokenizer, tokens: int) -> str:
    from finds_hf.tokenization.dialogues import as_turns

    turns = as_turns(meeting)
    turns = turns[len(turns) // 3 :]
    totals = accumulate(tokenizer.count_tokens(turns))
    return "\n".join(f"{t.speaker}: {t.text}" for t, total in zip(turns, totals, strict=True) if total <= tokens)


def summarizer(folder: Path, model: str | None, exact: bool = False):
    from finds_hf import Summarizer

    loaded = Summarizer.from_pretrained(model, exact=exact, device="cpu")
    return lambda dialogues, _: [summary.text for summary in loaded.summarize(dialogues)]


def exact_summarizer(folder: Path, model: str | None):
    return summarizer(folder, model, exact=True)


def pipeline(folder: Path, _: str | None):
    import transformers

    loaded = transformers.pipeline("summarization", model=str(folder / "finds"), trust_remote_code=True, device="cpu")
    return lambda dialogues, _: [result["summary_text"] for result in loaded(dialogues)]


def ctranslate(folder: Path, _: str | None):
    import ctranslate2
    from tokenizers import Tokenizer

    vocabulary = Tokenizer.from_file(str(folder / "bart" / "tokenizer.json"))
    settings = json.loads((folder / "bart" / "generation_config.json").read_text())
    threads = int(os.environ["OMP_NUM_THREADS"])
    translator = ctranslate2.Translator(str(folder / "ct2"), compute_type="int8", intra_threads=threads)

    def run(_, ids, batch_size=CT2_BATCH_SIZES[0]):
        results = translator.translate_batch(
            [list(map(vocabulary.id_to_token, row)) for row in ids],
            target_prefix=[["<s>"]] * len(ids),
            max_batch_size=batch_size,
            beam_size=4,
            max_decoding_length=settings["max_length"],
            **{name: settings[name] for name in ("length_penalty", "no_repeat_ngram_size")},
        )
        return [vocabulary.decode(list(map(vocabulary.token_to_id, each.hypotheses[0]))) for each in results]

    return run


def generate(folder: Path, _: str | None):
    from finds_hf import FinDSForConditionalGeneration, FinDSTokenizer

    model = FinDSForConditionalGeneration.from_pretrained(folder / "finds")
    tokenizer = FinDSTokenizer.from_pretrained(folder / "finds")
    return _in_eights(model, tokenizer, lambda texts, _: tokenizer(texts, padding=True, return_tensors="pt"))


def stock_generate(folder: Path, _: str | None):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    model = AutoModelForSeq2SeqLM.from_pretrained(folder / "bart")
    tokenizer = AutoTokenizer.from_pretrained(folder / "bart")
    return _in_eights(model, tokenizer, lambda _, ids: tokenizer.pad({"input_ids": ids}, return_tensors="pt"))


def _in_eights(model, tokenizer, encode):
    def run(dialogues, ids):
        order, texts = sorted(range(len(ids)), key=lambda row: len(ids[row])), {}
        for rows in (order[start : start + 8] for start in range(0, len(order), 8)):
            tokens = model.generate(**encode([dialogues[row] for row in rows], [ids[row] for row in rows]))
            texts.update(zip(rows, tokenizer.batch_decode(tokens, skip_special_tokens=True), strict=True))
        return [texts[row] for row in range(len(ids))]

    return run


FAST_JOBS, FLOAT_JOBS = ("chats", "singly", "900 tokens", "meeting"), ("few", "few singly", "900 tokens")
SYSTEMS = {
    "CTranslate2 int8": (ctranslate, FAST_JOBS),
    "`Summarizer`": (summarizer, FAST_JOBS),
    "pipeline": (pipeline, FAST_JOBS),
    "`Summarizer`, exact": (exact_summarizer, FAST_JOBS[:2]),
    "stock BART `generate`": (stock_generate, FLOAT_JOBS),
    "FinDS `generate`": (generate, FLOAT_JOBS),
}


def measure(system: str, folder: Path, model: str | None, work: dict) -> dict:
    load, jobs = SYSTEMS[system]
    run, results = load(folder, model), {}
    run(work["dialogues"]["chats"][-1:], work["ids"]["chats"][-1:])
    for job in jobs:
        dialogues, ids, trials = work["dialogues"][job], work["ids"][job], []
        sizes = [(size,) for size in CT2_BATCH_SIZES] if load is ctranslate and job == "chats" else [()]
        for size in sizes:
            started = time.perf_counter()
            if "singly" in job:
                texts = [run([dialogue], [row])[0] for dialogue, row in zip(dialogues, ids, strict=True)]
            else:
                texts = run(dialogues, ids, *size)
            trials.append({"seconds": (time.perf_counter() - started) / len(dialogues), "batch": size, "texts": texts})
        results[job] = min(trials, key=lambda trial: trial["seconds"])
    return results | {"peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6}


def tokenizing(folder: Path, dialogues: list[str]) -> dict:
    """Our time over the plain tokenizer's, at the best of several runs."""
    import timeit

    from transformers import AutoTokenizer

    from finds_hf import FinDSTokenizer

    both = FinDSTokenizer.from_pretrained(folder / "finds"), AutoTokenizer.from_pretrained(folder / "bart")
    calls = {
        "one at a time": lambda tokenizer: [tokenizer(dialogue) for dialogue in dialogues],
        "as one list": lambda tokenizer: tokenizer(dialogues),
        "as padded tensors": lambda tokenizer: tokenizer(dialogues, padding=True, return_tensors="pt"),
    }
    best = lambda call, tokenizer: min(timeit.repeat(lambda: call(tokenizer), number=1, repeat=7))  # noqa: E731
    return {name: best(call, both[0]) / best(call, both[1]) for name, call in calls.items()}


def whole_process(*command) -> dict:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed.")
    return {"seconds": time.perf_counter() - started, "peak_gb": usage.ru_maxrss / 1e6}


def processes(folder: Path, model: str | None, chats: list[str]) -> dict:
    files = [folder / f"{number}.txt" for number in range(len(chats))]
    for file, chat in zip(files, chats, strict=True):
        file.write_text(chat, encoding="utf-8")
    finds = ["-m", "finds_hf", "summarize", "--device", "cpu", *(["--model", model] if model else [])]
    commands = {
        "a script with stock BART, one chat": ("-c", STOCK_SCRIPT, folder / "bart", files[0]),
        "`finds summarize`, one chat": (*finds, files[0]),
    }
    found = {
        name: min((whole_process(*command) for _ in range(2)), key=lambda run: run["seconds"])
        for name, command in commands.items()
    }
    return found | {f"`finds summarize`, {len(files)} chats": whole_process(*finds, *files)}


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def print_table(results: dict, jobs: tuple[str, ...], references: list[str]) -> None:
    from finds_hf.evaluation.protocols import score_summaries

    systems = {name: found for name, found in results.items() if jobs[0] in found}
    peer = next(iter(systems.values()))
    print("\n| Seconds a dialogue |", " | ".join(jobs), "| Peak GB | Words | ROUGE-1 / 2 / L |")
    print("|---" * (len(jobs) + 4) + "|")
    for name, found in systems.items():
        texts = found[jobs[0]]["texts"]
        scores = score_summaries(texts, references[: len(texts)])
        rouge = " / ".join(f"{scores.per_example(key).mean():.1f}" for key in ("rouge1", "rouge2", "rougeL"))
        ratio = lambda job, found=found: f" ({peer[job]['seconds'] / found[job]['seconds']:.1f}x)"  # noqa: E731
        cells = [
            f"{found[job]['seconds']:.2f}{ratio(job) * (found is not peer)}" if job in found else "" for job in jobs
        ]
        words = sum(len(text.split()) for text in texts) / len(texts)
        print(f"| {name} |", " | ".join(cells), f"| {found['peak_gb']:.1f} | {words:.1f} | {rouge} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", required=True, help="short chats, with `dialogue` and `summary` columns")
    parser.add_argument("--meetings", required=True, help="long meetings, with a `dialogue` column")
    parser.add_argument("--model", help="default: the default model")
    parser.add_argument("--rows", type=int, default=64)
    args = parser.parse_args()
    os.environ.setdefault("OMP_NUM_THREADS", str(os.cpu_count()))
    os.environ.update(TRANSFORMERS_VERBOSITY="error", HF_HUB_DISABLE_PROGRESS_BARS="1")

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        work = apart(prepare, args, folder)
        results = {system: apart(measure, system, folder, args.model, work) for system in SYSTEMS}
        for jobs in (FAST_JOBS, FLOAT_JOBS):
            print_table(results, jobs, work["references"])
        print("\nCTranslate2's best batch size:", *results["CTranslate2 int8"]["chats"]["batch"])
        print("The meeting has", len(work["dialogues"]["meeting"][0].split()), "words.")
        print("\n| Whole process | Seconds | Peak GB |\n|---|---|---|")
        for name, found in processes(folder, args.model, work["dialogues"]["chats"]).items():
            print(f"| {name} | {found['seconds']:.1f} | {found['peak_gb']:.2f} |")
        ratios = apart(tokenizing, folder, work["dialogues"]["chats"])
        print("\nTokenizing, against BART's tokenizer:", ", ".join(f"{r:.1f}x {how}" for how, r in ratios.items()))


if __name__ == "__main__":
    main()
