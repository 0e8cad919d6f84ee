"""The pieces of code in a namespace: its functions, and the methods of its classes."""

import ast
import inspect
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack
from numbers import Real
from typing import Any

import numpy as np

from gdreg.check.diagnosis.source import Source, edited, read
from gdreg.check.diagnosis.syntax import NUMPY, Edit, text
from gdreg.check.static import names
from gdreg.check.static.effects import drop_effects
from gdreg.check.static.flow import is_update, names_set
from gdreg.check.static.loops import counts_steps, mark
from gdreg.check.static.outlines import has_form, is_linear
from gdreg.check.static.pieces import REQUIRED, Parameter, Piece
from gdreg.check.static.prints import keep_printed_costs, return_printed_scores
from gdreg.check.static.rounding import drop_rounding
from gdreg.check.student import (
    family,
    given,
    globals_read,
    instructions,
    is_data,
    is_students,
    methods,
)

_GROUPS = {
    "data": {"X", "table"},
    "target": {"y", "table"},
    "coefficients": {"theta", "w", "b", "w2"},
}


class Library:
    """The student's functions with their sources, each read and marked once. Until `undo` is
    closed, they run their marked code."""

    def __init__(self, undo: ExitStack, top_level: Collection[str] = ()) -> None:
        self.undo = undo
        self.top_level = top_level  # the names that the file assigns, even if that failed
        self._sources: dict[Any, Source | None] = {}

    def sources(self, functions: Collection[Any]) -> list[Source]:
        for function in functions:
            if function not in self._sources:
                self.add(function, read(function))
        return [source for each in functions if (source := self._sources[each])]

    def add(self, function: Any, source: Source | None) -> None:
        self._sources[function] = source
        if source:
            _call_it_self(source)
            drop_effects(source.tree)
            if isinstance(source.tree, ast.FunctionDef):
                drop_rounding(source.tree)
                keep_printed_costs(source.tree.body)
                if names.role(source.tree.name) in ("", "none", "score"):
                    return_printed_scores(source.tree)
            mark(source.tree)
            self.undo.enter_context(edited(source, []))

    def keep_mended(self, source: Source, edit: Edit) -> None:
        """From now on the function runs with this edit made, so its callers can be judged."""
        self.undo.enter_context(given(source.function.__globals__, {NUMPY: np}))
        self.undo.enter_context(edited(source, edit.changes))

    def pieces(self, name: str, value: Any) -> list[Piece]:
        if isinstance(value, type):
            return list(self._of_class(name, value))
        piece = self._piece(name, value, _parameters(value, "call"), family(value))
        passed = [
            piece.namespace.get(piece.helper_for(each.name))
            for each in piece.parameters
            if each.name in piece.called
        ]
        passed += [each.default for each in piece.parameters if callable(each.default)]
        helpers = [each for helper in passed if is_students(helper) for each in family(helper)]
        members = list(dict.fromkeys([*piece.family, *helpers]))
        return [self._piece(name, value, _parameters(value, "call"), members)]

    def _piece(
        self, name: str, function: Any, parameters: list[Parameter], members: list[Any], **more: Any
    ) -> Piece:
        codes = [member.__code__ for member in members]
        written = [s.argval for c in codes for s in instructions(c) if s.opname == "STORE_GLOBAL"]
        outside = list(self._outside(parameters, members))
        coefficients = _GROUPS["coefficients"]
        kept = [each.name for each in outside if coefficients & set(names.meanings(each.name))]
        sources = self.sources(members)
        for each in sources:
            kept += sorted(names_set(each.tree) & set(globals_read(each.function.__code__)))
        outputs = list(dict.fromkeys([*written, *kept]))
        return Piece(
            name, function, [*parameters, *outside], members, sources, outputs=outputs, **more
        )

    def _outside(self, parameters: list[Parameter], members: list[Any]) -> Iterator[Parameter]:
        """The globals that serve as arguments. One that repeats a parameter does not."""
        space = members[0].__globals__
        own = [each.name for each in parameters]
        for name in dict.fromkeys(n for each in members for n in globals_read(each.__code__)):
            value = space.get(name, REQUIRED)
            is_absent = value is REQUIRED and name in self.top_level
            if name in own or not (is_data(value) or is_absent) or not names.meanings(name):
                continue
            groups = [group for group in _GROUPS.values() if names.surely(name, *group)]
            repeats = any(names.surely(other, *group) for group in groups for other in own)
            if not repeats or (isinstance(value, Real) and len(own) < 4):
                yield Parameter(name, "global", value)

    def _of_class(self, name: str, cls: type) -> Iterator[Piece]:
        """A piece for each way to fit it. Other methods are examined once one of those works."""
        own = methods(cls)
        predicts = [key for key in own if _is_predict(key, own[key])]
        predict = min(predicts, key=_order_of_predicts, default="")
        if not predict and names.role(name) == "scale":  # whatever applies the scaling
            others = (
                key for key in own if key[0] != "_" and not names.role(key) and "inv" not in key
            )
            predict = next(others, "")
        predict = predict or self._unnamed_predict(own)
        fits = [key for key in own if names.role(key) == "fit" or self._fits(key, own[key])]
        fits = [key for key in fits if _may_fit(own, key) or _solves(own[key])] or fits
        used = {other for key in fits for other in own[key].__code__.co_names if other != key}
        outermost = [key for key in fits if key not in used]
        outermost = [key for key in outermost if key[0] != "_"] or outermost
        is_unwritten = any("NotImplementedError" in f.__code__.co_names for f in own.values())
        is_base = is_unwritten and bool(type.__subclasses__(cls))
        if inspect.isabstract(cls) or is_base:
            return
        takes_targets = any(names.surely(p.name, "y", "table") for p in _parameters(cls, "init"))
        if not outermost and predict and takes_targets:
            outermost = ["__init__"]
        for key in outermost:
            members = reached(own, [key, "__init__", predict])
            parameters = _parameters(cls, "init")
            taken = [] if key == "__init__" else _parameters(own[key], "call", method=cls)
            parameters = [each for each in parameters if each.name not in {p.name for p in taken}]
            label = f"{name}.{key}"
            yield self._piece(
                label, own[key], parameters + taken, members, owner=cls, predict=predict
            )

    def _unnamed_predict(self, own: Mapping[str, Any]) -> str:
        """The one method that takes rows as the fit does, and adds up their products with the
        model's own numbers."""
        taken = {key: [*inspect.signature(own[key]).parameters][1:] for key in own}
        rows = {each[0] for each in taken.values() if len(each) > 1}
        found = []
        for key in (key for key in own if key[0] != "_" and not names.role(key)):
            code = "".join(text(source.tree) for source in self.sources([own[key]]))
            last = code.rpartition("\n")[2]
            is_a_line = re.search(r"return .*self\.", last) and is_linear(last)
            takes_rows = len(taken[key]) == 1 and taken[key][0] in rows
            if takes_rows and is_a_line and has_form(code, "predict", [key]):
                found.append(key)
        return found[0] if len(found) == 1 else ""

    def _fits(self, name: str, method: Any) -> bool:
        """Whether a method of any name takes steps, or solves equations."""
        trees = [source.tree for source in self.sources([method])]
        loops = any(counts_steps(n) for tree in trees for n in ast.walk(tree))
        updates = [text(n) for tree in trees for n in ast.walk(tree) if is_update(n)]
        steps = any(re.match(r"(self\.\w+) (-=|= \1 -) ", each) for each in updates)
        if loops:
            return names.role(name) in ("", "gradient")
        keeps_result = re.search(r"return .|self\.\w+ = ", "\n".join(map(text, trees)))
        return bool((_solves(method) and keeps_result) or steps) and not names.role(name)

    def measures(self, fit: Piece, fitted: Callable[..., Any]) -> Iterator[Piece]:
        """The methods of a class that give a cost or a score, or whose names say nothing."""
        assert fit.owner
        own = methods(fit.owner)
        for key, function in own.items():
            is_unnamed = not names.role(key) and key[0] != "_" and function is not fit.function
            is_unnamed |= any(
                hasattr(each.tree, "is_a_report") for each in self.sources([function])
            )
            is_property = isinstance(getattr(fit.owner, key), property)
            if (names.role(key) in ("cost", "score") or is_unnamed) and not is_property:
                label = f"{fit.name.partition('.')[0]}.{key}"
                parameters = _parameters(function, "call", method=fit.owner)
                members = reached(own, [key])
                yield self._piece(
                    label, function, parameters, members, owner=fit.owner, fitted=fitted
                )


