"""The ways in which code spells an operation, as patterns for the text that `ast.unparse` gives."""

import re

SQUARE = (
    r"\*\* 2|square\(|pow(er)?\(|\b(?P<squared>[^\W\d]\w*)(\.T)?( @ | \* |\.dot\(|, )(?P=squared)\b"
    r"|\((?P<error>[^,\n]+ - [^,\n]+?)(\)(\.T)?( @ | \* |\.dot)\(|, )(?P=error)\)"
)
TOTAL = r"sum\(|mean\(|average\(|dot\(| @ "
SOLVING = r"inv\(|solve\(|lstsq\(|\.I\b"
STATISTIC = r"mean\(|std\(|min\(|max\(|fit_transform\("  # by which a column may be scaled
JOINING_ONES = r"(stack|concatenate|append)\(.*ones|c_\[.*ones|insert\(\w+, 0, (values=)?1\b"
SHUFFLE = r"shuffle\(|permutation\(|sample\("
DRAW = r"(randint|choices?|randrange|integers|sample)\("
_NUMBER, _IDENTITY = r"\d[\d.]*(?:e-?\d+)?", r"np\.(?:eye|identity)"


def fixed_penalties(code: str) -> list[float]:
    """The numbers that are written as the λ of a closed form.

    >>> fixed_penalties("inv(X.T @ X + 0.1 * np.eye(3))"), fixed_penalties("G + np.eye(p) * 1e-05")
    ([0.1], [1e-05])
    """
    pattern = rf"\+ (?:({_NUMBER}) \* {_IDENTITY}|{_IDENTITY}\(.*?\) \* ({_NUMBER}))"
    return [float(before or after) for before, after in re.findall(pattern, code)]
