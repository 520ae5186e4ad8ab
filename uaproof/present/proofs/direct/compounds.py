"""Goals with quantifiers and connectives, which come apart into comparisons."""

from itertools import combinations

from uaproof.kernel.core.logic import applied, at, for_each, within
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    BINDERS,
    LOGICAL,
    NIL,
    ONE,
    TRUE,
    Term,
    all_of,
    any_of,
    call,
    compare,
    conjuncts,
    evaluated,
    make,
    substitute,
)
from uaproof.present import quantifiers
from uaproof.present.connectives import spoken
from uaproof.present.document import Block, Case, Inline, Paragraph, series, under
from uaproof.present.naming import has_quantifier, has_vector_notation
from uaproof.present.points import evaluation
from uaproof.present.proofs.aims import denial
from uaproof.present.proofs.direct import order, rewrites, sums, values
from uaproof.present.proofs.direct.board import Board, Proof, Prover
from uaproof.present.proofs.direct.calculation import in_case, simplified, told
from uaproof.present.proofs.direct.forms import flat, outer, over
from uaproof.present.proofs.direct.iterates import by_last_turn
from uaproof.present.proofs.sentences import SHORT, said, stated
from uaproof.present.rational import size
from uaproof.present.tidy import tidy


def of_a_compound(board: Board, goal: Term, part: Prover, inner: Prover) -> Proof:
    if goal.op == "forall":
        return _for_each(board, goal, part)
    if goal.op == "and":
        return by_last_turn(board, goal, inner) or _each_part(board, conjuncts(goal), part)
    if goal.op == "not" and goal.args[0].op == "forall":
        return _by_witness(board, goal.args[0], part)
    if goal.op == "not" and goal.args[0].op == "xor" and len(goal.args[0].args) == 2:
        left, right = goal.args[0].args
        return values.by_two_values(board, goal, inner) or _both_ways(board, left, right, part)
    if goal.op == "not" and goal.args[0].op == "cmp":
        return part(board, denial(goal.args[0]))
    if split := quantifiers.implication(goal):
        return _assuming(board, all_of(split[0]), split[1], part)
    if goal.op == "or":
        return (
            values.by_values(board, goal, inner)
            or _by_its_cases(board, goal)
            or _either(board, goal, part)
        )
    return None


def _either(board: Board, goal: Term, part: Prover) -> Proof:
    """The last option, unless an earlier one holds."""
    others = denial(any_of(goal.args[:-1]))
    blocks = part(board.knowing(others), goal.args[-1])
    return [*said(["There is nothing to show unless"], others), *blocks] if blocks else None


def _by_its_cases(board: Board, goal: Term) -> Proof:
    """One formula has one of several values, as it comes to an `if` that gives those."""
    left = goal.args[0].args[0] if goal.args[0].args else goal
    if any(t.op != "cmp" or t.data != NIL or t.args[0] is not left for t in goal.args):
        return None
    lines = simplified(board, left)
    if not lines[1:] or not (tests := [t.args[0] for t in outer(lines[-1].value) if t.op == "if"]):
        return None
    blocks = told(lines)
    for case in (tests[0], denial(tests[0])):
        (value,) = in_case(board, case, lines[-1].value)
        if not (options := [t.args[1] for t in goal.args if board.is_same(t.args[1], value)]):
            return None
        blocks += said(["If ", case, ", that is"], options[0])
    return blocks


def _candidates(board: Board, scope: Term) -> list[Term]:
    """Witnesses of the right sort. Of two numbers the larger may serve where each does in part."""
    is_vector = scope.data[1] == "function"
    found = [t for t in board.work.witnesses if (t.op == "lambda") == is_vector]
    found = [t for t in found if t.free <= board.taken]
    if scope.data[1] == "whole":
        return list(filter(board.is_whole, found))
    pairs = () if is_vector else combinations(found, 2)
    return [*found, *(call(op, *pair) for pair in pairs for op in ("max", "min"))]


def _by_witness(board: Board, scope: Term, part: Prover) -> Proof:
    extent, body = quantifiers.head(scope)
    named, name = board.with_name(scope.data[0], "tuvs")
    for value in _candidates(board, scope):
        if value.op == "lambda":
            proof = _by_vector(
                named, substitute(body, {scope.data[0]: name}), name, value, extent, part
            )
        else:
            proof = _by_number(named, scope, name, value, part)
        if proof:
            return proof
    return None


def _by_number(board: Board, scope: Term, name: Term, value: Term, part: Prover) -> Proof:
    (extent, body), split = quantifiers.head(scope), quantifiers.implication(at(scope, value))
    is_inside = board.is_in_range(value, scope) if scope.args[1:] else not extent.ends
    if extent.ends and not scope.args[1:] and split:
        is_inside = bool(part(board, split[0][0]))
    rest = quantifiers.denied(substitute(body, {scope.data[0]: value}))
    rest = denial(rest.args[0]) if rest.op == "not" and rest.args[0].op == "cmp" else rest
    if not (is_inside and board.is_defined(value) and board.is_defined(rest)):
        return None
    place: list[Inline] = [", which is in ", extent.written()] * bool(extent.ends)
    blocks = _by_its_value(rest) or part(board, rest)
    start: list[Inline] = ["Take ", name, " = ", value, *place, "."]
    if value.op == "var":
        start = ["We show that ", value, *place, "," * bool(place), " will do."]
    return [Paragraph(*start), *blocks] if blocks else None


def _by_its_value(goal: Term) -> Proof:
    """For a comparison from which every variable cancels."""
    if goal.op != "cmp" or goal.ops & (LOGICAL | BINDERS):
        return None
    simple = make("cmp", tuple(tidy(normal(side)) for side in goal.args), goal.data)
    if simple.free or normal(simple) is not TRUE or not (worth := evaluation(simple)):
        return None
    return said(["What is needed then comes to"], simple, f", and indeed {worth}.")


