"""Quantifiers: a name for each counterexample, and instances at the terms that occur."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, permutations

from uaproof.kernel.core.functions import ARITY
from uaproof.kernel.core.logic import function
from uaproof.kernel.core.polynomials import irreducibles, summands
from uaproof.kernel.core.rules.quantifiers import Instantiate
from uaproof.kernel.core.terms import ONE, ZERO, Term, all_of, call, compare, num, product, var
from uaproof.search.logic.arrays import simple_arrays
from uaproof.search.logic.context import LATER, Context, Fact
from uaproof.search.logic.matching import matches
from uaproof.search.logic.syntax import (
    CALCULUS,
    closed_terms,
    coefficients,
    inner_terms,
    is_closed,
    is_whole_form,
    outer_terms,
    slope_and_rest,
    universals,
)
from uaproof.tactics.logic.equality import Congruence

MOST_GENERATIONS = 3
"""An instance may bring new terms, and so further instances. Two quantifiers need two rounds."""
MOST_FACTS = 400
"""Past this, z3 takes longer to find nothing than a proof has ever needed."""
MOST_GUESSES = 12
"""Values to try for one real variable that no function's argument gives away."""
_ARGUMENTS = (ZERO, ONE, -ONE, num(10), num(-10))
"""What a function's argument is set to, in search of a value: near 0, and in each tail."""

Place = tuple[object, int]


def quantifiers(context: Context) -> Iterator[tuple[Fact, Term, bool]]:
    """Each `forall` in the facts, as it was written if it can be, and whether it is asserted."""
    seen: set[tuple[Term, bool]] = set()
    for fact in list(context.facts.values()):
        if "forall" in fact.form.ops:
            present = set(universals(fact.form))
            present -= {(fact.about, True), (fact.about, False)}
            for universal, asserted in (*universals(fact.statement), *universals(fact.form)):
                key = context.form(universal), asserted
                if key in present and key not in seen:
                    seen.add(key)
                    yield fact, universal, asserted


def instantiate(context: Context, universal: Term, *values: Term, generation: int = 1) -> bool:
    """Add one instance, and say whether it is new."""
    form = context.form(universal)
    keys = [value if value.op == "lambda" else context.form(value) for value in values]
    if not context.is_new("instance", form, *keys):
        return False
    known = context.known().get(form)
    step = Instantiate(universal, values, known is None, LATER)
    for fact in context.add_step(step, () if known is None else (known,), generation, guess=True):
        fact.about = fact.about or form
    return True


def saturate(context: Context) -> None:
    """Introduce and instantiate until nothing new comes, within the limits."""
    size = -1
    while size < len(context.facts) < MOST_FACTS:
        size = len(context.facts)
        context.budget.tick()
        found = list(quantifiers(context))
        known = context.known()
        for fact, universal, asserted in found:
            form = context.form(universal)
            if not asserted and form not in known:
                context.witness(universal, fact.generation, fact.is_guess)
        arguments = _arguments(context)
        for fact, universal, asserted in found:
            if asserted and universal.data[1] != "function":
                for value, born in _triggered(context, context.form(universal), arguments):
                    generation = max(born + 1, fact.generation + (universal.data[1] == "real"))
                    if generation <= MOST_GENERATIONS and len(context.facts) < MOST_FACTS:
                        instantiate(context, universal, value, generation=generation)
    _add_equal_indices(context)


def _add_equal_indices(context: Context) -> None:
    """Where a fact asks if two indices are equal: then the goal's formulas are equal at both.

    The solver knows that of a vector's entries, but not of a product with a function of the index.
    """
    compared = [fact.form.args[0] for fact in context.goals if fact.form.op == "cmp"]
    formulas = [p for p in compared if "mul" in p.ops and "apply" not in p.ops]
    for test in list(outer_terms(*context.facts)) if formulas else ():
        if test.op != "cmp" or len(test.free) != 2 or not test.free <= context.whole:
            continue
        for old, new in permutations(sorted(test.free)):
            if context.form(compare(var(old), "==", var(new))) is not test:
                continue
            for p in formulas:
                if old in p.free and new not in p.free and context.is_new("equal", p, old, new):
                    step = Congruence(function((old,), p), (var(old),), (var(new),), LATER)
                    context.add_step(step, guess=True)


def _places(t: Term) -> Iterator[tuple[Place, Term]]:
    """The arguments of a canonical node that can give a value to a variable, each by its place."""
    if t.op == "apply":
        yield from (((t.data, i), a) for i, a in enumerate(t.args))
    elif t.op in CALCULUS and t.op != "integral":
        yield (t.args[0], 0), t.args[1]
        if t.args[0].op == "apply":
            yield (t.args[0].data, 0), t.args[1]
    elif t.op == "iterate":
        yield from (((t.args[0], i), a) for i, a in enumerate(t.args[1:]))


