"""A piece of code to review, and what can be told about it without running it."""

import ast
import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.diagnosis.source import Source
from gdreg.check.diagnosis.syntax import is_attribute, is_number, root, sign, sites, text
from gdreg.check.static import names, roles
from gdreg.check.static.hints import Hints, hints
from gdreg.check.static.loops import counts_steps, is_marked
from gdreg.check.static.outlines import has_form
from gdreg.check.static.usage import Use, uses
from gdreg.check.student import Namespace, globals_read, instructions, is_attempt, plain

REQUIRED = inspect.Parameter.empty
SETTINGS = ("rate", "steps", "batch", "penalty", "tolerance")


class Parameter(NamedTuple):
    name: str
    place: str  # "call", "init" for a class's constructor, or "global" for a variable outside
    default: Any = REQUIRED


@dataclass
class Clues:
    """What the review has learned about a piece from the rest of its file."""

    features: int | None = None  # that the fit of its class takes: 0 for any number
    ones: str = ""  # where the column of ones comes from in that fit
    has_flat_targets: bool = False  # whether that fit is written for a flat y
    may_be_scaled: bool = False  # whether that fit may scale the data
    may_be_transposed: bool = False  # whether the file has examples in columns
    may_be_narrow: bool = False  # whether the file is written for one feature
    is_shown: bool = False  # to have its role, by being right for some other convention
    has_rival: bool = False  # whether the file has a right function for the role that it names


