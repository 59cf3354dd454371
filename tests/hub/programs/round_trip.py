"""Run the card's code, then fine-tune, save, and use what was saved."""

import contextlib
import io
import json
import pickle
import re
import sys

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, pipeline

given = json.load(sys.stdin)
chats = given["chats"]


def use(name):
    model = AutoModelForSeq2SeqLM.from_pretrained(name, trust_remote_code=True)
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=True)
    tokens = model.generate(**tokenizer(chats, padding=True, return_tensors="pt"))
    piped = pipeline("summarization", model=name, trust_remote_code=True)(chats)
    found = {
        "generated": tokenizer.batch_decode(tokens, skip_special_tokens=True),
        "piped": [result["summary_text"] for result in piped],
        "links": tokenizer(chats[2])["topic_links"],
    }
    return model, tokenizer, found


with contextlib.redirect_stdout(io.StringIO()) as printed:
    exec("\n".join(re.findall(r"```python\n(.*?)```", given["card"], re.DOTALL)), {})

model, tokenizer, before = use(given["name"])
batch = tokenizer(chats, text_target=given["targets"], padding=True, return_tensors="pt")
torch.manual_seed(0)
optimizer = torch.optim.Adam(model.parameter_groups(), lr=5e-3)
for _ in range(60):
    model(**batch).loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()
for part in (model, tokenizer):
    pickle.loads(pickle.dumps(part)).save_pretrained("tuned")  # As a worker process would get it.

found = {"card": printed.getvalue().splitlines(), "module": type(model).__module__}
print(json.dumps(found | {"before": before, "after": use("tuned")[2]}))
