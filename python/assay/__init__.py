"""assay tells you which text classifier to trust.

    result = assay.evaluate(frame, ["knn", my_function], folds=5)
    run = assay.score(y_true, y_pred)
    assay.compare(old, new)
    assay.gate(new, baseline=old).assert_passed()

Options are named as the program's flags, and attributes as the keys of its JSON.
"""

from ._calls import compare, evaluate, forecast, gate, load, score
from ._engine import version as __version__
from ._errors import AssayWarning, Error
from ._models import Texts, batch
from ._record import Estimate, Record
from ._results import Comparison, Evaluation, Failure, Gate, Run

__all__ = [
    "AssayWarning",
    "Comparison",
    "Error",
    "Estimate",
    "Evaluation",
    "Failure",
    "Gate",
    "Record",
    "Run",
    "Texts",
    "__version__",
    "batch",
    "compare",
    "evaluate",
    "forecast",
    "gate",
    "load",
    "score",
]
