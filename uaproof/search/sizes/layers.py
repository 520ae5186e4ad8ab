"""A formula in the sizes, arranged into the layers of a family."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from uaproof.errors import InvalidInput, Rejected
from uaproof.kernel.claims.layered import argument_of
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.claims.universal import Universal, is_vector
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    Term,
    X,
    apply,
    call,
    combination,
    make,
    rewrite,
)
from uaproof.kernel.networks.rules.general import GeneralRule
from uaproof.kernel.networks.rules.general.construction import Layered, Tournament
from uaproof.kernel.rules import admit
from uaproof.search.completion import OPEN

_RELU = call("relu", X)
_BY_RELUS: dict[str, Callable[..., Term]] = {
    "abs": lambda a: call("relu", a) + call("relu", -a),
    "max": lambda a, b: b + call("relu", a - b),
    "min": lambda a, b: a - call("relu", a - b),
}
_SMOOTH_RELUS = ("relu", "softplus", "silu", "gelu")
"""The activations s with s(x) - s(-x) = x."""


def layouts(claim: Universal, formulas: tuple[Term, ...]) -> tuple[list[GeneralRule], str]:
    """The ways in which formulas are a network of the family, and why the first is not."""
    possible, rules, complaint = expect(claim.body, Possible), [], ""
    for rule in _arrangements(formulas, possible.family, frozenset(possible.task.inputs)):
        try:
            admit(claim, rule)
            rule.obligations(claim)
            rules.append(rule)
        except (Rejected, InvalidInput) as error:
            complaint = complaint or str(error).partition(":")[0]
    return rules, complaint


def _arrangements(
    formulas: tuple[Term, ...], family: Family, inputs: frozenset[str]
) -> Iterator[GeneralRule]:
    if formulas[0].op in ("bigmax", "bigmin"):
        yield Tournament(OPEN, formulas[0])
    wire = _wire(family.activation)
    versions = [formulas]
    if wire is not None:
        with suppress(Rejected):
            versions.append(tuple(_LayerAlignment(family, inputs, wire).outputs(formulas)))
    for outputs in dict.fromkeys(versions):
        yield Layered(OPEN, outputs)
        if wire is not None:
            yield Layered(OPEN, outputs, wire)


def _wire(activation: Term) -> Term | None:
    """One layer that equals x."""
    if activation.args[:1] != (X,):
        return None
    odd = activation - apply(activation, -X)
    if activation.op == "leaky_relu":
        return odd / (1 + activation.args[1])
    return odd if activation.op in _SMOOTH_RELUS else None


class _LayerAlignment:
    """Rewrites formulas so that each unit reads one layer, by passing values on through wires."""

    def __init__(self, family: Family, inputs: frozenset[str], wire: Term) -> None:
        self.family, self.inputs, self.wire = family, inputs, wire

    def outputs(self, formulas: tuple[Term, ...]) -> list[Term]:
        if self.family.activation is _RELU:
            formulas = tuple(map(self._in_relus, formulas))
        depth = max(1, *map(self._level, formulas))
        return [self._at(t, depth) for t in formulas]

    def _in_relus(self, t: Term) -> Term:
        def changed(node: Term) -> Term:
            return _BY_RELUS[node.op](*node.args) if node.free & self.inputs else node

        for op in _BY_RELUS:
            t = rewrite(t, op, changed)
        return t

    def _varying(self, t: Term) -> list[Term]:
        """The arguments through which a term depends on the inputs."""
        if t.op == "iterate":
            return []
        return [part for part in t.args if part.free & self.inputs]

    def _level(self, t: Term) -> int:
        if not t.free & self.inputs:
            return 0
        if (argument := argument_of(self.family.activation, t)) is not None:
            return 1 + self._level(argument)
        return max(map(self._level, self._varying(t)), default=0)

    def _at(self, t: Term, level: int) -> Term:
        """The same value, as an affine function of the units at this level."""
        if not t.free & self.inputs:
            return t
        if t.op == "iterate":
            body = _LayerAlignment(self.family, frozenset([t.data[0]]), self.wire).outputs(
                t.args[:1]
            )
            return make(t.op, (*body, *t.args[1:]), t.data)
        if "iterate" in t.ops:
            parts = (self._at(part, level) if "iterate" in part.ops else part for part in t.args)
            return make(t.op, tuple(parts), t.data)
        if self._level(t) < level and not is_vector(t):
            return apply(self.wire, self._at(t, level - 1))
        if level and (argument := argument_of(self.family.activation, t)) is not None:
            return apply(self.family.activation, self._at(argument, level - 1))
        if t.op == "sum":
            return self._sum_at(t, level)
        return make(t.op, tuple(self._at(part, level) for part in t.args), t.data)

    def _sum_at(self, t: Term, level: int) -> Term:
        """The parts of a sum that are at lower levels share one wire."""
        parts, lagging = [], []
        for part, weight in zip(t.args, t.data, strict=True):
            if part.free & self.inputs and self._level(part) < level:
                lagging.append((part, weight))
            else:
                parts.append((self._at(part, level), weight))
        if lagging:
            parts.append((self._at(combination(lagging), level), 1))
        return combination(parts)
