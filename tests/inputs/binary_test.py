"""Workbooks, Parquet, Arrow and the hub: python3 binary_test.py [CLASS]"""

import hashlib
import json
import random
import shutil
import threading
import unittest
import zipfile
from datetime import date, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import openpyxl
from reading import HERE, Reading

ARROW = HERE / "arrow"
EXPORT = ("corpus", "export")
TEST = [(f"review {n} of 4", label) for n, label in enumerate(["good", "good", "bad", "good"])]


class Workbooks(Reading):
    def book(self, **sheets):
        """A cell may be a pair of a value and its format."""
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for number, row in enumerate(rows, 1):
                for column, given in enumerate(row, 1):
                    value, code = given if isinstance(given, tuple) else (given, None)
                    cell = sheet.cell(number, column, value)
                    cell.number_format = code or cell.number_format
        book.save(self.home / "b.xlsx")

    def test_cells_are_read_as_they_are_shown_below_a_title(self):
        self.book(
            cases=[
                ["Tickets, March"],
                [],
                [None, "ID", "Text", "Label", "Time", "day", "share", "features.sum"],
                [
                    None,
                    (7, "0000"),
                    "café & <b>\nnext",
                    1.0,
                    datetime(2024, 3, 15, 10, 30),
                    date(2024, 3, 1),
                    (0.125, "0.0%"),
                    (1234.567, "#,##0"),
                ],
                [],
                [None, 8, 0.1 + 0.2, True, (45367, "dd/mm/yy"), None, (-1234.5, '#,##0.00 "kr"')],
            ]
        )
        first = {
            "id": "0007",
            "text": "café & <b>\nnext",
            "label": "1",
            "time": "2024-03-15T10:30:00Z",
            "day": "2024-03-01",
            "share": "12.5%",
            "features": {"sum": 1234.567},
        }
        second = {
            "id": "8",
            "text": "0.3",
            "label": "1",
            "time": "2024-03-16T00:00:00Z",
            "share": "-1,234.50 kr",
        }
        cases = self.cases("b.xlsx")
        self.assertEqual([case | {"label": "1"} for case in cases], [first, second])
        self.assertEqual(cases[0]["label"], cases[1]["label"])

    def test_a_sheet_is_chosen_by_its_name_and_an_error_names_its_row(self):
        rows = [
            ["text", "label", "pred", "confidence"],
            ["one\ntwo", "a", "a", (0.875, "0.0")],
            ["three", None, "a"],
        ]
        self.book(notes=[["Read me first"]], Data=rows)
        self.assertIn("--sheet", self.refusal(*EXPORT, "b.xlsx"))
        self.assertIn(
            "b.xlsx:3: the label is missing", self.refusal(*EXPORT, "b.xlsx", "--sheet", "data")
        )
        run = self.run_of("score", "b.xlsx#Data", "--skip-unlabelled")
        self.assertEqual(run["calibration"]["brier"], 0.125**2)

    def test_merged_cells_and_a_row_of_totals(self):
        self.book(
            cases=[
                ["label", "text"],
                ["a", "one"],
                [None, "two"],
                ["b", "three"],
                ["Sum", "=SUBTOTAL(103,B2:B4)"],
            ]
        )
        book = openpyxl.load_workbook(self.home / "b.xlsx")
        book.active.merge_cells("A2:A3")
        book.save(self.home / "b.xlsx")
        self.assertEqual(self.pairs("b.xlsx"), [("one", "a"), ("two", "a"), ("three", "b")])

    def test_what_cannot_be_read_is_refused_under_a_cap(self):
        self.cap_memory(1000)
        self.book(cases=[["text", "label"], ["one", "=1+1"]])
        self.assertIn("b.xlsx:2: a formula", self.refusal(*EXPORT, "b.xlsx"))
        whole = (self.home / "b.xlsx").read_bytes()
        (self.home / "cut.xlsx").write_bytes(whole[: len(whole) // 2])
        self.assertIn("cut short", self.refusal(*EXPORT, "cut.xlsx"))
        with zipfile.ZipFile(self.home / "b.xlsx", "a", zipfile.ZIP_DEFLATED) as book:
            book.writestr("xl/more.xml", " " * 2**21)
        self.assertIn(
            "--max-archive-size", self.refusal(*EXPORT, "b.xlsx", "--max-archive-size", "1M")
        )


class Arrow(Reading):
    def test_shards_and_a_saved_data_set_give_the_same_named_cases(self):
        self.assertEqual(self.pairs(ARROW / "shards", "--split", "test"), TEST)
        self.assertEqual(self.cases(ARROW / "shards"), self.cases(ARROW / "saved"))
        self.assertEqual(self.pairs(ARROW / "saved/test"), TEST)
        shutil.copytree(ARROW / "shards", self.home / "some")
        (self.home / "some/data/train-00001-of-00002.parquet").unlink()
        self.assertIn("should be 2 shards", self.refusal(*EXPORT, "some"))

    def test_minus_one_is_no_label_and_an_id_meets_its_name(self):
        self.assertIn(
            "unlabelled.parquet:3: the label is missing",
            self.refusal(*EXPORT, ARROW / "unlabelled.parquet"),
        )
        self.assertEqual(self.run_of("score", ARROW / "ids.parquet")["accuracy"]["value"], 0.75)
        run = self.run_of("eval", ARROW / "saved", "-c", "exec:sed -u 's/.*/{\"label\": 1}/'")
        self.assertEqual(run["accuracy"]["value"], 0.75)

    def test_classes_that_are_named_by_digits(self):
        run = self.run_of("score", ARROW / "stars.parquet")
        self.assertEqual(run["accuracy"]["value"], 1)
        self.assertAlmostEqual(run["calibration"]["log_loss"], 0.6931471805599453)

    def test_a_table_in_partitions_is_not_taken_for_texts(self):
        for label in "ab":
            (self.home / f"parts/label={label}").mkdir(parents=True)
            shutil.copy(ARROW / "ids.parquet", self.home / f"parts/label={label}")
        self.assertIn("partition_cols", self.refusal(*EXPORT, "parts"))

    def test_typed_columns(self):
        for name in "typed.parquet", "typed.feather":
            first, second = self.cases(ARROW / name)
            del first["id"]
            wanted = {
                "text": "café",
                "label": "a",
                "time": "2024-03-15T10:30:00Z",
                "evidence": ["x", "y"],
                "must_pass": True,
                "meta": '{"city":"Oslo"}',
                "features": {"size": 1.5},
            }
            self.assertEqual(first, wanted)
            self.assertEqual(second.keys(), {"id", "text", "label", "time", "meta"})

    def test_runs_and_corpora_export_to_parquet_and_come_back(self):
        rows = "".join(f"c{n},{'ab'[n % 2]},{'ab'[n % 3 % 2]},{n / 10**4}\n" for n in range(10**4))
        run = self.scored("id,label,predicted,confidence\n" + rows)
        self.assay("report", "p.csv", "-o", "p.parquet")
        again = self.run_of("score", "p.parquet")
        for key in "accuracy", "macro_f1", "calibration", "confusion":
            self.assertEqual(again[key], run[key])
        self.assay(*EXPORT, ARROW / "typed.feather", "-o", "c.parquet")
        self.assertEqual(self.cases("c.parquet"), self.cases(ARROW / "typed.feather"))

    def test_damage_never_crashes_and_a_bomb_is_refused_under_a_cap(self):
        self.cap_memory(1000)
        self.assertIn("--max-archive-size", self.refusal(*EXPORT, ARROW / "bomb.parquet"))
        draw = random.Random(1)
        for name in "typed.parquet", "typed.feather", "saved/test/data-00000-of-00001.arrow":
            whole = (ARROW / name).read_bytes()
            (self.home / "bad").write_bytes(whole[:-9])
            self.assertIn("damaged or cut short", self.refusal(*EXPORT, "bad"))
            for _ in range(15):
                bad = bytearray(whole)
                bad[draw.randrange(8, len(bad))] ^= 1 << draw.randrange(8)
                (self.home / "bad").write_bytes(bad)
                with self.start(*EXPORT, "bad") as program:
                    program.communicate()
                self.assertIn(program.returncode, (0, 2))


class Hub(Reading):
    def setUp(self):
        super().setUp()
        self.files = {f"data/{p.name}": p.read_bytes() for p in (ARROW / "shards/data").iterdir()}
        self.asked = []
        test = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                test.asked.append(self.path)
                commit = hashlib.sha1(repr(test.files).encode()).hexdigest()
                listing = {"sha": commit, "siblings": [{"rfilename": name} for name in test.files]}
                routes = {
                    f"/datasets/acme/reviews/resolve/{commit}/{name}": body
                    for name, body in test.files.items()
                }
                routes["/api/datasets/acme/reviews/revision/main"] = json.dumps(listing).encode()
                self.send_response(200 if self.path in routes else 404)
                self.end_headers()
                self.wfile.write(routes.get(self.path, b""))

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.environment |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_OFFLINE": "0",
        }

    def test_a_data_set_is_downloaded_once_a_commit_and_can_be_pruned(self):
        def test_split():
            return self.pairs("hf://datasets/acme/reviews", "--split", "test")

        self.files["../outside/train.parquet"] = b"never asked for"
        self.assertEqual([test_split(), test_split()], [TEST, TEST])
        self.assertEqual(len(self.asked), 2 + 3)
        self.assertIn("acme/reviews", self.assay("cache")[0])
        self.assay("cache", "prune", "--all")
        self.assertEqual(list(self.cache.rglob("*.parquet")), [])
        self.assertEqual(test_split(), TEST)
        self.files = {"test.csv": b"text,label\nnew,good\n"}
        self.assertEqual(test_split(), [("new", "good")])
        self.environment["HF_HUB_OFFLINE"] = "1"
        self.assertEqual(test_split(), [("new", "good")])

    def test_a_configuration_is_never_guessed(self):
        self.files = {
            name.replace("data", part): body
            for name, body in self.files.items()
            for part in ("de", "en")
        }
        self.assertIn("configurations: de, en", self.refusal(*EXPORT, "hf://datasets/acme/reviews"))
        self.assertEqual(self.pairs("hf://datasets/acme/reviews/en", "--split", "test"), TEST)
        self.assertIn("no such data set", self.refusal(*EXPORT, "hf://datasets/acme/other"))


if __name__ == "__main__":
    unittest.main()
