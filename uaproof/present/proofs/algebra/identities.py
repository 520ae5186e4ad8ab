"""An equation by the definitions of its functions, and the laws of exp, log and waves."""

from collections.abc import Iterator, Mapping, Sequence

from uaproof.kernel.analysis.laws import is_zero, simplified
from uaproof.kernel.core.functions import ANALYTIC, RIGID
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    BINDERS,
    NIL,
    TRUE,
    ZERO,
    Term,
    all_of,
    call,
    combination,
    compare,
    make,
    num,
    subterms,
    var,
)
from uaproof.present.document import Block, Display, Inline, Paragraph, series
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.evident import resolved
from uaproof.present.proofs.laws import DEFINITIONS
from uaproof.present.proofs.sentences import LONGEST, MOST_FACTS, SHORT, equal_forms, said
from uaproof.present.rational import (
    factored,
    flattened,
    has_fractions,
    in_powers,
    outermost,
    plainest,
    size,
    up_to_order,
)
from uaproof.present.tidy import tidy

_S, _T = var("s"), var("t")
_LAWS = {
    "exp": compare(call("exp", _S + _T), "==", call("exp", _S) * call("exp", _T)),
    "log": compare(call("log", _S * _T), "==", call("log", _S) + call("log", _T)),
}
_QUOTIENT = compare(call("log", _S / _T), "==", call("log", _S) - call("log", _T))
_INVERSE = compare(call("log", call("exp", _T)), "==", _T)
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


def by_laws(aim: Aim) -> list[Block]:
    """An equation whose sides the laws make equal, whatever way the search went. Else nothing."""
    equation, known = all_of(aim.parts()), aim.known
    if equation.op != "cmp" or equation.data != NIL or size(equation) > LONGEST:
        return []
    gap = known.normal(equation.args[0] - equation.args[1])
    if not gap.ops <= RIGID or not is_zero(gap, known):
        return []
    cases = resolved(equation, known)
    return [*[Paragraph("Here ", *series(cases), ".")] * bool(cases), *identity(equation, known)]


def _without_cases(t: Term, known: State) -> Term:
    """As it is written, but with what is known of its cases, derivatives and integrals."""
    if t.op in BINDERS:
        value = known.normal(t)
        return min(plainest(simplified(value, known)), plainest(value), key=size)
    if t.op not in RIGID or (t.op == "var" and t.data in known.solved):
        return tidy(known.normal(t))
    return make(t.op, tuple(_without_cases(a, known) for a in t.args), t.data) if t.args else t


def _waves(monomial: Term) -> list[str]:
    """The sines and cosines that it is a product of."""
    return sorted(f.op for f, n in factors(monomial) if f.op in ("sin", "cos") for _ in range(n))


def _laws_for(sides: Sequence[Term], known: State) -> list[Block]:
    ops = sides[0].ops | sides[1].ops
    if ops & {"sin", "cos"}:
        kinds = {tuple(_waves(m)[:2]) for side in sides for m, _ in summands(known.normal(side))}
        laws = [law for law in _PRODUCTS if tuple(_waves(normal(law.args[0] / 2))) in kinds]
        form = [", in the form ", *series(laws)] if laws else []
        return [Paragraph("Use the addition theorems", *form, ".")]
    if laws := [law for op, law in DEFINITIONS.items() if op in ops]:
        return [Paragraph("By definition, ", *series(laws), ".")]
    calls = [known.normal(t) for t in subterms(*sides) if t.op in _LAWS]
    logs = [t.args[0] for t in calls if t.op == "log" and simplified(t, known) is not t]
    laws = [_LAWS["exp"]] * any(map(_is_a_product, calls))
    laws += [_QUOTIENT if has_fractions(*logs) else _LAWS["log"]] * bool(logs)
    laws += [_INVERSE] * any("exp" in t.args[0].ops for t in calls if t.op == "log")
    return [Paragraph("Use ", *series(laws), ".")] if laws else []


def _is_a_product(t: Term) -> bool:
    """Whether it is the exp of a sum."""
    return t.op == "exp" and t.args[0].op == "sum" and len(t.args[0].args) > 1


def _stages(sides: Sequence[Term], known: State) -> list[Term]:
    """The parts whose values a reader would work out on the way, inner ones first."""
    found = []
    for t in subterms(*sides):
        inner = t.args[0] if t.op in ANALYTIC else ZERO
        if t.op == "log" and inner.op not in ANALYTIC and not inner.ops.isdisjoint(DEFINITIONS):
            found.append(inner)
        elif t.op == "sigmoid" and "log" in inner.ops:
            found.append(call("exp", -inner))
        if t.op == "mul" and len(_waves(t)) > 1 and t not in sides:
            found.append(t)
        if t.op in (*DEFINITIONS, "log") and simplified(t, known) is not known.normal(t):
            found.append(t)
    return found


