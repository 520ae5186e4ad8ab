"""A target in one variable that bends more than a few pieces, or a few relus, can follow."""

from collections.abc import Sequence
from itertools import pairwise
from math import factorial

from flint import fmpq

from uaproof.kernel.analysis.regularity import between
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import TRUE, ZERO, Term, X, call, num, substitute, var
from uaproof.kernel.networks.hypotheses import max_norm_tolerance
from uaproof.kernel.networks.rules.rank import Mix
from uaproof.present.document import MOST_ROWS, Block, Display, Grid, Line, Paragraph
from uaproof.present.formulas import show
from uaproof.present.proofs.lower_bounds.cancelling import degree_of
from uaproof.present.proofs.tolerance import beside_tolerance, with_decimal
from uaproof.present.text import numeral
from uaproof.present.tidy import tidy

_SPACINGS = [fmpq(1, q) for q in (1, 2, 10, 20, 100)]
_MOST_STEPS = 200
"""The grids on which the ends of intervals are sought, and the points that are tried of each."""


def _length(task: Task) -> fmpq | None:
    """That of the domain, if it is a bounded interval."""
    (name,) = task.inputs
    low, high, *_ = State.of([task.domain]).box(name)
    if low is None or high is None or low >= high:
        return None
    is_filled = State.of([between(low, var(name), high)]).normal(task.domain) is TRUE
    return high - low if is_filled else None


def leading_coefficient(task: Task, degree: int) -> fmpq | None:
    """That of the target, if it is a polynomial of this degree."""
    f = normal(substitute(task.formulas[0], {task.inputs[0]: X}))
    if task.outputs > 1 or degree_of(f) != degree:
        return None
    for _ in range(degree):
        f = normal(derivative(f, X.data))
    return f.data / factorial(degree) if f.op == "num" else None


def on_equal_intervals(task: Task, count: int, degree: int) -> tuple[fmpq, fmpq, Term] | None:
    """Their length, the target's leading coefficient, and the least error, if that is too much.

    The network has `count` pieces, whose degree is one below the target's.
    """
    length, lead = _length(task), leading_coefficient(task, degree + 1)
    if length is None or lead is None:
        return None
    least = num(2 * abs(lead) * (length / count / 4) ** (degree + 1))
    return (length / count, lead, least) if is_true(least, ">", max_norm_tolerance(task)) else None


def by_equal_intervals(task: Task, count: int, degree: int) -> list[Block]:
    """Nothing if equal intervals do not force too large an error."""
    if (found := on_equal_intervals(task, count, degree)) is None:
        return []
    size, lead, least = found
    cut = (
        f"Cut the domain into {count:,} equal intervals, of length L = {numeral(size)}. One of "
        "them has no such point inside, so there the network is "
    )
    L = var("L")
    if degree == 0:
        return [
            Paragraph(
                f"{cut}constant. But the target changes by ",
                tidy(normal(abs(lead) * L)),
                " across it. So towards one of its ends, the error reaches or approaches half of "
                f"that: {beside_tolerance(least, task)}.",
            )
        ]
    if degree > 1:
        return [
            Paragraph(
                f"{cut}one polynomial of degree at most {degree}. The error is then a polynomial "
                f"of degree {degree + 1}, whose leading coefficient has the size "
                f"{numeral(abs(lead))}. By Chebyshev's theorem on the least such polynomial, its "
                "largest size on an interval of length L is at least"
            ),
            Display(
                2 * abs(lead) * (L / 4) ** (degree + 1), " = ", beside_tolerance(least, task), "."
            ),
        ]
    return [
        Paragraph(
            f"{cut}one affine function. Let e be the target minus that function, and m the middle "
            "of the interval. In the following sum the affine terms cancel, and only the target's "
            "square term is left:"
        ),
        Display("e(m − L/2) − 2·e(m) + e(m + L/2) = ", tidy(normal(lead * L**2 / 2))),
        Paragraph(
            "The left side has four values of e, if we count the middle one twice. So one of them "
            "has at least a quarter of that size. As e is continuous, the network's error inside "
            "the interval reaches, or comes as near as we like to,"
        ),
        Display(tidy(normal(abs(lead) * L**2 / 8)), " = ", beside_tolerance(least, task), "."),
    ]


