"""Sums that count: of the entries of a vector with two values, and of threshold units."""

from collections.abc import Iterator
from itertools import product

from flint import fmpq

from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.logic import applied, at, fold, for_each, function, implies
from uaproof.kernel.core.terms import ONE, Term, any_of, call, compare, num, var
from uaproof.search.logic.library import WHOLE_SUM
from uaproof.search.logic.syntax import outer_terms, replaced
from uaproof.search.sizes.domains import cube
from uaproof.search.sizes.script import Script
from uaproof.search.sizes.sums import lemmas

_LEVELS = {"step": (0, 1), "sign": (-1, 0, 1)}
_MOST_UNITS = 3
"""In the general term of a sum, whose values are listed."""


def count_entries(script: Script, whole_sum: Term, facts: list[Term]) -> list[Term]:
    """Name how many entries have the larger of their two values, if the sum is that of a vector.

    The first fact that it adds is the sum's value.
    """
    k, form = script.new_name("k"), script.form(whole_sum)
    cubes = (c for c in map(cube, facts) if c and script.form(c.entry_sum(k)) is form)
    if (vector := next(cubes, None)) is None:
        return []
    bit = vector.scaled(applied(vector.name, var(k)))
    values = function((k,), bit), ONE, vector.length
    known = [script.cite(lemma, *values, using=facts) for lemma in (lemmas.TALLY, WHOLE_SUM)]
    count = script.name_whole(call("floor", fold("bigsum", k, ONE, vector.length, bit)), "m")
    known += [script.sequent.hypotheses[-1], *(f for f in facts if "forall" not in f.ops)]
    statements = (
        compare(whole_sum, "==", vector.sum_with(count)),
        compare(0, "<=", count),
        compare(count, "<=", vector.length),
    )
    return [script.have(statement, known) for statement in statements]


def count_signs(script: Script, goal: Term, facts: list[Term]) -> Iterator[Term]:
    """Add what the product of a vector of signs is, in terms of their sum, if the goal has it."""
    k = script.new_name("k")
    for vector in filter(None, map(cube, facts)):
        entry = applied(vector.name, var(k))
        signs = script.form(fold("bigprod", k, ONE, vector.length, entry))
        if vector.low == -1 and vector.high == 1 and signs in outer_terms(script.form(goal)):
            is_negative = function((k,), (1 - entry) / 2)
            yield script.cite(lemmas.PRODUCT_OF_SIGNS, is_negative, ONE, vector.length, using=facts)


def count_units(script: Script, goal: Term, facts: list[Term]) -> list[Term]:
    """Where a test asks if all the units of some sums are on, or all off: that the sums tell."""
    found = []
    for test in _tests(goal):
        sums = {t: levels for t in outer_terms(test) if (levels := _levels(script, t))}
        for extremes in product(*((levels[0], levels[-1]) for levels in sums.values())):
            totals = {t: level * _length(t) for t, level in zip(sums, extremes, strict=True)}
            if script.form(replaced(test, totals)).op == "num":
                for (whole_sum, levels), extreme in zip(sums.items(), extremes, strict=True):
                    found += _all_or_short(script, whole_sum, levels, extreme, facts)
    return list(dict.fromkeys(found))


def _length(whole_sum: Term) -> Term:
    return canonical(whole_sum.args[2] - whole_sum.args[1] + 1)


def _tests(goal: Term) -> Iterator[Term]:
    for t in outer_terms(goal):
        if t.op in _LEVELS:
            yield t.args[0]
        elif t.op == "cmp":
            yield t.args[0] - t.args[1]


def _levels(script: Script, whole_sum: Term) -> list[fmpq]:
    """The values, in order, of the general term of a sum of threshold units with fixed weights."""
    if whole_sum.op != "bigsum":
        return []
    units = [t for t in outer_terms(whole_sum.args[0]) if t.op in _LEVELS]
    if not 0 < len(units) <= _MOST_UNITS:
        return []
    values = [
        script.form(replaced(whole_sum.args[0], dict(zip(units, map(num, outputs), strict=True))))
        for outputs in product(*(_LEVELS[unit.op] for unit in units))
    ]
    levels = sorted({v.data for v in values}) if all(v.op == "num" for v in values) else []
    return levels if len(levels) > 1 else []


def _all_or_short(
    script: Script, whole_sum: Term, levels: list[fmpq], extreme: fmpq, facts: list[Term]
) -> list[Term]:
    """Add that a sum is extreme if each term is, and is otherwise at least one level short."""
    step = (levels[1] if extreme == levels[0] else levels[-2]) - extreme
    k, (low, high) = script.new_name("k"), whole_sum.args[1:]
    term = at(whole_sum, var(k))
    lemma = script.cite(lemmas.ALL_OR_SHORT, function((k,), (term - extreme) / step), low, high)
    known = [lemma, script.have(compare(low - 1, "<=", high), facts)]
    each, full = for_each(k, low, high, compare(term, "==", extreme)), extreme * _length(whole_sum)
    short = compare(whole_sum, ">=" if step > 0 else "<=", canonical(full + step))
    statements = implies(each, compare(whole_sum, "==", canonical(full))), any_of([each, short])
    return [script.compute(statement, known) for statement in statements]
