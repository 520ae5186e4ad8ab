"""Match a task with a linear combination of fixed features, or show that none does."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import isfinite
from operator import mul
from typing import Any

from flint import fmpq

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.claims.networks import Matrix, exact
from uaproof.kernel.claims.propositions import Matches
from uaproof.kernel.claims.rules.rows import Rows
from uaproof.kernel.claims.tasks import Table, Task
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import (
    FALSE,
    NIL,
    ONE,
    POS,
    TRUE,
    ZERO,
    Term,
    all_of,
    combination,
    compare,
    negation,
    num,
    subterms,
    var,
)
from uaproof.kernel.geometry.pieces import affine_cells
from uaproof.kernel.geometry.polyhedra import Polyhedron
from uaproof.kernel.networks.probes import CONTINUOUS, Probe, coefficient_rows, locate, surroundings
from uaproof.kernel.networks.rules.annihilate import Annihilate
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas import cases
from uaproof.search.matches.averages import box_around
from uaproof.search.plan import proof_of
from uaproof.search.tools.design import Design, Weights, solved
from uaproof.search.tools.elimination import Vector, solution
from uaproof.search.tools.planes import generators
from uaproof.search.tools.rounding import whole
from uaproof.search.tools.samples import cell_points, grid_points
from uaproof.search.tools.simplex import Constraint, Farkas, nonnegative

_ROUNDS = 30
_ROUNDING = fmpq(1, 2**40)


@dataclass(frozen=True)
class Fit:
    """For each output, a coefficient for each feature; and the proof that this matches."""

    rows: list[Vector]
    proof: Step


def best(
    task: Task,
    features: Sequence[Term],
    budget: Budget,
    *,
    is_signed: bool = True,
    obligation: Callable[[list[Vector]], Matches] | None = None,
) -> Fit | Annihilate | None:
    """A fit, or weights on probes that cancel each feature and contradict the target, or neither.

    `obligation` says what to prove of coefficients; by default, that their combination matches.
    Unless `is_signed`, only the feature ONE may have a negative coefficient.
    """
    if task.classifies and task.within is not ZERO:
        return None
    positive = [j for j, feature in enumerate(features) if not is_signed and feature is not ONE]
    return _Search(task, features, positive, budget, obligation).run()


@dataclass
class _Search:
    task: Task
    features: Sequence[Term]
    positive: list[int]
    budget: Budget
    obligation: Callable[[list[Vector]], Matches] | None

    def __post_init__(self) -> None:
        self.probes: list[Probe] = []
        self.values: list[list[Term]] = []
        self.wanted: list[list[fmpq]] = []
        self.tolerance = fmpq() if self.task.within == "any" else _near(normal(self.task.tolerance))
        self.roomy = False
        """Whether the simplest coefficients have failed between the probes."""
        self.slack = fmpq()
        """What rounding an irrational value may have added to an error."""

    def run(self) -> Fit | Annihilate | None:
        if self.task.size is not None:
            return self._finite()
        for rows in self._identities():
            if fit := self._prove(rows):
                return fit
        if self.task.norm != "max":
            from uaproof.search.matches import projection  # needs numpy

            box = box_around(self.task, self.budget)
            closest = projection.Projection(self.task, self.features, box, positive=self.positive)
            return next(filter(None, map(self._prove, closest.coefficients())), None)
        for point in self._seeds():
            self._add(tuple(map(num, point)))
        for _ in range(_ROUNDS):
            found = (
                self._solve()
                if self.probes
                else [[fmpq()] * len(self.features)] * self.task.outputs
            )
            if not isinstance(found, list):
                return found
            if fit := self._prove(found):
                return fit
            if not self._add_counterexample(found):
                break
            self.roomy = True
        return None

    def _finite(self) -> Fit | Annihilate | None:
        task, table = self.task, self.task.table
        inputs = [var(name) for name in task.inputs]
        if table is not None and list(self.features) in (inputs, [*inputs, ONE]):
            self.probes = list(range(len(table)))
            found = self._solve_design(
                _with_ones(table, len(self.features) - len(inputs)), table.targets
            )
        elif all(self._add(index) for index in range(task.size or 0)):
            found = self._solve()
        else:
            return None
        if not isinstance(found, list):
            return found
        is_exact = task.is_pointwise and not self.slack and task.within is ZERO
        return Fit(found, Rows()) if is_exact else self._prove(found)

    def _prove(self, rows: list[Vector]) -> Fit | None:
        if self.obligation is not None:
            goal = self.obligation(rows)
        else:
            within = ZERO if self.task.within == "any" else self.task.within
            goal = Matches(self._outputs(rows), replace(self.task, within=within))
        proof = proof_of(goal, self.budget)
        return None if proof is None else Fit(rows, proof)

    def _outputs(self, rows: list[Vector]) -> tuple[Term, ...]:
        return tuple(combination(zip(self.features, row, strict=True)) for row in rows)

    def _add(self, probe: Probe) -> bool:
        """Take a probe, if the target and the features have values there, off any edges."""
        self.budget.tick()
        try:
            site = locate(self.task, probe)
            if self.task.classifies and not self.task.is_pointwise:
                around = State.of([surroundings(self.task, site)])
                if not all(around.normal(site.near(f)).ops <= CONTINUOUS for f in self.features):
                    return False
        except Rejected:
            return False
        if normal(all_of(map(defined, self.features)), site.point) is not TRUE:
            return False
        values = [normal(feature, site.point) for feature in self.features]
        wanted = [{TRUE: ONE, FALSE: ZERO}.get(w, w) for w in site.wanted]
        if any(t.op != "num" for t in (*values, *wanted)):
            self.slack = _ROUNDING
        self.probes.append(probe)
        self.values.append(values)
        self.wanted.append([_near(w) for w in wanted])
        return True

    def _solve(self) -> list[Vector] | Annihilate | None:
        rounded = Matrix([[_near(v) for v in row] for row in self.values])
        found = self._solve_design(rounded, Matrix(self.wanted))
        if isinstance(found, Annihilate) and any(v.op != "num" for r in self.values for v in r):
            # Rational weights must cancel each irrational constant by itself.
            columns = [
                c for column in zip(*self.values, strict=True) for c in coefficient_rows(column)
            ]
            design = Design(Matrix(list(zip(*columns, strict=True))), Matrix(self.wanted))
            weights = design.solve(self.task, self.tolerance + self.slack, self.budget)
            return weights.on(self.probes.__getitem__) if isinstance(weights, Weights) else None
        return found

    def _solve_design(self, features: Matrix, targets: Matrix) -> list[Vector] | Annihilate | None:
        design = Design(features, targets, self.positive, self.roomy)
        found = design.solve(self.task, self.tolerance + self.slack, self.budget)
        return found.on(self.probes.__getitem__) if isinstance(found, Weights) else found

    def _identities(self) -> Iterator[list[Vector]]:
        """Coefficients that spell the target or a polynomial of its edge, or fit whole cells."""
        targets = [normal(f) for f in self.task.formulas]
        if not self.task.classifies:
            rows = [self._spelling(target) for target in targets]
            if all(row is not None for row in rows):
                yield [row for row in rows if row is not None]
            return
        with suppress(Rejected):
            columns = [self._on_cells(target) for target in targets]
            if all(isinstance(column, list) for column in columns):
                yield [column for column in columns if isinstance(column, list)]
            return
        for edge in subterms(*targets) if len(targets) == 1 else ():
            if edge.op == "cmp":
                row = self._spelling(normal(edge.args[0] if edge.data & POS else -edge.args[0]))
                yield from [[whole(row)]] if row else []

    def _spelling(self, target: Term) -> Vector | None:
        rows = coefficient_rows([*map(normal, self.features), target])
        return solution(rows, len(self.features), self.positive)

    def _cells(self, *roots: Term) -> Iterator[tuple[Polyhedron, list[Any]]]:
        domain = normal(surely(self.task.domain))
        return affine_cells(self.task.inputs, domain, [*roots, *map(normal, self.features)])

    def _on_cells(self, target: Term) -> Vector | Farkas:
        """An affine output is right on a cell if it is right inside, and wrong at no corner."""
        rows: dict[tuple[tuple[fmpq, ...], bool], None] = {}
        for cell, (wanted, *maps) in self._cells(target):
            rays = generators(cell)
            sloped = any(any(m[:-1]) for m in maps)
            for ray, inner in [((*cell.inside(), 1), True), *((r, False) for r in rays if sloped)]:
                values = (sum(map(mul, m, ray), fmpq()) * (1 if wanted else -1) for m in maps)
                rows[tuple(values), inner] = None
        constraints = [Constraint(row, fmpq(), POS | NIL * (not inner)) for row, inner in rows]
        size = len(self.features)
        return solved([*constraints, *nonnegative(self.positive, size)], size, self.budget)

    def _seeds(self) -> list[tuple[fmpq, ...]]:
        with suppress(Rejected):
            found = list(self._cells(*map(normal, self.task.formulas)))
            flat = not any(
                any(m[:-1]) for _, maps in found for m in maps if not isinstance(m, bool)
            )
            closed = self.task.is_pointwise
            if points := [p for cell, _ in found for p in cell_points(cell, flat, closed)]:
                return list(dict.fromkeys(points))
        return grid_points(self.task.inputs, self.task.domain, generic=not self.task.is_pointwise)

    def _add_counterexample(self, rows: list[Vector]) -> bool:
        """Probe where these coefficients are most wrong, and off any edge."""
        task, outputs = self.task, self._outputs(rows)
        if task.classifies:
            tests = dict.fromkeys(
                t
                for t in subterms(
                    normal(task.domain), *map(normal, (*task.formulas, *self.features))
                )
                if t.op == "cmp"
            )
            off = [compare(t.args[0], "!=", 0) for t in tests if t.data != NIL and not task.edges]
            searches = [[negation(task.right(outputs)), *off]]
        else:
            excesses = [
                self.tolerance * fmpq(1, 4**k) + fmpq(not self.tolerance, 4**k) for k in range(6)
            ]
            loose = [replace(task, within=num(self.tolerance + e)) for e in (*excesses, fmpq())]
            searches = [[negation(t.right(outputs))] for t in loose]
        for conditions in searches:
            with suppress(GaveUp):
                found = cases.solve(State.of([task.domain, *conditions]), self.budget)
                if isinstance(found, Sample) and not found.roots:
                    probe = tuple(found.values.get(name, ZERO) for name in task.inputs)
                    return probe not in self.probes and self._add(probe)
        return False


def _near(constant: Term) -> fmpq:
    """A normal constant: exactly if it is rational, else as a float."""
    if constant.op == "num":
        return fmpq(constant.data)
    from uaproof.numeric.floats import evaluate

    value = float(evaluate(constant, {}))
    if not isfinite(value):
        raise GaveUp("A feature or target has no value in floating point.")
    return exact(value)


def _with_ones(table: Table, ones: int) -> Matrix:
    if not table.points.is_float:
        return Matrix([(*row, *[1] * ones) for row in table.points.rows])
    import numpy as np

    return Matrix(np.hstack([table.points.floats, np.ones((len(table), ones))]))
