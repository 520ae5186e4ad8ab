"""The networks that textbooks would try, for a `possible` claim that has no hint."""

from collections.abc import Iterator
from dataclasses import dataclass

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.universal import Universal, is_vector
from uaproof.kernel.core.logic import fold
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    ONE,
    POS,
    ZERO,
    Term,
    X,
    apply,
    call,
    combination,
    if_,
    make,
    product,
    rewrite,
    substitute,
    total,
    var,
)
from uaproof.kernel.networks.rules.general import new_variable
from uaproof.search.sizes.domains import cube, segment

_HALF = ONE / 2
_SHARPNESS = 4
"""Times the number of cells: the gain of a smooth unit across one cell."""
_AS_STEP = {
    call("sign", X): (call("sign", X) + 1) / 2,
    call("sigmoid", X): call("sigmoid", X),
    call("tanh", X): (call("tanh", X) + 1) / 2,
}
"""Activations as units that go from 0 to 1. A step is one itself."""


def guesses(claim: Universal) -> Iterator[tuple[Term, ...]]:
    """Outputs to try: the target as it is written, or one of the usual constructions."""
    possible = expect(claim.body, Possible)
    task, activation = possible.task, possible.family.activation
    if task.formulas and not task.classifies:
        yield task.formulas
    if len(task.formulas) != 1 or is_vector(target := task.formulas[0]):
        return
    step = activation if activation.op == "step" else _AS_STEP.get(activation)
    outputs = list(_scores(target, step)) if task.classifies else []
    outputs += _on_a_cube(claim, target, step)
    if not task.classifies and len(task.inputs) == 1 and not claim.shapes:
        outputs += _interpolants(claim, target, step)
    yield from ((_tidied(output),) for output in outputs)


def _tidied(t: Term) -> Term:
    """Without the terms of 0 and factors of 1 that a general construction leaves."""

    def shorter(node: Term) -> Term:
        idle = ZERO if node.op == "sum" else ONE
        parts = [pair for pair in zip(node.args, node.data, strict=True) if pair[0] is not idle]
        return combination(parts) if node.op == "sum" else product(parts)

    return rewrite(rewrite(t, "mul", shorter), "sum", shorter)


def _scores(region: Term, step: Term | None) -> Iterator[Term]:
    """Scores for a half-space, and for an intersection or a union of many, by counting steps."""
    sign, inner = (-1, region.args[0]) if region.op == "not" else (1, region)
    if (side := _side(inner)) is not None:
        yield from (sign * side + shift for shift in (ZERO, _HALF / 2, -_HALF / 2))
    elif step is not None and (missing := _missing(inner, step)) is not None:
        yield sign * (_HALF - missing)


def _side(test: Term) -> Term | None:
    """A formula that is positive where an inequality is true."""
    sign, test = (-1, test.args[0]) if test.op == "not" else (1, test)
    if test.op != "cmp" or test.data & ~NIL not in (NEG, POS):
        return None
    return (test.args[0] - test.args[1]) * (-sign if test.data & NEG else sign)


def _missing(condition: Term, step: Term) -> Term | None:
    """How many of the inequalities that a condition asks for are false."""
    if condition.op == "forall" and condition.args[1:]:
        each = _missing(condition.args[0], step)
        return each and make("bigsum", (each, *condition.args[1:]), condition.data[:1])
    if condition.op == "and":
        parts = [_missing(part, step) for part in condition.args]
        return total(filter(None, parts)) if all(parts) else None
    side = _side(condition)
    return side and 1 - apply(step, side)


def _on_a_cube(claim: Universal, target: Term, step: Term | None) -> Iterator[Term]:
    """Networks that read the number of large entries, where each entry has one of two values."""
    task, k = expect(claim.body, Possible).task, new_variable("k", claim)
    if (inputs := cube(task.domain)) is None:
        return
    ones = inputs.scaled(inputs.entry_sum(k.data), inputs.length)
    if task.classifies:
        for gate in (ones - _HALF, ones - inputs.length + _HALF):  # OR, then AND
            yield from (gate, -gate)
    value = inputs.sum_with(k)
    heights = rewrite(target, "bigsum", lambda t: value if inputs.name in t.free else t)
    if inputs.low == -1 and inputs.high == 1:
        parity = 1 - 2 * call("mod", inputs.length - k, 2)
        heights = rewrite(heights, "bigprod", lambda t: parity if inputs.name in t.free else t)
    if inputs.name not in heights.free:
        table = _Table(
            k, if_(heights, _HALF, -_HALF) if task.classifies else heights, inputs.length
        )
        yield table.stairs(apply(step, ones - k + _HALF)) if step else table.broken_line(ones)


def _interpolants(claim: Universal, target: Term, step: Term | None) -> Iterator[Term]:
    """Stairs or a broken line on an even grid, with a unit of the first layer for each joint."""
    possible, (low, high) = expect(claim.body, Possible), segment(claim)
    width = next(iter(possible.family.layers.widths), None)
    if width is None or width is ZERO or possible.task.within in (ZERO, "any"):
        return
    x, k = var(possible.task.inputs[0]), new_variable("k", claim)
    cell = (high - low) / (width + 1 if step else width)
    if step is None:
        nodes = _Table(k, substitute(target, {x.data: low + k * cell}), width)
        yield nodes.broken_line((x - low) / cell)
        return
    middles = _Table(k, substitute(target, {x.data: low + (k + _HALF) * cell}), width)
    gain = ONE if step.ops & {"step", "sign"} else _SHARPNESS * (width + 1) / cell
    yield middles.stairs(apply(step, gain * (x - low - k * cell)))


@dataclass(frozen=True)
class _Table:
    """A height for each value of an index from 0 to `last`."""

    index: Term
    height: Term
    last: Term

    def _at(self, place: Term) -> Term:
        return substitute(self.height, {self.index.data: place})

    def _rise(self, place: Term) -> Term:
        return self._at(place) - self._at(place - 1)

    def stairs(self, unit: Term) -> Term:
        """The heights in turn, as the unit of each index switches on."""
        k = self.index
        return self._at(ZERO) + fold("bigsum", k.data, ONE, self.last, self._rise(k) * unit)

    def broken_line(self, position: Term) -> Term:
        """ReLUs that join the heights, at a position from 0 to `last`."""
        k = self.index
        bend = (self._rise(k + 1) - self._rise(k)) * call("relu", position - k)
        start = self._at(ZERO) + self._rise(ONE) * call("relu", position)
        return start + fold("bigsum", k.data, ONE, self.last - 1, bend)
