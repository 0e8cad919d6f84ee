"""Regression code as people write it: find it, work out its convention, and judge it in that."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gdreg.check.conventions.functions import FunctionReview
from gdreg.check.conventions.readings import readings
from gdreg.check.conventions.session import session
from gdreg.check.diagnosis.syntax import text
from gdreg.check.exercises import NAMES, built_in
from gdreg.check.judge import Verdict, failed, judge
from gdreg.check.running import time_limit
from gdreg.check.scripts.calls import put_in_order
from gdreg.check.scripts.loops import own_runs
from gdreg.check.scripts.review import ScriptReview
from gdreg.check.scripts.running import Script, title
from gdreg.check.scripts.statements import flattened, script_of
from gdreg.check.static.library import Library
from gdreg.check.static.pieces import REQUIRED, Piece
from gdreg.check.student import Namespace, is_students
from gdreg.check.verdicts import Verdicts

NO_REGRESSION = (
    "No regression code was found: no prediction, cost, gradient, descent, closed form, scaling or "
    "score, in a function, a class or a loose loop."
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
    verdicts = Verdicts(settled, record, begin, seconds)
    with session(block) as library:
        begin(_WHOLE)
        pieces, mains = _pieces(theirs, library)
        script = Script([] if _WHOLE in settled else script_of(block, mains), namespace, library)
        proven = []
        with verdicts.guarded(_WHOLE), time_limit(seconds):
            _rehearse(script, [piece for piece in pieces if readings(piece, "")], verdicts)
            proven = [member for run in own_runs(script) if run.is_right for member in run.used]
        pieces = [piece for piece in pieces if piece.name not in settled]
        file = "\n".join([*map(text, block), *(piece.code for piece in pieces)])
        functions = FunctionReview(library, file, verdicts, proven)
        with verdicts.guarded("the file's functions"):
            functions.run(pieces)
        begin(_WHOLE)
        review = ScriptReview(script, functions, verdicts)
        with verdicts.guarded(_WHOLE), time_limit(seconds):
            review.run()
    return review.notes if verdicts.all else [NO_REGRESSION]


def _rehearse(script: Script, pieces: list[Piece], verdicts: Verdicts) -> None:
    script.rehearse(pieces)
    if found := put_in_order(script):
        node, finding = found
        verdicts.record(title("call", node), failed([], [finding]))
        script.rehearse(pieces)


def _pieces(theirs: Namespace, library: Library) -> tuple[list[Piece], list[str]]:
    """Helpers come before the code that uses them. A function that takes no data, such as main,
    is not a piece but a part of the script, and its name is given apart."""
    first_names = {id(value): name for name, value in reversed(theirs.items())}
    found, mains = [], []
    for name, value in theirs.items():
        is_model = not isinstance(value, type) and is_students(type(value))  # judged by its class
        if first_names[id(value)] != name or is_model:
            continue
        for piece in library.pieces(name, value):
            takes_data = any(p.default is REQUIRED or p.place == "global" for p in piece.parameters)
            if piece.signature == "main()" or not (takes_data or piece.owner):
                mains.append(name)
            elif piece.role != "none" or piece.has_own_step_loop:
                found.append(piece)
    return sorted(found, key=lambda piece: len(piece.family)), mains
