"""Claims that are formulas, for all sizes at once; and closed ranges, size by size."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.claims.layered import is_affine
from uaproof.kernel.claims.propositions import Advice, Holds, Matches, Not, Proposition
from uaproof.kernel.claims.rules.definitions import Definition, definition
from uaproof.kernel.claims.rules.logic import Each
from uaproof.kernel.claims.rules.universal import Pointwise, WriteOut, as_formula, written_out
from uaproof.kernel.claims.universal import has_logic, is_vector, vector
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import FOLDS, ONE, ZERO, Term
from uaproof.kernel.networks.rules.general.regions import OffHyperplanes
from uaproof.search.budget import Answer, Budget
from uaproof.search.completion import OPEN
from uaproof.search.plan import proof_of
from uaproof.search.sizes.advice import prove_never
from uaproof.search.sizes.obligations import first_proved, prove_obligation
from uaproof.search.sizes.problem import Problem

_CENTRES = (ZERO, ONE / 2, ONE)
"""Points of the diagonal, one of which should be inside the domain."""
_SPARED = 0.2
"""The share of the time that going size by size leaves to the search for a failing instance."""


def pointwise(problem: Problem, budget: Budget) -> Step | None:
    claim = problem.claim
    if (said := as_formula(claim.body)) is None:
        return None
    proof = prove_obligation(claim.always(said.formula, said.domain), claim, problem.advice, budget)
    return proof and Pointwise(proof)


def matches(problem: Problem, budget: Budget) -> Step | None:
    """A region's edges lie where an affine argument of a step, or a comparison, is 0."""
    body = problem.claim.body
    if isinstance(body, Matches) and body.task.classifies:
        inputs = frozenset(body.task.inputs)
        roots = (*body.outputs, *body.task.formulas)
        planes = tuple(dict.fromkeys(plane for t in roots for plane in _planes(t, inputs)))
        planes += tuple(t for t in body.outputs if t.free & inputs and is_affine(t, inputs))
        shells = tuple(t for t in body.outputs if _is_curved(t, inputs))
        rules = [OffHyperplanes(OPEN, planes, centre) for centre in _CENTRES if planes]
        rules += [OffHyperplanes(OPEN, planes, centre, shells) for centre in _CENTRES if shells]
        if proof := first_proved(problem, rules, budget):
            return proof
    return pointwise(problem, budget)


def _is_curved(score: Term, inputs: frozenset[str]) -> bool:
    """Whether a score has no steps and is not affine, so that its zeros may be a surface."""
    is_continuous = score.ops.isdisjoint({"step", "sign", "if"})
    return is_continuous and not is_vector(score) and not is_affine(score, inputs)


def _planes(t: Term, inputs: frozenset[str]) -> Iterator[Term]:
    if inputs.isdisjoint(t.free):
        return
    if t.op in ("step", "sign", "cmp"):
        side = t.args[0] if t.op != "cmp" or t.args[1] is ZERO else t.args[0] - t.args[1]
        if is_affine(side, inputs):
            yield side
            return
    if is_vector(t) or (t.op in (*FOLDS, "forall") and t.args[1:2] == (ONE,)):
        yield from (vector(t.data[0], t.args[-1], plane) for plane in _planes(t.args[0], inputs))
    elif t.op not in (*FOLDS, "forall", "iterate"):
        yield from (plane for part in t.args for plane in _planes(part, inputs))


def with_advice(goal: Proposition, advice: Advice, budget: Budget) -> Answer | None:
    """A proof of an ordinary formula, by way of the author's steps and lemmas."""
    with suppress(Rejected):
        same = definition(goal)
        if isinstance(same, Not) and (proof := prove_never(same, advice, budget)):
            return Answer(True, Definition(proof))
    return None


def size_by_size(problem: Problem, budget: Budget) -> Answer | None:
    claim = problem.claim
    if any(size.high is None for size in claim.sizes):
        return None
    with suppress(Rejected, TooLarge), budget.sparing(_SPARED):
        instances = written_out(claim).parts
        if claim.body in instances:
            return None  # Nothing was written out, and the prover has had its turn.
        proofs = list(takewhile(bool, (_instance_proof(p, budget) for p in instances)))
        if len(proofs) == len(instances):
            return Answer(True, WriteOut(Each(tuple(filter(None, proofs)))))
    return None


def _instance_proof(instance: Proposition, budget: Budget) -> Step | None:
    """A formula that still has quantifiers goes to the prover by its definition."""
    if isinstance(instance, Holds) and has_logic(instance):
        proof = proof_of(Not(instance.failure()), budget)
        return Definition(proof) if proof else None
    return proof_of(instance, budget)
