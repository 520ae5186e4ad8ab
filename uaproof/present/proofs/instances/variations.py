"""What changes from one instance of a claim about networks to the next, in a line for each."""

from collections.abc import Sequence

from uaproof.kernel.claims.propositions import Not, Possible
from uaproof.kernel.claims.rules.witness import member
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import ZERO, var
from uaproof.kernel.geometry.rules.cuts import Cuts
from uaproof.kernel.networks.rules.alternation import Alternation
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.kernel.networks.rules.closure import Closure
from uaproof.kernel.networks.rules.degree import Degree, PieceCount
from uaproof.kernel.networks.rules.density import Leshno
from uaproof.kernel.networks.rules.rank import UnitPigeonhole
from uaproof.present.document import Block, Case, Inline, Paragraph, lines_of, series
from uaproof.present.formulas import show
from uaproof.present.networks import for_reading, is_small, unit_names
from uaproof.present.parts import Part
from uaproof.present.proofs import Node
from uaproof.present.proofs.counting.counts import what_widths_show
from uaproof.present.proofs.families.closure import biases_of, is_by_derivatives, quotients_of
from uaproof.present.proofs.lower_bounds.bends import on_equal_intervals
from uaproof.present.proofs.lower_bounds.cancelling import is_a_difference
from uaproof.present.proofs.lower_bounds.cuts import without_a_search
from uaproof.present.proofs.lower_bounds.degree import beyond, distance
from uaproof.present.proofs.lower_bounds.linear_laws import chebyshevs_bound
from uaproof.present.proofs.lower_bounds.probes import place, two_sides
from uaproof.present.proofs.lower_bounds.weighted_probes import WeightedProbes
from uaproof.present.proofs.tolerance import beside_tolerance
from uaproof.present.proofs.witnesses.constructions import as_a_ridge
from uaproof.present.statement import assignment
from uaproof.present.text import capital, listed, numeral, plural
from uaproof.tactics.claims.counts import Between, Exactly, Widths
from uaproof.tactics.claims.witness import Network

_LONGEST = 260
"""Characters up to which a network's formula goes into the line."""
_MOST_POINTS, _MOST_INSTANCES = 8, 9
_MOST_LINES = 20
"""Of a proof that is given whole, since the typical instance has another."""
_SAME = "the same argument applies"


def _network(node: Node, step: Network) -> list[Inline]:
    possible = expect(node.goal, Possible)
    net = member(possible.family, possible.task.inputs, possible.task.outputs, step.network)
    where: list[Inline] = []
    if not is_small(net):
        return []
    if possible.task.size is not None and (ridge := as_a_ridge(net)):
        inner, net = ridge
        where = [", where ", var(net.inputs[0]), " = ", inner]
    named = list(zip(unit_names(net)[-1], for_reading(net), strict=True))
    if sum(len(show(formula)) for _, formula in named) > _LONGEST:
        return []
    return [
        "the network is ",
        *series([var(name), " = ", formula] for name, formula in named),
        *where,
    ]


def _probes(node: Node) -> list[Inline]:
    probes = WeightedProbes(node)
    if not probes.rational:
        return []
    if least := chebyshevs_bound(probes):
        error = beside_tolerance(least, probes.task)
        return [
            "the error has the target's leading term c·x^p. By Chebyshev's theorem it reaches "
            f"2·|c|·(L/4)^p on an interval of length L. That is {error}"
        ]
    points = [point for point, _ in probes.rational]
    is_even = len(points[0]) == 1 and is_a_difference(
        probes.points, [row[0] for row in probes.weights]
    )
    words: list[Inline] = [
        f"use {len(points)} {'evenly spaced' if is_even else 'suitable'} points from "
        f"{place(min(points))} to {place(max(points))}"
    ]
    if len(points) <= _MOST_POINTS and probes.task.classifies:
        words = [f"use the points {listed(map(place, points))}"]
    elif len(points) <= _MOST_POINTS:
        left, right = two_sides(probes.rational)
        words = ["compare ", left, " with ", right]
    if probes.task.within is not ZERO and (forced := distance(node)) is not None:
        words.append(f". The error is at least {beside_tolerance(forced, probes.task)}")
    return words


