"""The main loop of a worker process. `uaproof.run.pool` is the other end."""

import gc
import os
import pickle
import sys
from typing import Any

from uaproof.errors import GaveUp, UaproofError
from uaproof.run import jobs

_YOUNG = 100_000
"""New objects between collections of garbage. A search makes many objects and few cycles."""
_OLDER = 10
"""Collections of one generation before one of the next."""


def serve() -> None:
    """Answer requests on standard input until it closes."""
    _confine(lifeline=int(sys.argv[1]), megabytes=int(sys.argv[2]))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a solver prints must not reach the caller as a reply
    sys.setrecursionlimit(20_000)
    sys.set_int_max_str_digits(0)
    gc.set_threshold(_YOUNG, _OLDER, _OLDER)
    jobs.named("state")  # loads the reader while the caller prepares its first request
    gc.freeze()  # modules are never garbage, so spare the collector a look at them

    def send(reply: object) -> None:
        replies.write(pickle.dumps(reply, pickle.HIGHEST_PROTOCOL))
        replies.flush()

    jobs.report = send  # a bare sentence tells of progress, and the reply is still to come
    while True:
        try:
            name, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        reply: tuple[Any, Exception | None]
        try:
            reply = jobs.named(name)(*arguments), None
        except MemoryError:
            reply = None, MemoryError()
        except UaproofError as error:
            reply = None, error
        except Exception as error:
            reply = None, GaveUp(_internal_error(error))
        send(reply)
        _collect_early()


def _collect_early() -> None:
    """Make the next collection of garbage while nobody waits, so that few jobs pause for one."""
    young, middle, old = gc.get_count()
    if young > _YOUNG // 4:
        gc.collect(0 if middle < _OLDER else 1 if old < _OLDER else 2)


def _internal_error(error: Exception) -> str:
    """The reason to give for a bug. With UAPROOF_DEBUG set, the traceback is seen as well."""
    import traceback

    traceback.print_exception(error)
    last = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"uaproof failed, in {os.path.basename(last.filename)} at line {last.lineno} "
        f"({type(error).__name__}: {str(error)[:200]}). UAPROOF_DEBUG=1 shows the traceback."
    )


def _confine(lifeline: int, megabytes: int) -> None:
    """Cap our memory, and have the system end us when the parent dies, even inside a solver."""
    if sys.platform == "linux":
        import fcntl
        import resource

        for limit, size in (resource.RLIMIT_DATA, megabytes), (resource.RLIMIT_STACK, 100):
            hard = resource.getrlimit(limit)[1]
            wanted = size << 20 if hard == resource.RLIM_INFINITY else min(size << 20, hard)
            resource.setrlimit(limit, (wanted, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # When the pipe closes we get SIGIO, whose default action is to terminate.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
        try:
            os.read(lifeline, 1)
        except BlockingIOError:
            return
        sys.exit()  # it had closed already
