"""A refutation of a claim at one choice of its sizes, by sampling or by deciding the instance."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from uaproof.errors import GaveUp, Rejected, TooLarge
from uaproof.kernel.claims.instances import Choice, skolemised
from uaproof.kernel.claims.propositions import Exists, Holds, HoldsForAll, Possible, Proposition
from uaproof.kernel.claims.rules.universal import Specialise, as_formula, specialised
from uaproof.kernel.claims.rules.witness import Point
from uaproof.kernel.claims.universal import as_universal, has_logic
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import Step, denied, expect
from uaproof.kernel.core.terms import (
    FALSE,
    LOGICAL,
    TRUE,
    ZERO,
    Term,
    conjuncts,
    negation,
    substitute,
    var,
)
from uaproof.search.budget import Budget
from uaproof.search.plan import decide, proof_of
from uaproof.search.sizes import choices, interpolation, sampling
from uaproof.search.sizes.problem import Problem, Values


class Effort(NamedTuple):
    """For one instance: sample points, and combinations of simple functions."""

    points: int
    functions: int


THOROUGH, QUICK, SPARSE = Effort(160, 40), Effort(160, 8), Effort(24, 10)
_CANDIDATES = 3
"""Points of one instance that are checked exactly, for each combination of functions."""
_PARAMETER_CANDIDATES = 12
"""The same, if there are no functions to vary."""
_MOST_WRITTEN = 100
"""Units in a layer. Beyond this, a proof about a sum is quicker than one unit by unit."""
_INSTANCE_COST = 40
"""What an instance costs beside its terms, in terms."""


class Instances:
    """The instances of a problem's claim. Those that survive are recorded in the problem."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.claim, self.budget = problem, problem.claim, budget
        self.formula = as_formula(self.claim.body)
        """What is false at any counterexample, if the claim is about formulas."""
        self.work = 0
        """The terms that sampling has written out."""
        self.unwritten = 0
        """The instances that it could not write out."""

    def sampled(self, sizes: Values, effort: Effort) -> Specialise | None:
        """A refutation at a point that floating point suggests."""
        try:
            return self._sampled(sizes, effort)
        except RecursionError:  # A long iterate is too deep to evaluate.
            self.unwritten += 1
            return None

    def _sampled(self, sizes: Values, effort: Effort) -> Specialise | None:
        if self.formula is None:
            return None
        for functions in islice(choices.simple_functions(self.claim.functions), effort.functions):
            self.budget.tick()
            try:
                choice = Choice(self.claim, sizes | functions)
                conditions = self._conditions(choice)
            except (Rejected, TooLarge):
                self.unwritten += 1
                return None
            self.work += _INSTANCE_COST + choice.work
            is_informative = sampling.is_informative(conditions)
            if not is_informative and (effort is SPARSE or conditions[-1].ops & LOGICAL):
                return None
            for point in islice(self._points(choice, conditions, effort), _CANDIDATES):
                is_likely = is_informative or normal(substitute(conditions[-1], point)) is TRUE
                if is_likely and (step := self._checked(choice, point, conditions)):
                    return step
        self.problem.sampled.append(sizes)
        return None

    def decided(self, sizes: Values) -> Specialise | None:
        """A refutation by the methods for the instance's kind."""
        claim = self.claim
        if self.is_one_instance:
            with suppress(Rejected, TooLarge, GaveUp):
                return self._only_instance(sizes)
            return None
        functions = list(islice(choices.simple_functions(claim.functions), THOROUGH.functions))
        if claim.functions and self.formula:
            said = replace(claim, body=self.formula)
            functions[:0] = interpolation.functions(said, sizes, self.budget)
        for chosen in functions:
            with suppress(Rejected, TooLarge, GaveUp):
                if step := self._with_functions(Choice(claim, sizes | chosen)):
                    return step
        return None

    @property
    def is_one_instance(self) -> bool:
        """Whether nothing is left to choose but the sizes. In a formula, parameters are inputs."""
        claim = self.claim
        return not claim.functions and (not claim.parameters or isinstance(claim.body, Holds))

    def _conditions(self, choice: Choice) -> list[Term]:
        """The hypotheses at a choice, and last what fails if that can be said."""
        said = self.formula or Holds((), FALSE)
        given = (*self.claim.hypotheses, said.domain)
        conditions = [part for c in given for part in conjuncts(surely(choice.term(c)))]
        failure = negation(surely(choice.term(said.formula)))
        return [*conditions, skolemised(failure, *conditions, *map(var, self._variables(choice)))]

    def _variables(self, choice: Choice) -> list[str]:
        inputs = self.formula.inputs if self.formula else ()
        names = choice.names((*self.claim.parameters, *inputs))
        return [name for name in names if name not in choice.values]

    def _points(self, choice: Choice, conditions: list[Term], effort: Effort) -> Iterator[Values]:
        names = dict.fromkeys([*self._variables(choice), *sorted(conditions[-1].free)])
        arrays = [choice.names((name,)) for name in choice.shapes]
        arrays = [entries for entries in arrays if all(entry in names for entry in entries)]
        return sampling.points(conditions, tuple(names), tuple(arrays), effort.points, self.budget)

    def _checked(
        self, choice: Choice, point: Values, conditions: Iterable[Term]
    ) -> Specialise | None:
        """The refutation at a point, if it is one. Only a `Holds` has its inputs fixed."""
        with suppress(Rejected, TooLarge):
            plain = (c for c in conditions if not c.ops & LOGICAL)
            if any(normal(substitute(c, point)) is FALSE for c in plain):
                return None
            is_holds = isinstance(self.claim.body, Holds)
            names = self._variables(choice) if is_holds else choice.names(self.claim.parameters)
            fixed = {name: point.get(name, ZERO) for name in names if name not in choice.values}
            with self.budget.aside():
                return self._refuted({**choice.values, **fixed}, point)
        return None

    def _refuted(self, values: Values, point: Values) -> Specialise | None:
        """The refutation at a choice. `point` has what else may be needed."""
        meets, failure = specialised(self.claim, values)
        if (met := proof_of(meets, self.budget)) is None:
            return None
        if isinstance(failure, Exists) and not any(c.ops & LOGICAL for c in failure.conditions):
            free = {name for c in failure.conditions for name in c.free}
            rest = {name: value for name, value in point.items() if name in free}
            at_point = expect(Point(rest, met).obligation(failure), Proposition)
            if proof := proof_of(at_point, self.budget):
                return Specialise(values, met, Point(rest, proof))
            if not free:
                return None
        proof = self._shown(failure)
        return Specialise(values, met, proof) if proof else None

    def _shown(self, failure: Proposition) -> Step | None:
        from uaproof.search.sizes.members import failing_network  # which leads back here

        if self._is_about_members(failure):
            return failing_network(denied(failure, HoldsForAll), self.budget)
        return proof_of(failure, self.budget)

    def _is_about_members(self, failure: Proposition) -> bool:
        """Whether it denies a statement with quantifiers about every network."""
        return isinstance(self.claim.body, HoldsForAll) and has_logic(failure)

    def _only_instance(self, sizes: Values) -> Specialise | None:
        meets, failure = specialised(self.claim, sizes)
        if failure == Exists(()) or self._is_about_members(failure):
            return self._refuted(sizes, {})
        if (met := proof_of(meets, self.budget)) is None:
            return None
        if proof := self._wide_network(failure):
            return Specialise(sizes, met, proof)
        answer = decide(failure, self.budget)
        if answer.truth:
            return Specialise(sizes, met, answer.proof)
        self.problem.proved.append(sizes)
        return None

    def _wide_network(self, failure: Proposition) -> Step | None:
        """A network that is given by a formula, where one with so many units is not written out."""
        from uaproof.search.sizes.hints import construct  # which leads back here

        if not isinstance(failure, Possible):
            return None
        is_wide = any(width and width > _MOST_WRITTEN for width in failure.family.widths)
        return construct(Problem(as_universal(failure)), self.budget) if is_wide else None

    def _with_functions(self, choice: Choice) -> Specialise | None:
        """Try parameters that are sampled, and then some that are solved for."""
        conditions = self._conditions(choice)
        parameters = choice.names(self.claim.parameters)
        distinct: dict[tuple[Term, ...], Values] = {}
        for point in self._points(choice, conditions, THOROUGH):
            distinct.setdefault(
                tuple(point[n] for n in (point if self.formula else parameters)), point
            )
        most = _CANDIDATES if self.claim.functions else _PARAMETER_CANDIDATES
        for point in islice(distinct.values(), most):
            if step := self._checked(choice, point, conditions):
                return step
        solved = interpolation.solution(conditions, self.budget)
        return None if solved is None else self._checked(choice, solved, conditions)
