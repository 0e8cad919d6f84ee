"""Whether a script's predictions put the right features with the right coefficients.

A prediction is linear in the coefficients, and their weights in it are the features that it was
made from. A fault is reported only where those are recognised as the result of a known slip.
"""

import ast
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from gdreg.check.answers import close, numbers
from gdreg.check.descents.snapshots import snapshot
from gdreg.check.diagnosis.findings import Finding
from gdreg.check.diagnosis.syntax import is_number, text
from gdreg.check.faults import NEW_ROWS, OTHER_UNITS
from gdreg.check.forms import is_scaled, scalings
from gdreg.check.reference import Array
from gdreg.check.samples import least_squares, with_ones
from gdreg.check.scripts.fitted import Aftermath, Fit, Value
from gdreg.check.scripts.running import Script, where
from gdreg.check.static import idioms, names
from gdreg.check.static.flow import free_names
from gdreg.check.student import family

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
        return _at(fit.step.node, f"{said}: they come back in the other order.", _EXCHANGED)
    return None


def wrong_predictions(script: Script, after: Aftermath) -> Iterator[tuple[Value, Finding]]:
    columns = _earlier_columns(script, after.fit)
    units, of_targets = _units(columns, after.fit), _scaled_from(columns, after.fit.y)
    for value in after.values:
        # A data frame may hold other columns beside its predictions.
        weights = None if value.weights is None else value.weights[value.weights.any(axis=1)]
        if weights is not None and units and _is_wrong_slope(after, weights, units, of_targets):
            said = "a slope is not rightly converted back to the units of the data."
            yield value, _at(value.node, said, OTHER_UNITS)
        if weights is None or not _are_predictions(weights):
            continue
        finding = _misplaced(script, after, value, weights)
        if not finding and of_targets is not None and weights[:, 0].all():
            finding = _shifted(after, value, of_targets, units)
        if not finding and units and weights[:, 0].all():
            features = weights[:, 1:] / weights[:, :1]
            finding = _in_other_units(script, after, value, features, *units)
        if finding:
            yield value, finding


def _are_predictions(weights: Array) -> bool:
    """Each draws on a slope, bar a row of zeros. A list of coefficients does not."""
    has_slope = weights[:, 1:].any(axis=1)
    return bool(has_slope.all() or (has_slope.any() and weights[:, 0].all()))


def _is_wrong_slope(after: Aftermath, weights: Array, units: Any, of_targets: Array | None) -> bool:
    """Whether each is one slope, divided by a statistic of its feature other than the spread."""
    centre, spread = units
    if weights.shape != (len(spread), len(spread) + 1) or weights[:, 0].any():
        return False
    raw, factors = after.fit.design[:, 1:] * spread + centre, np.diag(weights[:, 1:])
    if np.count_nonzero(weights) > np.count_nonzero(factors):
        return False
    divisors = (1 if of_targets is None else of_targets[1]) / factors
    mistaken = (raw.max(axis=0), raw.mean(axis=0), spread**2, 1 / spread)
    return not close(divisors, spread) and any(close(divisors, each) for each in mistaken)


def _at(node: Any, said: str, label: str) -> Finding:
    return Finding(cause=f"At {where(node)}, {said}", label=label, line=node.lineno)


def _only_for(script: Script, after: Aftermath, value: Value) -> list[Any]:
    """The statements that lead to a value but not to the fit, the last first."""
    shared = script.leading_to(after.fit.step.node)
    return [node for node in script.leading_to(value.node)[::-1] if node not in shared]


def _misplaced(script: Script, after: Aftermath, value: Value, weights: Array) -> Finding | None:
    """The intercept must have the weight 1, and no slope may."""
    is_one: Any = np.isclose(abs(weights), 1).all(axis=0)
    is_final = not _is_built_on(after, value)
    if weights[:, 0].any() and not is_one[0] and is_one[1:].any():
        joins = [node for node in _only_for(script, after, value) if re.search(_JOINS, text(node))]
        fit = after.fit.step.node
        is_unpacked = isinstance(getattr(fit, "targets", [None])[0], ast.Tuple)
        is_a_line = len(weights[0]) == 2 and not isinstance(value.node.value, ast.Call)
        said = "a feature is multiplied by the intercept, and a slope is added in its place."
        if is_unpacked and is_a_line and is_final and not joins:
            said = f"the results are unpacked in the wrong order, so that later {said}"
            return _at(fit, said, _EXCHANGED)
        return _at([*joins, value.node][0], said, _EXCHANGED)
    is_line = weights.shape == (len(after.fit.y), 2) and is_one[0]
    if is_line and close(weights[:, 1], after.fit.y) and not close(weights, after.fit.design):
        fit = after.fit.step.node
        said = "the values that the line is fitted to as its targets are later used as its feature."
        is_named = any(names.surely(name, "y") for name in free_names(value.node))
        node = value.node if is_named or isinstance(fit, ast.For | ast.While) else fit
        return _at(node, said, "features and targets have changed places")
    if not (is_final and value.name.isidentifier() and names.surely(value.name, "predicted")):
        return None
    if not weights[:, 0].any():
        said = "the prediction leaves out the intercept."
        return _at(value.node, said, "the intercept is left out")
    if np.allclose(weights[:, 0], -1):
        said = "the intercept is subtracted, where it should be added."
        return _at(value.node, said, "the intercept is subtracted")
    return None


