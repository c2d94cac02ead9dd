"""Makes a classifier of a SPEC, a function, an estimator or a pipeline."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any

from ._errors import Error
from ._models import Batch, Doom, Model, Task, Texts, describe, text_from
from ._values import is_a, typed_labels

FORMS = 'give a SPEC such as "knn", a function, a scikit-learn estimator or a transformers pipeline'


class Estimator(Model):
    learns = is_free = True
    size = 4096

    def forgets(self) -> bool:
        """Whether it has been fitted, and its clones will not have."""
        if not is_a(self.model, "sklearn.base", "BaseEstimator"):
            return False
        from sklearn.base import clone

        return hasattr(self.model, "classes_") and not hasattr(clone(self.model), "classes_")

    def fresh(self, seed: int) -> Any:
        if not hasattr(self.model, "get_params"):
            return copy.deepcopy(self.model)
        from sklearn.base import clone

        fresh = clone(self.model)
        for name, value in fresh.get_params().items():
            if name.rpartition("__")[2] == "random_state" and value is None:
                fresh.set_params(**{name: seed % 2**32})
        return fresh

    def train(self, texts: list[Any], labels: list[list[str]], task: Task) -> Doom:
        import numpy

        if task.takes_sets:
            self.classes = sorted({label for own in labels for label in own})
            targets: Any = [[int(label in own) for label in self.classes] for own in labels]
        else:
            # Settings such as class_weight name the labels as the user's data has them.
            typed = typed_labels(own[0] for own in labels)
            targets = [typed[own[0]] for own in labels]
        try:
            self.fitted = self.fresh(task.seed)
            self.fitted.fit([text_from(text) for text in texts], numpy.array(targets))
        except Exception as fault:
            self.first_exception = fault
            mend = "it gets texts and no frame, as make_pipeline(TfidfVectorizer(), ...) takes"
            if task.takes_sets:
                mend += ", and a matrix of labels, as OneVsRestClassifier takes"
            return [f"fit raised {describe(fault)[:500]}", mend]
        return None

    def ask(self, texts: list[str], task: Task) -> Any:
        import numpy

        given = self.fitted.predict(texts)
        chances = (
            self.fitted.predict_proba(texts) if hasattr(self.fitted, "predict_proba") else None
        )
        classes = self.classes if task.takes_sets else getattr(self.fitted, "classes_", None)
        if task.takes_sets:
            marks = given.toarray() if hasattr(given, "toarray") else given
            given = [
                [c for c, mark in zip(self.classes, row, strict=True) if mark] for row in marks
            ]
            if isinstance(chances, list):  # For each label, the chances of its values.
                pairs = zip(chances, self.fitted.classes_, strict=True)
                chances = numpy.transpose([each @ numpy.asarray(values) for each, values in pairs])
        if chances is None or classes is None:
            return given
        names = numpy.asarray(classes).tolist()
        return [
            {"label": label, "probabilities": dict(zip(names, row, strict=True))}
            for label, row in zip(given, numpy.asarray(chances).tolist(), strict=True)
        ]


class Pipeline(Model):
    is_free = True
    size = 16

    def __init__(self, model: Any) -> None:
        super().__init__(type(model).__name__)
        self.model = model
        config = model.model.config
        self.identity["model"] = str(config.name_or_path)
        self.is_zero_shot = is_a(model, "transformers", "ZeroShotClassificationPipeline")
        if not self.is_zero_shot:
            if not is_a(model, "transformers", "TextClassificationPipeline"):
                raise Error(
                    f"a {type(model).__name__} does not classify texts",
                    ["wrap it in a function that returns a label"],
                )
            self.outputs = [str(name) for name in config.id2label.values()]
            self.gives_several = config.problem_type == "multi_label_classification"

    def ask(self, texts: list[str], task: Task) -> Any:
        if self.is_zero_shot:
            by_words = {label.replace("_", " "): label for label in task.labels}
            found = self.model(texts, list(by_words), multi_label=task.takes_sets)
            return [
                {"labels": [by_words[words] for words in each["labels"]], "scores": each["scores"]}
                for each in (found if isinstance(found, list) else [found])
            ]
        given = [
            dict(zip(("text", "text_pair"), text.texts.values(), strict=True))
            if isinstance(text, Texts)
            else text
            for text in texts
        ]
        through = "sigmoid" if self.gives_several else "softmax"
        return self.model(given, top_k=None, truncation=True, function_to_apply=through)


def name_of(model: Any) -> str:
    for inner in ("__wrapped__", "func"):
        if not hasattr(model, "__name__") and callable(getattr(model, inner, None)):
            return name_of(getattr(model, inner))
    if is_a(model, "sklearn.pipeline", "Pipeline"):
        return name_of(model.steps[-1][1])
    if is_pipeline(model) and model.model.config.name_or_path:
        return str(model.model.config.name_or_path).rstrip("/").rpartition("/")[2]
    return str(getattr(model, "__name__", type(model).__name__)).strip("<>")


def is_pipeline(model: Any) -> bool:
    return is_a(model, "transformers.pipelines.base", "Pipeline")


def model_of(given: Any) -> Model:
    if isinstance(given, type):
        raise Error(f"{given.__name__} is a class", [f"give an instance: {given.__name__}(...)"])
    if is_pipeline(given):
        return Pipeline(given)
    if hasattr(given, "fit") and hasattr(given, "predict"):
        return Estimator(given)
    if not callable(given):
        mend = "give assay.batch(model.predict)" if hasattr(given, "predict") else FORMS
        raise Error(f"a classifier cannot be of the type {type(given).__name__}", [mend])
    model = Model(given)
    model.size = given.size if isinstance(given, Batch) else None
    return model


def classifiers_of(given: Any) -> list[tuple[str, str | Model]]:
    """Each with its name, which for a SPEC may be empty."""
    if isinstance(given, Mapping):
        named = [(str(name), each) for name, each in given.items()]
    else:
        listed = given if isinstance(given, list | tuple) else [] if given is None else [given]
        named = [("" if isinstance(each, str) else name_of(each), each) for each in listed]
    if given is not None and not named:
        raise Error("there are no classifiers", [FORMS])
    classifiers: list[tuple[str, str | Model]] = []
    for at, (name, each) in enumerate(named):
        count = sum(name == other for other, _ in named[: at + 1])
        name += f" #{count}" if name and count > 1 else ""
        classifiers.append((name, each if isinstance(each, str) else model_of(each)))
    return classifiers
