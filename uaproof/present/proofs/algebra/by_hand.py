"""The arguments that are tried before the search's own is told, since a person would use them."""

from dataclasses import replace

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.core.terms import BINDERS, NIL, Term, all_of, any_of, substitute
from uaproof.present.document import Block, Paragraph, lines_of, under
from uaproof.present.proofs.aims import Aim, assuming, denial, rising
from uaproof.present.proofs.algebra.constants import by_calculation
from uaproof.present.proofs.algebra.evident import evident
from uaproof.present.proofs.algebra.floors import by_floors
from uaproof.present.proofs.algebra.identities import by_laws
from uaproof.present.proofs.algebra.kinks import by_kinks
from uaproof.present.proofs.algebra.pieces import by_pieces
from uaproof.present.proofs.algebra.signs import (
    from_definitions,
    told,
    why,
    with_signs_of_variables,
)
from uaproof.present.proofs.algebra.solving import by_solving
from uaproof.present.proofs.algebra.triangle import by_triangle
from uaproof.present.proofs.bounds.bounding import by_variation
from uaproof.present.proofs.bounds.concave import by_concavity
from uaproof.present.proofs.bounds.estimates import (
    by_amplitudes,
    by_steepest_slopes,
    without_common_factor,
)
from uaproof.present.proofs.bounds.log_sum_exp import by_largest_exponent
from uaproof.present.proofs.bounds.mean_values import as_a_slope, by_one_minimum, by_tangent
from uaproof.present.proofs.calculus.dominant import by_dominant_term
from uaproof.present.proofs.calculus.moments import by_moments
from uaproof.present.proofs.sentences import MOST_FACTS, SHORT, said
from uaproof.present.quantifiers import choice
from uaproof.present.rational import size

_FOR_A_WHOLE_GOAL = (
    by_calculation,
    by_dominant_term,
    by_triangle,
    by_moments,
    by_concavity,
    by_largest_exponent,
)
_EACH_ARGUMENT = "A maximum or minimum is one of its arguments, so it is enough to bound each."


def by_hand(aim: Aim) -> tuple[list[Block], Aim | None]:
    """The parts of the goal that have an easy argument, and what is left, if anything."""
    if aim.shown and not aim.parts():
        return [], None
    try:
        for argument in () if aim.values else _FOR_A_WHOLE_GOAL:
            if blocks := argument(aim):
                return blocks, None
        if reduced := as_a_slope(aim):
            blocks, rest = _by_parts(reduced[1])
            if rest is None:
                return [*reduced[0], *blocks], None
        blocks, rest = _by_parts(with_signs_of_variables(aim))
        return blocks, rest and replace(aim, shown=rest.shown)
    except (Rejected, TooLarge):
        return [], aim


def _by_parts(aim: Aim) -> tuple[list[Block], Aim | None]:
    parts = aim.parts()
    if aim.known.absurd or not 0 < len(parts) <= MOST_FACTS:
        return [], aim
    is_whole = aim.goal.op == "cmp" or all(p.op == "cmp" and p.data == NIL for p in parts)
    if is_whole and (blocks := by_pieces(aim) or by_kinks(aim)):
        return blocks, None
    if len(parts) == 1 and (blocks := _by_its_test(aim, parts[0])):
        return blocks, None
    if aim.follows(all_of(parts)) and not aim.goal.free:
        return evident(aim), None
    blocks, shown = list[Block](), list[Term]()
    for part in parts:
        if argument := _one_part(Aim(aim.facts, part, aim.values)):
            is_headed = (
                len(parts) > 1 and len(argument) > 1 and not aim.values and size(part) <= SHORT
            )
            new = [under(["To show ", part, ":"], argument)] if is_headed else argument
            blocks += new if list(lines_of(new)) != list(lines_of(blocks[-len(new) :])) else []
        if argument or (part.op == "cmp" and aim.follows(part)):
            shown.append(part)
    rest = replace(aim, shown=aim.shown.union(shown))
    if not rest.parts():
        is_extreme = len(parts) > 1 and _bounds_an_extreme(aim.goal)
        return [Paragraph(_EACH_ARGUMENT), *blocks] if is_extreme else blocks, None
    if aim.goal.op == "cmp":  # A bound on a size is best told whole.
        blocks, rest = [], aim
    left = all_of(rest.parts())
    if blocks and not aim.values and size(left) <= SHORT:
        blocks += said(["It remains to show that"], left)
    last = _by_estimates(rest)
    return [*blocks, *last], None if last else rest


def _by_estimates(aim: Aim) -> list[Block]:
    start, smaller = without_common_factor(aim)
    blocks = by_steepest_slopes(smaller) or by_variation(smaller) or by_amplitudes(smaller)
    return [*start, *blocks] if blocks else by_one_minimum(aim) or by_tangent(aim)


def _bounds_an_extreme(goal: Term) -> bool:
    sides = rising(goal).args if goal.op == "cmp" else ()
    return bool(sides) and (sides[0].op == "max" or sides[1].op == "min")


def _by_its_test(aim: Aim, goal: Term) -> list[Block]:
    """A goal that asks one thing where a test holds, and another where it does not."""
    if (options := choice(goal)) is None:
        return []
    (test, then, otherwise), found = options, []
    for case, wanted in ((test, then), (denial(test), otherwise)):
        blocks, rest = _by_parts(Aim((*aim.facts, case), wanted, aim.values))
        if rest is not None and case.op == "cmp" and case.data == NIL and case.args[0].op == "var":
            there = substitute(wanted, {case.args[0].data: case.args[1]})
            blocks, rest = _by_parts(Aim(aim.facts, there, aim.values))
        if rest is not None or not blocks:
            return []
        found.append(under(["If ", case, ":"], blocks))
    return found


def _one_part(aim: Aim) -> list[Block]:
    inner, premises = assuming(aim)
    if premises:
        blocks, rest = _by_parts(inner)
        return [*said(["Assume that"], all_of(premises)), *blocks] if rest is None else []
    goal = aim.goal
    if goal.op == "not" and goal.args[0].op == "xor":
        left, right = (aim.known.normal(side) for side in goal.args[0].args)
        if left is right and "diff" in goal.args[0].args[1].ops and left.free:
            return said(
                ["With those derivatives put in, both sides of the iff say that"],
                goal.args[0].args[0],
            )
    if not aim.follows(goal) and _is_pending(goal, aim):
        return []
    if blocks := by_solving(aim) or by_kinks(aim):
        return blocks
    if aim.follows(goal):
        return from_definitions(goal, aim.known) or evident(aim)
    if aim.goal.op == "or":
        others = denial(any_of(aim.goal.args[:-1]))
        blocks, rest = _by_parts(Aim((*aim.facts, others), aim.goal.args[-1], aim.values))
        lead = "There is nothing to show unless"
        return [*said([lead], others, ", so assume that."), *blocks] if rest is None else []
    if goal.op != "cmp":
        return []
    if goal.data == NIL and (blocks := by_laws(aim)):
        return blocks
    sign = why(goal, aim.known) if goal.free else None
    return told(aim.goal, sign, aim.known) if sign else by_floors(aim)


def _is_pending(part: Term, aim: Aim) -> bool:
    """Whether it has a limit, derivative or integral that has yet to be worked out."""
    sides = part.args if part.op == "cmp" else [part]
    return any(aim.known.normal(side).ops & BINDERS for side in sides)
