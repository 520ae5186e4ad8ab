"""From a claim about all sizes to formulas of the logic, and to its instances.

No tactic can stand in for these rules, since no other rule sees inside a `Universal`.
"""

from uaproof.errors import Rejected
from uaproof.kernel.claims.instances import MOST_TERMS, Choice, skolemised
from uaproof.kernel.claims.options import FAMILY, TASK
from uaproof.kernel.claims.propositions import (
    All,
    Count,
    Exists,
    Holds,
    HoldsForAll,
    Parameters,
    Proposition,
    opposite_of,
    premises,
    setting,
    terms_in,
)
from uaproof.kernel.claims.rules.definitions import parameters
from uaproof.kernel.claims.universal import SYMBOLIC_OPTIONS, Universal, as_universal, pointwise
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import Goal, Step, Subgoals, denied, expect, never, require
from uaproof.kernel.core.terms import (
    LOGICAL,
    Term,
    all_of,
    call,
    conjuncts,
    negation,
    num,
    substitute,
    var,
)

SIZED = (*FAMILY, *TASK, *SYMBOLIC_OPTIONS, "depth")
"""The options that a choice of sizes writes out or hands on."""


class Pointwise(Step):
    """The body is a formula, which no choice that meets the hypotheses makes false or undefined.

    A network that is right at every point matches. A count of parameters is its polynomial.
    """

    covers = (*FAMILY, *TASK)

    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        claim = expect(goal, Universal)
        if (said := as_formula(claim.body)) is None:
            raise Rejected("the claim is not a formula")
        return [(claim.always(said.formula, said.domain), self.proof)]


def as_formula(body: Proposition) -> Holds | None:
    """A formula that is enough for the body of a `Universal`."""
    if isinstance(body, Count) and isinstance(body.subject, Parameters):
        value = parameters(body.subject)
        return Holds((), all_of(body.allowing(value, value)))
    return pointwise(body)


class Specialise(Step):
    """A claim is false if its body is false at one choice that meets its hypotheses.

    `meets` proves the hypotheses there, and the premises of the instance. In a `Holds`, parameters
    and inputs are alike: any of them may have a value, and `proof` finds the rest.
    """

    covers = SIZED

    values: dict[str, Term]
    meets: Step
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        goals = specialised(as_universal(denied(goal, Proposition)), self.values)
        return zip(goals, (self.meets, self.proof), strict=True)


def specialised(claim: Universal, values: dict[str, Term]) -> tuple[All, Proposition]:
    """What must be true at these values, and what then refutes the claim."""
    choice, body = Choice(claim, values), claim.body
    conditions = [surely(choice.term(c)) for c in claim.hypotheses]
    if isinstance(body, Holds):
        conditions += [
            surely(choice.term(body.domain)),
            negation(surely(choice.term(body.formula))),
        ]
        parts = conjuncts(all_of(conditions))
        closed = [c for c in parts if not c.free and c.op == "forall"]
        inputs = map(var, choice.names((*claim.parameters, *body.inputs)))
        rest = skolemised(all_of(c for c in parts if c not in closed), *inputs)
        return _true(closed), Exists(tuple(conjuncts(rest)))
    chosen = {*(size.name for size in claim.sizes), *claim.functions}
    require(values.keys() == chosen.union(choice.names(claim.parameters)), "not one choice")
    require(not any(c.free for c in conditions), "a hypothesis mentions an input")
    instance = _instance(body, choice)
    posed = (premise for premise, _ in premises(instance))
    return All((*_true(conjuncts(all_of(conditions))).parts, *posed)), opposite_of(instance)


def _true(conditions: list[Term]) -> All:
    return All(tuple(never(skolemised(negation(surely(c)))) for c in conditions))


def _instance(body: Proposition, choice: Choice) -> Proposition:
    """The body as an ordinary proposition. Its activations and inputs keep their variables."""
    require("x" not in choice.values, "x is the variable of an activation")
    require(choice.values.keys().isdisjoint(choice.names(setting(body)[0])), "an input is fixed")
    instance = choice.part(body)
    is_plain = not any(t.op in LOGICAL for t in terms_in(instance))
    require(
        is_plain or isinstance(instance, Holds | HoldsForAll), "the instance cannot be written out"
    )
    return instance


class WriteOut(Step):
    """A claim with finitely many choices, all of them of sizes, is true if each instance is.

    `proof` also shows the premises of each instance, which the rules for it may assume.
    """

    covers = SIZED

    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        return [(written_out(expect(goal, Universal)), self.proof)]


def written_out(claim: Universal) -> All:
    require(not claim.functions, "there are infinitely many functions")
    parts: list[Proposition] = []
    for values in all_sizes(claim):
        choice = Choice(claim, values)
        if isinstance(body := claim.body, Holds):
            domain = all_of(choice.term(c) for c in (*claim.given, body.domain))
            inputs = choice.names((*claim.parameters, *body.inputs))
            parts.append(Holds(inputs, choice.term(body.formula), domain))
        else:
            require(not claim.parameters and not claim.given, "there are parameters")
            instance = _instance(body, choice)
            parts += [*(premise for premise, _ in premises(instance)), instance]
    return All(tuple(parts))


def all_sizes(claim: Universal) -> list[dict[str, Term]]:
    """Every combination of sizes, if their ranges are closed."""
    found: list[dict[str, Term]] = [{}]
    for size in claim.sizes:
        ends = -call("floor", -size.low), call("floor", expect(size.high, Term))
        following: list[dict[str, Term]] = []
        for values in found:
            first, last = (normal(substitute(end, values)) for end in ends)
            require(first.op == last.op == "num", "the end of a range is no number")
            require(len(following) + last.data - first.data < MOST_TERMS, "too many sizes")
            following += [
                values | {size.name: num(k)} for k in range(int(first.data), int(last.data) + 1)
            ]
        found = following
    return found
