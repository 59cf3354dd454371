"""Score each `length_penalty` and `min_length_factor` on validation data, from one search.

Neither setting changes which beams live on, only which endings count. So the search is run once, to the longest
minimum, and every ending that it passes is kept.

    python recipes/default/choose_lengths.py runs/stage-2 samsum/validation.jsonl
"""

import argparse
from dataclasses import dataclass, field, replace
from itertools import product

from finds_hf import Summarizer
from finds_hf.evaluation.protocols import score_summaries
from finds_hf.modeling.beam_search import Beams, batches, search
from finds_hf.modeling.search_settings import SearchSettings, least_length
from finds_hf.tables import read_rows

FACTORS = (0, 1.4, 1.6, 1.8, 2.0, 2.2)
PENALTIES = (0.5, 1.0, 1.5, 2.0)


@dataclass
class Recording(Beams):
    steps: list = field(default_factory=list)

    def advance(self, scores, parents, tokens) -> None:
        best = list(zip(scores, parents, tokens, strict=True))[: self.settings.num_beams]
        self.steps.append([(s, self.live[p].tokens) for s, p, t in best if t == self.settings.eos_token_id])
        super().advance(scores, parents, tokens)
        self.done = not self.live or len(self.endings(self.min_length)) >= self.settings.num_beams

    def forbidden_after(self, tokens):
        return [token for token in super().forbidden_after(tokens) if token != self.settings.eos_token_id]

    def endings(self, least: int) -> list:
        """Those that a search with this minimum would have met before it stopped."""
        found = []
        for step in self.steps:
            if len(found) < self.settings.num_beams:
                found += [(score, tokens) for score, tokens in step if len(tokens) >= least]
        return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("data")
    parser.add_argument("--rows", type=int, help="use only the first rows")
    args = parser.parse_args()
    summarizer, rows = Summarizer.from_pretrained(args.model), list(read_rows(args.data))[: args.rows]
    model, tokenizer = summarizer.model, summarizer.tokenizer
    passages = [plan.passages[0] for plan in tokenizer.reading_plans([row["dialogue"] for row in rows])]
    lengths = [sum(tokenizer.count_tokens(passage.turns)) + 1 for passage in passages]

    def floors(factor: float) -> list[int]:
        model.generation_config.min_length_factor = factor
        return [least_length(model, {}, length) for length in lengths]

    settings = replace(SearchSettings.covering(model, {}), early_stopping=True)
    searches = [Recording(settings, min_length=least) for least in floors(max(FACTORS))]
    for batch in batches(lengths, settings.num_beams, model.device):
        inputs = tokenizer([passages[row].turns for row in batch], padding=True, return_tensors="pt")
        search(model, inputs, [searches[row] for row in batch])

    print("factor  penalty  words  ROUGE-1 / 2 / L")
    for factor, penalty in product(FACTORS, PENALTIES):
        texts = []
        for passage, recording, least in zip(passages, searches, floors(factor), strict=True):
            _, tokens = max(recording.endings(least), key=lambda ending: ending[0] / len(ending[1]) ** penalty)
            texts.append(passage.finish(tokenizer.decode(tokens, skip_special_tokens=True)))
        scores = score_summaries(texts, [row["summary"] for row in rows]).means()
        rouge = " / ".join(f"{scores[name]:.2f}" for name in ("rouge1", "rouge2", "rougeL"))
        print(f"{factor:6}  {penalty:7}  {sum(len(text.split()) for text in texts) / len(texts):5.1f}  {rouge}")


if __name__ == "__main__":
    main()
