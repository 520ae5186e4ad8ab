"""The syntax of formulas: text to a tree, by recursive descent. No name is looked up here.

From loosest to tightest, with the levels from + - on in `expressions`:

    iff                     and forall or exists, whose body runs to the end
    implies
    or
    xor
    and
    not
    < <= > >= == != in      comparisons chain
    + -
    * / @ mod               and factors side by side: 2x, 2|x|, (1/2)x, f(x)g(x), x²y
    + -                     signs
    ^                       to the right, and the exponent may have a sign
    f(x) f'(x) x[i] x² √x
"""

from collections.abc import Container
from itertools import pairwise

from uaproof.errors import TooLarge
from uaproof.kernel.core.terms import RELATIONS
from uaproof.reading import limits
from uaproof.reading.formulas.cursor import ADVICE, OPERANDS
from uaproof.reading.formulas.expressions import FACTORS, Expressions
from uaproof.reading.formulas.syntax import Node, moved
from uaproof.reading.formulas.tokens import Token
from uaproof.reading.messages import quote

_CONNECTIVES = ("iff", "implies", "or", "xor", "and")
_BOUNDS = ("<", "<=", ">", ">=")
_COLON = "a colon goes before the condition, as in forall x in R: x^2 >= 0"


def read(text: str, *, is_hypothesis: bool = False) -> Node:
    """In a domain or hypothesis any comma may be `and`. Elsewhere `p, q` may mean p where q."""
    if len(text) > limits.FORMULA_LENGTH:
        raise TooLarge(f"the formula has more than {limits.FORMULA_LENGTH:,} characters")
    return _Parser(text, is_hypothesis).whole()


