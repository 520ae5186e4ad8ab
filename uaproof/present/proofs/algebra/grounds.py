"""The facts from which the sign of a formula is plain."""

from collections.abc import Sequence

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, monic, summands
from uaproof.kernel.core.ranges import Range
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    ANY,
    NEG,
    NIL,
    POS,
    TRUE,
    ZERO,
    Term,
    all_of,
    compare,
    has_sign,
    num,
    subterms,
)
from uaproof.present.document import (
    Inline,
    Line,
)
from uaproof.present.formulas import show
from uaproof.present.points import value_text
from uaproof.present.proofs.sentences import because
from uaproof.present.rational import up_to_order
from uaproof.present.tidy import tidy

SQUARES = "a square is never negative"


def bounded(t: Term, within: Range) -> Term:
    """That a term lies in a range."""
    low, high = within.low, within.high
    if low is not None and low == high:
        return compare(t, "==", low)
    below, above = ("<" if is_open else "<=" for is_open in (within.low_open, within.high_open))
    if high is None:
        return TRUE if low is None else compare(t, below.replace("<", ">"), low)
    upper = compare(t, above, high)
    return upper if low is None else all_of([compare(num(low), below, t), upper])


def since(facts: Sequence[Line], form: Term) -> list[Inline]:
    """The clause that gives the grounds for the sign of a form, which must not be that sign."""
    only = facts[0] if len(facts) == 1 else ""
    is_a_sign = isinstance(only, Term) and only.op == "cmp" and only.args[1] is ZERO
    if isinstance(only, Term) and is_a_sign and up_to_order(only.args[0]) == up_to_order(form):
        return [", as we know"]
    return because(facts)


def _sharpest(p: Term, known: State) -> Term:
    """The bound that is known of a formula without its constant term, and which gives its sign."""
    (scale, core, _), signs = monic(p), known.signs(p)
    span, whole = known.range(core), known.range(p)
    nearest = whole.low if signs == POS else whole.high if signs == NEG else None
    if not nearest or core not in known.bounds:
        return tidy(has_sign(p, signs))
    is_from_below = (signs == POS) == (scale > 0)
    side = span._replace(high=None) if is_from_below else span._replace(low=None)
    fact = normal(bounded(core, side))
    return tidy(has_sign(p, signs) if fact is TRUE else fact)


def grounds(p: Term, known: State) -> list[Line]:
    """The facts from which the sign of a normal form is plain."""
    if p.op == "num":
        return []
    core = monic(p)[1]
    if not p.free and core.op == "sum" and (near := value_text(p)):
        return [f"{show(tidy(p))} is {near}"]
    if core.op in ("sum", "mul") and (core in known.bounds or core in known.holes):
        return [_sharpest(p, known)]
    found: list[Line] = []
    for monomial, _ in summands(core):
        powers = [(monomial, 1)] if monomial in known.bounds else factors(monomial)
        for atom, n in powers:
            if atom.op == "num":
                continue
            if n % 2 == 0 and known.signs(atom) & NIL:
                found.append(SQUARES)
            elif not atom.free and core.op == "sum" and (near := value_text(atom)):
                found.append(f"{show(tidy(atom))} is {near}")
            elif atom.op == "relu" and atom not in known.bounds:
                found.append("relu is never negative")
            elif atom.op == "exp" and atom not in known.bounds:
                is_a_power = any(t.op == "log" and not t.free for t in subterms(atom))
                found.append(
                    f"{'a power of a positive number' if is_a_power else 'exp'} is positive"
                )
            elif atom.op == "softplus" and atom not in known.bounds:
                found.append("softplus is the log of a number above 1")
            elif (
                atom.op in ("silu", "gelu", "tanh")
                and not monic(p)[2]
                and known.signs(atom) != ANY
                and atom not in known.bounds
            ):
                found.append(f"{atom.op} has the sign of its argument")
            elif atom.op == "sum":
                found += grounds(atom, known)
            elif (fact := bounded(tidy(atom), known.range(atom))) is not TRUE:
                found.append(fact)
            elif not known.signs(atom) & NIL:
                found.append(compare(tidy(atom), "!=", 0))
    return list(dict.fromkeys(found))
