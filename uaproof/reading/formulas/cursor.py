"""A place among the tokens of a formula, and the errors that a parser reports there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from uaproof.errors import InvalidInput, TooLarge
from uaproof.reading import limits
from uaproof.reading.formulas.syntax import Node
from uaproof.reading.formulas.tokens import Token, place, tokens
from uaproof.reading.messages import quote

OPERANDS = ("number", "name", "quoted", "(")
ADVICE = {
    "&": "write and",
    "!": "write not, or factorial(n)",
    "~": "write not",
    "|": "bars come in pairs, as in |x|; for either of two conditions write or",
    "\\": "formulas are not LaTeX; write a/b, sqrt(x), sigmoid(x)",
    "$": "formulas are not LaTeX; leave out the dollar signs",
    "→": "write implies, or limit(f, x, a)",
    "⟨": "write dot(x, y)",
    "∪": "write x in S or x in T",
    "->": "write implies",
    "..": "a range is written {1..5}",
    "...": "a range is written {1..5}",
    "∑": "write sum(term, k, first, last)",
    "∏": "write prod(term, k, first, last)",
    "∫": "write integral(f, t, low, high)",
    "₊": "write an index such as x[i + 1] in brackets",
    "₋": "write an index such as x[i - 1] in brackets",
    ",": "join conditions with and; a decimal point is a dot",
}


class Cursor:
    def __init__(self, text: str) -> None:
        self.text, self.tokens, self.position = text, tokens(text), 0
        self.depth = 0
        self.in_bars = False
        self.in_list = False
        """Whether a comma here separates arguments, so that it cannot be that of `x, y in`."""

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self, *kinds: str) -> Token | None:
        token = self.tokens[self.position]
        if token.kind not in kinds:
            return None
        self.position += 1
        return token

    def error(self, cause: str, at: int) -> InvalidInput:
        return InvalidInput(f"{place(self.text, at)}: {cause}")

    def expect(self, *kinds: str) -> Token:
        if token := self.take(*kinds):
            return token
        token, wanted = self.next, " or ".join(kinds)
        if token.kind in OPERANDS:
            cause = f"an operator is missing before {quote(token.text)}; write * to multiply"
            raise self.error(cause, token.at)
        raise self.unexpected("an operator" if wanted == "end" else wanted)

    def unexpected(self, wanted: str) -> InvalidInput:
        token = self.next
        found = "the formula ends" if token.kind == "end" else f"found {quote(token.text)}"
        advice = f"; {ADVICE[token.kind]}" if token.kind in ADVICE else ""
        return self.error(f"expected {wanted}, but {found}{advice}", token.at)

    @contextmanager
    def nested(self, in_bars: bool, in_list: bool) -> Iterator[None]:
        if self.depth >= limits.NESTING:
            raise TooLarge(f"the formula is nested more than {limits.NESTING} deep")
        before = self.depth, self.in_bars, self.in_list
        self.depth, self.in_bars, self.in_list = self.depth + 1, in_bars, in_list
        yield
        self.depth, self.in_bars, self.in_list = before

    def listed(self, item: Callable[[], Node]) -> tuple[Node, ...]:
        with self.nested(in_bars=False, in_list=True):
            found = [item()]
            while self.take(","):
                found.append(item())
        return tuple(found)
