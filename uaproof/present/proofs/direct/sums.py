"""Arguments about sums by their terms: all of them in turn, or a single one."""

from collections.abc import Iterator
from itertools import product as combinations

from uaproof.kernel.core.logic import at, for_each, within
from uaproof.kernel.core.terms import (
    NIL,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    call,
    compare,
    make,
    product,
    substitute,
    total,
)
from uaproof.present.document import Block, Case, Inline, Line, under
from uaproof.present.proofs.aims import denial, margin, rising
from uaproof.present.proofs.direct.board import Board, Prover
from uaproof.present.proofs.direct.forms import (
    Part,
    flat,
    joined,
    length,
    over,
    parts,
    powers,
    rectified,
    sums_in,
    times,
)
from uaproof.present.proofs.direct.order import at_once, by_factors, is_inequality
from uaproof.present.proofs.direct.rewrites import in_factors
from uaproof.present.proofs.sentences import said


def _summed(part: Part, ends: tuple[Term, ...]) -> Term | None:
    """The one factor that is a sum between these ends."""
    found = [(a, n) for a, n in part[1] if a.op == "bigsum" and a.args[1:] == ends]
    found = [(a, n) for a, n in found if n > 0 or (a, -n) in found]
    return found[0][0] if [n for _, n in found] == [1] else None


def _opened(side: Term) -> Iterator[Part]:
    """Its summands, with a bracket around sums multiplied out."""
    for scale, factors in parts(side):
        brackets = [(a, n) for a, n in factors if a.op == "sum" and sums_in(a)]
        if [n for _, n in brackets] != [1]:
            yield scale, factors
            continue
        others = [pair for pair in factors if pair not in brackets]
        yield from ((scale * own, [*others, *rest]) for own, rest in _opened(brackets[0][0]))


def _general_term(side: Term, ends: tuple[Term, ...], index: Term) -> tuple[Term, Term]:
    """A term whose sum over the index is the side but for a rest, and that rest."""
    terms, rest = [], []
    for part in _opened(side):
        if fold := _summed(part, ends):
            factors = ((at(a, index) if a is fold else a, n) for a, n in part[1])
            terms.append(times(part[0], factors))
        else:
            rest.append(part)
    return flat(total(terms)), joined(rest)


def _weights(board: Board, fold: Term, index: Term) -> Iterator[tuple[Term, Term]]:
    """Terms that add up to 1, each with the hypothesis that says so."""
    for fact in board.facts:
        is_one = fact.op == "cmp" and fact.data == NIL and fact.args[1] is ONE
        if is_one and fact.args[0].op == "bigsum" and fact.args[0].args[1:] == fold.args[1:]:
            yield at(fact.args[0], index), fact
    if board.has_terms(fold):
        yield 1 / length(fold), TRUE


def termwise(board: Board, goal: Term, prove: Prover) -> list[Block] | None:
    """The same comparison of the general terms. What is no sum is shared out among them."""
    if not (is_inequality(goal) or (goal.op == "cmp" and goal.data == NIL)):
        return None
    tops = (a for side in goal.args for _, fs in _opened(side) for a, _ in fs if a.op == "bigsum")
    for ends, fold in {t.args[1:]: t for t in tops}.items():
        _, index = board.under(fold, "k")
        (left, first), (right, second) = (_general_term(side, ends, index) for side in goal.args)
        if left is right is ZERO:
            continue
        options = [((left, right), TRUE)] * board.is_same(first, second)
        for weight, fact in () if options else _weights(board, fold, index):
            shares = (ZERO if t is ZERO else in_factors(board, t * weight) for t in (first, second))
            sides = flat(left + next(shares)), flat(right + next(shares))
            options.append((sides, fact))
        for sides, fact in options:
            if blocks := _added_up(board, goal, fold, make("cmp", sides, goal.data), prove):
                using: list[Inline] = [", with ", fact, ","] * (fact is not TRUE)
                return [*blocks, *said(["Summing over ", index, *using, " gives"], goal)]
    return None


