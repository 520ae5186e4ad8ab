"""Systems with many ReLUs: branch and bound on boxes, or a sweep over cells."""

from contextlib import suppress

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.claims.finite import is_finite
from uaproof.kernel.core.goals import Exists
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import TRUE, ZERO, Term, all_of, num, subterms
from uaproof.kernel.geometry.polyhedra import Polyhedron
from uaproof.kernel.networks.bounds.peeling import peeled
from uaproof.kernel.networks.rules.bounds import Peel, Sweep, linear_part, swept
from uaproof.search.budget import Answer, Budget, Sample
from uaproof.search.formulas.cases import confirm, unfolding
from uaproof.search.tools.planes import corners
from uaproof.tactics.reals.absurd import Absurd

_FEW = 8
"""With fewer ReLUs a case analysis is as quick, and makes the better explanation."""
_FEW_WEIGHTS = 60
"""A network with fewer was most likely written by hand, and is best written out."""
_CELLS = 1500
"""With about this many cells, a sweep takes as long as loading numpy and bounding."""
_SWEPT_INPUTS = 5
"""With more, a cell has too many corners for a sweep."""
_MOST_UNDECIDED = 200
"""The cells that may neither be refuted nor give a solution, before a sweep is given up."""


def for_many_relus(state: State, budget: Budget) -> Step | Sample | None:
    names, conditions = linear_part(state)
    if len(conditions) < len(state.conditions()):
        return None
    nodes = list(subterms(*conditions))
    nets = {(t.data[0], t.args) for t in nodes if t.op == "net"}
    kinks = sum(t.op == "relu" for t in nodes) + _FEW * len(nets)
    if kinks < _FEW:
        return None
    cells = min(2**kinks, kinks ** len(names))
    if not state.unfolds and (nets or cells > _CELLS):
        from uaproof.search.trained.portfolio import branch_and_bound

        with suppress(Rejected, GaveUp):
            return branch_and_bound(state, budget)
        return unfolding(state, budget)
    return _sweep(state, budget) if len(names) <= _SWEPT_INPUTS and not nets else None


def _sweep(state: State, budget: Budget) -> Sweep | Sample | None:
    names, wanted, undecided = linear_part(state)[0], all_of(state.conditions()), 0
    with suppress(Rejected):
        for cell, possible in swept(state):
            budget.tick()
            if possible:
                if found := _point_of(cell, names, wanted):
                    return found
                undecided += 1
                if undecided > _MOST_UNDECIDED:
                    break
        return None if undecided else Sweep()
    return None


def _point_of(cell: Polyhedron, names: list[str], wanted: Term) -> Sample | None:
    for point in (cell.inside(), *corners(cell)):
        values = dict(zip(names, map(num, point), strict=False))
        if normal(wanted, values) is TRUE:
            return Sample(values)
    return None


def attempt(goal: Exists, budget: Budget) -> Answer | None:
    """Decide conditions on trained networks, which stay whole and lose their last squashing."""
    uses = [c for c in goal.conditions if "net" in c.ops]
    models = {t.data[0] for t in subterms(*uses) if t.op == "net"}
    names = sorted(frozenset().union(*(c.free for c in goal.conditions)))
    if all(model.is_small for model in models) and (
        all(model.size < _FEW_WEIGHTS for model in models) or is_finite(goal.conditions[0], names)
    ):
        return None
    try:
        state = peeled(goal)
    except Rejected:
        return None
    from uaproof.search.trained.portfolio import branch_and_bound

    found = Absurd() if state.absurd else branch_and_bound(state, budget, {m.graph for m in models})
    if isinstance(found, Step):
        return Answer(False, Peel(found))
    values = dict.fromkeys(set(names) - state.solved.keys(), ZERO) | found.values
    values |= {name: normal(value, values) for name, value in state.solved.items()}
    return Answer(True, confirm(goal, Sample({name: values[name] for name in names}), budget))
