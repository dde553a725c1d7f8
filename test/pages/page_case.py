"""What the tests of pages share: a browser, and the checks that every page must pass at both widths."""

import os
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

from browser import Browser

ROOT = Path(__file__).resolve().parents[2]
LAPTOP, PHONE = 1280, 390
IS_DRAWN = (
    "new Uint32Array(e.getContext('2d').getImageData(0, 0, e.width, e.height).data.buffer).some((pixel) => pixel)"
)


class PageCase(unittest.TestCase):
    browser: Browser
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        cls.browser = Browser(cls.folder / "profile")
        cls.addClassCleanup(cls.browser.close)

    def warpline(self, *words: str | Path, status: int = 0) -> None:
        done = subprocess.run(
            [Path(os.environ["WARPLINE"]).resolve(), *words], cwd=ROOT, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stderr)

    def make(self, line: str, flag: str = "--html", status: int = 0) -> Path:
        page = self.folder / "page.html"
        self.warpline(*line.split(), flag, page, status=status)
        return page

    def at_both_widths(self, page: Path) -> Iterator[int]:
        for width in (LAPTOP, PHONE):
            self.browser.open(page, width)
            self.check_layout(width, "whole")
            yield width
            self.check_layout(width, "used")

    def check_layout(self, width: int, moment: str) -> None:
        if folder := os.environ.get("SCREENSHOTS"):
            name = f"{self.id().split('.test_')[1][:20]}-{width}-{moment}.png"
            self.browser.save_screenshot(Path(folder) / name, is_whole=moment == "whole")
        self.assertLessEqual(self.browser.value("document.documentElement.scrollWidth"), width)
        self.assertNotIn(False, self.browser.each("canvas", IS_DRAWN))
        self.assertNotRegex(self.browser.text("main"), r"\bNaN\b|\bundefined\b|\bnan\b")
        if width == LAPTOP:
            cut = self.browser.each(
                ".scroll:has(table)", "e.scrollWidth > e.clientWidth + 1 ? e.innerText.slice(0, 60) : ''"
            )
            self.assertEqual([text for text in cut if text], [])
