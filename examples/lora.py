"""Train a LoRA adapter through the library, then summarize with it.

python examples/lora.py train.jsonl runs/lora    # Any file or Hub data set that `finds train` reads.
"""

import argparse

from transformers import Seq2SeqTrainingArguments

from finds_hf import FinDSTrainer, Summarizer, convert_bart
from finds_hf.training.data import read_pairs
from finds_hf.training.examples import Examples, make_examples
from finds_hf.training.lora import add_lora

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data")
parser.add_argument("output")
parser.add_argument("--model", default="facebook/bart-large-cnn")
args = parser.parse_args()

model, tokenizer = convert_bart(args.model)
window = tokenizer.model_max_length
examples, left_out = make_examples(read_pairs(args.data), tokenizer, window)
print(f"Training on {len(examples)} rows. Left out: {dict(left_out)}")

trainer = FinDSTrainer(
    add_lora(model, rank=8),
    Seq2SeqTrainingArguments(args.output, learning_rate=4e-4, num_train_epochs=1, save_strategy="no"),
    train_dataset=Examples(examples, tokenizer, window),
    processing_class=tokenizer,
)
trainer.train()
trainer.save_model()

print(Summarizer.from_pretrained(args.output).summarize(examples[0].turns).text)
