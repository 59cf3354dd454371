"""With finds_hf imported, its model class works with the tokenizer and the pipeline of the checkpoint's own code."""

import json
import sys

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, pipeline

from finds_hf import DataCollatorForFinDS, FinDSForConditionalGeneration, Summarizer, Turn

given = json.load(sys.stdin)
name, chats = given["name"], given["chats"]
model = AutoModelForSeq2SeqLM.from_pretrained(name, trust_remote_code=True)
tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=True)
turns = [[Turn(*line.split(": ")) for line in chat.splitlines()] for chat in chats]
rows = [tokenizer(chat, text_target=summary) for chat, summary in zip(chats, given["summaries"], strict=True)]
for part in (model, tokenizer):
    part.save_pretrained("again")

found = {
    "model is the package's": type(model) is FinDSForConditionalGeneration,
    "loss": model(**DataCollatorForFinDS(tokenizer, model)(rows)).loss.item(),
    "summarizer": [summary.text for summary in Summarizer(model, tokenizer).summarize(turns)],
    "piped": [each["summary_text"] for each in pipeline("summarization", "again", trust_remote_code=True)(turns)],
}
print(json.dumps(found))
