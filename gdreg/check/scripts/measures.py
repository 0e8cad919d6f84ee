"""Whether the costs and scores that a script works out for its fit are what it calls them."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gdreg.check.descents.snapshots import columns_in, scalars, snapshot
from gdreg.check.diagnosis.findings import Finding, Slip
from gdreg.check.diagnosis.syntax import Edit, Kind, Rank, text
from gdreg.check.forms import adjusted_r_squareds, other_r_squareds
from gdreg.check.reference import Array
from gdreg.check.scripts.fitted import Aftermath, Fit, Value, search_for
from gdreg.check.scripts.pairs import Pair, pairs, wrong_rows
from gdreg.check.scripts.running import Script, finding_at
from gdreg.check.static import idioms, names
from gdreg.check.static.flow import free_names
from gdreg.check.suspects import having, statements_of

_KINDS = (names.R2, names.ADJUSTED_R2, names.RMSE, names.MAE, names.MSE, names.ANY_COST)
_UNITS = 10.0 ** np.array([-6, -3, -2, 2, 3, 6])  # such as thousands, or per cent
_LOOSE_MENDS = r"^len\(|\.ravel\(\)$|\[:, None]$|^\(\w+\)\.sum\(|^1 - "
_SCORED = {"y", "predicted", "errors", "centre", "rows"}  # what a score may take for one another
_TRANSFORMS = r"\b(exp|expm1|log\w*|clip|maximum|rint|inverse_transform)\(|\b10(\.0)? \*\* "


class Measure(NamedTuple):
    value: Value
    kind: str
    is_right: bool
    slips: list[Slip]  # without one, a value that gdreg does not recognise proves nothing
    finding: Finding | None = None  # if its fault shows in its value, with no search


def measures(script: Script, after: Aftermath) -> Iterator[Measure]:
    fit, scored = after.fit, list(pairs(script, after))
    plausible = list(filter(_is_plausible, scored))

    @cache
    def usual(*kinds: str) -> Array:
        """The values that these measures may have, with a row for each pair."""
        return np.array([[v for k in kinds for v in _formulas(k, pair, fit)] for pair in scored])

    for value in after.values:
        kind = names.measure(value.label)
        if kind != names.R2 and (finding := _reversed(value, plausible)):
            yield Measure(value, names.R2, False, [], finding)
        may_be_a_cost = not kind and _is_made_of_squares(script, after, value)
        if may_be_a_cost and not _is_one_of(value.values, usual(*_KINDS)):
            slips = _slips(script, after, value, usual(names.MSE), only_brackets=True)
            yield Measure(value, names.ANY_COST, False, slips)
        if not kind or (value.values.size > 1 and kind == names.ANY_COST):
            continue
        allowed = usual(*_KINDS) if _is_part(after, value) else usual(kind)
        if _is_one_of(value.values, allowed):
            rows = zip(scored, usual(kind), strict=True)
            used = [pair for pair, row in rows if _is_one_of(value.values, row)]
            yield Measure(value, kind, True, [], wrong_rows(script, after, value, used))
        elif finding := _miscounted(script, after, value, kind, scored):
            yield Measure(value, kind, False, [], finding)
        elif _is_in_other_units(after, value, allowed, scored):
            continue
        elif not after.is_built_on(value) and not _is_transformed(script, after, value):
            slips = _slips(script, after, value, _plainest(kind, plausible, fit))
            yield Measure(value, kind, False, slips)


def _reversed(value: Value, plausible: list[Pair]) -> Finding | None:
    """R-squared is the one score that changes if targets and predictions change places."""
    for y, predicted, _ in plausible if value.values.size < 9 else ():
        is_telling = predicted.std() and not np.isclose(predicted.var(), y.var(), 1e-4, 0)
        unexplained = (1 - value.values) * predicted.var()
        if is_telling and np.isclose(unexplained, np.mean((predicted - y) ** 2), 1e-6, 0).any():
            said = "R-squared is worked out with the predictions in the place of the targets."
            return finding_at(value.node, said, "the arguments are in the wrong order")
    return None


def _is_plausible(pair: Pair) -> bool:
    """Whether its predictions are anything like its targets. Others match only by chance."""
    return bool(np.mean((pair.predicted - pair.y) ** 2) < 2 * pair.y.var())


def _miscounted(
    script: Script, after: Aftermath, value: Value, kind: str, scored: list[Pair]
) -> Finding | None:
    """The errors of some rows may be divided by the number of the training rows."""
    m = len(after.fit.y)
    for pair in scored if kind not in (names.R2, names.ADJUSTED_R2) else ():
        share = (len(pair.y) / m) ** (0.5 if kind == names.RMSE else 1)
        if _is_one_of(value.values / share, _formulas(kind, pair, after.fit)[:2]):
            counts = {name for name, number in scalars(after.end).items() if number == m}
            divisions = having(statements_of(script.excerpt([value.node])), " / ")
            divisions = [node for node in divisions if free_names(node) & counts]
            said = f"the errors of {len(pair.y)} rows are divided as if there were {m}."
            return finding_at([value.node, *divisions][-1], said, "the wrong count of rows")
    return None


def _is_made_of_squares(script: Script, after: Aftermath, value: Value) -> bool:
    """Whether a number whose name says nothing may be meant for a cost."""
    if value.weights is not None or value.values.size > 1 or not value.name.isidentifier():
        return False
    has_squares = re.search(idioms.SQUARE, script.excerpt([value.node]).code)
    return bool(has_squares) and not _is_part(after, value)


def _is_in_other_units(after: Aftermath, value: Value, allowed: Array, scored: list[Pair]) -> bool:
    """A total over 100 rows is 100 times the mean, but is not a mean in per cent."""
    errors = [each.predicted - each.y for each in scored]
    totals = [total for each in errors for total in (each @ each, abs(each).sum())]
    is_total = _is_one_of(value.values, totals)
    return not is_total and _is_one_of(value.values, np.outer(allowed, _units(after)))


def _units(after: Aftermath) -> Array:
    """Those in which a measure may be given. The targets may have been divided by a spread."""
    held = scalars(after.start)
    deviations = [each.std() for each in columns_in(snapshot(after.start))]
    is_named = {name: "spread" in names.meanings(name) for name in held}
    spreads = np.array(
        [
            v
            for name, v in held.items()
            if is_named[name] or (v % 1 and np.isclose(v, deviations, 0.3).any())
        ]
    )
    return np.r_[_UNITS, spreads, spreads**2]


def _plainest(kind: str, scored: list[Pair], fit: Fit) -> Array:
    """What an edit must arrive at. The other forms of R-squared are too easily met by chance."""
    count = 1 if kind in (names.R2, names.ADJUSTED_R2) else None
    return np.array([value for pair in scored for value in _formulas(kind, pair, fit)[:count]])


def _is_one_of(value: Array | None, allowed: ArrayLike) -> bool:
    if value is None or value.size != 1:
        return False
    return bool(np.isclose(allowed, value.item(), 1e-6, 0).any())


def _is_part(after: Aftermath, value: Value) -> bool:
    """Whether it goes into later arithmetic, as a total does that is still to be divided."""
    sums = (n for node in after.statements for n in ast.walk(node) if isinstance(n, ast.BinOp))
    return any(value.name in free_names(each) for each in sums if each.lineno > value.node.lineno)


def _is_transformed(script: Script, after: Aftermath, value: Value) -> bool:
    """Whether it may be a measure of predictions that are taken back from logs, or rounded."""
    lead = [node for node in script.leading_to(value.node) if node in after.statements]
    return any(re.search(_TRANSFORMS, text(node)) for node in lead)


def _formulas(kind: str, pair: Pair, fit: Fit) -> list[Any]:
    y, predicted, _ = pair
    errors, m, p = predicted - y, len(y), len(fit.theta)
    sse, sst = errors @ errors, y.var() * m
    means = [sse / m, sse / (2 * m), sse / max(m - p, 1)]
    if kind == names.R2:
        shares = [1 - sse / sst, *other_r_squareds(y, predicted).values()]
        shares.append(1 - sse / ((y - fit.y.mean()) ** 2).sum())
        return [*shares, *(100 * each for each in shares)]
    if kind == names.ADJUSTED_R2:
        return adjusted_r_squareds(1 - sse / sst, m, p - 1)
    if kind == names.RMSE:
        return [means[0] ** 0.5, means[2] ** 0.5]
    if kind == names.MAE:
        return [abs(errors).mean()]
    return means if kind == names.MSE else [*means, sse, sse / 2, means[0] ** 0.5]


def _slips(
    script: Script, after: Aftermath, value: Value, allowed: Array, only_brackets: bool = False
) -> list[Slip]:
    search = search_for(script, after, value, lambda got: _is_one_of(got, allowed))
    nodes = [node for each in search.sources for node in ast.walk(each.tree)]
    subscripts = [node for node in nodes if isinstance(node, ast.Subscript)]
    indices = {node for each in subscripts for node in ast.walk(each.slice)}

    def delay(edit: Edit) -> int | None:
        if only_brackets:
            return 0 if edit.kind == Kind.BRACKETS else None
        return 0 if _is_of_the_formula(edit) and edit.node not in indices else None

    return script.locate(search._replace(delay=delay), after.end)


def _is_of_the_formula(edit: Edit) -> bool:
    """To strike out a part, to shift a value or to bring in any variable at all would turn many a
    right measure, of another kind or of rows that gdreg has not found, into a plain one."""
    if edit.rank < Rank.LOOSE:
        return edit.rank != Rank.DETAIL
    is_usual = re.search(_LOOSE_MENDS, str(edit.changes[0][1])) and edit.kind != Kind.NO_TERM
    is_renamed = edit.renames and _SCORED & set(names.meanings(edit.renames[0]))
    return bool(is_usual or is_renamed or edit.kind == Kind.NO_DIVISION)
