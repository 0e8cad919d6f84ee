"""The process that runs one file. It notes each step in a journal before taking it, so that if it
has to be stopped, the step to blame is known and the verdicts so far are kept."""

import json
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from gdreg.check import exercises
from gdreg.check.diagnosis.errors import raised
from gdreg.check.judge import Verdict, judge, missing
from gdreg.check.running import hushed
from gdreg.check.student import Namespace, is_attempt
from gdreg.check.submission import Statement, needed, statements

MEMORY_LIMIT = 2 * 2**30  # bytes, on top of what Python and the libraries hold at the start
FLOOD = 100_000  # bytes printed


class Task(NamedTuple):
    path: Path
    require: tuple[str, ...]
    timeout: float
    settled: dict[str, Verdict]  # by an earlier process, which then had to be stopped
    stuck: frozenset[int]  # the top-level statements at which one was stopped
    again: bool = False


def work(task: Task, scratch: Path, journal: Path) -> None:
    _confine(scratch)
    with journal.open("w", encoding="utf-8", buffering=1) as stream:

        def log(*event: Any) -> None:
            print(json.dumps(event), file=stream)

        log("loading")
        namespace, functions, broken = _load(task, log)
        verdicts = dict(task.settled)
        names = task.require or [n for n in exercises.NAMES if n in functions or n in broken]
        marked = {name: exercises.built_in(name) for name in names}
        for name, exercise in marked.items():
            if name not in verdicts:
                log("checking", name)
                record = partial(log, "verdict", name)
                if name in broken:
                    verdicts[name] = Verdict("failed", broken[name])
                elif name in functions:
                    seconds = 0.8 * task.timeout
                    verdicts[name] = judge(
                        exercise, functions[name], marked, verdicts, seconds, record
                    )
                else:
                    verdicts[name] = missing(exercise, namespace)
                record(verdicts[name])
        log("done")
    os._exit(0)  # without waiting for threads or exit handlers that the student left behind


def _load(task: Task, log: Any) -> tuple[Namespace, Namespace, dict[str, str]]:
    """Run the file. Gives its globals, its known functions, and why others failed to be defined."""
    module = sys.modules["submission"] = ModuleType("submission")
    namespace = vars(module)
    namespace |= {"__file__": str(Path(task.path.name).absolute()), "display": print}
    functions: Namespace = {}
    broken: dict[str, str] = {}
    unbound: set[str] = set()
    with hushed() as printed:
        steps = statements(task.path)
        chosen = needed(steps, set(exercises.NAMES)) if task.again else range(len(steps))
        for i in sorted(set(chosen) - task.stuck):
            log("running", i, steps[i].where)
            failure = _run(steps[i], namespace, unbound)
            defined = [name for name in steps[i].defines if name in exercises.NAMES]
            for name in defined:
                broken.pop(name, None)
                broken |= {name: failure} if failure else {}
            if (note := failure or steps[i].note) and not set(defined) & {
                *(task.require or defined)
            }:
                log("note", note)
            # Kept as they appear, since a later `cost = cost(theta, X, y)` would lose one.
            functions |= {n: namespace[n] for n in exercises.NAMES if is_attempt(namespace.get(n))}
    if printed.size > FLOOD:
        log("note", f"The file printed a flood of {printed.size:,} bytes, which were dropped.")
    namespace |= functions
    return namespace, functions, broken


def _run(statement: Statement, namespace: Namespace, unbound: set[str]) -> str:
    """Why the statement failed, unless that only follows from an earlier failure."""
    try:
        if statement.code:
            exec(statement.code, namespace)
            return ""
        failure = statement.note
    except BaseException as error:
        follows = isinstance(error, NameError) and error.name in unbound and not statement.defines
        failure = "" if follows else raised(error, namespace, "While loading, the file").symptom
        if isinstance(error, FileNotFoundError):
            failure += " It runs in an empty folder."
    unbound |= statement.binds
    return failure


def _confine(scratch: Path) -> None:
    """Guard against accidents. This is not a sandbox."""
    if sys.platform != "win32":
        os.setsid()  # so that whatever the student starts can be ended along with this process
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.chdir(scratch)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.environ |= {"MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    if matplotlib := sys.modules.get("matplotlib"):
        matplotlib.use("agg")
    if sys.platform == "linux":
        import resource

        pages = int(Path("/proc/self/statm").read_text(encoding="ascii").split()[0])
        limit = pages * resource.getpagesize() + MEMORY_LIMIT
        with suppress(ValueError):  # a lower limit is in force already
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        end_group(os.getpid())
        os._exit(1)


def end_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
