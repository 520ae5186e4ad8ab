"""How far two uses of a network differ: by its gradient, its spectral norms or its weights."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from flint import fmpq

from uaproof.kernel.claims.matrices import exact
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import ONE, ZERO, Term, call, combination, compare, make, num, total
from uaproof.kernel.networks.rules.bounds import Lipschitz
from uaproof.present.document import Block, Display, Grid, Line, Paragraph
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.trained.numbers import rounded_up
from uaproof.present.text import rounded
from uaproof.present.tidy import tidy

if TYPE_CHECKING:
    from uaproof.kernel.networks.bounds.slopes import Gap

_BY_WEIGHTS = (
    "The two networks have the same shape. Turn one into the other a layer at a time. Each such "
    "change shifts the sums that one layer sees, by the differences of the weights times the "
    "values before them, plus the differences of the biases. By the mean value theorem, the output "
    "moves by those shifts times its slopes with respect to them. A computer encloses each factor "
    "in an interval, and adds up over the layers."
)
_BY_SPECTRAL_NORMS = (
    "A weight matrix stretches a Euclidean distance by at most its spectral norm, which is its "
    "largest singular value. An activation stretches it by at most its steepest slope, which is 1 "
    "for a relu. These factors multiply from layer to layer"
)
_BY_GRADIENT = (
    "Go from one of the two points to the other in a straight line. The output changes by the "
    "step in each input times its average slope along that input, summed over the inputs. By the "
    "chain rule, a slope is a sum over the paths from that input to the output, each giving the "
    "product of its weights and of the slopes of its units. A computer encloses each unit's slope "
    "in an interval, such as [0, 1] for a relu that may be on or off, and so encloses these sums."
)


def _parts(step: Lipschitz) -> str:
    count = sum(cut < 0 for cut in step.cuts)
    if count == 1:
        return "the whole box"
    return f"each of {count:,} {'cases of which units are on' if step.units else 'boxes'}"


def _moves(gap: "Gap") -> dict[int, Term]:
    """The step in each input that has one."""
    moves = (normal(u - w) for u, w in zip(*gap.arguments, strict=True))
    return {axis: move for axis, move in enumerate(moves) if move is not ZERO}


def _change(gap: "Gap") -> Term:
    """What the gap bounds: a weighted sum of differences of outputs, or the length of several."""
    first, second = (f.terms(u) for f, u in zip(gap.models, gap.arguments, strict=True))
    sums = []
    for row in filter(any, gap.rows):
        pairs = [
            p for a, b, c in zip(first, second, row, strict=True) if c for p in ((a, c), (b, -c))
        ]
        sums.append(combination(sorted(pairs, key=lambda pair: pair[1] < 0)))
    if len(gap.rows) == 1:
        return sums[0]
    return call("sqrt", total(t**2 for t in sums)) if sums[1:] else call("abs", sums[0])


def _times_distance(rate: fmpq, gap: "Gap") -> Term:
    if gap.order is None or not rate:
        return num(rate)
    moves = [tidy(move) for move in _moves(gap).values()]
    if len(moves) == 1:
        length = call("abs", moves[0])
        return rate * length if length.free else normal(rate * length)
    order = {1: (ONE,), 2: ()}.get(int(min(gap.order, 3)), (make("inf"),))
    return rate * make("named", (make("vector", tuple(moves)), *order), "norm")


def _spectral_norms(gap: "Gap") -> Iterator[Block]:
    """The method, and the factor of each layer of a chain."""
    import numpy as np

    blocks = {number: gap.pair.circuit.blocks[number] for number in gap.pair.span}
    is_chain = all(len(block.sources) == 1 for block in blocks.values())
    yield Paragraph(_BY_SPECTRAL_NORMS, "." if is_chain else ", and add where two paths join.")
    matrices = [weights.array for block in blocks.values() for _, weights in block.sources]
    if is_chain and all(isinstance(m, np.ndarray) and m.ndim == 2 for m in matrices):
        rows: list[list[Line]] = [
            [k, f"{m.shape[0]} × {m.shape[1]}", rounded(exact(float(np.linalg.norm(m, 2))), 4)]
            for k, m in enumerate(matrices, 1)
        ]
        yield Grid(["layer", "matrix", "spectral norm, about"], rows)


def _slopes(gap: "Gap") -> Iterator[Block]:
    """For one output: its least and greatest slope on the box, along each input that moves."""
    (row, *others), moves = gap.rows, _moves(gap)
    coefficients = [c for c in row if c]
    if any(map(any, others)) or len(coefficients) != 1:
        return
    least, most = gap.pair.gradients(gap.pair.on_boxes(gap.boxes.low, gap.boxes.high))[0][:, 0, 0]
    rows: list[list[Line]] = []
    for axis in moves:
        low, high = sorted(exact(float(end[axis])) / coefficients[0] for end in (least, most))
        rows.append([axis + 1, -rounded_up(-low), rounded_up(high)])
    yield Grid(["input that changes", "slope, at least", "slope, at most"], rows)


def _bound(gap: "Gap", step: Lipschitz, *, is_repeated: bool) -> Iterator[Block]:
    """The inequality that the step shows, with the constant that the bounds give."""
    rate = gap.limit
    if not step.cuts:
        rate = min(rate, rounded_up(exact(float(gap.pair.spectral())), rate))
    elif rate and not step.cuts[1:]:
        needed = gap.needs(gap.pair.on_boxes(gap.boxes.low, gap.boxes.high))[0]
        rate = min(rate, rounded_up(exact(float(needed[0])), rate))
    lead = "So" if rate else "No step times its slope has the wrong sign, so"
    if step.cuts[1:]:
        lead = f"The intervals are narrower on a part of the domain. On {_parts(step)}, they give"
    elif not step.cuts:
        lead = "Bounding these factors from above, with every rounding allowed for, gives"
    if is_repeated:
        lead = f"Likewise, on {_parts(step)}," if step.cuts[1:] else "Likewise"
    yield Paragraph(lead)
    yield Display(compare(_change(gap), "<" if gap.is_strict else "<=", _times_distance(rate, gap)))


def explain(node: Node) -> Iterable[Block]:
    """Each method once, though a bound on a size takes a step for either sign."""
    from uaproof.kernel.networks.bounds.slopes import gaps

    aim, told = node.aim, set[object]()
    while not node.is_plain and isinstance(step := node.step, Lipschitz):
        gap = gaps(node.state)[step.test]
        method = gap.order is None, bool(step.cuts), frozenset(gap.arguments)
        if method not in told and not step.cuts:
            yield from _spectral_norms(gap)
        elif method not in told:
            yield Paragraph(_BY_WEIGHTS if gap.order is None else _BY_GRADIENT)
            yield from _slopes(gap) if gap.order and not step.cuts[1:] else ()
        yield from _bound(gap, step, is_repeated=method in told)
        told.add(method)
        aim, node = aim and aim.knowing(gap.conclusion), node.children[0]
    if node.is_plain:
        yield Paragraph("That is within what the claim allows.")
    else:
        yield from node.aimed(aim).explain()


def findings(node: Node) -> Findings:
    if not (step := expect(node.step, Lipschitz)).cuts:
        return Findings("The product of the layers' spectral norms rules out an exception.")
    return Findings(f"Bounds on the gradient rule out an exception on {_parts(step)}.")


register(Lipschitz, explain=explain, findings=findings, goes_forwards=True)
