"""A sum of units, read as a staircase whose heights are values of a function on an even grid."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from uaproof.kernel.core.logic import applied, at
from uaproof.kernel.core.terms import (
    ONE,
    ZERO,
    Term,
    call,
    fresh,
    rewrite,
    substitute,
    subterms,
    var,
)
from uaproof.present.rational import factored
from uaproof.present.tidy import collected

_UNITS = ("step", "sigmoid")

SAMPLES = {ONE / 2: "middle", ZERO: "left end", ONE: "right end"}
"""Where in its cell a height is taken, as a share of the cell."""


@dataclass(frozen=True)
class Staircase:
    """Equal cells, numbered from 1, each with a value of the function as its height."""

    function: str
    unit: str
    gain: Term
    start: Term
    spacing: Term
    sample: Term
    cells: Term
    has_towers: bool
    """Whether each cell has a unit at both its ends. If not, a unit joins each two heights."""

    def threshold(self, k: Term) -> Term:
        return factored(self.start + k * self.spacing)

    def place(self, k: Term) -> Term:
        return self.threshold(k - 1 + self.sample)

    def height(self, k: Term) -> Term:
        return applied(self.function, self.place(k))

    def switch(self, k: Term, x: Term) -> Term:
        return call(self.unit, self.gain * (x - self.threshold(k)))


def _are_equal(a: Term, b: Term) -> bool:
    """As rational functions of calls, two of which are the same if their arguments are equal."""
    seen: list[Term] = []

    def numbered(t: Term) -> Term:
        if len(t.args) != 1:
            return t
        for k, other in enumerate(seen):
            is_alike = other.op == t.op and (t.op != "apply" or other.data == t.data)
            if is_alike and factored(other.args[0] - t.args[0]) is ZERO:
                return var(f"call@{k}")
        seen.append(t)
        return var(f"call@{len(seen) - 1}")

    difference = a - b
    for op in ("apply", *_UNITS):
        difference = rewrite(difference, op, numbered)
    return factored(difference) is ZERO


def readings(output: Term, x: Term, function: str) -> Iterator[Staircase]:
    """The staircases that the output is."""
    sums = [t for t in subterms(output) if t.op == "bigsum"]
    if len(sums) != 1 or sums[0].args[1] is not ONE:
        return
    (whole,), k = sums, var(fresh("k", output))
    term, count, rest = at(whole, k), whole.args[2], rewrite(output, "bigsum", lambda _: ZERO)
    if not _are_equal(rewrite(output, "bigsum", lambda _: k), rest + k):
        return
    for unit, sample in product((t for t in subterms(term) if t.op in _UNITS), SAMPLES):
        at_zero, at_one = (substitute(unit.args[0], {x.data: end}) for end in (ZERO, ONE))
        gain = factored(at_one - at_zero)
        if gain is ZERO or not gain.free.isdisjoint((k.data, x.data)):
            continue
        start, first = (factored(substitute(-at_zero / gain, {k.data: j})) for j in (ZERO, ONE))
        found = Staircase(
            function, unit.op, gain, start, factored(first - start), sample, count, has_towers=True
        )
        tower = found.height(k) * (found.switch(k - 1, x) - found.switch(k, x))
        if _are_equal(rest, ZERO) and _are_equal(term, tower):
            yield found
        rise = (found.height(k + 1) - found.height(k)) * found.switch(k, x)
        if _are_equal(term, rise) and _are_equal(rest, found.height(ONE)):
            yield replace(found, cells=collected(count + 1), has_towers=False)
