"""Finding the loops that count steps, and hard-coded settings, so as to control both."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import Any

from gdreg.check.conventions import names
from gdreg.check.diagnosis.syntax import assigned, is_number, root, text

SETTING = "_gdreg_setting"  # what a hard-coded setting is passed through, so that it can be varied


def mark(tree: Any) -> None:
    """Mark the loops that count steps, so that they can be cut short, and route hard-coded
    settings through SETTING, so that they can be varied."""
    text(tree)
    loops = list(step_loops(tree.body if isinstance(tree.body, list) else []))
    for loop in loops:
        loop.counts_steps = True
    changing = {name for loop in loops for name in assigned(loop)}
    bounds = " ".join(text(getattr(loop, "iter", None) or loop.test) for loop in loops)
    slots = list(_constants(tree))
    taken = {meaning for name, _, _ in slots for meaning in ["rate"] if _is_plainly(name, meaning)}
    for name, holder, key in slots:
        value = holder[key].value
        meaning = _setting(name, value, name in changing, name in bounds, taken)
        if meaning:
            call: Any = ast.parse(f"{SETTING}({meaning!r}, {value!r})", mode="eval").body
            call.setting, call.variable, call.is_fixed = meaning, name, True
            holder[key] = call


def _is_plainly(name: str, meaning: str) -> bool:
    return names.surely(name, meaning) and "alpha" not in name


def _setting(name: str, value: float, changes: bool, bounds: bool, taken: set[str]) -> str:
    """Which setting a variable with a constant first value is, if any."""
    possible = names.meanings(name)
    if bounds and not changes and isinstance(value, int) and value > 1 and "batch" not in name:
        return "steps" if "steps" in possible else ""
    if "rate" in possible and 0 < value <= 2 and (names.surely(name, "rate") or not changes):
        if _is_plainly(name, "rate") or not (taken or names.surely(name, "tolerance", "penalty")):
            return "rate"
        if names.surely(name, "rate"):
            return "penalty"  # alpha, beside a learning rate
    sure = [each for each in ("batch", "penalty", "tolerance") if names.surely(name, each)]
    return sure[0] if sure and not changes and (sure[0] != "tolerance" or value < 1) else ""


def _constants(tree: Any) -> Iterator[tuple[str, Any, Any]]:
    """Each variable that is set to a number, with the slot of that number."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            text(node)  # so that messages quote it as it was written
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                pairs = enumerate(zip(target.elts, node.value.elts, strict=False))
                yield from ((text(a), node.value.elts, i) for i, (a, b) in pairs if is_number(b))
            elif is_number(node.value):
                yield text(target), vars(node), "value"


def step_loops(block: Sequence[Any]) -> Iterator[Any]:
    """The outermost loops that repeat a number of times which the data does not decide."""
    for node in block:
        if counts_steps(node):
            yield node
        elif isinstance(node, ast.If | ast.With | ast.Try):
            yield from step_loops([*node.body, *getattr(node, "orelse", [])])


def counts_steps(node: Any) -> bool:
    if isinstance(node, ast.While):
        return not re.search(r"len\(|shape|< [mn]$", text(node.test))
    if not isinstance(node, ast.For) or not re.search(r"range\(|count\(", text(node.iter)):
        return False
    bounds = [n for n in ast.walk(node.iter) if isinstance(n, ast.Name | ast.Attribute)]
    if any(names.surely(text(each).rpartition(".")[2], "steps") for each in bounds):
        return True
    if re.search(r"len\(|shape|size", text(node.iter)):
        return False
    bound = getattr(node.iter, "args", [])[-1:]
    if "batch" in text(node.iter) or any(is_number(n) and n.value < 5 for n in bound):
        return False
    # A loop over rows or coefficients reads the entry at its index. One of steps only records.
    entries = [n for n in ast.walk(node) if isinstance(n, ast.Subscript)]
    indexed = [n for n in entries if text(node.target) in re.findall(r"\w+", text(n.slice))]
    read = {root(n) for n in indexed if isinstance(n.ctx, ast.Load) and "%" not in text(n.slice)}
    return not any(not names.is_cost(name) and not re.search("hist|path", name) for name in read)
