"""Linear regression for teaching: gradient descent, checked against the normal equation.

Each name loads on first use, so that `import gdreg` costs no more than NumPy does.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gdreg.support.errors import DescentWarning, InputError

if TYPE_CHECKING:
    from gdreg import check, plot
    from gdreg.closed_form import normal_equation
    from gdreg.comparison.compare import Comparison, compare
    from gdreg.data.bundled import load
    from gdreg.data.reading import read_table
    from gdreg.descent import Descent, rules
    from gdreg.descent.gradient_descent import gradient_descent
    from gdreg.inference import Fit, lm
    from gdreg.objective.curvature import Curvature, curvature
    from gdreg.objective.functions import cost, gradient, hypothesis
    from gdreg.old_pickles import read_pickle
    from gdreg.validation.cross_validation import cross_validate, learning_curve
    from gdreg.validation.held_out import r_squared, rmse, train_test_split
    from gdreg.validation.result import Validation
    from gdreg.validation.simulation import simulate

__version__ = "0.2.0"

__all__ = [
    "Comparison", "Curvature", "Descent", "DescentWarning", "Fit", "InputError", "Validation",
    "check", "compare", "cost", "cross_validate", "curvature", "gradient", "gradient_descent",
    "hypothesis", "learning_curve", "lm", "load", "normal_equation", "plot", "r_squared",
    "read_pickle", "read_table", "rmse", "rules", "simulate", "train_test_split",
]  # fmt: skip

_HOMES = {
    "closed_form": ("normal_equation",),
    "comparison": ("Comparison", "compare"),
    "data.bundled": ("load",),
    "data.reading": ("read_table",),
    "descent": ("Descent", "gradient_descent", "rules"),
    "validation.cross_validation": ("cross_validate", "learning_curve"),
    "validation.result": ("Validation",),
    "validation.held_out": ("r_squared", "rmse", "train_test_split"),
    "validation.simulation": ("simulate",),
    "inference": ("Fit", "lm"),
    "support.pickling": ("_restore",),  # pickles name it here
    "old_pickles": ("read_pickle",),
    "objective.functions": ("cost", "gradient", "hypothesis"),
    "objective": ("Curvature", "curvature"),
}


def __getattr__(name: str) -> Any:
    if name in ("check", "plot", "sklearn"):
        return import_module(f"gdreg.{name}")
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"gdreg.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'gdreg' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
