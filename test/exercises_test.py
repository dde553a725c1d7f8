"""Each lesson has an exercise that begins right but too slow, and an answer that passes.

WARPLINE_BUILD=build python3 test/exercises_test.py
"""

import subprocess
import tempfile
import unittest
from pathlib import Path

import tomllib

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "kernels/exercises"
EXERCISES = tomllib.loads((FOLDER / "exercises.toml").read_text())


class Exercises(unittest.TestCase):
    def expect(self, status: int, text: str, *words: str | Path) -> None:
        done = subprocess.run([ROOT / "scripts/exercise", *words], capture_output=True, text=True)
        self.assertIn(text, done.stdout + done.stderr)
        self.assertEqual(done.returncode, status)

    def test_each_lesson_states_its_target(self) -> None:
        for page in (ROOT / "docs/lessons").glob("[0-9]*.md"):
            with self.subTest(page.name):
                exercise, number = EXERCISES[page.stem], page.stem.split("-")[0]
                claim = f"{exercise['target']:,} cycles on `{exercise['gpu']}`, and `scripts/exercise {number}`"
                self.assertIn(claim, page.read_text())

    def test_only_the_answer_meets_the_target(self) -> None:
        for name in EXERCISES:
            with self.subTest(name):
                self.expect(1, "too slow: the values are right", name.split("-")[0])
                self.expect(0, "passed", name.split("-")[0], "--answer")

    def test_a_quick_but_stale_answer_is_wrong(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            for file in FOLDER.glob("8-*"):
                (Path(scratch) / file.name).write_text(file.read_text().replace("__threadfence();", ""))
            self.expect(1, "wrong", "8", Path(scratch) / "8-stale-flag.yaml")

    def test_the_gpu_stays_as_it_is(self) -> None:
        self.expect(2, "lets you set core.scheduler and warp_limit.waves", "11", "--set", "l1.size_kib=128")


if __name__ == "__main__":
    unittest.main()
