"""The functions and classes of one file, judged together, so that one slip fails one function."""

import ast
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np

from gdreg.check.conventions import doubt
from gdreg.check.conventions.agreement import disagreements, misfits
from gdreg.check.conventions.examine import (
    Attempt,
    as_called,
    attempts,
    description,
    examine,
    fitter,
)
from gdreg.check.conventions.mending import Mending, find_slips, searches
from gdreg.check.conventions.readings import Reading, readings
from gdreg.check.conventions.seen import noting_calls
from gdreg.check.diagnosis.findings import Slip
from gdreg.check.diagnosis.source import Source
from gdreg.check.diagnosis.syntax import Kind, is_number
from gdreg.check.faults import BY_COLUMNS, DIFFERENT_FACTORS, WRONG_HISTORY, Grade
from gdreg.check.forms import ANY, CostForm
from gdreg.check.judge import Verdict, failed
from gdreg.check.running import time_limit
from gdreg.check.static import names
from gdreg.check.static.library import Library
from gdreg.check.static.pieces import Piece
from gdreg.check.suspects import finding_for
from gdreg.check.verdicts import Verdicts, unchecked
from gdreg.support.display import listed

_MEASURES = ("cost", "score", "scale")  # the roles that a right fit says nothing about
_USES_WRONG = "uses a function that is wrong"


