"""Fetching rows on a second thread, while the first takes the steps."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def map_ahead(
    prepare: Callable[[Job], Result], jobs: Iterable[Job], threaded: bool
) -> Generator[Result, None, None]:
    """`map`, in order, two jobs ahead of its reader. The results do not depend on the thread."""
    if not threaded or sys.platform == "emscripten":  # Python in a browser has no threads
        yield from map(prepare, jobs)
        return
    with ThreadPoolExecutor(1) as pool:
        waiting: deque[Future[Result]] = deque()
        for job in jobs:
            waiting.append(pool.submit(prepare, job))
            if len(waiting) > 2:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
