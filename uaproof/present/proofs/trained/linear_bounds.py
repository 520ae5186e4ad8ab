"""Linear bounds on a network: what must be bounded, by which lines, and what comes out."""

from collections.abc import Iterable, Iterator
from math import isfinite
from typing import TYPE_CHECKING

from flint import fmpq

from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.claims.matrices import exact
from uaproof.kernel.core.polynomials import linear, summands
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import ZERO, Term, call, compare, fresh, num, var
from uaproof.kernel.networks.bounds.hints import OPEN, WEIGHED
from uaproof.kernel.networks.rules.bounds import Bound, Branch, Sweep
from uaproof.present.document import Block, Display, Grid, Line, Paragraph
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.trained.numbers import rounded_up
from uaproof.present.text import plural
from uaproof.present.tidy import tidy

if TYPE_CHECKING:
    from uaproof.kernel.networks.bounds.circuits import Circuit
    from uaproof.kernel.networks.bounds.propagation import Bounds

_LARGEST_ON_A_BALL = {
    1: " On a ball of the 1-norm it is largest at a vertex too.",
    2: " On a ball, the Cauchy-Schwarz inequality gives its largest value.",
}


def _whole_domain(node: Node) -> "Bounds":
    """The bounds from which the proof starts, before it splits anything."""
    from uaproof.kernel.networks.bounds.propagation import Bounds, Effort
    from uaproof.kernel.networks.bounds.trees import prepared

    if isinstance(step := node.step, Bound):
        effort, first = step.effort, step.first
    else:
        effort, first = Effort.BACKWARD, expect(step, Branch).tree.first
    domain, circuit = prepared(node.state, effort > Effort.FORMS, first)
    return Bounds(circuit, domain.low, domain.high, effort, domain.ball)


def _lines(bounds: "Bounds", taken: Iterable[Term]) -> Iterator[Block]:
    """How each unit is put between two lines, and how that bounds the outputs."""
    curves = {block.curve.name for block in bounds.circuit.blocks if block.curve}
    t, a, b = (var(fresh(stem, *taken)) for stem in "tab")
    if curves:
        yield Paragraph(
            "Go through the layers in turn, and find for each unit an interval [",
            *(a, ", ", b, "] that holds the sum ", t, " that it sees."),
        )
    if "relu" in curves:
        relu = call("relu", t)
        yield Paragraph(
            *("A relu is linear there unless ", a, " < 0 < ", b, ". Then it lies above ", t),
            " times any slope from 0 to 1, and below its chord:",
        )
        yield Display(compare(relu, "<=", b * (t - a) / (b - a)))
    if curves - {"relu"}:
        which = "Each other function" if "relu" in curves else "The activation"
        yield Paragraph(f"{which} lies between two lines there, both parallel to its chord.")
    replaced = (
        "To bound a weighted sum of units from above, replace each unit by its upper line if its "
        "weight is positive, and by its lower line if not. Repeat that back to the inputs, which "
        "leaves an affine function. "
    )
    on_a_ball = _LARGEST_ON_A_BALL[bounds.ball.order] if bounds.ball else ""
    yield Paragraph(
        f"{replaced * bool(curves)}An affine function on a box is largest at a corner.{on_a_ball}"
    )


def _row(test: Term, way: int, upper: float) -> list[Line]:
    """The inequality that makes a test false, and what a bound on its objective gives instead."""
    parts = [(m, way * c) for m, c in summands(test.args[0])]
    moving, limit = [p for p in parts if p[0].free], linear((m, -c) for m, c in parts if not m.free)
    is_turned = limit is ZERO or all(c < 0 for _, c in moving)
    sign = -1 if is_turned else 1
    quantity = tidy(linear((m, sign * c) for m, c in moving))
    needed = compare(quantity, ">" if is_turned else "<", tidy(linear([(limit, sign)])))
    if not isfinite(upper):
        return [needed, "nothing", "no"]
    low, high = (expect(end, fmpq) for end in enclose(limit, bits=128)[:2])
    bound = num(sign * rounded_up(exact(upper) + high, low))
    given = compare(quantity, ">=" if is_turned else "<=", bound)
    return [needed, given, "yes" if upper < 0 else "no"]