class FunctionReview:
    def __init__(
        self, library: Library, file: str, verdicts: Verdicts, proven: Collection[Any]
    ) -> None:
        """`file` is the text of all the student's code. The `proven` functions make a descent that
        is right on the file's own data."""
        self.proven = proven
        self.library, self.file, self.verdicts = library, file, verdicts.all
        self.seconds, self.begin, self.tell = verdicts.seconds, verdicts.begin, verdicts.tell
        self.record = verdicts.record
        self.tried: dict[Piece, list[Attempt]] = {}  # the nearest attempt first
        self.mended: dict[Any, Slip] = {}  # the functions that now run with their slip put right
        self.unmended = {name for name, each in self.verdicts.items() if each.status != "passed"}

    @property
    def right(self) -> dict[Piece, Attempt]:
        nearest = {piece: found[0] for piece, found in self.tried.items() if found}
        return {piece: attempt for piece, attempt in nearest.items() if attempt.is_right}

    @property
    def has_examples_in_columns(self) -> bool:
        return any(each.reading.layout.X == "columns" for each in self.right.values())

    def run(self, pieces: list[Piece]) -> None:
        for piece in sorted(pieces, key=lambda piece: piece.role == "scale"):
            if not self.faulty_helpers(piece) and not self.is_driver(piece):
                self.attempt(piece)
        pieces = [piece for piece in pieces if not self.is_driver(piece)]
        fits = [piece for piece, found in self.right.items() if found.reading.role == "fit"]
        for piece, found in self.right.items():
            if found.reading.role in ("cost", "score") and not piece.seen:
                for fit in fits:
                    self.see_in(fit, piece)
                self.tried[piece] = [as_called(piece, found)]
        for piece in pieces:
            self.settle(piece)
            if piece.owner and not piece.is_scaler and piece in self.right:
                self.settle_measures(piece)
        for piece, found in self.right.items():
            if found.reading.role == "fit" and not self.is_mended(piece):
                self.try_options(piece, found)
        tried = [piece for piece in self.tried if self.tried[piece]]
        for piece, layout in list(misfits(self.right)):
            self.reconsider(piece, self.right[piece].reading._replace(layout=layout), ANY)
        for piece, wanted in list(disagreements(self.right, tried)):
            if piece in self.right:
                self.reconsider(piece, self.right[piece].reading, wanted)

    def settle_measures(self, fit: Piece) -> None:
        """The costs and scores of a class whose fit is right. If that scales the data, each may
        work in either units."""
        attempt: Any = self.right[fit]
        as_given, as_scaled = (fitter(fit, attempt, each) for each in (False, True))
        for measure in self.library.measures(fit, as_given):
            if measure.name in self.verdicts:
                continue
            measure.clues.features, measure.clues.ones = attempt.reading.layout[:2]
            targets = attempt.reading.by_meaning(fit.seen).get("y", [])
            measure.clues.has_flat_targets = fit.hints.takes_flat_targets and np.ndim(targets) == 1
            measure.clues.may_be_scaled = fit.hints.scales
            self.see_in(fit, measure)
            for way in [as_scaled, as_given] if attempt.result.is_scaled else [as_given]:
                measure.fitted = way
                self.attempt(measure)
                if measure in self.right:
                    break
            self.settle(measure)

    def try_options(self, piece: Piece, found: Attempt) -> None:
        """An option may lead to other code. It may also ask for another model, so a failure counts
        only if an edit mends it."""
        for options in piece.other_options():
            piece.options = options
            self.tried[piece] = [examine(piece, found.reading)]
            if piece not in self.right:
                self.diagnose(piece, ANY)
            if self.is_mended(piece):
                break
        piece.options, self.tried[piece] = {}, [found]

    def see_in(self, fit: Piece, measure: Piece) -> None:
        """A cost that a right fit calls must be right for the shapes that it is given there."""
        if measure.family[0] in fit.family and not measure.seen:
            with noting_calls([measure]) as seen:
                examine(fit, self.right[fit].reading, brief=True)
            measure.seen = seen.get(measure, {})

    def reconsider(self, piece: Piece, reading: Reading, wanted: CostForm) -> None:
        if not self.is_mended(piece):
            self.tried[piece] = [examine(piece, reading, wanted)]
            if piece not in self.right:
                piece.clues.is_shown = True
                self.diagnose(piece, wanted)

    def is_mended(self, piece: Piece) -> bool:
        return any(member in self.mended for member in piece.family)

    def attempt(self, piece: Piece) -> None:
        self.begin(piece.name)
        others = [each.reading for each in self.right.values()]
        piece.clues.may_be_narrow = any(each.layout.features == 1 for each in others)
        piece.clues.may_be_transposed = self.has_examples_in_columns
        siblings = [each.layout for each in others if each.takes >= {"X", "y"}]
        self.tried[piece] = []
        if not names.is_another_model(piece.words):
            with suppress(Exception), time_limit(self.seconds):  # it is then left unchecked
                self.tried[piece] = attempts(piece, readings(piece, self.file, siblings))

    def faulty_helpers(self, piece: Piece) -> list[str]:
        helpers = {*piece.called, *(member.__qualname__ for member in piece.family[1:])}
        return sorted(self.unmended & helpers - {piece.name})

    def settle(self, piece: Piece) -> None:
        was_tried_by_rows = piece in self.tried and not piece.clues.may_be_transposed
        has_new_hint = was_tried_by_rows and self.has_examples_in_columns
        if piece not in self.right and (self.is_mended(piece) or has_new_hint):
            self.attempt(piece)
        nearest = self.tried.setdefault(piece, [])
        piece.clues.has_rival = any(each.reading.role == piece.role for each in self.right.values())
        if piece in self.right:
            self.record_right(piece)
        elif self.is_covered(piece) or not doubt.claim(piece, nearest):
            return
        elif faulty := self.faulty_helpers(piece):
            why = f"It uses {listed(faulty)}, which must be put right first."
            self.record(piece.name, Verdict("unchecked", why, cause=_USES_WRONG))
        elif nearest and not doubt.works_on_unseen_data(piece, nearest[0]):
            self.diagnose(piece, ANY)
        elif not self.is_proven(piece):
            self.record(piece.name, doubt.unread(piece))

    def is_covered(self, piece: Piece) -> bool:
        """A helper may have any convention, so it is judged through the code that uses it. But
        a cost, a score or a scaling can be wrong without spoiling a fit."""
        nearest: Any = self.tried[piece]
        users = [u for u in self.tried if self.tried[u] and piece.family[0] in u.family[1:]]
        right: list[Any] = [self.right[user].result for user in users if user in self.right]
        if nearest and nearest[0].result.grade == Grade.LATE:
            return False  # it was read rightly, and its fault is in more than it gives its caller
        if nearest and right and nearest[0].result.finding.label == BY_COLUMNS:
            return any(each.objective.factor for each in right)  # or it was taken for a rate
        is_measure = piece.named_role or all(_only_reports(user, piece) for user in users)
        if nearest and is_measure and nearest[0].reading.role == piece.role in _MEASURES:
            is_part = nearest[0].result.grade > Grade.VALUES and "cost" not in piece.name.lower()
            is_shown = piece.role == "cost" and any(each.has_history for each in right)
            return bool(right) and (piece.role == "scale" or is_part or is_shown)
        return bool(right) or any(doubt.claim(user, self.tried[user]) for user in users)

    def is_proven(self, piece: Piece) -> bool:
        """A measure is not, unless it gives several numbers, as a likelihood's score does."""
        nearest: Any = self.tried[piece]
        gives_several = nearest and piece.role == "score" and nearest[0].result.grade == Grade.SHAPE
        return piece.family[0] in self.proven and (piece.role not in _MEASURES or gives_several)

    def is_driver(self, piece: Piece) -> bool:
        """Whether its loop runs a whole descent again and again, as a bootstrap or a sweep does."""
        has_loop = any(isinstance(node, ast.For | ast.While) for node in piece.own_nodes)
        if not has_loop or piece.owner or piece.named_role == "fit":
            return False
        descents = [other for other in self.tried if self.tried[other] and other.has_own_step_loop]
        return any(other.family[0] in piece.family[1:] for other in descents)

    def only_delegates(self, piece: Piece) -> bool:
        """Whether it leaves the fitting to another function, as a driver or a wrapper does."""
        fits = [other for other, found in self.right.items() if found.reading.role == "fit"]
        uses_one = any(other.family[0] in piece.family[1:] for other in fits)
        return uses_one and not piece.has_own_step_loop and not piece.owner

    def record_right(self, piece: Piece) -> None:
        if piece.name not in self.verdicts:
            reading = description(piece, self.right[piece])
            self.record(piece.name, Verdict("passed", reading=reading))
        predict = f"{piece.name.partition('.')[0]}.{piece.predict}"
        if piece.predict and predict not in self.verdicts:
            self.record(predict, Verdict("passed"))

    def needs_proof(self, piece: Piece) -> bool:
        """Whether it may not be meant for the role that it fails in, so that only a mend tells."""
        nearest = self.tried[piece]
        is_helper = any(piece.family[0] in other.family[1:] for other in self.right)
        if piece.options or (is_helper and (piece.fitted or nearest[0].reading.guessed)):
            return True
        if nearest[0].fault.grade == Grade.LATE and nearest[0].fault.part:
            return False  # the rest of its result is right, which shows what it is meant to be
        return self.only_delegates(piece) or doubt.claim(piece, nearest) == doubt.Claim.MAYBE

    def diagnose(self, piece: Piece, wanted: CostForm) -> None:
        self.begin(piece.name)
        mending = Mending([], self.tried[piece][0], False)
        fault = mending.attempt.fault
        wanted, needs_proof = fault.wanted or wanted, self.needs_proof(piece)
        costs = [each.result for each in self.right.values() if each.reading.role == "cost"]
        if fault.finding.label == DIFFERENT_FACTORS and len(costs) == 1:  # which says what is due
            wanted = CostForm(getattr(costs[0], "objective", ANY).factor)
        is_proven = self.is_proven(piece) and fault.grade != Grade.LATE
        if not needs_proof and not is_proven:
            self.tell(piece.name, self.verdict(piece, mending))  # in case an edit never returns
        # A helper that is right by itself is not blamed, unless the fault is in how they agree.
        is_own = wanted == ANY and fault.finding.label != WRONG_HISTORY
        spared = []
        with suppress(Exception), time_limit(self.seconds):  # too odd to edit, or too slow
            for nearest, is_quick in searches(piece, self.tried[piece]):
                spared = self.right_for(nearest[0].reading.layout.features) if is_own else []
                sources = _editable(piece, set(piece.family) - set(spared))
                found = find_slips(piece, nearest, wanted, sources, is_quick)
                if not found.slips and not is_quick and (helpers := _editable(piece, spared)):
                    # A helper may be right by itself, but for other rows than it is given here.
                    again = find_slips(piece, nearest, wanted, helpers, is_quick=True)
                    if again.is_whole:
                        found, spared = again, []
                if found.is_whole or not is_quick:
                    mending = found
                    break
        if not mending.is_whole and (needs_proof or is_proven):
            return
        if is_proven and _is_about_a_size(mending.slips[0].edit.node):
            return  # it is tied to the sizes of the file's own data, and is right for that
        self.record_wrong(piece, mending, spared)

    def right_for(self, features: int) -> list[Any]:
        """The functions that are right for so many features, where 0 stands for any number."""
        widths = {piece: each.reading.layout.features for piece, each in self.right.items()}
        return [piece.family[0] for piece, width in widths.items() if width in (0, features)]

    def record_wrong(self, piece: Piece, mending: Mending, spared: Collection[Any]) -> None:
        """The verdict goes to the function that holds the slip."""
        verdict, slips = self.verdict(piece, mending), mending.slips
        owner = _owner(piece, verdict.line, slips, spared)
        if mending.is_whole:
            self.library.keep_mended(slips[0].source, slips[0].edit)
            self.mended[slips[0].source.function] = slips[0]
        else:
            self.unmended |= {piece.name, owner}
        if owner != piece.name and verdict.status == "failed":
            own_reading = self.verdicts[owner].reading if owner in self.verdicts else ""
            self.record(owner, verdict._replace(reading=own_reading))
            if mending.is_whole or mending.attempt.fault.grade == Grade.LATE:
                own = Verdict("passed", f"It is right once {owner} is.")
            else:
                own = Verdict("unchecked", f"It uses {owner}, which must be put right first.")
            verdict = own._replace(reading=verdict.reading)
        self.record(piece.name, verdict)

    def verdict(self, piece: Piece, mending: Mending) -> Verdict:
        attempt: Any = mending.attempt
        finding, reading = finding_for(piece, attempt.result), description(piece, attempt)
        if mending.is_whole and mending.slips[0].edit.kind == Kind.DELIBERATE:
            extra = f"a bound or a change of units at {mending.slips[0].where}"
            why = f"It is right but for {extra}, which may be meant."
            return unchecked(why, "To have it checked, leave that out.")._replace(reading=reading)
        is_sure = mending.is_whole or doubt.is_surely_wrong(piece, attempt, self.library.top_level)
        if is_sure and not doubt.may_be_scaled_by_caller(piece, attempt.result, self.file):
            return failed(mending.slips, [finding])._replace(reading=reading)
        why = f"gdreg cannot tell whether it is wrong or was called wrongly. {finding.symptom}"
        return unchecked(why)._replace(reading=reading)


