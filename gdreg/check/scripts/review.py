"""The verdicts on what a file does with its own data, once its functions have had theirs."""

import ast
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from gdreg.check.answers import numbers
from gdreg.check.conventions.functions import FunctionReview, owner_name
from gdreg.check.conventions.layouts import seen_features
from gdreg.check.conventions.readings import Reading
from gdreg.check.descents.following import BY_ITS_END, Followed
from gdreg.check.descents.tracks import movers
from gdreg.check.diagnosis.errors import raised
from gdreg.check.diagnosis.findings import Finding, Slip
from gdreg.check.diagnosis.syntax import Kind
from gdreg.check.faults import BROADCAST, LENGTHS, MISALIGNED, Wrong, is_of_shapes
from gdreg.check.forms import is_scaled
from gdreg.check.judge import Verdict, failed
from gdreg.check.running import Endless, time_limit
from gdreg.check.scripts import design, storage
from gdreg.check.scripts.audit import audit
from gdreg.check.scripts.endings import ends_at_answer, lost_sign
from gdreg.check.scripts.fitted import Fit
from gdreg.check.scripts.formulas import Formula, closed_forms, loose_scalings
from gdreg.check.scripts.loops import OwnRun, own_runs
from gdreg.check.scripts.own_run import outcome, sweep_outcome
from gdreg.check.scripts.running import Script, Step, title, where
from gdreg.check.scripts.sweeps import first_passes
from gdreg.check.scripts.unseen import unseen_descents
from gdreg.check.static import names
from gdreg.check.static.flow import free_names
from gdreg.check.static.loops import counts_steps, has_feedback
from gdreg.check.static.pieces import Piece
from gdreg.check.verdicts import ANOTHER_MODEL, Verdicts, unchecked
from gdreg.support.errors import InputError

_MOST_RUNS = 3  # of one loop, from different statements


