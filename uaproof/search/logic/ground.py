"""The end of a proof: pick the facts that contradict each other, and refute them exactly."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from uaproof.errors import GaveUp, TooLarge
from uaproof.kernel.core.polynomials import linear, summands
from uaproof.kernel.core.rules.ground import Ground, abstracted
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import BINDERS, LOGICAL, NIL, Term, all_of, negation
from uaproof.search.formulas.cases import solve
from uaproof.search.logic import library
from uaproof.search.logic.context import LATER, Context, Draft, Fact, Written
from uaproof.search.logic.integers import Gap, whole_numbers
from uaproof.search.logic.products import Candidates, Product
from uaproof.search.logic.solver import Item, Question, application
from uaproof.search.logic.syntax import conjuncts, outer_terms
from uaproof.tactics.logic.equality import Congruence

MOST_FACTS = 20
"""That the analytic engine is given. It is for a few tight conditions, not for many loose ones."""
MOST_NEW_UNKNOWNS = 2
"""That one such fact may bring. Its work grows steeply with the dimension."""
_UNSOLVED = ("mul", "num", "relu", "if")
"""Terms for which an equation is not solved."""
ANALYSIS_SECONDS = 3
"""For one try of the analytic engine on a goal that may well be false or out of its reach."""


def by_normal_form(context: Context) -> Draft | None:
    """The end of the proof, if the goal is plainly false under the simplest facts."""

    def is_absurd(facts: list[Fact]) -> bool:
        return State().assume(abstracted(all_of(f.form for f in facts), context.whole, True)).absurd

    def draft() -> Written:
        needed = facts
        for fact in reversed(facts):
            if is_absurd(others := [other for other in needed if other is not fact]):
                needed = others
        return exactly(context, needed)

    goals = [fact for fact in context.goals if "forall" not in fact.form.ops]
    if all_of(fact.form for fact in goals).ops.isdisjoint({"if", "total", "relu"}):
        return None
    signs = (
        f for f in context.facts.values() if f.form.op == "cmp" and len(f.form.args[0].args) <= 3
    )
    facts = list(dict.fromkeys([*goals, *(f for f in signs if not f.is_guess)]))
    return draft if is_absurd(facts) else None


def by_solver(context: Context, quickly: bool = False, widely: bool = True) -> Draft | None:
    """The end of the proof, if z3 believes that the facts contradict each other.

    Unless it must answer `quickly`, it is told of products too, and of more if `widely`.
    """
    context.budget.tick()
    solver, facts = context.shared.solver, dict(context.facts)
    question = solver.question(facts, context.whole)
    if context.shared.lemmas > library.DISCRETE.number:
        question.whole_numbers = whole_numbers(outer_terms(*facts), context.whole)
    core = question.whole_core()
    if core is None and not quickly:
        by_weight = sorted(
            facts.values(), key=lambda f: (f not in context.goals, f.is_guess, f.generation)
        )
        candidates = Candidates(
            outer_terms(*(f.form for f in by_weight)), equations(context), context.whole
        )
        core = solver.with_products(question, candidates, widely, context.budget.tick)
    return None if core is None else lambda: _written(context, facts, question.least_core(core))


def equations(context: Context) -> dict[Term, Term]:
    """Values for atoms: those that were worked out, and those that a fact gives."""
    found = dict(context.equals)
    for form, fact in context.known().items():
        # The premises of an instance are taken to be true.
        said = form.args[-1] if form.op == "or" and not (fact.is_stated or fact.is_law) else form
        if said.op != "cmp" or said.data != NIL:
            continue
        p = said.args[0]
        atoms = [(m, c) for m, c in summands(p) if m.op not in _UNSOLVED and m not in found]
        if atoms:
            atom, c = max(atoms, key=lambda pair: pair[0].depth)
            value = linear([(atom, 1), (p, -1 / c)])
            if not _is_circular(atom, value, found):
                found[atom] = value
    return found


def _is_circular(atom: Term, value: Term, values: dict[Term, Term]) -> bool:
    """Whether the atom is in its value, or in the value of an atom that is."""
    nodes = set(outer_terms(value))
    return atom in nodes or any(atom in outer_terms(values[t]) for t in nodes & values.keys())


def _written(context: Context, known: dict[Term, Fact], core: list[Item]) -> Written:
    """Give the truths of arithmetic their proofs, and spell out where equal arguments count."""
    facts: dict[Term, Fact] = {}
    for item in core:
        if isinstance(item, Product):
            found = library.SIGNS.use(context, *item, guess=True)
            found += add_identity(context, item.cancellation(), library.SIGNS.label, algebraic=True)
        elif isinstance(item, Gap):
            found = library.DISCRETE.use(context, item.number, guess=True)
        else:
            found = [known[item]]
        facts |= {fact.form: fact for fact in found}
    question = context.shared.solver.question(facts, context.whole, congruent=False)
    while (needed := question.core()) is None:
        context.budget.tick()
        missing = _congruences(context, question, [*facts]) if question.model is not None else ()
        new = {fact.form: fact for fact in missing}
        if new.keys() <= facts.keys():  # z3 used the digits of a constant.
            return exactly(context, list(facts.values()))
        facts |= new
        question.add(new)
    needed = needed if len(facts) == len(core) else question.least_core(needed)
    return exactly(context, [fact for form, fact in facts.items() if form in needed])


def add_identity(context: Context, law: Term, label: str, algebraic: bool = False) -> list[Fact]:
    """Add a statement that the exact methods should prove with no hypothesis."""

    def proof() -> Written:
        denial = [Fact(part, context.form(part), context) for part in conjuncts(negation(law))]
        return Written(exactly(context, denial, algebraic).step)

    return context.add_proved(law, proof, label, guess=True)


def exactly(context: Context, facts: list[Fact], algebraic: bool = True) -> Written:
    """Refute the facts with their logical terms as variables. Raises GaveUp."""
    using = tuple(fact.statement for fact in facts)
    state = State().assume(abstracted(all_of(using), context.whole, algebraic))
    with context.budget.aside():
        proof = solve(state, context.budget)
    if not isinstance(proof, Step):
        raise GaveUp("The facts have a solution.")
    return Written(Ground(using, proof, algebraic), tuple(facts))


def _congruences(context: Context, question: Question, forms: list[Term]) -> Iterator[Fact]:
    """That equal arguments give equal values, wherever the model has it otherwise."""
    value = question.value
    seen: dict[tuple[Term, tuple[fmpq, ...]], Term] = {}
    nodes = list(outer_terms(*forms))
    wrapped = {t.args[0] for t in nodes if t.op == "total"}  # They have no value of their own.
    for atom in nodes:
        if atom not in wrapped and (found := application(atom)):
            head, arguments = found
            twin = seen.setdefault((head, tuple(map(value, arguments))), atom)
            if value(twin) != value(atom) and (other := application(twin)):
                yield from context.add_step(Congruence(head, other[1], arguments, LATER))


def by_analysis(context: Context) -> Draft | None:
    """The end of the proof by the analytic engine, from the facts about the goal's own atoms."""
    goals = [fact for fact in context.goals if "forall" not in fact.form.ops]
    others = _related_facts(context, goals)
    if not goals or len(others) > MOST_FACTS or not context.is_new("analysis", *goals, *others):
        return None
    budget = context.budget
    with (
        suppress(GaveUp, RecursionError, TooLarge),
        budget.aside(),
        budget.sparing(max(1 - ANALYSIS_SECONDS / max(budget.remaining, 1), 1 / 2)),
    ):
        written = exactly(context, [*others, *goals], algebraic=False)
        return lambda: written
    return None


def _related_facts(context: Context, goals: list[Fact]) -> list[Fact]:
    """The plain facts that share an unknown with the goals, or with such a fact."""

    def is_plain(fact: Fact) -> bool:
        if fact.is_law or "forall" in fact.form.ops or fact in goals:
            return False
        is_of_induction = bool(context.role) and fact.owner is context
        return fact.is_stated or fact.form.op == "cmp" or is_of_induction

    plain = {fact: _unknowns(fact.form) for fact in context.facts.values() if is_plain(fact)}
    known, related = _unknowns(all_of(fact.form for fact in goals)), list[Fact]()
    for _ in range(2):
        for fact, own in plain.items():
            if fact not in related and own & known and len(own - known) <= MOST_NEW_UNKNOWNS:
                related.append(fact)
        known = known.union(*(plain[fact] for fact in related))
    return related


def _unknowns(form: Term) -> set[Term]:
    """The variables that a form has once its logical terms are abstracted."""
    if form.op == "var" or (form.op != "total" and form.op in LOGICAL):
        return {form}
    return set().union(*map(_unknowns, form.args[form.op in BINDERS :]))
