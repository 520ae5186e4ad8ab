"""Where an error is largest."""

from collections.abc import Sequence

import numpy as np

from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import ZERO, Term
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.budget import Budget
from uaproof.search.formulas.boxes.closed_forms import is_solution
from uaproof.search.formulas.boxes.hill_climbing import Points, Space
from uaproof.search.formulas.boxes.points import exact_points


class ErrorMaximiser:
    def __init__(
        self, errors: Sequence[Term], domain: Term, names: Sequence[str], budget: Budget
    ) -> None:
        self.state, self.domain, self.budget = State.of([domain]), domain, budget
        self.errors = [*map(State().unfolded().normal, errors)]
        self.space = Space(self.state, names)

    def _height(self, sample: Points) -> Floats:
        sizes = np.abs([evaluate(error, sample) for error in self.errors]).max(axis=0)
        return np.where(evaluate(self.domain, sample) & np.isfinite(sizes), sizes, np.nan)

    def highest(self, start: dict[str, Term] | None = None) -> dict[str, Term] | None:
        """A simple point with nearly the largest error found, near `start` if that is given."""
        space, size = self.space, len(self.space.names)
        if not size:
            return {}
        if start is None:
            points = space.draw(1000 * size, [*self.errors, self.state.normal(self.domain)])
        else:
            points = np.tile([evaluate(start.get(n, ZERO), {}) for n in space.names], (100, 1))
        points, heights = space.climb(self._height, points, 8 * size * size, self.budget)
        for slack in (1e-11, 1e-5):
            for point in points[heights >= max(heights[0] * (1 - slack), 0)]:
                for values in exact_points(self.state, space.names, point):
                    height = self._height({name: evaluate(v, {}) for name, v in values.items()})
                    if height >= heights[0] * (1 - slack) and is_solution([self.domain], values):
                        return values
        return start
