"""Regression code as people write it: find it, work out its convention, and judge it in that."""

import ast
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from gdreg.check.conventions import doubt, names
from gdreg.check.conventions.agreement import disagreements, misfits
from gdreg.check.conventions.examine import ANY, Attempt, attempts, description, examine, fitted
from gdreg.check.conventions.formulas import BY_COLUMNS, WRONG_HISTORY
from gdreg.check.conventions.library import Library
from gdreg.check.conventions.loose import loose_loops
from gdreg.check.conventions.mending import Mending, find_slips, finding_for
from gdreg.check.conventions.own_run import lost_intercept, own_run_notes
from gdreg.check.conventions.pieces import REQUIRED, Piece
from gdreg.check.conventions.readings import Reading, readings
from gdreg.check.conventions.script import flattened, observe
from gdreg.check.conventions.session import session
from gdreg.check.conventions.trial import CostForm, Grade
from gdreg.check.diagnosis.findings import Slip
from gdreg.check.diagnosis.syntax import text
from gdreg.check.exercises import NAMES, built_in
from gdreg.check.judge import Verdict, failed, judge
from gdreg.check.running import time_limit
from gdreg.check.student import Namespace, is_students
from gdreg.support.display import listed

NO_REGRESSION = (
    "No regression code was found: no prediction, cost, gradient, descent, closed form, scaling or "
    "score, in a function, a class or a loose loop."
)
_ADVICE = (
    "To have it checked, let it take its data as arguments with the usual names (X, y, theta or "
    "w and b, alpha, steps) and return its result."
)
_WHOLE = "the code outside functions"
_STATISTICS = NAMES[-4:]  # gdreg knows these in its own convention only


def review_file(
    namespace: Namespace,
    record: Callable[[str, Verdict], object],
    nodes: Sequence[tuple[str, Any]] = (),
    settled: Mapping[str, Verdict] | None = None,
    seconds: float = 20,
    begin: Callable[[str], object] = lambda name: None,
) -> list[str]:
    """Judge the regression code in a namespace, and give the notes on the file's own run.

    `record` hears of each verdict; a later one replaces an earlier. `nodes` has the file's
    top-level statements, each with the name of its file or cell. What is `settled` already is
    skipped. `begin` hears of each piece of work, and `seconds` cuts one short."""
    settled = dict(settled or {})
    block = flattened(nodes)
    theirs = {k: v for k, v in namespace.items() if is_students(v) and k not in settled}
    for name in (name for name in _STATISTICS if name in theirs):
        begin(name)
        verdict = judge(
            built_in(name), theirs[name], {k: built_in(k) for k in theirs if k in NAMES}
        )
        if verdict.cause != "other parameters":
            record(name, settled.setdefault(name, verdict))
    with session(block) as library:
        begin(_WHOLE)
        try:
            pieces = _pieces(theirs, () if _WHOLE in settled else block, namespace, library)
        except Exception as error:  # anything can be written at the top of a file
            why = f"gdreg could not follow it ({type(error).__name__}). Put the fit in a function."
            record(_WHOLE, settled.setdefault(_WHOLE, Verdict("unchecked", why)))
            pieces = _pieces(theirs, (), namespace, library)
        pieces = [piece for piece in pieces if piece.name not in settled]
        file = "\n".join([*map(text, block), *(piece.code for piece in pieces)])
        review = _Review(library, file, settled, seconds, begin, record)
        review.run(pieces)
        return review.notes(block)


def _pieces(
    theirs: Namespace, block: Sequence[Any], namespace: Namespace, library: Library
) -> list[Piece]:
    """Helpers come before the code that uses them."""
    first_names = {id(value): name for name, value in reversed(theirs.items())}
    found, loops = [], list(loose_loops(block, namespace, library))
    for name, value in theirs.items():
        for piece in library.pieces(name, value) if first_names[id(value)] == name else ():
            takes_data = any(p.default is REQUIRED or p.place == "global" for p in piece.parameters)
            if not takes_data and not piece.owner:  # such as main(), which is a script of its own
                trees = [n for n in block if isinstance(n, ast.FunctionDef) and n.name == name]
                for tree in trees[-1:]:
                    loops += loose_loops(_as_script(tree), namespace, library)
            elif piece.role != "none" or piece.has_own_step_loop:
                found.append(piece)
    if block:
        observe(block, [piece for piece in found if readings(piece, "")], namespace)
    return sorted([*found, *loops], key=lambda piece: len(piece.family))


