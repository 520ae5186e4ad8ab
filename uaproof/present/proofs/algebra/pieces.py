"""Bounds on a piecewise polynomial in one variable, from its exact extremes on each piece."""

from collections.abc import Sequence
from itertools import pairwise

from flint import fmpq

from uaproof.kernel.analysis.sides import CONTINUOUS
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.ranges import Range
from uaproof.kernel.core.terms import NEG, NIL, POS, TRUE, ZERO, Term, combination, fresh, num, var
from uaproof.present.document import Block, Grid, Line, Paragraph
from uaproof.present.formulas import show
from uaproof.present.networks import written_out
from uaproof.present.proofs.aims import Aim, rising
from uaproof.present.proofs.algebra.cases import Leaf, cases_of
from uaproof.present.proofs.algebra.kinks import column_head, stages
from uaproof.present.proofs.bounds.places import Real, as_polynomial, real_roots, value_at
from uaproof.present.proofs.sentences import said
from uaproof.present.text import numeral, rounded
from uaproof.present.tidy import tidy

_AT_A_JUMP = "At a cut itself, the error is that of one of the two pieces that meet there."
_FEW_PIECES = 3
"""Pieces up to which each may get a table of its own."""
_PLACES = 6
"""Decimal places up to which a fraction is written as a decimal, to match its neighbours."""
_ROOM = 56
"""The characters that the formulas of one row may take."""


def _candidates(p: Term, name: str, piece: Range) -> list[Real] | None:
    """The ends of the piece, and the roots of the derivative between, if p is a polynomial."""
    if piece.low is None or piece.high is None or as_polynomial(p, name) is None:
        return None
    if (roots := real_roots(normal(derivative(p, name)), name)) is None:
        return None
    left, right = Real.end(piece.low, -1), Real.end(piece.high, 1)
    inside = [root for root in roots if root.against(left) & POS and root.against(right) & NEG]
    return [left, *inside, right]


def _extremes(p: Term, name: str, piece: Range) -> tuple[Real, Real] | None:
    """The least and the greatest value on the closed piece, if p is a polynomial."""
    if p.op == "num":
        return Real.end(p.data, 0), Real.end(p.data, 0)
    if (places := _candidates(p, name, piece)) is None:
        return None
    values = [value_at(p, name, place, 1) for place in places]
    found = sorted(filter(None, values), key=Real.order)
    return (found[0], found[-1]) if all(values) else None


def _turning_points(p: Term, name: str, piece: Range) -> list[Block]:
    """The error at each candidate, if the roots of its derivative are not plain to see."""
    polynomial = as_polynomial(p, name)
    if polynomial is None or polynomial.degree() < 3:
        return []
    values = ((place, value_at(p, name, place, 1)) for place in _candidates(p, name, piece) or ())
    rows: list[list[Line]] = [[place.words(), value.words()] for place, value in values if value]
    return [
        Paragraph(f"From {_interval(piece)}, those places are:"),
        Grid([var(name), "error"], rows),
    ]


def _number(value: fmpq, *, as_decimal: bool) -> str:
    """A table in tenths or hundredths has no fraction among its decimals."""
    is_short = 10**_PLACES % value.q == 0 and abs(value) < 10**_PLACES
    return rounded(value, 2 * _PLACES) if as_decimal and is_short else numeral(value)


def _cell(value: Term | Real, *, as_decimal: bool) -> Line:
    exact = value if isinstance(value, Term) else value.exact
    if as_decimal and exact is not None and exact.op == "num" and 10**_PLACES % exact.data.q == 0:
        return _number(exact.data, as_decimal=True)
    return value if isinstance(value, Term) else value.words()


def _interval(piece: Range, *, as_decimal: bool = False) -> str:
    low = "-∞" if piece.low is None else _number(piece.low, as_decimal=as_decimal)
    high = "∞" if piece.high is None else _number(piece.high, as_decimal=as_decimal)
    return low if low == high else f"{low} to {high}"