def _by_vector(
    board: Board, body: Term, name: Term, value: Term, extent: quantifiers.Range, part: Prover
) -> Proof:
    if extent.ends or not extent.shape or extent.shape[1:] or value.args[0].op == "lambda":
        return None
    _, index = board.with_name("k", "kji")
    entry = flat(evaluated(value, (index,)))
    each = for_each(
        index.data, ONE, extent.shape[0], compare(applied(name.data, index), "==", entry)
    )
    rest, knowing = quantifiers.denied(body), board.knowing(each)
    if not (
        board.is_defined(make("bigsum", (entry, *each.args[1:]), each.data[:1]))
        and knowing.is_defined(rest)
    ):
        return None
    blocks = part(knowing, rest)
    start = said(["Take the vector ", name, " with the entries"], each.args[0])
    if entries := rewrites.first_entries(over(each, index, entry)):
        listed = series([*entries, "…", entries[-1]], ", ", ", ")
        start = [Paragraph("Take ", name, " = (", *listed, ").")]
    return [*start, *blocks] if blocks else None


def _for_each(board: Board, goal: Term, part: Prover) -> Proof:
    headers: list[list[Inline]] = []
    has_vectors = False
    while goal.op == "forall":
        if goal.args[1:]:
            board, name = board.under(goal)
            headers.append([within(goal.args[1], name, goal.args[2])])
            goal = at(goal, name)
            continue
        if goal.data[1] == "whole":
            return None
        extent, body = quantifiers.head(goal)
        board, name = board.with_name(goal.data[0], "tuvs")
        has_vectors |= goal.data[1] == "function"
        if extent.ends and (split := quantifiers.implication(at(goal, name))):
            board = board.knowing(split[0][0])
        headers.append([make("infix", (name, extent.written()), ("in",))])
        goal = substitute(body, {goal.data[0]: name})
    if not (blocks := part(board, goal)):
        return None
    each = (
        "For each "
        if has_vectors or has_quantifier() or not has_vector_notation()
        else "For each entry "
    )
    start = said(["We show that"], goal) if has_vectors and len(blocks) > 1 else []
    return [under([each, *series(headers), ":"], [*start, *blocks])]


def _each_part(board: Board, goals: list[Term], part: Prover) -> Proof:
    blocks: list[Block] = []
    for goal in goals:
        if not (proof := part(board, goal)):
            return None
        is_headed = len(proof) > 1 and size(goal) <= 2 * SHORT
        blocks += [Case(["To show that ", *spoken(goal), ":"], proof)] if is_headed else proof
        board = board.knowing(goal) if order.is_inequality(goal) else board
    return blocks


def assumed(board: Board, premise: Term) -> tuple[Board, list[Block]]:
    """With the premise known, a name for each index that it says exists, and what vanishes."""
    board, blocks = board.knowing(premise), list[Block]()
    for fact in conjuncts(premise):
        scope = fact.args[0] if fact.op == "not" else fact
        if fact is not scope and scope.op == "forall" and scope.args[1:]:
            board, index = board.choosing(scope)
            witnessed = flat(quantifiers.denied(at(scope, index)))
            board = board.knowing(witnessed)
            blocks += stated(["Choose an index ", index, " with"], witnessed)
        while fact.op == "cmp" and fact.data == NIL and (found := order.reduced(board, fact)):
            fact = found.simpler
            blocks += said(["That holds only if"], fact) * bool(sums.vanishing(board, fact))
        if each := sums.vanishing(board, fact):
            board = board.knowing(each)
            blocks += stated(
                ["It is made of terms of one sign, so each of them is 0. That is,"], each
            )
    return board, blocks


def _assuming(board: Board, premise: Term, conclusion: Term, part: Prover) -> Proof:
    knowing, start = assumed(board, premise)
    if start and knowing.has(conclusion):
        return [*stated(["Assume that"], premise), *start, *stated(["So"], conclusion)]
    if blocks := part(knowing, conclusion):
        return [*stated(["Assume that"], premise), *start, *blocks]
    if not (order.is_inequality(premise) and order.is_inequality(conclusion)):
        return None
    if blocks := part(board.knowing(denial(conclusion)), denial(premise)):
        return [*said(["We show the contrapositive, so assume that"], denial(conclusion)), *blocks]
    return None


def _equivalents(board: Board, condition: Term) -> list[order.Reduction]:
    """Ever simpler comparisons that say the same."""
    found = []
    if condition.op == "cmp":
        sides = tuple(rewrites.fully(board, t, rewrites.by_order) for t in condition.args)
        if sides != tuple(map(flat, condition.args)):
            condition = make("cmp", sides, condition.data)
            why = "The same increasing function is applied to every entry"
            found.append(order.Reduction(condition, [], [why]))
    while step := order.reduced(board, condition):
        found.append(step)
        condition = step.simpler
    return found


def _both_ways(board: Board, left: Term, right: Term, part: Prover) -> Proof:
    steps = _equivalents(board, left)
    if steps and right.op == "cmp" and order.is_same_condition(board, steps[-1].simpler, right):
        lines = (said([*step.why, ", so that is equivalent to"], step.simpler) for step in steps)
        return [*said(["Start from"], left), *(block for line in lines for block in line)]
    forwards = _assuming(board, left, right, part)
    backwards = forwards and _assuming(board, right, left, part)
    if not (forwards and backwards):
        return None
    return [Case("From left to right:", forwards), Case("From right to left:", backwards)]
