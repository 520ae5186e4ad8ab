"""Derivatives, integrals and the theorems about them, for formulas of the logic."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations

from uaproof.errors import Rejected
from uaproof.kernel.analysis.rules.differentiate import Differentiate
from uaproof.kernel.analysis.rules.limits import LimitLaws
from uaproof.kernel.analysis.rules.textbook import THEOREMS, Textbook
from uaproof.kernel.core.analytic import Asymptote
from uaproof.kernel.core.functions import ANALYTIC, surely
from uaproof.kernel.core.logic import applied, at, function, implies
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.rules.quantifiers import Instantiate, instance
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    POS,
    ZERO,
    Term,
    X,
    all_of,
    apply,
    compare,
    functions_in,
    make,
    negation,
    num,
    product,
    rewrite,
    total,
    var,
)
from uaproof.search.logic.context import LATER, Context, Strategy, Written
from uaproof.search.logic.ground import by_analysis
from uaproof.search.logic.instances import instantiate
from uaproof.search.logic.syntax import (
    CALCULUS,
    closed_terms,
    conjuncts,
    inner_terms,
    is_closed,
    outer_terms,
    replaced,
    slope_and_rest,
    stated_value,
    universals,
)

MOST_POINTS = 4
"""Arguments of one function, between each two of which a theorem is tried."""
_IVT, _MVT, _CONVEXITY, _FTC, _MEAN_OF_INTEGRAL, _SUPPORTING_LINE = THEOREMS


def differentiate(context: Context, prove: Strategy) -> None:
    """Evaluate each derivative and limit that occurs, and show continuous what is asked to be."""
    for t in list(outer_terms(*(fact.form for fact in context.at_hand()))):
        if t.op in CALCULUS - {"integral"} and context.is_new("differentiate", t):
            with suppress(Rejected):  # It has an operation for which there is no rule.
                _evaluate(context, t, prove)


def _evaluate(context: Context, t: Term, prove: Strategy) -> None:
    step = LimitLaws(t, LATER) if t.op == "limit" else Differentiate(t, LATER)
    premise, conclusion = step.law()
    _add_tails(context, premise)
    if _is_own_premise(context, t, premise):
        if t.op != "continuous":
            return
    elif not context.establish(premise, prove):
        return
    context.add_law(implies(premise, conclusion), step)
    context.settle("differentiate", t)
    if conclusion.op == "and":
        context.equals[t] = context.form(stated_value(conclusion))
    if t.op == "limit":  # Its value may be a quotient of slopes.
        differentiate(context, prove)


def _add_tails(context: Context, premise: Term) -> None:
    """The limits at infinity of the built-in functions that a premise asks for."""
    for t in closed_terms(context.form(premise)):
        if t.op == "limit" and not t.free and "inf" in t.data[1]:
            value = _far_out(at(t, X), is_right=t.data[1] == "inf")
            if not value.free:
                context.establish(surely(compare(t, "==", value)), by_analysis)


def _far_out(formula: Term, *, is_right: bool) -> Term:
    """A formula in x, with the asymptote that its record gives for each function.

    It is a guess: each argument is taken to run the way that x does, as in the definitions.
    """

    def tail_of(t: Term) -> Term:
        function = ANALYTIC[t.op]
        tail = function.tails[is_right] if function.tails else function.definition
        if not t.free or tail is None:
            return t
        if isinstance(tail, Asymptote):
            return apply(tail.line, t.args[0])
        return apply(_far_out(replaced(tail, {1 / X: ZERO}), is_right=is_right), t.args[0])

    for op in sorted(formula.ops & ANALYTIC.keys()):
        formula = rewrite(formula, op, tail_of)
    return State().assume(compare(X, ">" if is_right else "<", 0)).normal(formula)


def _is_own_premise(context: Context, t: Term, premise: Term) -> bool:
    """Whether it is about an arbitrary function itself, of which the rule says nothing."""
    return t in outer_terms(context.form(premise))


def apply_theorems(context: Context, prove: Strategy) -> Iterator[None]:
    """Yield after each use of a theorem whose premises could be proved."""
    finders = _convex_functions, _integrals, _crossings, _chords
    for name, values in [use for finder in finders for use in finder(context)]:
        said = instance(THEOREMS[name], values)
        if not context.is_new("theorem", said):
            continue
        if _premises_hold(context, conjuncts(negation(said.args[0])), prove):
            theorem = context.closed(THEOREMS[name], partial(Written, Textbook(name, LATER)))
            for fact in context.add_step(
                Instantiate(THEOREMS[name], values, False, LATER), (theorem,)
            ):
                if name == _CONVEXITY:
                    instantiate(context, fact.statement, var(values[0].data[0]))
                elif name == _SUPPORTING_LINE:
                    value = context.form(applied(values[0].data, values[1]))
                    context.slopes[value] = context.witness(negation(fact.statement))
            yield


def _premises_hold(context: Context, premises: list[Term], prove: Strategy) -> bool:
    """The order of two ends may stay open, as a case of the proof, unless it is known to fail."""
    for premise in premises:
        if "forall" in premise.ops:
            if not context.establish(premise, prove):
                return False
        elif not context.establish(premise, prove):
            is_order = not functions_in(premise)
            if not is_order or context.establish(negation(premise), prove):
                return False
    return True


Use = tuple[str, tuple[Term, ...]]


def _integrals(context: Context) -> Iterator[Use]:
    for t in outer_terms(*(fact.form for fact in context.at_hand())):
        if t.op == "integral":
            name = context.fresh("real")
            body = at(t, var(name))
            if primitive := _primitive(context, context.form(body), var(name)):
                yield _FTC, (function((name,), body), function((name,), primitive), *t.args[1:])
            else:
                yield _MEAN_OF_INTEGRAL, (function((name,), body), *t.args[1:])


def _convex_functions(context: Context) -> Iterator[Use]:
    """Supporting lines, where the claim has a derivative or the function of a sum."""
    known, points = context.known(), []
    stated = (fact.form for fact in context.stated())
    for t in outer_terms(*stated):
        if t.op == "apply" and len(t.args) == 1 and "bigsum" in t.ops:
            points.append((var(t.data), t.args[0]))
        elif t.op == "diff" and t.args[0].op == "apply":
            points.append((var(t.args[0].data), t.args[1]))
    for values in points[:MOST_POINTS]:
        is_convex = negation(instance(THEOREMS[_SUPPORTING_LINE], values).args[0])
        if context.form(is_convex) in known:
            yield _SUPPORTING_LINE, values


def _primitive(context: Context, p: Term, variable: Term) -> Term | None:
    """An antiderivative of a combination of powers, and of slopes at linear arguments."""
    parts = []
    for m, c in summands(p):
        varying = [(atom, n) for atom, n in factors(m) if variable.data in atom.free]
        fixed = c * product(pair for pair in factors(m) if pair not in varying)
        (atom, n), *others = varying or [(variable, 0)]
        if others or (n != 1 and atom is not variable):
            return None
        if atom is variable:
            found = variable ** (n + 1) / (n + 1)
        elif atom.op == "bigsum":
            if (inner := _primitive(context, atom.args[0], variable)) is None:
                return None
            found = make(atom.op, (inner, *atom.args[1:]), atom.data)
        elif (line := slope_and_rest(atom.args[-1], variable)) and (
            outer := _before(context, atom)
        ):
            found = outer / line[0]
        else:
            return None
        parts.append(fixed * found)
    return total(parts)


def _before(context: Context, atom: Term) -> Term | None:
    """A term whose derivative in its argument is the atom: by its form, or by a hypothesis."""
    if atom.op == "diff" and atom.args[0].op == "apply":
        name, order = atom.data
        return at(atom, atom.args[1]) if order == 1 else make(atom.op, atom.args, (name, order - 1))
    for form in context.facts if atom.op == "apply" else ():
        for t in inner_terms(form):
            if (
                t.op == "diff"
                and t.args[0].op == "apply"
                and atom.data in functions_in(form) - t.free
            ):
                return applied(t.args[0].data, *atom.args)
    return None


def _crossings(context: Context) -> Iterator[Use]:
    """The intermediate and mean value theorems, between points at which a function is mentioned."""
    stated = all_of(fact.form for fact in context.facts.values() if not fact.is_guess)
    nodes = list(inner_terms(stated))
    regular = functions_in(all_of(t.args[0] for t in nodes if t.op in ("diff", "continuous")))
    denials = [u for fact in context.goals for u, asserted in universals(fact.form) if asserted]
    for name in sorted(regular):
        points = [t.args[0] for t in nodes if t.op == "apply" and t.data == name and is_closed(t)]
        for denial in denials:
            bound = denial.data[0]
            sides = [t.args[0] for t in inner_terms(denial) if t.op == "cmp" and bound in t.free]
            lines = filter(None, (slope_and_rest(p, var(bound)) for p in sides))
            points += (context.form(-rest / slope) for slope, rest in lines)
            for p in (p for p in sides if name in p.free and "diff" not in p.ops):
                for ends in _intervals(points):
                    yield from ((_IVT, (function((bound,), sign * p), *ends)) for sign in (1, -1))
        if any(t.op == "diff" and name in t.free for t in nodes):
            yield from ((_MVT, (var(name), *ends)) for ends in _intervals(points))


def _intervals(points: list[Term]) -> Iterator[tuple[Term, Term]]:
    return permutations(list(dict.fromkeys(points))[:MOST_POINTS], 2)


def _chords(context: Context) -> Iterator[Use]:
    """An inequality in a variable between two numbers holds if it is concave and true at both."""
    if (
        not context.goals
        or (goal := context.goals[-1].form).op != "cmp"
        or goal.data & ~NIL not in (NEG, POS)
    ):
        return
    excess = goal.args[0] if goal.data & POS else -goal.args[0]
    for name in sorted(goal.free - functions_in(goal) - context.whole):
        ends = [
            -line[1].data
            for form in context.known()
            if form.op == "cmp"
            and form.free == {name}
            and (line := slope_and_rest(form.args[0], var(name)))
        ]
        curves = {t.op for t in inner_terms(goal) if name in t.free} & ANALYTIC.keys()
        if len(set(ends)) == 2 and curves - {"sqrt"}:
            yield _CONVEXITY, (function((name,), excess), num(min(ends)), num(max(ends)))
