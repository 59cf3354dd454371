import pytest

from finds_hf.summary import Evidence, Quote, Section, Summary
from finds_hf.tokenization.turns import Turn


@pytest.fixture(scope="session")
def meeting():
    """A summary and its 10,000 turns, of many lengths."""
    turns = [Turn(f"Speaker {n % 13}", f"Turn {n}." + " More words." * (n * 7 % 40), "10:02") for n in range(10_000)]
    sections = [Section(start, start + 79, f"Note {start}.") for start in range(0, len(turns), 80)]
    evidence = [Evidence("It began.", [3, 4]), Evidence("It ended.", [20, 5_000, 9_990])]
    evidence += [Evidence(section.summary, [section.first_turn + 1], n) for n, section in enumerate(sections)]
    decisions = [Quote("Speaker 6", 7_000, "Turn 7000.")]
    return Summary("It began. It ended.", [], sections, decisions, [], evidence), turns


@pytest.fixture(scope="session")
def hostile():
    """A summary, turns and title in which every piece of text is markup or template syntax."""
    text = (
        """</p></title></script><script>window.ran=1</script><img src=x onerror="window.ran=1">'" {{ 7*7 }} &lt; <!--"""
    )
    turns = [Turn(text, text, text), Turn("ليلى", "مرحبا " + "x" * 3_000)]
    quotes = [Quote(text, 0, text)]
    evidence = [Evidence(text, [0]), Evidence(text, [1], 1)]
    return Summary(text, [text], [Section(0, 0, text), Section(1, 1, text)], quotes, quotes, evidence), turns, text
