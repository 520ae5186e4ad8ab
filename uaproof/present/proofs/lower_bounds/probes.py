"""The points at which a lower bound looks, and sums of a network's outputs there."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.terms import TRUE, Term, combination, make, num, var
from uaproof.kernel.networks.probes import Probe, locate, surroundings
from uaproof.present.document import MOST_ROWS, Block, Grid, Line, Paragraph
from uaproof.present.points import coordinates
from uaproof.present.proofs import Mark
from uaproof.present.proofs.witnesses.rows import MOST_INPUTS, row_name, target_cells
from uaproof.present.text import numeral, rounded

Targets = dict[Point, tuple[Term, ...]]
"""Rational points, each with what is wanted there."""

SUPPOSE_CLASSES = (
    "Suppose that there is such a network: its output is positive on class 1 and negative on "
    "class 0."
)
SHIFTED = "Edges do not help, as the same holds when all these points are shifted a little."

_FINE = 1000
"""A fraction with a larger denominator is given as a decimal."""


def targets_at(task: Task, probes: Iterable[Probe]) -> Targets:
    sites = (locate(task, probe) for probe in probes)
    return {point_of(task, site.point): site.wanted for site in sites}


def wanted_at(task: Task, point: Point) -> tuple[Term, ...] | None:
    """None outside the domain, and on an edge of it or of a region whose edges do not count."""
    with suppress(Rejected):
        site = locate(task, tuple(map(num, point)))
        if not task.classifies or task.is_pointwise or surroundings(task, site) is TRUE:
            return site.wanted
    return None


def point_of(task: Task, values: Mapping[str, Term]) -> Point:
    return tuple(values[name].data for name in task.inputs)


def place(point: Point) -> str:
    return coordinates(map(num, point))


def value_at(point: Point, function: str = "N") -> Term:
    """Such as N(0, 1)."""
    return make("named", tuple(map(num, point)), function)


def two_sides(weighted: Sequence[tuple[Point, fmpq]], function: str = "N") -> tuple[Term, Term]:
    """A weighted sum of values as a difference: its positive terms, and its negative ones."""
    left = combination((value_at(p, function), w) for p, w in weighted if w > 0)
    right = combination((value_at(p, function), -w) for p, w in weighted if w < 0)
    return left, right


def _coordinate(value: Term) -> Line:
    """A fine fraction shows where it lies only as a decimal."""
    is_fine = value.op == "num" and value.data.q > _FINE and "/" in numeral(value.data)
    return f"≈ {rounded(value.data, 7)}" if is_fine else value


def probe_grid(task: Task, probes: Sequence[Probe]) -> Grid:
    """The probes P1, P2, ..., with the target at each."""
    inputs = task.inputs if len(task.inputs) <= MOST_INPUTS else ()
    rows: list[list[Line]] = []
    for number, probe in enumerate(probes[:MOST_ROWS], 1):
        site, name = locate(task, probe), row_name(task, probe) if isinstance(probe, int) else ""
        label = f"P{number}" + f" ({name})" * bool(name)
        rows.append(
            [label, *(_coordinate(site.point[n]) for n in inputs), *target_cells(task, site.wanted)]
        )
    wanted = ["class" if task.classifies else "target"] * (1 if task.classes else task.outputs)
    return Grid(["point", *map(var, inputs), *wanted], rows, len(probes))


def probe_marks(task: Task, probes: Sequence[Probe]) -> list[Mark]:
    points = (locate(task, probe).point for probe in probes)
    return [
        Mark(tuple(point[name] for name in task.inputs), f"P{k}" * (len(probes) <= MOST_ROWS))
        for k, point in enumerate(points, 1)
    ]


def looking_at(task: Task, probes: Sequence[Probe]) -> Iterable[Block]:
    has_edges = task.classifies and not task.is_pointwise
    moved = " (after a small shift, if an edge runs through one)" * has_edges
    yield Paragraph(f"A network that matches is right at these points{moved}:")
    yield probe_grid(task, probes)
