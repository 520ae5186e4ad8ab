"""Limits, derivatives and integrals: what each one is, and why."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR
from functools import partial
from itertools import accumulate

from uaproof.errors import Rejected
from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.analysis.laws import simplified
from uaproof.kernel.analysis.regularity import between
from uaproof.kernel.analysis.rules.calculus import (
    Diverge,
    Expand,
    Integrate,
    Rewrite,
    Squeeze,
    binders,
    context,
)
from uaproof.kernel.analysis.sides import CONTINUOUS, Germ, beside
from uaproof.kernel.core.derivatives import derivative, is_smooth
from uaproof.kernel.core.functions import ANALYTIC, RIGID
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.rules.split import Split, Unfold
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import (
    BINDERS,
    NIL,
    ONE,
    PI,
    TRUE,
    ZERO,
    Term,
    all_of,
    compare,
    make,
    rewrite,
    substitute,
    total,
    var,
)
from uaproof.present.document import Block, Case, Display, Inline, Paragraph, series
from uaproof.present.naming import named
from uaproof.present.proofs import Findings, Node, inner_steps, register
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.cases import cases_of
from uaproof.present.proofs.calculus.derivatives import by_quotient, rules_for, slopes
from uaproof.present.proofs.calculus.divergence import divergence, is_squashed
from uaproof.present.proofs.calculus.limits import limit_of_parts, limit_on
from uaproof.present.proofs.sentences import SHORT, said
from uaproof.present.rational import factored, has_fractions, outermost, plainest, size
from uaproof.present.text import rounded
from uaproof.present.tidy import tidy
from uaproof.tactics.reals.calculus import SineSign

MOST_PIECES = 6
_CALCULATIONS = (Expand, Integrate, Rewrite, Diverge, Unfold)
_NOUNS = {"limit": "limit", "diff": "derivative", "integral": "integral"}


def explain(node: Node) -> Iterable[Block]:
    yield from working(node)
    facts = [_arch(step)] if isinstance(step := node.step, SineSign) else []
    yield from node.then(_rest(node), *facts)


def _arch(step: SineSign) -> Term:
    return compare(step.wave, "<" if step.turns % 2 else ">", 0)


def working(node: Node) -> Iterator[Block]:
    """What one step finds, without the rest of the proof."""
    match step := node.step:
        case Expand():
            yield from _expansion(node, step)
        case Integrate():
            yield from _integration(node.state, step)
        case Rewrite():
            yield from _rewriting(node, step)
        case Squeeze():
            binder = binders(node.state)[step.index]
            yield Paragraph("Close enough to where the limit is taken,")
            yield Display(between(tidy(step.low), binder.args[0], tidy(step.high), "<="))
            yield Paragraph("Both bounds tend to ", _plainest(step.value), ", and so")
            yield Display(compare(binder, "==", _plainest(step.value)))
        case Diverge():
            reason = ", the integrand is undefined, or has a pole too strong to integrate. So "
            yield Paragraph(
                *_place(var(binders(node.state)[step.index].data[0]), step.at, step.side),
                reason,
                binders(node.state)[step.index],
                " does not exist.",
            )
        case _:
            arch = expect(step, SineSign)
            start = arch.turns * PI - (PI / 2 if arch.wave.op == "cos" else 0)
            low, high = (tidy(node.state.normal(end)) for end in (start, start + PI))
            yield Paragraph(
                "While its angle is between ", low, " and ", high, ", ", _arch(arch), "."
            )


def _rewriting(node: Node, step: Rewrite) -> Iterator[Block]:
    outer = binders(node.state)[step.index]
    proof, inside = node.children[1], outer.args[0]
    equation = compare(inside, "==", _without_cases(step.body))
    far = "-∞" if outer.data[1:] == ("-inf",) else "∞"
    finite = Paragraph("First put a finite ", var(outer.data[0]), f" in place of {far}.")
    if (outer.op, inside.op) != ("limit", "integral"):
        yield from calculation(proof) or _in_cases(proof, outer, equation)
    elif step.body is ZERO and not primitives(proof.step):
        vanishing = f"On the part that reaches to {far} the integrand is 0, so"
        yield from said([vanishing], compare(outer, "==", 0))
    else:
        yield finite
        inner = calculation(_far_out(proof, outer))
        lead: list[Inline] = ["Integrating piece by piece gives"]
        if (found := primitives(proof.step)) and _without_guard(inside).args[0].ops <= RIGID:
            lead = ["The integrand has the antiderivative ", _plainest(found[0]), ", so"]
        yield from inner or said(lead, equation)


def _far_out(proof: Node, limit: Term) -> Node:
    """Of the cases for the end of an integral, the one in which it may go to infinity."""

    def is_unbounded(case: Node) -> bool:
        names = all_of(case.state.conditions()).free
        boxes = [case.state.box(name) for name in names if name.split("@")[0] == limit.data[0]]
        ends = [box.low if limit.data[1:] == ("-inf",) else box.high for box in boxes]
        return ends == [None]

    while isinstance(proof.step, Split):
        if len(cases := list(filter(is_unbounded, proof.children))) != 1:
            break
        proof = cases[0]
    return proof


def _in_cases(proof: Node, outer: Term, equation: Term) -> list[Block]:
    """An inner derivative, limit or integral, whose value depends on the outer variable."""
    x, copies = var(outer.data[0]), [n for n in all_of(proof.state.conditions()).free if "@" in n]
    if len(copies) != 1 or outer.args[1] is not x:
        return said(["Work from the inside. We have"], equation)
    goal = substitute(equation, {x.data: var(copies[0])})
    blocks = proof.aimed(Aim((), goal)).explain()
    back = partial(substitute, values={copies[0]: x})
    return [Case(["First we show that ", equation, "."], (b.mapped(back) for b in blocks))]


def primitives(step: Step) -> list[Term]:
    """The exact antiderivatives that a proof uses."""
    pieces = step.pieces if isinstance(step, Integrate) else ()
    own = [piece.primitive for piece in pieces if not piece.slack and piece.primitive.free]
    return [*own, *(found for inner in inner_steps(step) for found in primitives(inner))]


def calculation(node: Node, *, with_volumes: bool = True) -> list[Block]:
    """The limits, derivatives and integrals that a refutation works out first."""
    steps: list[Block] = []
    while not node.is_plain and isinstance(step := node.step, _CALCULATIONS):
        is_a_volume = isinstance(step, Integrate) and _is_a_volume(binders(node.state)[step.index])
        if not isinstance(step, Unfold) and (with_volumes or not is_a_volume):
            steps += working(node)
        node = _rest(node)
    return steps


def _is_a_volume(integral: Term) -> bool:
    return _without_guard(integral).args[0] is ONE


def _without_cases(body: Term) -> Term:
    """One formula for if(a > b, f, if(a < b, f, 0)), where f is 0 if a and b agree."""
    if (
        body.op == "if"
        and body.args[2].op == "if"
        and body.args[2].args[1:] == (body.args[1], ZERO)
    ):
        tests = (make("not", (t.args[0],)) for t in (body, body.args[2]))
        if State.of(tests).normal(body.args[1]) is ZERO:
            return _plainest(body.args[1])
    return tidy(body)


def last_state(node: Node) -> State:
    """The conditions once `calculation` is through."""
    while not node.is_plain and isinstance(node.step, _CALCULATIONS):
        node = _rest(node)
    return node.state


def _rest(node: Node) -> Node:
    return Node(*next(iter(node.step.reduce(node.goal))))


def _as_claimed(node: Node, binder: Term) -> Term:
    """The part of the goal that a limit, derivative or integral stands for."""
    parts = outermost(node.aim.goal, BINDERS) if node.aim else []
    return next((part for part in parts if node.state.normal(part) is binder), binder)


def _plainest(value: Term) -> Term:
    return min(plainest(simplified(value)), plainest(value), key=size)


def _place(variable: Term, at: Term | None, side: int) -> list[Inline]:
    if at is None:
        return ["For large ", variable] if side > 0 else ["For ", variable, " far below 0"]
    return [f"Just to the {'right' if side > 0 else 'left'} of ", compare(variable, "==", tidy(at))]


def _near(binder: Term) -> list[Inline]:
    variable, at = var(binder.data[0]), tidy(binder.args[1])
    if at.op == "var" and at.data.partition("@")[0] == variable.data:  # or the kernel's copy of it
        return ["Around such a value of ", variable]
    return ["Around ", compare(variable, "==", at)]


def _subject(claimed: Term) -> Inline:
    """The body of a limit or derivative, if it is short enough to be repeated."""
    body = claimed.args[0]
    return body if size(named(body)) <= SHORT // 2 else "the formula"


def _expansion(node: Node, step: Expand) -> Iterator[Block]:
    binder = binders(node.state)[step.index]
    claimed = _as_claimed(node, binder)
    if binder.op == "limit" and binder.args[0].op == "num":
        return
    if binder.op == "continuous" and step.value is TRUE and binder.args[0].ops <= CONTINUOUS:
        yield Paragraph(
            "Each function in the formula is continuous wherever it is defined. Sums, products and "
            "compositions keep that, so the formula is continuous at ",
            binder.args[1],
            ".",
        )
        return
    if binder.op == "diff" and step.value is not None and (blocks := by_quotient(binder)):
        yield from blocks
        return
    if claimed is binder and (binder.op, binder.args[0].op) == ("limit", "if"):
        claimed = make("limit", (_without_cases(binder.args[0]), *binder.args[1:]), binder.data)
    body, germs = beside(node.state, binder, step.length)
    is_infinite = is_squashed(claimed) and body.op == "tanh" and body.ops <= RIGID
    if is_infinite and step.value is not None and (blocks := divergence(germs, body, claimed)):
        yield from blocks
        return
    is_said = body.ops <= RIGID or (claimed.op, claimed.args[0].op) == ("limit", "integral")
    sides = [] if step.value is not None and is_said else _sides(germs, body, binder, claimed)
    if binder.op == "continuous":
        yield Paragraph(*sides, *_continuity(germs, body, step.value is TRUE))
    elif step.value is None:
        sides = [] if _jumps_without_cases(germs, body, binder) else sides
        yield Paragraph(*sides, *_absence(germs, body, binder))
    else:
        lead: list[Inline] = ["So"]
        if binder.op == "diff" and body.ops <= RIGID:
            lead = [f"Differentiating {rules_for(binder)}", *slopes(body), ","]
        elif binder.op == "diff" and len({_form(germ, body) for germ in germs}) > 1:
            lead = ["These agree on the two sides, so"]
        elif binder.op == "limit" and (form := _one_form(germs, body)):
            lead = limit_of_parts(germs, form, binder)
        yield from said([*sides, *lead], compare(claimed, "==", _plainest(step.value)))


def _form(germ: Germ, body: Term) -> Term | None:
    with suppress(Rejected):
        return germ.form(body)
    return None


def _sides(germs: Sequence[Germ], body: Term, binder: Term, claimed: Term) -> list[Inline]:
    """What the body is on each side, as sentences."""
    is_a_joint = len({_form(germ, body) for germ in germs}) > 1
    words = [_behaviour(germ, body, binder, is_a_joint=is_a_joint) for germ in germs]
    if words[1:] == words[:1]:
        return [*_near(binder), ", ", _subject(claimed), *words[0], " "]
    found: list[Inline] = []
    for germ, own in zip(germs, words, strict=True):
        place = _place(var(binder.data[0]), germ.at, germ.side)
        found += [*place, ", ", "it" if found else _subject(claimed), *own, " "]
    return found


def _value(germs: Sequence[Germ], body: Term) -> Term | None:
    """That at the point itself."""
    germ = germs[0]
    return _form(germ, substitute(body, {germ.name: germ.at})) if germ.at else None


def _continuity(germs: Sequence[Germ], body: Term, is_so: bool) -> list[Inline]:
    value = _value(germs, body)
    if is_so and len({_form(germ, body) for germ in germs}) == 1:
        return ["So it is continuous there."]
    start = ["Its value at the point is ", _plainest(value)] if value else ["It has no value there"]
    return [*start, f", so it is {'' if is_so else 'not '}continuous there."]


def _absence(germs: Sequence[Germ], body: Term, binder: Term) -> list[Inline]:
    """Why a limit or derivative does not exist, after what each side does."""
    limits, value = [limit_on(germ, body) for germ in germs], _value(germs, body)
    if binder.op == "diff" and all(limits):
        gaps = [normal(limit - value) for limit in limits if limit and value]
        if value is None or any(not germs[0].state.signs(gap) & NIL for gap in gaps):
            return ["It is not even continuous there, so it has no derivative."]
        forms = {_form(germ, body) for germ in germs}
        if len(forms) > 1 and all(form and is_smooth(form) for form in forms):
            return ["The two sides do not agree, so the derivative does not exist."]
    if _jumps_without_cases(germs, body, binder):
        left, right = (_plainest(limit) for limit in filter(None, limits))
        start: list[Inline] = ["From the left, ", binder.args[0], " tends to ", left]
        return [*start, ", and from the right to ", right, ". So the limit does not exist there."]
    return [f"So the {_NOUNS[binder.op]} does not exist there."]


def _jumps_without_cases(germs: Sequence[Germ], body: Term, binder: Term) -> bool:
    """Whether a formula without cases has different limits on the two sides."""
    limits = [limit_on(germ, body) for germ in germs]
    is_two_sided = binder.op == "limit" and [germ.side for germ in germs] == [-1, 1]
    return is_two_sided and body.ops <= RIGID and all(limits) and limits[0] is not limits[1]


def _one_form(germs: Sequence[Germ], body: Term) -> Term | None:
    """The formula without cases that the body is near the place, if that needs an argument."""
    if body.ops <= RIGID:
        return body
    with suppress(Rejected):
        form, *others = {germ.form(body) for germ in germs}
        if form and not others and form.ops <= RIGID and not form.ops.isdisjoint(ANALYTIC):
            return form
    return None


def _behaviour(germ: Germ, body: Term, binder: Term, *, is_a_joint: bool) -> list[Inline]:
    """What the body is on one side, and what it or its slope tends to there."""
    with suppress(Rejected):
        if (form := germ.form(body)) is None:
            return [" is undefined."]
        shown = substitute(form, {germ.name: var(binder.data[0])})
        shown = _plainest(shown) if "sqrt" in shown.ops else tidy(shown)
        shown = (
            factored(shown) if has_fractions(shown) and shown.ops.isdisjoint(ANALYTIC) else shown
        )
        if (limit := germ.limit(form)) is None:
            is_as_written = shown is tidy(binder.args[0])
            which: list[Inline] = [] if is_as_written else [" equals ", shown, ", which"]
            return [*which, " has no finite limit."]
        words: list[Inline] = [" equals ", shown]
        if binder.op == "diff" and binder.data[1] == 1:
            slope = germ.limit((form - limit) / (var(germ.name) - binder.args[1]))
            if slope is None:
                words += [", with no slope"]
            elif is_a_joint:
                words += [", with the value ", _plainest(limit), " and the slope ", plainest(slope)]
                words += [" there"]
            else:
                words += [", with slope ", plainest(slope)]
        elif binder.op == "diff" and form.ops <= RIGID:
            orders = accumulate(
                range(binder.data[1]), lambda t, _: normal(derivative(t, germ.name)), initial=form
            )
            ends = [limit_on(germ, t) for t in orders]
            words += [
                f", whose value and first {binder.data[1]} derivatives there are ",
                *series(tidy(end) if end else "no limit" for end in ends),
            ]
        elif (
            (is_a_joint or not _one_form([germ], body))
            and shown is not tidy(limit)
            and form is not limit
        ):
            words += [", which tends to ", _plainest(limit)]
        return [*words, "."]
    is_wavy = not body.ops.isdisjoint({"sin", "cos", "floor"})
    return [" oscillates." if is_wavy else " is taken case by case."]


def _integration(state: State, step: Integrate) -> Iterator[Block]:
    binder = binders(state)[step.index]
    spans, binder = step.spans(state, binder), _without_guard(binder)
    if binder.args[0].op == "num" and step.value is not None:
        yield from said(["The integrand is constant, so"], compare(binder, "==", tidy(step.value)))
        return
    if step.value is not None and any(piece.slack for piece in step.pieces):
        error = state.normal(total((b - a) * piece.slack for (a, b), piece in spans))
        where = f"each of {len(spans):,} intervals" if len(spans) > 1 else "the interval"
        yield Paragraph(
            f"Integrate numerically, with a guaranteed error. On {where}, interval arithmetic "
            "bounds the distance of the integrand from a polynomial, whose integral is exact. So ",
            *_enclosure(binder, step.value, error),
        )
        return
    if len(spans) > MOST_PIECES:
        yield Paragraph(f"The integrand has an antiderivative on each of {len(spans):,} intervals.")
    for (a, b), piece in spans if len(spans) <= MOST_PIECES else ():
        ends = "From ", tidy(a), " to ", tidy(b)
        if (primitive := piece.primitive).op == "num":
            yield Paragraph(*ends, " the integrand is 0.")
            continue
        integrand = _on_a_piece(state, binder, a, b)
        which: list[Inline] = [" is ", integrand, ", which"] if integrand else []
        lead: list[Inline] = [*ends, " the integrand", *which, " has the antiderivative"]
        yield from said(lead, _plainest(primitive))
    if step.value is None:
        yield Paragraph(
            "An antiderivative has no finite limit at an end, so ", binder, " diverges."
        )
    else:
        is_zero = all(piece.primitive.op == "num" for _, piece in spans)
        so = "So" if is_zero else "Putting in the ends,"
        shown = rewrite(binder, "diff", _without_order_zero)
        equation = compare(shown, "==", _plainest(step.value))
        yield from said([so if spans else "The ends are the same, so"], equation)


def _on_a_piece(state: State, integral: Term, low: Term, high: Term) -> Term | None:
    """The integrand between two cuts, if it has cases or waves that have to be worked out."""
    body, name = integral.args[0], integral.data[0]
    if body.ops <= RIGID:
        is_product = bool(body.ops & {"sin", "cos"}) and simplified(body) is not normal(body)
        is_product |= body.op == "mul" and body.ops.isdisjoint(ANALYTIC) and "sum" in body.ops
        return tidy(simplified(body)) if is_product else None
    if name in all_of(state.conditions()).free:
        return None
    inside = context(state, integral).assume(between(low, var(name), high))
    leaves = cases_of(Aim(tuple(inside.conditions()), TRUE), body)
    forms = {leaf.aim.known.normal(body) for leaf in leaves}
    return plainest(forms.pop()) if len(forms) == 1 and all(f.ops <= RIGID for f in forms) else None


def _without_order_zero(derived: Term) -> Term:
    """A function that was put in for an arbitrary one is its derivative of order 0."""
    is_such = len(derived.args) == 2 and derived.data[1] == 0
    return substitute(derived.args[0], {derived.data[0]: derived.args[1]}) if is_such else derived


def _without_guard(integral: Term) -> Term:
    """An integral of if(test, f, 0) as one of f, if the test holds between the ends."""
    body, low, high = integral.args
    if body.op != "if" or body.args[2] is not ZERO:
        return integral
    inside = State.of([between(low, var(integral.data[0]), high)])
    is_idle = not inside.absurd and inside.normal(body.args[0]) is TRUE
    return make("integral", (body.args[1], low, high), integral.data) if is_idle else integral


def _enclosure(binder: Term, value: Term, error: Term) -> list[Inline]:
    if value.free or error.free:
        return [binder, " is within ", tidy(error), " of a polynomial."]
    low, high = enclose(normal(value - error))[0], enclose(normal(value + error))[1]
    if low is None or high is None:
        return [binder, " is within ", tidy(error), " of ", tidy(value), "."]
    digits = next((k for k in range(4, 30) if rounded(low, k - 2) != rounded(high, k - 2)), 30)
    ends = rounded(low, digits, ROUND_FLOOR), rounded(high, digits, ROUND_CEILING)
    return [binder, " lies between {} and {}.".format(*ends)]


def findings(node: Node) -> Findings:
    step = node.step
    if isinstance(step, Rewrite | SineSign):
        return Findings(
            "Evaluating its limits, derivatives and integrals from the inside shows it."
        )
    if isinstance(step, Integrate) and any(piece.slack for piece in step.pieces):
        return Findings("The integral is enclosed between those of polynomials.")
    if isinstance(step, Integrate):
        return Findings("An antiderivative, checked by differentiating it, settles the integral.")
    if isinstance(step, Squeeze):
        return Findings("The formula is squeezed between two that have the same limit.")
    if isinstance(step, Diverge):
        return Findings("The integral does not exist.")
    noun = _NOUNS.get(binders(node.state)[expect(step, Expand).index].op, "continuity")
    return Findings(f"An expansion with a remainder settles the {noun}.")


register(
    Expand,
    Squeeze,
    Rewrite,
    Integrate,
    Diverge,
    SineSign,
    explain=explain,
    findings=findings,
    goes_forwards=True,
)
