"""The top level of a file: its loose loops, and the arguments with which it calls its functions."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial
from itertools import takewhile
from numbers import Real
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from gdreg.check.answers import dimensions
from gdreg.check.conventions import names
from gdreg.check.conventions.library import Library
from gdreg.check.conventions.pieces import REQUIRED, SETTING, Parameter, Piece, counts_steps
from gdreg.check.diagnosis.source import ENOUGH, wrapped
from gdreg.check.diagnosis.syntax import assigned, is_number, root, sign, text
from gdreg.check.running import watch
from gdreg.check.student import Namespace, family, given, globals_read, is_students

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_LINES = 100_000  # for each statement that is run again


def flattened(nodes: Sequence[tuple[str, Any]]) -> list[Any]:
    """The statements that run when the file is run as a script, each knowing its file or cell."""
    found: list[Any] = []
    for filename, node in nodes:
        for each in ast.walk(node):
            vars(each)["filename"] = filename
        is_main = isinstance(node, ast.If) and "__name__" in text(node.test)
        found += node.body if is_main else [node]
    return found


def _free(node: Any, bound: frozenset[str] = frozenset()) -> set[str]:
    """The names that a statement reads before it has given them values itself."""
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Store) else {node.id} - bound
    found = {root(node.target)} - bound if isinstance(node, ast.AugAssign) else set()
    for each in getattr(node, "generators", [node] if isinstance(node, ast.For) else []):
        found |= _free(each.iter, bound)
        bound |= assigned(each.target)
    for child in ast.iter_child_nodes(node):
        found |= _free(child, bound)
        if isinstance(child, ast.Assign):
            bound |= _replaced(child)
    return found


def _replaced(node: ast.Assign) -> set[str]:
    parts = [each for target in node.targets for each in getattr(target, "elts", [target])]
    return {each.id for each in parts if isinstance(each, ast.Name)}


def _sets(node: Any) -> set[str]:
    """The variables that a statement assigns to, bar those that live only in a comprehension."""
    inner = [each.target for each in ast.walk(node) if isinstance(each, ast.comprehension)]
    private = {each for target in inner for each in ast.walk(target)}
    stores = [n for n in ast.walk(node) if isinstance(getattr(n, "ctx", None), ast.Store)]
    return {root(each) for each in stores if each not in private}


def _reads(node: Any, namespace: Namespace) -> set[str]:
    """The names that a statement reads, itself or through the student's functions."""
    direct = _free(node)
    helpers = [
        m for name in direct if is_students(namespace.get(name)) for m in family(namespace[name])
    ]
    return direct | {name for each in helpers for name in globals_read(each.__code__)}


def _writes(node: Any, namespace: Namespace) -> set[str]:
    """The variables that a statement sets, or may change through a method such as `append`."""
    calls = [
        n.value for n in ast.walk(node) if isinstance(n, ast.Expr) and isinstance(n.value, ast.Call)
    ]
    owners = {root(each.func) for each in calls if isinstance(each.func, ast.Attribute)}
    return _sets(node) | {name for name in owners if not isinstance(namespace.get(name), type(ast))}


def _needed(
    block: Sequence[Any], wanted: set[str], namespace: Namespace, known: Any = ()
) -> list[Any]:
    """The statements of a block that give the wanted names their values, unless those are known."""
    chosen, wanted = [], wanted - set(known)
    for node in block[::-1]:
        if not isinstance(node, _DEFINITIONS) and _writes(node, namespace) & wanted:
            chosen.append(node)
            if isinstance(node, ast.Assign):
                wanted -= _replaced(node)
            wanted |= _reads(node, namespace) - set(known)
        elif ".seed(" in text(node) and isinstance(node, ast.Expr):
            chosen.append(node)
    return chosen[::-1]


def _execute(block: Sequence[Any], namespace: Namespace) -> Namespace:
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
                for name in _sets(node):
                    namespace.pop(name, None)
    left = dict(namespace)
    namespace.clear()
    namespace.update(saved)
    return left


def observe(block: Sequence[Any], pieces: Sequence[Piece], namespace: Namespace) -> None:
    """Give each piece the arguments of the first call that the file itself makes to it."""
    watched: dict[Any, list[Piece]] = {}
    for piece in pieces:
        constructors = [each for each in piece.family if each.__name__ == "__init__"]
        for function in [piece.family[0], *constructors]:
            watched.setdefault(function.__code__, []).append(piece)
    depth = 0

    def _profile(frame: FrameType, event: str, _: Any) -> None:
        nonlocal depth
        if frame.f_code in watched and event in ("call", "return"):
            for piece in watched[frame.f_code] if event == "call" and not depth else ():
                values = frame.f_globals | frame.f_locals
                for name in (each.name for each in piece.parameters):
                    if name in values and name not in piece.seen and _is_for(piece, name, frame):
                        value = values[name]
                        piece.seen[name] = deepcopy(value)
            depth += 1 if event == "call" else -1

    called = {piece.name.partition(".")[0] for piece in pieces}
    called_methods = tuple(f".{piece.function.__name__}(" for piece in pieces if piece.owner)
    plain = [
        node for node in block if not isinstance(node, _DEFINITIONS) and not counts_steps(node)
    ]
    callers = [
        node
        for node in plain
        if "plt" not in text(node)
        and (_reads(node, namespace) & called or any(each in text(node) for each in called_methods))
    ]
    if not callers:
        return
    wanted = {
        earlier
        for node in callers
        for earlier in [
            *_needed(plain[: plain.index(node)], _reads(node, namespace), namespace),
            node,
        ]
    }
    profile = sys.getprofile()
    sys.setprofile(_profile)
    try:
        _execute([node for node in plain if node in wanted], namespace)
    finally:
        sys.setprofile(profile)


