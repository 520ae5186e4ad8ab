"""Universality: Leshno's theorem, and finite domains."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from math import prod

from flint import fmpq, fmpq_mat

from uaproof.kernel.claims.finite import Point, finite_points
from uaproof.kernel.claims.propositions import Dense, Possible
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    LOGICAL,
    ONE,
    ZERO,
    Term,
    X,
    apply,
    call,
    combination,
    compare,
    fresh,
    num,
    product,
    var,
)
from uaproof.kernel.networks.activations import breaks
from uaproof.kernel.networks.rules.density import FullRank, Leshno, unit_at
from uaproof.present.document import (
    MOST_ROWS,
    Block,
    Display,
    Grid,
    Line,
    Paragraph,
    plain,
    sample_size,
)
from uaproof.present.points import coordinates
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.families.approximation import by_density
from uaproof.present.proofs.families.no_polynomial import THEOREM, leshno, named_s
from uaproof.present.proofs.lower_bounds.cancelling import degree_of
from uaproof.present.rational import factored
from uaproof.present.text import brief, numeral, plural
from uaproof.present.tidy import collected, tidy
from uaproof.tactics.claims.density import Unapproximable

_MOST_COLUMNS = 8
_FEW_POINTS = 4
"""Points up to which a determinant is worked out by hand."""
_MOST_DEGREE = 5
"""The degree, and the number of inputs, up to which polynomials are listed."""


def explain(node: Node) -> Iterable[Block]:
    match node.step:
        case Leshno() as step:
            yield from _on_listed_points(node) or _hypotheses(node, step)
        case FullRank() as step:
            dense = expect(node.goal, Dense)
            yield from by_monomials(dense, dense.activation) or _full_rank(dense, step)
        case Unapproximable(target=target):
            yield Paragraph(
                "Take the continuous function ",
                target,
                " as the target. We show that every network misses it by a fixed amount.",
            )
            yield from node.children[0].children[-1].explain()


def _on_listed_points(node: Node) -> list[Block]:
    if not isinstance(dense := node.goal, Dense) or dense.every_domain:
        return []
    points = finite_points(dense.domain, dense.inputs)
    return by_thresholds(dense.activation, num(len(points))) if points else []


def by_thresholds(s: Term, count: Term) -> list[Block]:
    """That units with one jump and no slope give any values at so many points; or nothing."""
    found = () if s.ops & LOGICAL or s.free != {"x"} else breaks(s) or ()
    if len(found) != 1 or any(found[0].slopes) or len(set(found[0].limits)) < 2:
        return []
    jump, (before, after) = numeral(found[0].at), found[0].limits
    divided = "" if after - before == 1 else f", divided by {numeral(after - before)}"
    return [
        Paragraph(
            *("The domain has ", count, " points. Take any values that are wanted at them. "),
            "Choose weights w for which the sums w·x differ from point to point, as almost all "
            "do. List the points by increasing sum.",
        ),
        Paragraph(
            f"The activation jumps from {numeral(before)} to {numeral(after)} at {jump}. For each "
            "two neighbours in the list, take a unit with the weights w, and a bias that puts its "
            f"jump strictly between them. It is {numeral(before)} up to the first of the two, and "
            f"{numeral(after)} from the second on. As its outgoing weight take the second point's "
            f"wanted value less the first's{divided}."
        ),
        Paragraph(
            "From each point to the next just that one unit changes, so the output changes by the "
            "right amount. Choose the output's bias to make it right at the first point. Then it "
            "is exactly right at all of them, with ",
            *(collected(count - 1), " units."),
        ),
    ]


def by_monomials(dense: Dense, activation: Term) -> list[Block]:
    """For a polynomial activation that interpolates on the points; or nothing.

    `activation` is how it is written, which may have a name for its degree.
    """
    degree, points = degree_of(dense.activation), finite_points(dense.domain, dense.inputs) or ()
    if degree is None or not points:
        return []
    start: list[Block]
    if degree >= len(dense.inputs) and all(c in (0, 1) for point in points for c in point):
        start = [
            Paragraph(
                "For a point of the domain, multiply together each input that is 1 there, and 1 "
                "minus each input that is 0 there. That polynomial is 1 at this point and 0 at the "
                "others. Its degree is the number of inputs, which is at most the activation's."
            )
        ]
    elif _FEW_POINTS < len(points) <= MOST_ROWS and degree <= _MOST_DEGREE >= len(dense.inputs):
        rows: list[list[Line]] = [
            [coordinates(map(num, point)), factored(polynomial)]
            for point, polynomial in zip(points, _indicators(dense, points, degree), strict=True)
        ]
        lead = (
            f"Each point of the domain has a polynomial of degree at most {degree} that is 1 "
            "there, and 0 at the other points."
        )
        start = [Paragraph(lead), Grid(["point", "polynomial"], rows)]
    else:
        return []
    return [
        *start,
        Paragraph(
            "Every function on the domain is a weighted sum of these polynomials, and sums and "
            "multiples of networks are networks. So it is enough to get each monomial whose degree "
            "is at most that of the activation ",
            *(named_s(0, X), " = ", activation, "."),
        ),
        *_by_polarisation(dense, activation),
    ]


def _by_polarisation(dense: Dense, activation: Term) -> list[Block]:
    """Why a product of as many affine functions as the activation's degree is a network."""
    taken = [activation, *map(var, dense.inputs)]
    a, b, c, p, t = (var(fresh(stem, *taken)) for stem in "abcpt")
    if degree_of(activation) == 2:
        values = [(a + b, 1), (a, -1), (b, -1), (ZERO, 1)]
        left = combination((named_s(0, at), sign) for at, sign in values)
        right = normal(combination((apply(activation, at), sign) for at, sign in values))
        return [
            Paragraph("Multiplying out shows that"),
            Display(compare(left, "==", tidy(right))),
            Paragraph(
                *("Let each of ", a, " and ", b, " be an input or the constant 1. Then the left "),
                "side is a network, and the right side is a multiple of any such monomial.",
            ),
        ]
    difference = named_s(0, t + a) - named_s(0, t)
    return [
        Paragraph(
            *(
                "Let ",
                c * call("pow", t, p),
                " be the leading term of ",
                named_s(0, t),
                ". By the ",
            ),
            *("binomial theorem, the difference ", difference, " has the leading term "),
            product([(p, 1), (a, 1), (c, 1), (call("pow", t, p - 1), 1)]),
            *(". Take ", p, " such differences in turn, each with a step ", a, " of its own. "),
            *("That leaves ", p, "! times ", c, " times the product of the steps. For example,"),
        ),
        Display(compare(combination([((a + b) ** 2, 1), (a**2, -1), (b**2, -1)]), "==", 2 * a * b)),
        Paragraph(
            *("Written out at ", compare(t, "==", 0), ", the repeated difference adds and "),
            "subtracts values of s at sums of some of the steps. Let each step be an input or the "
            "constant 1. Then those values are units, so the difference is a network. And the "
            "product of the steps can be any of the monomials.",
        ),
    ]


