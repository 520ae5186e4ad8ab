"""Networks on finitely many points."""

from collections.abc import Iterable

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.claims.options import TASK
from uaproof.kernel.claims.propositions import Matches
from uaproof.kernel.core.normal import Knowledge, normal
from uaproof.kernel.core.steps import Goal, Step, Subgoals, require, stance
from uaproof.kernel.core.terms import FALSE, TRUE, Term, compare, negation, subterms, var

_FEW_ENTRIES = 1000
"""A table this small is evaluated exactly in less time than numpy takes to load."""
_BATCH = 1024
"""Rows that are bounded at once, to limit the memory."""
_MOST_PRODUCTS = 100
"""The memory for bounds grows as the square of their number, so more are evaluated exactly."""


class Rows(Step):
    """Evaluate: every point of a finite task is right, or the one at `row` is wrong.

    The condition for one point is defined everywhere, so its normal form is its truth.
    """

    covers = TASK

    row: int | None = None

    def reduce(self, goal: Goal) -> Subgoals:
        asserted, matches = stance(goal, Matches)
        count = matches.task.size
        require(count is not None and matches.task.is_pointwise, "the task is not about rows")
        if asserted:
            for index in doubtful(matches):
                require(verdict_at(matches, index) is TRUE, "a row is not right", index)
        else:
            index = -1 if self.row is None else self.row
            require(0 <= index < (count or 0), "no such row", self.row)
            require(verdict_at(matches, index) is FALSE, "the row is not wrong", index)
        return ()


def doubtful(matches: Matches) -> Iterable[int]:
    """The rows of a finite task, but for any that floating-point bounds show to be right."""
    task, rows = matches.task, range(matches.task.size or 0)
    if len(rows) * (len(task.inputs) + 1) <= _FEW_ENTRIES or task.classes or task.table is None:
        return rows
    import numpy as np

    from uaproof.kernel.networks.bounds.circuits import Circuit
    from uaproof.kernel.networks.bounds.propagation import margins_at

    names = [f"target@{k}" for k in range(task.outputs)]
    wanted = [compare(2 * var(name), ">", 1) if task.classifies else var(name) for name in names]
    try:
        points = np.hstack([task.table.points.floats, task.table.targets.floats])
        wrong = normal(negation(task.right(matches.outputs, wanted)))
        if sum(t.op == "mul" for t in subterms(wrong)) > _MOST_PRODUCTS:
            return rows
        circuit = Circuit([*task.inputs, *names], [wrong])
        right = [margins_at(circuit, points[i : i + _BATCH]) < 0 for i in rows[::_BATCH]]
    except (Rejected, TooLarge, OverflowError):
        return rows
    return map(int, np.flatnonzero(~np.concatenate(right)))


def verdict_at(matches: Matches, index: int) -> Term:
    """TRUE if this row is right, FALSE if it is wrong, and anything else if that is not plain."""
    knowledge = Knowledge()
    knowledge.solved, wanted = matches.task.row(index)
    return knowledge.normal(matches.task.right(matches.outputs, wanted))
