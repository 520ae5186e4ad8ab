"""Limits, derivatives and integrals: what each one is, and why."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR
from itertools import accumulate
from math import factorial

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
)
from uaproof.kernel.analysis.sides import CONTINUOUS, Germ, beside
from uaproof.kernel.core.derivatives import derivative, is_smooth
from uaproof.kernel.core.functions import ANALYTIC, RIGID
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.rules.split import Unfold
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    BINDERS,
    ONE,
    PI,
    TRUE,
    ZERO,
    Term,
    compare,
    make,
    rewrite,
    substitute,
    total,
    var,
)
from uaproof.present.document import Block, Display, Inline, Line, Paragraph, series
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.derivatives import by_quotient, rules_for, slopes
from uaproof.present.proofs.laws import DEFINITIONS
from uaproof.present.proofs.sentences import said
from uaproof.present.rational import factored, in_powers, outermost, plainest, size
from uaproof.present.text import rounded
from uaproof.present.tidy import tidy
from uaproof.tactics.reals.calculus import SineSign

MOST_PIECES = 6
_TAYLOR_ORDER, _TAYLOR_TERMS = 4, 3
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
            inner = calculation(node.children[1])
            equation = compare(
                binders(node.state)[step.index].args[0], "==", _without_cases(step.body)
            )
            outer = binders(node.state)[step.index]
            is_improper = (outer.op, outer.args[0].op) == ("limit", "integral")
            if is_improper and step.body is ZERO:
                yield from said(["The integrand is 0 throughout, so"], compare(outer, "==", 0))
                return
            if is_improper:
                yield Paragraph("First integrate with the finite end ", var(outer.data[0]), ".")
            else:
                yield Paragraph("Work from the inside.")
            yield from inner or said(
                ["An antiderivative gives" if is_improper else "We have"], equation
            )
        case Squeeze():
            binder = binders(node.state)[step.index]
            yield Paragraph("Close enough to where the limit is taken,")
            yield Display(between(tidy(step.low), binder.args[0], tidy(step.high), "<="))
            yield Paragraph("Both bounds tend to ", _plainest(step.value), ", and so")
            yield Display(compare(binder, "==", _plainest(step.value)))
        case Diverge():
            reason = " the integrand is undefined, or has a pole too strong to integrate. So "
            yield Paragraph(
                *_place(step.at, step.side),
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


def calculation(node: Node) -> list[Block]:
    """The limits, derivatives and integrals that a refutation works out first."""
    steps: list[Block] = []
    while not node.is_plain and isinstance(node.step, _CALCULATIONS):
        steps += () if isinstance(node.step, Unfold) else working(node)
        node = _rest(node)
    return steps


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


def _place(at: Term | None, side: int) -> list[Inline]:
    way = "right" if side > 0 else "left"
    return [f"Far to the {way}"] if at is None else [f"Just to the {way} of ", tidy(at)]


def _near(binder: Term) -> list[Inline]:
    variable, at = var(binder.data[0]), tidy(binder.args[1])
    if at is variable:
        return ["While ", variable, " moves a little either way,"]
    return ["On both sides of ", at if at.free else compare(variable, "==", at), ","]


def _expansion(node: Node, step: Expand) -> Iterator[Block]:
    binder = binders(node.state)[step.index]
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
    body, germs = beside(node.state, binder, step.length)
    if step.value is None or not body.ops <= RIGID:
        sides = [_behaviour(germ, body, binder) for germ in germs]
        if sides[1:] == sides[:1]:
            yield Paragraph(*_near(binder), *sides[0])
        else:
            for germ, words in zip(germs, sides, strict=True):
                yield Paragraph(*_place(germ.at, germ.side), *words)
    if binder.op == "continuous":
        verdict = "is" if step.value is TRUE else "is not"
        yield Paragraph("So ", binder.args[0], f" {verdict} continuous at ", binder.args[1], ".")
    elif step.value is None:
        yield Paragraph(f"So the {_NOUNS[binder.op]} does not exist there.")
    else:
        if binder.op == "diff" and (blocks := by_quotient(binder)):
            yield from blocks
            return
        lead: list[Inline] = ["So"]
        if binder.op == "diff" and body.ops <= RIGID:
            lead = [f"Differentiating {rules_for(binder)}", *slopes(body), ","]
        elif binder.op == "limit" and (form := _one_form(germs, body)):
            lead = _limit_of_parts(germs[-1], form, binder)
        claimed = _as_claimed(node, binder)
        if claimed is binder and (binder.op, binder.args[0].op) == ("limit", "if"):
            claimed = make("limit", (_without_cases(binder.args[0]), *binder.args[1:]), binder.data)
        yield from said(lead, compare(claimed, "==", _plainest(step.value)))


def _one_form(germs: Sequence[Germ], body: Term) -> Term | None:
    """The formula without cases that the body is near the place, if that needs an argument."""
    if body.ops <= RIGID:
        return body
    with suppress(Rejected):
        form, *others = {germ.form(body) for germ in germs}
        if form and not others and form.ops <= RIGID and not form.ops.isdisjoint(ANALYTIC):
            return form
    return None


def _limit_of_parts(germ: Germ, body: Term, binder: Term) -> list[Inline]:
    """What the functions in a formula tend to, and how they do if that leaves the limit open."""
    variable = var(binder.data[0])
    parts = [t for t in outermost(body, [*ANALYTIC, "smooth"]) if germ.name in t.free][:MOST_PIECES]
    said_of: list[Line] = []
    limits = {t: _limit(germ, t) for t in parts}
    is_open = _is_indeterminate(germ, body)
    if "gelu" in body.ops and germ.at is None:
        form = factored(simplified(substitute(body, {germ.name: variable})))
        fast = ". Far out, erf tends to 1 or -1 faster than any power grows. So"
        return ["By the definition of gelu, the formula is ", form, fast]
    if (is_open or body in parts) and (words := _in_exponentials(germ, body, variable)):
        return words
    for part, limit in limits.items():
        shown = tidy(normal(substitute(part, {germ.name: variable})))
        if not shown.free:
            continue
        if is_open and germ.at is not None and is_smooth(part):
            start = substitute(_taylor(part, germ.name, germ.at), {germ.name: variable})
            said_of.append([shown, " = ", start, " + …"])
        elif limit is not None:
            said_of.append([shown, " tends to ", _plainest(limit)])
        elif part.op in ("exp", "log", "softplus") and (lead := _dominant(germ, part)):
            main = tidy(substitute(lead, {germ.name: variable}))
            said_of.append([shown, " differs from ", main, " by a term that tends to 0"])
        elif part.op in ("sin", "cos"):
            said_of.append([shown, " stays bounded"])
        elif _limit(germ, 1 / part) is ZERO:
            said_of.append([shown, " grows in size without bound"])
    end: Inline = tidy(germ.at) if germ.at is not None else "∞" if germ.side > 0 else "-∞"
    words = ["As ", variable, " tends to ", end, ", ", *series(said_of), ". "] if said_of else []
    if not is_open:
        return [*words, "So" if said_of else "Term by term,"]
    is_exponential = not any(t.op in ("log", "softplus") for t in parts) and any(
        op in body.ops for op in ("exp", "sigmoid", "tanh", "softplus", "silu", "gelu", "erf")
    )
    if is_exponential and not all(germ.at is not None and is_smooth(t) for t in parts):
        return [*words, "An exponential outweighs any power, so keeping the leading terms gives"]
    return [*words, "Keeping the leading terms gives"]


def _in_exponentials(germ: Germ, body: Term, variable: Term) -> list[Inline]:
    """A formula with activations as a fraction in one exponential, which tends to 0 or to ∞."""
    shown = simplified(substitute(body, {germ.name: variable}))
    (form,), names = in_powers([shown], shown.free)
    if (
        len(names) != 1
        or body.ops.isdisjoint(DEFINITIONS)
        or not form.ops <= {"num", "var", "sum", "mul"}
    ):
        return []
    ((name, meaning),) = names.items()
    limit = _limit(germ, substitute(meaning, {variable.data: var(germ.name)}))
    if limit not in (None, ZERO):
        return []
    outweighs = " It does so faster than any power." * (variable.data in form.free)
    start: list[Inline] = [
        "With ",
        name,
        " = ",
        tidy(meaning),
        ", the definitions make the formula ",
    ]
    return [
        *start,
        factored(form),
        ". Here ",
        name,
        f" tends to {'∞' if limit is None else '0'}.{outweighs} So",
    ]


def _limit(germ: Germ, t: Term) -> Term | None:
    with suppress(Rejected):
        return germ.limit(t)
    return None


def _is_indeterminate(germ: Germ, body: Term) -> bool:
    """Whether some part of a sum or product has no limit of its own."""
    if body.op == "sum":
        return any(_limit(germ, a) is None or _is_indeterminate(germ, a) for a in body.args)
    pairs = zip(body.args, body.data, strict=True) if body.op == "mul" else ()
    return any(_limit(germ, a**n) is None or _is_indeterminate(germ, a) for a, n in pairs)


def _dominant(germ: Germ, part: Term) -> Term | None:
    """What a softplus or the log of a sum of exponentials comes ever closer to."""
    exps = [t.args[0] for t in outermost(part.args[0], ["exp"])] if part.op == "log" else []
    for guess in [part.args[0]] if part.op == "softplus" else exps:
        if (rest := _limit(germ, part - guess)) is not None:
            return normal(guess + rest)
    return None


def _taylor(t: Term, name: str, at: Term) -> Term:
    """The first terms of its Taylor series that are not 0."""
    terms = []
    for order in range(_TAYLOR_ORDER + 1):
        value = _plainest(normal(substitute(t, {name: at}) / factorial(order)))
        if value is not ZERO:
            power = normal(var(name) - at) ** order if order else ONE
            terms.append(tidy(normal(value * power)) if at is ZERO or not order else value * power)
        t = normal(derivative(t, name))
    return total(terms[:_TAYLOR_TERMS])


def _behaviour(germ: Germ, body: Term, binder: Term) -> list[Inline]:
    """What the body is on one side, and what it or its slope tends to there."""
    with suppress(Rejected):
        if (form := germ.form(body)) is None:
            return [" the formula is undefined."]
        shown = substitute(form, {germ.name: var(binder.data[0])})
        shown = _plainest(shown) if "sqrt" in shown.ops else tidy(shown)
        if (limit := germ.limit(form)) is None:
            return [" the formula is ", shown, ", which has no finite limit."]
        words: list[Inline] = [" the formula is ", shown]
        if binder.op == "diff" and binder.data[1] == 1:
            slope = germ.limit((form - limit) / (var(germ.name) - binder.args[1]))
            words += [", with no slope"] if slope is None else [", with slope ", plainest(slope)]
        elif binder.op == "diff" and form.ops <= RIGID:
            orders = accumulate(
                range(binder.data[1]), lambda t, _: normal(derivative(t, germ.name)), initial=form
            )
            ends = [_limit(germ, t) for t in orders]
            words += [
                ". Its value and derivatives "
                + ("are " if germ.at and germ.at.free else "there tend to "),
                *series(tidy(end) if end else "no limit" for end in ends),
            ]
        elif shown is not tidy(limit) and form is not limit:
            words += [", which tends to ", _plainest(limit)]
        return [*words, "."]
    is_wavy = not body.ops.isdisjoint({"sin", "cos", "floor"})
    return [" the formula oscillates." if is_wavy else " the formula is taken case by case."]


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
        else:
            yield Paragraph(
                *ends, " the integrand is the derivative of ", _plainest(primitive), "."
            )
    if step.value is None:
        yield Paragraph(
            "An antiderivative has no finite limit at an end, so ", binder, " diverges."
        )
    else:
        lead = "Its change between the ends gives" if spans else "The ends are the same, so"
        shown = rewrite(binder, "diff", _without_order_zero)
        yield from said([lead], compare(shown, "==", _plainest(step.value)))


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
