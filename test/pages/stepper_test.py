"""What the stepper's page and the log say of a run, and the page by mouse and keyboard."""

import json
import re
import unittest
from pathlib import Path
from typing import Any

from page_case import PageCase

FILLED = 1  # as in stepper_run.js


def runs_in(page: Path) -> Any:
    return json.loads(page.read_text().split('type="application/json">')[1].split("</script>")[0])["runs"]


class Stepper(PageCase):
    def step(self, line: str, status: int = 0) -> Path:
        return self.make(line, "--step", status)

    def cycle(self) -> int:
        return int(self.browser.value("document.getElementById('cycle').value"))

    def stop_at(self, kind: str) -> None:
        self.browser.tab_to("#kind")
        for _ in range(8):
            if self.browser.value("document.activeElement.value") == kind:
                return
            self.browser.press("ArrowDown")
        self.fail(f"no event is of the kind {kind}")

    def test_the_recording_agrees_with_the_counters(self) -> None:
        statistics = self.folder / "run.json"
        for gpu in ("gtx280", "gtx580", "v100", "h100", "rx580", "rx5700xt", "hd530"):
            with self.subTest(gpu):
                [run] = runs_in(self.step(f"run kernels/hiding/both.yaml --gpu {gpu} --json {statistics}"))
                [launch] = json.loads(statistics.read_text())["launches"]
                self.assertEqual(run["last"] + 1, launch["kernel_cycles"])
                lanes = 0
                for warp in run["warps"]:
                    free = warp["began"]
                    for issue in warp["issues"]:
                        self.assertEqual(free + sum(delay[0] for delay in issue.get("delays", [])), issue["cycle"])
                        free = issue["cycle"] + 1
                        lanes += issue.get("lanes", issue["active"]).bit_count()
                self.assertEqual(lanes, launch["counters"]["core.thread_instructions"])
                loads = [each for each in run["requests"] if run["texts"][each["name"]].startswith("table+")]
                self.assertEqual(sum(each["sectors"].bit_count() for each in loads), 4096 * 4 // 32)
                for load in loads:
                    way = " | ".join(run["texts"][text] for _, _, text in load["stops"])
                    offset = int(run["texts"][load["name"]].split("+")[1])
                    self.assertRegex(way, rf"leaves the core.*L2 slice.*back at the core.* is {offset // 4:#x}$")

    def test_a_stale_flag_sits_in_one_l1(self) -> None:
        browser = self.browser
        for _ in self.at_both_widths(self.step("run kernels/flag/cures.yaml --gpu v100")):
            self.stop_at("stale")
            browser.press("n")
            self.assertIn("The L1 of core 0 has a stale copy of flags+0", browser.text(".events"))
            self.assertEqual((browser.text(".words .stale"), browser.text(".words .newer")), ("0", "1"))
            browser.click("#back")
            self.assertEqual(browser.text(".words .stale"), "")
            browser.press("ArrowRight")
            self.assertEqual(browser.text(".words .stale"), "0")

    def test_stepping_back_undoes_stepping_on(self) -> None:
        browser = self.browser
        for _ in self.at_both_widths(self.step("run kernels/hiding/eight_warps.yaml --gpu gtx580")):
            browser.click("#slider")
            browser.click("#next")
            start, before = self.cycle(), browser.text("main")
            for key in ("n", "n", "ArrowRight", "ArrowLeft", "p"):
                browser.press(key)
                self.assertGreater(self.cycle(), start)
            browser.click("#previous")
            self.assertEqual(browser.text("main"), before)

            browser.click(".warps .row button", 2)
            chosen = browser.text(".warps .current button")
            self.assertEqual(browser.text(".pipeline h2"), f"Instructions of {chosen}")
            browser.press("w")
            self.assertNotEqual(browser.text(".warps .current button"), chosen)
            browser.tab_to(".views [data-key=code]")
            browser.press("Enter")
            self.assertIn("ld.global.u32 r", browser.text(".program .pane"))
            browser.click(".pipeline .timeline")
            self.assertLess(self.cycle(), start)
            browser.press("End")
            self.assertEqual(self.cycle(), int(browser.value("document.getElementById('slider').max")))
            browser.press("Home")
            browser.click("#play")
            while self.cycle() == 0:
                pass
            browser.press(" ")
            self.assertEqual(browser.each("#play", "e.ariaPressed"), ["false"])

    def test_a_warp_waits_for_its_load(self) -> None:
        browser = self.browser
        page = self.step("run kernels/hiding/one_warp.yaml --gpu v100")
        [run] = runs_in(page)
        fill = next(line["cycle"] for line in run["lines"] if line["change"] == FILLED)
        for _ in self.at_both_widths(page):
            browser.click("#cycle")
            browser.value("document.activeElement.select()")
            for key in (*str(fill - 2), "Enter"):
                browser.press(key)
            self.assertRegex(browser.text(".warps .pane"), r"waits for r\d+: ld of line 10, cycle \d+")
            self.assertIn("sum += table", browser.text(".program .current"))
            self.assertIn("32 lanes → 1 request, 4 sectors", browser.text(".access"))
            self.assertRegex(browser.text(".memory"), r"(?s)1 of \d+ MSHRs.*← 1 response")
            browser.click("#forward")
            browser.click("#forward")
            self.assertEqual(browser.text(".cache:not(.l2) .words").split(), [str(word) for word in range(32)])

    def test_two_variants_diverge_side_by_side(self) -> None:
        browser = self.browser
        line = "compare kernels/divergence/by_warp.yaml kernels/divergence/by_halves.yaml --gpu v100"
        for _ in self.at_both_widths(self.step(line)):
            self.stop_at("divergence")
            browser.press("n")
            self.assertEqual(browser.text(".run:first-child .paths"), "")
            self.assertRegex(
                browser.text(".paths"), r"(?s)to run later from line \d+.*reconverge at line 11: lanes 0–31"
            )
            self.assertIn("reconverges here", browser.text(".run:last-child .program"))
            for _ in range(6):
                browser.press("n")
            self.assertIn("reconverges: lanes 0–31", browser.text(".events"))
            self.assertIn("ended with cycle", browser.text(".run:first-child .moment"))

    def test_bank_conflicts_take_a_pass_for_each_lane(self) -> None:
        browser = self.browser
        page = self.step("run kernels/transpose/unpadded.yaml --gpu v100")
        self.assertLess(page.stat().st_size, 6_000_000)
        for _ in self.at_both_widths(page):
            self.assertIn("The page has only cores 0, ", browser.text(".now"))
            self.stop_at("banks")
            browser.press("n")
            self.assertIn("32 passes through 32 banks, 31 of them for conflicts", browser.text(".access"))
            browser.click(".cores [aria-pressed=false]")
            self.assertIn(browser.text(".cores [aria-pressed=true]").capitalize() + ",", browser.text(".warps .pane"))

    def test_a_long_run_is_cut_and_can_be_taken_up(self) -> None:
        line = "run kernels/scheduling/revisit.yaml --gpu gtx580"
        [start] = runs_in(self.step(line))
        events = sum(len(warp["issues"]) - 1 for warp in start["warps"])
        self.assertAlmostEqual(
            events + len(start["requests"]) + len(start["lines"]) + len(start["l2"]), 20_000, delta=50
        )
        page = self.step(f"{line} --cycles {start['last'] + 1}-")
        self.assertLess(page.stat().st_size, 6_000_000)
        for _ in self.at_both_widths(page):
            self.assertEqual(self.cycle(), start["last"] + 1)
            self.assertIn("128 lines in use", self.browser.text(".memory"))
            self.assertIn("The page ends at cycle", self.browser.text(".now"))

    def test_a_stopped_run_keeps_its_page_and_text_stays_text(self) -> None:
        name = "<img src=x>&<!--<script>"
        (self.folder / "k.cu").write_text("// </script><img src=x>\n")
        (self.folder / "k.ptx").write_text(
            '.version 7.0\n.target sm_70\n.address_size 64\n.file 1 "k.cu"\n.visible .entry k() { .reg .b32 %r;\n'
            ".loc 1 1 0\nagain: mov.u32 %r, %clock; bra again; }\n"
        )
        workload, page = self.folder / f"{name}.yaml", self.folder / "stopped.html"
        workload.write_text("source: k.ptx\nlaunches: [{kernel: k, grid: 1, block: 1}]\n")
        self.warpline("run", workload, "--gpu", "v100", "--max-cycles", "300", "--step", page, status=1)
        for _ in self.at_both_widths(page):
            self.browser.press("End")
            self.assertIn(name, self.browser.text("h1"))
            self.assertIn("--max-cycles exceeded", self.browser.text("p.warning"))
            self.assertIn("</script><img src=x>", self.browser.text(".program"))

    def test_an_empty_window_says_so(self) -> None:
        for _ in self.at_both_widths(self.step("run kernels/hiding/both.yaml --gpu v100 --cores 9")):
            for key in ("n", "w", "End"):
                self.browser.press(key)
            self.assertIn("No warp ran", self.browser.text(".now"))

    def test_what_cannot_be_stepped_is_refused(self) -> None:
        self.step("run kernels/hiding/both.yaml --functional", status=2)
        self.step("compare kernels/hiding/both.yaml --vary l1.latency=20,30,40", status=2)

    def test_the_log_has_the_same_facts(self) -> None:
        def log_of(line: str) -> str:
            return self.make(f"run kernels/{line}", "--log-file").read_text()

        log = log_of("hiding/one_warp.yaml --gpu v100")
        load = re.search(r"(\d+)  #{32} +(\d+)  ld.global.u32 (r\d+)", log)
        assert load
        self.assertIn(f"waiting for {load[3]}, from the ld of line {load[2]} at cycle {load[1]}", log)
        self.assertRegex(log, r"4 sectors at table\+128, for lanes 0-31.*\n.*\n.*L1 miss: set \d+, way 0, MSHR 1 of")
        self.assertRegex(
            log_of("divergence/by_halves.yaml --gpu v100"), r"to run later from line \d+: lanes (0-15|16-31)"
        )
        self.assertIn("in turn: lane 0; lane 1; lane 2", log_of("transpose/unpadded.yaml --gpu v100"))
        log = log_of("scheduling/revisit.yaml --gpu gtx580 --log-warp 0:15")
        self.assertRegex(log, r"(?s)another warp was chosen.*evicts patches\+")
        limited = "--set core.scheduler=warp_limit --set warp_limit.waves=2"
        self.assertIn("throttled", log_of(f"scheduling/revisit.yaml --gpu gtx580 --log-warp 0:15 {limited}"))


if __name__ == "__main__":
    unittest.main()
