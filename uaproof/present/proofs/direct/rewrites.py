"""The laws by which a formula is rewritten in a calculation. Each keeps its value exactly."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from flint import fmpq

from uaproof.kernel.analysis.rules.differentiate import (
    Differentiate,
    continuity_premise,
    is_primitive,
)
from uaproof.kernel.core.logic import applied, at, function, within
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.rules.ground import Assumption
from uaproof.kernel.core.terms import (
    FALSE,
    FOLDS,
    NEG,
    NIL,
    ONE,
    POS,
    SCOPES,
    TRUE,
    ZERO,
    Term,
    all_of,
    call,
    compare,
    fresh,
    if_,
    make,
    num,
    product,
    substitute,
    subterms,
    total,
    var,
)
from uaproof.present.document import Inline, Line, series
from uaproof.present.plain import in_entry, without_definedness
from uaproof.present.proofs.aims import denial, rising
from uaproof.present.proofs.calculus.derivatives import rules_for
from uaproof.present.proofs.direct.board import Board
from uaproof.present.proofs.direct.forms import (
    Part,
    flat,
    joined,
    length,
    outer,
    over,
    parts,
    powers,
    rectified,
    replaced,
    times,
)
from uaproof.present.rational import factored
from uaproof.present.text import capital
from uaproof.present.tidy import tidy

INCREASING = frozenset({"exp", "log", "sqrt", "tanh", "sigmoid", "softplus", "arctan", "erf"})
_WRITTEN_OUT = 4
_KINKED = frozenset({"relu", "abs", "max", "min", "leaky_relu"})


class Change(NamedTuple):
    value: Term
    why: Line = ""
    """A clause that gives the reason, unless these facts do."""
    facts: tuple[Term, ...] = ()


Law = Callable[[Board, Term], Change | None]


def rewritten(board: Board, root: Term, law: Law) -> tuple[Term, list[Inline]]:
    """The term with the law applied at the outermost places, and words for that, up to a comma."""
    whys: list[Line] = []
    facts: list[Line] = []

    def visit(here: Board, t: Term, context: tuple[Term, ...]) -> Term:
        if (change := law(here, t)) and flat(change.value) is not flat(t):
            whys.extend([change.why] * (not change.facts))
            for fact in change.facts:
                is_local = not fact.free <= board.taken or (context and not board.follows(fact))
                facts.append([fact, " for ", *series(context)] if is_local else fact)
            return change.value
        if t.op in FOLDS:
            inner, index = here.under(t)
            before = at(t, index)
            body = visit(inner, before, (*context, within(t.args[1], index, t.args[2])))
            return t if body is before else over(t, index, body)
        if t.op == "if":
            cases = zip((t.args[0], denial(t.args[0])), t.args[1:], strict=True)
            branches = (visit(here.knowing(case), u, (*context, case)) for case, u in cases)
            return make("if", (t.args[0], *branches))
        if t.op == "diff" and not is_primitive(t):
            whole = _in_its_variable(t)
            simpler = whole and visit(here.forgetting(t.args[1].data), whole, context)
            return _derivative(flat(simpler), t) if simpler and simpler is not whole else t
        kept = t.args[: t.op in SCOPES]
        return make(t.op, (*kept, *(visit(here, a, context) for a in t.args[len(kept) :])), t.data)

    found = flat(visit(board, root, ()))
    lead = series([*distinct(whys), *[["as ", *series(distinct(facts))]] * bool(facts)])
    return found, [capital(str(lead[0])), *lead[1:], ","] if lead else []


def distinct(reasons: list[Line]) -> list[Line]:
    """Without repeats, also of an inequality that is only turned round."""
    keys = [rising(r) if isinstance(r, Term) and r.op == "cmp" else r for r in reasons]
    return [reason for k, reason in enumerate(reasons) if keys[k] not in keys[:k]]


def fully(board: Board, t: Term, law: Law) -> Term:
    """With a law that shortens or splits applied until it no longer does."""
    while (changed := rewritten(board, t, law)[0]) is not t:
        t = changed
    return t


def by_hypothesis(board: Board, t: Term) -> Change | None:
    if t.op in ("num", "sum", "mul", "cmp") or (t.op == "var" and t.data in board.whole):
        return None
    for fact in board.about(t):
        if fact.op == "cmp" and fact.data == NIL and (value := _solved(board, fact, t)):
            return Change(value, "", (fact,))
    return None


def _solved(board: Board, equation: Term, t: Term) -> Term | None:
    """The value of t, if it is the left side, or the first sum or iterate there."""
    left, right = equation.args
    summands = parts(left)
    folds = (p for p in summands if len(p[1]) == 1 and p[1][0][0].op in (*FOLDS, "iterate"))
    scale, factors = first = next(folds, (fmpq(1), [(left, 1)]))
    subject = product(factors)
    if subject.op != t.op or not board.is_same(subject, t) or t in subterms(right):
        return None
    others = joined(p for p in summands if p is not first) if subject is not left else ZERO
    return (right - others) * num(1 / scale)


def by_known_case(board: Board, t: Term) -> Change | None:
    """A function with cases, where the facts say which it is."""
    inner = outer(*t.args) if t.op == "abs" else ()
    for test, value in () if any(by_known_case(board, s) for s in inner) else _cases(t):
        if (reasons := board.reasons(test)) is not None:
            return Change(value, "", tuple(reasons) if t.op == "if" and reasons else (test,))
    if t.op == "mul" and any(a.op == "sqrt" and n == 2 for a, n in powers(t)[1]):
        scale, factors = powers(t)
        roots = ((a.args[0], 1) if a.op == "sqrt" and n == 2 else (a, n) for a, n in factors)
        return Change(times(scale, roots), "squaring the root")
    return None


def _cases(t: Term) -> list[tuple[Term, Term]]:
    if t.op == "if":
        return [(t.args[0], t.args[1]), (denial(t.args[0]), t.args[2])]
    if (u := rectified(t)) is not None or t.op == "abs":
        u = u or t.args[0]
        return [(compare(u, "<=", 0), -u if t.op == "abs" else ZERO), (compare(u, ">=", 0), u)]
    if t.op == "sign":
        return [(compare(t.args[0], r, 0), num(s)) for r, s in ((">", 1), ("<", -1), ("==", 0))]
    if t.op == "step" and t.data is not None:
        return [(compare(t.args[0], r, 0), num(s)) for r, s in ((">", 1), ("<", 0))]
    return []


def by_positive_factor(board: Board, t: Term) -> Change | None:
    """A positive factor comes out of relu or abs, and makes no difference to a sign."""
    u = rectified(t) or (t.args[0] if t.op in ("sign", "abs") else None)
    if u is None:
        return None
    scale, factors = powers(in_factors(board, u))
    outside = [(a, n) for a, n in factors if a.op == "var" and board.is_positive(a)]
    if not outside:
        return None
    factor, inside = product(outside), times(scale, (p for p in factors if p not in outside))
    front = ONE if t.op == "sign" else factor
    _, s = board.with_name("t", "tuv")
    law = compare(replaced(t, {u: factor * s}), "==", flat(front * replaced(t, {u: s})))
    why: list[Inline] = ["as ", compare(factor, ">", 0), " and so ", law]
    return Change(front * replaced(t, {u: inside}), why)


def in_factors(board: Board, t: Term) -> Term:
    atoms = board.work.atoms
    return flat(atoms.restored(factored(atoms.hidden(t))))


def by_whole_numbers(board: Board, t: Term) -> Change | None:
    if t.op != "floor" or any(by_whole_numbers(board, u) for u in outer(*t.args)):
        return None
    if board.is_whole(t.args[0]):
        return Change(t.args[0], "as a whole number is its own floor")
    atoms = board.work.atoms
    summands = parts(flat(atoms.restored(tidy(normal(atoms.hidden(t.args[0]))))))
    if not (whole := [p for p in summands if board.is_whole(joined([p]))]):
        return None
    rest = call("floor", joined(p for p in summands if p not in whole))
    return Change(rest + joined(whole), "as a whole number can be taken out of a floor")


def by_remainders(board: Board, t: Term) -> Change | None:
    """Within a remainder by m, one by a multiple of m need not be taken."""
    if t.op != "mod" or t.args[1].op != "num" or t.args[1] is ZERO:
        return None
    for scale, factors in parts(t.args[0]):
        inner = product(factors)
        if inner.op == "mod" and board.is_whole(num(scale) * inner.args[1] / t.args[1]):
            others = joined(p for p in parts(t.args[0]) if p != (scale, factors))
            plain = flat(num(scale) * inner.args[0] + others)
            why: Line = ["as ", t.args[0], " differs from ", plain, " by a multiple of ", t.args[1]]
            return Change(make("mod", (plain, t.args[1]), t.data), why)
    return None


def by_logarithms(board: Board, t: Term) -> Change | None:
    if t.op == "exp" and t.args[0].op == "log":
        return Change(t.args[0].args[0], "as exp undoes log")
    return Change(_logarithm(board, t.args[0]), "by the laws of log") if t.op == "log" else None


def _logarithm(board: Board, u: Term) -> Term:
    scale, factors = powers(u)
    if u.op == "exp":
        return u.args[0]
    if u.op == "bigprod":
        inner, index = board.under(u)
        if inner.is_positive(factor := at(u, index)):
            return make("bigsum", (call("log", factor), *u.args[1:]), (index.data,))
    if u.op not in ("mul", "sum") or factors == [(u, 1)] or scale <= 0:
        return call("log", u)
    if not all(board.is_positive(a) for a, _ in factors):
        return call("log", u)
    constant = [call("log", num(scale))] * (scale != 1)
    return total([*constant, *(n * _logarithm(board, a) for a, n in factors)])


def by_exponentials(board: Board, t: Term) -> Change | None:
    """In a sum, an exponential parts into one that has the index and one that has not."""
    if t.op != "bigsum":
        return None
    changes = {}
    for factor in (a for _, factors in parts(t.args[0]) for a, _ in factors if a.op == "exp"):
        moving = [p for p in parts(factor.args[0]) if t.data[0] in product(p[1]).free]
        fixed = [p for p in parts(factor.args[0]) if p not in moving]
        if moving and fixed:
            changes[factor] = call("exp", joined(fixed)) * call("exp", joined(moving))
    body = replaced(t.args[0], changes)
    return Change(over(t, var(t.data[0]), body), "as exp turns sums into products")


def by_single_term(board: Board, t: Term) -> Change | None:
    for place, here, elsewhere in _singled_out(board, t):
        if elsewhere.args[0] is ZERO:
            return Change(here, ["as every term other than term ", place, " is 0"])
    return None


def by_listed_entries(board: Board, t: Term) -> Change | None:
    """A sum of the entries of a vector, of which the first few are given and the others are 0."""
    if t.op != "bigsum" or "if" not in t.ops or (entries := first_entries(t)) is None:
        return None
    if entries[-1] is not ZERO or not board.has_terms(t, len(entries) - 1):
        return None
    terms = series(entries[:-1], ", ", ", ")
    return Change(total(entries), ["as the terms are ", *terms, " and then only zeros"])


def first_entries(scope: Term) -> list[Term] | None:
    """The terms at 1, 2, ... that tests single out, if there are several, and then the others."""
    index, entries = var(scope.data[0]), list[Term]()
    rest = scope.args[0]
    while rest.op == "if" and rest.args[0] is compare(index, "==", len(entries) + 1):
        entries.append(flat(substitute(rest.args[1], {index.data: num(len(entries) + 1)})))
        rest = rest.args[2]
    is_such = scope.args[1] is ONE and entries[1:] and index.data not in rest.free
    return [*entries, rest] if is_such else None


def by_changed_term(board: Board, t: Term) -> Change | None:
    for place, here, elsewhere in _singled_out(board, t):
        if board.is_defined(usual := at(elsewhere, place)):
            why: Line = ["as the test only changes term ", place]
            return Change(elsewhere + here - usual, why)
    return None


def _singled_out(board: Board, t: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Each index that a sum tests for, the term there, and the sum with the test failing."""
    if t.op != "bigsum" or "if" not in t.ops:
        return
    index = var(t.data[0])
    for test in subterms(t.args[0]):
        if test.op == "cmp" and test.data in (NIL, NEG | POS) and index in test.args:
            place = test.args[test.args[0] is index]
            if place.free <= t.free - {index.data} and board.is_in_range(place, t):
                usual = flat(replaced(t.args[0], {test: FALSE if test.data == NIL else TRUE}))
                yield place, flat(at(t, place)), over(t, index, usual)


