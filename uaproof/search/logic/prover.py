"""The search for the proof of a sequent: split the conclusion, then add facts until they clash."""

from collections.abc import Iterator
from enum import Enum, auto

from uaproof.errors import GaveUp
from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.logic import implies
from uaproof.kernel.core.rules.quantifiers import instance
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import Term, all_of, negation
from uaproof.search.budget import Budget
from uaproof.search.logic import calculus, ground, induction, instances, invariants, laws
from uaproof.search.logic.context import Context, Draft, Fact, Strategy
from uaproof.search.logic.laws.tangents import add_tangents
from uaproof.search.logic.library import EXTREMES, Lemma
from uaproof.search.logic.sums import bounds
from uaproof.search.logic.sums.interchange import interchange_sums
from uaproof.search.logic.sums.norms import add_norm_inequalities
from uaproof.search.logic.sums.rewriting import rewrite_sums
from uaproof.search.logic.sums.termwise import compare_terms
from uaproof.search.logic.syntax import CALCULUS, disjuncts, outer_terms, replaced
from uaproof.search.logic.witnesses import try_witnesses

DEEPEST = 3
"""Side conditions within side conditions: a norm through a matrix needs three."""
MOST_REWRITES = 4
"""Rounds of equations between sums. A Hessian has two tests of the index, and cancels after."""


class Look(Enum):
    """How hard the solver looks for products after a move."""

    NARROW = auto()
    """While sure moves are still to come. A wide look that fails takes three times as long."""
    WIDE = auto()


def prove(context: Context) -> Draft | None:
    """The end of a proof of the context's sequent, once its facts are in place."""
    if draft := context.by_assumption():
        return draft
    if (context.depth or context.role) and context.has_example():
        return None
    if (parts := _parts(context, prove)) is None:
        draft = _by_cases(context) or _by_facts(context, _moves(context))
    elif parts:
        draft = context.by_assumption() or ground.by_solver(context)
    is_part = context.depth == 0 and not context.role
    if draft is None and is_part and not context.shared.seems_false:
        inducting = (Look.WIDE for _ in induction.induct_on_goal(context, prove))
        draft = _by_facts(context, inducting, at_once=False)
    if draft is None and parts is None and not context.shared.seems_false:
        ops = all_of(fact.form for fact in context.goals).ops
        if context.depth == 0 or not ops.isdisjoint(ANALYTIC.keys() - {"exp", "log", "sqrt"}):
            draft = ground.by_analysis(context)
    if is_part:
        context.shared.open_goal = None if draft else context.shared.open_goal or context
    return draft


def prove_briefly(context: Context) -> Draft | None:
    """The same, by instances and laws alone."""
    if draft := context.by_assumption():
        return draft
    if context.has_example():
        return None
    if (parts := _parts(context, prove_briefly)) is None:
        return _by_facts(context, iter([Look.WIDE]))
    return (context.by_assumption() or ground.by_solver(context)) if parts else None


def _parts(context: Context, strategy: Strategy) -> bool | None:
    """Whether each part of the conclusion could be proved. None if it has no parts."""
    if not context.goals:
        return None
    goal = context.goals[-1]
    denied = negation(goal.statement)
    if denied.op != "forall" and len(disjuncts(goal.statement)) < 2:
        return _cases(context, goal, strategy)
    bounds.add_plain_bounds(context)
    context.hidden |= {goal}
    if denied.op == "forall":
        name = context.witness(denied)
        context.hidden |= {context.introduced[name.data]}
        parts = [instance(denied, (name,))]
    else:
        parts = [negation(case) for case in disjuncts(goal.statement)]
    for part in parts:
        before = set(context.facts.values())
        if not context.establish(part, strategy, deeper=False):
            return False
        # A general statement that is proved would only be instantiated in vain in the next part.
        context.hidden |= {
            f for f in context.facts.values() if f not in before and "forall" in f.form.ops
        }
    return True


def _cases(context: Context, goal: Fact, strategy: Strategy) -> bool | None:
    """The same, for each answer to a test that hides a logarithm from the laws."""
    choices = [t for t in outer_terms(goal.form) if t.op == "if" and "log" in t.ops]
    if not choices:
        return None
    context.hidden |= {goal}
    test = choices[0].args[0]
    for branch, case in ((1, test), (2, negation(test))):
        chosen = {t: t.args[branch] for t in choices if t.args[0] is test}
        part = implies(case, negation(replaced(goal.form, chosen)))
        if not context.establish(part, strategy, deeper=False):
            return False
    return True


def _by_cases(context: Context) -> Draft | None:
    """The step of an induction on a piecewise recursion, which case analysis does best."""
    ops = all_of(fact.form for fact in context.goals).ops
    if context.role != "step" or context.depth or "apply" in ops or not {"iterate", "relu"} <= ops:
        return None
    _complete(context)
    return ground.by_solver(context, quickly=True) or ground.by_analysis(context)


