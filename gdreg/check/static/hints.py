"""What the wording of some code suggests. A hint narrows what is tried; it is never a verdict."""

import re
from typing import NamedTuple

from gdreg.check.static import idioms, names

# These are sought among the words of its identifiers.
_RANDOM = r"rand|shuffle|permut|choice|sample\b|uniform|normal\b"
_SCALING = r"\b(std|var|ptp|max(?! (it|ep|step|cyc))|sigma|sd)\b|scal|normali|standard|cent[er]"
_MEMORY = r"momentum|velocity|nesterov|adam\b|adagrad|rmsprop|beta2"
_SCHEDULES = r"decay|schedul|anneal|armijo|backtrack|line search|bold|warm ?up|clip"
_UNKNOWN_METHODS = (
    r"conjugate|newton|hessian|coordinate|\bclip|adadelta|adamax|adamw|nadam|amsgrad|bfgs|barzilai|"
    r"precondition|seidel|jacobi|armijo|backtrack|numeric|finite diff|perturb"
)
_OTHER_OBJECTIVES = (
    r"lasso|\bl1\b|elastic|weighted|sample weight|poly|degree|\bexp\b|robust|\bsign\b"
)
# These are sought in its code.
_SQUARES = rf"{idioms.SQUARE}|norm\(|[*^] 2\b"
_PICKS_ROWS = r"shuffle|permut|next\(|= \(?\w.* % |\[\w+ % "
_BACKTRACKS = r"\b(while|if) .* [<>]=? .*:\n +([\w.]+) ([*/]=|= \2 [*/]) "
_CLIPS = r"\bif .* > ([\w.]+):\n +\w+ \*?= (?=.*\1).* / "
_OPTION_TEST = r"\b(el)?if (.*(== '|in [([]'|is (not )?None).*|(not )?[\w.]+)(:$| else )"
_STOPPING_TEST = r"\bwhile .*|\bif .*:(?=(\n *(pass|print\(.*))*\n *(break|return)\b)"
_VECTORS = r" @ |dot\(|\.T\b|zeros|ones|axis|matmul|einsum|linalg|\[[jk]\]|\[1:\]|\.fit\("
_VECTORS += r"|len\(\w+\[0]\)|zip\((\w+, )?(theta|w|weights|beta)[,)]"
_ASKS_ABOUT_ONES = r"if .*(inter|bias|shape|ones|all\()"
_MAKES_COLUMN = r"\b[yY]\w*(\.reshape\(-1, 1\)|\[:, (None|np\.newaxis)\])"
_ANY_WIDTH = r"axis=|\.shape\[(1|-1)\]|len\(\w+\[0\]\)|\.shape\n"
_ANY_WIDTH += r"|(len|enumerate)\((theta|w|weights|beta)\)|zip\((\w+, )?(theta|w|weights|beta)[,)]"
_FIXED_WIDTH = (
    r"(?<=[\w\])])(?<!shape)\[(:, |\w+, )?[12](, 0|:[23])?\]"  # theta[1]
    r"|[xX]\w*\[(:, |\w+, |\w+\]\[)0\]"  # x[i][0]
    r"|(zeros|ones|randn?|random)\(+(size=\(?)?(1, )?[23]\b"  # np.zeros(2)
    r"|(?<![\w)\]])\[-?[\d.]+, -?[\d.]+[],]"  # [0, 0]
)
# And these in its docstrings.
_EXPECTS_ONES = (
    r"ones|\b1\b|1s|column|design|origin|add|includ|already|term|constant"
    r"|(no|without( an?)?) (inter|bias)"
)
_FLAT_TARGETS = r"\by\b[^(\n]{0,20}\(\w+, ?\)(?! or)"
_PROMISES_INTERCEPT = r"intercept|scikit|sklearn|polyfit"


