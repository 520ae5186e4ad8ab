"""Cells, pieces and tables of cells."""

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.claims.propositions import Cells, Count, Exists, Pieces, Tabulates
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect, never
from uaproof.kernel.core.terms import NIL, TRUE, ZERO, Term, all_of, compare, negation
from uaproof.kernel.geometry.pieces import THIN, pieces
from uaproof.kernel.geometry.rules.census import (
    CellEnumeration,
    candidates,
    cells_of_space,
    label_claim,
    part,
    planes,
    row_patterns,
)
from uaproof.kernel.geometry.rules.edges import factored
from uaproof.search.budget import Answer, Budget, give_up
from uaproof.search.counting.counts import counted
from uaproof.search.matches.edges.approach import Part, approach, parts_of
from uaproof.search.plan import decide, proof_of
from uaproof.search.tools.planes import gradient


def attempt(goal: Count | Tabulates, budget: Budget) -> Answer:
    try:
        if isinstance(goal, Tabulates):
            return _table(goal, budget)
        if isinstance(goal.subject, Pieces):
            return counted(goal, len(pieces(goal.subject)), CellEnumeration())
        subject = expect(goal.subject, Cells)
        if subject.domain is TRUE:
            return counted(goal, cells_of_space(subject), CellEnumeration())
        census = _census(subject, budget)
        return counted(goal, len(census.patterns(subject)), census)
    except Rejected as error:
        if str(error) == THIN:
            advice = "A piece has the domain's dimension, so count each part in a claim of its own."
            raise give_up(budget, f"The pieces are not counted, since {THIN}. {advice}") from error
        raise give_up(budget, f"Counting needs exact straight edges, but: {error}.") from error


def _census(subject: Cells, budget: Budget) -> CellEnumeration:
    found, complete = candidates(subject)
    if not complete:
        _require_no_thin_part(subject, budget)
    answers = [decide(Exists((part(subject, p),)), budget) for p in (() if complete else found)]
    return CellEnumeration(tuple((answer.truth, answer.proof) for answer in answers))


def _require_no_thin_part(subject: Cells, budget: Budget) -> None:
    """A whisker or a lone point on a unit's plane is in no cell, and yet is no edge of one."""
    units = [u for u, plane in zip(subject.hidden, planes(subject), strict=True) if any(plane)]
    off = all_of(compare(unit, "!=", 0) for unit in units)
    if proof_of(never(subject.domain, negation(off)), budget):
        return
    try:
        with budget.aside():
            parts = parts_of(factored(normal(surely(subject.domain))), budget)
            if not all(_is_regular(part, units, budget) for part in parts):
                task = Task(subject.inputs, (TRUE,), True, subject.domain)
                approach(task, parts, off, list(map(normal, units)), budget)
    except GaveUp as error:
        raise give_up(
            budget,
            "A thin part of the domain may lie where a unit is 0. It would be on neither side of "
            "that unit, so it could count as a cell or as none. Leave it out of the domain.",
        ) from error


def _is_regular(piece: Part, units: list[Term], budget: Budget) -> bool:
    """Whether it is open, or one smooth surface is its boundary or all of it, and is no plane."""
    state = piece.state
    closed = [c for c in state.literals() if c.data & NIL]
    if len(closed) > 1 or state.pending or any(state.normal(u) is ZERO for u in units):
        return False
    for test in closed:
        side = test.args[0]
        level = [compare(g, "==", 0) for g in (side, *gradient(side, sorted(side.free)))]
        if not is_smooth(side) or not proof_of(never(*level), budget):
            return False
        off_surface = ((compare(state.normal(u), "==", 0), negation(test)) for u in units)
        if test.data == NIL and not all(proof_of(Exists(c), budget) for c in off_surface):
            return False
    return True


def _table(goal: Tabulates, budget: Budget) -> Answer:
    census, rows = _census(goal.cells, budget), row_patterns(goal)
    if sorted(rows) != census.patterns(goal.cells):
        return Answer(False, census)
    labels = []
    for row, pattern in enumerate(rows if goal.region else ()):
        answer = decide(label_claim(goal, row, pattern), budget)
        if not answer.truth:
            return Answer(False, CellEnumeration(census.meets, (answer.proof,), row))
        labels.append(answer.proof)
    return Answer(True, CellEnumeration(census.meets, tuple(labels)))
