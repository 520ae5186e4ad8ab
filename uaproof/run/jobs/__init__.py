"""What a worker does: read, search, check and present one claim.

A job is a function of one of these modules, which is loaded when the job is first asked for. So
checking a certificate never loads a solver, and a search never loads the format of certificates.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

_MODULES = {
    "cases": ("state", "remembers"),
    "searching": ("decide", "repairs"),
    "certifying": ("recheck", "verify", "certificate"),
    "explaining": ("explanation", "expanded"),
    "reporting": ("section", "html"),
    "confirming": ("questions", "opinion", "script"),
    "constraints": ("smt2",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

report: Callable[[str], None] = lambda sentence: None  # noqa: E731
"""Tells the caller how a long search stands. A worker sets it."""


def named(name: str) -> Callable[..., Any]:
    job: Callable[..., Any] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return job
