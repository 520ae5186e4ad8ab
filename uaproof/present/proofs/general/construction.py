"""Networks that are given by a formula in the sizes."""

from collections.abc import Iterator, Sequence

from uaproof.kernel.claims.layered import Layering
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.universal import Universal, as_universal
from uaproof.kernel.core.logic import at
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    BINDERS,
    LOGICAL,
    ONE,
    ZERO,
    Term,
    X,
    call,
    compare,
    fresh,
    make,
    rewrite,
    subterms,
    var,
)
from uaproof.kernel.networks.rules.general.construction import Layered, Tournament
from uaproof.kernel.networks.rules.general.regions import OffHyperplanes
from uaproof.present.document import Block, Paragraph, series
from uaproof.present.proofs import Node
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.general.bit_counts import by_counting_ones
from uaproof.present.proofs.general.gates import as_gates
from uaproof.present.proofs.general.theorem import claims, hypotheses, register_theorem
from uaproof.present.proofs.witnesses.drawn_regions import why_it_draws
from uaproof.present.text import plural
from uaproof.present.tidy import collected
from uaproof.present.wording import Words, formulas


def _layered(step: Layered, claim: Universal) -> Iterator[Words]:
    possible = expect(claim.body, Possible)
    if _is_the_target(step, claim):
        yield ["The target is itself a network of this kind."]
    else:
        yield ["Take the network ", *formulas(step.outputs), "."]
    layering = Layering(possible.family.activation, frozenset(possible.task.inputs))
    for output in step.outputs:
        layering.reads(output)
    if layering.iterates:
        yield _as_turns(layering, possible.family.activation)
        carried = (
            "Each layer adds its share to a running sum, which ends as the output. Further units "
            "pass that sum on to the next layer"
        )
    else:
        if _is_the_target(step, claim) and len(layering.widths) == 1:
            yield from _hidden_layer(step.outputs, claim)
        yield _as_layers(layering.widths)
        carried = "Any further layers pass the output on"
    if step.wire:
        yield [f"{carried}, which they can since ", compare(X, "==", step.wire), "."]


def _is_the_target(step: Layered, claim: Universal) -> bool:
    return step.outputs == expect(claim.body, Possible).task.formulas


def _hidden_layer(outputs: Sequence[Term], claim: Universal) -> Iterator[Words]:
    """The units of a shallow network, and their weights in a lone output that has no long sum."""
    possible, sizes = expect(claim.body, Possible), [var(size.name) for size in claim.sizes]

    def apart_from_sizes(t: Term) -> Term:
        if var(t.data[0]) not in sizes:
            return t
        index = fresh("j", t, *sizes)
        return make(t.op, (at(t, var(index)), *t.args[1:]), (index,))

    units = [words for output in outputs for words in _units(output, possible)]
    shown = (
        [rewrite(p, "bigsum", apart_from_sizes) if isinstance(p, Term) else p for p in words]
        for words in units
    )
    if units:
        yield ["Its hidden layer consists of ", *series(shown), "."]
    calls = [expect(words[0], Term) for words in units if len(words) == 1]
    if calls and len(calls) == len(units) and len(outputs) == 1:
        weights = (_outgoing_weight(unit, outputs[0]) for unit in calls)
        yield [
            "The output takes ",
            "it" if len(calls) == 1 else "them",
            " times ",
            *series(weights),
            ".",
        ]


def _outgoing_weight(unit: Term, output: Term) -> Term:
    """What an output, which is affine in its units, gains as this one goes from 0 to 1."""

    def with_unit(value: Term) -> Term:
        return rewrite(output, unit.op, lambda t: value if t is unit else t)

    return collected(with_unit(ONE) - with_unit(ZERO))


