"""Which role the form of a function's code suggests, whatever the function is called."""

import re
from collections.abc import Collection

from gdreg.check.static import idioms

_PRODUCT = r" [*@] |dot\(|matmul\("
_TOTAL = rf"{idioms.TOTAL}|\+= |norm\("
_UNITS = r"[*/] [1-9]\d+\b(?!e-)|(?<![\w.-])[1-9]\d+(\.\d+)? \* "  # a factor such as 60 or 100
_PARTS = {  # of the formula for each role
    "fit": [rf"{idioms.SOLVING}|{part}" for part in (r"(sum|mean)\(", " / ", r"return \(.*, ")],
    "scale": [r" - .* / ", r"mean\(|min\(", r"std\(|var\(|max\(|ptp\("],
    "score": [" - ", _TOTAL, rf"{idioms.SQUARE}|norm\(|mae"],
    "cost": [" - ", _TOTAL],
    "gradient": [" - ", _PRODUCT, _TOTAL],
    "predict": [_PRODUCT],
}
_USUAL_CALLS = re.compile(  # a formula that calls anything else has some other job
    r"sum|f?mean|average|std|var|min|max|ptp|sqrt|square|pow(er)?|abs|norm|dot|matmul|multiply|"
    r"subtract|transpose|p?inv|solve|eye|identity|len|shape|range|zip|enumerate|float|list|"
    r"(as)?array|(as)?mat(rix)?|reshape|ravel|item|flatten|copy|append|insert|(ones|zeros)(_like)?|"
    r"[hv]stack|column_stack|concatenate|print"
)


def has_form(code: str, role: str, helpers: Collection[str] = ()) -> bool:
    """Whether it has the parts of that role's formula, and calls nothing foreign to regression.

    >>> has_form("return np.sum((h - y) ** 2)", "cost"), has_form("np.sum(np.log(h - y))", "cost")
    (True, False)
    """
    called = set(re.findall(r"(\w+)\(", code)) - set(helpers)
    has_parts = all(re.search(part, code) for part in _PARTS[role])
    is_usual = all(map(_USUAL_CALLS.fullmatch, called)) and not re.search(_UNITS, code)
    return has_parts and is_usual


def is_linear(code: str) -> bool:
    """Whether it only multiplies and adds, as a prediction does."""
    adds_products = re.search(_PRODUCT, code) and re.search(r" [-+@] |\+= |dot\(|sum\(", code)
    return bool(adds_products) and not re.search(r" / |\*\*| [<>]|\bif ", code)
