"""Short digests, which stand for what is too long to print."""

from dataclasses import fields, is_dataclass
from hashlib import sha256
from typing import Any, cast
from weakref import WeakKeyDictionary

from flint import fmpq

from uaproof.kernel.claims.graphs import Model
from uaproof.kernel.claims.matrices import Matrix, Sparse
from uaproof.kernel.core.terms import Term

_UNCLAIMED = ("hint", "advice")


_models: WeakKeyDictionary[Model, bytes] = WeakKeyDictionary()
"""A statement names a model several times, and its weights are hashed once."""


def fingerprint(value: object) -> str:
    """The start of a SHA-256 of a claim, or of any part of one."""
    done: dict[int, bytes] = {}

    def digest(part: Any) -> bytes:
        if isinstance(part, Term):
            waiting = [part]
            while waiting:
                t = waiting.pop()
                if below := [a for a in t.args if "digest" not in a.memo]:
                    waiting += [t, *below]
                elif "digest" not in t.memo:
                    arguments = [a.memo["digest"] for a in t.args]
                    t.memo["digest"] = _joined(t.op, digest(t.data), *arguments)
            return cast(bytes, part.memo["digest"])
        if isinstance(part, Model):
            return _models.get(part) or _models.setdefault(part, of_fields(part))
        if isinstance(part, Matrix):
            entries = part.floats.tobytes() if part.is_float else _exactly(part)
            return _joined(f"{part.shape} {part.is_float}", entries)
        if isinstance(part, Sparse):
            places = (index.astype("<i4").tobytes() for index in part.places)
            return _joined(str(part.shape), *places, digest(part.values))
        if isinstance(part, tuple):
            if all(type(entry) in (str, int, fmpq) for entry in part):
                return _joined("[]", ascii(part).encode())
            return _joined("()", *map(digest, part))
        if is_dataclass(part):
            return done.get(id(part)) or done.setdefault(id(part), of_fields(part))
        return _joined(repr(part))

    def of_fields(part: Any) -> bytes:
        kept = [digest(getattr(part, f.name)) for f in fields(part) if f.name not in _UNCLAIMED]
        return _joined(type(part).__name__, *kept)

    return digest(value).hex()[:32]


def _exactly(matrix: Matrix) -> bytes:
    """Its entries, printed by Python, which is several times quicker at that than flint."""
    entries = (v for row in matrix.rows for v in row)
    return b",".join([b"%x/%x" % (int(v.p), int(v.q)) for v in entries])


def _joined(label: str, *parts: bytes) -> bytes:
    state = sha256(ascii(label).encode())  # Its quotes mark where it ends.
    for part in parts:
        state.update(part)
    return state.digest()
