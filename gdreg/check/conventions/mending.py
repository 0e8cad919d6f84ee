"""Where the slip is in a piece of code that is wrong under every reading."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from gdreg.check.conventions import names
from gdreg.check.conventions.doubt import is_speculative
from gdreg.check.conventions.examine import Attempt, examine
from gdreg.check.conventions.fits import ONE_AT_A_TIME, OTHER_UNITS, STILL_INTERCEPT
from gdreg.check.conventions.formulas import NEW_ROWS, WRONG_HISTORY
from gdreg.check.conventions.pieces import Piece
from gdreg.check.conventions.readings import Reading
from gdreg.check.conventions.stochastic import NO_ARRIVAL
from gdreg.check.conventions.trial import CostForm, Grade, Trial, Wrong
from gdreg.check.diagnosis.errors import raised
from gdreg.check.diagnosis.findings import Finding, Slip
from gdreg.check.diagnosis.locate import Search, locate
from gdreg.check.diagnosis.source import Source
from gdreg.check.diagnosis.syntax import Edit, Rank, assigned, root, text
from gdreg.check.running import place

_MOST_READINGS = 4


class Mending(NamedTuple):
    slips: list[Slip]
    attempt: Attempt  # under whose reading they were found
    is_whole: bool  # whether they make it wholly right, which proves both the reading and the fault


def find_slips(
    piece: Piece, nearest: Sequence[Attempt], wanted: CostForm, sources: Sequence[Source]
) -> Mending:
    """If no edit makes the code wholly right, one that puts its main calculation right will do."""
    chosen = _worth_searching(nearest)
    fault: Any = chosen[0].result
    known: dict[str, Any] = {}
    mended: list[Attempt] = []

    if fault.finding.label == NEW_ROWS and finding_for(piece, fault).line:
        return Mending([], chosen[0], False)
    # Code that averages anywhere is mended by averaging, and not by summing everywhere.
    averages = not wanted.factor and re.search(
        r"mean\(|/ (\(2 \* )?(len|float|[mnN]\b)", piece.code
    )

    def is_mended(attempt: Attempt, brief: bool, edit: Edit) -> bool:
        table = known if edit.rank == Rank.QUANTITY else None
        options = {"known": table, "brief": brief, "fault": attempt.result}
        result = examine(piece, attempt.reading, wanted, **options).result
        if isinstance(result, Wrong):
            return False
        if (fault.finding.label == WRONG_HISTORY or fault.wanted) and not result.has_history:
            return False  # to do away with the history is not to mend it
        if averages and result.objective.factor and result.objective.factor.power == 0:
            return False
        mended.append(attempt)
        return True

    reading = chosen[0].reading
    tests = [partial(is_mended, attempt, False) for attempt in chosen]
    search = Search(sources, tests, _no_runs, known, [], reading.meanings)
    if is_speculative(piece, nearest):  # loose edits could turn other code into a fit
        slips = locate(search._replace(ranks=[rank for rank in Rank if rank < Rank.LOOSE]))
        return Mending(slips, (mended or chosen)[0], bool(slips))
    slips = locate(search)
    is_whole = bool(slips)
    if not slips and fault.grade != Grade.LATE and not _is_briefly_right(piece, chosen, wanted):
        trial = Trial(piece, reading, wanted)
        quantities = list(trial.quantities(trial.sample(0)))
        tests = [partial(is_mended, chosen[0], True)]
        ranks = (Rank.STRUCTURE, Rank.SWAP, Rank.DETAIL, Rank.QUANTITY)
        slips = locate(search._replace(tests=tests, quantities=quantities, ranks=ranks))
    return Mending(slips, (mended or chosen)[0], is_whole)


def _no_runs() -> Iterator[Mapping[str, Any]]:
    return iter(())


def _is_briefly_right(piece: Piece, chosen: Sequence[Attempt], wanted: CostForm) -> bool:
    return any(examine(piece, each.reading, wanted, brief=True).is_right for each in chosen)


def _worth_searching(nearest: Sequence[Any]) -> list[Attempt]:
    """The convention is settled first: a search under the wrong one would blame right code."""
    first = nearest[0]
    if first.result.grade == Grade.LATE:
        return [first]
    alike = [each for each in nearest if each.reading.role == first.reading.role]
    likeliest = min(alike, key=lambda each: each.reading.doubt)
    chosen: dict[Any, Attempt] = {}
    rivals = [each for each in alike if each.reading.meanings != first.reading.meanings]
    close_rivals = [each for each in rivals[:1] if each.reading.doubt < first.reading.doubt + 1]
    for each in [first, *close_rivals, *alike[:2], likeliest, *alike[2:]]:
        chosen.setdefault(_kind(each.reading), each)
    return list(chosen.values())[:_MOST_READINGS]


def _kind(reading: Reading) -> Any:
    """Lists and arrays of one shape behave much alike, so one of them is enough."""
    layout = reading.layout
    if layout.container == "list":
        layout = layout._replace(container="array")
    return tuple(reading.meanings.values()), layout


def finding_for(piece: Piece, fault: Wrong) -> Finding:
    """The fault in words, with the line that is most to be suspected if no edit mends it."""
    if fault.error:
        found = raised(fault.error, piece.namespace)
        return found._replace(symptom=f"{fault.finding.symptom} {found.symptom}".strip())
    finding = fault.finding
    for source, node, why in _suspects(piece, finding.label):
        where = place(getattr(node, "filename", source.function.__code__.co_filename), node.lineno)
        return finding._replace(guess=f"Look at {where}{why}.", line=node.lineno)
    return finding


def _suspects(piece: Piece, label: str) -> Iterator[tuple[Source, Any, str]]:
    statements = [
        (source, node)
        for source in piece.sources
        for node in sorted(ast.walk(source.tree), key=lambda node: getattr(node, "lineno", 0))
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Return | ast.Expr)
    ]
    if label == NEW_ROWS:
        spreads = [
            pair for pair in statements if re.search(r"\b(mean|std|min|max)\(", text(pair[1]))
        ]
        spreads.sort(key=lambda pair: pair[0].function is piece.family[0])
        spreads.sort(key=lambda pair: not re.search("test|new|val", text(pair[1])))
        why = ", which takes its statistics from the new rows and not from the training rows"
        yield from ((source, node, why) for source, node in spreads)
        return
    if label == OTHER_UNITS:
        own = [pair for pair in statements if pair[0].function.__name__ == piece.predict]
        yield from ((source, node, "") for source, node in own[::-1])
        return
    draws = [pair for pair in statements if re.search(_DRAW, text(pair[1]))]
    if label == NO_ARRIVAL and draws:
        targets = [
            (source, node)
            for source, node in statements
            if node.lineno > draws[0][1].lineno
            and any(names.surely(name, "y") for name in assigned(node))
            and not any(name in text(node.value) for name in assigned(draws[0][1]))
        ]
        why = ": each row must keep its own target when rows are shuffled or drawn"
        yield from ((source, node, why) for source, node in [*draws[1:], *targets[:1], *draws])
    updates = [pair for pair in statements if _is_update(pair[1])]
    if label == ONE_AT_A_TIME:
        updates.reverse()  # the later ones see what the earlier have done
    sums = [pair for pair in statements if re.search(_SUM, text(pair[1]))]
    if label == STILL_INTERCEPT:
        sums = [pair for pair in [*updates, *statements[::-1]] if _is_about(pair[1], "b")]
    elif label == "the derivative for the intercept is wrong":
        sums = [pair for pair in [*sums, *updates] if _is_about(pair[1], "b")]
    elif label == "the derivative for a slope is wrong":
        sums = [pair for pair in [*sums, *updates] if _is_about(pair[1], "w")] or sums
    elif label != ONE_AT_A_TIME and updates:
        sums = [
            pair for pair in sums if _is_about(pair[1], "w", "theta") or "grad" in text(pair[1])
        ]
    elif label == ONE_AT_A_TIME:
        sums = []
    yield from ((source, node, "") for source, node in [*sums, *updates])
    formulas = [pair for pair in statements if re.search(_FORMULA, text(pair[1]))]
    yield from ((source, node, "") for source, node in formulas)


_DRAW = r"shuffle\(|permutation\(|randint\(|choice\(|sample\("
_FORMULA = r"\*\*|square\(|power\(|inv\(|solve\(| / | \* "
_SUM = r"sum\(|mean\(|dot\(| @ | \+= "


def _is_about(node: Any, *meanings: str) -> bool:
    """Whether a statement sets a coefficient of this kind, or its derivative."""
    return any(set(meanings) & set(names.meanings(name)) for name in assigned(node))


def _is_update(node: Any) -> bool:
    if isinstance(node, ast.AugAssign):
        name = root(node.target)
    elif isinstance(node, ast.Assign) and root(getattr(node.value, "left", None)):
        name = root(node.targets[0])
    else:
        return False
    return bool({"theta", "w", "w2", "b"} & set(names.meanings(name))) and "*" in text(node)
