"""Propositions that are defined by others, in the words of the claim reference."""

from dataclasses import replace

from uaproof.errors import Rejected
from uaproof.kernel.claims.options import FAMILY, TASK
from uaproof.kernel.claims.propositions import (
    Count,
    Holds,
    HoldsForAll,
    LeastWidth,
    Matches,
    Parameters,
)
from uaproof.kernel.claims.rules.counts import allows
from uaproof.kernel.claims.rules.witness import about
from uaproof.kernel.claims.tasks import Table
from uaproof.kernel.core.goals import All, Not, Proposition, opposite_of
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import (
    Goal,
    Step,
    Subgoals,
    never,
    require,
    stance,
)
from uaproof.kernel.core.terms import (
    FALSE,
    TRUE,
    ZERO,
    Term,
    all_of,
    negation,
    num,
)
from uaproof.kernel.networks.unrolling import unroll


class Definition(Step):
    """A proposition and its `definition` are both true or both false."""

    covers = (*FAMILY, *TASK)

    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        asserted, proposition = stance(goal, Proposition)
        same = definition(proposition)
        if same is None:
            raise Rejected(f"{type(proposition).__name__} has no definition here")
        return [(same if asserted else opposite_of(same), self.proof)]


def definition(p: Proposition) -> Proposition | None:
    """An equivalent proposition."""
    if isinstance(p, Holds):
        return Not(p.failure())
    if isinstance(p, Matches) and p.task.is_pointwise and not isinstance(p.task.target, Table):
        return never(p.task.domain, negation(p.task.right(p.outputs)))
    if isinstance(p, Matches) and p.task.within == "any" and not p.task.classifies:
        return replace(p, task=p.task.tightest)  # No other error is below every bound.
    if isinstance(p, HoldsForAll):
        return with_unknown_weights(p)
    if isinstance(p, Count) and isinstance(p.subject, Parameters):
        return {TRUE: All(()), FALSE: Not(All(()))}.get(allows(p, parameters(p.subject)))
    if isinstance(p, Count) and isinstance(p.subject, LeastWidth):
        fewer = -1 if p.low is None else -_floor(-p.low) - 1
        enough = None if p.high is None else _floor(p.high)
        return All((Not(_too_few(p.subject, enough)), _too_few(p.subject, fewer)))
    return None


def _too_few(subject: LeastWidth, width: int | None) -> All:
    """That no width up to this one matches, where None is any width.

    From 1 on, a network of one width is one of every larger width. A lone output unit, which is
    width 0, is not: it sees the inputs.
    """
    widths = dict.fromkeys([width, 0]) if width is None or width >= 0 else ()
    return All(tuple(Not(subject.possible(w)) for w in widths))


def _floor(bound: Term) -> int:
    require(bound.op == "num", "a bound on the width is no rational number", bound)
    return int(bound.data.floor())


def with_unknown_weights(claim: HoldsForAll) -> Holds:
    """The values of the weights give just the family's networks (see `unrolling.Unrolled`)."""
    net = unroll(claim.family, claim.inputs, claim.outputs)
    statement = about(claim, net.at)
    domain = all_of([*net.conditions, statement.domain])
    return Holds((*statement.inputs, *net.unknowns), statement.formula, domain)


def parameters(subject: Parameters) -> Term:
    """The weights and biases, layer by layer: a polynomial in the sizes, for each depth from 1.

    Fixed hidden units have none that are free, and a skip connection adds nothing where there is no
    hidden layer.
    """
    family, before, found = subject.family, subject.inputs, ZERO
    bias = int(family.bias)
    for width, depth in subject.blocks:
        found += width * (before + bias) + (depth - 1) * width * (width + bias)
        before = width
    if family.hidden is not None:
        before, found = num(len(family.hidden)), ZERO
    if family.skip and (subject.blocks or family.hidden is not None):
        before += subject.inputs
    return normal(found + subject.outputs * (before + int(family.has_output_bias)))
