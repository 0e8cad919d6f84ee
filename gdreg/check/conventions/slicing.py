"""What a file's top-level statements read and write, and running again only those that matter."""

import ast
from collections.abc import Sequence
from functools import partial
from typing import Any

from gdreg.check.conventions.steps import SETTING
from gdreg.check.diagnosis.source import ENOUGH
from gdreg.check.diagnosis.syntax import assigned, root, text
from gdreg.check.running import watch
from gdreg.check.student import Namespace, family, given, globals_read, is_students

DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_LINES = 100_000  # for each statement that is run again


def free_names(node: Any, bound: frozenset[str] = frozenset()) -> set[str]:
    """The names that a statement reads before it has given them values itself."""
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Store) else {node.id} - bound
    found = {root(node.target)} - bound if isinstance(node, ast.AugAssign) else set()
    for each in getattr(node, "generators", [node] if isinstance(node, ast.For) else []):
        found |= free_names(each.iter, bound)
        bound |= assigned(each.target)
    for child in ast.iter_child_nodes(node):
        found |= free_names(child, bound)
        if isinstance(child, ast.Assign):
            bound |= _replaced(child)
    return found


def _replaced(node: ast.Assign) -> set[str]:
    parts = [each for target in node.targets for each in getattr(target, "elts", [target])]
    return {each.id for each in parts if isinstance(each, ast.Name)}


def names_set(node: Any) -> set[str]:
    """The variables that a statement assigns to, bar those that live only in a comprehension."""
    inner = [each.target for each in ast.walk(node) if isinstance(each, ast.comprehension)]
    private = {each for target in inner for each in ast.walk(target)}
    stores = [n for n in ast.walk(node) if isinstance(getattr(n, "ctx", None), ast.Store)]
    return {root(each) for each in stores if each not in private}


def names_read(node: Any, namespace: Namespace) -> set[str]:
    """The names that a statement reads, itself or through the student's functions."""
    direct = free_names(node)
    helpers = [
        m for name in direct if is_students(namespace.get(name)) for m in family(namespace[name])
    ]
    return direct | {name for each in helpers for name in globals_read(each.__code__)}


def names_changed(node: Any, namespace: Namespace) -> set[str]:
    """The variables that a statement sets, or may change through a method such as `append`."""
    calls = [
        n.value for n in ast.walk(node) if isinstance(n, ast.Expr) and isinstance(n.value, ast.Call)
    ]
    owners = {root(each.func) for each in calls if isinstance(each.func, ast.Attribute)}
    return names_set(node) | {
        name for name in owners if not isinstance(namespace.get(name), type(ast))
    }


def needed(
    block: Sequence[Any], wanted: set[str], namespace: Namespace, known: Any = ()
) -> list[Any]:
    """The statements of a block that give the wanted names their values, unless those are known."""
    chosen, wanted = [], wanted - set(known)
    for node in block[::-1]:
        if not isinstance(node, DEFINITIONS) and names_changed(node, namespace) & wanted:
            chosen.append(node)
            if isinstance(node, ast.Assign):
                wanted -= _replaced(node)
            wanted |= names_read(node, namespace) - set(known)
        elif ".seed(" in text(node) and isinstance(node, ast.Expr):
            chosen.append(node)
    return chosen[::-1]


def execute(block: Sequence[Any], namespace: Namespace) -> Namespace:
    """Run statements again, with every descent cut short. Gives the variables that they leave,
    and puts the namespace back as it was."""
    saved = dict(namespace)
    for node in block:
        passes = iter(range(2))
        hooks = {ENOUGH: lambda left=passes: next(left, None) is None, SETTING: lambda _, own: own}
        try:
            code = compile(ast.Module([node], []), getattr(node, "filename", "<file>"), "exec")
        except SyntaxError:  # such as a return, in the body of a function
            continue
        with given(namespace, hooks):
            if watch(partial(exec, code, namespace), namespace, _LINES).error:
                for name in names_set(node):
                    namespace.pop(name, None)
    left = dict(namespace)
    namespace.clear()
    namespace.update(saved)
    return left
