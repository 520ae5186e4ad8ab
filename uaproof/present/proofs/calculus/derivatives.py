"""The derivatives of smooth formulas, worked out as a student would."""

from collections.abc import Iterator, Mapping, Sequence

from uaproof.kernel.analysis.laws import simplified
from uaproof.kernel.core.derivatives import derivative, interior, is_smooth
from uaproof.kernel.core.functions import ANALYTIC, RIGID, defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    NIL,
    TRUE,
    ZERO,
    Term,
    apply,
    call,
    compare,
    fresh,
    make,
    rewrite,
    substitute,
    subterms,
    var,
)
from uaproof.present.document import (
    Block,
    Display,
    Inline,
    Line,
    Paragraph,
    series,
)
from uaproof.present.naming import has_a_name, named
from uaproof.present.proofs.aims import conjuncts
from uaproof.present.proofs.algebra.signs import told, why
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.laws import DEFINITIONS, by_definition
from uaproof.present.proofs.sentences import (
    MOST_FACTS,
    MOST_PARTS,
    SHORT,
    equal_forms,
)
from uaproof.present.rational import factored, flattened, outermost, plainest, size, up_to_order
from uaproof.present.text import listed
from uaproof.present.tidy import tidy

_T = var("t")
_MOST_NODES = 4
"""Up to which a difference quotient is given, as for a*x, x + y, x^3 or 1/x."""
_SHORTER = 0.8
"""The share of its size to which a formula must shrink for the new form to be worth showing."""
_TINY = 3
"""Nodes up to which a value is worth showing however short the formula was."""
_DETOUR = 1.5
"""A form that is this many times as long as the claim's own does not lead to it."""
_FEW_QUOTIENTS = 2
_TERMWISE = "term by term"


def slopes(*terms: Term) -> list[Inline]:
    """Such as ", with tanh'(t) = 1 - tanh(t)^2", for the functions that need reminding of."""
    used = {t.op for t in subterms(*terms) if t.op in ANALYTIC and t.free}
    ops = sorted(used - {"exp", "log", "sin", "cos"})
    laws: list[Line] = [[f"{op}'(t) = ", tidy(apply(ANALYTIC[op].slope, _T))] for op in ops]
    return [", with ", *series(laws)] if laws else []


def unexpanded(body: Term, name: str) -> Term:
    """The derivative as the rules give it, with no product multiplied out."""
    return _neat(derivative(body, name))


def _neat(raw: Term) -> Term:
    def plain_exponent(t: Term) -> Term:
        return call("exp", min(t.args[0], tidy(normal(t.args[0])), key=size))

    return readable(flattened(rewrite(readable(raw), "exp", plain_exponent)))


def derivatives(goal: Term, given: State) -> tuple[list[Block], list[Term]]:
    """The derivatives of smooth formulas, which normal forms take without a step.

    With them come the parts of the goal that only say what one is, and that this has shown.
    """
    asked = [t for t in outermost(goal, ["diff", "exists"]) if t.op == "diff"][:MOST_FACTS]
    equations = [p for p in conjuncts(goal) if p.op == "cmp" and p.data == NIL]
    claimed = {p.args[0]: p for p in equations if p.args[0] in asked and _is_immediate(p)}
    found, start = [t for t in asked if is_smooth(t.args[0])], list[Block]()
    if (signs := _signs_for_smoothness(list(claimed.values()), given)) is not None:
        found, start = [t for t in asked if t in found or t in claimed], signs
    else:
        claimed = {t: p for t, p in claimed.items() if t in found and defined(p.args[1]) is TRUE}
    is_bare = 0 < len(claimed) == len(conjuncts(goal)) <= _FEW_QUOTIENTS
    if is_bare and all(quotients := list(map(by_quotient, claimed))):
        return [block for blocks in quotients for block in blocks], list(claimed.values())
    return [*start, *_differentiation(found, claimed)] if found else [], list(claimed.values())


