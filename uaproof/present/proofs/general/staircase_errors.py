"""How closely a staircase of steps or sigmoids follows a Lipschitz function.

The argument is given only if each of its conditions, and its final bound, is checked here.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.logic import applied, fold
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    ONE,
    POS,
    TRUE,
    ZERO,
    Term,
    call,
    combination,
    compare,
    conjuncts,
    make,
    var,
)
from uaproof.kernel.networks.rules.general import new_variable
from uaproof.present.document import Block, Display, Paragraph
from uaproof.present.formulas import show
from uaproof.present.proofs.aims import Aim, rising
from uaproof.present.proofs.algebra.signs import why
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.general.staircases import SAMPLES, Staircase, readings
from uaproof.present.proofs.sentences import said
from uaproof.present.rational import factored
from uaproof.present.tidy import collected
from uaproof.present.wording import Words

_RELATIONS = {NEG: "<", NEG | NIL: "<=", POS: ">", POS | NIL: ">="}


def by_staircase(claim: Universal, task: Task, output: Term) -> list[Block]:
    """Why the output is near the target, if that is an arbitrary function of the only input."""
    if len(task.inputs) != 1 or len(task.formulas) != 1 or task.classifies or claim.shapes:
        return []
    x, (target,) = var(task.inputs[0]), task.formulas
    if target.op != "apply" or target.args != (x,) or task.norm != "max" or task.within == "any":
        return []
    with suppress(Rejected, TooLarge):
        if stairs := next(readings(readable(output), x, target.data), None):
            return _Estimate(claim, task, stairs).argument()
    return []


class _Estimate:
    """The error of a staircase, under a claim's hypotheses."""

    def __init__(self, claim: Universal, task: Task, stairs: Staircase) -> None:
        self.claim, self.task, self.stairs, self.x = claim, task, stairs, var(task.inputs[0])
        self.facts = tuple(t for t in (*claim.hypotheses, task.domain) if "forall" not in t.ops)
        self.k, self.j = (new_variable(stem, claim) for stem in "kj")
        self.target = applied(stairs.function, self.x)
        self.reach = max(stairs.sample, ONE - stairs.sample, key=lambda share: share.data)
        """How far a point is at most from where its cell's height is taken, in cells."""

    def holds(self, left: Term, relation: str, right: Term, *more: Term) -> bool:
        aim, gap = Aim((*self.facts, *more), TRUE), factored(left - right)
        tests = (compare(left, relation, right), compare(gap, relation, 0))
        return any(aim.follows(test) or why(test, aim.known) for test in tests)

    def _stated(self) -> Iterator[tuple[list[Term], Term, Term]]:
        """The hypotheses "small <= large for all" whose ranges hold x and the heights' places."""
        stairs = self.stairs
        points = (self.x, stairs.place(ONE), stairs.place(stairs.cells))
        for body in self.claim.given:
            names, tests = [], list[Term]()
            while body.op == "forall" and body.data[1] == "real":
                names.append(var(body.data[0]))
                body = body.args[0]
                if body.op == "or" and len(body.args) == 2 and body.args[0].op == "not":
                    tests, body = [*tests, *conjuncts(body.args[0].args[0])], body.args[1]
            if body.op == "cmp" and body.data == NEG | NIL and self._allow(tests, names, points):
                yield names, body.args[0], body.args[1]

    def _allow(self, tests: list[Term], names: list[Term], points: Sequence[Term]) -> bool:
        """Whether each test is a bound on one of the names, which all the points obey."""
        for test in tests:
            bounded = [name for name in names if name in test.args]
            if test.op != "cmp" or test.data not in _RELATIONS or len(bounded) != 1:
                return False
            if any(name.data in side.free for name in names for side in test.args if side.args):
                return False
            for point in points:
                left, right = (point if side is bounded[0] else side for side in test.args)
                if not self.holds(left, _RELATIONS[test.data], right):
                    return False
        return True

    def _lipschitz_constant(self) -> Term | None:
        for names, small, large in self._stated():
            values = [applied(self.stairs.function, name) for name in names]
            if len(names) == 2 and small is call("abs", values[0] - values[1]):
                constant = factored(large / call("abs", names[0] - names[1]))
                if constant.free.isdisjoint(name.data for name in names):
                    return constant
        return None

    def _largest_size(self) -> Term | None:
        for names, small, large in self._stated():
            if len(names) == 1 and small is call("abs", applied(self.stairs.function, names[0])):
                return None if names[0].data in large.free else large
        return None

    def argument(self) -> list[Block]:
        stairs, constant = self.stairs, self._lipschitz_constant()
        if constant is None or not all(
            self.holds(t, ">", ZERO) for t in (stairs.gain, stairs.spacing)
        ):
            return []
        margin = stairs.spacing / 2 if stairs.has_towers and stairs.unit != "step" else ZERO
        inside = ">" if stairs.has_towers and stairs.unit == "step" else ">="
        ends = ((self.x, stairs.start + margin), (stairs.threshold(stairs.cells) - margin, self.x))
        if not all(self.holds(a, inside, b) for a, b in ends):
            return []
        rest = self._of_steps(constant) if stairs.unit == "step" else self._of_sigmoids(constant)
        return [*self._notation(), *rest] if rest else []

    def _named(self, stem: str, index: Term) -> Term:
        return make("named", (index,), new_variable(stem, self.claim).data)

    def _sum(self, last: Term, term: Term) -> Term:
        return fold("bigsum", self.k.data, ONE, last, term)

    def _notation(self) -> list[Block]:
        stairs, k, named = self.stairs, self.k, self._named
        network = named("y", ONE) + self._rises(collected(stairs.cells - 1))
        if stairs.has_towers:
            network = self._sum(stairs.cells, named("y", k) * (named("u", k - 1) - named("u", k)))
        switch = self.x - named("t", k)
        return [
            Paragraph(
                *(
                    "The points ",
                    named("t", k),
                    " = ",
                    stairs.threshold(k),
                    " mark off ",
                    stairs.cells,
                ),
                *(
                    " cells of length ",
                    stairs.spacing,
                    ", where cell ",
                    k,
                    " ends at ",
                    named("t", k),
                ),
                *(". Let ", named("y", k), " = ", stairs.height(k), " be the value at its "),
                *(f"{SAMPLES[stairs.sample]}. With the units ", named("u", k), " = "),
                call(stairs.unit, switch if stairs.gain is ONE else stairs.gain * switch),
                ", the network is",
            ),
            Display(network),
        ]

    def _rises(self, last: Term) -> Term:
        k, named = self.k, self._named
        return self._sum(last, (named("y", k + 1) - named("y", k)) * named("u", k))

    def _conclusion(self, error: Term, *more: Term) -> list[Block] | None:
        """The comparison with the tolerance, or None if that is not seen to hold."""
        tolerance = self.task.tolerance
        if factored(tolerance - error) is ZERO:
            return [Paragraph("That is ", tolerance, ".")] * (show(tolerance) != show(error))
        if not self.holds(tolerance, ">=", error, *more):
            return None
        spare = factored(tolerance - error)
        return [Paragraph("That is below the tolerance ", tolerance, " by ", spare, ".")]

    def _of_steps(self, constant: Term) -> list[Block]:
        stairs, j, named = self.stairs, self.j, self._named
        distance = factored(self.reach * stairs.spacing)
        error = factored(constant * distance)
        if (last := self._conclusion(error)) is None:
            return []
        left = "only that cell's term is not 0" if stairs.has_towers else "the sum telescopes"
        size = call("abs", named("y", j) - self.target)
        return [
            Paragraph(
                *(
                    "Let ",
                    self.x,
                    " be in cell ",
                    j,
                    ". Then the units with ",
                    compare(self.k, "<", j),
                ),
                *(
                    f" are 1, and the later ones are 0. So {left}, and the output is ",
                    named("y", j),
                ),
                ". A point between two cells belongs to one of them, which the value of step(0) "
                "decides.",
            ),
            *said(
                [
                    "That value is taken at most ",
                    distance,
                    " from ",
                    self.x,
                    ". So by the hypothesis,",
                ],
                compare(size, "<=", error),
            ),
            *last,
        ]

    def _tails(self) -> Iterator[tuple[Term, Words]]:
        """Bounds on how far a sigmoid is from 0 or 1, half a cell from its threshold."""
        stairs = self.stairs
        stated = (
            rising(t).args
            for t in self.claim.given
            if t.op == "cmp" and t.data & NIL and t.data != NIL
        )
        gain = next((small for small, large in stated if large is stairs.gain), stairs.gain)
        far = factored(gain * stairs.spacing / 2)
        if self.holds(far, ">", ZERO):
            lead: Words = ["The argument of any other unit is at least ", far, " in size. As "]
            yield 1 / far, [*lead, "sigmoid(-a) == 1 - sigmoid(a) <= exp(-a) <= 1/a for a > 0"]
            yield call("exp", -far), [*lead, "sigmoid(-a) == 1 - sigmoid(a) <= exp(-a)"]

    def _of_sigmoids(self, constant: Term) -> list[Block]:
        stairs, size = self.stairs, self._largest_size() if self.stairs.has_towers else ZERO
        if size is None:
            return []
        distance = factored((self.reach + ONE / 2) * stairs.spacing)
        inner = factored(constant * stairs.spacing * (stairs.cells - 1))
        weights = (
            factored(constant * stairs.spacing * stairs.cells) + 2 * size
            if stairs.has_towers
            else inner
        )
        for tail, reason in self._tails():
            rounding, mean = factored(weights * tail), factored(constant * distance)
            last = self._conclusion(rounding + mean, compare(size, ">=", 0))
            if last is not None:
                return [
                    *self._weights(constant, size, weights),
                    *self._rounded(factored(tail), reason, rounding),
                    *self._near_the_target(distance, mean),
                    *said(["So the error is at most"], rounding + mean),
                    *last,
                ]
        return []

    def _weights(self, constant: Term, size: Term, weights: Term) -> Iterator[Block]:
        stairs, named = self.stairs, self._named
        outer: Words = []
        if stairs.has_towers:
            first, last = named("y", ONE) * named("u", ZERO), named("y", stairs.cells)
            rises = self._rises(collected(stairs.cells - 1))
            yield Paragraph("Collect the terms of each unit:")
            yield Display(
                combination([(first, 1), (rises, 1), (last * named("u", stairs.cells), -1)])
            )
            outer = [", and the two outer weights are at most ", size, " in size"]
        yield Paragraph(
            "By the hypotheses, neighbouring values differ by at most ",
            *(factored(constant * stairs.spacing), *outer, ". So the sizes of the units' weights "),
            *("add up to at most ", weights, "."),
        )

    def _rounded(self, tail: Term, reason: Words, change: Term) -> Iterator[Block]:
        which = ", and the domain rules out the two outer ones" * self.stairs.has_towers
        yield Paragraph(
            *("At most one ", self._named("t", self.k), " is less than half a cell from ", self.x),
            *(f"{which}. ", *reason, ", that unit is within ", tail, " of 0 "),
            *("or 1. Rounding all those units changes the output by at most ", change, "."),
        )

    def _near_the_target(self, distance: Term, error: Term) -> Iterator[Block]:
        j, named = self.j, self._named
        mean = (1 - named("u", j)) * named("y", j) + named("u", j) * named("y", j + 1)
        yield Paragraph(
            *(
                "After that the sum telescopes. It leaves the value for the cell of ",
                self.x,
                ", or ",
            ),
            *("if unit ", j, " was not rounded, the weighted mean ", mean, ". These values are "),
            *("taken at most ", distance, " from ", self.x, ". So each is within ", error, " of "),
            *(self.target, ", and so is their mean."),
        )
