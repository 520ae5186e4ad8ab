"""What all the instances of a claim share: its definitions, parsed formulas and effort."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from uaproof.errors import TooLarge
from uaproof.kernel.claims.graphs import Model
from uaproof.kernel.core.terms import Term
from uaproof.reading import limits
from uaproof.reading.formulas import grammar, names
from uaproof.reading.formulas.syntax import Node
from uaproof.reading.formulas.values import Value


@dataclass(frozen=True)
class Definition:
    parameters: tuple[str, ...] | None
    text: str


@dataclass
class Source:
    definitions: Mapping[str, Definition | Model] = field(default_factory=dict)
    trees: dict[str, Node] = field(default_factory=dict)
    work: int = 0
    calls: dict[Term, tuple[str, tuple[Term, ...]]] = field(default_factory=dict)
    """What definitions have expanded to, each with that name and its arguments."""
    written: dict[Term, tuple[Node, dict[str, Value]]] = field(default_factory=dict)
    """What whole formulas were read as, each with its tree and the arrays that it writes out."""
    _words: dict[str, frozenset[str]] = field(default_factory=dict)
    _looks: dict[str, frozenset[str]] = field(default_factory=dict)

    def tree(self, text: str) -> Node:
        if text not in self.trees:
            self.trees[text] = grammar.read(text)
        return self.trees[text]

    def expect_work(self, more: int) -> None:
        if self.work + more > limits.WORK:
            raise TooLarge(f"written out, the claim has more than {limits.WORK:,} operations")

    def spend(self, work: int) -> None:
        self.expect_work(work)
        self.work += work

    def steps(self, first: int, last: int, what: str) -> Iterator[int]:
        """The numbers from first to last. Too much work is refused as soon as it is foreseen."""
        if last - first >= limits.TERMS:
            raise TooLarge(f"{what} has more than {limits.TERMS:,} terms")
        costs = []
        for k in range(first, last + 1):
            before = self.work
            self.spend(1)
            yield k
            costs.append(self.work - before)
            if len(costs) == 3:
                self.expect_work(min(costs) * (last - k))

    def is_value(self, name: str) -> bool:
        """Whether the name is defined, and not as a function."""
        found = self.definitions.get(name)
        return isinstance(found, Definition) and found.parameters is None

    def reached(self, words: Iterable[str]) -> frozenset[str]:
        """These names, and those in the definitions that they lead to, but for parameters."""
        found: set[str] = set()
        waiting = list(words)
        while waiting:
            if (word := waiting.pop()) not in found:
                found.add(word)
                waiting += [stem for stem, _ in names.splits(word) if stem in self.definitions]
                if isinstance(used := self.definitions.get(word), Definition):
                    waiting += names.words(used.text) - set(used.parameters or ())
        return frozenset(found)

    def words_behind(self, name: str) -> frozenset[str]:
        """The claim's names that a definition may use, directly or through others."""
        if name not in self._words:
            self._words[name] = self.reached([name])
        return self._words[name]

    def may_use(self, name: str, variable: str) -> bool:
        """Whether a definition may use a variable, in any spelling or as an entry or subscript."""
        if name not in self._looks:
            pieces = (piece for word in self.words_behind(name) for piece in names.pieces(word))
            self._looks[name] = frozenset(map(names.look, pieces))
        own = [variable, *(stem for stem, _ in names.splits(variable))]
        return any(names.look(word) in self._looks[name] for word in own)
