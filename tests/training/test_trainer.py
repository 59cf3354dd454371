"""The collator under the stock `Seq2SeqTrainer`, and `FinDSTrainer` beside it."""

import pytest
import torch
from transformers import Seq2SeqTrainer, Seq2SeqTrainingArguments

from finds_hf import DataCollatorForFinDS, FinDSTrainer


@pytest.fixture
def one_step(convert, chats, summaries, tmp_path):
    """The loss and the gradient of one step over the four chats, by a trainer of this kind."""

    def step(kind, config, **arguments):
        torch.manual_seed(0)
        model, tokenizer = convert(dropout=0.0, **config)
        before = torch.cat([weight.detach().flatten() for weight in model.parameters()])
        usual = {"max_steps": 1, "max_grad_norm": 0, "save_strategy": "no", "use_cpu": True, "disable_tqdm": True}
        trainer = kind(
            model,
            Seq2SeqTrainingArguments(tmp_path, **usual, **arguments),
            data_collator=DataCollatorForFinDS(tokenizer, model),
            train_dataset=[dict(tokenizer(c, text_target=s)) for c, s in zip(chats, summaries, strict=True)],
            optimizers=(torch.optim.SGD(model.parameters(), lr=1), None),
        )
        loss = trainer.train().training_loss
        return loss, before - torch.cat([weight.detach().flatten() for weight in model.parameters()])

    return step


ACCUMULATED = {"per_device_train_batch_size": 1, "gradient_accumulation_steps": 4}


@pytest.mark.parametrize("scl_weight", [0.0, 0.5])
def test_smoothing_and_accumulation_give_one_large_batchs_step(one_step, scl_weight):
    scl, smoothed = {"scl_weight": scl_weight}, {"scl_weight": scl_weight, "label_smoothing": 0.2}
    expected = one_step(Seq2SeqTrainer, smoothed)
    assert expected[0] != pytest.approx(one_step(Seq2SeqTrainer, scl)[0])
    ways = [(Seq2SeqTrainer, smoothed, 0.0), (FinDSTrainer, scl, 0.2)] + [(Seq2SeqTrainer, scl, 0.2)] * (not scl_weight)
    for kind, config, factor in ways:
        found = one_step(kind, config, label_smoothing_factor=factor, **ACCUMULATED)
        torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


def test_the_stock_trainer_cannot_drop_scl_silently(one_step):
    with pytest.raises(ValueError, match="Set model.config.label_smoothing"):
        one_step(Seq2SeqTrainer, {"scl_weight": 0.5}, label_smoothing_factor=0.1)


def test_the_collator_gives_masks_and_decoder_inputs(tokenizer, model, chats, summaries):
    rows = [tokenizer(chat, text_target=summary) for chat, summary in zip(chats, summaries, strict=True)]
    batch, compact = (DataCollatorForFinDS(tokenizer, model, 8, masks)(rows) for masks in (True, False))
    width = batch["input_ids"].shape[1]
    assert width % 8 == 0 and batch["speaker_ids"].shape == (4, width)
    assert {batch[f"{name}_mask"].shape for name in ("ius", "gts", "inss", "itss")} == {(4, width, width)}
    assert [row[row != -100].tolist() for row in batch["labels"]] == [row["labels"] for row in rows]
    assert torch.equal(model.eval()(**batch).loss, model(**compact).loss)
    with pytest.raises(ValueError, match="structures"):
        DataCollatorForFinDS(tokenizer)([{"input_ids": [0, 2]}])