def _is_for(piece: Piece, name: str, frame: FrameType) -> bool:
    is_global = any(each.name == name and each.place == "global" for each in piece.parameters)
    return name in frame.f_locals or (is_global and frame.f_code is piece.family[0].__code__)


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
            yield from [piece] if len(piece.parameters) == 1 or kind != "scaling" else []
        elif isinstance(node, ast.For):
            first: Any = ast.parse(f"{text(node.target)} = next(iter({text(node.iter)}))").body[0]
            yield from loose_loops(node.body, namespace, library, [*earlier, first])
        elif isinstance(node, ast.If | ast.With | ast.Try):
            yield from loose_loops(node.body, namespace, library, earlier)


def _finishes(loop: Any, later: Any) -> bool:
    """Whether a statement after a loop is an update that may have slipped out of it."""
    if not isinstance(later, ast.Assign | ast.AugAssign) or " * " not in text(later):
        return False
    is_update = isinstance(later, ast.AugAssign) or bool(_sets(later) & _reads(later, {}))
    is_from_loop = bool(_reads(later, {}) & _sets(loop) - _sets(later))
    has_rate = any("rate" in names.meanings(name) for name in _reads(later, {}))
    return is_update and is_from_loop and has_rate and _sets(later) <= _reads(loop, {})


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
    loop, reads = whole.body[0], _reads(whole, namespace)
    helpers = [
        m for name in reads if is_students(namespace.get(name)) for m in family(namespace[name])
    ]
    trees = [source.tree for source in library.sources(helpers)]
    if any(getattr(node, "counts_steps", False) for tree in trees for node in ast.walk(tree)):
        return False
    set_before = {name for node in earlier for name in _sets(node)}
    restarted = {
        name
        for node in loop.body
        if isinstance(node, ast.Assign) and any(counts_steps(each) for each in loop.body)
        for name in _sets(node)
    }
    carried = (_sets(whole) & set_before) - restarted
    has_rate = any("rate" in names.meanings(name) for name in reads) or "0.0" in text(loop)
    if any({"theta", "w", "b"} & set(names.meanings(name)) for name in carried):
        return has_rate or "grad" in text(loop)
    return bool(carried) and any(names.surely(name, "rate") for name in reads) and "-" in text(loop)


def _as_piece(
    kind: str, main: list[Any], earlier: Sequence[Any], namespace: Namespace, library: Library
) -> Piece:
    """Some statements and what sets them up, as a function whose data and results are globals."""
    loop = main[0]
    reads = _reads(ast.Module(main, []), namespace)
    values = _execute(_needed(earlier, reads, namespace), namespace)
    if kind == "loop":
        inputs = _inputs(loop, earlier, reads, values, namespace)
    elif kind == "scaling":
        inputs = re.findall(r"\w+", text(loop.value))[:1]
    else:
        inputs = _nearest_data(reads, earlier, namespace)
    setup = _needed(earlier, reads, namespace, known=inputs)
    body = deepcopy([*setup, *main])
    written = sorted({name for node in body for name in _sets(node)} - {""})
    tree: Any = ast.parse(f"def loop():\n global {', '.join(written)}").body[0]
    tree.body[0].is_fixed = True
    tree.body += body
    filename = getattr(loop, "filename", "<file>")
    module = compile("def loop(): pass", filename, "exec")
    function = FunctionType(module.co_consts[0], namespace)
    library.add(function, wrapped(function, tree))
    members = family(function)
    needs = {name for node in setup for name in _reads(node, namespace)} - {*inputs, *written}
    fixed = {name: values[name] for name in needs if name in values and not callable(values[name])}
    m = max(
        (len(values[name]) for name in inputs if getattr(values.get(name), "__len__", None)),
        default=None,
    )
    literals = [vars(n)["value"] for node in body for n in ast.walk(node) if is_number(n)]
    is_tied = m in literals or any(_is_column(value, m) for value in fixed.values())
    cell = f"{filename[1:-1]}, " if filename.startswith("<cell ") else ""
    set_up = {name for node in setup for name in _sets(node)}
    # Coefficients that are overwritten, and never read, are not set up, but are results still.
    results = {name for name in written if name in set_up or names.surely(name, "theta", "w", "b")}
    carried = results & set().union(*(_writes(node, namespace) for node in main))
    if kind != "loop":
        slopes = {name for name in set_up & reads if "w" in names.meanings(name)}
        carried = _sets(loop) | (slopes if sign(loop.value) == "-" else set())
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
        if node and _sets(node) & reads - set(found):
            reads = reads | _reads(node, namespace)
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
    set_before = {name for node in earlier for name in _sets(node)} | set(values)
    changed = _writes(loop, namespace)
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
    bound = _free(getattr(loop, "iter", None) or loop.test)
    for name in sorted((reads & set_before) - changed - bound):
        value = values.get(name, rows)
        if "rows" in names.meanings(name) and isinstance(value, Real | None) and value == rows:
            found.append(name)
    return found
