"""Weighted probes that no network can suit."""

from collections.abc import Iterable, Iterator, Sequence

from flint import fmpq

from uaproof.kernel.claims.propositions import Exists
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied
from uaproof.kernel.core.terms import ZERO, Term, apply, call, compare, num, subterms, total, var
from uaproof.kernel.networks.activations import is_flat
from uaproof.kernel.networks.probes import (
    is_piecewise_linear,
    locate,
)
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.present.document import (
    MOST_ROWS,
    Block,
    Case,
    Display,
    Inline,
    Paragraph,
    plain,
)
from uaproof.present.points import value_text
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.lower_bounds.cancelling import (
    degree_of,
    of_breaks,
    of_opposites,
    of_polynomials,
)
from uaproof.present.proofs.lower_bounds.crossings import by_crossing, crossed_pair
from uaproof.present.proofs.lower_bounds.linear_laws import by_a_law, by_chebyshev, by_differences
from uaproof.present.proofs.lower_bounds.midpoints import midpoint_marks
from uaproof.present.proofs.lower_bounds.probes import SUPPOSE_CLASSES
from uaproof.present.proofs.lower_bounds.separability import (
    by_inequalities,
    by_rival_classes,
    by_round_points,
    simpler_midpoint,
    why_right,
)
from uaproof.present.proofs.lower_bounds.weighted_probes import WeightedProbes, by_size
from uaproof.present.proofs.tolerance import beside_tolerance
from uaproof.present.text import listed, numeral
from uaproof.present.tidy import tidy

_MOST_SHARES = 8
"""Probes up to which one unit's part of the sum is written out."""


_ARGUMENTS = (
    by_round_points,
    by_inequalities,
    by_rival_classes,
    by_crossing,
    by_differences,
    by_chebyshev,
    by_a_law,
)
"""Each gives nothing where it does not apply. The weighted sum itself is the last resort."""


def explain(node: Node) -> Iterable[Block]:
    probes = WeightedProbes(node)
    for argument in _ARGUMENTS:
        if blocks := argument(probes):
            return blocks
    return [
        Paragraph(_opening(probes)),
        probes.grid(probes.weight_column()),
        *_vanishing(node, probes),
        Paragraph(*_why_positive(probes)),
    ]


def _opening(probes: WeightedProbes) -> str:
    task, noun = probes.task, probes.noun
    start = SUPPOSE_CLASSES if task.classifies and not task.classes else "Take any such network."
    excuses_edges = task.classifies and not task.is_pointwise
    if not probes.is_infinitesimal:
        return f"{start} {why_right(probes) if excuses_edges else 'Look at these points.'}"
    generic = (
        f" As ε shrinks, each point runs along a curve that lies in no {noun}. So for small ε it "
        f"is on none of the network's finitely many {noun}s, and an error there would fill a "
        "neighbourhood, which is no edge. Hence the network is right at each point."
    )
    return f"{start} Look at these points, for a small ε > 0.{generic * excuses_edges}"


def _vanishing(node: Node, probes: WeightedProbes) -> Iterator[Block]:
    """Why S is 0 for every network."""
    family, task, start = (
        probes.family,
        probes.task,
        "Let S be the sum, over these points, of the weight times the network's output. ",
    )
    if task.outputs > 1:
        start = (
            "Each point has one weight for each output. Let S be the sum, over these points and "
            "the outputs, of the weight times the output. Take the outputs one at a time. "
        )
    is_whole = probes.count <= MOST_ROWS and task.outputs == 1
    is_shallow = is_whole and len(family.widths) == 1 and family.hidden is None
    weights = [row[0] for row in probes.weights]
    degree = 1 if family.hidden is None and not family.widths else degree_of(family.activation)
    words: list[Inline] = []
    if is_whole and degree is not None and family.hidden is None and (is_shallow or degree <= 1):
        words = of_polynomials(max(degree, family.skip), task.inputs, probes.points, weights)
    elif is_shallow and probes.is_infinitesimal and not task.classifies and not family.nonnegative:
        jumps = is_flat(family.activation)
        is_broken = jumps or is_piecewise_linear(family.activation)
        words = of_breaks(task.inputs, probes.points, weights, probes.noun, jumps=jumps) * is_broken
    elif is_shallow and probes.is_about_sides and not family.skip:
        words = of_opposites(probes.points, weights, probes.noun)
    if words:
        yield Paragraph(start, *words)
    elif (
        is_shallow
        and not probes.is_infinitesimal
        and probes.step.rising is None
        and probes.count <= _MOST_SHARES
        and node.children
    ):
        yield Paragraph(
            start,
            "Take one hidden unit, with any weights. Its part of S is its output weight times",
        )
        yield from _one_unit(node.children[0], probes)
    else:
        yield Paragraph(start, _why_zero(probes))


