"""Too many changes of sign for sigmoids or polynomials."""

from collections.abc import Iterable, Sequence

from flint import fmpq

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import TRUE, ZERO, Term, X, call, num, var
from uaproof.kernel.networks.probes import Probe
from uaproof.kernel.networks.rules.alternation import Alternation
from uaproof.present.document import MOST_ROWS, Block, Display, Inline, Paragraph, series
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.proofs.lower_bounds.probes import looking_at, probe_marks, targets_at
from uaproof.present.text import numeral, plural

_MOST_KINDS = 4
"""Sets of values up to which a sentence can say which inputs take each."""
_SCALES = (1, 10, 100, 1000, 10_000)
"""The denominators that are tried for the probes."""


def _pattern(step: Alternation) -> str:
    what = "The class alternates"
    if step.level is not None:
        what = f"The target is above and below {numeral(step.level)} in turn"
    if len(step.shape) == 1:
        return f"{what} at {plural(step.shape[0], 'point')} of a line"
    steps = sum(step.shape) - len(step.shape)
    return f"{what} between neighbours of a grid that is {steps} steps across"


def _box(task: Task, step: Alternation) -> list[Inline]:
    """The probes in words, if they are the corners of a box whose sides run along the axes."""
    if set(step.shape) != {2} or len(step.shape) < 2:
        return []
    columns = zip(*targets_at(task, step.probes), strict=True)
    inputs: dict[tuple[fmpq, ...], list[Term]] = {}
    for name, column in zip(task.inputs, columns, strict=True):
        inputs.setdefault(tuple(sorted(set(column))), []).append(var(name))
    moving = [name for values, names in inputs.items() if values[1:] for name in names]
    if len(moving) != len(step.shape) or len(inputs) > _MOST_KINDS:
        return []
    return series(
        [*series(names), " is " if len(names) == 1 else " are each ", *series(values, " or ")]
        for values, names in inputs.items()
    )


def _with_few_digits(task: Task, step: Alternation) -> Sequence[Probe]:
    """The probes of one input rounded, if each stays in its place and on its side of the level."""
    if step.level is None or len(task.inputs) != 1 or task.outputs != 1 or not task.formulas:
        return step.probes
    targets = targets_at(task, step.probes)
    sides = [1 if is_true(f, ">", num(step.level)) else -1 for (f,) in targets.values()]

    def is_on_side(x: fmpq, side: int, level: fmpq) -> bool:
        at = task.named([x])
        if normal(task.domain, at) is not TRUE:
            return False
        return is_true(side * (normal(task.formulas[0], at) - level), ">", task.least_tolerance)

    for scale in _SCALES if len(targets) <= MOST_ROWS else ():
        places = [fmpq((x * scale + fmpq(1, 2)).floor(), scale) for (x,) in targets]
        if len(set(places)) == len(places) and all(
            is_on_side(x, side, step.level) for x, side in zip(places, sides, strict=True)
        ):
            return [(num(x),) for x in places]
    return step.probes


def explain(node: Node) -> Iterable[Block]:
    step, possible = expect(node.step, Alternation), denied(node.goal, Possible)
    family, task, terms = possible.family, possible.task, step.terms(possible.family)
    output = "the lead of one class over the other" if task.classes else "the output"
    output += "" if not step.level else f" less {numeral(step.level)}"
    if box := _box(task, step) * (task.is_pointwise and not (family.skip and step.logistic)):
        what = "the class"
        if step.level is not None:
            what = f"the side of {numeral(step.level)} on which the target lies"
        yield Paragraph(
            f"Look at the {len(step.probes):,} points at which ",
            *box,
            f". Between any two of them that differ in just one input, {what} changes. So if a "
            f"network matches, the sign of {output} changes too.",
        )
    else:
        yield from looking_at(task, _with_few_digits(task, step))
        margin = ", by more than the tolerance" * (task.within is not ZERO and not task.classifies)
        margin += " if that is small" * bool(margin and task.within == "any")
        yield Paragraph(f"{_pattern(step)}{margin}. So the sign of {output} alternates too.")
    if task.classifies:
        yield Paragraph(
            "We may take these signs to be strict: if there is a tie at one of the points, a small "
            "shift of the output bias breaks it the right way, and keeps the other signs."
        )
    yield _as_a_sum(family, step, output)
    if box and step.logistic is None:
        yield _polynomial_on_a_box(len(step.shape))
    elif box:
        yield from _exponentials_on_a_box(terms)
    elif len(step.shape) == 1:
        yield _on_a_line(step, terms)
    else:
        yield _on_a_grid(step, terms)


