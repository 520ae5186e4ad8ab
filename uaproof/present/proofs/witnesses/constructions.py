"""A network that is given outright, and why it does what is claimed."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from flint import fmpq

from uaproof.kernel.claims.networks import Layer, Matrix, Net
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.rules.rows import Rows
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.analytic import ANALYTIC
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    ZERO,
    Term,
    call,
    combination,
    compare,
    make,
    product,
    rewrite,
    var,
)
from uaproof.kernel.geometry.polyhedra import integral, reverse
from uaproof.kernel.geometry.rules.edges import Cellwise
from uaproof.present.document import Block, Display, Grid, Line, Paragraph
from uaproof.present.networks import equations, is_small, outputs, shape, unit_names
from uaproof.present.proofs import Node
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.by_hand import by_hand
from uaproof.present.proofs.lower_bounds.cancelling import degree_of
from uaproof.present.proofs.witnesses.maxima import by_maxima
from uaproof.present.proofs.witnesses.rows import along_one_sum
from uaproof.present.proofs.witnesses.symmetric import by_kinds
from uaproof.present.rational import size
from uaproof.present.text import numeral, rounded
from uaproof.present.tidy import tidy

_PLACES = 6
"""Decimals up to which the numbers of a table are all written as decimals."""


def as_a_ridge(net: Net) -> tuple[Term, Net] | None:
    """A sum of several inputs through which alone the network sees them, and the network in it."""
    first, last = net.layers[0], net.layers[-1]
    rows = [*first.weights.rows, *(last.skip.rows if last.skip else ())]
    if len(net.layers) < 2 or len(rows) < 2 or net.features or not any(rows[0]):
        return None
    way = max(integral(rows[0]), reverse(integral(rows[0])))
    lead = next(i for i, w in enumerate(way) if w)

    def factors(matrix: Matrix) -> Matrix:
        return Matrix([[row[lead] / way[lead]] for row in matrix.rows])

    is_parallel = all(
        v * way[lead] == row[lead] * w for row in rows for v, w in zip(row, way, strict=True)
    )
    name = next((name for name in "stu" if name not in net.inputs), None)
    if not is_parallel or sum(map(bool, way)) < 2 or name is None:
        return None
    layers: list[Layer] = [replace(first, weights=factors(first.weights)), *net.layers[1:]]
    layers[-1] = replace(last, skip=factors(last.skip) if last.skip else None)
    inner = combination((var(x), w) for x, w in zip(net.inputs, way, strict=True) if w)
    return inner, Net((name,), tuple(layers))


def _without_wires(output: Term) -> Term:
    """With z for each relu(z) - relu(-z)."""

    def shortened(t: Term) -> Term:
        pairs: list[tuple[Term, fmpq]] = list(zip(t.args, t.data, strict=True))
        units = {(normal(a.args[0]), c): a for a, c in pairs if a.op == "relu"}
        for (z, c), unit in list(units.items()):
            if c > 0 and (other := units.get((normal(-z), -c))):
                pairs = [(a.args[0] if a is unit else a, k) for a, k in pairs if a is not other]
        if len(pairs) == len(t.args):
            return t
        pairs = [
            (part, c * k)
            for a, c in pairs
            for part, k in (zip(a.args, a.data, strict=True) if a.op == "sum" else [(a, 1)])
        ]
        bent = [(a, c) for a, c in pairs if "relu" in a.ops]
        straight = tidy(normal(combination((a, c) for a, c in pairs if "relu" not in a.ops)))
        rest = (
            zip(straight.args, straight.data, strict=True)
            if straight.op == "sum"
            else [(straight, 1)]
        )
        return combination([*bent, *(pair for pair in rest if pair[0] is not ZERO)])

    return rewrite(output, "sum", shortened)


def _as_an_identity(net: Net, task: Task) -> list[Block]:
    """For an exact target: the outputs in the inputs, if that makes the match easier to see."""
    if task.classifies or task.size is not None or task.within is not ZERO or not is_small(net):
        return []
    pairs = list(zip(outputs(net), task.formulas, strict=True))
    if len(pairs) > 1 and all(normal(output) is normal(wanted) for output, wanted in pairs):
        named = zip(unit_names(net)[-1], task.formulas, strict=True)
        return [
            Paragraph("Written in the inputs and simplified, the outputs are those of the target:"),
            *(Display(var(name), " = ", wanted) for name, wanted in named),
        ]
    (output, wanted), *others = pairs
    if others or (short := _without_wires(output)) is output:
        return []
    blocks, rest = by_hand(Aim((task.domain,), compare(short, "==", wanted)))
    lead = Paragraph("Since relu(t) − relu(−t) = t for every t, that comes to")
    return [lead, Display(var("out"), " = ", short), *blocks] if rest is None else []


def _multiples(t: Term, scale: fmpq) -> Iterator[tuple[Term, fmpq]]:
    """The terms of a sum with its brackets opened, each with its number."""
    varying = [a for a in t.args if a.free] if t.op == "mul" else []
    if t.op == "sum":
        for part, factor in zip(t.args, t.data, strict=True):
            yield from _multiples(part, scale * factor)
    elif len(varying) == 1 and t.data[t.args.index(varying[0])] == 1:
        number = normal(
            product(pair for pair in zip(t.args, t.data, strict=True) if not pair[0].free)
        )
        yield from (
            _multiples(varying[0], scale * number.data) if number.op == "num" else [(t, scale)]
        )
    else:
        yield t, scale


def _by_collecting(net: Net, task: Task) -> list[Block]:
    """For a target that is a sum of units already: the coefficients of each, and their total."""
    if len(net.layers) != 2 or len(task.formulas) != 1 or task.classifies or not is_small(net):
        return []
    op, output = net.layers[0].activation.op, outputs(net)[0]
    if op not in ANALYTIC or normal(output) is not normal(task.formulas[0]):
        return []
    found: dict[Term, list[fmpq]] = {}
    for t, scale in _multiples(task.formulas[0], fmpq(1)):
        if t.free and t.op != op:
            return []
        if t.free:
            found.setdefault(make(op, (tidy(normal(t.args[0])),), t.data), []).append(scale)
    if all(len(scales) == 1 for scales in found.values()):
        return [Paragraph("With its brackets opened, the target is this very network.")]
    is_decimal = all(
        10**_PLACES % c.q == 0 and abs(c) < 10**_PLACES for scales in found.values() for c in scales
    )
    written = partial(rounded, digits=2 * _PLACES) if is_decimal else numeral
    rows: list[list[Line]] = [
        [unit, ", ".join(map(written, scales)), written(sum(scales, fmpq()))]
        for unit, scales in found.items()
    ]
    return [
        Paragraph("Write the target out, and open its brackets. Some units occur more than once:"),
        Grid(["unit", "its coefficients in the target", "total"], rows),
        Paragraph("The totals are the network's weights, so the network equals the target."),
    ]


def _as_a_polynomial(net: Net, task: Task) -> list[Block]:
    """For a tolerance: the error of the multiplied-out network, if that is shorter."""
    is_bound = task.is_pointwise and not task.classifies and task.within is not ZERO
    if not is_bound or task.size is not None or net.outputs > 1 or not is_small(net):
        return []
    short = tidy(normal(outputs(net)[0]))
    is_power = (degree_of(net.layers[0].activation) or 0) > 1
    if not is_power or len(net.layers) > 2 or size(short) > size(outputs(net)[0]):
        return []
    error = call("abs", short - task.formulas[0])
    blocks, rest = by_hand(Aim((task.domain,), compare(error, "<=", task.tolerance)))
    lead = Paragraph(
        "Multiplied out, that is ",
        short,
        ". It remains to show that ",
        compare(error, "<=", task.tolerance),
        ".",
    )
    return [lead, *blocks] if rest is None else []


def why_it_matches(net: Net, task: Task, proof: Node) -> list[Block]:
    """For a network that has been written out."""
    for argument in (_as_an_identity, _by_collecting, _as_a_polynomial):
        if blocks := argument(net, task):
            return blocks
    return proof.explain()


def explain_network(possible: Possible, net: Net, proof: Node) -> list[Block]:
    """`proof` shows that the network matches."""
    task = possible.task
    if not is_small(net) and (blocks := by_maxima(possible)):
        return blocks
    start = f"Take this network, with {shape(net)}"
    is_idle = len(net.layers) == 2 and not any(map(any, net.layers[-1].weights.rows))
    if possible.family.widths and (len(net.layers) == 1 or is_idle):
        start = "No hidden unit is needed: give each the outgoing weight 0, and take"
        return [Paragraph(start), *equations(net), *proof.explain()]
    is_symmetric = (
        isinstance(proof.step, Cellwise) and len(proof.step.swaps) >= len(task.inputs) - 1 > 0
    )
    if is_symmetric and not is_small(net) and (blocks := by_kinds(net, task.formulas[0])):
        return [Paragraph(f"There is such a network with {shape(net)}."), *blocks]
    if isinstance(proof.step, Rows) and (ridge := as_a_ridge(net)):
        inner, short = ridge
        if table := along_one_sum(task, inner, short):
            lead = Paragraph("Write ", var(short.inputs[0]), " = ", inner, f". {start}:")
            return [lead, *equations(short), *table]
    return [Paragraph(f"{start}:"), *equations(net), *why_it_matches(net, task, proof)]
