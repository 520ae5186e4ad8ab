"""Narrower ranges for the units past the first layer, from optimised duals (alpha-CROWN)."""

import numpy as np

from uaproof.kernel.networks.bounds.hints import Tightening
from uaproof.search.trained.duals import Descent, Layer, Relaxed
from uaproof.search.trained.protocol import packed

STEPS = 15
"""Of descent, for each end of a unit."""
_MOST_WORK = 1 << 29
"""A layer's units times the weights before it. So many take about a second to optimise."""


def affordable_layers(relaxed: Relaxed) -> list[Layer]:
    found, weights_before = [], 0
    for layer in relaxed.layers:
        if 0 < len(layer.bias) * weights_before <= _MOST_WORK:
            found.append(layer)
        weights_before += layer.weights.size
    return found


def tighten(relaxed: Relaxed, layer: Layer) -> Tightening:
    """Narrow both ends of each unit of a layer in `relaxed.bounds`, and say how."""
    bounds, count = relaxed.bounds, len(layer.bias)
    earlier = relaxed.units[: layer.own.start]
    low, high = (end.T.repeat(2 * count, axis=1) for end in bounds.ranges(earlier))
    ways = np.tile(np.array([1, -1], np.float32), count)[:, None]
    rows = layer.weights.repeat(2, axis=0) * ways, layer.bias.repeat(2, axis=0) * ways
    parameters = relaxed.first_parameters(low, high)
    duals = Descent(relaxed, low, high).run(rows, None, parameters, STEPS, -np.inf)
    tilts = np.nan_to_num(duals.tilts.T).astype(np.float64)
    units = relaxed.units[layer.own] - bounds.circuit.starts[layer.block]
    bounds.tighten(layer.block, np.zeros_like(units), units, (earlier, tilts))
    return Tightening(layer.block, tuple(units.tolist()), tuple(earlier.tolist()), packed([tilts]))
