"""Which lines may hold a fault that has been seen, and which of them most likely does."""

import ast
import re
from collections.abc import Collection
from itertools import product
from typing import Any

from gdreg.check import faults
from gdreg.check.diagnosis.errors import raised
from gdreg.check.diagnosis.findings import Finding
from gdreg.check.diagnosis.syntax import text
from gdreg.check.faults import Wrong
from gdreg.check.running import place
from gdreg.check.static import idioms, names
from gdreg.check.static.flow import assignments, free_names, is_update, names_set
from gdreg.check.static.pieces import Piece

_PICKS_ROWS = rf"{idioms.DRAW}|permutation\(|slice\(|\[[^],]+:[^]]*]"
_WHY = {
    faults.NEW_ROWS: ", which takes its statistics from the new rows, not from the training rows",
    faults.UNPAIRED: ": each row must keep its own target when rows are shuffled",
}


def finding_for(piece: Piece, fault: Wrong) -> Finding:
    """The fault in words, with the line that is most to be suspected if no edit mends it."""
    if fault.error:
        found = raised(fault.error, piece.namespace)
        return found._replace(symptom=f"{fault.finding.symptom} {found.symptom}".strip())
    for node in suspects(piece, fault):
        holder = next(source for source in piece.sources if node in ast.walk(source.tree))
        where = place(getattr(node, "filename", holder.function.__code__.co_filename), node.lineno)
        guess = f"Look at {where}{_WHY.get(fault.finding.label, '')}."
        return fault.finding._replace(guess=guess, line=node.lineno)
    return fault.finding


def statements_of(piece: Piece, function: str = "") -> list[Any]:
    """Its simple statements in order; only those of the named function, if one is named."""
    found: list[Any] = []
    for source in piece.sources:
        if function in ("", source.function.__name__):
            kinds = ast.Assign | ast.AugAssign | ast.Return | ast.Expr
            own: list[Any] = [node for node in ast.walk(source.tree) if isinstance(node, kinds)]
            found += sorted(own, key=lambda node: node.lineno)
    return found


def having(statements: list[Any], pattern: str) -> list[Any]:
    return [node for node in statements if re.search(pattern, text(node))]


def suspects(piece: Piece, fault: Wrong) -> list[Any]:
    """The likeliest first."""
    statements = statements_of(piece)
    match fault.finding.label:
        case faults.NEW_ROWS:
            fitting = statements_of(piece, piece.function.__name__) + statements_of(
                piece, "__init__"
            )
            found = having(statements, r"\b(mean|std|min|max)\(")
            return having(found, "test|new|val") + [n for n in found if n not in fitting] + found
        case faults.OTHER_UNITS:
            working = having(statements_of(piece, piece.predict), r"^(?!return \w+$)")[::-1]
            return working if piece.hints.scales else having(working, r"ones|insert\(") + working
        case faults.WRONG_RESULT:
            setters = [n for n in statements if fault.part and _is_about(n, (), fault.part)]
            conversions = having([n for n in setters if not _is_in_loop(piece, n)], r" [-+] |mean")
            return conversions[::-1] + statements_of(piece, piece.function.__name__)[::-1]
        case faults.MISALIGNED:
            return having(statements, r"Series\(|reset_index\(")[::-1] + having(statements, " - ")
        case faults.LEFT_OUT:
            return having(statements, _PICKS_ROWS) + _of_the_steps(statements, fault)
        case faults.STOPS_EARLY:
            tests = [node for node in piece.nodes if isinstance(node, ast.If | ast.While)]
            return having(tests, r"^while|\b(break|return)\b|= (True|False)")[::-1]
        case faults.TOO_MANY_STEPS:
            return piece.step_loops
        case faults.LOST_ONES:
            return having(statements, r" - .* / ") + having(statements, r"zeros\(|ones\(")
        case faults.UNPAIRED:
            shuffles = having(statements, idioms.SHUFFLE)
            orders = {name for node in shuffles for name in names_set(node)}
            uses = [node for node in statements if free_names(node) & orders]
            twice = having(shuffles, rf"({idioms.SHUFFLE}).*({idioms.SHUFFLE})")
            return [
                *twice,
                *shuffles[1:],
                *_targets_after(statements, shuffles[:1]),
                *uses,
                *shuffles,
            ]
        case faults.WRONG_HISTORY:
            filling = [n for n in statements if any(name in text(n) for name in fault.about)]
            filling = having(filling, r"^(?!return |print\()(?!.*\[]$)")
            return having(filling, idioms.TOTAL) + having(statements, idioms.SQUARE) + filling[::-1]
        case faults.UNUSED_INTERCEPT:
            return [node for node in having(statements, r"dot\(| @ | \* ") if not is_update(node)]
        case faults.WRONG_PENALTY:
            return _penalties(statements)
    return _of_the_steps(statements, fault)


