"""Groups of points that the first layer's hyperplanes have to cut."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from flint import fmpq

from uaproof.kernel.claims.finite import Point
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import ONE, ZERO, Term, X, call, combination, compare, make, var
from uaproof.kernel.geometry.rules.cuts import Cuts, is_cellwise_constant
from uaproof.kernel.networks.activations import is_flat
from uaproof.kernel.networks.hypotheses import hyperplanes
from uaproof.kernel.networks.probes import locate
from uaproof.present.document import Block, Display, Grid, Inline, Line, Paragraph, series
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.proofs.lower_bounds.borders import by_borders
from uaproof.present.proofs.lower_bounds.changes import along_the_line, round_the_rim
from uaproof.present.proofs.lower_bounds.half_spaces import by_two_half_spaces
from uaproof.present.proofs.lower_bounds.midpoints import by_midpoint, shared_midpoint
from uaproof.present.proofs.lower_bounds.probes import point_of, probe_marks, targets_at, two_sides
from uaproof.present.proofs.witnesses.rows import target_cells
from uaproof.present.text import hyperplane_name, plural

_FEW_POINTS = 64
"""A finite task up to this size is searched whole for a simpler argument."""
_ALL_SHOWN, _EXAMPLES = 6, 3
"""Conditions up to which all are shown, and how many are shown of more."""


class _Condition(NamedTuple):
    """A weighted sum of outputs that must be positive if it `is_signed`, and else not 0."""

    terms: tuple[tuple[Point, fmpq], ...]
    is_signed: bool

    def written(self) -> Term:
        left, right = two_sides(self.terms)
        return compare(left, ">" if self.is_signed else "!=", right)

    def is_met_by(self, level: fmpq, sign: int, *, is_step: bool) -> bool:
        """Whether sign*step(z) or sign*relu(z) will do, where z is the inputs' sum less `level`."""
        heights = [(sum(point, -level), weight) for point, weight in self.terms]
        if not self.is_signed:
            return len({z > 0 for z, _ in heights}) == 2
        return sign * sum(w if is_step else w * z for z, w in heights if z > 0) > 0


def _conditions(step: Cuts, points: Sequence[Point]) -> list[_Condition]:
    found = []
    for group in step.groups:
        weights = (weight * (group.bend or 1) for weight in group.weights)
        terms = zip((points[i] for i in group.members), weights, strict=True)
        found.append(_Condition(tuple(terms), bool(group.bend)))
    return list(dict.fromkeys(found))


def explain(node: Node) -> Iterable[Block]:
    possible, step = denied(node.goal, Possible), expect(node.step, Cuts)
    return without_a_search(possible, step) or _by_covering(possible, step)


def without_a_search(possible: Possible, step: Cuts) -> list[Block]:
    task, most = possible.task, hyperplanes(possible.family)
    is_small = task.size is not None and task.size <= _FEW_POINTS
    targets = targets_at(task, range(task.size or 0) if is_small else step.probes)
    if is_cellwise_constant(possible.family):
        if blocks := by_borders(possible):
            return blocks
        is_binary = task.classifies and task.outputs == 1
        if most == 1 and is_binary and (weighted := shared_midpoint(targets)):
            lead = (
                "Let z be the weighted sum of the one unit in the first layer. The output takes "
                "one value where z is above the unit's threshold, and one where it is below."
            )
            return [Paragraph(lead), *by_midpoint(task, weighted)]
    simple = along_the_line(possible, targets) or round_the_rim(possible, targets)
    return simple or by_two_half_spaces(possible, targets) or _by_bends(possible, step)


