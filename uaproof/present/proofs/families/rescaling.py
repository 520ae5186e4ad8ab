"""Steep units that tend to a kink or a step."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.rules.witness import member
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import ZERO, Term, X, apply, call, compare, make, var
from uaproof.kernel.networks.rules.rescaling import Rescaling
from uaproof.present.document import Block, Display, Paragraph
from uaproof.present.networks import equations
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.witnesses.constructions import why_it_matches
from uaproof.present.text import numeral
from uaproof.present.tidy import tidy

_T, _Z = var("t"), var("z")


def _plain(t: Term) -> Term:
    return tidy(normal(t))


def _to_a_kink(step: Rescaling, family: Family, limit: Term) -> Iterator[Block]:
    unit = step.combined(family)
    steep = _plain(apply(unit, _T * _Z)) / _T
    yield Paragraph(
        "The difference ",
        _plain(apply(unit, _Z)) - limit,
        " has a finite limit at each end of the line, and is bounded in between. So its size is at "
        "most some constant C. Put t·z for z, and divide by t > 0. That gives, for every z,",
    )
    yield Display(compare(call("abs", steep - limit), "<=", var("C") / _T))


def _to_a_step(step: Rescaling, family: Family, limit: Term) -> Iterator[Block]:
    (_, low), (_, high) = step.asymptotes
    middle = tidy(normal(apply(step.combined(family), ZERO)))
    yield Paragraph(
        "As t grows, ",
        _plain(apply(step.combined(family), _T * _Z)),
        f" tends to {numeral(high)} if z > 0 and to {numeral(low)} if z < 0, and it stays at ",
        middle,
        " if z = 0. Call this limit ",
        limit,
        ".",
    )


def _why_the_error_falls(step: Rescaling, goal: Possible) -> str:
    task = goal.task
    if not step.is_step and len(goal.family.widths) == 1:
        return "Each unit moves by at most C/t, so the error is at most a constant over t."
    if not step.is_step:
        return (
            "Each unit moves by at most C/t, and later layers magnify that by a bounded factor. So "
            "the error is at most a constant over t."
        )
    if task.size is not None:
        return "It tends to the network above at each of the finitely many points."
    if task.norm == "max":
        return (
            f"On the domain each z is 0 or at least {numeral(step.gap)} in size, so it tends "
            "uniformly to the network above."
        )
    return (
        "It tends to the network above at each point, and one bound serves for all t. So by "
        "dominated convergence the average error tends to 0."
    )


def explain(node: Node) -> Iterable[Block]:
    step, goal = expect(node.step, Rescaling), expect(node.goal, Possible)
    limits, task = step.limits(goal.family), goal.task
    net = member(limits, task.inputs, task.outputs, step.network)
    unit = make("named", (X,), "L") if step.is_step else tidy(limits.activation)
    limit = apply(unit, _Z)
    yield from (_to_a_step if step.is_step else _to_a_kink)(step, goal.family, limit)
    yield Paragraph("With units ", limit, ", take the network")
    hidden = (replace(layer, activation=unit) for layer in net.layers[:-1])
    yield from equations(replace(net, layers=(*hidden, net.layers[-1])))
    if step.is_step:
        apart = ", except on a set of measure 0" * (task.size is None and task.norm != "max")
        yield Paragraph(f"This is the target{apart}.")
    else:
        yield from why_it_matches(net, task.tightest, node.children[0].children[-1])
    steep = _plain(apply(step.combined(goal.family), _T * _Z))
    yield Paragraph(
        "Now put ",
        steep if step.is_step else steep / _T,
        " in place of each unit ",
        limit,
        f". That gives a network of the kind claimed. {_why_the_error_falls(step, goal)} So a "
        "large enough t meets the tolerance.",
    )


def findings(node: Node) -> Findings:
    limit = "a step" if expect(node.step, Rescaling).is_step else "a kink"
    return Findings(f"Ever steeper units tend to {limit}, and with that the target is exact.")


register(Rescaling, explain=explain, findings=findings)
