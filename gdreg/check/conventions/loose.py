"""Regression code outside any function, made into pieces that can be called."""

import ast
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial
from itertools import takewhile
from numbers import Real
from types import FunctionType
from typing import Any

import numpy as np

from gdreg.check.answers import dimensions
from gdreg.check.conventions import names
from gdreg.check.conventions.library import Library
from gdreg.check.conventions.pieces import REQUIRED, Parameter, Piece
from gdreg.check.conventions.slicing import (
    execute,
    free_names,
    names_changed,
    names_read,
    names_set,
    needed,
)
from gdreg.check.conventions.steps import counts_steps
from gdreg.check.diagnosis.source import wrapped
from gdreg.check.diagnosis.syntax import is_number, sign, text
from gdreg.check.student import Namespace, family, is_students


def loose_loops(
    block: Sequence[Any], namespace: Namespace, library: Library, before: Sequence[Any] = ()
) -> Iterator[Piece]:
    """A piece for each loop that looks like a descent, in a block or in a sweep inside it."""
    for i, node in enumerate(block):
        earlier = [*before, *block[:i]]
        whole = [node, *takewhile(partial(_finishes, node), block[i + 1 :])]
        if counts_steps(node) and _is_descent(ast.Module(whole, []), earlier, namespace, library):
            yield _as_piece("loop", whole, earlier, namespace, library)
        elif kind := _formula_kind(node):
            piece = _as_piece(kind, [node], earlier, namespace, library)
            if len(piece.parameters) == (1 if kind == "scaling" else 2) and not piece.step_loops:
                yield piece
        elif isinstance(node, ast.For):
            first: Any = ast.parse(f"{text(node.target)} = next(iter({text(node.iter)}))").body[0]
            yield from loose_loops(node.body, namespace, library, [*earlier, first])
        elif isinstance(node, ast.If | ast.With | ast.Try):
            yield from loose_loops(node.body, namespace, library, earlier)


def _finishes(loop: Any, later: Any) -> bool:
    """Whether a statement after a loop is an update that may have slipped out of it."""
    if not isinstance(later, ast.Assign | ast.AugAssign) or " * " not in text(later):
        return False
    is_update = isinstance(later, ast.AugAssign) or bool(names_set(later) & names_read(later, {}))
    is_from_loop = bool(names_read(later, {}) & names_set(loop) - names_set(later))
    has_rate = any("rate" in names.meanings(name) for name in names_read(later, {}))
    return is_update and is_from_loop and has_rate and names_set(later) <= names_read(loop, {})


def _formula_kind(node: Any) -> str:
    """Whether a loose statement seems to end a closed form, or to scale the features."""
    if not isinstance(node, ast.Assign) or not isinstance(node.targets[0], ast.Name):
        return ""
    name, value = node.targets[0].id, node.value
    if "theta" in names.meanings(name) and re.search(
        r"inv\(|solve\(|lstsq\(|\.I\b|\.T\b.*\b[yY]\w*\)?$", text(value)
    ):
        return "closed form"
    if (
        "b" in names.meanings(name)
        and sign(value) == "-"
        and re.search("mean|bar|avg", text(value))
    ):
        return "closed form" if sign(value.right) == "*" else ""  # type: ignore[attr-defined]
    spread = r"\(?[\w.]+ - .*(mean|mu|avg|min).* / .*(std|sd|sigma|max|range|ptp|var)"
    return "scaling" if re.match(spread, text(value)) else ""


def _is_descent(whole: Any, earlier: Sequence[Any], namespace: Namespace, library: Library) -> bool:
    """Whether it carries coefficients from pass to pass, and is not a series of whole descents."""
    loop, reads = whole.body[0], names_read(whole, namespace)
    helpers = [
        m for name in reads if is_students(namespace.get(name)) for m in family(namespace[name])
    ]
    trees = [source.tree for source in library.sources(helpers)]
    if any(getattr(node, "counts_steps", False) for tree in trees for node in ast.walk(tree)):
        return False
    set_before = {name for node in earlier for name in names_set(node)}
    restarted = {
        name
        for node in loop.body
        if isinstance(node, ast.Assign) and any(counts_steps(each) for each in loop.body)
        for name in names_set(node)
    }
    carried = (names_set(whole) & set_before) - restarted
    has_rate = any("rate" in names.meanings(name) for name in reads) or "0.0" in text(loop)
    if any({"theta", "w", "b"} & set(names.meanings(name)) for name in carried):
        has_targets = any(names.surely(name, "y") for name in reads)
        return has_rate or "grad" in text(loop) or (has_targets and _has_bare_rate(loop))
    return bool(carried) and any(names.surely(name, "rate") for name in reads) and "-" in text(loop)


