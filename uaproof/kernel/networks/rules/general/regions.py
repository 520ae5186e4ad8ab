"""Regions whose edges lie on hyperplanes, at every size."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

from uaproof.kernel.analysis.regularity import between
from uaproof.kernel.claims.layered import is_affine
from uaproof.kernel.claims.options import TASK
from uaproof.kernel.claims.propositions import Holds, Matches, Possible, Proposition, setting
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.claims.universal import Universal, is_vector, pointwise
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.logic import applied, at, for_each, function, within
from uaproof.kernel.core.rules.quantifiers import everywhere_defined
from uaproof.kernel.core.steps import denied, expect, require
from uaproof.kernel.core.terms import (
    CONDITIONS,
    LOGICAL,
    NEG,
    NIL,
    ONE,
    POS,
    SCOPES,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    compare,
    conjuncts,
    fresh,
    if_,
    make,
    negation,
    substitute,
    subterms,
    total,
    var,
)
from uaproof.kernel.networks.activations import breaks
from uaproof.kernel.networks.rules.general import (
    GeneralRule,
    in_names,
    is_counting,
    new_variable,
    on_diagonal,
    outer_names,
)


class OffHyperplanes(GeneralRule):
    """A network that is right off finitely many hyperplanes is right apart from edges.

    Each of `planes` is a formula, or nested `vector`s of them, and is affine in the inputs. It is
    not constant, so its zeros are a hyperplane. The domain is cut out by affine inequalities that
    are all strict at `centre` on the diagonal, so each of its open parts has interior, and no
    finite union of hyperplanes holds one.

    The zeros of each of `shells`, such as a sphere, are left out too. No two of them lie on one ray
    from the centre, and an open set that is off the hyperplanes holds a stretch of some ray.
    """

    covers = TASK

    planes: tuple[Term, ...]
    centre: Term = ZERO
    shells: tuple[Term, ...] = ()

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        task = expect(claim.body, Matches).task
        require(task.classifies and not task.edges and task.within is ZERO, "edges count")
        require(task.formulas, "the target is a table")
        centre, inputs = in_names(self.centre, claim), frozenset(task.inputs)
        require(defined(centre) is TRUE, "the centre may be undefined")
        yield on_diagonal(interior(task.domain, inputs), claim, centre)
        apart = []
        for plane in self.planes:
            require(plane.free <= outer_names(claim) | inputs, "a plane has other variables")
            require(is_affine(plane, inputs), "not affine", plane)
            yield _nested(plane, lambda t: _varies(t, claim, task), claim)
            apart.append(_nested(plane, lambda t: compare(make("total", (t,)), "!=", 0), claim))
        for shell in self.shells:
            require(shell.free <= outer_names(claim) | inputs, "a shell has other variables")
            require(shell.op not in CONDITIONS and not is_vector(shell), "no number", shell)
            value, share = make("total", (shell,)), new_variable("t", claim)
            nearer = substitute(value, _towards(centre, share, claim))
            on_shell = compare(value, "==", 0)
            yield claim.never(between(0, share, 1), on_shell, compare(nearer, "==", 0))
            apart.append(negation(on_shell))
        yield claim.always(expect(pointwise(claim.body), Holds).formula, task.domain, *apart)


def _towards(centre: Term, share: Term, claim: Universal) -> dict[str, Term]:
    """The point at this share of the way from a point of the diagonal to the inputs."""
    shapes, point = dict(claim.shapes), {}
    for name in setting(claim.body)[0]:
        indices = [new_variable(stem, claim) for stem in "ij"[: len(shapes.get(name, ()))]]
        entry = applied(name, *indices) if indices else var(name)
        point[name] = function(tuple(i.data for i in indices), centre + share * (entry - centre))
    return point


def _nested(plane: Term, test: Callable[[Term], Term], claim: Universal) -> Term:
    """A test of a formula, or of each entry of nested `vector`s."""
    if not is_vector(plane):
        require(plane.op not in CONDITIONS and "lambda" not in plane.ops, "no number", plane)
        return test(plane)
    index = fresh(plane.data[0], plane, *map(var, (*outer_names(claim), *setting(claim.body)[0])))
    return for_each(index, ONE, plane.args[1], _nested(at(plane, var(index)), test, claim))


def _varies(plane: Term, claim: Universal, task: Task) -> Term:
    """That an affine formula, read totally, has a coefficient other than 0."""
    shapes, changes = dict(claim.shapes), []
    bound = (var(t.data[0]) for t in subterms(plane) if t.op in SCOPES)
    j = var(fresh("j", plane, *bound, *map(var, outer_names(claim))))
    for name in sorted(plane.free.intersection(task.inputs)):
        length = shapes[name][0] if name in shapes else None
        require(len(shapes.get(name, ())) < 2, "an input is a matrix")
        is_zero = compare(make("total", (coefficient(plane, name, j, length),)), "==", 0)
        changes.append(negation(for_each(j.data, ONE, length, is_zero) if length else is_zero))
        # An index that the formula names is a likely place, which spares the prover a guess.
        named = (t.args[0] for t in subterms(plane) if t.op == "apply" and t.data == name)
        for index in (t for t in named if length and t.op == "var" and t.data in plane.free):
            is_other = negation(substitute(is_zero, {j.data: index}))
            changes.append(all_of([within(ONE, index, expect(length, Term)), is_other]))
    return any_of(changes)


def coefficient(t: Term, name: str, j: Term, length: Term | None) -> Term:
    """That of a scalar input, or of entry j of a vector, in a formula that is affine by form."""
    if name not in t.free:
        return ZERO
    if t.op in ("var", "apply"):
        require(len(t.args) == (length is not None), "an input is used with another shape", t)
        return ONE if t.args in ((), (j,)) else if_(compare(t.args[0], "==", j), 1, 0)
    if t.op == "bigsum":
        require(t.data[0] != name, "an index hides an input")
        require(length is None or t.data[0] not in length.free, "an index hides a size")
        uses = {s.args for s in subterms(t.args[0]) if s.op == "apply" and s.data == name}
        rebinds = any(s.op in SCOPES and s.data[0] == t.data[0] for s in subterms(t.args[0]))
        if uses == {(var(t.data[0]),)} and t.args[1:] == (ONE, length) and not rebinds:
            return coefficient(at(t, j), name, j, length)  # No other term has entry j.
    is_linear = [
        name in a.free or t.op == "sum" or (t.op == "if" and k > 0) for k, a in enumerate(t.args)
    ]
    parts = (
        coefficient(a, name, j, length) if is_part else a
        for a, is_part in zip(t.args, is_linear, strict=True)
    )
    return make(t.op, tuple(parts), t.data)


def interior(domain: Term, inputs: frozenset[str]) -> Term:
    """The domain with its inequalities made strict. They must be affine in the inputs."""
    parts = []
    for t in conjuncts(domain):
        if inputs.isdisjoint(t.free):
            parts.append(t)
        elif t.op == "forall" and t.args[1:] and all(inputs.isdisjoint(e.free) for e in t.args[1:]):
            require(t.data[0] not in inputs, "an index hides an input")
            parts.append(make("forall", (interior(t.args[0], inputs), *t.args[1:]), t.data))
        else:
            require(t.op == "cmp" and t.data & ~NIL in (NEG, POS), "not an inequality", t)
            require(all(is_affine(side, inputs) for side in t.args), "not affine", t)
            parts.append(make("cmp", t.args, t.data & ~NIL))
    return all_of(parts)


@dataclass(frozen=True)
class Facet:
    """A flat part of a region's boundary, for each value of an index from 1 to `count`.

    `plane` is affine in the inputs, and is 0 at `point`, which has a value for each input. `near`
    is an open set around the point, in which the region is where the plane is positive.
    """

    count: Term
    plane: Term
    point: dict[str, Term]
    near: Term


class Facets(GeneralRule):
    """A region whose facets lie on N different hyperplanes needs N jumps in the first layer.

    With an activation that is constant between its jumps, a network is locally constant off one
    hyperplane for each jump of each first unit. A lone output unit changes class across only one.
    If a facet's hyperplane is none of them, the facet has a point off them all. Near it the network
    has one class, though each class has an open set there.

    No plane is 0 at another's point. With N at least 2, they are different and none is constant.

    No tactic can do this, because the argument is about the unknown units' hyperplanes.
    """

    covers = ("bias", "output_bias", "nonnegative", "stack", "depth", "edges")

    index: str
    facets: tuple[Facet, ...]

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        possible = denied(claim.body, Possible)
        family, task = possible.family, possible.task
        require(task.classifies and len(task.formulas) == 1, "not one region")
        require(not is_vector(task.formulas[0]), "not one region")
        require(self.index not in {*outer_names(claim), *task.inputs}, "the index is not new")
        number = total(in_names(facet.count, claim) for facet in self.facets)
        yield compare(number, ">=", 2)
        if family.layers.widths:
            width = expect(family.layers.widths[0], Term)
            yield compare(_jump_count(family.activation) * width, "<", number)
        for facet in self.facets:
            yield from self._is_facet(facet, claim, task)
        k = var(self.index)
        j = var(fresh("j", k, *map(var, (*outer_names(claim), *task.inputs))))
        for (a, first), (b, second) in product(enumerate(self.facets), repeat=2):
            there = _at_point(substitute(second.plane, {self.index: j}), first)
            ranges = (*within(ONE, k, first.count).args, *within(ONE, j, second.count).args)
            is_another = [compare(j, "!=", k)] if a == b else []
            yield claim.always(compare(there, "!=", 0), *ranges, *is_another)

    def _is_facet(self, facet: Facet, claim: Universal, task: Task) -> Iterator[Term | Proposition]:
        inputs, shapes = frozenset(task.inputs), dict(claim.shapes)
        names = outer_names(claim) | {self.index}
        require((facet.plane.free | facet.near.free) <= names | inputs, "other variables")
        require(facet.plane.op not in CONDITIONS and "lambda" not in facet.plane.ops, "no number")
        require(is_affine(facet.plane, inputs), "not affine", facet.plane)
        require(facet.near.op in CONDITIONS and _is_open(facet.near, inputs), "not an open set")
        require(facet.point.keys() == inputs, "not a value for each input")
        for name, value in facet.point.items():
            require(value.free <= names and is_vector(value) == (name in shapes), "not a point")
        yield from is_counting(facet.count, 0)
        in_range = within(ONE, var(self.index), facet.count).args
        yield claim.always(defined(facet.near), *in_range)  # Else a lazy `or` could make it thin.
        is_on_plane = compare(facet.plane, "==", 0)
        yield claim.always(_at_point(all_of([is_on_plane, facet.near]), facet), *in_range)
        (region,) = task.formulas
        for relation, side in ((">", region), ("<", negation(region))):
            on_side = compare(facet.plane, relation, 0)
            yield claim.always(all_of([task.domain, side]), *in_range, facet.near, on_side)


def _at_point(t: Term, facet: Facet) -> Term:
    """An undefined index stays so, even where the point has one value for all entries.

    So a plane that is defined at its point is defined everywhere, and has two sides.
    """
    point = {name: everywhere_defined(value) for name, value in facet.point.items()}
    return substitute(t, point, strict=True)


def _jump_count(activation: Term) -> int:
    """That of an activation which is constant between its jumps."""
    require(not activation.ops & LOGICAL and activation.free == {"x"}, "not one formula")
    found = breaks(activation) or ()
    require(found and not any(any(jump.slopes) for jump in found), "the activation has a slope")
    return len(found)


def _is_open(condition: Term, inputs: frozenset[str]) -> bool:
    """Whether it joins finitely many strict inequalities that are affine in the inputs."""
    if inputs.isdisjoint(condition.free):
        return True
    if condition.op in ("and", "or"):
        return all(_is_open(part, inputs) for part in condition.args)
    if condition.op == "forall":
        body, *ends = condition.args
        is_finite = bool(ends) and all(inputs.isdisjoint(end.free) for end in ends)
        return is_finite and condition.data[0] not in inputs and _is_open(body, inputs)
    is_strict = condition.op == "cmp" and not condition.data & NIL
    return is_strict and all(is_affine(side, inputs) for side in condition.args)
