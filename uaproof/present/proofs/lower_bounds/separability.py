"""Two classes that no weights on a few given features can separate: inequalities that clash."""

from collections.abc import Sequence

from uaproof.errors import Rejected
from uaproof.kernel.analysis.germs import eventually
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.terms import ONE, TRUE, ZERO, Term, combination, compare, make, total, var
from uaproof.kernel.networks.probes import rank, right_at, surroundings
from uaproof.kernel.networks.unrolling import listed_features
from uaproof.present.document import (
    MOST_ROWS,
    Block,
    Display,
    Grid,
    Inline,
    Line,
    Paragraph,
    series,
)
from uaproof.present.proofs.lower_bounds.cancelling import degree_of
from uaproof.present.proofs.lower_bounds.midpoints import Weighted, by_midpoint, round_midpoint
from uaproof.present.proofs.lower_bounds.weighted_probes import WeightedProbes
from uaproof.present.proofs.witnesses.rows import MOST_INPUTS
from uaproof.present.tidy import tidy

_MOST_FEATURES = 8
"""An output with more is too long to write out at each point."""
_LARGE_MULTIPLIER = 20
"""Beyond this, a sum of inequalities is tedious to check by hand."""
_EDGES = "The network may err on edges, but not on a whole neighbourhood."


def _features(probes: WeightedProbes) -> Sequence[Term]:
    return listed_features(probes.family, probes.task.inputs) if probes.is_listed else ()


def _has_both_classes(probes: WeightedProbes) -> bool:
    return len({site.wanted for site in probes.sites}) > 1


def _is_locally_constant(probes: WeightedProbes) -> bool:
    """Whether every network's output is constant near each probe."""
    if probes.family.hidden is None or probes.count > MOST_ROWS:
        return False
    return not any(normal(site.near(f)).free for site in probes.sites for f in _features(probes))


def _is_never_zero(probes: WeightedProbes) -> bool:
    """Whether the output is affine, cannot be constant, and is asked about all round each probe."""
    family = probes.family
    is_linear = not family.widths or degree_of(family.activation) in (0, 1)
    is_affine = is_linear and family.hidden is None and probes.task.outputs == 1
    if not is_affine or probes.count > MOST_ROWS or not _has_both_classes(probes):
        return False
    return all(surroundings(probes.task, site) is TRUE for site in probes.sites)


def _may_be_zero(probes: WeightedProbes) -> bool:
    """Whether the class gives only the weak sign of the output at a probe, by continuity."""
    if probes.task.is_pointwise or _is_locally_constant(probes) or _is_never_zero(probes):
        return False
    try:
        right_at(probes.family, probes.task, probes.step.probes)
    except Rejected:
        return True
    return False


def why_right(probes: WeightedProbes) -> str:
    """Why edges do not excuse an error at the probes."""
    if _is_locally_constant(probes):
        return (
            f"{_EDGES} Near each of our points, neither the class nor any unit changes. So an "
            "error at the point would fill a neighbourhood, and the network must be right there."
        )
    if _is_never_zero(probes):
        return (
            f"{_EDGES} Both classes occur, so the output is not constant, and it takes both signs "
            "near any point where it is 0. Near each of our points there is only one class, so "
            "there the output must have the right sign strictly."
        )
    if _may_be_zero(probes):
        return (
            f"{_EDGES} Near each of our points there is only one class, and the output is "
            "continuous. A wrong sign at the point would persist around it, so the output there "
            "has the right sign or is 0."
        )
    return (
        "Near each of our points there is only one class, and the network errs only on edges. So a "
        "tiny move of all its inputs, which its weights and biases can absorb, takes the errors "
        "off these points. Hence we may take it to be right at each."
    )


def _unknowns(probes: WeightedProbes) -> list[Term]:
    """A name for the weight of each feature."""
    inputs = probes.task.inputs
    stem = "v" if any(name.startswith("w") for name in inputs) else "w"
    bias = var("bias" if "b" in inputs else "b")
    return [bias if f is ONE else var(f"{stem}{i}") for i, f in enumerate(_features(probes), 1)]


def _coefficients(value: Term, unknowns: Sequence[Term]) -> list[Term]:
    return [normal(value, {v.data: ONE if v is u else ZERO for v in unknowns}) for u in unknowns]


def _ordered(value: Term, unknowns: Sequence[Term]) -> Term:
    parts = list(zip(unknowns, _coefficients(value, unknowns), strict=True))
    is_rational = all(c.op == "num" for _, c in parts)
    return combination((u, c.data) for u, c in parts if c.data) if is_rational else tidy(value)


def _relations(probes: WeightedProbes) -> dict[bool, str]:
    """How the output at a probe compares with 0, by whether its class is 1."""
    if _may_be_zero(probes):
        return {True: ">=", False: "<="}
    if not probes.task.is_pointwise and _is_never_zero(probes):
        return {True: ">", False: "<"}
    return {True: ">=", False: "<"} if probes.task.tie else {True: ">", False: "<="}


def _tie(probes: WeightedProbes, relations: dict[bool, str]) -> str:
    """Which inequalities are weak, if those of just one class are."""
    if len(relations[True]) == len(relations[False]):
        return ""
    other = " (counting it as the other class would only swap the strict and the weak ones)"
    return f", with an output of 0 in class {probes.task.tie}{other * _has_both_classes(probes)}"


