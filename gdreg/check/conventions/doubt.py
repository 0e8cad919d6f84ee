"""What to make of code that is right under no reading: wrong, beyond gdreg, or not its business."""

import ast
import re
from collections.abc import Collection, Sequence
from typing import Any

from gdreg.check.answers import numbers
from gdreg.check.conventions import names
from gdreg.check.conventions.examine import Attempt
from gdreg.check.conventions.fits import OTHER_UNITS
from gdreg.check.conventions.pieces import Piece
from gdreg.check.conventions.trial import Grade
from gdreg.check.diagnosis.syntax import assigned, text
from gdreg.check.running import Endless

_OTHER_OBJECTIVES = r"lasso|\bl1\b|elastic|weighted|sample weight|poly|degree|\bexp\b|robust|\babs "


def is_regression(piece: Piece, nearest: Sequence[Any]) -> bool:
    """Whether a file must not pass without a verdict on this piece."""
    if piece.is_loose:
        return piece.loose == "loop" or bool(nearest)
    if piece.owner and not piece.fitted:
        return True
    own = text(piece.own_nodes[0]) if piece.own_nodes else " - "
    calculates = any(sign in own for sign in (" - ", " -= ", " += ", " @ ", "dot(", " * "))
    if (
        piece.has_own_step_loop
        and calculates
        and any(names.surely(word, "rate") for word in piece.words.split())
    ):
        return True
    if nearest and has_its_role(piece, nearest[0]):
        return calculates or len(piece.family) == 1 or not nearest[0].reading.guessed
    meanings = {meaning for each in piece.parameters for meaning in names.meanings(each.name)}
    has_targets = bool(meanings & {"y", "table", "errors"})
    if piece.role in ("cost", "gradient", "fit"):
        return calculates and has_targets and (len(piece.parameters) > 1 or "table" in meanings)
    return is_speculative(piece, nearest)


def is_speculative(piece: Piece, nearest: Sequence[Any]) -> bool:
    """Whether it only might be a fit, so that nothing but a mend shows it to be a wrong one."""
    if piece.is_loose:
        return piece.loose != "loop"
    if piece.role or piece.step_loops or not nearest or nearest[0].reading.guessed:
        return False
    solves = any(sign in piece.code for sign in ("inv(", "solve(", "lstsq(", ".I "))
    return nearest[0].reading.role == "fit" and (solves or nearest[0].result.grade <= Grade.VALUES)


def has_its_role(piece: Piece, attempt: Attempt) -> bool:
    """Whether its name, or a loop of steps, says that it has the role that was tried."""
    if attempt.reading.role == "fit" and piece.role in ("", "gradient"):
        return "rate" in attempt.reading.takes or bool(piece.step_loops)
    return attempt.reading.role == piece.role


def is_surely_wrong(piece: Piece, attempt: Any, top_level: Collection[str]) -> bool:
    """Whether a fault that no edit mends cannot be put down to a misreading."""
    fault = attempt.result
    if isinstance(fault.error, NameError):
        return fault.error.name not in top_level  # or else a file or a module is missing
    if fault.grade == Grade.LATE or fault.finding.cause:
        return True
    takes_data = attempt.reading.takes & {"X", "y", "table", "errors"}
    if piece.fitted and (piece.may_be_scaled or not takes_data) and not fault.error:
        return False  # what it measures, and in which units, is a guess
    is_clear = has_its_role(piece, attempt) and not attempt.reading.guessed
    if isinstance(fault.error, Endless):
        return is_clear and "steps" in attempt.reading.takes  # it was asked for very few
    if fault.error:
        is_about_shapes = any(
            word in str(fault.error) for word in ("aligned", "matmul", "broadcast")
        )
        return isinstance(fault.error, NotImplementedError) or (is_clear and is_about_shapes)
    return is_clear and fault.grade == Grade.VALUES and not piece.mentions(_OTHER_OBJECTIVES)


def is_through_origin(piece: Piece) -> bool:
    """Whether its model is one slope and no intercept, which gdreg has no problems for."""
    variables = {n.id for n in piece.nodes if isinstance(n, ast.Name)} | {
        p.name for p in piece.parameters
    }
    has_intercept = any(
        "b" in names.meanings(word) and word != "alpha" for word in piece.words.split()
    )
    is_one_slope = (
        "x" in variables and bool({"w", "weight", "slope"} & variables) and " * " in piece.code
    )
    return is_one_slope and not (has_intercept or piece.has_vectors or "[" in piece.code)


def has_mean_for_intercept(piece: Piece) -> bool:
    """Whether a loose loop leaves the intercept at a mean, which is right for its own centred
    features, but not for gdreg's."""
    if piece.loose != "loop":
        return False
    setters = [n for n in piece.own_nodes if isinstance(n, ast.Assign) and "mean(" in text(n)]
    fixed = {name for node in setters for name in assigned(node) if name in piece.fixed}
    if not any(name == "b" or names.surely(name, "b") for name in fixed):
        return False
    tables = [numbers(value) for name, value in piece.seen.items() if names.surely(name, "X")]
    return any(X is not None and abs(X.mean(axis=0)).max() < 1e-6 * abs(X).max() for X in tables)


def may_be_scaled_by_caller(piece: Piece, fault: Any, file: str) -> bool:
    """Whether predictions that do no scaling are given rows that the file has scaled already."""
    call = rf"\.{piece.predict}\(.*( / |scal|norm|standard|transform|_std)"
    return fault.finding.label == OTHER_UNITS and bool(re.search(call, file))


def why_unread(piece: Piece) -> str:
    if has_mean_for_intercept(piece):
        return "Its intercept stays at a mean, which suits centred features only."
    if is_through_origin(piece) or names.is_another_model(piece.words):
        return "It seems to be for a model other than least squares with an intercept."
    given = [each.name for each in piece.parameters if each.place != "global" or piece.is_loose]
    return f"gdreg could not work out what to pass for ({', '.join(given)})."
