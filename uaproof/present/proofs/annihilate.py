"""Weighted probes that no network can suit."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import cached_property

from uaproof.errors import Rejected
from uaproof.kernel.analysis.germs import EPSILON, eventually, is_eventually
from uaproof.kernel.analysis.germs import series as powers
from uaproof.kernel.claims.propositions import Exists, Possible
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import ONE, TRUE, ZERO, Term, apply, combination, compare, total, var
from uaproof.kernel.networks.activations import is_flat
from uaproof.kernel.networks.probes import (
    is_piecewise_constant,
    is_piecewise_linear,
    locate,
    right_at,
)
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.kernel.networks.unrolling import listed_features
from uaproof.present.document import (
    MOST_ROWS,
    Block,
    Case,
    Display,
    Grid,
    Inline,
    Line,
    Paragraph,
    plain,
    series,
)
from uaproof.present.formulas import show
from uaproof.present.points import coordinates, value_text
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.cancelling import (
    degree_of,
    of_breaks,
    of_opposites,
    of_polynomials,
    parting,
)
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.rows import row_name, target_cells
from uaproof.present.proofs.tolerance import beside_tolerance
from uaproof.present.text import listed, numeral, plural
from uaproof.present.tidy import tidy

_MOST_FEATURES = 8


class _Board:
    """The probes of one step, by name."""

    def __init__(self, node: Node) -> None:
        self.step, possible = expect(node.step, Annihilate), denied(node.goal, Possible)
        self.family, self.task = possible.family, possible.task
        self.count = len(self.step.probes)
        self.sites = [locate(self.task, probe) for probe in self.step.probes[:MOST_ROWS]]
        self.points = [tuple(site.point.values()) for site in self.sites]
        self.is_listed = self.family.hidden is not None or not self.family.widths
        self.is_infinitesimal = any(c.free for point in self.points for c in point)
        self.noun = {1: "point", 2: "line", 3: "plane"}.get(len(self.task.inputs), "hyperplane")
        self.weights = [[normal(weight) for weight in row] for row in self.step.weights[:MOST_ROWS]]
        self.names = [
            (isinstance(probe, int) and row_name(self.task, probe)) or f"P{i}"
            for i, probe in enumerate(self.step.probes[:MOST_ROWS], 1)
        ]

    def place(self, i: int) -> str:
        point = self.points[i]
        return (
            f"({', '.join(map(_rising, point))})" if self.is_infinitesimal else coordinates(point)
        )

    def where(self) -> str:
        """Such as "rows r6, r8 and r11", or "4 points near (0, 0)"."""
        if self.count <= 6 and all(name.startswith("row ") for name in self.names):
            return "row" + "s" * (self.count > 1) + " " + listed(name[4:] for name in self.names)
        if not self.is_infinitesimal:
            is_short = self.count <= 6 and len(self.task.inputs) <= 4
            shown = listed(map(self.place, range(self.count))) if is_short else ""
            return shown if 0 < len(shown) <= 90 else plural(self.count, "point")
        limits = []
        for point in self.points:
            parts = [powers(c) or {} for c in point]
            is_far = any(k < 0 for part in parts for k in part)
            limits.append("infinity" if is_far else coordinates(p.get(0, ZERO) for p in parts))
        return f"{plural(self.count, 'point')} near {listed(dict.fromkeys(limits))}"

    def grid(self, *more: tuple[str, Sequence[Line]]) -> Grid:
        task = self.task
        columns: list[tuple[str, Sequence[Line]]] = [
            ("", self.names),
            ("point", [self.place(i) for i in range(len(self.sites))]),
            (
                "class" if task.classifies else "target",
                [series(self._wanted(site.wanted), ", ") for site in self.sites],
            ),
            *more,
        ]
        rows = list(zip(*(cells for _, cells in columns), strict=True))
        return Grid([title for title, _ in columns], rows, self.count)

    def _wanted(self, wanted: tuple[Term, ...]) -> Sequence[Line]:
        return (
            list(map(_rising, wanted))
            if any(w.free for w in wanted)
            else target_cells(self.task, wanted)
        )

    def weight_column(self) -> tuple[str, list[Line]]:
        return "weight", [series(row, ", ") for row in self.weights]

    @property
    def has_few_features(self) -> bool:
        features = listed_features(self.family, self.task.inputs) if self.is_listed else ()
        return 0 < len(features) <= _MOST_FEATURES

    @property
    def is_about_sides(self) -> bool:
        """Whether a unit can tell only on which side of a free hyperplane each probe is."""
        family = self.family
        is_free = family.bias and not family.nonnegative and self.is_infinitesimal
        return is_free and self.task.classifies and is_flat(family.activation)

    @cached_property
    def is_locally_constant(self) -> bool:
        """Whether every network's output is constant near each probe."""
        if self.family.hidden is None or self.count > MOST_ROWS:
            return False
        features = listed_features(self.family, self.task.inputs)
        return not any(normal(site.near(f)).free for site in self.sites for f in features)

    @cached_property
    def may_be_zero(self) -> bool:
        """Whether the class gives only the weak sign of the output at a probe, by continuity."""
        if not self.task.classifies or self.task.is_pointwise or self.is_locally_constant:
            return False
        try:
            right_at(self.family, self.task, self.step.probes)
        except Rejected:
            return True
        return False

    @cached_property
    def crossed(self) -> Term | None:
        """The hyperplane, if the step is two pairs of probes that it alone parts."""
        family, task = self.family, self.task
        is_steps = len(family.widths) == 1 and not self.is_listed and not family.skip
        if not (is_steps and self.count == 4 and task.outputs == 1 and task.classifies):
            return None
        if not is_piecewise_constant(family.activation):
            return None
        first, second = (parting(self.points[k], self.points[k + 1], task.inputs) for k in (0, 2))
        return first if first is second else None


