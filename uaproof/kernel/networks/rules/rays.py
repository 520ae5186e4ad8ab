"""Narrow layers cannot enclose one class in the other, nor a peak or a pit."""

from flint import fmpq

from uaproof.kernel.analysis.regularity import unless
from uaproof.kernel.claims.options import FREE_UNITS, VALUES
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.steps import Goal, Step, Subgoals, denied, expect, never, number, require
from uaproof.kernel.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    any_of,
    call,
    compare,
    negation,
    num,
    substitute,
    var,
)
from uaproof.kernel.networks.activations import monotonicity
from uaproof.kernel.networks.hypotheses import max_norm_tolerance
from uaproof.kernel.networks.probes import CONTINUOUS, is_piecewise_linear


class MaximumPrinciple(Step):
    """A shell of one class surrounds a core of the other, but narrow layers cannot enclose it.

    The `gauge` is continuous. Below `core` the class is `inner`, and between `low` and `high` it
    is the other. The gauge is below `core` at the centre and at least `high` beyond `reach`, so
    each ray from the centre meets the other class.

    In d inputs, some direction v changes none of d - 1 first units. Along it the network is
    constant or, with `skip`, affine. One more monotone unit, in the only hidden layer and with no
    `skip`, leaves it monotone. So along v or -v the output never moves away from `inner`.

    Take a small ball U in the inner class whose shift along that direction is in the other.
    Shrink it until the network is continuous on both. If the output is strictly on the wrong side
    anywhere, it is so on an open set. If not it is 0 on both, and one of them is wrong throughout.

    Otherwise let no layer be wider than d, with no `skip` and a continuous monotone activation.
    Pad the layers to d units, and move a little to invertible weights and a strictly monotone
    activation. The layers are then open maps, so the output's extremes on a compact set lie on its
    boundary; and so do the network's own, as their limit. Take the set that ends halfway through
    the shell. Apart from edges, that leaves only an output of 0 throughout the core. This is wrong
    unless 0 is the inner class, and then an analytic network is 0 on the shell as well.

    So is a ReLU network, on an open part of it. Unless it is constant, at a general point of the
    core some first layer is singular or has a unit off, so an open set slides along rays on which
    the output stays 0. The layers before are affine and invertible there, so the set reaches
    infinity or a facet where an earlier unit turns off, from which it slides on in the same way.

    For values, the target is at least `values[0]` on the core and at most `values[1]` on the shell,
    or the reverse if not `inner`. They are more than two errors apart, so either argument applies.
    """

    covers = ("stack", "depth", *FREE_UNITS, *VALUES)

    gauge: Term
    centre: tuple[fmpq, ...]
    inner: bool
    core: fmpq
    low: fmpq
    high: fmpq
    reach: fmpq
    proofs: tuple[Step, ...]
    """For the core, the shell and the reach; then, with d units, that they are monotone."""
    rising: bool = True
    values: tuple[fmpq, fmpq] | None = None
    output: int = 0

    def reduce(self, goal: Goal) -> Subgoals:
        return zip(self.obligations(denied(goal, Possible)), self.proofs, strict=True)

    def obligations(self, possible: Possible) -> list[Goal]:
        family, task, gauge = possible.family, possible.task, number(self.gauge)
        widths = layer_widths(family)
        require(family.hidden is None and widths, "there is no free hidden layer")
        require(0 <= self.output < len(task.formulas), "no such formula")
        target, way = task.formulas[self.output], 1 if self.inner else -1
        if task.classifies:
            require(len(task.formulas) == 1 and task.within is ZERO, "not one exact region")
            near, far = (target, negation(target))[::way]
        else:
            inside, outside = expect(self.values, tuple)
            apart = is_true(num(way * (inside - outside)), ">", 2 * max_norm_tolerance(task))
            require(apart, "the values are too close")
            near = compare(way * (target - inside), ">=", 0)
            far = compare(way * (target - outside), "<=", 0)
        spare = len(task.inputs) - (widths[0] or len(task.inputs) + 1)
        is_plain = not family.skip and (len(family.widths) == 1 or self._is_open(possible))
        require(spare > 0 or (spare == 0 and is_plain), "the layers are wide enough")
        tame = _is_continuous(family.activation) or is_piecewise_linear(family.activation)
        require(tame, "the activation is neither continuous nor piecewise linear")
        require(_is_continuous(gauge) and gauge.free <= set(task.inputs), "not a gauge", gauge)
        require(self.core <= self.low < self.high, "the levels are out of order")
        require(is_true(substitute(gauge, task.named(self.centre)), "<", num(self.core)), "no core")
        below = compare(gauge, "<", self.high)
        is_beyond = any_of(compare(call("abs", var(n)), ">", self.reach) for n in task.inputs)
        goals: list[Goal] = [
            never(compare(gauge, "<", self.core), unless(task.domain, near)),
            never(compare(gauge, ">", self.low), below, unless(task.domain, far)),
            never(below, is_beyond),
        ]
        if not spare:
            goals.append(monotonicity(family.activation, rising=self.rising))
        return goals

    def _is_open(self, possible: Possible) -> bool:
        """Whether the argument for several layers applies, given a monotone activation."""
        task, s = possible.task, possible.family.activation
        widths = layer_widths(possible.family)
        is_narrow = all(w is not None and w <= len(task.inputs) for w in widths)
        is_strict = not task.classifies or task.edges or task.tie == int(not self.inner)
        excludes_ties = is_strict or is_smooth(s) or s is call("relu", var("x"))
        return is_narrow and _is_continuous(s) and excludes_ties


def layer_widths(family: Family) -> list[int | None]:
    """The widths that the family has, in order, however often it repeats them."""
    sizes = family.layers.widths
    are_numbers = all(w is None or (w.op == "num" and w.data >= 1) for w in sizes)
    require(are_numbers, "a width is no number")
    require(family.layers.depth in (None, ONE), "the depth may be 0")
    return [None if w is None else int(w.data.floor()) for w in sizes]


def _is_continuous(t: Term) -> bool:
    return normal(defined(t)) is TRUE and normal(t).ops <= CONTINUOUS
