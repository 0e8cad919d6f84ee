"""Loose statements that solve for the coefficients or scale the features, judged by value."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.answers import numbers
from gdreg.check.descents.snapshots import Snapshot, snapshot
from gdreg.check.descents.tracks import DataSet, data_sets
from gdreg.check.diagnosis.findings import Slip
from gdreg.check.diagnosis.locate import Search
from gdreg.check.diagnosis.syntax import Edit, Rank, root, sign, text
from gdreg.check.forms import PENALTIES, scalings
from gdreg.check.reference import Array
from gdreg.check.samples import least_squares, ridge_fit, with_ones
from gdreg.check.scripts.fitted import Fit
from gdreg.check.scripts.running import Script, Step, picked, transformed
from gdreg.check.scripts.statements import SCALING, names_changed, names_read
from gdreg.check.static import idioms, names
from gdreg.check.static.flow import free_names
from gdreg.check.student import Namespace

_AVERAGES = r"mean\(|sum\(|average\(|\+= "
_SPREADS = r"std\(|var\(|max\(|ptp\(|stdev\(|sqrt\(|\*\* 0\.5"


class Formula(NamedTuple):
    step: Step
    noun: str  # empty if it is a function that does the work, and has the verdict
    words: str  # what it is; empty if it is not right
    slips: list[Slip]
    fit: Fit | None = None


def closed_forms(script: Script) -> Iterator[Formula]:
    """Each statement that completes a least-squares answer, or that seems meant to."""
    settled: list[Any] = []
    for step in script.steps:
        is_other_print = hasattr(step.node, "label") and not _is_printed_as_one(step.node)
        is_plain = isinstance(step.node, ast.Assign) and not is_other_print
        if not is_plain or step in script.descents or _follows_failure(script, step):
            continue
        lead = script.leading_to(step.node)
        if any(each.node in lead for each in script.descents) or set(lead) & set(settled):
            continue
        piece = script.excerpt(lead)
        if not re.search(f"{idioms.SOLVING}|{_AVERAGES}|\\.T\\b", piece.code):
            continue
        answers = list(_answers(script, step, lead))
        if fit := _solved(script, step, answers, step.variables):
            settled.append(step.node)
            loose = text(piece.sources[0].tree)
            is_loose = len(piece.family) == 1 or _seems_a_closed_form(step.node, loose)
            noun = "closed form" if is_loose else ""
            yield Formula(step, noun, "least squares in closed form", [], fit)
        elif _seems_a_closed_form(step.node, piece.code) and not _has_other_job(script, step):
            settled.append(step.node)
            # A line through two points can be arrived at by chance.
            telling = [each for each in answers if len(each[0]) > len(each[0].T)]
            solves = partial(_solved, script, step, telling)
            yield Formula(step, "closed form", "", _slips(script, step, solves))


def _follows_failure(script: Script, step: Step) -> bool:
    earlier = script.steps[: script.steps.index(step)]
    return isinstance(step.error, NameError | OSError) and any(each.error for each in earlier)


def _has_other_job(script: Script, step: Step) -> bool:
    """It may be a rough line for a descent to start from, or solve equations that come from no
    data."""
    code = script.excerpt(script.leading_to(step.node)).code
    is_a_start = step.node in script.leading_to(*(each.node for each in script.descents))
    is_rough = not re.search(rf"{idioms.SOLVING}|\.T\b", code)
    forms_equations = re.search(rf"{_AVERAGES}|\.T\b|transpose|lstsq|pinv|ones", code)
    return not step.error and ((is_a_start and is_rough) or not forms_equations)


def _is_printed_as_one(node: Any) -> bool:
    is_named = re.search("normal|closed", getattr(node, "label", "").lower())
    return bool(is_named and re.search(rf"{idioms.SOLVING}|\.T\b.*\b[yY]", text(node.value)))


def _seems_a_closed_form(node: Any, code: str) -> bool:
    if _is_printed_as_one(node):
        return True
    name, value = root(node.targets[0]), node.value
    if sign(value) in ("-", "+") and sign(value.right) == "*":  # as the intercept of a line is
        means = re.findall("mean|bar|avg|sum", text(value))
        return " / " in code and len(means) > ("b" not in names.meanings(name))
    is_named = {"theta", "w"} & set(names.meanings(name)) and not names.surely(name, "predicted")
    return bool(is_named and re.search(rf"{idioms.SOLVING}|\.T\b.*\b[yY]\w*\)?$", text(value)))


def _answers(script: Script, step: Step, lead: list[Any]) -> Iterator[tuple[Array, Array, Array]]:
    """The design, the targets and the answer, for all the data that the statement draws on."""
    read = {name for node in lead for name in names_read(node, script.namespace)}
    earlier = script.steps[: script.steps.index(step)][-1:]
    values = {k: v for each in earlier for k, v in each.variables.items() if k in read}
    values |= dict([*picked(lead, values), *transformed(lead, values)])
    variables = snapshot(values, script.excerpt(lead).labels)
    strengths = [
        v.item() for k, v in variables.items() if v.size == 1 and "penalty" in names.meanings(k)
    ]
    strengths += idioms.fixed_penalties(script.excerpt(lead).code)
    code = text(step.node)
    likeliest = sorted(
        data_sets(variables), key=lambda each: not all(n in code for n in each.names)
    )
    for data in likeliest[:30]:
        is_ones = (data.columns == 1).all(axis=0)
        design = with_ones(data.columns[:, ~is_ones])
        (m, p), y = design.shape, data.y
        if m < p or not np.isfinite(design).all() or not np.isfinite(y).all():
            continue
        yield design, y, least_squares(design, y)
        for ridge, strength in product(PENALTIES, strengths):
            if 0 < strength < np.inf:
                yield design, y, ridge_fit(design, y, ridge.diagonal(strength, m, p))
        for weights in _weights(variables, data):
            roots = np.sqrt(weights)
            yield design, y, least_squares(design * roots[:, None], y * roots)
        if not is_ones.any() and p > 2:
            yield data.columns, y, least_squares(data.columns, y)


def _weights(variables: Snapshot, data: DataSet) -> Iterator[Array]:
    """Those that the rows may be given, as a vector or on the diagonal of a matrix."""
    m = len(data.y)
    for name, values in variables.items():
        weights = np.diag(values) if values.shape == (m, m) else values.ravel()
        is_named = "w" in names.meanings(name) and name not in data.names
        if is_named and weights.size == m and np.isfinite(weights).all() and weights.min() >= 0:
            yield weights


def _solved(script: Script, step: Step, answers: list[Any], left: Namespace) -> Fit | None:
    """The statement must set a part of an answer, and the rest must be in other variables."""
    changed = names_changed(step.node, script.namespace)
    held = snapshot(left, largest=200)
    new = [values.ravel() for name, values in held.items() if name.partition(".")[0] in changed]
    everything = np.concatenate([np.zeros(0), *(values.ravel() for values in held.values())])
    for design, y, theta in answers:
        matches = np.isclose(everything[:, None], theta, 1e-6, 1e-9)
        parts = (each for each in new if 0 < len(each) <= len(theta))
        is_new = any(np.isclose(each[:, None], theta, 1e-6, 1e-9).any(1).all() for each in parts)
        has_slopes = abs(theta[1:]).min(initial=1) > 1e-6 * abs(y).max() / abs(design).max()
        if is_new and has_slopes and matches.any(axis=0).all():
            return Fit(step, design, y, everything[matches.argmax(axis=0)])
    return None


def loose_scalings(script: Script) -> Iterator[Formula]:
    """Each statement of the form (A - B) / C, where C comes from the spread of some data."""
    for before, step in zip(script.steps, script.steps[1:], strict=False):
        node = step.node
        if not isinstance(node, ast.Assign) or not isinstance(node.targets[0], ast.Name):
            continue
        formula, source = _formula_and_source(node.value)
        data = numbers(before.variables.get(source))
        if data is None or hasattr(node, "label") or not _divides_by_spread(script, node):
            continue
        if data.size < 3 or not np.isfinite(data).all() or not np.ptp(data, axis=0).all():
            continue
        scaling = partial(_scaling, node.targets[0].id, data, _held(script, step))
        if words := scaling(step.variables, slack=0.3 if sign(formula) == "/" else 0):
            yield Formula(step, "scaling", words, [])
        else:
            yield Formula(step, "scaling", "", _slips(script, step, scaling))


def _held(script: Script, step: Step) -> Snapshot:
    """Every value that a variable has had up to then, since the training rows may be replaced."""
    earlier = script.steps[: script.steps.index(step)]
    return snapshot(
        {str(id(value)): value for each in earlier for value in each.variables.values()}
    )


def _formula_and_source(value: Any) -> tuple[Any, str]:
    """What may be a scaling, and the variable that it scales: whole, or an entry at a time."""
    is_by_entry = isinstance(value, ast.ListComp) and len(value.generators) == 1
    formula = value.elt if is_by_entry else value
    found = re.match(SCALING, text(formula))
    if found and is_by_entry:
        (loop,) = value.generators
        return formula, text(loop.iter) if text(loop.target) == found[1] and not loop.ifs else ""
    return formula, found[1] if found else ""


def _divides_by_spread(script: Script, node: Any) -> bool:
    divisors = [
        n.right for n in ast.walk(node) if sign(n) in ("/", "//") and isinstance(n, ast.BinOp)
    ]
    read = {name for each in divisors for name in free_names(each)}
    earlier = script.leading_to(node)[:-1]
    setters = [each for each in earlier if names_changed(each, script.namespace) & read]
    return any(re.search(_SPREADS, text(each)) for each in [*divisors, *setters])


def _scaling(name: str, data: Array, others: Snapshot, left: Namespace, slack: float = 1e-4) -> str:
    """How a variable is scaled from `data`, by the statistics of any array of its width. Its own
    statistics need only be within the `slack`, as are those of most of its rows."""
    got = numbers(left.get(name))
    if got is None or got.shape != data.shape:
        return ""
    arrays = [each for each in others.values() if each.ndim and len(each) > 1]
    shapes = data.shape[1:], data.shape  # of a row: `data` may be many rows, or only one
    sources = [data, *(each for each in arrays if each.shape[1:] in shapes)]
    for source, tolerance in [*((each, 1e-4) for each in sources), (data, slack)]:
        for words, (centre, spread) in scalings(source).items():
            expected = (data - centre) / spread
            is_near = abs(got - expected).max(axis=0) <= tolerance * np.ptp(expected, axis=0)
            if words != "centring" and is_near.all():
                return words
    return ""


def _slips(script: Script, step: Step, is_right: Callable[[Namespace], object]) -> list[Slip]:
    piece = script.excerpt(script.leading_to(step.node))

    def is_mended(edit: Edit) -> bool:
        left, error = script.run(piece, lines=50_000)
        return not error and bool(is_right(left))

    ranks = [rank for rank in Rank if rank < Rank.ADDITION]
    search = Search(piece.sources[:1], [is_mended], ranks=ranks, delay=_unless_struck_out)
    return script.locate(search, step.variables)


def _unless_struck_out(edit: Edit) -> int | None:
    return None if edit.strikes_out and isinstance(edit.node, ast.stmt) else 0
