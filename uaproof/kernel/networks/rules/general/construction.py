"""Networks that are given by a formula in the sizes."""

from collections.abc import Iterator
from dataclasses import replace

from uaproof.kernel.claims.layered import Layering, is_affine, shallow_width
from uaproof.kernel.claims.options import TASK
from uaproof.kernel.claims.propositions import Matches, Possible, Proposition
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.claims.universal import Universal, entry_count, is_vector
from uaproof.kernel.core.steps import expect, require
from uaproof.kernel.core.terms import (
    CONDITIONS,
    ONE,
    ZERO,
    Term,
    X,
    any_of,
    call,
    compare,
    make,
    total,
)
from uaproof.kernel.networks.rules.general import (
    GeneralRule,
    in_names,
    outer_names,
)


class Layered(GeneralRule):
    """Formulas that match, and by their form are a network of the family, show that it can.

    Each unit reads the layer before it, so the formulas are a network with that many units in each
    layer. Units that it lacks get weights of 0. `wire` is a layer that equals x, and copies of it
    carry the outputs through further layers.

    An iterate of a one-layer network takes that layer's units once for each turn, and each value
    that it reaches is affine in one layer. A wire for each output collects those values, and the
    inputs, as the layers go by. No wire is needed if the outputs read only the last layer.
    """

    covers = ("skip", "bias", "output_bias", "stack", "depth", *TASK)

    outputs: tuple[Term, ...]
    wire: Term | None = None

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        family, task = expect(claim.body, Possible).family, expect(claim.body, Possible).task
        layering = Layering(family.activation, frozenset(task.inputs))
        for output in self.outputs:
            entry = output.args[0] if is_vector(output) else output
            require(entry.op not in CONDITIONS and not is_vector(entry), "an output is no number")
            require(output.free <= outer_names(claim) | layering.inputs, "other variables", output)
        reads = frozenset().union(*map(layering.reads, self.outputs))
        require(family.has_output_bias or None not in reads, "the output has a bias")
        require(family.bias or not layering.has_hidden_bias, "a unit has a bias")
        wires = None
        if self.wire is not None:
            require(family.has_output_bias, "a wire may need biases")
            wire = in_names(self.wire, claim, "x")
            units = shallow_width(wire, "x", family.activation, frozenset())
            wires = entry_count(self.outputs) * units
            yield compare(wire, "==", X)
        if layering.iterates:
            yield from _iterated(family, layering, wires, 0 in reads and not family.skip)
        else:
            yield from _stacked(family, layering.widths, reads - {None}, wires)
        yield matching(claim, self.outputs)


def _stacked(
    family: Family, needed: list[Term], reads: frozenset[int | None], wires: Term | None
) -> Iterator[Term]:
    stack = family.layers
    require(reads <= {len(needed), 0 if family.skip else None}, "an output skips a layer")
    if not needed and (family.skip or not reads or not stack.widths):
        return
    require(stack.widths, "the family has no hidden layer")
    turns, spare = divmod(len(needed), len(stack.widths))
    if wires is None:
        require(turns and not spare, "it has another number of layers")
        if stack.depth:
            yield compare(stack.depth, "==", turns)
    else:
        if stack.depth:
            yield compare(len(needed), "<=", stack.depth * len(stack.widths))
        later = stack.widths[len(needed) :] if stack.depth is ONE else stack.widths
        yield from (compare(wires, "<=", width) for width in later if width)
    for level, need in enumerate(needed):
        if width := stack.widths[level % len(stack.widths)]:
            yield compare(need, "<=", width)


def _iterated(
    family: Family, layering: Layering, wires: Term | None, reads_inputs: bool
) -> Iterator[Term]:
    stack, chains = family.layers, {}
    require(family.has_output_bias and not layering.units, "there are units beside the iterates")
    require(len(stack.widths) == 1, "the layers differ in width")
    require(wires or not reads_inputs, "the inputs need a wire")
    depth = stack.depth or next(iter(layering.iterates)).term.args[1]
    for node in layering.iterates:
        body, turns, start = node.term.args
        name, indices = node.term.data[0], {index for index, _, _ in node.span}
        require(is_affine(start, layering.inputs) and indices.isdisjoint(start.free), "no start")
        require(name not in family.activation.free - {"x"}, "a parameter is captured")
        chains[body, name, start] = shallow_width(body, name, family.activation, layering.inputs)
        if stack.depth or not wires:
            require(indices.isdisjoint(depth.free), "the depth has an index")
            yield node.each(compare(turns, "<=" if wires else "==", depth))
    if not wires:
        yield compare(depth, ">=", ONE)
    if width := stack.widths[0]:
        yield compare(total([*chains.values(), wires or ZERO]), "<=", width)


class Tournament(GeneralRule):
    """ReLUs give the largest or least of n affine functions by pairing them off, layer by layer.

    max(a, b) is relu(a - b) + relu(b) - relu(-b), and two units pass a value on. So no layer needs
    more than 3n/2 units, rounded up, and k layers deal with 2^k functions, and so with k + 1.

    No tactic can do this, because the layers differ in size, so no formula has them for `Layered`.
    """

    covers = ("skip", "stack", "depth", *TASK)

    output: Term

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        possible, output = expect(claim.body, Possible), self.output
        stack, inputs = possible.family.layers, frozenset(possible.task.inputs)
        require(possible.family.activation is call("relu", X), "the units are no ReLUs")
        require(len(stack.widths) == 1, "the layers differ in width")
        require(output.op in ("bigmax", "bigmin"), "not a maximum or minimum", output)
        require(output.free <= outer_names(claim) | inputs, "other variables", output)
        require(is_affine(make("bigsum", output.args, output.data), inputs), "not affine", output)
        count = output.args[2] - output.args[1] + 1
        if width := stack.widths[0]:
            yield compare(3 * count, "<=", 2 * width)
        if stack.depth:
            reaches = (stack.depth + 1, call("pow", 2, stack.depth))
            yield any_of(compare(count, "<=", reach) for reach in reaches)
        yield matching(claim, (output,))


def matching(claim: Universal, outputs: tuple[Term, ...]) -> Universal:
    """That these outputs match the claim's task. An exact match serves every tolerance."""
    task = expect(claim.body, Possible).task
    require(len(outputs) == task.outputs, "another number of outputs")
    return replace(claim, body=Matches(outputs, task.tightest))
