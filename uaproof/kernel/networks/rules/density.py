"""When networks come as close as one likes. The long proofs are in docs/rules/density.md."""

from collections.abc import Iterator, Sequence

from flint import fmpq, fmpq_mat

from uaproof.errors import Rejected
from uaproof.kernel.analysis.regularity import elementary, faults, poles, unless
from uaproof.kernel.cited import CITED
from uaproof.kernel.claims.finite import finite_points
from uaproof.kernel.claims.options import TASK
from uaproof.kernel.claims.propositions import All, Dense, Not, Possible
from uaproof.kernel.claims.tasks import Family, Table, Task
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.steps import (
    Goal,
    Step,
    Subgoals,
    condition,
    expect,
    never,
    number,
    require,
)
from uaproof.kernel.core.terms import (
    NIL,
    TRUE,
    ZERO,
    Term,
    compare,
    num,
    var,
)
from uaproof.kernel.networks.activations import NoPolynomial
from uaproof.kernel.networks.hypotheses import bounded, require_free, require_slack


def compact(hull: Term, inputs: Sequence[str], radius: fmpq) -> Iterator[Not]:
    """Goals that make a set compact: it is bounded, and cut out by continuous weak inequalities."""
    stack = [hull]
    while stack:
        t = stack.pop()
        if t.op == "cmp":
            require(t.data & NIL, "a strict inequality", t)
            yield never(faults(t.args[0] - t.args[1], ()))
        else:
            require(t.op in ("and", "or"), "not a closed set", t)
            stack += t.args
    yield bounded(hull, [var(name) for name in inputs], radius)


class Leshno(Step):
    """A locally bounded activation that is no polynomial almost everywhere is universal.

    The discontinuities of an `elementary` formula have a countable closure, which is the
    theorem's other hypothesis. For `Dense`, the domain is the compact set `hull`. A family needs
    biases and weights of both signs, and must be wide (see `is_wide`). It then matches
    - a finite task that gives no point two targets, as a dense subspace of R^n is all of it;
    - to any positive tolerance, a function that `extension` continues on a compact `hull`;
    - with no hull, to any positive mean, rms or area, a bounded target on a bounded domain.
    """

    covers = ("skip", "output_bias", *TASK)

    cites = (CITED["Leshno"].reference,)

    reason: NoPolynomial
    radius: fmpq
    hull: Term | None
    extension: tuple[Term, ...]
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        if isinstance(goal, Dense):
            s, hull = goal.activation, expect(self.hull, Term)
            rest = [*self._covers(goal.domain, goal.inputs), never(hull, unless(goal.domain))]
        else:
            family, task = expect(goal, Possible).family, expect(goal, Possible).task
            require_free(family)
            require(is_wide(family, task), "the width is limited")
            s, rest = family.activation, list(self._reaches(task))
        return [(All((never(poles(s)), *self.reason.obligations(s), *rest)), self.proof)]

    def _covers(self, domain: Term, inputs: Sequence[str]) -> Iterator[Not]:
        hull = condition(expect(self.hull, Term))
        require(hull.free <= set(inputs), "the hull has other variables")
        yield from compact(hull, inputs, self.radius)
        yield never(domain, unless(hull))

    def _reaches(self, task: Task) -> Iterator[Not]:
        require(task.formulas or task.within is ZERO or not task.classifies, "an area on a table")
        if task.formulas:
            yield never(*task.undefined())
        if task.size is not None and (task.within is ZERO or not task.classifies):
            require(is_true(task.least_tolerance, ">=", ZERO), "no tolerance")
            if isinstance(task.target, Table):
                rows = set(zip(task.target.points.rows, task.target.targets.rows, strict=True))
                require(len(dict(rows)) == len(rows), "two rows contradict each other")
            return
        require_slack(task)
        if self.hull is None:
            require(task.classifies or task.norm != "max", "the error is not an average")
            require(not task.classifies or task.outputs == 1, "several regions")
            sizes = [] if task.classifies else [elementary(f) for f in task.formulas]
            yield bounded(task.domain, [*map(var, task.inputs), *sizes], self.radius)
            return
        require(not task.classifies, "a region is not continuous")
        yield from self._covers(task.domain, task.inputs)
        for f, g in zip(task.formulas, self.extension, strict=True):
            require(number(g).free <= set(task.inputs), "the extension has other variables")
            yield never(self.hull, faults(g, task.inputs))
            yield never(task.domain, compare(f, "!=", g))


def is_wide(family: Family, task: Task) -> bool:
    """Any width in each layer; or one layer with room for a basis of functions on the points."""
    first, *others = family.widths
    if first is None or others or task.size is None:
        return all(width is None for width in family.widths)
    return first + family.output_bias >= task.size


class FullRank(Step):
    """On n points, a constant and n - 1 units whose values are independent give every function.

    Each unit is its weights, then its bias.
    """

    units: tuple[tuple[fmpq, ...], ...]

    def reduce(self, goal: Goal) -> Subgoals:
        dense = expect(goal, Dense)
        points = finite_points(dense.domain, dense.inputs) or ()
        require(len(points) == len(self.units) + 1, "one unit is needed for each further point")
        rows = [[fmpq(1), *(unit_at(dense.activation, u, p) for u in self.units)] for p in points]
        require(fmpq_mat(rows).rank() == len(points), "the units are dependent")
        return ()


def unit_at(activation: Term, unit: Sequence[fmpq], point: Sequence[fmpq]) -> fmpq:
    """The value of a unit, which must be rational."""
    at = {"x": num(sum((w * p for w, p in zip(unit[:-1], point, strict=True)), unit[-1]))}
    value = normal(activation, at)
    if value.op != "num" or normal(defined(activation), at) is not TRUE:
        raise Rejected(f"a unit has no rational value at {at['x']!r}")
    found: fmpq = value.data
    return found
