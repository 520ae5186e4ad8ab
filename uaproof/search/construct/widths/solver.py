"""The constraints over the weights, given to z3 one point at a time.

A solution that is wrong somewhere brings in the point where it is most wrong. Where there is no
solution, the points so far are the probes of an `Unroll` step.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import Any

import numpy as np
import z3
from flint import fmpq

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step, never
from uaproof.kernel.core.terms import Term, compare, num
from uaproof.kernel.networks.activations import breaks
from uaproof.kernel.networks.probes import Site
from uaproof.kernel.networks.rules.unroll import Scaled, Unroll
from uaproof.search.budget import Answer, Budget
from uaproof.search.construct.widths.readout import read_out, simplified
from uaproof.search.construct.widths.unrolled import focuses, is_linear, usable
from uaproof.search.formulas import conflicts
from uaproof.search.plan import proof_of
from uaproof.search.tools.boundaries import boundary_of
from uaproof.search.tools.data import Data
from uaproof.search.tools.layers import Rows, rows_of, with_weights
from uaproof.search.tools.smt import Translator, checked

_MOST_PROBES, _MOST_UNKNOWNS = 70, 80
Case = tuple[int, ...]


class Outcome(Enum):
    """Why nothing was settled."""

    STUCK = auto()
    OUT_OF_EFFORT = auto()


def solve(
    goal: Possible,
    data: Data,
    effort: int,
    offer: Callable[[Net], Step | Data | None],
    budget: Budget,
) -> Answer | Outcome:
    """A proof of the goal or of its negation, within `effort` of z3's steps for each case.

    `offer` turns a network into a proof, or into more data if it is wrong elsewhere.
    """
    outcome = Outcome.STUCK
    for focus in focuses(goal):
        with suppress(Rejected):
            search = _Search(goal, Scaled(goal, focus), data, effort, budget)
            with suppress(GaveUp):
                if len(search.scaled.net.unknowns) <= _MOST_UNKNOWNS and (
                    found := search.run(offer)
                ):
                    return found
            if search.ran_out and search.is_linear:
                outcome = Outcome.OUT_OF_EFFORT
    return outcome


class _Search:
    def __init__(
        self, goal: Possible, scaled: Scaled, data: Data, effort: int, budget: Budget
    ) -> None:
        self.goal, self.scaled, self.data = goal, scaled, data
        self.effort, self.budget = effort, budget
        self.is_linear = is_linear(scaled)
        self.ran_out = False
        self.sites: dict[int, Site] = {}
        """The points in use, by their places in the data."""

    def run(self, offer: Callable[[Net], Step | Data | None]) -> Answer | None:
        cores: dict[Case, list[int]] = {}
        cases = sorted(self.scaled.cases(), key=self._imbalance)
        for case in cases[:24]:
            with suppress(GaveUp):
                found = self._case(case, offer)
                if isinstance(found, Step):
                    return Answer(True, found)
                cores[case] = found
            undecided = cases.index(case) + 1 - len(cores)
            if undecided > (0 if self.scaled.focus else 1 if self.ran_out else 5):
                return None
        if len(cores) < len(cases):
            return None
        used = sorted({i for core in cores.values() for i in core})
        proofs = tuple(self._refutation(case, used) for case in self.scaled.cases())
        return Answer(False, Unroll(tuple(map(self.data.probe, used)), proofs, self.scaled.focus))

    def _imbalance(self, case: Case) -> int:
        """Cases with signs of both kinds are the likeliest to have a solution."""
        return sum(abs(2 * n - most[0]) for n, most in zip(case, self.scaled.choices, strict=True))

    def _case(self, case: Case, offer: Callable[[Net], Step | Data | None]) -> Step | list[int]:
        """A proof by a witness, or points at which this case has no solution."""
        translator = Translator()
        effort = self.effort if self.is_linear else self.effort // 20
        solver = translator.solver(self.scaled.conditions(case), effort)
        marks: dict[int, Any] = {}
        zeros: list[Any] = []
        fresh = list(self.sites)
        if not fresh:
            few = self.data.rows is not None and len(self.data) <= 16
            fresh = list(self._usable(range(len(self.data)) if few else self.data.informative[:16]))
        while len(marks) <= _MOST_PROBES:
            self.budget.tick()
            for i in fresh:
                marks[i] = z3.Bool(f"probe@{i}", translator.context)
                solver.add(
                    z3.Implies(marks[i], translator(self.scaled.demand(case, self.sites[i])))
                )
            status = checked(solver, self.budget.remaining, *marks.values(), *zeros)
            if status == z3.unsat and not zeros:
                core = {mark.get_id() for mark in solver.unsat_core()}
                return [i for i, mark in marks.items() if mark.get_id() in core]
            if status == z3.unsat:
                break
            if status != z3.sat or solver.statistics().get_key_value("rlimit count") > 2 * effort:
                self.ran_out = True
                break
            values = translator.point(solver.model())
            fresh = self._wrong(net := self._network(case, values), marks)
            if not fresh and self.scaled.focus:
                break
            if not fresh and not zeros and (zeros := list(map(translator, self._zeros(case)))):
                continue
            for candidate in () if fresh else self._forms(net, on_boundary=bool(zeros)):
                if isinstance(result := offer(candidate), Step):
                    return result
                self.data = result or self.data
            if not fresh and not (fresh := self._wrong(net, marks)):
                break
        raise GaveUp("z3 did not settle a case.")

    def _usable(self, places: Iterable[int]) -> Iterator[int]:
        for i in places:
            self.sites |= {} if i in self.sites else usable(self.goal, self.data, [i])
            if i in self.sites:
                yield i

    def _wrong(self, net: Net, used: dict[int, Any]) -> list[int]:
        """A new point at which the network is far wrong for its distance, if there is one."""
        errors = self.data.errors(net, self.scaled.focus)
        size = np.abs(self.data.x).max(axis=1)
        scaled = errors / np.maximum(size / (2 * np.median(size) + 1e-30), 1) ** 2
        order = np.argsort(-scaled, kind="stable")[: int((errors > 0).sum())].tolist()
        informative = set(self.data.informative)
        order.sort(key=lambda i: i not in informative)
        return next(([i] for i in self._usable(i for i in order if i not in used)), [])

    def _zeros(self, case: Case) -> list[Term]:
        """A continuous network is 0 on the boundary of a region; no finite sample would say so."""
        task = self.goal.task
        continuous = all(b.is_kink for b in breaks(self.goal.family.activation) or ())
        boundary = (
            boundary_of(task) if self.data.rows is None and task.classifies and continuous else None
        )
        points = (
            [on for _, on, _ in boundary.straddles(9, 0)] if boundary and task.outputs == 1 else []
        )
        return [compare(self.scaled.outputs(case, [*map(num, p)])[0], "==", 0) for p in points]

    def _network(self, case: Case, values: dict[str, fmpq]) -> Net:
        """Undo the scaling: a unit's weights are u/a, and its outgoing weight is +-a."""
        net, [first, *_] = self.scaled.net, breaks(self.scaled.net.family.activation) or ()
        homogeneous = len(breaks(net.family.activation) or ()) == 1 and first.is_kink
        homogeneous &= not first.at and not first.value
        for k, plus in enumerate(case):
            for j, unit in enumerate(net.layers[k] if self.scaled.scales[k] else ()):
                name = net.layers[k + 1][0][j].data
                size = fmpq(1) if homogeneous else values.get(name, fmpq())
                values[name] = size if j < plus else -size
                for w in (w.data for w in unit if w.data in values and size):
                    values[w] /= size
        return with_weights(net, values)

    def _forms(self, net: Net, *, on_boundary: bool) -> Iterator[Net]:
        """The network with simpler weights, if some are right too; then as it is."""
        family, hidden = self.goal.family, [rows_of(layer) for layer in net.layers[:-1]]
        if self.scaled.is_step:
            hidden = self._off_the_jumps(hidden)
        floats = [np.array(rows, dtype=float) for rows in hidden]
        yield from filter(None, [simplified(family, floats, self.data, self.budget)])
        # Other output weights would move the zeros off the boundary.
        yield net if on_boundary else read_out(family, hidden, self.data, self.budget) or net

    def _off_the_jumps(self, hidden: Sequence[Rows]) -> list[Rows]:
        """Layers of `STEP` units, as layers of the family's own, with no point on a jump."""
        [jump] = breaks(self.goal.family.activation) or ()
        (low, high), values, found = jump.limits, np.array(self.data.points), []
        for depth, rows in enumerate(map(np.array, hidden)):
            z = values @ rows[:, :-1].T + rows[:, -1]
            values = (z > 0).astype(int).astype(object)
            for row, column in zip(rows, z.T, strict=True):
                above = min((v for v in column if v > 0), default=fmpq(1))
                row[-1] += (
                    jump.at - (above + max((v for v in column if v <= 0), default=-above)) / 2
                )
                if depth:
                    row[:-1] /= high - low
                    row[-1] -= low * row[:-1].sum()
            found.append(rows.tolist())
        return found

    def _refutation(self, case: Case, used: Sequence[int]) -> Step:
        rows = [self.scaled.demand(case, self.sites[i]) for i in used]
        conditions = [*self.scaled.conditions(case), *rows]
        try:
            return conflicts.refute(State.of(conditions), self.effort // 1500, self.budget)
        except GaveUp:
            self.ran_out = True
            small = not self.is_linear and len(used) <= 6
            if small and (proof := proof_of(never(*conditions), self.budget)):
                return proof
            self.budget.note("z3 finds that no such network exists, but no certificate was found.")
            raise