def _needs(circuit: "Circuit", upper: list[float], *, is_enough: bool) -> Iterator[Block]:
    """A table of the inequalities that rule out each case, with the bounds on them."""
    cases = circuit.cases
    are_groups = len(cases) > 1 and any(case[1:] for case in cases)
    rows: list[list[Line]] = [
        [*[group] * are_groups, *_row(*circuit.objectives[k], upper[k])]
        for group, case in enumerate(cases, 1)
        for k in case
    ]
    which = "the inequality" if len(rows) == 1 else "each inequality"
    if len(rows) > len(cases):
        which = "at least one inequality" + " of each group" * are_groups
    yield Paragraph(
        f"It is enough to have {which} on the left, at each point of the domain. A computer works "
        "out these bounds for the whole domain, with every rounding allowed for."
    )
    header = [*["group"] * are_groups, "needed", "the bounds give", "enough"]
    shown = len(header) - (is_enough and len(rows) == len(cases))
    yield Grid(header[:shown], [row[:shown] for row in rows])


def _boxes(step: Bound) -> int:
    return sum(cut < 0 and cut != OPEN for cut in step.cuts)


def _refinement(step: Bound | Branch) -> str:
    """What the proof does where the first bounds are not enough."""
    if isinstance(step, Bound) and step.cuts[1:]:
        count = sum(cut < 0 for cut in step.cuts)
        return (
            "On a smaller box the intervals are shorter, so the lines lie closer to the units. "
            f"Halve the box again and again, into {count:,} boxes in all, and bound each of them "
            "in the same way."
        )
    if isinstance(step, Branch) and (split := {cut for cut in step.tree.cuts if cut >= 0}):
        return (
            "So split into cases, by cutting the interval of a unit in two. A relu is cut at 0, "
            f"and is then linear in both cases. Cutting {plural(len(split), 'unit')} where needed "
            f"makes {step.tree.cuts.count(WEIGHED):,} cases in all. Choose the lines to suit each."
        )
    if isinstance(step, Bound):
        return ""
    return (
        "The slopes of the lines are free within limits, so search for slopes that give a closer "
        "bound."
    )


def explain(node: Node) -> Iterable[Block]:
    step = node.step if isinstance(node.step, Bound) else expect(node.step, Branch)
    bounds = _whole_domain(node)
    circuit, upper = bounds.circuit, bounds.objectives().upper
    is_enough = bool(circuit.margin(upper)[0] < 0)
    yield from _lines(bounds, circuit.conditions)
    has_table = all(circuit.cases) and bool(circuit.members.any(axis=0).all())
    if has_table:
        yield from _needs(circuit, upper[0].tolist(), is_enough=is_enough)
    sentences = [] if is_enough else [_refinement(step)]
    is_weighed = WEIGHED in (step if isinstance(step, Bound) else step.tree).cuts
    if isinstance(step, Bound) and step.rest and not is_enough:
        left = plural(len(step.rest), "box", "boxes")
        sentences.append(f"The bounds settle all but {left}, where exact algebra takes over.")
    elif not has_table:
        sentences.append("A computer finds that these bounds leave no room for an exception.")
    elif is_weighed and not is_enough and any(case[1:] for case in circuit.cases):
        sentences.append(
            "Then the bounds give one of the inequalities, or a sum of several with positive "
            "weights. Such a sum can hold at a point only if one of them does."
        )
    else:
        sentences.append(f"{'That is' if is_enough else 'Then the bounds give'} what is needed.")
    yield Paragraph(" ".join(filter(None, sentences)))


def findings(node: Node) -> Findings:
    if isinstance(step := node.step, Bound):
        where = f"each of {_boxes(step):,} boxes" if step.cuts[1:] else "the whole box"
    else:
        cuts = expect(step, Branch).tree.cuts
        is_whole = all(cut < 0 for cut in cuts)
        where = "the whole domain" if is_whole else f"each of {cuts.count(WEIGHED):,} branches"
    return Findings(f"Linear bounds rule out an exception on {where}.")


def explain_cells(node: Node) -> Iterable[Block]:
    yield Paragraph(
        "Cut the domain wherever a unit switches, layer by layer. That leaves finitely many convex "
        "cells, on each of which the network is affine. An affine function on such a cell has only "
        "the signs that it has at the corners, and along the edges that have no end. A computer "
        "works these out in exact fractions, and the claim holds on every cell."
    )


def cells_findings(node: Node) -> Findings:
    return Findings("There is no exception on any cell where the network is affine.")


register(Bound, Branch, explain=explain, findings=findings, goes_forwards=True)
register(Sweep, explain=explain_cells, findings=cells_findings, goes_forwards=True)
