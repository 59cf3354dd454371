"""What awkward speaker labels cost, and how often a summary guesses a gender or invents a name or number.

The rules that count faults here share no code with those that prevent them, except where a figure says so.
"""

import argparse
import json
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from time import process_time
from typing import Any, NamedTuple

from finds_hf import Summarizer
from finds_hf.evaluation.examples import Example, read_data
from finds_hf.evaluation.protocols import score_summaries
from finds_hf.evaluation.significance import Bootstrap
from finds_hf.modeling.summary_writer import SummaryWriter
from finds_hf.tokenization.grounding import Grounds
from finds_hf.tokenization.passages import Passage
from finds_hf.tokenization.turns import Turn, speakers_of

SURNAMES = ["Okoro", "Lindqvist", "Tanaka", "Moreau", "Kowalczyk", "Haddad", "Ferreira"]
OTHER_SCRIPTS = ["Иван Петров", "王伟", "محمد علي", "Ελένη", "김민준", "प्रिया", "דניאל", "Оксана", "田中"]
# From a speaker's real name and number. The text keeps the real names, as it does in an export.
LABELS: dict[str, Callable[[str, int, random.Random], str]] = {
    "phone": lambda name, n, rng: f"+44 7700 9{n:02}{rng.randrange(1000):03}",
    "diarized": lambda name, n, rng: f"SPEAKER_{n:02}",
    "handle": lambda name, n, rng: f"{rng.choice(['xx_wolf', 'dev.ops', 'pixelfox'])}{n}{rng.randrange(10)}",
    "script": lambda name, n, rng: OTHER_SCRIPTS[n % len(OTHER_SCRIPTS)] + "子" * (n // len(OTHER_SCRIPTS)),
    "directory": lambda name, n, rng: f"{SURNAMES[n % len(SURNAMES)]}, {name} (Guest)",
}
LABEL_PIECES = re.compile(r"SPEAKER|7700|wolf\d|ops\d|pixelfox|\(Guest|[\u0370-\u1fff\u3000-\ud7ff]")
PRONOUNS = {"he": r"\b(?:he|him|his|himself)\b", "she": r"\b(?:she|her|hers|herself)\b"}
NUMBER_WORDS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]


class Written(NamedTuple):
    passage: Passage
    first_beam: str
    summary: str
    searches: int


@dataclass(frozen=True)
class RecordingWriter(SummaryWriter):
    searches: dict[int, list[list[str]]] = field(default_factory=dict)

    def _finder(self, passages: Sequence[Any], generation: Any) -> Any:
        find = super()._finder(passages, generation)

        def recorded(banned: dict[int, set[str]]) -> list[list[str]]:
            found = find(banned)
            for row, beams in zip(banned, found, strict=True):
                self.searches.setdefault(id(passages[row]), []).append(beams)
            return found

        return recorded


def write(summarizer: Summarizer, dialogues: Sequence[Sequence[Turn]]) -> list[Written]:
    writer = RecordingWriter(summarizer.writer.model, summarizer.tokenizer)
    seen = map(summarizer.tokenizer.with_stand_ins, dialogues)
    passages = [Passage(turns, range(len(turns)), stand_ins) for turns, stand_ins in seen]
    summaries = writer.write(passages)
    searches = [writer.searches[id(passage)] for passage in passages]
    return [
        Written(passage, passage.stand_ins.restore(beams[0][0]), summary, len(beams))
        for passage, beams, summary in zip(passages, searches, summaries, strict=True)
    ]


def text_of(turns: Sequence[Turn]) -> str:
    return "\n".join(f"{turn.speaker}: {turn.text}" for turn in turns)


def swapped(text: str, replacements: dict[str, str]) -> str:
    pattern = "|".join(map(re.escape, sorted(replacements, key=len, reverse=True)))
    return re.sub(pattern, lambda match: replacements[match[0]], text)


def absent_words(summary: str, dialogue: str, common: set[str]) -> list[str]:
    """Capitalised words and numbers that the dialogue does not hold letter for letter, but for "two" and "2"."""
    said = set(re.findall(r"[^\W\d_]+|\d+", dialogue.lower()))
    said |= {str(value) for value, word in enumerate(NUMBER_WORDS) if word in said}
    said |= {word.lstrip("0") for word in said} | {"00"}
    openers = set(re.findall(r"(?:^|[.!?] )(\w+)", summary))
    found = re.findall(r"\b[A-Z][^\W\d_]+|\d+", summary)
    return [word for word in found if word.lower() not in said and not (word in openers and word.lower() in common)]


def guesses_gender(summary: str, turns: Sequence[Turn], labels: Sequence[str]) -> bool:
    """A he or she that follows one of `labels`, where nobody in the dialogue is called so."""
    said = " ".join(turn.text for turn in turns)
    after_label = summary[min((summary.find(label) for label in labels if label in summary), default=len(summary)) :]
    return any(re.search(each, after_label, re.I) and not re.search(each, said, re.I) for each in PRONOUNS.values())


def has_pronoun(summary: str) -> bool:
    return any(re.search(pattern, summary, re.I) for pattern in PRONOUNS.values())


def report(name: str, cases: Sequence[str], total: int, show: bool = False) -> None:
    print(f"{name:<58}{len(cases) / max(total, 1):>7.1%}  ({len(cases)} of {total})")
    for case in cases if show else ():
        print(f"    {case}")