def _rewritten(t: Term, values: Mapping[Term, Term]) -> Term:
    if t in values:
        return values[t]
    is_rational = t.op in ("sum", "mul")
    return make(t.op, tuple(_rewritten(a, values) for a in t.args), t.data) if is_rational else t


def identity(equation: Term, known: State) -> Iterator[Block]:
    """Each function by its definition, and what both sides come to."""
    sides = [_without_cases(side, known) for side in equation.args]
    plain = [known.normal(side) for side in sides]
    if factored(plain[0] - plain[1]) is ZERO:
        value = factored(plain[0])
        yield from _one_fraction(sides[0], value) or _common_value(equation, sides, value)
        return
    bases = {t.args[0] for t in subterms(equation) if t.op == "pow"}
    if negative := [base for base in bases if known.normal(compare(base, "<", 0)) is TRUE]:
        yield Paragraph(
            "For a whole number k, both (-1)^k and cos(πk) are 1 if k is even, else -1.",
            " Also, (-a)^k is (-1)^k·a^k." * (negative != [num(-1)]),
        )
    elif any(known.normal(compare(base, "<=", 0)) is not TRUE for base in bases):
        yield Paragraph("For a > 0, a power a^s is exp(s·log(a)), and log undoes exp.")
        one, other = (normal(simplified(side, known)) for side in plain)
        if one is other:
            yield from said(["So, by the laws of exp and log, both sides equal"], tidy(one))
            return
    yield from _laws_for(sides, known)
    if "gelu" in equation.ops and len({known.normal(t) for t in outermost(equation, ["gelu"])}) > 1:
        yield Paragraph("Also, erf is an odd function.")
    stages = _stages(sides, known)
    parts = [*stages, *(t for side in sides for t in outermost(side, ANALYTIC)), sides[0]]
    forms, names = [simplified(t, known) for t in parts], dict[Term, Term]()
    if forms[-1].op == "exp" and not stages and not has_fractions(*sides):
        yield from said(["Then each side has the one exponent"], tidy(forms[-1].args[0]))
        return
    if stages or any(_is_a_product(known.normal(t)) for t in parts):
        forms, names = in_powers(forms, equation.free.union(*(c.free for c in known.conditions())))
    values = dict(zip(parts, map(factored, forms), strict=True))
    meanings = series([name, " = ", tidy(value)] for name, value in names.items())
    if stages == sides[:1] and up_to_order(values[sides[0]]) == up_to_order(sides[1]) and not names:
        yield from said(["So"], equation)
        return
    if 0 < len(stages) <= MOST_FACTS:
        yield Paragraph(*["With ", *meanings, ", this gives"] if names else ["So"])
        yield from (Display(compare(t, "==", values[t])) for t in stages)
    elif names:
        yield Paragraph("Write ", *meanings, ".")
    calls = {t: value for t, value in values.items() if t.op in ANALYTIC or _waves(t)}
    yield from _common_value(equation, [_rewritten(t, calls) for t in sides], values[sides[0]])


def _one_fraction(side: Term, value: Term) -> list[Block]:
    """For fractions with one denominator, whose sum is a number."""
    terms = summands(normal(side))
    below = {f for term, _ in terms for f, exponent in factors(term) if exponent < 0}
    if side.op != "sum" or len(below) != 1 or value.op != "num" or value is ZERO:
        return []
    common = below.pop()
    start: list[Inline] = ["The fractions have the denominator ", tidy(common)]
    start += [", and together the numerator ", tidy(normal(value * common)), ". So their sum is"]
    return said(start, value)


def _common_value(equation: Term, forms: Sequence[Term], value: Term) -> list[Block]:
    """Each side, by way of its new form, comes to the value."""
    if size(value) > LONGEST:
        return said(["Collecting terms, we get"], equation)
    chains = []
    for side, form in zip(equation.args, forms, strict=True):
        is_said = side.op in (*DEFINITIONS, "log", *BINDERS)
        if not (is_said and up_to_order(form) == up_to_order(value)):
            between = [flattened(form)] * (size(form) <= 2 * SHORT)
            chains.append(equal_forms(side, *between, value))
    shown = [Display(*chain) for chain in chains if " == " in chain]
    if not shown:
        is_news = all(side.args for side in equation.args) and normal(equation) is not TRUE
        return [Paragraph("So the two sides are equal.")] * is_news
    lead = "Over a common denominator," if has_fractions(*forms) else "Collecting terms,"
    if "sqrt" in equation.ops - value.ops and not has_fractions(*forms):
        lead = "A square root is the number that has that square and is not negative. So"
    if any(side.op not in BINDERS and side.ops & {"integral", "limit"} for side in equation.args):
        lead = "Putting in these values,"
    is_whole = any(up_to_order(side) == up_to_order(value) for side in equation.args)
    return [Paragraph(lead), *shown, *[Paragraph("So the two sides are equal.")] * (not is_whole)]
