"""Usage: use-page.py LTTV DIRECTORY PERFETTO_SAMPLE

Uses the pages of the traces that test-timeline.c wrote into DIRECTORY, with mouse and keys, as a person would.
The browser is Chromium, or Firefox with LTTV_TEST_BROWSER=firefox.
"""

import os
import re
import subprocess
import sys
import unittest

from browser import CTRL, SHIFT, Browser, find_chromium
from firefox import Firefox

NO_BROWSER = 77
MS = 1_000_000
START = 1_500_000_000_000_000_001
HOSTILE = '</script><!--<img src=x onerror=alert(1)>"\\\ufffd'
SMALL = "it's small"
FIREFOX = os.environ.get("LTTV_TEST_BROWSER") == "firefox"
LTTV, DIRECTORY, PERFETTO_SAMPLE = sys.argv[1:]


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = (Firefox if FIREFOX else Browser)(1366, 650, scale=2)
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.browser.evaluate("0")
        faults, self.browser.faults = self.browser.faults, []
        self.assertEqual(faults, [])
        self.assertEqual(self.browser.requests, [self.url])

    def open(self, *arguments):
        subprocess.run([LTTV, "-q", "-m", "timeline", "-o", "timeline=page.html", *arguments], cwd=DIRECTORY,
                       stdout=subprocess.DEVNULL, check=True)
        self.url = self.browser.open(f"{DIRECTORY}/page.html")

    def run_command(self):
        """Runs the command that the page shows, and opens what it writes."""
        line = 'lttv() { "$0" "$@"; }; ' + self.browser.text("#command")
        subprocess.run(["sh", "-c", line, LTTV], cwd=DIRECTORY, stdout=subprocess.DEVNULL, check=True)
        self.url = self.browser.open(f"{DIRECTORY}/window.html")

    def window(self, start=START):
        """In ms from the start, by the command that the page shows."""
        times = re.search(r"--begin (\S+) --end (\S+)", self.browser.text("#command")).groups()
        return [round((int(time.replace(".", "")) - start) / MS, 1) for time in times]

    def rows(self):
        return self.browser.evaluate(
            "view.lines.flatMap(({ row }) => row ? [row.kind === THREAD_ROW ? row.id : row.name] : [])")

    def place(self, row, ms, start=START):
        """Where a time lies on a row, given by its tid or its CPU's name."""
        return self.browser.evaluate(f"""[
            scroller.getBoundingClientRect().x + xOf(Number({start + round(ms * MS)}n - originTime)),
            scroller.getBoundingClientRect().y + 10 - scroller.scrollTop +
                view.lines.find(({{ row }}) => (row?.kind === THREAD_ROW ? row.id : row?.name) === "{row}").top]""")

    def hover(self, row, ms, start=START, lane=0):
        x, y = self.place(row, ms, start)
        self.browser.mouse("Moved", x, y + 17 * lane)
        return self.details()

    def click(self, place):
        self.browser.drag(place, place)

    def is_in_view(self, row):
        _, y = self.place(row, 0)
        box = self.browser.box("#scroller")
        return box["top"] < y < box["bottom"] and box["top"] >= 0

    def scrolled(self):
        """The rows, the side list and the page."""
        return self.browser.evaluate("[scroller.scrollTop, byId('waits').scrollTop, scrollY]")

    def headings(self):
        return self.browser.evaluate("view.lines.flatMap(({ group }) => group?.title.replace(/ +/g, ' ') ?? [])")

    def details(self):
        return " ".join(self.browser.text("#details").split())

    def colour(self, row, ms, start=START):
        return self.colour_at(*self.place(row, ms, start))

    def colour_at(self, x, y):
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
            (7, 30, f"Blocked On server (7) Woken by {HOSTILE} (8) Duration 20.0 ms"),
            (7, 50, f"Waiting for CPU On server (7) Woken by {HOSTILE} (8) Queued on CPU 1 Duration 30.0 ms"),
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
        self.assertEqual(self.browser.text("#empty"), "No thread, process, track or region matches.")
        self.assertEqual(self.browser.text("#count"), "No match")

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
        # The trace has a loss, so the server's last run is unseen: it weighs 49 ms, and the hog 50.
        self.assertEqual(self.rows(), ["CPU 0", "CPU 1", "8", "9", "7"] * 2)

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
            self.assertIn(words, self.hover(tid, 1.0085, start=0, lane=1))

    def test_clipped_intervals(self):
        self.open(SMALL, "--begin", "+50ms", "--end", "+80ms")
        self.assertIn("Duration at least 20.0 ms Begin 1500000000.050000001 or earlier End 1500000000.070000001",
                      self.hover(7, 60))
        self.assertIn("at least 20.0 ms", self.browser.text("#waits a"))
        x, y = self.place(7, 50)
        edge = {self.colour_at(x + 3, y + down) for down in range(-6, 7)}
        self.assertLessEqual({self.style("wait"), self.panel()}, edge)
        self.open("wide", "--begin", "0.061", "--end", "0.062", "--tid", "101")
        self.assertRegex(self.hover(101, 61.5, start=0, lane=1), "draw .* at least 1.00 ms .* or earlier .* or later")

    def panel(self):
        return self.style("panel").replace("#fff", "#ffffff")

    def test_selected_wait_has_an_arrow_from_its_waker(self):
        self.open(SMALL)
        x, waker = self.place(8, 40)
        self.assertNotEqual(self.colour_at(x, waker), self.style("text"))
        self.click(self.place(7, 50))
        self.assertEqual(self.colour_at(x, waker), self.style("text"))
        self.assertEqual(self.browser.text("#chosen"),
                         f"Waiting for CPU on server (7), 30.0 ms, woken by {HOSTILE} (8)")
        self.browser.type(["Escape"])
        self.assertNotEqual(self.colour_at(x, waker), self.style("text"))

    def test_commands_that_explain(self):
        self.open("wide", "--pid", "100")
        x, y = self.place(101, 64, start=0)
        self.click((x, y + 17))
        self.assertEqual(self.browser.text("#why"),
                         "lttv -m criticalPath --tid 101 --begin 0.060000000 --end 0.068000000 -t wide")
        self.browser.drag(self.place(102, 20, start=0), self.place(102, 50, start=0), modifiers=SHIFT)
        self.assertRegex(self.browser.text("#why"), r"--tid 102 --begin 0.0(19|20)\d+ --end 0.0(49|50)\d+ -t wide$")

    def test_critical_path(self):
        self.open(SMALL, "-m", "criticalPath", "--tid", "7", "--begin", "+20ms", "--end", "+70ms")
        self.assertRegex(self.browser.text("#answer"), r"^server-7 took 50.0 ms; 60% of it")
        self.assertRegex(self.browser.text("#tree"), r"20.0 ms\s+read, woken by </script>")
        for on_path, ms in (8, 30), (7, 55):
            outlined = []
            for tid in 7, 8, 9:
                x, y = self.place(tid, ms)
                if self.style("path") in {self.colour_at(x, y + down) for down in range(-9, 10)}:
                    outlined.append(tid)
            self.assertEqual(outlined, [on_path])
        self.assertRegex(self.hover("Thread and state", 55), r"^server: runnable .*Duration 30.0 ms")
        self.run_command()
        self.assertIn("server-7", self.browser.text("#answer"))

    def test_thread_has_one_name(self):
        self.open("wide")
        self.assertIn("sort (411)", self.browser.text("#waits a"))
        self.browser.type("/sh")
        self.assertEqual(self.rows()[16:], ["411", "300"])
        self.browser.mouse("Moved", 100, self.place(411, 0)[1])
        self.assertRegex(self.details(), r"^sort \(411\) .* Earlier names sh ")

    def test_search_scrolls_to_what_it_finds(self):
        self.open("wide")
        for keys, count, rows in [
            ("decode", "1 thread", ["102"]),
            ("viewer", "3 threads, 1 track", ["frames", "100", "101", "102"]),
            ("draw", "2 regions", ["101"]),
        ]:
            self.browser.type(["Escape", "/", *keys])
            self.assertEqual(self.browser.text("#count"), count)
            self.assertCountEqual(self.rows()[16:], rows)
            self.assertTrue(self.is_in_view(rows[-1]))
        for count, window in ("1 of 2 regions", [29, 35]), ("2 of 2 regions", [58, 70]), ("1 of 2 regions", [29, 35]):
            self.browser.type(["Enter"])
            self.assertEqual((self.browser.text("#count"), self.window(start=0)), (count, window))
        self.browser.type("/sort")
        self.assertEqual(self.browser.text("#count"), "1 thread")

    def test_search_for_a_pid_keeps_its_runs_lit(self):
        self.open("wide")
        before = [self.colour(f"CPU {cpu}", 90, start=0) for cpu in range(4)]
        self.browser.type("/100")
        self.browser.type(["PageUp"] * 2)
        self.assertEqual([self.colour(f"CPU {cpu}", 90, start=0) for cpu in range(4)],
                         [*before[:3], self.style("line")])

    def test_groups(self):
        self.open("wide")
        top = self.browser.box("#scroller")
        self.click((top["x"] + 50, top["y"] + 10))
        self.assertNotIn("CPU 0", self.rows())
        self.browser.choose("#order", "process")
        self.assertEqual(self.headings()[:2], ["CPUs · 16", "viewer (100) · 3 threads"])
        self.click((top["x"] + 50, top["y"] + 34))
        self.assertNotIn("101", self.rows())

    def test_keys_scroll_the_rows_wherever_the_focus_is(self):
        for selector in "#waits a", "#zoom-all", "#copy", "#search":
            self.open("wide")
            self.browser.click(selector)
            self.browser.type(["PageUp"] * 3 + ["ArrowDown"] * 2 + ["ArrowUp"])
            self.assertEqual(self.scrolled(), [44, 0, 0], selector)

    def test_chosen_order_replaces_that_of_a_link(self):
        self.open(SMALL)
        busiest_first = self.rows()
        self.browser.click("#waits a")
        self.assertEqual(self.rows()[2], "7")
        self.browser.choose("#order", "weight")
        self.assertEqual(self.rows(), busiest_first)

    def test_table_row_leads_to_its_thread(self):
        self.open("wide")
        self.browser.click("#to-tables")
        self.browser.evaluate(
            "[...document.querySelectorAll('tr')].find((tr) => /sort/.test(tr.innerText)).id = 'sort'")
        self.browser.evaluate("byId('sort').scrollIntoView()")
        self.browser.click("#sort td")
        self.assertTrue(self.is_in_view(411))
        self.assertIn("sort (411)", self.browser.text("#chosen"))

    def test_escape_cancels_a_drag(self):
        self.open(SMALL)
        self.browser.drag(self.place(7, 30), self.place(7, 45), modifiers=SHIFT, before_release=["Escape"])
        self.assertEqual(self.window(), [0, 100])
        self.browser.type("w")
        before = self.window()
        self.browser.drag(self.place(7, 40), self.place(7, 45), before_release=["Escape"])
        self.assertEqual(self.window(), before)

    def test_tooltip_goes_with_its_row(self):
        self.open("wide")
        self.assertIn("viewer", self.hover("CPU 0", 50, start=0))
        self.browser.evaluate("scroller.scrollTop = 100")
        self.assertTrue(self.browser.evaluate("byId('details').hidden"))

    def test_copy_confirms(self):
        self.open(SMALL)
        self.browser.click("#copy")
        self.assertEqual(self.browser.wait_for("byId('copy').innerText !== 'Copy' && byId('copy').innerText"), "Copied")

    def test_view_survives_a_reload(self):
        self.open("wide")
        self.browser.click("#waits a")
        self.browser.type("/s")
        view = "[view.begin, view.end, view.order, searchField.value, byId('chosen').innerText, scroller.scrollTop]"
        before = self.browser.evaluate(view), self.rows()
        self.browser.wait_for("location.hash.includes('related%22%3A%7B') && location.hash.includes('%22s%22')")
        self.browser.reload()
        self.assertEqual((self.browser.evaluate(view), self.rows()), before)

    def test_dense_trace(self):
        self.open("dense")
        self.assertLess(os.path.getsize(f"{DIRECTORY}/page.html"), 20_000_000)
        self.assertRegex(self.browser.text("#notes"), r"(?s)Summarised: \d rows.*Not drawn: [\d,]+ threads")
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
    if not FIREFOX and not find_chromium():
        sys.exit(NO_BROWSER)
    unittest.main(argv=sys.argv[:1])
