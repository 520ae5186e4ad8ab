"""Lower bounds on width from where the first layer's hyperplanes have to lie."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.options import FREE_UNITS, TASK
from uaproof.kernel.claims.propositions import Not, Possible
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.steps import Goal, Step, Subgoals, denied, never, require
from uaproof.kernel.core.terms import (
    combination,
    compare,
    var,
)
from uaproof.kernel.geometry.halves import (
    Orbits,
    Permutation,
    cover,
    dirichlet_walls,
    halves,
    halves_within,
    orbits,
    vectors_of,
)
from uaproof.kernel.geometry.polyhedra import integral
from uaproof.kernel.networks.activations import breaks, is_flat
from uaproof.kernel.networks.hypotheses import hyperplanes
from uaproof.kernel.networks.probes import Probe, Site, ordinary_sites, right_or_near

MOST_PROBES, MOST_GROUPS = 400, 1000
"""They bound the memory of the table of what each hyperplane serves."""
_BATCH = 4096
"""Halves that are unpacked at once, to bound the memory."""


@dataclass(frozen=True)
class Group:
    """Probes, by their places, and weights under which a network that is affine on them sums to 0.

    `proof` shows that the weighted sum of right outputs is not 0; with `bend`, that it has that
    sign. Only a unit whose own sum has that sign then serves the group: see `served`.
    """

    members: tuple[int, ...]
    weights: tuple[fmpq, ...]
    proof: Step
    bend: int = 0

    @cached_property
    def signed(self) -> tuple[tuple[int, int], ...]:
        """Each member, with its whole weight times the bend."""
        return tuple(
            zip(self.members, [w * self.bend for w in integral(self.weights)], strict=True)
        )


class Cuts(Step):
    """Each group must be cut by a hyperplane of the first layer, and there are too few of them.

    On a group that none of them cuts the network is affine, or constant, and so it is wrong. With
    one output and one layer of only kinks, or only jumps, it is an affine map plus or minus a ReLU
    or a step for each hyperplane. A group with a `bend` then needs one that adds to its sum in that
    direction. The kernel lists all that one hyperplane can do to the probes, and tries every way
    to serve all groups.
    """

    covers = (*FREE_UNITS, *TASK)

    probes: tuple[Probe, ...]
    groups: tuple[Group, ...]
    symmetries: tuple[Permutation, ...] = ()
    """Permutations of the groups. What they make of a served set counts as served too."""
    motions: tuple[Permutation, ...] = ()
    """Affine symmetries of the probes and groups, so that one hyperplane stands for its orbit."""

    def reduce(self, goal: Goal) -> Subgoals:
        possible = denied(goal, Possible)
        family, task = possible.family, possible.task
        require(len(self.probes) <= MOST_PROBES, "too many probes")
        require(0 < len(self.groups) <= MOST_GROUPS, "no groups, or too many")
        most, sites = hyperplanes(family), ordinary_sites(possible, self.probes)
        points = tuple(tuple(site.point[name].data for name in task.inputs) for site in sites)
        for group in self.groups:
            require(group.members and min(group.members) >= 0, "no such probe")
            _require_cancelling(family, group, [points[i] for i in group.members])
            require(not group.bend or has_bends(possible), "the network has no simple bends")
            yield unbent(task, [sites[i] for i in group.members], group), group.proof
        require(cover(self.sets(family, points), len(self.groups), most) is None, "all can be cut")

    def sets(self, family: Family, points: tuple[Point, ...]) -> Orbits:
        """Sets of groups, one of which holds all that any one hyperplane serves."""
        return _sets(self, points, steps=is_flat(family.activation))


@lru_cache(maxsize=4)
def _sets(step: Cuts, points: tuple[Point, ...], *, steps: bool) -> Orbits:
    found = served(points, step.groups, step.motions, steps=steps)
    induced = tuple(moved_groups(step.groups, motion) for motion in step.motions)
    return orbits(found, len(step.groups), step.symmetries + induced)


def is_cellwise_constant(family: Family) -> bool:
    return is_flat(family.activation) and not family.skip


def has_bends(possible: Possible) -> bool:
    activation, layers = possible.family.activation, len(possible.family.widths)
    is_plain = is_flat(activation) or all(b.is_kink for b in breaks(activation) or ())
    return is_plain and layers == possible.task.outputs == 1


def _require_cancelling(family: Family, group: Group, points: Sequence[Point]) -> None:
    columns = [] if is_cellwise_constant(family) else list(zip(*points, strict=True))
    for column in ([1] * len(points), *columns):
        products = [w * v for w, v in zip(group.weights, column, strict=True)]
        require(not sum(products), "the weights do not cancel an affine map", group.members)


def unbent(task: Task, sites: Sequence[Site], group: Group) -> Not:
    """The goal that no right outputs at the sites have a sum of 0, or one against the bend."""
    outputs = [[var(f"y@{i}_{k}") for k in range(task.outputs)] for i in range(len(sites))]
    sums = [combination(zip(ys, group.weights, strict=True)) for ys in zip(*outputs, strict=True)]
    relation = "==" if not group.bend else "<=" if group.bend > 0 else ">="
    right = [right_or_near(task, ys, site.wanted) for ys, site in zip(outputs, sites, strict=True)]
    return never(*right, *(compare(s, relation, 0) for s in sums))


@lru_cache(maxsize=4)
def served(
    points: tuple[Point, ...],
    groups: tuple[Group, ...],
    motions: tuple[Permutation, ...],
    *,
    steps: bool,
) -> frozenset[int]:
    """Each set of groups that one hyperplane can serve, up to the motions. All are bit masks.

    A step's weighted sum is that of the members on its upper side. A ReLU's is 0 unless it cuts
    the group. It is then positive if only the first weight is negative, by convexity; and on
    p, p + d, p + e, p + d + e with the weights 1, -1, -1, 1 it has the sign of (w*d)*(w*e).
    """
    import numpy as np  # slow to import

    directions: dict[Point, int] = {}
    sides: dict[int, list[int]] = {}
    members, weights = np.zeros((2, len(points), len(groups)), np.int64)
    for k, group in enumerate(groups):
        members[list(group.members), k] = 1
        if group.bend and steps:
            for i, w in zip(group.members, integral(group.weights), strict=True):
                require(abs(w) * len(group.members) < 2**60, "a weight is too large")
                weights[i, k] += w
        elif group.bend and not all(w > 0 for w in group.weights[1:]):
            p, *ends = (points[i] for i in group.members[:3])
            require(
                integral(group.weights) == (1, -1, -1, 1) and p not in ends, "not a parallelogram"
            )
            edges = (tuple(map(fmpq.__sub__, end, p)) for end in ends)
            sides[k] = [len(points) + directions.setdefault(d, len(directions)) for d in edges]
    vectors, bends = vectors_of(points, directions), np.sign([group.bend for group in groups])
    walls = dirichlet_walls(vectors[: len(points)], motions)
    masks = list(halves_within(vectors, walls) if motions else halves(vectors))
    size, found = -(-len(vectors) // 8), set[int]()
    for start in range(0, len(masks), _BATCH):
        raw = b"".join(mask.to_bytes(size, "little") for mask in masks[start : start + _BATCH])
        bits = np.unpackbits(np.frombuffer(raw, np.uint8).reshape(-1, size), 1, bitorder="little")
        above = bits[:, : len(points)]
        count = above @ members.astype(float)  # Small whole numbers are exact as floats.
        cut = (count > 0) & (count < members.sum(axis=0))
        signs = np.sign(above @ weights) if weights.any() else np.ones(cut.shape)
        for k, (d, e) in sides.items():
            signs[bits[:, d] != bits[:, e], k] = -1
        for way in (1, -1):
            serves = cut & ((bends == 0) | (signs * bends == way))
            found.update(int.from_bytes(r, "little") for r in np.packbits(serves, 1, "little"))
    return frozenset(found)


def moved_groups(groups: Sequence[Group], motion: Permutation) -> Permutation:
    """Where a motion takes each group. It keeps every bend, or it turns every one round."""

    def key(group: Group, order: Sequence[int], way: int) -> tuple[tuple[int, int], ...]:
        return tuple(sorted([(order[i], w * way) for i, w in group.signed]))

    place = {key(group, range(len(motion)), 1): k for k, group in enumerate(groups)}
    for way in (1, -1):
        with suppress(KeyError):
            return tuple([place[key(group, motion, way)] for group in groups])
    raise Rejected("a motion does not keep the groups")
