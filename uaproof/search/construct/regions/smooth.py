"""Regions for units that are not piecewise linear: half-spaces, slabs, and classes set apart."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.terms import ZERO, Term, apply, num
from uaproof.kernel.geometry.polyhedra import Plane, primitive
from uaproof.search.budget import Answer, Budget
from uaproof.search.construct.regions.partitions import Partition
from uaproof.search.construct.witnesses import try_network
from uaproof.search.tools.flats import Chart
from uaproof.search.tools.layers import layer
from uaproof.tactics.claims.witness import Network

Sum = list[tuple[list[fmpq], int]]
"""Units, each as its weights and bias, with its output weight."""
_WIDTHS = (3, 4, 6, 10, 16)


def attempt(goal: Possible, budget: Budget) -> Answer | None:
    if proof := _symmetric(goal, budget) or _fitted(goal, budget):
        return Answer(True, proof)
    if None in goal.family.widths:
        budget.note(
            "With units that are not piecewise linear, half-spaces and slabs are drawn, and "
            f"up to {_WIDTHS[-1]} units are fitted where the classes do not touch. "
            "Neither gave a network; try a `hint`, a fixed width or a finite domain."
        )
    return None


def _fitted(goal: Possible, budget: Budget) -> Network | None:
    """At any width, a small network will do if there is a gap between the classes."""
    family, task = goal.family, goal.task
    if None not in family.widths or task.within is not ZERO or not task.inputs:
        return None
    from uaproof.search.construct.widths import networks  # numpy is slow to import
    from uaproof.search.tools.boundaries import boundary_of
    from uaproof.search.tools.task_samples import sample

    with suppress(GaveUp):
        boundary, data = boundary_of(task), sample(task)
        for width in _WIDTHS if len(data) and not (boundary and boundary.crossings) else ():
            fixed = replace(family, widths=tuple(w or width for w in family.widths))
            for net in islice(networks.trained(fixed, data, range(2), budget), 2):
                if proof := try_network(goal, net, budget):
                    return proof
    return None


def _symmetric(goal: Possible, budget: Budget) -> Network | None:
    """One hidden layer whose output is 0 on the region's edges by symmetry."""
    family, task = goal.family, goal.task
    chart = Chart.of(task)
    plain = len(family.widths) == task.outputs == 1 and chart.inputs == task.inputs
    if not plain or (partition := Partition.of(chart, 0)) is None:
        return None
    for units, bias in _sums([partition.planes[i] for i in partition.outline], family.activation):
        hidden = layer([row for row, _ in units], family.activation)
        for way in (1, -1):
            output = layer([[*(way * v for _, v in units), way * bias]])
            net = Net(task.inputs, (hidden, output))
            if _seems_right(net, partition) and (proof := try_network(goal, net, budget)):
                return proof
    return None


def _sums(edges: list[Plane], activation: Term) -> Iterator[tuple[Sum, fmpq]]:
    """With s the activation: s(h) - s(0) or s(h) - s(-h); s(1 + t) + s(1 - t) - s(2) - s(0)."""
    if len(edges) == 1:
        row = list(map(fmpq, edges[0]))
        if (base := normal(apply(activation, ZERO))).op == "num":
            yield [(row, 1)], -base.data
        yield [(row, 1), ([-v for v in row], -1)], fmpq()
    elif len(edges) == 2 and (across := primitive(edges[0][:-1])) == primitive(edges[1][:-1]):
        low, high = (fmpq(-e[-1] * max(across), max(e[:-1])) for e in edges)
        rise = [
            2 * v / (high - low) for v in (*map(fmpq, across), -low)
        ]  # from 0 to 2 across the slab
        fall = [*(-v for v in rise[:-1]), 2 - rise[-1]]
        ends = [([*[fmpq()] * len(across), fmpq(z)], -1) for z in (0, 2)]
        yield [(rise, 1), (fall, 1), *ends], fmpq()


def _seems_right(net: Net, partition: Partition) -> bool:
    points = (([*map(num, cell.inside())], wanted) for _, cell, wanted in partition.cells)
    return all(is_true(net.terms(at)[0], ">" if wanted else "<", ZERO) for at, wanted in points)
