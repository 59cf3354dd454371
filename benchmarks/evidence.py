"""Do the cited turns matter? How far a sentence's log-likelihood falls when they are removed from the dialogue.

Every method removes as many turns as the product cites for that sentence.
"""

import argparse
import random
from collections import defaultdict
from functools import cache

import numpy as np
import torch

from finds_hf import Summarizer
from finds_hf.evaluation.examples import read_data
from finds_hf.evaluation.significance import Bootstrap
from finds_hf.tokenization.evidence import WordOverlap, best_turns, claims_of, ranked

SHIPPED = "word overlap (shipped)"
LEAST_TURNS = 8  # Up to four are cited, and there must be as many others.


@torch.inference_mode()
def attention_scores(summarizer: Summarizer, passage, sentences: list[str]) -> list[dict[int, float]]:
    """For each sentence, read alone, the cross-attention on each turn over all layers and heads.

    Each weight is multiplied by the length of the value it selects, which ranks turns better than weights alone.
    """
    model, tokenizer = summarizer.model, summarizer.tokenizer
    inputs = tokenizer([passage.turns], return_tensors="pt").to(model.device)
    source = model.get_encoder()(**inputs).last_hidden_state
    heads, decoder = model.config.decoder_attention_heads, model.get_decoder()
    values = [layer.encoder_attn.v_proj(source)[0].unflatten(1, (heads, -1)) for layer in decoder.layers]
    lengths, scores = torch.stack(values).float().norm(dim=3), []  # [layers, L, H]
    for sentence in sentences:
        labels = tokenizer(text_target=sentence, return_tensors="pt")["input_ids"].to(model.device)
        fed = model.prepare_decoder_input_ids_from_labels(labels)
        output = decoder(fed, encoder_hidden_states=source, output_attentions=True, use_cache=False)
        by_token = torch.einsum("nhtl,nlh->l", torch.cat(output.cross_attentions)[:, :, 1:-1].float(), lengths)
        scores.append({n: float(by_token[inputs["turn_ids"][0] == n].sum()) for n in range(len(passage.turns))})
    return scores


def choices(overlap, attention, turns, generator: random.Random) -> dict[str, list[int]]:
    cited, totals = best_turns(overlap), (sum(overlap.values()) or 1, sum(attention.values()))
    both = {number: overlap[number] / totals[0] + attention[number] / totals[1] for number in overlap}
    others = {number: len(turn.text) for number, turn in enumerate(turns) if number not in cited}
    return {
        SHIPPED: cited,
        "both, in equal parts": ranked(both)[: len(cited)],
        "cross-attention": ranked(attention)[: len(cited)],
        "longest other turns": ranked(others)[: len(cited)],
        "random other turns": generator.sample(list(others), len(cited)),
    }


def sentence_scorer(summarizer: Summarizer, passage, sentences: list[str]):
    """A function from removed turns to each sentence's log-likelihood, given the sentences before it."""
    model, tokenizer = summarizer.model, summarizer.tokenizer
    pieces = [ids[1:-1] for ids in tokenizer(text_target=sentences)["input_ids"]]
    labels = torch.tensor([sum(pieces, [tokenizer.bos_token_id])], device=model.device)

    @cache
    @torch.inference_mode()
    def score(removed: frozenset[int]) -> list[float]:
        kept = [turn for number, turn in enumerate(passage.turns) if number not in removed]
        inputs = tokenizer([kept], return_tensors="pt").to(model.device)
        fed = model.prepare_decoder_input_ids_from_labels(labels)
        logits = model(**inputs, decoder_input_ids=fed, use_cache=False).logits[0].float()
        by_token = logits.log_softmax(-1).gather(1, labels.T)[1:]
        return [float(part.sum()) for part in by_token.split([len(piece) for piece in pieces])]

    return score


def measure(summarizer: Summarizer, plans: list) -> tuple[dict[str, np.ndarray], list[int]]:
    """Each method's mean fall for each dialogue, and the number of turns cited for each sentence."""
    falls, counts, generator = defaultdict(list), [], random.Random(0)
    results = summarizer.writer.summarize(plans, progress=True)
    summarizer.model.set_attn_implementation("eager")  # SDPA returns no weights.
    for plan, result in zip(plans, results, strict=True):
        claims, overlap, own = list(claims_of(plan, result)), WordOverlap(plan.turns), defaultdict(list)
        (passage,) = plan.passages
        sentences = [passage.stand_ins.apply(claim.sentence) for claim in claims]
        score = sentence_scorer(summarizer, passage, sentences)
        for index, attention in enumerate(attention_scores(summarizer, passage, sentences)):
            chosen = choices(overlap.scores(claims[index]), attention, plan.turns, generator)
            counts.append(len(chosen[SHIPPED]))
            for method, removed in chosen.items():
                own[method].append(score(frozenset())[index] - score(frozenset(removed))[index])
        for method, each in own.items():
            falls[method].append(np.mean(each))
    return {method: np.array(each) for method, each in falls.items()}, counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="dialogues with summaries, such as SAMSum's validation split")
    parser.add_argument("--model", help="a checkpoint's folder or Hub name (default: the packaged model)")
    parser.add_argument("--limit", type=int, default=60, help=f"dialogues of {LEAST_TURNS} turns or more to use")
    args = parser.parse_args()

    dialogues = [example.turns for example in read_data(args.data, needs_dialogues=True).examples]
    summarizer = Summarizer.from_pretrained(args.model)
    plans = summarizer.tokenizer.reading_plans([each for each in dialogues if len(each) >= LEAST_TURNS][: args.limit])
    plans = [plan for plan in plans if [len(passage.turns) for passage in plan.passages] == [len(plan.turns)]]
    falls, counts = measure(summarizer, plans)
    print(f"{len(plans)} dialogues, {len(counts)} sentences, {np.mean(counts):.1f} turns cited a sentence\n")
    print("| Turns removed | Fall, in nats | Shipped method's lead (95% interval) |\n|---|---|---|")
    for method, each in falls.items():
        lead = "{:.1f} ({:.1f} to {:.1f})".format(*Bootstrap().estimate(falls[SHIPPED] - each))
        print(f"| {method} | {each.mean():.1f} | {'' if method == SHIPPED else lead} |")


if __name__ == "__main__":
    main()
