"""Counts at every size, and targets that have more pieces than a family's networks."""

from collections.abc import Iterator
from contextlib import suppress

from uaproof.errors import Rejected
from uaproof.kernel.analysis.regularity import powers
from uaproof.kernel.claims.layered import is_affine
from uaproof.kernel.claims.propositions import (
    Count,
    Possible,
)
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.logic import at
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import Step, denied, expect
from uaproof.kernel.core.terms import (
    LOGICAL,
    ONE,
    ZERO,
    Term,
    X,
    apply,
    call,
    fresh,
    substitute,
    subterms,
    total,
    var,
)
from uaproof.kernel.networks.activations import breaks, kink_count
from uaproof.kernel.networks.rules.general import (
    GeneralRule,
    on_diagonal,
    one_function,
)
from uaproof.kernel.networks.rules.general.pieces import (
    CountFormula,
    FewPieces,
    Sawtooth,
    WidthBounds,
    iterate_of,
    spline_pieces,
)
from uaproof.search.budget import Budget
from uaproof.search.completion import OPEN
from uaproof.search.sizes.domains import segment
from uaproof.search.sizes.obligations import first_proved
from uaproof.search.sizes.polynomials import spline_of
from uaproof.search.sizes.problem import Problem

_SWITCHES = ("step", "sign", "relu", "abs")


def few_pieces(problem: Problem, budget: Budget) -> Step | None:
    claim = problem.claim
    with suppress(Rejected):
        rules = list(_sawteeth(claim)) or _differences(claim)
        return first_proved(problem, rules, budget)
    return None


def _differences(claim: Universal) -> Iterator[FewPieces]:
    """Groups of points, one for each piece that a network can have. Raises Rejected."""
    possible = denied(claim.body, Possible)
    family, pieces = possible.family, spline_of(possible.family.activation)
    sees_inputs = family.skip or not family.layers.widths
    order = 1 + max(*(max(powers(p)) for p in pieces.pieces), sees_inputs)
    may_touch = kink_count(family.activation) is not None
    target = on_diagonal(one_function(possible.task), claim, X)
    knots = list(_knots(target))
    for knot, gap in knots:
        reach = gap / (2 if may_touch else 4)
        yield FewPieces(OPEN, pieces, order, knot - reach, 2 * reach / order)
        if order == 1:  # A width that may be 0 gives a slope, and an uneven group shows a jump.
            yield FewPieces(OPEN, pieces, 2, knot - reach / 2, reach)
    if knots:
        return
    count, (low, high) = spline_pieces(family.layers, pieces), segment(claim)
    share = (high - low) / count
    for margin in [ZERO] if may_touch else _margins(claim, target, count):
        start, spacing = low + (X - 1 + margin) * share, (1 - 2 * margin) * share / order
        yield FewPieces(OPEN, pieces, order, start, spacing)


def _margins(claim: Universal, target: Term, count: Term) -> list[Term]:
    """The part of each share to leave at both its ends, so that no jump is in two groups."""
    low, high = segment(claim)
    error = denied(claim.body, Possible).task.least_tolerance
    margins = [1 / (8 * count), 1 / (8 * count**2)]
    if error.free.isdisjoint(claim.parameters) or not is_affine(target, frozenset("x")):
        return margins
    rise = call("abs", apply(target, high) - apply(target, low)) / count
    return [margins[0], (1 - 2 * error / rise) / 4]  # Half the slack is left.


def _knots(target: Term) -> Iterator[tuple[Term, Term]]:
    """Where the units of a sum in x switch, as a formula in their number x; and how far apart."""
    for t in subterms(target):
        if t.op != "bigsum" or "x" not in t.free:
            continue
        number = var(fresh("k", t))
        units = [u for u in subterms(at(t, t.args[1] + number - 1)) if u.op in _SWITCHES]
        for unit in units[:1]:
            at_zero, at_one = (apply(unit.args[0], end) for end in (ZERO, ONE))
            if is_affine(unit.args[0], frozenset("x")):
                knot = canonical(at_zero / canonical(at_zero - at_one))
                knot = substitute(knot, {number.data: X})
                yield knot, canonical(apply(knot, X + 1) - knot)


def count(problem: Problem, budget: Budget) -> Step | None:
    """A claim that asks for the number gets a proof only if that gives the number."""
    claim, body = problem.claim, expect(problem.claim.body, Count)
    rules: list[GeneralRule] = []
    with suppress(Rejected):
        rules += _sawteeth(claim)
    formula = CountFormula(OPEN, total(segment(claim)) / 2)
    with suppress(Rejected):
        least, most, _ = formula.bounds(claim)
        is_one_sided = bool(body.low) != bool(body.high)
        if least is most or is_one_sided or (body.low and not body.low.free):
            rules.append(formula)
    if body.low or body.high:
        rules.append(WidthBounds(OPEN))
    if not rules:
        budget.note("No formula in the sizes was found; state one, as in `equals`.")
    return first_proved(problem, rules, budget)


def _sawteeth(claim: Universal) -> Iterator[Sawtooth]:
    """The corners of an iterated map on the domain, or on [0, 1]. Raises Rejected."""
    teeth, (low, high) = iterate_of(claim.body), segment(claim)
    if teeth.op != "iterate" or low.op != "num" or high.op != "num":
        return
    turn = at(teeth, X)
    if turn.free == {"x"} and not turn.ops & LOGICAL:
        inner = [b.at for b in breaks(turn) or () if low.data < b.at < high.data]
        yield Sawtooth(OPEN, (low.data, *inner, high.data), normal(turn, {"x": low}) is low)
