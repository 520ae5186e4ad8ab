"""Why every network with no negative weight obeys an inequality between a few of its outputs."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, combinations_with_replacement

from flint import fmpq

from uaproof.kernel.claims.finite import Point
from uaproof.kernel.core.terms import Term, X, call
from uaproof.kernel.networks.activations import breaks
from uaproof.present.document import MOST_ROWS, Block, Display, Grid, Line, Paragraph
from uaproof.present.proofs.lower_bounds.probes import place
from uaproof.present.proofs.lower_bounds.weighted_probes import WeightedProbes
from uaproof.present.text import listed

Weighted = Sequence[tuple[Point, fmpq]]

_CONVEX = frozenset(call(name, X) for name in ("softplus", "exp"))
_RISING = _CONVEX | {call(name, X) for name in ("sigmoid", "tanh", "arctan", "erf")}
"""Smooth activations of which every reader knows it."""
_MOST_EXCEPTIONS = 3
"""Sets of points that are ruled out one by one."""


def _rises(probes: WeightedProbes) -> bool:
    activation = probes.family.activation
    if probes.step.rising is not None or activation in _RISING:
        return True
    found = breaks(activation) or ()
    return bool(found) and all(
        min(b.slopes) >= 0 and b.limits[0] <= b.value <= b.limits[1] for b in found
    )


def _is_convex(probes: WeightedProbes) -> bool:
    """Given that the activation rises."""
    activation = probes.family.activation
    if (probes.step.rising and probes.step.convex) or activation in _CONVEX:
        return True
    found = breaks(activation) or ()
    return bool(found) and all(b.is_kink and b.slopes[0] < b.slopes[1] for b in found)


def _is_below(low: Point, high: Point) -> bool:
    return all(a <= b for a, b in zip(low, high, strict=True))


def _sum(points: Sequence[Point]) -> Point:
    return tuple(sum(column, fmpq()) for column in zip(*points, strict=True))


def _is_a_mean(weighted: Weighted) -> bool:
    """Whether the one point with a positive weight is the weighted mean of the others."""
    moments = _sum([tuple(w * c for c in point) for point, w in weighted])
    return sum(w > 0 for _, w in weighted) == 1 and not any(moments)


def _by_convexity(middle: Point, law: Term) -> list[Block]:
    return [
        Paragraph(
            "The inputs are convex functions, and so is any sum of convex functions with "
            "nonnegative weights. The activation is convex and never falls, so applying it keeps "
            "a function convex too. Hence, layer by layer, every network N is convex."
        ),
        Paragraph(f"The point {place(middle)} is a weighted mean of the others below, so"),
        Display(law),
    ]


def _by_supermodularity(sides: Sequence[Point], low: Point, high: Point, law: Term) -> list[Block]:
    p, q = sides
    return [
        Paragraph("We show that every network N never falls as an input rises, and obeys"),
        Display(law),
        Paragraph(
            "Each input has both properties, and constants and sums with nonnegative weights keep "
            "them. So let a unit's weighted sum z have them. The inequality says that z rises "
            f"no more from {place(low)} to {place(p)} than from {place(q)} to {place(high)}, and "
            "the second rise starts no lower than the first. The activation is convex and never "
            "falls, so it gains no less on the second rise. Hence the unit has both properties "
            "too, and so, layer by layer, has the output."
        ),
    ]


def _upper_sets(points: Sequence[Point]) -> Iterator[tuple[Point, ...]]:
    """The sets that hold, with each of their points, all that are no lower in any input."""
    for size in range(len(points) + 1):
        for chosen in combinations(points, size):
            if all(q in chosen for p in chosen for q in points if _is_below(p, q)):
                yield chosen


def _why_no_half(on: Collection[Point], points: Sequence[Point]) -> str:
    """Two points of the set with the midpoint of two outside it; empty if there are none."""
    off = [point for point in points if point not in on]
    outside = {_sum(pair): pair for pair in combinations_with_replacement(off, 2)}
    for pair in combinations_with_replacement(on, 2):
        if other := outside.get(_sum(pair)):
            return (
                f"No step can be 1 just at {listed(map(place, on))}. For its weighted sum is "
                f"affine, and {' + '.join(map(place, pair))} = {' + '.join(map(place, other))}, "
                "so it cannot be larger at both points before the equals sign than at both after "
                "it."
            )
    return ""


def _by_steps(weighted: Weighted, law: Term, *, is_step: bool) -> list[Block]:
    weights = dict(weighted)
    bad = [on for on in _upper_sets(list(weights)) if sum(map(weights.__getitem__, on), fmpq()) > 0]
    reasons = [_why_no_half(on, list(weights)) for on in bad]
    if len(bad) > _MOST_EXCEPTIONS or not all(reasons):
        return []
    rows: list[list[Line]] = []
    for on in _upper_sets(list(weights)):
        left = [p for p in on if weights[p] > 0]
        if left and all(any(_is_below(p, q) for p in left) for q in on):
            right = [p for p in on if weights[p] < 0]
            sums = (abs(sum(map(weights.__getitem__, side), fmpq())) for side in (left, right))
            rows.append([*(" ".join(map(place, side)) or "none" for side in (left, right)), *sums])
    if len(rows) > MOST_ROWS:
        return []
    as_steps = (
        "The activation never falls, so on finitely many points a unit is a constant plus "
        "positive multiples of steps of its weighted sum. "
    )
    but = f" except {'one' if len(bad) == 1 else 'a few'}" * bool(bad)
    return [
        Paragraph("We show that every network N obeys"),
        Display(law),
        Paragraph(
            as_steps * (not is_step),
            "Constants obey the inequality, and no output weight is negative. So it is enough to "
            "check one step. Its weights are nonnegative, so if it is 1 at a point, it is 1 at "
            "each point that is no lower in any input. That leaves these cases in which the left "
            "side is not 0:",
        ),
        Grid(["1 on the left at", "so on the right at", "left", "right"], rows),
        Paragraph(
            f"The step may be 1 at more points on the right, which only helps. Each set of points "
            f"that arises so obeys the inequality{but}. ",
            " ".join(reasons),
        ),
    ]


def why_at_most(probes: WeightedProbes, law: Term) -> list[Block]:
    """For a family with nonnegative weights. Nothing if none of the usual reasons applies."""
    family, weighted = probes.family, probes.rational
    if family.hidden is not None or sum((w for _, w in weighted), fmpq()):
        return []
    if family.widths and not _rises(probes):
        return []
    left, right = ([p for p, w in weighted if w * sign > 0] for sign in (1, -1))
    if len(weighted) == 2 and _is_below(*left, *right):
        why = " and the activation never falls. So, layer by layer," if family.widths else ", so"
        lead = f"No weight is negative{why} the output N never falls as an input rises. Hence"
        return [Paragraph(lead), Display(law)]
    if family.widths and _is_convex(probes):
        if _is_a_mean(weighted):
            return _by_convexity(left[0], law)
        corners = [tuple(map(pick, *left)) for pick in (min, max)] if len(left) == 2 else []
        if corners and sorted(right) == corners and len({abs(w) for _, w in weighted}) == 1:
            return _by_supermodularity(left, corners[0], corners[1], law)
    if len(family.widths) != 1 or family.skip:
        return []
    return _by_steps(weighted, law, is_step=family.activation.op == "step")
