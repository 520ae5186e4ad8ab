"""Theorems about families at every size. Their pages are docs/rules/sizes.md and families.md.

No tactic can stand in for them, since the logic has no term for a network of any width or depth.
"""

from collections.abc import Iterable

from uaproof.kernel.analysis.regularity import unfolded
from uaproof.kernel.claims.propositions import All, Exists, Not, Proposition, setting, terms_in
from uaproof.kernel.claims.tasks import Stack, Task
from uaproof.kernel.claims.universal import (
    Universal,
    as_universal,
    has_logic,
    is_vector,
    least_values,
    least_whole,
)
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.logic import function, is_whole
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import Goal, Step, Subgoals, denied, expect, require
from uaproof.kernel.core.terms import (
    CONDITIONS,
    LOGICAL,
    NIL,
    ONE,
    POS,
    TRUE,
    Term,
    all_of,
    call,
    compare,
    fresh,
    functions_in,
    product,
    substitute,
    total,
    var,
)


class GeneralRule(Step):
    """A theorem whose hypotheses become subgoals, under those of the claim.

    Its goal is a `Universal`, or a proposition with nothing quantified.
    """

    proof: Step

    def reduce(self, goal: Goal) -> Subgoals:
        return [(self.obligations(goal), self.proof)]

    def obligations(self, goal: Goal) -> All:
        claim = as_universal(goal)
        require("x" not in outer_names(claim), "x is the variable of an activation")
        require(all_of(claim.hypotheses).free <= outer_names(claim), "a hypothesis has an input")
        found = (
            claim.always(part) if isinstance(part, Term) else part
            for part in self.hypotheses(claim)
            if not (isinstance(part, Term) and _is_plain(part, claim))
        )
        return All(tuple(dict.fromkeys(found)))

    def hypotheses(self, claim: Universal) -> Iterable[Term | Proposition]:
        """Goals, and conditions that must hold for all values of their variables."""
        raise NotImplementedError


def _is_plain(condition: Term, claim: Universal) -> bool:
    if condition.op == "cmp" and not condition.ops & LOGICAL:
        (left, right), least = condition.args, least_values(claim.sizes)
        if condition is is_whole(right) and least_whole(right, least) is not None:
            return True
        if condition.data == NIL | POS and (least_whole(left - right + 1, least) or 0) > 0:
            return True
    return not condition.ops & LOGICAL and normal(surely(condition)) is TRUE


def under_hypotheses(claim: Universal, goals: Iterable[Not]) -> list[Not]:
    """Goals that conditions have no solution, for the choices that the claim allows."""
    return [claim.never(*denied(goal, Exists).conditions) for goal in goals]


def outer_names(claim: Universal) -> frozenset[str]:
    return frozenset((*(size.name for size in claim.sizes), *claim.parameters, *claim.functions))


def stands_alone(proposition: Proposition, claim: Universal) -> bool:
    """Whether a proposition has no term of the logic, and none of the claim's outer names."""
    names = {t.data for t in terms_in(proposition) if t.op == "var"}
    return not has_logic(proposition) and names.isdisjoint(outer_names(claim))


def in_names(hint: Term, claim: Universal, *others: str) -> Term:
    """A number in the claim's sizes, parameters and functions, and in the variables `others`.

    None of those is applied: x(1) would be an entry of the input, if that is a vector called x.
    """
    require(functions_in(hint).isdisjoint(others), "a variable is applied as a function", hint)
    require(hint.free <= outer_names(claim).union(others), "a hint has other variables", hint)
    require(hint.op not in CONDITIONS and hint.op != "lambda", "expected a number", hint)
    return hint


def new_variable(stem: str, claim: Universal) -> Term:
    names = (*outer_names(claim), *setting(claim.body)[0], "x")
    return var(fresh(stem, *map(var, names)))


def is_counting(t: Term, least: int = 1) -> list[Term]:
    return [is_whole(t), compare(t, ">=", least)]


def has_units(stack: Stack) -> list[Term]:
    """That each layer has a unit: a width of 0 is a lone output unit, which sees the inputs."""
    return [compare(width, ">=", ONE) for width in stack.widths if width]


def most_pieces(stack: Stack, knots: int) -> Term:
    """On a line, each unit cuts each piece of the layer before at most once for each knot."""
    require(stack.depth and all(stack.widths), "the size is not limited")
    cuts = [width if knots == 1 else knots * width for width in stack.widths if width]
    each = product((count + 1, 1) for count in cuts)
    return each if stack.depth is ONE else call("pow", each, expect(stack.depth, Term))


def one_function(task: Task) -> Term:
    """The target, which must be one formula for the values of one output, written out."""
    require(len(task.formulas) == 1 and not task.classifies, "not one function")
    require(not is_vector(task.formulas[0]), "the target is a vector")
    return unfolded(task.formulas[0])


def dimension(claim: Universal) -> Term:
    """The number of inputs."""
    shapes = dict(claim.shapes)
    names = setting(claim.body)[0]
    return total(product((length, 1) for length in shapes.get(name, ())) for name in names)


def on_diagonal(t: Term, claim: Universal, value: Term) -> Term:
    """A term at the point where every input has this value, which must be defined everywhere."""
    shapes = dict(claim.shapes)
    indices = [fresh(stem, value) for stem in ("row", "column")]
    constant = {
        name: function(tuple(indices[: len(shapes.get(name, ()))]), value)
        for name in setting(claim.body)[0]
    }
    return substitute(t, constant)


def on_segment(claim: Universal, low: Term, high: Term, *facts: Term) -> Proposition:
    """That the diagonal from `low` to `high` is in the domain, and the facts hold at its points.

    A fact may use the inputs, and `new_variable("t", claim)` for the position.
    """
    t = new_variable("t", claim)
    wanted = on_diagonal(surely(all_of([setting(claim.body)[1], *facts])), claim, t)
    return claim.always(wanted, compare(low, "<=", t), compare(t, "<=", high))
