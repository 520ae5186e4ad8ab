"""Formulas that are networks already: the activation's own calls, layer by layer."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import fmpq

from uaproof.errors import GaveUp, TooLarge
from uaproof.kernel.analysis.regularity import unfolded
from uaproof.kernel.claims.networks import Layer, Net
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.normal import LARGE_NETWORK, normal
from uaproof.kernel.core.polynomials import affine_parts, linear, summands
from uaproof.kernel.core.terms import (
    CONDITIONS,
    ONE,
    Term,
    X,
    apply,
    call,
    combination,
    make,
    rewrite,
    subterms,
    var,
)
from uaproof.kernel.networks.probes import coefficient_rows
from uaproof.search.budget import Answer, Budget
from uaproof.search.construct.witnesses import try_network
from uaproof.search.tools.elimination import solution
from uaproof.search.tools.layers import layer

_UNIT = "smooth"
"""The operator that stands for the activation, since normal forms leave it alone."""
_RESPELLINGS = {
    "sigmoid": ("tanh", 2 * call("sigmoid", 2 * X) - 1),
    "tanh": ("sigmoid", (1 + call("tanh", X / 2)) / 2),
}
_MOST_PARTS = 60
"""Of a formula, each of which is tried as the argument of a unit."""


def attempt(goal: Possible, budget: Budget) -> Answer | None:
    formulas = goal.task.formulas
    given = [f.data[0] for f in formulas if f.op == "net" and f.data[0].size > LARGE_NETWORK]
    for net in given[:1] or networks(goal, formulas) if formulas else ():
        with budget.aside():
            if proof := try_network(goal, net, budget):
                return Answer(True, proof)
    return None


def networks(goal: Possible, formulas: Sequence[Term]) -> Iterator[Net]:
    """The network that the formulas spell out, if each unit reads only the layer before it."""
    s, inputs = goal.family.activation, goal.task.inputs
    targets = [unfolded(f) for f in formulas]
    if s.op in _RESPELLINGS and s.args == (X,):
        other, formula = _RESPELLINGS[s.op]
        targets = [rewrite(f, other, lambda t: apply(formula, t.args[0])) for f in targets]
    with suppress(GaveUp, TooLarge):
        is_plain = s is X or not s.free
        net = _layered(goal, [normal(f if is_plain else _marked(f, s)) for f in targets])
        if net is None and not is_plain and (s.args != (X,) or s.op == "mul"):
            net = _layered(goal, [normal(_regrouped(f, s, inputs)) for f in targets])
        yield from filter(None, [net])


def _layered(goal: Possible, sums: list[Term]) -> Net | None:
    family, inputs = goal.family, goal.task.inputs
    layers: list[Layer] = []
    while True:
        parts = [dict(summands(p)) for p in sums]
        units = list(dict.fromkeys(m for part in parts for m in part if m.op == _UNIT))
        rests = [linear((m, c) for m, c in part.items() if m.op != _UNIT) for part in parts]
        planes = [plane for rest in rests if (plane := affine_parts(rest, inputs)) is not None]
        direct = [w for w, _ in planes] if units and any(any(w) for w, _ in planes) else None
        if len(planes) < len(sums) or (direct and layers):
            return None
        kept = bool(layers) or family.has_output_bias  # else it may be within the tolerance
        rows = [
            [*([part.get(unit, fmpq()) for unit in units] or w), bias * kept]
            for part, (w, bias) in zip(parts, planes, strict=True)
        ]
        layers.insert(0, layer(rows, family.activation if layers else X, direct))
        if not units:
            return Net(inputs, tuple(layers))
        sums = [unit.args[0] for unit in units]


def _regrouped(t: Term, activation: Term, inputs: Sequence[str]) -> Term:
    """The term as a sum of units on its own parts, however its sums are bracketed or ordered."""
    if affine_parts(normal(t), inputs) is not None:
        return t
    parts = [p for p in subterms(t) if p is not t and p.free and p.op not in CONDITIONS]
    if len(parts) > _MOST_PARTS:
        raise GaveUp("The formula is too long to regroup.")
    columns = [ONE, *(normal(apply(activation, p)) for p in parts), *map(var, inputs), normal(t)]
    if (weights := solution(coefficient_rows(columns), len(columns) - 1)) is None:
        raise GaveUp("The formula is no sum of units.")
    found = []
    for k, weight in enumerate(weights):
        if weight and 0 < k <= len(parts):
            inner = _regrouped(parts[k - 1], activation, inputs)
            found.append((make(_UNIT, (inner,), ("s", 0)), weight))
        elif weight:
            found.append((columns[k], weight))
    return combination(found)


def _marked(t: Term, activation: Term) -> Term:
    """The term with each instance of the activation's formula as a `_UNIT` of its argument."""
    done: dict[Term, Term] = {}
    for part in subterms(t):
        argument = _argument(activation, part)
        if argument is not None and argument.free and apply(activation, argument) is part:
            done[part] = make(_UNIT, (done[argument],), ("s", 0))
        else:
            done[part] = make(part.op, tuple(done[a] for a in part.args), part.data)
    return done[t]


def _argument(pattern: Term, t: Term) -> Term | None:
    """The part of t that is where the pattern first has x."""
    while pattern is not X:
        if pattern.op != t.op or len(pattern.args) != len(t.args):
            return None
        pattern, t = next(pair for pair in zip(pattern.args, t.args, strict=True) if pair[0].free)
    return t