def _added_up(board: Board, goal: Term, fold: Term, each: Term, prove: Prover) -> list[Block]:
    """The comparison at each index. If it is strict, one index is enough for that."""
    inner, index = board.under(fold, "k")
    heading: Line = ["For each ", within(fold.args[1], index, fold.args[2]), ":"]
    if (goal.data & NIL or board.has_terms(fold)) and (blocks := prove(inner, each)):
        has_cases = isinstance(blocks[0], Case) or "if" in {side.op for side in each.args}
        return [under(heading, [*said(["We show that"], each) * has_cases, *blocks])]
    places = [] if goal.data & NIL else [t for t in board.chosen if board.is_in_range(t, fold)]
    weak = places and prove(inner, make("cmp", each.args, each.data | NIL))
    for place in places if weak else ():
        if weak and (strict := prove(board, flat(substitute(each, {index.data: place})))):
            return [under(heading, weak), under(["At ", place, " it is strict:"], strict)]
    return []


def by_one_term(board: Board, goal: Term) -> list[Block] | None:
    """A sum of terms that are not negative is at least each of them."""
    if not is_inequality(goal):
        return None
    for fold, place in combinations(sums_in(goal, *board.facts), board.indices(goal)):
        inner, index = board.under(fold)
        term = at(fold, index)
        if not board.is_in_range(place, fold) or not inner.follows(compare(term, ">=", 0)):
            continue
        lead: list[Inline] = ["No term of ", fold, " is negative, so"]
        fact = compare(flat(at(fold, place)), "<=", fold)
        if not goal.data & NIL and inner.is_positive(term) and board.has_terms(fold, 2):
            lead = ["As ", fold, " has two or more terms, all positive,"]
            fact = compare(fact.args[0], "<", fold)
        knowing = board.knowing(fact)
        if rising(goal) is fact:
            return said(lead, goal)
        if rest := at_once(knowing, goal) or by_factors(knowing, goal):
            return [*said(lead, fact), *rest]
    return None


def by_triangle(board: Board, goal: Term, prove: Prover) -> list[Block] | None:
    if not is_inequality(goal) or (low := rising(goal).args[0]).op != "abs" or not sums_in(low):
        return None
    fold = sums_in(low)[0]
    _, index = board.under(fold, "k")
    term, rest = _general_term(low.args[0], fold.args[1:], index)
    if rest is not ZERO:
        return None
    scale, factors = powers(in_factors(board, term))
    bound = over(fold, index, times(abs(scale), ((call("abs", a), n) for a, n in factors)))
    if goal.data & NIL and board.is_same(bound, rising(goal).args[1]):
        return said(["By the triangle inequality,"], goal)
    blocks = prove(board, make("cmp", (bound, rising(goal).args[1]), rising(goal).data))
    start = said(["By the triangle inequality,"], compare(low, "<=", bound))
    return [*start, *blocks, *said(["So"], goal)] if blocks else None


def by_convexity_of_exp(board: Board, goal: Term) -> list[Block] | None:
    """Hölder's inequality, for the logarithms of sums of exponentials."""
    if not is_inequality(goal) or not goal.data & NIL:
        return None
    low, high = rising(goal).args
    weights, folds = [], []
    for scale, factors in [*parts(low), *parts(high)]:
        logs = [a for a, n in factors if n == 1 and a.op == "log" and a.args[0].op == "bigsum"]
        if len(logs) != 1 or logs[0].args[0].args[0].op != "exp":
            return None
        weights.append(times(scale, (pair for pair in factors if pair[0] is not logs[0])))
        folds.append(logs[0].args[0])
    if low.op != "log" or len(folds) < 3 or len({fold.args[1:] for fold in folds}) != 1:
        return None
    (_, index), weights = board.under(folds[0], "k"), weights[1:]
    mixed, *own = (at(fold, index).args[0] for fold in folds)
    is_mean = board.is_same(total(weights), ONE) and board.is_same(
        mixed, total(w * u for w, u in zip(weights, own, strict=True))
    )
    if not is_mean or not all(board.follows(compare(w, ">=", 0)) for w in weights):
        return None
    shares = list(zip(weights, own, folds[1:], strict=True))
    exponent = flat(total(w * (u - call("log", fold)) for w, u, fold in shares))
    chord = flat(total(w * call("exp", u) / fold for w, u, fold in shares))
    summed = compare(folds[0] * call("exp", flat(-high)), "<=", 1)
    each = within(folds[0].args[1], index, folds[0].args[2])
    below_chord = compare(call("exp", exponent), "<=", chord)
    adding: list[Inline] = ["Sum over ", index, ". The right sides add up to ", total(weights)]
    return [
        *said(["As exp is convex, for each ", each, ","], below_chord),
        *said([*adding, ", which is 1. So"], summed),
        *said(["Taking logarithms gives"], goal),
    ]