def _units(t: Term, possible: Possible) -> list[Words]:
    """The units in a formula, each with the range of its index, if the activation is one call."""
    activation = possible.family.activation
    if activation.args != (X,) or t.free.isdisjoint(possible.task.inputs):
        return []
    if (t.op, t.data) == (activation.op, activation.data):
        return [[t]]
    inner = [words for part in t.args for words in _units(part, possible)]
    if t.op != "bigsum" or not inner:
        return inner
    return [[*series(inner), " for ", var(t.data[0]), " from ", t.args[1], " to ", t.args[2]]]


def _as_turns(layering: Layering, activation: Term) -> Words:
    """Why iterates are layers."""
    from uaproof.present.proofs.counting.iterates import iterated_map

    maps = dict.fromkeys(iterated_map(node.term)[1] for node in layering.iterates)
    units = sum(t.op == activation.op for t in subterms(*maps))
    is_counted = activation.args[:1] == (X,) and all(t.ops.isdisjoint(LOGICAL) for t in maps)
    return [
        "One hidden layer can compute the map ",
        *series(maps),
        f", which is a weighted sum of {plural(units, 'unit') if is_counted else 'units'}. The "
        "units of the next layer can take that sum as their input, since it is affine in this "
        "layer's values. So each time that the map is applied takes one layer.",
    ]


def _as_layers(widths: list[Term]) -> Words:
    """Why a formula is a network with hidden layers of these widths."""
    if not widths:
        return ["It is affine in the inputs, so it needs no hidden unit."]
    source = "the inputs" if len(widths) == 1 else "the layer before"
    words: Words = [
        f"Each unit in it applies the activation to an affine function of {source}, and the "
        "output is affine in the units."
    ]
    counts = [rewrite(width, "bigsum", _counted) for width in widths]
    if any(count.ops & BINDERS for count in counts):
        return words
    lead = " The number of units is " if len(widths) == 1 else " The layers have the widths "
    return [*words, lead, *series(collected(readable(count)) for count in counts), "."]


def _counted(t: Term) -> Term:
    """A sum of n equal terms, as a product."""
    body, low, high = t.args
    is_plain = low is ONE and high.op == "var" and t.data[0] not in body.free
    return body * high if is_plain else t


def _that_it_matches(node: Node) -> list[Block]:
    from uaproof.present.proofs.general.staircase_errors import by_staircase

    step, claim = expect(node.step, Layered), as_universal(node.goal)
    if _is_the_target(step, claim):
        return []
    task = expect(claim.body, Possible).task
    if claim.functions and (blocks := by_staircase(claim, task, step.outputs[0])):
        return blocks
    if not step.outputs[1:] and (blocks := by_counting_ones(task, step.outputs[0])):
        return blocks
    is_concrete = not (claim.sizes or claim.parameters or claim.functions or claim.shapes)
    is_drawing = task.classifies and task.within is ZERO and not task.edges
    if is_concrete and is_drawing and (blocks := why_it_draws(task, step.outputs[0])):
        return blocks
    is_off_edges = any(isinstance(part.step, OffHyperplanes) for part in hypotheses(node))
    gates = as_gates(step.outputs[0], frozenset(task.inputs)) if is_off_edges else []
    if not gates or step.outputs[1:]:
        return claims(node)
    start = Paragraph(
        "Leave out the points at which a unit of the first layer sees exactly 0. They lie on "
        "finitely many hyperplanes, which have no interior, so they count as edges."
    )
    return [start, *gates, Paragraph("So apart from edges, it is positive just in the region.")]


def _tournament(step: Tournament, claim: Universal) -> Iterator[Words]:
    a, b = var("a"), var("b")
    passed = call("relu", b) - call("relu", -b)
    if step.output.op == "bigmax":
        pair = compare(call("max", a, b), "==", passed + call("relu", a - b))
    else:
        pair = compare(call("min", a, b), "==", passed - call("relu", b - a))
    yield ["Each layer pairs off the entries of ", step.output, ", and so halves their number."]
    yield ["A pair takes three units, as ", pair, ". An entry with no partner takes two."]


register_theorem(Layered, _layered, then=_that_it_matches)
register_theorem(Tournament, _tournament)
