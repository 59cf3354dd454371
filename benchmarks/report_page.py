"""How quickly the HTML report of a long meeting is written, opened and answers a click. Needs Chromium on PATH."""

import argparse
import shutil
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import sync_playwright

from finds_hf import read_transcript
from finds_hf.reporting.html_report import render_html
from finds_hf.summary import Evidence, Section, Summary

MEETING = Path(__file__).parents[1] / "examples" / "meeting.txt"
SECTION_TURNS = 25
DRAWN = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
OPENED = f"async () => {{ {DRAWN}; return performance.now() }}"
CLICKED = f"async link => {{ const from = performance.now(); link.click(); {DRAWN}; return performance.now() - from }}"


def page_of(size: int) -> str:
    """The example meeting repeated, with each section's first turn as its note."""
    turns = list(islice(cycle(read_transcript(MEETING)), size))
    sections = [Section(n, min(n + SECTION_TURNS, size) - 1, turns[n].text) for n in range(0, size, SECTION_TURNS)]
    evidence = [Evidence(section.summary, [section.first_turn], n) for n, section in enumerate(sections)]
    return render_html(Summary(turns[0].text, [], sections, evidence=evidence), turns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    print("| Turns | Size | Write | Open | Slowest of five clicks |\n|---|---|---|---|---|")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser, file = playwright.chromium.launch(executable_path=shutil.which("chromium")), Path(folder, "page.html")
        for size in parser.parse_args().turns:
            start = time.perf_counter()
            megabytes = file.write_bytes(page_of(size).encode()) / 1e6
            written, page = time.perf_counter() - start, browser.new_page()
            page.goto(file.as_uri())
            opened, links = page.evaluate(OPENED) / 1000, page.locator(".claim")
            click = max(links.nth(int(at * links.count())).evaluate(CLICKED) for at in (0.9, 0.1, 0.7, 0.3, 0.5))
            print(f"| {size:,} | {megabytes:.1f} MB | {written:.2f} s | {opened:.2f} s | {click:.0f} ms |")


if __name__ == "__main__":
    main()
