"""Predictions files to figures, and to intervals."""

import json

import numpy as np
import pandas as pd

from contests.contest import ASSAY, Contest, only_run, peer_program, require

LABELS = 20


def predictions(count):
    """Labels of unequal shares, and a classifier that is right as often as it says."""
    random = np.random.default_rng(0)
    shares = 1 / np.arange(2, LABELS + 2)
    gold = random.choice(LABELS, count, p=shares / shares.sum())
    confidence = random.beta(5, 1.5, count).round(6)
    other = (gold + random.integers(1, LABELS, count)) % LABELS
    names = np.array([f"intent_{number:02}" for number in range(LABELS)])
    return pd.DataFrame(
        {
            "id": [f"case-{number}" for number in range(count)],
            "label": names[gold],
            "predicted": names[np.where(random.random(count) < confidence, gold, other)],
            "confidence": confidence,
        }
    )


def with_probabilities_and_slices(rows):
    """The rest of each row's probability is spread evenly, to six decimals."""
    confidence, number = rows["confidence"], np.arange(len(rows))
    rest = ((1 - confidence) / (LABELS - 1)).round(6).clip(lower=1e-4)
    chances = {
        f"prob_{label}": confidence.where(rows["predicted"] == label, rest)
        for label in sorted(rows["label"].unique())
    }
    return rows.drop(columns="confidence").assign(
        **chances,
        language=np.array(["de", "en", "es", "fr", "it", "nl", "pl"])[number % 7],
        channel=np.array(["app", "chat", "mail", "web"])[number % 4],
    )


def figures_agree(ours, theirs):
    run, peer = only_run(ours), json.loads(theirs)
    pairs = [(run[name]["value"], value) for name, value in peer["overall"].items()]
    pairs += [(run["calibration"][name], value) for name, value in peer["calibration"].items()]
    for label, figures in peer["per_class"].items():
        pairs += [(run["per_class"][label][name]["value"], figures[name]) for name in figures]
    for name, values in peer.get("slices", {}).items():
        pairs += [(run["slices"][name][key]["accuracy"]["value"], values[key]) for key in values]
    require(all(abs(a - b) < 1e-9 for a, b in pairs), "a figure differs")
    order = [run["confusion"]["labels"].index(label) for label in peer["per_class"]]
    counts = np.array(run["confusion"]["counts"])[np.ix_(order, order)]
    require(counts.tolist() == peer["confusion"], "the confusion matrices differ")
    return f"{len(pairs)} figures within 1e-9, and the confusion matrix"


def million(options, folder):
    count = round(1_000_000 * options.scale)
    rows = predictions(count)
    rows.to_csv(folder / "rows.csv", index=False)
    rows.to_json(folder / "rows.jsonl", orient="records", lines=True)
    with_probabilities_and_slices(rows).to_csv(folder / "wide.csv", index=False)
    for form, name, engines in (
        ("CSV", "rows.csv", ("pyarrow", "c")),
        ("JSON Lines", "rows.jsonl", ("pyarrow",)),
        ("CSV, with 20 probabilities and two slices,", "wide.csv", ("pyarrow", "c")),
    ):
        yield Contest(
            work=f"{count:,} predictions in {form} to figures",
            peer="pandas, scikit-learn",
            ours=[ASSAY, "score", folder / name, "--json"],
            theirs={
                f"{engine} reader": peer_program("sklearn_figures.py", folder / name, engine)
                for engine in engines
            },
            agree=figures_agree,
            speed_goal=10,
        )


def intervals_agree(ours, theirs):
    ours, theirs = only_run(ours)["macro_f1"], json.loads(theirs)
    require(abs(ours["value"] - theirs["value"]) < 1e-9, "macro F1 differs")
    # The draws differ. With 2,000, the ends of two intervals lie about 2% of a width apart.
    gap = max(abs(ours[end] - theirs[end]) for end in ("low", "high"))
    share = gap / (theirs["high"] - theirs["low"])
    require(share < 0.08, f"the intervals differ: {ours} and {theirs}")
    return f"macro F1 within 1e-9, and the interval's ends within {share:.1%} of its width"


def bootstrap(options, folder):
    count = round(100_000 * options.scale)
    predictions(count).drop(columns="confidence").to_csv(folder / "rows.csv", index=False)
    yield Contest(
        work=f"The interval of macro F1 on {count:,} cases",
        peer="SciPy, scikit-learn",
        ours=[ASSAY, "score", folder / "rows.csv", "--json"],
        theirs={
            f"{workers} at once": peer_program(
                "scipy_bootstrap.py", folder / "rows.csv", str(workers)
            )
            for workers in sorted({1, options.cores})
        },
        agree=intervals_agree,
        speed_goal=100,
    )
