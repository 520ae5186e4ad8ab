"""The outer quantifiers and implications of a formula, in English.

Only the last part of a formula is opened in turn, so that no scope is in doubt.
"""

from uaproof.kernel.core.terms import ANY, Term, make
from uaproof.present import quantifiers
from uaproof.present.document import Inline

_LOOSE = frozenset({"or", "xor", "iff", "implies"})


def _connective(t: Term) -> str:
    """Its outermost one, whether it is a written formula or a term of the kernel."""
    if t.op == "prefix":
        return str(t.data)
    if t.op == "infix":
        return str(t.data[0])
    if t.op == "not" and t.args[0].op in ("forall", "xor"):
        return "exists" if t.args[0].op == "forall" else "iff"
    return "implies" if quantifiers.implication(t) else t.op


def enclosed(t: Term, is_alone: bool = False) -> Term:
    """In brackets, if it could seem to take in what follows, or to join its neighbours."""
    word = _connective(t)
    is_open = word in ("forall", "exists") or (word in _LOOSE and not is_alone)
    return make("fence", (t,), "()") if is_open else t


def spoken(t: Term) -> list[Inline]:
    """Words, which end in the innermost formula."""
    word = _connective(t)
    if word in ("forall", "exists"):
        header, body = t.args[0].args if t.op == "prefix" else quantifiers.opened(t)
        if t.op != "prefix" and body.op == "not" and body.args[0].op == "cmp":
            body = make("cmp", body.args[0].args, ANY & ~body.args[0].data)
        is_plural, rest = len(header.args) > 2, spoken(body)
        if word == "exists":
            return ["there are " if is_plural else "there is ", header, " such that ", *rest]
        joint = ", " if isinstance(rest[0], str) else ": "
        return ["for all " if is_plural else "for every ", header, joint, *rest]
    if word == "implies":
        split = quantifiers.implication(t)
        *premises, conclusion = (*split[0], split[1]) if split else t.args
        if len(premises) == 1:
            return ["if ", premises[0], ", then ", *spoken(conclusion)]
    if word == "iff" and len(sides := t.args[0].args if t.op == "not" else t.args) == 2:
        first, second = sides
        rest = [enclosed(second)] if _connective(second) in _LOOSE else spoken(second)
        return [enclosed(first), " if and only if ", *rest]
    return [t]
