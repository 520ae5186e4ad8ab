"""Bounds that come from crude estimates of a formula's parts."""

from dataclasses import replace

from flint import fmpq

from uaproof.kernel.core.functions import ANALYTIC, RIGID
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    POS,
    TRUE,
    ZERO,
    Term,
    all_of,
    apply,
    call,
    compare,
    make,
    num,
    product,
    var,
)
from uaproof.present.document import Block, Inline, Paragraph, under
from uaproof.present.proofs.aims import Aim, rising
from uaproof.present.proofs.bounds.bounding import Bounds, by_variation
from uaproof.present.proofs.sentences import SHORT, said
from uaproof.present.rational import atoms, factored, replaced, size
from uaproof.present.tidy import tidy

_S = var("s")
_STEEPEST = {"sigmoid": fmpq(1, 4), "tanh": fmpq(1)}
_WHY_STEEPEST = {
    "sigmoid": compare(_S * (1 - _S), "==", fmpq(1, 4) - (_S - fmpq(1, 2)) ** 2),
    "tanh": compare(1 - _S**2, "<=", 1),
}


def by_steepest_slopes(aim: Aim) -> list[Block]:
    """An upper bound on a product of several slopes of one activation, as the chain rule gives."""
    bounds = Bounds.of(all_of(aim.parts()))
    if bounds is None or len(bounds.limits) != 1 or not bounds.limits[0][1] & NEG:
        return []
    value = aim.known.normal(bounds.quantity)
    units = atoms(value)
    op = units[0].op if len(units) > 1 else ""
    if op not in _STEEPEST or any(unit.op != op for unit in units):
        return []
    slopes = product((apply(ANALYTIC[op].slope, unit.args[0]), 1) for unit in units)
    scale = factored(value / slopes)
    if scale.op != "num" or scale.data <= 0:
        return []
    most, (limit, signs) = num(scale.data * _STEEPEST[op] ** len(units)), bounds.limits[0]
    if normal(make("cmp", (most, limit), signs)) is not TRUE:
        return []
    factor = _WHY_STEEPEST[op].args[0]
    return [
        Paragraph(
            f"That has {len(units)} factors of the form ",
            factor,
            ", where ",
            _S,
            f" is a value of {op}. Each is positive, and at most ",
            _STEEPEST[op],
            ", since ",
            _WHY_STEEPEST[op],
            ".",
        ),
        *said(["So"], compare(bounds.quantity, "<=", most)),
    ]


def by_amplitudes(aim: Aim) -> list[Block]:
    """Bounds on a sum with waves in it, each of which is taken at its worst."""
    goal = all_of(aim.parts())
    bounds = (
        Bounds.of(goal)
        if goal.ops & {"sin", "cos"} and goal.ops <= RIGID | {"cmp", "and"}
        else None
    )
    if bounds is None or (parts := _centre_and_swing(bounds.quantity, aim)) is None:
        return []
    centre, swing = parts
    blocks: list[Block] = [Paragraph("Sines and cosines lie between -1 and 1.")]
    for limit, signs in bounds.limits:
        envelope = tidy(normal(centre - swing if signs & POS else centre + swing))
        if not (own := by_variation(Aim(aim.facts, make("cmp", (envelope, limit), signs)))):
            return []
        side = "least" if signs & POS else "most"
        blocks.append(under([f"So the formula is at {side} ", envelope, ":"], own))
    return blocks


def _centre_and_swing(quantity: Term, aim: Aim) -> tuple[Term, Term] | None:
    """The terms without waves, and the sum of the sizes of the waves' coefficients."""
    value = aim.known.normal(quantity)
    centre, swing = value, ZERO
    for wave in (atom for atom in atoms(value) if atom.op in ("sin", "cos")):
        rest = normal(replaced(centre, wave, ZERO))
        amplitude = normal((centre - rest) / wave)
        centre, swing = rest, swing + aim.known.normal(call("abs", amplitude))
    is_smooth = all(t.ops <= RIGID - {"sin", "cos"} for t in (centre, swing))
    return (centre, swing) if is_smooth else None


def without_common_factor(aim: Aim) -> tuple[list[Block], Aim]:
    """abs(h*f) <= c*abs(h) follows from abs(f) <= c. Any other goal stays as it is."""
    goal = rising(aim.goal) if aim.goal.op == "cmp" else TRUE
    if goal is TRUE or goal.data != NEG | NIL or goal.args[0].op != "abs" or aim.shown:
        return [], aim
    inner, limit = goal.args[0].args[0], goal.args[1]
    for h in (t.args[0] for t in atoms(limit) if t.op == "abs" and t.args[0].op == "var"):
        rest, bound = normal(inner / h), factored(limit / call("abs", h))
        if h.data not in rest.free | bound.free and size(rest) <= SHORT:
            smaller = compare(call("abs", tidy(rest)), "<=", bound)
            lead: list[Inline] = [
                "Both sides have the factor ",
                call("abs", h),
                ", so it is enough to show that",
            ]
            return said(lead, smaller), replace(aim, goal=smaller)
    return [], aim