def _pieces(node: Node, step: PieceCount) -> list[Inline]:
    possible = denied(node.goal, Possible)
    count, degree = step.spline.joints(possible.family) + 1, step.spline.degree(possible.family)
    if step.least is not None or not (found := on_equal_intervals(possible.task, count, degree)):
        return []
    error = beside_tolerance(found[2], possible.task)
    return [f"with {count:,} equal intervals, the error is at least {error}"]


def _alternation(node: Node, step: Alternation) -> list[Inline]:
    terms = step.terms(denied(node.goal, Possible).family)
    size = f"has degree at most {terms - 1}" if step.logistic is None else f"has {terms} terms"
    if len(step.shape) == 1:
        return [f"g {size}, but changes sign {plural(step.shape[0] - 1, 'time')}"]
    return [f"g {size}, but alternates in {plural(len(step.shape), 'input')}"] * (
        max(step.shape) == 2
    )


def _lower_bound(node: Node, typical: Node) -> list[Inline]:
    """Empty for an argument that the typical instance has not shown."""
    step = node.step
    if isinstance(step, Cuts):
        is_searched = not without_a_search(denied(node.goal, Possible), step)
        search = (
            "here we rely on a computer. A unit can split the points in only finitely many ways, "
            "and a search through all choices of these finds none that works"
        )
        return [search] * is_searched
    if type(step) is not type(typical.step):
        return []
    match step:
        case Degree():
            degree = step.spline.degree(denied(node.goal, Possible).family)
            inner = _lower_bound(beyond(node), beyond(typical))
            return [f"the degree is at most {degree}, so ", *inner] if inner else []
        case Annihilate():
            return _probes(node)
        case PieceCount():
            return _pieces(node, step)
        case Alternation():
            return _alternation(node, step)
        case UnitPigeonhole() if len(step.mixes[0][0][1]) == 1:
            places = sorted({point[0] for mix in step.mixes for _, point, _ in mix})
            return [f"{len(step.mixes)} such sums use the points {listed(map(numeral, places))}"]
    return [_SAME]


def _clause(node: Node, typical: Node) -> list[Inline]:
    """How a possibility or an impossibility is proved, given the typical proof in full."""
    match step := node.step:
        case Network():
            return _network(node, step)
        case Leshno() if isinstance(typical.step, Leshno):
            return [_SAME]
        case Closure() if isinstance(typical.step, Closure):
            goal = expect(node.goal, Possible)
            is_free = goal.family.widths == (None,) and not step.jets
            if is_free and is_by_derivatives(expect(typical.goal, Possible), typical.step):
                return biases_of(goal, step)
            return quotients_of(goal, step)
    return _lower_bound(node, typical) if isinstance(node.goal, Not) else []


def _told(lead: Sequence[Inline], node: Node, typical: Node) -> Block | None:
    """A clause after the lead; or the whole proof, if it is of another kind and short."""
    if words := _clause(node, typical):
        return Paragraph(*lead, ": ", *words, ".")
    blocks = node.explain()
    return Case([*lead, ":"], blocks) if len(list(lines_of(blocks))) <= _MOST_LINES else None


def _variation(heading: str, node: Node, typical: Node) -> Block | None:
    step = node.step
    if isinstance(step, Exactly | Between) and len(node.children) == len(typical.children) == 1:
        return _variation(heading, node.children[0], typical.children[0])
    if isinstance(step, Widths) and isinstance(typical.step, Widths):
        if not (step.witness and step.impossible and typical.children[1:]):
            return None
        leads = [capital(claim) for claim in what_widths_show(step)]
        told = list(map(_told, ([lead] for lead in leads), node.children, typical.children))
        return Case(f"{heading}:", filter(None, told)) if all(told) else None
    claim = node.goal.inner if isinstance(node.goal, Not) else node.goal
    return _told([heading], node, typical) if isinstance(claim, Possible) else None


def other_instances(parts: list[Part], typical: Part) -> list[Block]:
    """A few lines for each of the others. Nothing if they are many, or if one takes more."""
    found: list[Block] = []
    for part in parts if len(parts) <= _MOST_INSTANCES else ():
        if part is not typical:
            heading = f"For {assignment(part.instance)}"
            if (block := _variation(heading, part.nodes[0], typical.nodes[0])) is None:
                return []
            found.append(block)
    others = "instances are" if found[1:] else "instance is"
    return [Case(f"The other {others} checked likewise.", found)] if found else []
