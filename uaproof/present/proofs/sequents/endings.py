"""The end of a chain."""

from uaproof.kernel.core.rules.ground import Assumption
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    NIL,
    Term,
    compare,
    substitute,
)
from uaproof.present.document import Block, Display, Grid, Inline, Paragraph, series
from uaproof.present.formulas import show
from uaproof.present.proofs import Node
from uaproof.present.proofs.algebra.atoms import with_powers
from uaproof.present.proofs.facts import Known, readable
from uaproof.present.proofs.sentences import MOST_FACTS, MOST_PARTS, SHORT, because
from uaproof.present.proofs.sequents.algebra import (
    by_linearity,
    is_its_own,
    with_factors_outside,
    worked_out,
)
from uaproof.present.proofs.sequents.links import is_denial
from uaproof.present.proofs.sequents.routine import (
    implication,
    is_routine,
)
from uaproof.present.proofs.sequents.telling import Telling
from uaproof.present.rational import outermost, size


def linearity(goal: Term, known: Known, telling: Telling) -> list[Block]:
    """The sums of a goal that come apart."""
    equations = []
    for total in outermost(readable(goal), ["bigsum"]):
        if not is_its_own(total, known):
            equations.append(compare(total, "==", with_factors_outside(total, known)))
    lines = [[with_powers(substitute(side, telling.names)) for side in e.args] for e in equations]
    news = [(left, right) for left, right in lines if show(left) != show(right)]
    shown = [Display(left, " == ", right) for left, right in news if size(right) <= 2 * SHORT]
    return [Paragraph("By the linearity of sums,"), *shown[:MOST_PARTS]] if shown else []


def ending(node: Node, telling: Telling) -> list[Block]:
    """The end of a chain: its goal, with the small facts that give it."""
    known, goal = telling.known(node), implication(expect(node.goal, Sequent).conclusion)[1]
    blank = Known((), known.whole)
    for fact in getattr(node.step, "using", ()):
        is_given = not is_denial(node, fact, telling) and not telling.told.issuperset(
            known.parts(fact)
        )
        is_given &= any(known.parts(fact) == known.parts(given) for given in telling.given)
        if (
            is_given
            and fact.op == "cmp"
            and "floor" not in fact.ops
            and (fact.data == NIL or not is_routine(fact, blank))
        ):
            telling.give_reason(telling.read(fact))
    reasons = telling.take_reasons()
    lead: list[Inline] = (
        ["Since ", *series(reasons[:MOST_FACTS]), ", we get"] if reasons else ["So"]
    )
    if telling.is_supposed:
        telling.conclusions += 1
        return [Paragraph("That is a contradiction", *because(reasons), ".")]
    if isinstance(node.step, Assumption):
        return telling.state(lead, goal, known) if reasons else []
    if telling.told.issuperset(known.parts(goal)):
        return []
    if direct := telling.directly(goal, known):
        return direct
    if worked := worked_out(telling.read(goal), telling.facts):
        ending = telling.state(["So"], goal, known)
        return worked if any(isinstance(block, Grid) for block in worked) else [*worked, *ending]
    is_first = not reasons and not telling.conclusions and goal.op != "not"
    linear = linearity(goal, known, telling)
    if linear and (worked := worked_out(telling.read(by_linearity(goal, known)), telling.facts)):
        return [*linear, *worked, *telling.state(["So"], goal, known)]
    return [
        *linear,
        *telling.state(["Simplifying gives"] if is_first and not linear else lead, goal, known),
    ]