def _one_unit(proof: Node, probes: WeightedProbes) -> Iterator[Block]:
    """A unit's weighted sum with unknown weights, and the proof that it vanishes."""
    family = probes.family
    slopes = [var(f"w{i + 1}") for i in range(len(probes.task.inputs))]
    sums = (
        tidy(
            normal(
                total(c * w for c, w in zip(point, slopes, strict=True))
                + var("b") * int(family.bias)
            )
        )
        for point in probes.points
    )
    shares = zip((apply(family.activation, z) for z in sums), probes.weights, strict=True)
    share = total(unit * row[0] for unit, row in shares)
    yield Display(readable(share))
    amount = "at most 0" if family.nonnegative else "0"
    *given, _ = denied(proof.goal, Exists).conditions
    goal = compare(readable(share), "<=" if family.nonnegative else "==", 0)
    ties = {t.data for t in subterms(goal) if t.op == "step"}
    reading = f", taking step(0) = {min(ties):d}" if len(ties) == 1 else ""
    yield Case(f"That is {amount}{reading}:", proof.forwards(Aim(tuple(given), goal)))
    bias = " The weights add up to 0, so the output's bias adds nothing." * family.has_output_bias
    skip = " The inputs add nothing either." * family.skip
    yield Paragraph(f"{bias}{skip} So S is {amount}, however many units there are.".strip())


def _why_zero(probes: WeightedProbes) -> str:
    family = probes.family
    amount = "at most 0" if family.nonnegative else "0"
    if probes.is_listed:
        source = "input" if family.hidden is None else "hidden unit"
        cause = f"Each {source} has a weighted sum of {amount} over these points"
    elif probes.step.convex is not None:
        cause = (
            "An input has a weighted sum of at most 0 here, and never falls as the inputs rise. "
            "Positive sums keep both facts, and so does a convex activation that never falls. So "
            "each unit has a weighted sum of at most 0"
        )
    elif probes.step.rising is not None and len(family.widths) == 1:
        cause = (
            "On these points a unit that never falls is a constant plus positive multiples of "
            "steps. Listing the steps with no negative weight shows that each has a weighted sum "
            "of at most 0"
        )
    elif len(family.widths) > 1 and all(site.is_ordinary for site in probes.sites):
        cause = (
            f"Each unit of the first layer has a weighted sum of {amount} here. Sums of such "
            "units, and the activation, keep that so. Layer after layer, then, each unit has one"
        )
    elif len(family.widths) > 1:
        cause = (
            "No hyperplane passes between these points, so they lie in one piece of every unit, "
            "layer after layer. Such a piece has a weighted sum of 0"
        )
    elif probes.is_about_sides:
        cause = (
            f"Take any one {probes.noun}. Once ε is small enough, the weights on each side of it "
            "add up to 0. Hence, for small ε, "
            "each hidden unit has a weighted sum of 0"
        )
    else:
        cause = f"Whatever its own weights, one hidden unit has a weighted sum of {amount} here"
    others = ["each input"] * (family.skip and (bool(family.widths) or not probes.is_listed))
    others += ["a constant"] * (family.has_output_bias and not family.nonnegative)
    also = f", and so has {listed(others)}" if others else ""
    every = "for any output weights" if probes.is_listed else "however many units there are"
    if family.nonnegative:
        also += ". The weights add up to 0, so a bias adds nothing" * family.has_output_bias
        every = "since the output's own weights are not negative"
    return f"{cause}{also}. So S is {amount}, {every}."