def by_linearity(board: Board, t: Term) -> Change | None:
    if t.op != "bigsum":
        return None
    index, found = var(t.data[0]), list[Part]()
    for scale, factors in _distributed(parts(t.args[0]), index.data):
        inside = [(a, n) for a, n in factors if index.data in a.free]
        outside = [pair for pair in factors if pair not in inside]
        if not inside and not board.has_terms(t, 0):
            return None
        rest = over(t, index, product(inside)) if inside else length(t)
        found.append((scale, [*outside, (rest, 1)]))
    if index.data not in t.args[0].free:
        return Change(joined(found), ["as the sum has ", length(t), " equal terms"])
    return Change(joined(found), "by the linearity of sums")


def _distributed(summands: list[Part], index: str) -> Iterator[Part]:
    """With the one bracket of each multiplied out, and factors taken out of if(test, 0, ...)."""
    for scale, factors in summands:
        factors = [pair for a, n in factors for pair in _out_of_a_choice(a, n, index)]
        brackets = [(a, n) for a, n in factors if a.op == "sum" and index in a.free]
        if len(brackets) != 1 or brackets[0][1] != 1:
            yield scale, factors
            continue
        place = factors.index(brackets[0])
        before, after = factors[:place], factors[place + 1 :]
        inner = [(scale * own, [*before, *more, *after]) for own, more in parts(brackets[0][0])]
        yield from _distributed(inner, index)


