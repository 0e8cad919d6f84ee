"""Numbers as they stand in a reason."""

import math

from gdreg.support.display import counted, round_up


def about(steps: float, noun: str) -> str:
    """A count of steps, rounded up to three digits, so that it is enough.

    >>> about(22_143, "more step"), about(3, "step")
    ('about 22,200 more steps', '3 steps')
    """
    if steps == math.inf:
        return f"endless {noun}s"
    whole = round_up(max(steps, 1), 3)
    return f"about {counted(whole, noun)}" if whole > 9 else counted(whole, noun)


def times(ratio: float) -> str:
    """
    >>> times(2572.3), times(37.44)
    ('2,570', '37.4')
    """
    if ratio == math.inf:
        return "over 1e308"
    if ratio < 100:
        return f"{ratio:.3g}"
    return f"{float(f'{ratio:.3g}'):,.0f}" if ratio < 1e9 else f"{ratio:.2g}"


def percent(share: float) -> str:
    """
    >>> percent(0.094), percent(0.5)
    ('9.4%', '50%')
    """
    return f"{100 * share:,.0f}%" if 0.0995 <= share < 1e4 else f"{100 * share:.2g}%"
