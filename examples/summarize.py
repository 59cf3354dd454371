"""Summarize from Python: text, a list of turns, and a file.

python examples/summarize.py [MODEL]
"""

import sys
from pathlib import Path

from finds_hf import Summarizer, read_transcript

summarizer = Summarizer.from_pretrained(sys.argv[1] if len(sys.argv) > 1 else None)

chat = """Amanda: I baked cookies. Do you want some?
Jerry: Sure!
Amanda: I will bring the cookies tomorrow."""
print(summarizer.summarize(chat).text)

turns = [
    {"speaker": "Nina", "text": "The release moves to March 24."},
    {"speaker": "Raj", "text": "I will tell the sales team today."},
]
from_file = read_transcript(Path(__file__).with_name("chat.txt"))
for summary in summarizer.summarize([turns, from_file]):  # Several at once are batched, which is faster.
    print(f"{', '.join(summary.speakers)}: {summary.text}")