def _differentiation(found: Sequence[Term], claimed: Mapping[Term, Term]) -> Iterator[Block]:
    if len(found) == 1 and (words := _past_its_degree(found[0])):
        yield Paragraph(*words)
        return
    if len(found) == 1 and (forms := _from_definition(found[0])):
        body = found[0].args[0]
        start = [compare(body, "==", by_definition(body)), *slopes(by_definition(body))]
        yield Paragraph("Differentiate the definition, ", *start, ":")
        yield Display(*_ending_in(forms, claimed.get(found[0])))
        return
    yield from _shorter_forms([equation.args[1] for equation in claimed.values()])
    is_partial = any(len(t.args[0].free) > 1 for t in found)
    if (rules := rules_for(*found)) == _TERMWISE and is_partial:
        rules = "with the other variables held fixed"
    yield Paragraph(f"Differentiate {rules}", *slopes(*found), ":")
    inner = [t.args[0] for t in found if t.args[0].op == "diff"]
    for t in (*inner, *found):
        *lower, last = _worked(t, in_turn=len(found) == 1)
        yield from (Display(*equal_forms(*forms)) for forms in lower)
        yield Display(*_ending_in(last, claimed.get(t)))


def _shorter_forms(claimed: Sequence[Term]) -> list[Block]:
    """The author's definitions in these formulas, where a common denominator shortens one."""
    forms = ((t, factored(_with_normal_atoms(t))) for t in subterms(*claimed) if has_a_name(t))
    equations = [compare(t, "==", form) for t, form in forms if size(form) <= _SHORTER * size(t)]
    return [Paragraph("Over a common denominator, ", *series(equations), ".")] if equations else []


def _signs_for_smoothness(equations: Sequence[Term], given: State) -> list[Block] | None:
    """That no denominator is 0 and no log is of less, where that is not plain. None if unknown."""
    blocks: list[Block] = []
    needs = (test for t in subterms(*map(flattened, equations)) for test in conjuncts(interior(t)))
    for test in dict.fromkeys(needs):
        if given.normal(test) is not TRUE:
            if (sign := why(test, given)) is None:
                return None
            blocks += told(test, sign, given)
    return [*blocks, Paragraph("So the formulas are smooth.")] if blocks else []


def _is_immediate(equation: Term) -> bool:
    """Whether a derivative is what is claimed as soon as both are put over one denominator."""
    derived, claimed = equation.args
    body, at = derived.args[:2]
    if not claimed.ops <= RIGID or derived.data[1] < 1:
        return False
    if is_smooth(body) and normal(derived - claimed) is ZERO:
        return True
    if derived.data[1] > 1 or not body.ops <= RIGID or at is not var(derived.data[0]):
        return False
    forms = [_first(derived), *_from_definition(derived)[1:]]
    return any(normal(factored(_with_normal_atoms(form - claimed))) is ZERO for form in forms)


def _with_normal_atoms(t: Term) -> Term:
    if t.op in ("silu", "gelu"):
        return _with_normal_atoms(by_definition(t))
    if t.op not in ("sum", "mul"):
        return simplified(t) if t.op in ("sqrt", "erf") else normal(t)
    return make(t.op, tuple(map(_with_normal_atoms, t.args)), t.data)


def _first(derived: Term) -> Term:
    name = derived.data[0]
    return substitute(derivative(derived.args[0], name), {name: derived.args[1]})


def _ending_in(forms: Sequence[Term], equation: Term | None) -> list[Inline]:
    """A chain of equal forms, up to the one that the claim has."""
    if equation is None:
        return equal_forms(*forms)
    claimed = equation.args[1]
    keys = [up_to_order(named(form)) for form in (*forms, claimed)]
    needed = forms[: keys.index(keys[-1])]
    is_a_detour = len(needed) > 2 and size(named(needed[-1])) > _DETOUR * size(named(claimed))
    return equal_forms(*map(named, needed[:-1] if is_a_detour else needed), named(claimed))


def _degree(t: Term, name: str) -> int | None:
    """A bound on its degree in one variable, as it is written. None unless it is a polynomial."""
    if name not in t.free or t.op == "var":
        return int(name in t.free)
    if t.op == "integral" and not any(name in end.free for end in t.args[1:]):
        return _degree(t.args[0], name)
    degrees = [d for a in t.args if (d := _degree(a, name)) is not None]
    if t.op not in ("sum", "mul") or len(degrees) < len(t.args):
        return None
    if t.op == "sum":
        return max(degrees)
    powers = [d * n for d, n in zip(degrees, t.data, strict=True)]
    return sum(powers) if min(powers) >= 0 else None


