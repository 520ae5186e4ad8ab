"""Identities, and the mean value theorem."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from uaproof.kernel.analysis.laws import is_zero, simplified
from uaproof.kernel.analysis.regularity import between
from uaproof.kernel.analysis.rules.analysis import Identity, MeanValue
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.functions import ANALYTIC, RIGID
from uaproof.kernel.core.goals import Exists
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    POS,
    ZERO,
    Term,
    all_of,
    call,
    combination,
    compare,
    has_sign,
    make,
    subterms,
    var,
)
from uaproof.present.document import Block, Display, Inline, Paragraph, series, under
from uaproof.present.formulas import show
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.laws import DEFINITIONS
from uaproof.present.proofs.sentences import LONGEST, MOST_FACTS, SHORT, said
from uaproof.present.rational import atoms, factored, in_powers, plainest, size
from uaproof.present.tidy import tidy
from uaproof.tactics.reals.absurd import Absurd

_SLOPES = {
    NEG: "negative",
    NEG | NIL: "at most 0",
    NIL: "0",
    NIL | POS: "at least 0",
    POS: "positive",
}

_S, _T = var("s"), var("t")
_LAWS = {
    "exp": compare(call("exp", _S + _T), "==", call("exp", _S) * call("exp", _T)),
    "log": compare(call("log", _S * _T), "==", call("log", _S) + call("log", _T)),
}
_PRODUCTS = [
    compare(
        2 * call(a, _S) * call(b, _T),
        "==",
        combination([(call(c, _S - _T), 1), (call(c, _S + _T), k)]),
    )
    for a, b, c, k in (
        ("cos", "cos", "cos", 1),
        ("sin", "sin", "cos", -1),
        ("sin", "cos", "sin", 1),
    )
]


def _laws(step: Identity) -> str:
    ops = step.left.ops | step.right.ops
    if ops & {"sin", "cos"}:
        return "the addition theorems"
    if ops & {"sigmoid", "tanh", "softplus", "silu", "gelu"}:
        return "the definitions and the laws of exp and log"
    return "the laws of exp, log and roots"


def explain(node: Node) -> Iterable[Block]:
    step, rest = node.step, node.children[-1]
    if isinstance(step, Identity):
        equation = _own_equation(node, step)
        yield from identity(equation or _balanced(step), node.aim.known if node.aim else node.state)
        if node.aim and equation:
            node = node.aimed(replace(node.aim, shown=node.aim.shown | {equation}))
        yield from node.then(rest, compare(step.left, "==", step.right))
    else:
        step = expect(step, MeanValue)
        yield from _mean_value(step, node.children[1])
        yield from node.then(rest, step.conclusion())


def by_laws(aim: Aim) -> list[Block]:
    """An equation whose sides the laws make equal, whatever way the search went. Else nothing."""
    equation, known = all_of(aim.parts()), aim.known
    if equation.op != "cmp" or equation.data != NIL or size(equation) > LONGEST:
        return []
    gap = known.normal(equation.args[0] - equation.args[1])
    return list(identity(equation, known)) if gap.ops <= RIGID and is_zero(gap, known) else []


def _own_equation(node: Node, step: Identity) -> Term | None:
    """The part of the goal that this identity is, as the claim has it."""
    if node.aim is None:
        return None
    known = node.aim.known
    same = known.normal(compare(step.left, "==", step.right))
    return next((p for p in node.aim.parts() if p.op == "cmp" and known.normal(p) is same), None)


def _balanced(step: Identity) -> Term:
    return tidy(compare(normal(step.left), "==", normal(step.right)))


def identity(equation: Term, known: State) -> Iterable[Block]:
    """Each function by its definition, and what both sides come to."""
    sides = [known.normal(side) for side in equation.args]
    ops = sides[0].ops | sides[1].ops
    if factored(sides[0] - sides[1]) is ZERO:
        yield from _common_value(equation, *map(factored, sides), is_rewritten=False)
        return
    parts = [t for t in dict.fromkeys(atoms(sides[0]) + atoms(sides[1])) if t.op in ANALYTIC]
    parts = [t for t in parts if simplified(t, known) is not t and t.op not in ("sin", "cos")]
    if "pow" in equation.ops:
        yield Paragraph("For a > 0, a power a^s is exp(s·log(a)), and log undoes exp.")
        one, other = (normal(simplified(side, known)) for side in sides)
        if one is other:
            yield from said(["So, by the laws of exp and log, both sides equal"], tidy(one))
            return
    if ops & {"sin", "cos"}:
        laws = [law for law in _PRODUCTS if law.args[0].ops & {"sin", "cos"} <= ops]
        yield Paragraph("Use the addition theorems, in the form ", *series(laws), ".")
    elif laws := [law for op, law in DEFINITIONS.items() if op in ops]:
        yield Paragraph("By definition, ", *series(laws), ".")
    elif laws := [
        law
        for op, law in _LAWS.items()
        if op in ops and (op in _ops(parts) or _has_products(sides))
    ]:
        yield Paragraph("Use ", *series(laws), ".")
    forms, names = [simplified(t, known) for t in (*sides, *parts)], dict[Term, Term]()
    if _has_products(sides) or any(t.op not in ("sqrt", "erf") for t in parts):
        forms, names = in_powers(forms, equation.free.union(*(c.free for c in known.conditions())))
    left, right, *values = map(factored, forms)
    meanings = series([name, " = ", tidy(value)] for name, value in names.items())
    pairs = zip(parts, values, strict=True)
    steps = [
        compare(tidy(t), "==", v) for t, v in pairs if t.op != "erf" and (t.free or t.op != "sqrt")
    ]
    if len(steps) == 1 and not names and parts == sides[:1]:
        steps = _inside(parts[0], known)
    if steps and len(steps) <= MOST_FACTS:
        yield Paragraph(*["With ", *meanings, ", this gives"] if names else ["We have"])
        yield from map(Display, steps)
    elif names:
        yield Paragraph("Write ", *meanings, ".")
    yield from _common_value(equation, left, right, is_rewritten=bool(names))


def _inside(call_of: Term, known: State) -> list[Term]:
    """What a logarithm is taken of, or the exponential in an activation, once simplified."""
    inner = call_of.args[0]
    if call_of.op != "log":
        inner = call("exp", -inner if call_of.op == "sigmoid" else inner)
    value = factored(simplified(inner, known))
    return [compare(tidy(inner), "==", value)] if show(tidy(inner)) != show(value) else []


def _ops(terms: Sequence[Term]) -> set[str]:
    return {op for t in terms for op in t.ops}


def _has_products(sides: Sequence[Term]) -> bool:
    """Whether some exp is of a sum, and so is a product."""
    return any(
        t.op == "exp" and len(t.args[0].args) > 1 and t.args[0].op == "sum"
        for t in subterms(*sides)
    )


def _only_denominator(total: Term) -> Term | None:
    """What each fraction in a sum is divided by, if they agree."""
    found = {
        f for term, _ in summands(normal(total)) for f, exponent in factors(term) if exponent < 0
    }
    return found.pop() if total.op == "sum" and len(found) == 1 else None


def _common_value(equation: Term, left: Term, right: Term, *, is_rewritten: bool) -> list[Block]:
    is_same = show(left) == show(right) or factored(left - right) is ZERO
    has_fractions = any(t.op == "mul" and min(t.data) < 0 for t in subterms(equation, left))
    lead = "Over a common denominator," if has_fractions else "Collecting terms,"
    if (
        is_same
        and left.op == "num"
        and left is not ZERO
        and (common := _only_denominator(equation.args[0]))
    ):
        numerator = tidy(normal(left * common))
        start: list[Inline] = ["The fractions have the denominator ", tidy(common)]
        return said([*start, ", and together the numerator ", numerator, ". So their sum is"], left)
    if is_same and equation.args[0].op == "diff" and not is_rewritten:
        return said([f"{lead} the right side is the same:"], compare(equation.args[1], "==", left))
    if not is_same or size(left) > LONGEST or show(left) == show(tidy(equation.args[1])):
        return said([f"{lead} we get"], equation)
    if size(equation) <= SHORT // 2:
        return said([f"{lead} both sides of ", equation, " equal"], left)
    return said([f"{lead} both sides equal"], left)


def _read(t: Term) -> Term:
    return tidy(normal(t))


def _mean_value(step: MeanValue, slope: Node) -> Iterable[Block]:
    f, t = step.function, var(step.variable)
    low, high = (end and _read(end) for end in (step.low, step.high))
    before, after = map(_read, step.values())
    if f.args == (t,) and step.signs == POS and low and high:
        order = compare(before, "<", after), " exactly when ", compare(low, "<", high)
        yield Paragraph(f"Since {f.op} is strictly increasing, ", *order, ".")
        return
    yield Paragraph("As a function of ", t, ", ", _read(f), " has the derivative")
    yield Display(rate := plainest(normal(derivative(f, step.variable))))
    claim: list[Inline] = ["For ", between(low, t, high), f", that is {_SLOPES[step.signs]}:"]
    *given, _ = denied(slope.goal, Exists).conditions
    yield under(claim, slope.forwards(Aim(tuple(given), has_sign(rate, step.signs))))
    if low and high:
        yield Paragraph("So by the mean value theorem, if ", compare(low, "<", high), ", then")
    else:
        yield Paragraph("So the function is monotone on the way to its limit:")
    yield Display(make("cmp", (after, before), step.signs))


def findings(node: Node) -> Findings:
    step = node.step
    if not isinstance(step, Identity):
        return Findings(
            "By the mean value theorem, the sign of a derivative rules out an exception."
        )
    if step.right is ZERO and isinstance(step.then, Absurd):
        return Findings(f"The two sides are equal by {_laws(step)}.")
    return Findings(f"Rewritten by {_laws(step)}, an exception leads to a contradiction.")


register(Identity, MeanValue, explain=explain, findings=findings, goes_forwards=True)
