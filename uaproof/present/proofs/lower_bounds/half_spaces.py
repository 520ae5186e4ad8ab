"""Two steps give one class as a union of two half-spaces, which three of its points may defeat."""

from collections.abc import Sequence
from itertools import combinations, combinations_with_replacement

from flint import fmpq

from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.normal import is_true
from uaproof.kernel.core.terms import TRUE, num
from uaproof.kernel.geometry.rules.cuts import is_cellwise_constant
from uaproof.kernel.networks.hypotheses import hyperplanes
from uaproof.present.document import Block, Case, Display, Paragraph
from uaproof.present.proofs.lower_bounds.probes import Targets, place
from uaproof.present.proofs.witnesses.rows import MOST_INPUTS
from uaproof.present.text import listed, numeral

_MOST_POINTS = 64
"""Their triples are listed."""

Split = tuple[str, list[Point], list[Point]]
"""A sentence that defines two classes if need be, and the points of class 1 and of class 0."""


def _splits(task: Task, targets: Targets) -> list[Split]:
    """The two classes of each output; for values, those above and below a level."""
    found = []
    for k in range(task.outputs) if not task.classes else ():
        wanted = {point: values[k] for point, values in targets.items()}
        which = f"output {k + 1}" if task.outputs > 1 else "the output"
        if task.classifies:
            ones = [point for point in wanted if wanted[point] is TRUE]
            lead = f"Look only at {which}. " * (task.outputs > 1)
            found.append((lead, ones, [point for point in wanted if point not in ones]))
            continue
        values = {t.data for t in wanted.values() if t.op == "num"}
        if len(values) == len(set(wanted.values())) == 2:
            level = sum(values, fmpq()) / 2
            ones = [point for point in wanted if wanted[point].data > level]
            lead = f"Let class 1 be where {which} is above {numeral(level)}, and class 0 below. "
            is_clear = is_true(num(max(values) - level), ">", task.least_tolerance)
            found += [(lead, ones, [point for point in wanted if point not in ones])] * is_clear
    return found


def _sum(pair: Sequence[Point]) -> Point:
    return tuple(map(fmpq.__add__, *pair))


def _defeated(label: int, own: Sequence[Point], others: Sequence[Point]) -> Block | None:
    """Three points of a class, each two of which share their midpoint with two of the other."""
    outside = {_sum(pair): pair for pair in combinations_with_replacement(others, 2)}
    for triple in combinations(own, 3):
        pairs = list(combinations(triple, 2))
        if all(_sum(pair) in outside for pair in pairs):
            sides = ([pair, outside[_sum(pair)]] for pair in pairs)
            return Case(
                f"In class {label}, take {listed(map(place, triple))}:",
                [Display(" = ".join(" + ".join(map(place, s)) for s in both)) for both in sides],
            )
    return None


def by_two_half_spaces(possible: Possible, targets: Targets) -> list[Block]:
    """For one hidden layer of two steps. Nothing unless both classes have three such points."""
    family, task = possible.family, possible.task
    is_such = family.widths == (2,) and is_cellwise_constant(family) and hyperplanes(family) == 2
    is_small = len(targets) <= _MOST_POINTS and len(task.inputs) <= MOST_INPUTS
    for lead, ones, zeros in (
        _splits(task, targets) if is_such and is_small and task.is_pointwise else ()
    ):
        first, second = _defeated(1, ones, zeros), _defeated(0, zeros, ones)
        if first and second:
            return [
                Paragraph(
                    f"{lead}Each of the two units adds one amount to the output on a half-space, "
                    "and a smaller amount elsewhere. So the network gives class 1 on the union of "
                    "these two half-spaces, on their intersection, on just one, everywhere or "
                    "nowhere. The complement of an intersection is a union. So in every case one "
                    "of the classes is a union of at most two half-spaces."
                ),
                Paragraph(
                    "Among any three points of that class, two then lie in one half-space, and so "
                    "does their midpoint. But each class has three points, any two of which have "
                    "the same midpoint as two points of the other class:"
                ),
                first,
                second,
                Paragraph(
                    "If a half-space holds the midpoint of two points, it holds one of them. That "
                    "point gets the wrong class: a contradiction."
                ),
            ]
    return []
