"""The claims that a worker holds between jobs. The caller names each by a token."""

import pickle
from dataclasses import dataclass
from typing import Any

from uaproof.errors import GaveUp, InvalidInput
from uaproof.kernel.check import Theorem
from uaproof.kernel.claims.propositions import Claim
from uaproof.present.statement import statement
from uaproof.reading.claims import build

REMEMBERED = 3
"""Theorems that a worker keeps, in case their explanation or certificate is asked for."""


@dataclass
class Case:
    """A claim as it was given and as it was read, and its theorem once it is decided."""

    keys: dict[str, Any]
    claim: Claim
    theorem: Theorem | None = None


held: dict[bytes, Case] = {}


def state(token: bytes, keys: bytes) -> str:
    """Read a claim, keep it for the jobs that follow, and say it in English."""
    make_room()
    try:
        loaded = pickle.loads(keys)
    except (AttributeError, ImportError) as error:  # an object of a class in the caller's script
        raise InvalidInput(f"a key holds no formula, table or network: {error}") from None
    held[token] = case = Case(loaded, build(loaded))
    return statement(case.claim)


def remembers(token: bytes) -> bool:
    return token in held and held[token].theorem is not None


def make_room() -> None:
    while len(held) >= REMEMBERED:
        del held[next(iter(held))]


def theorem_of(token: bytes) -> Theorem:
    if (theorem := held[token].theorem) is None:
        raise GaveUp("The claim is undecided.")
    return theorem