def _editable(piece: Piece, functions: Collection[Any]) -> list[Source]:
    return [each for each in piece.sources if each.may_edit and each.function in functions]


def _is_about_a_size(node: Any) -> bool:
    """Whether an edit changes a number, or a formula with one that no textbook's formula has."""
    numbers = [vars(each)["value"] for each in ast.walk(node) if is_number(each)]
    return is_number(node) or any(number > 4 for number in numbers)


def _only_reports(user: Piece, helper: Piece) -> bool:
    """Whether it calls the helper only to print or record what that gives."""
    call = f"{helper.family[0].__name__}("
    lines = [line for line in user.code.split("\n") if call in line and "def " not in line]
    return all("print(" in line or ".append(" in line for line in lines)


def _owner(piece: Piece, line: int | None, slips: list[Slip], spared: Collection[Any]) -> str:
    """The name of the function that holds the slip."""
    holders = [slip.source for slip in slips[:1]]
    holders += [s for s in piece.sources if line and s.tree.lineno <= line <= s.tree.end_lineno]
    if not holders or holders[0].function in (piece.family[0], *spared):
        return piece.name
    return piece.name if holders[0].function.__name__ == "<lambda>" else owner_name(holders[0])


def owner_name(source: Source) -> str:
    return str(source.function.__qualname__.rpartition("<locals>.")[2])
