"""A comparison of nested maxima, or of nested minima, with each side written as a single one."""

from flint import fmpq

from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    ZERO,
    Term,
    call,
    combination,
    compare,
    make,
    rewrite,
    subterms,
    var,
)
from uaproof.present.document import Block, Display, Inline, Paragraph, series
from uaproof.present.naming import has_a_name
from uaproof.present.proofs.aims import rising
from uaproof.present.proofs.sentences import MOST_PARTS
from uaproof.present.rational import scaled_terms
from uaproof.present.text import natural
from uaproof.present.tidy import tidy

_MOST_ENTRIES, _MOST_KINKS = 10, 12
_R, _S, _T = var("r"), var("s"), var("t")
_KINKS = ("relu", "abs", "max", "min")


def _options(kink: Term) -> tuple[int, tuple[Term, ...]]:
    """1 if it is the largest of some terms and -1 if the least, and those terms."""
    if kink.op in ("max", "min"):
        return 1 if kink.op == "max" else -1, kink.args
    return 1, (kink.args[0], ZERO if kink.op == "relu" else -kink.args[0])


def _entries(t: Term, way: int, known: State) -> list[Term] | None:
    """Formulas without kinks, of which a term is the largest (way 1) or the least (way -1)."""
    parts: dict[Term, fmpq] = {}
    for term, scale in scaled_terms(t):
        parts[term] = parts.get(term, fmpq()) + scale
    kinks = [term for term, scale in parts.items() if scale and not term.ops <= RIGID]
    if not kinks:
        return [known.normal(combination((term, c) for term, c in parts.items() if c))]
    outer = max(kinks, key=lambda kink: kink.depth)
    if outer.op not in _KINKS or _options(outer)[0] * parts[outer] * way < 0:
        return None
    scale, found = parts.pop(outer), list[Term]()
    for option in _options(outer)[1]:
        inner = _entries(combination([*parts.items(), (option, scale)]), way, known)
        if inner is None or len(found := list(dict.fromkeys(found + inner))) > _MOST_ENTRIES:
            return None
    return sorted(found, key=lambda p: (not p.free, len(p.free), sorted(map(natural, p.free))))


def by_maxima(goal: Term, known: State) -> list[Block]:
    """Nothing unless the two lists of entries show the comparison at a glance."""
    kinks = sum(t.op in _KINKS for t in subterms(goal))
    if goal.op != "cmp" or not goal.data & NIL or not 1 < kinks <= _MOST_KINKS:
        return []
    goal = rising(goal)
    for way, op in ((1, "max"), (-1, "min")):
        low, high = (_entries(side, way, known) for side in goal.args)
        if low and high and (end := _verdict(goal, low, high, way)):
            parts = [t for t in subterms(goal) if has_a_name(t) and t not in goal.args]
            lists = {t: _entries(t, way, known) for t in (*parts[:MOST_PARTS], *goal.args)}
            chains = (_chain(t, _extreme(op, each)) for t, each in lists.items() if each)
            return [_laws(goal, op), *(Display(*c) for c in chains if c), end]
    return []


def _chain(t: Term, extreme: Term) -> list[Inline]:
    """A definition with one relu is shown at work."""
    if all(s.op == extreme.data or s.ops <= RIGID for s in subterms(t)):
        return []  # It is such a list already.
    if not has_a_name(t) or sum(s.op == "relu" for s in subterms(t)) != 1:
        return [t, " == ", extreme]
    with_max = rewrite(t, "relu", lambda relu: call("max", relu.args[0], 0))
    return [t, " == ", with_max, " == ", extreme]


def _extreme(op: str, entries: list[Term]) -> Term:
    """Only to be printed: in the kernel, max and min have two arguments."""
    return make("named", tuple(map(tidy, entries)), op) if entries[1:] else tidy(entries[0])


def _laws(goal: Term, op: str) -> Block:
    laws = [compare(call("relu", _T), "==", call("max", _T, 0))] * ("relu" in goal.ops)
    laws += [compare(call("abs", _T), "==", call("max", _T, -_T))] * ("abs" in goal.ops)
    if any(t.op == "sum" and not t.ops <= RIGID for t in subterms(goal)):
        laws.append(compare(_R + call(op, _S, _T), "==", call(op, _R + _S, _R + _T)))
    start = f"Write each side as one {op}imum"
    return Paragraph(start, *[", using ", *series(laws)] * bool(laws), ":")


def _verdict(goal: Term, low: list[Term], high: list[Term], way: int) -> Block | None:
    if goal.data == NIL:
        return Paragraph("So both sides have the same entries.") if set(low) == set(high) else None
    if goal.data != NEG | NIL:
        return None
    few, many = (low, high) if way > 0 else (high, low)
    if not set(few) <= set(many):
        return None
    more = "A longer list can only " + ("raise a maximum." if way > 0 else "lower a minimum.")
    short, long = goal.args[::way]
    return Paragraph("Each entry for ", short, " is also one for ", long, f". {more}")
