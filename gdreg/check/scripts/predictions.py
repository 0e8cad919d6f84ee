"""Whether a script's predictions put the right features with the right coefficients.

A prediction is linear in the coefficients, and their weights in it are the features that it was
made from. A fault is reported only where those are recognised as the result of a known slip.
"""

import ast
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from gdreg.check.answers import close, numbers
from gdreg.check.descents.snapshots import snapshot
from gdreg.check.diagnosis.findings import Finding
from gdreg.check.diagnosis.syntax import is_number, text
from gdreg.check.faults import NEW_ROWS, OTHER_UNITS
from gdreg.check.forms import is_scaled, mistaken_scalings
from gdreg.check.reference import Array
from gdreg.check.scripts.conversions import wrong_conversion
from gdreg.check.scripts.fitted import Aftermath, Fit, Value, search_for
from gdreg.check.scripts.running import Script, finding_at
from gdreg.check.scripts.units import Units
from gdreg.check.static import idioms, names
from gdreg.check.static.flow import free_names
from gdreg.check.student import family
from gdreg.check.suspects import having, statements_of

_STATISTICS = rf"{idioms.STATISTIC}|normali|standardi|scale\w*\(|z_?score"
_JOINS = r"ones|append\(|insert\(|\b1(\.0?)?]"
_EXCHANGED = "the intercept and a slope have changed places"
_FAR = 8  # standard deviations from the training rows
_FAR_AS_TYPED = 2.5  # the same, for numbers that are used just as they were written down


def exchanged(fit: Fit) -> Finding | None:
    """A function's results may be unpacked in another order than the one that it returns."""
    targets = getattr(fit.step.node, "targets", [None])[0]
    given = [each.id for each in getattr(targets, "elts", ()) if isinstance(each, ast.Name)]
    values: Any = {name: numbers(fit.step.variables.get(name)) for name in given}
    holds = {
        name: int(not np.isclose(value.flat[0], fit.theta[0], 1e-9, 0))
        for name, value in values.items()
        if value is not None and value.size and np.isin(value, fit.theta).all()
    }
    slope, intercept = (next((name for name in holds if holds[name] == j), "") for j in (0, 1))
    is_called_slope = {"slope", "weights"} & set(names.words(slope))
    is_called_intercept = {"intercept", "bias"} & set(names.words(intercept))
    is_by_name = is_called_slope and is_called_intercept
    if slope and (is_by_name or (intercept, slope) == fit.variables[:2]):
        said = f"`{slope}` is given the intercept and `{intercept}` the slope"
        return finding_at(fit.step.node, f"{said}: they come back in the other order.", _EXCHANGED)
    return None


def wrong_predictions(script: Script, after: Aftermath) -> Iterator[tuple[Value, Finding]]:
    for value in after.values:
        if value.weights is None or after.is_unfinished(value):
            continue
        if mistake := wrong_conversion(after, value):
            said, right = mistake
            yield value, finding_at(_holder(script, after, value, right), said, OTHER_UNITS)
        # A data frame may hold other columns beside its predictions.
        weights: Any = value.weights
        weights = weights[weights.any(axis=1)]
        if not after.fit.has_intercept or not _are_predictions(weights):
            continue
        finding = _misplaced(script, after, value, weights)
        if not finding and after.units.are_features_scaled and weights[:, 0].all():
            features = weights[:, 1:] / weights[:, :1]
            finding = in_other_units(script, after, value, features)
        if finding:
            yield value, finding


def _holder(script: Script, after: Aftermath, value: Value, right: Array) -> Any:
    """Where a wrong value is worked out: in a function, if an edit there makes it right."""
    search = search_for(script, after, value, lambda got: close(got, right))
    inside = search._replace(sources=[s for s in search.sources if s.function.__name__ != "script"])
    for slip in script.locate(inside, after.end)[:1]:
        return slip.edit.node
    return value.node


def _are_predictions(weights: Array) -> bool:
    """Each draws on a slope, bar a row of zeros. A list of coefficients does not."""
    has_slope = weights[:, 1:].any(axis=1)
    return bool(has_slope.all() or (has_slope.any() and weights[:, 0].all()))


