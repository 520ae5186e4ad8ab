"""A region's own formula as a network, for when its cells are too many to list."""

from uaproof.errors import GaveUp
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.polynomials import summands
from uaproof.kernel.core.terms import NEG, NIL, ONE, POS, Term, combination, subterms, total
from uaproof.search.budget import Answer, Budget
from uaproof.search.construct.circuits import Shape, shape_of, try_circuit, unit
from uaproof.search.construct.exact.deep import as_written, extreme
from uaproof.search.tools.flats import Chart

_MANY_SIDES = 8
"""With fewer, a drawing from the cells is quick too, and may need fewer units."""


def attempt(goal: Possible, budget: Budget) -> Answer | None:
    """A region with many sides, as its own formula in steps. That needs no list of its cells."""
    shape, chart = shape_of(goal.family.activation), Chart.of(goal.task)
    if shape is None or not shape.jump or goal.task.outputs > 1:
        return None
    region = chart.target(0)
    if sum(t.op == "cmp" for t in subterms(region)) < _MANY_SIDES:
        return None
    proof = try_circuit(goal, shape, [score(region, shape)], budget)
    return None if proof is None else Answer(True, proof)


def score(region: Term, shape: Shape) -> Term:
    """A sum of units that has the sign of a normal condition, off its edges. Raises GaveUp."""
    if region.op == "cmp" and region.data & ~NIL in (NEG, POS):
        side = _steps(region.args[0], shape) if shape.jump else as_written(region.args[0], shape)
        if side is not None:
            return side if region.data & POS else -side
    if region.op not in ("and", "or"):
        raise GaveUp("The region has another operator.")
    parts = [score(part, shape) for part in region.args]
    if not shape.jump:
        return extreme(parts, -1 if region.op == "and" else 1, shape)
    return 2 * total(map(unit, parts)) - (2 * len(parts) - 1 if region.op == "and" else 1)


def _steps(p: Term, shape: Shape) -> Term:
    """A normal form that is linear in the inputs, and in choices between two numbers."""
    parts = []
    for m, c in summands(p):
        if m.op == "if" and all(case.op == "num" for case in m.args[1:]):
            test, a, b = m.args
            parts += [(unit(score(test, shape)), c * (a.data - b.data)), (ONE, c * b.data)]
        elif m is ONE or m.op == "var":
            parts.append((m, c))
        else:
            raise GaveUp("The region has another operator.")
    return combination(parts)
