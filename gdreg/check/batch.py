"""A class at a time: each file in a process and a scratch folder of its own, under a time limit."""

import json
import math
import multiprocessing
import os
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gdreg.check.exercises import NAMES, built_in, known
from gdreg.check.judge import Verdict, missing
from gdreg.check.results import NOTHING_FOUND, Results
from gdreg.check.running import hushed
from gdreg.check.submission import UNREADABLE
from gdreg.check.worker import Task, end_group, work
from gdreg.support.errors import InputError

SUFFIXES = (".py", ".ipynb")
MOST_NOTES = 8
MOST_ATTEMPTS = 5  # to get through a file's top-level code

# A forked process starts with what is loaded here, so a class pays for each library only once.
_METHOD = "fork" if sys.platform == "linux" else "spawn"
_LIBRARIES = {
    b"pandas": ["pandas"],
    b"matplotlib": ["matplotlib.pyplot"],
    b"pylab": ["pylab"],
    b"seaborn": ["seaborn"],
    b"scipy": ["scipy.stats"],
    b"sklearn": ["sklearn.linear_model"],
    b"statsmodels": ["statsmodels.api"],
    b"gdreg": ["pandas", "matplotlib.pyplot", "scipy.linalg", "formulaic"],
}


def find_submissions(paths: Iterable[str]) -> list[Path]:
    """The files named, and those in the folders named, at any depth. Each appears once."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if os.path.isdir(path):
            files = [
                file
                for file in sorted(path.rglob("*"))
                if file.suffix.lower() in SUFFIXES
                and os.path.isfile(file)
                and not any(part.startswith(".") for part in file.relative_to(path).parts)
            ]
            if not files:
                raise InputError(f"There is no .py or .ipynb file in {path}.")
        elif not os.path.isfile(path):
            raise InputError(f"There is no file or folder {path}.")
        elif path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path} is not a .py or .ipynb file.")
        else:
            files = [path]
        for file in files:
            found.setdefault(file.absolute(), file)
    return list(found.values())


class _Progress(tqdm):  # type: ignore[type-arg,unused-ignore]
    monitor_interval = 0  # no thread, since this process forks


def check_files(
    files: Sequence[Path], require: Iterable[str], timeout: float
) -> dict[str, Results]:
    names = known(require)
    if not 0 < timeout < math.inf:
        raise InputError(f"The timeout must be a positive number of seconds, not {timeout:g}.")
    if _METHOD == "fork":
        _preload(files)
    jobs = [_Job(file, names, timeout) for file in files]
    waiting, running = deque(jobs), list[_Job]()
    lanes = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with (
        tempfile.TemporaryDirectory(prefix="gdreg-", ignore_cleanup_errors=True) as folder,
        _Progress(total=len(jobs), unit="file", disable=None, leave=False, delay=0.5) as bar,
    ):
        try:
            while waiting or running:
                while waiting and len(running) < min(lanes, 8):
                    running.append(waiting.popleft())
                    running[-1].start(Path(tempfile.mkdtemp(dir=folder)))
                wait([job.process.sentinel for job in running], timeout=0.05)
                for job in [job for job in running if job.has_ended()]:
                    running.remove(job)
                    if job.finished:
                        bar.update()
                    else:
                        waiting.appendleft(job)
        finally:
            for job in running:
                job.stop()
    return {str(file): job.results() for file, job in zip(files, jobs, strict=True)}


def _preload(files: Sequence[Path]) -> None:
    wanted: set[bytes] = set()
    for file in files:
        with suppress(OSError):
            text = file.read_bytes()
            wanted |= {
                w for w in _LIBRARIES for lead in (b"import ", b"from ", b"%") if lead + w in text
            }
    for module in (module for word in sorted(wanted) for module in _LIBRARIES[word]):
        with hushed(), suppress(Exception):  # the students who import it are told what is wrong
            import_module(module)


class _Job:
    """One file. If its process must be stopped, another takes up what is left to check."""

    def __init__(self, file: Path, require: tuple[str, ...], timeout: float) -> None:
        self.task = Task(file.absolute(), require, timeout, {}, frozenset())
        self.finished = False
        self.notes: list[str] = []
        self.process: Any = None
        self.step: list[Any] = []  # the last entry of the journal that began a step

    def start(self, folder: Path) -> None:
        self.journal, self.read, self.step = folder / "journal", 0, ["starting"]
        self.journal.touch()
        (scratch := folder / "scratch").mkdir()
        self.deadline = time.monotonic() + max(self.task.timeout, 60)  # for Python itself to start
        context: Any = multiprocessing.get_context(_METHOD)
        self.process = context.Process(target=work, args=(self.task, scratch, self.journal))
        self.process.start()

    def stop(self) -> None:
        if self.process and self.process.pid:
            self.process.kill()
            end_group(self.process.pid)
            self.process.join()

    def has_ended(self) -> bool:
        alive = self.process.is_alive()
        self._read_journal()
        if alive and not self.finished and time.monotonic() < self.deadline:
            return False
        self.stop()
        if not self.finished:
            self._blame(
                f"timed out after {self.task.timeout:g} s, as an endless loop would"
                if alive
                else f"ended Python itself (exit status {self.process.exitcode})"
            )
        self.process.close()
        self.process = None
        return True

    def _read_journal(self) -> None:
        lines: list[str] = []
        with suppress(OSError):
            lines = self.journal.read_text(encoding="utf-8").split("\n")[self.read : -1]
        self.read += len(lines)
        for kind, *details in map(json.loads, lines):
            if kind == "note":
                self.notes.append(details[0])
            elif kind == "verdict":
                self.task.settled[details[0]] = Verdict(*details[1])
            else:
                self.step, self.finished = [kind, *details], kind == "done"
            if kind in ("loading", "checking"):
                self.deadline = time.monotonic() + self.task.timeout

    def _blame(self, what: str) -> None:
        kind, *details = self.step
        self.task = self.task._replace(again=True)
        if kind == "checking":
            self.task.settled.setdefault(details[0], Verdict("failed", f"It {what}."))
        elif kind == "running":
            self.notes.append(f"While loading, at {details[1]}, the file {what}.")
            self.task = self.task._replace(stuck=self.task.stuck | {details[0]})
            self.finished = len(self.task.stuck) == MOST_ATTEMPTS
        else:
            self.notes.append(f"Reading the file {what}.")
            self.finished = True

    def results(self) -> Results:
        verdicts = {name: missing(built_in(name), {}) for name in self.task.require}
        verdicts |= self.task.settled
        notes = list(dict.fromkeys(self.notes))
        if len(notes) > MOST_NOTES:
            notes[MOST_NOTES:] = [f"There are {len(notes) - MOST_NOTES} more such notes."]
        ordered = {name: verdicts[name] for name in NAMES if name in verdicts}
        if not verdicts and not any(note.startswith(UNREADABLE) for note in notes):
            notes.append(NOTHING_FOUND)
        return Results(ordered, notes)
