"""Regions of infinite domains, for piecewise-linear units and any number of them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from uaproof.errors import GaveUp
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.terms import NIL, ZERO, Term, subterms, total
from uaproof.search.budget import Answer, Budget
from uaproof.search.construct.circuits import Shape, shape_of, try_circuit, unit
from uaproof.search.construct.regions import deep, logic, transcription
from uaproof.search.construct.regions.partitions import Partition
from uaproof.search.methods import first_answer
from uaproof.search.plan import REGION_DRAWINGS
from uaproof.search.tools.flats import Chart
from uaproof.search.tools.planes import formula
from uaproof.search.tools.rounding import ceil_log2
from uaproof.tactics.claims.witness import Network

_TRIES = 4
"""The most networks, fitted to pixels, that are checked."""


@dataclass(frozen=True)
class Region:
    """A goal of `plan.REGION_DRAWINGS`. Its widths are checked, but not aimed at."""

    goal: Possible
    shape: Shape
    chart: Chart
    partitions: list[Partition]
    """One for each output, or none if some edge is curved or the cells are too many."""

    @property
    def is_any_width(self) -> bool:
        return all(width is None for width in self.goal.family.widths)

    @property
    def fits_a_raster(self) -> bool:
        return self.goal.task.outputs == 1 and 0 < len(self.chart.inputs) <= 3

    @property
    def may_have_gaps(self) -> bool:
        """Whether the region is to be exact, and the domain may leave room between its classes."""
        domain = self.chart.domain
        is_thin = any(t.op == "cmp" and t.data == NIL for t in subterms(domain))
        has_room = not self.partitions or domain is not self.chart.polyhedral or is_thin
        return self.fits_a_raster and self.goal.task.within is ZERO and has_room

    def first_right(self, scores: Iterable[Term], budget: Budget) -> Network | None:
        proofs = (try_circuit(self.goal, self.shape, [score], budget) for score in scores)
        return next(filter(None, proofs), None)


def attempt(goal: Possible, budget: Budget) -> Answer | None:
    widths, outputs = goal.family.widths, range(goal.task.outputs)
    if (shape := shape_of(goal.family.activation)) is not None:
        chart = Chart.of(goal.task)
        partitions = [partition for output in outputs if (partition := Partition.of(chart, output))]
        region = Region(goal, shape, chart, partitions if len(partitions) == len(outputs) else [])
        if proof := first_answer(REGION_DRAWINGS, region, budget):
            return Answer(True, proof)
        if region.is_any_width and not (region.partitions or region.fits_a_raster):
            budget.note(
                "The region is curved or has too many cells to list, and its formula is no network "
                "of this depth. Try a `hint`, or fewer inputs."
            )
    elif not any(widths):
        budget.note("Regions are drawn only with activations that have one jump or one kink.")
    if None in widths and not budget.notes:
        budget.note(
            "No obstruction was found, and the networks built on the region's outline do not fit "
            "this family. Try a `hint` or a fixed width."
        )
    return None


def by_cells(region: Region, budget: Budget) -> Network | None:
    goal, chart, shape = region.goal, region.chart, region.shape
    scores = [
        s for partition in region.partitions if (s := _draw(goal, chart, partition, shape, budget))
    ]
    return (
        try_circuit(goal, shape, scores, budget) if len(scores) == len(region.partitions) else None
    )


def by_logic(region: Region, budget: Budget) -> Network | None:
    goal, shape = region.goal, region.shape
    if len(region.partitions) != 1 or shape.jump or shape.is_even:
        return None
    scores = logic.scores(region.partitions[0], region.chart.inputs, shape, goal.task.tie or 0)
    return _first_passed_on(goal, shape, scores, budget)


def as_written(region: Region, budget: Budget) -> Network | None:
    goal, shape = region.goal, region.shape
    targets = map(region.chart.target, range(goal.task.outputs))
    return try_circuit(goal, shape, [transcription.score(t, shape) for t in targets], budget)


def by_raster(region: Region, budget: Budget) -> Network | None:
    if region.goal.task.within is ZERO:
        return None
    scores = _raster_scores(region.goal, region.chart, region.shape, budget)
    return region.first_right(scores, budget)


def by_polytope(region: Region, budget: Budget) -> Network | None:
    return region.first_right(_polytope_scores(region.goal, region.chart, region.shape), budget)


def by_polygons(region: Region, budget: Budget) -> Network | None:
    return region.first_right(
        _polygon_scores(region.goal, region.chart, region.shape, budget), budget
    )


def narrow_witness(goal: Possible, budget: Budget) -> Network | None:
    """A network whose first layer of kinks draws a polyhedral region, aimed at that width."""
    from uaproof.search.construct.regions.shallow import Drawing  # it needs numpy and HiGHS

    family, task = goal.family, goal.task
    if not task.classifies or task.size is not None or task.outputs > 1:
        return None
    shape, chart = shape_of(family.activation), Chart.of(task)
    if (
        shape is None
        or shape.jump
        or (partition := Partition.of(chart, 0)) is None
        or not partition.outline
    ):
        return None
    first = replace(family, widths=family.widths[:1], skip=family.skip and not family.widths[1:])
    score = Drawing(partition, chart.inputs, first, shape, task.tie or 0, budget).narrow()
    return None if score is None else _first_passed_on(goal, shape, [score], budget)


def _first_passed_on(
    goal: Possible, shape: Shape, scores: Iterable[Term], budget: Budget
) -> Network | None:
    layers, tie = len(goal.family.widths), goal.task.tie or 0
    full = (logic.passed_on(score, layers, shape, tie) for score in scores)
    return next(filter(None, (try_circuit(goal, shape, [score], budget) for score in full)), None)


def _draw(
    goal: Possible, chart: Chart, partition: Partition, shape: Shape, budget: Budget
) -> Term | None:
    family, task = goal.family, goal.task
    is_deep, width = len(family.widths) > 1, family.widths[0]
    if is_deep and shape.jump:
        return deep.union(partition, chart.inputs, shape)
    if width is not None and shape.jump and width + family.skip < len(partition.outline):
        return None
    from uaproof.search.construct.regions.shallow import Drawing  # it needs numpy and HiGHS

    drawing = Drawing(partition, chart.inputs, family, shape, task.tie or 0, budget)
    is_only_way = task.within is ZERO and chart.domain is chart.polyhedral and not is_deep
    is_thorough = is_only_way and (width is None or width >= 8)
    with suppress(GaveUp):
        if found := drawing.search(100 if is_thorough else 3, ties=not is_deep):
            return found
        if is_thorough and (found := drawing.cancelling()):
            return found
    if is_thorough:
        budget.note(
            "No obstruction was found at the region's corners, on its edges or at infinity; nor a "
            f"network, among sets of up to {drawing.most} hyperplanes through its corners. "
            "Try a `hint`, `within` or a second hidden layer."
        )
    return deep.union(partition, chart.inputs, shape) if is_deep else None


def _polytope_scores(goal: Possible, chart: Chart, shape: Shape) -> Iterator[Term]:
    """One class inside a convex polyhedron: beyond any wall, its unit outweighs the bias."""
    from uaproof.search.construct.regions import polygonal, rasters  # they need numpy

    most = goal.family.widths[0] or 32
    if most <= len(chart.inputs) or shape.is_even:
        return
    view = rasters.Raster.of(chart)
    steep = 2 ** max(0, ceil_log2(1 / view.pixel.min())) * 4
    for hull, wanted in islice(polygonal.hulls(view, most), 2):
        walls = [formula(wall, chart.inputs) for wall in hull]
        beyond = total(2 * unit(w) if shape.jump else steep * shape.relu(w) for w in walls)
        yield 1 - beyond if wanted else beyond - 1


def _polygon_scores(goal: Possible, chart: Chart, shape: Shape, budget: Budget) -> Iterator[Term]:
    from uaproof.search.construct.regions import (  # they need numpy and HiGHS
        polygonal,
        rasters,
        shallow,
    )

    tries = 0
    for partition in polygonal.approximations(rasters.Raster.of(chart)):
        drawing = shallow.Drawing(partition, chart.inputs, goal.family, shape, 0, budget)
        score = drawing.fit([])
        if score is None and len(goal.family.widths) > 1:
            score = deep.union(partition, chart.inputs, shape)
        if score is not None:
            yield score
            if (tries := tries + 1) == _TRIES:
                break
    budget.note(
        "No obstruction was found, and polygons with rational corners, laid between the two "
        f"classes, gave no network{' that could be checked' * bool(tries)}."
    )


def _raster_scores(goal: Possible, chart: Chart, shape: Shape, budget: Budget) -> Iterator[Term]:
    from uaproof.numeric.floats import evaluate  # these need numpy
    from uaproof.search.construct.regions import raster_fit, rasters

    task = goal.task
    if task.within == "any" or len(chart.inputs) != 2:
        budget.note("No exact network was found; try a number for `within`.")
        return
    allowed = float(evaluate(task.tolerance, {}))
    fit = raster_fit.RasterFit(rasters.Raster.of(chart), shape, allowed, budget)
    yield from islice(fit.scores(is_deep=len(goal.family.widths) > 1), _TRIES)
    budget.note(
        f"Fitting up to {raster_fit.MOST_UNITS} units gave no network that could be checked; "
        f"the least wrong area was about {fit.least:.3g}."
    )
