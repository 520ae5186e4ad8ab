"""The area that a network classifies wrongly, in the plane."""

from contextlib import suppress
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.claims.propositions import Matches
from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.normal import is_true
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import FALSE, TRUE, Term, compare, negation, num, subterms
from uaproof.kernel.geometry.polyhedra import Plane, plane_of
from uaproof.kernel.geometry.rules.edges import Area, Polygon, area, wrong_cells, wrong_points
from uaproof.search.budget import Answer, Budget, give_up
from uaproof.search.formulas.cases import refutation_of
from uaproof.search.matches.edges.curves import side_of_curve
from uaproof.search.tools.planes import formula

_CUTS = 6000


def measure(goal: Matches, budget: Budget) -> Answer | None:
    task = goal.task
    if len(task.inputs) != 2:
        return None
    allowed = task.least_tolerance
    with suppress(Rejected):
        size = area(wrong_cells(goal, flatly=False))
        return Answer(size is not None and is_true(num(size), "<=", allowed), Area())
    return _Subdivision(goal, budget).settle(allowed)


@dataclass(eq=False)
class _Node:
    """A polygon with the condition for a wrong point, which trusts floats about curves."""

    polygon: Polygon
    cut: Plane | None = None
    halves: tuple["_Node", ...] = ()

    @property
    def is_wrong(self) -> bool | None:
        return {TRUE: True, FALSE: False}.get(self.polygon.wanted)


class _Subdivision:
    """Cut the largest polygon that is in doubt, until those in doubt cannot change the verdict."""

    def __init__(self, goal: Matches, budget: Budget) -> None:
        self.inputs, self.budget, self.wrong = goal.task.inputs, budget, wrong_points(goal)
        self.root = _Node(Polygon(self.inputs, self.wrong))

    def settle(self, allowed: Term) -> Answer:
        order, sure, doubtful, unbounded = count(), fmpq(), fmpq(), 0
        queue: list[tuple[bool, fmpq, int, _Node]] = []
        fresh: tuple[_Node, ...] = (self.root,)
        for _ in range(_CUTS):
            self.budget.tick()
            for node in fresh:
                self._examine(node)
                size = area([node.polygon.cell])
                if node.is_wrong and size is None:
                    return self._answer(truth=False)
                if node.is_wrong:
                    sure += size or 0
                elif node.is_wrong is None:
                    doubtful, unbounded = doubtful + (size or 0), unbounded + (size is None)
                    heappush(queue, (size is not None, -(size or fmpq()), next(order), node))
            if is_true(num(sure), ">", allowed):
                return self._answer(truth=False)
            if not unbounded and is_true(num(sure + doubtful), "<=", allowed):
                return self._answer(truth=True)
            if not queue:
                break
            is_bounded, smaller, _, node = heappop(queue)
            doubtful, unbounded = doubtful + smaller, unbounded - (not is_bounded)
            fresh = self._halve(node)
        high = "infinite" if unbounded else f"{float(sure + doubtful):.6g}"
        raise give_up(
            self.budget,
            f"After {_CUTS:,} cuts the wrong area seems to be from {float(sure):.6g} to {high}.",
        )

    def _examine(self, node: _Node) -> None:
        """Settle each curve that seems to miss the polygon, and choose a cut."""
        polygon = node.polygon
        while node.is_wrong is None:
            tests = (t.args[0] for t in subterms(polygon.wanted) if t.op in ("cmp", "relu"))
            edges = {t: plane_of(t, self.inputs) for t in tests if t.ops <= RIGID}
            straight = [plane for plane in edges.values() if plane]
            known, node.cut = [], straight[len(straight) // 2] if straight else None
            for curve in (t for t, plane in edges.items() if not plane):
                side, cut = side_of_curve(curve, self.inputs, polygon.cell, self.budget)
                known += [compare(curve, side, 0)] if side else []
                node.cut = node.cut or cut
            guessed = polygon.normal(State().assume(*known).normal(polygon.wanted))
            if not known or guessed is polygon.wanted:
                return
            polygon.wanted = guessed

    def _halve(self, node: _Node) -> tuple[_Node, ...]:
        if node.cut is None:
            raise give_up(self.budget, "No polygons were found that enclose the wrong points.")
        node.halves = tuple(map(_Node, node.polygon.halves(formula(node.cut, self.inputs))))
        return node.halves

    def _answer(self, *, truth: bool) -> Answer:
        """Prove what was guessed of the leaves that the verdict rests on."""
        cuts: list[Term | None] = []
        proofs: list[Step | None] = []
        stack = [(self.root, Polygon(self.inputs, self.wrong if truth else negation(self.wrong)))]
        while stack:
            node, polygon = stack.pop()
            if node.cut and node.halves:
                cuts.append(line := formula(node.cut, self.inputs))
                stack += reversed(list(zip(node.halves, polygon.halves(line), strict=True)))
            else:
                cuts.append(None)
                proofs.append(self._prove(polygon) if node.is_wrong is (not truth) else None)
        return Answer(truth, Area(tuple(cuts), tuple(proofs)))

    def _prove(self, polygon: Polygon) -> Step:
        if proof := refutation_of(polygon.emptiness, self.budget):
            return proof
        raise give_up(self.budget, "A polygon beside a curve could not be checked.")
