"""Claims about whole families, at any size and any depth."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.instances import Choice
from uaproof.kernel.claims.propositions import (
    Contains,
    Dense,
    HoldsForAll,
    Not,
    Possible,
    Proposition,
)
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.claims.universal import as_universal, least_values, least_whole
from uaproof.kernel.core.steps import Step, denied, expect, stance
from uaproof.kernel.core.terms import (
    BINDERS,
    ONE,
    ZERO,
    X,
    call,
    num,
    substitute,
    subterms,
    total,
    var,
)
from uaproof.kernel.networks.rules.additivity import Additivity
from uaproof.kernel.networks.rules.general.containment import (
    FreeUnits,
    OnALine,
    OneDepth,
    Subfamily,
)
from uaproof.kernel.networks.rules.general.laws import Property, Regularity
from uaproof.kernel.networks.rules.restriction import FewerInputs
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN
from uaproof.search.obstruct import bounded_component
from uaproof.search.plan import accepts, proof_of
from uaproof.search.sizes import Problem
from uaproof.search.sizes.choices import small_sizes
from uaproof.search.sizes.obligations import first_proved, prove_part

_DEPTHS = (1, 2, 3, 4)
"""The depths at which a network is sought, where any will do."""
_LOOSE_CONSTANT = 8
"""Above the bound and the Lipschitz constant of each usual activation, such as 6 for relu6."""
_RELU = call("relu", X)


def every_network(problem: Problem, budget: Budget) -> Step | None:
    claim = problem.claim
    with suppress(Rejected):
        proofs = [prove_part(goal, problem, budget) for goal in Additivity.obligations(claim)]
        if all(proofs):
            return Additivity(*filter(None, proofs))
    rules = _regularities(expect(claim.body, HoldsForAll), claim.parameters)
    with budget.aside():
        return first_proved(problem, rules, budget)


def _regularities(claim: HoldsForAll, parameters: tuple[str, ...]) -> Iterator[Regularity]:
    """The properties that the form of the statement suggests, in the arguments that move."""
    formula = claim.statement.formula
    calls = [t for t in subterms(formula) if t.op == "member"]
    inputs = range(len(claim.inputs))
    moving = tuple(k for k in inputs if len({t.args[k] for t in calls if t.args[k:]}) > 1)
    choices = [moving] if moving else [*((k,) for k in inputs), tuple(inputs)]
    properties: tuple[Property, ...] = ("continuous", "differentiable")
    if formula.ops.isdisjoint(BINDERS):
        properties = ("bounded", "bounded on one side", "Lipschitz", "continuous")
    sizes = [call("abs", var(name)) for name in parameters]
    constant = total([num(_LOOSE_CONSTANT), *sizes])
    for inherited, positions in product(properties, dict.fromkeys(choices)):
        yield Regularity(OPEN, positions, inherited, constant)


def containment(problem: Problem, budget: Budget) -> Step | None:
    from uaproof.search.families.contains import simulation

    claim = problem.claim
    step = simulation(claim, lambda goal: prove_part(goal, problem, budget), budget)
    other = expect(claim.body, Contains).other
    if not step and other.hidden:
        return first_proved(problem, [FreeUnits(OPEN)], budget)
    is_shallow = len(other.layers.widths) == 1 and other.layers.depth is ONE
    if step or (is_shallow and other == Family(_RELU, other.widths, stack=other.stack)):
        return step
    return first_proved(problem, (OnALine(OPEN, counted) for counted in (False, True)), budget)


def by_another_family(problem: Problem, budget: Budget) -> Step | None:
    """A family of fixed sizes that is inside this one and matches, or holds it and does not."""
    asserted, possible = stance(problem.claim.body, Possible)
    s, stack = possible.family.activation, possible.family.stack
    if stack is None:
        return None
    if asserted:
        least = least_values(problem.claim.sizes)
        depth = (stack.depth and least_whole(stack.depth, least)) or 1
        others = [(s, tuple(least_whole(w, least) if w else None for w in stack.widths) * depth)]
    else:
        others = [(X, ())] + [(_RELU, (None,))] * (len(possible.task.inputs) == 1)
        if stack.depth and stack.depth.op == "num":
            others.append((s, (None,) * len(stack.widths) * int(stack.depth.data)))
    with budget.aside():
        return first_proved(problem, (Subfamily(OPEN, *other) for other in others), budget)


def by_invariant(problem: Problem, budget: Budget) -> Step | None:
    """An obstacle at depth 2 whose argument serves at every depth."""
    claim = problem.claim
    possible = denied(claim.body, Possible)
    stack = possible.family.stack
    if claim != as_universal(claim.body) or stack is None or stack.depth:
        return None
    with budget.aside():
        if possible.task.formulas and (answer := bounded_component.attempt(possible, budget)):
            return answer.proof
        wide = replace(possible.family, stack=None, widths=(None, None))
        proof = proof_of(Not(replace(possible, family=wide)), budget)
    return proof if proof and accepts(claim.body, proof) else None


def with_fewer_inputs(problem: Problem, budget: Budget) -> Step | None:
    """The obstacle of the first instance, found again within every later one."""
    claim = problem.claim
    inputs = denied(claim.body, Possible).task.inputs
    is_one_vector = [(name, len(shape)) for name, shape in claim.shapes] == [(inputs[0], 1)]
    if not is_one_vector or inputs[1:] or claim.parameters or claim.functions:
        return None
    with suppress(Rejected, StopIteration), budget.aside():
        sizes = next(small_sizes(claim.sizes))
        task = denied(Choice(claim, sizes).part(claim.body), Possible).task
        if len(task.formulas) == 1 and task.inputs:
            return first_proved(problem, _restrictions(task), budget)
    return None


def _restrictions(first: Task) -> Iterator[FewerInputs]:
    """The first instance's task, with later inputs at a plain value; and with its own last one."""
    (target,), count = first.formulas, len(first.inputs)
    for rest in map(fmpq, (0, 1, -1)):
        yield FewerInputs(OPEN, count, rest, first.domain, target)
    if count > 1:
        last = {first.inputs[-1]: ZERO}
        yield FewerInputs(
            OPEN, count - 1, fmpq(), *(substitute(t, last) for t in (first.domain, target))
        )


def at_one_depth(goal: Proposition, budget: Budget) -> Answer | None:
    """A network of some small depth that settles a claim about any depth."""
    for depth in _DEPTHS[:1] if isinstance(goal, Dense) else _DEPTHS:
        for truth, side in ((True, goal), (False, Not(goal))):
            with suppress(Rejected), budget.aside(), budget.sparing(0.5):
                if proof := proof_of(OneDepth(depth, OPEN).obligation(side), budget):
                    return Answer(truth, OneDepth(depth, proof))
    return None
