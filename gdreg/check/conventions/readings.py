"""The ways in which a piece of code might be meant to be called, the likeliest first."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.answers import dimensions
from gdreg.check.conventions.layouts import Layout, as_seen, is_like, layouts, seen_features
from gdreg.check.static import names
from gdreg.check.static.loops import has_feedback
from gdreg.check.static.pieces import REQUIRED, SETTINGS, Parameter, Piece
from gdreg.check.static.usage import Use

_DATA = {"X", "X2", "y", "table"}
_COEFFICIENTS = {"theta", "w", "w2", "b"}
_INCIDENTAL = {"rows", "columns", "flag", "seed", "generator", "function", "default", "as seen"}
_MEASURED = _DATA | _COEFFICIENTS | {"predicted", "errors", "penalty"}
_COMPARED: Any = (({"predicted"}, {"y"}), ({"errors"}, set()))  # by a measure that takes no model
_TAKES = {
    "predict": _DATA - {"y"} | _COEFFICIENTS,
    "cost": _MEASURED,
    "score": _MEASURED | {"r2"},
    "gradient": _MEASURED | {"index"},
    "fit": _DATA | _COEFFICIENTS | {*SETTINGS, "momentum", "decay", "degree", "new X", "new y"},
    "scale": {"X", "new X", "centre", "spread", "top"},
}
_ARRAYS = ("X", "y", "theta", "w", "predicted", "errors", "table")
_ANYTHING = (*_ARRAYS, "b", "rate", "steps")
_COUNTS = {"steps", "batch", "rows", "columns", "seed", "index", "degree"}
_SCALARS = {*SETTINGS, *_COUNTS, "w", "w2", "b", "momentum", "decay", "flag"}
UNKNOWN_NAME = 2.0  # the doubt in giving a meaning to a name that does not suggest it
_UNSEEN = 3.0  # and in a layout other than that of the file's own call
# The meanings that a use leaves no doubt of.
_SHOWN = {"steps": Use.COUNT, "rate": Use.RATE, "columns": Use.WIDTH}
_BEAM = 300
_MOST_ASSIGNMENTS = 12
_MOST_READINGS = 900


class Reading(NamedTuple):
    role: str
    meanings: Mapping[str, str]  # for each parameter
    layout: Layout
    doubt: float
    guessed: bool  # whether some parameter's name says nothing of its meaning

    @property
    def takes(self) -> set[str]:
        return set(self.meanings.values())

    def by_meaning(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {meaning: values[name] for name, meaning in self.meanings.items() if name in values}


def readings(piece: Piece, file: str, siblings: Sequence[Layout] = ()) -> list[Reading]:
    """`siblings` has the layouts of the file's right functions, which it probably shares."""
    found = []
    for role in _roles(piece):
        surprise = 0 if role == piece.role else 1.5
        for doubt, meanings in _assignments(piece, role):
            guessed = any(_is_guess(piece, name, meaning) for name, meaning in meanings.items())
            is_table = any(k[0] == "X" and v == "X" for k, v in meanings.items())
            for more, layout in layouts(piece, role, set(meanings.values()), file):
                if layout.X == "single" and is_table:
                    continue
                if any(is_like(layout, other, set(meanings.values())) for other in siblings):
                    more = min(more, 0.3) - 0.05
                reading = Reading(role, meanings, layout, surprise + doubt + more, guessed)
                found.append(_against_own_call(reading, piece) if piece.seen else reading)
    found.sort(key=lambda reading: reading.doubt)
    return found[:_MOST_READINGS]


def _is_guess(piece: Piece, name: str, meaning: str) -> bool:
    """Whether neither the name of a parameter nor its use suggests this meaning."""
    suggested = (*names.meanings(name), "default", "function", "new X", "new y", "predicted")
    return meaning not in suggested and _SHOWN.get(meaning) not in piece.uses[name]


def _roles(piece: Piece) -> list[str]:
    if piece.fitted:
        return [piece.role] if piece.named_role else ["cost", "score", "predict"]
    if piece.owner:
        return ["scale" if piece.is_scaler else "fit"]
    descends = piece.has_own_step_loop and any(map(has_feedback, piece.step_loops))
    if (descends and not piece.named_role) or (piece.has_own_step_loop and piece.has_rate):
        return ["fit"]
    # Only its name says which score a function is meant to be, or that it is meant to scale.
    named = [piece.role] if piece.named_role in ("score", "scale") else ["cost", "scale"]
    named += [] if piece.named_role else ["score"]
    if piece.named_role in ("cost", "score") and piece.hints.has_squares:
        return ["fit", "gradient", *named]
    return ["fit", "predict", "gradient", *named]


