"""The small edits that would undo a typical slip, listed for a function's syntax tree."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from itertools import combinations
from types import CodeType
from typing import Any, NamedTuple

_SIGNS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.MatMult: "@", ast.Div: "/", ast.Pow: "**",
    ast.FloorDiv: "//", ast.BitXor: "^", ast.Mod: "%",
}  # fmt: skip
_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.MatMult, ast.Div, ast.Pow)
_CONFUSED = (
    ("sum", "mean", "median", "max", "cumsum", "trace", "diag"),
    ("std", "var"),
    ("sqrt", "square", "abs"),
    ("dot", "multiply", "outer"),
    ("zeros", "ones"),
)


class Edit(NamedTuple):
    rank: int  # edits that claim less are tried first
    what: str
    line: int
    parent: ast.AST
    field: str
    value: Any


def small_edits(tree: Any, code: CodeType) -> Iterator[Edit]:
    names = list(dict.fromkeys(code.co_varnames + code.co_cellvars))
    yield from _repeated(tree, names)
    for parent in ast.walk(tree):
        for field, value in ast.iter_fields(parent):
            if isinstance(value, ast.expr):
                for rank, what, new in _expressions(value, names):
                    yield Edit(rank, what, value.lineno, parent, field, new)
            for i, node in enumerate(value if isinstance(value, list) else ()):
                if isinstance(node, ast.expr):
                    for rank, what, new in _expressions(node, names):
                        changed = [*value[:i], new, *value[i + 1 :]]
                        yield Edit(rank, what, node.lineno, parent, field, changed)
                elif isinstance(node, ast.stmt):
                    for rank, what, line, block in _statements(value[:i], node, value[i + 1 :]):
                        yield Edit(rank, what, line, parent, field, block)


def _repeated(tree: Any, names: list[str]) -> Iterator[Edit]:
    """One slip made in several places."""
    changes = [("each axis", r"axis=1\b", "axis=0"), ("each axis", r"axis=0\b", "axis=1")]
    for used in {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}:
        changes += [(f"each use of {used}", rf"(?<!\.)\b{used}\b(?![.(]| =)", n) for n in names]
    for what, old, new in changes if isinstance(tree, ast.FunctionDef) else ():
        texts = [ast.unparse(statement) for statement in tree.body]
        lines = [s.lineno for s, text in zip(tree.body, texts, strict=True) if re.search(old, text)]
        with suppress(SyntaxError, IndexError):
            body = ast.parse(re.sub(old, new, "\n".join(texts))).body
            yield Edit(6, f"{what} from there on", lines[0], tree, "body", body)


def _with(node: Any, **fields: Any) -> Any:
    new = copy(node)
    vars(new).update(fields)
    return new


def _expressions(node: Any, names: list[str]) -> Iterator[tuple[int, str, ast.expr]]:
    if isinstance(node, ast.Tuple) and len(node.elts) == 2:
        yield 1, f"the order of {ast.unparse(node)}", _with(node, elts=node.elts[::-1])
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return
    if isinstance(node, ast.BinOp) and type(node.op) in _SIGNS:
        yield from _arithmetic(node)
    elif isinstance(node, ast.UnaryOp):
        yield 1, "the sign", node.operand
    elif isinstance(node, ast.Constant) and type(node.value) in (int, float):
        value: Any = node.value
        what = f"the number {value}"
        for number in {0, 1, 2, 0.5, value + 1, value - 1} - {value}:
            yield 2, what, ast.Constant(number)
        yield from ((3, what, ast.Name(name, ast.Load())) for name in names)
    elif isinstance(node, ast.Name):
        others = [name for name in names if name != node.id]
        yield from ((4, f"the use of {node.id}", ast.Name(name, ast.Load())) for name in others)
    elif isinstance(node, ast.Attribute):
        yield 2, f"the .{node.attr}", node.value
        for group in (group for group in _CONFUSED if node.attr in group):
            yield from ((2, f"the use of {node.attr}", _with(node, attr=new)) for new in group)
    elif isinstance(node, ast.Subscript) and not getattr(node.value, "attr", "").endswith("_"):
        # Not for np.c_ and np.r_, which alone are sequences without an end.
        yield 3, "the index or slice", node.value
    elif isinstance(node, ast.Call):
        yield from _calls(node)
    if isinstance(node, ast.Name | ast.BinOp | ast.Call | ast.Subscript):
        text = ast.unparse(node)
        forms = {"power": "({}) ** 2", "power ": "({}) ** 0.5", "orientation": "({}).T"}
        forms |= {"shape": "({}).ravel()", "centring": "({0}) - ({0}).mean(axis=0)"}
        forms |= {"count": "({}) + 1", "count ": "({}) - 1"}
        for aspect, form in forms.items() if len(text) < 50 else ():
            yield 5, f"the {aspect.strip()} of {text}", _snippet(form.format(text))
        if isinstance(node, ast.Name):
            yield 3, f"whether {text} is shared where a copy is needed", _snippet(f"{text}.copy()")


def _snippet(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _arithmetic(node: ast.BinOp) -> Iterator[tuple[int, str, ast.expr]]:
    sign, left, right = _SIGNS[type(node.op)], node.left, node.right
    note = " (which multiplies element by element)" if sign == "*" else ""
    yield 1, f"whether {ast.unparse(right)} belongs there", left
    yield 1, f"whether {ast.unparse(left)} belongs there", right
    for operator in _OPERATORS:
        what = f"the operator {sign}{note if operator is ast.MatMult else ''}"
        yield 1, what, _with(node, op=operator())
    if sign == "*":
        yield 2, f"each *{note}", _snippet(ast.unparse(node).replace(" * ", " @ "))
    yield 1, f"the order of the two sides of {sign}", _with(node, left=right, right=left)
    if isinstance(left, ast.BinOp):
        yield 1, "the bracketing", _with(left, right=_with(node, left=left.right))
    if isinstance(right, ast.BinOp):
        yield 1, "the bracketing", _with(right, left=_with(node, right=right.left))
    if isinstance(left, ast.Call) and left.args:
        yield (
            1,
            "the bracketing",
            _with(left, args=[_with(node, left=left.args[0]), *left.args[1:]]),
        )


def _calls(node: ast.Call) -> Iterator[tuple[int, str, ast.expr]]:
    name = getattr(node.func, "attr", getattr(node.func, "id", "the function"))
    for inner in [*node.args[:1], *filter(None, [getattr(node.func, "value", None)])]:
        yield 2, f"the call to {name}", inner
        if isinstance(inner, ast.BinOp) and node.args:
            moved = _with(inner, left=_with(node, args=[inner.left, *node.args[1:]]))
            yield 1, "the bracketing", moved
    for i, j in combinations(range(len(node.args)), 2):
        swapped = list(node.args)
        swapped[i], swapped[j] = swapped[j], swapped[i]
        yield 1, f"the order of the arguments of {name}", _with(node, args=swapped)
    for position in range(len(node.args) if name in ("max", "min") else 0):
        yield 2, f"the call to {name}", node.args[position]
    for option in node.keywords:
        others = [each for each in node.keywords if each is not option]
        yield 2, f"the option {option.arg}", _with(node, keywords=others)
    for axis in (0, 1):
        options = [*node.keywords, ast.keyword("axis", ast.Constant(axis))]
        yield 3, f"the axis of {name}", _with(node, keywords=options)


def _statements(before: list, node: Any, after: list) -> Iterator[tuple[int, str, int, list]]:
    line = node.lineno
    if isinstance(node, ast.AugAssign) and type(node.op) in _SIGNS:
        what = f"the operator {_SIGNS[type(node.op)]}="
        changes = [_with(node, op=operator()) for operator in _OPERATORS]
        for new in [*changes, ast.Assign([node.target], node.value, lineno=line)]:
            yield 1, what, line, [*before, new, *after]
        if isinstance(node.target, ast.Name):
            value = ast.BinOp(ast.Name(node.target.id, ast.Load()), node.op, node.value)
            new = ast.Assign([node.target], value, lineno=line)
            yield 0, f"{what}, which works in place", line, [*before, new, *after]
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name | ast.Subscript):
        target = ast.unparse(node.targets[0])
        for operator in (ast.Add, ast.Sub):
            new = _with(node, value=ast.BinOp(_snippet(target), operator(), node.value))
            yield 2, "the =, which overwrites", line, [*before, new, *after]
    if isinstance(node, ast.For | ast.While):
        moved, body = "whether it belongs inside or outside the loop", node.body
        if len(body) > 1:
            yield (
                1,
                moved,
                body[-1].lineno,
                [*before, _with(node, body=body[:-1]), body[-1], *after],
            )
            yield 1, moved, body[0].lineno, [*before, body[0], _with(node, body=body[1:]), *after]
        if after:
            yield (
                1,
                moved,
                after[0].lineno,
                [*before, _with(node, body=[*body, after[0]]), *after[1:]],
            )
        for earlier in before[-4:]:
            yield 2, moved, earlier.lineno, [*before, _with(node, body=[earlier, *body]), *after]
    if after:
        yield 2, "its order with the next statement", line, [*before, after[0], node, *after[1:]]
    yield 3, "whether the statement is needed", line, [*before, ast.Pass(), *after]
