"""Why weights at some points cancel every hidden unit: the key step of `annihilate`."""

from collections.abc import Sequence
from itertools import combinations_with_replacement, groupby, pairwise
from math import comb

from flint import fmpq, fmpq_mat

from uaproof.kernel.analysis.germs import series as powers
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.terms import (
    ONE,
    ZERO,
    Term,
    X,
    combination,
    compare,
    num,
    product,
    total,
    var,
)
from uaproof.kernel.geometry.polyhedra import integral, reverse
from uaproof.present.document import Inline, series
from uaproof.present.points import coordinates
from uaproof.present.text import listed
from uaproof.present.tidy import tidy

Place = Sequence[Term]
_MOST_MONOMIALS = 10


def parting(one: Place, other: Place, inputs: Sequence[str]) -> Term | None:
    """The only hyperplane that can pass between two probes: it holds all that they share."""
    gaps = [k for a, b in zip(one, other, strict=True) for k in powers(normal(a - b)) or {}]
    parts = [powers(c) or {} for c in (*one, ONE)]
    shared = [k for k in {k for part in parts for k in part} if k < min(gaps, default=0)]
    rows = [[part.get(k, ZERO) for part in parts] for k in sorted(shared)]
    if not rows or any(c.op != "num" for row in rows for c in row):
        return None
    basis, nullity = fmpq_mat([[c.data for c in row] for row in rows]).numer_denom()[0].nullspace()
    plane = integral([fmpq(basis[i, 0]) for i in range(len(parts))])
    if nullity != 1 or not any(plane[:-1]):
        return None
    terms = zip([*map(var, inputs), ONE], max(plane, reverse(plane)), strict=True)
    return combination((t, c) for t, c in terms if c)


def degree_of(activation: Term) -> int | None:
    """None unless it is a polynomial."""
    found = [dict(factors(m)) if m is not ONE else {} for m, _ in summands(normal(activation))]
    is_polynomial = all(m.keys() <= {X} and m.get(X, 0) >= 0 for m in found)
    return max((m.get(X, 0) for m in found), default=0) if is_polynomial else None


def _cancels(f: Term, inputs: Sequence[str], points: Sequence[Place], weights: Place) -> bool:
    values = (normal(f, dict(zip(inputs, point, strict=True))) for point in points)
    return normal(total(w * value for w, value in zip(weights, values, strict=True))) is ZERO


def is_a_difference(points: Sequence[Place], weights: Place) -> bool:
    """Whether the weights take a repeated difference along evenly spaced points."""
    moves = {tuple(normal(b - a) for a, b in zip(*pair, strict=True)) for pair in pairwise(points)}
    order = len(points) - 1
    binomials = [num((-1) ** k * comb(order, k)) for k in range(order + 1)]
    return len(moves) == 1 and list(weights) in (binomials, [normal(-c) for c in binomials])


def cancelled_monomials(
    degree: int, inputs: Sequence[str], points: Sequence[Place], weights: Place
) -> list[Term]:
    """All the monomials up to a degree, if the weights cancel each; otherwise none."""
    monomials = []
    for k in range(degree + 1):
        for names in combinations_with_replacement(inputs, k):
            monomials.append(tidy(normal(product((var(name), 1) for name in names))))
            if not _cancels(monomials[-1], inputs, points, weights):
                return []
    return monomials


def of_polynomials(
    degree: int, inputs: Sequence[str], points: Sequence[Place], weights: Place
) -> list[Inline]:
    """That the weights cancel each monomial up to a degree. Nothing if they do not."""
    if not (monomials := cancelled_monomials(degree, inputs, points, weights)):
        return []
    if degree == 0:
        return ["The weights add up to 0, so S is 0 for any constant."]
    if degree > 1 and is_a_difference(points, weights) and len(points) > degree + 1:
        order = len(points) - 1
        return [
            "The points are evenly spaced, and the weights are binomial coefficients with "
            "alternating signs. So S is what we get by taking the differences of neighbouring "
            f"outputs, {order} times over. Each time lowers the degree of a polynomial, and a "
            f"constant becomes 0. So S is 0 for every polynomial of degree below {order}, and so "
            "for the network."
        ]
    named = (
        series(monomials)
        if len(monomials) <= _MOST_MONOMIALS
        else [f"any monomial of degree at most {degree}"]
    )
    kind = "affine function" if degree == 1 else f"polynomial of degree at most {degree}"
    return [
        "The weights are chosen so that S is 0 if the output is ",
        *[part if part != " and " else " or " for part in named],
        f", as adding up shows. By linearity, S is 0 for every {kind}, and so for the network.",
    ]