def _all_zero(values: Sequence[Term], unknowns: Sequence[Term]) -> list[Inline]:
    """Why the output cannot be 0 at every probe."""
    rows = [_coefficients(value, unknowns) for value in values]
    is_rational = all(c.op == "num" for row in rows for c in row)
    if is_rational and rank([[c.data for c in row] for row in rows]) == len(unknowns):
        return [
            "Solving these equations gives ",
            *series([*unknowns, 0], " = ", " = "),
            ". Then the output is 0 everywhere, and cannot tell the classes apart.",
        ]
    return [
        "Solving these equations makes the output 0 all round one of the points, where 0 gives "
        "the wrong class. That is more than an edge."
    ]


def simpler_midpoint(probes: WeightedProbes) -> Weighted:
    """For an affine output and two classes: round points, if the step's multipliers are large."""
    task, family = probes.task, probes.family
    is_affine = probes.is_listed and family.hidden is None
    if not (is_affine and task.classifies and task.outputs == 1 and task.formulas):
        return []
    is_heavy = any(abs(w.p) + w.q > _LARGE_MULTIPLIER for _, w in probes.rational)
    return round_midpoint(task, probes.step.probes) if is_heavy else []


def by_round_points(probes: WeightedProbes) -> list[Block]:
    if not (weighted := simpler_midpoint(probes)):
        return []
    start = Paragraph("Suppose that there is such a network, and write z for its output.")
    return [start, *by_midpoint(probes.task, weighted)]


def by_inequalities(probes: WeightedProbes) -> list[Block]:
    """For a few listed features and two classes: each probe's inequality, and their sum."""
    task, features = probes.task, _features(probes)
    is_plain = task.classifies and task.outputs == 1 and not probes.family.nonnegative
    is_short = 0 < len(features) <= _MOST_FEATURES and probes.count <= MOST_ROWS
    if not is_plain or not is_short or probes.is_infinitesimal:
        return []
    unknowns, relations = _unknowns(probes), _relations(probes)
    output = total(u if f is ONE else u * f for u, f in zip(unknowns, features, strict=True))
    values = [normal(eventually(site.at(output))) for site in probes.sites]
    classes = [site.wanted[0] is TRUE for site in probes.sites]
    sizes = [normal(w if is_true(w, ">=", ZERO) else -w) for (w,) in probes.weights]
    is_even = all(size is ONE for size in sizes)
    needs = [
        compare(_ordered(value, unknowns), relations[wanted], 0)
        for value, wanted in zip(values, classes, strict=True)
    ]
    blocks: list[Block] = [
        Paragraph("Suppose that there is such a network. For some weights, its output is"),
        Display(output),
        *([] if task.is_pointwise else [Paragraph(why_right(probes))]),
        Paragraph(
            "The output is to be positive on class 1 and negative on class 0. So each of these "
            f"points gives an inequality{_tie(probes, relations)}:"
        ),
        probes.grid(("inequality", needs), *[("multiply by", sizes)] * (not is_even)),
    ]
    if len(values) == 2 and values[0] is values[1] and not _may_be_zero(probes):
        return [*blocks, Paragraph("These two inequalities contradict each other.")]
    parts = zip(sizes, values, classes, strict=True)
    both = _ordered(normal(total(k * value for k, value, wanted in parts if wanted)), unknowns)
    end: list[Inline] = ["these cannot both be true."]
    if _may_be_zero(probes):
        end = ["both are 0, and so is each term that we added. ", *_all_zero(values, unknowns)]
    add = "Add" if is_even else "Multiply as shown, and add"
    return [
        *blocks,
        Paragraph(f"{add} up the inequalities of each class."),
        *(Display(f"class {k}: ", compare(both, relations[bool(k)], 0)) for k in (1, 0)),
        Paragraph("The two left sides are the same, so ", *end),
    ]


def by_rival_classes(probes: WeightedProbes) -> list[Block]:
    """For an affine output for each class: that it beats a rival at each probe, and the sum."""
    task, family = probes.task, probes.family
    is_affine = probes.is_listed and family.hidden is None and not family.nonnegative
    is_short = probes.count <= MOST_ROWS and len(task.inputs) <= MOST_INPUTS
    if not (task.classes and task.is_pointwise and is_affine and is_short):
        return []
    rows: list[list[Line]] = []
    used = set[int]()
    for name, site, weights in zip(probes.names, probes.sites, probes.weights, strict=True):
        own, point = site.wanted.index(TRUE), tuple(site.point.values())
        for rival, weight in enumerate(weights):
            if rival != own and weight is not ZERO:
                left, right = (make("named", point, f"N{k + 1}") for k in (own, rival))
                rows.append([name, task.classes[own], compare(left, ">", right), normal(-weight)])
                used |= {own, rival}
    names = series(f"N{k + 1} for the output of class {task.classes[k]}" for k in sorted(used))
    return [
        Paragraph(
            "Suppose that there is such a network, and write ",
            *names,
            ". At each point the output of its own class must beat the others:",
        ),
        Grid(["", "class", "inequality", "multiply by"], rows),
        Paragraph(
            "Multiply as shown, and add up. Each output is a weighted sum of the "
            f"inputs{' and a bias' * family.has_output_bias}. Written out, each of its weights "
            "has the same coefficient on the left as on the right. So the two sides are equal: a "
            "contradiction."
        ),
    ]
