"""What to make of code that is right under no reading: wrong, beyond gdreg, or not its business."""

import ast
import re
from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import Any

from gdreg.check.conventions.examine import Attempt
from gdreg.check.diagnosis.syntax import text
from gdreg.check.faults import BROADCAST, HANDS_BACK, NOT_GRADIENT, OTHER_UNITS, Grade, is_of_shapes
from gdreg.check.judge import Verdict
from gdreg.check.running import Endless
from gdreg.check.static import names
from gdreg.check.static.loops import has_feedback
from gdreg.check.static.pieces import Piece
from gdreg.check.student import is_data
from gdreg.check.verdicts import ANOTHER_MODEL, unchecked


class Claim(IntEnum):
    """How surely a piece that is right under no reading is meant to be regression code."""

    NONE = 0
    MAYBE = 1  # only a near edit that makes it right shows that it is
    LIKELY = 2  # any such edit does. Without one it is unchecked
    SURE = 3


def claim(piece: Piece, nearest: Sequence[Any]) -> Claim:
    if any(not each.is_right and each.fault.finding.label == HANDS_BACK for each in nearest):
        return Claim.NONE
    if names.is_baseline(piece.name) and not piece.step_loops and not piece.mentions("inv|solve"):
        return Claim.NONE
    if piece.is_a_report:  # which may be in any units, or of any data
        has_run = nearest and not nearest[0].is_right and nearest[0].fault.grade <= Grade.VALUES
        return (
            Claim.MAYBE if has_run and not works_on_unseen_data(piece, nearest[0]) else Claim.NONE
        )
    found = _claim(piece, nearest)
    if not may_have_another_job(piece, nearest):
        return found
    if not nearest:
        return Claim.NONE
    reading, fault = nearest[0].reading, nearest[0].fault
    is_alike = piece.has_its_form and not piece.clues.has_rival and has_its_role(piece, nearest[0])
    is_a_slip = fault.grade <= Grade.VALUES or (fault.error and not reading.guessed)
    if found and is_alike and is_a_slip:
        return Claim.LIKELY
    return found if piece.has_its_form and not piece.named_role else min(found, Claim.MAYBE)


def may_have_another_job(piece: Piece, nearest: Sequence[Any]) -> bool:
    """A form, or a name such as `step_decay` or `excess_cost`, only seems to give a role."""
    if piece.role in ("", "none") or (piece.named_role and not names.is_qualified(piece.name)):
        return False
    if piece.step_loops or piece.has_rate:
        return False
    return not (nearest and _is_shown(piece, nearest[0]))


def _is_shown(piece: Piece, attempt: Attempt) -> bool:
    """Whether it is right, or so nearly right that its role is beyond doubt."""
    return piece.clues.is_shown or attempt.is_right or attempt.fault.grade == Grade.LATE


def _claim(piece: Piece, nearest: Sequence[Any]) -> Claim:
    own = text(piece.own_nodes[0]) if piece.own_nodes else " - "
    if piece.has_own_step_loop:  # whose step may be a helper
        own = piece.code
    calculates = any(sign in own for sign in (" - ", " -= ", " += ", " @ ", "dot(", " * "))
    has_rate = any(names.surely(word, "rate") for word in piece.words.split())
    descends = calculates and (has_rate or any(map(has_feedback, piece.step_loops)))
    if (piece.has_own_step_loop and descends) or (piece.owner and not piece.fitted):
        return Claim.SURE
    scales = piece.hints.scales or piece.mentions("transform")
    if piece.role == "predict" and piece.outputs and piece.seen and scales:
        return Claim.NONE  # it wraps the script's own fit, and is judged where the script calls it
    reading = nearest[0].reading if nearest else None
    if reading and has_its_role(piece, nearest[0]):
        if piece.named_role or piece.step_loops:
            is_plain = calculates or len(piece.family) == 1 or not reading.guessed
            return Claim.SURE if is_plain else Claim.NONE
        if _is_shown(piece, nearest[0]):
            return Claim.LIKELY
        has_model = piece.fitted or reading.takes & {"theta", "w"}
        is_called = nearest[0].result.grade <= Grade.VALUES and not reading.guessed
        return Claim.LIKELY if has_model and is_called else Claim.MAYBE
    meanings = {meaning for each in piece.parameters for meaning in names.meanings(each.name)}
    if piece.named_role in ("cost", "gradient", "fit"):
        has_targets = meanings & {"y", "errors"} and len(piece.parameters) > 1
        has_data = has_targets or "table" in meanings
        return Claim.SURE if calculates and has_data else Claim.NONE
    if piece.named_role or not reading or reading.guessed or reading.role not in ("fit", "cost"):
        return Claim.NONE
    fault = nearest[0].result
    is_a_slip = isinstance(fault.error, NameError) or is_of_shapes(fault.error)
    return Claim.MAYBE if fault.grade <= Grade.VALUES or is_a_slip else Claim.NONE


