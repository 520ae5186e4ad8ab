"""A relation between a few outputs, which every network obeys and the target breaks."""

from itertools import pairwise
from math import factorial

from flint import fmpq

from uaproof.kernel.analysis.laws import is_zero
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.terms import ZERO, Term, apply, call, combination, compare, fresh, num, var
from uaproof.present.document import Block, Display, Grid, Inline, Line, Paragraph, series
from uaproof.present.points import value_text
from uaproof.present.proofs.lower_bounds.bends import leading_coefficient, on_equal_intervals
from uaproof.present.proofs.lower_bounds.cancelling import (
    cancelled_monomials,
    degree_of,
    is_a_difference,
)
from uaproof.present.proofs.lower_bounds.monotone import why_at_most
from uaproof.present.proofs.lower_bounds.probes import place, two_sides
from uaproof.present.proofs.lower_bounds.separability import why_right
from uaproof.present.proofs.lower_bounds.weighted_probes import WeightedProbes
from uaproof.present.proofs.tolerance import beside_tolerance, with_decimal
from uaproof.present.proofs.witnesses.rows import MOST_INPUTS, target_cells
from uaproof.present.text import numeral

_MOST_POINTS = 8
"""A law with more terms is easier to read as a table of weights."""
_MOST_MONOMIALS = 10
_HEAVY = 30
"""Nobody would think of a law with a larger coefficient."""
_HIGH_ORDER = 4
"""From this order on, a difference is better described than written out."""


def _degree(probes: WeightedProbes) -> int | None:
    """That of every network, if it is plain that they are polynomials."""
    family = probes.family
    if family.hidden is not None:
        return None
    degree = degree_of(family.activation) if family.widths else 1
    if degree is None or (degree > 1 and len(family.widths) > 1):
        return None
    return max(degree, family.skip)


def by_differences(probes: WeightedProbes) -> list[Block]:
    """For a polynomial in one input whose degree is one more than any network's."""
    task, degree, order = probes.task, _degree(probes), probes.count - 1
    is_plain = len(task.inputs) == 1 and task.formulas and task.norm == "max"
    if not is_plain or task.classifies or not probes.rational or order < _HIGH_ORDER:
        return []
    if degree is None or degree >= order or (lead := leading_coefficient(task, order)) is None:
        return []
    if not is_a_difference(probes.points, [row[0] for row in probes.weights]):
        return []
    places = sorted(point[0] for point, _ in probes.rational)
    (spacing,) = {b - a for a, b in pairwise(places)}
    gap, x = lead * factorial(order) * spacing**order, var(task.inputs[0])
    c, m, h = (var(fresh(name, x)) for name in "cmh")
    times = f"{numeral(lead)}·" * (lead != 1)
    end = "So no network equals the target."
    if task.within is not ZERO:
        end = (
            "Each round at most doubles the largest error. So at one of the points the error is "
            f"at least that size over 2^{order}, which is "
            f"{beside_tolerance(num(abs(gap) / 2**order), task)}."
        )
    return [
        Paragraph(
            f"Take the values at the {order + 1} points from {numeral(places[0])} to "
            f"{numeral(places[-1])} that are {h.data} = {numeral(spacing)} apart. Replace them by "
            f"the differences of neighbours, and do so {order} times, until one number is left."
        ),
        Paragraph(
            "Each round lowers the degree of a polynomial: it turns the leading term ",
            c * call("pow", x, m),
            " into ",
            c * m * h * call("pow", x, m - 1),
            ", and a constant into 0. So a network ends as 0, while the target, with the leading "
            "term ",
            combination([(x**order, lead)]),
            f", ends as {times}{order}!·{h.data}^{order} = {numeral(gap)}.",
        ),
        Paragraph(end),
    ]


def chebyshevs_bound(probes: WeightedProbes) -> Term | None:
    """The least error against a polynomial of one degree more, if the probes only come near it."""
    task, degree = probes.task, _degree(probes)
    is_plain = len(task.inputs) == 1 and task.formulas and task.norm == "max"
    if not is_plain or task.classifies or degree is None or task.within is ZERO:
        return None
    if task.within == "any" and is_a_difference(probes.points, [row[0] for row in probes.weights]):
        return None
    is_heavy = any(abs(weight) > _HEAVY for _, weight in probes.rational)
    found = on_equal_intervals(task, 1, degree) if is_heavy else None
    return found[2] if found else None


def by_chebyshev(probes: WeightedProbes) -> list[Block]:
    if (least := chebyshevs_bound(probes)) is None:
        return []
    return [
        Paragraph(
            "The network has a lower degree than the target, so the error has the target's "
            "leading term. By Chebyshev's theorem, a polynomial with the leading term c·x^p "
            "reaches the size 2·|c|·(L/4)^p on any interval of length L. Here that is "
            f"{beside_tolerance(least, probes.task)}."
        )
    ]


