"""What follows when one family lies inside another."""

from collections.abc import Iterator
from dataclasses import replace

from uaproof.errors import Rejected
from uaproof.kernel.analysis.regularity import between
from uaproof.kernel.claims.layered import is_affine
from uaproof.kernel.claims.options import FAMILY, FREE_UNITS, TASK
from uaproof.kernel.claims.propositions import (
    All,
    Contains,
    Dense,
    HoldsForAll,
    Not,
    Possible,
    Proposition,
    opposite_of,
)
from uaproof.kernel.claims.tasks import Family, Stack, Task
from uaproof.kernel.claims.universal import Universal, entry_count, entrywise, is_vector
from uaproof.kernel.core import limits
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import (
    Goal,
    Step,
    Subgoals,
    expect,
    require,
    stance,
)
from uaproof.kernel.core.terms import (
    ONE,
    TRUE,
    Term,
    X,
    apply,
    call,
    compare,
    var,
)
from uaproof.kernel.networks.activations import kink_count
from uaproof.kernel.networks.rules.general import (
    GeneralRule,
    dimension,
    in_names,
    most_pieces,
    stands_alone,
)


class OneDepth(Step):
    """Where a claim about any depth needs just one network, it may be sought at one depth.

    Likewise an activation that is not dense on [-1, 1] is not dense on every compact set.
    """

    covers = (*FAMILY, *TASK, "stack", "depth", "every_domain")

    depth: int
    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        return [(self.obligation(goal), self.proof)]

    def obligation(self, goal: Goal) -> Proposition:
        match goal:
            case Possible() as claim:
                return replace(claim, family=self._at_depth(claim.family))
            case Contains() as claim:
                return replace(claim, family=self._at_depth(claim.family))
            case Not(Contains() as claim):
                return Not(replace(claim, other=self._at_depth(claim.other)))
            case Not(HoldsForAll() as claim):
                return Not(replace(claim, family=self._at_depth(claim.family)))
            case Not(Dense(activation, _, _, True)):
                return Not(Dense(activation, ("x",), between(-1, X, 1, "<=")))
        raise Rejected("the claim needs every depth")

    def _at_depth(self, family: Family) -> Family:
        stack = expect(family.stack, Stack)
        require(stack.depth is None and 1 <= self.depth <= limits.DEPTH, "no such depth")
        require(all(w is None or w.op == "num" for w in stack.widths), "a width is no number")
        widths = tuple(int(w.data) if w else None for w in stack.widths)
        return replace(family, widths=widths * self.depth, stack=None)


class OnALine(GeneralRule):
    """In one input, networks of continuous piecewise-linear units are in one layer of ReLUs.

    At any depth they have finitely many kinks, and fewer than `most_pieces` if their size is
    limited. One ReLU gives each kink, and two the first piece.
    """

    covers = (*FREE_UNITS, "stack", "depth", "output_count")

    is_counted: bool = False

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        body = expect(claim.body, Contains)
        kinks = expect(kink_count(body.other.activation), int)
        yield compare(dimension(claim), "==", ONE)
        shallow = Family(call("relu", X), (None,))
        if self.is_counted:
            width = most_pieces(body.other.layers, kinks) + 1
            shallow = replace(shallow, widths=(), stack=Stack((width,)))
        yield claim.about(replace(body, other=shallow))


class FreeUnits(GeneralRule):
    """Fixed units with affine arguments are among the choices of one free layer as wide.

    No tactic can do this, because no other rule replaces the smaller family of a containment.
    """

    covers = (*FAMILY, "stack", "depth", "output_count")

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        body = expect(claim.body, Contains)
        other, units = body.other, expect(body.other.hidden, tuple)
        require(all(is_affine(unit, frozenset(body.inputs)) for unit in units), "not affine")
        yield from (entrywise(defined, unit) for unit in units)
        free = Family(other.activation, skip=other.skip, output_bias=other.has_output_bias)
        if any(map(is_vector, units)):
            free = replace(free, stack=Stack((entry_count(units),)))
        else:
            free = replace(free, widths=(len(units),))
        yield claim.about(replace(body, other=free))


class Subfamily(GeneralRule):
    """What a family can do, any family that contains it can. What it cannot do, none inside it can.

    The other family has this one's options, and this activation and these widths.
    """

    covers = (*FREE_UNITS, "stack", "depth", *TASK)

    activation: Term
    widths: tuple[int | None, ...]

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        asserted, possible = stance(claim.body, Possible)
        ours, task = possible.family, possible.task
        require(all(w is None or w > 0 for w in self.widths), "a layer has no unit")
        require(not any(map(is_vector, task.formulas)), "the number of outputs is not fixed")
        other = replace(
            ours, activation=in_names(self.activation, claim, "x"), widths=self.widths, stack=None
        )
        larger, smaller = (ours, other) if asserted else (other, ours)
        yield claim.about(Contains(larger, smaller, task.inputs, task.outputs))
        same: Proposition = Possible(other, task) if asserted else Not(Possible(other, task))
        is_ordinary = not claim.shapes and stands_alone(same, claim)
        yield same if is_ordinary else replace(claim, body=same)


class Generators(Step):
    """A family that is closed under sums and positive multiples needs only what another combines.

    That is each fixed unit, each input that the output sees and the bias, with each sign allowed.
    Outputs are independent of each other in both families, so one stands for all.
    """

    covers = FAMILY

    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        asserted, claim = stance(goal, Contains)
        same = generators(claim)
        return [(same if asserted else opposite_of(same), self.proof)]


def generators(claim: Contains) -> All:
    ours, other = claim.family, claim.other
    require(not any(ours.widths), "sums of our networks may be too wide")
    require(not other.widths, "the other units are not fixed")
    units = [apply(other.activation, unit) for unit in other.hidden or ()]
    require(all(normal(defined(unit)) is TRUE for unit in units), "a unit may be undefined")
    if other.skip or other.hidden is None:
        units += map(var, claim.inputs)
    targets = units if other.nonnegative else [*units, *(-unit for unit in units)]
    if other.has_output_bias:
        targets += [ONE, -ONE]
    return All(
        tuple(Possible(ours, Task(claim.inputs, (t,), False)) for t in dict.fromkeys(targets))
    )
