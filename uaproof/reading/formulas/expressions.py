"""The syntax of numbers and vectors: the levels of `grammar` from sums to atoms."""

import re
import unicodedata
from abc import ABC, abstractmethod
from itertools import pairwise

from uaproof.errors import InvalidInput
from uaproof.reading.formulas.cursor import OPERANDS, Cursor
from uaproof.reading.formulas.functions import built_in
from uaproof.reading.formulas.names import lowered
from uaproof.reading.formulas.syntax import Node, moved
from uaproof.reading.formulas.tokens import FRACTIONS, Token
from uaproof.reading.messages import quote
from uaproof.reading.numbers import decimal

_PADDED = re.compile("0[0-9]+")
_FOREIGN_NUMBER = re.compile(r"[0-9.]+_|0x[0-9A-Fa-f]{2}|0b[01]{2}")
FACTORS = ("name", "quoted", "√", "⌊", "⌈")
"""What multiplies any factor that it plainly follows. A bracket may hold arguments instead."""
_BARS = ("|", "‖")
_CLOSING = {"|": "|", "‖": "‖", "⌊": "⌋", "⌈": "⌉"}
_NORM_ORDER = re.compile(r"[₁-₉]|_(?:[1-9]|∞|inf)(?![0-9A-Za-z_.])|_\{(?:[1-9]|inf)\}")