class ScriptReview:
    def __init__(self, script: Script, functions: FunctionReview, verdicts: Verdicts) -> None:
        self.script, self.functions, self.verdicts = script, functions, verdicts
        self.fits: list[Fit] = []
        self.wrong_formulas: list[ast.stmt] = []
        self.notes: list[str] = []

    def run(self) -> None:
        script = self.script
        for piece in self.functions.tried:
            self.trace_integers(piece)
        for formula in loose_scalings(script):
            self.record_formula(formula)
        seen: list[int] = []
        runs = list(own_runs(script))
        for run in runs:
            if seen.count(run.log.loop.line) < _MOST_RUNS:
                self.judge(run)
            seen.append(run.log.loop.line)
        for formula in closed_forms(script):
            self.record_formula(formula)
        for piece, attempt in self.functions.right.items():
            if attempt.reading.role == "fit" and not piece.step_loops:
                self.check_ones(piece, attempt.reading)
        spoilt = [*storage.scaled_into_integers(script), *storage.shared_starts(runs)]
        for node, finding in spoilt:
            if self.verdicts.all and not self.verdicts.any_failed:
                self.fail("statement", node, finding)
        self.audit_fits()
        for once, body in first_passes(script) if not self.verdicts.any_failed else ():
            ScriptReview(once, self.functions, self.verdicts).audit_pass(body)
        for step in script.steps:
            self.judge_failure(step, seen)
        for loop in unseen_descents(script, self.fits) if not self.verdicts.any_failed else ():
            why = "It looks like a descent, but gdreg cannot make out its data and its steps."
            advice = "To have it checked, keep the data in arrays or lists, and loop over a range."
            self.verdicts.record(title("loop", loop), unchecked(why, advice))

    def fail(self, noun: str, node: ast.stmt, finding: Finding, slips: Sequence[Slip] = ()) -> None:
        self.verdicts.record(title(noun, node), failed([*slips], [finding]))

    def leave_unchecked(self, name: str, why: str) -> None:
        self.verdicts.record(name, unchecked(why, advice=""))

    def trace_integers(self, piece: Piece) -> None:
        """Fractions are cut off in a function, but the slip is where the script makes the array."""
        verdict = self.verdicts.all.get(piece.name)
        slip = self.functions.mended.get(piece.family[0])
        is_of_integers = slip and slip.edit.kind == Kind.INTEGERS
        if not verdict or not is_of_integers or not self.functions.tried[piece]:
            return
        arguments = self.functions.tried[piece][0].reading.by_meaning(piece.seen)
        if node := storage.integer_start(self.script, arguments):
            message = f"At {where(node)}, the start is made of integers. {verdict.message}"
            self.verdicts.record(piece.name, verdict._replace(message=message, line=node.lineno))

    def record_formula(self, formula: Formula) -> None:
        name = title(formula.noun, formula.step.node)
        self.fits += filter(None, [formula.fit])
        if formula.words and formula.noun:
            self.verdicts.record(name, Verdict("passed", reading=f"{name}: {formula.words}"))
        elif formula.slips and not self.verdicts.any_failed:
            self.verdicts.record(name, failed(formula.slips, []))
            self.wrong_formulas.append(formula.step.node)
        elif not formula.words and not self.verdicts.all and formula.noun == "closed form":
            why = "It does not give the least-squares fit to any data that gdreg can find there."
            self.leave_unchecked(name, why)

    def check_ones(self, piece: Piece, reading: Reading) -> None:
        """A closed form that leaves the ones to its caller must be given them."""
        seen = reading.by_meaning(piece.seen)
        X, y = seen_features(reading.layout, seen), numbers(seen.get("y"))
        if X is None or y is None or y.size != len(X) or reading.layout.ones != "given":
            return
        callers = [node for node in self.script.statements if piece.name in free_names(node)]
        is_finite = np.isfinite(X).all() and np.isfinite(y).all()
        if len(callers) == 1 and is_finite and design.needs_intercept(X, y.ravel()):
            finding = design.unused_ones(self.script, callers[0])
            if finding and not self.verdicts.any_failed:
                self.fail("data", callers[0], finding)

    def holder(self, run: OwnRun) -> Piece | None:
        """The function or the fit of a class that holds the loop."""
        pieces, line = [each for each in self.functions.tried if not each.fitted], run.log.loop.line
        holds = [each for each in pieces if any(loop.lineno == line for loop in each.step_loops)]
        own = [each for each in holds if each.family[0].__code__ is run.log.code]
        return min(own or holds, key=lambda each: len(each.family), default=None)

    def judge(self, run: OwnRun) -> None:
        holder, code = self.holder(run), run.log.code
        name = holder.name if holder else code.co_qualname if code else ""
        if run.is_loose:
            name = title("loop", run.step.node, run.log.loop.line)
        if any(member in self.functions.mended for member in run.piece.family):
            return
        if finding := design.lost_ones(run):
            self.fail("data", run.step.node, finding)
            return
        try:
            self.accept(run, name, run.follow())
        except Wrong as fault:
            if design.has_gaps(run):
                self.note_gaps(run, name)
            elif not names.is_another_model(run.piece.words):
                self.reject(run, name, fault)
            elif run.is_loose:
                self.verdicts.record(name, ANOTHER_MODEL)

    def note_gaps(self, run: OwnRun, name: str) -> None:
        if any(np.isnan(rows[-1]).all() for rows in movers(run.log).values()):
            self.note(
                run, name, "is given data with missing values (nan), which spread to the fit."
            )
        if name not in self.verdicts.all:
            self.leave_unchecked(name, "Its data has missing values (nan). Drop those rows first.")

    def note(self, run: OwnRun, name: str, said: str) -> None:
        subject = name.capitalize() if run.is_loose else f"The file's own run of {name}"
        if said and not self.script.files.is_made_up and f"{subject} {said}" not in self.notes:
            self.notes.append(f"{subject} {said}")

    def accept(self, run: OwnRun, name: str, followed: Followed) -> None:
        """A right run settles code that gdreg could not call by itself."""
        track, earlier = followed.track, self.verdicts.all.get(name)
        if run.is_loose and (finding := lost_sign(run, track)):
            self.verdicts.record(name, failed([], [finding]))
            return
        if earlier is None or (earlier.status == "unchecked" and not self.verdicts.any_failed):
            data = "made-up data" if self.script.files.is_made_up else "the file's own data"
            ridge = followed.objective.ridge
            words = f"{followed.words}, {ridge.words}" if ridge else followed.words
            reading = f"{name}: {words}, judged on {data}"
            self.verdicts.record(name, Verdict("passed", reading=reading))
        if self.verdicts.all[name].status != "passed":
            return
        if followed.has_history and not self.verdicts.any_failed:
            self.vouch_for(run.used, "cost", f"the cost of the steps of {name}")
        if is_scaled(track.features) and not self.verdicts.any_failed:
            self.vouch_for(run.piece.family, "scale", f"the scaling of the features of {name}")
        checks = [design.scaled_by_rows, design.targets_among_features]
        if run.is_loose or not self.fits:  # or else it may be a permutation test of an earlier fit
            checks.insert(0, design.shuffled_apart)
        for check in checks:
            if finding := check(run, track):
                self.fail("data", run.step.node, finding)
                return
        if not self.verdicts.any_failed and (slips := design.scaling_slips(run, track)):
            finding = Finding("The features are not scaled by their own mean and spread, or range.")
            self.fail("data", run.step.node, finding, slips)
            return
        may_lack_ones = not track.has_intercept and not self.script.files.is_made_up
        may_lack_ones = may_lack_ones and not design.has_mean_for_intercept(run, track)
        if may_lack_ones and design.needs_intercept(track.design, track.y):
            if finding := design.missing_ones(run, track):
                self.fail("data", run.step.node, finding)
                return
            self.note(run, name, "has no intercept, though its data seems to need one.")
        with suppress(InputError):
            if len(run.repeats) == 1 and self.deserves_a_note(run):
                self.note(run, name, outcome(run, followed))
            elif self.script.descents == {run.step} and self.deserves_a_note(run):
                self.note(run, name, sweep_outcome(run.repeats))
        if fit := run.repeats[-1].fit():
            self.fits.append(fit)

    def deserves_a_note(self, run: OwnRun) -> bool:
        """Whether it is a whole run, and on data that is the file's own and rightly scaled."""
        script = self.script
        lead = script.leading_to(run.step.node)[:-1]
        others = [each.node for each in script.descents if each is not run.step]
        is_one_part = any(n in lead or run.step.node in script.leading_to(n) for n in others)
        is_wrongly_scaled = any(node in lead for node in self.wrong_formulas)
        return not (script.files.is_made_up or is_one_part or is_wrongly_scaled)

    def vouch_for(self, functions: Sequence[Any], role: str, words: str) -> None:
        """If a run's cost or scaling is right, so is the one function that could give it."""
        found = {each.__qualname__ for each in functions if names.role(each.__name__) == role}
        for name in found if len(found) == 1 else ():
            if name in self.verdicts.all and self.verdicts.all[name].status == "unchecked":
                self.verdicts.record(name, Verdict("passed", reading=f"{name}: {words}"))

    def reject(self, run: OwnRun, name: str, fault: Wrong) -> None:
        earlier = self.verdicts.all.get(name)
        uses_wrong = any(each.__qualname__ in self.functions.unmended for each in run.piece.family)
        if self.verdicts.any_failed and (earlier or uses_wrong):
            return
        if not run.log.snapshots and not run.is_surely_a_descent:
            return
        may_be_of_shapes = fault.error or fault.finding.label == BROADCAST
        is_guess = self.script.files.is_made_up and may_be_of_shapes
        if is_guess or _is_for_want_of_something(fault.error):
            if not earlier:
                self.verdicts.record(name, unchecked(run.finding(fault).symptom))
            return
        if run.is_weighted:
            if not earlier:
                reading = f"{name}: steps against the gradient of weighted squared errors"
                self.verdicts.record(name, Verdict("passed", reading=reading))
            return
        is_right_alone = bool(earlier and earlier.status == "passed")
        if is_right_alone and (self.script.files.is_made_up or run.arrives()):
            return
        # A function that is right by itself is blamed only for the shapes that it is given.
        spared = [] if is_right_alone else [piece.family[0] for piece in self.functions.right]
        slips, finding = [], run.finding(fault)
        with time_limit(self.verdicts.seconds / 2):
            slips = [] if run.has_many_targets else run.slips(fault, spared)
        if self.is_another_method(run, fault, slips):
            reading = f"{name}: {BY_ITS_END}, on the file's own data"
            if not is_right_alone:
                self.verdicts.record(name, Verdict("passed", reading=reading))
            return
        if is_right_alone and (slips or fault.finding.label in (BROADCAST, MISALIGNED)):
            said = "It is right for other arrays, but not for those that this file gives it."
            finding = finding._replace(symptom=f"{said} {finding.symptom}")
        elif is_right_alone or not (slips or run.is_surely_a_descent):
            return
        if slips or run.is_surely_wrong(fault):
            if slips and slips[0].source is not run.piece.sources[0] and run.is_loose:
                name = owner_name(slips[0].source)
            self.verdicts.record(name, failed(slips, [finding]))
        elif not earlier:
            why = "gdreg cannot tell whether it is wrong or is a method that it does not know."
            self.leave_unchecked(name, f"{why} {finding.symptom}")

    def is_another_method(self, run: OwnRun, fault: Wrong, slips: Sequence[Slip]) -> bool:
        """Whether its steps are strange, but it ends at the answer. A stale value or a total that
        is never reset can do that too, and so can a slip in momentum."""
        if not fault.is_unexplained or run.piece.hints.has_memory:
            return False
        is_stale = any(isinstance(s.edit.node, ast.stmt) or s.edit.renames for s in slips)
        return (fault.finding.label == LENGTHS or not is_stale) and ends_at_answer(run)

    def audit_pass(self, body: list[Any]) -> None:
        """One pass of a sweep, whose descent has had its verdict with the rest of the file."""
        runs = [run for run in own_runs(self.script) if run.step.node in body]
        self.fits += filter(None, (run.fit() for run in runs))
        for formula in closed_forms(self.script):
            # Each pass may have weights of its own, which an edit could only do away with.
            edits = [each.edit for each in formula.slips]
            is_plain = all(e.node.lineno >= formula.step.node.lineno for e in edits)
            if formula.step.node in body and is_plain and not any(e.strikes_out for e in edits):
                self.record_formula(formula)
        self.audit_fits()

    def audit_fits(self) -> None:
        for fit in self.fits:
            for name, verdict in audit(self.script, fit) if not self.verdicts.any_failed else ():
                self.verdicts.record(name, verdict)

    def judge_failure(self, step: Step, seen: list[int]) -> None:
        """A loop that was never reached is unchecked. A statement that breaks the fit is wrong."""
        if not step.error or self.verdicts.any_failed:
            return
        first: Any = next(each.error for each in self.script.steps if each.error)
        for loop in self.script.excerpt([step.node]).own_nodes:
            if counts_steps(loop) and loop.lineno not in seen and has_feedback(loop):
                found = raised(first, self.script.namespace, "It could not be run: the file")
                self.leave_unchecked(title("loop", step.node, loop.lineno), found.symptom)
        if self.verdicts.all and self.is_own_error(step):
            self.fail("statement", step.node, raised(step.error, self.script.namespace))

    def is_own_error(self, step: Step) -> bool:
        """Whether a statement fails by a mismatch of shapes, and not as an effect of an earlier
        failure, of made-up data or of descents that were cut short."""
        script, lead = self.script, self.script.leading_to(step.node)
        is_first = not any(each.error for each in script.steps if each.node in lead[:-1])
        if not is_first or not is_of_shapes(step.error) or script.files.is_made_up:
            return False
        whole = script.excerpt(lead)
        _, error = script.run(whole, None, script.watcher(whole, sys.maxsize, at_end=True))
        if isinstance(error, Endless):
            return not step.logs and not _reads_history(step.node, script)
        return is_of_shapes(error)


def _reads_history(statement: ast.stmt, script: Script) -> bool:
    read = [name for name in free_names(statement) if not callable(script.namespace.get(name))]
    return any(names.is_cost(name) or "hist" in name for name in read)


def _is_for_want_of_something(error: BaseException | None) -> bool:
    """Such as a file, a module, a function that NumPy has dropped, or somebody to type."""
    if isinstance(error, AttributeError):
        return "module" in str(error) or "removed" in str(error)
    return isinstance(error, OSError | ImportError | EOFError)