def _rising(t: Term) -> str:
    """A Laurent polynomial with its largest term first."""
    parts = powers(t)
    if not parts:
        return show(t)
    return show(total(normal(c * EPSILON**k) for k, c in parts.items()))


def explain(node: Node) -> Iterable[Block]:
    board = _Board(node)
    task = board.task
    start = "Take any such network."
    if task.classifies:
        start = "Suppose that a network gets the classes right."
    if board.is_infinitesimal:
        yield Paragraph(
            f"{start} Look at these points, with an ε > 0 that is small "
            "enough for that network."
            + (
                " None is then on a unit's boundary, so the network is right at each."
                * task.classifies
            )
        )
    elif task.classifies and not task.is_pointwise:
        yield Paragraph(
            f"{start} Its errors lie on edges, so they cannot fill all the space near a point. "
            f"Look at the points below. {_why_right(board)}"
        )
    else:
        yield Paragraph(f"{start} Look at these points.")
    if board.crossed is not None:
        yield from _crossing(board, board.crossed)
    elif not (yield from _inequalities(board)):
        yield board.grid(board.weight_column())
        yield from _vanishing(node, board)
        yield Paragraph(*_why_positive(board))


def _why_right(board: _Board) -> str:
    """Why edges do not excuse an error at the probes."""
    if board.is_locally_constant:
        return (
            "Near each, the class and the values of the units are constant. An error at the point "
            "would be one all around it, so the network is right at each."
        )
    if board.may_be_zero:
        return (
            "Near each, the class is constant and the output is continuous. So the output has the "
            "right sign there or is 0. It is not 0 at all of them: solving those equations makes "
            "it 0 all around a point where 0 gives the wrong class."
        )
    return (
        "Near each, the class is constant. So a tiny move of the whole network, which only changes "
        "its weights and biases, takes the errors off them. Hence we may take it to be right at "
        "each."
    )


def _crossing(board: _Board, plane: Term) -> Iterator[Block]:
    noun = board.noun
    is_above = [is_eventually(compare(site.at(plane), ">", 0)) for site in board.sites]
    yield board.grid((f"sign of {show(plane)}", ["+" if above else "-" for above in is_above]))
    yield Paragraph(
        f"The network has finitely many {noun}s. As ε shrinks, each of them comes to have P1 and "
        f"P2 on the same side, except the {noun} ",
        compare(plane, "==", 0),
        f". The same goes for P3 and P4. So within each pair, only units on that {noun} change. "
        "Let w be the jump of the output on crossing it to its positive side. That is the net "
        "output weight of those units, so it is the same wherever we cross.",
    )
    for pair in ((0, 1), (2, 3)):
        start, end = pair[::-1] if is_above[pair[0]] else pair
        rises = board.sites[end].wanted[0] is TRUE
        yield Display(
            f"From P{start + 1} to P{end + 1} the class {'rises' if rises else 'falls'}, so ",
            compare(var("w"), ">" if rises else "<", 0),
            ".",
        )
    yield Paragraph("No weight is both positive and negative, however many other units there are.")


def _output(board: _Board) -> tuple[Term, list[Term]]:
    """The output as a sum of the listed features, and its unknown weights."""
    inputs = board.task.inputs
    features = listed_features(board.family, inputs)
    stem = "v" if any(name.startswith("w") for name in inputs) else "w"
    bias = var("bias" if "b" in inputs else "b")
    unknowns = [bias if f is ONE else var(f"{stem}{i}") for i, f in enumerate(features, 1)]
    return total(
        u if f is ONE else u * f for u, f in zip(unknowns, features, strict=True)
    ), unknowns


