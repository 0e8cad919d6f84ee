"""What a script does with its coefficients, found by running it on with other values for them."""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.answers import close, numbers
from gdreg.check.diagnosis.locate import Search
from gdreg.check.diagnosis.syntax import Edit, sign, text
from gdreg.check.reference import Array
from gdreg.check.samples import least_squares
from gdreg.check.scripts.running import Script, Step, copied
from gdreg.check.scripts.statements import names_changed, names_read, needed
from gdreg.check.scripts.units import Units, units_of
from gdreg.check.static import names
from gdreg.check.static.flow import free_names
from gdreg.check.student import Namespace, is_students

_MOST_COEFFICIENTS = 15


class Fit(NamedTuple):
    """Coefficients that a statement has rightly arrived at, the intercept first, and their data."""

    step: Step
    design: Array
    y: Array
    theta: Array
    variables: tuple[str, ...] = ()  # that held them in the loop

    @property
    def has_intercept(self) -> bool:
        return bool((self.design[:, 0] == 1).all())

    @property
    def features(self) -> Array:
        return self.design[:, 1:] if self.has_intercept else self.design


class Value(NamedTuple):
    """A variable that a later statement sets, and that depends on the coefficients."""

    node: Any
    name: str
    values: Array  # flat
    weights: Array | None  # if it is linear in them: a row for each entry, a column for each

    @property
    def label(self) -> str:
        """Its name, or the text that it is printed with."""
        return str(getattr(self.node, "label", self.name)) if self.name.isidentifier() else ""


class Aftermath(NamedTuple):
    fit: Fit  # with the coefficients that the rest was run with
    start: Namespace  # the script's variables at that point
    statements: list[Any]
    end: Namespace
    values: list[Value]
    units: Units

    def is_built_on(self, value: Value) -> bool:
        """Whether a later statement sets the same variable from this value."""
        later = (each for each in self.values if each.node.lineno > value.node.lineno)
        return any(
            each.name == value.name and value.name in free_names(each.node) for each in later
        )

    def is_unfinished(self, value: Value) -> bool:
        """Whether it is the start of a longer sum, whose other terms have coefficients in them."""
        if value.name.isidentifier() or value.weights is None:
            return False
        beside = (each for each in self.values if each.node is value.node)
        sums = (v for v in beside if v.name.isidentifier() or v.name.startswith(value.name))
        return any(
            close(each.weights[:, 0], value.weights[:, 0])
            and not close(each.weights, value.weights)
            for each in sums
            if each.weights is not None
        )


def aftermath(script: Script, fit: Fit) -> Aftermath | None:
    """None if nothing follows, or the coefficients are not all among the script's variables."""
    p = len(fit.theta)
    if p > _MOST_COEFFICIENTS or len(set(fit.theta)) < p or not np.isfinite(fit.theta).all():
        return None
    # Near the answer but not at it, where several wrong formulas give the right number; and within
    # the noise, so that the errors still have both signs.
    best = least_squares(fit.design, fit.y)
    noise = np.clip((fit.design @ best - fit.y).std(), 0.01 * fit.y.std(), fit.y.std())
    steps = 0.1 * noise / abs(fit.design).mean(axis=0) * np.linspace(1, 2, p)
    thetas = [best + steps, *(best + steps + np.diag(steps)), best + 4 * steps]
    later = script.steps[script.steps.index(fit.step) + 1 :]
    read = {name for step in later for name in names_read(step.node, script.namespace)}
    starts = []
    for theta in thetas:
        found: set[int] = set()
        variables = fit.step.variables.items()
        starts.append({name: _moved(value, fit.theta, theta, found) for name, value in variables})
        if len(found) < p or not read:
            return None
    runs = [dict(_continued(script, later, _copied(start, read))) for start in starts]
    values = list(_values(runs, steps))
    statements = [step.node for step in later if step not in script.descents and not step.error]
    if not statements:
        return None
    end = starts[0] | {name: value for (_, name), value in runs[0].items() if name.isidentifier()}
    units = units_of(script, fit.step, fit.features, fit.y)
    return Aftermath(fit._replace(theta=thetas[0]), starts[0], statements, end, values, units)


def _copied(variables: Namespace, read: set[str]) -> Namespace:
    return {name: copied(value) if name in read else value for name, value in variables.items()}


