"""Slips in a call: the wrong function, axis, option or order of arguments."""

import ast
from collections.abc import Iterator
from itertools import permutations
from typing import Any

from gdreg.check.diagnosis.syntax import NUMPY, Edit, Kind, Rank, Scope, Site, altered, called, text

# Functions that are taken for one another, with what each gives.
_CONFUSED = (
    {
        "sum": "the sum", "mean": "the mean", "median": "the median", "max": "the largest entry",
        "min": "the smallest entry", "cumsum": "running totals", "prod": "the product",
        "std": "the standard deviation", "var": "the variance", "ptp": "the range",
    },
    {"diag": "the diagonal", "trace": "the total of the diagonal"},
    {"sqrt": "the square root", "square": "the square", "abs": "the absolute value"},
    {"dot": "a sum of products", "multiply": "separate products", "outer": "a table of products"},
    {"zeros": "zeros", "ones": "ones", "empty": "unset values"},
    {"zeros_like": "zeros", "ones_like": "ones", "empty_like": "unset values"},
    {"cov": "covariances", "corrcoef": "correlations"},
    {"hstack": "one long array", "vstack": "stacked rows", "column_stack": "columns"},
)  # fmt: skip
_NEVER_WANTED = {
    "median", "max", "min", "cumsum", "prod", "ptp", "empty", "empty_like", "trace", "abs",
}  # fmt: skip
_REDUCTIONS = {*_CONFUSED[0], "norm", "average", "nanmean", "nanstd"}
_JOINS = ("hstack", "column_stack", "concatenate")
_SPREADS = {"std", "var", "cov"}
_SQUARE = "returns a full square factor here, with more columns than X has, not the reduced one"
# An option that is set otherwise, with the functions that take it and what they do at present.
_OPTIONS = [
    (_SPREADS, "ddof", "0", "divides by m - 1 or less (its ddof), not by m, the number of rows"),
    (_SPREADS, "ddof", "1", "does not divide by m - 1, as it must here (see ddof)"),
    (_SPREADS, "ddof", "2", "divides by the wrong degrees of freedom (see ddof)"),
    ({"cov", "corrcoef"}, "rowvar", "False", "takes each row as a variable, not each column"),
    ({"cov", "corrcoef"}, "rowvar", "True", "takes each column as a variable, not each row"),
    ({"qr"}, "mode", "'economic'", f"{_SQUARE} (see its mode)"),
    ({"qr"}, "mode", "'reduced'", f"{_SQUARE} (see its mode)"),
    ({"svd"}, "full_matrices", "False", f"{_SQUARE} (see full_matrices)"),
    ({"LinearRegression"}, "fit_intercept", "False", "fits an intercept beside the ones in X"),
    (_REDUCTIONS, "keepdims", "True", "drops an axis, so it no longer lines up with the rows"),
]  # fmt: skip
_AXES = {
    "0": "runs down each column, which is the wrong axis: it should run along each row",
    "1": "runs along each row, which is the wrong axis: it should run down each column",
}
_BOUNDS = ("max", "min", "maximum", "minimum", "clip")
_NEEDLESS = {
    "abs": "takes the absolute value, so the sign is lost",
    "sqrt": "takes a square root that does not belong",
    "square": "takes a square that does not belong",
    "round": "rounds the value, which should keep all its digits",
    "int": "cuts the value to a whole number",
    "sum": "adds up entries that should stay separate",
    "mean": "averages entries that should stay separate",
    "inv": "inverts a matrix that should not be inverted",
    "sorted": "sorts the entries, which should keep their order",
}


