"""Any transformers model as a classifier for assay. It needs `pip install transformers torch`.

A fine-tuned sequence classifier, of any architecture:

    assay eval test.csv --timeout 600 -c 'exec:python3 transformers_model.py OWNER/NAME'

Zero-shot, by a model that was trained on entailment:

    assay eval test.csv --timeout 600 \\
      -c 'exec:python3 transformers_model.py facebook/bart-large-mnli --labels billing delivery'
"""

import argparse
import json
import sys
from collections.abc import Callable
from typing import Any

from transformers import pipeline

Chances = Callable[[dict[str, Any]], dict[str, float]]


def fine_tuned(model: str) -> Chances:
    classify = pipeline("text-classification", model=model)

    def chances(case: dict[str, Any]) -> dict[str, float]:
        texts = list(case.get("texts", {}).values())
        given = {"text": texts[0], "text_pair": texts[1]} if len(texts) == 2 else case["text"]
        scores = classify([given], top_k=None, truncation=True)[0]
        return {one["label"]: one["score"] for one in scores}

    return chances


def zero_shot(model: str, labels: list[str], template: str) -> Chances:
    classify = pipeline("zero-shot-classification", model=model)
    by_words = {label.replace("_", " "): label for label in labels}

    def chances(case: dict[str, Any]) -> dict[str, float]:
        found = classify(case["text"], list(by_words), hypothesis_template=template, batch_size=8)
        return dict(zip(map(by_words.__getitem__, found["labels"]), found["scores"], strict=True))

    return chances


def main() -> None:
    parser = argparse.ArgumentParser(description="Answers assay's cases with a transformers model.")
    parser.add_argument("model", help="OWNER/NAME on the Hugging Face hub, or a folder")
    parser.add_argument("--labels", nargs="+", help="choose among these, zero-shot")
    parser.add_argument("--template", default="This example is {}.", help="the hypothesis")
    options = parser.parse_args()
    chances_of = (
        zero_shot(options.model, options.labels, options.template)
        if options.labels
        else fine_tuned(options.model)
    )
    for line in sys.stdin.buffer:
        case = json.loads(line)
        chances = chances_of(case)
        label = max(chances, key=chances.__getitem__)
        verdict = {"label": label, "confidence": chances[label], "probabilities": chances}
        print(json.dumps({"id": case["id"], **verdict}), flush=True)


if __name__ == "__main__":
    main()
