"""The laws of exp and log."""

from collections.abc import Iterator

from flint import fmpq

from uaproof.kernel.core.logic import implies
from uaproof.kernel.core.polynomials import factors, linear, summands
from uaproof.kernel.core.terms import (
    ONE,
    ZERO,
    Term,
    all_of,
    call,
    combination,
    compare,
    product,
    substitute,
    var,
)
from uaproof.search.logic.context import Context
from uaproof.search.logic.ground import add_identity
from uaproof.search.logic.laws.slopes import add_order, arguments_of
from uaproof.search.logic.syntax import (
    bare,
    cancelled,
    coefficients,
    is_inverse,
    outer_terms,
    replaced,
    slope_and_rest,
)

HIGHEST_POWER = 8
"""An exponential is written as a product of others only up to this power of each."""


def add_exponentials(context: Context, atoms: list[Term], combined: list[Term]) -> None:
    """Write exponentials as products and logarithms as sums, and take exp of comparisons."""
    exponents = arguments_of(context, [t for t in atoms if t.op == "exp"]) + combined
    comparisons = [*map(_sides, logarithmic_parts(context)), *_logarithms_of_sides(context, atoms)]
    for sides in comparisons:
        add_order(context, "exp", *sides)
        exponents += sides
    for exponent, above, below in as_products(list(dict.fromkeys(exponents))):
        is_product = compare(call("exp", exponent) * below, "==", above)
        _add_identity(context, implies(has_positive_arguments(exponent), is_product))
    for argument in arguments_of(context, [t for t in atoms if t.op == "log"]):
        _add_logarithm(context, argument)
        _add_logarithm(context, context.form(replaced(argument, context.equals)))
    _add_thresholds(context, atoms)


def _add_identity(context: Context, law: Term) -> None:
    if context.is_new("identity", law):
        add_identity(context, law, "the laws of exp and log")


def combined_exponents(context: Context) -> list[Term]:
    """The exponent of each product of exponentials in a goal that compares just two terms."""
    found = []
    for fact in context.goals:
        for m in _two_terms(fact.form):
            exponents = [(atom.args[0], n) for atom, n in factors(m) if atom.op == "exp"]
            if len(exponents) > 1:
                found.append(linear(exponents))
    return found


def _logarithms_of_sides(context: Context, atoms: list[Term]) -> Iterator[list[Term]]:
    """For a goal about exponents: the logarithms of two products that a fact compares."""
    if any(fact.form.ops & {"exp", "log"} for fact in context.goals):
        return
    for t in atoms:
        sides = _two_terms(t)
        has_exponentials = (any(atom.op == "exp" for atom, _ in factors(m)) for m in sides)
        if sides and all(has_exponentials) and any(m.op == "mul" for m in sides):
            yield [context.form(logarithm(m)[0]) for m in sides]


def _two_terms(t: Term) -> list[Term]:
    """The monomials of a comparison, if there are two."""
    terms = [m for m, _ in summands(t.args[0])] if t.op == "cmp" else []
    return terms if len(terms) == 2 else []


def without_logarithms(context: Context) -> Iterator[Term]:
    """Polynomials with the signs of the sums of logarithms that are compared."""
    for part in dict.fromkeys(logarithmic_parts(context)):
        sides = _sides(part)
        values = {side: above / below for side, above, below in as_products(sides)}
        first, second = (values.get(side, call("exp", side)) for side in sides)
        yield context.form(first - second)


def _sides(p: Term) -> list[Term]:
    """Two polynomials whose difference is p: by sign, or if all agree, with logarithms apart."""
    first = linear((m, c) for m, c in summands(p) if c > 0)
    if first in (p, ZERO):
        first = linear((m, c) for m, c in summands(p) if _is_log(m))
    return [first, linear([(first, 1), (p, -1)])]


def has_positive_arguments(exponent: Term) -> Term:
    """That each logarithm in it is defined."""
    return all_of(compare(t.args[0], ">", 0) for t in outer_terms(exponent) if t.op == "log")


