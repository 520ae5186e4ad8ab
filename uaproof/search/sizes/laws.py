"""A law that every network of a family obeys on the diagonal, and that the target breaks."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from uaproof.errors import GaveUp, InvalidInput, Rejected
from uaproof.kernel.claims.propositions import Exists, Not, Possible
from uaproof.kernel.claims.rules.logic import Each
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.claims.universal import Universal, as_universal
from uaproof.kernel.core.logic import applied, forall
from uaproof.kernel.core.rules.sequents import Deny, denial
from uaproof.kernel.core.steps import Step, denied
from uaproof.kernel.core.terms import (
    FALSE,
    ONE,
    TRUE,
    Term,
    X,
    call,
    combination,
    compare,
    negation,
    subterms,
    var,
)
from uaproof.kernel.networks.rules.general import on_diagonal, one_function
from uaproof.kernel.networks.rules.general.laws import Property, Separation, has_property
from uaproof.kernel.rules import admit
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN
from uaproof.search.sizes.domains import segment
from uaproof.search.sizes.obligations import first_proved, prove_part
from uaproof.search.sizes.problem import Problem

_SMALL_ERROR = ONE / 1000
"""Stands for every tolerance. The laws that are tried fail by far more, if they do."""


def by_inequality(problem: Problem, budget: Budget) -> Step | None:
    """Monotony, convexity or a symmetry, of networks with restricted weights."""
    claim = problem.claim
    possible, (low, high) = denied(claim.body, Possible), segment(claim)
    if possible.family.bias and not possible.family.nonnegative:
        return None
    if low.op != "num" or high.op != "num":
        return None
    a, b = (fmpq(-1), fmpq(1)) if possible.task.domain is TRUE else (low.data, high.data)
    rules = (
        Separation(OPEN, compare(side, "<=", 0), _SMALL_ERROR)
        for values in _weighted_values(a, b)
        for side in (values, -values)
    )
    with budget.aside():
        return first_proved(problem, rules, budget)


def _weighted_values(a: fmpq, b: fmpq) -> Iterator[Term]:
    """Sums of a network's values in an interval, which may have one sign for a whole family."""
    middle = (a + b) / 2
    rises = [[(p, 1), (q, -1)] for p, q in ((a, b), (a, middle), (middle, b))]
    bend = [(a, 1), (middle, -2), (b, 1)]
    symmetries = [[(fmpq(), 1)], [(b, 1), (-b, 1)], [(b, 1), (b / 2, -2)]]
    for weights in (*rises, bend, *symmetries):
        yield combination((applied("net", position), weight) for position, weight in weights)


def by_boundedness(problem: Problem, budget: Budget) -> Step | None:
    """Networks that are bounded, at least on one side, against a target that runs off."""
    from uaproof.search.sizes.script import Script  # it loads z3

    claim = problem.claim
    possible = denied(claim.body, Possible)
    if possible.task.domain is not TRUE or not (inherited := _boundedness(possible.family)):
        return None
    is_beyond = negation(has_property(inherited, applied("net", X), var("M")))
    rule = Separation(OPEN, negation(forall("M", "real", is_beyond)), ONE)
    with suppress(Rejected, InvalidInput, GaveUp), budget.aside():
        admit(claim, rule)
        *others, apart, obeyed = rule.obligations(claim).parts
        script = Script(denial(denied(apart, Exists).conditions), budget)
        is_near, unbounded = script.sequent.hypotheses[-1], script.sequent.conclusion
        bound = script.choose(unbounded, "M")
        law = has_property(inherited, applied("net", X), bound)
        far = _far_position(claim, bound)
        script.have(FALSE, [law, *(script.instantiate(is_near, t) for t in (far, -far))])
        proofs = [prove_part(goal, problem, budget) for goal in (*others, obeyed)]
        if all(proofs):
            *first, last = filter(None, proofs)
            return replace(rule, proof=Each((*first, Deny(script.proof()), last)))
    return None


def _boundedness(family: Family) -> Property | None:
    widths = family.layers.widths
    if family.skip or not widths:
        return None
    return "bounded on one side" if widths[-1] is ONE else "bounded"


def _far_position(claim: Universal, bound: Term) -> Term:
    """Where a target that grows like a line has left a bound behind, by more than the error."""
    task = denied(claim.body, Possible).task
    target = on_diagonal(one_function(task), claim, X)
    numbers = [t.data for t in subterms(target) if t.op == "num" and t.data]
    numbers += [c for t in subterms(target) if t.op == "sum" for c in t.data if c]
    scale = max((max(abs(c), 1 / abs(c)) for c in numbers), default=fmpq(1))
    return scale**2 * (call("abs", bound) + task.least_tolerance + 2)


def at_fixed_sizes(goal: Possible, budget: Budget) -> Answer | None:
    """`by_boundedness`, for an ordinary claim."""
    proof = by_boundedness(Problem(as_universal(Not(goal))), budget)
    return Answer(False, proof) if proof else None
