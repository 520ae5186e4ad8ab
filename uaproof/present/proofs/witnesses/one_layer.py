"""A formula, read as one hidden layer of steps or of relus."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.terms import ONE, Term
from uaproof.present.rational import scaled_terms


class Unit(NamedTuple):
    """The term outgoing*op(argument), where the argument is weights*inputs + bias."""

    outgoing: fmpq
    argument: Term
    weights: list[fmpq]
    bias: fmpq


class OneLayer(NamedTuple):
    op: str
    units: list[Unit]
    bias: fmpq


def one_layer(output: Term, inputs: Sequence[str]) -> OneLayer | None:
    """None unless it is a constant plus units of one of those two kinds."""
    terms = [(t, scale) for t, scale in scaled_terms(output) if scale]
    calls = [(t, scale) for t, scale in terms if t is not ONE]
    if {t.op for t, _ in calls} not in ({"step"}, {"relu"}):
        return None
    units = []
    for t, scale in calls:
        parts = affine_parts(normal(t.args[0]), inputs)
        if parts is None or not any(parts[0]):
            return None
        units.append(Unit(scale, t.args[0], *parts))
    return OneLayer(calls[0][0].op, units, sum((c for t, c in terms if t is ONE), fmpq()))
