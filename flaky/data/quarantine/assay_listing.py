"""A pytest plugin that writes each collected test, and where a marker would go, as JSON."""

import ast
import functools
import inspect
import json
import os
import re
from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
items: list[Any] = []
errors: list[str] = []


def pytest_itemcollected(item: Any) -> None:
    items.append(item)  # Before -m or -k can deselect it.


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        errors.append(report.nodeid)


@functools.lru_cache(maxsize=None)  # noqa: UP033 (the user's Python may be old)
def tree_of(file: str) -> ast.Module:
    with open(file, "rb") as source:
        return ast.parse(source.read())


def definitions(scope: ast.AST, names: list[str]) -> list[ast.AST]:
    """All that define the dotted name, under `if`, `try` and `with` too."""
    found: list[ast.AST] = []
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            if node.name == names[0]:
                found += definitions(node, names[1:]) if names[1:] else [node]
        elif not isinstance(node, ast.expr):
            found += definitions(node, names)
    return found


def name_of_pytest(tree: ast.Module, before_line: int) -> str:
    for node in tree.body:
        if isinstance(node, ast.Import) and node.lineno < before_line:
            for alias in node.names:
                if alias.name == "pytest":
                    return alias.asname or alias.name
    return ""


def place_of(item: Any) -> dict[str, Any]:
    if hasattr(item, "callspec"):
        return {"obstacle": "it is parametrised, and a marker would cover every case"}
    name = getattr(item, "originalname", None) or item.name
    owner = next((base for base in inspect.getmro(item.cls or object) if name in vars(base)), None)
    file = inspect.getfile(owner or item.module)
    tree = tree_of(file)
    found = definitions(tree, [*(owner.__qualname__.split(".") if owner else []), name])
    if len(found) > 1:
        return {"obstacle": "its name is repeated in its file"}
    function = found[0] if found else None
    if not isinstance(function, FUNCTIONS):
        return {"obstacle": "it is computed or imported: its file has no `def` of that name"}
    # Outermost, since a wrapper may drop markers; but these two hide what is put on them.
    plain = [getattr(decorator, "id", "") for decorator in function.decorator_list]
    outermost = plain and not {"staticmethod", "classmethod"}.intersection(plain)
    line = function.decorator_list[0].lineno if outermost else function.lineno
    return {"file": file, "line": line, "module": name_of_pytest(tree, line)}


def described(item: Any, prefix: str) -> dict[str, Any]:
    address, bracket, parameters = item.nodeid.partition("[")
    names = address.split("::")
    names[0] = re.sub(r"\.py$", "", names[0].replace("/", "."))
    try:
        place = place_of(item)
    except (AttributeError, OSError, SyntaxError, TypeError, ValueError):
        place = {"obstacle": "it is not a function in a Python file"}
    return {
        "id": item.nodeid,
        "class": ".".join(([prefix] if prefix else []) + names[:-1]),
        "name": names[-1] + bracket + parameters,
        "tags": [marker.name for marker in item.iter_markers()],
        **place,
    }


def pytest_collection_finish(session: Any) -> None:
    config = session.config
    listing = {
        "tests": [described(item, config.getoption("junitprefix", "")) for item in items],
        "errors": errors,
        "markers": [re.split(r"[:(]", line)[0].strip() for line in config.getini("markers")],
        "config": str(config.inipath or config.rootpath / "pytest.ini"),
    }
    with open(os.environ["ASSAY_LISTING_FILE"], "w", encoding="utf-8") as file:
        json.dump(listing, file)
