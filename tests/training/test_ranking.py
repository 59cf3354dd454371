"""The loss on a model's own summaries."""

import json
import random

import pytest
import torch

from finds_hf import DataCollatorForFinDS
from finds_hf.cli import main
from finds_hf.training import candidates as finding
from finds_hf.training.ranking import Candidate, Ranking, grow_tree
from finds_hf.training.trainer import FinDSTrainer

RANKED = ("--candidates", 4, "--learning-rate", 1e-3)


def batch_of(model, tokenizer, chats, summaries):
    rows = [tokenizer(chat, text_target=summary) for chat, summary in zip(chats, summaries, strict=True)]
    return DataCollatorForFinDS(tokenizer, model, masks=False)(rows)


def likelihood(model, tokenizer, chat, tokens):
    return -model(**tokenizer(chat, return_tensors="pt"), labels=torch.tensor([tokens])).loss.item() * len(tokens)


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
@pytest.mark.parametrize("seed", range(3))
def test_a_tree_scores_each_summary_as_it_scores_alone(model, tokenizer, chats, summaries, seed, attention):
    model.set_attn_implementation(attention)
    generator, inputs = random.Random(seed), batch_of(model, tokenizer, chats, summaries)

    def branch(reference):
        start = reference[: generator.randrange(1, len(reference))]
        return Candidate([*start, *generator.choices(range(9, 12), k=generator.randrange(9)), 2], generator.random())

    references = tokenizer(text_target=summaries)["input_ids"]
    candidates = [
        [branch(tokens) for _ in range(count)] for tokens, count in zip(references, (6, 0, 1, 3), strict=True)
    ]
    ranking = Ranking(model, inputs, candidates)
    with ranking.positions():
        output = model(**ranking.inputs)
    assert output.loss.item() == pytest.approx(model(**inputs).loss.item(), abs=1e-4)
    for chat, own, found in zip(chats, candidates, ranking.log_likelihoods(output.logits), strict=True):
        assert found.tolist() == pytest.approx([likelihood(model, tokenizer, chat, c.tokens) for c in own], abs=2e-3)


def test_a_tree_shares_prefixes_and_stays_within_the_window():
    candidates = [Candidate([0, 5, 7, 2], 0), Candidate([0, *[8] * 9, 2], 0), Candidate([0, 5, 7, 9, 2], 0)]
    tree = grow_tree([2, 0, 5, 6], candidates, most_nodes=12)
    assert (tree.tokens, tree.parents) == ([2, 0, 5, 6, 7, 9], [-1, 0, 1, 2, 2, 4])
    assert [nodes for nodes, _ in tree.paths] == [[0, 1, 2, 4], [0, 1, 2, 4, 5]]


@pytest.mark.parametrize("best", [0, 1])
def test_the_loss_moves_the_better_summary_ahead(model, tokenizer, chats, summaries, best):
    rivals = tokenizer(text_target=summaries[1:3])["input_ids"]
    candidates = [Candidate(tokens, float(place == best)) for place, tokens in enumerate(rivals)]

    def lead():
        better, worse = (likelihood(model, tokenizer, chats[0], rivals[place]) for place in (best, 1 - best))
        return better - worse

    before, ranking = lead(), Ranking(model, batch_of(model, tokenizer, chats[:1], summaries[:1]), [candidates])
    with ranking.positions():
        ranking.loss(model(**ranking.inputs).logits).backward()
    torch.optim.Adam(model.parameters(), lr=1e-3).step()
    assert lead() > before + 1


def test_a_run_ranks_whatever_its_micro_batches(finds_train, assert_same_run, stage, checkpoint, data):
    mixed = (*RANKED, "--data", data, data, "--candidates", 4, 0)
    whole = finds_train("whole", *mixed, model=checkpoint)
    assert_same_run(whole, finds_train("split", *mixed, "--micro-batch-size", 1, model=checkpoint), 1e-4)
    assert 0 < stage(whole)["losses"][-1]["ranking_loss"] < stage(whole)["losses"][-1]["loss"]
    assert json.loads((whole / "generation_config.json").read_text())["length_penalty"] == 0.5
    assert not list(whole.glob("*candidates*"))


@pytest.mark.parametrize(("change", "rewritten"), [((), False), (("--rows", 5), True)])
def test_only_the_same_run_reuses_candidates(command, checkpoint, tmp_path, monkeypatch, change, rewritten):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(FinDSTrainer, "training_step", interrupt)
        assert main(command(tmp_path / "run", *RANKED, model=checkpoint)) == 130
    calls, write = [], finding._written
    monkeypatch.setattr(finding, "_written", lambda *arguments: calls.append(1) or write(*arguments))
    assert main(command(tmp_path / "run", *RANKED, *change, model=checkpoint)) == 0
    assert bool(calls) == rewritten


@pytest.mark.parametrize("numbers", [(1,), (4, 4)])
def test_bad_numbers_of_candidates(refusal, numbers):
    assert "--candidates needs a number for each of the 1" in refusal("run", "--candidates", *numbers)
