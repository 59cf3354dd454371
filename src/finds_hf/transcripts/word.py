"""The text of a Word document, which is how Teams, Meet and Otter offer a transcript by default."""

from pathlib import PurePosixPath
from xml.parsers import expat

from finds_hf.transcripts.document import Document

WORD_BODY = PurePosixPath("word/document.xml")
_SPACING = {"w:p": "\n", "w:br": "\n", "w:cr": "\n", "w:tab": "\t"}


def word_text(document: Document, body: bytes) -> str:
    pieces: list[str] = []
    parser = expat.ParserCreate()

    def start(tag: str, attributes: dict[str, str]) -> None:
        pieces.append(_SPACING.get(tag, ""))
        parser.CharacterDataHandler = pieces.append if tag == "w:t" else None

    def end(tag: str) -> None:
        parser.CharacterDataHandler = None

    def refuse_doctype(*declaration: object) -> None:
        raise expat.ExpatError("it declares entities, which Word never does")

    parser.StartElementHandler, parser.EndElementHandler, parser.StartDoctypeDeclHandler = start, end, refuse_doctype
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        raise document.error(f"the Word document is damaged ({error}). Save it as plain text.") from None
    return "".join(pieces)
