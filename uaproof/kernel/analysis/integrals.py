"""An integral taken apart, whether or not an end is infinite."""

from typing import NamedTuple

from uaproof.kernel.analysis.regularity import between
from uaproof.kernel.core.normal import is_true
from uaproof.kernel.core.terms import ZERO, Term, any_of, fresh, make, substitute, var

End = Term | None
"""None is minus infinity as a lower end, and infinity as an upper one."""


class Integral(NamedTuple):
    """The parts of an integral. At most one end is infinite."""

    body: Term
    variable: str
    low: End
    high: End

    @staticmethod
    def of(t: Term) -> "Integral | None":
        """An `integral`, or the limit of one as just one of its ends goes to infinity."""
        if t.op == "integral":
            return Integral(t.args[0], t.data[0], *t.args[1:])
        if t.op != "limit" or "inf" not in t.data[1] or t.args[0].op != "integral":
            return None
        (far, side), (body, low, high), name = t.data, t.args[0].args, t.args[0].data[0]
        moving, fixed = (high, low) if side == "inf" else (low, high)
        if moving is not var(far) or far in fixed.free | body.free - {name}:
            return None
        return Integral(body, name, *((low, None) if side == "inf" else (None, high)))

    def term(self) -> Term:
        ends = [end for end in (self.low, self.high) if end]
        far = fresh("b", self.body, var(self.variable), *ends)
        parts = self.body, self.low or var(far), self.high or var(far)
        found = make("integral", parts, (self.variable,))
        side = "inf" if self.low else "-inf"
        return found if len(ends) == 2 else make("limit", (found, ZERO), (far, side))

    def at(self, point: Term) -> Term:
        return substitute(self.body, {self.variable: point})

    def holds(self, point: Term, relation: str) -> Term:
        """That the point is between the ends, whichever way they run."""
        ways = [(self.low, self.high)]
        if self.low and self.high and not is_true(self.low, "<=", self.high):
            ways.append((self.high, self.low))
        return any_of(between(a, point, b, relation) for a, b in ways)
