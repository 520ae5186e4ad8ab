"""How many pieces and labellings a family has at every size, and what follows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import factorial

from flint import fmpq

from uaproof.kernel.analysis.regularity import between, finite_difference, powers
from uaproof.kernel.cited import CITED
from uaproof.kernel.claims.layered import Layering, is_affine
from uaproof.kernel.claims.options import FREE_UNITS, TASK
from uaproof.kernel.claims.propositions import (
    Cells,
    Count,
    LeastWidth,
    MostLabellings,
    MostPieces,
    Not,
    Pieces,
    Possible,
    Proposition,
    setting,
)
from uaproof.kernel.claims.tasks import Stack
from uaproof.kernel.claims.universal import Universal, entry_count, entrywise
from uaproof.kernel.core import limits
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.logic import at, fold, within
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied, expect, require
from uaproof.kernel.core.terms import (
    LOGICAL,
    ONE,
    TRUE,
    ZERO,
    Term,
    X,
    apply,
    call,
    compare,
    fresh,
    num,
    product,
    total,
    var,
)
from uaproof.kernel.networks.activations import Spline, kink_count
from uaproof.kernel.networks.rules.general import (
    GeneralRule,
    dimension,
    has_units,
    in_names,
    is_counting,
    most_pieces,
    new_variable,
    on_diagonal,
    one_function,
    under_hypotheses,
)
from uaproof.kernel.networks.rules.general.regions import interior


class FewPieces(GeneralRule):
    """On the diagonal a network has at most `most_pieces`, each of degree at most `order` - 1.

    For each x from 1 to that number, take `order` + 1 points from `start`, `spacing` apart. These
    groups lie in order and do not touch, so some group has no joint among or between its points;
    if the activation is continuous they may touch. The network's difference of that order is 0
    there, but the target's is more than the errors can add up to.
    """

    covers = (*FREE_UNITS, "stack", "depth", "within")

    spline: Spline
    order: int
    start: Term
    spacing: Term

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        possible = denied(claim.body, Possible)
        family, task, stack = possible.family, possible.task, possible.family.layers
        require(1 <= self.order <= limits.DERIVATIVE, "no such difference")
        yield from under_hypotheses(claim, self.spline.obligations(family.activation))
        degree = max(max(powers(piece)) for piece in self.spline.pieces)
        is_shallow = stack.depth is ONE and len(stack.widths) <= 1
        require(degree < self.order and (is_shallow or degree <= 1), "the degree is too high")
        if self.order == 1:
            require(stack.widths and not family.skip, "the output sees the inputs")
            yield from has_units(stack)
        k, count = new_variable("k", claim), spline_pieces(stack, self.spline)
        start, spacing = (apply(in_names(t, claim, "x"), k) for t in (self.start, self.spacing))
        points = [start + j * spacing for j in range(self.order + 1)]
        values = [on_diagonal(one_function(task), claim, p) for p in points]
        difference = finite_difference(values[::-1])  # Saved proofs are about this sign.
        may_touch = kink_count(family.activation) is not None
        facts = [
            compare(points[-1], "<=" if may_touch else "<", apply(self.start, k + 1)),
            compare(spacing, ">", 0),
            *(on_diagonal(task.domain, claim, point) for point in points),
            compare(call("abs", difference), ">", 2**self.order * task.least_tolerance),
        ]
        yield defined(count)
        yield from (claim.always(fact, *within(ONE, k, count).args) for fact in facts)


def spline_pieces(stack: Stack, spline: Spline) -> Term:
    """`most_pieces`. After a first layer of constant pieces, no later unit cuts one."""
    is_constant = all(powers(piece) == {0} for piece in spline.pieces)
    return most_pieces(Stack(stack.widths[:1]) if is_constant else stack, len(spline.knots))


class WidthBounds(GeneralRule):
    """A least width is within its bounds if the upper one matches, and no width below the lower.

    From 1 on a wider layer loses nothing, so it is enough to rule out one unit fewer, and none.
    """

    covers = (*FREE_UNITS, *TASK)

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        count = expect(claim.body, Count)
        subject = expect(count.subject, LeastWidth)

        def possible(width: Term | None) -> Possible:
            stack = None if width is ZERO else Stack((width,))
            return Possible(replace(subject.family, widths=(), stack=stack), subject.task)

        if count.high:
            yield from is_counting(count.high, 0)
        yield replace(claim, body=possible(count.high))
        if count.low and count.low is not ZERO:
            yield from is_counting(count.low)
            yield from (replace(claim, body=Not(possible(w))) for w in (ZERO, count.low - 1))


class CountFormula(GeneralRule):
    """The most labellings are Cover's number, and cells and pieces are at most Zaslavsky's."""

    covers = (*FREE_UNITS, "stack", "depth", "point_count")
    cites = (CITED["Zaslavsky"].reference, CITED["Cover"].reference)

    centre: Term = ZERO
    """On the diagonal and inside a convex domain. Any arrangement shrinks to fit around it."""

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        least, most, facts = self.bounds(claim)
        yield from [*facts, *expect(claim.body, Count).allowing(least, most)]

    def bounds(self, claim: Universal) -> tuple[Term, Term, list[Term]]:
        """The least and the most that the number can be, and the conditions for that."""
        inputs = dimension(claim)
        facts = [compare(inputs, ">=", ONE)]
        if isinstance(subject := expect(claim.body, Count).subject, MostLabellings):
            family = subject.family
            is_lone = not family.layers.widths and family.has_output_bias and not family.nonnegative
            require(is_lone, "not a lone output unit")
            least = most = 2 * _cells((subject.point_count or num(subject.points)) - 1, inputs)
            return least, most, facts
        names, domain, _ = setting(claim.body)
        require(defined(in_names(self.centre, claim)) is TRUE, "the centre may be undefined")
        facts.append(on_diagonal(interior(domain, frozenset(names)), claim, self.centre))
        if isinstance(subject, Pieces):
            layering = Layering(call("relu", X), frozenset(names))
            for output in subject.outputs:
                require(layering.reads(output) and not layering.iterates, "not a network")
                facts.append(entrywise(defined, output))
            most = product((_cells(width, inputs), 1) for width in layering.widths)
            least = ONE
        elif isinstance(subject, Cells):
            are_planes = all(is_affine(unit, frozenset(subject.inputs)) for unit in subject.hidden)
            require(are_planes, "the units are not affine")
            facts += (entrywise(defined, unit) for unit in subject.hidden)
            planes = entry_count(subject.hidden)
            facts += is_counting(planes, 0)
            least, most = ZERO, _cells(planes, inputs)
        else:
            least, most = _piece_bounds(expect(subject, MostPieces), inputs)
            facts += has_units(expect(subject, MostPieces).family.layers)
        return least, most, facts


def _piece_bounds(subject: MostPieces, inputs: Term) -> tuple[Term, Term]:
    """By Zaslavsky's theorem, layer by layer. One layer in general position reaches the bound.

    In depth, w units run from end to end of an interval w times, and those numbers multiply.
    """
    family, stack = subject.family, subject.family.layers
    require(kink_count(family.activation) == 1, "the activation has not just one kink")
    require(stack.depth and all(stack.widths), "the size is not limited")
    widths = [width for width in stack.widths if width]
    most = product((_cells(width, inputs), 1) for width in widths)
    least = product((width, 1) for width in widths)
    if stack.depth is not ONE:
        least, most = (call("pow", each, expect(stack.depth, Term)) for each in (least, most))
    elif len(widths) == 1:
        least = most
    return least if family.bias and not family.nonnegative else ONE, most


def _cells(planes: Term, inputs: Term) -> Term:
    """The sum of binomial(planes, k) for k from 0 to `inputs`."""
    excess = None if (planes - inputs).ops & LOGICAL else normal(planes - inputs)
    if excess and excess.op == "num" and excess.data <= 1:  # The sum lacks at most its last term.
        return call("pow", 2, planes) - int(excess.data == 1)
    if inputs.op == "num":
        falling = [[(planes - i, 1) for i in range(k)] for k in range(int(inputs.data) + 1)]
        return total(product(factors) / factorial(k) for k, factors in enumerate(falling))
    k, j = (var(fresh(stem, planes, inputs)) for stem in "kj")
    return fold(
        "bigsum", k.data, ZERO, inputs, fold("bigprod", j.data, ONE, k, (planes - j + 1) / j)
    )


class Sawtooth(GeneralRule):
    """A map that runs from end to end of an interval p times has an n-th iterate with p^n pieces.

    The map is affine between the `corners`, where it takes the two ends in turn. On each piece of
    an iterate the next one runs through p pieces, and at each joint it turns back.

    A continuous network that errs by less than half the interval's length rises and falls in turn
    across those pieces, so it has as many itself.
    """

    covers = (*FREE_UNITS, "stack", "depth", "within")

    corners: tuple[fmpq, ...]
    rises_first: bool

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        (inputs, domain, _), corners = setting(claim.body), self.corners
        require(len(inputs) == 1 and not claim.shapes, "not on a line")
        require(len(corners) > 1 and all(a < b for a, b in pairwise(corners)), "not in order")
        x, t, teeth = var(inputs[0]), new_variable("t", claim), iterate_of(claim.body)
        require(teeth.op == "iterate" and teeth.args[2] is x, "not an iterate")
        turns = teeth.args[1]
        require(x.data not in at(teeth, t).free | turns.free, "the map depends on the input")
        yield from is_counting(turns, 0)
        number = call("pow", len(corners) - 1, turns)
        inside = between(corners[0], x, corners[-1], "<=")
        yield claim.always(domain, inside)
        if isinstance(claim.body, Count):
            yield claim.always(inside, domain)
            yield from claim.body.allowing(number, number)
        else:
            possible = denied(claim.body, Possible)
            kinks = expect(kink_count(possible.family.activation), int)
            yield compare(2 * possible.task.least_tolerance, "<", corners[-1] - corners[0])
            yield compare(most_pieces(possible.family.layers, kinks), "<", number)
        ends = [corners[0], corners[-1]][:: 1 if self.rises_first else -1]
        for k, (a, b) in enumerate(pairwise(corners)):
            line = ends[k % 2] + (t - a) * ((ends[1 - k % 2] - ends[k % 2]) / (b - a))
            yield claim.always(compare(at(teeth, t), "==", line), *between(a, t, b, "<=").args)


def iterate_of(body: Proposition) -> Term:
    """The one formula whose pieces are counted, or that is said to be out of reach."""
    if not isinstance(body, Count):
        return one_function(denied(body, Possible).task)
    outputs = expect(body.subject, Pieces).outputs
    require(len(outputs) == 1, "there are several outputs")
    return outputs[0]