def logarithmic_parts(context: Context) -> Iterator[Term]:
    """Sums of logarithms that are compared here, with what stands beside them."""
    forms = [
        fact.form
        for fact in context.facts.values()
        if "log" in fact.form.ops and not fact.is_law and (fact.owner is context or fact.is_stated)
    ]
    for p in (t.args[0] for t in outer_terms(*forms) if t.op == "cmp"):
        for m, c in summands(p):
            logs = [atom for atom, n in factors(m) if _is_log(atom) and n == 1]
            if len(logs) == 1 and (logs[0].free or m is logs[0]):
                cofactor = coefficients(m, logs[0])[1]
                for part in _quotients(context, linear([(p, 1 / abs(c))]), cofactor):
                    if _is_linear_in_logarithms(part):
                        is_reversed = part.op == "sum" and part.data[0] < 0
                        yield linear([(part, -1)]) if is_reversed else part


def _quotients(context: Context, p: Term, monomial: Term) -> list[Term]:
    """p over a monomial: the terms that it divides but for a constant, and then the whole."""
    divisor = dict(factors(monomial))
    divided = [(_divided(m, divisor), m, c) for m, c in summands(p)]
    multiples = linear((part, c) for part, _, c in divided if part is not None)
    others = linear((m, c) for part, m, c in divided if part is None)
    whole = context.form(multiples + others / product(divisor.items()))
    varying = linear((m, c) for m, c in summands(multiples) if m is not ONE)
    return list(dict.fromkeys([varying, context.form(cancelled(whole))]))


def _is_linear_in_logarithms(p: Term) -> bool:
    """Whether each logarithm is a term of its own."""
    return all(atom is m for m, _ in summands(p) for atom, _ in factors(m) if _is_log(atom))


def _is_log(atom: Term) -> bool:
    return bare(atom).op == "log"


def _divided(m: Term, divisor: dict[Term, int]) -> Term | None:
    powers = dict(factors(m))
    if any(powers.get(atom, 0) * n < n * n for atom, n in divisor.items()):
        return None
    return product(
        (atom, n - divisor.get(atom, 0)) for atom, n in powers.items() if n != divisor.get(atom, 0)
    )


def as_products(exponents: list[Term]) -> Iterator[tuple[Term, Term, Term]]:
    """Exponentials as quotients of powers of a few, and of the arguments of logarithms."""
    units: dict[Term, fmpq] = {}
    uses: dict[Term, int] = {}
    for p in exponents:
        for m, c in summands(p):
            start = fmpq(1) if _is_log(m) else fmpq()
            units[m], uses[m] = units.get(m, start).gcd(c), uses.get(m, 0) + 1
    for p in exponents:
        is_shared = [_is_log(m) or uses[m] > 1 for m, _ in summands(p)]
        powers = [(m, int(c / units[m])) for m, c in summands(p)]
        if not any(is_shared) or any(abs(n) > HIGHEST_POWER for _, n in powers):
            continue
        bases = [
            bare(m).args[0] if _is_log(m) and units[m] == 1 else call("exp", units[m] * m)
            for m, _ in powers
        ]
        above = product((base, n) for base, (_, n) in zip(bases, powers, strict=True) if n > 0)
        below = product((base, -n) for base, (_, n) in zip(bases, powers, strict=True) if n < 0)
        yield p, above, below


def _add_logarithm(context: Context, argument: Term) -> None:
    """The logarithm of a product of positive numbers is the sum of theirs."""
    if argument.op == "mul" or is_inverse(argument):
        logs, positive = logarithm(argument)
        _add_identity(context, implies(positive, compare(call("log", argument), "==", logs)))


def logarithm(m: Term) -> tuple[Term, Term]:
    """The logarithm of a monomial, factor by factor, and the condition that all are positive."""
    powers = [(t.args[0].args[0], -n) if is_inverse(t) else (t, n) for t, n in factors(m)]
    logs = combination((t.args[0] if t.op == "exp" else call("log", t), n) for t, n in powers)
    return logs, all_of(compare(t, ">", 0) for t, _ in powers)


def _add_thresholds(context: Context, atoms: list[Term]) -> None:
    """Compare a power such as 2^n with its value at each number above 1 that n is compared with."""
    for power in atoms:
        if power.op != "exp" or len(power.free) != 1 or not power.free <= context.whole:
            continue
        (name,) = power.free
        for t in atoms:
            line = slope_and_rest(t.args[0], var(name)) if t.op == "cmp" else None
            threshold = context.form(-line[1] / line[0]) if line else ZERO
            if threshold.op == "num" and threshold.data > 1:
                exponent = power.args[0]
                add_order(context, "exp", exponent, substitute(exponent, {name: threshold}))
