"""One family contains another, because it can copy each of the other's units."""

from collections.abc import Generator
from dataclasses import replace

from uaproof.kernel.claims.layered import is_affine, shallow_width
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.options import FREE_UNITS
from uaproof.kernel.claims.propositions import Contains, Holds
from uaproof.kernel.claims.rules.witness import member
from uaproof.kernel.claims.tasks import Family, Stack
from uaproof.kernel.claims.universal import as_universal
from uaproof.kernel.core import limits
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import Goal, Step, Subgoals, expect, require
from uaproof.kernel.core.terms import (
    LOGICAL,
    ONE,
    TRUE,
    ZERO,
    Term,
    X,
    all_of,
    apply,
    call,
    compare,
    num,
)
from uaproof.kernel.networks.rules.general import dimension, has_units, in_names, outer_names


class Simulate(Step):
    """Each unit of the other family is a small network of ours, so each of its networks is.

    `unit` is a network in x, with one hidden layer or none, that equals the other activation.
    Put a copy in place of each unit: its first layer merges with the weights that enter the unit,
    and its output layer with those that leave. If it has no hidden layer, the other family is
    affine. Where ours is deeper, copies of `wire`, which equals x, carry the outputs on (or the
    inputs of an affine map, if they are fewer). They also carry the affine map of a skip
    connection that we lack, beside the units of each layer. A unit that ignores its inputs stands
    in for an output bias that we lack.
    """

    covers = (*FREE_UNITS, "stack", "depth", "output_count")

    unit: tuple[Net, Step] | None
    """None if the activations are the same."""
    wire: tuple[Net, Step] | None
    repeats: bool = False
    """Whether `wire` equals x only at our units' values, and so carries each last unit on."""
    sizes: Step | None = None
    """Proves what the widths and depths must satisfy, if they are not numbers."""
    formula: Term | None = None
    """In place of `unit`: one hidden layer in x or none, which may use parameters and functions."""

    def reduce(self, goal: Goal) -> Subgoals:
        universal = as_universal(goal)
        require("x" not in outer_names(universal), "x is the variable of an activation")
        claim = expect(universal.body, Contains)
        facts = yield from self._layers(claim, dimension(universal))
        if self.formula:
            formula = in_names(self.formula, universal, "x")
            facts.append(compare(formula, "==", claim.other.activation))
        fits = all_of(
            fact for fact in facts if fact.ops & LOGICAL or normal(surely(fact)) is not TRUE
        )
        if fits is not TRUE:
            require(fits.free, "too few units or layers", fits)
            yield universal.always(fits), expect(self.sizes, Step)

    def _layers(
        self, claim: Contains, inputs: Term
    ) -> Generator[tuple[Goal, Step], None, list[Term]]:
        """Prove the copies, and give the conditions on the sizes."""
        ours, other = claim.family, claim.other
        require(ours.hidden is None and other.hidden is None, "a family has fixed units")
        require(other.nonnegative or not ours.nonnegative, "the other weights may be negative")
        needed, units = _listed(other.layers), 1
        require(ours.bias or not other.bias or not needed, "our units have no biases")
        facts = has_units(other.layers)
        if needed:
            if self.formula:
                units = _units_in(self.formula, ours)
            elif self.unit or ours.activation is not other.activation:
                units = yield from self._copy(self.unit, X, other.activation, claim)
            needed = [width and width * units for width in needed] if units else []
            require(ours.has_output_bias or units or not other.bias, "our output has no bias")
        widths = _facing(ours.layers, other.layers, len(needed), facts)
        if other.has_output_bias and not ours.has_output_bias:
            nonzero = normal(surely(compare(apply(ours.activation, ONE), "!=", 0))) is TRUE
            fits = len(needed) == len(widths) > 0 and not ours.nonnegative
            require(nonzero and fits, "our output has no bias")
            needed[-1] = needed[-1] and needed[-1] + 1
        if not needed and (ours.skip or not widths):
            return []
        needed = yield from self._with_wires(claim, inputs, needed, len(widths))
        for width, need in zip(widths, needed, strict=True):
            require(need or not width, "too few units")
            if need and width:
                facts.append(compare(need, "<=", width))
        return facts

    def _with_wires(
        self, claim: Contains, inputs: Term, needed: list[Term | None], layers: int
    ) -> Generator[tuple[Goal, Step], None, list[Term | None]]:
        """Prove the wire if one is needed, and give the widths that our layers then need."""
        lacks_skip = bool(needed) and claim.other.skip and not claim.family.skip
        spare_layers = layers - len(needed)
        if not spare_layers and not lacks_skip:
            return needed
        require(not self.repeats or (needed and not lacks_skip), "the wire must carry any value")
        carried = claim.family.activation if self.repeats else X
        units = yield from self._copy(self.wire, carried, carried, claim)
        require(units and spare_layers >= 0, "the layers do not correspond")
        outputs = claim.output_count or num(claim.outputs)
        rank = call("min", outputs, inputs)
        wires: Term | None = outputs if needed else rank
        if self.repeats:
            wires = needed[-1]
        beside = int(lacks_skip) * units * rank
        return [need and need + beside for need in needed] + [
            wires and wires * units
        ] * spare_layers

    @staticmethod
    def _copy(
        hint: tuple[Net, Step] | None, argument: Term, function: Term, claim: Contains
    ) -> Generator[tuple[Goal, Step], None, int]:
        """Prove that the hint, at an argument, equals the function. Give its width."""
        net, proof = expect(hint, tuple)
        layers = len(net.layers) - 1
        copy = member(unit_family(claim, layers), ("x",), 1, net)
        yield Holds(("x",), compare(copy.terms([argument])[0], "==", function)), proof
        return len(net.layers[0].bias) * layers


def _units_in(formula: Term, ours: Family) -> int:
    """The width of a formula in x that is one hidden layer of our units, or 0 if it is affine."""
    require(ours.has_output_bias and not ours.nonnegative, "the copy may need any weights")
    if is_affine(formula, frozenset("x")):
        return 0
    size = canonical(shallow_width(formula, "x", ours.activation, frozenset()))
    require(size.op == "num" and size.data > 0, "no copy of a unit")
    return int(size.data)


def _listed(stack: Stack) -> list[Term | None]:
    """The widths of all layers, or of one repeat if the depth is no number."""
    repeats = int(stack.depth.data) if stack.depth and stack.depth.op == "num" else 1
    require(repeats <= limits.DEGREE, "too many layers")
    return list(stack.widths) * repeats


def _facing(ours: Stack, other: Stack, needed: int, facts: list[Term]) -> list[Term | None]:
    """Our widths, to set against `needed` layers. One layer stands for all spare ones."""
    if ours.depth and ours.depth.op == "num":
        require(not needed or (other.depth and other.depth.op == "num"), "too few layers")
        return _listed(ours)
    require(len(ours.widths) == 1, "our layers differ in width")
    if not needed or ours.depth is None:
        return list(ours.widths) * max(needed, 1)
    layers = expect(other.depth, Term) * len(other.widths)
    facts.append(compare(layers, "<=", ours.depth))
    return list(ours.widths) * (needed + (normal(layers - ours.depth) is not ZERO))


def unit_family(claim: Contains, layers: int) -> Family:
    """Where a copy may come from: its biases and its skip must have a place to merge into."""
    ours = claim.family
    shallow = len(ours.widths) == len(claim.other.widths) == 1
    skip = ours.skip and shallow and (ours.has_output_bias or not claim.other.bias)
    return replace(ours, widths=(None,) * min(layers, 1), skip=skip, stack=None)
