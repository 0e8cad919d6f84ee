"""From a formula to its response, variables and terms. formulaic does the algebra.

formulaic reads what is inside a call as Python, so it never sees the user's text. Each variable
is replaced by a stand-in: `log(x) * g - 1` reaches it as `(v0) * (v1)`.
"""

import re
from collections import Counter
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

from gdreg.data.formula.columns import Header, read
from gdreg.data.formula.evaluation import resolve
from gdreg.data.formula.scope import Scope
from gdreg.data.formula.syntax import BACKTICKS, Node, columns_in, label, parse
from gdreg.data.formula.values import CATEGORIES
from gdreg.data.inputs import as_frame
from gdreg.data.trouble import refuse_trouble
from gdreg.support.errors import InputError

MOST_COLUMNS = 100_000
_MOST_CROSSED = 50

Term = tuple[int, ...]  # the variables that are multiplied, by position


class Model(NamedTuple):
    response: Node
    variables: tuple[Node, ...]  # all on the right side, in order, even if `- x` removes them
    terms: tuple[Term, ...]
    intercept: bool
    from_dot: frozenset[Node]  # the variables that only `.` brought in


def last_on_rest(table: Any) -> str:
    """The formula that explains the last column by the others.

    >>> last_on_rest({"size": [1], "price ($)": [2]})
    '`price ($)` ~ .'
    """
    frame = as_frame(table)
    names = [label(Node("column", name)) for name in Header(frame).names]
    if len(names) < 2:
        raise InputError(f"A fit needs at least two columns, and the table has {len(names)}.")
    refuse_trouble(frame, frame.columns[-1:])
    if read(frame.iloc[:, -1]).kind in CATEGORIES:
        numeric = [
            name for name, kind in zip(names, frame.dtypes, strict=True) if kind.kind in "if"
        ]
        example = " ~ ".join(numeric[:-3:-1]) if len(numeric) > 1 else "y ~ x"
        example = re.sub("`([^`]*)`", r"Q('\1')", example)
        raise InputError(
            f"With no formula, the last column is the response, but {names[-1]} holds text. "
            f'Give a formula, such as "{example}".'
        )
    return f"{names[-1]} ~ ."


def read_formula(formula: str, scope: Scope) -> Model:
    if not isinstance(formula, str):
        raise InputError(f"A formula is text, like 'y ~ x', not {type(formula).__name__}.")
    tree = parse(formula)
    if tree.kind != "chain" or tree.words != ("~",):
        raise InputError(f"The formula {formula!r} must have one ~, as in 'y ~ x'.")
    response = _variable(tree.parts[0], scope)
    right = _RightSide(scope, response)
    terms = sorted(right.expand(right.write(tree.parts[1], True)), key=len)
    if any(right.places.get(response) in term for term in terms):
        raise InputError(f"{label(response)} is the response, so it cannot be a predictor too.")
    from_dot = frozenset(right.places.keys() - right.named)
    return Model(response, tuple(right.places), tuple(terms), right.intercept, from_dot)


def _variable(node: Node, scope: Scope) -> Node:
    variable = resolve(node, scope, alone=True)
    if not columns_in(variable):
        raise InputError(f"{label(node)} in the formula names no column. {BACKTICKS}")
    return variable


def _operator(node: Node) -> str:
    """The first operator of a chain, or the sign of a prefix."""
    if node.kind == "chain":
        return node.words[0]
    return node.text if node.kind == "prefix" else ""


def _refuse_self_crossing(node: Node, power: str) -> NoReturn:
    raise InputError(
        f"In a formula, {label(node)} crosses a term with itself, which adds nothing to the model. "
        f"For a power of a number, write I({power.replace(':', ' * ')})."
    )