def _against_own_call(reading: Reading, piece: Piece) -> Reading:
    """A layout is likelier if it is that of the file's own call."""
    layout, seen = reading.layout, reading.by_meaning(piece.seen)
    layout = layout._replace(predicted=as_seen(layout, seen).predicted)
    agrees = as_seen(layout, seen)._replace(integers=()) == layout
    if isinstance(seen.get("X"), Real):
        agrees = layout.X == "single"
    if (data := seen_features(layout, seen)) is not None:
        has_ones = bool((data == 1).all(axis=0).any())
        agrees &= (layout.X == "flat") == (np.ndim(seen["X"]) == 1) and len(data) >= data.shape[1]
        agrees &= has_ones == (layout.ones == "given")
        agrees &= layout.features in (0, data.shape[1] - has_ones)
    return reading._replace(layout=layout, doubt=reading.doubt + (0 if agrees else _UNSEEN))


def _assignments(piece: Piece, role: str) -> list[tuple[float, dict[str, str]]]:
    """A meaning for each parameter, with no meaning used twice, bar a rate for each coefficient."""
    rates = [each.name for each in piece.parameters if _is_one_of_two_rates(each.name, piece)]
    partial: list[tuple[float, dict[str, str]]] = [(0, {})]
    for parameter in piece.parameters:
        options = dict(_options(parameter, piece, role))
        shared = _INCIDENTAL | ({"rate"} if parameter.name in rates else set())
        grown = [
            (doubt + more, {**chosen, parameter.name: meaning})
            for doubt, chosen in partial
            for meaning, more in options.items()
            if meaning in shared or meaning not in chosen.values()
        ]
        partial = sorted(grown, key=lambda each: each[0])[:_BEAM]
    whole = [
        (doubt - 1.5 if "b" in chosen.values() else doubt, chosen)  # w and b explain one another
        for doubt, chosen in partial
        if _is_enough(piece, role, set(chosen.values())) and _names_columns(piece, chosen)
    ]
    whole.sort(key=lambda each: each[0])
    if not whole:
        return []
    return [each for each in whole if each[0] <= whole[0][0] + 2][:_MOST_ASSIGNMENTS]


def _names_columns(piece: Piece, meanings: Mapping[str, str]) -> bool:
    """A string can be X or y only as the name of a column in a table, and a table needs no y
    but such a name."""
    given = (
        piece.seen.get(p.name, p.default)
        for p in piece.parameters
        if meanings[p.name] in ("X", "y")
    )
    has_string, data = any(isinstance(each, str) for each in given), _DATA & {*meanings.values()}
    return "table" in data if has_string else data != {"table", "y"}


def _is_one_of_two_rates(name: str, piece: Piece) -> bool:
    """Such as `lr_w` and `lr_b`, where the file has no call that shows values for them."""
    stem = names.words(name)[:-1]
    has_twin = sum(names.words(each.name)[:-1] == stem for each in piece.parameters) > 1
    return bool(stem) and has_twin and names.surely(name, "rate") and not piece.seen


def _options(parameter: Parameter, piece: Piece, role: str) -> Iterator[tuple[str, float]]:
    name, default = parameter.name, parameter.default
    value = piece.seen.get(name, default)
    if name in piece.called and parameter.place != "global":
        yield ("function" if default is REQUIRED else "default"), 0
        return
    if piece.is_a_report and default is REQUIRED and name not in piece.variables_read:
        yield "flag", 0  # such as a title, which it only printed
        return
    suggested: dict[str, float] = dict(names.meanings(name))
    if {"A", "b"} <= {each.name for each in piece.parameters}:  # as in Ax = b
        suggested = {"A": {"X": 0.0}, "b": {"y": 0.0}, "x": {"theta": 0.0}}.get(name, suggested)
    is_new = bool({"new", "test", "val", "valid"} & set(names.words(name)))
    for meaning in ("X", "y") if role in ("fit", "scale") else ():
        if suggested.get(meaning) == 0:
            suggested |= {meaning: 2 if is_new else 0, f"new {meaning}": 0 if is_new else 2}
    if names.surely(name, "y") and role in ("cost", "score"):
        suggested["predicted"] = 1
    if default is REQUIRED and parameter.place != "global":
        if not any(names.surely(name, each) for each in suggested):
            doubt = UNKNOWN_NAME + bool(suggested)
            unlikely = {"table": doubt + 0.5, "penalty": doubt + 1}
            suggested = dict.fromkeys(_ANYTHING, doubt) | unlikely | suggested
    elif not suggested and isinstance(value, Real) and not isinstance(value, bool):
        suggested = {"steps" if isinstance(value, Integral) else "rate": UNKNOWN_NAME + 1}
    if (
        names.measure(piece.name) == names.ADJUSTED_R2
        and name != "n"
        and Use.ARRAY not in piece.uses[name]
    ):
        suggested.setdefault("columns", 1)
    suggested = _by_use(suggested, piece, name)
    if name == "alpha" and not any(each.name == "beta" for each in piece.parameters):
        del suggested["b"]  # it is the intercept only in y = alpha + beta * x
    if {"decay", "penalty"} <= set(suggested):
        suggested = {"penalty" if piece.hints.decays_weights else "decay": 0}
    if name == "n" and "b" in suggested:
        suggested["b"] = 2.5  # as in y = mx + n, which is rare
    usable = _TAKES[role] | _INCIDENTAL
    options = {k: v for k, v in suggested.items() if k in usable and _suits(k, value)}
    if default is not REQUIRED:
        options = {k: v for k, v in options.items() if k not in ("momentum", "decay", "flag")}
        if default is not None and parameter.place != "global":
            options.pop("rows", None)  # which no default could be
        if default is None and not (_DATA | {"rate", "steps"}) & set(options):
            options["default"] = -0.1
        elif names.surely(name, "rate") and name != "alpha" and "rate" in options:
            options = {"rate": 0}  # so that a fault which shows only against the rate is not missed
        elif not names.surely(name, *{"penalty", "batch", "steps", "degree"} & set(options)):
            options["default"] = 1.6 if options else 0
    elif name in piece.seen and not dimensions(value):
        options["as seen"] = UNKNOWN_NAME + 1  # whatever the file itself passes
    yield from options.items()


