"""The side conditions on a family or a task that several rules share."""

from collections.abc import Sequence

from flint import fmpq

from uaproof.kernel.analysis.regularity import unless
from uaproof.kernel.claims.propositions import Not, Possible
from uaproof.kernel.claims.tasks import Family, Table, Task
from uaproof.kernel.core.normal import is_true
from uaproof.kernel.core.steps import Goal, denied, expect, never, number, require
from uaproof.kernel.core.terms import TRUE, ZERO, Term, call, compare, num, substitute
from uaproof.kernel.networks.activations import breaks, is_flat


def denied_possibility(goal: Goal) -> tuple[Family, Task]:
    """The two halves of an impossibility, for a family whose hidden units are not fixed."""
    possible = denied(goal, Possible)
    require(possible.family.layers.widths and possible.family.hidden is None, "no free layer")
    return possible.family, possible.task


def max_norm_tolerance(task: Task) -> Term:
    """A task about the largest error fails if every network errs by some one amount above this."""
    require(not task.classifies and task.norm == "max", "not about the largest error")
    require(all(t.free <= set(task.inputs) for t in (task.domain, *task.formulas)), "not an input")
    return task.least_tolerance


def target_at(task: Task, point: Sequence[Term], output: int) -> tuple[Term, Term]:
    """The condition that the task is about this point, and one of its targets there."""
    require(0 <= output < task.outputs, "no such output", output)
    if isinstance(task.target, Table):
        require(all(t.op == "num" for t in point), "not a row")
        row = task.target.points.rows.index(tuple(t.data for t in point))
        return TRUE, num(task.target.targets.row(row)[output])
    named = dict(zip(task.inputs, map(number, point), strict=True))
    return substitute(task.domain, named), substitute(task.target[output], named)


def bounded(domain: Term, terms: Sequence[Term], radius: fmpq) -> Not:
    """The goal that each term is defined, and at most `radius` in size, on the domain."""
    return never(domain, unless(*(compare(call("abs", t), "<=", radius) for t in terms)))


def require_free(family: Family) -> None:
    free = family.has_free_layers and family.bias and not family.nonnegative
    require(free, "the hidden units are not free")


def require_slack(task: Task) -> None:
    require(task.within == "any" or is_true(task.tolerance, ">", ZERO), "no positive tolerance")


def hyperplanes(family: Family) -> int:
    """How many hyperplanes are enough to leave the network affine in each cell between them."""
    found = breaks(family.activation)
    require(found is not None and family.widths and family.widths[0], "no fixed set of hyperplanes")
    require(len(family.widths) == 1 or is_flat(family.activation), "deeper layers bend too")
    each = sum(1 if b.value in b.limits else 2 for b in found or ())
    return each * (family.widths[0] or 0)


def side_of_level(task: Task, target: Term, level: fmpq | None) -> int:
    """1 or -1 if every output that is right for the target is above or below the level; else 0."""
    gap = target - expect(level, fmpq)
    return is_true(gap, ">", task.tolerance) - is_true(-gap, ">", task.tolerance)
