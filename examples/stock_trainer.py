"""Fine-tune every weight with nothing but the stock Seq2SeqTrainer and the FinDS collator.

python examples/stock_trainer.py train.jsonl runs/stock    # Rows have a `dialogue` and a `summary`.
"""

import argparse

import torch
from datasets import Dataset
from transformers import Seq2SeqTrainer, Seq2SeqTrainingArguments

from finds_hf import DataCollatorForFinDS, convert_bart

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data")
parser.add_argument("output")
parser.add_argument("--model", default="facebook/bart-base")
args = parser.parse_args()

# Smoothing is the model's setting: the Trainer's `label_smoothing_factor` would withhold the labels that SCL needs.
model, tokenizer = convert_bart(args.model, scl_weight=0.1, label_smoothing=0.1)


def encode(row):
    turns, stand_ins = tokenizer.with_stand_ins(row["dialogue"])
    return tokenizer(turns, text_target=stand_ins.apply(row["summary"]))


rows = Dataset.from_json(args.data).filter(lambda row: all((row[key] or "").strip() for key in ("dialogue", "summary")))
rows = rows.map(encode, remove_columns=rows.column_names)
fitting = rows.filter(lambda row: max(len(row["input_ids"]), len(row["labels"])) <= tokenizer.model_max_length)
print(f"{len(fitting)} of {len(rows)} dialogues fit the model's window.")

trainer = Seq2SeqTrainer(
    model,
    Seq2SeqTrainingArguments(
        args.output, train_sampling_strategy="group_by_length", use_cache=True, save_strategy="no"
    ),
    data_collator=DataCollatorForFinDS(tokenizer, model),
    train_dataset=fitting,
    processing_class=tokenizer,
    optimizers=(torch.optim.AdamW(model.parameter_groups(), lr=3e-5), None),  # The gates get a rate of their own.
)
trainer.train()
trainer.save_model()