def _by_use(suggested: dict[str, float], piece: Piece, name: str) -> dict[str, float]:
    """What the code does with a parameter counts for more than its name."""
    uses, seen = piece.uses[name], piece.seen.get(name)
    if Use.ARRAY in uses:
        suggested = {k: v for k, v in suggested.items() if k not in _SCALARS - {"w"}}
        suggested = suggested or dict.fromkeys(_ARRAYS, UNKNOWN_NAME)
    if Use.COUNT in uses and Use.ARRAY not in uses:
        return {k: v for k, v in suggested.items() if k in ("batch", "rows")} | {"steps": 0}
    if Use.MOVED in uses and _COEFFICIENTS & set(suggested):
        return {k: min(v, 1) for k, v in suggested.items() if k in _COEFFICIENTS}
    if Use.RATE in uses and Use.ARRAY not in uses and not dimensions(seen):
        has_rate = any(names.surely(word, "rate") for word in piece.words.split())
        if "penalty" in suggested and piece.step_loops and not has_rate:
            return {"rate": 0}
        if any(suggested.get(each) == 0 for each in _SCALARS - {"rate", "tolerance"} | _DATA):
            return suggested
        return {k: v + 1 for k, v in suggested.items() if k != "momentum"} | {"rate": 0}
    if Use.WIDTH in uses and Use.ARRAY not in uses and "X" in suggested:  # such as `inputs`
        return {"columns": 0.5}
    if Use.WIDTH in uses and 0 not in suggested.values():
        return suggested | {"columns": 0.5}
    if Use.SIZE in uses and 0 not in suggested.values():
        return {"rows": 1, "columns": 1.5} | suggested
    return suggested


def _suits(meaning: str, value: Any) -> bool:
    """Whether a parameter's default, or the value that the file passes, could mean this."""
    if value is REQUIRED or value is None:
        return True
    if isinstance(value, bool | str):
        return meaning == "flag" or (isinstance(value, str) and meaning in ("X", "y"))
    if not isinstance(value, Real):
        if not (dimensions(value) or isinstance(value, dict | list) or hasattr(value, "shape")):
            return meaning == "generator"
        is_wide = dimensions(value) == 2 and min(np.shape(value)) > 1
        if meaning in ("y", "table") and dimensions(value):
            return is_wide == (meaning == "table")
        return meaning not in _SCALARS or meaning in ("w", "b")
    if meaning in ("steps", "rows", "columns", "batch", "degree"):
        return float(value) >= 1 and float(value).is_integer()
    if meaning == "rate":
        return 0 < float(value) <= 10
    return meaning in (*_SCALARS, "X", "y", "predicted", "r2")


def _is_enough(piece: Piece, role: str, takes: set[str]) -> bool:
    """Whether these are arguments from which the role's work can be done, with none to spare."""
    coefficients = takes & _COEFFICIENTS
    is_one_slope = coefficients == {"w"} and piece.hints.is_through_origin
    if not is_one_slope and coefficients not in (set(), {"theta"}, {"w", "b"}, {"w", "w2", "b"}):
        return False
    data = takes & _DATA
    has_both = data in (
        {"X", "y"},
        {"X", "X2", "y"},
        {"table"},
        {"table", "y"},
        {"table", "X", "y"},
    )
    has_model = bool(coefficients or piece.fitted)
    derived = takes & {"predicted", "errors"}
    if role == "scale":
        others: Any = (set(), {"new X"}, {"centre", "spread"}, {"centre", "top"})
        return "X" in takes and takes - _INCIDENTAL - {"X"} in others
    if role == "predict":
        return has_model and data in ({"X"}, {"X", "X2"}, {"table"})
    if role == "fit":
        return has_both
    if role == "gradient":
        from_errors = derived == {"errors"} and "X" in data
        return from_errors or (has_both and (has_model or derived == {"predicted"}))
    if "r2" in takes:
        return takes - _INCIDENTAL <= {"r2", "X", "y"}
    if derived:
        alone = not coefficients or "penalty" in takes
        has_own_targets = bool(piece.fitted and piece.named_role) and not data
        return alone and (has_own_targets or (derived, data) in _COMPARED)
    return has_model and (has_both or (bool(piece.fitted) and not data))
