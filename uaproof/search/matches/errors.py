"""The largest error of a given network: estimate it in floats, then prove both ends."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.analysis import balls
from uaproof.kernel.analysis.rules.enclose import Enclose
from uaproof.kernel.analysis.rules.largest import LargestError, exceeds, reaches
from uaproof.kernel.claims.propositions import Matches
from uaproof.kernel.claims.rules.witness import Point
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import LARGE_NETWORK, is_true, normal
from uaproof.kernel.core.rules.split import Unfold
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import (
    BINDERS,
    ZERO,
    Term,
    all_of,
    call,
    num,
    substitute,
    subterms,
    total,
)
from uaproof.search.budget import Answer, Budget, Sample
from uaproof.search.formulas.boxes.closed_forms import has_analytic_call, is_solution
from uaproof.search.formulas.boxes.nesting import entering
from uaproof.search.formulas.boxes.subdivision import subdivide
from uaproof.search.formulas.cases import confirm
from uaproof.search.plan import decide
from uaproof.search.tools.rounding import last_place, multiple_below, simple_ratio

_DIGITS = 3
_MOST_INPUTS, _MOST_KINKS = 4, 64
_FEW_KINKS = 6
_MOST_BOXES = 6000
_ROUNDS = 8
Values = dict[str, Term]


def attempt(goal: Matches, budget: Budget) -> Answer | None:
    task = goal.task
    errors = [output - wanted for output, wanted in zip(goal.outputs, task.formulas, strict=True)]
    if _is_opaque(errors, task.domain):
        return None
    if answer := _in_parts(goal, errors, budget):
        return answer
    if _is_costly(errors):
        return None
    from uaproof.search.formulas.boxes.maxima import ErrorMaximiser  # needs numpy

    maxima, quiet = ErrorMaximiser(errors, task.domain, task.inputs, budget), budget.part()
    values = maxima.highest()
    for _ in range(_ROUNDS):
        if values is None or (size := _size(errors, values)) is None:
            return None
        found = _around(goal, errors, size, values, quiet)
        if not isinstance(found, dict):
            return found
        if not is_solution([defined(error) for error in errors], found):
            return None
        values = maxima.highest(found)
    return None


def _in_parts(goal: Matches, errors: list[Term], budget: Budget) -> Answer | None:
    """By the triangle inequality, if there are many kinks in a few directions."""
    task = goal.task
    if len(errors) > 1 or not _has_many_curved_cells(errors):
        return None
    from uaproof.search.formulas.boxes.maxima import ErrorMaximiser  # they need numpy
    from uaproof.search.matches.separable import Parts

    with suppress(GaveUp):
        parts = Parts(State().unfolded().normal(errors[0]), State.of([task.domain]))
        values = ErrorMaximiser(errors, task.domain, task.inputs, budget).highest()
        if values is not None and (size := _size(errors, values)):
            low = min(next(_candidates(size, task.tolerance), (size,))[0], size)
            matches = is_true(num(parts.bound), "<=", task.tolerance)
            if not (matches or is_true(num(low), ">", task.tolerance)):
                return None
            state = State.of(exceeds(goal, parts.bound).conditions).unfolded()
            reached = confirm(reaches(goal, low), Sample(values), budget)
            bounded = parts.refute(state, budget)
            bounded = Unfold(bounded) if "net" in errors[0].ops else bounded
            return Answer(matches, LargestError(low, parts.bound, reached, bounded))
    return None


def _is_opaque(errors: list[Term], domain: Term) -> bool:
    """Whether the error is too large, or of the wrong kind, to be written out and sampled."""
    whole = total(errors)
    nets = {t.data[0] for t in subterms(whole) if t.op == "net"}
    return (
        bool((whole.ops | domain.ops) & (BINDERS | {"smooth", "member"}))
        or len(whole.free) > _MOST_INPUTS
        or any(net.size > 4 * LARGE_NETWORK for net in nets)
    )


def _is_costly(errors: list[Term]) -> bool:
    """Whether the tight bound could take far longer than the claimed one."""
    kinks = sum(t.op in ("relu", "if") for t in _nodes(errors))
    return kinks * max(len(total(errors).free) - 1, 0) ** 2 > _MOST_KINKS


def _nodes(errors: list[Term]) -> list[Term]:
    return list(subterms(*map(State().unfolded().normal, errors)))


def _has_many_curved_cells(errors: list[Term]) -> bool:
    """Whether boxes would beat a polynomial proof for each cell of a ReLU network."""
    nodes = _nodes(errors)
    curved = len(total(errors).free) > 1 and any(t.op == "mul" and t.free for t in nodes)
    return curved and sum(t.op == "relu" for t in nodes) > _FEW_KINKS


def _size(errors: list[Term], values: Values) -> fmpq | None:
    """A close lower bound on the largest error at a point."""
    lows = [balls.enclose(call("abs", substitute(e, values)), bits=256).low for e in errors]
    size = max([fmpq(), *filter(None, lows)])
    return size if size == 0 or 1e-200 < float(size) < 1e9 else None


def _around(
    goal: Matches, errors: list[Term], size: fmpq, values: Values, budget: Budget
) -> Answer | Values | None:
    """The enclosure around the error at a point, or a point at which the error is larger."""
    tolerance, larger = goal.task.tolerance, None
    has_many_cells = _has_many_curved_cells(errors)
    for low, high in _candidates(size, tolerance):
        if has_many_cells and low == high and num(high) is not normal(tolerance):
            continue
        with suppress(GaveUp):
            reached = _reached(goal, low, size, values, budget)
            if reached is None:
                continue
            by_boxes = has_many_cells and low < high
            bounded = _bounded(goal, high, budget, boxes=by_boxes, cases=not by_boxes)
            if bounded is None and low < high:
                high = _looser(high, tolerance)
                if (bounded := _bounded(goal, high, budget, boxes=has_many_cells)) is None:
                    return None
            if bounded is None:
                continue
            if isinstance(bounded, Step):
                step = LargestError(low, high, reached, bounded)
                return Answer(is_true(num(high), "<=", tolerance), step)
            if (_size(errors, bounded) or size) > size * fmpq(1_000_001, 1_000_000):
                return bounded
            larger = bounded
    return larger


def _looser(high: fmpq, tolerance: Term) -> fmpq:
    """A bound to two digits with some room, on the same side of the tolerance."""
    step, limit = last_place(float(high), 2), normal(tolerance)
    loose = multiple_below(high, step) + 2 * step
    if is_true(num(high), ">", limit) or is_true(num(loose), "<=", limit):
        return loose
    return limit.data if limit.op == "num" else high


def _candidates(size: fmpq, tolerance: Term) -> Iterator[tuple[fmpq, fmpq]]:
    """Enclosures on one side of the tolerance: an exact value first, then decimals."""
    limit = normal(tolerance)
    close = [limit.data] if limit.op == "num" else []
    if (ratio := simple_ratio(float(size), 1e-9 * float(size), 100)) is not None:
        close.append(ratio)
    if size.q < 10**9:
        close.append(size)
    for value in dict.fromkeys(close):
        if abs(value - size) <= size / 10**9:
            yield value, value
    if not size:
        return
    for digits in range(_DIGITS, 40):
        step = last_place(float(size), digits)
        low = multiple_below(size, step)
        for high in (low + step, low + 2 * step):
            if limit.op == "num" and size <= limit.data < high:
                yield low, limit.data
                return
            if not (is_true(num(low), ">", limit) or is_true(num(high), "<=", limit)):
                break
            yield low, high
        else:
            return


def _reached(goal: Matches, low: fmpq, size: fmpq, values: Values, budget: Budget) -> Step | None:
    if low <= size:
        return confirm(reaches(goal, low), Sample(values), budget)
    wanted = reaches(goal, low)
    if any(map(has_analytic_call, wanted.conditions)):
        return None
    answer = decide(wanted, budget)
    return answer.proof if answer.truth else None


def _bounded(
    goal: Matches, high: fmpq, budget: Budget, *, boxes: bool, cases: bool = True
) -> Step | Values | None:
    """A proof of the bound, a point past it, or None if it needs many boxes or `cases`."""
    failure = exceeds(goal, high)
    state = State.of(failure.conditions)
    folded = "net" in all_of(state.conditions()).ops
    state = state.unfolded() if folded else state
    if not state.absurd and (boxes or any(map(has_analytic_call, state.conditions()))):
        found = subdivide(state, _MOST_BOXES, budget)  # one tree for both signs of the error
        if isinstance(found, Enclose):
            return Unfold(found) if folded else found
        values = dict.fromkeys(goal.task.inputs, ZERO) | {n: num(v) for n, v in found.point.items()}
        if is_solution(failure.conditions, values):
            return values
        if found.exhausted or not cases:
            return None
    with entering(State()):  # as a subproblem, with little effort
        answer = decide(failure, budget)
    if not answer.truth:
        return answer.proof
    if not isinstance(answer.proof, Point) or answer.proof.roots:
        raise GaveUp("The point has no closed form.")
    return answer.proof.values
