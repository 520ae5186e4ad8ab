"""Invariants of a recursion, guessed from its first values and then proved by induction."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations_with_replacement
from math import prod
from random import Random

from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.laws import simplified
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.logic import at
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.ranges import Range
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    LOGICAL,
    ONE,
    ZERO,
    Term,
    all_of,
    call,
    combination,
    compare,
    make,
    num,
    product,
    substitute,
    total,
    var,
)
from uaproof.search.logic.context import Context, Strategy
from uaproof.search.logic.induction import induct
from uaproof.search.logic.syntax import outer_terms, replaced
from uaproof.search.tools.elimination import echelon

HIGHEST_DEGREE = 4
"""Of a closed form, in the count, the parameters and the other recursions: sums of cubes need 4."""
MOST_MONOMIALS = 130
SPARE_SAMPLES = 8
"""More samples than unknown coefficients, so that a fit is no accident."""
MOST_TURNS = 9
"""The first instances that are sampled."""
_RECURSIONS = ("bigsum", "bigprod", "iterate")


def add_invariants(context: Context, prove: Strategy) -> Iterator[None]:
    """Yield after each invariant that is proved: a range of an iterate, or a closed form."""
    stated = [fact.form for fact in context.facts.values() if not fact.is_guess]
    plain = [form for form in stated if form.ops.isdisjoint(LOGICAL) and len(form.free) == 1]
    box = State().assume(*plain)
    given = outer_terms(*(fact.form for fact in context.stated()))
    for atom in [t for t in given if t.op in _RECURSIONS and "apply" not in t.ops]:
        name = context.fresh("whole", "m")
        count, start = (1, ZERO) if atom.op == "iterate" else (2, atom.args[1] - 1)
        general = make(atom.op, (*atom.args[:count], var(name), *atom.args[count + 1 :]), atom.data)
        if start.op != "num" or not context.is_new("invariant", atom):
            continue
        whole = context.whole | {name}
        features = _features(general, var(name), whole)
        try:
            samples = _samples([general, *features], name, int(start.data), box, whole)
        except GaveUp:
            continue
        ranges = [
            _range(t, [row[k] for row in samples])
            for k, t in enumerate([general, *features])
            if t.op == "iterate"
        ]
        for guess in (*ranges, _closed_form(general, features, samples)):
            if guess and induct(
                context, name, start, guess, prove, "an invariant", atom.args[count]
            ):
                yield


def _features(atom: Term, count: Term, whole: frozenset[str]) -> list[Term]:
    """What a closed form may be a polynomial in: the parts of the last term, and the parameters."""
    last = canonical(at(atom, count), whole) if atom.op != "iterate" else ZERO
    found = [t for t in outer_terms(last) if t.op == "iterate"]
    for m, _ in summands(last):
        powers = product(
            (a, n)
            for a, n in factors(m)
            if a.op in ("exp", "cos", "total") and count.data in a.free
        )
        found += [powers] * (powers is not ONE and powers not in found)
    if atom.op == "iterate":  # An affine map repeats as a power of its slope.
        slope = canonical(at(atom, ONE) - at(atom, ZERO))
        found += [call("pow", slope, count)] * (slope not in (ZERO, ONE))
    parameters = [var(name) for name in sorted(atom.free - {count.data})]
    return [*found, *parameters, count]


def _samples(
    terms: list[Term], name: str, start: int, box: State, whole: frozenset[str]
) -> list[list[fmpq]]:
    """The terms' exact values at small counts and random parameters. Raises GaveUp."""
    random, rows = Random(0), []
    names = sorted(all_of(terms).free - {name})
    for k in range(MOST_MONOMIALS + SPARE_SAMPLES if names else 3 * MOST_TURNS):
        point = {other: num(_inside(box.box(other), random, other in whole)) for other in names}
        point[name] = num(start + (k % MOST_TURNS if names else k))
        rows.append([_value(substitute(t, point)) for t in terms])
    return rows


def _inside(span: Range, random: Random, is_whole: bool) -> fmpq:
    low = (
        span.low if span.low is not None else (span.high if span.high is not None else 2) - fmpq(4)
    )
    high = span.high if span.high is not None else low + 9
    value = low + (high - low) * fmpq(random.randrange(1, 97), 97)
    return fmpq(value.ceil()) if is_whole else value


@lru_cache(maxsize=1 << 14)
def _value(t: Term) -> fmpq:
    """The value of a closed term, if it is rational. Raises GaveUp."""
    changes = {}
    for node in outer_terms(t):
        if node.op in _RECURSIONS:
            first, second = map(_value, node.args[1:])
            if node.op == "iterate":
                for _ in range(int(first)):
                    second = _value(at(node, second))
                changes[node] = num(second)
            else:
                values = [num(_value(at(node, k))) for k in range(int(first), int(second) + 1)]
                changes[node] = (
                    total(values) if node.op == "bigsum" else product((v, 1) for v in values)
                )
    found = canonical(replaced(t, changes))
    if found.op != "num" and found.ops.isdisjoint(LOGICAL):
        found = simplified(found)
    if found.op != "num" or found.data.height_bits() > 4000:
        raise GaveUp("A first instance is not a rational number of moderate size.")
    value: fmpq = found.data
    return value


def _range(atom: Term, values: list[fmpq]) -> Term | None:
    """The whole numbers between which an iterate seems to stay, on the sides where it does."""
    early = values[::MOST_TURNS] + values[1::MOST_TURNS]
    low, high = fmpq(min(early).floor()), fmpq(max(early).ceil())
    sides = [compare(low, "<=", atom)] * (min(values) >= low)
    sides += [compare(atom, "<=", high)] * (max(values) <= high)
    return all_of(sides) if sides else None


def _closed_form(atom: Term, features: list[Term], samples: list[list[fmpq]]) -> Term | None:
    """A linear relation of least degree between the recursion and monomials in the features.

    The recursion may be multiplied by a parameter, as a geometric sum is by 1 - q.
    """
    factors_ = [(0,), *((0, k) for k, t in enumerate(features[:-1], 1) if t.op == "var")]
    for degree in range(HIGHEST_DEGREE + 1):
        choices = (
            combinations_with_replacement(range(1, len(features) + 1), d) for d in range(degree + 1)
        )
        columns = [*(c for some in choices for c in some), *factors_]
        if len(columns) + SPARE_SAMPLES > len(samples):
            return None
        rows = [
            [prod((row[k] for k in column), start=fmpq(1)) for column in columns]
            for row in samples[: 2 * len(columns) + 3 * MOST_TURNS]
        ]
        pivots = echelon(rows)
        for j in range(len(columns) - len(factors_), len(columns)):
            if j not in pivots:
                monomials = [
                    product(([atom, *features][k], 1) for k in column) for column in columns
                ]
                parts = [(monomials[pivot], row[j]) for pivot, row in pivots.items() if row[j]]
                return compare(monomials[j], "==", combination(parts))
    return None
