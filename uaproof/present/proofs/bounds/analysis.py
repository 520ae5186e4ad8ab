"""Identities, and the mean value theorem."""

from collections.abc import Iterable
from dataclasses import replace

from uaproof.kernel.analysis.regularity import between
from uaproof.kernel.analysis.rules.analysis import Identity, MeanValue
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.goals import Exists
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    POS,
    ZERO,
    Term,
    compare,
    has_sign,
    make,
    var,
)
from uaproof.present.document import Block, Display, Inline, Paragraph, under
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.identities import identity
from uaproof.present.rational import plainest
from uaproof.present.tidy import tidy
from uaproof.tactics.reals.absurd import Absurd

_SLOPES = {
    NEG: "negative",
    NEG | NIL: "at most 0",
    NIL: "0",
    NIL | POS: "at least 0",
    POS: "positive",
}


def _laws(step: Identity) -> str:
    ops = step.left.ops | step.right.ops
    if ops & {"sin", "cos"}:
        return "the addition theorems"
    if ops & {"sigmoid", "tanh", "softplus", "silu", "gelu"}:
        return "the definitions and the laws of exp and log"
    return "the laws of exp, log and roots"


def explain(node: Node) -> Iterable[Block]:
    step, rest = node.step, node.children[-1]
    if isinstance(step, Identity):
        equation = _own_equation(node, step)
        yield from identity(equation or _balanced(step), node.aim.known if node.aim else node.state)
        if node.aim and equation:
            node = node.aimed(replace(node.aim, shown=node.aim.shown | {equation}))
        yield from node.then(rest, compare(step.left, "==", step.right))
    else:
        step = expect(step, MeanValue)
        yield from _mean_value(step, node.children[1])
        yield from node.then(rest, step.conclusion())


def _own_equation(node: Node, step: Identity) -> Term | None:
    """The part of the goal that this identity is, as the claim has it."""
    if node.aim is None:
        return None
    known = node.aim.known
    same = known.normal(compare(step.left, "==", step.right))
    return next((p for p in node.aim.parts() if p.op == "cmp" and known.normal(p) is same), None)


def _balanced(step: Identity) -> Term:
    return tidy(compare(normal(step.left), "==", normal(step.right)))


def _read(t: Term) -> Term:
    return tidy(normal(t))


def _mean_value(step: MeanValue, slope: Node) -> Iterable[Block]:
    f, t = step.function, var(step.variable)
    low, high = (end and _read(end) for end in (step.low, step.high))
    before, after = map(_read, step.values())
    if f.args == (t,) and step.signs == POS and low and high:
        order = compare(before, "<", after), " exactly when ", compare(low, "<", high)
        yield Paragraph(f"Since {f.op} is strictly increasing, ", *order, ".")
        return
    yield Paragraph("As a function of ", t, ", ", _read(f), " has the derivative")
    yield Display(rate := plainest(normal(derivative(f, step.variable))))
    claim: list[Inline] = ["For ", between(low, t, high), f", that is {_SLOPES[step.signs]}:"]
    *given, _ = denied(slope.goal, Exists).conditions
    yield under(claim, slope.forwards(Aim(tuple(given), has_sign(rate, step.signs))))
    if low and high:
        yield Paragraph("So by the mean value theorem, if ", compare(low, "<", high), ", then")
    else:
        yield Paragraph("So the function is monotone on the way to its limit:")
    yield Display(make("cmp", (after, before), step.signs))


def findings(node: Node) -> Findings:
    step = node.step
    if not isinstance(step, Identity):
        return Findings(
            "By the mean value theorem, the sign of a derivative rules out an exception."
        )
    if step.right is ZERO and isinstance(step.then, Absurd):
        return Findings(f"The two sides are equal by {_laws(step)}.")
    return Findings(f"Rewritten by {_laws(step)}, an exception leads to a contradiction.")


register(Identity, MeanValue, explain=explain, findings=findings, goes_forwards=True)
