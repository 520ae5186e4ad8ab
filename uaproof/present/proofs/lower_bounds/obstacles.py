"""What no width can follow: jumps, growth, waves, kinks, and the lack of biases."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

from flint import fmpq

from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.analysis.regularity import between, elementary, growth
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.derivatives import derivative, is_smooth
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    X,
    apply,
    call,
    combination,
    compare,
    make,
    num,
    substitute,
    var,
)
from uaproof.kernel.networks.activations import breaks
from uaproof.kernel.networks.hypotheses import target_at
from uaproof.kernel.networks.rules.obstacles import (
    Discontinuity,
    GrowthRate,
    Homogeneity,
    Nonsmoothness,
    Periodicity,
)
from uaproof.present.document import Block, Display, Inline, Paragraph
from uaproof.present.formulas import show
from uaproof.present.points import coordinates, value_text
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.sentences import SHORT
from uaproof.present.proofs.tolerance import beside_tolerance
from uaproof.present.rational import size
from uaproof.present.text import numeral
from uaproof.present.tidy import tidy

_T = var("t")
_QUARTERS = 8
"""Of a period, which are tried as the places of the target's highest and lowest values."""
_NEARLY = fmpq(99, 100)
"""Of gaps this near the widest, the first is taken, since enclosures of equal gaps differ."""


def _place(task: Task, path: Sequence[Term]) -> str:
    """A point, or a path in t."""
    values = [tidy(normal(substitute(c, {"x": _T}))) for c in path]
    if len(values) == 1:
        return f"{task.inputs[0]} = {show(values[0])}"
    return coordinates(values)


def _value(task: Task, point: Sequence[Term], output: int) -> str:
    f = normal(target_at(task, point, output)[1])
    return value_text(f) or show(f)


def _growth(node: Node, step: GrowthRate) -> str:
    order = step.order(node.goal)
    return (
        ("is bounded", "grows at most linearly")[order]
        if order < 2
        else f"grows like |x|^{order} at most"
    )


def _at_the_origin(activation: Term, task: Task, output: int) -> Block:
    origin = [ZERO] * len(task.inputs)
    end = "So no network equals it."
    if task.within is not ZERO:
        error = normal(call("abs", target_at(task, origin, output)[1]))
        end = f"So the error is {beside_tolerance(error, task)}."
    return Paragraph(
        "There are no biases, and ",
        apply(activation, ZERO),
        " = 0. So at the origin every unit sees 0 and gives 0, layer after layer, and the output "
        f"is 0. But the target is {_value(task, origin, output)} there. {end}",
    )


def _in_t(t: Term) -> Term:
    return substitute(t, {"x": _T})


def _across_a_jump(task: Task, step: Discontinuity) -> Iterator[Block]:
    near = between(0, _T, step.reach)
    high, low = (
        tidy(State.of([near]).normal(_in_t(target_at(task, path, step.output)[1])))
        for path in (step.left, step.right)
    )
    values: list[Inline] = [
        "For ",
        near,
        ", the target is ",
        high,
        f" at {_place(task, step.left)}",
    ]
    values += [" and ", low, f" at {_place(task, step.right)}. Both points are in the domain, and"]
    if size(high) + size(low) > SHORT:
        values = ["For ", near, f", the points {_place(task, step.left)} and "]
        values += [f"{_place(task, step.right)} are in the domain. There"]
    yield Paragraph(*values, f" the target's values differ by at least {numeral(step.gap)}.")
    yield Paragraph(
        "The activation is continuous, and a network is built from it by weighted sums and "
        "composition, so it is continuous too. As t falls to 0 the two points come together, and "
        "so the difference between the network's values tends to 0."
    )
    yield Paragraph(
        "The two errors must make up the rest. So the larger one exceeds, or comes as near as we "
        f"like to, half of the target's jump. That is {beside_tolerance(num(step.gap / 2), task)}."
    )


def _power_bound(name: Term, at: Term, order: int) -> Term:
    """That the size of something is at most C times a power of the size of its argument."""
    scale = ONE + call("abs", at)
    bound = var("C") * (scale**order if order > 1 else scale) if order else var("C")
    return compare(call("abs", name), "<=", bound)


