"""Where the slip is in a piece of code that is wrong under every reading."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from gdreg.check.conventions.doubt import Claim, claim, may_have_another_job
from gdreg.check.conventions.examine import Attempt, examine
from gdreg.check.conventions.readings import Reading
from gdreg.check.conventions.trial import Right, Trial
from gdreg.check.diagnosis.findings import Slip
from gdreg.check.diagnosis.locate import Search, locate
from gdreg.check.diagnosis.source import Source
from gdreg.check.diagnosis.syntax import Edit, Rank, sign
from gdreg.check.faults import NEW_ROWS, OTHER_UNITS, WRONG_HISTORY, Grade, Wrong
from gdreg.check.forms import CostForm
from gdreg.check.priorities import Delay, delays, likeliest_first
from gdreg.check.running import time_left, time_limit
from gdreg.check.static.pieces import Piece
from gdreg.check.suspects import finding_for

_MOST_READINGS = 5
_FAR = 3  # in the doubt of a reading
_AVERAGES = r"mean\(|/ (\(2 \* )?(len|float|[mnN]\b)"
_NEAR = [rank for rank in Rank if rank < Rank.LOOSE]
_NEAREST = (Rank.STRUCTURE, Rank.SWAP)


class Mending(NamedTuple):
    slips: list[Slip]
    attempt: Attempt  # under whose reading they were found
    is_whole: bool  # whether they make it wholly right, which proves both the reading and the fault


def searches(piece: Piece, nearest: list[Attempt]) -> Iterator[tuple[list[Attempt], bool]]:
    """The attempts under which to look for the slip, and whether to try only the likely edits.

    Code with a wrong shape in it often gets furthest on one feature, where shapes matter least."""
    reading, fault = nearest[0].reading, nearest[0].fault
    is_unsettled = fault.grade != Grade.LATE and not fault.is_partly_right
    if reading.layout.features and is_unsettled and piece.hints.has_vectors and not piece.seen:
        alike = [each for each in nearest if each.reading.role == reading.role]
        if wide := [each for each in alike if not each.reading.layout.features]:
            yield sorted(wide, key=lambda each: each.reading.doubt), True
    yield nearest, False


def find_slips(
    piece: Piece,
    nearest: Sequence[Attempt],
    wanted: CostForm,
    sources: Sequence[Source],
    is_quick: bool,
) -> Mending:
    """If no edit makes the code wholly right, one that puts its main calculation right will do."""
    piece.freeze()
    chosen = _worth_searching(nearest)
    reading, fault = chosen[0].reading, chosen[0].fault
    if fault.finding.label == NEW_ROWS and finding_for(piece, fault).line:
        return Mending([], chosen[0], False)
    known: dict[str, Any] = {}
    mended: list[Attempt] = []
    plain = _default_words(piece, chosen[0]) if piece.options else ""

    def is_mended(attempt: Attempt, brief: bool, edit: Edit) -> bool:
        table = known if edit.rank == Rank.QUANTITY else None
        again = examine(
            piece, attempt.reading, wanted, known=table, brief=brief, fault=attempt.fault
        )
        if isinstance(again.result, Wrong) or _is_evasion(piece, fault, wanted, again.result):
            return False
        if piece.options and _default_words(piece, attempt) != plain:
            return False
        is_of_a_sign = edit.rank <= Rank.SWAP and sign(edit.node) in ("+", "-")
        if piece.options and again.result.words == plain and not is_of_a_sign:
            return False  # to do away with an option is not to mend it
        mended.append(attempt)
        return True

    tests = [partial(is_mended, attempt, False) for attempt in chosen]
    delay = delays(piece, fault)
    search = Search(sources, tests, known=known, meanings=reading.meanings, delay=delay)
    search = search._replace(is_transposed=reading.layout.X == "columns")
    is_speculative = is_quick or claim(piece, nearest) == Claim.MAYBE or bool(piece.options)
    if is_speculative:  # a loose edit can make a fit of anything, and so can striking out a part
        is_plain = reading.role == "fit" or piece.is_a_report
        search = search._replace(ranks=_NEAR if is_plain else _NEAREST)
    if may_have_another_job(piece, nearest) or claim(piece, nearest) == Claim.MAYBE:
        search = search._replace(delay=partial(_unless_it_strikes_out, delay))
    slips: list[Slip] = []
    last_ranks = [Rank.QUANTITY]
    with time_limit(0.75 * time_left()):
        slips = locate(search)
        last_ranks += [*_NEAREST, Rank.DETAIL]  # these could mislead after an unfinished search
    slips = likeliest_first(slips, piece, fault)
    is_explained = fault.grade <= Grade.UNSURE or fault.finding.cause or fault.is_known
    if slips or is_speculative or is_explained or _is_briefly_right(piece, chosen, wanted):
        return Mending(slips, (mended or chosen)[0], bool(slips))

    trial = Trial(piece, reading, wanted)
    search = search._replace(
        tests=[partial(is_mended, chosen[0], True)],
        quantities=list(trial.quantities(trial.sample(0))),
        ranks=last_ranks,
    )
    return Mending(locate(search), chosen[0], False)


def _unless_it_strikes_out(delay: Delay, edit: Edit) -> int | None:
    """A usual formula with something more done to it is just what another job looks like."""
    return None if edit.strikes_out else delay(edit)


def _is_evasion(piece: Piece, fault: Wrong, wanted: CostForm, edited: Right) -> bool:
    """Whether an edit makes the code right by doing away with its history, scaling or mean."""
    label, factor = fault.finding.label, edited.objective.factor
    needs_history = label == WRONG_HISTORY or bool(fault.wanted and fault.wanted.factor)
    needs_scaling = label in (OTHER_UNITS, NEW_ROWS) and piece.hints.scales and piece.step_loops
    needs_mean = not wanted.factor and (fault.has_mean or re.search(_AVERAGES, piece.code))
    if needs_history and not edited.has_history:
        return True
    if needs_scaling and not edited.is_scaled:
        return True
    return bool(needs_mean and factor and factor.power == 0)


def _default_words(piece: Piece, attempt: Attempt) -> str:
    """What the code is with its options left alone; nothing if it is wrong."""
    options, piece.options = piece.options, {}
    try:
        return str(getattr(examine(piece, attempt.reading).result, "words", ""))
    finally:
        piece.options = options


def _is_briefly_right(piece: Piece, chosen: Sequence[Attempt], wanted: CostForm) -> bool:
    return any(examine(piece, each.reading, wanted, brief=True).is_right for each in chosen)


def _worth_searching(nearest: Sequence[Any]) -> list[Attempt]:
    """The convention is settled first: a search under the wrong one would blame right code."""
    first = nearest[0]
    if first.result.grade == Grade.LATE:
        return [first]
    if first.result.is_partly_right:
        nearest = [each for each in nearest if each.result.is_partly_right]
    alike = [each for each in nearest if each.reading.role == first.reading.role]
    if first.result.grade <= Grade.VALUES:  # it ran, so a far-fetched way that fails is not meant
        bound = first.reading.doubt + _FAR
        alike = [each for each in alike if each.reading.doubt < bound or not each.result.error]
    likeliest = min(alike, key=lambda each: each.reading.doubt)
    chosen: dict[Any, Attempt] = {}
    rivals = [each for each in alike if each.reading.meanings != first.reading.meanings]
    close_rivals = [each for each in rivals[:1] if each.reading.doubt < first.reading.doubt + 1]
    ran = [each for each in alike if each.result.grade <= first.result.grade]
    with_ones = [each for each in ran if each.reading.layout.ones == "given"]
    flat = [each for each in alike if each.reading.layout.X == "flat"]
    others = [*with_ones[:1], *alike[:2], *flat[:1], *with_ones[1:2], likeliest, *alike[2:]]
    for each in [first, *close_rivals, *others]:
        chosen.setdefault(_kind(each.reading), each)
    return list(chosen.values())[:_MOST_READINGS]


def _kind(reading: Reading) -> Any:
    """Lists and arrays of one shape behave much alike, so one of them is enough."""
    layout = reading.layout
    if layout.container == "list":
        layout = layout._replace(container="array")
    return tuple(reading.meanings.values()), layout
