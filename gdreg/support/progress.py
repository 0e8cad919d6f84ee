"""A progress bar that suits both a terminal and a notebook."""

import sys
from typing import Any


def someone_is_watching() -> bool:
    return _in_notebook() or (sys.stderr is not None and sys.stderr.isatty())


def progress_bar(total: int | None, unit: str, done: int = 0) -> Any:
    """A tqdm bar that clears itself when it is closed."""
    from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0  # or tqdm starts a thread that outlives the bar

    # A notebook draws standard error on red, as if something had gone wrong.
    stream = sys.stdout if _in_notebook() else sys.stderr
    large = total is None or total >= 1000
    return Bar(
        total=total, initial=done, unit=f" {unit}", unit_scale=large, leave=False, file=stream
    )


def _in_notebook() -> bool:
    return "ipykernel" in sys.modules and type(sys.stdout).__module__.startswith("ipykernel")
