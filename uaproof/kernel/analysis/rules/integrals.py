"""The rules of integrals that need no antiderivative. See docs/rules/calculus.md.

`Integrate` gives a value to one integral. No tactic can relate two integrals, or show that one
exists, from that alone.
"""

from dataclasses import dataclass

from uaproof.kernel.analysis.integrals import End, Integral
from uaproof.kernel.analysis.rules.calculus import context
from uaproof.kernel.analysis.series import sign
from uaproof.kernel.analysis.sides import CONTINUOUS, Germ, unused
from uaproof.kernel.core.derivatives import derivative, is_smooth
from uaproof.kernel.core.functions import RIGID, defined, surely
from uaproof.kernel.core.polynomials import factors
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Refutation, Step, Subgoals, expect, number, require
from uaproof.kernel.core.terms import (
    BINDERS,
    NIL,
    POS,
    TRUE,
    ZERO,
    Term,
    any_of,
    call,
    has_sign,
    make,
    negation,
    substitute,
    total,
    var,
)


def _parts(state: State, t: Term) -> Integral:
    found = expect(Integral.of(number(t)), Integral)
    ends = filter(None, (*t.args[1:], found.low, found.high))
    require(all(map(state.defines, ends)), "an end may be undefined", t)
    return found


def _normal_parts(state: State, t: Term) -> Integral:
    require(state.normal(number(t)) is t, "the integral is not in normal form", t)
    return _parts(state, t)


class Integrable(Refutation):
    """An integral exists if its integrand is bounded on bounded parts, and decays fast enough.

    `proof` shows that the integrand is defined between the ends and at them. It is made of
    continuous formulas by sums, products and jumps, so it is bounded on each closed interval
    there. Only elementary formulas place the jumps, so they are countably many: an arbitrary
    smooth function may have too many zeros for Riemann's integral. At an infinite end the
    integrand is O(|t|^(-5/4)), by an expansion to `length` terms.
    """

    integral: Term
    length: int
    proof: Step
    then: Step

    def refute(self, state: State) -> Subgoals:
        parts = _normal_parts(state, self.integral)
        v = var(unused(state, parts.variable, self.integral))
        body = parts.at(v)
        require(_is_locally_bounded(body), "the integrand may be unbounded", body)
        if not (parts.low and parts.high):
            side = 1 if parts.low else -1
            scaled = body * v * call("sqrt", call("sqrt", side * v))
            require(Germ(state, v.data, None, side, self.length).limit(scaled), "too slow a decay")
        yield state.knowing({make("exists", (self.integral,)): TRUE}), self.then
        around = context(state, self.integral)
        yield around.assume(parts.holds(v, "<="), negation(defined(body))), self.proof


def _is_locally_bounded(t: Term) -> bool:
    """Whether it is bounded on each closed interval on which it is defined."""
    if t.ops <= CONTINUOUS or is_smooth(t):
        return True
    divisors = [a for a, n in factors(t) if n < 0]
    keeps = t.op in ("sum", "mul") or (t.op in ("step", "sign", "floor") and "smooth" not in t.ops)
    return (
        keeps
        and all(a.ops <= CONTINUOUS for a in divisors)
        and all(map(_is_locally_bounded, t.args))
    )


class CutIntegral(Refutation):
    """An integral is the sum of those from its first end to a point, and on to its second end.

    If both of those exist, so does the whole, and it is their sum. If the point is between the
    ends, the converse holds too. So the whole exists exactly where both parts do.
    """

    integral: Term
    at: Term
    then: Step

    def refute(self, state: State) -> Subgoals:
        parts = _normal_parts(state, self.integral)
        require(state.defines(number(self.at)), "the point may be undefined", self.at)
        both = parts._replace(high=self.at).term() + parts._replace(low=self.at).term()
        is_inside = state.normal(parts.holds(self.at, "<=")) is TRUE
        require(is_inside or state.defines(both), "the point may be outside", self.at)
        known = {self.integral: both, make("exists", (self.integral,)): defined(both)}
        return [(state.knowing(known), self.then)]


@dataclass(frozen=True)
class Summand:
    """A weight times an integral, whose variable runs along `path`."""

    weight: Term
    integral: Term
    path: Term


class Comparison(Refutation):
    """A weighted sum of integrals has the sign of the weighted sum of their integrands.

    Each path is a formula in `variable`, and takes `low` and `high` to the ends of its integral, in
    one order or the other. It is affine, or else it and the integrand are smooth and the ends are
    finite. So where the integral exists, it is plus or minus that of the integrand on the path,
    times the path's slope, from `low` to `high`. `proof` shows that strictly between these the
    weighted sum of the new integrands has one of `signs`. Integrals are linear, and keep such a
    sign if low < high. They keep the sign 0 however the ends lie. The weights, ends and paths have
    no binders, so that `context` keeps what is known of them.
    """

    summands: tuple[Summand, ...]
    variable: str
    low: Term
    high: End
    signs: int
    proof: Step
    then: Step

    def refute(self, state: State) -> Subgoals:
        require(self.signs in (NIL, NIL | POS, POS), "no such signs", self.signs)
        ends = [number(end) for end in (self.low, self.high) if end]
        hints = [number(t) for s in self.summands for t in (s.weight, s.path)] + ends
        require(all(state.defines(t) and not t.ops & BINDERS for t in hints), "undefined hint")
        if self.high and self.signs != NIL:
            ordered = has_sign(self.high - self.low, self.signs)
            require(state.normal(ordered) is TRUE, "the ends may be in the other order")
        weighted = total(s.weight * s.integral for s in self.summands)
        v = var(unused(state, self.variable, weighted, *hints))
        integrand = total(self.integrand(state, s, v) for s in self.summands)
        known = any_of([negation(defined(weighted)), has_sign(weighted, self.signs)])
        yield state.assume(known), self.then
        inside = Integral(ZERO, v.data, self.low, self.high).holds(v, "<")
        failure = negation(surely(has_sign(integrand, self.signs)))
        yield context(state, total([weighted, *ends])).assume(inside).assume(failure), self.proof

    def integrand(self, state: State, summand: Summand, v: Term) -> Term:
        """What is integrated from `low` to `high` to give the summand."""
        parts, path = _parts(state, summand.integral), substitute(summand.path, {self.variable: v})
        require(path.ops <= RIGID and is_smooth(path), "the path is not smooth", path)
        slope = state.normal(derivative(path, v.data))
        is_affine = v.data not in slope.free
        require(is_affine or (self.high and is_smooth(parts.body)), "the path is not affine", path)
        reached = [t and state.normal(substitute(path, {v.data: t})) for t in (self.low, self.high)]
        ends = [t and state.normal(t) for t in (parts.low, parts.high)]
        ways = [way for way in (1, -1) if ends == reached[::way]]
        require(ways and (self.high or sign(state, slope) == ways[0]), "other ends", path)
        return ways[0] * summand.weight * parts.at(path) * slope
