"""A formula on one side of a point, where each of its cases is settled; and so its limits."""

from collections.abc import Sequence
from contextlib import suppress

from flint import fmpq

from uaproof.kernel.analysis.laws import is_zero
from uaproof.kernel.analysis.regularity import unfolded
from uaproof.kernel.analysis.series import UNIT, Coarse, Expander, Terms, passes, sign
from uaproof.kernel.core.derivatives import derivative, is_smooth
from uaproof.kernel.core.functions import RIGID, defined
from uaproof.kernel.core.normal import Knowledge
from uaproof.kernel.core.polynomials import linear, monic
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import require
from uaproof.kernel.core.terms import (
    BINDERS,
    FALSE,
    NEG,
    NIL,
    ONE,
    PI,
    POS,
    TRUE,
    ZERO,
    Term,
    call,
    fresh,
    num,
    substitute,
    var,
)

LONGEST = 24
"""The most terms that an expansion keeps."""
CONTINUOUS = RIGID | {"relu", "abs", "max", "min", "leaky_relu", "elu"}
"""Operators that are continuous wherever they are defined."""
_PHASES = (ZERO, ONE, num(2), -PI / 2, PI / 2, PI)
_FRACTIONS = (fmpq(0), fmpq(1, 2), fmpq(1, 5))


class Germ(Knowledge):
    """What is true for all values of `name` close enough to `at` on one side (1 or -1).

    With no `at`, it is for all values far enough out on that side. How close may depend on the
    point of the state, in which `name` must not occur. A normal form here has every test decided,
    from left to right, so a term is looked at only once it is known to be defined.

    With a `phase` (see `Expander`) or a `fraction`, but never both, `name` runs only through a
    sequence. On that of a fraction, the first unbounded argument of a floor has that fractional
    part.
    """

    def __init__(
        self,
        state: Knowledge,
        name: str,
        at: Term | None,
        side: int,
        length: int,
        phase: Term | None = None,
        fraction: fmpq | None = None,
    ) -> None:
        super().__init__()
        require(0 < length <= LONGEST, "no such length of expansion", length)
        self.state, self.name, self.at, self.side, self.unfolds = state, name, at, side, True
        value: Terms = ((num(side), 0),)
        if at is not None:
            value = ((at, UNIT), (num(side), ((-ONE, 1),)))
        self.series = Expander(self, name, value, length, phase)
        self.fraction, self._whole = fraction, ZERO
        self.tests: dict[Term, None] = {}
        """The formulas in `name` whose signs have settled cases."""

    def signs(self, p: Term) -> int:
        known = self.state.signs(p)
        if self.name not in p.free or known in (NEG, NIL, POS):
            return known
        self.tests[p] = None
        try:
            terms = self.series.leading(self.series.expand(p)).terms
        except Coarse:
            return NIL if is_zero(p, self.state) else known
        return (POS if sign(self, terms[0][0]) > 0 else NEG) if terms else NIL

    def literal(self, p: Term, signs: int) -> Term:
        if self.name not in p.free:
            return TRUE if passes(self, p, signs) else FALSE
        known = self.signs(p)
        if known & signs and known & ~signs:
            raise Coarse(f"the sign of {p!r} is not settled")
        return TRUE if known & signs else FALSE

    def _floor(self, p: Term) -> Term:
        if self.name not in p.free:
            return self.state.normal(call("floor", p))
        large, c, small = self.series.parts(self.series.expand(p))
        if large or small is None:
            return (large and self._on_the_sequence(p)) or call("floor", p)
        whole = self._floor(c)
        self.tests |= {linear([(p, 1), (whole, -1), (ONE, k)]): None for k in (-1, 0, 1)}
        on_edge = passes(self, linear([(c, 1), (whole, -1)]), NIL)
        below = on_edge and self.literal(linear([(p, 1), (whole, -1)]), NEG) is TRUE
        return linear([(whole, 1), (ONE, -below)])

    def _on_the_sequence(self, p: Term) -> Term | None:
        """The floor of an unbounded p, if p is a whole multiple of the first one plus a number."""
        if self.fraction is None or not p.ops <= CONTINUOUS:
            return None
        if self._whole is ZERO:
            self._whole = linear([(p, 1), (ONE, -self.fraction)])
        (scale, core, shift), (unit, same, start) = monic(p), monic(self._whole)
        if core is not same or (times := scale / unit).q != 1:
            return None
        return linear([(self._whole, times), (ONE, fmpq((shift - times * start).floor()))])

    def _binder(self, t: Term) -> Term:
        found = super()._binder(t)
        if found.op == "integral" and found.args[1] is found.args[2]:
            return ZERO
        require(is_smooth(found) or not found.ops & BINDERS, "a binder is inside another", t)
        return found

    def form(self, t: Term) -> Term | None:
        """The normal form of a term that is defined throughout; None if it is defined nowhere."""
        return self.normal(t) if self.normal(defined(t)) is TRUE else None

    def limit(self, t: Term) -> Term | None:
        """What the term tends to; None if it is not defined throughout or has no finite limit."""
        try:
            if (p := self.form(t)) is None:
                return None
            large, c, small = self.series.parts(self.series.expand(p))
            if not large and small is None:
                raise Coarse("the remainder does not tend to 0")
        except Coarse:
            if self.series.phase is None and self.fraction is None and self._oscillates(t):
                return None
            raise
        return None if large else c

    def _oscillates(self, t: Term) -> bool:
        """Whether the term has no limit on some sequence, or different limits on two."""
        where = self.state, self.name, self.at, self.side, self.series.length
        germs = [Germ(*where, phase) for phase in _PHASES if t.ops & {"sin", "cos"}]
        germs += [Germ(*where, None, part) for part in _FRACTIONS if t.ops & {"floor", "mod"}]
        limits: list[Term | None] = []
        for germ in germs:
            with suppress(Coarse):
                limits.append(germ.limit(t))
                if _common(self, limits) is None:
                    return True
        return False


