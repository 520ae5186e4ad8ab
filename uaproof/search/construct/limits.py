"""Targets that networks of a fixed width tend to, as their weights grow without bound."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np
from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts, linear, summands
from uaproof.kernel.core.steps import never
from uaproof.kernel.core.terms import (
    ONE,
    ZERO,
    Term,
    X,
    all_of,
    call,
    compare,
    if_,
    num,
    subterms,
    var,
)
from uaproof.kernel.networks.rules.closure import Jet
from uaproof.kernel.networks.rules.rescaling import Rescaling
from uaproof.numeric.floats import evaluate
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN, affirmed
from uaproof.search.construct import exact
from uaproof.search.construct.approximate import closure
from uaproof.search.plan import proof_of
from uaproof.search.tools.charts import radius
from uaproof.search.tools.fitting import identity_weights
from uaproof.search.tools.layers import layer
from uaproof.search.tools.planes import formula
from uaproof.search.tools.polynomials import polynomial
from uaproof.search.tools.rounding import simple_ratio
from uaproof.search.tools.splines import asymptotes
from uaproof.tactics.claims.witness import Network

Plane = tuple[fmpq, ...]
_0, _1, _HALF = fmpq(0), fmpq(1), fmpq(1, 2)
_MOST_ORDER = 6
_SCALES = (_1, 2 * _1, _HALF, -_1, -2 * _1, -_HALF)
"""Between the argument of the target and that of the units: tanh(z) is made of sigmoid(2*z)."""
_GAPS = (fmpq(1, 4), fmpq(1, 2**8), fmpq(1, 2**24))


def by_derivatives(goal: Possible, budget: Budget) -> Answer | None:
    """Derivatives of the activation as difference quotients, one set for each argument."""
    family, task = goal.family, goal.task
    if family.widths[1:] or not family.widths[0] or not is_smooth(family.activation):
        return None
    jets, rests = [], []
    for output, f in enumerate(task.formulas):
        rest = ZERO
        for plane, part in _by_argument(normal(f), task.inputs).items():
            if plane is None:
                rest += part
            elif found := _jet(goal, output, plane, part):
                jets.append(found[0])
                rest += found[1]
            else:
                return None
        rests.append(rest)
    if not jets:
        return None
    box = all_of(compare(call("abs", var(name)), "<=", 1) for name in task.inputs)
    step = closure.chain(Possible(family, replace(task, target=tuple(rests), domain=box)), budget)
    if step is None:
        return None
    if (size := radius(task.inputs, task.domain)) is not None:
        return affirmed(goal, [replace(step, jets=tuple(jets), radius=size)], budget)
    bound = fmpq(4) ** (2 + max(len(jet.scales) for jet in jets))
    return affirmed(goal, [replace(step, jets=tuple(jets), radius=bound, everywhere=True)], budget)


def _by_argument(p: Term, inputs: Sequence[str]) -> dict[Plane | None, Term]:
    """The terms of a normal form, by the affine argument of their functions, up to a factor."""
    groups: dict[Plane | None, list[tuple[Term, fmpq]]] = defaultdict(list)
    firsts: dict[Plane, Plane] = {}
    for monomial, c in summands(p):
        if (plane := _argument(monomial, inputs)) is not None:
            plane = firsts.setdefault(tuple(v / next(filter(None, plane)) for v in plane), plane)
        groups[plane].append((monomial, c))
    return {plane: linear(parts) for plane, parts in groups.items()}


def _argument(monomial: Term, inputs: Sequence[str]) -> Plane | None:
    """The affine argument of a function in it; or its one variable, unless it is a polynomial."""
    arguments = [t.args[0] for t in subterms(monomial) if t.op in ANALYTIC and t.free]
    if len(monomial.free) == 1 and polynomial(monomial, inputs) is None:
        arguments.append(var(min(monomial.free)))
    parts = next(filter(None, (affine_parts(t, inputs) for t in arguments)), None)
    return None if parts is None else (*parts[0], parts[1])


def _jet(goal: Possible, output: int, plane: Plane, part: Term) -> tuple[Jet, Term] | None:
    """The shortest jet that seems to equal the part, but for a constant; and that constant."""
    s, inputs = goal.family.activation, goal.task.inputs
    named = dict(zip(inputs, np.random.default_rng(0).normal(size=(len(inputs), 64)), strict=True))
    wanted = evaluate(part, named)
    axes = [tuple(fmpq(i == k) for i in range(len(plane))) for k in range(len(plane))]
    sizes = range(1, min(goal.family.widths[0] or 0, _MOST_ORDER) + 1)
    for size, move, scale in product(sizes, [*axes[::-1], plane], _SCALES):
        jet = Jet(output, tuple(scale * v for v in plane), move, ())
        terms = (replace(jet, scales=(*[_0] * k, _1)).value(s, inputs) for k in range(size))
        columns = np.column_stack([evaluate(normal(t), named) + 0 * wanted for t in (*terms, ONE)])
        if (weights := identity_weights(columns, wanted, 1e-9)) is not None:
            ratios = [r for w in weights if (r := simple_ratio(w, 1e-7)) is not None]
            if len(ratios) > size:
                return replace(jet, scales=tuple(ratios[:-1])), num(ratios[-1])
    return None


def by_rescaling(goal: Possible, budget: Budget) -> Answer | None:
    """An exact network of the kink or the step that steep units tend to."""
    task = goal.task
    is_curved = any(not normal(f).ops.isdisjoint(ANALYTIC) for f in task.formulas)
    if is_curved if task.size is None else task.within != "any":
        return None
    for draft in _drafts(goal):
        with budget.aside(), suppress(Rejected):
            if answer := affirmed(goal, _steps(goal, draft, budget), budget):
                return answer
    return None


def _drafts(goal: Possible) -> Iterator[Rescaling]:
    """One unit; and the difference of two, which makes a step of a kink."""
    if (ends := asymptotes(goal.family.activation)) is None:
        return
    blank = Net(goal.task.inputs, (layer([[0] * (len(goal.task.inputs) + 1)]),))
    (left, low), (right, high) = ends
    if left != right or (not left and low != high):
        yield Rescaling(((_1, _1, _0),), ends, blank, _1, OPEN)
    if left != right:
        ramp = ((_1, _1, _HALF), (-_1, _1, -_HALF))
        yield Rescaling(ramp, ((_0, left), (_0, right)), blank, _1, OPEN)


def _steps(goal: Possible, draft: Rescaling, budget: Budget) -> Iterator[Rescaling]:
    family, task = draft.limits(goal.family), replace(goal.task, within=ZERO, norm="max")
    (_, low), (_, high) = draft.asymptotes
    activations = [family.activation]
    if draft.is_step:  # The value at the jump does not count on average, or across a gap.
        activations += [if_(compare(X, side, 0), high, low) for side in (">", ">=")]
    for activation in activations if 0 not in family.widths else ():
        limit = Possible(replace(family, activation=activation), task)
        found = exact.witness(limit, budget) if task.size is None else _on_rows(limit, budget)
        if found is None:
            continue
        if not draft.is_step or task.size is not None:
            yield replace(draft, network=found.network)
        elif goal.task.norm != "max":
            yield replace(
                draft, network=found.network, gap=1 / (radius(task.inputs, task.domain) or _1)
            )
        else:
            moved = ((_cleared(found.network, task, gap, budget), gap) for gap in _GAPS)
            yield from (replace(draft, network=net, gap=gap) for net, gap in moved if net)


def _on_rows(goal: Possible, budget: Budget) -> Network | None:
    with budget.sparing(2 / 3):
        return proof if isinstance(proof := proof_of(goal, budget), Network) else None
    return None


def _cleared(net: Net, task: Task, gap: fmpq, budget: Budget) -> Net | None:
    """The network with each step moved, if need be, so that the domain keeps `gap` away from it."""
    first, biases = net.layers[0], []
    for row, bias in zip(first.weights.rows, first.bias, strict=True):
        for moved in (bias, bias - gap, bias + gap):
            near = compare(call("abs", formula((*row, moved), task.inputs)), "<", gap)
            if proof_of(never(task.domain, near), budget):
                biases.append(moved)
                break
        else:
            return None
    return replace(net, layers=(replace(first, bias=tuple(biases)), *net.layers[1:]))
