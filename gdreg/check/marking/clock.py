"""The time limit on a student's code, which a busy machine and slow imports do not use up."""

import signal
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType

_TICK = 0.1  # seconds
_ASLEEP = 0.002  # a process that computes for less than this in a tick is waiting for something
_LEAST_GRACE = 5  # seconds


class Clock:
    """Counts the time that this process computes or sleeps, but not the time that it waits for a
    processor or imports a library. It calls `on_timeout` from a thread of its own."""

    def __init__(
        self, seconds: float, is_students: Callable[[str], bool], on_timeout: Callable[[], object]
    ) -> None:
        self.seconds, self.is_students, self.on_timeout = seconds, is_students, on_timeout
        self.spent = 0.0
        self.watched = threading.get_ident()
        threading.Thread(target=self._watch, daemon=True).start()

    def restart(self) -> None:
        self.spent = 0.0

    def _watch(self) -> None:
        pause = threading.Event()
        while self.spent < self.seconds:
            if sys.platform != "win32":
                # One long calculation in C, such as 9**9**9, keeps this thread from running.
                # The system then ends the process with SIGPROF.
                signal.setitimer(signal.ITIMER_PROF, min(max(self.seconds, _LEAST_GRACE), 1e6))
            before = time.process_time()
            pause.wait(_TICK)
            computed = time.process_time() - before
            if not self._is_importing(sys._current_frames().get(self.watched)):
                self.spent += _TICK if computed < _ASLEEP else computed
        self.on_timeout()

    def _is_importing(self, frame: FrameType | None) -> bool:
        while frame and not self.is_students(frame.f_code.co_filename):
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return True
            frame = frame.f_back
        return False


def timed_out(exit_status: int | None) -> bool:
    return sys.platform != "win32" and exit_status == -signal.SIGPROF
