"""The pages of mistakes and of the monitor: python3 production_test.py"""

import json
import unittest

from page_test_case import PageTestCase, cells

MARKUP = "<img src=x> refund"


def rows(is_wrong):
    return [
        {
            "id": f"c{n}",
            "text": MARKUP if is_wrong(n) else "hello",
            "label": "ab"[n % 2],
            "predicted": "ab"[(n + is_wrong(n)) % 2],
        }
        for n in range(300)
    ]


class Production(PageTestCase):
    def test_mistakes(self):
        self.report(m=rows(lambda n: n % 5 == 0), n=rows(lambda n: n == 5))
        page = self.open(view="mistakes", run="m")
        self.assertEqual(cells(page, "theme-0")[0][3], MARKUP)
        self.assertEqual([row[0] for row in cells(page, "shared")], ["c5"])
        self.report("--no-text", m=rows(lambda n: n % 5 == 0))
        self.assertNotRegex((self.folder / "report.html").read_text(), "refund")

    def test_monitor(self):
        for name, share in ("r", 0), ("t1", 0), ("t2", 90):
            (self.folder / name).write_text(json.dumps(rows(lambda n, share=share: n < share)))
        self.json_of("monitor", "t1", "t2", "--reference", "r", "--html", "report.html", status=1)
        page = self.open()
        self.assertEqual(
            [(row[0], row[4]) for row in cells(page, "periods")], [("t2", "texts"), ("t1", "")]
        )
        self.assertIn(MARKUP, page.evaluate("document.body.innerText"))
        self.assertEqual(page.evaluate("document.querySelectorAll('figure').length"), 3)


if __name__ == "__main__":
    unittest.main()
