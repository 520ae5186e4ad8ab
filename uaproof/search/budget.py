"""What every method shares: a clock, a record of attempts, and the form of an answer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic

from uaproof.errors import GaveUp
from uaproof.kernel.check import Derivation, Theorem
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Claim
from uaproof.kernel.claims.rules.witness import Root
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import Term


@dataclass(frozen=True)
class Answer:
    """`proof` is meant to prove the goal if `truth`, and its negation otherwise."""

    truth: bool
    proof: Step

    def negated(self) -> "Answer":
        """The same answer, to the opposite goal."""
        return Answer(not self.truth, self.proof)


@dataclass(frozen=True)
class Sample:
    """A solution of a system of conditions, in the terms of the `Point` rule."""

    values: dict[str, Term]
    functions: dict[str, Term] = field(default_factory=dict)
    roots: tuple[Root, ...] = ()


class Budget:
    """The time that a search has, and notes for the reason of an `unknown`.

    A method limits its own effort by counts, never by the clock, so that the same claim gets the
    same answer on every run. The clock only ends a search that would otherwise go on.
    """

    def __init__(self, seconds: float = 60) -> None:
        self.seconds = seconds
        self.deadline = monotonic() + seconds
        self.notes: dict[str, None] = {}
        self.aim: str | None = None
        """What the outermost method at work looks for."""
        self.answered: list[str] = []
        """The methods that have answered a goal or are at work on one, outermost first."""
        self.show: Callable[[Term], str] = repr
        """How a note prints a formula. Whoever shows the notes to a user supplies the printer."""
        self.report: Callable[[str], None] = lambda sentence: None
        """Takes a sentence on how a long search stands. Whoever can show it supplies this."""
        self.remarks: dict[str, Derivation | None] = {}
        """Sentences on the author's advice for any verdict, each with the refutation behind it."""
        self.lemmas: dict[Claim, Theorem | None] = {}
        """What became of the claims that were used as lemmas."""
        self.wants_refutation = True
        """False if only a proof is of use, so that no long search for a failing size is made."""
        self.best: Net | None = None
        """The best network found for a least width or a greatest number, in case it stays open."""

    @property
    def remaining(self) -> float:
        return self.deadline - monotonic()

    @property
    def methods(self) -> list[str]:
        """The methods that answered the claim or a goal on the way to it, each named once."""
        return list(dict.fromkeys(self.answered))

    @property
    def late(self) -> str:
        return f"The time limit of {self.seconds:g} s ran out"

    def tick(self) -> None:
        """Call this in every loop that can run long."""
        if self.remaining < 0:
            search = f" in the search for {self.aim}" if self.aim else ""
            raise OutOfTime(f"{self.late}{search}.")

    def part(self, share: float = 1) -> "Budget":
        """A budget with a share of the remaining time and notes of its own, on the same record."""
        part = Budget(share * self.remaining)
        part.answered, part.show = self.answered, self.show
        return part

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Drop the notes made in the block, which are about some other goal than the user's."""
        notes = dict(self.notes)
        try:
            yield
        finally:
            self.notes = notes

    @contextmanager
    def sparing(self, share: float) -> Iterator[None]:
        """End the block early if it would leave less than this share of the remaining time."""
        deadline = self.deadline
        self.deadline -= share * max(self.remaining, 0)
        try:
            yield
        except OutOfTime:
            if self.aim:
                self.note(f"The search for {self.aim} used up its share of the time.")
        finally:
            self.deadline = deadline

    def note(self, sentence: str) -> None:
        """Record, as a sentence for the user, what was tried or is believed, or what to try."""
        self.notes[sentence] = None


class OutOfTime(Exception):  # not GaveUp, which a method may catch and go on
    """The deadline has passed."""


def give_up(budget: Budget, sentence: str) -> GaveUp:
    """Note why a goal is left undecided; raise the result."""
    budget.note(sentence)
    return GaveUp(sentence)
