"""Points of an infinite domain at which another solver may test a family."""

from collections.abc import Sequence
from contextlib import suppress

from uaproof.errors import Rejected
from uaproof.kernel.analysis.germs import EPSILON
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import num
from uaproof.kernel.geometry.pieces import affine_cells
from uaproof.kernel.geometry.polyhedra import Polyhedron
from uaproof.kernel.networks.activations import is_flat
from uaproof.kernel.networks.probes import Probe
from uaproof.kernel.networks.rules.unroll import Unroll
from uaproof.kernel.networks.unrolling import listed_features
from uaproof.search.budget import Answer, Budget, OutOfTime
from uaproof.search.construct.widths import solver
from uaproof.search.tools.planes import generators
from uaproof.search.tools.samples import cell_points
from uaproof.search.tools.task_samples import sample

_SAMPLE = 60
"""Points of a domain with no cells: few enough for a person to read the constraints."""
_EFFORT, _SECONDS = 20_000_000, 20
"""For the search for probes, which must end well within a claim's default time."""


def solver_probes(goal: Possible, is_impossible: bool) -> tuple[Sequence[Probe], str]:
    """The points, and where they are in words."""
    if is_impossible and (probes := _refuting(goal)):
        return probes, "at the probes of a proof"
    task = goal.task
    points, far, where = [], [], "at sample points of each cell"
    with suppress(Rejected):
        roots = [*task.formulas, *listed_features(goal.family, task.inputs)]
        found = affine_cells(task.inputs, normal(surely(task.domain)), [*map(normal, roots)])
        cells = [cell for cell, _ in found]
        one = task.classifies and is_flat(goal.family.activation) and not goal.family.skip
        points = [p for cell in cells for p in cell_points(cell, one, task.is_pointwise)]
        far = [p for cell in cells for p in _far_out(cell) if not task.classifies]
    if not points:
        points, where = list(sample(task).points[:_SAMPLE]), "at sample points"
    where += " and far out" * bool(far)
    chosen = dict.fromkeys([*(tuple(map(num, p)) for p in points), *far])
    return [*chosen], f"{where}; it may be wrong between them"


def _far_out(cell: Polyhedron) -> list[Probe]:
    """The points that run off to infinity, from inside a cell, as ε goes to 0."""
    rays = [ray for ray in generators(cell) if not ray[-1]]
    return [
        tuple(num(c) + d / EPSILON for c, d in zip(cell.inside(), r, strict=False)) for r in rays
    ]


def _refuting(goal: Possible) -> tuple[Probe, ...]:
    """Points that rule the family out, if a short search finds some."""
    if goal.family.widths and None not in goal.family.widths and len(data := sample(goal.task)):
        with suppress(OutOfTime):
            found = solver.solve(goal, data, _EFFORT, lambda _: None, Budget(_SECONDS))
            if isinstance(found, Answer) and isinstance(found.proof, Unroll):
                return found.proof.probes
    return ()