def _as_logistic(activation: Term) -> str:
    logistic = "1/(1 + exp(−w·x − b))"
    if activation is call("sigmoid", X):
        return f"Each unit is {logistic},"
    known = "As tanh(z) = 2/(1 + exp(−2·z)) − 1, each" if activation is call("tanh", X) else "Each"
    return f"{known} unit is a constant plus a multiple of {logistic},"


def _as_a_sum(family: Family, step: Alternation, output: str) -> Block:
    """A function g that has the signs of the output, and few terms."""
    terms = step.terms(family)
    if step.logistic is None:
        return Paragraph(
            f"Write g for {output}. The activation is a polynomial, and adding units does not "
            f"raise the degree. So g is a polynomial of degree at most {terms - 1} in the inputs."
        )
    units = family.widths[0] or 0
    affine = (
        ", except that the skip connection makes each a affine, which doubles the count"
        * family.skip
    )
    return Paragraph(
        f"{_as_logistic(family.activation)} with some weights w and bias b. Multiply {output} by "
        f"the {plural(units, 'denominator')}, and call the product g. They are positive, so g has "
        "the same signs. Multiplied out, each term of g takes either the 1 or the exponential from "
        f"each denominator. So g is a sum of at most 2^{units} = {2**units:,} terms a·exp(u·x), "
        f"with constants a and u{affine}."
    )


def _polynomial_on_a_box(size: int) -> Block:
    return Paragraph(
        "Add up the values of g where it is positive, and subtract those where it is negative. "
        f"The result is positive. But the degree is below {size}, so each monomial of g lacks one "
        "of the inputs that vary. Pair the points that differ only in that input. The monomial has "
        "the same value at both, and is added at one and subtracted at the other. So each monomial "
        "cancels, and the result is 0: a contradiction."
    )


def _exponentials_on_a_box(terms: int) -> Iterable[Block]:
    yield Paragraph(
        "We get rid of one term and one input at a time. Let g0 and g1 be g with one input fixed "
        "at its lower and at its upper value. From g0 to g1, each term is multiplied by a positive "
        "constant. Let c be that constant for the first term, and replace g by"
    )
    yield Display("c·g0 − g1")
    yield Paragraph(
        "The first term cancels, and the others keep their form. As g0 and g1 have opposite signs, "
        "the new function has the sign of g0. So its sign still alternates in the other inputs."
    )
    yield Paragraph(
        f"There are enough inputs to do that {terms} times. Then no term is left, so the function "
        "is 0. Yet it is still positive or negative at each point: a contradiction."
    )


def _on_a_line(step: Alternation, terms: int) -> Block:
    zeros = f"Along the line, g has a zero between each two neighbours: {step.shape[0] - 1} in all."
    if step.logistic is None:
        return Paragraph(f"{zeros} That is more than its degree allows: a contradiction.")
    return Paragraph(
        f"{zeros} But a sum of m such terms, if it is not 0 throughout, has fewer than m zeros. "
        "That is plain for m = 1. For more, divide by one of the exponentials and differentiate. "
        "This takes away one term, and by Rolle's theorem it loses at most one zero. So g has at "
        f"most {plural(terms - 1, 'zero')}: a contradiction."
    )


def _on_a_grid(step: Alternation, terms: int) -> Block:
    mix, gain = "g(x) − g(x + d)", "has a lower degree"
    if step.logistic is not None:
        mix, gain = "exp(u·d)·g(x) − g(x + d), with the u of one term", "has one term fewer"
    uneven = " Where steps differ in length, Rolle's theorem gives the same count."
    return Paragraph(
        f"Let d be the step from a point to its neighbour in one direction. Replace g by {mix}. "
        f"The new function {gain}. As g(x) and g(x + d) have opposite signs, it has the sign of "
        f"g(x), so it alternates on a grid that is one step smaller. After {plural(terms, 'step')} "
        "it is 0 everywhere. Yet it still has a sign: a contradiction."
        + uneven
        * (max(step.shape) > 2)
    )


def findings(node: Node) -> Findings:
    step, family = expect(node.step, Alternation), denied(node.goal, Possible).family
    most = step.terms(family) - 1
    source = (
        f"a polynomial of degree {most}" if step.logistic is None else "a network of this width"
    )
    noun = "change" if len(step.shape) == 1 else "such step"
    return Findings(f"{_pattern(step)}, but {source} allows at most {plural(most, noun)}.")


def marks(node: Node) -> Iterable[Mark]:
    task = denied(node.goal, Possible).task
    return probe_marks(task, _with_few_digits(task, expect(node.step, Alternation)))


register(Alternation, explain=explain, findings=findings, marks=marks)
