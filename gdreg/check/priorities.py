"""Which edits to try, and in which order, for a fault whose symptom has been seen."""

import ast
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from gdreg.check import faults
from gdreg.check.diagnosis.findings import Slip
from gdreg.check.diagnosis.syntax import Edit, Kind, Rank, sign, text
from gdreg.check.faults import Grade, Wrong
from gdreg.check.static import idioms, names
from gdreg.check.static.flow import free_names, is_update, names_set, sources_of
from gdreg.check.static.pieces import Piece
from gdreg.check.suspects import finding_for, having, statements_of, suspects

Delay = Callable[[Edit], int | None]  # by how many ranks an edit is put off; None to leave it out

_UNLIKELY = 3  # ranks by which the edits of a line are put off
_RESHAPES = r"^\(\w+\)\.sum\(|ravel\(\)$|\[:, None]$|\.T$"


def likeliest_first(slips: list[Slip], piece: Piece, fault: Wrong) -> list[Slip]:
    """Where what was seen points at one derivative, test or line, a slip there is the likeliest."""
    if slips and all(slip.edit.kind == Kind.NO_DIVISION for slip in slips):
        # It belongs beside another division, or else where the total is made.
        return sorted(slips, key=lambda slip: ("/" not in slip.where, slip.line))
    if fault.finding.label == faults.DIFFERENT_FACTORS:  # not where a derivative is only passed on
        return sorted(slips, key=lambda slip: isinstance(slip.edit.node, ast.Name))
    if fault.finding.label == faults.BROADCAST:  # made-up data is seldom where the slip is
        unlikely = r"rand|normal\(|`(\S+) (-=|= \1 -) "  # and an update only passes it on
        return sorted(slips, key=lambda slip: bool(re.search(unlikely, slip.where)))
    if fault.finding.label == faults.UNUSED_INTERCEPT:  # a function that predicts comes first
        return sorted(slips, key=lambda slip: "return " not in slip.where)
    if fault.finding.label == faults.LEFT_OUT:  # to move the updates makes it another method
        return sorted(slips, key=lambda slip: isinstance(slip.edit.changes[0][1], list))
    if fault.finding.label == faults.REVERSED:  # θ is far more often stepped by `-=` than by `+=`
        return sorted(slips, key=lambda slip: sign(slip.edit.node) != "+")
    updates = _updates(piece)
    if fault.part and len(set(map(sign, updates))) > 1:  # where one adds and another subtracts
        slips = sorted(slips, key=lambda slip: slip.edit.node not in updates)
        if slips and slips[0].edit.node in updates:
            return slips
    if not fault.part and not fault.error and fault.finding.label != faults.STOPS_EARLY:
        return slips
    suspect = finding_for(piece, fault).line
    copies = [slip for slip in slips if slip.edit.kind == Kind.NOT_A_COPY]  # spoils a right test
    return sorted(slips, key=lambda slip: slip not in copies and slip.edit.node.lineno != suspect)


def _updates(piece: Piece) -> list[Any]:
    """Those that are written with `-=` or `+=`, bar the totals that each step begins afresh."""
    found = [n for n in statements_of(piece) if isinstance(n, ast.AugAssign) and is_update(n)]
    scratch = {name for loop in piece.step_loops for name in loop.mark.scratch}
    return [node for node in found if not names_set(node) & scratch]


def delays(piece: Piece, fault: Wrong) -> Delay:
    statements, usual = statements_of(piece), _usual(piece, fault)
    match fault.finding.label:
        case faults.BROADCAST:
            return partial(_for_broadcast, usual)
        case faults.ONE_AT_A_TIME:
            return partial(_for_one_at_a_time, usual)
        case faults.UNPAIRED if shuffled := _shuffled(statements):
            return partial(_for_unpaired, usual, shuffled)
        case faults.UNUSED_INTERCEPT:
            updates = {node.lineno for node in statements if names_set(node) & set(fault.about)}
            return partial(_for_unused_intercept, fault, updates)
        case faults.STOPS_EARLY:
            return partial(_for_stopping, usual, _lines_of_steps(statements, fault))
        case faults.WRONG_HISTORY:
            return partial(_for_history, usual, _lines_of_steps(statements, fault))
    return usual


