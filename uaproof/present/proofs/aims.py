"""What a refutation shows when it is told forwards.

The kernel refutes some conditions together with the negation of a goal. An explanation keeps the
two apart, so that it can argue from what is known to the goal.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.ranges import flipped
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    ANY,
    NEG,
    NIL,
    POS,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    make,
    negation,
)


@dataclass(frozen=True)
class Aim:
    """The goal follows from the facts. None of them comes from its negation."""

    facts: tuple[Term, ...]
    goal: Term
    values: Mapping[Term, Term] = field(default_factory=dict)
    """The limits, derivatives and integrals that have been worked out."""
    shown: frozenset[Term] = frozenset()
    """The parts of the goal that have been argued already."""

    @staticmethod
    def of(conditions: Sequence[Term]) -> "Aim":
        """For conditions that have no solution: all but the last give the last one's opposite."""
        return Aim(tuple(conditions[:-1]), as_said(negation(conditions[-1])))

    @cached_property
    def known(self) -> State:
        state = State.of(self.facts)
        return state.knowing(self.values) if self.values else state

    def follows(self, condition: Term) -> bool:
        return self.known.normal(surely(condition)) is TRUE

    def knowing(self, *facts: Term) -> "Aim":
        return replace(self, facts=(*self.facts, *facts))

    def parts(self) -> list[Term]:
        """The conjuncts of the goal that have yet to be argued."""
        return [part for part in conjuncts(self.goal) if part not in self.shown]


def assuming(aim: Aim) -> tuple[Aim, list[Term]]:
    """The aim with an implication's premises as facts, and those premises."""
    premises = []
    while aim.goal.op == "or" and aim.goal.args[0].op == "not":
        first, *rest = aim.goal.args
        premises.append(first.args[0])
        aim = Aim((*aim.facts, first.args[0]), any_of(rest), aim.values)
    return aim, premises


def as_said(condition: Term) -> Term:
    """A condition without the part which says that it is defined."""
    is_guarded = condition.op == "and" and len(condition.args) == 2
    if is_guarded and condition.args[0] is defined(condition.args[1]):
        return condition.args[1]
    return condition


def denial(condition: Term) -> Term:
    """The negation, moved inwards."""
    if condition.op == "cmp":
        return make("cmp", condition.args, ANY & ~condition.data)
    if condition.op in ("and", "or"):
        return (any_of if condition.op == "and" else all_of)(map(denial, condition.args))
    return negation(condition)


def conjuncts(condition: Term) -> list[Term]:
    """The parts that must all hold. A bound on abs, max or min is one on each argument."""
    condition = as_said(condition)
    if condition.op == "not" and condition.args[0].op in ("cmp", "or"):
        return conjuncts(denial(condition.args[0]))
    if condition.op == "and":
        return list(dict.fromkeys(part for a in condition.args for part in conjuncts(a)))
    if condition.op == "cmp" and condition.data & ~NIL in (NEG, POS):
        low, high, signs = *rising(condition).args, rising(condition).data
        if low.op == "abs" and "abs" not in high.ops:
            return [
                make("cmp", pair, signs) for pair in ((low.args[0], high), (-high, low.args[0]))
            ]
        if low.op == "max":
            return conjuncts(all_of(make("cmp", (a, high), signs) for a in low.args))
        if high.op == "min":
            return conjuncts(all_of(make("cmp", (low, a), signs) for a in high.args))
    return [condition] * (condition is not TRUE)


def rising(test: Term) -> Term:
    """An inequality with its smaller side first."""
    is_falling = test.data & ~NIL == POS
    return make("cmp", test.args[::-1], flipped(test.data)) if is_falling else test


def margin(test: Term) -> tuple[Term, int]:
    """The larger side of a comparison less the smaller, and the signs that it should have."""
    if test.data & ~NIL in (NEG, POS):
        (low, high), signs = rising(test).args, POS | test.data & NIL
    else:
        (high, low), signs = test.args, test.data
    return (high if low is ZERO else -low if high is ZERO else high - low), signs
