"""Derivatives, limits and integrals. docs/rules/calculus.md says what each of them means."""

from dataclasses import dataclass, field
from itertools import pairwise

from flint import fmpq

from uaproof.kernel.analysis.laws import is_zero
from uaproof.kernel.analysis.regularity import between
from uaproof.kernel.analysis.series import UNIT, sign
from uaproof.kernel.analysis.sides import CONTINUOUS, Germ, evaluate, unused
from uaproof.kernel.core.derivatives import derivative, is_smooth
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Refutation, Step, Subgoals, number, require
from uaproof.kernel.core.terms import (
    BINDERS,
    FALSE,
    TRUE,
    Term,
    all_of,
    any_of,
    call,
    combination,
    compare,
    make,
    negation,
    substitute,
    subterms,
    var,
)


def binders(state: State) -> list[Term]:
    """The binders of a state that are in no other's body. A step names one by its `index` here."""
    conditions = state.conditions()
    nodes, reached = [t for t in subterms(*conditions) if t.ops & BINDERS], set(conditions)
    for t in reversed(nodes):
        if t in reached:
            reached.update(t.args[1:] if t.op in BINDERS else t.args)
    return [t for t in nodes if t in reached and t.op in BINDERS]


def _chosen(state: State, index: int, *kinds: str) -> Term:
    found = binders(state)
    require(0 <= index < len(found) and found[index].op in kinds, "no such binder", index)
    require(all(map(state.defines, found[index].args[1:])), "its point or ends may be undefined")
    return found[index]


def _renamed(t: Term, binder: Term, name: str) -> Term:
    return substitute(number(t), {binder.data[0]: var(name)})


def context(state: State, binder: Term) -> State:
    """A larger set of points, which keeps what is known about the binder's parameters."""
    plain = [c for c in state.conditions() if not c.ops & BINDERS]
    return State().assume(*[c for c in plain if c.free & binder.free or not c.free])


def with_value(state: State, binder: Term, value: Term | None) -> State:
    """The state, given that the binder has this value, or with None that it does not exist."""
    exists = make("exists", (binder,))
    return state.knowing({exists: FALSE} if value is None else {exists: TRUE, binder: value})


class Expand(Refutation):
    """A limit, derivative or `continuous` has this value throughout the state, or none.

    On each side of the point the body has a germ (see `sides`), whose expansion to `length` terms
    gives its limit. A derivative is the limit of a difference quotient of the one before it.
    """

    index: int
    length: int
    value: Term | None
    then: Step

    def refute(self, state: State) -> Subgoals:
        binder = _chosen(state, self.index, "limit", "diff", "continuous")
        require(evaluate(state, binder, self.length) is self.value, "another value", binder)
        return [(with_value(state, binder, self.value), self.then)]


class Rewrite(Refutation):
    """Bodies that agree, also in where they are defined, give the same binder.

    They need agree only where the binder looks: strictly between the ends of an integral, and
    within 1 of a point or beyond 1 at infinity. A limit ignores the point and any other side.
    """

    index: int
    body: Term
    same: Step
    then: Step

    def refute(self, state: State) -> Subgoals:
        binder = _chosen(state, self.index, *BINDERS)
        name = unused(state, binder.data[0], binder, self.body)
        old, new = (_renamed(t, binder, name) for t in (binder.args[0], self.body))
        agree = any_of(
            [surely(compare(old, "==", new)), negation(any_of(map(defined, (old, new))))]
        )
        other = make(binder.op, (self.body, *binder.args[1:]), binder.data)
        exists = make("exists", (binder,)), make("exists", (other,))
        yield state.knowing(dict([(binder, other), exists])), self.then
        yield context(state, binder).assume(scope(binder, var(name)), negation(agree)), self.same


class Squeeze(Refutation):
    """A formula between two that tend to one value tends to it too.

    `proof` shows that the body is defined and between `low` and `high` wherever the limit looks
    within 1/`reach` of the point, or beyond `reach` at infinity. Their limits are found as in
    `Expand`. No tactic can do this: `Rewrite` needs equal bodies, and an expansion needs every case
    of the body to be settled near the point.
    """

    index: int
    low: Term
    high: Term
    reach: int
    length: int
    value: Term
    proof: Step
    then: Step

    def refute(self, state: State) -> Subgoals:
        binder = _chosen(state, self.index, "limit")
        require(self.reach >= 1, "no such reach", self.reach)
        for bound in map(number, (self.low, self.high)):
            limit = state.normal(make("limit", (bound, binder.args[1]), binder.data))
            value = evaluate(state, limit, self.length) if limit.op == "limit" else None
            require(value and is_zero(value - number(self.value), state), "another value", bound)
        require(state.defines(self.value), "the value may be undefined", self.value)
        yield with_value(state, binder, self.value), self.then
        v = var(unused(state, binder.data[0], binder, self.low, self.high))
        low, body, high = (
            _renamed(t, binder, v.data) for t in (self.low, binder.args[0], self.high)
        )
        near = context(state, binder).assume(scope(binder, v, self.reach))
        yield near.assume(negation(surely(between(low, body, high, "<=")))), self.proof


def scope(binder: Term, v: Term, reach: int = 1) -> Term:
    """The values of its variable that decide a binder."""
    at, side = binder.args[1], binder.data[1] if binder.op == "limit" else None
    if binder.op == "integral":
        return any_of([between(at, v, binder.args[2]), between(binder.args[2], v, at)])
    if side in ("inf", "-inf"):
        return compare(v if side == "inf" else -v, ">", reach)
    radius = fmpq(1, reach)
    around = between(at if side == "+" else at - radius, v, at if side == "-" else at + radius)
    return all_of([around, TRUE if side is None else compare(v, "!=", at)])


