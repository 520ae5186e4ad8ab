"""What networks miss when their activation is a polynomial, or is made of a few."""

from collections.abc import Iterator

from uaproof.kernel.claims.propositions import Dense, Not, Possible
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import ONE, ZERO, Term, call
from uaproof.kernel.networks.rules.general import new_variable, on_diagonal, one_function
from uaproof.kernel.networks.rules.general.polynomials import (
    NoPolynomialTarget,
    PolynomialActivation,
)
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.general.theorem import register_theorem
from uaproof.present.tidy import collected, tidy
from uaproof.present.wording import Words


def _polynomial_activation(step: PolynomialActivation, claim: Universal) -> Iterator[Words]:
    denial, degree = expect(claim.body, Not).inner, tidy(step.degree)
    start: Words = ["The activation is a polynomial of degree at most ", degree]
    if isinstance(denial, Dense) and degree is ZERO:
        yield ["The activation is constant. So is each unit, and so is each network, however wide."]
        yield [
            "Take a continuous target that is 0 at one point of the domain and 1 at another. A "
            "constant is off by at least 1/2 at one of the two."
        ]
        return
    if isinstance(denial, Dense):
        yield [*start, ". So is each unit, and so is each network, however wide."]
        yield from _by_differences(degree, claim)
        return
    possible = expect(denial, Possible)
    yield [*start, *_degree_of_networks(possible.family, degree)]
    yield [
        *_on_a_segment(claim, step.low, step.high),
        *(". Its degree ", tidy(step.power), " is higher. So the target less any network is a "),
        "polynomial with the same degree and leading coefficient as the target.",
    ]
    gap = 2 * call("abs", step.leading) * call("pow", (step.high - step.low) / 4, step.power)
    end: Words = [", a positive amount that does not depend on the network."]
    if possible.task.within != "any":
        end = [", which is more than the tolerance ", possible.task.tolerance, "."]
    yield [
        "By Chebyshev's theorem, a polynomial of degree p whose leading coefficient has the size A "
        "reaches the size 2·A·(L/4)^p somewhere on any interval of length L. Here p = ",
        *(
            tidy(step.power),
            ", A = ",
            readable(call("abs", step.leading))
            if step.leading.free
            else normal(call("abs", step.leading)),
        ),
        *(" and L = ", collected(step.high - step.low), ". So the error reaches "),
        readable(gap) if gap.free else tidy(normal(gap)),
        *end,
    ]


def _degree_of_networks(family: Family, degree: Term) -> Words:
    layers = family.layers
    if layers.depth is None or degree is ONE:
        return [". Sums and compositions of affine maps are affine, so each network is affine."]
    if layers.depth is ONE and len(layers.widths) <= 1:
        return [". So is each unit, and so is each network, however wide."]
    depth = tidy(normal(layers.depth * len(layers.widths)))
    return [
        ". Sums do not raise a degree, and a layer multiplies it by at most that. So each network "
        "has degree at most ",
        readable(call("pow", degree, depth)),
        ".",
    ]


def _on_a_segment(claim: Universal, low: Term, high: Term) -> Words:
    """The start of a sentence that says what the target is where all inputs are equal."""
    task = denied(claim.body, Possible).task
    if len(task.inputs) == 1 and task.inputs[0] not in dict(claim.shapes):
        return [
            "Look at the interval from ",
            low,
            " to ",
            high,
            ". The target is ",
            one_function(task),
        ]
    t = new_variable("t", claim)
    target = readable(on_diagonal(one_function(task), claim, t))
    return ["Let all inputs equal ", t, ", from ", low, " to ", high, ". The target is ", target]


def _by_differences(degree: Term, claim: Universal) -> Iterator[Words]:
    m, t = new_variable("m", claim), new_variable("t", claim)
    yield [
        *("Let ", m, " = ", collected(degree + 1), ". Take evenly spaced points on a "),
        *("segment in the domain, and number them ", t, " = 0, 1, …, ", m, ". As the target take "),
        *(
            "a continuous function that has the value ",
            call("pow", t, m),
            " at point number ",
            t,
            ".",
        ),
    ]
    yield [
        *("Take the differences of neighbouring values, ", m, " times over. Each time lowers the "),
        *("degree in ", t, " by 1. So a network ends as 0, while the target ends as ", m, "!."),
    ]
    yield [
        "A difference of two errors is at most twice the larger in size. So at one of the points, "
        "every network is off by at least ",
        *(m, "!/", call("pow", 2, m), ", and none comes closer to this target."),
    ]


def _no_polynomial_target(step: NoPolynomialTarget, claim: Universal) -> Iterator[Words]:
    shape = "made of finitely many polynomials" if step.spline else "a polynomial"
    fault: Words = ["has no derivative at ", step.kink]
    if step.reason:
        fault = ["is analytic and no polynomial, so it is one on no interval"]
    yield [f"On a line each network is {shape}, but the target ", *fault, "."]
    possible = denied(claim.body, Possible)
    if possible.family.layers.widths:
        yield [
            f"The activation is {shape}. So is each network on a line, as sums and compositions "
            "keep that."
        ]
    else:
        yield ["With no hidden layer a network is affine, so it has a derivative everywhere."]
    if possible.task.within == "any":
        bounded = "Their number and degree are" if step.spline else "The degree is"
        yield [f"{bounded} bounded, so a limit of networks is a polynomial on some interval too."]
    yield [*_on_a_segment(claim, step.low, step.high), ", which ", *fault, "."]
    yield ["So no network matches it."]


register_theorem(PolynomialActivation, _polynomial_activation)
register_theorem(NoPolynomialTarget, _no_polynomial_target, is_reason_told=False)
