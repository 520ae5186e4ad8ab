"""A network on part of its space is a network in fewer inputs."""

from collections.abc import Iterator
from dataclasses import replace

from flint import fmpq

from uaproof.kernel.claims.finite import Point, is_finite
from uaproof.kernel.claims.instances import entry_name
from uaproof.kernel.claims.options import FREE_UNITS, VALUES
from uaproof.kernel.claims.propositions import Not, Possible, Proposition, premises
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.claims.universal import Universal, is_vector
from uaproof.kernel.core import limits
from uaproof.kernel.core.logic import function
from uaproof.kernel.core.steps import Goal, Step, Subgoals, condition, denied, number, require
from uaproof.kernel.core.terms import (
    ZERO,
    Term,
    X,
    all_of,
    compare,
    fresh,
    if_,
    make,
    negation,
    num,
    substitute,
    total,
    var,
)
from uaproof.kernel.networks.hypotheses import denied_possibility, max_norm_tolerance, target_at
from uaproof.kernel.networks.rules.general import GeneralRule, outer_names, stands_alone
from uaproof.kernel.networks.rules.general.density import grid_size


class Restrict(Step):
    """On the line origin + x*direction, a network is one in x, with biases and the same widths."""

    covers = (*FREE_UNITS, *VALUES)

    origin: Point
    direction: Point
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = denied_possibility(goal)
        max_norm_tolerance(task)
        require(task.formulas, "the target is a table")
        line = [a + b * X for a, b in zip(self.origin, self.direction, strict=True)]
        along = [target_at(task, line, k) for k in range(task.outputs)]
        task = replace(task, inputs=("x",), domain=along[0][0], target=tuple(f for _, f in along))
        wider = Family(family.activation, family.widths, skip=family.skip)
        return [(Not(Possible(wider, task)), self.proof)]


class FewerInputs(GeneralRule):
    """With all but its first few inputs fixed at `rest`, a network is one in those, with biases.

    So if none matches `target` on `domain`, and there the claim's task is that one, none matches.
    Classes must count at every point, as they do on a grid.
    """

    covers = (*FREE_UNITS, "stack", "depth", "within")

    kept: int
    rest: fmpq
    domain: Term
    target: Term

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        possible = denied(claim.body, Possible)
        task, family = possible.task, replace(possible.family, bias=True, output_bias=True)
        (name,), (wanted,) = task.inputs, task.formulas
        (length,) = dict(claim.shapes)[name]
        require(1 <= self.kept <= limits.DEPTH and not is_vector(wanted), "no such restriction")
        names = tuple(entry_name(name, [k]) for k in range(1, self.kept + 1))
        require(outer_names(claim).isdisjoint(names), "an entry has the name of something else")
        require((condition(self.domain).free | self.target.free) <= {*names}, "other variables")
        if task.classifies:
            are_finite = grid_size(claim) and is_finite(self.domain, names)
            require(are_finite and task.within is ZERO, "not every point counts")
        index = var(fresh("i", *map(var, names)))
        entries = (
            if_(compare(index, "==", k), var(n) - self.rest, 0) for k, n in enumerate(names, 1)
        )
        point = {name: function((index.data,), total([num(self.rest), *entries]))}
        there = substitute(wanted, point)
        if task.classifies:
            agree = negation(make("xor", (there, condition(self.target))))
        else:
            agree = compare(there, "==", number(self.target))
        yield compare(length, ">=", self.kept)
        yield claim.always(all_of([substitute(task.domain, point), agree]), self.domain)
        restricted = replace(task, inputs=names, target=(self.target,), domain=self.domain)
        smaller = Not(Possible(family, restricted))
        require(stands_alone(smaller, claim), "the family has sizes")
        yield from [*(premise for premise, _ in premises(smaller)), smaller]