class Expressions(Cursor, ABC):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.group_end = -1
        """The position after the last bracket that only groups, or ends a built-in function."""
        self.factor_end = -1
        """The position after the last call."""
        self.bars_end = -1
        """The position after the last |x| or the like."""

    @abstractmethod
    def formula(self) -> Node:
        """What a bracket or an argument holds, which may be a condition."""

    def whole(self) -> Node:
        tree = self.formula()
        self.expect("end")
        return tree

    def apart(self, text: str, at: int) -> Node:
        """A formula that is written as one mark, such as a superscript."""
        return moved(type(self)(text).whole(), at)

    def sum(self) -> Node:
        parts, signs, side = [self.product()], [1], None
        while not side and (token := self.take("+", "-")):
            if self.in_list and self.next.kind == ")":
                side = token.kind
            else:
                signs.append(1 if token.kind == "+" else -1)
                parts.append(self.product())
        at = parts[0].at
        found = Node("sum", at, tuple(parts), tuple(signs)) if len(parts) > 1 else parts[0]
        return Node("side", at, (found,), side) if side else found

    def product(self) -> Node:
        parts, operators = [self.signed()], ["*"]
        while True:
            if token := self.take("*", "·", "/", "@", "mod"):
                operators.append(token.kind)
            elif self.is_coefficient():
                last = parts[-1]
                while last.kind == "sum" and len(last.parts) == 1:
                    last = last.parts[0]
                if operators[-1] not in ("*", "·"):
                    raise self.two_readings(parts[0].at, parts[-1].at)
                if last.kind == "power" and not last.data:
                    raise self.two_readings(last.at, last.parts[1].at)
                operators.append("*" if self.tokens[self.position - 1].kind == "number" else "·")
            elif len(parts) == 1:
                return parts[0]
            else:
                return Node("product", parts[0].at, tuple(parts), tuple(operators))
            parts.append(self.signed())

    def is_coefficient(self) -> bool:
        """Whether what has just ended multiplies what follows: 2x, 2|x|, 2πx, (1/2)x, |x||y|."""
        before, token = self.tokens[self.position - 1], self.next
        opens_bars = token.kind in _BARS and not self.in_bars
        if self.position == self.group_end:
            return opens_bars or token.kind in (*FACTORS, "(")
        if self.position == self.factor_end or before.kind == "superscript":
            return opens_bars or token.kind in FACTORS
        if self.position == self.bars_end:
            return opens_bars
        if before.kind != "number":
            return self.text[before.at] == "π" and token.kind == "name"
        if token.kind in _BARS:
            return opens_bars or self.tokens[self.position + 1].kind in OPERANDS
        if _FOREIGN_NUMBER.match(self.text, before.at):
            raise self.error("write a number with decimal digits only", before.at)
        return token.kind in (*FACTORS, "(")

    def two_readings(self, start: int, number: int) -> InvalidInput:
        middle = self.next.at
        self.power()
        cuts = [(start, number), (number, middle), (middle, self.next.at)]
        a, b, c = (self.text[low:high].strip() for low, high in cuts)
        a += " " if a.endswith("mod") else ""
        whole = quote(self.text[start : self.next.at].strip())
        readings = f"{quote(f'({a}{b})*{c}')} or {quote(f'{a}({b}*{c})')}"
        return self.error(f"{whole} has two readings; write {readings}", start)

    def signed(self) -> Node:
        if token := self.take("+", "-"):
            with self.nested(self.in_bars, self.in_list):
                return Node("sum", token.at, (self.signed(),), (1 if token.kind == "+" else -1,))
        return self.power()

    def power(self) -> Node:
        base = self.atom()
        while base.kind != "number" and self.take("["):
            base = Node("index", base.at, (base, *self.listed(self.sum)))
            self.expect("]")
        if exponent := self.superscript():
            return Node("power", base.at, (base, exponent), data=True)
        if self.take("^"):
            with self.nested(self.in_bars, self.in_list):
                return Node("power", base.at, (base, self.braced() or self.signed()))
        return base

    def braced(self) -> Node | None:
        """An exponent as LaTeX has it."""
        if not (token := self.take("{")):
            return None
        is_bracketed = self.next.kind == "("
        with self.nested(in_bars=False, in_list=False):
            found = self.sum()
        if is_bracketed and self.position == self.group_end:
            raise self.error("x^{(2)} has two readings; write x^2, x[2] or diff", token.at)
        self.expect("}")
        return found

    def root(self, token: Token) -> Node:
        """Print draws a line over what is under a root. Here that must be plain without it."""
        is_bracketed = self.next.kind == "("
        with self.nested(self.in_bars, self.in_list):
            inner = self.atom()
        if not is_bracketed and (
            self.next.kind in ("^", "superscript", "[") or self.is_coefficient()
        ):
            raise self.error("this root has two readings; write √(2x) or √(2)*x", token.at)
        return Node("call", token.at, (inner,), ("√", 0))

    def bars(self, token: Token) -> Node:
        """The rest of |x|, ⌊x⌋, ⌈x⌉, ‖x‖ or ‖x‖₁."""
        with self.nested(in_bars=token.kind in "|‖", in_list=True):
            inner = self.sum()
        self.expect(_CLOSING[token.kind])
        is_double = token.kind == "|" and inner.kind == "call" and inner.data[0] == "|"
        if (is_double or token.kind == "‖") and (
            mark := _NORM_ORDER.match(self.text, self.next.at)
        ):
            while self.next.at < mark.end():
                self.position += 1
            order = self.apart(unicodedata.normalize("NFKC", mark[0]).strip("_{}"), mark.start())
            return Node("call", token.at, (inner.parts[0] if is_double else inner, order), ("‖", 0))
        return Node("call", token.at, (inner,), (token.kind, 0))

    def superscript(self) -> Node | None:
        if not (token := self.take("superscript")):
            return None
        text = lowered(token.text)
        if re.fullmatch(r"[-−]?[0-9]+", text):
            value = decimal(text) if text.isdigit() else -decimal(text[1:])
            return Node("number", token.at, (), value)
        if text.startswith("(") or re.search("[A-Za-z][0-9]", text):
            cause = f"{quote(token.text)} has two readings; write a power with ^, or diff or x[i]"
            raise self.error(cause, token.at)
        try:
            return self.apart(text, token.at)
        except InvalidInput:
            raise self.error(f"{quote(token.text)} is no exponent", token.at) from None

    def atom(self) -> Node:
        token = self.take("number", "name", "quoted", "mod", "(", "[", "√", *_CLOSING)
        if token is None:
            raise self.unexpected("a number, a name or a bracket")
        if token.kind == "number":
            return self.number(token)
        if token.kind == "√":
            return self.root(token)
        if token.kind in _CLOSING:
            bars = self.bars(token)
            self.bars_end = self.position
            return bars
        if token.kind in ("(", "["):
            return self.bracket(token)
        return self.power_of_function(token) or self.name_or_call(token)

    def number(self, token: Token) -> Node:
        if token.text in FRACTIONS:
            top, bottom = unicodedata.normalize("NFKC", token.text).split("⁄")
            return Node("number", token.at, (), decimal(top) / decimal(bottom))
        if _PADDED.fullmatch(token.text):
            raise self.error("a whole number has no leading 0 and no commas", token.at)
        if "e" in token.text.lower():
            return Node("scientific", token.at, (), (decimal(token.text), token.text))
        return Node("number", token.at, (), decimal(token.text))

    def bracket(self, opening: Token) -> Node:
        """The rest of a group, a vector, a comprehension or a formula at a point."""
        is_round = opening.kind == "("
        with self.nested(in_bars=False, in_list=not is_round):
            parts = [self.formula()]
        if not is_round and self.next.kind == "for":
            return self.comprehension(parts[0], opening.at, "]")
        if is_round and self.next.kind == "at":
            parts = [self.evaluated_at(parts[0])]
        if self.take(","):
            parts += self.listed(self.formula)
        self.expect(")" if is_round else "]")
        if is_round and len(parts) == 1:
            self.group_end = self.position
            return parts[0]._replace(at=opening.at)
        return Node("vector", opening.at, tuple(parts))

    def name_or_call(self, name: Token) -> Node:
        primes = 0
        while self.take("'"):
            primes += 1
        if name.text in ("max", "min") and not primes and self.take("{"):
            arguments = self.arguments(name, "}")
        elif self.take("("):
            arguments = self.arguments(name, ")")
        elif primes or name.kind == "mod":
            raise self.unexpected(f"( after {quote(name.text + chr(39) * primes)}")
        else:
            return Node(name.kind, name.at, (), name.text)
        self.factor_end = self.position
        if built_in(name.text):  # whose value takes no arguments, as diff(f, x) might
            self.group_end = self.position
        return Node("call", name.at, arguments, (name.text, primes))

    def arguments(self, name: Token, closing: str) -> tuple[Node, ...]:
        if self.next.kind in ("'", '"'):
            cause = f"{quote(name.text)} is given text in quotes, but formulas are not Python"
            raise self.error(cause, name.at)
        found = self.listed(self.function if name.text == "iterate" else self.formula)
        if len(found) == 1 and self.next.kind == "for":
            vector = self.comprehension(found[0], found[0].at, closing)
            self.refuse_shifted_index(name, vector.parts[2])
            return (vector,)
        self.expect(closing)
        return found

    def refuse_shifted_index(self, name: Token, first: Node) -> None:
        """argmax(f(k) for k in 0..n) may be the best k, or its place from 1."""
        if name.text.lower() in ("argmax", "argmin") and (first.kind, first.data) != ("number", 1):
            cause = (
                f"it may be the index or its place in the range; write {name.text}([...]) for the "
                "place, which counts from 1"
            )
            raise self.error(cause, name.at)

    def function(self) -> Node:
        """t -> formula, or a formula."""
        if self.next.kind != "name" or self.tokens[self.position + 1].kind != "->":
            return self.formula()
        name = self.atom()
        self.expect("->")
        return Node("function", name.at, (self.formula(), name))

    def evaluated_at(self, body: Node) -> Node:
        """The rest of (formula at t = value)."""
        self.position += 1
        name = self.expect("name", "quoted")
        self.expect("==")
        with self.nested(in_bars=False, in_list=False):
            return Node("at", body.at, (body, Node(name.kind, name.at, (), name.text), self.sum()))

    def comprehension(self, term: Node, at: int, closing: str) -> Node:
        """The rest of [term for k in 1..n], or of sum(term for k in 1..n)."""
        self.position += 1
        name = self.expect("name", "quoted")
        self.expect("in")
        has_braces = self.take("{")
        ends, *others = self.elements()
        if others or ends.kind != "range":
            raise self.error("expected a range, as in [term for k in 1..n]", ends.at)
        if has_braces:
            self.expect("}")
        self.expect(closing)
        index = Node(name.kind, name.at, (), name.text)
        return Node("comprehension", at, (term, index, *ends.parts))

    def power_of_function(self, name: Token) -> Node | None:
        """tanh^2(x) is tanh(x)^2."""
        start = self.position
        if name.kind != "name" or self.next.kind not in ("^", "superscript"):
            return None
        if built_in(name.text) is None:
            return None
        exponent = self.superscript()
        if exponent is None and self.take("^"):
            sign, token = self.take("-"), self.take("number")
            exponent = token and Node(
                "number", token.at, (), decimal(token.text) * (-1 if sign else 1)
            )
        if exponent is None or not self.take("("):
            self.position = start
            return None
        if exponent.kind != "number" or exponent.data.q != 1 or exponent.data < 1:
            cause = f"this power of {quote(name.text)} may be an inverse; write the power after (x)"
            raise self.error(cause, name.at)
        arguments = self.listed(self.formula)
        self.expect(")")
        return Node("power", name.at, (Node("call", name.at, arguments, (name.text, 0)), exponent))

    def elements(self) -> tuple[Node, ...]:
        """Those of a set, in which 1, ..., n and 1, 2, ..., n are one range."""
        found = self.listed(self.element)
        if not (dots := [part for part in found if part.kind == "dots"]):
            return found
        firsts = found[:-2]
        is_run = all(
            a.kind == b.kind == "number" and b.data - a.data == 1 for a, b in pairwise(firsts)
        )
        is_plain = all(part.kind != "range" for part in found)
        if not (firsts and is_run and is_plain and dots == [found[-2]]):
            raise self.error("dots stand for steps of 1, as in {1, ..., n}", dots[0].at)
        return (Node("range", firsts[0].at, (firsts[0], found[-1])),)

    def element(self) -> Node:
        if token := self.take("..."):
            return Node("dots", token.at)
        first = self.sum()
        return Node("range", first.at, (first, self.sum())) if self.take("..") else first
