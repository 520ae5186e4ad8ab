"""The linear program of a branch on which every relu is on or off."""

import numpy as np

from uaproof.errors import GaveUp
from uaproof.kernel.networks.bounds.arrays import Array, Flags
from uaproof.kernel.networks.bounds.curves import RELU
from uaproof.search.tools.highs import MarginProgram
from uaproof.search.trained.duals import Relaxed


def best_in_cell(relaxed: Relaxed, low: Array, members: Flags) -> tuple[Array, Array, Array]:
    """The point where the least of the objectives and the cell's walls is largest, with the
    multipliers and tilts that bound it. `low` has the low end of each unit."""
    if any(layer.curve is not RELU for layer in relaxed.layers):
        raise GaveUp("The margin is too thin for floating point.")
    inputs, is_on, (matrix, constants) = relaxed.inputs, low >= 0, relaxed.objectives
    sums, values = np.zeros((len(low), inputs + 1)), np.eye(inputs + len(low), inputs + 1)
    for _, _, own, weights, bias in relaxed.layers:
        sums[own] = weights @ values[: inputs + own.start]
        sums[own, -1:] += bias
        values[inputs:][own] = sums[own] * is_on[own, None]
    sides = np.where(is_on, 1.0, -1.0)
    objectives = (matrix @ values)[members]
    objectives[:, -1:] += constants[members]
    rows = np.vstack([objectives, sums * sides[:, None]])
    program = MarginProgram(relaxed.domain.low, relaxed.domain.high)
    program.add_functions(rows[:, :-1], rows[:, -1])
    if (best := program.optimum()) is None:
        raise GaveUp("A linear program was not solved.")
    prices, weights = program.prices(), np.zeros(len(members))
    weights[members] = prices[: len(objectives)]
    gains, tilts = weights @ matrix, prices[len(objectives) :] * sides
    for _, _, own, layer, _ in reversed(relaxed.layers):
        tilts[own] += gains[inputs:][own] * is_on[own]
        gains[: inputs + own.start] += tilts[own] @ layer
    return best[:-1], weights, tilts