def has_its_role(piece: Piece, attempt: Attempt) -> bool:
    """Whether its name, its form or a loop of steps says that it has the role that was tried."""
    if attempt.reading.role == "fit" and piece.role in ("", "gradient"):
        return "rate" in attempt.reading.takes or bool(piece.step_loops)
    return attempt.reading.role == piece.role


def is_surely_wrong(piece: Piece, attempt: Any, top_level: Collection[str]) -> bool:
    """Whether a fault that no edit mends cannot be put down to a misreading."""
    fault = attempt.result
    if isinstance(fault.error, NameError):
        return fault.error.name not in top_level  # or else a file or a module is missing
    is_late = fault.grade == Grade.LATE and not fault.error
    is_shown = fault.is_partly_right and fault.finding.label != BROADCAST
    if is_late or fault.finding.cause or fault.is_known or is_shown:
        return True
    takes_data = attempt.reading.takes & {"X", "y", "table", "errors"}
    if piece.fitted and (piece.clues.may_be_scaled or not takes_data) and not fault.error:
        return False  # what it measures, and in which units, is a guess
    is_stated = has_its_role(piece, attempt) and bool(piece.named_role or piece.step_loops)
    is_clear = is_stated and not (attempt.reading.guessed or may_have_another_job(piece, [attempt]))
    if isinstance(fault.error, Endless):
        return is_clear and "steps" in attempt.reading.takes  # it was asked for very few
    if fault.error:
        is_unwritten = isinstance(fault.error, NotImplementedError)
        return is_unwritten or (is_clear and is_of_shapes(fault.error))
    return is_clear and fault.grade == Grade.VALUES and not piece.hints.has_other_objective


def works_on_unseen_data(piece: Piece, attempt: Attempt) -> bool:
    """Whether trials cannot show all that the code works on, so that no edit proves a slip.

    It may take its data from globals, of which only some have names that gdreg knows. Or it may
    be one step of a class that keeps its data scaled. Or it may take logs, which need data that is
    all above zero."""
    reading, fault = attempt.reading, attempt.fault
    if "domain error" in str(fault.error) and re.search(r"\blog\d*\(", piece.code):
        return True
    outside = {each.name for each in piece.parameters if each.place == "global"}
    unknown = piece.globals_used - {each.name for each in piece.parameters}
    takes_outside = any(reading.meanings[name] in ("X", "y", "theta", "w") for name in outside)
    if takes_outside and any(is_data(piece.namespace.get(name)) for name in unknown):
        return not fault.is_partly_right and fault.grade != Grade.LATE
    is_one_step = bool(piece.owner) and not piece.step_loops
    return is_one_step and piece.hints.scales and fault.finding.label == NOT_GRADIENT


def may_be_scaled_by_caller(piece: Piece, fault: Any, file: str) -> bool:
    """Whether predictions that do no scaling are given rows that the file has scaled already."""
    if fault.finding.label != OTHER_UNITS or not piece.hints.scales:
        return False
    calls = (node for node in ast.walk(ast.parse(file)) if isinstance(node, ast.Call))
    own = (call for call in calls if text(call.func).endswith(f".{piece.predict}"))
    given = [text(each) for call in own for each in (*call.args, *call.keywords)]
    return bool(re.search(" / |scal|norm|standard|transform|_std", " ".join(given)))


def unread(piece: Piece) -> Verdict:
    if names.is_another_model(piece.words):
        return ANOTHER_MODEL
    if piece.owner or any(each.place == "global" for each in piece.parameters):
        return unchecked("gdreg could not work out all the data that it uses, or how to supply it.")
    given = [each.name for each in piece.parameters if each.place != "global"]
    return unchecked(f"gdreg could not work out what to pass for ({', '.join(given)}).")
