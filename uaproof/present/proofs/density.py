"""Universality: Leshno's theorem, and finite domains."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import comb

from uaproof.kernel.analysis.regularity import may_jump
from uaproof.kernel.claims.finite import finite_points
from uaproof.kernel.claims.propositions import Dense, Possible
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    FALSE,
    ONE,
    Term,
    X,
    apply,
    call,
    combination,
    compare,
    make,
    num,
    subterms,
    total,
    var,
)
from uaproof.kernel.networks.activations import NoPolynomial, breaks
from uaproof.kernel.networks.rules.density import FullRank, Leshno, unit_at
from uaproof.present.document import (
    Block,
    Display,
    Grid,
    Inline,
    Line,
    Paragraph,
    plain,
    sample_size,
    series,
)
from uaproof.present.points import coordinates, value_text
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.cancelling import degree_of
from uaproof.present.proofs.kinks import cases_of
from uaproof.present.text import plural
from uaproof.present.tidy import tidy
from uaproof.tactics.claims.density import Unapproximable

_THEOREM = "the theorem of Leshno, Lin, Pinkus and Schocken (1993)"
_MOST_COLUMNS = 8


def explain(node: Node) -> Iterable[Block]:
    match node.step:
        case Leshno() as step:
            yield from _hypotheses(node, step)
        case FullRank() as step:
            dense = expect(node.goal, Dense)
            yield from _by_monomials(dense) or _full_rank(dense, step)
        case Unapproximable(target=target):
            yield Paragraph("No network comes close to the continuous function ", target, ".")
            yield from node.children[0].children[-1].explain()


def _by_monomials(dense: Dense) -> list[Block]:
    """For bits, and a polynomial activation whose degree is at least their number; or nothing."""
    degree, count = degree_of(dense.activation), len(dense.inputs)
    points = finite_points(dense.domain, dense.inputs) or ()
    if degree is None or degree < count or any(c not in (0, 1) for p in points for c in p):
        return []
    return [
        Paragraph(
            "For a point of the domain, multiply together x for each input x that is 1 there, and "
            "1 − x for each that is 0. That product is 1 at this point and 0 at the others, and "
            "every function is a weighted sum of such products. Multiplied out, it is a weighted "
            f"sum of products of k different inputs, with k from 0 to {count}. So it is enough to "
            "get each of those."
        ),
        Paragraph(
            "Sums and multiples of networks are networks. So on finitely many points they form a "
            "vector space of finite dimension, which holds its limits too. The derivative of a "
            "network in one of its weights is a limit of difference quotients, so it is in that "
            "space."
        ),
        Paragraph(
            "Write s(x) = ",
            dense.activation,
            ". Differentiate the unit s(w·x + b) once in the weight of each of the k inputs, and "
            "put w = 0. That leaves s^(k)(b) times the product of those inputs. As s has degree "
            f"{degree} and k <= {count}, some b makes s^(k)(b) other than 0. Divide by it.",
        ),
    ]


def _full_rank(dense: Dense, step: FullRank) -> Iterable[Block]:
    points, sources = (
        finite_points(dense.domain, dense.inputs) or (),
        [*map(var, dense.inputs), ONE],
    )
    yield Paragraph(
        f"A function on {plural(len(points), 'point')} is a vector of that length. A network is a "
        "weighted sum of its units and the constant 1. Take these:"
    )
    rows: list[list[Line]] = [[1, *[1] * len(points)]]
    for unit in step.units[: sample_size(len(points)) - 1]:
        inner = tidy(normal(combination(zip(sources, unit, strict=True))))
        values = (unit_at(dense.activation, unit, point) for point in points)
        rows.append([apply(dense.activation, inner), *values])
    header = ["unit", *(f"at {coordinates(map(num, point))}" for point in points)]
    columns = 1 + len(points) * (len(points) <= _MOST_COLUMNS)
    yield Grid(header[:columns], [row[:columns] for row in rows], len(points))
    yield Paragraph(
        "Their values at the points form a square matrix, and elimination shows that it has full "
        "rank. So every function on the points is a weighted sum of them, and is a network."
    )


def findings(node: Node) -> Findings:
    match node.step:
        case Leshno():
            end = "it is universal" if isinstance(node.goal, Dense) else "such networks exist"
            return Findings(
                "The activation is locally bounded and is no polynomial almost everywhere, so "
                f"{end} by {_THEOREM}."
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
    possible = expect(goal, Possible)
    yield Paragraph(*_application(possible, step))
    if not possible.family.has_output_bias:
        yield Paragraph("The theorem needs no output bias: a unit with no weights is a constant.")
    if len(possible.family.widths) > 1:
        yield Paragraph("Each earlier layer passes the inputs on, as closely as is needed.")


def _is_continuous(s: Term) -> bool:
    """Whether the formula shows that, once its branches are compared where they meet."""
    jumps = normal(may_jump(s))
    if jumps is FALSE:
        return True
    kinks = total(t for t in subterms(jumps) if t.op == "relu")
    cases = cases_of(Aim((), jumps), kinks)
    return bool(cases) and all(case.aim.known.assume(jumps).absurd for case in cases)


def leshno(s: Term, reason: NoPolynomial) -> Iterator[Block]:
    """The theorem, and that the activation meets its hypotheses."""
    is_continuous = _is_continuous(s)
    hypotheses, tame, apart = "is continuous and is not a polynomial", "is continuous", ""
    if is_continuous and normal(may_jump(s)) is not FALSE:
        tame += ", since its branches have the same value wherever they meet"
    elif not is_continuous and breaks(s) is not None:
        tame, apart = "is affine between finitely many jumps or kinks", " apart from its jumps"
        hypotheses = f"is continuous but for finitely many jumps, and is not a polynomial{apart}"
    elif not is_continuous:
        tame = "is locally bounded, and continuous outside a countable closed set"
        apart = " almost everywhere"
        hypotheses = (
            "is locally bounded, is continuous outside a closed set of measure 0, and is not "
            "almost everywhere equal to a polynomial"
        )
    yield Paragraph(
        f"We use {_THEOREM}. If an activation s {hypotheses}, then networks with one hidden layer "
        "come as close as we like to any continuous function on a compact set."
    )
    yield Paragraph("Here s(x) = ", s, f", which {tame}. Suppose that it were a polynomial{apart}.")
    yield from _no_polynomial(s, reason)


def _application(goal: Possible, step: Leshno) -> list[Inline]:
    task = goal.task
    if task.size is not None:
        return [
            f"The functions on {plural(task.size, 'point')} form a space of finite dimension, "
            "whose only dense subspace is the whole. So the constant and some units are a basis "
            "of it, and the target is met exactly."
        ]
    if step.hull is None:
        what = "The region's sign, 1 inside and -1 outside," if task.classifies else "The target"
        wrong_area = (
            " Where its sign is wrong, it is at least 1 away from the region's. So a small average "
            "error leaves only a small wrong area."
        )
        return [
            f"{what} is bounded on a bounded domain. So some continuous function is as near to it "
            "on average as we like, by a standard fact of integration. The theorem gives a network "
            "that is close to that function.",
            wrong_area * task.classifies,
        ]
    if step.extension == task.formulas:
        return [
            "The target is continuous on a compact set that contains the domain. So the theorem "
            "gives a network that is as close to it as is asked."
        ]
    extension = series(map(tidy, step.extension))
    return [
        "On the domain the target is ",
        *extension,
        ", which is continuous on the domain's closure. So the theorem gives a network that is "
        "close enough.",
    ]


def _no_polynomial(s: Term, reason: NoPolynomial) -> Iterator[Block]:
    far = compare(X, ">=" if reason.side > 0 else "<=", reason.side * reason.reach)
    if reason.rate is not None:
        least = call("exp", tidy(reason.rate)) / reason.reach
        yield Paragraph(
            "But for ", far, " its size is at least ", least, ", which outgrows every polynomial."
        )
        return
    k = reason.order(s)[0]
    parts = [
        (num(reason.start + j * reason.spacing), (-1) ** (k + 1 - j) * comb(k + 1, j))
        for j in reversed(range(k + 2))
    ]
    bound: list[Inline] = ["grows no faster than ", X**k] if k else ["is bounded"]
    kind = ("be constant", "be affine")[k] if k < 2 else f"have degree at most {k}"
    there = tidy(State.of([far]).normal(s))
    if degree_of(there) is not None:
        bound = ["equals ", there]
    elif normal(there) is not normal(s):
        bound = ["equals ", there, ", which ", *bound]
    start: list[Inline] = ["For ", far, " it ", *bound, f", so the polynomial would {kind}."]
    if k == 0:
        yield Paragraph(
            *start, " But ", *_two_values(s, parts[1][0], parts[0][0]), " So s is no polynomial."
        )
        return
    yield Paragraph(*start, " That would make")
    yield Display(compare(combination((named_s(0, p), c) for p, c in parts), "==", 0))
    value = value_text(normal(combination((apply(s, p), c) for p, c in parts)))
    smooth = "" if _is_continuous(s) else "s is continuous at these points, and "
    yield Paragraph(f"But {smooth}the left side is {value or 'not 0'}. So s is no polynomial.")


def _two_values(s: Term, one: Term, other: Term) -> list[Inline]:
    """That the activation differs between two points of continuity."""
    a, b = normal(apply(s, one)), normal(apply(s, other))
    first, second = value_text(a, b) or tidy(a), value_text(b, a) or tidy(b)
    end = "." if _is_continuous(s) else ", and s is continuous at both points."
    return [named_s(0, one), " is ", first, " and ", named_s(0, other), " is ", second, end]


def named_s(order: int, at: Term) -> Term:
    """A derivative of the activation, by the name s."""
    return make("smooth", (at,), ("s", order))


register(Leshno, FullRank, Unapproximable, explain=explain, findings=findings)
