"""Density in every dimension, and for activations that are known only by their properties."""

from collections.abc import Iterator

from uaproof.kernel.analysis.regularity import poles
from uaproof.kernel.cited import CITED
from uaproof.kernel.claims.options import TASK
from uaproof.kernel.claims.propositions import (
    Count,
    Dense,
    Labellings,
    Possible,
    Proposition,
    setting,
)
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.claims.universal import (
    Universal,
    entry_count,
    entrywise,
    is_vector,
    least_values,
    least_whole,
)
from uaproof.kernel.core.analytic import ANALYTIC
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.logic import applied, at, for_each, forall, within
from uaproof.kernel.core.steps import expect, require
from uaproof.kernel.core.terms import (
    LOGICAL,
    NIL,
    ONE,
    TRUE,
    ZERO,
    Term,
    X,
    all_of,
    apply,
    call,
    compare,
    conjuncts,
    fresh,
    make,
    negation,
    num,
    subterms,
    var,
)
from uaproof.kernel.networks.activations import NoPolynomial
from uaproof.kernel.networks.rules.general import (
    GeneralRule,
    dimension,
    in_names,
    new_variable,
    under_hypotheses,
)

_CONTINUOUS = {"var", "sum", "abs", "relu", "max", "min", "leaky_relu", "elu", *ANALYTIC}
"""Operators that are continuous where they are defined, as are products and some others."""


class Universality(GeneralRule):
    """Leshno's theorem at each choice of sizes, parameters and functions.

    With a `reason`, the activation is as in `Leshno`. Otherwise it is continuous and not constant,
    and it has a `period`, or towards `side` it is bounded, by `bound` if that is given, or has a
    limit. No polynomial is like that.

    - For `Dense`, the domain is closed by its form, and within `radius`.
    - Layers of any width then come near a target that is continuous by its form.
    - So do ReLU layers of any depth with a unit for each input and output, and one more. That one
      gives each unit of a wide layer in turn. The others carry the inputs and the running sums,
      which are bounded, so a bias keeps them positive.
    - On a grid of N points, a constant and N - 1 units give every function, and every labelling.
    """

    covers = ("skip", "output_bias", "stack", "depth", "every_domain", *TASK)
    cites = (CITED["Leshno"].reference,)

    reason: NoPolynomial | None = None
    side: int = 1
    bound: Term | None = None
    radius: Term = ONE
    period: Term | None = None

    def hypotheses(self, claim: Universal) -> Iterator[Term | Proposition]:
        body = claim.body
        if isinstance(body, Dense):
            if not body.every_domain:
                yield from self._compact(claim)
            yield from self.no_polynomial(body.activation, claim)
            return
        if isinstance(body, Count):
            family = expect(body.subject, Labellings).family
        else:
            family = expect(body, Possible).family
        stack = family.layers
        require(stack.widths, "there is no hidden layer")
        points, is_wide = grid_size(claim), not any(stack.widths)
        if isinstance(body, Possible) and points is None:
            if not is_wide:
                yield from _is_deep_enough(body, claim)
            yield from self._approaches(claim, body.task)
        else:
            points = expect(points, Term)
            if not is_wide:
                require(len(stack.widths) == 1 and stack.depth is ONE, "the width is limited")
                yield compare(points, "<=", expect(stack.widths[0], Term) + int(family.output_bias))
            yield from _on_grid(claim, points)
        yield from self.no_polynomial(family.activation, claim)

    def no_polynomial(self, s: Term, claim: Universal) -> Iterator[Term | Proposition]:
        if self.reason is not None:
            require(not s.ops & LOGICAL, "the activation is not elementary")
            yield claim.never(poles(s))
            yield from under_hypotheses(claim, self.reason.obligations(s))
            return
        require(self.side in (-1, 1), "no such side")
        t = new_variable("t", claim)
        limits = {
            side: make("limit", (apply(s, t), ZERO), (t.data, way))
            for side, way in ((1, "inf"), (-1, "-inf"))
        }
        yield defined(apply(s, t))
        yield from _continuity(apply(s, t), frozenset([t.data]), claim)
        if self.period is not None:
            yield compare(in_names(self.period, claim), "!=", 0)
            yield compare(apply(s, t + self.period), "==", apply(s, t))
        elif self.bound is None:
            most = var(fresh("M", t, s))
            is_small = forall(t.data, "real", compare(call("abs", apply(s, t)), "<=", most))
            is_unbounded = forall(most.data, "real", negation(is_small))
            yield claim.never(negation(defined(limits[self.side])), is_unbounded)
        else:
            is_small = compare(call("abs", apply(s, t)), "<=", in_names(self.bound, claim))
            yield claim.always(is_small, compare(self.side * t, ">=", 0))
        u = var(fresh("u", t, s))
        same = [compare(apply(s, ZERO), "==", apply(s, num(end))) for end in (-1, 1)]
        is_flat = forall(
            t.data, "real", forall(u.data, "real", compare(apply(s, t), "==", apply(s, u)))
        )
        yield claim.never(negation(surely(compare(limits[1], "!=", limits[-1]))), is_flat, *same)

    def _compact(self, claim: Universal) -> Iterator[Term | Proposition]:
        (names, domain, _), shapes = setting(claim.body), dict(claim.shapes)
        _require_closed(domain, frozenset(names))
        yield defined(domain)
        radius, sizes = in_names(self.radius, claim), []
        for name in names:
            indices = [
                new_variable(stem, claim)
                for stem, _ in zip("ij", shapes.get(name, ()), strict=False)
            ]
            entry = applied(name, *indices) if indices else var(name)
            size = compare(call("abs", entry), "<=", radius)
            for index, length in zip(indices, shapes.get(name, ()), strict=True):
                size = for_each(index.data, ONE, length, size)
            sizes.append(size)
        yield claim.always(all_of(sizes), domain)

    def _approaches(self, claim: Universal, task: Task) -> Iterator[Term | Proposition]:
        require(task.formulas and not task.classifies and task.norm == "max", "not a largest error")
        if task.within != "any":
            yield compare(task.tolerance, ">", 0)
        yield from self._compact(claim)
        for target in task.formulas:
            yield claim.always(entrywise(defined, target), task.domain)
            yield from _continuity(target, frozenset(task.inputs), claim)