def _arguments(context: Context) -> dict[Place, dict[Term, int]]:
    """The closed terms in each place, each with the generation in which it first came."""
    found: dict[Place, dict[Term, int]] = {}
    for fact in context.facts.values():
        if "places" not in (memo := fact.form.memo):
            places = (pair for t in inner_terms(fact.form) for pair in _places(t))
            memo["places"] = [(place, a) for place, a in places if is_closed(a)]
        for place, argument in memo["places"]:
            terms = found.setdefault(place, {})
            terms[argument] = min(terms.get(argument, fact.generation), fact.generation)
    return found


def _triggered(
    context: Context, form: Term, arguments: dict[Place, dict[Term, int]]
) -> Iterator[tuple[Term, int]]:
    """Values at which the body of a canonical `forall` speaks of a term that occurs."""
    (name, sort), variable = form.data, var(form.data[0])
    if "triggers" not in form.memo:
        places = dict.fromkeys(pair for t in inner_terms(form.args[0]) for pair in _places(t))
        lines = [(place, slope_and_rest(a, variable)) for place, a in places if name in a.free]
        form.memo["triggers"] = [
            (p, *line) for p, line in lines if line and all(map(is_closed, line))
        ]
    for place, slope, rest in form.memo["triggers"]:
        for argument, born in arguments.get(place, {}).items():
            value = _quotient(context, context.form(argument - rest), slope)
            if value is not None and (sort == "real" or is_whole_form(value, context.whole)):
                yield value, born
    if sort == "whole" and not form.memo["triggers"]:
        for other, fact in list(context.introduced.items()):
            if other in context.whole and fact.form in context.facts:
                yield var(other), fact.generation
        stated = [f.form for f in context.stated()]
        named = all_of(f for f in stated if "forall" not in f.ops).free & context.whole
        for other in sorted(named - all_of(form.args[1:]).free):
            yield var(other), 0


def _quotient(context: Context, p: Term, divisor: Term) -> Term | None:
    """A quotient of canonical forms. A divisor with several terms must leave no remainder."""
    if len(list(summands(divisor))) == 1 or p is ZERO:
        return context.form(p / divisor)
    if p.op != "sum":
        return None
    (scale, above), (unit, below) = irreducibles(p), irreducibles(divisor)
    powers = Counter(dict(above))
    powers.subtract(dict(below))
    if any(n < 0 for n in powers.values()):
        return None
    return context.form(scale / unit * product((+powers).items()))


def guess_values(context: Context) -> None:
    """Instances at values that no argument suggests: ends, solutions, vertices and matches."""
    for fact, universal, asserted in list(quantifiers(context)):
        if not asserted or fact.generation > 1:
            continue
        form = context.form(universal)
        if form.data[1] == "whole" and form.args[1:]:
            values = list(form.args[1:])
        elif form.data[1] == "function":
            values = simple_arrays(form) if fact in context.goals or fact.generation else []
        elif form.memo.get("triggers") and fact not in context.goals:
            values = []
        else:
            values = list(dict.fromkeys(map(context.form, _solutions(context, form))))
        for value in values[:MOST_GUESSES]:
            instantiate(context, universal, value, generation=fact.generation + 1)


def match_lemmas(context: Context) -> None:
    """Instances of statements about all vectors or functions, whose terms are those at hand."""
    for _, universal, asserted in list(quantifiers(context)):
        is_general = universal.data[1] == "function" or universal.args[0].op == "forall"
        if asserted and is_general:
            for values in matches(context, universal):
                instantiate(context, universal, *values)


def _solutions(context: Context, form: Term) -> Iterator[Term]:
    """Values that make a comparison tight, a quadratic extreme, or an argument plain."""
    name, variable, roots = form.data[0], var(form.data[0]), []
    nodes = [t for t in inner_terms(form.args[0]) if name in t.free]
    for p in (t.args[0] for t in nodes if t.op == "cmp"):
        if (line := slope_and_rest(p, variable)) and all(map(is_closed, line)):
            roots.append(-line[1] / line[0])
        parts = coefficients(p, variable)
        if max(parts) == 2 and all(map(is_closed, parts.values())):
            c, b, a = (parts.get(n, ZERO) for n in range(3))
            yield from (-b / (2 * a), -(c + 1) / b)
    for t in nodes:
        line = slope_and_rest(t.args[0], variable) if t.op in ARITY else None
        if line and all(map(is_closed, line)):
            yield from ((argument - line[1]) / line[0] for argument in _ARGUMENTS)
    if form.data[1] == "whole":
        roots = [call("floor", root) for root in roots]
    yield from roots
    yield from ((a + b) / 2 for a, b in combinations(roots, 2))
    yield from (root + step for root in roots for step in (1, -1))
    yield from (ZERO, ONE)
    others = [t for t in closed_terms(*context.facts) if t.op == "var"]
    yield from others
    yield from (sign * (call("abs", t) + 1) for t in others for sign in (1, -1))  # Beyond a bound.
