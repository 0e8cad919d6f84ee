"""Slips that show in the form of an expression: the form, what mends it, and what it does now."""

import ast
import re
from collections.abc import Iterator
from itertools import permutations

from gdreg.check.diagnosis.syntax import NUMPY, Edit, Kind, Rank, Scope, Site, matches, sign, text

_STAR = "`*` multiplies element by element, where a matrix product is needed"
_TOTAL = "{it} adds the products up into one total, where each entry needs its own product"
_RECIPROCAL = "{it} takes 1 over each entry, which is not the inverse of a matrix"
_COLUMN = "{it} makes a column, where a flat array is needed"
_TRANSPOSED = "{A} is transposed, which swaps rows and columns that were right"
_UNTRANSPOSED = "{A} is not transposed, so the product runs over its columns and not its rows"
_LIST = "{it} is a list, not an array, so arithmetic on it does not work entry by entry"
_HALVED = "`** 1/2` is a power of 1 and then a halving, not a square root"
_MATRIX_POWER = "`**` multiplies the np.matrix {A} by itself, and does not square each entry"
_POLYFIT = "polyfit gives the slope first and then the intercept, the reverse of what is needed"
_FROM_ZERO = "{it} starts at 0, but number 0, the first, must be skipped"
_SHORT = "{it} stops one short, since a range already leaves out its end"
_DIAGONAL = "it adds up entries of {A}, where only its diagonal is needed"
_UNAVERAGED = "{it} adds up over the rows, and is never divided by their number"
_PENALISED = "{it} has a 1 for the intercept too, so that is penalised along with the slopes"
_PENALISED_TOO = "{B} includes the intercept, so that is penalised along with the slopes"
_FLAT = "{it}{means} is not lined up with the rows of the matrix that it is combined with"
_CROSSWISE = "{it} is not transposed, so its rows and columns are the wrong way round"

