"""A case analysis that remembers: it finds the conflicts of the `Resolve` rule.

HiGHS solves each case's linear relaxation in floats. Only the conflicts that the finished proof
uses are then made exact.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from uaproof.errors import GaveUp
from uaproof.kernel.core.polynomials import summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import NEG, NIL, ONE, POS, Term, conjuncts
from uaproof.kernel.networks.rules.resolve import Conflict, Resolve, facts
from uaproof.search.budget import Budget
from uaproof.search.formulas.relax import constraint, unknowns
from uaproof.search.tools.highs import Program
from uaproof.search.tools.simplex import Farkas, feasible
from uaproof.tactics.reals.absurd import Absurd

_SLACK = 1e-6
_FACT = -1
"""In place of an option: what is true in every case."""


def refute(state: State, effort: int, budget: Budget) -> Step:
    """A refutation that takes at most `effort` linear programs to find. Raises GaveUp."""
    return Absurd() if state.absurd else _Search(facts(state), effort, budget).proof()


class _Relaxation:
    """Signs of sums, each switched on or off.

    A new unknown, at least 1, multiplies the constants. Then a solution can be scaled up, and
    "above 0" can be asked as "at least 1".
    """

    def __init__(self, literals: Sequence[Term]) -> None:
        columns = unknowns(c.args[0] for c in literals)
        self.matrix = np.zeros((len(literals), len(columns) + 1))
        for row, c in zip(self.matrix, literals, strict=True):
            for monomial, weight in summands(c.args[0]):
                row[-1 if monomial is ONE else columns[monomial]] = float(weight)
        self.matrix /= np.abs(self.matrix).max(axis=1, keepdims=True).clip(1e-300) ** 0.5
        inf, signs = np.inf, [c.data for c in literals]
        self.low = np.array([-inf if s & NEG else float(not s & NIL) for s in signs])
        self.high = np.array([inf if s & POS else -float(not s & NIL) for s in signs])
        lows = np.append(np.full(len(columns), -inf), 1)
        self.program = Program(lows, np.full(len(lows), inf))
        self.program.add_rows(self.matrix)
        self.on: set[int] = set()

    def solve(self, on: set[int]) -> tuple[list[float] | None, list[int]]:
        """How far a solution is from meeting each literal, or some literals that have none."""
        for k in on - self.on:
            self.program.set_row_bounds(k, self.low[k], self.high[k])
        for k in self.on - on:
            self.program.set_row_bounds(k)
        self.on = on
        for _ in range(2):
            if (solution := self.program.optimum()) is not None:
                values = self.matrix @ solution
                return np.maximum(self.low - values, values - self.high).tolist(), []
            if (ray := self.program.dual_ray()) is not None:
                ray = np.abs(ray)
                used = [k for k in np.flatnonzero(ray > 1e-11 * ray.max()).tolist() if k in on]
                return None, used or sorted(on)
            self.program.forget_basis()
        raise GaveUp("HiGHS failed.")


@dataclass
class _Option:
    """One way for a clause to be true: some literals, and clauses in their turn."""

    literals: list[int]
    clauses: list[int]
    conflicts: int = 0
    """A bit for each conflict that it is part of."""


@dataclass
class _Found:
    """A conflict among the `options`, a bit mask: of literals, or of a clause and earlier ones."""

    options: int
    literals: Sequence[int] = ()
    clause: int = -1
    earlier: Sequence[int] = ()


class _Search:
    def __init__(self, conditions: Sequence[Term], effort: int, budget: Budget) -> None:
        self.effort, self.budget = effort, budget
        self.literals: dict[Term, int] = {}
        self.clauses: list[tuple[Term, list[int]]] = []
        self.options: list[_Option] = []
        top = self._option(conditions)
        self.relaxation = _Relaxation(list(self.literals))
        self.found: list[_Found] = []
        self.activity, self.bump = [0.0] * len(self.clauses), 1.0
        self.owners = dict.fromkeys(top.literals, _FACT)
        """The literals that hold in the present case, each with the option that brought it."""
        self.open = dict.fromkeys(top.clauses, _FACT)
        """Likewise the clauses that are still to be split."""

    def _option(self, conditions: Sequence[Term]) -> _Option:
        option = _Option([], [])
        for c in conditions:
            if c.op == "cmp" and c.data != NEG | POS:
                option.literals.append(self.literals.setdefault(c, len(self.literals)))
            elif c.op == "or":
                parts = [self._option(conjuncts(part)) for part in c.args]
                option.clauses.append(len(self.clauses))
                self.clauses.append((c, [len(self.options) + k for k in range(len(parts))]))
                self.options += parts
        return option

    def proof(self) -> Resolve:
        used, waiting = set(), [self._case(0)]
        while waiting:
            if (k := waiting.pop()) not in used:
                used.add(k)
                waiting += self.found[k].earlier
        places = {k: place for place, k in enumerate(sorted(used))}
        literals, conflicts = list(self.literals), []
        for found in (self.found[k] for k in places):
            if found.earlier:
                earlier = tuple(places[k] for k in found.earlier)
                conflicts.append(Conflict((self.clauses[found.clause][0],), earlier=earlier))
            else:
                self.budget.tick()
                conflicts.append(_exact([literals[k] for k in found.literals]))
        return Resolve(tuple(conflicts))

    def _case(self, chosen: int) -> int:
        """The place of a conflict among the chosen options."""
        once = twice = 0
        for k, option in enumerate(self.options):
            if not chosen >> k & 1:
                twice |= once & option.conflicts
                once |= option.conflicts
        if complete := ~once & (1 << len(self.found)) - 1:
            return complete.bit_length() - 1
        nearly, fewest, clause = once & ~twice, 2, None
        for k in self.open if nearly else ():
            left = sum([not self.options[o].conflicts & nearly for o in self.clauses[k][1]])
            if left < fewest:
                fewest, clause = left, k
        if clause is None:
            self.budget.tick()
            self.effort -= 1
            if self.effort < 0:
                raise GaveUp("There are too many cases.")
            gaps, literals = self.relaxation.solve(set(self.owners))
            if gaps is None:
                options = sum({1 << self.owners[k] for k in literals if self.owners[k] != _FACT})
                return self._learn(_Found(options, literals))
            clause = self._broken(gaps)
        return self._split(chosen, clause, nearly)

    def _broken(self, gaps: Sequence[float]) -> int:
        """Among the clauses that the relaxation's point breaks, the one most often in conflicts."""

        def gap(clause: int) -> float:
            options = (self.options[o] for o in self.clauses[clause][1])
            return min(
                max([gaps[k] for k in o.literals] + [gap(c) for c in o.clauses], default=0)
                for o in options
            )

        broken = [(self.activity[k], far, k) for k in self.open if (far := gap(k)) > _SLACK]
        if not broken:
            raise GaveUp("The conditions seem to have a solution.")
        return max(broken)[-1]

    def _split(self, chosen: int, clause: int, nearly: int) -> int:
        parent, choices = self.open.pop(clause), self.clauses[clause][1]
        options, earlier = 0 if parent == _FACT else 1 << parent, {}
        try:
            for o in sorted(choices, key=lambda o: not self.options[o].conflicts & nearly):
                k = earlier[o] = self._within(chosen, o, nearly)
                if not self.found[k].options >> o & 1:
                    return k
                options |= self.found[k].options & ~(1 << o)
        finally:
            self.open[clause] = parent
        return self._learn(_Found(options, (), clause, [earlier[o] for o in choices]))

    def _within(self, chosen: int, o: int, nearly: int) -> int:
        option = self.options[o]
        if known := option.conflicts & nearly:
            return known.bit_length() - 1
        new = [k for k in option.literals if k not in self.owners]
        self.owners.update(dict.fromkeys(new, o))
        self.open.update(dict.fromkeys(option.clauses, o))
        found = self._case(chosen | 1 << o)
        for k in new:
            self.owners.pop(k, None)
        for k in option.clauses:
            del self.open[k]
        return found

    def _learn(self, found: _Found) -> int:
        bit = 1 << len(self.found)
        self.found.append(found)
        self.bump = min(self.bump * 1.02, 1e300) if found.literals else self.bump
        for k, (_, choices) in enumerate(self.clauses):
            for o in choices:
                if found.options >> o & 1:
                    self.options[o].conflicts |= bit
                    self.activity[k] += self.bump * bool(found.literals)
        return len(self.found) - 1


def _exact(literals: Sequence[Term]) -> Conflict:
    columns = unknowns(c.args[0] for c in literals)
    found = feasible([constraint(c.args[0], c.data, columns) for c in literals], len(columns))
    if not isinstance(found, Farkas):
        raise GaveUp("A conflict in floats is none in exact numbers.")
    used = found.multipliers
    return Conflict(tuple(literals[k] for k in used), tuple(used.values()))
