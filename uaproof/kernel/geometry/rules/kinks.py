"""A lower bound on width from the hyperplanes at which an exact target bends."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from uaproof.kernel.claims.options import FREE_UNITS, TASK
from uaproof.kernel.claims.propositions import Not, Possible
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts, linear, summands
from uaproof.kernel.core.steps import Goal, Step, Subgoals, denied, never, number, require
from uaproof.kernel.core.terms import ONE, TRUE, ZERO, Term, call, compare, negation, var
from uaproof.kernel.networks.activations import breaks
from uaproof.kernel.networks.hypotheses import hyperplanes

_MOST_SUMS = 2**18
"""The slopes that are tried, which double with each unit that can face either way."""


@dataclass(frozen=True)
class Kink:
    """A point on a hyperplane, with a proof that the domain holds a box around it."""

    point: tuple[fmpq, ...]
    radius: fmpq
    inside: Step


class Kinks(Step):
    """The target is `formula`: an affine map plus ReLUs on k hyperplanes that cross the domain.

    Near a general point of such a hyperplane only units that lie on it can bend, so each needs a
    unit. With just k units, the bends fix each one up to the side that it faces, and some choice
    of sides must give the target's affine part. On all of space one more unit helps only by
    sharing a hyperplane, since nothing else would cancel its kink; that frees the slope across it.
    """

    covers = (*FREE_UNITS, *TASK)

    formula: Term
    same: Step
    kinks: tuple[Kink, ...]

    def reduce(self, goal: Goal) -> Subgoals:
        possible = denied(goal, Possible)
        family, task = possible.family, possible.task
        exact = not task.classifies and task.within is ZERO and task.is_pointwise
        require(exact and len(task.formulas) == 1, "the target is not one exact function")
        require(family.hidden is None and len(family.widths) == 1, "not one free hidden layer")
        bends = Bends(number(self.formula), task.inputs, family.activation)
        spare = hyperplanes(family) - len(bends.planes)
        if spare >= 0:
            require(not family.skip and spare <= (task.domain is TRUE), "the units may be enough")
            require(bends.sides(split=spare > 0) is None, "the units can face the right way")
        same = surely(compare(normal(self.formula), "==", task.formulas[0]))
        yield never(task.domain, negation(same)), self.same
        for (_, weights, bias), kink in zip(bends.planes, self.kinks, strict=True):
            on = sum((w * v for w, v in zip(weights, kink.point, strict=True)), bias) == 0
            require(on and kink.radius > 0, "the point is not on the kink")
            yield outside(task, kink.point, kink.radius), kink.inside


def outside(task: Task, centre: Sequence[fmpq], radius: fmpq) -> Not:
    """The goal that the domain holds this open box."""
    pairs = zip(task.inputs, centre, strict=True)
    box = [compare(call("abs", var(name) - v), "<", radius) for name, v in pairs]
    return never(*box, negation(surely(task.domain)))


class Bends:
    """A formula as `slope`*x + `shift` + the sum of c*relu(w*x + b) over `planes` (c, w, b).

    The normal form keeps one ReLU for each hyperplane, so the hyperplanes differ.
    """

    def __init__(self, formula: Term, inputs: Sequence[str], activation: Term) -> None:
        found = breaks(activation) or ()
        require(len(found) == 1 and found[0].is_kink, "the activation has not just one kink")
        left, right = found[0].slopes
        self.lean = (left + right) / (right - left) / 2
        """A unit that bends as c*relu(z) does is c*(|z|/2 +- lean*z) and a constant."""
        parts = list(summands(normal(formula)))
        self.planes = [(c, *_affine(m.args[0], inputs)) for m, c in parts if m.op == "relu"]
        rest = linear((m, c) for m, c in parts if m.op != "relu")
        self.slope, self.shift = _affine(rest, inputs)

    def sides(self, *, split: bool) -> list[fmpq] | None:
        """For each plane, the factor of lean*c*w in a sum that gives the slope; None if none does.

        Each is 1 or -1, but with `split` one of them may be anything.
        """
        slope, one = self.slope, ONE.data
        for c, w, _ in self.planes:
            slope = [s + c * v / 2 for s, v in zip(slope, w, strict=True)]
        steps = [[self.lean * c * v for v in w] for c, w, _ in self.planes]
        sums: dict[tuple[fmpq, ...], tuple[fmpq, ...]] = {tuple(slope): ()}
        for step in steps:
            require(len(sums) <= _MOST_SUMS, "the units can face too many ways")
            sums = {
                tuple([r - side * v for r, v in zip(rest, step, strict=True)]): (*sides, side)
                for rest, sides in sums.items()
                for side in (one, -one)
            }
        if (found := sums.get((fmpq(),) * len(slope))) is not None:
            return list(found)
        for k, step in enumerate(steps if split and self.lean else ()):
            for rest, sides in sums.items():
                extra = next(r / v for r, v in zip(rest, step, strict=True) if v)
                if all(r == extra * v for r, v in zip(rest, step, strict=True)):
                    return [side + extra * (i == k) for i, side in enumerate(sides)]
        return None


def _affine(p: Term, inputs: Sequence[str]) -> tuple[list[fmpq], fmpq]:
    parts = affine_parts(p, inputs)
    require(parts, "not an affine map", p)
    return parts or ([], fmpq())
