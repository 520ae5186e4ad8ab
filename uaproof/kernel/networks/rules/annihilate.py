"""A weighted sum over probes that is 0 for every network, yet positive for one that matches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from uaproof.kernel.analysis.germs import EPSILON, eventually, is_eventually, series
from uaproof.kernel.claims.options import FAMILY, TASK
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Goal, Step, Subgoals, denied, expect, never, number, require
from uaproof.kernel.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    X,
    all_of,
    any_of,
    apply,
    call,
    combination,
    compare,
    negation,
    total,
    var,
)
from uaproof.kernel.geometry.halves import rising_halves
from uaproof.kernel.networks.activations import STEP, convexity, monotonicity
from uaproof.kernel.networks.probes import (
    CONTINUOUS,
    Probe,
    Site,
    coefficient_rows,
    is_piecewise_constant,
    is_piecewise_linear,
    locate,
    rank,
    right_at,
    surroundings,
)
from uaproof.kernel.networks.unrolling import listed_features


class Annihilate(Step):
    """No network matches, because of S, the sum of weight * output over probes and outputs.

    An output is a combination of features: the last hidden units, 1 if it has a bias, and the
    inputs if it sees them. Each feature's own weighted sum is 0, so S = 0. (If weights are
    nonnegative, a sum of at most 0 will do for all but the bias, and S <= 0.) Yet the target
    makes S > 0 for a network that is right at the probes. With ε, each of these finitely many
    facts holds for all small ε, so they hold together for some.

    Features that the family lists are added up. `proof` covers the free units: see `obligation`.

    With nonnegative weights, `rising` may show that the activation never falls, and `convex` that
    it is convex too. On finitely many values it is then a constant plus positive multiples of
    shifted steps, or ReLUs, which stand in for it. Also, each unit is no lower at a site that is
    no lower in any input. With one layer of steps, the kernel lists the halves of the sites.
    """

    covers = (*FAMILY, *TASK)

    probes: tuple[Probe, ...]
    weights: tuple[tuple[Term, ...], ...]
    """For each probe, one for each output: a constant, or a term in ε."""
    proof: Step | None = None
    rising: Step | None = None
    convex: Step | None = None

    def reduce(self, goal: Goal) -> Subgoals:
        possible = denied(goal, Possible)
        family, task = possible.family, possible.task
        require(len(self.weights) == len(self.probes), "each probe needs its weights")
        for row in self.weights:
            require(len(row) == task.outputs, "a probe needs one weight for each output")
            for weight in row:
                require(number(weight).free <= {EPSILON.data}, "a weight has a variable", weight)
                require(is_eventually(defined(weight)), "a weight may be undefined", weight)
        sites = [locate(task, probe) for probe in self.probes]
        if not task.classifies:
            require(self._misses_values(task, sites), "the sum does not contradict the values")
        else:
            require(task.within is ZERO, "single points say nothing about an area")
            require(self._misses_classes(task, sites), "the sum does not contradict the classes")
            if not (task.is_pointwise or self._pins_down(family, task, sites)):
                right_at(family, task, self.probes)
        if self._cancels_at_each_point(sites):
            return
        for feature in listed_features(family, task.inputs):
            values = [site.at(feature) for site in sites]
            valued = all(v.op == "num" or is_eventually(defined(v)) for v in values)
            require(valued, "no value at a probe", feature)
            kept = self._cancels(values, at_most=family.nonnegative and feature is not ONE)
            require(eventually(kept) is TRUE, "the weights do not cancel", feature)
        if family.has_free_layers:
            yield from self._free_units(family, sites)

    def _free_units(self, family: Family, sites: Sequence[Site]) -> Subgoals:
        if self.rising is not None:
            is_plain = family.nonnegative and all(site.is_ordinary for site in sites)
            cancels_bias = eventually(self._cancels([ONE] * len(sites))) is TRUE
            require(is_plain and cancels_bias, "steps cannot stand in for the activation")
            yield monotonicity(family.activation, rising=True), self.rising
            if self.convex is not None:
                yield convexity(family.activation), self.convex
            elif len(family.widths) == 1:
                self._require_halves_cancel(sites)
                return
            stand_in = call("relu", X) if self.convex else STEP
            family = replace(family, activation=stand_in, bias=True)
        require(self.proof is not None, "the free units need a proof")
        yield self.obligation(family, sites), expect(self.proof, Step)

    def _require_halves_cancel(self, sites: Sequence[Site]) -> None:
        for half in rising_halves([tuple(c.data for c in s.point.values()) for s in sites]):
            bits = [ONE if half >> i & 1 else ZERO for i in range(len(sites))]
            require(
                eventually(self._cancels(bits, at_most=True)) is TRUE, "a step is not cancelled"
            )

    def _cancels_at_each_point(self, sites: Sequence[Site]) -> bool:
        """Whether S is 0 for any function at all, as when two rows have one point."""
        points = [tuple(site.point.values()) for site in sites]
        parts = (self._cancels([ONE if p == q else ZERO for q in points]) for p in points)
        return len(set(points)) < len(points) and all(eventually(c) is TRUE for c in parts)

    def _cancels(self, values: Sequence[Term], *, at_most: bool = False) -> Term:
        sums = (_dot(column, values) for column in zip(*self.weights, strict=True))
        return all_of(compare(s, "<=" if at_most else "==", 0) for s in sums)

    def obligation(self, family: Family, sites: Sequence[Site]) -> Goal:
        """That the weights cancel each unit of the last hidden layer.

        With one layer, that is about one unit with unknown weights. With more, at ordinary sites,
        the weights also cancel a bias, and so each sum of cancelled units; and they cancel the
        activation of any values that they cancel. At other sites the activation is piecewise
        linear and no hyperplane separates them. So, layer by layer, each unit agrees on them with
        an affine function (a constant, for steps), and those are cancelled. A continuous
        activation may have sites on its kink.
        """
        require(normal(defined(family.activation)) is TRUE, "the activation may be undefined")
        names = list(sites[0].point)
        slopes = [var(f"w{i + 1}") for i in range(len(names))]
        sums = [_dot(list(site.point.values()), slopes) for site in sites]

        def cancelled(values: Sequence[Term]) -> Term:
            return surely(eventually(self._cancels(values, at_most=family.nonnegative)))

        def escapes(arguments: Sequence[Term]) -> Term:
            return negation(cancelled([apply(family.activation, z) for z in arguments]))

        if len(family.widths) == 1 or all(site.is_ordinary for site in sites):
            bias = var("b") if family.bias else ZERO
            signs = [compare(w, ">=", 0) for w in slopes if family.nonnegative]
            first = [*signs, escapes([s + bias for s in sums])]
            if len(family.widths) == 1:
                return never(*first)
            ones = eventually(self._cancels([ONE] * len(sites)))
            require(ones is TRUE or not family.bias, "the weights do not cancel a bias")
            values = [var(f"f{i + 1}") for i in range(len(sites))]
            pairs = permutations(zip(sites, values, strict=True), 2) if self.rising else ()
            order = [compare(f, "<=", g) for (p, f), (q, g) in pairs if _is_below(p, q)]
            later = [*order, cancelled(values), escapes(values)]
            return never(any_of([all_of(first), all_of(later)]))
        require(is_piecewise_linear(family.activation), "the activation is not piecewise linear")
        for feature in (ONE, *map(var, () if is_piecewise_constant(family.activation) else names)):
            kept = self._cancels([site.at(feature) for site in sites])
            require(eventually(kept) is TRUE, "the weights do not cancel", feature)
        other = "<" if normal(family.activation).ops <= CONTINUOUS else "<="
        sides = (any_of(compare(s + var("b"), side, 0) for s in sums) for side in (">", other))
        return never(*map(eventually, sides))

    def _pairs(self, sites: Sequence[Site]) -> Iterator[tuple[Term, Term]]:
        """Each weight, with the target that it multiplies."""
        for row, site in zip(self.weights, sites, strict=True):
            yield from zip(row, site.wanted, strict=True)

    def _misses_classes(self, task: Task, sites: Sequence[Site]) -> bool:
        """Each part of S is at least 0, and one is above 0: a class that 0 is not, or a lead."""
        pairs = list(self._pairs(sites))
        signs = [compare(w, ">=" if wanted is TRUE else "<=", 0) for w, wanted in pairs]
        if task.classes:
            signs += [compare(total(row), "==", 0) for row in self.weights]
            require(all(site.wanted.count(TRUE) == 1 for site in sites), "not one class a row")
        strict = [w for w, wanted in pairs if task.classes or wanted is _strict_class(task)]
        return is_eventually(all_of([*signs, any_of(compare(w, "!=", 0) for w in strict)]))

    def _misses_values(self, task: Task, sites: Sequence[Site]) -> bool:
        """S is the target's sum, give or take what Hölder's inequality lets the errors add."""
        weights, wanted = zip(*self._pairs(sites), strict=True)
        gap, sizes = _dot(weights, wanted), [call("abs", w) for w in weights]
        tests = [compare(gap, ">", 0)]
        if task.norm != "max":
            require(all(isinstance(p, int) for p in self.probes), "an average is probed at rows")
            require(len(set(self.probes)) == len(self.probes), "a row is probed twice")
        count = (task.size or 0) * task.outputs
        if task.within == "any":
            # The gap must not vanish with ε, next to the weights. An ordinary one cannot.
            if EPSILON.data in gap.free | total(sizes).free:
                lead, size = (series(eventually(t)) or {} for t in (gap, total(sizes)))
                require(lead and size and min(lead) <= min(size), "the gap vanishes with ε")
                tests.append(compare(lead[min(lead)], ">", 0))
        elif task.norm == "max":
            tests.append(compare(gap, ">", task.tolerance * total(sizes)))
        elif task.norm == "mean":
            tests += [compare(gap, ">", count * task.tolerance * size) for size in sizes]
        else:
            tests.append(compare(gap**2, ">", count * task.tolerance**2 * _dot(weights, weights)))
        return is_eventually(all_of(tests))

    def _pins_down(self, family: Family, task: Task, sites: Sequence[Site]) -> bool:
        """For listed features apart from edges: whether S <= 0 is contradictory by continuity.

        Right points come arbitrarily near each site, so if the features are continuous there,
        no part of S is negative, and each is 0. Suppose that any output that is 0 at the weighted
        sites is 0 all around one whose class is not that of 0. Then it is wrong all around it.
        """
        if family.has_free_layers or not all(s.is_ordinary for s in sites):
            return False
        features, rows, local = listed_features(family, task.inputs), [], []
        for site, (weight, *_) in zip(sites, self.weights, strict=True):
            state = State.of([surroundings(task, site)])
            forms = [state.normal(site.near(feature)) for feature in features]
            if not all(form.ops <= CONTINUOUS for form in forms):
                return False
            if is_eventually(compare(weight, "!=", 0)):
                values = [normal(site.at(feature)) for feature in features]
                if all(value.op == "num" for value in values):
                    rows.append([value.data for value in values])
                if site.wanted[0] is _strict_class(task):
                    local.append(coefficient_rows(forms))
        return task.outputs == 1 and any(rank(rows + extra) == rank(rows) for extra in local)


def _is_below(low: Site, high: Site) -> bool:
    return all(low.point[name].data <= high.point[name].data for name in low.point)


def _strict_class(task: Task) -> Term:
    """The class that an output of 0 does not have."""
    require(task.tie is not None, "the class of an output of 0 is not fixed")
    return FALSE if task.tie else TRUE


def _dot(left: Sequence[Term], right: Sequence[Term]) -> Term:
    pairs = zip(left, right, strict=True)
    return combination((b, a.data) if a.op == "num" else (a * b, 1) for a, b in pairs)
