"""The derivatives of smooth formulas, worked out as a student would."""

from collections.abc import Iterator

from uaproof.kernel.core.derivatives import derivative, is_smooth
from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    NIL,
    ZERO,
    Term,
    apply,
    call,
    compare,
    fresh,
    make,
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
from uaproof.present.proofs.aims import conjuncts
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.laws import DEFINITIONS
from uaproof.present.proofs.sentences import (
    LONGEST,
    MOST_FACTS,
    MOST_PARTS,
    SHORT,
    equal_forms,
)
from uaproof.present.rational import factored, outermost, plainest, size
from uaproof.present.text import listed
from uaproof.present.tidy import tidy

_T = var("t")
_MOST_NODES = 4
"""Up to which a difference quotient is given, as for a*x, x + y, x^3 or 1/x."""
_SHORTER = 0.8
"""The share of its size to which a formula must shrink for the new form to be worth showing."""
_TERMWISE = "term by term"


def slopes(*terms: Term) -> list[Inline]:
    """Such as ", with tanh'(t) = 1 - tanh(t)^2", for the functions that need reminding of."""
    used = {t.op for t in subterms(*terms) if t.op in ANALYTIC and t.free}
    ops = sorted(used - {"exp", "log", "sin", "cos"})
    laws: list[Line] = [[f"{op}'(t) = ", tidy(apply(ANALYTIC[op].slope, _T))] for op in ops]
    return [", with ", *series(laws)] if laws else []


def derivatives(goal: Term, known: State) -> Iterator[Block]:
    """The derivatives of smooth formulas, which normal forms take without a step."""
    asked = outermost(goal, ["diff", "exists"])
    found = [t for t in asked if t.op == "diff" and is_smooth(t.args[0])][:MOST_FACTS]
    if len(found) == 1 and (words := _past_its_degree(found[0])):
        yield Paragraph(*words)
    elif len(found) == 1 and (chain := _from_definition(found[0])):
        yield from chain
    elif (
        found
        and len(found) <= 2
        and all(quotients := list(map(by_quotient, found)))
        and _is_bare(goal)
    ):
        yield from (block for blocks in quotients for block in blocks)
    elif found:
        is_partial = any(len(t.args[0].free) > 1 for t in found)
        if (rules := rules_for(*found)) == _TERMWISE and is_partial:
            rules = "with the other variables held fixed"
        yield Paragraph(f"Differentiate {rules}", *slopes(*found), ":")
        yield from (Display(*line) for t in found for line in _worked(t, known))


def _degree(t: Term, name: str) -> int | None:
    """A bound on its degree in one variable, as it is written. None unless it is a polynomial."""
    if name not in t.free or t.op == "var":
        return int(name in t.free)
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
    return [
        "The formula is a polynomial in ",
        var(name),
        f" of degree at most {degree}, as degrees add up in a product. Each derivative lowers the "
        f"degree by 1, and that of a constant is 0. So the derivative of order {order} is 0.",
    ]


def _is_bare(goal: Term) -> bool:
    """Whether it only says what some derivatives are."""
    return all(p.op == "cmp" and p.data == NIL and p.args[0].op == "diff" for p in conjuncts(goal))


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


def _worked(t: Term, known: State) -> Iterator[list[Inline]]:
    """Each order of a derivative in turn. The first shows the rules at work."""
    (body, at), (name, order) = t.args[:2], t.data[:2]
    for k in range(1 if order <= MOST_PARTS else order, order + 1):
        lower = make("diff", t.args, (name, k, *t.data[2:]))
        value = plainest(known.normal(lower))
        forms = [lower, value]
        if k == 1:
            raw = readable(substitute(derivative(body, name), {name: at}))
            if size(value) < size(raw) <= 2 * SHORT:
                is_a_step = size(value) <= _SHORTER * size(raw)
                forms = [lower, raw, value] if is_a_step else [lower, raw]
        if size(value) <= LONGEST:
            yield equal_forms(*forms)


def _from_definition(t: Term) -> list[Block]:
    """The slope of a bare activation, which a claim about it must not take for granted."""
    body, name = t.args[0], t.data[0]
    if t.data[1] != 1 or body.op not in DEFINITIONS or not body.args == t.args[1:] == (var(name),):
        return []
    definition = substitute(DEFINITIONS[body.op].args[1], {"t": var(name)})
    forms = [factored(normal(derivative(definition, name))), plainest(normal(t))]
    if "exp" not in definition.ops:
        forms = [readable(apply(ANALYTIC[body.op].slope, var(name)))]
    start = ["Differentiate the definition, ", compare(body, "==", definition), *slopes(definition)]
    return [Paragraph(*start, ":"), Display(*equal_forms(t, *forms))]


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
