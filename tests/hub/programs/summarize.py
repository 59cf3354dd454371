"""For each checkpoint, the summaries by `generate` and by the pipeline."""

import json
import sys

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, pipeline

given = json.load(sys.stdin)
found = []
for name in given["names"]:
    model = AutoModelForSeq2SeqLM.from_pretrained(name, trust_remote_code=True)
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=True)
    tokens = model.generate(**tokenizer(given["chats"], padding=True, return_tensors="pt"))
    found.append(tokenizer.batch_decode(tokens, skip_special_tokens=True))
    summarize = pipeline("summarization", model=name, trust_remote_code=True)
    found.append([result["summary_text"] for result in summarize(given["chats"])])
print(json.dumps(found))
