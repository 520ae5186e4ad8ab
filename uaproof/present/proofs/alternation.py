"""Too many changes of sign for sigmoids or polynomials."""

from collections.abc import Iterable

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.networks.rules.alternation import Alternation
from uaproof.present.document import Block, Display, Paragraph
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.proofs.unroll import looking_at, probe_marks
from uaproof.present.text import numeral, plural


def _pattern(step: Alternation) -> str:
    what = "The class alternates"
    if step.level is not None:
        what = f"The target is above and below {numeral(step.level)} in turn"
    if len(step.shape) == 1:
        return f"{what} at {plural(step.shape[0], 'point')} of a line"
    steps = sum(step.shape) - len(step.shape)
    return f"{what} between neighbours of a grid that is {steps} steps across"


def explain(node: Node) -> Iterable[Block]:
    step, possible = expect(node.step, Alternation), denied(node.goal, Possible)
    family, terms = possible.family, step.terms(possible.family)
    yield from looking_at(possible.task, step.probes)
    output = "the lead of one class over the other" if possible.task.classes else "the output"
    less = "" if step.level is None else f", less {numeral(step.level)}"
    grid = " A step is the move from a point to its neighbour in one direction." * (
        len(step.shape) > 1
    )
    yield Paragraph(f"{_pattern(step)}.{grid} So the sign of {output}{less} alternates too.")
    if step.logistic is None:
        yield Paragraph(
            "Each unit is a polynomial in the inputs, and adding units does not raise the degree. "
            f"So this is a polynomial g of degree at most {terms - 1}. For a step d, the "
            "difference g(x + d) − g(x) has a lower degree. Of g(x + d) and g(x), one is on each "
            "side of 0, and at most one is 0. So their difference is not 0, and its sign "
            "alternates along the steps that are left."
        )
    else:
        affine = ", where each a is affine, and so counts twice" * family.skip
        yield Paragraph(
            "Up to a shift and a scale, a unit is 1/(1 + exp(−z)) with z affine. Multiply by all "
            "these denominators, which are positive. That keeps the signs, and "
            f"leaves a sum g of {terms // (1 + family.skip)} terms a·exp(u·x){affine}. (Each "
            "denominator has two terms, so each unit doubles their number.) For a step d, "
            "and the u of one term, take"
        )
        yield Display("exp(u·d)·g(x) − g(x + d)")
        yield Paragraph(
            "That term cancels, so this has one term fewer. As g(x) and g(x + d) have "
            "opposite signs, it is not 0, and it alternates along the steps that are left."
        )
    uneven = " Where steps differ in length, Rolle's theorem gives the same count."
    why = "Each takes away one term"
    if step.logistic is None:
        why = "Each lowers the degree, and a constant becomes 0"
    yield Paragraph(
        f"Do that for {plural(terms, 'step')} in turn. {why}, so the result is 0 everywhere. Yet "
        "it has a value that is not 0: a contradiction." + uneven * (max(step.shape) > 2)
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
    return probe_marks(denied(node.goal, Possible).task, expect(node.step, Alternation).probes)


register(Alternation, explain=explain, findings=findings, marks=marks)
