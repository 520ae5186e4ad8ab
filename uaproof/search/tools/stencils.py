"""Weights on probes, as candidates for the `Annihilate` rule."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from uaproof.kernel.claims.propositions import Not, Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import ZERO, Like, term
from uaproof.kernel.networks.probes import Probe
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.search.budget import Budget
from uaproof.search.completion import OPEN, completed
from uaproof.search.tools.flats import Chart

Weighted = Sequence[tuple[Like, Sequence[Like]]]
"""Weights, each on a point."""


def annihilator(
    probes: Iterable[Probe], weights: Iterable[Like], output: int, task: Task
) -> Annihilate:
    """The step with these weights on one output, and none on the others. Its proof is open."""
    outputs = range(task.outputs)
    rows = (tuple(term(weight) if k == output else ZERO for k in outputs) for weight in weights)
    return Annihilate(tuple(probes), tuple(rows), OPEN)


@dataclass(frozen=True)
class Stencil:
    """Weights on points of a chart, for one output: a candidate for `Annihilate`."""

    chart: Chart
    output: int
    parts: Weighted

    def draft(self, goal: Possible) -> Annihilate:
        probes = tuple(self.chart.probe(point) for _, point in self.parts)
        return annihilator(probes, [weight for weight, _ in self.parts], self.output, goal.task)


def first_step(stencils: Iterable[Stencil], goal: Possible, budget: Budget) -> Annihilate | None:
    """The first proof that one of the first few stencils gives."""
    step = completed(Not(goal), (s.draft(goal) for s in islice(stencils, 12)), budget)
    return None if step is None else expect(step, Annihilate)
