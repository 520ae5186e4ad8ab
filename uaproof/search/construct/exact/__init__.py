"""Functions on infinite domains, exactly, for piecewise-linear units and any number of them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, combinations, islice

from uaproof.errors import GaveUp
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import ZERO, Term, compare, num, var
from uaproof.kernel.networks.probes import is_piecewise_linear
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.search.budget import Answer, Budget
from uaproof.search.construct.circuits import Shape, depth, lay_out, local_shape, shape_of
from uaproof.search.construct.exact import deep, maxima, obstacles, shallow
from uaproof.search.construct.exact.graphs import Graph
from uaproof.search.construct.exact.narrowing import narrowed
from uaproof.search.construct.witnesses import try_network
from uaproof.search.tools.flats import Chart, flats
from uaproof.search.tools.planes import enclosing
from uaproof.search.tools.stencils import Stencil, first_step
from uaproof.tactics.claims.witness import Network


def attempt(goal: Possible, budget: Budget) -> Answer | None:
    family, task = goal.family, goal.task
    if task.classifies or task.size is not None or family.hidden is not None:
        return None
    if not family.widths or not is_piecewise_linear(family.activation):
        return None
    if proof := witness(goal, budget):
        return Answer(True, proof)
    if task.within is not ZERO or task.norm != "max":
        return None
    if refutation := obstruction(goal, budget):
        return Answer(False, refutation)
    if all(width is None for width in family.widths):
        budget.note(
            "No network with rational weights was read off the target's kinks and jumps, and they "
            "show no obstruction."
        )
    return None


def witness(goal: Possible, budget: Budget) -> Network | None:
    """A network that equals the target: the first construction that fits in the widths."""
    shape, chart = _shape(goal), Chart.of(goal.task)
    if shape is None:
        return None
    stages = [_formulas(goal, chart, k, shape, budget) for k in range(goal.task.outputs)]
    outputs: dict[int, Term] = {}
    with suppress(GaveUp):
        for stage in zip(*stages, strict=True):
            new = {k: t for k, t in enumerate(stage) if t and depth(t) <= len(goal.family.widths)}
            outputs |= new
            if new and len(outputs) == len(stage):
                with suppress(GaveUp):
                    net = lay_out(goal, shape, [outputs[k] for k in sorted(outputs)])
                    if proof := try_network(goal, narrowed(net, goal.family, chart), budget):
                        return proof
    return None


def _shape(goal: Possible) -> Shape | None:
    """The activation's one break; or, where the inputs are bounded, the first of its kinks."""
    if (shape := shape_of(goal.family.activation)) is not None:
        return shape
    domain = State.of([goal.task.domain])
    ends = [end for name in goal.task.inputs for end in domain.box(name)[:2]]
    sizes = [abs(end) for end in ends if end is not None]
    is_bounded = 0 < len(sizes) == len(ends)
    return local_shape(goal.family.activation, max(sizes)) if is_bounded else None


def _formulas(
    goal: Possible, chart: Chart, output: int, shape: Shape, budget: Budget
) -> Iterator[Term | None]:
    """Sums of units that seem to equal one output: one or None from each construction."""
    family, graph = goal.family, Graph.of(chart, output)
    yield shallow.fit(graph, family, shape, budget) if graph else None
    is_deep = len(family.widths) > 1
    if shape.jump:
        yield deep.table_of_cases(chart, output, shape, budget) if is_deep else None
        return
    yield deep.as_written(goal.task.formulas[output], shape)
    if is_deep:
        yield shallow.fit(graph, family, shape, budget, deep.hats(graph, shape)) if graph else None
        yield deep.lattice(graph, shape) if graph else None
        yield deep.as_written(goal.task.formulas[output], shape, deep.by_excesses)
        yield maxima.in_two_layers(goal.task.formulas[output], shape)


def transcribed(goal: Possible, formulas: Sequence[Term]) -> Iterator[Net]:
    """Formulas with max, min and abs, laid out in units with one kink."""
    shape = _shape(goal)
    if shape is None or shape.jump or goal.family.hidden is not None:
        return
    for spell in (
        deep.as_written,
        partial(deep.as_written, choose=deep.by_excesses),
        maxima.in_two_layers,
    ):
        outputs = [t for f in formulas if (t := spell(f, shape)) is not None]
        if len(outputs) == len(formulas):
            with suppress(GaveUp):
                yield lay_out(goal, shape, outputs)


def obstruction(goal: Possible, budget: Budget) -> Annihilate | None:
    """A proof that no number of units gives the target."""
    with suppress(GaveUp):
        stencils = (
            Stencil(chart, output, parts)
            for chart in chain(_slices(goal.task), flats(goal.task, budget))
            for output in range(goal.task.outputs)
            for parts in obstacles.find(goal.family, chart, output, budget)
        )
        return first_step(stencils, goal, budget)
    return None


def _slices(task: Task) -> Iterator[Chart]:
    """With many inputs, flats on which all but three are fixed, at a point inside the domain."""
    chart = Chart.of(task)
    space = enclosing(chart.domain, chart.inputs)
    if len(chart.inputs) <= 4 or space is None:
        return
    centre = dict(zip(chart.inputs, map(num, space.inside()), strict=True))
    for free in islice(combinations(chart.inputs, 3), 4):
        fixed = [compare(var(name), "==", v) for name, v in centre.items() if name not in free]
        yield Chart.of(task, State.of([task.domain, *fixed]))
