"""One family contains another, because its units can stand in for the other's."""

from collections.abc import Iterable

from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Contains
from uaproof.kernel.claims.rules.witness import member
from uaproof.kernel.claims.universal import as_universal
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import ONE, Term, X, apply, combination, compare, fresh, num, var
from uaproof.kernel.networks.rules.simulate import Simulate, unit_family
from uaproof.present.document import Block, Case, Display, Grid, Line, Paragraph, plain
from uaproof.present.formulas import show
from uaproof.present.networks import outputs, written_out
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.sentences import said
from uaproof.present.text import article, times
from uaproof.present.tidy import tidy
from uaproof.present.wording import Words, network

_LONGEST_REASON = 60
"""The room for a formula in the verdict's reason."""


def _claim(node: Node) -> Contains:
    return expect(as_universal(node.goal).body, Contains)


def _copies(node: Node) -> tuple[Net | None, Net | None]:
    """The small networks that the proof uses: for a unit, and to pass a value on."""
    claim, step = _claim(node), expect(node.step, Simulate)
    proofs = [child.step for child in node.children]
    hints = (step.unit if claim.other.layers.widths else None, step.wire)
    unit, wire = (
        member(unit_family(claim, len(hint[0].layers) - 1), ("x",), 1, hint[0])
        if hint and any(hint[1] is proof for proof in proofs[position:])
        else None
        for hint, position in zip(hints, (0, int(bool(hints[0]))), strict=True)
    )
    return unit, wire


def _letters(claim: Contains, stems: str) -> list[Term]:
    """Variables that are none of the activations' parameters."""
    return [var(fresh(s, claim.family.activation, claim.other.activation)) for s in stems]


def _collapse(activation: Term) -> Iterable[Block]:
    same = "passes on what it sees" if activation is X else "applies an affine function"
    yield Paragraph(
        f"Each unit {same}. So each layer is an affine map x ↦ Ax + a, with a matrix A and a "
        "vector a. Two such maps in a row make one again:"
    )
    yield Display("A(Bx + b) + a = (AB)x + (Ab + a)")
    yield Paragraph("Merging the layers one after another leaves a single affine map.")


def _replacement(claim: Contains, unit: Net, proof: Node) -> Iterable[Block]:
    """How units of the family stand in for one of the other's."""
    activation, formula = claim.other.activation, outputs(unit)[0]
    yield Case(
        ["For every ", X, ", ", compare(activation, "==", formula), ":"],
        (block.mapped(written_out) for block in proof.explain()),
    )
    (w, b, v, z), (hidden, last) = _letters(claim, "wbvz"), unit.layers
    count = len(hidden.bias)
    sees: Words = [" and a bias ", b] if claim.other.bias else [" and no bias"]
    yield Paragraph(
        *("Take any hidden unit of the given network. It has weights ", w, *sees, ", and so sees "),
        *("a weighted sum ", z, ". Each later unit or output takes its value times some weight "),
        *(v, ". By the identity,"),
    )
    parts = zip(formula.args, formula.data, strict=True) if formula.op == "sum" else [(formula, 1)]
    scaled = combination((v if t is ONE else v * apply(t, z), c) for t, c in parts)
    yield Display(compare(v * apply(activation, z), "==", scaled))
    bias = b if claim.other.bias else num(0)
    rows: list[list[Line]] = [
        [
            apply(claim.family.activation, tidy(normal(scale * z + shift))),
            *(tidy(normal(t)) for t in (scale * w, scale * bias + shift, outgoing * v)),
        ]
        for (scale,), shift, outgoing in zip(
            hidden.weights.rows, hidden.bias, last.weights.row(0), strict=True
        )
    ]
    yield Paragraph(f"So replace it by {'this unit' if count == 1 else f'these {count} units'}.")
    yield Grid(["new unit", "weights", "bias", "outgoing weight"], rows)
    rest: Words = []
    if last.bias[0]:
        rest += ["Add the constant ", tidy(normal(last.bias[0] * v))]
        rest += [" to the bias of that later unit or output. "]
    if last.skip and (slope := last.skip.row(0)[0]):
        rest += ["The term ", tidy(normal(slope * v * z)), " is affine in the inputs, which the "]
        rest += ["output also sees, so the output takes that over. "]
    widths = "keeps its width" if count == 1 else f"gets {times(count)} as wide"
    yield Paragraph(*rest, f"Do that for every hidden unit. Each layer {widths}.")


