"""A theorem, taken apart into its instances and their readings of step(0)."""

from dataclasses import dataclass
from functools import cached_property

from uaproof.errors import Rejected
from uaproof.kernel.check import Theorem, derive
from uaproof.kernel.claims.propositions import Holds, Instance, opposite_of
from uaproof.kernel.claims.rules.logic import Pick
from uaproof.kernel.core.terms import Term
from uaproof.present.proofs import Node


@dataclass(frozen=True)
class Part:
    """One instance with its proofs: one for each reading, or if it is false one in all."""

    instance: Instance
    nodes: tuple[Node, ...]
    reading: int | None = None
    """Which of the instance's readings is false."""

    def tie(self) -> int | None:
        """The value of step(0) under which the instance is false, if that is part of the story."""
        if self.reading is None or self.instance.at_zero is not None:
            return None
        if self.reading == 0 and len(self.instance.readings()) == 2 and self._twin is None:
            return 0
        return self.reading or None

    @cached_property
    def _twin(self) -> Node | None:
        """The refutation for step(0) = 0 as one for step(0) = 1, if it serves for that too."""
        if self.reading != 0 or len(readings := self.instance.readings()) < 2:
            return None
        try:
            return Node.of(derive(opposite_of(readings[1]), self.nodes[0].step))
        except Rejected:
            return None

    def to_tell(self) -> tuple[Node, ...]:
        """The proofs to put in words. For a formula, one proof may meet two sets of values."""
        if not isinstance(self.instance.proposition, Holds):
            return self.distinct()
        return (*self.nodes, self._twin) if self._twin else self.nodes

    def distinct(self) -> tuple[Node, ...]:
        """The proofs, with one that serves both readings given once."""
        return self.nodes[:1] if self.nodes[0].step is self.nodes[-1].step else self.nodes


def parts_of(theorem: Theorem) -> list[Part]:
    """Every instance of a proved claim, or the false instance of a refuted one."""
    top, instances = theorem.derivation, theorem.claim.instances
    if isinstance(top.step, Pick) and isinstance((inner := top.children[0]).step, Pick):
        return [Part(instances[top.step.index], (Node.of(inner.children[0]),), inner.step.index)]
    pairs = zip(instances, top.children, strict=True)
    return [Part(instance, tuple(map(Node.of, child.children))) for instance, child in pairs]


def example(parts: list[Part]) -> Part:
    """The instance to show: small, but past the first, which is often degenerate."""
    columns = zip(*([value for _, value in part.instance.values] for part in parts), strict=True)
    early = [list(dict.fromkeys(column)) for column in columns]
    early = [_up_to_typical(column, 3 if len(early) == 1 else 2) for column in early]
    return next(
        part
        for part in reversed(parts)
        if all(v in column for (_, v), column in zip(part.instance.values, early, strict=True))
    )


def _up_to_typical(values: list[Term], typical: int) -> list[Term]:
    """The first few values, up to one that is as large as is typical."""
    is_large = [t.op == "num" and t.data >= typical for t in values[:typical]]
    return values[: is_large.index(True) + 1 if any(is_large) else typical]
