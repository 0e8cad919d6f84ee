"""The statements that run when a file is run as a script, and which of them another one needs."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from itertools import count, takewhile
from typing import Any

from gdreg.check.diagnosis.syntax import MADE_UP, is_number, root, sites, text
from gdreg.check.static import idioms
from gdreg.check.static.effects import drop_effects
from gdreg.check.static.filling import one_entry_records
from gdreg.check.static.flow import free_names, is_update, names_set, replaced_by
from gdreg.check.static.prints import PRINTED, assignment, is_print, printed
from gdreg.check.student import Namespace, family, globals_read, instructions, is_students

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
SCALING = r"\(?([\w.]+) [-+] .+ //? "  # the form of one; the group is what it scales
_FITS = rf"{idioms.SOLVING}|(?s:\b(for|while) .* -=? .* \* )"
_LATE_ENTRY = r"\[[-\d, ]*\b([5-9]|\d\d+)[],]"  # of a history, which a run cut short has not
_DOES_MORE = rf"\b(for|while|break|continue)\b|(fit|train)\w*\(|{idioms.SOLVING}"  # than report
_MOST_UNROLLED = 4
_MOST_NUMBERS = 5  # in a statement that is a formula, and not data


def flattened(nodes: Sequence[tuple[str, Any]]) -> list[Any]:
    """The top level, with the body of `if __name__ == ...`. Each node knows its file or cell."""
    found: list[Any] = []
    for filename, node in nodes:
        for each in ast.walk(node):
            vars(each)["filename"] = filename
        is_main = isinstance(node, ast.If) and "__name__" in text(node.test)
        found += node.body if is_main else [node]
    return found


def script_of(block: Sequence[Any], mains: Collection[str]) -> list[Any]:
    """Copies of the statements that do the file's work. Each of the functions in `mains` takes no
    data, so its body stands in place of its call, or at the end if it is never called."""
    functions = {n.name: n for n in block if isinstance(n, ast.FunctionDef) and n.name in mains}
    called = {name for node in block for name in free_names(node)}
    found = []
    for node in block:
        name = text(node).removesuffix("()")
        is_lambda = isinstance(getattr(node, "value", None), ast.Lambda)
        if isinstance(node, ast.Expr) and name in functions:
            found += _body(functions[name])
        elif isinstance(node, ast.Try) and "linalg" in text(node.body[-1]):
            found += node.body
        elif not isinstance(node, _DEFINITIONS) and not is_lambda:
            found.append(node)
    found += [node for name in functions if name not in called for node in _body(functions[name])]
    script = ast.Module(deepcopy(found), [])
    drop_effects(script)
    fitters = {
        n.name for n in block if isinstance(n, ast.FunctionDef) and re.search(_FITS, text(n))
    }
    numbers = count(1)
    script.body = [each for node in script.body for each in _unrolled(node, fitters)]
    _rewrite(script.body, numbers)
    script.body = [each for node in script.body for each in _hoisted(node, fitters, numbers)]
    statements = [node for node in script.body if not isinstance(node, ast.Pass)]
    for i, node in enumerate(statements):
        if isinstance(node, ast.For | ast.While):  # which is also run without what follows it
            vars(node)["updates_after"] = list(takewhile(is_update, statements[i + 1 :]))
            short = set(one_entry_records(script, node.lineno))
            fillers = (each for each in statements[i + 1 :] if names_changed(each, {}) & short)
            vars(node)["records_after"] = list(fillers)
    return statements


def _body(function: Any) -> list[Any]:
    """Its statements, after some that give its parameters their defaults."""
    pairs = zip(function.args.args[::-1], function.args.defaults[::-1], strict=False)
    return [*(assignment(a.arg, value) for a, value in pairs), *function.body]


def _unrolled(node: Any, fitters: Collection[str]) -> list[Any]:
    """A loop that reports on each of a few models or sets of rows, as loose statements."""
    items = getattr(node.iter, "elts", []) if isinstance(node, ast.For) and not node.orelse else []
    are_rows = all(isinstance(each, ast.List) for each in items)
    if not 0 < len(items) <= _MOST_UNROLLED or not (are_rows or all(map(free_names, items))):
        return [node]
    body = "\n".join(map(text, node.body))
    if re.search(_DOES_MORE, body) or free_names(node) & set(fitters):
        return [node]
    found = []
    for item in items:
        start = assignment("", item)
        start.targets = [deepcopy(node.target)]
        found += [start, *deepcopy(node.body)]
    return found


def _rewrite(block: list[Any], numbers: Iterator[int], is_in_loop: bool = False) -> None:
    """Make what is printed into variables, each with its `label`, so that it can be looked at.
    Statements of data are marked, so that no edit is tried on them."""
    new = []
    for node in block:
        if is_print(node):
            for label, value in printed(node):
                if is_in_loop and re.search(_LATE_ENTRY, text(value)):
                    continue
                new.append(assignment(f"{PRINTED}{next(numbers)}", value))
                new[-1].label = label
        elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name) and node.value:
            new.append(assignment(node.target.id, node.value))
        elif isinstance(node, ast.Return):
            new += [assignment(f"{PRINTED}{next(numbers)}", node.value)] if node.value else []
        elif not isinstance(node, ast.Global):
            new += [*_taken_out(node, numbers), node]
            if isinstance(node, ast.Assign):
                vars(node)["is_fixed"] = _is_data(node)
            elif isinstance(node, ast.For | ast.With) and "range(" not in text(node).split("\n")[0]:
                _rewrite(node.body, numbers, isinstance(node, ast.For))
    block[:] = new or [ast.Pass(lineno=1, col_offset=0)]


def _taken_out(node: Any, numbers: Iterator[int]) -> Iterator[Any]:
    """Give a statement of its own to a scaling in `(...).values` or in `np.c_[ones, ...]`."""
    if not isinstance(node, ast.Assign) or re.search(r"\b(for|lambda|if)\b", text(node)):
        return
    if not re.search(SCALING, text(node)):
        return
    for each in ast.walk(node):
        text(each)  # so that messages quote it as it was written
    for part, (holder, key), parent, _ in list(sites(node.value)):
        is_inside = isinstance(parent, ast.Attribute | ast.Tuple | ast.List)
        if is_inside and isinstance(part, ast.BinOp) and re.match(SCALING, text(part)):
            name = f"{MADE_UP}scaled{next(numbers)}"
            holder[key] = ast.copy_location(ast.Name(name, ast.Load()), part)
            vars(holder[key]).update(is_fixed=True, source=f"({text(part)})")
            yield assignment(name, part)


def _hoisted(node: Any, fitters: Collection[str], numbers: Iterator[int]) -> Iterator[Any]:
    """Give a statement of its own to a fit inside another call, as in `convert(*fit(x, y))`."""
    is_plain = isinstance(node, ast.Assign) and not re.search(r"\b(for|lambda|if)\b", text(node))
    for part, (holder, key), _, _ in list(sites(node.value))[::-1] if is_plain else ():
        if isinstance(part, ast.Call) and text(part.func) in fitters:
            name = f"{MADE_UP}fit{next(numbers)}"
            holder[key] = ast.copy_location(ast.Name(name, ast.Load()), part)
            for each in ast.walk(node):
                vars(each).pop("source", None)
            yield assignment(name, part)
    yield node


def _is_data(node: Any) -> bool:
    parts = list(ast.walk(node))
    has_list = any(isinstance(each, ast.List | ast.Tuple) and len(each.elts) > 3 for each in parts)
    return has_list and sum(map(is_number, parts)) > _MOST_NUMBERS


def names_read(node: Any, namespace: Namespace) -> set[str]:
    """The names that a statement reads, itself or through the student's functions."""
    helpers = _helpers(node, namespace)
    return free_names(node) | {name for each in helpers for name in globals_read(each.__code__)}


