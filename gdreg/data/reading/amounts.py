"""Columns of numbers that pandas left as text: decimal commas, separators, signs, mistakes."""

import re
from collections import Counter
from typing import Any

import numpy as np

from gdreg.data.reading.cells import decimal_mark, is_missing, is_number, number
from gdreg.data.reading.column import Column, Context
from gdreg.data.reading.options import option

MOST_MISTAKES = 20  # that are noted for one column
_OPEN_ENDED = re.compile(r"\d+ ?(\+|or more)|[<>]=? ?\d+")  # the end of a scale such as 1, 2, 3+


def holds_numbers(column: Column, missing: list[str]) -> bool:
    """Whether most cells are numbers, so that the others are mistakes."""
    counts = {t: n for t, n in column.sample().items() if not is_missing(t) and t not in missing}
    if not counts:  # only marks, of which + and -, or * and **, would be levels
        return len({text for text in column.texts if text.startswith("*")}) < 2
    if len(counts) <= 12 and any(n > 1 and _OPEN_ENDED.fullmatch(t) for t, n in counts.items()):
        return False
    return sum(n for text, n in counts.items() if is_number(text)) * 2 >= sum(counts.values())


def as_numbers(column: Column, context: Context) -> Any:
    """The column's values. Cells in doubt stay text among the numbers, and are noted as trouble."""
    missing, decimal = context.options.missing or [], context.options.decimal
    codes = {found.value for text in missing if (found := number(text, "."))}
    cells = [text for text in column.texts if not is_missing(text) and text not in missing]
    mark = decimal or decimal_mark(cells[:2000]) or decimal_mark(cells)
    unsure = [] if mark else [text for text in cells if _reads_two_ways(text)]
    if unsure:
        mark = _mark_from_context(unsure[0], cells, context)
    read = {text: number(text, mark or ".") for text in cells}
    if mark:
        unsure = []
    units = Counter(found.unit for found in read.values() if found)
    # "$5" may stand beside "5", but "5%" beside "0.05" or "$5" beside "€5" is another scale.
    unit = column.unit = max(units, key=lambda u: units[u] if u or "%" in units else 0, default="")
    allowed = {unit} if unit == "%" else {unit, ""}
    wrong = [text for text, found in read.items() if not found or found.unit not in allowed]
    for text in wrong[:MOST_MISTAKES]:
        _note_mistake(column, text, len(wrong), bool(read[text]), mark or ".")
    for text in unsure[:MOST_MISTAKES]:
        _note_doubt(column, text)
    doubtful = {*wrong, *unsure}
    values = {t: found.value for t, found in read.items() if found and found.value not in codes}
    if doubtful:
        mixed = [text if text in doubtful else values.get(text, np.nan) for text in column.texts]
        return np.array(mixed, dtype=object)[column.codes]
    _note_forms([text for text in cells if "." in text or "," in text], mark, unit, context)
    return whole(np.array([values.get(text, np.nan) for text in column.texts])[column.codes])


def whole(values: np.ndarray) -> np.ndarray:
    """Integers, if that is what all the values are."""
    exact = (np.abs(values) <= 2**53).all() and (values == np.round(values)).all()
    return values.astype(np.int64) if exact else values


def _reads_two_ways(text: str) -> bool:
    return ("." in text or "," in text) and bool(number(text, ".") and number(text, ","))


def _has_hundreds(cells: list[str]) -> bool:
    """950 beside 1,200 or 1.200 suggests that the longer numbers are thousands."""
    return any(re.fullmatch(r"\D*[1-9]\d\d\D*", text) for text in cells)


def groups_with_commas(cells: list[str]) -> bool:
    unsure = [text for text in cells if "," in text and _reads_two_ways(text)]
    return bool(unsure) and (_has_hundreds(cells) or bool(re.search("[$£¥₹]", unsure[0])))


def _mark_from_context(cell: str, cells: list[str], context: Context) -> str | None:
    """The decimal mark for a column whose only fractions, if any, are like 1,234 or 1.234."""
    others, sep, hundreds = context.marks, context.sep, _has_hundreds(cells)
    if len(others) > 1 or len({"." in text for text in cells if _reads_two_ways(text)}) > 1:
        return None
    if "," in cell:
        if others:
            return None if hundreds and "," in others else min(others)
        return "," if sep == ";" else None
    if "," in others:
        return "," if hundreds or sep != "," else None
    if sep == ";" or (hundreds and sep != ","):
        return None
    return "." if others or "€" not in cell else None


def _note_mistake(column: Column, text: str, count: int, other_unit: bool, mark: str) -> None:
    if other_unit:
        fault = "is not in the same unit as the other cells. Write them all alike"
    elif is_number(text):
        fault = f"is not a number when the decimal mark is {mark!r}. Write every number alike"
    else:
        fault = (
            "is not a number. Correct it or, if it stands for a missing value, set "
            f"{option('missing', text)}"
        )
    more = f" The column has {count - 1:,} more like it." if count > 1 else ""
    keep = f"If the column holds categories, set {option('text', column.name)}."
    column.note([text], f"{fault}.{more} {keep}")


def _note_doubt(column: Column, text: str) -> None:
    point, comma = (found.value for mark in ".," if (found := number(text, mark)))
    column.note(
        [text],
        f"could mean {point:g} or {comma:g}. For the first, "
        f"set {option('decimal', '.')}; for the second, {option('decimal', ',')}.",
    )


def _note_forms(marked: list[str], mark: str | None, unit: str, context: Context) -> None:
    if mark == "," and marked and not context.options.decimal:
        context.notes.append("decimal commas")
    if any(("." if mark == "," else ",") in text for text in marked):
        context.notes.append("thousands separators")
    if unit:
        context.notes.append("5% read as 5" if unit == "%" else "currency signs dropped")