def calls(site: Site, scope: Scope) -> Iterator[Edit]:
    node = site.node
    name, operands = called(node, scope)
    if isinstance(node, ast.Subscript) and text(node.value).endswith(".c_"):
        yield from _joined(site, node.slice)
    if not name:
        return
    yield from _other_functions(site, name, operands)
    yield from _other_options(site, name, operands)
    for order in list(permutations(node.args))[1:] if len(node.args) < 5 else ():
        says = f"the arguments of {name} are in the wrong order"
        yield site.edit(Rank.SWAP, says, altered(node, args=list(order)))
    if name in _JOINS and operands:
        yield from _joined(site, operands[0])
    if name == "einsum" and node.args:
        yield from _other_subscripts(site)
    is_bound = name in _BOUNDS and len(operands) > 1
    kind = Kind.DELIBERATE if is_bound or name in ("exp", "expm1") else Kind.OTHER
    for operand in operands if is_bound else operands[:1]:
        says = _NEEDLESS.get(name, "changes a value that was right as it stood")
        rank = Rank.SWAP if name in _NEEDLESS else Rank.LOOSE
        yield site.edit(rank, f"{name} {says}", operand, kind)


def _joined(site: Site, pieces: Any) -> Iterator[Edit]:
    """Two arrays side by side, of which only one belongs."""
    if isinstance(pieces, ast.Tuple | ast.List) and len(pieces.elts) == 2:
        for extra, kept in permutations(pieces.elts):
            says = "it joins {A} on to {B}, which is complete without it"
            yield site.edit(Rank.SWAP, says, kept, A=extra, B=kept)
        if "ones" in (whole := text(site.node)):
            first, second = map(text, pieces.elts)
            says = "the ones are at the wrong end, so each column meets the wrong coefficient"
            exchanged = whole.replace(f"{first}, {second}", f"{second}, {first}")
            yield site.edit(Rank.DETAIL, says, exchanged)


def _other_functions(site: Site, name: str, operands: list) -> Iterator[Edit]:
    given = [f"[*{text(a)}]" if isinstance(a, ast.GeneratorExp) else text(a) for a in operands]
    arguments = ", ".join([*given, *map(text, site.node.keywords)])
    for group in (group for group in _CONFUSED if name in group):
        for other in (other for other in group if other not in {name, *_NEVER_WANTED}):
            says = f"it uses {group[name]}, where the formula needs {group[other]}"
            edit = site.edit(Rank.SWAP, says, f"{NUMPY}.{other}({arguments})")
            yield edit._replace(renames=(name, other))


def _other_options(site: Site, name: str, operands: list) -> Iterator[Edit]:
    node = site.node
    options = {option.arg: text(option.value) for option in node.keywords}

    def with_option(key: str, value: str | None, args: list = node.args) -> str:
        settings = [f"{k}={v}" for k, v in (options | {key: value}).items() if v]
        return f"({text(node.func)})({', '.join([*map(text, args), *settings])})"

    for names, key, value, says in _OPTIONS:
        if name in names:
            yield site.edit(Rank.SWAP, f"{{it}} {says}", with_option(key, value))
    if name in _REDUCTIONS or "axis" in options:
        by_position = len(operands) == 2 and name in _CONFUSED[0]
        args, axis = node.args[: -1 if by_position else None], by_position or "axis" in options
        for other, each in (("0", "column"), ("1", "row")):
            whole = f"has no axis, so it is taken over the whole array, not for each {each}"
            says = _AXES[str(1 - int(other))] if axis else whole
            yield site.edit(Rank.SWAP, f"{{it}} {says}", with_option("axis", other, args))
    for key in filter(None, options):
        says = f"the option `{key}` changes what {name} does, and does not belong"
        yield site.edit(Rank.DETAIL, says, with_option(key, None))


def _other_subscripts(site: Site) -> Iterator[Edit]:
    given, *arrays = map(text, site.node.args)
    for i, old in enumerate(given):
        for new in sorted(filter(str.isalpha, set(given) - {old})) if old.isalpha() else ():
            says = f"one `{old}` in einsum's subscripts is the wrong index"
            changed = ", ".join([given[:i] + new + given[i + 1 :], *arrays])
            yield site.edit(Rank.DETAIL, says, f"{NUMPY}.einsum({changed})")
