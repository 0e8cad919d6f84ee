"""A piece of code to review, and what can be told about it without running it."""

import ast
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.conventions import names
from gdreg.check.diagnosis.source import Source
from gdreg.check.diagnosis.syntax import assigned, is_attribute, root, sign, text
from gdreg.check.student import Namespace, instructions, outside

REQUIRED = inspect.Parameter.empty
SETTINGS = ("rate", "steps", "batch", "penalty", "tolerance")
_VARIANTS = re.compile(
    r"momentum|velocity|nesterov|adam|adagrad|rmsprop|decay|schedul|anneal|armijo|backtrack|"
    r"line search|conjugate|newton|hessian|coordinate|\bclip|beta2 .*sqrt|sqrt .*beta2"
)


class Parameter(NamedTuple):
    name: str
    place: str  # "call", "init" for a class's constructor, or "global" for a variable outside
    default: Any = REQUIRED


@dataclass(eq=False)
class Piece:
    """A function, one method of a class, or a loose loop that has been made into a function."""

    name: str
    function: Any
    parameters: Sequence[Parameter]
    family: Sequence[Any]  # the function and the student's helpers that it reaches
    sources: Sequence[Source]  # of those among them that can be read
    owner: type | None = None  # the class, for a method
    predict: str = ""  # the owner's method that gives predictions, or scaled data
    fitted: Callable[..., Any] | None = None  # makes a fitted model, for a method that needs one
    outputs: Sequence[str] = ()  # the globals that it writes
    fixed: Namespace = field(default_factory=dict)  # other globals that a loose loop needs
    rows: int | None = None  # if it works for only one number of rows
    features: int | None = None  # if that is settled: 0 for any number
    seen: Namespace = field(default_factory=dict)  # the arguments in the file's own call
    loose: str = ""  # what it seems to be, if it is outside any function: "loop", for one
    may_be_transposed: bool = False  # whether the rest of its file has examples in columns
    may_be_scaled: bool = False  # whether the fit of its class may scale the data
    may_be_narrow: bool = False  # whether the rest of its file is written for one feature

    @property
    def namespace(self) -> Namespace:
        return self.family[0].__globals__

    @cached_property
    def role(self) -> str:
        """The role that its name suggests."""
        if self.loose:
            return "scale" if self.loose == "scaling" else "fit"
        return names.role(self.name.rpartition(".")[2])

    @cached_property
    def nodes(self) -> list[Any]:
        return [node for source in self.sources for node in ast.walk(source.tree)]

    @cached_property
    def own_nodes(self) -> list[Any]:
        own = [source for source in self.sources if source.function is self.family[0]]
        return [node for source in own for node in ast.walk(source.tree)]

    @cached_property
    def code(self) -> str:
        return "\n".join(text(source.tree) for source in self.sources)

    @cached_property
    def words(self) -> str:
        """Those of all its identifiers, in lower case."""
        codes = [member.__code__ for member in self.family]
        found = [self.name, *(n for code in codes for n in (code.co_name, *code.co_varnames))]
        found += [
            s.argval for code in codes for s in instructions(code) if s.opname != "LOAD_CONST"
        ]
        spaced = (" ".join(names.words(name)) for name in found if isinstance(name, str))
        return " ".join(dict.fromkeys(spaced))

    @cached_property
    def called(self) -> set[str]:
        """The names that it calls as functions."""
        return {n.func.id for n in self.nodes if isinstance(getattr(n, "func", None), ast.Name)}

    @cached_property
    def is_random(self) -> bool:
        return self.mentions(r"rand|shuffle|permut|choice|sample\b|uniform|normal\b")

    @cached_property
    def generators(self) -> Namespace:
        """The random generators that it takes from outside."""
        used = (item for member in self.family for item in outside(member).items())
        return {k: v for k, v in used if isinstance(v, np.random.Generator | np.random.RandomState)}

    @property
    def is_loose(self) -> bool:
        return bool(self.loose)

    @property
    def signature(self) -> str:
        if self.is_loose:
            return self.name
        return f"{self.name}({', '.join(p.name for p in self.parameters if p.place == 'call')})"

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.words))

    @cached_property
    def step_loops(self) -> list[Any]:
        return [node for node in self.nodes if getattr(node, "counts_steps", False)]

    @cached_property
    def returns_from_loop(self) -> bool:
        inside = (node for loop in self.step_loops for node in ast.walk(loop))
        return any(isinstance(n, ast.Return) and n in self.own_nodes and n.value for n in inside)

    @cached_property
    def running_costs(self) -> list[str]:
        """The variables in which each step works out a squared-error cost, if only to print it."""
        inside = (node for loop in self.step_loops for node in ast.walk(loop))
        setters = [node for node in inside if isinstance(node, ast.Assign | ast.AugAssign)]
        others = [n for n in setters if names.is_other_measure(text(n))]
        named = {name for node in setters for name in assigned(node) if names.is_plainly_cost(name)}
        return sorted(named.difference(*map(assigned, others)))

    @cached_property
    def has_own_step_loop(self) -> bool:
        return any(node in self.step_loops for node in self.own_nodes)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The values of those that are hard-coded in it, by their meanings."""
        return {n.setting: n.args[1].value for n in self.nodes if hasattr(n, "setting")}

    @property
    def setting_names(self) -> dict[str, str]:
        return {n.setting: n.variable for n in self.nodes if hasattr(n, "setting")}

    @cached_property
    def scales(self) -> bool:
        """Whether it may scale the features itself."""
        return self.mentions(r"\b(std|var|ptp|max|sigma|sd)\b|scal|normali|standard|cent[er]")

    @cached_property
    def is_variant(self) -> bool:
        """Whether its steps are meant to be other than a constant rate times the gradient."""
        changed = {name for loop in self.step_loops for name in assigned(loop)}
        varies = any(names.surely(name, "rate") for name in changed)
        return varies or bool(_VARIANTS.search(self.words))

    @cached_property
    def may_be_stochastic(self) -> bool:
        loops = sum(isinstance(node, ast.For | ast.While) for node in self.nodes)
        random = self.mentions(
            r"sgd|stochastic|batch size|mini|shuffle|permut|randint|choice|randr"
        )
        return random or loops > len(self.step_loops)

    @cached_property
    def has_vectors(self) -> bool:
        signs = r" @ |dot\(|\.T\b|zeros|ones|axis|matmul|einsum|linalg|\[[jk]\]|\[1:\]|\.fit\("
        return bool(re.search(signs, self.code)) or not self.sources

    @cached_property
    def adds_ones(self) -> bool:
        """Whether it always joins a column of ones on to its data."""
        joins = r"(stack|concatenate|append)\(.*ones|c_\[.*ones|insert\(\w+, 0, (values=)?1\b"
        is_optional = re.search(r"if .*(inter|bias|shape|ones|all\()", self.code)
        return bool(re.search(joins, self.code)) and not is_optional

    @cached_property
    def claims_many(self) -> bool:
        """Whether it is written for any number of features."""
        general = r"axis=|\.shape\[(1|-1)\]|len\(\w+\[0\]\)|len\((theta|w|weights|beta)\)|\.shape\n"
        return bool(re.search(general, self.code)) and not self.claims_few

    @cached_property
    def claims_few(self) -> bool:
        """Whether it picks its coefficients or columns one by one, or counts them as 2 or 3."""
        picked = r"(?<!shape)\[(:, |\w+, )?[12](, 0|:[23])?\]|[xX]\w*\[(:, |\w+, |\w+\]\[)0\]"
        counted = r"(zeros|ones|randn?|random)\(+(size=\(?)?(1, )?[23]\b|\[-?[\d.]+, -?[\d.]+[],]"
        return bool(re.search(f"{picked}|{counted}", self.code))

    @cached_property
    def claims_intercept(self) -> bool:
        """Whether it says that it fits an intercept to features that have no column of ones."""
        stored = [root(n) for n in self.nodes if isinstance(getattr(n, "ctx", None), ast.Store)]
        kept = [name for name in stored if name.startswith("self.")]
        if any(names.surely(name, "b") or name == "self.b" for name in kept):
            return not self.mentions("fit intercept|add (bias|intercept)")
        described = " ".join(each.__doc__ or "" for each in (self.function, self.owner) if each)
        if re.search(
            r"ones|1s|1's|column|design|origin|(no|without( an?)?) (inter|bias)", described
        ):
            return False
        return bool(re.search(r"intercept|scikit|sklearn|polyfit", described, re.IGNORECASE))

    @cached_property
    def keys(self) -> list[str]:
        """The names by which it picks columns of a data frame or entries of a dictionary."""
        given = {each.name for each in self.parameters}
        found = []
        for node in sorted(self.nodes, key=_position):
            if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
                picks = [getattr(each, "value", None) for each in ast.walk(node.slice)]
                if root(node) in given or "row" in root(node):
                    found += [pick for pick in picks if isinstance(pick, str)]
            elif isinstance(node, ast.Attribute) and not _is_array_attribute(node.attr):
                is_data = root(node) in given or "table" in names.meanings(root(node))
                found += [node.attr] if is_data and not is_attribute(node) else []
        return list(dict.fromkeys(found))

    @cached_property
    def returned(self) -> Mapping[int, Sequence[str]]:
        """The names of the things that it returns, for each number of them."""
        found = {}
        for node in self.own_nodes:
            if isinstance(node, ast.Return) and node.value:
                several = isinstance(node.value, ast.Tuple | ast.List)
                items = node.value.elts if several else [node.value]  # type: ignore[attr-defined]
                found[len(items)] = [_main_name(item) for item in items]
        return found


def _position(node: Any) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def _is_array_attribute(name: str) -> bool:
    tables = "iloc loc values to_numpy iterrows itertuples columns index drop iat at sample assign"
    return hasattr(np.matrix, name) or hasattr(list, name) or name in [*tables.split(), "get"]


def _main_name(node: Any) -> str:
    """The variable that an expression is mostly about: `w` for `float(w)` and for `w - step`."""
    if isinstance(node, ast.Name):
        return node.id
    while not isinstance(node, ast.Name):
        if isinstance(node, ast.BinOp) and sign(node) in ("+", "-", "/"):
            node = node.left
        elif isinstance(node, ast.Call) and (node.args or isinstance(node.func, ast.Attribute)):
            is_method = isinstance(node.func, ast.Attribute) and root(node.func) not in ("np", "pd")
            node = node.func if is_method or not node.args else node.args[0]
        else:
            break
    return "" if names.surely(root(node), "X", "y") else root(node)
