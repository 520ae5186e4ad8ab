"""A weight function that no network has a part along, and the average error that it forces."""

from collections.abc import Iterable, Iterator

from uaproof.kernel.analysis.rules.averages import Orthogonality, integral
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import BINDERS, ONE, Term, call, total, var
from uaproof.kernel.networks.unrolling import listed_features
from uaproof.present.document import Block, Case, Display, Inline, Paragraph, series
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.calculus.binders import calculation, last_state
from uaproof.present.proofs.tolerance import beside_tolerance
from uaproof.present.text import brief
from uaproof.present.tidy import tidy

_MOST_FEATURES = 8
"""Up to this many are named."""


def _orthogonal(family: Family, task: Task, step: Orthogonality) -> Iterator[Block]:
    """The weights, and that they integrate to 0 against every network."""
    is_single = task.outputs == 1
    yield Paragraph("Take the function" if is_single else "Take a function for each output:")
    for k, weight in enumerate(step.weights, 1):
        yield Display(var("g" if is_single else f"g{k}"), " = ", tidy(normal(weight)))
    features = listed_features(family, task.inputs)
    named: list[Inline] = ["each function that the output's weights multiply"]
    if 0 < len(features) <= _MOST_FEATURES:
        named = series(sorted(features, key=lambda f: f is not ONE), " or ")
    yield Paragraph(
        "It is chosen so that, over the domain, its product with "
        if is_single
        else "Below, a product with g is summed over the outputs. Over the domain, g times ",
        *named,
        " has the integral 0. A network is a weighted sum of those, so the integral of g times the "
        "network is 0 too. Let e be the target minus the network. Then g·e has the same integral "
        "as g times the target.",
    )


def _by_values(task: Task, step: Orthogonality, known: State) -> list[Block]:
    """The least average error, if the integrals have been worked out."""
    gap = known.normal(step.gap(task))
    size = known.normal(task.outputs * integral(task, step.box, ONE))
    energy: Term = ONE
    if task.norm == "rms":
        energy = known.normal(integral(task, step.box, total(g**2 for g in step.weights)))
    if (gap.ops | size.ops | energy.ops) & BINDERS:
        return []
    whole: list[Inline] = ["Divide by the size of the domain, which is ", tidy(size)]
    if task.norm == "mean":
        least = normal(call("abs", gap) / step.peak)
        return [
            Paragraph(
                "That integral is ",
                tidy(gap),
                f". As |g| is at most {brief(step.peak)}, the integral of |e| is at least ",
                tidy(least),
                ".",
            ),
            Paragraph(
                *whole,
                ". The mean absolute error is at least "
                f"{beside_tolerance(normal(least / size), task)}.",
            ),
        ]
    least = normal(gap**2 / energy)
    error = beside_tolerance(normal(call("sqrt", least / size)), task)
    return [
        Paragraph(
            "That integral is ",
            tidy(gap),
            ", and the integral of g^2 is ",
            tidy(energy),
            ". By the Cauchy-Schwarz inequality, the integral of e^2 is at least the square of the "
            "first over the second, which is ",
            tidy(least),
            ".",
        ),
        Paragraph(*whole, f", and take the root. The root-mean-square error is at least {error}."),
    ]


def explain(node: Node) -> Iterable[Block]:
    possible, step = denied(node.goal, Possible), expect(node.step, Orthogonality)
    task, proof = possible.task, node.children[0].children[-1]
    yield from _orthogonal(possible.family, task, step)
    if calculation(proof) and (blocks := _by_values(task, step, last_state(proof))):
        yield from blocks
        return
    bound = "the Cauchy-Schwarz inequality"
    if task.norm == "mean":
        bound = f"the bound {brief(step.peak)} on |g|"
    yield Paragraph(f"By {bound}, an error within the tolerance is too small for that.")
    yield Case("For suppose not.", proof.explain())


def findings(node: Node) -> Findings:
    loss = "absolute" if denied(node.goal, Possible).task.norm == "mean" else "squared"
    return Findings(
        f"The part of the target that no network has forces a larger mean {loss} error."
    )


register(Orthogonality, explain=explain, findings=findings)
