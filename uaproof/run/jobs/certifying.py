"""The jobs that read and write certificates."""

import pickle
from contextlib import suppress
from pathlib import Path

from uaproof.certificates import files
from uaproof.errors import Rejected
from uaproof.present.statement import statement
from uaproof.run.jobs.cases import Case, held, make_room, theorem_of
from uaproof.run.jobs.findings import Findings, findings


def recheck(token: bytes, saved: Path) -> Findings | None:
    """The findings from a saved certificate, if it fits today's claim."""
    case = held[token]
    with suppress(Rejected, files.Unreadable):
        case.theorem = files.establish(files.load(saved), case.claim)
        is_saved = files.is_current(saved, case.keys, case.theorem)
        return findings(case.theorem) | {"is_saved": is_saved}
    return None


def verify(token: bytes, path: Path) -> Findings:
    make_room()
    saved = files.load(path)
    theorem = files.establish(saved)
    held[token] = Case(saved.claim, theorem.claim, theorem)
    keys = pickle.dumps(saved.claim)
    return {"statement": statement(theorem.claim), "keys": keys, **findings(theorem)}


def certificate(token: bytes) -> bytes:
    return files.dump(held[token].keys, theorem_of(token))
