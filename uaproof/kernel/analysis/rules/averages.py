"""The mean and the root mean square of an error."""

from flint import fmpq

from uaproof.kernel.analysis.regularity import in_box, unless
from uaproof.kernel.claims.options import FAMILY, TASK
from uaproof.kernel.claims.propositions import All, Matches, Not, Possible, Proposition
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.steps import (
    Goal,
    Step,
    Subgoals,
    denied,
    expect,
    never,
    number,
    require,
    stance,
)
from uaproof.kernel.core.terms import (
    Term,
    all_of,
    apply,
    call,
    compare,
    fresh,
    if_,
    make,
    negation,
    num,
    substitute,
    total,
    var,
)
from uaproof.kernel.networks.unrolling import listed_features

Box = tuple[tuple[fmpq, fmpq], ...]


class Average(Step):
    """The outputs are defined on the domain, and their average error is within the tolerance.

    The average is over points and outputs. On a finite task it is a sum. Otherwise `box` has two
    ends for each input, and `fits` shows that it holds the domain and that the domain has volume.
    The error is measurable and not negative, so by Tonelli's theorem its integral over the domain
    is the iterated one over the box, of the error inside the domain and 0 outside; and it is
    infinite if that one does not exist.
    """

    covers = TASK

    proof: Step
    box: Box = ()
    fits: Step | None = None

    def reduce(self, goal: Goal) -> Subgoals:
        asserted, matches = stance(goal, Matches)
        task = matches.task
        require(task.norm != "max" and not task.classifies, "the task is not about an average")
        if task.size is None:
            yield fitting(task, self.box), expect(self.fits, Step)
        same = self.statement(matches)
        yield same if asserted else Not(same), self.proof

    def totals(self, matches: Matches) -> tuple[Term, Term]:
        """The sum or integral of the absolute or squared errors, and the same of 1."""
        task = matches.task

        def loss(wanted: tuple[Term, ...]) -> Term:
            errors = [out - want for out, want in zip(matches.outputs, wanted, strict=True)]
            return total(call("abs", e) if task.norm == "mean" else e**2 for e in errors)

        if task.size is None:
            size = integral(task, self.box, num(1))
            return integral(task, self.box, loss(task.formulas)), task.outputs * size
        require(task.size, "the domain is empty")
        rows = map(task.row, range(task.size))
        return total(substitute(loss(want), at) for at, want in rows), num(task.outputs * task.size)

    def statement(self, matches: Matches) -> All:
        task, (lost, size) = matches.task, self.totals(matches)
        within = task.least_tolerance
        allowed = within if task.norm == "mean" else within**2
        small = _true(all_of([compare(within, ">=", 0), compare(lost, "<=", allowed * size)]))
        has_values = never(task.domain, negation(all_of(map(defined, matches.outputs))))
        return All((has_values, small) if task.size is None else (small,))


class Orthogonality(Step):
    """No network matches on average, because `weights` see the target and no network.

    There is one weight g for each output. The integral of g times each feature is 0, so that of
    g times an output is too, and the target's integral against the weights is the error's. By
    Hölder's inequality that is at most the largest |g| times the integral of the absolute error,
    and its square is at most the integral of the squared weights times that of the squared error.
    """

    covers = (*FAMILY, *TASK)

    weights: tuple[Term, ...]
    peak: fmpq
    """For a mean, a bound on the size of each weight."""
    box: Box
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = denied(goal, Possible).family, denied(goal, Possible).task
        is_average = task.norm != "max" and not task.classifies and task.size is None
        require(is_average, "the task is not about an average over a region")
        require(total(map(number, self.weights)).free <= set(task.inputs), "not an input")
        features = listed_features(family, task.inputs)
        if family.has_free_layers:
            require(len(family.widths) == 1, "there are several hidden layers")
            sides = enumerate([num(int(family.bias)), *map(var, task.inputs)])
            unit = total(var(fresh(f"w{i}", *map(var, task.inputs))) * x for i, x in sides)
            features.append(apply(family.activation, unit))
        facts: list[Proposition] = [
            never(unless(compare(integral(task, self.box, g * feature), "==", 0)))
            for g in self.weights
            for feature in features
        ]
        gap, size = self.gap(task), task.outputs * integral(task, self.box, num(1))
        within = task.least_tolerance
        if task.norm == "mean":
            small = (compare(call("abs", g), "<=", self.peak) for g in self.weights)
            facts.append(never(task.domain, unless(*small)))
            facts.append(_true(compare(gap, ">", self.peak * within * size)))
        else:
            energy = integral(task, self.box, total(g**2 for g in self.weights))
            facts.append(_true(compare(gap**2, ">", energy * within**2 * size)))
        return [(All((fitting(task, self.box), *facts)), self.proof)]

    def gap(self, task: Task) -> Term:
        """The integral of the weights times the target."""
        pairs = zip(self.weights, task.formulas, strict=True)
        return integral(task, self.box, total(g * f for g, f in pairs))


def fitting(task: Task, box: Box) -> All:
    """That the domain lies in the box and has a positive volume."""
    require(all(low < high for low, high in box), "the box is empty")
    has_volume = compare(integral(task, box, num(1)), ">", 0)
    return All((never(task.domain, negation(in_box(task.inputs, box))), _true(has_volume)))


def integral(task: Task, box: Box, body: Term) -> Term:
    """Over the part of the box that is in the domain."""
    body = if_(surely(task.domain), body, 0)
    for name, (low, high) in reversed(list(zip(task.inputs, box, strict=True))):
        body = make("integral", (body, num(low), num(high)), (name,))
    return body


def _true(condition: Term) -> Not:
    """The goal that a condition with no variables is defined and true."""
    require(not condition.free and "smooth" not in condition.ops, "not a constant", condition)
    return never(negation(surely(condition)))
