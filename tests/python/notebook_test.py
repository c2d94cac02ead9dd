"""The example notebook in a real kernel, and its page in a real browser."""

import re
import shutil
import time
from pathlib import Path

import assay
import nbformat
import pytest
from chromium import Chromium
from conftest import BUILD, PROJECT, tickets
from devtools import NO_BROWSER, find_browser
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from page_test_case import every_view, listed
from pages import blocks


@pytest.fixture(autouse=True)
def examples(folder, monkeypatch):
    shutil.copy(PROJECT / "examples/python/reviews.csv", folder)
    monkeypatch.setenv("ASSAY_CACHE_DIR", str(BUILD / "test-models"))
    monkeypatch.setenv("IPYTHONDIR", str(folder / ".ipython"))


def execute(notebook, client=NotebookClient):
    try:
        client(notebook, timeout=900).execute()
    except CellExecutionError as fault:
        if "cannot download" in fault.evalue:
            pytest.skip("huggingface.co cannot be reached")
        raise
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def notebook_of(*sources):
    return nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))


def test_the_example_compares_three_classifiers():
    outputs = execute(nbformat.read(PROJECT / "examples/python/compare.ipynb", 4))
    [shown] = [
        each.data for each in outputs if "<iframe" in each.get("data", {}).get("text/html", "")
    ]
    accuracy = dict(re.findall(r"([\w-]+): accuracy ([\d.]+)", shown["text/plain"]))
    assert accuracy.keys() == {"tf-idf", "knn", "distilbert"}
    assert float(accuracy["distilbert"]) > float(accuracy["tf-idf"])


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_docs_code_runs(page):
    code = [block for block in blocks(PROJECT / page) if block.language == "python"]
    assert code
    execute(notebook_of(*(f"{each.note}\n{each.text}" for each in code if each.mark != "not run")))


def test_progress_is_shown_and_then_cleared():
    seen = []

    class Watching(NotebookClient):
        def process_message(self, message, *others):
            seen.append(message["content"].get("data", {}).get("text/html", ""))
            return super().process_message(message, *others)

    code = "_ = assay.evaluate('reviews.csv', lambda text: time.sleep(0.01) or 'positive')"
    outputs = execute(notebook_of("import assay, time", code), Watching)
    assert any('max="100"></progress> lambda' in html for html in seen)
    assert "<progress" not in str(outputs)


@pytest.mark.skipif(not find_browser(), reason=NO_BROWSER)
def test_the_page_works_inside_another():
    corpora = {"first": tickets(), "second": tickets(60)}
    html = assay.evaluate(corpora, ["knn:lexical", "majority"])._repr_html_()
    Path("host.html").write_text(
        f"<!doctype html><meta charset=utf-8><body style='margin: 0'>{html}"
    )
    with Chromium() as browser:
        page = browser.open("host.html")
        page.enter_frame()
        assert len(list(every_view(page))) > 4
        page.click("#tab-cases")
        assert len(listed(page)) == 90
        page.press("/")
        page.type("invoice")
        assert 0 < len(listed(page)) < 45
        page.evaluate("location.hash = 'view=cases&column=1'")
        time.sleep(1)  # The frame loads anew, which ends its scripts.
        page.enter_frame()
        assert len(listed(page)) == 60
        page.assert_clean()
