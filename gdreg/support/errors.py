"""What gdreg raises and warns with, and the size past which it refuses."""

MATRIX_LIMIT = 4 * 10**9  # bytes in any one array that gdreg builds


class InputError(ValueError):
    """The input was refused. The message names the cause."""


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
