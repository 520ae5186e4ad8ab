"""Bounds that need a computer, in a form that a reader can repeat: a grid, and a second derivative.

The bound on the derivative and the tails are proved. The values on the grid are floats.
"""

from collections.abc import Sequence
from itertools import pairwise

from flint import fmpq

from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.core.derivatives import derivative, is_smooth
from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import summands
from uaproof.kernel.core.ranges import Range
from uaproof.kernel.core.terms import (
    NIL,
    ONE,
    POS,
    Term,
    all_of,
    call,
    combination,
    compare,
    make,
    rewrite,
    substitute,
    var,
)
from uaproof.present.document import MOST_ROWS, Block, Grid, Inline, Line, Paragraph, series
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.grounds import bounded
from uaproof.present.proofs.bounds.bounding import (
    Bounds,
    Piece,
    function_letters,
    introduction,
    symmetry,
)
from uaproof.present.proofs.bounds.curve_sketching import course_of
from uaproof.present.proofs.bounds.places import ORIGIN, Real, rounded_up, value_at
from uaproof.present.proofs.laws import by_definition
from uaproof.present.proofs.sentences import COMPARED, MOST_PARTS, SHORT, said
from uaproof.present.rational import outermost, plainest, replaced, size
from uaproof.present.tidy import tidy

_ENCLOSURES, _PARTS = 12_000, (16, 200)
"""The nodes that a bound on a derivative may enclose in all, and the fewest and most stretches."""
_STEPS = tuple(k * 10**n for n in range(1, 6) for k in (1, 2, 5))
_MOST_VALUES, _BATCH = 10**8, 10_000
"""The nodes times points that a grid may take, and the points that are worked out at once."""
_ROUNDING = fmpq(1, 10**11)
"""The share of the largest value that is allowed for the rounding of floats."""
_FAR = (4, 6, 8, 10, 20, 40)
"""Where a tail may start."""
_CHORDS = (
    "We use a grid. Between two neighbouring points, a function differs from its chord by at most "
    "the square of their distance times 1/8 of the largest size of its second derivative."
)


