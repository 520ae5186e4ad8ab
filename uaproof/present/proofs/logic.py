"""Conjunctions, and claims that unfold to a system of conditions."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from uaproof.kernel.claims.propositions import Holds, Matches, Not, Proposition
from uaproof.kernel.claims.rules.definitions import Definition
from uaproof.kernel.claims.rules.logic import Each, Pick
from uaproof.kernel.claims.rules.witness import Point
from uaproof.kernel.core.rules.sequents import Deny, whole_names
from uaproof.kernel.core.rules.split import Split
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import expect, stance
from uaproof.kernel.core.terms import BINDERS, NIL, TRUE, ZERO, Term, call, compare, subterms
from uaproof.present.document import Block, Case, Inline, Paragraph
from uaproof.present.points import at, evaluation, exact_part, failure, in_order, mismatch
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.aims import Aim, denial
from uaproof.present.proofs.calculus.binders import calculation
from uaproof.present.proofs.calculus.derivatives import derivatives
from uaproof.present.proofs.calculus.divergence import BY_TANH, is_squashed
from uaproof.present.proofs.means import means_of
from uaproof.present.proofs.sentences import SHORT, said
from uaproof.present.proofs.trained.counterexamples import evaluations, float32_remark
from uaproof.present.proofs.witnesses.witness import functions_text
from uaproof.present.rational import size
from uaproof.present.text import capital, listed
from uaproof.present.wording import clause, quoted, sentence

MOST_PARTS = 4


def _holds(node: Node) -> Holds:
    """The goal of a `Definition` step, as one formula on a domain."""
    goal = stance(node.goal, Proposition)[1]
    if isinstance(goal, Holds):
        return goal
    task, outputs = expect(goal, Matches).task, expect(goal, Matches).outputs
    if task.classifies or len(outputs) > 1:
        formula = task.right(outputs)
    elif task.within is ZERO:
        formula = compare(outputs[0], "==", task.formulas[0])
    else:
        formula = compare(call("abs", outputs[0] - task.formulas[0]), "<=", task.tolerance)
    return Holds(task.inputs, formula, task.domain)


def _known(node: Node, formula: Term) -> State | None:
    """The conditions once a refutation has worked out its limits, derivatives and integrals."""
    if not formula.ops & BINDERS or not node.is_refutation:
        return None
    while not isinstance(node.step, Split):
        state = node.state
        later = (
            child
            for child in node.children
            if isinstance(after := child.goal, State)
            and (len(after.values) > len(state.values) or after.unfolds > state.unfolds)
        )
        if (following := next(later, None)) is None:
            break
        node = following
    return node.state


def _is_at_every_tolerance(node: Node) -> bool:
    goal = stance(node.goal, Proposition)[1]
    return isinstance(goal, Matches) and goal.task.within == "any"


def explain(node: Node) -> Iterable[Block]:
    if isinstance(node.step, Each):
        for child in node.children[:MOST_PARTS]:
            yield Case(sentence(clause(expect(child.goal, Proposition))), child.explain())
        if len(node.children) > MOST_PARTS:
            yield Paragraph(f"The other {len(node.children) - MOST_PARTS:,} parts are checked too.")
    elif isinstance(node.step, Pick):
        yield from node.children[0].explain()
    elif _is_at_every_tolerance(node):
        yield Paragraph("Only an error of 0 is within every tolerance.")
        yield from node.children[0].explain()
    elif isinstance(node.goal, Not):
        yield from _counterexample(node)
    else:
        claim = _holds(node)
        proof = node.children[0]
        is_logic = isinstance(proof.step, Deny)
        if not is_logic and (direct := _with_whole_numbers(claim)):
            yield from direct
            return
        yield from (
            proof.explain() if is_logic else proof.forwards(Aim((claim.domain,), claim.formula))
        )


def _with_whole_numbers(claim: Holds) -> list[Block]:
    formula, whole = claim.formula, whole_names(claim.domain)
    is_nested = any(t.op in t.args[0].ops for t in subterms(formula) if t.op in ("floor", "mod"))
    if not (is_nested or (whole and "pow" in formula.ops)):
        return []
    from uaproof.present.proofs.direct import proof_with_whole_numbers  # few claims need it

    return proof_with_whole_numbers(Sequent((claim.domain,), formula, whole))


def _counterexample(node: Node) -> Iterable[Block]:
    child, formula = node.children[0], _holds(node).formula
    if isinstance(child.step, Point) and not child.step.functions and size(formula) <= SHORT:
        yield from derivatives(formula, State())[0]
    yield from child.explain()
    if not isinstance(child.step, Point):
        return
    point, domain, inner = findings(node).point, _holds(node).domain, child.children[0]
    if not point and not child.step.functions and _wrong(node, {}).endswith(" is false"):
        opposite = denial(_holds(node).formula)
        yield from said(["We show that in fact"], opposite)
        yield from inner.forwards(Aim((), opposite))
        return
    yield from evaluations(_holds(node), exact_part(point))
    inside: list[Inline] = []
    if point and domain is not TRUE:
        which = [", ", quoted(domain)] if size(domain) <= SHORT else []
        inside = ["That point is in the domain", *which, ". "]
    yield Paragraph(
        *inside, "There, " if point else "In fact ", _wrong(node, exact_part(point)), "."
    )
    if steps := calculation(inner):
        yield Case("In detail:", steps)


def _wrong(node: Node, values: Mapping[str, Term]) -> str:
    goal, witness = stance(node.goal, Proposition)[1], node.children[0]
    if not isinstance(goal, Holds):
        return mismatch(expect(goal, Matches), values)
    known = _known(witness.children[0], goal.formula)
    return failure(goal.formula, values, known, expect(witness.step, Point).functions)


def findings(node: Node) -> Findings:
    if isinstance(node.step, Each):
        return Findings()
    child = node.children[0]
    if isinstance(node.step, Pick) or _is_at_every_tolerance(node):
        return child.findings()
    if not isinstance(node.goal, Not):
        return Findings(_why_true(node))
    found = child.findings()
    if not isinstance(child.step, Point):
        return found
    point = in_order(found.point, _holds(node).inputs)
    place = [f"with {functions_text(child.step)}"] * bool(child.step.functions)
    place += [f"at {at(point)}"] * bool(point)
    start = ", ".join(place) + ", " if place else "in fact "
    reason = f"{capital(start)}{_wrong(node, exact_part(point))}."
    if "tanh" in reason and any(map(is_squashed, subterms(_holds(node).formula))):
        reason = f"{BY_TANH} {reason}"
    remark = float32_remark(_holds(node).formula, exact_part(point))
    return replace(found, point=point, reason=f"{reason} {remark}".strip())


def _why_true(node: Node) -> str:
    formula, proof = _holds(node).formula, node.children[0]
    is_worked_out = not formula.free and not any(map(is_squashed, subterms(formula)))
    if is_worked_out and (values := evaluation(formula, _known(proof, formula))):
        return f"Indeed {values}."
    if proof.is_plain and formula.op == "cmp" and formula.data == NIL:
        return "The two sides are the same once multiplied out and simplified."
    if proof.is_plain:
        return "Once it is simplified, it follows from the ranges of its parts."
    if means := means_of(proof.step):
        return f"It is proved by {listed(means)}."
    start = "The formula cannot fail." if isinstance(node.goal, Holds) else "No point can be wrong."
    return f"{start} {proof.findings().reason}".strip()


register(Each, Pick, Definition, explain=explain, findings=findings)
