"""Columns of words: truth values, missing marks among levels, and levels spelled two ways."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from gdreg.data.formula.values import alphabetical
from gdreg.data.reading.cells import MISSING_MARKS, is_missing, shown
from gdreg.data.reading.column import Column, Context
from gdreg.data.reading.options import option

MOST_LEVELS = 20_000  # A column with more is a column of names, which no model can use.
_TRUTH = {"true": True, "false": False}
_RUN = re.compile(r"\*+|[-\u2013\u2014]+")
# Beside one of these, NA is North America or Namibia.
_REGIONS = {"EU", "EMEA", "APAC", "LATAM", "EUROPE", "ASIA", "AF", "ZA", "ZW", "BW", "GB"}


def as_words(column: Column, context: Context, as_typed: bool) -> Any:
    """Levels or truth values. Text that is kept `as_typed` is always levels, however alike."""
    texts, given = column.texts, context.options.missing
    absent = {"", *(given or [])}
    if len(texts) > MOST_LEVELS and not as_typed:
        cells = np.array(texts, dtype=object)
        cells[pd.Index(cells, dtype=object).isin(absent | MISSING_MARKS)] = np.nan
        return cells[column.codes]
    filled = [text for text in texts if not is_missing(text) and text not in absent]
    if not as_typed and filled and all(text.lower() in _TRUTH for text in filled):
        truths = pd.array([_TRUTH.get(text.lower()) for text in texts], dtype="boolean")
        return (truths if truths.isna().any() else truths.to_numpy(dtype=bool))[column.codes]
    if given != []:  # An empty list says that words are never missing.
        absent |= _other_marks(column, context, absent)
    if not as_typed:
        _note_other_spellings(column, [text for text in texts if text not in absent])
    levels = [np.nan if text in absent else text for text in texts]
    if column.name in context.options.text:  # A formula then takes it for categories, as asked.
        return pd.Categorical(levels, sorted(set(texts) - absent, key=alphabetical))[column.codes]
    return pd.Series(levels).array.take(column.codes)


def _other_marks(column: Column, context: Context, given: set[str]) -> set[str]:
    """The other marks that mean "missing" here. Among words, some of them can be words."""
    runs = set(filter(_RUN.fullmatch, column.texts))
    absent = MISSING_MARKS.intersection(column.texts) - given
    if len({run for run in runs if "*" in run}) < 2 and "+" not in column.texts:
        absent |= runs
    if "NA" in absent and not _REGIONS.isdisjoint(map(str.upper, column.texts)):
        absent.remove("NA")
        context.notes.append(f"NA in {column.name!r} is a code, unless {option('missing', 'NA')}")
    if absent:
        context.notes.append(f"{min(absent)} in {column.name!r} is missing")
    return absent


def _note_other_spellings(column: Column, levels: list[str]) -> None:
    first: dict[str, str] = {}
    for level in levels:
        key = " ".join(unicodedata.normalize("NFKC", level).casefold().split()).removesuffix(".")
        twin = first.setdefault(key, level)
        if twin != level and len(column.trouble) < 20:
            column.note(
                [level, twin],
                f"and {shown(twin)} (line "
                f"{column.line(twin)}) would be fitted as two levels. Spell them alike or, if they "
                f"do differ, set {option('text', column.name)}.",
            )