def _is_in_loop(piece: Piece, node: Any) -> bool:
    return any(node in ast.walk(loop) for loop in piece.step_loops)


def _penalties(statements: list[Any]) -> list[Any]:
    """Those that use λ. A penalty in the cost is trusted before one in the gradient."""
    found = []
    for node in having(statements, r" [-+*]=? "):
        read = [name for name in free_names(node) if not names.surely(name, "rate")]
        if any("penalty" in names.meanings(name) for name in read):
            found.append(node)
    found += having(statements, r"eye\(|identity\(")
    return sorted(found, key=lambda n: "** 2" in text(n) or (is_update(n) and "(" in text(n)))


def _of_the_steps(statements: list[Any], fault: Wrong) -> list[Any]:
    """The derivative that goes into a wrong update, then that update, then any formula."""
    if fault.part == "w":
        statements = [node for node in statements if not _is_for_the_intercept(node)]
    setters = [node for node in statements if _is_about(node, fault.about, fault.part)]
    updates = list(filter(is_update, setters))
    if not updates and fault.steps.variables:
        updates = list(filter(is_update, statements))
    if fault.finding.label == faults.ONE_AT_A_TIME:
        updates.reverse()  # the later ones see what the earlier have done
    totals, derivatives = having(statements, rf"{idioms.TOTAL}| [-+]= "), []
    if updates and not re.search(idioms.TOTAL, text(updates[0])):
        used = free_names(updates[0]) - names_set(updates[0])
        derivatives = [n for n in totals if n.lineno < updates[0].lineno and names_set(n) & used]
    named = setters[::-1] if fault.about or fault.part else []
    formulas = having(statements, rf"\*\*|{idioms.SOLVING}| / | \* ")
    return [*derivatives[::-1], *updates, *named, *totals, *formulas]


def _is_for_the_intercept(node: Any) -> bool:
    """Whether all that it sets is named as a derivative for it, as `dj_db` is."""
    found = names_set(node)
    return bool(found) and all(names.is_derivative(each) and each.endswith("db") for each in found)


def _is_about(node: Any, variables: Collection[str], part: str) -> bool:
    """Whether a statement sets one of these variables, or with none, one named as that part."""
    found = {name.rpartition(".")[2] for name in names_set(node)}
    if variables:
        return any(name.rpartition(".")[2] in found for name in variables)
    wanted = {part} if part else {"theta", "w", "b"}
    found = {name for name in found if part != "w" or not names.surely(name, "b")}
    return any(wanted & set(names.meanings(name)) for name in found)


def _targets_after(statements: list[Any], shuffles: list[Any]) -> list[Any]:
    """The statements after a shuffle that set targets without using it."""
    found = []
    for shuffle, node in product(shuffles, statements):
        order = names_set(shuffle)
        for _, target, value in assignments(node) if order and node.lineno > shuffle.lineno else ():
            is_targets = any(names.surely(each, "y") for each in names_set(target))
            if is_targets and not order & free_names(value):
                found.append(node)
    return found
