"""Hints for Leshno's theorem at every size."""

from collections.abc import Iterator
from dataclasses import replace

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.propositions import (
    Count,
    Dense,
    Labellings,
    Possible,
    setting,
)
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import (
    LOGICAL,
    NIL,
    ONE,
    Term,
    call,
    num,
    substitute,
    subterms,
    total,
)
from uaproof.kernel.networks.activations import NoPolynomial
from uaproof.kernel.networks.rules.general import (
    outer_names,
)
from uaproof.kernel.networks.rules.general.density import Universality
from uaproof.search.budget import Budget
from uaproof.search.completion import OPEN
from uaproof.search.sizes.obligations import first_proved
from uaproof.search.sizes.problem import Problem


def universality(problem: Problem, budget: Budget) -> Step | None:
    return first_proved(problem, _universal_rules(problem.claim, budget), budget)


def _universal_rules(claim: Universal, budget: Budget) -> Iterator[Universality]:
    about = claim.body.subject if isinstance(claim.body, Count) else claim.body
    if not isinstance(about, Dense | Possible | Labellings):
        return
    s = about.activation if isinstance(about, Dense) else about.family.activation
    sides = _constant_sides(claim, setting(claim.body)[1])
    rule = Universality(OPEN, radius=total([ONE, *(call("abs", side) for side in sides)]))
    try:  # The kind of claim and its domain must fit, whatever the reason is.
        next(iter(rule.hypotheses(claim)), None)
    except Rejected:
        if not isinstance(about, Dense):
            return
    if s.free.isdisjoint(size.name for size in claim.sizes):
        yield from (replace(rule, reason=r) for r in reasons_against_polynomial(s, budget))
    if s.free != {"x"} or s.ops & LOGICAL:
        yield from _by_properties(rule, claim)


def _by_properties(rule: Universality, claim: Universal) -> Iterator[Universality]:
    """That the activation is periodic, has a limit or is bounded, as the hypotheses suggest."""
    stated = [t for c in claim.given for t in subterms(c)]
    yield from (replace(rule, period=period) for period in _periods(stated, claim))
    ends = [t.data[1] for t in stated if t.op == "limit" and t.data[1] in ("inf", "-inf")]
    yield from (replace(rule, side=1 if end == "inf" else -1) for end in ends)
    if not ends and any(t.op == "not" and t.args[0].op == "forall" for t in stated):
        yield rule  # A bound may be said to exist.
    sides = [side for c in claim.given for side in _constant_sides(claim, c)]
    bound = total(call("abs", side) for side in dict.fromkeys([*sides, ONE]))
    yield from (replace(rule, side=side, bound=bound) for side in (-1, 1))


def reasons_against_polynomial(s: Term, budget: Budget) -> Iterator[NoPolynomial]:
    """Why a formula is no polynomial, as guessed with each parameter at a plain value."""
    from uaproof.search.families.no_polynomial import why_no_polynomial  # it loads numpy

    if not s.ops & LOGICAL:
        example = substitute(s, dict.fromkeys(s.free - {"x"}, num(fmpq(1, 2))))
        with budget.aside():
            reason = why_no_polynomial(example, budget)
        yield from [reason] if reason else []


def _periods(stated: list[Term], claim: Universal) -> Iterator[Term]:
    """The shifts of the argument in equations such as s(t + 1) == s(t)."""
    for t in stated:
        if t.op == "cmp" and t.data == NIL and all(side.op == "apply" for side in t.args):
            shift = canonical(t.args[0].args[0] - t.args[1].args[0])
            if shift.free <= outer_names(claim) and not t.free <= outer_names(claim):
                yield shift


def _constant_sides(claim: Universal, condition: Term) -> list[Term]:
    """The sides of comparisons that depend on no input and no bound variable."""
    sides = (side for t in subterms(condition) if t.op == "cmp" for side in t.args)
    outer = outer_names(claim)
    return [side for side in dict.fromkeys(sides) if side.free <= outer and "apply" not in side.ops]