def names_changed(node: Any, namespace: Namespace) -> set[str]:
    """The variables that a statement sets, or may change by a call such as `shuffle(rows)`."""
    found = names_set(node) | {n.name for n in ast.walk(node) if isinstance(n, ast.FunctionDef)}
    for call in (n for n in ast.walk(node) if isinstance(n, ast.Call)):
        is_for_effect = any(isinstance(n, ast.Expr) and n.value is call for n in ast.walk(node))
        if is_for_effect or re.search(r"\.((fit|train)\w*|pop)$", text(call.func)):
            found.add(root(call.func) if isinstance(call.func, ast.Attribute) else "")
        if is_for_effect and not text(call.func).endswith(("print", "append")):
            found |= set(map(root, call.args))
    if isinstance(node, ast.Expr):  # a function may change a global in place
        read = {name for each in _helpers(node, namespace) for name in globals_read(each.__code__)}
        found |= {name for name in read if isinstance(namespace.get(name), dict | list)}
    steps = (step for each in _helpers(node, namespace) for step in instructions(each.__code__))
    found |= {step.argval for step in steps if step.opname == "STORE_GLOBAL"}
    return {name for name in found if name and not isinstance(namespace.get(name), type(ast))}


def _helpers(node: Any, namespace: Namespace) -> list[Any]:
    theirs = [namespace[name] for name in free_names(node) if is_students(namespace.get(name))]
    return [member for each in theirs for member in family(each)]


def needed(earlier: Sequence[Any], node: Any, namespace: Namespace) -> list[Any]:
    """Those of the earlier statements that give `node` its values, and then `node` itself."""
    chosen, wanted = [node], names_read(node, namespace)
    for each in earlier[::-1]:
        if names_changed(each, namespace) & wanted or ".seed(" in text(each):
            chosen.append(each)
            if isinstance(each, ast.Assign):
                wanted -= replaced_by(each)
            wanted |= names_read(each, namespace)
    return chosen[::-1]
