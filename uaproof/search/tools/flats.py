"""A task on the flats that hold its domain, in the inputs that are free there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb

from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import Knowledge, normal
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    NIL,
    Like,
    Term,
    all_of,
    substitute,
    subterms,
    term,
    var,
)
from uaproof.kernel.geometry.rules.edges import factored, flat
from uaproof.kernel.networks.probes import is_piecewise_linear
from uaproof.search.budget import Budget

_MOST_CORNERS = 200_000


@dataclass(frozen=True)
class Chart:
    """A task on a flat, in the inputs that are free there."""

    task: Task
    inputs: tuple[str, ...]
    knowledge: Knowledge

    @staticmethod
    def of(task: Task, state: State | None = None) -> "Chart":
        """The flat that holds the domain, or the part of it that a state describes."""
        knowledge = flat(task)[1]
        solved = knowledge.solved if state is None else state.solved
        knowledge.solved = {n: v for n, v in solved.items() if affine_parts(v, task.inputs)}
        inputs = tuple(name for name in task.inputs if name not in knowledge.solved)
        return Chart(task, inputs, knowledge)

    @cached_property
    def domain(self) -> Term:
        return factored(self.knowledge.normal(surely(self.task.domain)))

    @property
    def polyhedral(self) -> Term:
        """The domain without its curved conditions, which is no smaller."""
        parts = self.domain.args if self.domain.op == "and" else (self.domain,)
        return all_of(filter(is_piecewise_linear, parts))

    def target(self, output: int) -> Term:
        return factored(self.knowledge.normal(self.task.formulas[output]))

    def is_small(self, target: Term) -> bool:
        """Whether there are few enough tests, for these inputs, to list cells in a moment."""
        tests = {t.args[0] for t in subterms(self.domain, target) if t.op in ("cmp", "relu")}
        size = min(len(self.inputs), len(target.free | self.domain.free), len(tests))
        return comb(len(tests), min(size, len(tests) // 2)) <= _MOST_CORNERS

    def probe(self, point: Sequence[Like]) -> tuple[Term, ...]:
        """All the inputs at a point of the flat."""
        values = dict(zip(self.inputs, map(term, point), strict=True))
        everything = (self.knowledge.normal(var(name)) for name in self.task.inputs)
        return tuple(normal(substitute(t, values)) for t in everything)


def flats(task: Task, budget: Budget) -> Iterator[Chart]:
    """The flat that holds the domain, and then a few smaller ones that hold parts of it."""
    from uaproof.search.matches.edges.approach import parts_of  # it uses us

    whole = Chart.of(task)
    yield whole
    seen = [whole.knowledge.solved]
    is_thin = any(t.op == "cmp" and t.data == NIL for t in subterms(whole.domain))
    for part in parts_of(factored(normal(surely(task.domain))), budget) if is_thin else ():
        chart = Chart.of(task, part.state)
        if chart.inputs and chart.knowledge.solved not in seen and len(seen) < 16:
            seen.append(chart.knowledge.solved)
            yield chart