def _has_bare_rate(loop: Any) -> bool:
    """Whether it moves a coefficient by a fraction of something, as in `w -= 0.1 * slope`."""
    fraction = r"\b(0\.\d+|\de-\d+) \*|\* (0\.\d+|\de-\d+)"
    for node in ast.walk(loop):
        if isinstance(node, ast.Assign | ast.AugAssign) and re.search(fraction, text(node)):
            moved = names_set(node) & free_names(node)
            if any({"theta", "w", "b"} & set(names.meanings(name)) for name in moved):
                return True
    return False


def _as_piece(
    kind: str, main: list[Any], earlier: Sequence[Any], namespace: Namespace, library: Library
) -> Piece:
    """Some statements and what sets them up, as a function whose data and results are globals."""
    loop = main[0]
    reads = names_read(ast.Module(main, []), namespace)
    values = execute(needed(earlier, reads, namespace), namespace)
    if kind == "loop":
        inputs = _inputs(loop, earlier, reads, values, namespace)
    elif kind == "scaling":
        inputs = re.findall(r"\w+", text(loop.value))[:1]
    else:
        inputs = _nearest_data(reads, earlier, namespace)
    setup = needed(earlier, reads, namespace, known=inputs)
    body = deepcopy([*setup, *main])
    written = sorted({name for node in body for name in names_set(node)} - {""})
    tree: Any = ast.parse(f"def loop():\n global {', '.join(written)}").body[0]
    tree.body[0].is_fixed = True
    tree.body += body
    filename = getattr(loop, "filename", "<file>")
    module = compile("def loop(): pass", filename, "exec")
    function = FunctionType(module.co_consts[0], namespace)
    library.add(function, wrapped(function, tree))
    members = family(function)
    needs = {name for node in setup for name in names_read(node, namespace)} - {*inputs, *written}
    fixed = {name: values[name] for name in needs if name in values and not callable(values[name])}
    m = max(
        (len(values[name]) for name in inputs if getattr(values.get(name), "__len__", None)),
        default=None,
    )
    literals = [vars(n)["value"] for node in body for n in ast.walk(node) if is_number(n)]
    is_tied = m in literals or any(_is_column(value, m) for value in fixed.values())
    cell = f"{filename[1:-1]}, " if filename.startswith("<cell ") else ""
    set_up = {name for node in setup for name in names_set(node)}
    # Coefficients that are overwritten, and never read, are not set up, but are results still.
    results = {name for name in written if name in set_up or names.surely(name, "theta", "w", "b")}
    carried = results & set().union(*(names_changed(node, namespace) for node in main))
    if kind != "loop":
        slopes = {name for name in set_up & reads if "w" in names.meanings(name)}
        carried = names_set(loop) | (slopes if sign(loop.value) == "-" else set())
    return Piece(
        f"the {kind} at {cell}line {loop.lineno}",
        function,
        [Parameter(name, "global") for name in inputs if kind != "scaling" or not is_tied],
        members,
        library.sources(members),
        outputs=sorted(carried),
        fixed=dict.fromkeys(set(written) - carried) | fixed,
        rows=m if is_tied else None,
        seen={name: values[name] for name in inputs if name in values},
        loose=kind,
    )


def _nearest_data(reads: set[str], earlier: Sequence[Any], namespace: Namespace) -> list[str]:
    """The last variables named as features and targets from which a formula is worked out."""
    found: list[str] = []
    for node in [None, *earlier[::-1]]:
        if node and names_set(node) & reads - set(found):
            reads = reads | names_read(node, namespace)
        for meaning in ("X", "y"):
            named = sorted(
                name for name in reads if names.surely(name, meaning) and "(" not in name
            )
            plain = [name for name in named if not {"mean", "bar", "t"} & set(names.words(name))]
            if not any(names.surely(name, meaning) for name in found):
                found += plain[:1]
    return found


def _is_column(value: Any, m: int | None) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str) and np.shape(value)[:1] == (m,)


def _inputs(
    loop: Any, earlier: Sequence[Any], reads: set[str], values: Namespace, namespace: Namespace
) -> list[str]:
    """The variables that hold the data, and the number of its rows."""
    set_before = {name for node in earlier for name in names_set(node)} | set(values)
    changed = names_changed(loop, namespace)
    found, rows = [], None
    for name in sorted(reads & set_before):
        is_named = names.surely(name, "X", "X2", "y", "table") or name == "data"
        if name in changed and not is_named:
            continue
        value = values.get(name, REQUIRED)
        if value is REQUIRED and is_named:  # the file that it comes from is not there
            found.append(name)
        elif hasattr(value, "columns") or dimensions(value) in (1, 2):
            is_table = len(value) > 2 or np.shape(value)[-1] > 2
            if is_named or is_table:
                found.append(name)
                rows = max(np.shape(value))
    bound = free_names(getattr(loop, "iter", None) or loop.test)
    for name in sorted((reads & set_before) - changed - bound):
        value = values.get(name, rows)
        if "rows" in names.meanings(name) and isinstance(value, Real | None) and value == rows:
            found.append(name)
    return found
