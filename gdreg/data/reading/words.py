"""Columns of words: truth values, missing marks among levels, and levels spelled two ways."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from gdreg.data.reading.cells import is_gap, option, shown
from gdreg.data.reading.column import MOST_LEVELS, Column, Context

_TRUTH = {"true": True, "false": False}
_GAPS = {"NA", "N/A", "n/a", "N/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "?", "."}
_RUN = re.compile(r"\*+|[-\u2013\u2014]+")
_REGIONS = {"EU", "EMEA", "APAC", "LATAM", "EUROPE", "ASIA"}


def as_words(column: Column, context: Context) -> Any:
    texts = column.texts
    if len(texts) > MOST_LEVELS:
        cells = np.array(texts, dtype=object)
        cells[pd.Index(cells, dtype=object).isin(["", *context.missing, *_GAPS])] = np.nan
        return cells[column.codes]
    filled = [text for text in texts if not is_gap(text) and text not in context.missing]
    if filled and all(text.lower() in _TRUTH for text in filled):
        truths = pd.array([_TRUTH.get(text.lower()) for text in texts], dtype="boolean")
        return (truths if truths.isna().any() else truths.to_numpy(dtype=bool))[column.codes]
    gaps = {"", *context.missing} | (set() if context.only_given else _gaps(column, context))
    _note_near_twins(column, [text for text in texts if text not in gaps])
    levels = [np.nan if text in gaps else text for text in texts]
    return pd.Series(levels).array.take(column.codes)


def _gaps(column: Column, context: Context) -> set[str]:
    """The marks that mean "missing" here. Among words, some of them can be words."""
    runs = set(filter(_RUN.fullmatch, column.texts))
    gaps = _GAPS.intersection(column.texts)
    if len({run for run in runs if "*" in run}) < 2 and "+" not in column.texts:
        gaps |= runs
    levels = [text for text in column.texts if text and text not in gaps]
    if "NA" in gaps and "NA" not in context.missing and _is_a_code(levels, context):
        gaps.remove("NA")
        context.notes.append(f"NA in {column.name!r} is a code, unless {option('missing', 'NA')}")
    if gaps - set(context.missing):
        context.notes.append(f"{min(gaps)} in {column.name!r} is missing")
    return gaps


def _is_a_code(levels: list[str], context: Context) -> bool:
    """NA is North America or Namibia beside EU or ZA, but missing beside male or YES."""
    if levels and f'"{levels[0]}"'.encode() in context.data and levels[0].isalnum():
        return b'"NA"' in context.data and _are_codes(levels)  # R quotes all but the missing.
    return _are_codes(levels)


def _are_codes(levels: list[str]) -> bool:
    if any(level.upper() in _REGIONS for level in levels):
        return True
    short = all(re.fullmatch("[A-Z]{2,5}", level) for level in levels)
    return short and any(len(level) == 2 and level != "NO" for level in levels)


def _note_near_twins(column: Column, levels: list[str]) -> None:
    first: dict[str, str] = {}
    for level in levels:
        key = " ".join(unicodedata.normalize("NFKC", level).casefold().split()).removesuffix(".")
        twin = first.setdefault(key, level)
        genotype = len(key) == 2 and key[0] == key[1]  # AA, Aa and aa do differ.
        if twin != level and not genotype and len(column.trouble) < 20:
            how = "letter case" if twin.casefold() == level.casefold() else "how they are typed"
            column.note(
                [twin, level],
                f"{column.place(level)}: {shown(level)} and {shown(twin)} (line "
                f"{column.line(twin)}) differ only in {how}, but would be fitted as two levels. "
                "Spell them alike.",
            )