class Hints(NamedTuple):
    # About its method:
    is_random: bool
    draws: bool  # rows at random, and does not only shuffle them
    picks_rows: bool  # so that one step may use only some of them
    scales: bool  # the features, perhaps
    has_memory: bool  # it names a rule that remembers earlier gradients
    takes_roots: bool  # as the adaptive rules do
    is_scheduled: bool  # it says that the length of its steps changes
    decays_weights: bool  # so that what it calls a decay is a penalty, and not a schedule
    tests_its_steps: bool  # and scales a number by the outcome, as backtracking does
    has_patience: bool  # it stops after several steps that do little for its training rows
    is_unknown_method: bool
    has_other_objective: bool
    has_squares: bool  # or what a slip may have made of one
    has_total: bool
    works_in_place: bool  # perhaps, as `row[j] = ...` and `X /= spread` do
    has_branches: bool  # an option may choose between ways of fitting
    # About its data:
    has_vectors: bool
    adds_ones: bool  # always, and not only if it is asked to
    claims_many: bool  # it is written for any number of features
    claims_few: bool  # it picks its coefficients or columns one by one, or counts them as 2 or 3
    claims_intercept: bool  # for features that have no column of ones
    takes_flat_targets: bool  # since it makes a column of them itself
    promises_flat_targets: bool  # by a docstring such as "y: (m,)"
    is_through_origin: bool  # its model may be one slope times x


def hints(words: str, code: str, docstrings: str) -> Hints:
    """With no `code` to go by, it is taken to use vectors."""

    def named(pattern: str) -> bool:
        return bool(re.search(pattern, words))

    def written(pattern: str) -> bool:
        return bool(re.search(pattern, code))

    tests = [line for line in code.split("\n") if re.search(_OPTION_TEST, line)]
    has_vectors, claims_few = written(_VECTORS) or not code, written(_FIXED_WIDTH)
    has_intercept = any(map(names.is_intercept, re.findall(r"\w+", code)))
    takes_sizes = named(r"\babs\b") and (not code or "abs" in re.sub(_STOPPING_TEST, "", code))
    return Hints(
        is_random=named(_RANDOM),
        draws=written(idioms.DRAW),
        picks_rows=written(idioms.DRAW) or written(_PICKS_ROWS),
        scales=named(_SCALING),
        has_memory=named(_MEMORY),
        takes_roots=written(r"sqrt|\*\* 0\.5"),
        is_scheduled=named(_SCHEDULES) or written(_CLIPS),
        decays_weights=written(r"decay \* (self\.)?(w|W|weights?|theta|beta|coef\w*)\b"),
        tests_its_steps=written(_BACKTRACKS),
        has_patience=named("patience") and not named(r"\b(val|valid\w*|test|dev|held|hold\w*)\b"),
        is_unknown_method=named(_UNKNOWN_METHODS),
        has_other_objective=named(_OTHER_OBJECTIVES) or takes_sizes,
        has_branches=any(not re.search("verbose|print|debug|log|shuffle", each) for each in tests),
        has_squares=written(_SQUARES),
        has_total=written(r"sum\(|mean\(|average\(|\+= |(\w+) = \1 \+ "),
        works_in_place=written(r"] = | [-/]= "),
        has_vectors=has_vectors,
        adds_ones=written(idioms.JOINING_ONES) and not written(_ASKS_ABOUT_ONES),
        claims_many=written(_ANY_WIDTH) and not claims_few,
        claims_few=claims_few,
        claims_intercept=_claims_intercept(words, code, docstrings.lower()),
        takes_flat_targets=written(_MAKES_COLUMN),
        promises_flat_targets=bool(re.search(_FLAT_TARGETS, docstrings)),
        is_through_origin=not (has_intercept or has_vectors or claims_few),
    )


def _claims_intercept(words: str, code: str, docstrings: str) -> bool:
    """By keeping one as an attribute, or by what its docstrings promise."""
    kept = re.findall(r"self\.(\w+)(?=(?:, self\.\w+)* [-+]?= )", code)
    if any(names.surely(name, "b") or name == "b" for name in kept):
        return not re.search("fit intercept|add (bias|intercept)", words)
    if re.search(_EXPECTS_ONES, docstrings):
        return False
    return bool(re.search(_PROMISES_INTERCEPT, docstrings))
