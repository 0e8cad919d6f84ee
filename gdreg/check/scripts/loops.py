"""A descent that the file runs itself, loose or through a function, judged on the file's data."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.descents.following import LONG, Context, Followed, follow
from gdreg.check.descents.snapshots import columns_in
from gdreg.check.descents.tracks import data_sets, movers, tracks
from gdreg.check.descents.watching import GLANCE, PASSES, Log
from gdreg.check.diagnosis.findings import Finding, Slip
from gdreg.check.diagnosis.locate import Search
from gdreg.check.diagnosis.syntax import Edit, Rank, text
from gdreg.check.faults import BROADCAST, NOT_GRADIENT, WRONG_HISTORY, Grade, Wrong
from gdreg.check.forms import ANY, CostForm, multiple
from gdreg.check.priorities import delays, likeliest_first
from gdreg.check.reference import Array
from gdreg.check.running import Endless
from gdreg.check.scripts.fitted import Fit
from gdreg.check.scripts.running import Script, Step
from gdreg.check.static import names
from gdreg.check.static.flow import is_update
from gdreg.check.static.loops import has_feedback, is_marked
from gdreg.check.static.pieces import Piece
from gdreg.check.student import family
from gdreg.check.suspects import finding_for


class OwnRun(NamedTuple):
    script: Script
    step: Step  # the statement that holds the loop, or calls it
    log: Log  # from the rehearsal
    piece: Piece  # that statement, and those that lead to it

    @property
    def is_loose(self) -> bool:
        return self.log.code is not None and self.log.code.co_name == "script"

    @property
    def loops(self) -> list[Any]:
        """The loop's syntax tree, if its source can be read."""
        return [n for n in self.piece.nodes if is_marked(n) and n.lineno == self.log.loop.line]

    @property
    def used(self) -> list[Any]:
        """The student's function that holds the loop, and those that the loop may call."""
        holders = [each for each in self.piece.family if each.__code__ is self.log.code]
        called = set(re.findall(r"(\w+)\(", " ".join(map(text, self.loops))))
        roots = [each for each in self.piece.family if each.__name__ in called]
        return [*holders, *(member for each in roots for member in family(each))]

    @property
    def repeats(self) -> list["OwnRun"]:
        """Every run of this loop that its statement makes: several, if that is a sweep."""
        logs = [log for log in self.step.logs if log.loop.line == self.log.loop.line]
        return [self._replace(log=log) for log in logs]

    @property
    def is_right(self) -> bool:
        """A sweep may begin with one batch of all the rows, which shows nothing of its batches."""
        return bool(self.fit() and (not self.log.inner or self.repeats[-1].fit()))

    @property
    def has_data(self) -> bool:
        logs = [self.log] if self.log.snapshots else self.log.inner.values()
        return any(data_sets(each.snapshots[0]) for each in logs)

    @property
    def is_surely_a_descent(self) -> bool:
        if any(map(has_feedback, self.loops)) or self._drops_its_steps:
            return True
        if not self.log.snapshots:
            return False
        body = [node for loop in self.loops for node in loop.body]
        updates = [node for node in body if is_update(node) and " -" in text(node)]
        return len(updates) > 1 or any(names.surely(name, "rate") for name in self.log.snapshots[0])

    @property
    def _drops_its_steps(self) -> bool:
        """Whether it calls a function that returns a step, and keeps nothing of what that gives."""
        alone = [text(n) for loop in self.loops for n in loop.body if isinstance(n, ast.Expr)]
        called = {each.partition("(")[0] for each in alone}
        trees = [each.tree for each in self.piece.sources if each.function.__name__ in called]
        steps = (text(each) for each in trees if names.role(each.name) == "fit")
        is_still = bool(self.log.snapshots) and not movers(self.log)
        return is_still and any("return " in each for each in steps)

    def watch(self, most: int = PASSES) -> Log:
        """The loop, run again for at most so many passes. Raises Wrong if that fails."""
        line = self.log.loop.line
        watcher = self.script.watcher(self.piece, most, at_end=most > PASSES, stops_at=line)
        _, error = self.script.run(self.piece, None, watcher)
        found = [log for log in watcher.logs if log.loop.line == line]
        if error and not (isinstance(error, OverflowError) and found and found[0].passes > 2):
            raise Wrong(Grade.RAISED, Finding(), error=error)
        if not found:
            raise Wrong(Grade.SHAPE, Finding())
        return found[0]

    def follow(self, wanted: CostForm = ANY, is_edited: bool = False) -> Followed:
        context = Context(self.piece, wanted=wanted, is_edited=is_edited)
        return follow(self.watch(), context, self.watch)

    def fit(self) -> Fit | None:
        """Where the rehearsal's run ended, which is what the rest of the script was given."""
        with suppress(Wrong):
            track = follow(self.log, Context(self.piece, is_edited=True), self.watch).track
            return Fit(self.step, track.design, track.y, track.thetas[-1], track.variables)
        return None

    def arrives(self) -> bool:
        with suppress(Wrong):
            log = self.watch(LONG)
            return any(each.has_arrived for each in tracks(log))
        return False

    @property
    def is_weighted(self) -> bool:
        """Whether every step is against the gradient of squared errors that have weights."""
        vectors = [each for start in self.log.snapshots[:1] for each in columns_in(start)]
        for track, weights in product(tracks(self.log), vectors):
            is_data = any(np.array_equal(weights, each) for each in (track.y, *track.design.T))
            if is_data or len(weights) != len(track.y) or not weights.min() > 0:
                continue
            moves = enumerate(-np.diff(track.thetas, axis=0))
            found = [
                multiple(move, weights * track.errors(k) @ track.design, 1e-6) for k, move in moves
            ]
            if (
                len(track.variables) > 1
                and np.ptp(weights)
                and all((each or 0) > 0 for each in found)
            ):
                return True
        return False

    @property
    def has_many_targets(self) -> bool:
        """Whether its coefficients are a table from the start, with a column for each target."""
        moving = movers(self.log) if self.log.snapshots else {}
        stepped = [self.log.snapshots[0][name] for name in moving if name in self.log.loop.stepped]
        return any(each.squeeze().ndim == 2 for each in stepped)

    def earlier_columns(self) -> list[Array]:
        """Those that the script has held up to the start of the loop."""
        seen = (column for start in self.log.snapshots[:1] for column in columns_in(start))
        return [*self.script.columns_until(self.step, self.piece.labels), *seen]

    def slips(self, fault: Wrong, spared: list[Any]) -> list[Slip]:
        """An edit counts only if the loop is then right on data that the file has."""
        self.piece.freeze()
        own = {np.sort(column).tobytes() for column in self.earlier_columns()}
        glance = Context(self.piece, looks_at=3, is_edited=True)
        needs_history = fault.wanted or fault.finding.label == WRONG_HISTORY

        def is_mended(edit: Edit) -> bool:
            try:
                follow(self.watch(GLANCE), glance, self.watch)
                found = self.follow(fault.wanted or ANY, is_edited=True)
            except Wrong:
                return False
            columns = [*found.track.features.T, found.track.y]
            if not all(np.ptp(column) and np.sort(column).tobytes() in own for column in columns):
                return False
            if len({column.tobytes() for column in columns}) < len(columns):
                return False
            if needs_history and not found.has_history:
                return False
            if not found.is_as_meant(self.piece, fault):
                return False
            if fault.has_mean and found.objective.factor and not found.objective.factor.power:
                return False
            return fault.finding.label != BROADCAST or self.suits_the_rest()

        data = data_sets(self.log.snapshots[0])[:1] if self.log.snapshots else []
        search = Search(
            [each for each in self.piece.sources if each.may_edit and each.function not in spared],
            [is_mended],
            meanings=dict(zip(data[0].names, "Xy", strict=False)) if data else {},
            ranks=[rank for rank in Rank if rank < Rank.LOOSE or self.is_surely_a_descent],
            delay=delays(self.piece, fault),
        )
        return likeliest_first(self.script.locate(search, self.step.variables), self.piece, fault)

    def suits_the_rest(self) -> bool:
        """Whether the later statements that ran before an edit still run with it."""
        variables, error = self.script.run(self.piece)
        variables = self.step.variables | variables
        for step in self.script.steps[self.script.steps.index(self.step) + 1 :]:
            if not error and not step.error:
                variables, error = self.script.run(self.script.excerpt([step.node]), variables)
        return not error

    def finding(self, fault: Wrong) -> Finding:
        return finding_for(self.piece, fault)

    def is_surely_wrong(self, fault: Wrong) -> bool:
        """For a fault that no edit mends."""
        if fault.error:  # and it must not be an effect of running only a part of the script
            is_the_same = type(fault.error) is type(self.step.error)
            return is_the_same and not isinstance(fault.error, Endless)
        if fault.grade == Grade.VALUES and fault.finding.label == NOT_GRADIENT:
            is_single = len(fault.steps.variables) < 2  # whose steps say too little by themselves
            is_other = self.has_many_targets or self.piece.hints.has_other_objective
            return not is_single and not is_other and not self.arrives()
        return fault.grade in (Grade.LATE, Grade.VALUES) or fault.finding.label == BROADCAST


def own_runs(script: Script) -> Iterator[OwnRun]:
    """The first run of each loop in each statement."""
    for step in script.steps:
        # These may have slipped out of the loop.
        after = getattr(step.node, "updates_after", []) + getattr(step.node, "records_after", [])
        logs = [log for log in step.logs if not _holds_descents(step, log)]
        for log in {log.loop.line: log for log in logs[::-1]}.values():
            run = OwnRun(script, step, log, script.excerpt(script.leading_to(step.node, *after)))
            if run.has_data and (run.is_surely_a_descent or run.fit()):
                script.descents.add(step)
            if run.has_data:
                yield run


def _holds_descents(step: Step, log: Log) -> bool:
    """Whether it is a loose loop over rates or penalties, each with a loop of steps of its own."""
    is_outer = not log.snapshots and log.loop.line == step.node.lineno
    return is_outer and any(each.snapshots for each in step.logs)