def _bend(task: Task, low: fmpq, high: fmpq) -> Term:
    """The size of the target's second difference at the ends and the middle of an interval."""
    a, m, b = (normal(task.formulas[0], task.named([x])) for x in (low, (low + high) / 2, high))
    return normal(call("abs", a - 2 * m + b))


def _round_ends(task: Task, count: int) -> list[fmpq]:
    """The ends of so many intervals, each as short as a grid allows with a bend of four errors."""
    low, high, *_ = State.of([task.domain]).box(task.inputs[0])
    if low is None or high is None or _length(task) is None or count > MOST_ROWS:
        return []
    for spacing in _SPACINGS:
        steps = range(int((low / spacing).ceil()), int((high / spacing).floor()) + 1)
        grid = [
            x
            for k in steps[:_MOST_STEPS]
            if normal(task.domain, task.named([x := k * spacing])) is TRUE
        ]
        ends = grid[:1]
        for x in grid[1:]:
            if is_true(_bend(task, ends[-1], x), ">", 4 * max_norm_tolerance(task)):
                ends.append(x)
            if len(ends) > count:
                return ends
    return []


def by_round_intervals(task: Task, count: int) -> list[Block]:
    """For a continuous network with `count` affine pieces. Nothing if no round intervals do it."""
    if task.outputs > 1 or not (ends := _round_ends(task, count)):
        return []
    rows: list[list[Line]] = [
        [a, (a + b) / 2, b, with_decimal(normal(_bend(task, a, b) / 4))] for a, b in pairwise(ends)
    ]
    end = (
        "positive"
        if task.least_tolerance is ZERO
        else f"more than the tolerance {show(task.tolerance)}"
    )
    return [
        Paragraph(
            f"Take the {count} intervals from a to b below. One of them has no such point inside, "
            "so on it the network N is affine. With m as its middle, N(a) − 2·N(m) + N(b) is then "
            "0. Errors of size at most E change that sum by at most 4·E. So for the target f, "
            "some error is at least a quarter of |f(a) − 2·f(m) + f(b)|:"
        ),
        Grid(["a", "m", "b", "error at least"], rows),
        Paragraph(f"On each interval that is {end}, so no network is close enough."),
    ]


def _is_a_bend(mix: Mix, sign: int) -> bool:
    """Whether it is a second difference, with that sign at its ends."""
    if len(mix) != 3:
        return False
    weights = [weight for weight, _, _ in sorted(mix, key=lambda term: term[1])]
    is_affine_blind = sum(weights) == 0 and sum(w * point[0] for w, point, _ in mix) == 0
    return is_affine_blind and weights[0] * sign > 0


def by_bends(family: Family, task: Task, mixes: Sequence[Mix]) -> list[Block]:
    """Why no relu serves two of these: a slope at one end, then bends. Nothing for other sums."""
    first, *others = mixes
    is_relu = family.activation is call("relu", X) and len(family.widths) == 1
    if not is_relu or len(task.inputs) != 1 or len(first) != 2 or not others:
        return []
    spans = [sorted(point[0] for _, point, _ in mix) for mix in mixes]
    is_rightward = all(a[-1] <= b[0] for a, b in pairwise(spans))
    if not is_rightward and not all(a[0] >= b[-1] for a, b in pairwise(spans)):
        return []
    outer, inner = sorted(first, key=lambda term: term[1], reverse=not is_rightward)
    sign = 1 if inner[0] > 0 else -1
    if outer[0] + inner[0] != 0 or not all(_is_a_bend(mix, sign) for mix in others):
        return []
    way, moves = ("upwards", "rises") if sign > 0 else ("downwards", "falls")
    return [
        Paragraph(
            "The output bias cancels in each sum, so some hidden unit must add a positive amount "
            "to it. Each sum but the first is 0 for an affine function. So it needs a unit whose "
            f"kink lies strictly between its end points, and bends {way}. These stretches do not "
            "overlap, so each needs a unit of its own."
        ),
        Paragraph(
            f"Such a unit is flat on one side of its kink, and on the other side it {moves} as we "
            f"move away from the kink. Its kink lies beyond {numeral(inner[1][0])}. So on the way "
            f"from {numeral(outer[1][0])} to {numeral(inner[1][0])}, towards the kink, it never "
            f"{moves}, and it adds nothing positive to the first sum. Hence that sum needs one "
            f"more unit. That makes {len(mixes)} units, and there are at most {family.widths[0]}."
        ),
    ]
