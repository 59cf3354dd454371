"""BART's tokenizer, which also says whose turn each token belongs to and which turns share a topic."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import decoders
from transformers import BartTokenizer, BatchEncoding

from .dialogues import Dialogue, as_batch, as_turns
from .reading_plan import ReadingPlan
from .stand_ins import StandIns, use_stand_ins
from .topic_lexicon import LEXICON_FILE, TopicLexicon
from .turns import Turn
from .word_lists import STAND_IN_NAMES

NO_TURN = -1  # The turn and the speaker of BOS, EOS and padding.
MAX_TURNS = 2048  # `topic_links` is quadratic in turns, and no BART window holds this many.
_PADDING = {"turn_ids": NO_TURN, "speaker_ids": NO_TURN, "name_mask": 0}


class FinDSTokenizer(BartTokenizer):
    """Encodes dialogues as `input_ids`, `attention_mask`, `turn_ids`, `speaker_ids`, `name_mask` and `topic_links`.

    The model sees one ` Name: text` line a turn. Lines and summaries start with a space, so that a name is the same
    tokens wherever it stands; decoding takes that space off again.
    """

    vocab_files_names = {**BartTokenizer.vocab_files_names, "lexicon_file": LEXICON_FILE}
    model_input_names = ["input_ids", "attention_mask", *_PADDING, "topic_links"]

    def __init__(
        self,
        lexicon_file: str | None = None,
        lexicon: TopicLexicon | None = None,
        stand_in_names: Sequence[str] = STAND_IN_NAMES,
        **kwargs: Any,
    ) -> None:
        if lexicon is None and lexicon_file is None:
            raise ValueError(
                f"This tokenizer has no {LEXICON_FILE}. Copy the whole checkpoint again or, for a plain BART, call "
                "finds_hf.convert_bart(name)."
            )
        self.lexicon = lexicon or TopicLexicon.load(str(lexicon_file))
        self.stand_in_names = list(stand_in_names)
        kwargs.setdefault("model_max_length", 1024)
        kwargs.update(split_special_tokens=True, add_prefix_space=False)
        super().__init__(stand_in_names=self.stand_in_names, **kwargs)
        self.backend_tokenizer.decoder = decoders.Sequence([decoders.ByteLevel(), decoders.Strip(" ", 1, 0)])

    def __call__(
        self,
        text: Dialogue | Sequence[Dialogue] | None = None,
        *,
        text_target: str | Sequence[str] | None = None,
        truncation: bool | str | None = None,
        max_length: int | None = None,
        max_target_length: int | None = None,
        padding: bool | str = False,
        pad_to_multiple_of: int | None = None,
        padding_side: str | None = None,
        return_tensors: str | None = None,
    ) -> BatchEncoding:
        """Encode one dialogue or several, and their summaries as `labels`. Only `truncation` cuts anything."""
        if text is None and text_target is None:
            raise ValueError("Give a dialogue, or a summary as `text_target`.")
        window = (max_length or self.model_max_length) if truncation and truncation != "do_not_truncate" else None
        layout: dict[str, Any] = {
            "padding": padding,
            "pad_to_multiple_of": pad_to_multiple_of,
            "padding_side": padding_side,
        }
        pads_to_max = padding == "max_length"
        batch: dict[str, Any] = {}
        if text is not None:
            dialogues, several = as_batch(text)
            rows = self._encode_dialogues([as_turns(dialogue) for dialogue in dialogues], window)
            batch = dict(self.pad(rows, max_length=max_length if pads_to_max else None, **layout))
        if text_target is not None:
            several = not isinstance(text_target, str) if text is None else several
            summaries = [text_target] if isinstance(text_target, str) else list(text_target)
            rows = self._encode_summaries(summaries, window and (max_target_length or window))
            targets = self.pad(rows, max_length=(max_target_length or max_length) if pads_to_max else None, **layout)
            if text is None:
                batch = dict(targets)
            else:
                pairs = zip(targets["input_ids"], targets["attention_mask"], strict=True)
                batch["labels"] = [[i if seen else -100 for i, seen in zip(*pair, strict=True)] for pair in pairs]
        if not several and return_tensors is None:
            batch = {key: value[0] for key, value in batch.items()}
        return _as_encoding(batch, return_tensors)

    def pad(self, encoded_inputs: Any, *args: Any, return_tensors: str | None = None, **kwargs: Any) -> BatchEncoding:
        """Pad as BART does, and the structures with the tokens."""
        rows = encoded_inputs
        if not isinstance(rows, Mapping):
            rows = {key: [row[key] for row in rows] for key in (rows[0] if rows else self.model_input_names)}
        plain = {key: rows[key] for key in rows if key not in (*_PADDING, "topic_links")}
        if return_tensors is None and len(rows["input_ids"]) and hasattr(rows["input_ids"][0], "device"):
            return_tensors = "np" if isinstance(rows["input_ids"][0], np.ndarray) else "pt"
        batch = dict(super().pad(plain, *args, **kwargs))
        if "turn_ids" in rows:
            left = (kwargs.get("padding_side") or self.padding_side) == "left"
            widths = [len(ids) for ids in batch["input_ids"]]
            for key, fill in _PADDING.items():
                batch[key] = [_padded(row, width, fill, left) for row, width in zip(rows[key], widths, strict=True)]
            batch["topic_links"] = rows["topic_links"]
            if kwargs.get("padding", args[0] if args else True) not in (False, "do_not_pad"):
                size = max(map(len, rows["topic_links"]), default=0)
                batch["topic_links"] = [
                    _padded([_padded(row, size, 0) for row in links], size, [0] * size) for links in rows["topic_links"]
                ]
        return _as_encoding(batch, return_tensors)

    def with_stand_ins(self, dialogue: Dialogue) -> tuple[list[Turn], StandIns]:
        """The turns with ordinary names for awkward labels, and what `restore`s the labels in a summary."""
        return use_stand_ins(as_turns(dialogue), self.stand_in_names)

    def reading_plans(
        self, dialogues: Dialogue | Sequence[Dialogue], last: int | None = None, length: str = "medium"
    ) -> list[ReadingPlan]:
        """For each dialogue, the passages to summarize and the way from their notes to a result."""
        batch, plans = as_batch(dialogues)[0], []
        for index, dialogue in enumerate(batch):
            try:
                plans.append(ReadingPlan(self, dialogue, last, length))
            except ValueError as error:
                raise ValueError(f"Dialogue {index}: {error}" if len(batch) > 1 else str(error)) from None
        return plans

    def count_tokens(self, turns: Sequence[Turn]) -> list[int]:
        """Tokens in each turn. A dialogue takes their sum and one more."""
        return [len(name) + len(words) + 1 for name, words in self._encode_turns(turns)]

    def _encode_texts(self, texts: Sequence[str]) -> list[list[int]]:
        backend = self.backend_tokenizer
        if backend.truncation or backend.padding or not backend.encode_special_tokens:  # Left so by `encode`.
            backend.no_truncation()
            backend.no_padding()
            backend.encode_special_tokens = True
        return [encoding.ids for encoding in backend.encode_batch_fast(texts, add_special_tokens=False)]

    def _encode_turns(self, turns: Sequence[Turn]) -> list[tuple[list[int], list[int]]]:
        speakers = list({turn.speaker for turn in turns})
        ids = self._encode_texts([s and f" {s}:" for s in speakers] + [t.text and f" {t.text}" for t in turns])
        names = dict(zip(speakers, ids, strict=False))
        return [(names[turn.speaker], words) for turn, words in zip(turns, ids[len(speakers) :], strict=True)]

    def _encode_summaries(self, summaries: Sequence[str], window: int | None) -> list[dict[str, Any]]:
        encoded = self._encode_texts([" " + " ".join(summary.split()) for summary in summaries])
        return [{"input_ids": [self.bos_token_id, *ids[: window and window - 2], self.eos_token_id]} for ids in encoded]

    def _encode_dialogues(self, dialogues: list[list[Turn]], window: int | None) -> list[dict[str, Any]]:
        if not all(dialogues):
            raise ValueError("A dialogue is empty. Give at least one `Name: text` line.")
        if window is not None and window < 3:
            raise ValueError(f"max_length={window} leaves no room between BOS and EOS. Give 3 or more.")
        pieces = iter(self._encode_turns(list(chain.from_iterable(dialogues))))
        marks = self.bos_token_id, self._encode_texts(["\n"])[0][0], self.eos_token_id
        return [self._assemble(turns, [next(pieces) for _ in turns], marks, window) for turns in dialogues]

    def _assemble(
        self, turns: list[Turn], pieces: list[tuple[list[int], list[int]]], marks: tuple[int, ...], window: int | None
    ) -> dict[str, Any]:
        bos, newline, eos = marks
        ids: list[int] = []
        turn_ids: list[int] = []
        name_mask: list[int] = []
        for number, (name, words) in enumerate(pieces):
            ids += [*name, *words, newline]
            turn_ids += [number] * (len(name) + len(words) + 1)
            name_mask += [1] * len(name) + [0] * (len(words) + 1)
        end = len(ids) - 1  # EOS takes the last newline's place.
        kept = slice(0, end)
        if window is not None and end > window - 2:
            kept = slice(end - window + 2, end) if self.truncation_side == "left" else slice(0, window - 2)
        ids, turn_ids, name_mask = ids[kept], turn_ids[kept], name_mask[kept]
        if len(ids) < end:
            turns, turn_ids = self._surviving_turns(turns, ids, turn_ids, name_mask)
        if len(turns) > MAX_TURNS:
            raise ValueError(f"A dialogue has over {MAX_TURNS} turns. Summarizer and the pipeline split long ones.")
        numbers: dict[str, int] = {}
        speaker_of_turn = [numbers.setdefault(turn.speaker, len(numbers)) for turn in turns]
        return {
            "input_ids": [bos, *ids, eos],
            "attention_mask": [1] * (len(ids) + 2),
            "turn_ids": [NO_TURN, *turn_ids, NO_TURN],
            "speaker_ids": [NO_TURN, *map(speaker_of_turn.__getitem__, turn_ids), NO_TURN],
            "name_mask": [0, *name_mask, 0],
            "topic_links": self.lexicon.links(turns),
        }

    def _surviving_turns(
        self, turns: list[Turn], ids: list[int], turn_ids: list[int], name_mask: list[int]
    ) -> tuple[list[Turn], list[int]]:
        """The turns as truncation left them, numbered from 0: words that were cut off link nothing."""
        first, last = turn_ids[0], turn_ids[-1]
        kept = turns[first : last + 1]
        for edge in {first, last}:
            words = [i for i, turn, name in zip(ids, turn_ids, name_mask, strict=True) if turn == edge and not name]
            kept[edge - first] = turns[edge]._replace(text=self.decode(words))
        return kept, [turn - first for turn in turn_ids]

    def _save_pretrained(self, save_directory: Any, file_names: tuple[str, ...], **kwargs: Any) -> tuple[str, ...]:
        # Transformers never calls `save_vocabulary` for this backend, and this hook runs before any upload.
        prefix = kwargs.get("filename_prefix")
        path = Path(save_directory, f"{prefix}-{LEXICON_FILE}" if prefix else LEXICON_FILE)
        self.lexicon.save(path)
        return (*super()._save_pretrained(save_directory, file_names, **kwargs), str(path))


def _padded(row: Any, width: int, fill: Any, left: bool = False) -> list[Any]:
    values = row.tolist() if hasattr(row, "tolist") else list(row)
    padding = [fill] * (width - len(values))
    return padding + values if left else values + padding


def _as_encoding(batch: dict[str, Any], return_tensors: str | None) -> BatchEncoding:
    if return_tensors is not None:
        try:  # NumPy reads nested lists several times faster than torch does.
            batch = {key: np.array(value) for key, value in batch.items()}
        except ValueError as error:
            raise ValueError("These rows differ in length. Pass padding=True to get tensors.") from error
    return BatchEncoding(batch, tensor_type=return_tensors)
