"""Usage: use-flame-graph.py DIRECTORY

Uses the flame graph that test-flameGraph.c drew in DIRECTORY, with mouse and keys, as a person would.
"""

import json
import os
import sys
import unittest

from browser import Browser
from firefox import Firefox

DIRECTORY = sys.argv.pop(1)

# The frames between the two bars, from the top down.
IN_VIEW = """[...document.querySelectorAll("#frames rect")].map((rect) => [rect.getBoundingClientRect(), rect])
    .filter(([box]) => box.width > 0 && box.top >= 68 && box.bottom <= innerHeight - 44)
    .sort(([a], [b]) => a.top - b.top)
    .map(([box, rect]) => ({ name: rect.nextSibling.textContent, x: box.x, y: box.y, width: box.width }))"""


class FlameGraphTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = (Firefox if os.environ.get("LTTV_TEST_BROWSER") == "firefox" else Browser)(1000, 600)
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        self.url = self.browser.open(f"{DIRECTORY}/out.svg")

    def tearDown(self):
        self.assertEqual(self.browser.faults, [])
        self.assertEqual(self.browser.requests, [self.url])

    def text(self, name):
        return self.browser.evaluate(f"document.getElementById({json.dumps(name)}).textContent")

    def in_view(self):
        return [frame["name"] for frame in self.browser.evaluate(IN_VIEW)]

    def click(self, name):
        frame = next(frame for frame in self.browser.evaluate(IN_VIEW) if frame["name"] == name)
        middle = frame["x"] + frame["width"] / 2, frame["y"] + 8
        self.browser.drag(middle, middle)

    def test_opens_at_the_root_and_names_its_keys(self):
        self.assertEqual(self.in_view()[-3:], ["main", "app", "all"])
        for key in "Enter", "Backspace", "/", "Esc":
            self.assertIn(key, self.text("keys"))

    def test_share_says_what_it_is_of(self):
        self.browser.type("/LEAF")
        self.assertEqual(self.text("share"), "Matches: 40.00% of all")
        self.click("wide")
        self.assertEqual(self.text("share"), "Matches: 50.00% of this view, 40.00% of all")

    def test_nested_matches_count_once(self):
        self.browser.type("/tower")
        self.assertEqual(self.text("share"), "Matches: 10.00% of all")
        self.browser.type("s")
        self.assertEqual(self.text("share"), "No match")

    def test_zoom_leaves_nothing_blank_to_scroll_to(self):
        self.click("wide")
        self.browser.evaluate("scrollTo(0, 0)")
        self.assertEqual(self.in_view(), ["leaf", "wide", "main", "app", "all"])

    def test_zoom_at_the_top_of_a_tower_and_back(self):
        self.browser.evaluate("scrollTo(0, 0)")
        self.click("leaf")
        self.assertEqual(self.in_view()[:2], ["leaf", "tower"])
        self.browser.type(["Escape"])
        self.assertEqual(self.in_view()[-1], "all")

    def test_search_from_the_keyboard(self):
        self.browser.type([*"/leaf", "Enter"])
        self.assertEqual(self.text("details"), "leaf (1 sample, 30.00%)")
        self.browser.type("n")
        self.assertEqual(self.text("details"), "leaf (1 sample, 10.00%)")
        self.assertEqual(self.in_view()[0], "leaf")
        self.browser.type(["N", "ArrowDown", "Enter"])
        self.assertEqual(self.text("share"), "Matches: 50.00% of this view, 40.00% of all")
        self.browser.type(["Backspace"])
        self.assertIn("tower", self.in_view())
        self.browser.type(["Escape"])
        self.assertEqual(self.text("share"), "")


unittest.main()
