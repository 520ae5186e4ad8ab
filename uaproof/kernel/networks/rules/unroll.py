"""A fixed architecture at finitely many probes, with its weights as unknowns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product
from math import prod

from flint import fmpq

from uaproof.kernel.claims.options import FREE_UNITS, TASK
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.steps import Goal, Step, Subgoals, denied, never, require
from uaproof.kernel.core.terms import (
    ONE,
    TRUE,
    Term,
    all_of,
    apply,
    compare,
    rewrite,
    total,
)
from uaproof.kernel.networks.activations import STEP, breaks, from_breaks, is_flat, monotonicity
from uaproof.kernel.networks.hypotheses import side_of_level
from uaproof.kernel.networks.probes import Probe, Site, ordinary_sites, right_or_near
from uaproof.kernel.networks.unrolling import dot, unroll


class Unroll(Step):
    """No weights make the network right at the probes, so none make it match.

    `focus` looks at one output alone, or at the lead of one named class over another; either is
    itself a one-output network of these widths. `proofs` has one refutation for each of the
    `Scaled.cases`, among which every network has a form with the same outputs at the probes.
    """

    covers = (*FREE_UNITS, *TASK)

    probes: tuple[Probe, ...]
    proofs: tuple[Step, ...]
    focus: tuple[int, ...] = ()

    def reduce(self, goal: Goal) -> Subgoals:
        possible = denied(goal, Possible)
        scaled = Scaled(possible, self.focus)
        require(prod(map(len, scaled.choices)) == len(self.proofs), "one proof for each case")
        sites = ordinary_sites(possible, self.probes)
        for case, proof in zip(scaled.cases(), self.proofs, strict=True):
            rows = [scaled.demand(case, site) for site in sites]
            yield never(*scaled.conditions(case), *rows), proof


class Scaled:
    """A family with some of its symmetries removed; docs/rules/unroll.md has the proofs.

    Where the next layer has one unit and the activation s is piecewise linear, a unit's share
    v*s(z) is +-a*s(u/a), with a = |v| and u = a*z. That is piecewise linear in u and a, which
    become the unknowns. A case says how many units of each such layer have the sign +.
    """

    def __init__(self, possible: Possible, focus: tuple[int, ...] = ()) -> None:
        family, self.task, self.focus = possible.family, possible.task, focus
        fits = all(0 <= k < self.task.outputs for k in focus) and len(set(focus)) == len(focus)
        require(fits and len(focus) in (0, 2 if self.task.classes else 1), "no such focus")
        if len(focus) == 2:
            family = replace(family, nonnegative=False)
        found = breaks(family.activation)
        self.is_step = _is_step(family)
        """Whether `STEP` stands for the activation, and no sign need be negative."""
        if found:
            family = replace(family, activation=STEP if self.is_step else from_breaks(found))
        self.net = unroll(family, self.task.inputs, 1 if focus else self.task.outputs)
        self.scales = [bool(found) and len(rows) == 1 for rows in self.net.layers[1:]]
        """For each hidden layer, whether it is scaled."""
        signed = not (self.is_step or family.nonnegative)
        self.choices = [
            range(len(rows), -1 if scaled and signed else len(rows) - 1, -1)
            for rows, scaled in zip(self.net.layers, self.scales, strict=False)
        ]

    def cases(self) -> list[tuple[int, ...]]:
        return list(product(*self.choices))

    def conditions(self, case: tuple[int, ...]) -> list[Term]:
        """Signs of the weights, and an order on the units that can trade places."""
        found = self.net.conditions
        for k, plus in enumerate(case):
            firsts = [row[0] for row in self.net.layers[k]]
            for group in (firsts[:plus], firsts[plus:]):
                found += [compare(a, "<=", b) for a, b in pairwise(group)]
            found += [compare(a, ">=", 0) for a in self.net.layers[k + 1][0][:-1] if self.scales[k]]
        return found

    def outputs(self, case: tuple[int, ...], point: Sequence[Term]) -> list[Term]:
        """In the row that follows a scaled layer, each weight stands for its own size a."""
        net = self.net
        sums = [dot(row, [*point, ONE]) for row in net.layers[0]]
        for plus, scaled, rows in zip(case, self.scales, net.layers[1:], strict=True):
            if scaled:
                shares = [self._share(u, a) for u, a in zip(sums, rows[0], strict=False)]
                sums = [total([*shares[:plus], *(-s for s in shares[plus:]), rows[0][-1]])]
            else:
                values = [apply(net.family.activation, z) for z in sums]
                sums = [dot(row, [*values, ONE]) for row in rows]
        return [s + dot(row, point[: len(row)]) for s, row in zip(sums, net.skip, strict=True)]

    def _share(self, u: Term, a: Term) -> Term:
        return apply(rewrite(self.net.family.activation, "num", lambda c: dot([a], [c])), u)

    def demand(self, case: tuple[int, ...], site: Site) -> Term:
        """The condition that the network is right at a site."""
        outputs = self.outputs(case, [site.point[name] for name in self.task.inputs])
        wanted = [site.wanted[k] for k in self.focus] or site.wanted
        if len(self.focus) == 2:
            return strictly_right(outputs, wanted[:1]) if TRUE in wanted else TRUE
        if _is_binary(self.task) and self.net.family.has_output_bias:
            return strictly_right(outputs, wanted)
        return right_or_near(self.task, outputs, wanted)


def _is_step(family: Family) -> bool:
    """Whether the activation has two values and one jump, and all weights and biases are free."""
    found = breaks(family.activation) or ()
    one_jump = is_flat(family.activation) and len(found) == 1 and found[0].value in found[0].limits
    return one_jump and family.has_output_bias and not family.nonnegative


def _is_binary(task: Task) -> bool:
    return task.classifies and not task.classes


def strictly_right(scores: Sequence[Term], wanted: Sequence[Term]) -> Term:
    """Right, with no tie: on finitely many points a small change of the bias removes any."""
    pairs = zip(scores, wanted, strict=True)
    return all_of(compare(s, ">" if want is TRUE else "<", 0) for s, want in pairs)


class MonotoneChain(Step):
    """A chain of single monotone units classifies the probes no better than a lone unit.

    Each output is a monotone function of the first unit's z, and so is the difference of two
    outputs. So each class is an interval of z, and at finitely many points affine functions of z
    give the same classes. `monotone` shows that the activation never falls, or never rises.

    For values, each probe's first target is above or below `level` by more than the
    tolerance. The output is on the same side, so a value of z lies strictly between the two sets.
    """

    covers = (*FREE_UNITS, *TASK)

    probes: tuple[Probe, ...]
    rising: bool
    monotone: Step
    lone: Step
    level: fmpq | None = None

    def reduce(self, goal: Goal) -> Subgoals:
        possible = denied(goal, Possible)
        family, task = possible.family, possible.task
        require(set(family.widths) == {1} and not family.skip, "not a chain of single units")
        if not task.classifies:
            task = task.tightest  # Some tolerance is below each gap.
        sites = ordinary_sites(Possible(family, task), self.probes)
        lone = Scaled(Possible(Family(), task))
        rows = [lone.demand((), s) if task.classifies else self._side(lone, s) for s in sites]
        yield monotonicity(family.activation, rising=self.rising), self.monotone
        yield never(*rows), self.lone

    def _side(self, lone: Scaled, site: Site) -> Term:
        task = lone.task
        side = side_of_level(task, site.wanted[0], self.level)
        require(side, "a target is too near the level", site.wanted[0])
        [z, *_] = lone.outputs((), [site.point[name] for name in task.inputs])
        return compare(z, ">" if side > 0 else "<", 0)
