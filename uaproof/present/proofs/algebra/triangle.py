"""A bound on a size from bounds on other sizes, by the triangle inequality."""

from collections.abc import Sequence
from itertools import combinations

from flint import fmpq, fmpq_mat

from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import summands
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    Term,
    all_of,
    call,
    combination,
    compare,
    make,
    total,
)
from uaproof.present.document import Block, Display, Inline, Paragraph
from uaproof.present.proofs.aims import Aim, as_said, rising
from uaproof.present.tidy import tidy

_MOST_BOUNDS = 6


def _parts(condition: Term) -> list[Term]:
    """The conjuncts. A bound on a maximum is one on each argument, and abs stays whole."""
    condition = as_said(condition)
    if condition.op == "and":
        return [part for inner in condition.args for part in _parts(inner)]
    if condition.op != "cmp":
        return [condition]
    test = rising(condition)
    if test.args[0].op == "max" and test.data & ~NIL == NEG:
        each = (make("cmp", (a, test.args[1]), test.data) for a in test.args[0].args)
        return _parts(all_of(each))
    return [test]


def _is_bound(test: Term) -> bool:
    return test.op == "cmp" and test.data & ~NIL == NEG and test.args[0].op == "abs"


def _multiples(wanted: Term, given: Sequence[Term]) -> list[fmpq] | None:
    """The only numbers by which the given formulas add up to the wanted one."""
    columns = [dict(summands(normal(t))) for t in (*given, wanted)]
    monomials = dict.fromkeys(m for column in columns for m in column)
    rows, rank = fmpq_mat([[column.get(m, 0) for column in columns] for m in monomials]).rref()
    count = len(given)
    if rank != count or rows[count - 1, count - 1] != 1:
        return None
    return [rows[i, count] for i in range(count)]


def _one_bound(goal: Term, bounds: Sequence[Term], aim: Aim) -> list[Block]:
    size, limit = goal.args
    subsets = (some for k in range(len(bounds)) for some in combinations(bounds, k + 1))
    for some in subsets:
        inner = [bound.args[0].args[0] for bound in some]
        if not (scales := _multiples(size.args[0], inner)):
            continue
        weights = list(map(abs, scales))
        most = tidy(normal(combination(zip((b.args[1] for b in some), weights, strict=True))))
        is_strict = any(not b.data & NIL and w for b, w in zip(some, weights, strict=True))
        signs = (compare(bound.args[1], ">=", 0) for bound in some)
        if not aim.knowing(*signs).follows(make("cmp", (most, limit), goal.data | NIL * is_strict)):
            continue
        whole = combination(zip(inner, scales, strict=True))
        sizes = combination(zip((call("abs", t) for t in inner), weights, strict=True))
        steps: list[Inline] = [" == ", call("abs", whole), " <= ", sizes] if len(some) > 1 else []
        rest: list[Inline] = [] if normal(most) is normal(limit) else [" <= ", limit]
        return [Display(size, *steps, " < " if is_strict else " <= ", most, *rest)]
    return []


def _with_variable_weights(goal: Term, bounds: Sequence[Term], aim: Aim) -> list[Block]:
    """For a weighted sum of bounded variables, whose weights are formulas in the other ones."""
    size, limit = goal.args
    limits = {b.args[0].args[0]: b.args[1] for b in bounds if b.args[0].args[0].op == "var"}
    inner = normal(size.args[0])
    if not goal.data & NIL or not inner.ops <= {"num", "var", "sum", "mul"}:
        return []
    weights = {e: tidy(normal(derivative(inner, e.data))) for e in limits if e.data in inner.free}
    if not weights or normal(total(w * e for e, w in weights.items())) is not inner:
        return []
    sizes = total(call("abs", w) * call("abs", e) for e, w in weights.items())
    most = total(call("abs", w) * limits[e] for e, w in weights.items())
    if not aim.follows(compare(most, "<=", limit)):
        return []
    rest: list[Inline] = [] if normal(most) is normal(limit) else [" <= ", limit]
    return [Display(size, " <= ", sizes, " <= ", most, *rest)]


def by_triangle(aim: Aim) -> list[Block]:
    """Nothing unless each part of the goal is such a bound."""
    goals, bounds = _parts(aim.goal), list(filter(_is_bound, _parts(all_of(aim.facts))))
    if aim.shown or not all(map(_is_bound, goals)) or not 1 < len(bounds) <= _MOST_BOUNDS:
        return []
    lines = [
        _one_bound(goal, bounds, aim) or _with_variable_weights(goal, bounds, aim) for goal in goals
    ]
    if not all(lines):
        return []
    start = Paragraph("By the triangle inequality, and then by the bounds that are given,")
    return [start, *(block for line in lines for block in line)]