def _by_bends(possible: Possible, step: Cuts) -> list[Block]:
    """For values on a line: stretches that do not overlap, each of which needs a kink."""
    family, task = possible.family, possible.task
    if len(task.inputs) != 1 or task.classifies or task.norm != "max" or is_flat(family.activation):
        return []
    targets = targets_at(task, step.probes)
    points = tuple(point_of(task, locate(task, probe).point) for probe in step.probes)
    triples = [sorted(c.terms) for c in _conditions(step, points) if c.is_signed]
    chosen: dict[bool, list[list[Point]]] = {True: [], False: []}
    for terms in sorted((t for t in triples if len(t) == 3), key=lambda t: t[-1]):
        earlier = chosen[terms[1][1] < 0]
        if not earlier or earlier[-1][-1] <= terms[0][0]:
            earlier.append([point for point, _ in terms])
    most = hyperplanes(family)
    bends = sorted((three, up) for up, found in chosen.items() for three in found)[: most + 1]
    if len(bends) <= most:
        return []
    rows: list[list[Line]] = [
        [
            series((x for (x,) in three), ", ", ", "),
            series((c for p in three for c in target_cells(task, targets[p])), ", ", ", "),
            "below" if up else "above",
            "rise" if up else "fall",
        ]
        for three, up in bends
    ]
    despite = ", by more than twice the tolerance" * (task.least_tolerance is not ZERO)
    return [
        Paragraph(
            f"A network is piecewise affine, and its slope changes at no more than "
            f"{plural(most, 'point')}: where a unit switches. In each row below, compare the "
            "target's middle value with the chord through the outer two. It lies off the "
            f"chord{despite}, so a matching network's does too, on the same side. Then its slope "
            "must rise or fall somewhere strictly between the outer points."
        ),
        Grid(
            [var(task.inputs[0]), "target", "middle against chord", "the slope must"],
            rows,
            len(rows),
        ),
        Paragraph(
            "Rows that ask for the same change have stretches that do not overlap. So no switch "
            f"serves two rows, and it takes {most + 1} of them: a contradiction."
        ),
    ]


def _by_covering(possible: Possible, step: Cuts) -> Iterable[Block]:
    family, task = possible.family, possible.task
    points = tuple(point_of(task, locate(task, probe).point) for probe in step.probes)
    conditions = _conditions(step, points)
    yield from _listing(task, conditions)
    is_signed = any(condition.is_signed for condition in conditions)
    yield from (_covered_by_terms if is_signed else _covered_by_cuts)(possible, conditions)
    most, noun = hyperplanes(family), "term" if is_signed else hyperplane_name(len(task.inputs))
    best = max(orbit[0].bit_count() for orbit in step.sets(family, points))
    if len(conditions) == len(step.groups) > best * most:
        yield Paragraph(
            f"In no case does a {noun} cover more than {best}. So {plural(most, noun)} can cover "
            f"at most {best * most} of the {len(conditions)}, which is a contradiction."
        )
    else:
        yield Paragraph(
            f"In no case does a {noun} cover more than {best}, but counting alone is not enough. "
            f"So the computer goes through all choices of {plural(most, 'case')}, in exact "
            f"arithmetic. Each choice leaves at least one of the {len(conditions)} conditions "
            f"uncovered, so {plural(most, noun)} cannot cover them all."
        )


def _pattern(conditions: Sequence[_Condition]) -> str:
    """What the points of each condition are to each other, if all are alike."""
    shapes = set()
    for condition in conditions:
        columns = zip(*(point for point, _ in condition.terms), strict=True)
        moving = [column for column in columns if len(set(column)) > 1]
        is_box = all(len(set(column)) == 2 for column in moving)
        shapes.add((len(condition.terms), len(moving), is_box))
    if shapes == {(2, 1, True)}:
        return " Each is about two points that differ in just one input."
    if shapes == {(4, 2, True)}:
        return " Each is about the four corners of a rectangle, on which just two inputs vary."
    return ""


def _listing(task: Task, conditions: Sequence[_Condition]) -> Iterable[Block]:
    shown = conditions if len(conditions) <= _ALL_SHOWN else conditions[:_EXAMPLES]
    moved = "" if task.is_pointwise else " (after a small shift, if an edge meets a point)"
    source = "classes" if task.classifies else "target's values"
    yield Paragraph(
        f"We rely on a finite search by computer. Suppose that a network N matches{moved}. "
        f"The {source} then force {plural(len(conditions), 'condition')} on its outputs."
        f"{_pattern(conditions)} "
        + ("They are:" if shown is conditions else f"Here are {len(shown)} of them:")
    )
    yield from (Display(condition.written()) for condition in shown)


