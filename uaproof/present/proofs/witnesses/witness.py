"""Points and networks that are given outright."""

from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR

from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Exists, Possible
from uaproof.kernel.claims.rules.witness import Point, member
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.ranges import Range
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import ZERO, Term, fresh, substitute, var
from uaproof.present.document import Block, Display, Paragraph, series
from uaproof.present.formulas import show
from uaproof.present.networks import SMALL, formula, shape
from uaproof.present.points import MOST_QUOTED, at
from uaproof.present.proofs import Coordinate, Findings, Node, register
from uaproof.present.proofs.witnesses.constructions import explain_network
from uaproof.present.text import brief, listed, natural, rounded, runs
from uaproof.present.tidy import tidy
from uaproof.tactics.claims.witness import Network

_MOST_LISTED = 128
"""Coordinates up to which a point is written out, in about ten lines."""


def functions_text(step: Point) -> str:
    return listed(f"{name}(x) = {show(tidy(f))}" for name, f in step.functions.items())


def _values(node: Node, step: Point) -> dict[str, Term]:
    """Each variable of the goal in terms of the roots. Any value serves for one left over."""
    names = frozenset().union(*(c.free for c in expect(node.goal, Exists).conditions))
    roots = {root.name for root in step.roots}
    given = {name: step.values.get(name, var(name)) for name in sorted(names, key=natural)}
    return {
        name: normal(substitute(value, dict.fromkeys(value.free - roots, ZERO)))
        for name, value in given.items()
    }


def _coordinate(value: Term, step: Point) -> Coordinate:
    if not value.free:
        return tidy(value)
    low, high, *_ = enclose(value, {r.name: Range(r.low, r.high) for r in step.roots}, bits=128)
    exact = [(r.low, r.high) for r in step.roots if value is var(r.name)]
    return exact[0] if exact else tidy(value) if low is None or high is None else (low, high)


def _network(node: Node, step: Network) -> Net:
    possible = expect(node.goal, Possible)
    return member(possible.family, possible.task.inputs, possible.task.outputs, step.network)


def explain(node: Node) -> Iterable[Block]:
    step = node.step
    if isinstance(step, Network):
        yield from explain_network(
            expect(node.goal, Possible), _network(node, step), node.children[0]
        )
        return
    step = expect(step, Point)
    if step.functions:
        yield Paragraph(f"Take {functions_text(step)}.")
    values = _values(node, step)
    names: dict[str, Term] = {}
    for root in step.roots:
        own = [name for name, value in values.items() if value is var(root.name)]
        names[root.name] = var(own[0] if own else fresh("r", *map(var, values), *names.values()))
        low, high = rounded(root.low, 9, ROUND_FLOOR), rounded(root.high, 9, ROUND_CEILING)
        function = tidy(substitute(root.function, names))
        between = f" has a zero between {low} and {high}, for it changes sign. Let "
        yield Paragraph("The function ", function, between, names[root.name], " be that zero.")
    values = {n: v for n, value in values.items() if (v := substitute(value, names)) is not var(n)}
    if values and step.roots:
        yield Paragraph("Take ", *series([var(n), " = ", tidy(v)] for n, v in values.items()), ".")
    elif values:
        yield from _in_full(values) or [Paragraph(f"Take {at(values)}.")]


def _in_full(values: dict[str, Term]) -> list[Block]:
    """A point with more coordinates than a sentence quotes, if they are numbers and differ."""
    numbers = [brief(value.data) for value in values.values() if value.op == "num"]
    if len(numbers) < len(values) or len(numbers) <= MOST_QUOTED or len(set(numbers)) == 1:
        return []
    if len(numbers) > _MOST_LISTED:
        return [Paragraph(f"Take {at(values)}. The certificate has them all.")]
    names = ", ".join(runs(list(values)))
    return [Paragraph(f"Take these values of {names}, in that order:"), Display(", ".join(numbers))]


def findings(node: Node) -> Findings:
    step = node.step
    if isinstance(step, Point):
        point = {name: _coordinate(value, step) for name, value in _values(node, step).items()}
        return Findings(f"It is so at {at(point)}.", point=point)
    net, inner = _network(node, expect(step, Network)), node.children[0].findings()
    written = formula(net) if net.size <= SMALL else ""
    reason = f"A network with {shape(net)} does it" + (
        f": {written}." if 0 < len(written) <= 120 else "."
    )
    return Findings(f"{reason} {inner.reason}" if inner.error else reason, net, error=inner.error)


register(Point, Network, explain=explain, findings=findings)