@dataclass(eq=False)
class Piece:
    """A function, one method of a class, or some loose statements, which have no name."""

    name: str
    function: Any
    parameters: Sequence[Parameter]
    family: Sequence[Any]  # the function and the student's helpers that it reaches
    sources: Sequence[Source]  # of those among them that can be read
    owner: type | None = None  # the class, for a method
    predict: str = ""  # the owner's method that gives predictions, or scaled data
    fitted: Callable[..., Any] | None = None  # makes a fitted model, for a method that needs one
    outputs: Sequence[str] = ()  # the globals that it writes
    seen: Namespace = field(default_factory=dict)  # the arguments in the file's own call
    options: Namespace = field(default_factory=dict)  # to pass in place of some defaults
    clues: Clues = field(default_factory=Clues)

    def freeze(self) -> None:
        """Work out every fact now, so that none is taken from code with an edit in it."""
        for name, value in vars(Piece).items():
            if isinstance(value, cached_property):
                getattr(self, name)

    @property
    def namespace(self) -> Namespace:
        return self.family[0].__globals__

    @property
    def signature(self) -> str:
        place = "init" if self.name.endswith(".__init__") else "call"
        return f"{self.name}({', '.join(p.name for p in self.parameters if p.place == place)})"

    @property
    def is_scaler(self) -> bool:
        """For the fit of a class: whether it learns a scaling, and not coefficients."""
        is_named = names.role(self.name.partition(".")[0]) == "scale"
        return self.predict == "transform" or (is_named and names.role(self.predict) != "predict")

    @property
    def is_a_report(self) -> bool:
        """Whether it only prints some scores, which it has been made to return."""
        return any(hasattr(node, "is_a_report") for node in self.own_nodes[:1])

    @cached_property
    def nodes(self) -> list[Any]:
        return [node for source in self.sources for node in ast.walk(source.tree)]

    @cached_property
    def own_nodes(self) -> list[Any]:
        """Without those of its helpers."""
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
        steps = (step for code in codes for step in instructions(code))
        found += [step.argval for step in steps if step.opname != "LOAD_CONST"]
        spaced = (" ".join(names.words(name)) for name in found if isinstance(name, str))
        return " ".join(dict.fromkeys(spaced))

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.words))

    @cached_property
    def hints(self) -> Hints:
        docstrings = " ".join(each.__doc__ or "" for each in (self.function, self.owner) if each)
        return hints(self.words, self.code, docstrings)

    @cached_property
    def named_role(self) -> str:
        return roles.by_name(self)

    @cached_property
    def role(self) -> str:
        """The role that its name suggests, or failing that, its form."""
        return self.named_role or roles.by_form(self)

    @cached_property
    def has_its_form(self) -> bool:
        return self.role not in ("", "none") and has_form(self.code, self.role, self.helpers)

    @property
    def helpers(self) -> list[str]:
        return [each.__name__ for each in self.family]

    @property
    def has_rate(self) -> bool:
        """Whether a parameter is a factor of what an update takes off."""
        return any(Use.RATE in each for each in self.uses.values())

    @cached_property
    def uses(self) -> Mapping[str, set[Use]]:
        """What the code does with each parameter."""
        trees = [source.tree for source in self.sources]
        holders = {
            "call": self.own_nodes[:1],
            "init": [tree for tree in trees if getattr(tree, "name", "") == "__init__"],
            "global": trees,
        }
        return {
            name: {use for tree in holders[place] for use in uses(name, tree, trees)}
            for name, place, _ in self.parameters
        }

    @cached_property
    def called(self) -> set[str]:
        """The names that it calls as functions."""
        return {n.func.id for n in self.nodes if isinstance(getattr(n, "func", None), ast.Name)}

    @cached_property
    def variables_read(self) -> set[str]:
        """Those whose values it uses, such as `rate` and `self.beta`."""
        return {root(n) for n in self.nodes if isinstance(getattr(n, "ctx", None), ast.Load)}

    @cached_property
    def globals_used(self) -> set[str]:
        return {name for member in self.family for name in globals_read(member.__code__)}

    @cached_property
    def literals(self) -> list[float]:
        """The numbers written in it. Of loose statements, only those in marked loops count."""
        trees = [source.tree for source in self.sources]
        if not self.name:
            trees = [*filter(is_marked, self.own_nodes), *trees[1:]]
        nodes = (site.node for tree in trees for site in sites(tree))
        return list(dict.fromkeys(float(node.value) for node in nodes if is_number(node)))

    @cached_property
    def labels(self) -> set[str]:
        """Its attributes and strings, which may name the columns of a data frame."""
        attributes = {node.attr for node in self.nodes if isinstance(node, ast.Attribute)}
        values = (node.value for node in self.nodes if isinstance(node, ast.Constant))
        return attributes | {value for value in values if isinstance(value, str)}

    @cached_property
    def step_loops(self) -> list[Any]:
        return list(filter(counts_steps, self.nodes))

    @cached_property
    def has_own_step_loop(self) -> bool:
        return any(map(counts_steps, self.own_nodes))

    @cached_property
    def returns_from_loop(self) -> bool:
        inside = (node for loop in self.step_loops for node in ast.walk(loop))
        return any(isinstance(n, ast.Return) and n in self.own_nodes and n.value for n in inside)

    @cached_property
    def may_stop(self) -> bool:
        """Whether its loop of steps has a test that can end it."""
        inside = (node for loop in self.step_loops for node in ast.walk(loop))
        tests = [node for node in inside if isinstance(node, ast.If | ast.While)]
        return any(re.search(r"^while|\b(break|return|raise)\b", text(node)) for node in tests)

    def helper_for(self, parameter: str) -> str:
        """The name of the student's function that a parameter such as `cost_function` is for."""
        theirs = {
            name: value
            for name, value in self.namespace.items()
            if is_attempt(value)
            and value is not self.function
            and getattr(plain(value), "__globals__", None) is self.namespace
        }
        passed = [name for name, value in theirs.items() if value is self.seen.get(parameter)]
        alike = [name for name in theirs if names.role(name) == names.role(parameter)]
        namesake = [parameter] if parameter in theirs else []
        return next(iter([*passed, *namesake, *alike]), parameter)

    def other_options(self) -> Iterator[Namespace]:
        """Each value that the code compares an option with, and each switch set the other way."""
        for name, _, default in self.parameters:
            if isinstance(default, str) or isinstance(self.seen.get(name), str):
                chosen = re.findall(rf"\b_?{name}_? == '(\w+)'", self.code)
                yield from ({name: each} for each in dict.fromkeys(chosen) if each != default)
            elif isinstance(default, bool) and not names.surely(name, "flag"):
                is_another_model = re.search("intercept|bias|return|copy", name)
                if not is_another_model:
                    yield {name: not default}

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
