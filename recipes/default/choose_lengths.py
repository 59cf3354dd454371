"""Score each `length_penalty` on validation data.

python recipes/default/choose_lengths.py runs/stage-6 samsum/validation.jsonl
"""

import argparse

from finds_hf import Summarizer
from finds_hf.evaluation.examples import read_data
from finds_hf.evaluation.protocols import score_summaries

PENALTIES = (0.25, 0.5, 0.75, 1.0, 1.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("data")
    parser.add_argument("--rows", type=int, help="use only the first rows")
    args = parser.parse_args()
    summarizer = Summarizer.from_pretrained(args.model)
    examples = read_data(args.data, limit=args.rows, needs_dialogues=True).examples

    print("penalty  words  ROUGE-1 / 2 / L")
    for penalty in PENALTIES:
        texts = [each.text for each in summarizer.summarize([each.turns for each in examples], length_penalty=penalty)]
        scores = score_summaries(texts, [each.references for each in examples]).means()
        rouge = " / ".join(f"{scores[name]:.2f}" for name in ("rouge1", "rouge2", "rougeL"))
        print(f"{penalty:7}  {sum(len(text.split()) for text in texts) / len(texts):5.1f}  {rouge}")


if __name__ == "__main__":
    main()
