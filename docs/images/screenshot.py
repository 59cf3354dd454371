"""Makes report.png from a page written by `finds summarize examples/meeting.txt --report PAGE`."""

import argparse
import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("page", type=Path)
parser.add_argument("--sentence", type=int, default=0, help="which sentence to select, from 0")
args = parser.parse_args()

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
    page = browser.new_page(viewport={"width": 1180, "height": 720}, device_scale_factor=1.5)
    page.goto(args.page.absolute().as_uri())
    page.locator(".claim bdi").nth(args.sentence).dispatch_event("click")
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(Path(__file__).with_name("report.png"), optimize=True)
