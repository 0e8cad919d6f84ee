"""`read_pickle`, which also opens the results that gdreg 0.1.0 pickled.

That version pickled its own classes, by the names of modules that have since moved. Here each is
given a stand-in, which takes the stored fields and turns into today's record.
"""

import copyreg
import os
import pickle
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from gdreg.support.errors import InputError
from gdreg.support.pickling import make_record

Fields = dict[str, Any]


def read_pickle(path: str | os.PathLike[str]) -> Any:
    """What a pickle file holds, whichever version of gdreg wrote it.

    Like any pickle, the file can run code as it is opened. Open only those that you trust.
    """
    try:
        with Path(path).expanduser().open("rb") as file:
            return _Unpickler(file).load()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (pickle.UnpicklingError, EOFError) as error:
        raise InputError(f"{path} is not a whole pickle file: {error}.") from error


def _same(name: str) -> Callable[[Fields], Any]:
    return lambda fields: make_record(name, fields)


def _factor(fields: Fields) -> Any:
    scaling, R = fields["scaling"], fields["R"]
    varies = R[:, int(scaling.intercept) :].any(axis=0)
    added = {"deviations": np.where(varies, scaling.spread, 0.0), "rounding": np.zeros(R.shape[1])}
    return make_record("Factor", fields | added)


def _objective(old: Fields) -> Any:
    fields = {name: old[name] for name in ("factor", "scaled", "R")}
    fields |= {"root_L": old["steep"], "root_mu": old["flat"]}
    return make_record("Objective", fields | {"multiple": 1.0, "z": old["factor"].effects})


def _curvature(old: Fields) -> Any:
    fields = {"objective": old["bowl"], "about": old["about"], "cost_in_words": ""}
    return make_record("Curvature", fields)


def _settings(fields: Fields) -> Fields:
    momentum = fields.pop("momentum")
    if fields["alpha"] is None:  # only a path of the caller's own had no rate
        return fields | {"method": ("own loop", None), "from_path": True}
    return fields | {"method": ("gd", {"momentum": momentum})}


def _descent(fields: Fields) -> Any:
    fields["objective"] = fields.pop("bowl")
    return make_record("Descent", fields)


def _fit(fields: Fields) -> Any:
    fields["problem"] = replace(fields["problem"], weights_name=fields.pop("_weights_name"))
    return make_record("Fit", fields)


def _made_by(module: str, name: str) -> Callable[[Fields], Any]:
    return lambda fields: getattr(import_module(module), name)(**fields)


def _animation(old: Fields) -> Any:
    run, plane = old["run"], old["plane"]
    return import_module("gdreg.plot").animate(
        run, frames=max(len(old["entries"]), 2), fps=old["fps"], style=old["style"],
        coefficients=plane["names"] if len(run.theta) > 2 else None, scaled=plane["bowl"].scaled,
    )  # fmt: skip


def _estimator(fields: Fields) -> Any:
    estimator = import_module("gdreg.sklearn").GradientDescentRegressor()
    estimator.__setstate__(fields)  # the options that it did not have keep their defaults
    return estimator


# Each class of 0.1.0: how to convert it and, for a named tuple, the names of its fields.
_OLD: dict[str, tuple[Callable[[Fields], Any], str]] = {
    "display.Table": (_same("Table"), "header rows left"),
    "problem.Problem": (_same("Problem"), ""),
    "problem.ColumnRecipe": (_same("ColumnRecipe"), ""),
    "data.formula.matrix.Recipe": (_same("Recipe"), ""),
    "data.formula.syntax.Node": (_same("Node"), "kind text parts words"),
    "data.formula.coding.Part": (_same("Part"), "variable coding names"),
    "data.formula.polynomials.Polynomials": (_same("Polynomials"), "centre spread constant steps"),
    "scaling.Scaling": (_same("Scaling"), "centre spread intercept"),
    "factor.Factor": (_factor, "scaling R kept inverse effects y_mean y_spread well_conditioned"),
    "quadratic.bowl.Bowl": (_objective, ""),
    "quadratic.curvature.Curvature": (_curvature, ""),
    "descent.settings.Settings": (
        _settings,
        "alpha scaled steps until_converged in_epochs tolerance batch_size momentum shuffle seed "
        "shortcuts chose_alpha",
    ),
    "descent.settings.Decay": (_same("Decay"), ""),
    "descent.settings.StoredRates": (_same("StoredRates"), ""),
    "descent.record.Descent": (_descent, ""),
    "descent.explain.Explanation": (_same("Explanation"), ""),
    "comparison.compare.Comparison": (_same("Comparison"), ""),
    "inference.fit.Fit": (_fit, ""),
    "inference.summary.Summary": (_same("Summary"), ""),
    "check.judge.Verdict": (_made_by("gdreg.check.judge", "Verdict"), "status message"),
    "check.results.Results": (_made_by("gdreg.check.results", "Results"), ""),
    "plot.geometry.Plane": (dict, "bowl columns names optimum least"),
    "plot.animation.Animation": (_animation, ""),
    "plot.explorer.page.Explorer": (_made_by("gdreg.plot.explorer.page", "Explorer"), ""),
    "sklearn.GradientDescentRegressor": (_estimator, ""),
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("gdreg.") and (old := _OLD.get(f"{module[len('gdreg.') :]}.{name}")):
            return _stand_in(*old)
        if (module, name) == ("joblib.numpy_pickle", "NumpyArrayWrapper"):
            raise InputError(
                "This file was written by joblib.dump, so open it with joblib.load. If it is from "
                "gdreg 0.1.0, open it with that version, and save it again with pickle.dump."
            )
        found = super().find_class(module, name)
        return _reconstruct if found is vars(copyreg)["_reconstructor"] else found


def _stand_in(convert: Callable[[Fields], Any], tuple_fields: str) -> type:
    """Pickle passes a named tuple's fields to __new__, and any other object's to __setstate__."""

    class StandIn:
        def __new__(cls, *values: Any) -> Any:
            if tuple_fields:
                return convert(dict(zip(tuple_fields.split(), values, strict=True)))
            return super().__new__(cls)

        def __setstate__(self, fields: Fields) -> None:
            record = convert(dict(fields))
            vars(self).update(vars(record))
            self.__class__ = type(record)

    return StandIn


def _reconstruct(kind: Any, base: type, state: Any) -> Any:
    """How pickle's protocols 0 and 1 make an object."""
    if kind.__module__ == __name__:
        return kind(*(state or ()))
    return vars(copyreg)["_reconstructor"](kind, base, state)
