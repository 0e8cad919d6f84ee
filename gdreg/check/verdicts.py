"""The verdicts on one file as they are reached, so that they are kept if its process is stopped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gdreg.check.judge import Verdict

_ADVICE = (
    "To have it checked, let it take its data as arguments with the usual names (X, y, theta or "
    "w and b, alpha, steps) and return its result."
)


class Verdicts(NamedTuple):
    all: dict[str, Verdict]
    tell: Callable[[str, Verdict], object]  # hears of each; a later one replaces an earlier
    begin: Callable[[str], object]  # hears of each piece of work
    seconds: float  # cuts one short

    def record(self, name: str, verdict: Verdict) -> None:
        self.all[name] = verdict
        self.tell(name, verdict)

    @property
    def any_failed(self) -> bool:
        return any(each.status == "failed" for each in self.all.values())

    @contextmanager
    def guarded(self, name: str) -> Iterator[None]:
        """Anything can be written in a file. What gdreg cannot follow is left unchecked."""
        try:
            yield
        except Exception as error:
            self.record(name, unchecked(f"gdreg could not follow it ({type(error).__name__})."))


def unchecked(why: str, advice: str = _ADVICE) -> Verdict:
    return Verdict("unchecked", f"{why} {advice}".strip(), cause="could not be checked")


ANOTHER_MODEL = unchecked(
    "It seems to be for a model other than least squares, which gdreg does not check.",
    "Move it to another file if this one is to pass.",
)
