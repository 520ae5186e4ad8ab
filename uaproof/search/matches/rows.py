"""A given network on finitely many points."""

from contextlib import suppress
from math import isfinite

from uaproof.kernel.analysis.rules.largest import LargestError
from uaproof.kernel.claims.networks import exact
from uaproof.kernel.claims.propositions import Matches, Not
from uaproof.kernel.claims.rules.rows import Rows, doubtful, verdict_at
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import FALSE, TRUE, ZERO
from uaproof.search.budget import Answer, Budget
from uaproof.search.plan import accepts
from uaproof.search.tools.rounding import last_place, multiple_above


def attempt(goal: Matches, budget: Budget) -> Answer | None:
    if not goal.task.classifies and goal.task.within is not ZERO:
        with suppress(OverflowError):
            if answer := _with_error(goal):
                return answer
    decided = True
    for index in doubtful(goal):
        budget.tick()
        verdict = verdict_at(goal, index)
        if verdict is FALSE:
            return Answer(False, Rows(index))
        if verdict is not TRUE:
            budget.note(f"The output at row {index + 1} is too close to call.")
            decided = False
    return Answer(True, Rows()) if decided else None


def _with_error(goal: Matches) -> Answer | None:
    """An answer that also encloses the largest error, to three digits, if that is not 0."""
    from uaproof.search.tools.data import Data, values_at  # it needs numpy

    data, allowed = Data.of_rows(goal.task), normal(goal.task.tolerance)
    worst = abs(values_at(goal.outputs, goal.task.inputs, data.x) - data.y).max(axis=1)
    if not isfinite(size := float(worst.max())) or not size:
        return None
    unit = last_place(size, 3)
    high = multiple_above(exact(size * (1 - 1e-9)), unit)
    low, row = high - unit, Rows(int(worst.argmax()))
    options = [(True, low, high), (False, low, high)]
    if allowed.op == "num" and low <= allowed.data < high:
        options = [(True, low, allowed.data), (False, (allowed.data + exact(size)) / 2, high)]
    for truth, *ends in options:
        step = LargestError(ends[0], ends[1], row, Rows())
        if accepts(goal if truth else Not(goal), step):
            return Answer(truth, step)
    return None