def _past_its_degree(derived: Term) -> list[Inline]:
    name, order = derived.data[:2]
    degree = _degree(derived.args[0], name)
    if degree is None or not 0 < degree < order:
        return []
    inside = " Integrating over another variable only changes its coefficients."
    return [
        "The integrand" if derived.args[0].op == "integral" else "The formula",
        " is a polynomial in ",
        var(name),
        f" of degree at most {degree}.{inside * ('integral' in derived.ops)} Each derivative "
        "lowers the degree by 1, and that of a constant is 0. So the derivative of order "
        f"{order} is 0.",
    ]


def rules_for(*derivatives: Term) -> str:
    """Such as "by the chain and product rules"."""
    used = set()
    for derived in derivatives:
        name = derived.data[0]
        for t in subterms(derived.args[0]):
            moving = [a for a in t.args if name in a.free]
            if t.op == "mul":
                powers = [n for a, n in zip(t.args, t.data, strict=True) if name in a.free]
                used |= {"product"} if len(moving) > 1 else set()
                used |= {"power"} if any(n != 1 for n in powers) else set()
                moving = [a for a, n in zip(t.args, t.data, strict=True) if a in moving and n != 1]
            if t.op not in ("sum", "bigsum", "if") and any(
                a.op not in ("var", "if") for a in moving
            ):
                used.add("chain")
    return f"by the {listed(sorted(used))} rule{'s' * (len(used) > 1)}" if used else _TERMWISE


def _worked(t: Term, *, in_turn: bool) -> Iterator[list[Term]]:
    """The forms of a derivative, after those of lower order if they are wanted `in_turn`."""
    name, order = t.data[:2]
    for k in range(1 if in_turn and order <= MOST_PARTS else order, order + 1):
        lower = make("diff", t.args, (name, k, *t.data[2:]))
        value = plainest(normal(lower if k > 1 else _first(lower)))
        if k > 1:
            yield [lower, value]
            continue
        raw = _neat(named(_first(lower)))
        if size(raw) > 2 * SHORT:
            yield [lower, value]
        else:
            is_a_step = size(named(value)) <= _SHORTER * size(raw) or size(value) <= _TINY
            yield [lower, raw, value] if is_a_step else [lower, raw]


def _from_definition(t: Term) -> list[Term]:
    """The slope of a bare activation, which a claim about it must not take for granted."""
    body, name = t.args[0], t.data[0]
    if t.data[1] != 1 or body.op not in DEFINITIONS or not body.args == t.args[1:] == (var(name),):
        return []
    slope = readable(apply(ANALYTIC[body.op].slope, var(name)))
    if "exp" not in (definition := by_definition(body)).ops:
        return [t, slope]
    return [t, factored(normal(derivative(definition, name))), slope]


def by_quotient(derived: Term) -> list[Block]:
    """Nothing unless it is the first derivative of exp or of a very short rational function."""
    body, x = derived.args[0], var(derived.data[0])
    if derived.data[1] != 1 or derived.args[1] is not x:
        return []
    h = var(fresh("h", derived))
    quotient = (substitute(body, {x.data: x + h}) - body) / h
    if body is call("exp", x):
        simpler, value = body * ((call("exp", h) - 1) / h), body
        why = [", the last factor tends to 1, as exp has the slope 1 at 0. So "]
    elif size(body) <= _MOST_NODES and body.ops <= {"num", "var", "sum", "mul"}:
        simpler = factored(quotient)
        value, why = plainest(normal(simpler, {h.data: ZERO})), [", that gives "]
    else:
        return []
    return [
        Paragraph("The difference quotient of ", body, " in ", x, " is"),
        Display(quotient, " == ", simpler),
        Paragraph("As ", h, " tends to 0", *why, compare(derived, "==", value), "."),
    ]