def _out_of_a_choice(t: Term, n: int, index: str) -> list[tuple[Term, int]]:
    if t.op != "if" or t.args[1] is not ZERO or n != 1:
        return [(t, n)]
    scale, factors = powers(t.args[2])
    outside = [(a, k) for a, k in factors if a.op == "var" and a.data != index and k > 0]
    inside = times(scale, (pair for pair in factors if pair not in outside))
    return [*outside, (if_(t.args[0], 0, inside), 1)]


def by_multiplying_out(board: Board, t: Term) -> Change | None:
    if t.op != "bigsum" or not t.args[0].ops <= {"sum", "mul", "num", "var", "apply", "bigsum"}:
        return None
    (_, index), atoms = board.under(t), board.work.atoms
    if board.is_same(body := at(t, index), ZERO) or all(
        a.op != "sum" or n < 0 for _, factors in parts(body) for a, n in factors
    ):
        return None
    expanded = atoms.restored(tidy(normal(atoms.hidden(body))))
    return Change(over(t, index, expanded), "multiplying out")


def by_one_double_sum(board: Board, t: Term) -> Change | None:
    """The factors of an inner sum go into it."""
    if t.op != "bigsum":
        return None
    inner, index = board.under(t)
    scale, factors = powers(at(t, index))
    sums = [a for a, n in factors if a.op == "bigsum" and n == 1]
    if len(sums) != 1 or len(factors) == 1:
        return None
    _, second = inner.under(sums[0])
    body = times(scale, ((at(a, second) if a is sums[0] else a, n) for a, n in factors))
    return Change(over(t, index, over(sums[0], second, body)), "moving factors into the inner sum")


