"""A function's syntax tree: where each piece sits, and what an edit of a piece is."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from enum import Enum, IntEnum, auto
from typing import Any, NamedTuple

Slot = tuple[Any, Any]  # a list and an index, or a node's fields and the name of one

MADE_UP = "_gdreg_"  # how every name that gdreg puts into a student's code begins
NUMPY = "_gdreg_np"  # what edited code calls NumPy, which the student may not have imported
KNOWN = "_gdreg_known"  # and the right quantities for the problem at hand, by their descriptions
SIGNS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.MatMult: "@", ast.Div: "/", ast.Pow: "**",
    ast.FloorDiv: "//", ast.BitXor: "^", ast.Mod: "%",
}  # fmt: skip


class Rank(IntEnum):
    """Edits are tried in this order, since a later kind can often make up for an earlier slip."""

    STRUCTURE = 0
    SWAP = 1
    DETAIL = 2
    OPERATION = 3  # a square, root, transpose or inverse that is left out
    LOOSE = 4  # from here on, an edit may well work in several places
    ADDITION = 5
    QUANTITY = 6  # a whole part of the formula, in place of which the right value is put


class Kind(Enum):
    """The slips that a search treats apart from others of their rank."""

    OTHER = auto()
    BRACKETS = auto()  # they are missing, or closed in the wrong place
    NO_DIVISION = auto()
    NO_TERM = auto()  # or no factor, where any variable of the function might be the one
    NO_FEATURE = auto()  # as a factor. It can be supplied early, but is missed where it is used
    OVERWRITING = auto()  # `=` where `+=` or `-=` is meant
    ACCUMULATING = auto()  # the reverse
    INTEGERS = auto()  # an array of them, in which fractions are stored
    NOT_A_COPY = auto()
    NEVER_RESET = auto()
    DELIBERATE = auto()  # a bound or a change of units, which nobody writes by accident
    INSIDE_LOOP = auto()  # a statement that belongs after it


class Edit(NamedTuple):
    """`says` tells what the code does now. In it, {it} quotes `node`, {means} puts the value of
    `node` into words if it is a known quantity, and any other field quotes one of `parts`."""

    rank: Rank
    says: str
    node: Any
    changes: Sequence[tuple[Slot, Any]]  # what goes in each slot: nodes, or an expression's text
    parts: Mapping[str, Any] = {}
    kind: Kind = Kind.OTHER
    renames: tuple[str, ...] = ()  # the old name and the new, if that is all that changes

    @property
    def strikes_out(self) -> bool:
        """Whether it only does away with a statement, or with all but a part of an expression."""
        new = self.changes[0][1]
        if isinstance(new, str):
            try:
                new = parsed(new).value
            except SyntaxError:  # such as a bare slice, which no search can use
                return False
        if not isinstance(new, ast.expr):
            return isinstance(new, ast.Pass)
        return any(text(new) == text(part) for part in list(ast.walk(self.node))[1:])


class Scope(NamedTuple):
    names: list[str]  # the function's parameters and variables
    outer: set[str]  # the data that it reads from outside, and the names that nothing defines
    undefined: set[str]  # the latter alone
    unused: list[str]  # those of `names` that are never read
    matrix: str  # its name for X, if it is given one
    features: list[str]  # expressions that may be one feature, or its value in one row
    quantities: Sequence[str]  # the keys of KNOWN
    keys: Sequence[str]  # by which it, or a helper, picks columns or entries
    counts: dict[str, str]  # of the rows and then the columns, as expressions in its parameters


class Site(NamedTuple):
    node: Any
    slot: Slot
    parent: Any
    changing: frozenset[str]  # the names that the loops around it assign to

    def edit(self, rank: Rank, says: str, new: Any, kind: Kind = Kind.OTHER, **parts: Any) -> Edit:
        return Edit(rank, says, self.node, [(self.slot, new)], parts, kind)


def sites(parent: Any, changing: frozenset[str] = frozenset()) -> Iterator[Site]:
    """Every node that can affect the result, in the order of the source."""
    for field, value in ast.iter_fields(parent):
        if field in ("decorator_list", "returns", "annotation") or isinstance(value, ast.arguments):
            continue
        loops = isinstance(parent, ast.For | ast.While | ast.ListComp | ast.GeneratorExp)
        inner = changing | assigned(parent) if loops and field in ("body", "elt") else changing
        many = isinstance(value, list)
        for key, node in enumerate(value) if many else [(field, value)]:
            printed = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print"
            is_fixed = printed or isinstance(node, ast.Raise) or getattr(node, "is_fixed", False)
            if isinstance(node, ast.AST) and not is_fixed:
                yield Site(node, (value if many else vars(parent), key), parent, inner)
                yield from sites(node, inner)


def parsed(source: str) -> Any:
    return ast.parse(source).body[0]


def text(node: Any) -> str:
    """The source of a node, which is kept on it since thousands of edits ask."""
    if "source" not in vars(node):
        node.source = ast.unparse(node)
    return str(node.source)


def altered(node: Any, **fields: Any) -> Any:
    new = copy(node)
    vars(new).update(fields)
    vars(new).pop("source", None)
    return new


def sign(node: Any) -> str:
    """The operator of `a + b` or `a += b`, and nothing for any other node."""
    return SIGNS.get(type(getattr(node, "op", None)), "")  # type: ignore[arg-type]


def is_number(node: Any) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def is_attribute(node: Any) -> bool:
    """True of `self.w`, which is a variable as much as `w` is."""
    return isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"


def root(node: Any) -> str:
    """The variable at the start of `a.b[c]`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        if is_attribute(node):
            return text(node)
        node = node.value
    return getattr(node, "id", "")


def assigned(tree: Any) -> set[str]:
    return {root(n) for n in ast.walk(tree) if isinstance(getattr(n, "ctx", None), ast.Store)} - {
        ""
    }


def is_library(node: Any, scope: Scope) -> bool:
    """True of `np` and `np.linalg`, and false of `X.T`."""
    name = root(node).partition(".")[0]
    return bool(name) and name not in scope.names and name not in scope.outer


def called(node: Any, scope: Scope) -> tuple[str, list[Any]]:
    """A call's name and operands, alike for `np.sum(a)`, `sum(a)` and `a.sum()`."""
    if not isinstance(node, ast.Call):
        return "", []
    if not isinstance(node.func, ast.Attribute):
        return getattr(node.func, "id", ""), node.args
    owner = node.func.value
    return node.func.attr, node.args if is_library(owner, scope) else [owner, *node.args]


def matches(pattern: Any, node: Any, scope: Scope, found: dict[str, Any]) -> bool:
    """In a pattern, A, B and C stand for any expression and K for a number; `found` gets them."""
    if isinstance(pattern, ast.Name) and pattern.id in ("A", "B", "C", "K"):
        fits = is_number(node) if pattern.id == "K" else isinstance(node, ast.expr)
        return fits and text(found.setdefault(pattern.id, node)) == text(node)
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, ast.Call):
        name, operands = called(node, scope)
        return name == root(pattern.func) and matches(pattern.args, operands, scope, found)
    if isinstance(pattern, ast.AST):
        fields = [field for field in pattern._fields if field != "ctx"]
        pattern, node = ([getattr(each, f, None) for f in fields] for each in (pattern, node))
    if isinstance(pattern, list):
        pairs = zip(pattern, node, strict=False)
        return len(pattern) == len(node) and all(matches(a, b, scope, found) for a, b in pairs)
    return bool(pattern == node)
