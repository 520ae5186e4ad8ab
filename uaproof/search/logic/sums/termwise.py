"""Inequalities between sums, term by term.

A polynomial in sums over one range is written as a single sum, whose general term is then proved to
have a sign. A product of two sums becomes a double sum, symmetric in its indices.
"""

from collections.abc import Iterator
from itertools import combinations, permutations

from uaproof.kernel.core.functions import ANALYTIC, ARITY
from uaproof.kernel.core.logic import at
from uaproof.kernel.core.polynomials import factors, linear, summands
from uaproof.kernel.core.terms import NEG, NIL, ONE, POS, ZERO, Term, apply, compare, product, total
from uaproof.search.logic import library
from uaproof.search.logic.context import Context, Strategy
from uaproof.search.logic.instances import instantiate
from uaproof.search.logic.laws.exponentials import without_logarithms
from uaproof.search.logic.sums.terms import Terms
from uaproof.search.logic.syntax import (
    bare,
    cancelled,
    closed_terms,
    is_inverse,
    outer_terms,
    replaced,
    slope_and_rest,
    universals,
)

MOST_MONOMIALS = 60
"""In a polynomial that is tried. Squaring twice, to remove roots, soon makes hundreds."""

Attempt = tuple[Term, tuple[int, ...]]
"""A polynomial, and the signs to try for it: 1 for at least 0, -1 for at most, 0 for equal."""
_EITHER = (1, -1)


def compare_terms(context: Context, prove: Strategy) -> Iterator[None]:
    """Yield after each fact that is added, so that the caller can see whether it suffices."""
    for p, signs in _attempts(context):
        by_range: dict[tuple[Term, ...], list[Term]] = {}
        for atom in (a for m, _ in summands(p) for a, _ in factors(m) if a.op == "bigsum"):
            by_range.setdefault(atom.args[1:], []).append(atom)
        for sums in by_range.values():
            if _has_sign(Terms(context, sums[0]), p, sums, signs, prove):
                yield


def _has_sign(
    terms: Terms, p: Term, sums: list[Term], signs: tuple[int, ...], prove: Strategy
) -> bool:
    """Add the first of the signs that some general term of p can be shown to have."""
    return any(
        _bounded(terms, general, sign, prove)
        for sign in signs
        for general in _general_terms(terms, linear([(p, sign or 1)]), sums)
    )


def _bounded(terms: Terms, general: Term, sign: int, prove: Strategy) -> bool:
    context, body = terms.context, terms.form(cancelled(terms.form(general)))
    premise = terms.each(compare(body, ">=" if sign else "==", 0))
    if not (
        context.is_new("termwise", context.form(premise)) and context.establish(premise, prove)
    ):
        return False
    lemma = library.NONNEGATIVE if sign else library.VANISHING
    for fact in lemma.use(context, terms.of(body), *terms.ends):
        for universal, asserted in universals(fact.statement):
            if asserted:
                instantiate(context, universal, terms.ends[0])
    return True


def _attempts(context: Context) -> Iterator[Attempt]:
    """The comparisons and arguments that have sums in them: first those of the conclusion."""
    stated = [f for f in context.at_hand() if f.is_stated and f not in context.goals]
    for fact in [*reversed(context.goals), *(stated if context.depth == 0 else ())]:
        form, is_goal = _simplified(context, fact.form), fact in context.goals
        nodes = [t for t in outer_terms(form) if "bigsum" in t.ops]
        for t in reversed(nodes):
            if t.op == "cmp" and (is_goal or len(t.args[0].args) > 2):
                signs = _signs_against(t, is_alone=t is form)
                yield from ((p, signs) for p in _without_roots_and_denominators(context, t.args[0]))
        if is_goal and form.op == "cmp":
            signs = (1,) if form.data & NEG else (-1,)
            yield from ((p, signs) for p in _at_extremes(context, form.args[0]))
        if is_goal and "log" in form.ops:
            yield from ((p, _EITHER) for p in without_logarithms(context) if "bigsum" in p.ops)
        calls = [t for t in nodes if t.op in ARITY or t.op == "apply"]
        yield from ((p, _EITHER) for p in _arguments(context, calls))


def _signs_against(comparison: Term, is_alone: bool) -> tuple[int, ...]:
    """The signs worth trying for a compared polynomial. Alone, only one can contradict it."""
    if comparison.data == NEG | POS:
        return (0,)
    if comparison.data == NIL or not is_alone:
        return _EITHER
    return (1,) if comparison.data & NEG else (-1,)


def _arguments(context: Context, calls: list[Term]) -> Iterator[Term]:
    """The gap between the arguments of a function that is called twice, and then each argument."""
    for first, second in combinations(calls, 2):
        if [first, second] == [t for t in calls if (t.op, t.data) == (first.op, first.data)]:
            gap = context.form(first.args[0] - second.args[0])
            yield from _without_roots_and_denominators(context, gap)
    yield from (t.args[0] for t in calls if t.args[0].op == "sum")


def _at_extremes(context: Context, p: Term) -> Iterator[Term]:
    """With each maximum of sums replaced by its term at the index where one of them is attained."""
    extremes = [t for t in outer_terms(p) if t.op in library.EXTREMES and "bigsum" in t.ops]
    for universal, name in list(context.witnesses.items()):
        changes = {t: at(t, name) for t in extremes if t.args[1:] == universal.args[1:]}
        if not changes.keys().isdisjoint(closed_terms(universal)):
            for case in _branches(context, context.form(replaced(p, changes))):
                yield from _without_roots_and_denominators(context, case)


