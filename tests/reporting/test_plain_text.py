from finds_hf.reporting.plain_text import render_text
from finds_hf.summary import Evidence, Quote, Section, Summary
from finds_hf.tokenization.turns import Turn

TURNS = [
    Turn("Ann", "So, um, we'll go with the steel kettle and the blue light.", "00:01:10"),
    Turn("Ann", "Can you redo the drawings by Thursday?"),
    Turn("Bob", "Sure."),
    Turn("Ann", "The shops need a price list.", "1706695200.0002"),
    Turn("", "I'll do it."),
]


def test_a_short_chat_shows_its_summary_alone():
    assert render_text(Summary("Steel wins.", ["Ann"], [Section(0, 4, "Steel wins.")]), TURNS) == "Steel wins."


def test_a_meeting_shows_its_lists_with_what_makes_each_quote_clear():
    quotes = [Quote(turn.speaker, number, turn.text) for number, turn in enumerate(TURNS)]
    sections = [Section(0, 2, "Steel wins."), Section(3, 4, "Prices are due.")]
    summary = Summary("Steel wins.", [], sections, quotes[:1], [quotes[1], quotes[4]], [Evidence("Steel wins.", [2])])
    assert render_text(summary, TURNS).splitlines() == [
        "Steel wins.",
        "",
        "Decisions:",
        "- [0] Ann: So we'll go with the steel kettle and the blue light.",
        "",
        "Action items:",
        "- [1] Ann: Can you redo the drawings by Thursday?",
        "    answer: [2] Bob: Sure.",
        "- [4] I'll do it.",
        "    after: [3] Ann: The shops need a price list.",
        "",
        "Sections:",
        "- [0-2, 00:01:10] Steel wins.",
        "- [3-4] Prices are due.",
        "",
        "Evidence:",
        "- Steel wins.",
        "    [2] Bob: Sure.",
    ]
