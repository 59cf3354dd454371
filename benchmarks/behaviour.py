"""Does a summary state the outcome? Scores a model on the chats of data/behaviour-SPLIT.jsonl."""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean

SPLITS = ("validation", "test")


def read_chats(split: str) -> list[dict]:
    file = Path(__file__).parent / "data" / f"behaviour-{split}.jsonl"
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def is_right(chat: dict, summary: str) -> bool:
    def found(pattern: str) -> bool:
        return re.search(pattern, " ".join(summary.split()), re.IGNORECASE) is not None

    return all(map(found, chat["must"])) and not any(map(found, chat["must_not"]))


def score(chats: list[dict], summaries: list[str]) -> dict:
    verdicts, failures = defaultdict(list), []
    for chat, summary in zip(chats, summaries, strict=True):
        right = is_right(chat, summary)
        verdicts[chat["kind"]].append(right)
        if not right:
            failures.append({"id": chat["id"], "expected": chat["a_right_summary_shows"], "summary": summary})
    by_kind = {kind: fmean(rights) for kind, rights in verdicts.items()}
    return {"chats": len(chats), "right": 1 - len(failures) / len(chats), "by_kind": by_kind, "failures": failures}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a checkpoint's folder or Hub name (default: the packaged model)")
    parser.add_argument("--split", choices=SPLITS, default=SPLITS[0], help="choose on validation; report test")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    args = parser.parse_args()

    from finds_hf import Summarizer

    summarizer = Summarizer.from_pretrained(args.model)
    chats = read_chats(args.split)
    scores = score(chats, [summary.text for summary in summarizer.summarize([chat["dialogue"] for chat in chats])])
    if args.json:
        print(json.dumps(scores, indent=2))
        return
    for failure in scores["failures"]:
        print("{id}\n  expected: {expected}\n  summary:  {summary}".format(**failure))
    for kind, share in {**scores["by_kind"], "all": scores["right"]}.items():
        print(f"{kind:<16}{share:>5.0%}")


if __name__ == "__main__":
    main()