def unused(state: State, stem: str, *avoid: Term) -> str:
    """A variable about which the state and the terms say nothing."""
    known = [*map(var, state.solved), *state.solved.values(), *state.values, *state.values.values()]
    return fresh(stem + "@", *state.conditions(), *known, *avoid)


def _common(state: Knowledge, values: Sequence[Term | None]) -> Term | None:
    """The one value that they all have, or None if one is missing or two differ."""
    found = [v for v in values if v is not None]
    if len(found) < len(values):
        return None
    same = all(passes(state, linear([(v, 1), (found[0], -1)]), NIL) for v in found[1:])
    return found[0] if same else None


def beside(state: State, binder: Term, length: int) -> tuple[Term, list[Germ]]:
    """The body of a normal `limit`, `diff` or `continuous` in a new variable, and its germs."""
    name = unused(state, binder.data[0], binder)
    side = binder.data[1] if binder.op == "limit" else ""
    at = None if "inf" in side else binder.args[1]
    sides = {"": (-1, 1), "-": (-1,), "-inf": (-1,), "+": (1,), "inf": (1,)}[side]
    body = substitute(binder.args[0], {binder.data[0]: var(name)})
    return body, [Germ(state, name, at, s, length) for s in sides]


def evaluate(state: State, binder: Term, length: int) -> Term | None:
    """The value of a normal `limit`, `diff` or `continuous`; None if it does not exist."""
    body, germs = beside(state, binder, length)
    name, at = germs[0].name, binder.args[1]
    if binder.op == "limit":
        return _common(state, [germ.limit(body) for germ in germs])
    there = substitute(body, {name: at})
    if binder.op == "continuous" and unfolded(body).ops <= CONTINUOUS:
        return germs[0].normal(defined(there))
    value = germs[0].form(there)
    if binder.op == "continuous":
        if value is None:
            return FALSE
        limits = [germ.limit(body) for germ in germs if germ.normal(defined(body)) is TRUE]
        return FALSE if _common(state, [value, *limits]) is None else TRUE
    forms = dict.fromkeys(germs, body)
    for order in range(binder.data[1]):
        if value is None:
            break
        for germ in germs if order else ():
            forms[germ] = derivative(germ.normal(forms[germ]), name)
            require(germ.form(forms[germ]), "a root of 0 is taken beside the point")
        quotients = [germ.limit((forms[germ] - value) / (var(name) - at)) for germ in germs]
        value = _common(state, quotients)
    return value