_RULES = {
    Rank.STRUCTURE: [
        ("sum(A ** 2)", "np.sum(np.square(A))", _MATRIX_POWER),
        ("mean(A ** 2)", "np.mean(np.square(A))", _MATRIX_POWER),
        ("A ** 1 / 2", "A ** 0.5", _HALVED),
        ("A + B", "A - B", "{B} is added, where it should be subtracted"),
        ("A.T", "A", _TRANSPOSED),
        ("A.T @ B", "A @ B", _TRANSPOSED),
        ("dot(A.T, B)", "np.dot(A, B)", _TRANSPOSED),
        ("A", "np.array(A) if type(A) is list else A", _LIST),
        ("A ** (1 // 2)", "A ** 0.5", "`1 // 2` is integer division, so the power is 0"),
        ("append(A, B)", "A.append(np.copy(B))", "{B} is not copied, so every entry is one array"),
        ("A and B", "A or B", "`and` ends the work when either is done, where both must be"),
        ("A or B", "A and B", "`or` ends the work when either is done, where both must be"),
        ("A and B", "A", "the extra condition {B} ends the work early"),
        ("dot(A, B)", "np.dot(A.T, B)", _UNTRANSPOSED),
        ("A @ B", "A.T @ B", _UNTRANSPOSED),
    ],
    Rank.SWAP: [
        ("A - B", "B - A", "{B} is subtracted from {A}, which is the wrong way round"),
        ("A / B", "B / A", "the fraction {it} is upside down"),
        ("A / K * C", "K / C / A", "the fraction {it} is upside down"),
        ("A * B / C", "A * C / B", "the fraction is upside down: {B} and {C} have changed places"),
        ("A * B", "A / B", "it multiplies by {B}, where it should divide"),
        ("A * B", "B / A", "it multiplies by {A}, where it should divide"),
        ("A / B", "A * B", "it divides by {B}, where it should multiply"),
        ("A // B", "A / B", "`//` is integer division, which rounds down and loses the fraction"),
        ("A % B", "A / B", "`%` gives the remainder of a division, not its result"),
        ("A ^ K", "A ** K", "`^` is exclusive or in Python, not a power"),
        ("A * 2", "A ** 2", "`* 2` doubles {A} and does not square it"),
        ("A * 0.5", "A ** 0.5", "`* 0.5` halves {A} and does not take its square root"),
        ("A / 2", "A ** 0.5", "`/ 2` halves {A} and does not take its square root"),
        ("A ** K", "A * K", "`**` raises to a power, where it should multiply"),
        ("A ** 2", "A ** 0.5", "{A} is squared, where its square root is needed"),
        ("A ** 0.5", "A ** 2", "it takes the square root of {A}, where the square is needed"),
        ("A * B", "A @ B", _STAR),
        ("A @ B", "A * B", _TOTAL),
        ("dot(A, B)", "A * B", _TOTAL),
        ("A.T @ B", "A @ B.T", "the transpose in {it} is on the wrong side"),
        ("A @ B.T", "A.T @ B", "the transpose in {it} is on the wrong side"),
        ("A @ B", "B @ A", "the two sides of the matrix product {it} are in the wrong order"),
        ("A / B", "np.linalg.solve(B, A)", "`/` divides entry by entry, and solves no equations"),
        ("A ** -1", "np.linalg.inv(A)", _RECIPROCAL),
        ("A ** -1.0", "np.linalg.inv(A)", _RECIPROCAL),
        ("power(A, -1)", "np.linalg.inv(A)", _RECIPROCAL),
        ("reciprocal(A)", "np.linalg.inv(A)", _RECIPROCAL),
        ("transpose(A)", "np.linalg.inv(A)", "{A} is transposed, where it should be inverted"),
        ("invert(A)", "np.linalg.inv(A)", "invert flips bits, and is not the inverse of a matrix"),
        ("solve(A, B)", "np.linalg.pinv(A) @ B", "solve needs a square matrix, and {A} is not one"),
        ("insert(A, 0, B)", "A.append(B)", "it inserts at the front, which reverses the order"),
        ("1 / A", "np.linalg.inv(A)", _RECIPROCAL),
        ("-A", "A", "the minus sign before {A} reverses a sign that was right"),
        ("A[:, None]", "A", _COLUMN),
        ("reshape(A, -1, 1)", "A", _COLUMN),
        ("reshape(A, (-1, 1))", "A", _COLUMN),
        ("reshape(A, B, 1)", "A", _COLUMN),
        ("(A, 1)", "A", "the shape {it} makes a column, where a flat array is needed"),
        ("range(1, A)", "range(A)", "{it} starts at 1, so it skips number 0, the first"),
        ("range(A + 1)", "range(A)", "{it} makes one pass too many"),
        ("range(A)", "range(1, A)", _FROM_ZERO),
        ("range(0, A)", "range(1, A)", _FROM_ZERO),
        ("range(A - 1)", "range(A)", _SHORT),
        ("range(B, A - 1)", "range(B, A)", _SHORT),
        ("range(1, A)", "range(1, A + 1)", _SHORT),
        ("A ** 2 - B ** 2", "(A - B) ** 2", "it squares first and subtracts afterwards"),
        ("sum(A) * sum(B)", "np.sum(A * B)", "it multiplies two totals, not entries"),
        ("C * sum(A) * sum(B)", "C * np.sum(A * B)", "it multiplies two totals, not entries"),
        ("sum(A) * mean(B)", "np.sum(A * B)", "it multiplies a total by a mean, not entries"),
        ("mean(A) * mean(B)", "np.mean(A * B)", "it multiplies two means, not entries"),
        ("sum(A / B)", "np.sum(A) / np.sum(B)", "it divides entries, not their sums"),
        ("var(A)", "np.mean(A ** 2)", "var takes the mean off {A} before squaring"),
        ("sum(A)", "np.diagonal(A)", _DIAGONAL),
        ("sum(A, K)", "np.diagonal(A)", _DIAGONAL),
        ("A < B", "A <= B", "the test {it} is false when the two are equal, which is off by one"),
        ("A <= B", "A < B", "the test {it} is true when the two are equal, so it is off by one"),
        ("A > B", "A >= B", "the test {it} is false when the two are equal, which is off by one"),
        ("A >= B", "A > B", "the test {it} is true when the two are equal, so it is off by one"),
        ("A < B", "A > B", "the comparison {it} is the wrong way round"),
        ("A > B", "A < B", "the comparison {it} is the wrong way round"),
        ("A == B", "A != B", "the test {it} is the opposite of the one needed"),
        ("A != B", "A == B", "the test {it} is the opposite of the one needed"),
        ("A < B", "abs(A) < B", "{A} has no abs, so when negative it is below any tolerance"),
        ("A > B", "abs(A) > B", "{A} has no abs, so when negative it is below any tolerance"),
        ("eye(A)", "np.diag(np.arange(A) > 0) * 1.0", _PENALISED),
        ("identity(A)", "np.diag(np.arange(A) > 0) * 1.0", _PENALISED),
        ("lstsq(A, B)", "it[0]", "lstsq returns four things, not just the coefficients"),
        ("polyfit(A, B, 1)", "it[::-1]", _POLYFIT),
        ("corrcoef(A, B)", "it[0, 1]", "corrcoef returns a 2 x 2 matrix, not one correlation"),
        ("cov(A, B)", "it[0, 1]", "cov returns a 2 x 2 matrix, not one covariance"),
    ],
    Rank.DETAIL: [
        ("A * (B - C)", "B - A * C", "the brackets are misplaced: {A} multiplies {B} as well"),
        ("K * A", "-it", "{it} has the wrong sign: a minus is missing"),
        ("A - B", "A + B", "{B} is subtracted, where it should be added"),
        ("A - K", "A", "{it}{means} is too small: the {K} should not be taken off"),
        ("A + K", "A", "{it}{means} is too large: the {K} should not be added"),
        ("A + B", "A", "{B} is added, but that term does not belong"),
        ("A + B", "B", "{A} is added, but that term does not belong"),
        ("A - B", "A", "{B} is subtracted, but that term does not belong"),
        ("A - B", "B", "{B} is subtracted from {A}, but that first term does not belong"),
        ("A * B", "A", "it multiplies by {B}, a factor that does not belong"),
        ("A * B", "B", "it multiplies by {A}, a factor that does not belong"),
        ("A @ B", "A", "it multiplies by {B}, a factor that does not belong"),
        ("A @ B", "B", "it multiplies by {A}, a factor that does not belong"),
        ("A / B", "A", "it divides by {B}, which is one division too many"),
        ("A * B", "np.float_power(A, B)", "`*` multiplies, where a power is needed"),
        ("arange(A)", "np.arange(A + 1)", _SHORT),
        ("arange(A)", "np.arange(A - 1)", "{it} has one entry too many"),
        ("arange(1, A)", "np.arange(A)", "{it} starts at 1, so it skips number 0, the first"),
        ("A + B", "A * B", "{A} and {B} are added, where they should be multiplied"),
        ("A - B", "A * B", "{B} is subtracted, where it should multiply"),
        ("A - B", "A / B", "{B} is subtracted, where it should divide"),
        ("A * B", "A + B", "{A} and {B} are multiplied, where they should be added"),
        ("A * B", "A - B", "it multiplies by {B}, where it should subtract"),
        ("A / B", "A - B", "it divides by {B}, where it should subtract"),
        ("A ** 2", "A", "{A} is squared, which it should not be"),
        ("A ** 0.5", "A", "it takes the square root of {A}, which is one root too many"),
        ("A ** K", "A ** 2", "{A} is raised to the power {K}, where it should be squared"),
        ("A ** K", "A ** 0.5", "{A} is raised to the power {K}, which is not its square root"),
        ("A ** B", "A", "{A} is raised to the power {B}, which does not belong"),
        ("A[K]", "np.sum(A)", "{it} is one entry of {A}, where their sum is needed"),
        ("A[-1]", "np.sum(A)", "{it} is one entry of {A}, where their sum is needed"),
        ("abs(A)", "A ** 2", "it takes the absolute value of {A}, where the square is needed"),
    ],
    Rank.OPERATION: [
        ("A @ B", "it / len(B)", _UNAVERAGED),
        ("dot(A, B)", "it / len(B)", _UNAVERAGED),
        ("A * B", "A * np.concatenate([0 * B[:1], B[1:]])", _PENALISED_TOO),
        ("A / B", "1 - it", "{it}{means} is used where 1 minus it is needed"),
        ("A", "A ** 2", "{it}{means} is not squared"),
        ("A - B", "abs(A - B)", "{it} keeps its sign, where only its size is needed"),
        ("A", "A ** 0.5", "a square root is missing: it is never taken of {it}{means}"),
        ("A", "A.T", _CROSSWISE),
        ("A", "np.linalg.inv(A)", "the matrix {it} is never inverted"),
        ("A", "np.c_[np.ones(len(A)), A]", "{it} has no column of ones, for the intercept"),
    ],
    Rank.LOOSE: [
        ("A", "A.ravel()", "{it} is two-dimensional, where a flat array is needed"),
        ("A", "A[:, None]", _FLAT),
        ("A", "A + 1", "{it}{means} is off by one: it is 1 too small"),
        ("A", "A - 1", "{it}{means} is off by one: it is 1 too large"),
        ("A", "A - np.mean(A, axis=0)", "{it} is not centred: its mean is never subtracted"),
        ("A", "np.sum(A)", "{it} has many entries, which are never added up"),
        ("A", "np.sum(A, axis=0)", "the rows of {it} are never added up"),
        ("A", "np.sum(A, axis=1)", "the entries in each row of {it} are never added up"),
        ("A", "np.mean(A, axis=0)", "{it} is used entry by entry, where its mean is needed"),
        ("A", "np.diag(A)", "all of {it} is used, where only its diagonal is needed"),
        ("A", "A()", "{it} is a function that is never called: its brackets are missing"),
    ],
    Rank.ADDITION: [
        ("inv(A)", "np.linalg.pinv(A)", "{A} has no inverse: it is not square, or is singular"),
        ("A", "[float(A)]", "{it} is a bare number, where a list that holds it is needed"),
        ("A[B]", "A", "{it} is only a part of {A}, where the whole is needed"),
        ("A", "-A", "{it} has the wrong sign"),
        ("A", "1 - A", "{it}{means} is used where 1 minus it is needed"),
        ("A", "A[:, 1:]", "{it} includes column 0, which should be left out here"),
        ("A", "A[1:]", "{it} includes entry 0, which should be left out here"),
        ("A", "A[0]", "all of {it} is used, where only its first part is needed"),
        ("A", "A[1]", "all of {it} is used, where only its second part is needed"),
    ],
}  # fmt: skip
_IN_A_DIVISOR = {
    f"it multiplies by {part}, {rest}": f"the divisor has the factor {part}, {instead}"
    for part in ("{A}", "{B}")
    for rest, instead in (
        ("a factor that does not belong", "which does not belong"),
        ("where it should divide", "by which the result should be multiplied"),
    )
}
_IN_A_DIFFERENCE = {
    _CROSSWISE: "{it} does not lie the same way as the other side of the `-`, as with a column "
    "and a flat array"
}
_PARSED = [
    (rank, ast.parse(form, mode="eval").body, re.sub(r"\b([ABCK]|it|np)\b", r"({\1})", mend), says)
    for rank, rules in _RULES.items()
    for form, mend, says in rules
]
_VALUES = (ast.Name, ast.BinOp, ast.Call, ast.Subscript, ast.Attribute, ast.ListComp, ast.List)


