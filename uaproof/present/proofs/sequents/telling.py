"""What the reader of a proof of the logic has been told, and the sentences that tell more."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import NamedTuple

from uaproof.kernel.core.rules.quantifiers import Introduce
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    NIL,
    ONE,
    POS,
    TRUE,
    ZERO,
    Term,
    make,
    rewrite,
    substitute,
    var,
)
from uaproof.present.document import Block, Inline, Line, plain
from uaproof.present.proofs import Node
from uaproof.present.proofs.aims import conjuncts
from uaproof.present.proofs.algebra.atoms import with_powers
from uaproof.present.proofs.direct import proof_of_step
from uaproof.present.proofs.facts import Known, readable
from uaproof.present.proofs.sentences import LONGEST, stated
from uaproof.present.proofs.sequents.lemmas import Kind
from uaproof.present.quantifiers import implication
from uaproof.present.rational import size

_MOST_FAILURES = 12
"""Steps of one proof that may lack a direct proof. Each try takes longer as the facts pile up."""


class Source(NamedTuple):
    """How a general statement is cited."""

    name: str
    lead: str
    """The start of a sentence that gives an instance of it."""
    kind: Kind | None = None
    """None unless it is a lemma of the library."""


@dataclass
class Telling:
    """The state of one proof. A proof within it starts from a copy."""

    taken: frozenset[str]
    """The names that the claim itself leaves free."""
    given: tuple[Term, ...]
    """Its hypotheses."""
    facts: list[Term]
    """What the reader knows, in the reader's names."""
    names: dict[str, Term] = field(default_factory=dict)
    """The reader's name for each that the search made up."""
    hypotheses: tuple[Term, ...] = ()
    """The claim's, as it has them."""
    witnesses: tuple[Term, ...] = ()
    sources: dict[Term, Source] = field(default_factory=dict)
    """For each general statement that has a name."""
    cited: set[Term] = field(default_factory=set)
    """The statements that something exists which a theorem has given."""
    pending: dict[tuple[Term, ...], str] = field(default_factory=dict)
    """The conclusions of lemmas whose premises have yet to be shown, with the words for each."""
    told: set[Term] = field(default_factory=set)
    """The canonical conjuncts of what has been said."""
    ranges: list[Term] = field(default_factory=list)
    """Those of the indices that have been chosen, and the premises that are assumed."""
    reasons: dict[str, Line] = field(default_factory=dict)
    """Small facts, which wait to be given as the reasons of the next conclusion."""
    proved: set[tuple[Term, ...]] = field(default_factory=set)
    """The named statements whose proofs have been given, anywhere."""
    failures: set[tuple[Sequent, tuple[Term, ...]]] = field(default_factory=set)
    """The steps, each with its facts, for which no direct proof was found, anywhere."""
    unspoken: dict[str, Introduce] = field(default_factory=dict)
    """Made-up names that have so far served only for a routine check, and their steps."""
    wanted: set[Term] = field(default_factory=set)
    """The denials of what has to exist, once values are chosen for the quantifiers around it."""
    ties: frozenset[int | None] = frozenset()
    """The values at 0 of the claim's steps, which canonical forms have as `if`."""
    conclusions: int = 0
    """How many facts have been stated."""
    is_done: bool = False
    """Whether the goal at hand is shown, so that the rest of its proof can go."""
    is_supposed: bool = False
    """Whether the reader has been asked to suppose that the goal at hand fails."""

    def inner(self) -> "Telling":
        return replace(
            self,
            facts=[*self.facts],
            names=dict(self.names),
            sources=dict(self.sources),
            pending={},
            told=set(self.told),
            ranges=[*self.ranges],
            reasons={},
            is_supposed=False,
        )

    def known(self, node: Node) -> Known:
        sequent = expect(node.goal, Sequent)
        return Known((*sequent.hypotheses, *self.ranges), sequent.whole)

    def read(self, t: Term) -> Term:
        return rewrite(with_powers(readable(substitute(t, self.names))), "if", self._as_step)

    def _as_step(self, t: Term) -> Term:
        test = t.args[0]
        if t.args[1:] != (ONE, ZERO) or test.op != "cmp" or test.args[1] is not ZERO:
            return t
        tie = {POS: 0, POS | NIL: 1}.get(test.data, -1)
        return make("step", test.args[:1], tie) if tie in self.ties else t

    def name(self, made_up: str, letters: str) -> Term:
        """The first of the letters that is not in use, which now stands for the name."""
        used = self.taken | {t.data for t in self.names.values()}
        options = chain(letters, (f"{letters[0]}{k}" for k in count(1)))
        self.names[made_up] = var(next(name for name in options if name not in used))
        return self.names[made_up]

    def learn(self, fact: Term, known: Known) -> bool:
        """Note that the reader knows the fact. False if that is no news."""
        parts = set(known.parts(fact))
        if parts <= self.told:
            return False
        self.told |= parts
        self.facts += conjuncts(self.read(fact))
        return True

    def state(
        self, lead: Iterable[Inline], fact: Term, known: Known, *, is_repeated: bool = False
    ) -> list[Block]:
        """A sentence for a fact, unless it is no news or is too long to be of help."""
        shown = self.read(fact)
        is_empty = shown is TRUE or (
            shown.op == "cmp" and shown.data == NIL and len(set(shown.args)) == 1
        )
        if not (self.learn(fact, known) or is_repeated) or is_empty or size(shown) > LONGEST:
            return []
        self.conclusions += 1
        return stated(list(lead), shown)

    def directly(self, goal: Term, known: Known) -> list[Block]:
        """A direct proof from what the reader knows, if there is one."""
        whole = frozenset(self.names.get(name, var(name)).data for name in known.whole)
        named = {name for t in self.names.values() for name in t.free}
        shown = self.read(goal)
        if self.is_supposed or size(shown) > LONGEST // 2 or not shown.free <= self.taken | named:
            return []
        step = Sequent(self.hypotheses, shown, whole)
        facts = [fact for fact in self.facts if fact not in self.given]
        if (attempt := (step, tuple(facts))) in self.failures or len(
            self.failures
        ) >= _MOST_FAILURES:
            return []
        blocks = proof_of_step(step, facts, self.taken | named, self.witnesses)
        if blocks:
            self.learn(goal, known)
            self.conclusions += 1
        else:
            self.failures.add(attempt)
        return blocks

    def give_reason(self, reason: str | Term) -> None:
        is_choice = isinstance(reason, Term) and reason.op == "or" and not implication(reason)
        self.reasons[plain(reason)] = ["either ", reason] if is_choice else reason

    def take_reasons(self) -> list[Line]:
        found, self.reasons = list(self.reasons.values()), {}
        return found
