"""Print the table of docs/performance.md. Words on the command line select rows."""

import sys

from benchmarks import engine
from benchmarks.timing import Case, best_times


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def measure(case: Case) -> bool:
    """Print one row, and say whether it meets its target."""
    ours, peers = case.contest()
    mine, *theirs = best_times([ours, *peers.values()])
    fastest, peer = min(zip(theirs, peers, strict=True))
    ratio = fastest / mine
    met = case.target is None or ratio >= case.target
    target = "" if case.target is None else f"{case.target:g}x{'' if met else ', missed'}"
    speed = f"{ratio:.1f}x" if ratio >= 1 else f"**{ratio:.2f}x**"
    cells = [case.work, case.size, duration(mine), peer, duration(fastest), speed, target]
    print("|", " | ".join(cells), "|", flush=True)
    return met


def main(words: list[str]) -> int:
    print("| Work | Size | gdreg | Fastest peer | Its time | Speed-up | Target |")
    print("|---|---|--:|---|--:|--:|---|")
    cases = [*engine.cases()]
    wanted = [
        case
        for case in cases
        if all(
            word.lower() in f"{case.work} {case.size} {'target' * bool(case.target)}".lower()
            for word in words
        )
    ]
    return int(not all([measure(case) for case in wanted]))  # noqa: C419


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
