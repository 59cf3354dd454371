import shutil

import pytest

from finds_hf.reporting.html_report import render_html

pytestmark = pytest.mark.browser

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}
screens = pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert chromium, "These tests need Chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report from a file, and fails the test on any other request, script error or blocked style."""
    requests, errors, file = [], [], tmp_path / "report.html"

    def opened(report, screen=DESKTOP, **options):
        file.write_text(render_html(*report), "utf-8")
        page = browser.new_page(viewport=screen, offline=True, **options)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(file.as_uri())
        return page

    yield opened
    for context in browser.contexts:
        context.close()
    assert (requests, errors) == ([file.as_uri()], [])


def cited(page):
    return page.eval_on_selector_all(".cited", "turns => turns.map(turn => turn.id)")


def expect_in_view(page, selector):
    from playwright.sync_api import expect

    expect(page.locator(selector)).to_be_in_viewport(ratio=0.5)


@screens
def test_a_click_highlights_and_scrolls_among_ten_thousand_turns(show, meeting, screen):
    page = show(meeting, screen)
    page.click("#overview >> text=It ended.")
    assert cited(page) == ["t20", "t5000", "t9990"]
    expect_in_view(page, "#t20")
    page.click("#overview >> text=It ended.")
    expect_in_view(page, "#t5000")
    page.click(".cite[data-turn='9990']")
    expect_in_view(page, "#t9990")
    expect_in_view(page, "[aria-current]")
    assert page.text_content("#place") == "3 of 3"
    assert not page.eval_on_selector("#t2000", "turn => turn.checkVisibility({contentVisibilityAuto: true})")


def test_keys(show, meeting):
    page = show(meeting)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert cited(page) == ["t3", "t4"]
    for key, turn in (("j", 20), ("p", 9990), ("n", 20), ("j", 7000), ("k", 20), ("k", 3), ("k", 9921)):
        page.keyboard.press(key)
        expect_in_view(page, f"#t{turn}.current")
    page.keyboard.press("Escape")
    assert cited(page) == []


def test_cited_only_and_section_links(show, meeting):
    page = show(meeting)
    page.click("#overview >> text=It ended.")
    page.check("#only")
    for turn in cited(page):
        expect_in_view(page, f"#{turn}")
    assert page.is_hidden("#t21")
    page.click("a[href='#s100']")
    expect_in_view(page, "#t8000")


def test_links_work_without_scripts(show, meeting):
    page = show(meeting, java_script_enabled=False)
    page.click(".quotes .claim")
    assert 0 <= page.locator("#t7000").bounding_box()["y"] < DESKTOP["height"]


@screens
def test_hostile_text_runs_nothing_and_widens_nothing(show, hostile, screen):
    page, text = show(hostile, screen), hostile[2]
    page.click("#overview .claim")
    assert page.evaluate("window.ran") is None
    assert page.text_content("#t0 p") == page.text_content("#overview bdi") == page.text_content("h1") == text
    assert page.eval_on_selector_all(
        "html, #summary, #turns, nav", "all => all.every(e => e.scrollWidth <= e.clientWidth)"
    )
