"""A network that is given outright, and why it does what is claimed."""

from dataclasses import replace

from flint import fmpq

from uaproof.kernel.claims.networks import Layer, Matrix, Net
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.rules.rows import Rows
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import ZERO, Term, combination, compare, rewrite, var
from uaproof.kernel.geometry.polyhedra import integral, reverse
from uaproof.kernel.geometry.rules.edges import Cellwise
from uaproof.present.document import Block, Display, Paragraph
from uaproof.present.networks import equations, is_small, outputs, shape, unit_names
from uaproof.present.proofs import Node
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.by_hand import by_hand
from uaproof.present.proofs.maxima import by_maxima
from uaproof.present.proofs.rows import along_one_sum
from uaproof.present.proofs.symmetric import by_kinds
from uaproof.present.tidy import tidy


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


def why_it_matches(net: Net, task: Task, proof: Node) -> list[Block]:
    """For a network that has been written out."""
    return _as_an_identity(net, task) or proof.explain()


def explain_network(possible: Possible, net: Net, proof: Node) -> list[Block]:
    """`proof` shows that the network matches."""
    task = possible.task
    if not is_small(net) and (blocks := by_maxima(possible)):
        return blocks
    start = f"Take this network, with {shape(net)}"
    if possible.family.widths and len(net.layers) == 1:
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