def _inequalities(board: _Board) -> Generator[Block, None, bool]:
    """For a few listed features and two classes: each probe's inequality, and their sum."""
    family, task = board.family, board.task
    is_plain = task.classifies and task.outputs == 1 and not family.nonnegative
    if not is_plain or not board.has_few_features or board.count > MOST_ROWS:
        return False
    output, unknowns = _output(board)
    relations = {True: ">=", False: "<"} if task.tie else {True: ">", False: "<="}
    if board.may_be_zero:
        relations = {True: ">=", False: "<="}
    rows, sums = [], {True: ZERO, False: ZERO}
    for site, (weight,) in zip(board.sites, board.weights, strict=True):
        value, wanted = normal(eventually(site.at(output))), site.wanted[0] is TRUE
        rows.append(compare(_ordered(value, unknowns), relations[wanted], 0))
        sums[wanted] += weight * value * (1 if wanted else -1)
    sizes = [normal(w if is_true(w, ">=", ZERO) else -w) for (w,) in board.weights]
    is_even = all(size is ONE for size in sizes)
    yield Paragraph("The output is ", output, ". Each point asks for one inequality.")
    yield board.grid(("needs", rows), *[("times", sizes)] * (not is_even))
    both = _ordered(normal(sums[True]), unknowns)
    if board.count == 2 and is_even and not board.may_be_zero:
        yield Paragraph(
            "The units have the same values at both points, so the output is the same there too. "
            "But the classes differ: a contradiction."
        )
        return True
    yield Paragraph(f"Add up{'' if is_even else ' these multiples of'} the rows of each class.")
    for label in (1, 0):
        yield Display(f"class {label}: ", compare(both, relations[bool(label)], 0))
    end = "these cannot both be true."
    if board.may_be_zero:
        end = "both are 0. Then the output is 0 at each of the points, which we ruled out."
    yield Paragraph(f"The two left sides are the same, so {end}")
    return True


def _ordered(value: Term, unknowns: Sequence[Term]) -> Term:
    parts = [
        (u, normal(value, {v.data: ONE if v is u else ZERO for v in unknowns})) for u in unknowns
    ]
    is_rational = all(c.op == "num" for _, c in parts)
    return combination((u, c.data) for u, c in parts if c.data) if is_rational else tidy(value)


def _vanishing(node: Node, board: _Board) -> Iterator[Block]:
    """Why S is 0 for every network."""
    family, task, start = (
        board.family,
        board.task,
        "Let S be the sum, over these points, of the weight times the network's output. ",
    )
    is_whole = board.count <= MOST_ROWS and task.outputs == 1
    is_shallow = is_whole and len(family.widths) == 1 and family.hidden is None
    weights = [row[0] for row in board.weights]
    degree = 1 if family.hidden is None and not family.widths else degree_of(family.activation)
    words: list[Inline] = []
    if is_whole and degree is not None and family.hidden is None and (is_shallow or degree <= 1):
        words = of_polynomials(max(degree, family.skip), task.inputs, board.points, weights)
    elif is_shallow and board.is_infinitesimal and not task.classifies and not family.nonnegative:
        jumps = is_flat(family.activation)
        is_broken = jumps or is_piecewise_linear(family.activation)
        words = of_breaks(task.inputs, board.points, weights, board.noun, jumps=jumps) * is_broken
    elif is_shallow and board.is_about_sides and not family.skip:
        words = of_opposites(board.points, weights, board.noun)
    if words:
        yield Paragraph(start, *words)
    elif is_whole and family.nonnegative and board.has_few_features and not board.is_infinitesimal:
        output, unknowns = _output(board)
        sums = (weight * site.at(output) for site, weight in zip(board.sites, weights, strict=True))
        share = _ordered(normal(total(sums)), unknowns)
        yield Paragraph(
            start,
            "The output is ",
            output,
            ", so S is ",
            share,
            ". That is at most 0, since none of the network's own weights is negative.",
        )
    elif (
        is_shallow
        and not board.is_infinitesimal
        and board.step.rising is None
        and board.count <= _MOST_FEATURES
        and node.children
    ):
        yield Paragraph(start, "A hidden unit, with any weights of its own, has the share")
        yield from _one_unit(node.children[0], board)
    else:
        yield Paragraph(start, _why_zero(board))


def _one_unit(proof: Node, board: _Board) -> Iterator[Block]:
    """A unit's weighted sum with unknown weights, and the proof that it vanishes."""
    family = board.family
    slopes = [var(f"w{i + 1}") for i in range(len(board.task.inputs))]
    sums = (
        tidy(
            normal(
                total(c * w for c, w in zip(point, slopes, strict=True))
                + var("b") * int(family.bias)
            )
        )
        for point in board.points
    )
    shares = zip((apply(family.activation, z) for z in sums), board.weights, strict=True)
    share = total(unit * row[0] for unit, row in shares)
    yield Display(readable(share))
    amount = "at most 0" if family.nonnegative else "0"
    *given, _ = denied(proof.goal, Exists).conditions
    goal = compare(readable(share), "<=" if family.nonnegative else "==", 0)
    yield Case(f"That is {amount}:", proof.forwards(Aim(tuple(given), goal)))
    bias = " The weights add up to 0, so the output's bias adds nothing." * family.has_output_bias
    skip = " The inputs add nothing either." * family.skip
    yield Paragraph(f"{bias}{skip} So S is {amount}, however many units there are.".strip())


