"""From a goal to the prover, and from a failure to a reason that the author can act on."""

from contextlib import suppress
from itertools import islice, product

from uaproof.errors import GaveUp
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.goals import Exists
from uaproof.kernel.core.rules.sequents import Deny, denial
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.steps import Goal, Step
from uaproof.kernel.core.terms import FALSE, ONE, ZERO, Term, all_of, functions_in, num
from uaproof.search.budget import Answer, Budget
from uaproof.search.logic.advice import Advice, UsedLemma
from uaproof.search.logic.context import LATER, Context, Written
from uaproof.search.logic.prover import prove
from uaproof.search.logic.steps import establish_step
from uaproof.tactics.logic.existence import Exhibit
from uaproof.tactics.logic.generalise import Generalise

_SIMPLE = (ZERO, ONE, -ONE, ONE / 2, num(2))
MOST_EXAMPLES = 25
"""Choices of simple values that are tried as a solution of conditions with quantifiers."""
MOST_HYPOTHESES = 3
"""Those that the reason for an `unknown` lists."""
_NO_ADVICE = Advice()
_HELP = "To help it, put a fact on the way under `steps`, or a proved claim under `uses`."


def attempt(goal: Goal, budget: Budget) -> Answer | None:
    if isinstance(goal, Sequent):
        return Answer(True, prove_sequent(goal, budget))
    if not isinstance(goal, Exists):
        return None
    with suppress(GaveUp):
        return Answer(False, refute(goal.conditions, budget))
    return _by_example(goal, budget)


def refute(conditions: tuple[Term, ...], budget: Budget, advice: Advice = _NO_ADVICE) -> Step:
    """A proof that the conditions have no solution. Raises GaveUp."""
    return Deny(prove_sequent(denial(conditions), budget, advice))


def prove_sequent(sequent: Sequent, budget: Budget, advice: Advice = _NO_ADVICE) -> Step:
    """Raises GaveUp, with notes on what is left open."""
    root = Context.of(sequent, budget)
    root.shared.names.update(*(step.free for step in advice.steps))
    for lemma in advice.lemmas:
        _add_lemma(root, lemma)
    with root.hiding(root.goals):
        for number, step in enumerate(advice.steps, 1):
            later = (*advice.steps[number:], sequent.conclusion)
            if not establish_step(root, step, later, f"step {number}"):
                budget.note(f"Step {number} was not proved, so it was not used. {_open(root)}")
            root.shared.open_goal, root.shared.seems_false = None, False
    if (closing := prove(root)) is None:
        budget.note(reason := _open(root))
        raise GaveUp(reason)
    try:
        return root.write(closing).step
    except GaveUp:
        budget.note("z3 believes that the claim follows, but no exact proof of that was found.")
        raise


def _add_lemma(context: Context, lemma: UsedLemma) -> None:
    step = Generalise(lemma.conditions, lemma.proof, LATER, lemma.name)
    context.add(step.fact(), lambda: Written(step))


def _open(root: Context) -> str:
    """The part of the conclusion at which the search stopped, and where its induction did."""
    context = root.shared.open_goal or root
    if root.form(root.conclusion) is FALSE:
        return f"The search could not rule out every exception. {_HELP}"
    said = f"The search could not show that {_described(context, root)}."
    if root.shared.seems_false:
        return f"{said} In floating point, that fails at a small example."
    if case := context.open_case:
        said += (
            f" An induction stopped at its {case.role}, which needs {_described(case, context)}."
        )
    return f"{said} {_HELP}"


def _described(context: Context, outer: Context) -> str:
    """A sequent's conclusion, with what it assumes beyond an outer one."""
    show = context.budget.show
    wanted = outer.conclusion if context.form(context.conclusion) is FALSE else context.conclusion
    assumed = [fact.statement for fact in context.hypotheses() if fact.form not in outer.facts]
    given = [show(fact) for fact in assumed if "floor" not in fact.ops][-MOST_HYPOTHESES:]
    known = f", given that {'; '.join(given)}" if given else ""
    return show(wanted) + known


def _by_example(goal: Exists, budget: Budget) -> Answer | None:
    """A solution among simple numbers, at which the quantified conditions can be proved."""
    together = all_of(goal.conditions)
    names = sorted(together.free - functions_in(together))
    choices = sorted(islice(product(range(len(_SIMPLE)), repeat=len(names)), 10**4), key=sum)
    for choice in choices[:MOST_EXAMPLES]:
        values = {name: _SIMPLE[k] for name, k in zip(names, choice, strict=True)}
        with suppress(GaveUp), budget.aside():
            obligation = Exhibit(values, LATER).obligation(goal)
            if canonical(obligation.conclusion) is not FALSE:
                return Answer(True, Exhibit(values, prove_sequent(obligation, budget)))
    return None
