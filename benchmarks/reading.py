"""Time and peak memory of `finds read --json` on generated transcripts. The target is 100 MB in 30 s and 2 GB.

python benchmarks/reading.py [--megabytes 100] [KIND ...]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NAMES = ["Ann Lee", "Zoë", "+44 7700 900412", "Okoro, Delphine (Guest)"]
# One emoji makes Python hold a whole text at four bytes a character, as it must for a real chat.
WORDS = [
    "we",
    "can",
    "meet",
    "at",
    "the",
    "depot",
    "on",
    "Friday",
    "9:30",
    "bring",
    "two",
    "keys",
    "it’s",
    "fine",
    "👍",
]


def as_json(**fields):
    return json.dumps(fields, ensure_ascii=False)


# Opening, a message from its speaker and text, separator, closing.
KINDS = {
    "plain": ("", "{}: {}".format, "\n", ""),
    "short lines": ("", lambda name, text: f"{name[:3]}: {text[:14]}", "\n", ""),
    "whatsapp": ("", "3/14/26, 11:58\u202fAM - {}: {}".format, "\n", ""),
    "vtt": ("WEBVTT\n\n", "00:00:03.214 --> 00:00:07.480\n<v {}>{}</v>".format, "\n\n", ""),
    "srt": ("", "1\n00:00:03,214 --> 00:00:07,480\n{}: {}".format, "\n\n", ""),
    "teams": ("", "{}   0:03\n{}".format, "\n\n", ""),
    "meet": ("00:00:00\n", "{}: {}".format, "\n", ""),
    "csv": ("speaker,text\n", '"{}",{}'.format, "\n", ""),
    "jsonl": ("", lambda name, text: as_json(speaker=name, text=text), "\n", ""),
    "messages": ("[", lambda name, text: as_json(role="user", name=name, content=text), ",", "]"),
    "slack": ("[", lambda name, text: as_json(type="message", ts="1772442000.0001", user=name, text=text), ",", "]"),
    "telegram": (
        '{"messages": [',
        lambda name, text: as_json(type="message", date="2026-04-11T09:11:00", text=text, **{"from": name}),
        ",",
        "]}",
    ),
    "one turn": ("Ann: ", lambda name, text: text, "\n", ""),
    "one line": ("Ann: ", lambda name, text: text, "  ", ""),
}


def write(path, kind, megabytes):
    opening, message, separator, closing = KINDS[kind]
    rng = random.Random(0)
    texts = (" ".join(rng.choices(WORDS, k=rng.randint(1, 18))) for _ in range(2000))
    block = separator.join(message(rng.choice(NAMES), text) for text in texts).encode()
    with path.open("wb") as file:
        file.write(opening.encode() + block)
        while file.tell() < megabytes * 1e6:
            file.write(separator.encode() + block)
        file.write(closing.encode())


def measure(path):
    """Seconds by the clock, seconds of processor, and peak GB."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "finds_hf", "read", "--json", path], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"finds read failed on {path}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=", ".join(KINDS))
    parser.add_argument("--megabytes", type=float, default=100)
    args = parser.parse_args()
    print("| Kind | Clock, s | Processor, s | Peak, GB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for kind in args.kinds or KINDS:
            write(Path(folder, "transcript"), kind, args.megabytes)
            print("| {} | {:.1f} | {:.1f} | {:.2f} |".format(kind, *measure(Path(folder, "transcript"))), flush=True)


if __name__ == "__main__":
    main()
