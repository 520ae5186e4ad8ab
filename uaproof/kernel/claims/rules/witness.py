"""Prove that something exists by giving it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from flint import fmpq

from uaproof.errors import Rejected
from uaproof.kernel.analysis.regularity import faults
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.options import FAMILY, TASK
from uaproof.kernel.claims.propositions import (
    Contains,
    Count,
    Dense,
    Exists,
    Holds,
    HoldsForAll,
    Labellings,
    Matches,
    MostLabellings,
    MostPieces,
    Pieces,
    Possible,
)
from uaproof.kernel.claims.tasks import Family, Task, is_one_of
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.functions import RIGID, defined, surely
from uaproof.kernel.core.goals import All, Not, Proposition
from uaproof.kernel.core.normal import is_true, normal
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.rules.quantifiers import everywhere_defined
from uaproof.kernel.core.steps import (
    Goal,
    Step,
    Subgoals,
    expect,
    never,
    number,
    require,
)
from uaproof.kernel.core.terms import (
    TRUE,
    ZERO,
    Term,
    X,
    all_of,
    combination,
    compare,
    make,
    negation,
    num,
    rewrite,
    substitute,
    subterms,
    var,
)


@dataclass(frozen=True)
class Root:
    """A number between `low` and `high`, called `name`, at which `function` of it is 0."""

    name: str
    function: Term
    low: fmpq
    high: fmpq


class Point(Step):
    """Values, and smooth functions of x, at which the conditions are defined and true.

    A value may use `roots`. A root exists by the intermediate value theorem: its function has no
    cases, so it is continuous where it is defined, and it changes sign between the ends. `proof`
    shows that the functions are defined between their ends, and that at any such roots the values
    are defined and the conditions true. That holds for all values of any variable left over, so
    it holds for some. The value of an arbitrary function or vector is a `lambda`, read totally.
    """

    values: dict[str, Term]
    proof: Step
    functions: dict[str, Term] = field(default_factory=dict)
    roots: tuple[Root, ...] = ()

    def reduce(self, goal: Goal) -> Subgoals:
        return [(self.obligation(expect(goal, Exists)), self.proof)]

    def obligation(self, goal: Exists) -> Goal:
        wanted = rewrite(all_of(goal.conditions), "smooth", self._instance)
        values = {
            name: everywhere_defined(value) if value.op == "lambda" else number(value)
            for name, value in self.values.items()
        }
        there = substitute(wanted, values, strict=True)
        success = all_of([*map(defined, values.values()), surely(there)])
        require(len({root.name for root in self.roots}) == len(self.roots), "roots share a name")
        between = []
        for root in self.roots:
            f = number(root.function)
            require(f.ops <= RIGID - {"smooth"} and f.free == {root.name}, "not a root's function")
            ends = [substitute(f, {root.name: num(end)}) for end in (root.low, root.high)]
            changes = is_true(ends[0] * ends[1], "<=", ZERO)
            require(root.low <= root.high and changes, "no change of sign", f)
            between += [
                compare(root.low, "<=", var(root.name)),
                compare(var(root.name), "<=", root.high),
            ]
        at_roots = all_of(compare(root.function, "==", 0) for root in self.roots)
        everywhere = all_of(defined(root.function) for root in self.roots)
        fine = all_of([everywhere, negation(all_of([at_roots, negation(success)]))])
        return never(*between, negation(fine))

    def _instance(self, t: Term) -> Term:
        name, order = t.data
        if name not in self.functions:
            return t
        f = number(self.functions[name])
        require(f.free <= {"x"} and "smooth" not in f.ops and is_smooth(f), "not smooth", f)
        return make("diff", (f, t.args[0]), ("x", order))


class Witness(Step):
    """One example proves a claim that there is one: see `obligation` for each kind of claim.

    A network gives the weights alone: `member` takes the activation from the family.
    """

    covers = (*FAMILY, *TASK)

    proof: Step
    network: Net | None = None
    function: Term | None = None
    points: tuple[tuple[fmpq, ...], ...] = ()

    def reduce(self, goal: Goal) -> Subgoals:
        return [(self.obligation(goal), self.proof)]

    def obligation(self, goal: Goal) -> Proposition:
        def one_of(family: Family, inputs: tuple[str, ...], outputs: int) -> Net:
            return member(family, inputs, outputs, expect(self.network, Net))

        match goal:
            case Possible(family, task):
                return Matches(one_of(family, task.inputs, task.outputs).terms(), task.tightest)
            case Not(HoldsForAll() as claim):
                return Not(about(claim, one_of(claim.family, claim.inputs, claim.outputs).unfolded))
            case Not(Contains(family, other, inputs, outputs)):
                net = one_of(other, inputs, outputs)
                require(net.is_total, "the network may be undefined")
                return Not(Possible(family, Task(inputs, net.terms(), False)))
            case Not(Dense(activation, inputs, domain)):  # A continuous function is missed.
                f = number(expect(self.function, Term))
                require(f.free <= set(inputs), "the function has other variables")
                task = Task(inputs, (f,), False, domain, within="any")
                missed = Not(Possible(Family(activation, (None,)), task))
                return All((never(domain, faults(f, ())), missed))
            case Count(MostPieces(family, inputs, domain), low, None):
                return Count(Pieces(inputs, one_of(family, inputs, 1).terms(), domain), low)
            case Count(MostLabellings(family, inputs, size, tie), low, None):
                require(len(set(self.points)) == size, "another number of points")
                return Count(Labellings(family, inputs, is_one_of(inputs, self.points), tie), low)
        raise Rejected("no one example proves the claim")


def about(claim: HoldsForAll, outputs: Callable[[Sequence[Term]], Sequence[Term]]) -> Holds:
    """The statement about one network, given as a function from arguments to outputs.

    An output may not mention an argument, but it is still undefined where that argument is. Under
    a quantifier terms are read totally, which would hide a network that has no value.
    """
    nodes = subterms(claim.statement.formula, claim.statement.domain)
    if any(t.op in ("forall", "total") and "member" in t.ops for t in nodes):
        units = all_of(map(defined, (claim.family.activation, *(claim.family.hidden or ()))))
        require(normal(units) is TRUE, "a network may be undefined under a quantifier")

    def output(call: Term) -> Term:
        partial = [(argument, 0) for argument in call.args if defined(argument) is not TRUE]
        return combination([(outputs(call.args)[call.data], 1), *partial])

    formula, domain = (
        rewrite(t, "member", output) for t in (claim.statement.formula, claim.statement.domain)
    )
    return Holds(claim.statement.inputs, formula, domain)


def member(family: Family, inputs: tuple[str, ...], outputs: int, hint: Net) -> Net:
    """The network of the family that has the hint's weights.

    It may have narrower layers than the family allows, and none if there is one hidden layer and
    the network is a constant or has `skip`: the missing units get outgoing weights of 0.
    """
    *hidden, last = hint.layers
    require(hint.inputs == inputs and hint.outputs == outputs, "other inputs or outputs")
    require(not any(layer.skip for layer in hidden), "a hidden layer has a skip connection")
    require(family.skip or not last.skip, "the family has no skip connection")
    require(family.has_output_bias or not any(last.bias), "the output has a bias")
    if family.hidden is not None:
        require(len(hidden) == 1, "the family has one hidden layer")
        _require_fixed_units(family.hidden, hint)
        free = [last]
    else:
        require(hint.features is None, "the family has no fixed features")
        require(
            family.bias or not any(b for layer in hidden for b in layer.bias), "a unit has a bias"
        )
        lone = not hidden and (family.skip or not any(map(any, last.weights.rows)))
        require(lone or len(hidden) == len(family.widths), "another number of layers")
        for layer, width in zip(hidden, family.widths, strict=False):
            require(width is None or len(layer.bias) <= width, "too many units", len(layer.bias))
        free = [*hidden, last]
    if family.nonnegative:
        matrices = [m for layer in free for m in (layer.weights, layer.skip) if m]
        require(all(w >= 0 for m in matrices for row in m.rows for w in row), "a negative weight")
    layers = (
        *(replace(h, activation=family.activation) for h in hidden),
        replace(last, activation=X),
    )
    features = None if hint.features is None else family.hidden
    return Net(inputs, layers, features)


def _require_fixed_units(units: tuple[Term, ...], hint: Net) -> None:
    """The first layer gives the fixed pre-activations: as weights, or by passing features on."""
    first = hint.layers[0]
    require(len(first.bias) == len(units), "another number of hidden units")
    for i, (unit, row, bias) in enumerate(zip(units, first.weights.rows, first.bias, strict=True)):
        if hint.features is None:
            same = affine_parts(normal(unit), hint.inputs) == (list(row), bias)
            require(same and normal(defined(unit)).op == "true", "another hidden unit", unit)
        else:
            require(
                not bias and list(row) == [int(i == k) for k in range(len(units))], "not passed on"
            )