def _by_growth(node: Node, step: GrowthRate) -> Iterator[Block]:
    possible = denied(node.goal, Possible)
    task, s = possible.task, possible.family.activation
    f = tidy(normal(_in_t(target_at(task, step.path, step.output)[1])))
    path = f"For large t the point {_place(task, step.path)} is in the domain"
    if step.stays:
        yield Paragraph(
            "The activation is bounded on each bounded set, and so is an affine map. Hence, layer "
            "by layer, a network is bounded on each bounded set of inputs."
        )
        yield Paragraph(
            f"{path}, and these points form a bounded set. But the target there is ",
            f,
            ", which is unbounded as t grows. So the error is unbounded too.",
        )
        return
    own, order = growth(normal(elementary(s)), step.bound)[0], step.order(node.goal)
    z, x = var("z"), var(task.inputs[0] if len(task.inputs) == 1 else "x")
    kept = (
        "such a bound" if own <= 1 else f"such a bound, and a layer multiplies its power by {own}"
    )
    yield Paragraph(
        "For some constant C, the activation obeys ",
        _power_bound(apply(s, z), z, own),
        f". Sums and compositions keep {kept}. So each network N obeys, with a constant C of its "
        "own,",
    )
    yield Display(_power_bound(make("named", (x,), "N"), x, order))
    outgrows = "outgrows that bound" if order else "is unbounded"
    yield Paragraph(
        f"{path}. The target there is ",
        f,
        f", which {outgrows} as t grows. So the error exceeds every tolerance.",
    )


def _swing(task: Task, step: Periodicity) -> list[list[Term]]:
    """Two points of the ray with targets far apart: at quarters of the period, if those will do."""

    def point(t: Term) -> list[Term]:
        return [normal(v * t) for v in step.direction]

    # An analytic formula that repeats far out does so all along the line.
    is_analytic = task.domain is TRUE and is_smooth(task.formulas[step.output])
    quarters = [normal(step.period * fmpq(k, 4)) for k in range(_QUARTERS)]
    values = {
        t: normal(target_at(task, point(t), step.output)[1])
        for t in quarters
        if is_analytic or is_true(t, ">=", num(step.start))
    }
    gaps = {
        (high, low): enclose(normal(values[high] - values[low])).low or fmpq()
        for high, low in permutations(values, 2)
    }
    widest = max(gaps.values(), default=fmpq())
    for pair, gap in gaps.items():
        if gap > widest * _NEARLY and is_true(num(gap), ">", 2 * task.least_tolerance):
            return [point(t) for t in pair]
    return [point(num(step.high)), point(num(step.low))]


def _by_asymptotes(family: Family, task: Task, step: Periodicity) -> Iterator[Block]:
    ray = f"along the ray {_place(task, [v * X for v in step.direction])}"
    if breaks(family.activation):
        yield Paragraph(
            f"The activation has finitely many affine pieces, and so has a network {ray}. So "
            "for all large t the network is a·t + c, with some constants a and c."
        )
    else:
        yield Paragraph(
            "The activation approaches a line at each end. So if a unit's input approaches a "
            f"line, its value does too. Hence, layer by layer, {ray} a network approaches some "
            "line a·t + c as t grows."
        )
    ends = _swing(task, step)
    high, low = (normal(target_at(task, end, step.output)[1]) for end in ends)
    places = [f"{_value(task, end, step.output)} at {_exact_place(task, end)}" for end in ends]
    yield Paragraph(
        f"The target is {places[0]} and {places[1]}. It has the period ",
        tidy(normal(step.period)),
        ", so it takes both values again as far out as we like. If a is not 0, the errors there "
        "are unbounded. If a is 0, the one constant c is off from one of the two values by at "
        "least half their difference. That is ",
        beside_tolerance(normal((high - low) / 2), task),
        ".",
    )


def _exact_place(task: Task, point: Sequence[Term]) -> str:
    shown = [show(tidy(c)) for c in point]
    return f"{task.inputs[0]} = {shown[0]}" if len(shown) == 1 else f"({', '.join(shown)})"


