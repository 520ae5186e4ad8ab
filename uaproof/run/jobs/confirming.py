"""The jobs that ask for second opinions."""

import pickle

from uaproof.confirm import SECONDS, opinions, plan
from uaproof.errors import GaveUp
from uaproof.run.jobs.cases import theorem_of
from uaproof.run.jobs.findings import Findings


def questions(token: bytes, seconds: float) -> bytes | None:
    with opinions.time_limit(seconds):
        parts = plan.parts(theorem_of(token))
        return pickle.dumps(parts, pickle.HIGHEST_PROTOCOL) if all(parts) else None
    return None


def opinion(tool: str, asked: bytes, seconds: float) -> Findings | None:
    if (found := opinions.opinion(tool, pickle.loads(asked), seconds)) is None:
        return None
    return {"agrees": found.agrees, "finding": found.finding, "is_core": found.is_core}


def script(token: bytes, tool: str) -> str:
    if found := opinions.opinion(tool, plan.parts(theorem_of(token)), SECONDS):
        return found.script()
    raise GaveUp(f"{tool} does not decide this claim, so there is no script for it.")
