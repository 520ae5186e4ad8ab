"""Weaker questions about a state: with its atoms named as variables, or by linear reasoning."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count

from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.analysis.laws import simplified
from uaproof.kernel.core.functions import RIGID, surely
from uaproof.kernel.core.ranges import Range, sign_of
from uaproof.kernel.core.rules.combine import Combine
from uaproof.kernel.core.rules.lemma import Lemma
from uaproof.kernel.core.rules.split import Split
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import (
    BINDERS,
    NEG,
    NIL,
    ONE,
    POS,
    Term,
    all_of,
    compare,
    has_sign,
    make,
    negation,
    substitute,
    var,
)
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.algebra import times
from uaproof.search.formulas.cases import Model, first_literal, solve
from uaproof.search.formulas.relax import Fact, facts_of, range_facts, relax, unknowns, value_in
from uaproof.search.tools.rounding import nearest_multiple
from uaproof.tactics.reals.absurd import Absurd

_MOST_CASES = 2000
_PLACE = fmpq(1, 10**6)
"""How closely a constant is known once it has a name."""


def outer_terms(*roots: Term) -> Iterator[Term]:
    """The subterms that are in no binder, innermost first."""
    seen: set[Term] = set()

    def visit(t: Term) -> Iterator[Term]:
        if t not in seen:
            seen.add(t)
            for arg in () if t.op in BINDERS or t.op == "exists" else t.args:
                yield from visit(arg)
            yield t

    for root in roots:
        yield from visit(root)


def replaced(root: Term, values: Mapping[Term, Term]) -> Term:
    """The term with other values for some of its `outer_terms`."""
    done: dict[Term, Term] = {}
    for t in outer_terms(root):
        is_leaf = not t.args or t.op in BINDERS or t.op == "exists"
        same = t if is_leaf else make(t.op, tuple(done[a] for a in t.args), t.data)
        done[t] = values.get(t, same)
    return done[root]


def within(t: Term, known: Range) -> Iterator[Term]:
    """The conditions that keep a term in a range."""
    if known.low is not None:
        yield compare(t, ">" if known.low_open else ">=", known.low)
    if known.high is not None:
        yield compare(t, "<" if known.high_open else "<=", known.high)


def linear_facts(state: State, extra: Sequence[Fact] = ()) -> list[Fact]:
    """The facts of a state, with those of the floors and kinks that they bring in."""
    facts = [*facts_of(state), *extra]
    seen = set(unknowns(c.args[0] for c in state.literals()))
    inner = [t for t in outer_terms(*state.conditions()) if t.op in ("floor", "relu")]
    waiting = [*inner, *unknowns(f.value for f in facts)]
    while waiting:
        if (m := waiting.pop()) not in seen:
            seen.add(m)
            new = list(range_facts(state, m))
            facts += new
            waiting += unknowns(f.value for f in new)
    constants = [m for m in unknowns(f.value for f in facts) if not m.free and m.ops <= RIGID]
    return facts + [f for m in constants if state.defines(m) for f in constant_facts(state, m)]


def constant_facts(state: State, m: Term) -> Iterator[Fact]:
    """A constant's bounds, and its form under the laws of exp, log and roots."""
    for other in (*_enclosure(m)[:2], simplified(m)):
        gap = ONE if other is None else state.normal(m - other)
        if gap.op != "num" and (signs := state.signs(gap)) in (NEG, NIL, POS):
            yield from [Fact((gap,), gap, signs)] if state.defines(gap) else ()


def _enclosure(t: Term) -> Range:
    """Short bounds on a constant."""
    low, high, *_ = enclose(t) if not t.free and t.ops <= RIGID else Range()
    if low is None or high is None:
        return Range()
    return Range(nearest_multiple(low, _PLACE) - _PLACE, nearest_multiple(high, _PLACE) + _PLACE)


