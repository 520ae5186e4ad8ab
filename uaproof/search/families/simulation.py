"""The units of one family, rebuilt as small networks of another's."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, product

from flint import fmpq

from uaproof.errors import InvalidInput, Rejected
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Contains, Holds, Possible, Proposition
from uaproof.kernel.claims.rules.logic import Each
from uaproof.kernel.claims.rules.witness import member
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.claims.universal import as_universal, has_logic
from uaproof.kernel.core.functions import ARITY
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import ONE, Term, X, apply, call, compare, rewrite, subterms
from uaproof.kernel.networks.activations import breaks
from uaproof.kernel.networks.rules.simulate import Simulate, unit_family
from uaproof.search.budget import Budget
from uaproof.search.plan import proof_of
from uaproof.search.tools.layers import layer
from uaproof.search.tools.rounding import nearest_fraction
from uaproof.tactics.claims.witness import Network

Unit = tuple[fmpq, fmpq]
"""A weight and a bias."""
_0, _1 = fmpq(0), fmpq(1)
_REPEATERS = ((_1, _0, _1, _0), (_1, -_1 / 2, _1, _0))
"""A unit's weight and bias, then its output's, that may give back the values of such a unit."""
_MOST_ARGUMENTS = 4
"""Inner arguments of an activation that are lined up with those of the other."""
_SAMPLES = (-3.1, 2.9, 25)
"""Evenly spaced points at which units are fitted. They miss the usual breaks."""
_RESIDUAL, _LARGEST_DENOMINATOR = 1e-7, 10**5
_SIZES = Each(())
"""Stands for the proof that symbolic sizes are enough."""


def simulation(
    goal: Proposition, prove: Callable[[Proposition], Step | None], budget: Budget
) -> Simulate | None:
    """The other family's units rebuilt from ours. `prove` shows that symbolic sizes are enough."""
    for step in _simulations(expect(as_universal(goal).body, Contains), budget):
        with suppress(Rejected, InvalidInput):
            *_, (last, proof) = (goal, None), *replace(step, sizes=_SIZES).reduce(goal)
            if proof is not _SIZES:
                return step
            if sizes := prove(expect(last, Proposition)):
                return replace(step, sizes=sizes)
    return None


def _simulations(goal: Contains, budget: Budget) -> Iterator[Simulate]:
    ours, theirs = goal.family.activation, goal.other.activation
    if ours is theirs:
        yield Simulate(None, None)
    if theirs.free - {"x"}:
        by_relus = rewrite(
            theirs,
            "leaky_relu",
            lambda t: call("relu", t.args[0]) - t.args[1] * call("relu", -t.args[0]),
        )
        yield from (Simulate(None, None, formula=f) for f in dict.fromkeys([theirs, by_relus]))
    if (
        goal.family.hidden
        or goal.other.hidden
        or has_logic((ours, theirs))
        or (ours + theirs).free - {"x"}
    ):
        return
    unit = _copy(goal, theirs, budget, may_be_affine=True) if goal.other.layers.widths else None
    yield Simulate(unit, None)
    yield Simulate(unit, _copy(goal, X, budget, may_be_affine=False))
    for weight, bias, scale, shift in _REPEATERS:
        net = Net(("x",), (layer([[weight, bias]], ours), layer([[scale, shift]])))
        if proof := proof_of(Holds(("x",), compare(net.terms([ours])[0], "==", ours)), budget):
            yield Simulate(unit, (net, proof), repeats=True)


def _copy(
    goal: Contains, function: Term, budget: Budget, *, may_be_affine: bool
) -> tuple[Net, Step] | None:
    """A narrow network in x that equals a function, with the proof."""
    for net in _candidates(goal, function, budget, may_be_affine=may_be_affine):
        with suppress(Rejected):
            copy = member(unit_family(goal, len(net.layers) - 1), ("x",), 1, net)
            if proof := proof_of(Holds(("x",), compare(copy.terms()[0], "==", function)), budget):
                return net, proof
    return None


def _candidates(
    goal: Contains, function: Term, budget: Budget, *, may_be_affine: bool
) -> Iterator[Net]:
    activation = goal.family.activation
    if may_be_affine and (line := affine_parts(normal(function), ["x"])):
        yield Net(("x",), (layer([[line[0][0], line[1]]]),))
    family = unit_family(goal, 1)
    for units in _guesses(activation, function):
        features = [apply(activation, weight * X + bias) for weight, bias in units]
        row = _interpolated([*features, *[X] * family.skip, ONE], function)
        if row is not None:
            skip = [[row.pop(-2)]] if family.skip else None
            yield Net(("x",), (layer(units, activation), layer([row], skip=skip)))
    proof = proof_of(Possible(family, Task(("x",), (function,), False)), budget)
    if isinstance(proof, Network):
        yield proof.network


def _guesses(activation: Term, function: Term) -> Iterator[list[Unit]]:
    """One unit whose breaks or inner arguments line up with the function's; then a few."""
    ours, theirs = ([b.at for b in breaks(f) or ()] for f in (activation, function))
    units = [(_1, _0)]
    for first, last in (
        ((theirs[0], theirs[-1]), (theirs[-1], theirs[0])) if ours and theirs else ()
    ):
        weight = (ours[-1] - ours[0]) / (last - first) if ours[1:] and theirs[1:] else _1
        units.append((weight, ours[0] - weight * first))
    for (a, b), (c, d) in product(_arguments(activation), _arguments(function)):
        for scale in (_1, 2 * _1, _1 / 2, -_1):  # by which the usual activations differ
            units.append((scale * c / a, (scale * d - b) / a))
    units = list(dict.fromkeys([*units, *((_1, fmpq(k, 2)) for k in (-1, 1, -2, 2))]))
    yield from ([unit] for unit in units)
    yield from ([(w, b), (-w, 2 * ours[0] - b if ours else -b)] for w, b in units)
    if len(ours) > 1 < len(theirs):  # a unit that saturates, across each gap between breaks
        spans = [((ours[-1] - ours[0]) / (b - a), a) for a, b in pairwise(theirs)]
        yield [(weight, ours[0] - weight * start) for weight, start in spans]


def _arguments(f: Term) -> list[Unit]:
    """x, and the affine maps of it to which the formula applies a function."""
    inner = (affine_parts(normal(t.args[0]), ["x"]) for t in subterms(f) if t.op in ARITY)
    return list(dict.fromkeys([(_1, _0), *((w, b) for [w], b in filter(None, inner) if w)]))[
        :_MOST_ARGUMENTS
    ]


def _interpolated(features: list[Term], function: Term) -> list[fmpq] | None:
    """Simple coefficients with which the features agree with the function, in floating point."""
    import numpy as np

    from uaproof.numeric.floats import evaluate
    from uaproof.search.tools.fitting import identity_weights

    at = {"x": np.linspace(*_SAMPLES)}
    table, wanted = np.stack([evaluate(f, at) for f in features], axis=1), evaluate(function, at)
    row = identity_weights(table, wanted, _RESIDUAL)
    return None if row is None else [nearest_fraction(v, _LARGEST_DENOMINATOR) for v in row]
