"""The page of a suite: python3 suite_test.py"""

import unittest
from contextlib import suppress

from devtools import BrowserError
from page_test_case import PageTestCase, cells, every_view
from predictions import answers, cases, write_rows


class Suite(PageTestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        runs = {}
        for corpus, size in ("small", 60), ("large", 90):
            own = [case | {"text": f"{corpus} {case['text']}"} for case in cases(size)]
            runs[f"good_{corpus}"] = answers(own, 0.9, 1)
            runs[f"<b class=injected>_{corpus}"] = answers(own, 0.4, 2)
            write_rows(cls.folder / f"{corpus}.jsonl", own)
        cls.runs = runs

    def test_it_opens_on_the_grid_and_a_cell_leads_to_its_run(self):
        self.report(**self.runs)
        suite = self.json_of("score", *(f"{name}.jsonl" for name in self.runs))["suite"]
        page = self.open()
        best, _ = cells(page, "suite-0")
        self.assertEqual((best[0], best[4:]), ("good", ["1.00", "2", "0", "0"]))
        self.assert_estimate(best[2].strip("★ ").replace("%", "% "), suite["cells"][2]["accuracy"])
        self.assertEqual(len(page.texts("#chart-ranks-0 .mark")), 2)
        with suppress(BrowserError):  # The page loads afresh, which cuts the driver's wait short.
            page.click("#suite-0 tbody tr:last-child td:nth-child(3) a")
        for _ in range(2):
            with suppress(BrowserError):
                page.wait("() => document.getElementById('view')?.dataset.view === 'labels'")
        chosen = page.evaluate("[...document.querySelectorAll('select')].map((s) => s.value)")
        self.assertEqual(chosen[:2], ["1", "<b class=injected>_large"])
        for view in every_view(page):
            self.assertEqual(page.texts(".injected"), [], view)
            self.assertNotRegex(page.texts("#view")[0], r"NaN|undefined|\[object")
            if view == "overview":
                self.assertEqual([row[1] for row in cells(page, "leaderboard")], ["90", "90"])

    def test_several_sizes_draw_curves(self):
        words = ["small.jsonl", "large.jsonl", "-c", "majority", "-c", "knn:lexical"]
        self.json_of("eval", *words, "--per-label", "1,3", "--draws", "2", "--keep-leaks", "--html")
        page = self.open()
        self.assertEqual(len(page.texts("#chart-curves-1 .curve")), 2)
        self.assertIn("±", cells(page, "suite-1")[0][1])
        self.assertEqual(len(page.texts("#chart-cost-0")), 1)
        self.assertNotRegex(page.evaluate("document.body.querySelector('main').innerHTML"), "NaN")


if __name__ == "__main__":
    unittest.main()
