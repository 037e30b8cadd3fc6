"""Worker processes, each with a pipe of its own.

`ProcessPoolExecutor` shares one pipe among its workers. It cannot tell which job killed one, and it hangs if
one dies while it sends a result.
"""

import contextlib
import multiprocessing
import pickle
import signal
import sys
import time
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple

from .syntax.parser import use_threads

# How far the work may run ahead of the result that is due. This bounds memory.
_WINDOW = 512
_PATIENCE_SECONDS = 0.2
# A forked worker starts with all that its parent has imported.
_CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else None)


class Reply(NamedTuple):
    value: Any = None
    error: Exception | None = None
    died: bool = False


def map_in_workers(
    function: Callable[[Any], Any], items: Sequence[Any], jobs: int
) -> Generator[Reply, None, None]:
    """The outcome of `function` for each item, in order. Closing the generator stops the work."""
    processes: dict[Connection, Any] = {}
    idle: list[Connection] = []
    busy: dict[Connection, int] = {}
    replies: dict[int, Reply] = {}
    sent = 0
    try:
        for due in range(len(items)):
            while due not in replies:
                while len(busy) < jobs and sent < min(len(items), due + _WINDOW):
                    pipe = idle.pop() if idle else _start(function, processes)
                    try:
                        pipe.send(items[sent])
                    except ConnectionError:  # it died between two jobs
                        continue
                    busy[pipe] = sent
                    sent += 1
                ready: Any
                for ready in wait(busy):
                    index = busy.pop(ready)
                    try:
                        replies[index] = ready.recv()
                        idle.append(ready)
                    except (EOFError, OSError):
                        replies[index] = Reply(died=True)
            yield replies.pop(due)
    finally:
        for pipe in processes:
            pipe.close()  # which ends a worker, once it has finished a file that it may be writing
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for process in processes.values():
            process.join(max(0, deadline - time.monotonic()))
            process.kill()
            process.join()


def _start(function: Callable[[Any], Any], processes: dict[Connection, Any]) -> Connection:
    ours, theirs = multiprocessing.Pipe()
    process = _CONTEXT.Process(target=_serve, args=(function, theirs, [ours, *processes]), daemon=True)
    process.start()
    theirs.close()
    processes[ours] = process
    return ours


def _serve(function: Callable[[Any], Any], pipe: Connection, inherited: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    use_threads(False)
    for other in inherited:
        other.close()  # or a worker would not notice that its parent is gone
    try:
        while True:
            item = pipe.recv()
            try:
                pipe.send(Reply(function(item)))
            except (Exception, SystemExit) as error:
                pipe.send(Reply(error=_portable(error)))
    except (EOFError, OSError):
        return


def _portable(error: BaseException) -> Exception:
    """The error, or one with its text if it would not survive the way to the parent."""
    with contextlib.suppress(Exception):
        if isinstance(copy := pickle.loads(pickle.dumps(error)), Exception):
            return copy
    return RuntimeError(f"{type(error).__name__}: {error}")