def _gap(probes: WeightedProbes) -> Term:
    pairs = zip(probes.step.weights, probes.step.probes, strict=True)
    return normal(
        total(
            weight * wanted
            for row, probe in pairs
            for weight, wanted in zip(row, locate(probes.task, probe).wanted, strict=True)
        )
    )


def _of_the_errors(probes: WeightedProbes) -> str:
    amount = "at least that" if probes.family.nonnegative else "that"
    return f". So the errors, target minus output, have {amount} weighted sum too. "


def _on_average(task: Task, gap: Term, weights: Sequence[fmpq]) -> str:
    """The least average error over a finite task, if the errors have this weighted sum."""
    count = (task.size or 0) * task.outputs
    if task.norm == "mean":
        largest = max(map(abs, weights))
        least = beside_tolerance(normal(gap / (largest * count)), task)
        return (
            f"No weight is larger in size than {numeral(largest)}. Dividing by that, and "
            f"by the {count:,} errors in all, their mean size is at least {least}."
        )
    squares = sum((w * w for w in weights), fmpq())
    least = beside_tolerance(normal(gap / call("sqrt", num(squares * count))), task)
    return (
        f"The squares of the weights add up to {numeral(squares)}, and there are {count:,} "
        "errors in all. By the Cauchy-Schwarz inequality, their root mean square is at least the "
        f"weighted sum over the root of the product of these two numbers. That is {least}."
    )


def _why_positive(probes: WeightedProbes) -> list[str | Term]:
    task = probes.task
    if task.classes:
        return [
            "Yet each point's weights set its own class against rivals that it must beat, so S > 0."
        ]
    if task.classifies:
        return [
            "Yet the weights are positive on class 1 and negative on class 0, so S > 0: "
            "a contradiction."
        ]
    gap = _gap(probes)
    start: list[str | Term] = [
        "Yet the target has the weighted sum ",
        value_text(gap) or by_size(gap),
    ]
    if task.within is ZERO:
        sign = "above" if probes.family.nonnegative else "not"
        return [*start, f", which is {sign} 0. So no network equals the target."]
    sizes = [normal(w).data for row in probes.step.weights for w in row if normal(w).op == "num"]
    is_any = task.within == "any"
    if task.norm != "max" and len(sizes) == probes.count * task.outputs and not gap.free:
        return [*start, _of_the_errors(probes), _on_average(task, gap, sizes)]
    if task.norm != "max" or len(sizes) < probes.count * task.outputs or gap.free:
        if is_any:
            return [*start, ", which is positive, so the errors cannot all be small."]
        return [*start, ", which is more than errors within the tolerance can make up."]
    whole = sum(map(abs, sizes))
    return [
        *start,
        _of_the_errors(probes),
        f"The sizes of the weights add up to {numeral(whole)}. Dividing by that, some error has a "
        f"size of at least {beside_tolerance(normal(gap / whole), task)}.",
    ]


def findings(node: Node) -> Findings:
    probes = WeightedProbes(node)
    if probes.crossed is not None:
        return Findings(
            f"Crossing {plain(compare(probes.crossed, '==', 0))} must raise the output in one "
            f"place and lower it in another ({probes.where()}), but one hidden layer jumps by the "
            "same amount all along it."
        )
    amount = "at most 0" if probes.family.nonnegative else "0"
    every = "whatever the weights" if probes.is_listed else "for every network of the family"
    need = "The classes need" if probes.task.classifies else "The target needs"
    return Findings(
        f"A weighted sum of the outputs at {probes.where()} is {amount} {every}. "
        f"{need} it to be positive."
    )


def marks(node: Node) -> Iterable[Mark]:
    probes = WeightedProbes(node)
    if pair := crossed_pair(probes):
        return [Mark(tuple(at.point), name) for at, name in zip(pair, "AB", strict=True)]
    return midpoint_marks(simpler_midpoint(probes)) or [
        Mark(p, name.removeprefix("row "))
        for p, name in zip(probes.points, probes.names, strict=True)
    ]


register(Annihilate, explain=explain, findings=findings, marks=marks)
