"""Infinite limits. The kernel reads `limit(f, ...) == inf` as `limit(tanh(f), ...) == 1`."""

from collections.abc import Iterator, Sequence

from uaproof.kernel.analysis.sides import Germ
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.terms import ONE, ZERO, Term, call, compare, substitute, var
from uaproof.present.document import Block, Inline, Line, Paragraph, series
from uaproof.present.naming import is_as_written, is_called
from uaproof.present.proofs.calculus.limits import has_a_series, limit_on, tendencies
from uaproof.present.tidy import tidy

BY_TANH = "A formula tends to ∞ just when its tanh tends to 1, and to -∞ when that tends to -1."
_M = var("M")
_ALGEBRAIC = frozenset({"num", "var", "sum", "mul", "sqrt"})
_RANKS = {
    "exp": "An exponential outweighs any power. ",
    "log": "Any power outweighs a logarithm. ",
}


def is_squashed(t: Term) -> bool:
    """Whether this is a limit of a tanh that the author did not write."""
    is_of_tanh = t.op == "limit" and t.args[0].op == "tanh"
    return is_of_tanh and is_as_written() and not is_called("tanh")


def _infinity(germ: Germ, t: Term) -> str | None:
    value = limit_on(germ, call("tanh", t))
    return "∞" if value is ONE else "-∞" if value is normal(-ONE) else None


def _tendency(germ: Germ, t: Term, variable: Term) -> list[Inline]:
    """A clause on what a part tends to, with the reason if that is infinite."""

    def shown(part: Term) -> Term:
        return tidy(normal(substitute(part, {germ.name: variable})))

    if (limit := limit_on(germ, t)) is not None:
        return [shown(t), " tends to ", tidy(limit)]
    if (end := _infinity(germ, t)) is None:
        return [shown(t), " stays bounded"] if t.op in ("sin", "cos") else []
    words: list[Inline] = [shown(t), f" tends to {end}"]
    if t.op == "log" and _M.data not in t.free | variable.free:
        relation, bound = (">", _M) if end == "∞" else ("<", -_M)
        once = compare(shown(t.args[0]), relation, call("exp", bound))
        words += [" (for any ", _M, ", ", compare(shown(t), relation, bound), " once ", once, ")"]
    elif t.op in ("exp", "softplus"):
        words.append(" (it is above its argument)")
    return words


def _parts(germ: Germ, body: Term) -> Iterator[Term]:
    """The factors of the terms that move, each after its argument."""
    for monomial, _ in summands(body):
        for factor, _ in factors(monomial):
            if germ.name in factor.free:
                if factor.op not in ("sum", "var"):
                    yield factor.args[0]
                yield factor


def _is_contested(germ: Germ, body: Term) -> bool:
    """Whether it has the form ∞ - ∞, 0·∞ or 0/0."""
    monomials = [(m, c) for m, c in summands(body) if germ.name in m.free]
    for monomial, _ in monomials:
        limits = {limit_on(germ, factor**n) for factor, n in factors(monomial)}
        if limits >= {ZERO, None}:
            return True
    return {_infinity(germ, c * m) for m, c in monomials} >= {"∞", "-∞"}


def _is_a_pole(germ: Germ, body: Term) -> bool:
    powers = (pair for monomial, _ in summands(body) for pair in factors(monomial))
    return any(n < 0 and limit_on(germ, factor) is ZERO for factor, n in powers)


def divergence(germs: Sequence[Germ], squashed: Term, claimed: Term) -> list[Block]:
    """Why the argument of a tanh tends to ∞ or to -∞. Nothing if it is not plain."""
    germ, variable = germs[-1], var(claimed.data[0])
    body = normal(squashed.args[0])
    if squashed.op != "tanh" or (end := _infinity(germ, body)) is None:
        return []
    parts = [part for part in dict.fromkeys(_parts(germ, body)) if part.op != "var"]
    clauses: list[Line] = list(filter(None, (_tendency(germ, part, variable) for part in parts)))
    place: Inline = tidy(germ.at) if germ.at is not None else "∞" if germ.side > 0 else "-∞"
    is_one_sided = germ.at is not None and len(germs) == 1
    side = f" from the {'right' if germ.side > 0 else 'left'}" * is_one_sided
    words: list[Inline] = ["Let ", variable, " tend to ", place, f"{side}. "]
    calls = [part for part in parts if part.op not in ("sum", "mul")]
    is_by_series = _is_contested(germ, body) and all(has_a_series(germ, t) for t in calls)
    is_by_series &= germ.at is not None
    if is_by_series:
        clauses = tendencies(germ, calls, variable, is_open=True)
    words += ["Then ", *series(clauses), ". "] if clauses else []
    if _is_a_pole(germ, body):
        words.append("One over a number that tends to 0 grows in size without bound. ")
    if body.ops <= _ALGEBRAIC and germ.at is None and len(list(summands(body))) > 1:
        words.append("The highest powers decide. ")
    elif is_by_series:
        words.append("Here the lowest power that does not cancel is a negative one, and decides. ")
    elif _is_contested(germ, body):
        if germ.at is not None or not body.ops <= _ALGEBRAIC | _RANKS.keys():
            return []
        ranks = [rank for op, rank in _RANKS.items() if op in body.ops]
        words += ranks or ["The highest powers decide. "]
    return [Paragraph(*words, "So ", claimed.args[0].args[0], f" tends to {end}.")]