def _by_its_formula(claim: Contains, formula: Term) -> Iterable[Block]:
    """For an activation that is written as a layer of the family's units."""
    identity = compare(claim.other.activation, "==", formula)
    if formula is claim.other.activation:
        yield from said(["The given network's activation is"], formula)
    else:
        yield from said(["For every ", X, ", we have"], identity)
    yield Paragraph(
        "That is an affine function of units of the other kind, which see affine functions of x. "
        "Put those units in the place of each hidden unit. The affine functions merge with the "
        "weights and biases before and after it."
    )


def _what_is_passed_on(claim: Contains, step: Simulate, y: Term) -> Words:
    if step.repeats:
        return ["The extra layers must pass on each value ", y, " of the last hidden layer."]
    if not claim.other.layers.widths or not claim.family.layers.widths:
        has_fewer = len(claim.inputs) < claim.outputs or claim.output_count is not None
        fewer = " (If there are fewer inputs than outputs, pass the inputs on instead.)" * has_fewer
        return [
            *("Let ", y, " be an output of that map. It is affine in the inputs, so a hidden "),
            f"unit can see it, and need only pass it on.{fewer}",
        ]
    if claim.other.skip and not claim.family.skip:
        return [
            *("The output also takes an affine function ", y, " straight from the inputs. Extra "),
            "hidden units can see that function, and must pass it on.",
        ]
    return [
        *("Let ", y, " be the given network's output. It is affine in the last hidden layer, so "),
        "the units of one more layer can see it, and need only pass it on.",
    ]


def _passing_on(claim: Contains, step: Simulate, wire: Net) -> Iterable[Block]:
    (y,), formula = _letters(claim, "y"), outputs(wire)[0]
    lead, units = _what_is_passed_on(claim, step, y), len(wire.layers[0].bias)
    if formula is X:
        yield Paragraph(*lead, " One unit does that, as its activation is the identity.")
    else:
        does = "One unit does" if units == 1 else f"{units} units do"
        yield from said([*lead, f" {does} that, since"], compare(y, "==", apply(formula, y)))
    is_for_outputs = not claim.other.layers.widths and claim.output_count is None
    if is_for_outputs and 1 < claim.outputs <= len(claim.inputs):
        yield Paragraph(f"So the {claim.outputs} outputs take {claim.outputs * units} units.")
    if formula is X:
        return
    if len(claim.family.layers.widths) > len(claim.other.layers.widths) + 1 or claim.family.stack:
        yield Paragraph("That is affine in those units, so any further layer can do the same.")


def simulation(claim: Contains, node: Node) -> Iterable[Block]:
    """`claim` is the node's own, or that with names for its widths."""
    step, (unit, wire) = expect(node.step, Simulate), _copies(node)
    if not claim.other.layers.widths:
        yield Paragraph("With no hidden layer, the given network is an affine map.")
    elif step.formula:
        yield from _by_its_formula(claim, step.formula)
    elif unit and len(unit.layers) == 1:
        yield from _collapse(claim.other.activation)
    elif unit and outputs(unit)[0] is not claim.other.activation:
        yield from _replacement(claim, unit, node.children[0])
    else:
        spare = (
            " Give each unit that is not needed the outgoing weight 0, so that it has no effect."
        )
        is_all = not wire and claim.other.has_output_bias <= claim.family.has_output_bias
        yield Paragraph(
            "Both kinds of network have the same activation. So keep each hidden unit of the given "
            f"network, with its weights and its bias.{spare * is_all}"
        )
    if wire:
        yield from _passing_on(claim, step, wire)
    if claim.other.has_output_bias and not claim.family.has_output_bias:
        value = apply(claim.family.activation, ONE)
        yield Paragraph(
            "To stand in for the output's bias, add one unit with the weights 0 and the bias 1. It "
            "has the constant value ",
            *(value, ", which is not 0. So a suitable outgoing weight makes it any constant."),
        )
    words = network(claim.family)
    yield Paragraph(f"So the same function is {article(plain(words))} ", *words, ".")


def explain(node: Node) -> Iterable[Block]:
    return simulation(_claim(node), node)


def findings(node: Node) -> Findings:
    claim, step, unit = _claim(node), expect(node.step, Simulate), _copies(node)[0]
    if not claim.other.layers.widths or (unit and len(unit.layers) == 1):
        return Findings("The other networks are affine maps, and the family has all of those.")
    formula = outputs(unit)[0] if unit else step.formula
    if formula is None or (unit and formula is claim.other.activation):
        return Findings("The family has the same units, and room for all of them.")
    if formula is claim.other.activation:
        return Findings("Each unit is written as a few of the family's.")
    identity = f"{show(claim.other.activation)} = {show(formula, _LONGEST_REASON)}"
    return Findings(f"Each unit can be replaced, since {identity}.")


register(Simulate, explain=explain, findings=findings)