def _usual(piece: Piece, fault: Wrong) -> Delay:
    statements = statements_of(piece)
    unlikely = {node.lineno for node in _unlikely(piece, fault)}
    irrelevant = set()
    if fault.grade == Grade.VALUES and fault.steps.variables:  # not by what is only recorded
        records = having(statements, r"^[\w.]+\.append\(")
        irrelevant = {node.lineno for node in records if names.is_cost(text(node))}

    # Where one derivative is wrong and the updates all have one sign, that sign is not the slip.
    updates = _updates(piece)
    is_alike = fault.part and len(updates) > 1 and len({sign(node) for node in updates}) == 1
    alike = updates if is_alike else []
    may_lack_division = fault.has_mean or fault.finding.label == faults.MISMATCH

    def delay(edit: Edit) -> int | None:
        if may_lack_division and edit.kind == Kind.NO_DIVISION:
            return Rank.DETAIL - edit.rank
        is_unlikely = edit.node.lineno in unlikely or edit.node in alike
        is_far_fetched = edit.rank > Rank.LOOSE or (edit.rank == Rank.LOOSE and not edit.renames)
        if edit.node.lineno in irrelevant or (is_far_fetched and (is_unlikely or fault.is_known)):
            return None
        return _UNLIKELY if is_unlikely else 0

    return delay


def _for_broadcast(usual: Delay, edit: Edit) -> int | None:
    if edit.rank < Rank.DETAIL:
        return usual(edit)
    return 0 if re.search(_RESHAPES, str(edit.changes[0][1])) else None


def _for_one_at_a_time(usual: Delay, edit: Edit) -> int | None:
    """Of two updates that follow one another, it is the second that uses a new value."""
    is_moved = isinstance(edit.changes[0][1], list) and is_update(edit.node)
    passed = str(edit.parts.get("A", ""))
    return None if is_moved and re.match(r"(\S+) ([-+]=|= \1 [-+]) ", passed) else usual(edit)


def _for_unpaired(usual: Delay, shuffled: set[str], edit: Edit) -> int | None:
    if edit.renames:  # to put another name there would only stop the shuffling
        return 0 if edit.renames[1] in shuffled else None
    return usual(edit) if edit.rank <= Rank.SWAP else None


def _for_unused_intercept(fault: Wrong, updates: set[int], edit: Edit) -> int | None:
    """The edit must bring the intercept in, and not on a line that `updates` it."""
    added = re.findall(r"\) \+ ([\w.]+)$", str(edit.changes[0][1]))
    for name in [*added, *edit.renames[1:]] if edit.node.lineno not in updates else ():
        if name in fault.about or "b" in names.meanings(name):
            return Rank.STRUCTURE - edit.rank
    return None


def _for_stopping(usual: Delay, steps: set[int], edit: Edit) -> int | None:
    """The formulas of the steps are right. To spoil one could only get round the test."""
    is_in_formula = isinstance(edit.node, ast.BinOp) and edit.node.lineno in steps
    return None if is_in_formula else usual(edit)


def _for_history(usual: Delay, steps: set[int], edit: Edit) -> int | None:
    is_record = re.search(r"= (\[]$|np\.(zeros|empty)\()", text(edit.node))
    if edit.kind == Kind.NEVER_RESET and is_record:
        return None  # a record that is begun again at each pass only hides its fault
    if edit.kind == Kind.INSIDE_LOOP:
        return None  # and so does one that is taken out of the loop
    return None if edit.rank > Rank.SWAP and edit.node.lineno in steps else usual(edit)


def _lines_of_steps(statements: list[Any], fault: Wrong) -> set[int]:
    """Those that work out the coefficients or their data, and have no part in only a record."""
    coefficients = set(fault.steps.variables)
    serving = _serving(statements, coefficients, coefficients)
    return {node.lineno for node in serving if not names.is_cost(text(node).partition(" = ")[0])}


def _shuffled(statements: list[Any]) -> set[str]:
    """The variables that hold a random order, and those that are made straight from one."""
    orders = {name for node in having(statements, idioms.SHUFFLE) for name in names_set(node)}
    users = (node for node in statements if free_names(node) & orders)
    return orders | {name for node in users for name in names_set(node)}


def _unlikely(piece: Piece, fault: Wrong) -> list[Any]:
    """The statements that serve only what has been seen to be right."""
    label, statements = fault.finding.label, statements_of(piece)
    if label == faults.WRONG_PENALTY:
        penalties = suspects(piece, fault)
        return [node for node in statements if node not in penalties or "** 2" in text(node)]
    if label in (faults.OTHER_UNITS, faults.NEW_ROWS) or piece.predict in fault.about:
        return [node for node in piece.own_nodes if isinstance(node, ast.stmt)]
    coefficients = set(fault.steps.variables)
    if fault.grade != Grade.VALUES or not fault.about:
        return []
    right = _serving(statements, coefficients - set(fault.about), coefficients)
    wrong = _serving(statements, set(fault.about), coefficients)
    return [node for node in right if node not in wrong]


def _serving(statements: list[Any], wanted: set[str], coefficients: set[str]) -> list[Any]:
    """The statements from which one step works out the wanted coefficients."""
    others = coefficients - wanted
    step = ast.Module([node for node in statements if not names_set(node) & others], [])
    used = wanted | (sources_of(wanted, step) - coefficients)
    return [node for node in statements if names_set(node) & used]