def rewrites(site: Site, scope: Scope) -> Iterator[Edit]:
    node = site.node
    reworded = {}
    if sign(site.parent) == "/" and site.slot[1] in ("right", "value"):
        reworded = _IN_A_DIVISOR
    elif sign(site.parent) == "-" and isinstance(site.parent, ast.BinOp):
        reworded = _IN_A_DIFFERENCE
    for rank, form, mend, says in _PARSED:
        found = {"it": node}
        fits = isinstance(node, _VALUES if isinstance(form, ast.Name) else type(form))
        if fits and matches(form, node, scope, found):
            new = mend.format(np=NUMPY, **{key: text(part) for key, part in found.items()})
            edit = site.edit(rank, reworded.get(says, says), new, **found)
            yield edit._replace(kind=Kind.DELIBERATE) if _drops_units(edit) else edit
    if isinstance(node, ast.BinOp) and text(node).count(" * ") > 1:
        yield site.edit(Rank.DETAIL, f"each {_STAR}", text(node).replace(" * ", " @ "))


def _drops_units(edit: Edit) -> bool:
    """Whether it strikes out a factor such as 1000."""
    if sign(edit.node) != "*" or not isinstance(edit.node, ast.BinOp):
        return False
    for factor, kept in permutations((edit.node.left, edit.node.right)):
        if re.fullmatch(r"100+(\.0)?", text(factor)):
            return bool(edit.changes[0][1] == f"({text(kept)})")
    return False
