"""Piecewise-linear systems with many cases, refuted by clauses that the cases share."""

from dataclasses import dataclass

from flint import fmpq

from uaproof.kernel.core import ranges
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import opposite
from uaproof.kernel.core.polynomials import linear
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Refutation, Subgoals, require
from uaproof.kernel.core.terms import (
    BINDERS,
    NEG,
    NIL,
    POS,
    TRUE,
    ZERO,
    Term,
    all_of,
    conjuncts,
    has_sign,
    make,
    subterms,
)


@dataclass(frozen=True)
class Conflict:
    """Conditions that are not all true, for one of two reasons.

    With `weights`, the `conditions` are signs of sums, and their weighted sum is a constant of
    another sign. With `earlier`, the one condition is an `or`; each of its options completes an
    earlier conflict, so the `or` conflicts with all that remains of those.
    """

    conditions: tuple[Term, ...]
    weights: tuple[fmpq, ...] = ()
    earlier: tuple[int, ...] = ()


class Resolve(Refutation):
    """The last conflict is among the `facts`, which are defined and true at every solution.

    Each conflict that it rests on is among parts of those facts, so all of them are defined.
    """

    conflicts: tuple[Conflict, ...]

    def refute(self, state: State) -> Subgoals:
        found: list[frozenset[Term]] = []
        for conflict in self.conflicts:
            found.append(_joined(conflict, found) if conflict.earlier else _summed(conflict))
        require(
            found and found[-1] <= set(facts(state)), "the last conflict is not among the facts"
        )
        return ()


def _summed(conflict: Conflict) -> frozenset[Term]:
    forced, parts = ranges.with_signs(NIL), []
    for c, weight in zip(conflict.conditions, conflict.weights, strict=True):
        require(c.op == "cmp" and c.args[1] is ZERO, "not the sign of a sum", c)
        forced = forced.plus(ranges.with_signs(ranges.times(ranges.sign_of(weight), c.data)))
        parts.append((c.args[0], weight))
    left = linear(parts)
    require(
        left.op == "num" and not ranges.sign_of(left.data) & forced.signs(), "no conflict", left
    )
    return frozenset(conflict.conditions)


def _joined(conflict: Conflict, found: list[frozenset[Term]]) -> frozenset[Term]:
    [clause] = conflict.conditions
    require(clause.op == "or" and min(conflict.earlier) >= 0, "not a choice", clause)
    pairs = zip(clause.args, conflict.earlier, strict=True)
    return frozenset([clause]).union(*(found[k].difference(conjuncts(c)) for c, k in pairs))


def facts(state: State) -> list[Term]:
    """The state's total conditions, and what each relu and `if` in them is."""
    found = [c for c in state.conditions() if defined(c) is TRUE and not c.ops & BINDERS]

    def gap(a: Term, b: Term, signs: int) -> Term:
        return has_sign(linear([(a, 1), (b, -1)]), signs)

    for t in list(subterms(*found)):
        if defined(t) is not TRUE:
            continue
        if t.op == "relu":
            [z] = t.args
            on = all_of([has_sign(z, POS), gap(t, z, NEG | NIL)])
            found += [has_sign(t, POS | NIL), gap(t, z, POS | NIL)]
            found.append(make("or", (on, has_sign(t, NEG | NIL))))
        elif t.op == "if":
            test, a, b = t.args
            options = all_of([test, gap(t, a, NIL)]), all_of([opposite(test), gap(t, b, NIL)])
            found.append(make("or", options))
            order = state.signs(linear([(a, 1), (b, -1)])) | NIL
            if order != NEG | NIL | POS:
                found += [gap(a, t, order), gap(t, b, order)]
    return list(dict.fromkeys(found))
