"""Points with weights, as the arguments from a weighted sum of outputs show them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from flint import fmpq

from uaproof.kernel.analysis.germs import EPSILON
from uaproof.kernel.analysis.germs import series as powers
from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import ZERO, Term, total
from uaproof.kernel.networks.activations import is_flat
from uaproof.kernel.networks.probes import is_piecewise_constant, locate
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.present.document import MOST_ROWS, Grid, Line, series
from uaproof.present.formulas import show
from uaproof.present.points import coordinates
from uaproof.present.proofs import Node
from uaproof.present.proofs.lower_bounds.cancelling import parting
from uaproof.present.proofs.witnesses.rows import row_name, target_cells
from uaproof.present.text import listed, plural


class WeightedProbes:
    """The probes of one `Annihilate` step, by name."""

    def __init__(self, node: Node) -> None:
        self.step, possible = expect(node.step, Annihilate), denied(node.goal, Possible)
        self.family, self.task = possible.family, possible.task
        self.count = len(self.step.probes)
        self.sites = [locate(self.task, probe) for probe in self.step.probes[:MOST_ROWS]]
        self.points = [tuple(site.point.values()) for site in self.sites]
        self.is_listed = self.family.hidden is not None or not self.family.widths
        self.is_infinitesimal = any(c.free for point in self.points for c in point)
        self.noun = {1: "point", 2: "line", 3: "plane"}.get(len(self.task.inputs), "hyperplane")
        self.weights = [[normal(weight) for weight in row] for row in self.step.weights[:MOST_ROWS]]
        self.names = [
            (isinstance(probe, int) and row_name(self.task, probe)) or f"P{i}"
            for i, probe in enumerate(self.step.probes[:MOST_ROWS], 1)
        ]

    def place(self, i: int) -> str:
        point = self.points[i]
        return (
            f"({', '.join(map(by_size, point))})" if self.is_infinitesimal else coordinates(point)
        )

    def where(self) -> str:
        """Such as "rows r6, r8 and r11", or "4 points near (0, 0)"."""
        if self.count <= 6 and all(name.startswith("row ") for name in self.names):
            return "row" + "s" * (self.count > 1) + " " + listed(name[4:] for name in self.names)
        if not self.is_infinitesimal:
            is_short = self.count <= 6 and len(self.task.inputs) <= 4
            shown = listed(map(self.place, range(self.count))) if is_short else ""
            return shown if 0 < len(shown) <= 90 else plural(self.count, "point")
        limits = []
        for point in self.points:
            parts = [powers(c) or {} for c in point]
            is_far = any(k < 0 for part in parts for k in part)
            limits.append("infinity" if is_far else coordinates(p.get(0, ZERO) for p in parts))
        return f"{plural(self.count, 'point')} near {listed(dict.fromkeys(limits))}"

    def grid(self, *more: tuple[str, Sequence[Line]]) -> Grid:
        task = self.task
        columns: list[tuple[str, Sequence[Line]]] = [
            ("", self.names),
            ("point", [self.place(i) for i in range(len(self.sites))]),
            (
                "class" if task.classifies else "target",
                [series(self._wanted(site.wanted), ", ") for site in self.sites],
            ),
            *more,
        ]
        rows = list(zip(*(cells for _, cells in columns), strict=True))
        return Grid([title for title, _ in columns], rows, self.count)

    def _wanted(self, wanted: tuple[Term, ...]) -> Sequence[Line]:
        return (
            list(map(by_size, wanted))
            if any(w.free for w in wanted)
            else target_cells(self.task, wanted)
        )

    def weight_column(self) -> tuple[str, list[Line]]:
        return "weight", [series(row, ", ") for row in self.weights]

    @property
    def is_about_sides(self) -> bool:
        """Whether a unit can tell only on which side of a free hyperplane each probe is."""
        family = self.family
        is_free = family.bias and not family.nonnegative and self.is_infinitesimal
        return is_free and self.task.classifies and is_flat(family.activation)

    @cached_property
    def rational(self) -> list[tuple[Point, fmpq]]:
        """Each point with its weight, if all are rational and shown, and there is one output."""
        numbers = [*chain.from_iterable(self.points), *chain.from_iterable(self.weights)]
        if self.count > MOST_ROWS or self.task.outputs > 1 or any(c.op != "num" for c in numbers):
            return []
        pairs = zip(self.points, self.weights, strict=True)
        return [(tuple(c.data for c in point), weight.data) for point, (weight,) in pairs]

    @cached_property
    def crossed(self) -> Term | None:
        """The hyperplane, if the step is two pairs of probes that it alone parts."""
        family, task = self.family, self.task
        is_steps = len(family.widths) == 1 and not self.is_listed and not family.skip
        if not (is_steps and self.count == 4 and task.outputs == 1 and task.classifies):
            return None
        if not is_piecewise_constant(family.activation):
            return None
        first, second = (parting(self.points[k], self.points[k + 1], task.inputs) for k in (0, 2))
        return first if first is second else None


def by_size(t: Term) -> str:
    """A Laurent polynomial with its largest term first."""
    parts = powers(t)
    if not parts:
        return show(t)
    return show(total(normal(c * EPSILON**k) for k, c in parts.items()))