def _as_script(function: Any) -> list[Any]:
    """Its statements, after some that give its parameters their defaults."""
    pairs = zip(function.args.args[::-1], function.args.defaults[::-1], strict=False)
    return [*(ast.parse(f"{a.arg} = {text(value)}").body[0] for a, value in pairs), *function.body]


class _Review:
    """The pieces of one file, judged together, so that one slip fails one function."""

    def __init__(
        self,
        library: Library,
        file: str,
        settled: dict[str, Verdict],
        seconds: float,
        begin: Callable[[str], object],
        tell: Callable[[str, Verdict], object],
    ) -> None:
        self.library, self.file, self.verdicts = library, file, settled
        self.seconds, self.begin, self.tell = seconds, begin, tell
        self.tried: dict[Piece, list[Attempt]] = {}  # the nearest attempt first
        self.mended: list[Any] = []  # the functions that now run with their slip put right
        self.unmended = {name for name, verdict in settled.items() if verdict.status != "passed"}

    def record(self, name: str, verdict: Verdict) -> None:
        self.verdicts[name] = verdict
        self.tell(name, verdict)

    @property
    def right(self) -> dict[Piece, Attempt]:
        return {
            piece: found[0] for piece, found in self.tried.items() if found and found[0].is_right
        }

    def run(self, pieces: list[Piece]) -> None:
        for piece in sorted(pieces, key=lambda piece: piece.role == "scale"):
            if not self.faulty_helpers(piece):
                self.attempt(piece)
        for piece in pieces:
            self.settle(piece)
            pick = self.right[piece].pick if piece in self.right else None
            is_kept = not pick or isinstance(pick.keys[0][0], str)  # and not only returned
            if piece.owner and piece.predict != "transform" and piece in self.right and is_kept:
                self.settle_measures(piece)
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
        as_given, as_scaled = (partial(fitted, fit, attempt, each) for each in (False, True))
        for measure in self.library.measures(fit, as_given):
            if measure.name in self.verdicts:
                continue
            measure.features = attempt.reading.layout.features
            measure.may_be_scaled = fit.scales
            for way in [as_scaled, as_given] if attempt.result.view else [as_given]:
                measure.fitted = way
                self.attempt(measure)
                if measure in self.right:
                    break
            self.settle(measure)

    def reconsider(self, piece: Piece, reading: Reading, wanted: CostForm) -> None:
        if not self.is_mended(piece):
            self.tried[piece] = [examine(piece, reading, wanted)]
            if piece not in self.right:
                self.diagnose(piece, wanted)

    def is_mended(self, piece: Piece) -> bool:
        return any(member in self.mended for member in piece.family)

    def attempt(self, piece: Piece) -> None:
        self.begin(piece.name)
        others = [each.reading.layout for each in self.right.values()]
        piece.may_be_narrow = any(layout.features == 1 for layout in others)
        piece.may_be_transposed = any(layout.X == "columns" for layout in others)
        self.tried[piece] = []
        if not names.is_another_model(piece.words):
            with suppress(Exception), time_limit(self.seconds):  # it is then left unchecked
                self.tried[piece] = attempts(piece, readings(piece, self.file))
        if piece not in self.right and (
            doubt.is_through_origin(piece) or doubt.has_mean_for_intercept(piece)
        ):
            self.tried[piece] = []

    def faulty_helpers(self, piece: Piece) -> list[str]:
        helpers = {*piece.called, *(member.__qualname__ for member in piece.family[1:])}
        return sorted(self.unmended & helpers - {piece.name})

    def settle(self, piece: Piece) -> None:
        if piece not in self.right and self.is_mended(piece):
            self.attempt(piece)
        nearest = self.tried.setdefault(piece, [])
        if piece in self.right:
            self.record_right(piece)
        elif self.is_covered(piece) or not doubt.is_regression(piece, nearest):
            return
        elif faulty := self.faulty_helpers(piece):
            why = f"It uses {listed(faulty)}, which must be put right first."
            self.record(
                piece.name, Verdict("unchecked", why, cause="uses a function that is wrong")
            )
        elif nearest:
            self.diagnose(piece, ANY)
        else:
            self.record(piece.name, _unchecked(doubt.why_unread(piece)))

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
        if nearest and nearest[0].reading.role == piece.role in ("cost", "score", "scale"):
            is_part = nearest[0].result.grade > Grade.VALUES and "cost" not in piece.name.lower()
            is_shown = piece.role == "cost" and any(each.has_history for each in right)
            return bool(right) and (piece.role == "scale" or is_part or is_shown)
        return bool(right) or any(doubt.is_regression(user, self.tried[user]) for user in users)

    def only_delegates(self, piece: Piece) -> bool:
        """Whether it leaves the fitting to another function, as a driver or a wrapper does."""
        fits = [
            other for other, found in self.tried.items() if found and found[0].reading.role == "fit"
        ]
        uses_one = any(other.family[0] in piece.family[1:] for other in fits if other in self.right)
        return uses_one and not piece.has_own_step_loop and not piece.owner

    def record_right(self, piece: Piece) -> None:
        if piece.name not in self.verdicts:
            self.record(
                piece.name, Verdict("passed", reading=description(piece, self.right[piece]))
            )
        predict = f"{piece.name.partition('.')[0]}.{piece.predict}"
        if piece.predict and predict not in self.verdicts:
            self.record(predict, Verdict("passed"))

    def diagnose(self, piece: Piece, wanted: CostForm) -> None:
        self.begin(piece.name)
        mending = Mending([], self.tried[piece][0], False)
        fault: Any = mending.attempt.result
        wanted = fault.wanted or wanted
        needs_proof = self.only_delegates(piece) or doubt.is_speculative(piece, self.tried[piece])
        is_helper = any(piece.family[0] in other.family[1:] for other in self.right)
        needs_proof |= is_helper and bool(piece.fitted or mending.attempt.reading.guessed)
        if not needs_proof:
            self.tell(piece.name, self.verdict(piece, mending))  # in case an edit never returns
        # A helper that is right by itself is not blamed, unless the fault is in how they agree.
        is_own = wanted == ANY and fault.finding.label != WRONG_HISTORY
        spared = [other.family[0] for other in self.right] if is_own else []
        sources = [each for each in piece.sources if each.may_edit and each.function not in spared]
        with suppress(Exception), time_limit(self.seconds):  # too odd to edit, or too slow
            mending = find_slips(piece, self.tried[piece], wanted, sources)
        slips, _, is_whole = mending
        if needs_proof and not is_whole:
            return
        verdict = self.verdict(piece, mending)
        owner = _owner(piece, verdict.line, slips)
        if is_whole:
            self.library.keep_mended(slips[0].source, slips[0].edit)
            self.mended.append(slips[0].source.function)
        if not is_whole:
            self.unmended |= {piece.name, owner}
        if owner != piece.name and verdict.status == "failed":
            own_reading = self.verdicts[owner].reading if owner in self.verdicts else ""
            self.record(owner, verdict._replace(reading=own_reading))
            if is_whole or fault.grade == Grade.LATE:
                verdict = Verdict(
                    "passed", f"It is right once {owner} is.", reading=verdict.reading
                )
            else:
                why = f"It uses {owner}, which must be put right first."
                verdict = Verdict("unchecked", why, reading=verdict.reading)
        self.record(piece.name, verdict)

    def verdict(self, piece: Piece, mending: Mending) -> Verdict:
        attempt: Any = mending.attempt
        finding, reading = finding_for(piece, attempt.result), description(piece, attempt)
        is_sure = mending.is_whole or doubt.is_surely_wrong(piece, attempt, self.library.top_level)
        if is_sure and not doubt.may_be_scaled_by_caller(piece, attempt.result, self.file):
            return failed(mending.slips, [finding])._replace(reading=reading)
        why = f"gdreg cannot tell whether it is wrong or was called wrongly. {finding.symptom}"
        return _unchecked(why)._replace(reading=reading)

    def notes(self, block: Sequence[Any]) -> list[str]:
        if not self.verdicts:
            return [NO_REGRESSION]
        found = []
        for piece, attempt in self.right.items():
            if self.is_mended(piece):
                continue
            if lost := lost_intercept(piece, attempt, block):
                self.record(
                    piece.name, failed([], [lost])._replace(reading=description(piece, attempt))
                )
            else:
                with suppress(Exception), time_limit(self.seconds):  # a note can be done without
                    found += own_run_notes(piece, attempt)
        return found


def _owner(piece: Piece, line: int | None, slips: list[Slip]) -> str:
    """The name of the function that holds the slip."""
    holders = [slip.source for slip in slips[:1]]
    holders += [s for s in piece.sources if line and s.tree.lineno <= line <= s.tree.end_lineno]
    if not holders or holders[0].function is piece.family[0] or (piece.is_loose and not slips):
        return piece.name
    name = holders[0].function.__qualname__.rpartition("<locals>.")[2]
    return piece.name if name == "<lambda>" else name


def _unchecked(why: str) -> Verdict:
    return Verdict("unchecked", f"{why} {_ADVICE}", cause="could not be checked")