def _by_facts(context: Context, moves: Iterator[Look], at_once: bool = True) -> Draft | None:
    """Ask the solver whenever a move has added something."""
    if context.goals and "forall" not in context.goals[-1].form.ops:
        context.hidden |= {context.goals[-1]}
    if at_once and (
        draft := ground.by_normal_form(context) or ground.by_solver(context, quickly=True)
    ):
        return draft
    if at_once and not (context.depth or context.role) and context.has_example():
        context.shared.seems_false = True
        return None
    asked = {look: set() if at_once else set(context.facts) for look in Look}
    for look in moves:
        if not asked[look].issuperset(context.facts):
            _complete(context)
            if draft := ground.by_solver(context, widely=look is Look.WIDE):
                return draft
            asked[look] = asked[Look.NARROW] = set(context.facts)
    return None


def _complete(context: Context) -> None:
    """Add what takes no search."""
    for _ in range(2):
        induction.unfold(context)
        bounds.add_plain_bounds(context)
        instances.saturate(context)
    laws.add_laws(context)


def _moves(context: Context) -> Iterator[Look]:
    """Ways to add facts, the cheap and sure ones first. It yields after each."""
    side = prove if context.depth + 1 < DEEPEST else prove_briefly
    goal = all_of(fact.form for fact in context.goals)
    yield from _evaluations(context, goal, side)
    if context.depth == 0:
        yield from _theorems(context, side)
    yield from _inequalities(context, goal, side)
    if context.depth == 0:
        yield from _guesses(context)


def _evaluations(context: Context, goal: Term, side: Strategy) -> Iterator[Look]:
    """Instances and laws; then derivatives, and equations between sums."""
    has_calculus = not goal.ops.isdisjoint(CALCULUS)
    is_nested = has_calculus or {"bigsum", "if"} <= goal.ops
    _complete(context)
    instances.match_lemmas(context)
    if not has_calculus:
        yield Look.NARROW
    calculus.differentiate(context, side)
    for _ in range(MOST_REWRITES):
        size = len(context.facts)
        rewrite_sums(context, side if context.depth == 0 or is_nested else prove_briefly)
        interchange_sums(context)
        if size == len(context.facts):
            break
        _complete(context)
    yield Look.NARROW


def _theorems(context: Context, side: Strategy) -> Iterator[Look]:
    """Invariants, the theorems of analysis, and witnesses."""
    if context.role:
        induction.unfold_once(context)
        yield Look.NARROW
    else:
        yield from (Look.WIDE for _ in invariants.add_invariants(context, prove))
    yield from (Look.WIDE for _ in calculus.apply_theorems(context, side))
    yield from (Look.NARROW for _ in try_witnesses(context, side))


def _inequalities(context: Context, goal: Term, side: Strategy) -> Iterator[Look]:
    """Bounds on sums, from bounds on their terms; then tangents."""
    is_main, has_vectors = context.depth == 0, "apply" in goal.ops
    bounds.add_written_signs(context, prove_briefly)
    bounds.add_signs(context, prove_briefly)
    bounds.add_wholeness(context, prove_briefly)
    if is_main:
        bounds.name_positive_terms(context)
    yield Look.WIDE
    with context.tentatively():
        add_norm_inequalities(context)
        yield Look.WIDE
    if is_main and context.goals and not context.goals[-1].form.ops.isdisjoint(EXTREMES):
        bounds.bound_by_extremes(context, prove_briefly)
        yield Look.WIDE
    if has_vectors or not context.role:
        comparisons = compare_terms(context, side if has_vectors else prove_briefly)
        yield from (Look.WIDE for _ in comparisons)
    if is_main:
        bounds.bound_by_extremes(context, prove_briefly)
        yield Look.WIDE
        with context.tentatively():
            bounds.add_extreme_terms(context)
            yield Look.WIDE
    if not goal.ops.isdisjoint({"exp", "log"}):
        with context.tentatively():
            add_tangents(context)
            yield Look.WIDE


def _guesses(context: Context) -> Iterator[Look]:
    """Counts, single terms, instances that nothing suggests, and last turns."""
    bounds.count_discrete_terms(context, prove_briefly)
    yield Look.NARROW
    bounds.single_out_terms(context, prove_briefly)
    yield Look.NARROW
    for _ in range(2):
        instances.guess_values(context)
        rewrite_sums(context, prove_briefly)
        yield Look.WIDE
    induction.unfold_once(context)
    yield Look.NARROW


def prove_lemma(lemma: Lemma, budget: Budget) -> Step:
    """A proof of a statement of the library, from those before it. Raises GaveUp."""

    def strategy(context: Context) -> Draft | None:
        if len(context.introduced) < len(lemma.names):
            return context.by_assumption() if _parts(context, strategy) else None
        if lemma.induction is None:
            if lemma.is_logical:
                return prove(context)
            written = ground.exactly(context, context.goals, algebraic=False)
            return lambda: written
        with context.hiding(context.goals):
            if not induction.induct(context, *lemma.induction, lemma.body, prove):
                return None
        context.role = "lemma"
        return ground.by_solver(context, quickly=True) or prove(context)

    root = Context.of(Sequent((), lemma.statement), budget)
    root.shared.lemmas = lemma.number
    if (closing := strategy(root)) is None:
        raise GaveUp(f"The lemma that {lemma.label} was not proved.")
    return root.write(closing).step
