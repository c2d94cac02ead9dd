"""The page of runs with sets and scales: python3 kinds_test.py"""

import unittest

from page_test_case import PageTestCase, cells, every_view, listed


def rows(*pairs):
    return [
        {"id": f"c{at}", "text": f"text {at}", "label": gold, "predicted": answer}
        for at, (gold, answer) in enumerate(pairs)
    ]


class Kinds(PageTestCase):
    def test_sets(self):
        sets = rows((["a", "b"], ["b", "c"]), (["a"], ["a", "c"]), ([], []), (["b"], ["b"]))
        for row in sets:
            row["probabilities"] = {"a": 0.5, "b": 0.25}
        self.report(m=sets, n=[row | {"predicted": ["a"]} for row in sets])
        page = self.open()
        self.assertIn(
            "m leads with micro F1 0.667",
            page.evaluate("document.body.innerText").replace("\u2068", "").replace("\u2069", ""),
        )
        self.assertIn("compare", list(every_view(page)))
        self.assertEqual(
            [row[:3] for row in cells(self.open(view="confusion"), "mistakes")], [["a", "c", "1"]]
        )
        self.assertEqual(sorted(listed(self.open(view="cases", label="a"))), ["c0", "c1"])
        self.assertEqual(listed(self.open(view="cases", label="a", predicted="c")), ["c0"])

    def test_a_scale_is_ranked_by_its_errors_and_shown_in_order(self):
        near = rows((2, 2), (10, 9), (9, 10), (10, 9))
        self.report("--kind", "ordinal", near=near, far=rows((2, 2), (10, 10), (9, 9), (10, 2)))
        page = self.open()
        self.assertEqual([row[0].split()[0] for row in cells(page, "leaderboard")], ["near", "far"])
        self.assertIn("confusion", list(every_view(page)))
        script = "[...document.querySelectorAll('a.cell')].map((cell) => cell.dataset.gold)"
        self.assertEqual(self.open(view="confusion").evaluate(script), ["2", "9", "10"])


if __name__ == "__main__":
    unittest.main()