def only_for(script: Script, after: Aftermath, value: Value) -> list[Any]:
    """The statements that lead to a value but not to the fit, the last first."""
    shared = script.leading_to(after.fit.step.node)
    return [node for node in script.leading_to(value.node)[::-1] if node not in shared]


def _in_helpers(script: Script, after: Aftermath, value: Value) -> list[Any]:
    """The statements of the functions that a value is worked out by, and the fit is not."""
    for_fit = statements_of(script.excerpt(script.leading_to(after.fit.step.node)))
    return [node for node in statements_of(script.excerpt([value.node]))[1:] if node not in for_fit]


def _misplaced(script: Script, after: Aftermath, value: Value, weights: Array) -> Finding | None:
    """The intercept must have the weight 1, and no slope may."""
    is_one: Any = np.isclose(abs(weights), 1).all(axis=0)
    is_final = not after.is_built_on(value)
    if weights[:, 0].any() and not is_one[0] and is_one[1:].any():
        own = [*_in_helpers(script, after, value), *only_for(script, after, value)]
        joins = having(own, _JOINS)
        fit = after.fit.step.node
        is_unpacked = isinstance(getattr(fit, "targets", [None])[0], ast.Tuple)
        is_a_line = len(weights[0]) == 2 and not isinstance(value.node.value, ast.Call)
        said = "a feature is multiplied by the intercept, and a slope is added in its place."
        if is_unpacked and is_a_line and is_final and not joins:
            said = f"the results are unpacked in the wrong order, so that later {said}"
            return finding_at(fit, said, _EXCHANGED)
        return finding_at([*joins, value.node][0], said, _EXCHANGED)
    is_line = weights.shape == (len(after.fit.y), 2) and is_one[0]
    # With equal spreads, the line of x on y has the slope of the line of y on x.
    is_telling = not np.isclose(after.fit.features.std(), after.fit.y.std())
    if is_line and is_telling and close(weights[:, 1], after.fit.y):
        fit = after.fit.step.node
        said = "the values that the line is fitted to as its targets are later used as its feature."
        is_named = any(names.surely(name, "y") for name in free_names(value.node))
        node = value.node if is_named or isinstance(fit, ast.For | ast.While) else fit
        return finding_at(node, said, "features and targets have changed places")
    if not (is_final and value.name.isidentifier() and names.surely(value.name, "predicted")):
        return None
    if not weights[:, 0].any():
        said = "the prediction leaves out the intercept."
        return finding_at(value.node, said, "the intercept is left out")
    if np.allclose(weights[:, 0], -1):
        said = "the intercept is subtracted, where it should be added."
        return finding_at(value.node, said, "the intercept is subtracted")
    return None


def in_other_units(
    script: Script, after: Aftermath, value: Value, features: Array
) -> Finding | None:
    """For a value that comes of putting these features into a fit to scaled ones."""
    training, (centre, spread, *_) = after.fit.features, after.units
    own = only_for(script, after, value)
    raw, known = features * spread + centre, _numbers_in(script, after)
    if _are_among(raw, known) or np.allclose(raw / spread, 0, atol=1e-6):
        return None
    takers = [node for node in own if re.search(_STATISTICS, script.excerpt([node]).code)]
    takers.sort(key=lambda node: node is value.node)
    own_rows = features.T if len(features) == 1 else features  # one row is scaled along itself
    if takers and _is_scaled_by_itself(own_rows) and len(features) != len(training):
        said = "new rows are scaled by their own statistics, and not by those of the training rows."
        return finding_at(_taker_in(script, takers[0], after), said, NEW_ROWS)
    is_intercept = value.name.isidentifier() and names.is_intercept(value.name)
    if is_intercept and len(features) == 1 and not after.is_built_on(value):
        said = "the intercept is not rightly converted back to the units of the data."
        return finding_at(value.node, said, OTHER_UNITS)
    if centre.any() and not np.allclose(spread, 1) and _are_among(features * spread, known):
        linear = [each for each in after.values if each.node in own and each.weights is not None]
        intercepts = [each.node for each in linear if not np.any(np.array(each.weights)[:, 1:])]
        divisions = [node for node in own if " / " in text(node)]
        said = "nothing allows for the shift that the features were given before the fit."
        return finding_at([*intercepts, *divisions, value.node][0], said, OTHER_UNITS)
    scalers = [node for node in own if re.search(r" [-+] .* / | - .*\) \* ", text(node))]
    if scalers and _is_scaled_otherwise(features, training * spread + centre, after.units, known):
        said = "a new row is not scaled in the same way as the training rows were."
        return finding_at(scalers[0], said, OTHER_UNITS)

    def distances(rows: Array) -> Array:
        return np.asarray(abs(rows - training.mean(axis=0)) / training.std(axis=0))

    far = _FAR_AS_TYPED if _are_among(features, known) else _FAR
    are_far = (distances(features).max(axis=1) > far).all()
    if are_far and (distances((features - centre) / spread) < far).all():
        said = "the fit was made on scaled features, but these rows are not scaled."
        unused = [node for node in scalers if node in takers and node is not value.node]
        return finding_at([*unused, value.node][0], said, OTHER_UNITS)
    return None


