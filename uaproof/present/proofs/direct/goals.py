"""The choice of an argument for a goal, by its form."""

from collections.abc import Iterator
from dataclasses import replace

from uaproof.errors import TooLarge
from uaproof.kernel.core.logic import at
from uaproof.kernel.core.terms import (
    FOLDS,
    NIL,
    TRUE,
    ZERO,
    Term,
    compare,
    make,
)
from uaproof.present.document import Block, Inline, under
from uaproof.present.proofs.aims import denial, rising
from uaproof.present.proofs.direct import order, sums, values
from uaproof.present.proofs.direct.board import Board, Proof, Prover
from uaproof.present.proofs.direct.calculation import by_calculation, on_side, simplified, told
from uaproof.present.proofs.direct.chain_rule import by_chain_rule
from uaproof.present.proofs.direct.compounds import of_a_compound
from uaproof.present.proofs.direct.estimates import by_estimates
from uaproof.present.proofs.direct.forms import closed, flat, outer, rectified, replaced
from uaproof.present.proofs.direct.iterates import by_last_turn
from uaproof.present.proofs.laws import WITH_CASES
from uaproof.present.proofs.sentences import said

DEEPEST = 7
"""Arguments within arguments. A bound on logsumexp takes five."""
_FIRST_ENTRIES = 4
_UNANNOUNCED = 3
"""Sentences up to which an argument need not say first where it leads."""


def prove(board: Board, goal: Term, depth: int = 0) -> Proof:
    def inner(board: Board, goal: Term) -> Proof:
        return prove(board, goal, depth + 1) if depth < DEEPEST else None

    def part(board: Board, goal: Term) -> Proof:
        return prove(board, goal, depth)

    if goal.op != "cmp":
        return of_a_compound(board, goal, part, inner)
    if (key := (goal, board.facts)) in board.work.failures:
        return None
    if not board.work.attempts:
        raise TooLarge("no direct proof was found")
    board.work.attempts -= 1
    board.work.failures.add(key)  # Nor may its proof come back to it.
    if found := next(filter(None, _of_a_comparison(board, goal, inner)), None):
        board.work.failures.remove(key)
    return found


def _of_a_comparison(board: Board, goal: Term, inner: Prover) -> Iterator[Proof]:
    """The attempts, from the shortest argument on."""
    yield order.at_once(board, goal)
    yield by_chain_rule(board, goal)
    yield by_calculation(board, goal)
    yield by_last_turn(board, goal, inner)
    yield _by_test(board, goal, inner)
    yield values.by_two_values(board, goal, inner)
    yield values.by_one_hot(board, goal, inner)
    yield sums.by_convexity_of_exp(board, goal)
    yield _by_equivalent(board, goal, inner)
    yield sums.by_one_term(board, goal)
    yield order.by_factors(board, goal)
    yield sums.by_triangle(board, goal, inner)
    yield sums.by_pairs(board, goal)
    yield sums.termwise(board, goal, inner)
    yield values.by_values(board, goal, inner)
    yield _by_rectified(board, goal, inner)
    yield _by_an_entry(board, goal)
    yield _by_sign_of_size(board, goal, inner)
    yield by_estimates(board, goal)
    yield _by_simplifying(board, goal, inner)
    yield _by_its_arguments(board, goal, inner) if goal.ops & FOLDS else None
    yield _by_a_hypothesis(board, goal, inner)
    yield _at_an_extreme(board, goal, inner)
    yield _plainly(board, goal) if goal.data == NIL and goal.ops.isdisjoint(WITH_CASES) else None
    yield order.by_algebra(board, goal)
    yield _plainly(board, goal)
    yield _by_its_arguments(board, goal, inner) if goal.ops.isdisjoint(FOLDS) else None


def _by_sign_of_size(board: Board, goal: Term, inner: Prover) -> Proof:
    """A bound on abs(u), where the factors of u show that it is not negative."""
    if not order.is_inequality(goal) or (low := rising(goal).args[0]).op != "abs":
        return None
    sign = order.by_factors(board, compare(low.args[0], ">=", 0))
    rest = sign and inner(board, replaced(goal, {low: low.args[0]}))
    return [*sign, *rest, *said(["So"], goal)] if sign and rest else None


def _by_its_arguments(board: Board, goal: Term, inner: Prover) -> Proof:
    """An upper bound on what is the largest of some terms, as a size or a ReLU is."""
    if not order.is_inequality(goal):
        return None
    (low, high), signs = rising(goal).args, rising(goal).data
    if low.op == "bigmax" and board.has_terms(low):
        each = make(
            "forall",
            (make("cmp", (low.args[0], high), signs), *low.args[1:]),
            (low.data[0], "whole"),
        )
        blocks = None if low.data[0] in high.free else inner(board, each)
        return blocks and [*blocks, *said(["The maximum is one of these entries, so"], goal)]
    if low.op not in ("abs", "relu", "max"):
        return None
    options = {"abs": [low.args[0], flat(-low.args[0])], "relu": [low.args[0], ZERO]}
    first, second = options.get(low.op, low.args)
    blocks = inner(board, make("cmp", (first, high), signs))
    others = blocks and inner(board, make("cmp", (second, high), signs))
    lead: list[Inline] = ["As ", low, " is the larger of ", first, " and ", second, ","]
    return [*blocks, *others, *said(lead, goal)] if blocks and others else None


