"""What is known in one sequent during the search, and the steps that record why.

The search adds facts freely. Their proofs are written only at the end, for the few that the
contradiction needs.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from math import inf

from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.rules.ground import Assumption, is_contradictory
from uaproof.kernel.core.rules.quantifiers import Cut, Instantiate, Introduce, Recurse
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import FALSE, TRUE, Term, negation, var
from uaproof.search.budget import Budget
from uaproof.search.logic.examples import Examples
from uaproof.search.logic.solver import Solver
from uaproof.search.logic.syntax import conjuncts
from uaproof.tactics.logic.equality import Congruence

LATER = Assumption()
"""Stands for the rest of a proof, until that is written."""

_STEMS = {"whole": "ijklm", "real": "tuvs", "function": "zuvw"}


@dataclass(frozen=True)
class Written:
    """A step, and the facts that must be known where it stands."""

    step: Step
    needs: tuple["Fact", ...] = ()


Draft = Callable[[], Written]
"""A step that is believed to exist. Writing it may raise GaveUp."""
Strategy = Callable[["Context"], Draft | None]


@dataclass(eq=False)
class Source:
    """The step that adds a statement. Its `then` is `LATER`."""

    statement: Term
    draft: Draft
    order: int

    @cached_property
    def written(self) -> Written:
        return self.draft()


@dataclass(eq=False)
class Fact:
    statement: Term
    form: Term
    """The statement in canonical form."""
    owner: "Context"
    source: Source | None = None
    generation: int = 0
    """How many instantiations lie behind it."""
    is_guess: bool = False
    """Whether it was added on the chance that it helps, so that subproofs need not carry it."""

    is_law: bool = False
    """Whether it is an instance of a law, whose own terms need no laws."""
    about: Term | None = None
    """The `forall` of which this is an instance or a counterexample. It takes no side on it."""

    @property
    def is_stated(self) -> bool:
        """Whether it is a hypothesis or a part of the negated conclusion, which no step adds."""
        return self.source is None

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.form.args if self.form.op == "and" else (self.form,)


@dataclass
class Shared:
    """What all the contexts of one proof have in common."""

    budget: Budget
    names: set[str]
    solver: Solver
    examples: Examples
    orders: Iterator[int] = field(default_factory=count)
    lemmas: float = inf
    """How many of the library's lemmas may be used. The proof of one has those before it."""
    open_goal: "Context | None" = None
    """The first part of the conclusion that could not be shown."""
    seems_false: bool = False
    """Whether that part has an example against it."""