def _moved(value: Any, old: Array, new: Array, found: set[int], depth: int = 3) -> Any:
    """The value with new coefficients in place of any old ones, whose numbers go into `found`."""
    is_array = isinstance(value, np.ndarray) or type(value).__name__ == "Series"
    is_array = is_array and value.dtype.kind == "f"
    if isinstance(value, float | np.floating) or (is_array and 0 < value.size <= len(old)):
        matches = np.isclose(np.asarray(value).reshape(-1, 1), old, 1e-9, 0)
        if not matches.any(axis=1).all():
            return value
        found.update(matches.argmax(axis=1).tolist())
        return value * 0 + new[matches.argmax(axis=1)].reshape(np.shape(value))
    if not depth:
        return value
    if type(value) in (list, tuple) and len(value) <= len(old) + 2:
        return type(value)(_moved(each, old, new, found, depth - 1) for each in value)
    if type(value) is dict:
        return {key: _moved(each, old, new, found, depth - 1) for key, each in value.items()}
    if not isinstance(value, type) and is_students(type(value)) and hasattr(value, "__dict__"):
        value = deepcopy(value)
        vars(value).update(_moved(vars(value), old, new, found, depth))
    return value


def _continued(
    script: Script, later: list[Step], variables: Namespace
) -> Iterator[tuple[tuple[Any, str], Any]]:
    """Each variable that a later statement sets. What another descent sets is dropped."""
    for step in later:
        changed, error = names_changed(step.node, script.namespace), None
        is_skipped = step in script.descents or step.error
        if not is_skipped:
            yield from _products(script, step.node, variables)
            variables, error = script.run(script.excerpt([step.node]), variables)
        if is_skipped or error:
            variables = {name: value for name, value in variables.items() if name not in changed}
        for name in sorted(changed & set(variables)):
            value = variables[name]
            yield (step.node, name), value.copy() if isinstance(value, np.ndarray | list) else value


def _products(
    script: Script, node: Any, variables: Namespace
) -> Iterator[tuple[tuple[Any, str], Any]]:
    """Predictions that are made in passing, inside a longer formula."""
    parts = list(ast.walk(node.value))[1:] if isinstance(node, ast.Assign) else []
    for part in parts:
        is_call = isinstance(part, ast.Call) and re.search(r"(dot|predict\w*)$", text(part.func))
        if is_call or (isinstance(part, ast.BinOp) and sign(part) in ("@", "+", "-")):
            with suppress(Exception):
                yield (node, text(part)), eval(text(part), script.namespace | variables)


def _values(runs: list[dict[tuple[Any, str], Any]], steps: Array) -> Iterator[Value]:
    """The first run is the base. Then each coefficient is moved by its step, and then all by 3."""
    for node, name in runs[0]:
        found: Any = [_flat(run.get((node, name))) for run in runs]
        if any(each is None or each.size != found[0].size or not each.size for each in found):
            continue
        base, *moved, far = found
        changes = np.column_stack(moved) - base[:, None]
        size = abs(base).max()
        if np.isfinite(changes).all() and abs(changes).max() > 1e-9 * size:
            is_linear = np.allclose(far - base, 3 * changes.sum(axis=1), 1e-5, 1e-9 * size)
            changes[abs(changes) < 1e-11 * size] = 0
            yield Value(node, name, base, changes / steps if is_linear else None)


def _flat(value: Any) -> Array | None:
    """Its numbers in a row, even if they are in parts, such as an intercept and the slopes."""
    parts = [numbers(value)]
    if parts[0] is None and isinstance(value, tuple) and value:
        parts = list(map(numbers, value))
    if any(each is None for each in parts):
        return None
    return np.concatenate([np.ravel(each) for each in parts if each is not None])


def search_for(
    script: Script, after: Aftermath, value: Value, is_right: Callable[[Array | None], bool]
) -> Search:
    """Edits of the code that works out a value from the coefficients, but not of the fit's."""
    earlier = after.statements[: after.statements.index(value.node)]
    piece = script.excerpt(needed(earlier, value.node, script.namespace))
    read = names_read(piece.sources[0].tree, script.namespace)

    def is_mended(edit: Edit) -> bool:
        left, error = script.run(piece, _copied(after.start, read), lines=50_000)
        return not error and is_right(_flat(left.get(value.name)))

    meanings = {name: "y" for name in sorted(read) if names.surely(name, "y")}
    meanings |= {name: "other" for name in read & set(after.start) if name not in meanings}
    for_fit = script.excerpt(script.leading_to(after.fit.step.node)).family
    sources = [each for each in piece.sources if each.may_edit and each.function not in for_fit]
    return Search(sources[::-1], [is_mended], meanings=meanings)
