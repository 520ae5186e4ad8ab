"""The facets of a region that is given by affine inequalities, as a bound on the first layer."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from uaproof.errors import Rejected
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.logic import at, fold, for_each, function
from uaproof.kernel.core.steps import Step, denied, require
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    ONE,
    POS,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    compare,
    fresh,
    make,
    num,
    rewrite,
    total,
    var,
)
from uaproof.kernel.networks.rules.general import dimension, new_variable, on_diagonal
from uaproof.kernel.networks.rules.general.regions import Facet, Facets, coefficient
from uaproof.search.budget import Budget
from uaproof.search.completion import OPEN
from uaproof.search.sizes.domains import segment
from uaproof.search.sizes.obligations import first_proved
from uaproof.search.sizes.problem import Problem


def attempt(problem: Problem, budget: Budget) -> Step | None:
    """Take each inequality for a facet, at the point of its plane that is nearest the centre."""
    claim = problem.claim
    task = denied(claim.body, Possible).task
    if not task.classifies or len(task.formulas) != 1:
        return None
    with suppress(Rejected):
        index = new_variable("k", claim)
        region = _without_guards(task.formulas[0], frozenset(task.inputs))
        centres = [ZERO]
        if claim.shapes:
            centres = [total(segment(claim, region)) / 2, 1 / (2 * dimension(claim))]
        sides = list(_sides(region, index))
        choices = (tuple(side.facet(centre, claim) for side in sides) for centre in centres)
        return first_proved(problem, (Facets(OPEN, index.data, f) for f in choices), budget)
    return None


@dataclass(frozen=True)
class _Side:
    """For each index up to `count`: within `near`, a condition is true where `plane` is above 0."""

    count: Term
    plane: Term
    near: Term

    def facet(self, centre: Term, claim: Universal) -> Facet:
        return Facet(self.count, self.plane, _nearest_point(self.plane, centre, claim), self.near)


def _without_guards(t: Term, inputs: frozenset[str]) -> Term:
    """A region without the guards and conditions which only say that its terms are defined."""
    if inputs.isdisjoint(t.free):
        return TRUE
    if t.op == "and":
        return all_of(_without_guards(part, inputs) for part in t.args)
    if t.op in ("or", "not"):
        return make(t.op, tuple(_without_guards(part, inputs) for part in t.args))
    if t.op == "forall":
        require(t.args[1:2] == (ONE,), "not a range from 1")
        return for_each(t.data[0], ONE, t.args[2], _without_guards(t.args[0], inputs))
    require(t.op == "cmp" and t.data & ~NIL in (NEG, POS), "not an inequality")
    return rewrite(t, "guard", lambda guarded: guarded.args[0])


def _strictly(t: Term, truth: bool) -> Term:
    """That a condition has this truth value, by inequalities that are all strict."""
    if t.op == "not":
        return _strictly(t.args[0], not truth)
    if t.op in ("and", "or"):
        join = all_of if (t.op == "and") == truth else any_of
        return join(_strictly(part, truth) for part in t.args)
    if t.op == "forall":
        require(truth, "an index would have to be chosen")
        return for_each(t.data[0], ONE, t.args[2], _strictly(t.args[0], truth))
    require(t.op == "cmp", "not an inequality")
    return compare(t.args[0], ">" if bool(t.data & POS) == truth else "<", t.args[1])


def _sides(t: Term, index: Term) -> Iterator[_Side]:
    """Each inequality in a condition, with where the other parts leave the answer to it."""
    if t.op == "cmp":
        gap = t.args[0] - t.args[1]
        yield _Side(ONE, gap if t.data & POS else -gap, TRUE)
    elif t.op == "not":
        yield from (replace(side, plane=-side.plane) for side in _sides(t.args[0], index))
    elif t.op == "forall":
        require(index.data not in t.free and "forall" not in t.args[0].ops, "two indices")
        other, count = var(fresh("j", t, index)), t.args[2]
        holds = any_of([compare(other, "==", index), _strictly(at(t, other), True)])
        others = for_each(other.data, ONE, count, holds)
        for side in _sides(at(t, index), index):
            yield _Side(count, side.plane, all_of([side.near, others]))
    else:
        for part in t.args:
            others = all_of(_strictly(a, t.op == "and") for a in t.args if a is not part)
            for side in _sides(part, index):
                yield replace(side, near=all_of([side.near, others]))


def _nearest_point(plane: Term, centre: Term, claim: Universal) -> dict[str, Term]:
    """The point of a plane that is nearest to a point of the diagonal."""
    inputs, shapes = denied(claim.body, Possible).task.inputs, dict(claim.shapes)
    i = new_variable("i", claim)
    lengths = {name: shapes[name][0] for name in inputs if name in shapes}
    slopes = {name: coefficient(plane, name, i, lengths.get(name)) for name in inputs}
    squares = [
        _sum_of_squares(slope, i, lengths[name]) if name in lengths else slope**2
        for name, slope in slopes.items()
    ]
    squared_norm = canonical(total(squares))
    if {"sin", "cos"} <= squared_norm.ops and len(squared_norm.args) == 2:
        squared_norm = num(squared_norm.data[0])  # The slopes are those of an angle.
    distance = canonical(on_diagonal(plane, claim, centre) / squared_norm)
    point = {name: canonical(centre - distance * slope) for name, slope in slopes.items()}
    return {name: function((i.data,) * (name in lengths), t) for name, t in point.items()}


def _sum_of_squares(slope: Term, i: Term, length: Term) -> Term:
    """Over the entries of a vector, of which a plane may read just one."""
    if "if" in slope.ops and "apply" not in slope.ops:
        return rewrite(slope, "if", lambda t: t.args[1]) ** 2
    return fold("bigsum", i.data, ONE, length, slope**2)