def _is_built_on(after: Aftermath, value: Value) -> bool:
    """Whether a later statement sets the same variable from this value."""
    later = [v for v in after.values if v.node.lineno > value.node.lineno]
    return any(each.name == value.name and value.name in free_names(each.node) for each in later)


def _shifted(after: Aftermath, value: Value, of_targets: Array, units: Any) -> Finding | None:
    """A prediction that is multiplied by the spread of the targets needs their centre added."""
    assert value.weights is not None
    centre, spread = of_targets
    if not np.allclose(value.weights[:, 0], spread) or _is_built_on(after, value):
        return None
    added = value.values - value.weights @ after.fit.theta
    mistaken = [-centre, *(units[0] if units else ())]
    later = after.statements[after.statements.index(value.node) + 1 :]
    users = [
        node for node in later if value.name in free_names(node) and not hasattr(node, "label")
    ]
    if value.label and not users:  # so nothing is still to be added to it
        mistaken.append(0)
    is_right, *slips = (np.allclose(added, v, atol=1e-6 * spread) for v in (centre, *mistaken))
    if is_right or not any(slips):
        return None
    said = "the shift that the targets were given before the fit is not rightly undone."
    return _at(value.node, said, OTHER_UNITS)


def _earlier_columns(script: Script, fit: Fit) -> list[Array]:
    """Those of the fit's length that the script has held up to then."""
    held = script.columns_until(fit.step, script.excerpt(script.leading_to(fit.step.node)).labels)
    return [each for each in held if len(each) == len(fit.y) and np.isfinite(each).all()]


def _units(columns: list[Array], fit: Fit) -> tuple[Array, Array] | None:
    """The centre and the spread by which the fit's features were scaled, if they were."""
    found = [_scaled_from(columns, feature) for feature in fit.design[:, 1:].T]
    if not found or any(each is None for each in found):
        return None
    centre, spread = np.array(found).T
    return centre, spread


def _scaled_from(columns: list[Array], feature: Array) -> Array | None:
    """The centre and the spread that make this feature from one of the columns, in a usual way."""
    basis = with_ones(feature[:, None])
    for column in columns:
        line = least_squares(basis, column)
        is_source = np.ptp(column) and close(basis @ line, column) and not close(column, feature)
        if is_source and any(close(line, np.array(way), 0.3) for way in scalings(column).values()):
            return line
    return None


def _in_other_units(
    script: Script, after: Aftermath, value: Value, features: Array, centre: Array, spread: Array
) -> Finding | None:
    training = after.fit.design[:, 1:]
    own = _only_for(script, after, value)
    raw, known = features * spread + centre, _numbers_in(script, after)
    if _are_among(raw, known) or np.allclose(raw / spread, 0, atol=1e-6):
        return None
    takers = [node for node in own if re.search(_STATISTICS, script.excerpt([node]).code)]
    takers.sort(key=lambda node: node is value.node)
    own_rows = features.T if len(features) == 1 else features  # one row is scaled along itself
    if takers and _is_scaled_by_itself(own_rows) and len(features) != len(training):
        said = "new rows are scaled by their own statistics, and not by those of the training rows."
        return _at(_taker_in(script, takers[0], after), said, NEW_ROWS)
    is_intercept = value.name.isidentifier() and names.is_intercept(value.name)
    is_intercept |= bool(centre.all()) and close(features[0], centre / spread)  # but for its sign
    if is_intercept and len(features) == 1 and not _is_built_on(after, value):
        said = "the intercept is not rightly converted back to the units of the data."
        return _at(value.node, said, OTHER_UNITS)
    if centre.any() and not np.allclose(spread, 1) and _are_among(features * spread, known):
        linear = [each for each in after.values if each.node in own and each.weights is not None]
        intercepts = [each.node for each in linear if not np.any(np.array(each.weights)[:, 1:])]
        divisions = [node for node in own if " / " in text(node)]
        said = "nothing allows for the shift that the features were given before the fit."
        return _at([*intercepts, *divisions, value.node][0], said, OTHER_UNITS)

    def distances(rows: Array) -> Array:
        return np.asarray(abs(rows - training.mean(axis=0)) / training.std(axis=0))

    far = _FAR_AS_TYPED if _are_among(features, known) else _FAR
    are_far = (distances(features).max(axis=1) > far).all()
    if are_far and (distances((features - centre) / spread) < far).all():
        said = "the fit was made on scaled features, but these rows are not scaled."
        scalers = [n for n in takers if re.search(r" - .* / ", text(n)) and n is not value.node]
        return _at([*scalers, value.node][0], said, OTHER_UNITS)
    return None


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
                vars(node)["filename"] = function.__code__.co_filename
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