def derivative_bound(f: Term, name: str, order: int, low: fmpq, high: fmpq) -> fmpq | None:
    """A round number that the size of a derivative does not exceed between two ends."""
    for _ in range(order):
        f = normal(derivative(f, name))
    parts = min(max(_ENCLOSURES // size(f), _PARTS[0]), _PARTS[1])
    cuts = [low + (high - low) * fmpq(k, parts) for k in range(parts + 1)]
    ends = [end for a, b in pairwise(cuts) for end in enclose(f, {name: Range(a, b)})[:2]]
    sizes = [abs(end) for end in ends if isinstance(end, fmpq)]
    return rounded_up(max(sizes)) if len(sizes) == len(ends) else None


def derivative_shown(f: Term, g: Term, order: int) -> list[Block]:
    """That derivative of a formula which is called `g`, if it is short enough to read."""
    x = g.args[0]
    for _ in range(order):
        f = normal(derivative(f, x.data))
    equation = compare(make("named", (x,), g.data + "'" * order), "==", plainest(f))
    return said(["Differentiating gives"], equation) if size(equation) <= 2 * SHORT else []


def _on_grid(f: Term, name: str, box: Range, steps: int) -> tuple[Real, Real] | None:
    """The least and the greatest value at the ends of equal steps."""
    import numpy as np

    from uaproof.numeric.floats import evaluate

    points = np.linspace(float(box.low or 0), float(box.high or 0), steps + 1)
    batches = np.array_split(points, steps // _BATCH + 1)
    with np.errstate(all="ignore"):
        values = np.concatenate([evaluate(f, {name: batch}) for batch in batches])
    if not np.isfinite(values).all():
        return None
    least, most = (fmpq(*float(v).as_integer_ratio()) for v in (values.min(), values.max()))
    blur = _ROUNDING * max(abs(least), abs(most), fmpq(1))
    return Real(least - blur, least + blur), Real(most - blur, most + blur)


def _vanishing_terms(f: Term, name: str, side: int) -> tuple[fmpq, list[Term]] | None:
    """The formula as a number plus terms in which each function stands beside its limit."""
    for op in ("silu", "gelu"):
        f = rewrite(f, op, by_definition)
    f, meanings = normal(f), dict[str, Term]()
    for unit in outermost(f, ["sigmoid", "tanh", "erf"]):
        limit = value_at(unit, name, Real.end(None, side), side)
        if limit is None or limit.exact is None:
            return None
        gap = var(f"{name}#{len(meanings)}")
        meanings[gap.data] = tidy(normal(unit - limit.exact))
        f = replaced(f, unit, gap + limit.exact)
    terms = dict(summands(normal(f)))
    constant = terms.pop(ONE, fmpq())
    return constant, [substitute(tidy(combination([pair])), meanings) for pair in terms.items()]


def _tail(f: Term, g: Term, bounds: Bounds, side: int) -> tuple[fmpq, Block] | None:
    """Where a half-line starts on which the bounds hold, as each term shrinks to 0."""
    x = g.args[0]
    found = _vanishing_terms(f, x.data, side)
    if found is None or not 0 < len(found[1]) <= MOST_PARTS:
        return None
    constant, terms = found
    for start in (fmpq(side * far) for far in _FAR):
        sizes = [value_at(t, x.data, Real.end(start, 0), side) for t in terms]
        most = rounded_up(sum((value.size().high for value in sizes if value), fmpq()))
        box = Range(start, None) if side > 0 else Range(None, start)
        if not all(sizes) or not bounds.hold_between(constant - most, constant + most):
            continue
        if all(_shrinks(t, x.data, box, side) for t in terms):
            parts = series([*terms, *[constant] * bool(constant)])
            return start, Paragraph(
                "For ",
                bounded(x, box),
                ", write ",
                g,
                " as the sum of " if terms[1:] or constant else " as ",
                *parts,
                ". On that half-line each term with ",
                x,
                " shrinks steadily to 0, as its derivative shows, so it is largest in size at ",
                compare(x, "==", start),
                ". The values there show that ",
                compare(call("abs", g - constant if constant else g), "<=", most),
                ".",
            )
    return None


def _shrinks(t: Term, name: str, box: Range, side: int) -> bool:
    course = course_of(normal(t), name, box, "ghp")
    if course is None or len(set(course.slopes)) > 1:
        return False
    return course.values[-1 if side > 0 else 0].against(ORIGIN) == NIL


def by_sampling(aim: Aim) -> list[Block]:
    """Nothing unless the goal bounds a smooth formula on an interval, with room to spare."""
    goal = all_of(aim.parts())
    bounds, letters = Bounds.of(goal), function_letters(goal)
    if bounds is None or len(goal.free) != 1 or not letters:
        return []
    (name,) = goal.free
    whole = Piece(aim.known.box(name), aim.known.normal(bounds.quantity))
    f, g = whole.form, make("named", (var(name),), letters[0])
    if f.free != {name} or not f.ops <= RIGID - {"smooth"} or not is_smooth(f):
        return []
    blocks = [Paragraph(_CHORDS), introduction(g, bounds)]
    if None in whole.box[:2]:
        (whole,), mirrored = symmetry([whole], bounds, name)
        blocks += mirrored
    ends = []
    for end, side in ((whole.box.low, -1), (whole.box.high, 1)):
        if end is None and (tail := _tail(f, g, bounds, side)):
            blocks.append(tail[1])
            end = tail[0]
        ends.append(end)
    low, high = ends
    if low is None or high is None or low >= high:
        return []
    middle = _between_grid_points(f, g, bounds, low, high)
    return [*blocks, *middle] if middle else []


def _between_grid_points(f: Term, g: Term, bounds: Bounds, low: fmpq, high: fmpq) -> list[Block]:
    x, box = g.args[0], Range(low, high)
    bend, rough = derivative_bound(f, x.data, 2, low, high), _on_grid(f, x.data, box, _BATCH - 1)
    if bend is None or rough is None:
        return []
    for steps in (n for n in _STEPS if n * size(f) <= _MOST_VALUES):
        step = (high - low) / steps
        slack = rounded_up(bend * step**2 / 8)
        if not bounds.hold_between(rough[0].low - slack, rough[1].high + slack):
            continue
        found = _on_grid(f, x.data, box, steps)
        if found and bounds.hold_between(found[0].low - slack, found[1].high + slack):
            second = call("abs", make("named", (x,), f"{g.data}''"))
            return [
                *derivative_shown(f, g, 2),
                Paragraph(
                    "For ",
                    bounded(x, box),
                    " we have ",
                    compare(second, "<=", bend),
                    ", as one finds by bounding each of its terms on short intervals. With points ",
                    step,
                    " apart, ",
                    g,
                    " is therefore within ",
                    slack,
                    " of its chords.",
                ),
                Paragraph(
                    "The values of " if steps < MOST_ROWS else "By computer, the values of ",
                    g,
                    f" at the {steps + 1:,} points of that grid run from ",
                    _near(found[0]),
                    " to ",
                    _near(found[1]),
                    ".",
                ),
                *_listed(
                    f, g, [low + k * step for k in range(steps + 1)] if steps < MOST_ROWS else []
                ),
                _conclusion(g, bounds, found[0].low - slack, found[1].high + slack),
            ]
    return []


def _listed(f: Term, g: Term, points: Sequence[fmpq]) -> list[Block]:
    x = g.args[0]
    values = (value_at(f, x.data, Real.end(point, 0), 1) for point in points)
    rows: list[list[Line]] = [
        [at, v.words() if v else ""] for at, v in zip(points, values, strict=True)
    ]
    return [Grid([x, g], rows)] if rows else []


def _near(value: Real) -> Inline:
    return 0 if value.low <= 0 <= value.high else value.words()


def _conclusion(g: Term, bounds: Bounds, low: fmpq, high: fmpq) -> Block:
    limits = bounds.limits
    if bounds.is_symmetric:
        g, high = call("abs", g), max(-low, high)
        limits = tuple(limit for limit in limits if not limit[1] & POS)
    clauses: list[list[Inline]] = []
    for limit, signs in limits:
        end = low if signs & POS else high
        near = Real(end, end).words(Real.of(normal(limit)))
        reach = "at least " if signs & POS else "at most "
        clauses.append([reach, near, f", which is {COMPARED[signs & ~NIL]} ", limit])
    return Paragraph("So between them too, ", g, " is ", *series(clauses, ", and "), ".")