def by_interchange(board: Board, t: Term) -> Change | None:
    if t.op != "bigsum" or t.args[0].op != "bigsum":
        return None
    inner, index = board.under(t)
    nested = at(t, index)
    if index.data in all_of(nested.args[1:]).free:
        return None
    _, second = inner.under(nested)
    swapped = over(nested, second, over(t, index, at(nested, second)))
    return Change(swapped, "interchanging the two sums")


def by_end_term(ranges: set[tuple[Term, ...]], board: Board, t: Term) -> Change | None:
    """A sum or product of one term is that term, and others are cut back to one of the ranges."""
    if t.op not in ("bigsum", "bigprod") or not board.has_terms(t, 0):
        return None
    (body, low, high), noun = t.args, "term" if t.op == "bigsum" else "factor"
    if (count := normal(length(t))) in (ZERO, ONE):
        value = at(t, low) if count is ONE else num(int(t.op == "bigprod"))
        return Change(value, f"as there is {'just one' if count is ONE else 'no'} {noun}")
    if count.op == "num" and count.data <= _WRITTEN_OUT:
        each = [at(t, flat(low + k)) for k in range(int(count.data))]
        value = total(each) if t.op == "bigsum" else product((factor, 1) for factor in each)
        return Change(value, f"writing out the {noun}s")
    for word, end, ends in (("last", high, (low, high - 1)), ("first", low, (low + 1, high))):
        if tuple(map(normal, ends)) in ranges and board.has_terms(t):
            rest = make(t.op, (body, *map(flat, ends)), t.data)
            pair = (rest, at(t, end)) if word == "last" else (at(t, end), rest)
            value = total(pair) if t.op == "bigsum" else pair[0] * pair[1]
            return Change(value, f"splitting off the {word} {noun}")
    return None


def by_order(board: Board, t: Term) -> Change | None:
    """An increasing function of the entries is largest at the largest entry."""
    if t.op not in ("bigmax", "bigmin"):
        return None
    inner, index = board.under(t)
    entry = increasing_in(inner, at(t, index), index)
    if entry is at(t, index):
        return None
    _, u = inner.with_name("t", "tuv")
    word = "largest" if t.op == "bigmax" else "smallest"
    end = f", and so is {word} at the {word} entry"
    value = replaced(at(t, index), {entry: over(t, index, entry)})
    return Change(value, ["as ", replaced(at(t, index), {entry: u}), " increases with ", u, end])


