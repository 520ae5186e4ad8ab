"""The trees of branch and bound. They grow depth first, where the bound is highest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from uaproof.kernel.networks.bounds.arrays import Array, Indices
from uaproof.kernel.networks.bounds.domains import Boxes
from uaproof.kernel.networks.bounds.hints import CLOSED

_REVISIT, _MOST_PARTS = 4, 100
"""One turn in so many is for the highest bounds of all, while few enough wait to bound memory."""


@dataclass(frozen=True)
class Batch:
    """Some branches. Each array has a row for each."""

    numbers: Indices
    depth: Indices
    bound: NDArray[Any]
    """The bound that failed to close each branch, or its parent."""
    low: Array
    high: Array

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, chosen: NDArray[Any]) -> Self:
        return type(self)(*(array[chosen] for array in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


BatchT = TypeVar("BatchT", bound=Batch)


class Frontier(Generic[BatchT]):
    """The open branches of some trees, and the cuts that led to them."""

    def __init__(self, roots: BatchT, trees: int, size: int, window: int) -> None:
        """A tree that is not among the `roots` is closed. A batch is the best `size` of the latest
        `window` branches."""
        self.stack = [roots] if len(roots) else []
        self.roots, self.trees, self.size, self.window = len(roots), trees, size, window
        self.turn, self._made = 0, trees
        self._cuts: dict[int, tuple[int, int]] = {}
        """By a branch's number: its cut or kind of leaf, and the number of any lower half."""

    @property
    def done(self) -> float:
        if not self.stack:
            return 1
        depths = np.concatenate([part.depth for part in self.stack])
        return 1 - float(np.exp2(-depths).sum()) / self.roots

    @property
    def bound(self) -> float:
        return max((float(part.bound.max()) for part in self.stack), default=-np.inf)

    def close(self, number: int, kind: int) -> None:
        """Mark a leaf that is not just CLOSED."""
        self._cuts[number] = kind, 0

    def split(self, batch: BatchT, cuts: Indices, low: Array, high: Array) -> BatchT:
        """Open the lower and upper half of each branch, which have these ends, and give them."""
        numbers = np.arange(self._made, self._made + 2 * len(batch))
        self._made += len(numbers)
        pairs = zip(cuts.tolist(), numbers[::2].tolist(), strict=True)
        self._cuts.update(zip(batch.numbers.tolist(), pairs, strict=True))
        parents = batch.take(np.arange(len(batch)).repeat(2))
        halves = replace(parents, numbers=numbers, depth=parents.depth + 1, low=low, high=high)
        self.stack.append(halves)
        return halves

    def pop(self) -> BatchT:
        """The latest branches with the highest bounds, which is where a solution would be."""
        stack = self.stack
        self.turn += 1
        if not self.turn % _REVISIT and len(stack) < _MOST_PARTS:  # so that the bound falls
            stack.append(stack.pop(int(np.argmax([part.bound.max() for part in stack]))))
        parts = [stack.pop()]
        while stack and sum(map(len, parts)) < self.window:
            parts.append(stack.pop())
        batch = parts[0].joined(parts)
        order = np.argsort(-batch.bound, kind="stable")
        if len(order) > self.size:
            stack.append(batch.take(order[self.size :]))
        return batch.take(order[: self.size])

    def in_order(self, most: int | None = None) -> list[tuple[int, int]]:
        """Each branch's number, with its cut or kind of leaf, as the kernel reads them.

        That is level by level; but of a level, at `most` so many go first, with all below them.
        """
        found, stack = [], [list(range(self.trees))]
        while stack:
            level, halves = stack.pop(), []
            for number in level[:most]:
                cut, lower = self._cuts.get(number, (CLOSED, 0))
                found.append((number, cut))
                if cut >= 0:
                    halves += [lower, lower + 1]
            stack += filter(None, [level[most or len(level) :], halves])
        return found


class Tree(Frontier[Batch]):
    """One tree of boxes."""

    def __init__(self, root: Boxes, size: int) -> None:
        """Batches have at most `size` boxes."""
        zero = np.zeros(1, np.int64)
        whole = Batch(zero, zero, np.full(1, np.inf), root.low, root.high)
        super().__init__(whole, trees=1, size=size, window=3 * size)
        self.root, self._axes = root, np.argsort(root.axes)

    def halve(self, batch: Batch, columns: Indices) -> None:
        if len(batch):
            low, high = self.root.halved(batch.low, batch.high, columns)
            self.split(batch, self._axes[columns], low, high)
