"""Uses every kind of page by mouse and keyboard, on a laptop's screen and on a phone's.

WARPLINE=build/warpline [SCREENSHOTS=DIR] python3 test/pages/pages_test.py
"""

import unittest

from page_case import ROOT, PageCase


class Pages(PageCase):
    def check_lines_show(self, source: str) -> None:
        self.assertIn(source, self.browser.text(".source .marked"))
        self.assertTrue(self.browser.is_on_screen(".source .marked"))
        self.assertTrue(self.browser.is_on_screen(".ptx .marked"))

    def test_profile_links_to_its_lines(self) -> None:
        browser = self.browser
        for _ in self.at_both_widths(self.make("run kernels/transpose/unpadded.yaml --gpu v100")):
            browser.tab_to("figure [data-goto]")
            browser.press("Enter")
            self.check_lines_show("tile[")
            line = browser.each(".ptx .marked", "Number(e.dataset.line)")[0]
            browser.press("ArrowDown")
            self.assertGreater(browser.each(".ptx .marked", "Number(e.dataset.line)")[0], line)
            browser.click(".source tr[data-line]")
            self.assertTrue(browser.each(".source tr[data-line]", "e.matches('.marked')")[0])
            before = browser.value("getComputedStyle(document.body).backgroundColor")
            browser.click("#theme")
            self.assertNotEqual(browser.value("getComputedStyle(document.body).backgroundColor"), before)
            browser.click(".advice [data-goto]")
            self.check_lines_show("")

    def test_findings_link_to_their_lines(self) -> None:
        for _ in self.at_both_widths(self.make("run kernels/flag/cures.yaml --check", status=1)):
            self.browser.tab_to(".findings [data-goto]")
            self.browser.press("Enter")
            self.check_lines_show("")
            self.assertIn("ld.global", self.browser.text(".ptx .marked"))
            self.browser.click(".findings [data-goto]", 1)
            self.assertIn("st.global", self.browser.text(".ptx .marked"))

    def test_unfinished_run_has_a_page(self) -> None:
        for _ in self.at_both_widths(self.make("run kernels/flag/cures.yaml --check --max-cycles 900", status=1)):
            self.assertIn("--max-cycles", self.browser.text("main"))
            self.browser.tab_to(".ptx .listing")
            self.browser.press("End")
            self.assertTrue(self.browser.is_on_screen(".ptx .marked"))

    def test_per_load_rows_link_to_their_lines(self) -> None:
        for _ in self.at_both_widths(self.make("compare kernels/scattered.yaml --gpu gtx580 --per-load")):
            self.browser.click("table [data-goto]")
            self.check_lines_show("[")

    def test_many_variants_leave_room(self) -> None:
        varied = "--vary l1.latency=30,31,32,33 --vary dram.latency=100,200,300,400"
        line = f"compare kernels/flag/missing_barrier.yaml {varied}"
        for _ in self.at_both_widths(self.make(line)):
            self.assertLess(self.browser.each("nav", "e.offsetHeight")[0], 80)
            self.browser.click("nav button", 15)
            self.assertEqual(self.browser.each("nav button", "e.ariaPressed").index("true"), 15)
            self.browser.tab_to("nav button:first-child")
            self.browser.press("Enter")
            self.assertEqual(self.browser.each("nav button", "e.ariaPressed").index("true"), 0)

    def test_sweep_opens_on_speedups(self) -> None:
        browser = self.browser
        study = self.folder / "study.yaml"
        study.write_text(
            f"workloads: [{ROOT}/kernels/flag/cures.yaml, {ROOT}/kernels/flag/missing_barrier.yaml]\ngpus: gtx580\n"
            "settings: {load_cache: [ca, cg], dram.latency: [900, 100, 1000, 200, 300, 400, 500, 600, 700]}\n"
        )
        self.warpline("sweep", study, "--jobs=1")
        for _ in self.at_both_widths(self.folder / "study.sweep/results.html"):
            self.assertTrue(browser.is_on_screen("#speedup-chart canvas"))
            bars = browser.each(
                "#speedup-chart canvas", "Chart.getChart(e).data.datasets.map((d) => d.backgroundColor)"
            )[0]
            self.assertEqual(len(set(bars)), 9)
            labels = browser.each("#plots canvas", "Chart.getChart(e).data.labels.map(Number)")[0]
            self.assertEqual(labels, sorted(labels))
            before = browser.text("#speedup-table")
            self.assertIn("geometric mean", before)
            browser.tab_to("#speedup-choices select")
            browser.press("ArrowDown")
            self.assertNotEqual(browser.text("#speedup-table"), before)
            browser.tab_to("#plots summary")
            browser.press("Enter")
            browser.click("#plots summary", 1)
            self.assertEqual(len(browser.each("#plots tbody tr", "1")), 18)

    def test_advice_links_to_its_line(self) -> None:
        for _ in self.at_both_widths(self.make("run kernels/transpose/unpadded.yaml --gpu gtx580 --advise")):
            self.assertIn("no bank conflicts", self.browser.text(".trials"))
            self.browser.click(".trials [data-goto]")
            self.check_lines_show("tile[")


if __name__ == "__main__":
    unittest.main()