def _example(
    task: Task, conditions: Sequence[_Condition], *, is_step: bool
) -> tuple[int, Term, int] | None:
    """The best unit that sees the sum of the inputs: its count, its weighted sum and its sign."""
    sums = sorted({sum(point, fmpq()) for c in conditions for point, _ in c.terms})
    options = [
        (sum(c.is_met_by(level, sign, is_step=is_step) for c in conditions), level, sign)
        for level, sign in product(((a + b) / 2 for a, b in pairwise(sums)), (1, -1))
    ]
    if not options:
        return None
    count, level, sign = max(options, key=lambda option: option[0])
    z = combination([*((var(name), 1) for name in task.inputs), (ONE, -level)])
    return (count, z, sign) if count else None


def _weighted_sum(task: Task) -> str:
    return f"w·x + {'bias' if 'b' in task.inputs else 'b'}"


def _as_terms(family: Family, task: Task, unit: str) -> str:
    term = f"v·{unit}({_weighted_sum(task)}), with x the vector of inputs,"
    is_own = family.activation.op == unit and family.activation.args == (X,)
    if is_own and not family.skip:
        return f"N is a bias plus one term {term} for each unit. The bias"
    rest = "a constant" if is_cellwise_constant(family) else "an affine function"
    count = plural(hyperplanes(family), "term")
    return f"N can be written as {rest} plus at most {count} {term.rstrip(',')}. The first part"


def _covered_by_terms(possible: Possible, conditions: Sequence[_Condition]) -> Iterable[Block]:
    family, task = possible.family, possible.task
    is_step = is_flat(family.activation)
    unit, noun = "step" if is_step else "relu", hyperplane_name(len(task.inputs))
    example: list[Inline] = []
    if found := _example(task, conditions, is_step=is_step):
        count, z, sign = found
        term = make("step", (z,), 0) if is_step else call("relu", z)
        example = [" For example, ", combination([(term, sign)]), f" covers {count} of them."]
    yield Paragraph(
        f"{_as_terms(family, task, unit)} adds the same to both sides of a condition. So the "
        "condition can hold only if it holds with one of those terms alone in the place of N. Say "
        "that this term covers it.",
        *example,
    )
    has_corners = not is_step and any(len(c.terms) == 4 for c in conditions)
    if has_corners and _pattern(conditions):
        yield Paragraph(
            f"On a rectangle, z = {_weighted_sum(task)} has the same sum on both diagonals. So "
            "has relu(z), unless z changes sign. If it does, and neither of the two inputs has "
            "the weight 0, then relu(z) has the larger sum on the diagonal that joins the least "
            "and the greatest z."
        )
    slopes = ", on whether w·x rises or falls between neighbouring points," * has_corners
    yield Paragraph(
        f"What a term covers depends only on the sign of v{slopes} and on how the {noun} "
        f"{_weighted_sum(task)} = 0 splits the points. That leaves finitely many cases, and a "
        "computer lists them all."
    )


def _covered_by_cuts(possible: Possible, conditions: Sequence[_Condition]) -> Iterable[Block]:
    family, task = possible.family, possible.task
    noun = hyperplane_name(len(task.inputs))
    kind = "constant" if is_cellwise_constant(family) else "affine"
    example: list[Inline] = []
    if found := _example(task, conditions, is_step=True):
        example = [" For example, ", compare(found[1], "==", 0), f" covers {found[0]} of them."]
    yield Paragraph(
        f"The units of the first layer switch at {plural(hyperplanes(family), noun)}. Where none "
        f"of them switches, the whole network is {kind}, and that makes the two sides of a "
        f"condition equal. So for each condition, one of the {noun}s must pass between its "
        f"points. Say that this {noun} covers it.",
        *example,
    )
    yield Paragraph(
        f"What a {noun} covers depends only on how it splits the points. That leaves finitely "
        "many cases, and a computer lists them all."
    )


def findings(node: Node) -> Findings:
    possible, step = denied(node.goal, Possible), expect(node.step, Cuts)
    constant = is_cellwise_constant(possible.family)
    what = "pairs of points with different targets" if constant else "places where the target bends"
    most = plural(hyperplanes(possible.family), hyperplane_name(len(possible.task.inputs)))
    return Findings(f"The first layer must cut {len(step.groups)} {what}, and {most} cannot.")


def marks(node: Node) -> Iterable[Mark]:
    return probe_marks(denied(node.goal, Possible).task, expect(node.step, Cuts).probes)


register(Cuts, explain=explain, findings=findings, marks=marks)
