"""What the form of a domain suggests: a segment in it, and the values that an entry can take."""

from typing import NamedTuple

from flint import fmpq

from uaproof.kernel.claims.propositions import setting
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.logic import applied, fold
from uaproof.kernel.core.terms import NEG, NIL, ONE, POS, ZERO, Term, subterms, var
from uaproof.kernel.networks.rules.general import outer_names


def segment(claim: Universal, condition: Term | None = None) -> tuple[Term, Term]:
    """Two values between which the diagonal seems to meet a condition, by default the domain."""
    outer, lows, highs = outer_names(claim), [], []
    for t in subterms(condition or setting(claim.body)[1]):
        if t.op != "cmp" or t.data & ~NIL not in (NEG, POS):
            continue
        small, large = t.args if t.data & NEG else t.args[::-1]
        if small.free <= outer and _is_entry(large):
            lows.append(small)
        elif large.free <= outer and _is_entry(small):
            highs.append(large)
        elif large.free <= outer and small.op == "abs":
            lows.append(-large)
            highs.append(large)
    if not lows:
        return (highs[0] - 1, highs[0]) if highs else (ZERO, ONE)
    return lows[0], highs[0] if highs else lows[0] + 1


def _is_entry(t: Term) -> bool:
    return _unguarded(t).op in ("var", "apply")


def _unguarded(t: Term) -> Term:
    return t.args[0] if t.op == "guard" else t


class Cube(NamedTuple):
    """A vector whose entries each have one of two values, as in `x in {0, 1}^n`."""

    name: str
    length: Term
    low: fmpq
    high: fmpq

    def scaled(self, t: Term, entries: Term = ONE) -> Term:
        """A sum of this many entries, as the number of them that have the larger value."""
        if self.low == 0 and self.high == 1:
            return t
        return (t - self.low * entries) / (self.high - self.low)

    def entry_sum(self, index: str) -> Term:
        return fold("bigsum", index, ONE, self.length, applied(self.name, var(index)))

    def sum_with(self, count: Term) -> Term:
        """The sum of the entries, if this many have the larger value."""
        return canonical(self.low * self.length + (self.high - self.low) * count)


def cube(condition: Term) -> Cube | None:
    if condition.op != "forall" or condition.args[1:2] != (ONE,) or condition.args[0].op != "or":
        return None
    choices = condition.args[0].args
    if len(choices) != 2 or any(t.op != "cmp" or t.data != NIL for t in choices):
        return None
    (entry, first), (other, second) = (t.args for t in choices)
    if entry is not other or entry.op != "apply" or first.op != "num" or second.op != "num":
        return None
    low, high = sorted([first.data, second.data])
    return Cube(entry.data, condition.args[2], low, high)