def _is_deep_enough(possible: Possible, claim: Universal) -> list[Term]:
    """That narrow ReLU layers can do the work of one wide one, a unit at a time."""
    family, stack = possible.family, possible.family.layers
    require(family.activation is call("relu", X) and stack.depth is None, "the size is limited")
    require(family.output_bias, "the output has no bias")
    needed = dimension(claim) + entry_count(possible.task.formulas) + 1
    return [compare(needed, "<=", width) for width in stack.widths if width]


def _continuity(formula: Term, inputs: frozenset[str], claim: Universal) -> list[Term]:
    """Conditions under which a formula is continuous where it is defined."""
    t = new_variable("t", claim)
    names = _functions_of(formula, inputs, claim.functions)
    return [make("continuous", (applied(name, t), t), (t.data,)) for name in names]


def _on_grid(claim: Universal, points: Term) -> Iterator[Term | Proposition]:
    body = claim.body
    if isinstance(body, Count):
        labellings = call("pow", 2, points)
        yield from body.allowing(labellings, labellings)
        return
    task = expect(body, Possible).task
    require(task.formulas and (task.within is ZERO or not task.classifies), "not a plain target")
    yield compare(task.least_tolerance, ">=", 0)
    yield claim.always(all_of(entrywise(defined, t) for t in task.formulas), task.domain)


def grid_size(claim: Universal) -> Term | None:
    """The number of points of a range of whole numbers, or of a power of a listed set."""
    names, domain, _ = setting(claim.body)
    if len(names) != 1:
        return None
    shape = dict(claim.shapes).get(names[0], ())
    if not shape:
        return _range_size(claim, names[0], domain)
    return _power_size(claim, names[0], shape[0], domain) if len(shape) == 1 else None


def _range_size(claim: Universal, name: str, domain: Term) -> Term | None:
    """For the whole numbers from a numeral on, if there plainly are some."""
    if domain.op != "and" or [test.op for test in domain.args] != ["cmp"] * 3:
        return None
    low, high = domain.args[1].args[0], domain.args[2].args[-1]
    if low.op != "num" or low.data.q != 1 or domain is not within(low, var(name), high):
        return None
    least = least_whole(high - low + 1, least_values(claim.sizes))
    return high - low + 1 if least is not None and least > 0 else None


def _power_size(claim: Universal, name: str, length: Term, domain: Term) -> Term | None:
    """For the vectors of which each entry is one of some numerals."""
    if domain.op != "forall" or domain.args[1:] != (ONE, length):
        return None
    index = new_variable("i", claim)
    test = at(domain, index)
    choices = test.args if test.op == "or" else (test,)
    values = {choice.args[-1] for choice in choices if choice.op == "cmp"}
    listed = {compare(applied(name, index), "==", v) for v in values if v.op == "num"}
    return call("pow", len(values), length) if set(choices) == listed else None


def _require_closed(condition: Term, inputs: frozenset[str]) -> None:
    """Weak inequalities between formulas whose total readings are continuous, joined finitely."""
    for t in conjuncts(condition):
        if inputs.isdisjoint(t.free):
            continue
        if t.op == "or":
            for part in t.args:
                _require_closed(part, inputs)
        elif t.op == "forall":
            require(all(inputs.isdisjoint(end.free) for end in t.args[1:]), "a range moves", t)
            _require_closed(t.args[0], inputs)
        else:
            require(t.op == "cmp" and t.data & NIL, "not a weak inequality", t)
            for side in t.args:
                require(not _functions_of(side, inputs, (), has_poles=False), "not continuous")


def _functions_of(
    formula: Term, inputs: frozenset[str], functions: tuple[str, ...], *, has_poles: bool = True
) -> list[str]:
    """The functions that must be continuous, for a formula to be so where it is defined."""
    found = []
    for t in subterms(formula):
        varying = [not inputs.isdisjoint(arg.free) for arg in t.args]
        if not any(varying):
            continue
        if t.op == "apply":
            require(t.data in functions, "an index depends on an input", t)
            found.append(t.data)
        elif t.op == "mul":
            divides = any(varies and n < 0 for varies, n in zip(varying, t.data, strict=True))
            require(has_poles or not divides, "a divisor depends on an input", t)
        elif t.op in ("bigsum", "bigprod", "bigmax", "bigmin", "guard", "pow") or is_vector(t):
            require(not any(varying[1:]) and (has_poles or t.op != "pow"), "not continuous", t)
        else:
            is_total = t.op == "sqrt" or t.op not in ANALYTIC or ANALYTIC[t.op].domain is TRUE
            require(t.op in _CONTINUOUS and (has_poles or is_total), "not continuous", t)
    return found
