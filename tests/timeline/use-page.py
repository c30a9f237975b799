"""Usage: use-page.py LTTV FOLDER PERFETTO_SAMPLE

Uses the pages of the traces that test-timeline.c wrote into FOLDER, with mouse and keys, as a person would.
"""

import os
import re
import subprocess
import sys
import unittest

from browser import CTRL, SHIFT, Browser, find_chromium

NO_BROWSER = 77
MS = 1_000_000
START = 1_500_000_000_000_000_001
HOSTILE = '</script><!--<img src=x onerror=alert(1)>"\\\ufffd'
SMALL = "it's small"
LTTV, FOLDER, PERFETTO_SAMPLE = sys.argv[1:]


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser(1280, 720, scale=2)
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.browser.evaluate("0")
        faults, self.browser.faults = self.browser.faults, []
        self.assertEqual(faults, [])
        self.assertEqual(self.browser.requests, [self.url])

    def open(self, *arguments):
        subprocess.run([LTTV, "-q", "-m", "timeline", "-o", "page.html", *arguments], cwd=FOLDER, check=True)
        self.url = self.browser.open(f"{FOLDER}/page.html")

    def run_command(self):
        """Runs the command that the page shows, and opens what it writes."""
        line = 'lttv() { "$0" "$@"; }; ' + self.browser.text("#command")
        subprocess.run(["sh", "-c", line, LTTV], cwd=FOLDER, check=True)
        self.url = self.browser.open(f"{FOLDER}/window.html")

    def window(self):
        """In ms from START, by the command that the page shows."""
        times = re.search(r"--begin (\S+) --end (\S+)", self.browser.text("#command")).groups()
        return [round((int(time.replace(".", "")) - START) / MS, 1) for time in times]

    def rows(self):
        return self.browser.evaluate("view.lines.flatMap(({ row }) => row ? [row.id || row.name] : [])")

    def place(self, row, ms, start=START):
        """Where a time lies on a row, given by its tid or its CPU's name."""
        return self.browser.evaluate(f"""[
            scroller.getBoundingClientRect().x + xOf(Number({start + round(ms * MS)}n - originTime)),
            scroller.getBoundingClientRect().y + 10 +
                view.lines.find(({{ row }}) => (row?.id || row?.name) === "{row}").top]""")

    def hover(self, row, ms):
        self.browser.mouse("Moved", *self.place(row, ms))
        return self.details()

    def details(self):
        return " ".join(self.browser.text("#details").split())

    def colour(self, row, ms):
        x, y = self.place(row, ms)
        return "#%02x%02x%02x" % tuple(self.browser.evaluate(f"""(() => {{
            const box = scroller.getBoundingClientRect(), pen = new OffscreenCanvas(1, 1).getContext("2d");
            const [left, top] = [{x} - box.x, {y} - box.y].map((at) => Math.round(at * devicePixelRatio));
            pen.drawImage(byId("rows"), -left, -top);
            return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
        }})()"""))

    def style(self, key):
        return self.browser.evaluate(f"getComputedStyle(document.body).getPropertyValue('--{key}')")

    def test_hover(self):
        self.open(SMALL)
        for row, ms, words in [
            (7, 6, "User On server (7) CPU 1 Duration 7.00 ms"),
            (7, 15, "Kernel: read On server (7) CPU 1 Duration 10.0 ms (10,000,000 ns) "
                    "Begin 1500000000.010000001 End 1500000000.020000001"),
            (7, 30, "Blocked On server (7) Duration 20.0 ms"),
            (7, 50, f"Waiting for CPU On server (7) Woken by {HOSTILE} (8) Duration 30.0 ms"),
            (9, 80, "Asleep On hog (9)"),
            ("CPU 1", 50, "Thread hog (9) Duration 50.0 ms"),
        ]:
            self.assertIn(words, self.hover(row, ms))
        self.assertEqual(self.browser.evaluate("document.images.length"), 0)

    def test_colours_are_the_legends(self):
        self.open(SMALL)
        seen = []
        for scheme in "dark", "light":
            self.browser.prefer(scheme)
            for ms, key in (6, "user"), (18, "syscall"), (30, "blocked"), (50, "wait"):
                seen.append(self.colour(7, ms))
                self.assertEqual(seen[-1], self.style(key))
        self.assertEqual(len(set(seen)), 8)

    def test_zoom_and_pan(self):
        self.open(SMALL)
        self.assertEqual(self.window(), [0, 100])
        self.browser.mouse("Wheel", *self.place(7, 60), deltaX=0, deltaY=-120, modifiers=CTRL)
        self.assertAlmostEqual(self.window()[0], 20, delta=0.2)
        self.assertAlmostEqual(self.window()[1], 86.7, delta=0.2)
        self.browser.drag(self.place(7, 40), self.place(7, 50))
        self.assertAlmostEqual(self.window()[0], 10, delta=0.3)
        self.browser.drag(self.place(7, 30), self.place(7, 45), modifiers=SHIFT)
        self.assertEqual(self.window(), [30, 45])
        self.browser.type("d")
        self.assertGreater(self.window()[0], 31)
        self.browser.type("a")
        self.assertEqual(self.window(), [30, 45])
        self.browser.type("w")
        begin, end = self.window()
        self.assertAlmostEqual(end - begin, 10, delta=0.2)
        self.browser.type("0")
        self.assertEqual(self.window(), [0, 100])

    def test_search(self):
        self.open(SMALL)
        for keys, threads in ("SERV", ["7"]), ("9", ["9"]), ("</script>", ["8"]), ("nobody", []):
            self.browser.type(["Escape", "/", *keys])
            self.assertEqual(self.rows(), ["CPU 0", "CPU 1", *threads])
        self.assertEqual(self.browser.text("#empty"), "No thread has that name or tid.")

    def test_worst_wait_and_its_command(self):
        self.open(SMALL, "--comm", "server,hog")
        self.assertRegex(self.browser.text("#waits a"), r"server \(7\)\s+30.0 ms")
        self.browser.click("#waits a")
        self.assertEqual(self.window(), [32.5, 77.5])
        self.run_command()
        self.assertEqual(self.window(), [32.5, 77.5])
        self.assertCountEqual(self.rows(), ["CPU 1", "7", "9"])

    def test_losses_and_tables(self):
        self.open(SMALL)
        self.assertIn("lost at least 12 events", self.browser.text("#notes"))
        lost_at = self.browser.evaluate("lossRows[0].period().begin") / MS
        self.assertIn("Events lost On CPU 0 Events 12", self.hover("CPU 0", lost_at - 0.2))
        self.assertRegex(self.browser.text("#table"), r"hog\s+50.0 ms")
        self.assertIn(HOSTILE, self.browser.text("#table"))

    def test_two_traces(self):
        self.open(SMALL, SMALL)
        self.assertEqual(self.rows(), ["CPU 0", "CPU 1", "8", "7", "9"] * 2)

    def test_empty_window(self):
        self.open(SMALL, "--begin", "+1s")
        self.assertEqual(self.rows(), [])
        self.assertIn("Nothing to draw", self.browser.text("#empty"))

    def test_regions(self):
        self.open(PERFETTO_SAMPLE)
        for tid, words in [
            (100, "load On viewer (100) Duration 7.00 µs"),
            (101, "decode On decoder (101) Duration 3.00 µs"),
        ]:
            x, y = self.place(tid, 1.0085, start=0)
            self.browser.mouse("Moved", x, y + 17)  # the lane below the thread's own
            self.assertIn(words, self.details())

    def test_dense_trace(self):
        self.open("dense")
        self.assertLess(os.path.getsize(f"{FOLDER}/page.html"), 20_000_000)
        self.assertRegex(self.browser.text("#notes"), r"(?s)Summarised: \d rows.*Left out: [\d,]+ threads")
        summary = self.hover(7, 1000)
        self.assertIn("summarised", summary)
        self.assertAlmostEqual(float(re.search(r"Waiting for CPU ([\d.]+)%", summary)[1]), 75, delta=2)
        self.assertEqual(self.colour(7, 1000), self.style("wait"))
        # A quiet row keeps its detail, and its place among thousands of lighter ones.
        self.assertIn("(500,000,000 ns)", self.hover(8, 300))
        self.browser.drag(self.place(7, 1000), self.place(7, 1020), modifiers=SHIFT)
        self.run_command()
        self.assertEqual(self.browser.text("#notes"), "")
        self.assertRegex(self.hover(7, 1010), r"\((1|3),000 ns\)")


if __name__ == "__main__":
    if not find_chromium():
        sys.exit(NO_BROWSER)
    unittest.main(argv=sys.argv[:1])
