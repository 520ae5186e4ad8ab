"""The calculus of formulas with arbitrary functions and sums of any length, in a sequent.

No tactic can do this work, since no rule of the logic looks inside a derivative or an integral.
"""

from functools import cache

from uaproof.errors import Rejected
from uaproof.kernel.core.derivatives import interior
from uaproof.kernel.core.functions import ANALYTIC, DERIVED, defined, surely
from uaproof.kernel.core.logic import (
    applied,
    fold,
    for_each,
    forall,
    implies,
    is_whole,
    iterated,
    nth_derivative,
)
from uaproof.kernel.core.rules.quantifiers import everywhere_defined
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.steps import Goal, Step, Subgoals, expect, require
from uaproof.kernel.core.terms import (
    ONE,
    PI,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    apply,
    call,
    combination,
    compare,
    fresh,
    if_,
    make,
    product,
    substitute,
    total,
    var,
)

Rate = tuple[Term, Term]
"""A premise and a slope."""


class CalculusLaw(Step):
    """A sequent may assume a law about a term: that a premise implies a conclusion."""

    term: Term
    then: Step

    def reduce(self, goal: Goal) -> Subgoals:
        return [(expect(goal, Sequent).assuming(implies(*self.law())), self.then)]

    def law(self) -> tuple[Term, Term]:
        """The premise and the conclusion."""
        raise NotImplementedError


class Differentiate(CalculusLaw):
    """Under its premise, a derivative exists and has its slope, or a formula is continuous.

    By induction on the formula: where the premise is true, the formula is defined nearby, and it
    is differentiable with that slope, or continuous. The cases are the rules for sums, products
    and compositions. A test, an end of a sum or a number of turns must not vary, so that nearby it
    is the same.
    """

    def law(self) -> tuple[Term, Term]:
        t = self.term
        require(t.op in ("diff", "continuous", "nth_diff"), "not a derivative", t)
        premise, slope = _of_any_order(t) if t.op == "nth_diff" else _at_its_point(t)
        if t.op == "continuous":
            return premise, t
        return premise, all_of([make("exists", (t,)), compare(t, "==", slope)])


def _at_its_point(t: Term) -> Rate:
    """The rate of the body of a `diff` or `continuous`."""
    (body, point), name = t.args, t.data[0]
    if t.op == "diff":
        require(t.data[1] >= 1, "a derivative has an order from 1")
        if t.data[1] > 1:
            body = make("diff", (body, var(name)), (name, t.data[1] - 1))
    premise, slope = _rate(body, name, t.op == "diff")
    here = {name: everywhere_defined(point)}
    return substitute(premise, here), substitute(slope, here)