def _of_polynomials(probes: WeightedProbes, law: Term) -> list[Block]:
    degree, weights = _degree(probes), [row[0] for row in probes.weights]
    if degree is None:
        return []
    monomials = cancelled_monomials(degree, probes.task.inputs, probes.points, weights)
    if not 0 < len(monomials) <= _MOST_MONOMIALS:
        return []
    kind = {0: "constant function", 1: "affine function"}.get(degree, "such polynomial")
    check: list[Inline] = ["To see that, put in ", *series(monomials), " for N. "]
    return [
        Paragraph(f"Every {kind} N obeys" if degree < 2 else _of_degree(degree)),
        Display(law),
        *[Paragraph(*check, f"Every {kind} is a weighted sum of those.")] * bool(degree),
    ]


def _of_degree(degree: int) -> str:
    return f"Every polynomial N of degree at most {degree} obeys"


def _of_the_odd_part(probes: WeightedProbes, law: Term) -> list[Block]:
    """For one layer with no biases, whose activation is linear plus an even function."""
    family, weights, z = probes.family, dict(probes.rational), var("z")
    if family.bias or family.hidden is not None or len(family.widths) != 1:
        return []
    is_odd = all(weights.get(tuple(-c for c in point)) == -w for point, w in weights.items())
    moments = (
        sum(map(fmpq.__mul__, column, weights.values()), fmpq())
        for column in zip(*weights, strict=True)
    )
    odd_part = apply(family.activation, z) - apply(family.activation, -z)
    if not is_odd or any(moments) or not is_zero(odd_part - z):
        return []
    return [
        Paragraph(
            "From the activation's formula, ",
            compare(odd_part, "==", z),
            ". There are no biases, so each unit sees a linear function z of the input p, and "
            "sees −z at −p. Hence N(p) − N(−p) is linear in p, for every network N. It follows "
            "that",
        ),
        Display(law),
    ]


def _side(probes: WeightedProbes, sign: int) -> Term:
    """The target's value of the terms whose weights have this sign."""
    pairs = zip(probes.sites, probes.rational, strict=True)
    return normal(combination((s.wanted[0], abs(w)) for s, (_, w) in pairs if w * sign > 0))


def _broken_by_values(probes: WeightedProbes) -> list[Block]:
    task, (left, right) = probes.task, (_side(probes, sign) for sign in (1, -1))
    pairs = sorted(zip(probes.rational, probes.sites, strict=True), key=lambda pair: pair[0])
    rows: list[list[Line]] = [[place(p), *target_cells(task, s.wanted)] for (p, _), s in pairs]
    sides: list[Inline] = ["So for the target the left side is ", value_text(left, right) or left]
    sides += [" and the right side is ", value_text(right, left) or right, ". "]
    end = "Hence no network equals the target."
    if task.within is not ZERO:
        gap, size = normal(left - right), sum((abs(w) for _, w in probes.rational), fmpq())
        end = (
            f"A network's errors must close that gap of {with_decimal(gap)}. The coefficients on "
            f"both sides add up to {numeral(size)}, so errors of size at most E close at most "
            f"{numeral(size)}·E. Hence some error is at least "
            f"{beside_tolerance(normal(gap / size), task)}."
        )
    lead = Paragraph("But the target has these values:")
    return [lead, Grid(["point", "target"], rows), Paragraph(*sides, end)]


def _broken_by_classes(probes: WeightedProbes) -> list[Block]:
    end = Paragraph(
        "But the left side has only points where the output is to be positive, and the right "
        "side only points where it is to be negative: a contradiction."
    )
    return [end] if probes.task.is_pointwise else [Paragraph(why_right(probes)), end]


def by_a_law(probes: WeightedProbes) -> list[Block]:
    """The law, why networks obey it, and how the target breaks it. Nothing without a reason."""
    task = probes.task
    is_short = 0 < len(probes.rational) <= _MOST_POINTS and len(task.inputs) <= MOST_INPUTS
    if not is_short or task.norm != "max" or len(dict(probes.rational)) < probes.count:
        return []
    left, right = two_sides(probes.rational)
    if ZERO in (left, right) or not all(w for _, w in probes.rational):
        return []
    if not task.classifies and not is_true(_side(probes, 1), ">", _side(probes, -1)):
        return []
    equation = compare(left, "==", right)
    blocks = _of_polynomials(probes, equation) or _of_the_odd_part(probes, equation)
    if probes.family.nonnegative and not blocks:
        blocks = why_at_most(probes, compare(left, "<=", right))
    broken = _broken_by_classes if task.classifies else _broken_by_values
    return [*blocks, *broken(probes)] if blocks else []