class _Parser(Expressions):
    """Conditions, quantifiers and sets."""

    def __init__(self, text: str, is_hypothesis: bool = False) -> None:
        super().__init__(text)
        self.is_hypothesis = is_hypothesis

    def formula(self) -> Node:
        """Conditions with connectives between them, grouped afterwards by precedence."""
        parts, joints = [self.negation()], []
        comma, rivals = None, {"or", "xor"}
        while True:
            if token := self.take(*_CONNECTIVES):
                joints.append(token.kind)
                parts.append(self.negation())
            elif parts[-1].kind == "in" and self.next.kind == "," and self.members(1):
                comma = self.expect(",")  # x in [0, 1], y in [0, 2]
                joints.append("and")
                parts.append(self.negation())
            elif self.lists_hypotheses and self.next.kind == ",":
                comma, rivals = self.expect(","), {"or", "xor", "implies", "iff"}
                joints.append("and")
                parts.append(self.negation())
                self.require_two_conditions(parts[-2], parts[-1], comma.at)
            else:
                break
        if comma and (found := rivals.intersection(joints)):
            cause = f"a comma beside {quote(min(found))} has two readings; add brackets"
            raise self.error(cause, comma.at)
        if joints.count("iff") > 1:
            cause = "a chain of iff has two readings; write (p iff q) and (q iff r)"
            raise self.error(cause, parts[0].at)
        return _grouped(parts, joints, 0)

    @property
    def lists_hypotheses(self) -> bool:
        return self.is_hypothesis and not self.depth

    def require_two_conditions(self, left: Node, right: Node, at: int) -> None:
        """0 <= x, y <= 1 may give each of x and y both bounds."""
        if not {left.kind, right.kind} <= {"compare", "in", "not", "and", "forall", "exists"}:
            raise self.error(f"expected a condition on each side of the comma; {ADVICE[',']}", at)
        left = left.parts[-1] if left.kind == "and" else left
        right = right.parts[0] if right.kind == "and" else right
        if left.kind == right.kind == "compare" and not {left.data[-1], right.data[0]} & {
            "==",
            "!=",
        }:
            before, after = left.parts[-1], right.parts[0]
            if before.words() and after.words() and moved(before, 0) != moved(after, 0):
                cause = "a < x, y < b has two readings; write a < x and y < b, or x, y in (a, b)"
                raise self.error(cause, at)

    def members(self, skip: int = 0, ends: Container[str] = ("in",)) -> int:
        """The number of names in `x, y, z in`, if that comes next."""
        first = at = self.position + skip
        while not self.in_list and self.tokens[at].kind in ("name", "quoted"):
            if self.tokens[at + 1].kind != ",":
                return (at - first) // 2 + 1 if self.tokens[at + 1].kind in ends else 0
            at += 2
        return 0

    def negation(self) -> Node:
        if token := self.take("not"):
            with self.nested(self.in_bars, self.in_list):
                return Node("not", token.at, (self.negation(),))
        if self.is_quantifier():
            return self.quantified()
        members = []
        ends = ("in", "!=", *_BOUNDS) if self.lists_hypotheses else ("in",)
        for _ in range(self.members(0, ends) - 1):
            members.append(self.atom())
            self.expect(",")
        sides, relations = [self.sum()], []
        at = (members or sides)[0].at
        if self.next.kind == "not" and self.tokens[self.position + 1].kind == "in":
            self.position += 2
            return Node("not", at, (self.membership(sides),))
        if self.take("∉"):
            return Node("not", at, (self.membership(sides),))
        if self.take("in"):
            return self.membership([*members, *sides])
        while token := self.take(*RELATIONS):
            relations.append(token.kind)
            start = self.position
            sides.append(self.sum())
            if self.next.kind in RELATIONS:
                self.refuse_joined_lines(start)
        if members:  # x, y > 0
            each = ((member, *sides[1:]) for member in (*members, sides[0]))
            return Node("and", at, tuple(Node("compare", at, s, tuple(relations)) for s in each))
        if relations in (["=="], ["!="]) and sides[0].words():
            self.refuse_congruence(sides[1])
        return Node("compare", at, tuple(sides), tuple(relations)) if relations else sides[0]

    def membership(self, members: list[Node]) -> Node:
        """The rest of `x, y in S`, or of `(x, y) in S × T`."""
        at, factors = members[0].at, [self.collection()]
        while self.next.text == "×" and self.take("·"):
            factors.append(self.collection())
        if len(factors) == 1:
            return Node("in", at, (*factors, *members))
        point, *others = members
        if others or point.kind != "vector" or len(point.parts) != len(factors):
            raise self.error("a product of sets needs a name for each, as in (x, y) in S × T", at)
        pairs = zip(factors, point.parts, strict=True)
        return Node("and", at, tuple(Node("in", at, pair) for pair in pairs))

    def refuse_joined_lines(self, start: int) -> None:
        """With a line each, x > 0 and y > 0 are not the chain x > 0*y > 0."""
        depth = 0
        for before, token in pairwise(self.tokens[start : self.position]):
            depth += (before.kind in ("(", "[")) - (before.kind in (")", "]"))
            ends = before.kind in ("number", "name", "quoted", "superscript", ")", "]", "|", "‖")
            begins = token.kind in (*OPERANDS, *FACTORS, "-", "[", "|", "‖")
            if not depth and ends and begins and "\n" in self.text[before.at : token.at]:
                cause = (
                    "this line may start a new condition; join conditions with and, or end the "
                    "line before with an operator"
                )
                raise self.error(cause, token.at)

    def refuse_congruence(self, side: Node) -> None:
        is_remainder = side.kind == "product" and side.data == ("*", "mod")
        if is_remainder and side.parts[0].kind == "number" and side.at == side.parts[0].at:
            cause = "a == 1 mod m has two readings; write (a - 1) mod m == 0, or a == (1 mod m)"
            raise self.error(cause, side.at)

    def is_quantifier(self) -> bool:
        """forall and exists are names like any other, unless a variable follows."""
        token, following = self.tokens[self.position : self.position + 2]
        is_word = token.kind == "name" and token.text in ("forall", "exists")
        if is_word and following.kind == "(":
            return [t.kind for t in self.tokens[self.position + 2 :][:2]] == ["name", ","]
        return token.kind in ("forall", "exists") or (is_word and following.kind in OPERANDS)

    def quantified(self) -> Node:
        """forall u, v in S, eps > 0: p"""
        token = self.next
        self.position += 1
        headers: list[Node] = []
        while not headers or self.take(","):
            members = self.listed(self.atom)
            if self.take("in"):
                found = self.membership(list(members))
                headers += found.parts if found.kind == "and" else [found]
            elif self.next.kind in _BOUNDS:
                headers.append(self.half_line(members, headers))
            elif headers:
                raise self.error(_COLON, members[0].at)
            else:
                raise self.unexpected("in and a set, as in forall x in (0, inf): ...")
        self.expect(":")
        with self.nested(self.in_bars, self.in_list):
            found = self.formula()
        kind = token.text if token.kind == "name" else token.kind
        for header in reversed(headers):
            found = Node(kind, token.at, (header, found))
        return found

    def half_line(self, members: tuple[Node, ...], earlier: list[Node]) -> Node:
        """The rest of `eps > 0` in the head of a quantifier, as `eps in (0, inf)`."""
        relation, end = self.expect(*_BOUNDS), self.sum()
        taken = end.words().union(*(header.words() for header in earlier))
        if self.next.kind not in (":", ","):
            raise self.error(_COLON, members[0].at)
        if any(member.kind == "vector" or member.words() & taken for member in members):
            cause = "this bound is on no new variable; write forall x in S: x > 0 implies ..."
            raise self.error(cause, members[0].at)
        infinity = Node("name", end.at, (), "inf")
        if relation.kind in (">", ">="):
            ends, relations = (end, infinity), (relation.kind.replace(">", "<"), "<")
        else:
            ends, relations = (Node("sum", end.at, (infinity,), (-1,)), end), ("<", relation.kind)
        interval = Node("interval", end.at, ends, relations)
        return Node("in", members[0].at, (interval, *members), data=True)

    def collection(self) -> Node:
        token = self.next
        if self.tokens[self.position + 1].kind == "..":
            found = Node("set", token.at, (self.element(),))
        elif token.kind == "name" and token.text in ("R", "reals", "Z", "integers"):
            self.position += 1
            found = Node("numbers", token.at, (), token.text)
        elif self.take("{"):
            found = Node("set", token.at, self.elements())
            self.expect("}")
        elif self.take("[", "("):
            found = self.interval(token)
        elif token.text == "N":
            raise self.error("N may start at 0 or at 1; write k in Z and k >= 1", token.at)
        else:
            raise self.unexpected("an interval such as [0, 1] or a set such as {0, 1}")
        dimension = (self.braced() or self.atom()) if self.take("^") else self.superscript()
        written = self.text[token.at : self.next.at].strip()
        return Node("cube", token.at, (found, dimension), written) if dimension else found

    def interval(self, opening: Token) -> Node:
        ends = self.listed(self.sum)
        are_closed = opening.kind == "[", self.expect("]", ")").kind == "]"
        if len(ends) != 2:
            raise self.error("an interval has two ends; a set is written {0, 1, 2}", opening.at)
        return Node("interval", opening.at, ends, tuple("<=" if c else "<" for c in are_closed))


def _grouped(parts: list[Node], joints: list[str], level: int) -> Node:
    """Split at the loosest connective, and each piece at the next."""
    if len(parts) == 1:
        return parts[0]
    cuts = [i + 1 for i, joint in enumerate(joints) if joint == _CONNECTIVES[level]]
    pieces = tuple(
        _grouped(parts[low:high], joints[low : high - 1], level + 1)
        for low, high in zip([0, *cuts], [*cuts, len(parts)], strict=True)
    )
    return Node(_CONNECTIVES[level], parts[0].at, pieces) if cuts else pieces[0]