class _RightSide:
    """Rewrites the right side over stand-ins, noting the variables and the intercept."""

    def __init__(self, scope: Scope, response: Node) -> None:
        self.scope = scope
        self.response = response
        self.places: dict[Node, int] = {}
        self.named: set[Node] = set()
        self.dot: tuple[str, ...] = ()
        self.intercept = True

    def expand(self, text: str) -> tuple[Term, ...]:
        return _expand(text, self.dot) if text else ()

    def write(self, node: Node, adding: bool) -> str:
        """The text for formulaic; empty if there are no terms. `adding` is false after a minus."""
        symbol = _operator(node)
        if node.kind == "group":
            return self.write(node.parts[0], adding)
        if node.kind == "dot":
            return self.others()
        if node.kind == "number" and label(node) in ("0", "1"):
            self.intercept = adding if label(node) == "1" else not adding  # + 1 and - 0 keep it
            return ""
        if symbol in ("+", "-"):
            return self.sum(node, adding)
        if symbol == "^":
            return self.power(node, adding)
        if symbol in ("*", ":", "/", "%in%") and {"%%", "%/%"}.isdisjoint(node.words):
            text = self.write(node.parts[0], adding)
            for word, part in zip(node.words, node.parts[1:], strict=True):
                text = self.product(node, text, word, self.write(part, adding))
            part, times = Counter(node.parts).most_common(1)[0]
            if times > 1 and {"*", ":"}.issuperset(node.words) and self.is_one_term(part, adding):
                _refuse_self_crossing(node, f"{label(part)}^{times}")
            return text
        if symbol in ("|", "~"):
            raise InputError(f"{symbol} cannot join terms, as in {label(node)}. Use +, * or :.")
        if node.kind == "number":
            raise InputError(
                f"{label(node)} cannot be a term. Arithmetic goes inside I(), as in I(2 * x), "
                "and a column named by a number goes in backticks."
            )
        variable = _variable(node, self.scope)
        self.named.add(variable)
        return self.stand_in(variable)

    def is_one_term(self, node: Node, adding: bool) -> bool:
        """A dot may stand for one column only, but is meant as any number of them."""
        text = self.write(node, adding)
        return "." not in text and len(self.expand(text)) == 1

    def stand_in(self, variable: Node) -> str:
        return f"v{self.places.setdefault(variable, len(self.places))}"

    def others(self) -> str:
        left = columns_in(self.response)
        names = [name for name in self.scope.header.places if name not in left]
        if not names:
            raise InputError("The dot means the other columns, and the table has no others.")
        self.dot = tuple(self.stand_in(Node("column", name)) for name in names)
        return "(.)"

    def sum(self, node: Node, adding: bool) -> str:
        text = ""
        signs = ("+", *node.words) if node.kind == "chain" else (node.text,)
        for sign, part in zip(signs, node.parts, strict=True):
            piece = self.write(part, adding if sign == "+" else not adding)
            if piece and (text or sign == "+"):
                text += f" {sign} ({piece})" if text else f"({piece})"
        return text

    def product(self, node: Node, left: str, symbol: str, right: str) -> str:
        size = len(self.expand(left)) * len(self.expand(right))
        if not size:
            raise InputError(
                f"{label(node)} crosses terms with nothing. Arithmetic goes inside I(), "
                f"as in I({label(node)})."
            )
        if max(size, len(left) + len(right)) > MOST_COLUMNS or len(node.parts) > _MOST_CROSSED:
            raise InputError(
                f"{label(node)} has too many terms. The limit is {MOST_COLUMNS:,}, "
                f"of at most {_MOST_CROSSED} variables each."
            )
        if symbol == "%in%":  # formulaic's own would add the right side as terms
            symbol, right = ":", ":".join(f"v{i}" for term in self.expand(right) for i in term)
        return f"({left}) {symbol} ({right})"

    def power(self, node: Node, adding: bool) -> str:
        """(a + b)^3 as repeated crossing, which can stop once it finds no new terms."""
        exponent = label(node.parts[1])
        if node.parts[1].kind != "number" or not exponent.isdigit() or int(exponent) < 1:
            raise InputError(
                f"In a formula, ^ crosses terms and needs a whole number. For a power, write "
                f"I({label(node)})."
            )
        if int(exponent) > 1 and self.is_one_term(node.parts[0], adding):
            _refuse_self_crossing(node, label(node))
        text = base = self.write(node.parts[0], adding)
        for _ in range(min(int(exponent), len(self.expand(base))) - 1):
            crossed = self.product(node, base, ":", text)
            if self.expand(crossed) == self.expand(text):
                break
            text = crossed
        return text


@lru_cache(maxsize=64)
def _expand(text: str, dot: tuple[str, ...]) -> tuple[Term, ...]:
    if not re.search("[-*:/]", text):  # a plain sum needs no algebra, and so no slow import
        stand_ins = re.findall(r"\d+", text.replace(".", " ".join(dot)))
        return tuple((int(i),) for i in dict.fromkeys(stand_ins))
    from formulaic.parser import DefaultFormulaParser

    context = {"__formulaic_variables_available__": dot}
    terms = DefaultFormulaParser().get_terms(f"({text})", context=context).root
    return tuple(
        tuple(sorted(int(factor.expr[1:]) for factor in term.factors))
        for term in terms
        if term.degree
    )
