"""Worker processes, each with a pipe of its own.

`ProcessPoolExecutor` shares one pipe among its workers. It cannot tell which job killed one, and it hangs if
one dies while it sends a result.
"""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple

from .syntax.parser import use_threads

# How far the work may run ahead of the result that is due. This bounds memory.
_WINDOW = 512
# A forked worker starts with all that its parent has imported.
_CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else None)


class Reply(NamedTuple):
    value: Any = None
    error: Exception | None = None
    died: bool = False


def map_in_workers(
    function: Callable[[Any], Any], items: Sequence[Any], jobs: int
) -> Generator[Reply, None, None]:
    """The outcome of `function` for each item, in order. Closing the generator stops the work at once."""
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
                    pipe.send(items[sent])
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
        for process in processes.values():
            process.terminate()
        for pipe, process in processes.items():
            process.join()
            pipe.close()


def _start(function: Callable[[Any], Any], processes: dict[Connection, Any]) -> Connection:
    ours, theirs = multiprocessing.Pipe()
    process = _CONTEXT.Process(target=_serve, args=(function, theirs, [ours, *processes]), daemon=True)
    process.start()
    theirs.close()
    processes[ours] = process
    return ours


def _serve(function: Callable[[Any], Any], pipe: Connection, inherited: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    # As an exception, so that a file half written is cleared away.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    use_threads(False)
    for other in inherited:
        other.close()  # or a worker would not notice that its parent is gone
    try:
        while True:
            item = pipe.recv()
            try:
                pipe.send(Reply(function(item)))
            except Exception as error:
                pipe.send(Reply(error=error))
    except (EOFError, OSError):
        return