def _branches(context: Context, p: Term) -> list[Term]:
    """The polynomial on both sides of the kink of a ReLU or an absolute value of a sum."""
    kinks = [m for m, _ in summands(p) if m.op == "relu" and "bigsum" in m.ops]
    if not kinks:
        return [p]
    return [context.form(replaced(p, {kinks[0]: side})) for side in (kinks[0].args[0], ZERO)]


def _simplified(context: Context, form: Term) -> Term:
    """With the derivatives and sums that have been evaluated put in."""
    for _ in context.equals:
        if form is (form := context.form(replaced(form, context.equals))):
            break
    return form


def _without_roots_and_denominators(context: Context, p: Term) -> Iterator[Term]:
    """The polynomial, then others that should have its sign."""
    p = context.form(cancelled(p))
    for _ in range(4):
        atoms = [(a, n) for m, _ in summands(p) for a, n in factors(m) if "bigsum" in a.ops]
        if len(p.args) > MOST_MONOMIALS:
            return
        if roots := [a for a, _ in atoms if bare(a).op == "sqrt"]:
            rooted = [(m, c) for m, c in summands(p) if any(a in roots for a, _ in factors(m))]
            sign = 1 if len(rooted) == 1 and rooted[0][1] > 0 else -1
            one = linear(rooted if len(rooted) == 1 else [(m, c) for m, c in summands(p) if c < 0])
            p = context.form(cancelled(context.form(sign * (one**2 - (p - one) ** 2))))
            continue
        poles = [(n, a.args[0].args[0]) for a, n in atoms if is_inverse(a)]
        if not poles or any(bare(a).op == "log" for a, _ in atoms):
            yield p
            return
        n, pole = max(poles, key=lambda pair: pair[0])
        p = context.form(cancelled(context.form(p * pole**n)))


def _general_terms(terms: Terms, p: Term, sums: list[Term]) -> Iterator[Term]:
    """Terms whose sum is p, or its part that has these sums."""
    rest, *by_degree = _by_degree(p, sums)
    if len(by_degree) > 2:
        return
    general = total(_opened(terms, part, sums) / n for n, part in enumerate(by_degree, 1))
    weights = _weights(terms, p)
    if len(by_degree) == 2 and by_degree[0] is not ZERO:
        # A single sum becomes a double one when it is multiplied by weights that add up to 1.
        single, double = (_opened(terms, part, sums) for part in by_degree)
        yield from ((single + by_degree[0] * w + double) / 2 + rest * w for w in weights)
    if rest is ZERO or len(set(sums)) > 1:
        yield general
    if "log" in p.ops:  # Gibbs' inequality compares two distributions, by log(u) <= u - 1.
        for first, second in permutations(weights, 2):
            yield general + rest * first + second - first
    if rest is not ZERO:
        yield from (general + rest * weight for weight in weights)
        if (line := slope_and_rest(rest, terms.ends[1])) and line[1] is not ZERO:
            yield general + line[0]  # Only the multiple of the length is shared out.
        yield from (
            general + rest * w + bend for w in weights if (bend := _tangent(terms, rest, w))
        )


def _by_degree(p: Term, sums: list[Term]) -> list[Term]:
    """The parts of p of degree 0, 1 and so on in the sums."""
    degrees = {m: sum(n for atom, n in factors(m) if atom in sums) for m, _ in summands(p)}
    top = max(degrees.values())
    return [linear(pair for pair in summands(p) if degrees[pair[0]] == n) for n in range(top + 1)]


def _opened(terms: Terms, p: Term, sums: list[Term]) -> Term:
    """Each sum in turn gives way to its general term. These add up to p times its degree."""
    return total(
        c * n * at(atom, terms.index) * product((dict(factors(m)) | {atom: n - 1}).items())
        for m, c in summands(p)
        for atom, n in factors(m)
        if atom in sums
    )


def _tangent(terms: Terms, p: Term, weight: Term) -> Term | None:
    """Terms that add up to 0, and put a function of a mean on its tangent, as for Jensen."""
    parts = []
    for m, c in summands(p):
        node = bare(m)
        if (node.op in ANALYTIC or node in terms.context.slopes) and "bigsum" in node.ops:
            mean = node.args[0]
            sums = [t for t in outer_terms(mean) if t.op == "bigsum" and t.args[1:] == terms.ends]
            if len(by_degree := _by_degree(mean, sums)) == 2:
                gap = _opened(terms, by_degree[1], sums) - by_degree[1] * weight
                slope = terms.context.slopes.get(node) or apply(ANALYTIC[node.op].slope, mean)
                parts.append(c * slope * gap)
    return total(parts) if parts else None


def _weights(terms: Terms, p: Term) -> list[Term]:
    """General terms that should add up to 1."""
    found = []
    for fact in terms.context.stated():
        if fact.form.op == "cmp" and fact.form.data == NIL:
            parts = dict(summands(fact.form.args[0]))
            constant = parts.pop(ONE, None)
            if constant and all(m.op == "bigsum" and m.args[1:] == terms.ends for m in parts):
                found.append(total(-c / constant * at(m, terms.index) for m, c in parts.items()))
    for t in outer_terms(p):
        if t.op == "log" and (inner := t.args[0]).op == "bigsum" and inner.args[1:] == terms.ends:
            found.append(at(inner, terms.index) / inner)
    low, high = terms.ends
    return [*found, 1 / (high - low + 1)]
