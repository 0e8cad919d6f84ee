"""The numbers that a loop keeps as it goes, and which of them are meant to be its cost."""

import ast
import re
from collections.abc import Iterator

import numpy as np

from gdreg.check.descents.snapshots import columns_in
from gdreg.check.descents.tracks import Track, movers
from gdreg.check.descents.watching import Log
from gdreg.check.reference import Array
from gdreg.check.static import idioms, names
from gdreg.check.static.flow import names_set
from gdreg.check.static.loops import is_marked
from gdreg.check.static.pieces import Piece

_STORED_CALL = r"(?:= |append\()(?:float\()?(?:self\.)?(\w+)\("


def records(log: Log) -> Iterator[tuple[str, Array]]:
    """The numbers that each variable took from pass to pass, or that were put into it."""
    for name, last in log.snapshots[-1].items():
        first = log.snapshots[0].get(name, np.zeros(0)).ravel()
        series = [each[name].ravel() for each in log.snapshots[1:] if name in each]
        taken = np.zeros(0)
        if all(each.size == 1 for each in series):
            taken = np.concatenate(series)
            taken = taken[np.r_[taken[0] not in first, taken[1:] != taken[:-1]]]
        elif last.squeeze().ndim == 1 and series[0].size < last.size:  # a list that grows
            taken = series[-1][first.size :]
        elif last.squeeze().ndim == 1 and last.size == first.size:  # made in advance
            (filled,) = np.nonzero(series[-1] != first)
            if len(filled) <= len(series) and (len(filled) < last.size or last.size == log.passes):
                taken = series[-1][filled]
            if len(taken) and first[1:].any():  # `np.empty` may hold the costs of an earlier run
                taken = series[-1][filled[0] : filled[-1] + 1]
        if len(taken):
            yield name, taken


def is_meant_as_cost(piece: Piece, name: str) -> bool:
    """By its name and by the statements that fill it, and not for other rows or another measure."""
    label = _label(name)
    setters = _setters(piece, label)
    filling = [line.partition(label)[2] for line in setters]
    for variable in re.findall(r"append\((\w+)(?:\)| /)", " ".join(filling)):
        filling += _setters(piece, variable)
    if any(map(names.is_other_measure, [name, *setters])):
        return False
    formula = [line for line in filling if not names.is_other_measure(line)]
    if names.is_plainly_cost(label) and formula == filling:
        return True
    if any(map(_is_cost_function, re.findall(_STORED_CALL, "\n".join(formula)))):
        return True
    is_list = any("append(" in line or "] = " in line for line in setters)
    is_named = names.is_cost(label) or re.search("hist|track|trace|log|past", label.lower())
    return bool(is_list and is_named and re.search(idioms.SQUARE, "\n".join(formula)))


def is_of_other_data(piece: Piece, log: Log, name: str, track: Track) -> bool:
    """Whether it is worked out from data that the steps do not use, such as held-out rows."""
    own = {np.sort(column).tobytes() for column in (*track.design.T, track.y)}
    used, moving = _drawn_from(piece, name, track), movers(log)
    for other, values in log.snapshots[0].items():
        is_data = values.size > len(track.variables) and other != name and other not in moving
        if is_data and used & set(re.findall(r"\w+", other)[-1:]):
            columns = columns_in({other: values})
            if not any(np.sort(each).tobytes() in own and np.ptp(each) for each in columns):
                return True
    return False


def _is_cost_function(name: str) -> bool:
    """One that is only called an error may be any kind of error."""
    return names.role(name) == "cost" and not re.search("error|abs", name.lower())


def is_of_whole_epochs(piece: Piece, log: Log, name: str, track: Track) -> bool:
    """Whether it is worked out after the updates of an epoch, and from nothing that they leave
    but the coefficients. A running total of the batches' losses is not."""
    loops = [node for node in piece.nodes if is_marked(node) and node.lineno in log.inner]
    if not loops or any(inner.code is not log.code for inner in log.inner.values()):
        return False
    changed = {each for loop in loops for each in names_set(loop)}
    for each in log.inner.values():  # a helper may change more
        before, after = each.snapshots[0], each.snapshots[:2][-1]
        changed |= {k for k in after if not np.array_equal(after[k], before.get(k, np.nan))}
    return not _drawn_from(piece, name, track) & set(map(_label, changed))


def _drawn_from(piece: Piece, name: str, track: Track) -> set[str]:
    """Its own name, and those from which the loop works it out, bar the coefficients."""
    loops = "\n".join(map(ast.unparse, piece.step_loops))
    used, coefficients = [_label(name)], set(map(_label, track.variables))
    for label in used:
        lines = [line for line in _setters(piece, label) if line.strip() in loops]
        used += set(re.findall(r"\w+", " ".join(lines))) - coefficients - set(used)
    return set(used)


def _label(name: str) -> str:
    return name.rpartition(".")[2]


def _setters(piece: Piece, label: str) -> list[str]:
    """The lines that assign or append to a variable, an attribute or a key of this name."""
    setting = rf"\s*(\w+[.\[]'?)?{re.escape(label)}('])?(\.append\(|\[.*] = | [-+*/]?= )"
    return [line for line in piece.code.split("\n") if re.match(setting, line)]
