"""Putting the questions to a tool."""

import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from time import monotonic
from traceback import walk_stack
from types import FrameType
from typing import Any

from uaproof.confirm import PATIENCE
from uaproof.confirm.questions import Answer, Argument, Part, Question, Unable

_MODULES = {"z3": "uaproof.confirm.smt", "sympy": "uaproof.confirm.algebra"}
_MOST_FINDINGS = 3
"""Clauses that are quoted for a claim with many instances."""
_REPEAT = 0.005
"""Seconds between alarms once the time is up: about one tick of the system's clock."""


@dataclass(frozen=True)
class Opinion:
    tool: str
    agrees: bool
    finding: str
    is_core: bool
    answers: tuple[Answer, ...]

    def script(self) -> str:
        """A program that stands alone, and gets the same answers."""
        module = import_module(_MODULES[self.tool])
        scope = "the core of the proof" if self.is_core else "the claim"
        head = f"This decides {scope}" if self.agrees else "This contradicts the kernel"
        blocks = dict.fromkeys(answer.script() for answer in self.answers)
        return f"{module.COMMENT} {head}: {self.finding}.\n\n{module.Tool().script([*blocks])}"


class _OutOfTime(BaseException):
    """Not an Exception, so that no library catches it."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Leave the block after so much processor time, so that a busy machine confirms as much.

    Code in C is not interrupted: the caller must kill that. Python drops an exception from a
    finalizer, and z3 runs many, so the alarm skips those and repeats until the block is left.
    """

    def stop(_: int, frame: FrameType | None) -> None:
        is_leaving = isinstance(sys.exception(), _OutOfTime)
        in_finalizer = any(f.f_code.co_name == "__del__" for f, _ in walk_stack(frame))
        if not is_leaving and not in_finalizer:
            raise _OutOfTime

    if sys.platform == "win32":
        yield
        return
    before = signal.signal(signal.SIGVTALRM, stop)
    with suppress(_OutOfTime):
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, max(seconds, _REPEAT), _REPEAT)
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, before)


def opinion(tool: str, parts: Sequence[Part], seconds: float) -> Opinion | None:
    """None if the tool is absent, slow or unable."""
    if not parts or not all(parts):
        return None
    try:
        asker = import_module(_MODULES[tool]).Tool()
    except ImportError:
        return None
    with time_limit(seconds):
        return _opinion(tool, asker, parts, monotonic() + seconds * PATIENCE)
    return None


def _opinion(tool: str, asker: Any, parts: Sequence[Part], deadline: float) -> Opinion | None:
    @cache
    def ask(question: Question) -> Answer | None:
        try:
            answer: Answer | None = asker.answer(question, deadline - monotonic())
        except (Unable, NotImplementedError, RecursionError):
            return None
        return answer

    chosen: list[Argument] = []
    for part in parts:
        for argument in part:
            failed = next((q for q in argument.questions if not _is_met(q, ask(q))), None)
            if failed is None:
                chosen.append(argument)
                break
            if failed.is_decisive and (answer := ask(failed)):
                solution = failed.solution.partition(".\n")[0]
                finding = f"it {'rules out' if answer.holds else 'finds'} {solution}"
                finding = "it counts another number" if failed.tally else finding
                return Opinion(tool, False, finding, False, (answer,))
        else:
            return None
    findings = list(dict.fromkeys(argument.finding for argument in chosen))
    if len(findings) > _MOST_FINDINGS:
        findings[_MOST_FINDINGS:] = ["and so on"]
    answers = filter(None, (ask(q) for argument in chosen for q in argument.questions))
    return Opinion(tool, True, "; ".join(findings), any(a.is_core for a in chosen), tuple(answers))


def _is_met(question: Question, answer: Answer | None) -> bool:
    return answer is not None and answer.holds == question.expected
