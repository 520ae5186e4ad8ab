"""How many pieces and labellings a family has at every size, and what follows."""

from collections.abc import Iterator

from uaproof.kernel.claims.propositions import Count, MostLabellings, MostPieces, Possible
from uaproof.kernel.claims.tasks import Stack
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import LOGICAL, ONE, ZERO, Term, apply, call, var
from uaproof.kernel.networks.activations import kink_count
from uaproof.kernel.networks.rules.general import most_pieces
from uaproof.kernel.networks.rules.general.pieces import (
    CountFormula,
    FewPieces,
    Sawtooth,
    WidthBounds,
    iterate_of,
    spline_pieces,
)
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.general.theorem import register_theorem
from uaproof.present.rational import factored
from uaproof.present.text import listed, numeral, plural
from uaproof.present.tidy import tidy
from uaproof.present.wording import Words


def _plain(t: Term) -> Term:
    return readable(t) if t.ops & {"pow", *LOGICAL} else factored(normal(t))


def _few_pieces(step: FewPieces, claim: Universal) -> Iterator[Words]:
    count = spline_pieces(denied(claim.body, Possible).family.layers, step.spline)
    kind = {1: "constant", 2: "affine"}.get(step.order, f"of degree below {step.order}")
    yield [
        "On a line a network has at most ",
        count,
        f" pieces, each {kind}, and that is too few to follow the target.",
    ]
    k = var("k")
    start, spacing = (_plain(apply(t, k)) for t in (step.start, step.spacing))
    yield [
        *("For ", k, " from 1 to ", count, f", take a group of {step.order + 1} points that "),
        *("start at ", start, " and are ", spacing, " apart."),
    ]
    yield [
        "There are more such groups than places where one piece ends, so one group lies within "
        f"one piece. There the network's difference of order {step.order} is 0. But the "
        f"target's is more than {2**step.order} times the tolerance, which is all that the "
        "errors can add up to."
    ]


def _sawtooth(step: Sawtooth, claim: Universal) -> Iterator[Words]:
    if isinstance(claim.body, Count):
        parts = len(step.corners) - 1
        yield [
            f"The map runs from end to end of the interval {plural(parts, 'time')}, so each turn "
            f"multiplies the pieces by {parts}."
        ]
        yield from _teeth(step, claim)
        return
    possible = denied(claim.body, Possible)
    layers, kinks = possible.family.layers, expect(kink_count(possible.family.activation), int)
    most = readable(most_pieces(layers, kinks))
    yield ["The target has ", _iterated(step, claim), " pieces, and a network at most ", most, "."]
    yield from _teeth(step, claim)
    yield [_why_few_pieces(layers, kinks), " That makes at most ", most, " pieces, which is fewer."]
    if possible.task.least_tolerance is not ZERO or possible.task.within == "any":
        yield [
            "Yet a network that errs by less than half of the interval's length rises and falls "
            "with each piece of the target, and so has as many."
        ]


def _why_few_pieces(layers: Stack, kinks: int) -> str:
    if layers.depth is ONE and len(layers.widths) <= 1:
        return f"In a network, each unit adds at most {plural(kinks, 'kink')}."
    return (
        f"In a network, each unit adds at most {plural(kinks, 'kink')} to each piece of the layers "
        "before it."
    )


def _teeth(step: Sawtooth, claim: Universal) -> Iterator[Words]:
    """The induction that counts the pieces of an iterate."""
    corners, parts = step.corners, len(step.corners) - 1
    low, high = numeral(corners[0]), numeral(corners[-1])
    ends = (low, high) if step.rises_first else (high, low)
    values = listed(ends[k % 2] for k in range(len(corners)))
    yield [
        f"At {listed(map(numeral, corners))} the map takes the values {values}, and between "
        "those points it is affine."
    ]
    yield [
        f"Use induction on the turns, to show that on each of its pieces an iterate runs through "
        f"all of [{low}, {high}], and that it rises and falls in turn. With no turn it is the "
        f"identity, which has one piece. One more turn puts a copy of the map's graph, perhaps "
        f"mirrored, over each piece. That cuts it into {parts} of the same kind. So after ",
        iterate_of(claim.body).args[1],
        " turns there are ",
        _iterated(step, claim),
        " pieces.",
    ]


def _iterated(step: Sawtooth, claim: Universal) -> Term:
    return call("pow", len(step.corners) - 1, iterate_of(claim.body).args[1])


def _count_formula(step: CountFormula, claim: Universal) -> Iterator[Words]:
    subject, (least, most, _) = expect(claim.body, Count).subject, step.bounds(claim)
    if isinstance(subject, MostLabellings):
        yield [
            "Cover's theorem counts the labellings, and points in general position have them all."
        ]
        yield [
            "For n points in d dimensions, their number is twice the sum of binomial(n - 1, k) "
            "over k <= d. Here that is ",
            readable(most),
            ".",
        ]
        return
    yield [
        "By Zaslavsky's theorem, w units cut a piece in d dimensions into at most the sum of "
        "binomial(w, k) over k <= d."
    ]
    yield [
        "Each layer cuts the pieces of those before it. That makes at most ",
        readable(most),
        ".",
    ]
    if least is most:
        yield ["One layer whose hyperplanes are in general position has that many."]
    elif isinstance(subject, MostPieces) and least is not ONE:
        yield [
            "A layer of w units can run from end to end of an interval w times, and so put a copy "
            "of what follows over each of w pieces. Those numbers multiply, so some network has ",
            readable(least),
            " pieces or more.",
        ]


def _by_formula(step: CountFormula, claim: Universal) -> Term | None:
    least, most, _ = step.bounds(claim)
    if least is not most:
        return None
    return most if most.ops & {"pow", *LOGICAL} else tidy(normal(most))


def _width_bounds(step: WidthBounds, claim: Universal) -> Iterator[Words]:
    yield ["That many units are enough, and fewer are not."]


register_theorem(FewPieces, _few_pieces)
register_theorem(Sawtooth, _sawtooth, count=_iterated)
register_theorem(CountFormula, _count_formula, count=_by_formula)
register_theorem(WidthBounds, _width_bounds)
