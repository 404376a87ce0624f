"""Shares a list of calls with forked processes, which work from its end while this one works from its start.

This process never waits: it makes any call whose result has not come. So a worker that cannot start, fails or is
killed costs only time, and one that is left behind ends at its next result.
"""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

A = TypeVar("A")
R = TypeVar("R")

_MOST_WORKERS = 3


def in_batches(work: Callable[[Sequence[A]], R], inputs: Sequence[A], size: int, *, shared: bool) -> Iterator[R]:
    """The result of each batch, in order. `work` must change nothing. `shared` says that workers would pay."""
    batches = [inputs[first : first + size] for first in range(0, len(inputs), size)]
    count = min(_spare_cores(), len(batches) - 1) if shared else 0
    from_the_end = list(enumerate(batches))[::-1]
    arrived: dict[int, R] = {}
    with ExitStack() as stack:
        pipes = []
        with suppress(OSError):
            for number in range(count):
                pipes.append(_start(work, from_the_end[number::count], stack))
        for index, batch in enumerate(batches):
            for pipe in pipes:
                with suppress(EOFError, OSError):
                    while pipe.poll():
                        arrived.update([pipe.recv()])
            yield arrived.pop(index) if index in arrived else work(batch)


def _spare_cores() -> int:
    """A fork is safe only on Linux, and not beside other threads, whose locks it would inherit."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 0
    return min(len(os.sched_getaffinity(0)) - 1, _MOST_WORKERS)


def _start(work: Callable[[A], object], share: Sequence[tuple[int, A]], stack: ExitStack) -> "Connection":
    from multiprocessing import get_context  # Not at the top: a small import has no time for it.

    context = get_context("fork")
    ours, theirs = context.Pipe()

    def serve() -> None:
        ours.close()  # Or the pipe would outlive the parent.
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
        gc.disable()
        with suppress(Exception):  # The parent meets the same fault, and reports it.
            for index, batch in share:
                theirs.send((index, work(batch)))

    stack.enter_context(ours)
    with theirs:
        process = context.Process(target=serve, daemon=True)
        process.start()
    stack.callback(process.join)
    stack.callback(process.kill)
    return ours