class Context:
    """A sequent that is being refuted. It starts with what its parent knew."""

    def __init__(self, shared: Shared, conclusion: Term, whole: frozenset[str]) -> None:
        self.shared, self.conclusion, self.whole = shared, conclusion, whole
        self.budget = shared.budget
        self.facts: dict[Term, Fact] = {}
        """By canonical form."""
        self.lemmas: dict[Term, Fact] = {}
        """Closed statements, by statement, which are used only when they are asked for."""
        self.introduced: dict[str, Fact] = {}
        self.goals: list[Fact] = []
        """The parts of the negated conclusion."""
        self.hidden: frozenset[Fact] = frozenset()
        """Facts that subproofs do not get, because they would only mislead."""
        self.witnesses: dict[Term, Term] = {}
        """The name that was introduced for each canonical `forall`."""
        self.equals: dict[Term, Term] = {}
        """Simpler terms for canonical atoms, which the facts should show to be equal."""
        self.slopes: dict[Term, Term] = {}
        """For the value of a convex function at a point, the slope of a supporting line there."""
        self.done: set[object] = set()
        """What has been tried here, or has succeeded above."""
        self.settled: set[object] = set()
        self.depth = 0
        """How many side conditions deep it is."""
        self.open_case: Context | None = None
        """The base or step at which an induction on the conclusion stopped."""
        self.role = ""
        """What part of an induction it belongs to, for the user."""

    @staticmethod
    def of(sequent: Sequent, budget: Budget) -> "Context":
        given = [part for h in sequent.hypotheses for part in sequent.conjuncts(h)]
        examples = Examples(given, canonical(sequent.conclusion, sequent.whole), sequent.whole)
        shared = Shared(budget, set(sequent.names), Solver(), examples)
        context = Context(shared, sequent.conclusion, sequent.whole)
        for hypothesis in sequent.hypotheses:
            context.add(hypothesis)
        context.goals = context.add(negation(sequent.conclusion))
        return context

    def child(
        self,
        conclusion: Term,
        *,
        deeper: bool = True,
        assuming: Iterable[Term] = (),
        whole: Iterable[str] = (),
    ) -> "Context":
        child = Context(self.shared, conclusion, self.whole.union(whole))
        child.facts = {
            form: fact
            for form, fact in self.facts.items()
            if not (fact.is_guess or fact in self.hidden)
        }
        child.witnesses = {
            u: name
            for u, name in self.witnesses.items()
            if self.introduced[name.data].form in child.facts
        }
        child.lemmas, child.introduced = dict(self.lemmas), dict(self.introduced)
        child.done, child.settled = set(self.settled), set(self.settled)
        child.equals = dict(self.equals)
        child.depth, child.role = self.depth + deeper, self.role
        for hypothesis in assuming:
            child.add(hypothesis)
        child.goals = child.add(negation(conclusion))
        return child

    def form(self, t: Term) -> Term:
        return canonical(t, self.whole)

    def is_new(self, *key: object) -> bool:
        """Whether this has yet to be tried. From now on it counts as tried."""
        is_new = key not in self.done
        self.done.add(key)
        return is_new

    def settle(self, *key: object) -> None:
        """Record that what was tried gave facts which subproofs inherit."""
        self.settled.add(key)

    def fresh(self, sort: str, wanted: str = "") -> str:
        """A name that no part of this proof uses."""
        stems = [wanted] * wanted.isalpha() + list(_STEMS[sort])
        names = (stem + (str(n) if n else "") for n in count() for stem in stems)
        name = next(name for name in names if name not in self.shared.names)
        self.shared.names.add(name)
        return name

    def stated(self) -> list[Fact]:
        return [fact for fact in self.facts.values() if fact.is_stated]

    def hypotheses(self) -> list[Fact]:
        return [fact for fact in self.stated() if fact not in self.goals]

    def at_hand(self) -> list[Fact]:
        """The facts whose terms are worth work: its own, and but for a side condition the given."""
        facts = (fact for fact in self.facts.values() if not fact.is_law)
        if self.depth:
            named = set(self.introduced.values())
            return [f for f in facts if f.owner is self and (f.about is None or f in named)]
        return [f for f in facts if f.owner is self or f.is_stated]

    def has_example(self) -> bool:
        """Whether the sequent seems to be false, at small sizes and simple values."""
        assumed = [fact.form for fact in self.hypotheses()]
        named = {
            name: fact.form if fact.form in self.facts else TRUE
            for name, fact in self.introduced.items()
        }
        facts = [*assumed, *(fact.form for fact in self.goals)]
        return bool(self.goals) and self.shared.examples.satisfy(facts, named, self.whole)

    def known(self) -> dict[Term, Fact]:
        """Each canonical conjunct, with a fact that has it."""
        return {part: fact for fact in reversed(self.facts.values()) for part in fact.parts}

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """Forget the guesses of the block, so that they do not burden what is tried after it."""
        facts, done, witnesses = dict(self.facts), set(self.done), dict(self.witnesses)
        yield
        self.facts, self.done, self.witnesses = facts, done, witnesses

    @contextmanager
    def hiding(self, facts: Iterable[Fact]) -> Iterator[None]:
        """Keep the facts from the subproofs that the block starts."""
        before = self.hidden
        self.hidden = before.union(facts)
        try:
            yield
        finally:
            self.hidden = before

    @contextmanager
    def adding_laws(self) -> Iterator[None]:
        """Mark the facts of the block as instances of laws."""
        before = set(self.facts)
        yield
        for form in self.facts.keys() - before:
            self.facts[form].is_law = True

    # Adding facts

    def add(
        self, statement: Term, draft: Draft | None = None, generation: int = 0, guess: bool = False
    ) -> list[Fact]:
        """The facts for the parts of a statement. Without a draft it is a hypothesis."""
        source = draft and Source(statement, draft, next(self.shared.orders))
        found = []
        for part in conjuncts(statement):
            if (form := self.form(part)) is not TRUE:
                if form not in self.facts or (self.facts[form].is_guess and not guess):
                    self.facts[form] = Fact(part, form, self, source, generation, guess)
                found.append(self.facts[form])
        return found

    def add_step(
        self,
        step: Instantiate | Congruence | Recurse,
        needs: tuple[Fact, ...] = (),
        generation: int = 0,
        guess: bool = False,
    ) -> list[Fact]:
        return self.add_law(step.fact(), step, needs, generation, guess)

    def add_law(
        self,
        said: Term,
        step: Step,
        needs: tuple[Fact, ...] = (),
        generation: int = 0,
        guess: bool = False,
    ) -> list[Fact]:
        """Add what a step says. If that is an implication with known premises, its conclusion."""
        known = self.known()
        source = Source(said, lambda: Written(step, needs), next(self.shared.orders))
        premises, conclusion = [Fact(said, self.form(said), self, source)], said
        while conclusion.op == "or" and len(conclusion.args) == 2:
            premise = self.form(negation(conclusion.args[0]))
            parts = () if premise is TRUE else premise.args if premise.op == "and" else (premise,)
            if not all(part in known for part in parts):
                break
            premises += dict.fromkeys(known[part] for part in parts)
            conclusion = conclusion.args[1]
        if len(premises) == 1:
            found = self.add(conclusion, source.draft, generation, guess)
        else:
            proof = Written(Assumption(), tuple(premises))
            found = self.add_proved(conclusion, lambda: proof, generation=generation, guess=guess)
        return found

    def witness(self, universal: Term, generation: int = 0, guess: bool = False) -> Term:
        """A name for a value at which the `forall` fails, if there is one."""
        if (form := self.form(universal)) in self.witnesses:
            return self.witnesses[form]
        name = self.fresh(universal.data[1], universal.data[0])
        self.witnesses[form] = var(name)
        if universal.data[1] == "whole":
            self.whole |= {name}
        step = Introduce(universal, name, LATER)
        said = step.fact()
        source = Source(said, lambda: Written(step), next(self.shared.orders))
        fact = Fact(said, self.form(said), self, source, generation, guess, about=form)
        self.introduced[name] = self.facts[fact.form] = fact
        return var(name)

    def use_lemma(
        self, label: str, statement: Term, proof: Callable[[], Step], *values: Term, guess: bool
    ) -> list[Fact]:
        """Add an instance of a closed statement."""
        lemma = self.closed(statement, lambda: Written(Cut(statement, (), proof(), LATER, label)))
        return self.add_step(Instantiate(statement, values, False, LATER), (lemma,), guess=guess)

    def closed(self, statement: Term, draft: Draft) -> Fact:
        """A general statement, as a fact that only its instances need."""
        if statement not in self.lemmas:
            source = Source(statement, draft, next(self.shared.orders))
            self.lemmas[statement] = Fact(statement, statement, self, source)
        return self.lemmas[statement]

    def establish(
        self, statement: Term, strategy: Strategy, label: str = "", *, deeper: bool = True
    ) -> bool:
        """Add a statement, if the strategy can prove it from what is known."""
        self.budget.tick()
        if self.form(statement) is TRUE or self.form(statement) in self.facts:
            return True
        form = self.form(statement)
        if deeper and (form.args[0] if form.op == "forall" else form) is FALSE:
            return False
        child = self.child(statement, deeper=deeper)
        if (closing := strategy(child)) is None:
            return False
        self.add_proved(statement, lambda: child.write(closing), label)
        return True

    def forget(self, statement: Term) -> None:
        """Drop a premise that has done its work, so that it is not instantiated in vain."""
        if (fact := self.facts.get(self.form(statement))) and fact.source and fact.owner is self:
            del self.facts[fact.form]

    def add_proved(
        self,
        statement: Term,
        proof: Draft,
        label: str = "",
        generation: int = 0,
        guess: bool = False,
    ) -> list[Fact]:
        def draft() -> Written:
            inner = proof()
            using = tuple(fact.statement for fact in inner.needs)
            return Written(Cut(statement, using, inner.step, LATER, label), inner.needs)

        return self.add(statement, draft, generation, guess)

    # Writing the proof

    def by_assumption(self) -> Draft | None:
        """The end of the proof, if the facts contradict each other by `and` and `or` alone."""
        facts = list(self.facts.values())

        def contradict(some: list[Fact]) -> bool:
            return is_contradictory(frozenset(part for fact in some for part in fact.parts))

        def draft() -> Written:
            needed = facts
            for fact in reversed(facts):
                if contradict(others := [other for other in needed if other is not fact]):
                    needed = others
            return Written(Assumption(), tuple(needed))

        return draft if contradict(facts) else None

    def write(self, closing: Draft) -> Written:
        """The proof of this context's sequent, and the facts of its ancestors that it uses."""
        last = closing()
        waiting, seen = list(last.needs), set[Fact]()
        sources: dict[Source, None] = {}
        inherited = []
        while waiting:
            if (fact := waiting.pop()) in seen:
                continue
            seen.add(fact)
            if fact.owner is not self:
                inherited.append(fact)
            elif fact.source is not None:
                sources[fact.source] = None
                names = sorted(fact.source.statement.free & self.introduced.keys())
                waiting += [self.introduced[name] for name in names if name in self.whole]
                waiting += fact.source.written.needs
                waiting += [self.introduced[n] for n in names if self.introduced[n].owner is self]
        step = last.step
        for source in sorted(sources, key=lambda source: -source.order):
            step = replace(source.written.step, then=step)  # type: ignore[type-var]
        inherited.sort(key=lambda fact: fact.source.order if fact.source else -1)
        return Written(step, tuple(inherited))