def of_opposites(points: Sequence[Place], weights: Place, noun: str) -> list[Inline]:
    """For probes in pairs that close in on one centre from opposite sides, or nothing."""
    parts = [[powers(c) or {} for c in point] for point in points]
    centres = {tuple(part.get(0, ZERO) for part in own) for own in parts}
    is_far = any(k < 0 for own in parts for part in own for k in part)
    if is_far or len(centres) != 1 or normal(total(weights)) is not ZERO:
        return []
    (centre,), pairs = centres, []
    places = {tuple(map(normal, point)): i for i, point in enumerate(points)}
    for place, i in places.items():
        k = places.get(tuple(normal(2 * c - x) for c, x in zip(centre, place, strict=True)), i)
        if k == i or weights[k] is not weights[i] or len(places) < len(points):
            return []
        pairs += [f"P{i + 1} is opposite P{k + 1}"] * (i < k)
    middle = coordinates(centre)
    return [
        f"Across {middle}, {listed(pairs)}, with the same weight. A {noun} through {middle} has "
        f"one point of each pair on each side. Any other {noun} of the network misses that place, "
        "and so for small ε has all the points on one side. Either way the weights on each side "
        "add up to 0. "
        f"A unit is constant on each side of its {noun}, so it adds 0 to S, and so does the bias. "
        "Hence S is 0, however many units there are."
    ]


def tight_groups(points: Sequence[Place]) -> list[list[int]]:
    """The runs of probes, by their places, that differ only in the highest power of ε."""
    finest = max((k for point in points for c in point for k in powers(c) or {}), default=0)

    def coarse(i: int) -> list[dict[int, Term]]:
        return [{k: v for k, v in (powers(c) or {}).items() if k < finest} for c in points[i]]

    return [list(members) for _, members in groupby(range(len(points)), coarse)]


def of_breaks(
    inputs: Sequence[str], points: Sequence[Place], weights: Place, noun: str, *, jumps: bool
) -> list[Inline]:
    """For groups of probes that each measure a bend or a jump across one hyperplane, or nothing."""
    cancelled = [ONE] if jumps else [ONE, *map(var, inputs)]
    order, kind, verb = ("", "constant", "jumps") if jumps else ("second ", "affine", "bends")
    planes: dict[Term, list[str]] = {}
    for group in tight_groups(points):
        own = [points[i] for i in group], [weights[i] for i in group]
        plane = parting(own[0][0], own[0][1], inputs) if len(group) > 1 else None
        if plane is None or not all(_cancels(f, inputs, *own) for f in cancelled):
            return []
        planes.setdefault(plane, []).append(f"P{group[0] + 1}–P{group[-1] + 1}")
    crossed = series(
        [listed(groups), " straddle ", tidy(compare(plane, "==", 0))]
        for plane, groups in planes.items()
    )
    return [
        "The points come in groups: ",
        *crossed,
        f". Within a group the weights take a {order}difference, which is 0 for any {kind} "
        f"function. A unit is {kind} on each side of its own {noun}, and the groups are so tight "
        f"that no other {noun} of the network passes through one. So only a unit that {verb} on "
        f"that very {noun} adds to a group's sum. But it {verb} by the same amount all along the "
        f"{noun}, and the groups there have opposite weights, so its shares cancel. Hence S is 0, "
        "however many units there are.",
    ]
