from html.parser import HTMLParser

import pytest

from finds_hf.reporting.html_report import render_html
from finds_hf.summary import Evidence, Section, Summary


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.pieces = [], []
        self.feed(html)
        self.text = "".join(self.pieces)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.pieces.append(data)

    def values(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]


def test_every_turn_is_there_and_every_link_stays_on_the_page(meeting):
    page = Page(render_html(*meeting))
    ids = page.values("id")
    assert [each for each in ids if each[1:].isdigit() and each[0] == "t"] == [f"t{n}" for n in range(10_000)]
    assert set(page.values("href")) <= {"data:,", *(f"#{each}" for each in ids)} and not page.values("src")
    assert page.values("data-turns")[:4] == ["3 4", "20 5000 9990", "7000", "1"]
    assert "10,000 turns" in page.text and "13 speakers" in page.text and "and 3 more" in page.text


def test_text_stays_text(hostile):
    page = Page(render_html(*hostile))
    tags = [tag for tag, _ in page.tags]
    assert tags.count("script") == 1 and "img" not in tags
    assert page.text.count(hostile[2]) == 14


@pytest.mark.parametrize("evidence", [[], [Evidence("Two.", [0])], [Evidence("One.", [])]])
def test_uncited_sentences_are_still_shown(evidence):
    page = Page(render_html(Summary("One. Two. Three.", [], [Section(0, 0, "")], evidence=evidence), "Just words."))
    assert "One. Two. Three." in page.text.replace("Two.0", "Two.") and "Sections" not in page.text


def test_turns_left_unread_are_marked(chats):
    page = Page(render_html(Summary("Lunch.", [], [Section(2, 3, "Lunch.")]), chats[1]))
    assert "summarized from turn 2 on" in page.text
    assert [attributes["id"] for _, attributes in page.tags if "unread" in attributes.get("class", "")] == ["t0", "t1"]


def test_another_dialogue_is_refused(meeting, chats):
    with pytest.raises(ValueError, match="more than these 3 turns"):
        render_html(meeting[0], chats[0])
