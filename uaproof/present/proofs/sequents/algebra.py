"""The algebra within a proof of the logic, where sums and entries are mere numbers."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.analysis.laws import is_zero
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.logic import within
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.terms import (
    NIL,
    ONE,
    ZERO,
    Term,
    combination,
    compare,
    make,
    product,
    rewrite,
    substitute,
    var,
)
from uaproof.present.document import Block
from uaproof.present.proofs.algebra.atoms import Atoms, with_powers
from uaproof.present.proofs.algebra.kinks import by_kinks
from uaproof.present.proofs.algebra.signs import told, why
from uaproof.present.proofs.facts import Known, readable


def _comparisons(facts: Sequence[Term]) -> list[Term]:
    return [fact for fact in facts if fact.op == "cmp"]


def is_plain(goal: Term, facts: Sequence[Term]) -> bool:
    """Whether it is a comparison that is true as soon as it is simplified by the facts."""
    with suppress(Rejected, TooLarge):
        aim = Atoms().aim(goal, _comparisons(facts))
        return goal.op == "cmp" and aim.follows(aim.goal)
    return False


def is_by_laws(goal: Term, facts: Sequence[Term]) -> bool:
    """Whether it is an equation that the laws of exp and log give at once."""
    if goal.op != "cmp" or goal.data != NIL or goal.ops.isdisjoint({"exp", "log"}):
        return False
    with suppress(Rejected, TooLarge):
        aim = Atoms().aim(goal, (fact for fact in _comparisons(facts) if fact.data != NIL))
        left, right = aim.goal.args
        gap = aim.known.normal(left - right)
        return gap is not ZERO and gap.ops <= RIGID and is_zero(gap, aim.known)
    return False


def worked_out(goal: Term, facts: Sequence[Term]) -> list[Block]:
    """Why an inequality follows from the facts, if that takes cases or factors. Else nothing."""
    if goal.op != "cmp" or goal.data == NIL:
        return []
    atoms = Atoms()
    with suppress(Rejected, TooLarge):
        aim = atoms.aim(goal, _comparisons(facts))
        if aim.known.absurd or aim.follows(aim.goal):
            return []
        sign = why(aim.goal, aim.known)
        if sign and not sign.names:
            blocks = told(aim.goal, sign, aim.known)
        else:
            blocks = by_kinks(aim) or by_kinks(aim, *aim.facts)
        return [block.mapped(atoms.restored) for block in blocks]
    return []


def by_linearity(t: Term, known: Known) -> Term:
    """The term with each sum split into its parts, and with constant factors outside it."""

    def count(relu: Term) -> Term:
        return relu.args[0] if known.has(compare(relu.args[0], ">=", 0)) else relu

    def sifted(total: Term) -> Term:
        """A sum whose terms have the factor if(i == j, 1, 0) is its term at j."""
        (body, low, high), index = total.args, var(total.data[0])
        for factor, _ in factors(body):
            is_indicator = factor.op == "if" and factor.args[1:] == (ONE, ZERO)
            test = factor.args[0] if is_indicator else ZERO
            if test.op == "cmp" and test.data == NIL and index in test.args:
                place = test.args[test.args[0] is index]
                if index.data not in place.free and known.has(within(low, place, high)):
                    return substitute(body, {index.data: place})
        return total

    form = readable(rewrite(canonical(t, known.whole), "relu", count))
    if (shorter := rewrite(form, "bigsum", sifted)) is not form:
        form = readable(rewrite(canonical(shorter, known.whole), "relu", count))
    return with_powers(rewrite(form, "mul", _cancelled))


def _cancelled(t: Term) -> Term:
    powers = Counter[Term]()
    for factor, exponent in factors(t):
        powers[factor] += exponent
    return product((factor, exponent) for factor, exponent in powers.items() if exponent)


def with_factors_outside(total: Term, known: Known) -> Term:
    """One sum by linearity, in a form that cancels nothing."""
    if (form := by_linearity(total, known)).op != "num":
        return form
    index, parts = total.data[0], []
    for monomial, scale in summands(readable(total.args[0])):
        inside = product((f, n) for f, n in factors(monomial) if index in f.free)
        outside = [(f, n) for f, n in factors(monomial) if index not in f.free]
        rest = make("bigsum", (inside, *total.args[1:]), total.data)
        parts.append((product([(rest, 1), *outside]), scale))
    return combination(parts)


def is_its_own(total: Term, known: Known) -> bool:
    """Whether linearity leaves a sum as it is."""
    return canonical(total, known.whole).op not in ("sum", "mul", "num")
