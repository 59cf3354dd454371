import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from finds_hf.evaluation.metric import DialogueRouge, rouge_for_trainer
from finds_hf.evaluation.protocols import PROTOCOLS, score_summaries

PREDICTIONS = ["Ann brings a cake.", "Bob missed the train.", ""]
REFERENCES = ["Ann will bring the cake.", ["Bob is late.", "Bob missed his train."], "Cy left."]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_metric_equals_the_plain_function_however_it_is_fed(protocol, tmp_path):
    scores = score_summaries(PREDICTIONS, REFERENCES, protocol)
    metric = DialogueRouge(cache_dir=str(tmp_path))
    result = metric.compute(predictions=PREDICTIONS, references=REFERENCES, protocol=protocol)
    assert scores.means().items() <= result.items()
    assert result["rouge2_recall"] == scores.means("recall")["rouge2"]
    assert result["rouge1_interval"][0] < result["rouge1"] < result["rouge1_interval"][1]
    assert result["signature"] == f"{scores.signature}|resamples:1000|seed:0"

    metric.add(prediction=PREDICTIONS[0], reference=REFERENCES[0])
    metric.add_batch(predictions=PREDICTIONS[1:], references=REFERENCES[1:])
    assert metric.compute(protocol=protocol) == result


def test_the_trainer_gets_rouge_of_its_padded_generations(model, tokenizer, chats, summaries, tmp_path):
    from transformers import DataCollatorForSeq2Seq, Seq2SeqTrainer, Seq2SeqTrainingArguments

    rows = [dict(tokenizer(chat, text_target=summary)) for chat, summary in zip(chats, summaries, strict=True)]
    trainer = Seq2SeqTrainer(
        model,
        Seq2SeqTrainingArguments(tmp_path, predict_with_generate=True, per_device_eval_batch_size=3, use_cpu=True),
        data_collator=DataCollatorForSeq2Seq(tokenizer),
        processing_class=tokenizer,
        compute_metrics=rouge_for_trainer(tokenizer),
    )
    result = trainer.evaluate(rows)
    assert [result[f"eval_rouge{name}"] for name in ("1", "2", "L", "Lsum")] == [100] * 4
    assert result["eval_gen_len"] == np.mean([len(row["labels"]) - 2 for row in rows])


def test_logits_are_refused(tokenizer):
    with pytest.raises(ValueError, match="predict_with_generate"):
        rouge_for_trainer(tokenizer)(SimpleNamespace(predictions=np.zeros((1, 2, 3)), label_ids=np.zeros((1, 2))))


def test_the_manuals_example_runs():
    manual = (Path(__file__).parents[2] / "docs" / "evaluation.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    assert names["scores"].per_example().round().tolist() == [67, 75]
