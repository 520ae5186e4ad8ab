"""Certificate files: a claim that stands alone, its verdict, and the evidence for the kernel."""

from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import msgspec

from uaproof.certificates import version1
from uaproof.certificates.encoding import decode, encode
from uaproof.errors import InvalidInput, Rejected
from uaproof.kernel.check import Theorem, check
from uaproof.kernel.claims.propositions import Claim
from uaproof.reading.claims import build
from uaproof.reading.files.saving import to_json

VERSION = 2
LARGEST = 1 << 30
"""Bytes in a certificate file."""


class Unreadable(InvalidInput):
    """A file is no certificate that this release can read."""


class _Versioned(msgspec.Struct):
    version: int


class Saved(msgspec.Struct, forbid_unknown_fields=True):
    version: int
    claim: dict[str, Any]
    verdict: Literal["proved", "refuted"]
    certificate: dict[str, Any]


def verdict_of(theorem: Theorem) -> Literal["proved", "refuted"]:
    return "proved" if theorem.truth else "refuted"


def _heading(keys: dict[str, Any], theorem: Theorem) -> bytes:
    """One line for each field, so that a person can read the claim at the top of the file."""
    parts = VERSION, msgspec.json.encode(to_json(keys)), verdict_of(theorem).encode()
    return b'{"version": %d,\n "claim": %s,\n "verdict": "%s",\n "certificate": ' % parts


def dump(keys: dict[str, Any], theorem: Theorem) -> bytes:
    evidence = encode(theorem.certificate, theorem.claim)
    return _heading(keys, theorem) + msgspec.json.encode(evidence) + b"}\n"


def is_current(path: Path, keys: dict[str, Any], theorem: Theorem) -> bool:
    """Whether the file, which the theorem came from, spells its claim as these keys do."""
    heading = _heading(keys, theorem)
    with path.open("rb") as file:
        return file.read(len(heading)) == heading


def load(path: Path) -> Saved:
    """A file of any version, in the current one."""
    try:
        if path.stat().st_size > LARGEST or not path.is_file():
            raise Unreadable(f"it is not a regular file of at most {LARGEST >> 30} GB")
        content = path.read_bytes()
        if not 1 <= (version := msgspec.json.decode(content, type=_Versioned).version) <= VERSION:
            raise Unreadable(f"it has version {version}, and this release reads 1 to {VERSION}")
        saved = msgspec.json.Decoder(Saved, float_hook=Decimal).decode(content)
    except OSError as error:
        raise Unreadable(f"cannot read it: {error.strerror}") from error
    except (msgspec.DecodeError, UnicodeError, RecursionError, ArithmeticError) as error:
        raise Unreadable(f"it is not a certificate: {str(error)[:200]}") from error
    if version == 1:
        claim, certificate = version1.migrated(saved.claim, saved.certificate)
        return Saved(VERSION, claim, saved.verdict, certificate)
    return saved


def establish(saved: Saved, claim: Claim | None = None) -> Theorem:
    """Check saved evidence against a claim, by default the one in the file. Raises Rejected."""
    try:
        claim = claim or build(saved.claim)
    except InvalidInput as error:
        raise Rejected(f"its claim is invalid: {error.cause}") from error
    theorem = check(claim, decode(saved.certificate, claim))
    if saved.verdict != verdict_of(theorem):
        raise Rejected(f"it says {saved.verdict}, but the claim is {verdict_of(theorem)}")
    return theorem
