"""Names from the data, cut to fit a figure. It needs no matplotlib, so the explorer shares it."""

import re
from collections.abc import Sequence
from typing import Any


def short(name: Any, most: int = 32, tail: int | None = None) -> str:
    """Cut in the middle, or else so that `tail` letters of the end are kept.

    >>> short("total sulfur dioxide", most=12)
    'total …oxide'
    """
    text, tail = " ".join(str(name).split()), (most - 1) // 2 if tail is None else tail
    return text if len(text) <= most else f"{text[: most - 1 - tail]}…{text[len(text) - tail :]}"


def unquoted(term: str) -> str:
    """Without the backticks that a formula needs.

    >>> unquoted("log(`floor area`)")
    'log(floor area)'
    """
    return re.sub(r"`((?:\\.|[^`\\])+)`", lambda name: re.sub(r"\\([`\\])", r"\1", name[1]), term)


def coefficient_name(name: str) -> str:
    """Unquoted, and with R's long names for the columns of poly() put simply.

    >>> coefficient_name("poly(x, 8, raw = TRUE)2"), coefficient_name("poly(log(x), 3)2:gB")
    ('x^2', 'poly2(log(x)):gB')
    """

    def simpler(match: re.Match[str]) -> str:
        variable, options, degree = match.groups()
        if not re.search(r"raw = T", options):
            return f"poly{degree}({variable})"
        if degree == "1":
            return variable
        return f"({variable})^{degree}" if " " in variable else f"{variable}^{degree}"

    return re.sub(r"\bpoly\(([^,]+),([^()]*)\)(\d+)(?=:|$)", simpler, unquoted(name))


def distinct(names: Sequence[Any], most: int) -> list[str]:
    """At most `most` letters of each, such that names that differ still do.

    >>> distinct(["Department of Physics", "Department of Economics"], 10)
    ['…Physics', '…Economics']
    """
    whole = list(map(str, names))
    texts = [" ".join(text.split()) for text in whole]
    if len(set(texts)) > 1 and max(map(len, texts)) > most:
        texts = _without_shared_words(texts)
    starts = [short(text, most, 0) for text in texts]
    alike = [starts.count(start) > 1 for start in starts]  # these keep some of their end too
    for tail in [(most - 1) // 2, *range(1, most)]:
        cut = [
            short(text, most, tail if keeps_end else 0)
            for text, keeps_end in zip(texts, alike, strict=True)
        ]
        if len(set(cut)) == len(set(whole)):
            return cut
    return [f"{i}:{short(text, max(most - 3, 2), 0)}" for i, text in enumerate(texts, start=1)]


def _without_shared_words(texts: list[str]) -> list[str]:
    words = [re.split(r"(?<=[ _/-])", text) for text in texts]
    if count := _shared(words):
        texts = ["…" + "".join(each[count:]) for each in words]
    words = [re.split(r"(?=[ _/-])", text) for text in texts]
    if count := _shared([each[::-1] for each in words]):
        texts = ["".join(each[:-count]) + "…" for each in words]
    return texts


def _shared(words: list[list[str]]) -> int:
    """How many words they all start with, leaving each name at least one."""
    same = [len(set(place)) == 1 for place in zip(*words, strict=False)]
    return [*same[:-1], False].index(False)
