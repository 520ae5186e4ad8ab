"""Networks whose units are the facets of a polytope around one class, clear of the other."""

from collections.abc import Iterator

import numpy as np
from flint import fmpq

from uaproof.kernel.claims.networks import Net, exact
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.networks.activations import breaks, is_flat
from uaproof.numeric.floats import Floats
from uaproof.search.budget import Budget
from uaproof.search.construct.widths.readout import read_out
from uaproof.search.tools.data import Data
from uaproof.search.tools.rounding import round_between, whole_directions
from uaproof.search.tools.task_samples import boundary_points

_MOST_FACETS, _POPULATION, _ROUNDS = 12, 24, 25


def by_polytope(family: Family, data: Data, budget: Budget) -> Iterator[Net]:
    """One hidden layer of steps, for a sample of a region whose classes keep apart."""
    found, facets = breaks(family.activation) or (), family.widths[0] or 0
    has_steps = len(found) == 1 and is_flat(family.activation) and family.bias
    if not has_steps or not 0 < facets <= _MOST_FACETS or data.y.all() or not data.y.any():
        return
    sides = [boundary_points(data, wanted, 300 * data.x.shape[1]) for wanted in (True, False)]
    for inner, outer in sorted([sides, sides[::-1]], key=lambda pair: pair[0].var(axis=0).sum()):
        normals = _normals(inner, outer, facets, budget)
        if (best := _clearance(normals[None], inner, outer).min()) <= 0:
            continue
        for whole in whole_directions(normals, (1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 32, 64, 1024)):
            if (room := _clearance(whole[None], inner, outer).min()) > 0.7 * best:
                rows = []
                for normal in whole:
                    edge = float((inner @ normal).max())
                    at = round_between(
                        exact(edge), exact(edge + room * float(np.linalg.norm(normal)))
                    )
                    rows.append([*(fmpq(int(w)) for w in normal), found[0].at - at])
                yield from filter(None, [read_out(family, [rows], data, budget, on_jumps=True)])
                break


def _clearance(normals: Floats, inner: Floats, outer: Floats) -> Floats:
    """For each set of normals, how far each outer point is beyond the tightest such polytope."""
    units = normals / np.linalg.norm(normals, axis=2, keepdims=True)
    return np.asarray((units @ outer.T - (units @ inner.T).max(axis=2, keepdims=True)).max(axis=1))


def _normals(inner: Floats, outer: Floats, facets: int, budget: Budget) -> Floats:
    """Perturb the normals ever more gently, and keep those that clear the nearest points best."""
    random, spread = np.random.default_rng(0), inner.std(axis=0) + 1e-30
    best = random.normal(size=(facets, inner.shape[1]))
    rounds = _ROUNDS * facets
    for turn in range(rounds):
        budget.tick()
        perturbed = random.random((_POPULATION, facets, 1)) < 0.5
        perturbed[0] = False
        trials = best + perturbed * random.normal(
            0, 0.005 ** (turn / rounds), (_POPULATION, *best.shape)
        )
        clear = _clearance(trials / spread, inner, outer) / spread.min()
        penalty = np.logaddexp.reduce(np.sort(clear)[:, :128] * -(4 + 60 * turn / rounds), axis=1)
        best = trials[penalty.argmin()]
        best /= np.linalg.norm(best, axis=1, keepdims=True)
    return np.asarray(best / spread)
