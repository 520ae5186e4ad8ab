"""A network for a task by Leshno's theorem, where the family is wide enough."""

from collections.abc import Iterator

import numpy as np
from flint import fmpq

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    num,
)
from uaproof.kernel.networks.activations import NoPolynomial
from uaproof.kernel.networks.rules.density import Leshno, is_wide
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN, affirmed
from uaproof.search.families.no_polynomial import why_no_polynomial
from uaproof.search.matches import compactness
from uaproof.search.tools.charts import cloud, radius
from uaproof.search.tools.data import values_at
from uaproof.search.tools.splines import spline

_SAMPLE_POINTS = 4000
"""At which the size of a target is estimated, for an error on average."""
_LARGEST_TARGET = 1e100
"""A larger sampled value suggests a pole."""


def by_density(goal: Possible, budget: Budget) -> Answer | None:
    """A proof by Leshno's theorem, if the family is wide enough for it."""
    family, task = goal.family, goal.task
    if not is_wide(family, task):
        return None
    if not family.bias or family.nonnegative:
        budget.note("Leshno's theorem does not apply: it needs biases, and weights of both signs.")
        return None
    if (pieces := spline(family.activation)) is not None and len(set(pieces.pieces)) == 1:
        return None
    if task.size is None and task.within != "any" and normal(task.tolerance) is num(0):
        return None
    if (reason := why_no_polynomial(family.activation, budget)) is None:
        return None
    return affirmed(goal, _applications(task, reason), budget)


def _applications(task: Task, reason: NoPolynomial) -> Iterator[Leshno]:
    if task.size is not None:
        yield Leshno(reason, fmpq(1), None, (), OPEN)
    elif (size := radius(task.inputs, task.domain)) is None:
        return
    elif task.classifies:
        yield Leshno(reason, size, None, (), OPEN)
    else:
        if task.norm != "max":
            values = values_at(
                task.formulas, task.inputs, cloud(task.inputs, task.domain, _SAMPLE_POINTS)
            )
            if (top := np.abs(values).max(initial=1)) < _LARGEST_TARGET:
                yield Leshno(reason, max(size, fmpq(2) ** int(np.log2(top) + 2)), None, (), OPEN)
        hull = compactness.hull(task.domain, task.inputs, size)
        for extension in compactness.extensions(task):
            yield Leshno(reason, size, hull, extension, OPEN)