def _is_scaled_otherwise(features: Array, raw: Array, units: Units, known: Array) -> bool:
    """Whether they come from known numbers by another centre or spread of the `raw` training rows.
    The two kinds of standard deviation are too near to count."""
    centres = [
        each for each in (raw.mean(axis=0), raw.min(axis=0)) if not close(each, units.centre)
    ]
    spreads = [raw.max(axis=0), np.ptp(raw, axis=0), raw.std(axis=0), raw.var(axis=0)]
    spreads = [each for each in spreads if not close(each, units.spread, 0.1)]
    ways = [*product(centres, [units.spread]), *product([units.centre], spreads)]
    ways += [way for way in mistaken_scalings(*units[:2]) if not all(map(close, way, units))]
    is_plain = np.isin(features.round(6), (-1, 0, 1)).all()  # as the ends of a range are
    return not is_plain and any(_are_among(features * s + c, known) for c, s in ways)


def _taker_in(script: Script, statement: Any, after: Aftermath) -> Any:
    """Where the statistics are taken: inside a function, if that serves only for predicting."""
    for_fit = script.excerpt(script.leading_to(after.fit.step.node)).family
    for function, tree, _ in script.excerpt([statement]).sources[1:]:
        if function in for_fit or isinstance(tree, ast.Lambda):
            continue
        helpers = script.library.sources(family(function)[1:])
        takers = {h.function.__name__ for h in helpers if re.search(_STATISTICS, text(h.tree))}
        for node in (each for each in tree.body if isinstance(each, ast.Assign | ast.Return)):
            if re.search(_STATISTICS, text(node)) or takers & free_names(node):
                return node
    return statement


def _numbers_in(script: Script, after: Aftermath) -> Array:
    """Those that are written in the script, or held by a variable at any time."""
    nodes = (node for statement in script.statements for node in ast.walk(statement))
    written = [float(vars(node)["value"]) for node in nodes if is_number(node)]
    moving = {each.name for each in after.values}
    variables = (pair for step in script.steps for pair in step.variables.items())
    held = snapshot({str(id(value)): value for name, value in variables if name not in moving})
    return np.unique(np.concatenate([written, *(each.ravel() for each in held.values())]))


def _are_among(values: Array, known: Array) -> bool:
    above = np.searchsorted(known, values).clip(1, len(known) - 1)
    is_known = [np.isclose(known[i], values, 1e-6, 0) for i in (above, above - 1)]
    return bool((is_known[0] | is_known[1]).all())


def _is_scaled_by_itself(features: Array) -> bool:
    """Whether scaling them by their own statistics would change nothing, bar an even grid."""
    is_grid = len(features) > 3 and np.ptp(np.diff(features[:, 0])) < 1e-6
    return not is_grid and len(features) > 1 and is_scaled(features)