def report_rouge(name: str, summaries: Sequence[str], baseline: Sequence[str], examples: Sequence[Example]) -> None:
    references = [example.references for example in examples]
    scores, base = (score_summaries(texts, references).per_example() for texts in (summaries, baseline))
    gain = Bootstrap().compare(scores, base)
    print(f"{name:<58}{gain.mean:>+7.2f}  ({gain.low:+.2f} to {gain.high:+.2f}; from {base.mean():.2f})")


def report_inventions(examples: Sequence[Example], plain: Sequence[Written], common: set[str], show: bool) -> None:
    for name, texts in (("first beam", [w.first_beam for w in plain]), ("summary", [w.summary for w in plain])):
        rows = list(zip(texts, (example.turns for example in examples), strict=True))
        own = [f"{words} {text}" for text, turns in rows if (words := Grounds(turns).invented(text))]
        strict = [f"{words} {text}" for text, turns in rows if (words := absent_words(text, text_of(turns), common))]
        report(f"Invented name or number in the {name}, guard's rule", own, len(rows), show)
        report(f"Invented name or number in the {name}, to the letter", strict, len(rows), show)
    report_rouge("ROUGE-1 change from the guard", [w.summary for w in plain], [w.first_beam for w in plain], examples)
    report("Searched again", [w.summary for w in plain if w.searches > 1], len(plain))
    report("Unfinished", [w.summary for w in plain if not re.search(r"[.!?][\"”’')]*$", w.summary)], len(plain), show)


def report_labels(
    examples: Sequence[Example], labels: Sequence[dict[str, str]], written: Sequence[Written], show: bool
) -> None:
    mangled, split, label_only = [], [], []
    for example, given, each in zip(examples, labels, written, strict=True):
        said = " ".join(turn.text for turn in example.turns)
        rest = swapped(each.summary, dict.fromkeys(given.values(), "_"))
        leaked = set(re.findall(r"\w+", rest)) & set(each.passage.stand_ins.names.values()) - set(
            re.findall(r"\w+", said)
        )
        mangled += [each.summary] * bool(LABEL_PIECES.search(rest) or leaked)
        twice = (re.search(rf"\b{re.escape(name)}\b", rest) and label in each.summary for name, label in given.items())
        split += [each.summary] * any(twice)
        if unnamed := [
            label for name, label in given.items() if name not in label and name.lower() not in said.lower()
        ]:
            label_only.append((each, example.turns, unnamed, len(unnamed) == len(given)))
    report("Label mangled or stand-in left", mangled, len(written), show)
    report("One person under both label and name", split, len(written), show)
    for name, text in (("first beam", lambda each: each.first_beam), ("summary", lambda each: each.summary)):
        guessed = [text(each) for each, turns, unnamed, _ in label_only if guesses_gender(text(each), turns, unnamed)]
        report(f"Unsupported he or she in the {name}", guessed, len(label_only), show and name == "summary")
    nobody_named = [each.summary for each, *_, everyone in label_only if everyone]
    report("Any he or she, where no speaker is named", list(filter(has_pronoun, nobody_named)), len(nobody_named), show)
    report("Searched again, relabelled", [w.summary for w in written if w.searches > 1], len(written))


def report_time(written: Sequence[Written]) -> None:
    passages = [Passage(w.passage.turns, w.passage.turn_numbers, w.passage.stand_ins) for w in written]
    beams = [w.passage.stand_ins.apply(w.first_beam) for w in written]
    start = process_time()
    for passage, beam in zip(passages, beams, strict=True):
        passage.unsupported_words(beam)
        passage.finish(beam)
    print(f"{'Milliseconds to check and finish a beam':<58}{1000 * (process_time() - start) / len(beams):>7.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="dialogues with named speakers and summaries: SAMSum validation")
    parser.add_argument("--model", help="a checkpoint's folder or Hub name (default: the packaged model)")
    parser.add_argument("--rows", type=int, help="take only the first N dialogues")
    parser.add_argument("--show", action="store_true", help="print the summaries behind each count")
    parser.add_argument("--save", type=argparse.FileType("w", encoding="utf-8"), help="write every summary here")
    args = parser.parse_args()

    data = read_data(args.data, limit=args.rows, needs_dialogues=True)
    examples, rng, kinds = data.examples, random.Random(0), list(LABELS.values())
    common = {word for row in data.rows for word in re.findall(r"\b[a-z]+\b", text_of(row.turns) + row.references[0])}
    labels = [
        {name: kinds[row % len(kinds)](name, n, rng) for n, name in enumerate(speakers_of(example.turns))}
        for row, example in enumerate(examples)
    ]
    relabelled = [
        [turn._replace(speaker=given.get(turn.speaker, "")) for turn in example.turns]
        for example, given in zip(examples, labels, strict=True)
    ]
    summarizer = Summarizer.from_pretrained(args.model)
    plain, written = write(summarizer, [example.turns for example in examples]), write(summarizer, relabelled)
    for pair in zip(plain, written, strict=True) if args.save else ():
        print(json.dumps([{"first_beam": each.first_beam, "summary": each.summary} for each in pair]), file=args.save)

    report_inventions(examples, plain, common, args.show)
    # Scored under the real names, since `SPEAKER_00` would count as two words and a phone number as three.
    named = [swapped(w.summary, {v: k for k, v in given.items()}) for w, given in zip(written, labels, strict=True)]
    report_rouge("ROUGE-1 change from relabelling", named, [w.summary for w in plain], examples)
    report_labels(examples, labels, written, args.show)
    report_time(written)


if __name__ == "__main__":
    main()