def oriented(state: State, integral: Term) -> tuple[int, Term, Term]:
    """The sign of the second end minus the first, then the lower end and the upper one."""
    _, start, end = integral.args
    direction = sign(state, state.normal(end - start))
    return (direction, start, end) if direction >= 0 else (direction, end, start)


@dataclass(frozen=True)
class Piece:
    """Between two cuts the integrand is within `slack` of the derivative of `primitive`."""

    primitive: Term
    slack: fmpq
    proof: Step
    origin: fmpq = field(default_factory=fmpq)
    """`proof` measures the variable from here, so that a polynomial has no huge terms."""


class Integrate(Refutation):
    """The fundamental theorem of calculus, on each open interval between increasing cuts.

    There the primitive has no cases, and it and its derivative are defined, so the derivative is
    continuous. The integral over a closed part is thus the change of the primitive, to within
    slack*length. It converges at a cut exactly if the primitive has a limit there. `value` is the
    sum of the changes, or None if one of these limits does not exist. With any slack, a new
    variable stands for the integral minus `value`, and the integrand must have few jumps, since
    its bounds alone do not make it integrable.
    """

    index: int
    cuts: tuple[Term, ...]
    pieces: tuple[Piece, ...]
    length: int
    value: Term | None
    then: Step

    def refute(self, state: State) -> Subgoals:
        binder = _chosen(state, self.index, "integral")
        value, following = self.outcome(state, binder)
        require(value is self.value, "another value")
        yield following, self.then
        name, around = self._name(state, binder), context(state, binder)
        body = _renamed(binder.args[0], binder, name)
        if any(piece.slack for piece in self.pieces):
            require(_has_few_jumps(body, name), "an arbitrary function places the jumps", body)
        for (a, b), piece in self.spans(state, binder):
            primitive = _renamed(piece.primitive, binder, name)
            gap = body - derivative(primitive, name)
            close = compare(call("abs", gap), "<=", piece.slack)
            fine = all_of(
                [defined(primitive), surely(close if piece.slack else compare(gap, "==", 0))]
            )
            v = var(name) + piece.origin
            failure = substitute(negation(fine), {name: v})
            yield around.assume(between(a, v, b)).assume(failure), piece.proof

    def _name(self, state: State, binder: Term) -> str:
        return unused(
            state, binder.data[0], binder, *self.cuts, *(p.primitive for p in self.pieces)
        )

    def spans(self, state: State, binder: Term) -> list[tuple[tuple[Term, Term], Piece]]:
        """The ends of each piece, from left to right."""
        direction, low, high = oriented(state, binder)
        require(all(state.defines(number(cut)) for cut in self.cuts), "a cut may be undefined")
        ends = list(pairwise([low, *map(state.normal, self.cuts), high])) if direction else []
        require(all(sign(state, state.normal(b - a)) > 0 for a, b in ends), "cuts do not increase")
        return list(zip(ends, self.pieces, strict=True))

    def outcome(self, state: State, binder: Term) -> tuple[Term | None, State]:
        """The value, and the state that is left."""
        name, direction = self._name(state, binder), oriented(state, binder)[0]
        spans, changes = self.spans(state, binder), []
        for (a, b), piece in spans:
            primitive = _renamed(piece.primitive, binder, name)
            for at, side in ((a, 1), (b, -1)):
                if (end := Germ(state, name, at, side, self.length).limit(primitive)) is None:
                    return None, with_value(state, binder, None)
                changes.append((end, -side * direction))
        value = state.normal(combination(changes))
        if not any(piece.slack for piece in self.pieces):
            return value, with_value(state, binder, value)
        error = combination((b - a, piece.slack) for (a, b), piece in spans)
        near = compare(call("abs", var(name)), "<=", error)
        return value, with_value(state, binder, value + var(name)).assume(near)


def _has_few_jumps(body: Term, name: str) -> bool:
    """Whether only elementary formulas place the jumps, so that they are countably many.

    An arbitrary smooth function may have too many zeros for Riemann's integral.
    """
    for t in subterms(body) if "smooth" in body.ops else ():
        placing = t.args[1] if t.op == "pow" else t  # 0^b jumps where b is 0.
        is_arbitrary = any(s.op == "smooth" and name in s.free for s in subterms(placing))
        if is_arbitrary and t.op not in CONTINUOUS | {"if"} and not is_smooth(t):
            return False
    return True


class Diverge(Refutation):
    """An integral does not exist, because of what the integrand does on one side of a point.

    That side lies between the ends. There the integrand is nowhere defined, or it has one sign and
    is at least a constant over the distance to the point, whose integral is infinite.
    """

    index: int
    at: Term
    side: int
    length: int
    then: Step

    def refute(self, state: State) -> Subgoals:
        return [(self.outcome(state, _chosen(state, self.index, "integral")), self.then)]

    def outcome(self, state: State, binder: Term) -> State:
        (_, low, high), at = oriented(state, binder), state.normal(number(self.at))
        require(self.side in (-1, 1) and state.defines(self.at), "no such point or side")
        behind, ahead = (at - low, high - at)[:: self.side]
        inside = all_of([compare(behind, ">=", 0), compare(ahead, ">", 0)])
        require(state.normal(inside) is TRUE, "that side of the point is not between the ends")
        name = unused(state, binder.data[0], binder, at)
        germ = Germ(state, name, at, self.side, self.length)
        if (body := germ.form(_renamed(binder.args[0], binder, name))) is not None:
            terms = germ.series.leading(germ.series.expand(body * (var(name) - at))).terms
            require(terms and germ.series.compare(terms[0][1], UNIT) >= 0, "there is no pole")
        return with_value(state, binder, None)
