"""Lower bounds on width from sums that only hidden units add to. See docs/rules/degree.md."""

from itertools import combinations

from flint import fmpq

from uaproof.kernel.analysis.regularity import unless
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.options import FREE_UNITS, VALUES
from uaproof.kernel.claims.propositions import All
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.steps import Goal, Step, Subgoals, never, require
from uaproof.kernel.core.terms import (
    Term,
    all_of,
    any_of,
    apply,
    call,
    combination,
    compare,
    num,
    total,
    var,
)
from uaproof.kernel.networks.hypotheses import denied_possibility, max_norm_tolerance, target_at

MOST_RANK = 16
"""Rows of a matrix, whose minors grow as the fourth power of that."""
MOST_SHARES = 24
"""Mixes, which are compared in pairs."""


Mix = tuple[tuple[fmpq, Point, int], ...]
"""A sum of weight * (an output at a point)."""


class Rank(Step):
    """A square matrix of mixes, with more rows than the last hidden layer has units.

    The output biases and the skip connection give the zero matrix, and each unit gives one whose
    2 by 2 minors vanish, so a network's matrix is singular. A unit of a later layer may have any
    values at the points. But a network that matches has a strictly dominant diagonal.
    """

    covers = (*FREE_UNITS, *VALUES)

    matrix: tuple[tuple[Mix, ...], ...]
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = denied_possibility(goal)
        size, width, slack = len(self.matrix), family.widths[-1], max_norm_tolerance(task)
        require(width is not None and width < size <= MOST_RANK, "the layer is wide enough")
        require(all(len(row) == size for row in self.matrix), "the matrix is not square")
        facts, unit = [], []
        for i, row in enumerate(self.matrix):
            sizes = [call("abs", mixed(task, mix)) for mix in row]
            facts += [_is_hidden(family, task, mix) for mix in row]
            lead = 2 * sizes[i] - total(sizes)
            facts.append(compare(lead, ">", slack * total(map(_spread, row))))
            unit.append([total(c * _unit(family, p) * var(f"v{k}") for c, p, k in m) for m in row])
        pairs = list(combinations(range(size), 2))
        minors = any_of(
            compare(unit[i][k] * unit[j][m], "!=", unit[i][m] * unit[j][k])
            for i, j in pairs
            for k, m in pairs
        )
        return [(All((never(unless(*facts)), never(minors))), self.proof)]


class UnitPigeonhole(Step):
    """More mixes of one output than there are units, each positive for a network that matches.

    Only the hidden units add to a mix, so each mix has a unit that adds something positive. But no
    unit has the same sign in two of them.
    """

    covers = (*FREE_UNITS, *VALUES)

    mixes: tuple[Mix, ...]
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = denied_possibility(goal)
        (width,), slack = family.widths, max_norm_tolerance(task)
        require(width is not None and width < len(self.mixes) <= MOST_SHARES, "enough units")
        require(len({k for mix in self.mixes for _, _, k in mix}) == 1, "not one output")
        facts = [_is_hidden(family, task, mix) for mix in self.mixes]
        facts += [compare(mixed(task, mix), ">", slack * _spread(mix)) for mix in self.mixes]
        units = [total(c * _unit(family, p) for c, p, _ in mix) for mix in self.mixes]
        apart = [
            never(compare(a, side, 0), compare(b, side, 0))
            for a, b in combinations(units, 2)
            for side in "<>"
        ]
        return [(All((never(unless(*facts)), *apart)), self.proof)]


def mixed(task: Task, mix: Mix) -> Term:
    """The target's value of a mix."""
    return combination((target_at(task, [num(v) for v in p], k)[1], c) for c, p, k in mix)


def _spread(mix: Mix) -> Term:
    """How far errors of at most 1 can move a mix."""
    return num(sum((abs(c) for c, _, _ in mix), fmpq()))


def _is_hidden(family: Family, task: Task, mix: Mix) -> Term:
    """That the task has the points, and the output biases and skip connection add nothing."""
    inside = [target_at(task, [num(v) for v in p], k)[0] for _, p, k in mix]
    direct = total(
        c * _affine(f"c{k}", p, weights=family.skip, bias=family.has_output_bias) for c, p, k in mix
    )
    return all_of([*inside, compare(direct, "==", 0)])


def _affine(stem: str, point: Point, *, weights: bool, bias: bool) -> Term:
    parts = [(var(f"{stem}_{i}"), v) for i, v in enumerate(point) if weights]
    return combination([*parts, (var(stem), int(bias))])


def _unit(family: Family, point: Point) -> Term:
    if len(family.widths) > 1:
        return var(f"u{','.join(map(str, point))}")
    return apply(family.activation, _affine("b", point, weights=True, bias=family.bias))
