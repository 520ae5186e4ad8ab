"""Worker processes that can be killed, and are kept between calls.

A worker is a fresh interpreter that imports nothing of the caller's script, so no `__main__`
guard is needed, and the caller may have threads. `uaproof.run.worker` is the other end.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from typing import IO, Any, TypeVar, cast

from uaproof.errors import GaveUp, InvalidInput

T = TypeVar("T")
R = TypeVar("R")

MEMORY = 4096
"""Megabytes for each worker, unless UAPROOF_MEMORY says otherwise."""

listeners: list[Callable[[str], None]] = []
"""Each is told, from any thread, how a long search stands."""

_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # the same claim takes the same path on every run
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # glibc keeps this much freed memory, since numpy and z3 soon ask for it again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "MPLBACKEND": "svg",  # a notebook's own backend cannot be loaded outside it
}
_START = "import sys; sys.path[:] = sys.argv[3:]; from uaproof.run.worker import serve; serve()"


def _megabytes() -> int:
    text = os.environ.get("UAPROOF_MEMORY", str(MEMORY))
    if not text.isdecimal() or not 200 <= int(text) < 2**40:
        raise InvalidInput(f"UAPROOF_MEMORY must be a number of megabytes from 200, not {text!r}")
    return int(text)


class Worker:
    """One process, which is replaced when it dies."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._closed = False
        self._start()

    def _start(self) -> None:
        self._megabytes = _megabytes()
        # Nothing is written to this pipe. It closes when we die, and that ends the worker.
        watched, self._lifeline = os.pipe()
        paths = [os.path.abspath(path) for path in sys.path]
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, str(watched), str(self._megabytes), *paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("UAPROOF_DEBUG") else subprocess.DEVNULL,
            env=os.environ | _ENVIRONMENT,
            pass_fds=[watched] if sys.platform == "linux" else [],
            start_new_session=True,  # Ctrl-C is for the caller to handle
        )
        os.close(watched)
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        _living.add(self)

    def call(self, job: str, *arguments: object, seconds: float) -> Any:
        """Run a job of `uaproof.run.jobs`, which should end by itself within `seconds`.

        Raises what it raises, or GaveUp if it overruns or its process dies.
        """
        request = pickle.dumps((job, arguments), pickle.HIGHEST_PROTOCOL)
        with self._lock:
            if self._closed:
                raise GaveUp("The run was interrupted.")
            if self._process.poll() is not None:
                self._reap()
                self._start()
        overran = threading.Event()

        def stop() -> None:
            overran.set()
            self._process.kill()

        timer = threading.Timer(min(seconds * 1.05 + 2, threading.TIMEOUT_MAX), stop)
        timer.daemon = True
        try:
            timer.start()
            self._requests.write(request)
            self._requests.flush()
            while isinstance(reply := pickle.load(self._replies), str):
                for listener in listeners:
                    listener(reply)
            value, error = reply
        except BaseException as failure:
            self._process.kill()
            status = self._process.wait()
            if not isinstance(failure, EOFError | OSError | pickle.UnpicklingError):
                raise
            late = f"The time limit of {seconds:g} s ran out, and the worker had to be stopped."
            raise GaveUp(late if overran.is_set() else self._obituary(status)) from None
        finally:
            timer.cancel()
            if timer.is_alive():
                timer.join()  # so that a caller who forks next has no thread of ours
        if error is None:
            return value
        if isinstance(error, MemoryError):
            self._process.kill()
            self._process.wait()
            raise GaveUp(f"The memory limit ran out ({self._limit}).")
        raise error

    @property
    def _limit(self) -> str:
        return f"{self._megabytes} MB; UAPROOF_MEMORY sets it"

    def _obituary(self, status: int) -> str:
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return f"The worker process died ({cause}). It may have run out of memory ({self._limit})."

    def interrupt(self) -> None:
        """End the present call and refuse later ones. Any thread may do this."""
        with self._lock:
            self._closed = True
            self._process.kill()

    def close(self) -> None:
        self.interrupt()
        self._reap()

    def _reap(self) -> None:
        self._process.wait()
        self._release()

    def _release(self) -> None:
        with suppress(KeyError):
            _living.remove(self)
            os.close(self._lifeline)
            self._replies.close()
            with suppress(OSError):  # a request may be stuck in the buffer
                self._requests.close()


_living: set[Worker] = set()
_idle: list[Worker] = []


def warm_up() -> None:
    """Start a worker now, so that it loads while the caller reads its input."""
    with lease():
        pass


@contextmanager
def lease() -> Iterator[Worker]:
    """A worker for the caller alone: the last one used, or else a new one."""
    try:
        worker = _idle.pop()
    except IndexError:
        worker = Worker()
    try:
        yield worker
    finally:
        if worker._closed or len(_idle) >= cores():
            worker.close()
        else:
            _idle.append(worker)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def spread(
    work: Callable[[Worker, T], R], items: Sequence[T], jobs: int | None = None
) -> Generator[tuple[int, R], None, None]:
    """Each item's index and result, as it finishes. Closing the generator stops the work."""
    waiting = list(enumerate(items))[::-1]
    finished: SimpleQueue[tuple[int, R] | BaseException] = SimpleQueue()

    def drive(worker: Worker) -> None:
        while True:
            try:
                index, item = waiting.pop()
            except IndexError:
                return
            try:
                finished.put((index, work(worker, item)))
            except BaseException as error:
                finished.put(error)

    with ExitStack() as stack:
        workers = [stack.enter_context(lease()) for _ in range(min(jobs or cores(), len(items)))]
        threads = [threading.Thread(target=drive, args=[w], daemon=True) for w in workers]
        try:
            for thread in threads:
                thread.start()
            for _ in items:
                if isinstance(result := finished.get(), BaseException):
                    raise result
                yield result
        except BaseException:
            waiting.clear()
            for worker in workers:
                worker.interrupt()
            raise
        finally:
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join()


@atexit.register
def shut_down() -> None:
    """End every worker. The next call starts a new one."""
    for worker in list(_living):
        worker.interrupt()
        worker._process.wait()
    while _idle:
        _idle.pop().close()


def _disown() -> None:
    """A forked child must neither use its parent's workers nor keep them alive."""
    for worker in _idle:
        worker._release()
        worker._process.poll()  # finds that it is no child of ours, and stops tracking it
    _idle.clear()
    _living.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown)
