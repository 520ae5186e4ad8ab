"""Laws that every network of a family obeys, and targets that break them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from uaproof.errors import Rejected
from uaproof.kernel.claims.options import FREE_UNITS
from uaproof.kernel.claims.propositions import Holds, HoldsForAll, Possible, Proposition
from uaproof.kernel.claims.universal import Universal, vector
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.logic import applied, forall, function, implies
from uaproof.kernel.core.steps import denied, expect, require
from uaproof.kernel.core.terms import (
    CONDITIONS,
    ONE,
    SCOPES,
    ZERO,
    Term,
    X,
    any_of,
    apply,
    call,
    compare,
    fresh,
    make,
    rewrite,
    substitute,
    subterms,
    var,
)
from uaproof.kernel.networks.rules.general import (
    GeneralRule,
    has_units,
    in_names,
    new_variable,
    on_diagonal,
    one_function,
    outer_names,
)

Property = Literal["continuous", "differentiable", "Lipschitz", "bounded", "bounded on one side"]


class Regularity(GeneralRule):
    """A network inherits a property from its activation, as a function of any of its inputs.

    Sums and compositions keep continuity, derivatives and Lipschitz constants. An output that sees
    only units is bounded if they are, and bounded on one side if it sees one unit that is.

    So a statement holds of each network if it holds of each function with the property. The calls
    differ only in one argument, which stands at each of `positions`. No binder reaches the others,
    so they are calls of one function.
    """

    covers = (*FREE_UNITS, "stack", "depth")

    positions: tuple[int, ...]
    inherited: Property
    constant: Term = ONE
    """The activation's bound or Lipschitz constant."""

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        body = expect(claim.body, HoldsForAll)
        family, said = body.family, body.statement
        require(not claim.shapes, "an input is a vector")
        nodes = list(subterms(said.formula, said.domain))
        bound = {t.data[0] for t in nodes if t.op in SCOPES}
        self._require_one_function([t for t in nodes if t.op == "member"], bound)
        if self.inherited in ("bounded", "bounded on one side"):
            require(family.layers.widths and not family.skip, "the output sees the inputs")
            yield from has_units(family.layers)
        if self.inherited == "bounded on one side":
            require(family.layers.widths[-1] is ONE, "the output sees several units")
        constant = in_names(self.constant, claim)
        yield defined(apply(family.activation, new_variable("t", claim)))
        yield has_property(self.inherited, family.activation, constant)

        taken = (*nodes, *map(var, (*bound, *said.inputs, *outer_names(claim))))
        name, limit = fresh("net", *taken), fresh("M", *taken)

        def named(part: Term) -> Term:
            return rewrite(part, "member", lambda call: applied(name, call.args[self.positions[0]]))

        given = has_property(self.inherited, applied(name, X), var(limit))
        yield replace(
            claim,
            body=Holds(said.inputs, named(said.formula), named(said.domain)),
            parameters=(*claim.parameters, *sorted(given.free - {name})),
            functions=(*claim.functions, name),
            given=(*claim.given, given),
        )

    def _require_one_function(self, calls: list[Term], bound: set[str]) -> None:
        functions = set()
        for call_ in calls:
            require(all(0 <= k < len(call_.args) for k in self.positions), "no such input")
            moving = {call_.args[k] for k in self.positions}
            fixed = [t for k, t in enumerate(call_.args) if k not in self.positions]
            require(len(moving) == 1, "several arguments move")
            require(all(t.op in ("var", "num") for t in fixed), "another argument is a formula")
            require(all(bound.isdisjoint(t.free) for t in fixed), "another argument moves")
            functions.add((call_.data, *fixed))
        require(len(functions) == 1, "the calls are of several functions")


def has_property(inherited: Property, f: Term, constant: Term) -> Term:
    """That a formula in x has the property, with this constant if it takes one."""
    t, u = (var(fresh(stem, f, constant)) for stem in "tu")
    value = apply(f, t)
    match inherited:
        case "continuous":
            test = make("continuous", (value, t), (t.data,))
        case "differentiable":
            test = make("exists", (make("diff", (value, t), (t.data, 1)),))
        case "Lipschitz":
            rise, run = call("abs", value - apply(f, u)), call("abs", t - u)
            test = forall(u.data, "real", compare(rise, "<=", constant * run))
        case "bounded":
            test = compare(call("abs", value), "<=", constant)
        case "bounded on one side":
            sides = (compare(side, "<=", constant) for side in (-value, value))
            return any_of(forall(t.data, "real", side) for side in sides)
        case _:
            raise Rejected("no such property")
    return forall(t.data, "real", test)


class Separation(GeneralRule):
    """On the diagonal every network obeys a law, and no function near the target does.

    `law` is a condition on a function called `net`, such as that it rises or is bounded. Where any
    tolerance must be met, a network that comes within `error` would be such a function.
    """

    covers = (*FREE_UNITS, "stack", "depth", "within")

    law: Term
    error: Term = ZERO

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        possible, shapes = denied(claim.body, Possible), dict(claim.shapes)
        task, t = possible.task, new_variable("t", claim)
        require(self.law.op in CONDITIONS and self.law.free == {"net"}, "not a law of one function")
        bound = [scope.data[0] for scope in subterms(self.law) if scope.op in SCOPES]
        require(not any("@" in name for name in bound), "the law binds the name of a weight")
        require("member" not in self.law.ops, "the law has a second network")
        require("net" not in outer_names(claim), "the name of the function is taken")
        yield defined(apply(possible.family.activation, t))
        error = task.within if isinstance(task.within, Term) else in_names(self.error, claim)
        if task.within == "any":
            yield compare(error, ">", 0)
        miss = applied("net", t) - on_diagonal(one_function(task), claim, t)
        inside = surely(on_diagonal(task.domain, claim, t))
        is_near = forall(t.data, "real", implies(inside, compare(call("abs", miss), "<=", error)))
        yield claim.never(is_near, self.law)

        arguments = (t,) * len(task.inputs)
        if not shapes.keys().isdisjoint(task.inputs):
            require(len(task.inputs) == len(shapes[task.inputs[0]]) == 1, "not one vector")
            arguments = (vector(fresh("i", t), shapes[task.inputs[0]][0], t),)
        network = function((t.data,), make("member", arguments, 0))
        obeyed = Holds((), substitute(self.law, {"net": network}))
        yield claim.about(HoldsForAll(possible.family, task.inputs, 1, obeyed))
