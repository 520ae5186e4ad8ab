"""Ever steeper units tend to a kink or a step, so they come near what such units give."""

from dataclasses import replace

from flint import fmpq

from uaproof.kernel.analysis.regularity import between, poles
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.options import VALUES
from uaproof.kernel.claims.propositions import All, Matches, Possible
from uaproof.kernel.claims.rules.witness import member
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import Goal, Step, Subgoals, expect, never, require
from uaproof.kernel.core.terms import (
    ZERO,
    Term,
    X,
    any_of,
    apply,
    call,
    combination,
    compare,
    if_,
    var,
)
from uaproof.kernel.networks.activations import Asymptotes, approaching
from uaproof.kernel.networks.hypotheses import bounded, require_free, require_slack


class Rescaling(Step):
    """A network of the `limit` activation is exact, and networks of the family tend to it.

    g is the sum of c*s(a*x + b) over the `units` (c, a, b). It is locally bounded and has the two
    `asymptotes`. If one has a slope, g is within some C of the kink L with those slopes, so
    g(t*z)/t is within C/t of L(z) everywhere. L is Lipschitz, so the error of any depth tends to 0.

    If both are level, g is bounded, and g(t*z) tends to a step at each z. With one layer the error
    then tends to 0 on a finite task; on average over a bounded domain, by dominated convergence;
    and uniformly, if no unit's z is nearer to 0 than `gap` without being 0.

    No tactic does this, because no other rule proves `within = "any"` with weights that diverge.
    """

    covers = ("skip", "output_bias", "norm", *VALUES)

    units: tuple[tuple[fmpq, fmpq, fmpq], ...]
    asymptotes: Asymptotes
    network: Net
    gap: fmpq
    """For an average, 1/gap bounds the domain."""
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = expect(goal, Possible).family, expect(goal, Possible).task
        require_free(family)
        require_slack(task)
        require(not task.classifies and self.gap > 0, "not about values")
        net = member(self.limits(family), task.inputs, task.outputs, self.network)
        facts = [
            never(poles(family.activation)),
            *approaching(self.combined(family), self.asymptotes),
        ]
        if self.is_step:
            require(len(family.widths) == 1, "a later layer may be at its jump")
            inputs = list(map(var, task.inputs))
            if task.size is None and task.norm != "max":
                facts.append(bounded(task.domain, inputs, 1 / self.gap))
            elif task.size is None and net.layers[1:]:
                rows = zip(net.layers[0].weights.rows, net.layers[0].bias, strict=True)
                sums = (combination(zip(inputs, row, strict=True)) + b for row, b in rows)
                near = any_of(between(0, call("abs", z), self.gap) for z in sums)
                facts.append(never(task.domain, near))
        return [(All((*facts, Matches(net.terms(), replace(task, within=ZERO)))), self.proof)]

    @property
    def is_step(self) -> bool:
        return not any(slope for slope, _ in self.asymptotes)

    def combined(self, family: Family) -> Term:
        """g."""
        return combination((apply(family.activation, a * X + b), c) for c, a, b in self.units)

    def limits(self, family: Family) -> Family:
        """The networks of the kink or step, with as many units as the family has room for."""
        require(self.units, "no units")
        (left, low), (right, high) = self.asymptotes
        limit = left * X + (right - left) * call("relu", X)
        if self.is_step:
            rest = if_(compare(X, "<", 0), low, apply(self.combined(family), ZERO))
            limit = if_(compare(X, ">", 0), high, rest)
        widths = tuple(width and width // len(self.units) for width in family.widths)
        return replace(family, activation=normal(limit), widths=widths)
