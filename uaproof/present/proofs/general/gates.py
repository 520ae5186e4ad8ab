"""A network of steps, read as gates that say whether all or any of some half-spaces hold."""

from typing import NamedTuple

from flint import fmpq

from uaproof.kernel.claims.layered import is_affine
from uaproof.kernel.core.logic import at, for_each
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    LOGICAL,
    ONE,
    ZERO,
    Term,
    all_of,
    any_of,
    combination,
    compare,
    make,
    negation,
    subterms,
    total,
    var,
)
from uaproof.present.document import Block, Paragraph, series
from uaproof.present.proofs.sentences import said
from uaproof.present.tidy import collected

_HALF = ONE / 2


class Gate(NamedTuple):
    """Where a sum of steps is positive, with the argument. Elsewhere it is negative."""

    condition: Term
    argument: list[Block]


def as_gates(output: Term, inputs: frozenset[str]) -> list[Block]:
    """The sign of the output at the points where no first unit sees 0; or nothing."""
    gate = _gate(output, inputs, "the output")
    return gate.argument if gate else []


def linear_parts(t: Term, inputs: frozenset[str]) -> list[tuple[Term, fmpq]]:
    """The terms of a sum with their coefficients, also where a sum over an index holds them."""
    if t.op == "sum":
        pairs = zip(t.args, t.data, strict=True)
        return [(part, c * k) for arg, c in pairs for part, k in linear_parts(arg, inputs)]
    if t.op == "bigsum" and t.args[1] is ONE and not inputs.isdisjoint(t.free):
        return [
            (make(t.op, (part, *t.args[1:]), t.data), k) if part.free else (t.args[2] * part, k)
            for part, k in linear_parts(t.args[0], inputs)
        ]
    return [(t, fmpq(1))]


def _unit(t: Term, inputs: frozenset[str]) -> Gate | None:
    """Where a step is 1. Elsewhere it is 0."""
    if t.op != "step":
        return None
    if is_affine(t.args[0], inputs):
        return Gate(compare(t.args[0], ">", 0), [])
    return _gate(t.args[0], inputs, "what it sees")


def _gate(seen: Term, inputs: frozenset[str], name: str) -> Gate | None:
    parts = linear_parts(seen, inputs)
    steps = [t for t, _ in parts if not inputs.isdisjoint(t.free)]
    if any(t in steps and coefficient != 1 for t, coefficient in parts):
        return None
    are_folded = [t.op == "bigsum" and t.args[1] is ONE for t in steps]
    bodies = [at(t, var(t.data[0])) if f else t for t, f in zip(steps, are_folded, strict=True)]
    units = [unit for body in bodies if (unit := _unit(body, inputs))]
    count = total(t.args[2] if f else ONE for t, f in zip(steps, are_folded, strict=True))
    bias = combination(part for part in parts if part[0] not in steps)
    if not steps or len(units) < len(steps) or (count + bias).ops & LOGICAL:
        return None
    needs_all = normal(bias + count - _HALF) is ZERO
    if not needs_all and normal(bias + _HALF) is not ZERO:
        return None
    conditions = [
        _quantified(t, unit.condition, needs_all=needs_all) if is_folded else unit.condition
        for t, is_folded, unit in zip(steps, are_folded, units, strict=True)
    ]
    condition = (all_of if needs_all else any_of)(conditions)
    argument: list[Block] = []
    if any(t not in subterms(seen) for t in steps):
        argument += said(
            [f"With its constants collected, {name} is"], total([*steps, collected(bias)])
        )
    for body, unit in zip(bodies, units, strict=True):
        if unit.argument:
            argument += [Paragraph("Take the unit ", body, "."), *unit.argument]
        argument += said(
            [*(["So that unit"] if unit.argument else ["The unit ", body]), " is 1 if"],
            unit.condition,
            ", and is 0 otherwise.",
        )
    count = collected(count)
    cases = (
        ["is ", count, " if all its steps are 1, and at most ", collected(count - 1), " if not"]
        if needs_all
        else ["is at least 1 if any of its steps is 1, and 0 if not"]
    )
    argument += said(
        ["Then ", *series(steps, " + ", " + "), " ", *cases, f". So {name} is at least 1/2 if"],
        condition,
        ", and at most -1/2 otherwise.",
    )
    return Gate(condition, argument)


def _quantified(fold: Term, condition: Term, *, needs_all: bool) -> Term:
    index, length = fold.data[0], fold.args[2]
    if needs_all:
        return for_each(index, ONE, length, condition)
    return negation(for_each(index, ONE, length, negation(condition)))
