"""A unit for each kink of the target, and the linear part that such units leave over."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from flint import fmpq

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import ONE, Term, X, call, combination, compare, num, var
from uaproof.kernel.geometry.rules.kinks import Bends, Kinks
from uaproof.kernel.networks.hypotheses import hyperplanes
from uaproof.present.document import Block, Display, Inline, Paragraph, series
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.text import hyperplane_name, numeral, plural
from uaproof.present.tidy import tidy


class _Kink(NamedTuple):
    """The term scale*relu(z), where z has these weights."""

    scale: fmpq
    z: Term
    weights: Sequence[fmpq]


def _affine(inputs: Sequence[str], weights: Sequence[fmpq], bias: fmpq) -> Term:
    return tidy(normal(combination(zip([*map(var, inputs), ONE], [*weights, bias], strict=True))))


def explain(node: Node) -> Iterable[Block]:
    possible, step = denied(node.goal, Possible), expect(node.step, Kinks)
    family, inputs = possible.family, possible.task.inputs
    bends = Bends(step.formula, inputs, family.activation)
    planes = sorted(bends.planes, key=lambda plane: ([-w for w in plane[1]], -plane[2]))
    kinks = [_Kink(c, _affine(inputs, w, b), w) for c, w, b in planes]
    rest = _affine(inputs, bends.slope, bends.shift)
    parts = [(call("relu", kink.z), kink.scale) for kink in kinks]
    others = zip(rest.args, rest.data, strict=True) if rest.op == "sum" else [(rest, 1)]
    yield Paragraph("On the domain, the target equals")
    yield Display(combination([*parts, *(pair for pair in others if pair[0] is not num(0))]))
    most = hyperplanes(family)
    yield Paragraph(
        "So it has a kink, a sudden change of slope, at ",
        *series(tidy(compare(kink.z, "==", 0)) for kink in kinks),
        ". A network has a kink only where one of its units has one, so ",
        "each of these takes a unit of its own." if kinks[1:] else "a unit is needed there.",
        f" That makes {plural(len(kinks), 'unit')}, and there are at most {most}."
        * (most < len(kinks)),
    )
    if most < len(kinks):
        return
    noun = "point" if len(inputs) == 1 else hyperplane_name(len(inputs))
    has_spare = most > len(kinks)
    if family.activation is not call("relu", X):
        yield Paragraph(_by_trial(noun, has_spare=has_spare))
        return
    z = "the target's term c·relu(z)" if len(kinks) == 1 else "a term c·relu(z) of the target"
    yield Paragraph(
        "One unit is left over. It cannot have a kink anywhere else, as nothing would cancel that. "
        f"So it is constant, or shares its {noun} with another unit. "
        if has_spare
        else "No unit is left over. ",
        f"To change the slope as {z} does, a unit on its own must give either c·relu(z) or "
        "c·relu(−z), which is c·relu(z) − c·z.",
        f" Two units that share the {noun} z = 0 can give c·relu(z) plus any multiple of z."
        * has_spare,
    )
    yield from _linear_parts(inputs, kinks, bends.slope, has_spare=has_spare)


def _linear_parts(
    inputs: Sequence[str], kinks: Sequence[_Kink], slope: Sequence[fmpq], *, has_spare: bool
) -> Iterable[Block]:
    """What the network has besides the target's kinks, against what the target has."""
    turns = [_affine(inputs, [-kink.scale * w for w in kink.weights], fmpq()) for kink in kinks]
    wanted = _affine(inputs, slope, fmpq())
    lead = "So apart from the target's relu terms and a constant, the network has "
    if len(kinks) == 1:
        own: list[Inline] = ["either nothing or ", turns[0]]
        if has_spare:
            own = ["only a multiple of ", _affine(inputs, kinks[0].weights, fmpq())]
        yield Paragraph(lead, *own, ". But the target has ", wanted, ": a contradiction.")
        return
    yield Paragraph(
        f"{lead}only a sum of terms from this list",
        ", one of which may be rescaled" * has_spare,
        ":",
    )
    yield Display(*series(dict.fromkeys(turns), ", "))
    yield Paragraph(
        "The target has ",
        wanted,
        " instead. ",
        *_mismatch(inputs, kinks, slope, has_spare=has_spare),
    )


def _by_trial(noun: str, *, has_spare: bool) -> str:
    spare = (
        " One more unit cannot have a kink of its own, for nothing would cancel that, so it can "
        f"only change the slope across the {noun} of one other unit."
    )
    return (
        "The size of a kink fixes its unit, except for which side of the kink the unit's weighted "
        f"sum is positive on. Changing that side adds an affine function.{spare * has_spare} A "
        "computer tries each choice of sides, and none gives the slope of the target."
    )


def _mismatch(
    inputs: Sequence[str], kinks: Sequence[_Kink], slope: Sequence[fmpq], *, has_spare: bool
) -> list[Inline]:
    """Why no such choice leaves the target's linear part."""
    steps = [reduce(fmpq.gcd, (k.scale * k.weights[i] for k in kinks)) for i in range(len(inputs))]
    missed = [i for i, step in enumerate(steps) if step and (slope[i] / step).q != 1]
    if missed and not has_spare:
        i = missed[0]
        return [
            "But in each such sum the coefficient of ",
            var(inputs[i]),
            f" is a multiple of {numeral(steps[i])}, so it is not {numeral(slope[i])}.",
        ]
    is_beyond_one = all(any(not kink.weights[i] for i in missed) for kink in kinks)
    if is_beyond_one and len({steps[i] for i in missed}) == 1:
        return [
            "A sum of the terms as they stand gives each of ",
            *series(var(inputs[i]) for i in missed),
            f" a coefficient that is a multiple of {numeral(steps[missed[0]])}, and in the target "
            "none of them has such a coefficient. The one rescaled term does not hold all of these "
            "inputs, so one of them keeps a wrong coefficient: a contradiction.",
        ]
    return ["Trying each choice of terms shows that none gives that."]


def findings(node: Node) -> Findings:
    kinks = len(expect(node.step, Kinks).kinks)
    spare = hyperplanes(denied(node.goal, Possible).family) - kinks
    each = f"The target has {plural(kinks, 'kink')}, and a kink takes a unit of its own."
    if spare < 0:
        return Findings(each)
    wrong = "Facing either way, such units leave a wrong linear part"
    if not spare:
        return Findings(f"{each} {wrong}.")
    return Findings(f"{each} {wrong}; one more unit must share a kink, and cannot mend it there.")


def marks(node: Node) -> Iterable[Mark]:
    return [Mark(tuple(map(num, kink.point))) for kink in expect(node.step, Kinks).kinks]


register(Kinks, explain=explain, findings=findings, marks=marks)
