"""A constant, for a target that varies little."""

from collections.abc import Iterator

from flint import fmpq

from uaproof.kernel.claims.networks import Net
from uaproof.search.construct.approximate.problem import Problem
from uaproof.search.tools.layers import layer
from uaproof.search.tools.rounding import simplest


def networks(problem: Problem) -> Iterator[Net]:
    """The middle of the target's range, or 0 with no output bias, if that seems close enough."""
    inputs, targets = problem.goal.task.inputs, problem.targets
    middles = (targets.max(axis=0) + targets.min(axis=0)) / 2 * problem.family.has_output_bias
    spare = problem.tolerance - problem.size(targets - middles)
    # Samples miss the extremes by a little, so at a tight tolerance the round value comes first.
    errors = (max(spare / 2, problem.tolerance / 100, 1e-12), max(spare / 2, 1e-12))
    for row in dict.fromkeys(tuple(simplest(c, error) for c in middles) for error in errors):
        if problem.size(targets - list(map(float, row))) <= problem.tolerance + 1e-12:
            yield Net(inputs, (layer([[*[fmpq()] * len(inputs), c] for c in row]),))
