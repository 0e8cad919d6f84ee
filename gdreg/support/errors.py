"""What gdreg raises and warns with, and the size past which it refuses."""

import linecache
import traceback

MATRIX_LIMIT = 4 * 10**9  # bytes in any one array that gdreg builds


class _AboutTheCaller(Exception):
    """The fault is in the caller's code or data, so gdreg's own lines would only hide the cause."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback: the caller's lines, and the message."""
        lines = []
        for frame, number in traceback.walk_tb(self.__traceback__):
            module, code = frame.f_globals.get("__name__", ""), frame.f_code
            if module.partition(".")[0] in ("gdreg", "IPython", "contextlib"):
                continue
            place = f"Line {number}"
            if module != "__main__":
                place += f" of {code.co_filename}"
            if code.co_name.isidentifier():
                place += f", in {code.co_name}"
            lines.append(f"{place}:  {linecache.getline(code.co_filename, number).strip()}")
        return [*lines, f"{type(self).__name__}: {self}"]


class InputError(_AboutTheCaller, ValueError):
    """The input was refused. The message names the cause."""


class CheckFailed(_AboutTheCaller, AssertionError):
    """A student's answer is wrong. The message is the feedback."""


class DescentWarning(UserWarning):
    """A run diverged, or reached the cap on its steps before it converged."""


def refuse_oversize(rows: int, columns: int, what: str = "The design matrix") -> None:
    """Call this before allocating a float64 matrix whose size the user's input decides."""
    if 8 * rows * columns > MATRIX_LIMIT:
        raise InputError(
            f"{what} would have {rows:,} rows and {columns:,} columns, which is "
            f"{8 * rows * columns / 1e9:,.1f} GB. The limit is {MATRIX_LIMIT / 1e9:g} GB: "
            "use fewer rows or fewer columns."
        )