def _call_it_self(source: Source) -> None:
    """A method may have another name for its object, whose attributes are still variables."""
    first = source.tree.args.args[:1]
    is_plain = not getattr(source.tree, "decorator_list", True)
    is_method = is_plain and source.function.__qualname__.count(".") == 1
    if is_method and first and first[0].arg != "self":
        for node in ast.walk(source.tree):
            vars(node).pop("source", None)
            if isinstance(node, ast.Name) and node.id == first[0].arg:
                node.id = "self"
        first[0].arg = "self"


def reached(own: Mapping[str, Any], start: list[str]) -> list[Any]:
    """These methods, those that they call, and the functions that any of them use."""
    keys = [key for key in dict.fromkeys(start) if key in own]
    for key in keys:
        used = [step.argval for step in instructions(own[key].__code__)]
        keys += [other for other in own if other not in keys and other in used]
    return list(dict.fromkeys(member for key in keys for member in family(own[key])))


def _order_of_predicts(name: str) -> tuple[bool, bool, bool, int]:
    is_special = names.is_qualified(name) and name != "__call__"
    return name == "transform", is_special, "predict" not in name, len(name)


def _solves(method: Any) -> bool:
    return bool({"inv", "pinv", "solve", "lstsq"} & set(method.__code__.co_names))


def _may_fit(own: Mapping[str, Any], name: str) -> bool:
    """Whether a method keeps something or takes the data, as `best_step()` does not."""
    steps = (step for each in reached(own, [name]) for step in instructions(each.__code__))
    taken = [each.name for each in _parameters(own[name], "call")]
    takes_data = any(names.surely(each, "X", "table") for each in taken)
    return takes_data or any(step.opname in ("STORE_ATTR", "STORE_SUBSCR") for step in steps)


def _is_predict(name: str, function: Any) -> bool:
    if name not in ("transform", "__call__") and names.role(name) != "predict":
        return False
    others = list(inspect.signature(function).parameters.values())[1:]
    is_public = not name.startswith("_") or name == "__call__"
    if others and names.role(name) and names.is_qualified(name):
        is_public &= "X" in names.meanings(others[0].name)  # and not, say, a change in x
    return is_public and bool(others) and all(each.default is not REQUIRED for each in others[1:])


def _parameters(function: Any, place: str, method: type | None = None) -> list[Parameter]:
    try:
        found = list(inspect.signature(function).parameters.values())
    except ValueError:  # a class that inherits its constructor from a built-in type
        return []
    declared = inspect.getattr_static(method, function.__name__, None) if method else None
    if method and not isinstance(declared, staticmethod):
        found = found[1:]
    named = [each for each in found if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    return [Parameter(each.name, place, each.default) for each in named]
