"""The theorems about families at every size."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from uaproof.kernel.claims.layered import Layering
from uaproof.kernel.claims.propositions import (
    Contains,
    Count,
    Dense,
    Exists,
    Not,
    Pieces,
    Possible,
    Proposition,
)
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.claims.universal import Universal, as_universal
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied, expect, stance
from uaproof.kernel.core.terms import (
    BINDERS,
    LOGICAL,
    ONE,
    Term,
    X,
    apply,
    call,
    compare,
    rewrite,
    total,
    var,
)
from uaproof.kernel.networks.activations import kink_count
from uaproof.kernel.networks.rules.general import most_pieces
from uaproof.kernel.networks.rules.general.construction import Layered, Tournament
from uaproof.kernel.networks.rules.general.containment import (
    FreeUnits,
    Generators,
    OnALine,
    OneDepth,
    Subfamily,
)
from uaproof.kernel.networks.rules.general.density import (
    Universality,
    grid_size,
)
from uaproof.kernel.networks.rules.general.laws import Regularity, Separation
from uaproof.kernel.networks.rules.general.pieces import (
    CountFormula,
    FewPieces,
    Sawtooth,
    WidthBounds,
    iterate_of,
    spline_pieces,
)
from uaproof.kernel.networks.rules.general.polynomials import (
    NoPolynomialTarget,
    PolynomialActivation,
)
from uaproof.kernel.networks.rules.general.regions import Facets, OffHyperplanes
from uaproof.kernel.networks.rules.restriction import FewerInputs
from uaproof.kernel.networks.rules.simulate import Simulate
from uaproof.present.document import Block, Case, Paragraph, plain, series
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.density import leshno
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.universal import for_all, in_its_notation
from uaproof.present.rational import factored
from uaproof.present.text import listed, numeral, plural
from uaproof.present.tidy import tidy
from uaproof.present.wording import Words, clause, formulas, network, sentence


def _as_layers(widths: list[Term]) -> Words:
    """Why a formula is a network with hidden layers of these widths."""
    if not widths:
        return ["It is affine in the inputs, so it needs no hidden unit"]
    source = "the inputs" if len(widths) == 1 else "the layer before"
    words: Words = [
        f"Each unit in it applies the activation to an affine function of {source}, and the "
        "output is affine in the units"
    ]
    counts = [rewrite(width, "bigsum", _counted) for width in widths]
    if any(count.ops & BINDERS for count in counts):
        return words
    lead = ". The number of units is " if len(widths) == 1 else ". The layers have the widths "
    return [*words, lead, *series(map(_collected, counts))]


def _collected(t: Term) -> Term:
    """With like terms added up, unless it has a sum of any length or the like."""
    return tidy(normal(t)) if t.ops.isdisjoint(LOGICAL) else readable(t)


def _counted(t: Term) -> Term:
    """A sum of n equal terms, as a product."""
    body, low, high = t.args
    is_plain = low is ONE and high.op == "var" and t.data[0] not in body.free
    return body * high if is_plain else t


def _layered(step: Layered, claim: Universal) -> list[Words]:
    possible = expect(claim.body, Possible)
    layering = Layering(possible.family.activation, frozenset(possible.task.inputs))
    for output in step.outputs:
        layering.reads(output)
    how: Words = ["Each turn of an iterate is one layer"]
    if not layering.iterates:
        how = _as_layers(layering.widths)
    wire: Words = [compare(X, "==", step.wire)] if step.wire else []
    carried: Words = [", and other values are carried on by ", *wire] if wire else []
    return [["Take the network ", *formulas(step.outputs), "."], [*how, *carried, "."]]


def _off_hyperplanes(step: OffHyperplanes, claim: Universal) -> list[Words]:
    if step.shells:
        return [
            ["The network is right off a few surfaces, which have no interior."],
            ["They are the zeros of ", *formulas((*step.planes, *step.shells)), "."],
            ["A ray from the centre meets each curved one at most once."],
        ]
    return [
        ["The network is right off finitely many hyperplanes, which have no interior."],
        ["They are the zeros of ", *formulas(step.planes), "."],
    ]


def _universality(step: Universality, claim: Universal) -> list[Words]:
    why = "The activation is locally bounded, and no polynomial"
    if step.reason is None:
        tame = "has a limit at infinity" if step.bound is None else "is bounded on a half-line"
        tame = tame if step.period is None else "is periodic"
        why = f"The activation is continuous, {tame} and is not constant, so it is no polynomial"
    found: list[Words] = [
        [f"{why}. So Leshno's theorem makes one hidden layer dense on every compact set."]
    ]
    if not isinstance(claim.body, Dense) and (points := grid_size(claim)):
        found.append(
            ["On the domain's ", points, " points, one unit fewer and a bias give every function."]
        )
    elif not getattr(claim.body, "every_domain", False):
        found.append(
            [
                "The domain is closed and bounded"
                + ", and the target is continuous on it" * isinstance(claim.body, Possible)
                + "."
            ]
        )
        if isinstance(claim.body, Possible) and any(claim.body.family.layers.widths):
            found.append(
                [
                    "Narrow layers compute that layer's units one at a time. Their other units "
                    "carry the inputs and the running sum, which a bias keeps positive."
                ]
            )
    return found


def _polynomial(step: PolynomialActivation, claim: Universal) -> list[Words]:
    start: Words = [
        "The activation has degree at most ",
        tidy(step.degree),
        ", so each network is a polynomial of bounded degree",
    ]
    if isinstance(expect(claim.body, Not).inner, Dense):
        return [
            [*start, ": it is at most some number m that does not depend on the width."],
            [
                "Take m + 2 evenly spaced points on a segment of the domain, at t = 0, 1, …, "
                "m + 1, and a continuous target that is t^(m + 1) there. Take the differences of "
                "neighbouring values, m + 1 times over. Each time lowers a degree, so a network "
                "ends as 0, while the target ends as (m + 1)!. Each time at most doubles an "
                "error. So at one of the points every network is off by (m + 1)!/2^(m + 1) or more."
            ],
        ]
    gap = 2 * call("abs", step.leading) * call("pow", (step.high - step.low) / 4, step.power)
    task = denied(claim.body, Possible).task
    end: Words = [", a positive amount that does not depend on the network"]
    if task.within != "any":
        end = [", which is more than the tolerance ", task.tolerance]
    return [
        [*start, ": sums do not raise the degree, and a layer multiplies it by at most that."],
        ["Let every input be t, for t from ", step.low, " to ", step.high, "."],
        ["There the target has the degree ", tidy(step.power), ", which is above that bound."],
        [
            "So the error is a polynomial with the target's leading term. Chebyshev's theorem says "
            "that a polynomial of degree p with the leading coefficient a reaches the size "
            "2·|a|·(L/4)^p on any interval of length L."
        ],
        ["So the error reaches ", readable(gap) if gap.free else _collected(gap), *end, "."],
    ]


def _plain(t: Term) -> Term:
    return readable(t) if t.ops & {"pow", *LOGICAL} else factored(normal(t))


def _few_pieces(step: FewPieces, claim: Universal) -> list[Words]:
    count = spline_pieces(denied(claim.body, Possible).family.layers, step.spline)
    kind = {1: "constant", 2: "affine"}.get(step.order, f"of degree below {step.order}")
    k = var("k")
    return [
        [
            "On a line a network has at most ",
            count,
            f" pieces, each {kind}, and that is too few to follow the target.",
        ],
        [
            "For ",
            k,
            " from 1 to ",
            count,
            f", take {step.order + 1} points from ",
            _plain(apply(step.start, k)),
            ", ",
            _plain(apply(step.spacing, k)),
            " apart.",
        ],
        [
            "There are more such groups than places where one piece ends, so one group lies within "
            f"one piece. There the network's difference of order {step.order} is 0. But the "
            f"target's is more than {2**step.order} times the tolerance, which is all that the "
            "errors can add up to."
        ],
    ]


def _tournament(step: Tournament, claim: Universal) -> list[Words]:
    a, b = var("a"), var("b")
    larger = call("relu", a - b) + call("relu", b) - call("relu", -b)
    return [
        ["Each layer pairs off the entries of ", step.output, ", and so halves their number."],
        ["A pair takes three units, as ", compare(call("max", a, b), "==", larger), "."],
        ["An entry with no partner takes two."],
    ]


def _facets(step: Facets, claim: Universal) -> list[Words]:
    number = tidy(total(facet.count for facet in step.facets))
    found: list[Words] = [
        [
            "The region's boundary lies on ",
            number,
            " different hyperplanes, and the class can change only across a first unit's own.",
        ]
    ]
    for facet in step.facets:
        is_indexed = step.index in facet.plane.free
        each: Words = ["For ", var(step.index), " from 1 to ", facet.count, ", "]
        found.append(
            [
                *(each if is_indexed else ["Here "]),
                "the class changes across ",
                compare(tidy(facet.plane), "==", 0),
                ", near a point that is on no other of these hyperplanes.",
            ]
        )
    return [*found, ["So each of them needs a unit, and there are too few."]]


def _no_polynomial_target(step: NoPolynomialTarget, claim: Universal) -> list[Words]:
    shape = "made of finitely many polynomials" if step.spline else "a polynomial"
    why: Words = ["is analytic and no polynomial, so it is one on no interval"]
    if step.reason is None:
        why = ["has no derivative at ", step.kink]
    found: list[Words] = [[f"On a line each network is {shape}, but the target ", *why, "."]]
    if denied(claim.body, Possible).task.within == "any":
        bounded = "Their number and degree are" if step.spline else "The degree is"
        found.append([f"{bounded} bounded, so a limit of networks is a polynomial there too."])
    return found


def _sawtooth(step: Sawtooth, claim: Universal) -> list[Words]:
    corners, parts = listed(map(numeral, step.corners)), len(step.corners) - 1
    teeth: list[Words] = [
        [
            f"The map runs from end to end of the interval {plural(parts, 'time')}, so each turn "
            f"multiplies the pieces by {parts}."
        ],
        [
            f"In detail: the map is affine between {corners}, and at those points it takes the two "
            "ends of the interval in turn. Suppose that an iterate is affine on each of its pieces "
            "and runs from end to end there, as the identity does on its one piece. Applying the "
            f"map once more cuts each piece into {parts}, with the same property. The slope "
            "changes sign at each joint, so no two pieces merge. Induction on the number of turns "
            "gives the count."
        ],
    ]
    if isinstance(claim.body, Count):
        return teeth
    family = denied(claim.body, Possible).family
    most = most_pieces(family.layers, expect(kink_count(family.activation), int))
    number = call("pow", parts, iterate_of(claim.body).args[1])
    return [
        ["The target has ", number, " pieces, and a network at most ", tidy(most), "."],
        *teeth,
        ["To stay that close, a network would have to rise and fall with each piece in turn."],
    ]


def _count_formula(step: CountFormula, claim: Universal) -> list[Words]:
    if hasattr(expect(claim.body, Count).subject, "points"):
        return [
            ["Cover's theorem counts the labellings, and points in general position have them all."]
        ]
    return [
        [
            "By Zaslavsky's theorem, w units cut a piece in d dimensions into at most "
            "the sum of binomial(w, k) over k <= d. "
            "One layer in general position has that many. "
            "In depth, w units can fold an interval w times, and those numbers multiply."
        ]
    ]


def _regularity(step: Regularity, claim: Universal) -> list[Words]:
    return [
        [f"The activation is {step.inherited}, so each network is."],
        [f"The statement holds of every function that is {step.inherited}."],
    ]


def _on_a_line(step: OnALine, claim: Universal) -> list[Words]:
    kinks: Words = ["finitely many kinks"]
    if step.is_counted:
        other = expect(claim.body, Contains).other
        most = most_pieces(other.layers, expect(kink_count(other.activation), int))
        kinks = ["at most ", tidy(most), " pieces"]
    return [
        [
            "In one input such a network is continuous, with ",
            *kinks,
            ". One ReLU at each kink, with the change of slope as its weight, gives that kink. Two "
            "more give the first piece, since x = relu(x) − relu(−x).",
        ]
    ]


def _subfamily(step: Subfamily, claim: Universal) -> list[Words]:
    asserted, possible = stance(claim.body, Possible)
    other = network(
        replace(possible.family, activation=step.activation, widths=step.widths, stack=None)
    )
    if asserted:
        return [["The family has every ", *other, ", and one of those does it."]]
    return [["Each of its networks equals some ", *other, ", and none of those does it."]]


def _separation(step: Separation, claim: Universal) -> list[Words]:
    is_line = len(denied(claim.body, Possible).task.inputs) == 1 and not claim.shapes
    lead = "Every network obeys " if is_line else "With all inputs equal, every network obeys "
    return [[lead, step.law, ", and no function near the target does."]]


def _fewer_inputs(step: FewerInputs, claim: Universal) -> list[Words]:
    return [
        [
            f"With the inputs after the first {step.kept} fixed at {numeral(step.rest)}, "
            "the target is ",
            step.target,
            ", which no such network matches.",
        ]
    ]


_ARGUMENTS = {
    Layered: _layered,
    OffHyperplanes: _off_hyperplanes,
    Universality: _universality,
    PolynomialActivation: _polynomial,
    FewPieces: _few_pieces,
    Sawtooth: _sawtooth,
    CountFormula: _count_formula,
    Regularity: _regularity,
    Separation: _separation,
    Subfamily: _subfamily,
    FewerInputs: _fewer_inputs,
    WidthBounds: lambda step, claim: [["That many units are enough, and fewer are not."]],
    OnALine: _on_a_line,
    Tournament: _tournament,
    Facets: _facets,
    FreeUnits: lambda step, claim: [["The fixed units are one choice for a free layer as wide."]],
    NoPolynomialTarget: _no_polynomial_target,
}
"""Each rule's argument, by sentences. The first is the verdict's reason."""


def _argument(node: Node) -> list[Words]:
    words: Any = _ARGUMENTS[type(node.step)]
    return list(words(node.step, as_universal(node.goal)))


def explain(node: Node) -> Iterable[Block]:
    return in_its_notation(_blocks(node), as_universal(node.goal))


def _blocks(node: Node) -> Iterable[Block]:
    step, parts = node.step, node.children[0].children
    if isinstance(step, Universality) and step.reason:
        body = as_universal(node.goal).body
        yield from leshno(_activation(body), step.reason)
        rest = _argument(node)[1:]
        yield Paragraph(
            *series(rest, " ", " "), " " * bool(rest), "So the theorem gives the claim."
        )
        return
    yield Paragraph(*series(_argument(node), " ", " "))
    if isinstance(step, Layered) and step.outputs == _targets(node):
        yield Paragraph("It is the target itself.")
        return
    claims = [part for part in parts if not _is_side_condition(part)]
    for part in claims:
        if len(claims) == 1 and not isinstance(step, Separation):
            yield from part.explain()
        else:
            yield Case(sentence(clause(expect(part.goal, Proposition))), part.explain())
    if isinstance(step, OffHyperplanes):
        yield from parts[-1].explain()


def _targets(node: Node) -> tuple[Term, ...]:
    return expect(as_universal(node.goal).body, Possible).task.formulas


def _activation(body: Proposition) -> Term:
    if isinstance(body, Dense):
        return body.activation
    holder = body.subject if isinstance(body, Count) else body
    return expect(getattr(holder, "family", None), Family).activation


def _is_side_condition(part: Node) -> bool:
    """Whether it is about sizes or formulas, or says that a family has its own networks."""
    if isinstance(part.step, Simulate):
        return not (part.step.unit or part.step.wire or part.step.formula)
    return isinstance(getattr(part.goal, "inner", part.goal), Exists)


def findings(node: Node) -> Findings:
    reason = plain(_argument(node)[0])
    claim = as_universal(node.goal)
    value = _number(node.step, claim) if isinstance(claim.body, Count) else None
    return Findings(f"{for_all(claim)} {reason}".strip(), value=value)


def _number(step: object, claim: Universal) -> Term | None:
    """The formula in the sizes that a rule finds for a count."""
    count = expect(claim.body, Count)
    if count.low and count.low is count.high:
        return count.low
    if isinstance(step, Sawtooth):
        return call("pow", len(step.corners) - 1, expect(count.subject, Pieces).outputs[0].args[1])
    if isinstance(step, CountFormula):
        least, most, _ = step.bounds(claim)
        return (
            (most if most.ops & {"pow", *LOGICAL} else tidy(normal(most)))
            if least is most
            else None
        )
    return (
        (points := grid_size(claim)) and call("pow", 2, points)
        if isinstance(step, Universality)
        else None
    )


def explain_depth(node: Node) -> Iterable[Block]:
    yield Paragraph(_depth(node))
    yield from node.children[0].explain()


def _depth(node: Node) -> str:
    if isinstance(getattr(node.goal, "inner", None), Dense):
        return "It fails on the interval [-1, 1]."
    return f"Take depth {expect(node.step, OneDepth).depth}."


def depth_findings(node: Node) -> Findings:
    found = node.children[0].findings()
    return replace(found, reason=f"{_depth(node)} {found.reason}".strip())


def explain_generators(node: Node) -> Iterable[Block]:
    yield Paragraph(
        "The family is closed under sums and positive multiples. So it has the other's networks "
        "just if it has each of the functions that they combine."
    )
    yield from node.children[0].explain()


def generator_findings(node: Node) -> Findings:
    if not isinstance(node.goal, Not):
        return Findings("The family has each function that the other combines, and so their sums.")
    missing = node.children[0].children[0]
    (target,) = denied(missing.goal, Possible).task.formulas
    return Findings(plain(["Nothing in the family equals ", target, "."]))


register(*_ARGUMENTS, explain=explain, findings=findings, marks=lambda _: ())
register(OneDepth, explain=explain_depth, findings=depth_findings)
register(Generators, explain=explain_generators, findings=generator_findings)