def increasing_in(board: Board, t: Term, index: Term) -> Term:
    """The innermost part of which the term is a strictly increasing function with no index."""
    moving = [(scale, fs) for scale, fs in parts(t) if index.data in product(fs).free]
    if t.op in INCREASING:
        return increasing_in(board, t.args[0], index)
    if t.op not in ("sum", "mul") or len(moving) != 1:
        return t
    ((scale, factors),) = moving
    inside = [(a, n) for a, n in factors if index.data in a.free]
    rest = times(scale, (pair for pair in factors if pair not in inside))
    if len(inside) != 1 or inside[0][1] != 1 or inside[0][0] is t or not board.is_positive(rest):
        return t
    return increasing_in(board, inside[0][0], index)


def by_differentiating(board: Board, t: Term) -> Change | None:
    """The innermost derivative, if the rules plainly apply."""
    if t.op != "diff" or is_primitive(t):
        return None
    if any(s.op == "diff" and not is_primitive(s) for s in subterms(t.args[0])):
        return None
    premise, law = Differentiate(t, Assumption()).law()
    if not board.holds(flat(without_definedness(premise, everywhere=True))):
        return None
    slope = flat(without_definedness(law.args[-1].args[1], everywhere=True))
    value = fully(board, slope, by_single_term)
    why: list[Inline] = [f"differentiating {rules_for(t)}"]
    if value is not slope:
        why += [" (of a sum, only the terms with ", t.args[1], " count)"]
    if kinks := sorted(t.args[0].ops & _KINKED):
        why += [f" (away from its kink, {kinks[0]} has a constant slope on each side)"]
    return Change(value, why)


def by_continuity(board: Board, t: Term) -> Change | None:
    if t.op != "limit" or "inf" in t.data[1]:
        return None
    premise = continuity_premise(make("continuous", t.args, t.data[:1]))
    if not board.holds(flat(without_definedness(premise, everywhere=True))):
        return None
    return Change(at(t, t.args[1]), ["as the formula is defined and continuous at ", t.args[1]])


def by_recursion(counts: set[Term], board: Board, t: Term) -> Change | None:
    """An iterate or a power, from the one before if that has one of the counts."""
    if t.op not in ("iterate", "pow") or not board.is_whole(count := t.args[1]):
        return None
    if t.op == "iterate" and normal(count) is ZERO:
        return Change(t.args[2], "by the definition of an iterate")
    if normal(count - 1) not in counts or not board.follows(compare(count, ">=", 1)):
        return None
    before = make(t.op, (t.args[0], flat(count - 1), *t.args[2:]), t.data)
    if t.op == "pow":
        return None if t.args[0].op == "num" else Change(t.args[0] * before, "taking out a factor")
    return Change(at(t, before), "by the definition of an iterate")


def by_cancelling(board: Board, t: Term) -> Change | None:
    """Factors that are both above and below the line; then a quotient of two exponentials."""
    scale, factors = powers(t)
    exponents = Counter[Term]()
    for base, n in factors:
        exponents[base] += n
    if len(exponents) < len(factors):
        return Change(times(scale, (pair for pair in exponents.items() if pair[1])), "cancelling")
    if sorted(exponents.values()) != [-1, 1] or any(base.op != "exp" for base in exponents):
        return None
    power = call("exp", total(n * base.args[0] for base, n in factors))
    return Change(num(scale) * power, "as exp turns differences into quotients")


def _in_its_variable(derived: Term) -> Term | None:
    """The body of a derivative in an entry or a free variable, as a formula in that."""
    body, point = derived.args
    if point.op == "var":
        return at(derived, point) if point.data not in body.free - {derived.data[0]} else None
    whole = in_entry(derived)
    return whole if whole and _derivative(whole, derived).args[0].free == body.free else None


def _derivative(body: Term, like: Term) -> Term:
    """The same derivative of another such body."""
    point, moving = like.args[1], var(like.data[0])
    if moving.data in body.free and moving is not point:
        moving = var(fresh(moving.data, body))
    value = moving
    if point.op == "apply":
        names = tuple(f"#{k}" for k in range(len(point.args)))
        test = all_of(compare(var(n), "==", a) for n, a in zip(names, point.args, strict=True))
        value = function(names, if_(test, moving, applied(point.data, *map(var, names))))
    return make("diff", (substitute(body, {point.data: value}), point), (moving.data, like.data[1]))
