from itertools import product
from statistics import fmean

import pytest
import torch
from torch.nn.functional import cosine_similarity, softplus


def naive_loss(level, states, turn_ids, speaker_ids, name_mask):
    rows = zip(states, turn_ids.tolist(), speaker_ids.tolist(), name_mask.tolist(), strict=True)
    tokens = [(state, turn, speaker) for state, turn, speaker, is_name in rows if turn >= 0 and not is_name]
    owners = {turn: speaker for _, turn, speaker in tokens}
    turns = [(torch.stack([s for s, t, _ in tokens if t == turn]).mean(0), turn, owners[turn]) for turn in owners]
    if level == "global":
        others = [
            (a, p == q, [b for b, u, r in turns if r == q and u != t]) for a, t, p in turns for q in {*owners.values()}
        ]
        pairs = [(a, torch.stack(rest).mean(0), same) for a, same, rest in others if rest]
    else:
        items = tokens if level == "token" else turns
        pairs = [(a, b, p == q) for (a, t, p), (b, u, q) in product(items, items) if t != u]
    terms = {True: [], False: []}
    for a, b, same in pairs:
        terms[same].append(softplus((-10 if same else 10) * cosine_similarity(a, b, dim=0)).item())
    return sum(fmean(each) for each in terms.values() if each) / 2


@pytest.mark.parametrize("level", ["token", "turn", "global"])
def test_each_level_is_the_naive_loss(convert, chats, level):
    model, tokenizer = convert(scl_weight=1.0, scl_levels=[level])
    inputs = tokenizer([chats[0], chats[3], "Kim: alone", "Kim: one\nKim: two"], padding=True, return_tensors="pt")
    speakers = [inputs[name] for name in ("turn_ids", "speaker_ids", "name_mask")]
    states = model.model.encoder(**inputs)[0]
    losses = model.scl_head(states, *speakers)
    expected = [naive_loss(level, *row) for row in zip(model.scl_head.projection(states), *speakers, strict=True)]
    assert losses.tolist() == pytest.approx(expected, rel=1e-4)
    losses.sum().backward()
    assert model.scl_head.projection.weight.grad.isfinite().all()


def test_it_is_off_unless_asked_for(model, tokenizer, chats, summaries):
    assert model.scl_head is None
    assert model(**tokenizer(chats[0], text_target=summaries[0], return_tensors="pt")).scl_loss is None


def test_micro_batches_add_up_to_the_batch_under_label_smoothing(convert, chats, summaries):
    model, tokenizer = convert(scl_weight=0.5, label_smoothing=0.1, dropout=0.0)

    def run(rows, **options):
        batch = tokenizer(chats[rows], text_target=summaries[rows], padding=True, return_tensors="pt")
        return model.train()(**batch, **options), batch["labels"]

    whole, labels = run(slice(4))
    parts = [run(rows, num_items_in_batch=(labels != -100).sum())[0] for rows in (slice(1), slice(1, 4))]
    for name in ("loss", "generation_loss", "scl_loss"):
        torch.testing.assert_close(sum(part[name] for part in parts), whole[name])
    torch.testing.assert_close(whole.loss, whole.generation_loss + 0.5 * whole.scl_loss)
    smoothed = torch.nn.functional.cross_entropy(whole.logits.transpose(1, 2), labels, label_smoothing=0.1)
    torch.testing.assert_close(whole.generation_loss, smoothed)
