"""Reads recipes: one fault a file, filed under its label."""

import hashlib
import re
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

RECIPES = Path(__file__).resolve().parent.parent
LABELS = (
    "network_timeout",
    "race_condition",
    "infra_flake",
    "resource_exhaustion",
    "test_order_dependency",
    "dependency_error",
    "configuration_error",
    "genuine_bug",
    "unknown",
)
TEST_FOLDER = "test-faults"
FAULT = re.compile(r"\[-(.*?)-\]", re.DOTALL)
MEND = re.compile(r"\{\+(.*?)\+\}", re.DOTALL)


class RecipeError(Exception):
    """A recipe is malformed, cannot run here, or does not prove its label."""


@dataclass(frozen=True)
class Recipe:
    """A fault, or its mended twin. docs/built-in-corpus.md describes each key."""

    name: str
    label: str
    split: str
    about: str
    toolchain: str
    difficulty: str = "plain"
    variations: int = 4
    choices: dict[str, list[str]] = field(default_factory=dict)
    needs: list[str] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
    code: str = ""
    tests: list[str] = field(default_factory=list)
    test_name: str = ""
    mend_by_reversing: bool = False
    files: dict[str, str] = field(default_factory=dict)
    run: str = ""
    step: dict[str, str] = field(default_factory=dict)
    hosts: dict[str, str] = field(default_factory=dict)
    prepare: str = ""
    ulimit: str = ""
    memory_mb: str = ""
    tmp_options: str = ""
    platform: str = ""
    composed: str = ""
    interrupts: str = ""

    @property
    def group(self) -> str:
        return "g" + digest(self.name)[:8]

    def case_id(self, variation: int) -> str:
        return digest(f"{self.name}#{variation}")[:12]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def fill(template: str, values: dict[str, str]) -> str:
    for key, value in values.items():
        template = template.replace(f"@{key}@", value)
    return template


def resolve(value: Any, chosen: dict[str, str], mended: bool) -> Any:
    """Fills in the choices, then the word-diff marks [-fault-]{+mend+}, throughout a TOML value."""
    if isinstance(value, str):
        kept, dropped = (MEND, FAULT) if mended else (FAULT, MEND)
        return kept.sub(r"\1", dropped.sub("", fill(value, chosen)))
    if isinstance(value, list):
        return [resolve(item, chosen, mended) for item in value]
    if isinstance(value, dict):
        return {fill(key, chosen): resolve(item, chosen, mended) for key, item in value.items()}
    return value


def load(path: Path, variation: int = 0, mended: bool = False) -> Recipe:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8"))
    except tomllib.TOMLDecodeError as error:
        raise RecipeError(f"{path}: {error}") from error
    choices = table.get("choices", {})
    chosen = {key: str(each[variation % len(each)]) for key, each in choices.items()}
    table = resolve(table, chosen, mended)
    label = path.parent.name
    if label not in LABELS:
        raise RecipeError(f"{path}: put it in a folder named one of {', '.join(LABELS)}")
    known = {key.name for key in fields(Recipe)} - {"name", "label", "split"}
    if unknown := table.keys() - known:
        raise RecipeError(f"{path}: unknown key {min(unknown)}; use {', '.join(sorted(known))}")
    if missing := {"about", "toolchain"} - table.keys():
        raise RecipeError(f"{path}: add the key {min(missing)}")
    if bool(table.get("evidence")) == (label == "unknown"):
        raise RecipeError(f"{path}: give evidence for every label but unknown, which has none")
    if mended and table.get("mend_by_reversing"):
        table["tests"].reverse()
    split = "test" if path.parent.parent.name == TEST_FOLDER else "train"
    return Recipe(name=f"{label}/{path.stem}", label=label, split=split, **table)


def recipe_paths() -> list[Path]:
    return sorted([*RECIPES.glob("faults/*/*.toml"), *RECIPES.glob(f"{TEST_FOLDER}/*/*.toml")])
