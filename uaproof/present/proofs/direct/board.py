"""What is known at one place of a direct proof, and what plainly follows from it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, count

from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.logic import at, is_whole
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors
from uaproof.kernel.core.ranges import flipped
from uaproof.kernel.core.terms import (
    NIL,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    compare,
    conjuncts,
    make,
    num,
    product,
    subterms,
    var,
)
from uaproof.present.document import Block
from uaproof.present.plain import without_definedness
from uaproof.present.proofs.aims import Aim, denial
from uaproof.present.proofs.algebra.atoms import Atoms
from uaproof.present.proofs.direct.forms import outer
from uaproof.present.quantifiers import choice
from uaproof.present.rational import factored

_INDICES = "kjilm"
_EXTREMES = {"bigmax": "<=", "bigmin": ">="}
_ARITHMETIC = frozenset({"cmp", "var", "num", "sum"})


@dataclass
class Work:
    """What all the places of one proof share."""

    attempts: int
    """How many more comparisons may be tried."""
    witnesses: tuple[Term, ...] = ()
    """The values that the certificate tries for what is to exist."""
    atoms: Atoms = field(default_factory=Atoms)
    answers: dict[tuple[Term, ...], bool] = field(default_factory=dict)
    equations: dict[tuple[Term, Term], bool] = field(default_factory=dict)
    states: dict[tuple[Term, ...], Aim] = field(default_factory=dict)
    instances: dict[object, list[Term]] = field(default_factory=dict)
    signs: dict[object, Term | None] = field(default_factory=dict)
    failures: set[object] = field(default_factory=set)
    """The goals for which no proof was found, each with its facts."""


@dataclass(frozen=True)
class Board:
    facts: tuple[Term, ...]
    whole: frozenset[str]
    taken: frozenset[str]
    """The names that are in use."""
    work: Work
    chosen: tuple[Term, ...] = ()
    """The indices that have been singled out, such as that of a largest entry."""

    def knowing(self, *facts: Term) -> "Board":
        new = (part for fact in facts for part in conjuncts(fact))
        return replace(self, facts=tuple(dict.fromkeys((*self.facts, *new))))

    def forgetting(self, name: str) -> "Board":
        return replace(self, facts=tuple(fact for fact in self.facts if name not in fact.free))

    def with_name(self, wanted: str, letters: str) -> tuple["Board", Term]:
        """A name that is not in use: the wanted one, if it is a plain one."""
        numbered = (f"{letters[0]}{k}" for k in count(1))
        options = chain([wanted] * wanted.isalpha(), letters, numbered)
        name = next(name for name in options if name not in self.taken)
        return replace(self, taken=self.taken | {name}), var(name)

    def under(self, scope: Term, wanted: str = "") -> tuple["Board", Term]:
        """With an index that lies between the ends of a sum or quantifier."""
        board, index = self.with_name(wanted or scope.data[0], _INDICES)
        ends = compare(scope.args[1], "<=", index), compare(index, "<=", scope.args[2])
        return replace(board, whole=self.whole | {index.data}).knowing(*ends), index

    def choosing(self, scope: Term) -> tuple["Board", Term]:
        board, index = self.under(scope, _INDICES[0])
        return replace(board, chosen=(*self.chosen, index)), index

    def has(self, fact: Term) -> bool:
        """Whether it is one of the facts, up to names and algebra."""
        form = canonical(fact, self.whole)
        return form is not TRUE and form in (canonical(known, self.whole) for known in self.facts)

    def is_whole(self, t: Term) -> bool:
        return canonical(is_whole(t), self.whole) is TRUE

    def is_in_range(self, index: Term, scope: Term) -> bool:
        _, low, high = scope.args
        between = all_of([compare(low, "<=", index), compare(index, "<=", high)])
        sizes = [fact for fact in self.facts if fact.ops <= _ARITHMETIC]
        return self.is_whole(index) and self._follows(between, sizes)

    def has_terms(self, fold: Term, least: int = 1) -> bool:
        """Whether its ends are whole, and it has at least so many terms."""
        _, low, high = fold.args
        enough = compare(low + (least - 1), "<=", high)
        return self.is_whole(low) and self.is_whole(high) and self.follows(enough)

    def is_same(self, first: Term, second: Term) -> bool:
        """Whether two numbers are equal by school algebra."""
        if (pair := (first, second)) not in self.work.equations:
            self.work.equations[pair] = self._is_zero(first - second)
        return self.work.equations[pair]

    def _is_zero(self, t: Term) -> bool:
        gap = normal(self.work.atoms.hidden(t))
        below = (a for s in subterms(gap) if s.op == "mul" for a, n in factors(s) if n < 0)
        if not (denominators := set(below)):
            return gap is ZERO
        roots = product((a, 1) for a in denominators if a.op == "sqrt")
        return factored(normal(gap * roots)) is ZERO

    def indices(self, *terms: Term) -> list[Term]:
        """Those of the entries in the terms, and those that have been singled out."""
        entries = (t for t in subterms(*terms) if t.op == "apply")
        free = all_of(terms).free if terms else frozenset()
        found = (a for t in entries for a in t.args if a.free <= self.whole & free)
        return list(dict.fromkeys([*self.chosen, *filter(self.is_whole, found)]))

    def about(self, goal: Term) -> list[Term]:
        """The facts with no quantifier, among them instances at the goal's indices."""
        indices, nodes, cache = self.indices(goal), outer(goal), self.work.instances
        if (key := (self.facts, *indices)) not in cache:
            given = [part for fact in self.facts for part in self._instances(fact, indices)]
            cache[key] = [*given, *(bound for fact in given for bound in _bounds(fact))]
        found = [*cache[key], *(compare(t, ">=", 0) for t in nodes if is_a_size(t))]
        for t in outer(goal, *self.facts):
            if t.op in _EXTREMES:
                inside = (index for index in indices if self.is_in_range(index, t))
                found += [compare(at(t, index), _EXTREMES[t.op], t) for index in inside]
        found += filter(None, (self._sign(t) for t in nodes if t.op in ("bigsum", "bigprod")))
        return list(dict.fromkeys(found))

    def _instances(self, fact: Term, indices: list[Term]) -> Iterator[Term]:
        if fact.op == "or":
            fact = any_of(option for option in fact.args if denial(option) not in self.facts)
        if fact.op != "forall":
            yield from [fact] * fact.ops.isdisjoint({"forall", "exists", "continuous"})
        elif fact.args[1:]:
            for index in indices:
                for part in conjuncts(at(fact, index)) if self.is_in_range(index, fact) else ():
                    yield from self._instances(part, indices)

    def _sign(self, fold: Term) -> Term | None:
        """That a sum or product is positive, or not negative, as its terms are."""
        if (key := (fold, self.facts)) not in self.work.signs:
            inner, index = self.under(fold)
            relations = (">", ">=") if self.has_terms(fold) else (">=",)
            true = (r for r in relations if inner.follows(compare(at(fold, index), r, 0)))
            self.work.signs[key] = next((compare(fold, r, 0) for r in true), None)
        return self.work.signs[key]

    def has_sign_of_terms(self, fold: Term, *, is_strict: bool) -> bool:
        sign = self._sign(fold)
        return sign is not None and not (is_strict and sign.data & NIL)

    def aim(self, goal: Term) -> Aim:
        return self.work.atoms.aim(goal, self.about(goal))

    def _follows(self, goal: Term, facts: list[Term]) -> bool:
        answers, key = self.work.answers, (goal, *facts)
        if key not in answers:
            atoms = self.work.atoms
            test = atoms.hidden(goal)
            powers = [t for t in subterms(goal) if t.op == "pow"]
            if (given := (*facts, *powers)) not in self.work.states:
                self.work.states[given] = atoms.aim(goal, facts)
            aim = self.work.states[given]
            is_given = normal(test) in map(normal, aim.facts)
            answers[key] = not aim.known.absurd and (is_given or aim.known.normal(test) is TRUE)
        return answers[key]

    def follows(self, goal: Term) -> bool:
        """Whether it is true, wherever it is defined, as soon as it is simplified by the facts."""
        return self._follows(goal, self.about(goal))

    def reasons(self, goal: Term) -> list[Term] | None:
        """The fewest facts from which it follows. None if it does not."""
        facts = self.about(goal)
        if not self._follows(goal, facts):
            return None
        direct = ([fact] for fact in facts if fact.op == "cmp" and fact.free & goal.free)
        for few in chain([[]], direct):
            if self._follows(goal, few):
                return list(map(_with_number_last, few))
        for fact in sorted(facts, key=lambda fact: fact.op == "cmp"):
            if self._follows(goal, others := [other for other in facts if other is not fact]):
                facts = others
        return list(map(_with_number_last, facts))

    def is_positive(self, t: Term) -> bool:
        return self.follows(compare(t, ">", 0))

    def is_defined(self, t: Term) -> bool:
        if t.op == "and" and all(map(self.is_defined, t.args)):
            return True
        return self.holds(without_definedness(defined(t), everywhere=True))

    def holds(self, condition: Term) -> bool:
        """The same as `follows`, also for each index, and for derivatives that are given."""
        if condition.op in ("true", "and"):
            return all(map(self.holds, condition.args))
        if condition.op == "forall" and condition.args[1:]:
            inner, index = self.under(condition)
            is_empty = self.follows(compare(condition.args[2], "<", condition.args[1]))
            return is_empty or inner.holds(at(condition, index))
        if condition.op == "exists":
            return self._is_differentiable(condition.args[0])
        if options := choice(condition):
            test, then, otherwise = options
            return self.knowing(test).holds(then) and self.knowing(denial(test)).holds(otherwise)
        if condition.op == "cmp" and "floor" in condition.ops:
            condition = canonical(condition, self.whole)
        return "forall" not in condition.ops and self.follows(condition)

    def _is_differentiable(self, derived: Term) -> bool:
        """Whether it is f'(u), and a fact says that f' exists everywhere."""
        if derived.op != "diff":
            return False
        point = var("#point")
        general = canonical(make("exists", (make("diff", (derived.args[0], point), derived.data),)))
        everywhere = (f for f in self.facts if f.op == "forall" and f.data[1] == "real")
        return any(general in conjuncts(canonical(at(fact, point))) for fact in everywhere)


Proof = list[Block] | None
Prover = Callable[[Board, Term], Proof]


def _with_number_last(fact: Term) -> Term:
    is_first = fact.op == "cmp" and fact.args[0].op == "num"
    return make("cmp", fact.args[::-1], flipped(fact.data)) if is_first else fact


def is_a_size(t: Term) -> bool:
    """Whether it is an absolute value, or the square of a bracket."""
    is_square = t.op == "mul" and tuple(t.data) == (2,) and t.args[0].op == "sum"
    return t.op == "abs" or is_square


def listed_values(fact: Term) -> tuple[Term, list[Term]] | None:
    """The term and the numbers, if the fact says that it is one of them."""
    options = fact.args if fact.op == "or" else ()
    if not options or any(t.op != "cmp" or t.data != NIL or t.args[1].op != "num" for t in options):
        return None
    subject, *others = {t.args[0] for t in options}
    return None if others else (subject, [t.args[1] for t in options])


def _bounds(fact: Term) -> list[Term]:
    if (found := listed_values(fact)) is None:
        return []
    subject, values = found[0], [t.data for t in found[1]]
    return [compare(subject, ">=", num(min(values))), compare(subject, "<=", num(max(values)))]
