"""Maxima and minima of up to five affine values, in two layers of relus."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.terms import ZERO, Term, X, call, combination, compare, make, var
from uaproof.present.document import Block, Display, Paragraph, series

_BY_PAIRS, _MOST_VALUES = 4, 5
_MOST_FACTORS = 10
"""No more sets of five values can have none inside another."""


_WITHOUT_MINIMA = {
    2: "min(u, v) = u + v − max(u, v)",
    3: "min(u, v, w) = u + v + w − max(u, v) − max(u, w) − max(v, w) + max(u, v, w)",
}
_IN_GENERAL = (
    "a minimum is the sum of its arguments, less the maximum of each two, plus the maximum of "
    "each three, and so on"
)


def _of_all(name: str, values: Iterable[Term]) -> Term:
    """Such as max(a, b, c), for reading only."""
    first, *others = values
    return make("named", (first, *others), name) if others else first


def _as_a_minimum(t: Term, inputs: Sequence[str]) -> list[frozenset[Term]]:
    """Sets of affine values, the least of whose maxima is t. None if they are too many."""
    if t.op not in ("max", "min", "relu"):
        return [frozenset([t])] if affine_parts(normal(t), inputs) else []
    operands = (t.args[0], ZERO) if t.op == "relu" else t.args
    left, right = (_as_a_minimum(a, inputs) for a in operands)
    if not left or not right:
        return []
    found = [*left, *right] if t.op == "min" else [a | b for a, b in product(left, right)]
    kept = list(dict.fromkeys(s for s in found if not any(other < s for other in found)))
    return kept if len(kept) <= _MOST_FACTORS else []


def five_by_two_layers(x: Sequence[Term]) -> tuple[dict[str, Term], Term]:
    """Named maxima of two first-layer sums, and the combination of them that is max(x).

    The identity is due to Bakaev, Brunck, Hertrich, Stade and Yehudayoff (2025).
    """
    last, named = 2 * x[4], dict[str, Term]()
    for i in range(4):
        partner, (j, k) = x[i ^ 1], ((2, 3) if i < 2 else (0, 1))
        own = call("max", x[i], x[j]) + call("max", x[i], x[k])
        pair = x[i] + partner if i % 2 == 0 else partner + x[i]
        named[f"P{i + 1}"] = call("max", call("max", last, pair), own)
    both = x[0] + x[1], x[2] + x[3]
    named["Q"] = call("max", call("max", last, both[0]), both[1])
    for i, j in product((0, 1), (2, 3)):
        named[f"R{i + 1}{j + 1}"] = call("max", call("max", last, x[i] + x[j]), call("max", *both))
    return named, combination((var(n), -1 if n[0] == "R" else 1) for n in named) / 2


def _of_five(x: Sequence[Term]) -> list[Block]:
    named, result = five_by_two_layers(x)
    p1, p2, p3, p4, q, r13, r14, r23, r24 = map(var, named)
    equations = [
        series(equal, " = ", " = ")
        for equal in ((p1, 2 * x[0]), (p3, r13), (p4, r14), (p2, r23, r24, q))
    ]
    return [
        Paragraph("For five values, take these nine maxima:"),
        *(Display(var(name), " = ", value) for name, value in named.items()),
        Paragraph(
            "Each is the maximum of two quantities that one layer gives, so two layers give them "
            "all. We show that"
        ),
        Display(compare(_of_all("max", x), "==", result)),
        Paragraph("If ", x[4], " is the largest, all nine are ", 2 * x[4], ", and it holds."),
        Paragraph(
            "If ",
            x[0],
            " is the largest, write each of the nine as one maximum of sums of two values, "
            "and drop each sum that is plainly at most another. That shows",
        ),
        Display(*series(equations, ";  ", ";  ")),
        Paragraph("So everything cancels but ", p1, ", and the right side is ", x[0], "."),
        Paragraph(
            "The other cases follow, as the right side stays the same if we exchange the first "
            "two values, or the next two, or the first two with the next two."
        ),
    ]


def _without_minima(sets: Sequence[frozenset[Term]], order: Sequence[Term]) -> list[Block]:
    def largest(values: frozenset[Term]) -> Term:
        return _of_all("max", (v for v in order if v in values))

    weights: Counter[frozenset[Term]] = Counter()
    for values in sets:  # min(A, B) = A + B - max(A, B), and a maximum goes through such sums.
        for others, weight in list(weights.items()):
            weights[values | others] -= weight
        weights[values] += 1
    terms = sorted(weights.items(), key=lambda term: len(term[0]))
    law = _WITHOUT_MINIMA.get(len(sets), _IN_GENERAL)
    return [
        Paragraph("A maximum distributes over a minimum, so the target equals"),
        Display(_of_all("min", map(largest, sets))),
        Paragraph(f"Now {law}, as putting the values in order shows. So the target is"),
        Display(combination((largest(values), c) for values, c in terms if c)),
        Paragraph("Networks can be added, side by side. So it is enough to get each maximum."),
    ]


def _leaves(t: Term) -> list[Term]:
    if t.op not in ("max", "min", "relu"):
        return [t]
    return [*(leaf for a in t.args for leaf in _leaves(a)), *[ZERO] * (t.op == "relu")]


def by_maxima(possible: Possible) -> list[Block]:
    """A construction for two layers of any width. Nothing for another family or target."""
    family, task = possible.family, possible.task
    is_free = family.has_output_bias and not family.nonnegative and family.widths == (None, None)
    if not is_free or family.activation is not call("relu", X) or task.classifies:
        return []
    sets = _as_a_minimum(task.formulas[0], task.inputs) if len(task.formulas) == 1 else []
    if not sets or len(frozenset().union(*sets)) > _MOST_VALUES:
        return []
    order = [v for v in dict.fromkeys(_leaves(task.formulas[0])) if any(v in s for s in sets)]
    basics = (
        "One layer of relus passes on a value, as v = relu(v) − relu(−v), and takes the maximum of "
        "two, as max(u, v) = v + relu(u − v). So two layers take the maximum of up to four values, "
        "pair by pair."
    )
    return [
        Paragraph("We build such a network."),
        *(_without_minima(sets, order) if sets[1:] else ()),
        Paragraph(basics),
        *(_of_five(order) if len(order) > _BY_PAIRS else ()),
    ]