def _by_scaling(family: Family, task: Task, step: Homogeneity) -> Iterator[Block]:
    s, (first, second, *_), last = family.activation, step.factors, step.factors[-1]
    here, there = ([num(c * v) for v in step.point] for c in (1, first))
    yield Paragraph(
        "There are no biases, and ",
        compare(apply(s, normal(first * X)), "==", combination([(s, second)]) if second else 0),
        f". So, layer by layer, multiplying the input by {numeral(first)} multiplies the output "
        f"by {numeral(last)}. Hence every network N obeys",
    )
    values = [make("named", tuple(point), "N") for point in (there, here)]
    yield Display(
        compare(combination(zip(values, (1, -last), strict=True)) if last else values[0], "==", 0)
    )
    f, g = (target_at(task, point, step.output)[1] for point in (there, here))
    gap, spread = normal(f - last * g), 1 + abs(last)
    wanted = [f"{_value(task, p, step.output)} at {_place(task, p)}" for p in (there, here)]
    end = "So no network equals the target."
    if task.within is not ZERO:
        end = (
            f"Errors of size at most E change it by at most {numeral(spread)} times E. So some "
            f"error is at least {beside_tolerance(normal(call('abs', gap) / spread), task)}."
        )
    yield Paragraph(
        f"But the target is {' and '.join(wanted[: 1 + bool(last)])}, so for it the left side is ",
        value_text(gap) or gap,
        f". {end}",
    )


def _one_sided(task: Task, step: Nonsmoothness) -> list[Inline]:
    """The target's derivatives from the left and from the right, if they are plain and differ."""
    name, point = task.inputs[0], {task.inputs[0]: num(step.at)}
    sides = ((step.at - step.reach, step.at), (step.at, step.at + step.reach))
    forms = [
        State.of([between(a, var(name), b)]).normal(task.formulas[step.output]) for a, b in sides
    ]
    if not all(is_smooth(form) and size(form) <= SHORT for form in forms):
        return []
    slopes = forms
    for _ in range(step.order):
        slopes = [derivative(slope, name) for slope in slopes]
    left, right = (normal(slope, point) for slope in slopes)
    if not is_true(left, "!=", right):
        return []
    what = "slopes" if step.order == 1 else f"derivatives of order {step.order}"
    return [
        " Just to the left the target is ",
        tidy(forms[0]),
        ", and just to the right it is ",
        tidy(forms[1]),
        f". At that point their {what} are ",
        tidy(left),
        " and ",
        tidy(right),
        ", which differ.",
    ]


def _by_smoothness(task: Task, step: Nonsmoothness) -> Iterator[Block]:
    yield Paragraph(
        "The activation has derivatives of every order. A network is built from it by weighted "
        "sums and composition, so by the chain rule it has them too, at every point."
    )
    lack = "derivative" if step.order == 1 else f"derivative of order {step.order}"
    yield Paragraph(
        f"Now look at {_place(task, [num(step.at)])}, which is inside the domain.",
        *_one_sided(task, step),
        f" The target has no {lack} there, so no network equals it.",
    )


def explain(node: Node) -> Iterable[Block]:
    possible = denied(node.goal, Possible)
    family, task = possible.family, possible.task
    match step := node.step:
        case Discontinuity():
            return _across_a_jump(task, step)
        case GrowthRate():
            return _by_growth(node, step)
        case Periodicity():
            return _by_asymptotes(family, task, step)
        case Homogeneity(factors=factors) if not any(factors):
            return [_at_the_origin(family.activation, task, step.output)]
        case Homogeneity():
            return _by_scaling(family, task, step)
    return _by_smoothness(task, expect(step, Nonsmoothness))


def findings(node: Node) -> Findings:
    task = denied(node.goal, Possible).task
    match step := node.step:
        case Discontinuity():
            place = _place(task, [substitute(c, {"x": num(0)}) for c in step.left])
            return Findings(
                f"The target jumps by at least {numeral(step.gap)} at {place}, and every network "
                "is continuous."
            )
        case GrowthRate(stays=True):
            return Findings(
                "The target is unbounded on a bounded set, where every network is bounded."
            )
        case GrowthRate():
            return Findings(f"Every network {_growth(node, step)}, and the target outgrows that.")
        case Periodicity():
            return Findings(
                "Far out every network approaches a line, and the target keeps swinging."
            )
        case Homogeneity(factors=(first, *_, last)) if not first and not last:
            return Findings("With no biases, every network is 0 at the origin. The target is not.")
        case Homogeneity(factors=factors):
            return Findings(
                f"With no biases, multiplying the input by {numeral(factors[0])} multiplies the "
                f"output by {numeral(factors[-1])}. The target does not scale so."
            )
    place = _place(task, [num(expect(step, Nonsmoothness).at)])
    return Findings(f"Every network is smooth, and the target is not smooth at {place}.")


register(
    Discontinuity,
    GrowthRate,
    Periodicity,
    Homogeneity,
    Nonsmoothness,
    explain=explain,
    findings=findings,
)
