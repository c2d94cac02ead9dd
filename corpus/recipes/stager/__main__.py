"""The command line of scripts/make-corpus."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from . import corpus, sandbox
from .captures import Captures
from .proof import Capture, main_step, stage, tail
from .recipe import RECIPES, Recipe, RecipeError, load, recipe_paths


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/make-corpus", description="Stage faults, prove their labels, keep the logs."
    )
    parser.add_argument("names", nargs="*", help="only recipes whose LABEL/NAME holds one of these")
    parser.add_argument("--out", type=Path, help="the corpus's folder; needed with names")
    parser.add_argument("--fresh", action="store_true", help="run even the jobs that are unchanged")
    parser.add_argument("--keep", action="store_true", help="stage only cases that have no log yet")
    parser.add_argument("--try", dest="once", action="store_true", help="print one variation")
    parser.add_argument("--stage-only", action="store_true", help="prove, but write no corpus")
    parser.add_argument("--jobs", type=int, default=1, help="recipes to stage at once")
    parser.add_argument("--list", action="store_true", help="print each case's id and recipe")
    parser.add_argument(
        "--cache",
        type=Path,
        default=RECIPES.parents[1] / "build/recipe-cache",
        help="for compilers, and what each job printed",
    )
    return parser.parse_args()


def stage_all(
    wanted: list[tuple[Path, int]], recipes: dict[Path, Recipe], options: argparse.Namespace
) -> list[Capture]:
    """The captures of the cases whose proof holds. The others are reported."""
    if not sandbox.available():
        raise RecipeError("cannot make namespaces with unshare; allow them or run this as root")
    kept = Captures(options.cache, reuse=not options.fresh)
    captures = []
    with ThreadPoolExecutor(max(1, options.jobs)) as pool:
        staging = {pool.submit(stage, *case, kept): case for case in wanted}
        for future in as_completed(staging):
            path, variation = staging[future]
            name = f"{recipes[path].name}, variation {variation}"
            try:
                captures.append(future.result())
            except RecipeError as error:
                print(f"error: {name}: {error}", file=sys.stderr, flush=True)
                continue
            print(captures[-1].case_id, name, flush=True)
            if options.once:
                print(tail(main_step(captures[-1].outcomes), 70), flush=True)
    return captures


def make_corpus(options: argparse.Namespace) -> int:
    recipes = {path: load(path) for path in recipe_paths()}
    for name in options.names:
        if not any(name in recipe.name for recipe in recipes.values()):
            raise RecipeError(f"no recipe is named like '{name}'; --list shows them")
    wanted = [
        (path, variation)
        for path, recipe in recipes.items()
        for variation in range(1 if options.once else recipe.variations)
        if any(name in recipe.name for name in options.names or [""])
    ]
    if options.list:
        for path, variation in wanted:
            print(recipes[path].case_id(variation), recipes[path].name, "-", recipes[path].about)
        return 0
    writes = not (options.once or options.stage_only)
    if writes and options.names and not options.out:
        raise RecipeError("part of the corpus needs a folder of its own: add --out, or --try")
    folder = options.out or corpus.BUILT_IN
    by_id = {recipes[path].case_id(variation): recipes[path] for path, variation in wanted}
    kept = corpus.rows_to_keep(folder, by_id) if options.keep else []
    made = {row["id"] for row in kept}
    wanted = [(path, n) for path, n in wanted if recipes[path].case_id(n) not in made]
    captures = stage_all(wanted, recipes, options)
    if len(captures) < len(wanted):
        return 1
    if writes:
        settled = {row["id"]: row["platform"] for row in corpus.read_rows(corpus.BUILT_IN)}
        platforms = corpus.deal_platforms(list(recipes.values()), settled)
        corpus.write_corpus(folder, kept, captures, platforms)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(make_corpus(parse_arguments()))
    except RecipeError as refusal:
        print(f"error: {refusal}", file=sys.stderr)
        sys.exit(2)
