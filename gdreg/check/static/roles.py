"""The role that a piece of code seems to have. "none" is for other work, and "" for no telling."""

import ast
import re
from typing import TYPE_CHECKING

from gdreg.check.diagnosis.syntax import text
from gdreg.check.static import idioms, names
from gdreg.check.static.outlines import has_form, is_linear

if TYPE_CHECKING:
    from gdreg.check.static.pieces import Piece


def by_name(piece: "Piece") -> str:
    """A loss or an error with no square in it, and a word of its own in its name, such as
    `pinball_loss`, is another measure. An error that is never added up is a residual."""
    name, code = piece.name.rpartition(".")[2], piece.code
    role = "" if piece.is_a_report else names.role(name)
    if role == "fit" and re.search(r"\.set_[xy]?data\(", code) and " - " not in code:
        return "none"  # the `update` of an animation
    if role and _returns_a_function(piece):
        return "none"  # what it makes is judged where that is used
    if role != "cost" or piece.hints.has_squares or not code:
        return role
    is_total = names.is_objective(name) or piece.hints.has_total
    return role if is_total and not names.is_qualified(name) else "none"


def _returns_a_function(piece: "Piece") -> bool:
    nodes = piece.own_nodes
    inner = {node.name for node in nodes[1:] if isinstance(node, ast.FunctionDef)}
    last = getattr(nodes[0], "body", None) if nodes else None
    value = getattr(last[-1], "value", None) if isinstance(last, list) else None
    return isinstance(value, ast.Lambda) or getattr(value, "id", "") in inner


def by_form(piece: "Piece") -> str:
    if piece.step_loops or not piece.own_nodes:
        return ""
    if piece.is_a_report:
        return "score"
    own, count = text(piece.own_nodes[0]), len(piece.parameters) + bool(piece.fitted)
    if count < 2:
        return "scale" if count and has_form(own, "scale", piece.helpers) else ""
    if "yield " in own and " - " not in own:  # it only hands out batches or folds
        return "none"
    if piece.has_rate or re.search(r"(inv|solve)\(", own):
        return "fit"
    if re.search(r"r2_score\(|return 1(\.0)? - .* / |def \w*(evaluat|metric)", own):
        return "score"
    if " - " in own and re.search(r"return .*\b(grads?|gradients?|d[wW]|dtheta)\b", own):
        return "gradient"
    has_squares = re.search(rf"{idioms.SQUARE}|norm\(", own)
    if has_squares and " - " in own and 1 in piece.returned:
        return "cost"
    if count == 2 and set(piece.returned) == {2} and has_form(piece.code, "fit", piece.helpers):
        return "fit"
    has_model = any({"theta", "w"} & set(names.meanings(each.name)) for each in piece.parameters)
    has_targets = any(names.surely(each.name, "y", "errors") for each in piece.parameters)
    has_targets |= bool(re.search(r"\by\w* - | - y", own))
    if has_model and not has_targets and set(piece.returned) == {1} and is_linear(piece.code):
        return "predict"
    return ""
