"""Families in which only the output units are free: a lone unit, or fixed hidden units."""

from collections.abc import Iterator
from dataclasses import replace

from flint import fmpq

from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Not, Possible
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import TRUE, num, var
from uaproof.kernel.networks.activations import breaks
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.kernel.networks.unrolling import listed_features
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN, refuted
from uaproof.search.construct import span
from uaproof.search.construct.witnesses import obligation
from uaproof.search.obstruct.round_probes import at_round_points
from uaproof.search.plan import accepts
from uaproof.search.shrinking import simpler_probes
from uaproof.search.tools.elimination import Vector
from uaproof.search.tools.layers import identity_rows, layer
from uaproof.tactics.claims.witness import Network


def attempt(goal: Possible, budget: Budget) -> Answer | None:
    family, task = goal.family, goal.task
    if family.hidden is None and family.widths:
        return None
    found = span.best(
        task,
        listed_features(family, task.inputs),
        budget,
        is_signed=not family.nonnegative,
        obligation=lambda rows: obligation(goal, network(goal, rows)),
    )
    if isinstance(found, span.Fit):
        return Answer(True, Network(network(goal, found.rows), found.proof))
    if found is not None:
        if task.table is not None and family.hidden is None and task.classifies:
            return Answer(False, found)
        for step in _spread(found):
            if accepts(Not(goal), step):
                return Answer(False, _simplified(goal, step))
    budget.note("Solving for the output weights at sample points settled nothing.")
    return None


def _simplified(goal: Possible, step: Annihilate) -> Annihilate:
    """A second difference if there is one. Shrunk probes may show where its centre should be."""
    if rounder := at_round_points(goal, step, order=2):
        return rounder
    shrunk = simpler_probes(goal, step, listed_features(goal.family, goal.task.inputs))
    return step if shrunk is step else at_round_points(goal, shrunk, order=2) or shrunk


def on_two_rays(goal: Possible, budget: Budget) -> Answer | None:
    """With one input and no biases, a unit that scales is a multiple of s(x) or of s(-x)."""
    family, task = goal.family, goal.task
    kinks = [b.is_kink and not b.at and not b.value for b in breaks(family.activation) or ()]
    if family.bias or len(task.inputs) != 1 or len(family.widths) != 1 or kinks != [True]:
        return None
    x = var(task.inputs[0])
    hidden = (x,) if family.nonnegative else (x, -x)
    with budget.aside():
        answer = attempt(replace(goal, family=replace(family, hidden=hidden)), budget)
    if answer is None or answer.truth:
        return answer if answer and accepts(goal, answer.proof) else None
    return refuted(goal, [replace(expect(answer.proof, Annihilate), proof=OPEN)], budget)


def network(goal: Possible, rows: list[Vector]) -> Net:
    """The network with these coefficients on `listed_features`."""
    family, inputs = goal.family, goal.task.inputs
    rows = [row if family.has_output_bias else [*row, fmpq()] for row in rows]
    if family.hidden is None:
        return Net(inputs, (layer(rows),))
    count = len(family.hidden)
    skip = [row[count:-1] for row in rows] if family.skip else None
    output = layer([[*row[:count], row[-1]] for row in rows], skip=skip)
    planes = [affine_parts(normal(unit), inputs) for unit in family.hidden]
    units = [[*plane[0], plane[1]] for plane in planes if plane]
    if len(units) == count and all(normal(defined(unit)) is TRUE for unit in family.hidden):
        return Net(inputs, (layer(units, family.activation), output))
    return Net(inputs, (layer(identity_rows(count), family.activation), output), family.hidden)


def _spread(step: Annihilate) -> Iterator[Annihilate]:
    """The step; then with each probe shared among near neighbours, which pin an affine map down."""
    yield step
    points = [probe for probe in step.probes if not isinstance(probe, int)]
    for distance in (fmpq(1, 16), fmpq(1, 2**10), fmpq(1, 2**24)) if points else ():
        moves = [(j, way * distance) for j in range(len(points[0])) for way in (1, -1)]
        probes = [
            tuple(num(c.data + move * (i == j)) for i, c in enumerate(point))
            for point in points
            for j, move in moves
        ]
        yield Annihilate(tuple(probes), tuple(row for row in step.weights for _ in moves))