def by_pairs(board: Board, goal: Term) -> list[Block] | None:
    """For products of two sums: a double sum, whose terms for (j, k) and (k, j) go together."""
    if not is_inequality(goal) or not goal.data & NIL or not sums_in(goal):
        return None
    fold, gap = sums_in(goal)[0], margin(goal)[0]
    inner, j = board.under(fold, "j")
    inner, k = inner.under(fold, "k")
    terms = []
    for scale, factors in parts(gap):
        own = [a for a, n in factors if a in sums_in(a)[:1] or a is length(fold) for _ in range(n)]
        if len(own) != 2 or any(a.args and a.args[1:] != fold.args[1:] for a in own):
            return None
        rest = times(scale, (pair for pair in factors if pair[0] not in own or pair[1] < 0))
        for indices in ((j, k), (k, j)):
            pair = (at(a, i) if a.args else ONE for a, i in zip(own, indices, strict=True))
            terms.append(rest * product((a, 1) for a in pair))
    both = in_factors(board, total(terms))
    if not board.has_terms(fold) or not (sign := at_once(inner, compare(both, ">=", 0))):
        return None
    double = over(fold, j, over(fold, k, both))
    lead: list[Inline] = ["Write each product of sums as a double sum over ", j, " and ", k, ". "]
    lead += ["Adding the same with ", j, " and ", k, " swapped gives"]
    return [*said(lead, compare(2 * gap, "==", double)), *sign, *said(["So"], goal)]


def vanishing(board: Board, fact: Term) -> Term | None:
    """What follows from a fact which says that terms that are not negative add up to 0."""
    if fact.op != "cmp" or fact.data != NIL or fact.args[1] is not ZERO or not sums_in(fact):
        return None
    found = _zero(board, fact.args[0]) or _zero(board, flat(-fact.args[0]))
    return found if found and "forall" in found.ops else None


def _zero(board: Board, t: Term) -> Term | None:
    """What it takes for a term to be 0, if it is plainly not negative."""
    if t.op == "if" and t.args[1] is ZERO:
        rest = _zero(board.knowing(denial(t.args[0])), t.args[2])
        return rest and any_of([t.args[0], rest])
    if t.op == "bigsum":
        inner, index = board.under(t)
        each = _zero(inner, at(t, index))
        return each and for_each(index.data, t.args[1], t.args[2], each)
    if u := rectified(t):
        return compare(u, "<=", 0)
    if len(summands := parts(t)) > 1:
        each_part = [_zero(board, joined([part])) for part in summands]
        return None if None in each_part else all_of(filter(None, each_part))
    scale, factors = powers(t)
    unsure = [(a, n) for a, n in factors if not board.is_positive(a)]
    if scale > 0 and len(unsure) == 1 and unsure[0][1] > 0:
        base, n = unsure[0]
        if base.op == "sqrt":
            return _zero(board, base.args[0])
        if n % 2 == 0 or base.op == "abs":
            return compare(base.args[0] if base.op == "abs" else base, "==", 0)
        if base is not t:
            return _zero(board, base)
    return compare(t, "==", 0) if board.follows(compare(t, ">=", 0)) else None
