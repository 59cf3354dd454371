"""Publish with Transformers' own calls: the model with its tokenizer, and a stock Trainer after training."""

import json
import sys

from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)

given = json.load(sys.stdin)
if "finds_hf" not in sys.modules:
    import finds_hf.auto  # noqa: F401

model = AutoModelForSeq2SeqLM.from_pretrained(given["name"], trust_remote_code=True)
tokenizer = AutoTokenizer.from_pretrained(given["name"], trust_remote_code=True)
model.push_to_hub("org/pushed")
tokenizer.push_to_hub("org/pushed")

rows = [tokenizer(chat, text_target=text) for chat, text in zip(given["chats"], given["summaries"], strict=True)]
arguments = Seq2SeqTrainingArguments("run", max_steps=2, use_cpu=True, hub_model_id="org/trained", report_to="none")
collator = DataCollatorForSeq2Seq(tokenizer, model)
trainer = Seq2SeqTrainer(model, arguments, collator, train_dataset=rows, processing_class=tokenizer)
steps = trainer.train().global_step
trainer.push_to_hub()
print(json.dumps(steps))