def _plainly(board: Board, goal: Term) -> Proof:
    reasons = board.reasons(goal)
    return order.since([*reasons], goal) if reasons else None


def _by_equivalent(board: Board, goal: Term, inner: Prover) -> Proof:
    if not order.is_inequality(goal) or (found := order.reduced(board, goal)) is None:
        return None
    blocks = inner(board, found.simpler)
    if not blocks:
        return None
    aim = said(["It is enough to show that"], found.simpler) * (len(blocks) > _UNANNOUNCED)
    return [*aim, *blocks, *said(found.lead, goal)]


def _by_simplifying(board: Board, goal: Term, inner: Prover) -> Proof:
    """A comparison whose sides are rewritten first."""
    sides = [simplified(board, *goal.args), simplified(board, *goal.args[::-1])]
    if not any(lines[1:] for lines in sides):
        return None
    if all(lines[1:] for lines in sides):
        sides = [on_side("left", sides[0]), on_side("right", sides[1])]
    start = [block for lines in sides if lines[1:] for block in told(lines)]
    simpler = make("cmp", tuple(lines[-1].value for lines in sides), goal.data)
    if flat(simpler) is TRUE or (goal.data & NIL and board.is_same(*simpler.args)):
        return [*start, *said(["So"], goal)]
    rest = inner(board, simpler)
    return [*start, *rest] if rest else None


def _by_rectified(board: Board, goal: Term, inner: Prover) -> Proof:
    u = rectified(goal.args[0]) if goal.data == NIL and goal.args[1] is ZERO else None
    blocks = u and inner(board, compare(u, "<=", 0))
    return [*blocks, *said(["So"], goal)] if blocks else None


def _by_a_hypothesis(board: Board, goal: Term, inner: Prover) -> Proof:
    """For a <= c, where b <= c is given."""
    if not order.is_inequality(goal) or goal.ops.isdisjoint(FOLDS):
        return None
    (low, high), signs = rising(goal).args, rising(goal).data
    for fact in filter(order.is_inequality, board.facts):
        middle, end = rising(fact).args
        if middle.ops & FOLDS and board.is_same(end, high):
            others = replace(board, facts=tuple(f for f in board.facts if f is not fact))
            if blocks := inner(others, make("cmp", (low, middle), signs)):
                return [*blocks, *order.since([fact], goal)]
    return None


def _by_an_entry(board: Board, goal: Term) -> Proof:
    """A maximum is above a number, or a minimum below one, as one of its first entries is."""
    low, high = rising(goal).args
    extreme = low if low.op == "bigmin" else high
    if not order.is_inequality(goal) or extreme.op != ("bigmin" if extreme is low else "bigmax"):
        return None
    for place in (flat(extreme.args[1] + k) for k in range(_FIRST_ENTRIES)):
        entry = simplified(board, flat(at(extreme, place)))[-1].value
        is_enough = not entry.free and board.follows(replaced(goal, {extreme: entry}))
        if is_enough and board.is_in_range(place, extreme):
            return said(["Entry ", place, " is ", entry, ", so"], goal)
    return None


def _at_an_extreme(board: Board, goal: Term, inner: Prover) -> Proof:
    """With an index at which a maximum or minimum is attained."""
    for extreme in (t for t in closed(goal, *board.facts) if t.op in ("bigmax", "bigmin")):
        if board.chosen or not board.has_terms(extreme):
            continue
        named, index = board.choosing(extreme)
        fact = compare(at(extreme, index), "==", extreme)
        if blocks := inner(named.knowing(fact), goal):
            return [*said(["Choose an index ", index, " with"], fact), *blocks]
    return None


def _by_test(board: Board, goal: Term, inner: Prover) -> Proof:
    """Where the test of an `if` holds, and where it does not."""
    if not (choices := [t for t in outer(goal) if t.op == "if"]):
        return None
    test, blocks = choices[0].args[0], list[Block]()
    for branch, case in ((1, test), (2, denial(test))):
        if board.follows(denial(case)):
            return None
        rest = replaced(goal, {t: t.args[branch] for t in choices if t.args[0] is test})
        rest = make(rest.op, tuple(map(flat, rest.args)), rest.data)
        if not (proof := inner(board.knowing(case), rest)):
            return None
        blocks.append(under(["If ", case, ":"], proof))
    return blocks
