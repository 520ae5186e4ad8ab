"""Proofs in words. Each module here explains some rules and tactics, and ends by saying which:

    register(Doubling, Halving, explain=explain, findings=findings)

A module is loaded when a proof first needs it, so each of those classes has a line in `homes.py`.
Each of the three functions takes the `Node` of a step:

    def explain(node: Node) -> Iterable[Block]
        What a lecturer would put on the board for this step, as the blocks of `present.document`
        (`Paragraph`, `Display`, `Grid`, `Case`), whose parts are strings, terms and numbers.
        Sub-proofs are explained only where it says `yield from node.children[k].explain()`. Leave
        out the routine ones, and summarise what is long.

    def findings(node: Node) -> Findings
        Optional. The one or two sentences of the verdict's reason, and the point, network, value
        or error that answers `node.goal`. Nothing is inherited: to pass on what a sub-proof found,
        return `node.children[k].findings()`, or a `dataclasses.replace` of it. It runs for every
        claim, so it must be quick, and the module must import nothing heavy.

    def marks(node: Node) -> Iterable[Mark]
        Optional. Points for a figure of the goal to show, such as probes. By default a step has
        the marks of its sub-proofs, and a refutation has none.

A refutation is told in one of two ways. `child.explain()` derives a contradiction from its
conditions. `child.forwards()` argues from all but the last of them to the opposite of the last. An
explainer that is registered with `goes_forwards=True` gets that as `node.aim`, and passes it on
with `node.then(child, *facts)`. Before any other, the reader is asked to suppose the goal false.

For example, for a rule `Doubling(half: Term, proof: Step)`:

    def explain(node: Node) -> Iterable[Block]:
        step = expect(node.step, Doubling)
        yield Paragraph("It is enough to show this for ", step.half, ".")
        yield from node.children[0].explain()

Everything comes from the checked goal and step, so an explainer may assume what the rule has
required. Goals are under one value of step(0); the caller says which, when that matters.

At hand: `tidy.tidy` (orders a normal form for reading), `text` (`numeral`, `brief`, `rounded`,
`plural`, `listed`), `document.series`, `wording` (`clause`, `network`, `matching`, `quoted`),
`networks` (`shape`, `equations`), and `points` (`at`, `coordinates`, `value_text`, `mismatch`,
`failure`).
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import Any

from flint import fmpq

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.check import Derivation
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.core.goals import Exists
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Goal, Refutation, Step, denied, state_of
from uaproof.kernel.core.terms import Term
from uaproof.present.document import Block, Paragraph
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.homes import HOMES
from uaproof.tactics.tactic import RefutationTactic, Tactic
from uaproof.tactics.tactic import inner_steps as inner_steps

Coordinate = Term | tuple[fmpq, fmpq]
"""A constant, or two numbers that enclose one."""


class WordingFault(Warning):
    """An explainer asked the kernel for something ill formed: a bug, and an error in the tests.

    The proof has been checked by then, so a user keeps the verdict and loses only some words.
    """


def report_fault(step: Step, error: Rejected) -> None:
    warnings.warn(f"{type(step).__name__}: {error}", WordingFault, stacklevel=2)


@dataclass(frozen=True)
class Findings:
    """What a proof found out about its own goal."""

    reason: str = ""
    network: Net | None = None
    """A witness, or a network that is a counterexample."""
    point: Mapping[str, Coordinate] = field(default_factory=dict)
    """A counterexample."""
    value: Term | None = None
    """The true count or least width."""
    error: tuple[fmpq, fmpq] | None = None
    """An enclosure of the largest error."""
    instance: Mapping[str, Term] = field(default_factory=dict)
    """The sizes and parameters at which a claim is false."""
    functions: Mapping[str, Term] = field(default_factory=dict)
    """The arbitrary functions of a counterexample, as formulas in x."""


@dataclass(frozen=True)
class Mark:
    """A point for a figure, with one coordinate for each input: a constant, or a term in
    `germs.EPSILON`, to which the figure gives a value that is small enough, and visible.

    The label is short plain text, such as "P1" or "+2". The figure works out the point's class.
    """

    point: tuple[Term, ...]
    label: str = ""


class Node:
    """A checked goal, and the step that proves it."""

    def __init__(
        self, goal: Goal, step: Step, derivation: Derivation | None = None, aim: Aim | None = None
    ) -> None:
        self.goal, self.step, self._derivation = goal, step, derivation
        self.aim = aim
        """For a refutation that is told forwards: what is known, and what is to be shown."""

    @staticmethod
    def of(derivation: Derivation) -> "Node":
        return Node(derivation.goal, derivation.step, derivation)

    @cached_property
    def children(self) -> list["Node"]:
        """The subgoals, in the order of `reduce`. For a refutation this runs the rule again.

        Those of a tactic are the goals that its expansion leaves to the steps among its fields.
        """
        if self._derivation is None or self.is_refutation:
            return [Node(goal, step) for goal, step in self.step.reduce(self.goal)]
        if isinstance(self.step, Tactic):
            return list(self._reached(set(inner_steps(self.step)), self._derivation))
        return [Node.of(child) for child in self._derivation.children]

    @staticmethod
    def _reached(own: set[Step], derivation: Derivation) -> Iterator["Node"]:
        stack = [Node.of(child) for child in derivation.children]
        while stack:
            if (node := stack.pop()).step in own:
                yield node
            elif any(inner_steps(node.step)):
                stack += reversed(node.children)

    @property
    def is_refutation(self) -> bool:
        return isinstance(self.step, Refutation | RefutationTactic)

    @cached_property
    def state(self) -> State:
        """For a refutation: the conditions that have no solution."""
        return state_of(self.goal)

    @property
    def is_plain(self) -> bool:
        """Whether this is a refutation whose step was not needed, and so was not checked."""
        return self.is_refutation and self.state.absurd

    def aimed(self, aim: Aim | None) -> "Node":
        return Node(self.goal, self.step, self._derivation, aim)

    def forwards(self, aim: Aim | None = None) -> list[Block]:
        """The proof that conditions have no solution, as one of the opposite of the last."""
        from uaproof.present.proofs.algebra.evident import opening

        aim, blocks = opening(aim or Aim.of(denied(self.goal, Exists).conditions))
        if "integral" in aim.goal.ops:
            from uaproof.present.proofs.calculus.integrals import by_one_argument, halves

            if argument := by_one_argument(aim, self.step):
                return [*blocks, *argument]
            blocks += halves(aim.goal)
        return [*blocks, *self.aimed(aim).explain()]

    def then(self, rest: "Node", *facts: Term) -> list[Block]:
        """The rest of a refutation, after a step that has shown these facts."""
        if self.aim is None:
            return [Paragraph("That is a contradiction.")] if rest.is_plain else rest.explain()
        aim = self.aim.knowing(*facts)
        if rest.is_refutation:
            aim = replace(aim, values=rest.state.values)
        return rest.aimed(aim).explain()

    def explain(self) -> list[Block]:
        if self.aim is None:
            return self._own_words()
        from uaproof.present.proofs.algebra.by_hand import by_hand
        from uaproof.present.proofs.algebra.evident import closing, supposition
        from uaproof.present.proofs.algebra.kinks import by_alternatives

        easy, aim = by_hand(self.aim)
        if aim is None:
            return easy
        if aim.known.absurd or aim.follows(aim.goal):
            return [*easy, *closing(aim)]
        if self.is_plain:
            return [*easy, *(by_alternatives(aim) or closing(aim))]
        if explainers(type(self.step)).get("goes_forwards"):
            return [*easy, *self.aimed(aim)._own_words()]
        return [*easy, *supposition(aim), *self.aimed(None)._own_words()]

    def _own_words(self) -> list[Block]:
        if self.is_plain:
            return [Paragraph("Once simplified, the conditions contradict each other.")]
        if explain := explainers(type(self.step)).get("explain"):
            try:
                return list(explain(self))
            except TooLarge:
                return [Paragraph("The kernel checked this step, which is too large to write out.")]
            except Rejected as error:
                report_fault(self.step, error)
                return [Paragraph("The kernel checked this step, for which no words were found.")]
        summary = " ".join((type(self.step).__doc__ or "").split("\n\n")[0].split())
        inner = [block for child in self.children[:3] for block in child.explain()]
        return [Paragraph(f"By the rule {type(self.step).__name__}: {summary}"), *inner]

    def findings(self) -> Findings:
        if self.is_plain:
            return Findings("That is plain once it is simplified.")
        findings = explainers(type(self.step)).get("findings")
        try:
            found: Findings = findings(self) if findings else Findings()
        except TooLarge:
            return Findings()
        except Rejected as error:
            report_fault(self.step, error)
            return Findings()
        return found

    def marks(self) -> list[Mark]:
        if self.is_refutation:
            return []
        if marks := explainers(type(self.step)).get("marks"):
            return list(marks(self))
        return [mark for child in self.children for mark in child.marks()]


def proves(step: Step, goal: Goal) -> bool:
    """Whether a checked proof of one goal serves for another too."""
    if isinstance(goal, State) and any("net" in c.ops for c in goal.conditions()):
        return False  # Its hints number the units that its own goal leaves open.
    try:
        return all(proves(inner, subgoal) for subgoal, inner in step.reduce(goal))
    except (Rejected, TooLarge):
        return False


_EXPLAINERS: dict[type[Step], dict[str, Any]] = {}


def register(
    *steps: type[Step],
    explain: Callable[[Node], Iterable[Block]],
    findings: Callable[[Node], Findings] | None = None,
    marks: Callable[[Node], Iterable[Mark]] | None = None,
    goes_forwards: bool = False,
) -> None:
    """Say how the steps of these classes are explained."""
    for kind in steps:
        _EXPLAINERS[kind] = {
            "explain": explain,
            "findings": findings,
            "marks": marks,
            "goes_forwards": goes_forwards,
        }


def explainers(kind: type[Step]) -> dict[str, Any]:
    """What is registered for a class of steps."""
    if kind not in _EXPLAINERS and (home := HOMES.get(kind.__name__)):
        import_module(f"{__name__}.{home}")
        if kind not in _EXPLAINERS:
            raise LookupError(f"homes.py is wrong: {home} does not register {kind.__name__}")
    return _EXPLAINERS.get(kind, {})