def _indicators(dense: Dense, points: Sequence[Point], degree: int) -> list[Term]:
    """For each point, a polynomial that is 1 there and 0 at the others. The networks have one."""
    indices = range(len(dense.inputs))
    products = [e for k in range(degree + 1) for e in combinations_with_replacement(indices, k)]
    values = [[prod((p[i] for i in e), start=fmpq(1)) for e in products] for p in points]
    reduced = fmpq_mat(values).rref()[0].tolist()
    pivots = [next(j for j, entry in enumerate(row) if entry) for row in reduced]
    inverse = fmpq_mat([[row[j] for j in pivots] for row in values]).inv().transpose().tolist()
    monomials = [product((var(dense.inputs[i]), 1) for i in products[j]) for j in pivots]
    return [normal(combination(zip(monomials, row, strict=True))) for row in inverse]


def _full_rank(dense: Dense, step: FullRank) -> Iterable[Block]:
    points, sources = (
        finite_points(dense.domain, dense.inputs) or (),
        [*map(var, dense.inputs), ONE],
    )
    yield Paragraph(
        f"A function on {plural(len(points), 'point')} is a vector of that length. A network is a "
        "weighted sum of its units and the constant 1. Take these:"
    )
    values = [[fmpq(1)] * len(points)]
    values += [[unit_at(dense.activation, unit, point) for point in points] for unit in step.units]
    sums = (tidy(normal(combination(zip(sources, unit, strict=True)))) for unit in step.units)
    names = [ONE, *(apply(dense.activation, t) for t in sums)]
    rows: list[list[Line]] = [[name, *row] for name, row in zip(names, values, strict=True)]
    header = ["unit", *(f"at {coordinates(map(num, point))}" for point in points)]
    columns = 1 + len(points) * (len(points) <= _MOST_COLUMNS)
    shown = rows[: sample_size(len(points))]
    yield Grid(header[:columns], [row[:columns] for row in shown], len(points))
    is_square = len(values) == len(points) <= _MOST_COLUMNS
    why = f"has the determinant {brief(fmpq_mat(values).det())}" if is_square else "is invertible"
    yield Paragraph(
        f"The matrix of their values at the points {why}. So its rows are a basis: every function "
        "on the points is a weighted sum of them, and so is exactly a network."
    )


def findings(node: Node) -> Findings:
    match node.step:
        case Leshno():
            end = "it is universal" if isinstance(node.goal, Dense) else "such networks exist"
            return Findings(
                "The activation is locally bounded and is no polynomial almost everywhere, so "
                f"{end} by {THEOREM}."
            )
        case FullRank(units=units):
            count = len(units) + 1
            return Findings(f"On {plural(count, 'point')}, the networks span every function.")
    target = expect(node.step, Unapproximable).target
    inner = node.children[0].children[-1].findings()

    return replace(inner, reason=f"No network comes close to {plain(target)}. {inner.reason}")


def _hypotheses(node: Node, step: Leshno) -> Iterator[Block]:
    goal = node.goal
    s = goal.activation if isinstance(goal, Dense) else expect(goal, Possible).family.activation
    yield from leshno(s, step.reason)
    if isinstance(goal, Dense):
        compact = "The domain is closed and bounded, so it is compact. " * (not goal.every_domain)
        yield Paragraph(f"{compact}So the theorem applies.")
        return
    yield from by_density(expect(goal, Possible), step)


register(Leshno, FullRank, Unapproximable, explain=explain, findings=findings)