def _is_true_in(condition: Term, model: Model) -> bool:
    if condition.op == "cmp":
        return bool(sign_of(value_in(condition.args[0], model)) & condition.data)
    parts = (_is_true_in(part, model) for part in condition.args)
    return any(parts) if condition.op == "or" else condition.op != "and" or all(parts)


def broken_test(state: State, model: Model) -> Term | None:
    """A test from a clause, an excluded value or a kink that the model gets wrong."""
    clauses = [c for c in reversed(state.pending) if not _is_true_in(c, model)]
    tests = [first_literal(c) for c in clauses]
    holes = (c for c in state.literals() if c.data == NEG | POS and not _is_true_in(c, model))
    tests += [has_sign(c.args[0], POS) for c in holes]
    for t in outer_terms(*state.conditions()):
        if t.op == "relu" and t in model and model[t] != max(value_in(t.args[0], model), fmpq()):
            tests.append(has_sign(t.args[0], POS))
    return next((t for t in tests if state.defines(t) and state.normal(t).args), None)


def by_linear_cases(
    state: State, budget: Budget, extra: Sequence[Fact] = (), weights: Sequence[Fact] = ()
) -> Step:
    """A refutation by splits and sums alone, each monomial being an unknown. Raises GaveUp.

    It may also use the `extra` facts, and any fact times one of the `weights`.
    """
    cases = count()

    def refute(case: State) -> Step:
        budget.tick()
        if case.absurd:
            return Absurd()
        facts = linear_facts(case, extra)
        facts += [times(fact, weight) for fact in facts for weight in weights]
        if isinstance(model := relax(facts), Combine):
            return model
        test = broken_test(case, model)
        if test is None and weights and case.pending:  # Only a literal is multiplied.
            test = first_literal(case.pending[-1])
        if test is None or next(cases) > _MOST_CASES:
            raise GaveUp("Linear reasoning leaves a case open.")
        return Split(test, refute(case.assume(test)), refute(case.assume(negation(test))))

    return refute(state)


class Abstraction:
    """The literals of a state, with a variable for each chosen atom that is defined."""

    def __init__(
        self, state: State, is_chosen: Callable[[Term], bool], literals: Iterable[Term] = ()
    ) -> None:
        self.state = state
        literals = [c for c in list(literals) or state.literals() if state.defines(c)]
        atoms = [t for t in outer_terms(*literals) if is_chosen(t) and state.defines(t)]
        taken = all_of(state.conditions()).free | state.solved.keys()
        unused = (var(name) for k in count(1) if (name := f"u{k}") not in taken)
        self.names = dict(zip(atoms, unused, strict=False))
        known = [c for atom in atoms for c in self._bounds(atom)]
        self.conditions = [self.named(c) for c in (*literals, *known)]

    def named(self, t: Term) -> Term:
        return replaced(t, self.names)

    def _bounds(self, atom: Term) -> Iterator[Term]:
        if atom.op == "floor":
            yield from (compare(atom, "<=", atom.args[0]), compare(atom.args[0], "<", atom + 1))
        yield from within(atom, self.state.range(atom).meet(_enclosure(atom)))

    def solve(self, budget: Budget) -> Step | Sample:
        """A refutation of the state, or a solution of the weaker conditions. Raises GaveUp."""
        if self.state.absurd:
            return Absurd()
        statement = negation(all_of(map(surely, self.conditions)))
        weaker = State.of([negation(surely(statement))])
        with budget.aside():
            found = solve(weaker, budget)
        if isinstance(found, Sample):
            return found
        use = {name.data: atom for atom, name in self.names.items() if name.data in statement.free}
        rest = self.state.assume(substitute(surely(statement), use))
        return Lemma(statement, found, (use,), by_linear_cases(rest, budget))

    def refute(self, budget: Budget) -> Step:
        """Raises GaveUp."""
        if isinstance(found := self.solve(budget), Sample):
            raise GaveUp("The weaker conditions have a solution.")
        return found
