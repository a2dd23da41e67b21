"""Runs batches on an executor, a few at a time, so that finished work never piles up in memory."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import nullcontext
from typing import TypeVar

Batch = TypeVar("Batch")
Result = TypeVar("Result")
_MOST_WORKERS = 61  # on Windows
_IN_FLIGHT = 64


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_WORKERS)


def _leave_interrupts_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def in_order(
    work: Callable[[Batch], Result], batches: Sequence[Batch], executor: Executor | None
) -> Generator[Result, None, None]:
    """With no executor, all cores are used where there is enough work to repay starting them."""
    if executor is None:
        # The first batch also loads the compiled search, which forked workers then inherit.
        here = len(batches) if cores() == 1 or len(batches) < 4 else 1
        yield from map(work, batches[:here])
        batches = batches[here:]
    if not batches:
        return
    workers = min(cores(), len(batches))
    with (
        nullcontext(executor)
        if executor
        else ProcessPoolExecutor(workers, initializer=_leave_interrupts_to_the_parent) as pool
    ):
        pending: deque[Future[Result]] = deque()
        try:
            for batch in batches:
                pending.append(pool.submit(work, batch))
                if len(pending) >= (_IN_FLIGHT if executor else 4 * workers):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()
