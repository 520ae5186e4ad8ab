"""The rules of integrals."""

from collections.abc import Iterable
from contextlib import suppress

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.analysis.regularity import between
from uaproof.kernel.analysis.rules.integrals import Comparison, CutIntegral, Integrable
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import Step, expect
from uaproof.kernel.core.terms import NIL, POS, ZERO, Term, compare, has_sign, total, var
from uaproof.present.document import Block, Display, Inline, Paragraph, lines_of, series, under
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.abbreviations import up_to_renaming
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.calculus.binders import primitives
from uaproof.present.proofs.calculus.quadrature import by_simpson
from uaproof.present.proofs.calculus.whole_line import by_whole_line
from uaproof.present.proofs.sentences import said
from uaproof.present.rational import outermost
from uaproof.present.tidy import tidy

_SIGNS = {NIL: "0", NIL | POS: "at least 0", POS: "positive"}


def by_one_argument(aim: Aim, proof: Step) -> list[Block]:
    """A goal about integrals as a person would argue it, with the proof's antiderivatives."""
    exact = primitives(proof)
    with suppress(Rejected, TooLarge):
        return by_whole_line(aim, exact) or ([] if exact else by_simpson(aim))
    return []


def halves(goal: Term) -> list[Block]:
    """That an integral over the whole line is taken in two parts, if the goal has one."""
    found = filter(None, map(Integral.of, outermost(goal, ["limit"])))
    ends = {(part.low, part.high) for part in found}
    return [Paragraph("Split the integral at 0.")] * ({(None, ZERO), (ZERO, None)} <= ends)


def explain(node: Node) -> Iterable[Block]:
    facts: list[Term] = []
    match step := node.step:
        case Integrable():
            parts = expect(Integral.of(step.integral), Integral)
            decays = "" if parts.low and parts.high else " and falls fast enough far out"
            yield Paragraph(f"The integrand is bounded{decays}, so ", step.integral, " exists.")
        case CutIntegral():
            parts = expect(Integral.of(step.integral), Integral)
            both = parts._replace(high=step.at).term() + parts._replace(low=step.at).term()
            yield Paragraph("Cut the integral at ", tidy(step.at), ":")
            facts.append(compare(step.integral, "==", both))
            yield Display(*facts)
        case _:
            step = expect(step, Comparison)
            own = list(_comparison(node, step))
            fact = has_sign(total(s.weight * s.integral for s in step.summands), step.signs)
            rest = node.then(node.children[0], fact)
            is_repeated = list(lines_of(own[-1:])) == list(lines_of(rest))
            yield from own if is_repeated else [*own, *rest]
            return
    yield from node.then(node.children[0], *facts)


def _comparison(node: Node, step: Comparison) -> Iterable[Block]:
    state, t = node.state, var(step.variable)
    weighted = total(s.weight * s.integral for s in step.summands)
    integrals = [s.integral for s in step.summands]
    is_rewritten = any(state.normal(each).op == "num" for each in integrals)
    difference = weighted if is_rewritten else tidy(state.normal(weighted))
    is_one = len({up_to_renaming(each) for each in integrals}) == 1
    if is_one and normal(total(s.weight for s in step.summands)) is ZERO:
        yield Paragraph("The name of the variable of integration makes no difference.")
        return
    lead: list[Inline] = ["By linearity, ", difference, " is one integral over ", t, " from "]
    lead += [tidy(step.low), " to ", tidy(step.high) if step.high else "∞"]
    paths = dict.fromkeys(tidy(normal(summand.path)) for summand in step.summands)
    moved = series(path for path in paths if path is not t)
    lead += [", putting ", *moved, " for the variable where the range differs."] if moved else ["."]
    integrand = state.normal(total(step.integrand(state, s, t) for s in step.summands))
    conclusion = has_sign(difference, step.signs)
    if integrand is ZERO:
        yield from said([*lead, " The integrands cancel, so"], conclusion)
        return
    yield from said([*lead, " Its integrand is"], tidy(integrand))
    given = (*(node.aim.facts if node.aim else ()), between(step.low, t, step.high))
    aim = Aim(given, has_sign(tidy(integrand), step.signs))
    if not aim.follows(aim.goal):
        claim = f"That is {_SIGNS[step.signs]} between the ends:"
        yield under(claim, node.children[1].forwards(aim))
        yield from said(["So"], conclusion)
    else:
        yield from said([f"That is {_SIGNS[step.signs]}, so"], conclusion)


def findings(node: Node) -> Findings:
    if isinstance(node.step, Integrable):
        return node.children[0].findings()
    if isinstance(node.step, CutIntegral):
        return Findings("The integrals are cut into parts, and these are compared or enclosed.")
    signs = _SIGNS[expect(node.step, Comparison).signs]
    return Findings(f"Written as one integral, the difference has an integrand that is {signs}.")


register(
    Comparison, CutIntegral, Integrable, explain=explain, findings=findings, goes_forwards=True
)
