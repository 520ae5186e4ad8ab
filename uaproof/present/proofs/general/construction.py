"""Networks that are given by a formula in the sizes."""

from collections.abc import Iterator

from uaproof.kernel.claims.layered import Layering
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.universal import Universal, as_universal
from uaproof.kernel.core.logic import at
from uaproof.kernel.core.normal import normal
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
    rewrite,
    var,
)
from uaproof.kernel.networks.rules.general import new_variable
from uaproof.kernel.networks.rules.general.construction import Layered, Tournament
from uaproof.present.document import Block, series
from uaproof.present.proofs import Node
from uaproof.present.proofs.drawn_regions import why_it_draws
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.general.theorem import claims, register_theorem
from uaproof.present.tidy import tidy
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
        yield _as_turns(layering, new_variable("t", claim))
        carried = "Further units carry the rest of the formula from each layer to the next"
    else:
        yield _as_layers(layering.widths)
        carried = "Any further layers pass the output on"
    if step.wire:
        yield [f"{carried}, which they can since ", compare(X, "==", step.wire), "."]


def _is_the_target(step: Layered, claim: Universal) -> bool:
    return step.outputs == expect(claim.body, Possible).task.formulas


def _as_turns(layering: Layering, t: Term) -> Words:
    """Why iterates are layers."""
    maps = dict.fromkeys(at(node.term, t) for node in layering.iterates)
    return [
        "One hidden layer computes ",
        *series([t, " ↦ ", body] for body in maps),
        ". The result is affine in that layer's units, so the units of the next layer can take it "
        "as their input. Thus each turn of an iterate takes one layer.",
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
    return [*words, lead, *series(map(_collected, counts)), "."]


def _collected(t: Term) -> Term:
    """With like terms added up, unless it has a sum of any length or the like."""
    return tidy(normal(t)) if t.ops.isdisjoint(LOGICAL) else readable(t)


def _counted(t: Term) -> Term:
    """A sum of n equal terms, as a product."""
    body, low, high = t.args
    is_plain = low is ONE and high.op == "var" and t.data[0] not in body.free
    return body * high if is_plain else t


def _that_it_matches(node: Node) -> list[Block]:
    step, claim = expect(node.step, Layered), as_universal(node.goal)
    if _is_the_target(step, claim):
        return []
    task = expect(claim.body, Possible).task
    is_concrete = not (claim.sizes or claim.parameters or claim.functions or claim.shapes)
    is_drawing = task.classifies and task.within is ZERO and not task.edges
    if is_concrete and is_drawing and (blocks := why_it_draws(task, step.outputs[0])):
        return blocks
    return claims(node)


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