def _why_zero(board: _Board) -> str:
    family = board.family
    amount = "at most 0" if family.nonnegative else "0"
    if board.is_listed:
        source = "input" if family.hidden is None else "hidden unit"
        cause = f"Each {source} has a weighted sum of {amount} over these points"
    elif board.step.convex is not None:
        cause = (
            "An input has a weighted sum of at most 0 here, and never falls as the inputs rise. "
            "Positive sums keep both facts, and so does a convex activation that never falls. So "
            "each unit has a weighted sum of at most 0"
        )
    elif board.step.rising is not None and len(family.widths) == 1:
        cause = (
            "On these points a unit that never falls is a constant plus positive multiples of "
            "steps. Listing the steps with no negative weight shows that each has a weighted sum "
            "of at most 0"
        )
    elif len(family.widths) > 1 and all(site.is_ordinary for site in board.sites):
        cause = (
            f"Each unit of the first layer has a weighted sum of {amount} here. Sums of such "
            "units, and the activation, keep that so. Layer after layer, then, each unit has one"
        )
    elif len(family.widths) > 1:
        cause = (
            "No hyperplane passes between these points, so they lie in one piece of every unit, "
            "layer after layer. Such a piece has a weighted sum of 0"
        )
    elif board.is_about_sides:
        cause = (
            f"Wherever a {board.noun} lies, the weights on each side of it add up to 0. Hence "
            "each hidden unit has a weighted sum of 0"
        )
    else:
        cause = f"Whatever its own weights, one hidden unit has a weighted sum of {amount} here"
    others = ["each input"] * (family.skip and (bool(family.widths) or not board.is_listed))
    others += ["a constant"] * family.has_output_bias
    also = f", and so has {listed(others)}" if others else ""
    every = "for any output weights" if board.is_listed else "however many units there are"
    return f"{cause}{also}. So S is {amount}, {every}."


def _gap(board: _Board) -> Term:
    pairs = zip(board.step.weights, board.step.probes, strict=True)
    return normal(
        total(
            weight * wanted
            for row, probe in pairs
            for weight, wanted in zip(row, locate(board.task, probe).wanted, strict=True)
        )
    )


def _why_positive(board: _Board) -> list[str | Term]:
    task = board.task
    if task.classes:
        return [
            "Yet each point's weights set its own class against rivals that it must beat, so S > 0."
        ]
    if task.classifies:
        return [
            "Yet the weights are positive on class 1 and negative on class 0, so S > 0: "
            "a contradiction."
        ]
    gap = _gap(board)
    start: list[str | Term] = [
        "Yet the target has the weighted sum ",
        value_text(gap) or _rising(gap),
    ]
    if task.within is ZERO:
        return [*start, ", which is not 0. So no network equals the target."]
    sizes = [normal(w).data for row in board.step.weights for w in row if normal(w).op == "num"]
    is_any = task.within == "any"
    if task.norm != "max" or len(sizes) < board.count * task.outputs or gap.free:
        if is_any:
            return [*start, ", which is positive, so the errors cannot all be small."]
        return [*start, ", which is more than errors within the tolerance can make up."]
    whole = sum(map(abs, sizes))
    total_error = "at least that" if board.family.nonnegative else "that"
    return [
        *start,
        f". So the errors, target minus output, have {total_error} weighted sum too. The sizes of "
        f"the weights add up to {numeral(whole)}. Dividing by that, some error has a size of at "
        f"least {beside_tolerance(normal(gap / whole), task)}.",
    ]


def findings(node: Node) -> Findings:
    board = _Board(node)
    if board.crossed is not None:
        return Findings(
            f"Crossing {plain(compare(board.crossed, '==', 0))} must raise the output in one place "
            f"and lower it in another ({board.where()}), but one hidden layer jumps by the same "
            "amount all along it."
        )
    amount = "at most 0" if board.family.nonnegative else "0"
    every = "whatever the weights" if board.is_listed else "for every network of the family"
    need = "The classes need" if board.task.classifies else "The target needs"
    return Findings(
        f"A weighted sum of the outputs at {board.where()} is {amount} {every}. "
        f"{need} it to be positive."
    )


def marks(node: Node) -> Iterable[Mark]:
    board = _Board(node)
    return [
        Mark(p, name.removeprefix("row "))
        for p, name in zip(board.points, board.names, strict=True)
    ]


register(Annihilate, explain=explain, findings=findings, marks=marks)