def _rate(root: Term, name: str, differentiable: bool) -> Rate:
    """If only continuity is asked for, the slope means nothing."""

    @cache
    def rate(t: Term) -> Rate:
        if name not in t.free:
            return defined(t), ZERO
        if t.op == "var":
            return TRUE, ONE
        if t.op == "total":
            return rate(t.args[0])
        if t.op in ("guard", "if"):
            return cases(t)
        if t.op == "bigsum" and name not in all_of(t.args[1:]).free:
            (premise, slope), ends = rate(t.args[0]), t.args[1:]
            each = for_each(t.data[0], ends[0], ends[1], premise)
            return all_of([*map(defined, ends), each]), make(t.op, (slope, *ends), t.data)
        if t.op == "iterate":
            return chain(t)
        if t.op == "diff" and not is_primitive(t):
            # An inner derivative must equal its formula nearby, so its premise is asked everywhere.
            premise, formula = _at_its_point(t)
            everywhere = forall(name, "real", all_of([defined(t.args[1]), premise]))
            return all_of([everywhere, rate(formula)[0]]), rate(formula)[1]
        if t.op == "mul" and any(map(_is_squared_root, t.args, t.data)):
            return squared_roots(t)
        if t.op in DERIVED and t.op not in ("pow", "mod", "sign"):
            return rate(DERIVED[t.op](*t.args))
        arguments = t.args[1:] if t.op == "diff" else t.args
        own, partials = _partials(t, name, differentiable)
        rates = [rate(argument) for argument in arguments]
        pairs = zip(arguments, partials, rates, strict=True)
        slope = total(partial * inner for a, partial, (_, inner) in pairs if name in a.free)
        return all_of([*(premise for premise, _ in rates), own]), slope

    def squared_roots(t: Term) -> Rate:
        """The square of a root is what is under it, even at 0, if that is nowhere negative."""
        parts = list(zip(t.args, t.data, strict=True))
        roots = [(base.args[0], n // 2) for base, n in parts if _is_squared_root(base, n)]
        others = [(base, n) for base, n in parts if not _is_squared_root(base, n)]
        premise, slope = rate(product([*others, *roots]))
        has_roots = all_of(surely(compare(radicand, ">=", 0)) for radicand, _ in roots)
        return all_of([forall(name, "real", has_roots), premise]), slope

    def chain(t: Term) -> Rate:
        """The chain rule, once for each turn, at the point that the earlier turns reach."""
        (body, count, start), bound = t.args, t.data[0]
        require(name not in (body.free - {bound}) | count.free, "a recursion varies", t)
        (premise, inner), (own, slope) = rate(start), _rate(body, bound, differentiable)
        turn = fresh("j", t, body, own, slope)
        reached = {bound: everywhere_defined(iterated(bound, body, var(turn), start))}
        each_turn = for_each(turn, 0, count - 1, substitute(own, reached))
        slopes = fold("bigprod", turn, 0, count - 1, substitute(slope, reached))
        return all_of([premise, surely(_is_natural(count)), each_turn]), slopes * inner

    def cases(t: Term) -> Rate:
        test = t.args[t.op == "guard"]
        require(name not in test.free, "a test varies", test)
        if t.op == "guard":
            return all_of([surely(test), rate(t.args[0])[0]]), rate(t.args[0])[1]
        (first, then), (second, otherwise) = map(rate, t.args[1:])
        either = first if first is second else if_(test, first, second)
        return all_of([defined(test), either]), if_(test, then, otherwise)

    return rate(root)


def _is_squared_root(base: Term, exponent: int) -> bool:
    return base.op == "sqrt" and exponent > 0 and exponent % 2 == 0


def is_primitive(t: Term) -> bool:
    """Whether a `diff` is of an arbitrary function itself, as in f'(u)."""
    return t.args[0].op == "apply" and t.args[0].args == (var(t.data[0]),)


def _partials(t: Term, name: str, differentiable: bool) -> tuple[Term, list[Term]]:
    """Where an operation is differentiable (or continuous), and its slope in each argument."""
    u = t.args[-1] if t.op == "diff" else t.args[0]
    if t.op == "sum":
        return TRUE, [combination([(ONE, c)]) for c in t.data]
    if t.op == "mul":
        parts = list(zip(t.args, t.data, strict=True))
        return interior(t), [
            n * product([*parts[:i], (a, n - 1), *parts[i + 1 :]]) if n else ZERO
            for i, (a, n) in enumerate(parts)
        ]
    if t.op in ANALYTIC:
        return interior(t), [apply(ANALYTIC[t.op].slope, u)]
    if t.op == "smooth":
        return TRUE, [make(t.op, t.args, (t.data[0], t.data[1] + 1))]
    if t.op == "relu":
        return compare(u, "!=", 0) if differentiable else TRUE, [if_(compare(u, ">", 0), 1, 0)]
    if t.op == "pow":
        exponent = t.args[1]
        is_natural = all_of([is_whole(exponent), compare(exponent, ">=", 1)])
        inside = any_of([compare(u, ">", 0), *[is_natural] * (name not in exponent.free)])
        return inside, [exponent * call("pow", u, exponent - 1), t * call("log", u)]
    if t.op == "diff" or (t.op == "apply" and len(t.args) == 1):
        function, order = (t.args[0].data, t.data[1]) if t.op == "diff" else (t.data, 0)
        bound, point = fresh("t", var(function)), everywhere_defined(u)
        body = applied(function, var(bound))
        following = make("diff", (body, point), (bound, order + 1))
        has_slope = make("exists", (following,))
        if not differentiable and not order:
            return any_of([make("continuous", (body, point), (bound,)), has_slope]), [ZERO]
        return has_slope, [following]
    raise Rejected(f"there is no rule for the derivative of {t.op}")


def _of_any_order(t: Term) -> Rate:
    """A premise under which the body of an `nth_diff` is smooth everywhere, and the term's value.

    The k-th derivative is linear. By the chain rule, that of g(a*x + b) is a^k times that of g.
    """
    (root, point, order), name = t.args, fresh(t.data[0], t)

    def derivative(body: Term) -> Rate:
        if name not in body.free:
            return defined(body), if_(compare(order, "==", 0), body, 0)
        if body.op == "sum":
            premises, values = zip(*map(derivative, body.args), strict=True)
            return all_of(premises), combination(zip(values, body.data, strict=True))
        if body.op == "mul":
            parts = list(zip(body.args, body.data, strict=True))
            fixed = product(part for part in parts if name not in part[0].free)
            (varying, exponent), *others = [part for part in parts if name in part[0].free]
            require(exponent == 1 and not others, "several factors vary", body)
            premise, value = derivative(varying)
            return all_of([defined(fixed), premise]), fixed * value
        if body.op == "nth_diff" and not _is_of_smooth(body):
            require(name not in body.args[2].free, "an order varies", body)
            inner, formula = _of_any_order(body)
            premise, value = derivative(formula)
            everywhere = forall(name, "real", all_of([*map(defined, body.args[1:]), inner]))
            return all_of([everywhere, premise]), value
        return at_affine_argument(body)

    def at_affine_argument(body: Term) -> Rate:
        own, argument = TRUE, body.args[body.op == "nth_diff"] if body.args else body
        if body.op == "exp":
            outer = body
        elif body.op in ("sin", "cos"):
            outer = call(body.op, argument + order * PI / 2)
        elif body.op == "smooth":
            outer = nth_derivative("t", make(body.op, (var("t"),), body.data), argument, order)
        else:
            require(_is_of_smooth(body) and name not in body.args[2].free, "no rule", body.op)
            own = surely(_is_natural(body.args[2]))
            outer = make(body.op, (body.args[0], argument, body.args[2] + order), body.data)
        is_affine, slope = constant_slope(argument, name)
        return all_of([own, is_affine]), call("pow", slope, order) * outer

    premise, value = derivative(substitute(root, {t.data[0]: var(name)}))
    at_point = substitute(value, {name: everywhere_defined(point)})
    return all_of([_is_natural(order), premise]), at_point


def continuity_premise(t: Term) -> Term:
    """A premise under which the body of a `continuous` is so, and is defined around the point."""
    return _at_its_point(t)[0]


def constant_slope(t: Term, name: str) -> Rate:
    """A premise under which a term is affine in the name, on all the line, and its slope."""
    premise, slope = _rate(t, name, True)
    constant = substitute(slope, {name: ZERO})
    return forall(name, "real", all_of([premise, compare(slope, "==", constant)])), constant


def _is_natural(order: Term) -> Term:
    return all_of([is_whole(order), compare(order, ">=", 0)])


def _is_of_smooth(t: Term) -> bool:
    """Whether a term is a derivative of an arbitrary smooth function itself."""
    return t.op == "nth_diff" and t.args[0].op == "smooth" and t.args[0].args == (var(t.data[0]),)
