"""Two layers against a function that they equal: cell by cell, in sorted order where possible."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.claims.propositions import Matches
from uaproof.kernel.core.terms import Term
from uaproof.kernel.geometry.polyhedra import count_cells, integral
from uaproof.kernel.geometry.rules.edges import flat, is_symmetric
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.budget import Answer, Budget
from uaproof.search.matches.edges import dense_cells
from uaproof.search.plan import accepts
from uaproof.search.tools.layers import rows_of

_MOST_CELLS = 50_000
"""Of the first layer. More are left to methods that bound whole sets of them."""


def attempt(goal: Matches, budget: Budget) -> Answer | None:
    task, first = goal.task, goal.outputs[0].data[0].layers[0]
    points = np.random.default_rng(0).normal(size=(len(task.inputs), 64))
    named = dict(zip(task.inputs, points, strict=True))

    def values(terms: tuple[Term, ...], swap: dict[str, str]) -> Floats:
        return np.array([evaluate(t, {n: named[swap.get(n, n)] for n in named}) for t in terms])

    if not np.allclose(wanted := values(task.formulas, {}), values(goal.outputs, {})):
        return None
    try:
        count_cells(map(integral, rows_of(first)), _MOST_CELLS)
    except TooLarge:
        return None
    inputs, swaps = flat(task)[0], []
    with suppress(Rejected):
        for i, name in enumerate(inputs):
            for j, other in enumerate(inputs[i + 1 :], i + 1):
                budget.tick()
                swapped = values(task.formulas, {name: other, other: name})
                if np.allclose(swapped, wanted) and is_symmetric(goal, name, other):
                    swaps.append((i, j))
                    break
    step = replace(dense_cells(task, budget), swaps=tuple(swaps))
    return Answer(True, step) if accepts(goal, step) else None
