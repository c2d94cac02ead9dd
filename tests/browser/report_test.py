"""The HTML report, used with a mouse and keys: python3 report_test.py [CLASS]"""

import json
import re
import unittest
from xml.etree import ElementTree

from page_test_case import PageTestCase, cells, choose, every_view, listed
from predictions import answers, assay, cases, write_rows

CASES = cases(120)
OLD, NEW = answers(CASES, 0.6, seed=1), answers(CASES, 0.85, seed=2)
NEW[0] |= {
    "text": "The parcel never\n   came to my door, and I paid twice.",
    "citations": ["parcel never came to my door"],
    "dropped_citations": ["the courier was rude"],
    "explanation": "It speaks of paying twice.",
    "raw_reply": "a reply, word for word",
    "neighbours": [{"id": "learnt-7", "label": "refund", "similarity": 0.75}],
}
OLD[0]["text"] = NEW[0]["text"]
FOCUSED = "document.activeElement.id"


def ids(rows, test):
    return [row["id"] for row in rows if test(row)]


def wrong(row):
    return row["predicted"] != row["label"]


class TwoRuns(PageTestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.report(old=OLD, new=NEW)


class Figures(TwoRuns):
    def test_the_first_screen_has_the_figures_of_json(self):
        page = self.open()
        runs = self.json_of("score", "old.jsonl", "new.jsonl")["runs"]
        runs.sort(key=lambda run: -run["accuracy"]["value"])
        self.assertRegex(page.texts("#conclusion")[0], "^new leads.* can tell.* ahead of old")
        for row, run in zip(cells(page, "leaderboard"), runs, strict=True):
            self.assertEqual(row[:2], [run["classifier"], "120"])
            self.assert_estimate(row[2], run["accuracy"])
            self.assert_estimate(row[3], run["macro_f1"], scale=1)
            self.assertAlmostEqual(float(row[4]), run["calibration"]["ece"], delta=0.0005001)

    def test_it_opens_on_its_weakest_labels_and_its_calibration_in_words(self):
        page = self.open()
        [run] = self.json_of("score", "new.jsonl")["runs"]
        weakest = min(run["per_class"], key=lambda label: run["per_class"][label]["f1"]["value"])
        self.assertEqual(cells(page, "weakest")[0][0], weakest)
        self.assertRegex(page.texts("#in-words")[0], "overconfident|underconfident")

    def test_two_runs_have_their_answers_side_by_side(self):
        page = self.open(view="compare")
        self.assertEqual(page.texts(".case-headings.paired span")[2:4], ["old", "new"])
        marks = [text[0] for text in page.texts("#broken .case:first-child summary .verdict")]
        self.assertEqual(marks, ["✓", "✗"])

    def test_labels_slices_and_the_matrix_have_the_figures_of_json(self):
        page = self.open(view="labels", run="old")
        [run] = self.json_of("score", "old.jsonl")["runs"]
        labels = {row[0]: row for row in cells(page, "labels")}
        for label, figures in run["per_class"].items():
            self.assert_estimate(labels[label][2], figures["precision"])
            self.assert_estimate(labels[label][3], figures["recall"])
            self.assert_estimate(labels[label][4], figures["f1"], scale=1)
        slices = {row[1]: row for row in cells(page, "slices")}
        for value, figures in run["slices"]["channel"].items():
            self.assert_estimate(slices[value][3], figures["accuracy"])
        page.click("#tab-confusion")
        names, counts = run["confusion"]["labels"], run["confusion"]["counts"]
        for gold, row in zip(names, counts, strict=True):
            for predicted, count in zip(names, row, strict=True):
                shown = page.texts(f".cell[data-gold={gold}][data-predicted={predicted}] text")
                self.assertEqual(shown, [str(count)] if count else [])

    def test_the_slider_gives_the_figures_at_its_floor_and_keeps_it_in_the_address(self):
        page = self.open(view="calibration", run="old")
        page.click("#floor", across=0.7)
        page.press("ArrowRight", "ArrowRight")
        floor = float(page.texts("output")[0])
        self.assertAlmostEqual(floor, 0.72, delta=0.03)
        kept = [row for row in OLD if row["confidence"] >= floor]
        write_rows(self.folder / "kept.jsonl", kept)
        coverage, accuracy, rest = shown = page.texts("#at-floor strong")
        self.assertTrue(coverage.startswith(f"{len(kept) / len(OLD):.1%}"), coverage)
        self.assert_estimate(accuracy, self.json_of("score", "kept.jsonl")["runs"][0]["accuracy"])
        self.assertEqual(rest, str(len(OLD) - len(kept)))
        shared = self.open(view="calibration", run="old", floor=floor)
        self.assertIn(f"floor={floor}", page.evaluate("location.hash"))
        self.assertEqual(shared.texts("#at-floor strong"), shown)
        page.click("#at-floor a")
        self.assertCountEqual(listed(page), ids(OLD, lambda row: row not in kept))

    def test_two_runs_show_what_compare_finds_and_either_may_be_the_baseline(self):
        page = self.open(view="compare")
        [pair] = self.json_of("compare", "old.jsonl", "new.jsonl")["pairs"]
        fixed, broken = set(ids(OLD, wrong)), set(ids(NEW, wrong))
        fixed, broken = fixed - broken, broken - fixed
        tiles = page.texts(".tile strong")
        self.assert_estimate(tiles[0], pair["accuracy"])
        self.assertEqual(tiles[2:4], [str(pair["fixed_count"]), str(pair["broken_count"])])
        self.assertCountEqual(listed(page, "broken"), broken)
        choose(page, "#choose-run", "old")
        self.assertIn("old is worse than new", page.texts("#finding")[0])
        page.click("a.tile", text="Broken")
        self.assertCountEqual(listed(page), fixed)


class Exploring(TwoRuns):
    def test_a_cell_lists_its_cases_and_back_returns_to_the_matrix(self):
        page = self.open(view="confusion", run="old")
        page.click(".cell[data-gold=refund][data-predicted=billing]")
        expected = ids(OLD, lambda row: (row["label"], row["predicted"]) == ("refund", "billing"))
        self.assertCountEqual(listed(page), expected)
        page.back()
        self.assertEqual(page.texts("[aria-current=page]"), ["Confusion"])

    def test_filters_add_up_and_their_address_shows_the_same_in_another_tab(self):
        page = self.open(view="cases")
        self.assertCountEqual(listed(page), ids(CASES, bool))
        for key, value in dict(run="old", outcome="wrong", slice="channel", value="mail").items():
            choose(page, f"#choose-{key}", value)
        page.type("PARCEL", on="#search")
        by_mail = [row for row in OLD if row["slices"]["channel"] == "mail" and wrong(row)]
        expected = ids(by_mail, lambda row: "parcel" in row["text"])
        self.assertTrue(0 < len(expected) < len(by_mail))
        self.assertCountEqual(listed(page), expected)
        shared = self.open()
        shared.go(f"{self.folder}/report.html{page.evaluate('location.hash')}")
        self.assertEqual(listed(shared), listed(page))
        self.assertEqual(shared.evaluate("document.getElementById('search').value"), "PARCEL")

    def test_cases_that_all_get_wrong_are_listed(self):
        page = self.open(view="cases", outcome="all-wrong")
        self.assertCountEqual(listed(page), set(ids(OLD, wrong)) & set(ids(NEW, wrong)))

    def test_a_shared_case_opens_with_its_quotes_in_place_and_every_answer(self):
        page = self.open(view="cases", case="case-000000")
        page.wait("document.querySelector('.detail') !== null")
        self.assertEqual(page.texts(".text mark"), ["parcel never\n   came to my door"])
        self.assertEqual(page.texts(".invented"), ["the courier was rude"])
        self.assertEqual(page.texts(".answer > b"), ["new", "old"])
        for part in ["It speaks of paying twice.", "a reply, word for word", "learnt-7"]:
            self.assertIn(part, page.texts(".answer")[0])

    def test_a_heading_sorts_one_way_and_then_the_other(self):
        page = self.open(view="labels", run="old")
        for falling in [True, False]:
            page.click("#labels th button", text="Precision")
            shown = [float(row[2].split("%")[0]) for row in cells(page, "labels")]
            self.assertEqual(shown, sorted(shown, reverse=falling))
            self.assertNotEqual(shown[0], shown[-1])

    def test_keys_alone_reach_a_cell_the_search_and_a_case(self):
        page = self.open()
        page.press("Tab", "Tab", "Tab", "Enter")
        self.assertEqual(page.evaluate(FOCUSED), "tab-confusion")
        page.press("ArrowDown", on=".cell[tabindex='0']")
        count = page.evaluate("document.activeElement.dataset.count")
        page.press("Enter")
        self.assertEqual(page.texts("#found"), [f"{count} of 120 cases"])
        page.click("#tab-overview")
        page.press("/")
        self.assertEqual(page.evaluate(FOCUSED), "search")
        page.type("000042")
        page.press("Enter", on=".case summary")
        self.assertEqual(page.texts(".detail .text"), [CASES[42]["text"]])
        page.type("/", on="#search")
        self.assertEqual(page.texts("#found"), ["0 of 120 cases"])

    def test_an_address_with_nonsense_still_shows_a_page(self):
        keys = "run base outcome label predicted slice value under case floor top order sort q"
        page = self.open()
        for view in ["nowhere", "confusion", "calibration", "cases", "compare"]:
            for nonsense in ["constructor", "-1", "%5C(%"]:
                address = "".join(f"&{key}={nonsense}" for key in keys.split())
                page.go(f"{self.folder}/report.html#view={view}{address}")
                self.assertNotRegex(page.texts("#view")[0], "^$|NaN|undefined")


class Saving(TwoRuns):
    def test_marked_labels_download_and_export_applies_them(self):
        page = self.open(view="cases", q="case-000005")
        page.click(".case summary")
        page.press("ArrowDown", on="select.correct")
        label = page.evaluate("document.querySelector('select.correct').value")
        page.type('is "odd"', on="input.reason")
        page.click("#download-corrections")
        name, content = page.download()
        mark = {"id": "case-000005", "label": label, "was": "delivery", "note": 'is "odd"'}
        self.assertEqual(list(map(json.loads, content.splitlines())), [mark])
        (self.folder / name).write_bytes(content)
        corpus = write_rows(self.folder / "corpus.jsonl", CASES)
        copy = assay(self.folder, "corpus", "export", corpus, "--corrections", name)
        labels = {row["id"]: row["label"] for row in map(json.loads, copy.splitlines())}
        self.assertNotEqual(label, "delivery")
        self.assertEqual(labels, {row["id"]: row["label"] for row in CASES} | {mark["id"]: label})

    def test_a_saved_chart_has_its_own_colours_which_are_for_white_paper(self):
        saved = []
        for dark in [False, True]:
            page = self.open(dark=dark)
            page.click("#chart-leaderboard .save")
            saved.append((page.download(), page.evaluate("getComputedStyle(document.body).color")))
        ((name, content), ink), (from_dark, dark_ink) = saved
        self.assertEqual((name, content), from_dark)
        self.assertNotEqual(ink, dark_ink)
        marks = ElementTree.fromstring(content).findall(".//{http://www.w3.org/2000/svg}path")
        self.assertEqual(len({mark.get("fill") for mark in marks}), 2)
        self.assertNotRegex(content.decode(), r"var\(|class=|currentcolor|NaN")

    def test_no_view_scrolls_sideways_on_a_phone(self):
        page = self.open(width=360)
        for view in every_view(page):
            if view == "cases":
                page.click(".case summary")
            self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), 360, view)

    def test_paper_gets_every_view_and_the_screen_is_then_as_it_was(self):
        page = self.open(dark=True)
        page.evaluate("addEventListener('beforeprint', () => { window.paper = view.innerText })")
        self.assertGreaterEqual(len(re.findall(rb"/Type /Page\b", page.pdf())), 4)
        for heading in ["Leaderboard", "Confusion matrix", "By label", "Reliability", "Broken"]:
            self.assertIn(heading, page.evaluate("paper"))
        self.assertEqual(page.texts(".printed"), [])


if __name__ == "__main__":
    unittest.main()