def by_pieces(aim: Aim) -> list[Block]:
    """For abs(error) <= bound: the error on each piece. Nothing if that does not show it."""
    goal = rising(aim.goal) if aim.goal.op == "cmp" and aim.goal.data != NIL else TRUE
    if goal is TRUE or goal.args[0].op != "abs" or len(goal.free) != 1 or goal.args[1].free:
        return []
    (error,), bound, name = goal.args[0].args, goal.args[1], min(goal.free)
    sides = error.args if error.op == "sum" and list(error.data) == [1, -1] else ()
    leaves = cases_of(aim, error)
    if blocks := _by_interpolation(goal, sides, leaves):
        return blocks
    forms = {t: [tidy(leaf.aim.known.normal(t)) for leaf in leaves] for t in (*sides, error)}
    columns = [t for t in sides if len(set(forms[t])) > 1]
    if sum(max((len(show(f)) for f in forms[t]), default=0) for t in (*columns, error)) > _ROOM:
        columns = []
    ends = (end for leaf in leaves for end in leaf.aim.known.box(name)[:2])
    as_decimal = any(isinstance(end, fmpq) and end.q % 5 == 0 for end in ends)
    is_flat = columns == list(sides[:1]) != [] and all(f.op == "num" for f in forms[sides[0]])
    shown = columns if is_flat else [*columns, error]
    rows: list[list[Line]] = []
    for i, leaf in enumerate(leaves):
        piece = leaf.aim.known.box(name)
        found = _extremes(leaf.aim.known.normal(error), name, piece)
        if not found or not all(_is_within(value, goal) for value in found):
            return []
        values: list[Term | Real] = [*(forms[t][i] for t in shown), *found]
        cells = [_cell(value, as_decimal=as_decimal) for value in values]
        rows.append([_interval(piece, as_decimal=as_decimal), *cells])
    if len(rows) < 2:
        return []
    has_points = any(leaf.aim.known.solved for leaf in leaves)
    heads = [column_head(t, "target" if sides.index(t) else "output") for t in columns]
    heads += [] if is_flat else ["error"]
    return [
        Paragraph(
            "Cut the domain wherever the formula changes. On each piece the error is a polynomial, "
            "so its extremes lie at the ends or where its derivative is 0."
        ),
        *(said(["The error is the output minus"], forms[sides[1]][0]) if is_flat else []),
        Grid([var(name), *heads, "least error", "greatest error"], rows),
        *(
            block
            for leaf in (leaves if len(leaves) <= _FEW_PIECES else ())
            for block in _turning_points(
                leaf.aim.known.normal(error), name, leaf.aim.known.box(name)
            )
        ),
        *[Paragraph(_AT_A_JUMP)] * bool(error.ops & {"step", "if"} and not has_points),
        Paragraph("So the error is never more than ", bound, " in size."),
    ]


def _by_interpolation(goal: Term, sides: Sequence[Term], leaves: Sequence[Leaf]) -> list[Block]:
    """For an output that joins points of a parabola by straight lines."""
    if len(sides) != 2 or len(leaves) < 2 or not written_out(sides[0]).ops <= CONTINUOUS:
        return []
    (output, target), x = sides, var(min(goal.free))
    parabola = as_polynomial(normal(target), x.data)
    lines = (as_polynomial(leaf.aim.known.normal(output), x.data) for leaf in leaves)
    if (
        parabola is None
        or parabola.degree() != 2
        or any(p is None or p.degree() > 1 for p in lines)
    ):
        return []
    ends = [end for leaf in leaves for end in leaf.aim.known.box(x.data)[:2]]
    knots = sorted({end for end in ends if isinstance(end, fmpq)})
    if None in ends or any(normal(output - target, {x.data: num(at)}) is not ZERO for at in knots):
        return []
    width = max(b - a for a, b in pairwise(knots))
    most = abs(parabola[2]) * width**2 / 4
    if not _is_within(Real.end(most, 0), goal):
        return []
    columns = {**stages([output]), output: column_head(output, "output"), target: target}
    rows: list[list[Line]] = [
        [at, *(normal(t, {x.data: num(at)}) for t in columns)] for at in knots
    ]
    a, b = (var(fresh(letter, goal)) for letter in "ab")
    error = combination([((x - a) * (b - x), parabola[2])])
    return [
        Paragraph(
            "Between two neighbours ",
            a,
            " and ",
            b,
            " in the table, no unit switches, so the output is "
            "linear. At both it equals the target. So the error there is ",
            error,
            ", whose size is greatest at the midpoint.",
        ),
        Grid([x, *columns.values()], rows),
        Paragraph(
            "Neighbours are at most ", width, " apart, so the error is at most ", most, " in size."
        ),
    ]


def _is_within(value: Real, goal: Term) -> bool:
    bound = Real.of(normal(goal.args[1]))
    return bound is not None and not value.size().against(bound) & ~goal.data
