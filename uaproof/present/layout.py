"""How a formula is set out, whether as text or as MathML.

A formula that is short as a tree is written in full. In a longer one the parts that occur twice
get names, and what is still too long is left out, with an ellipsis in its place.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, count, groupby
from typing import NamedTuple

from flint import fmpq

from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.claims.graphs import Model
from uaproof.kernel.core.ranges import flipped
from uaproof.kernel.core.terms import (
    BINDERS,
    FOLDS,
    NEG,
    NIL,
    POS,
    RELATIONS,
    SCOPES,
    ZERO,
    Term,
    X,
    make,
    substitute,
    subterms,
    var,
)
from uaproof.present import quantifiers
from uaproof.present.fingerprints import fingerprint
from uaproof.present.naming import named
from uaproof.present.plain import in_entry, plain
from uaproof.present.text import numeral, runs

PLAIN = 150
"""Nodes up to which a formula is written as a tree."""
ROOM = 700
"""Nodes that are written of any formula, by default."""
_LONGEST_VECTOR = 128
"""Entries up to which a vector is given as it was written, in about ten lines."""

QUANTIFIER, IFF, IMPLIES, OR, XOR, AND, NOT, RELATION, SUM, PRODUCT, POWER, ATOM = range(12)
_RELATION = {signs: symbol for symbol, signs in RELATIONS.items()}
_JUNCTION = {"or": OR, "xor": XOR, "and": AND}
_INFIX = {
    **_JUNCTION,
    **dict.fromkeys((":", "->"), QUANTIFIER),
    "iff": IFF,
    "implies": IMPLIES,
    "@": PRODUCT,
}
"""How tightly the symbols of a written formula bind. The others are relations."""
_SYNTAX = frozenset({"set", "fence", "each", "side", "prefix", "infix", "where"})


_in_a_proof = ContextVar("in_a_proof", default=False)


@contextmanager
def in_a_proof() -> Iterator[None]:
    """Leave out what only the kernel needs: the tie of each step, and the @ in its own names."""
    token = _in_a_proof.set(True)
    try:
        yield
    finally:
        _in_a_proof.reset(token)


_claimed_networks: ContextVar[Mapping[Model, str] | None] = ContextVar("networks", default=None)


@contextmanager
def beside_networks(claimed: Mapping[Model, str]) -> Iterator[None]:
    """Call the claim's own networks by these names, and any other `out`, as a witness is."""
    token = _claimed_networks.set(claimed)
    try:
        yield
    finally:
        _claimed_networks.reset(token)


def with_functions(t: Term, names: Iterable[str]) -> Term:
    """The term, only to be printed, with the applied names that are functions: f(x). The others
    are arrays: x[i]. Without this, it is guessed from their arguments."""
    return make("with_functions", (t,), tuple(sorted(names))) if "apply" in t.ops else t


class Box(NamedTuple):
    """A piece of notation. `level` says how tightly it binds.

    name, number, words, sign, prefix, infix, set: the symbol `text`
    row: the parts in order          times: the parts multiplied
    fence: the parts, separated by commas, between the two characters of `text`
    call: the function `text` at the parts          over, power: two parts
    entry: of the array that is its first part, at the others
    each: the vector of a term, as a variable runs between two ends
    """

    kind: str
    text: str = ""
    parts: tuple["Box", ...] = ()
    level: int = ATOM


GAP = Box("words", "…")


def row(level: int, *parts: Box | str) -> Box:
    return Box("row", "", tuple(Box("infix", p) if isinstance(p, str) else p for p in parts), level)


def fence(ends: str, *parts: Box) -> Box:
    return Box("fence", ends, parts)


def call(name: str, *parts: Box) -> Box:
    return Box("call", name, parts)


def bound(box: Box, level: int) -> Box:
    """The box, in brackets unless it binds at least this tightly."""
    return box if box.level >= level else fence("()", box)


def joined(level: int, symbol: str, parts: Iterable[Box]) -> Box:
    return row(level, *[piece for part in parts for piece in (symbol, part)][1:])


def where(meanings: Iterable[Box]) -> tuple[Box, ...]:
    return Box("sign", " (where "), joined(0, ";", meanings), Box("sign", ")")


def number(value: fmpq | int) -> Box:
    if value < 0:
        return row(SUM, Box("sign", "-"), number(-value))
    top, *bottom = [Box("number", digits) for digits in numeral(value).split("/")]
    return Box("over", "", (top, *bottom), PRODUCT) if bottom else top


def _times(factors: Sequence[Box]) -> Box:
    """A product. A coefficient such as 7/4 reads better as a decimal."""
    first, *rest = factors
    digits = "/".join(part.text for part in first.parts) if first.kind == "over" else ""
    if rest and (found := re.fullmatch(r"(\d{1,5})/(2|4|8|16)", digits)):
        value = int(found[1]) / int(found[2])
        first = Box("number", str(value)) if value > 1 or int(found[2]) < 8 else first
    return Box("times", "", (first, *rest), PRODUCT) if rest else first


def _one_fraction(first: Box, second: Box) -> Box:
    """3*x/(2*n), rather than 3/2*x/n."""
    sides = []
    for own, other in zip(first.parts, second.parts, strict=True):
        is_bracketed = other.kind == "fence" and other.parts[0].kind == "times"
        other = other.parts[0] if is_bracketed else other
        factors = [own, *(other.parts if other.kind == "times" else [other])]
        sides.append(_times([f for f in factors if f != number(1)] or [own]))
    return Box("over", "", (sides[0], bound(sides[1], POWER)), PRODUCT)


def _variable(name: str) -> Box:
    """A name that could pass for something else, as a table's header may, goes in backquotes."""
    name = name.replace("@", "_").rstrip("_") if _in_a_proof.get() and "@" in name else name
    is_plain = re.fullmatch(r"[^\W\d][\w']*", name) and name not in ("pi", "true", "false")
    return Box("name", name) if is_plain else Box("words", "`{}`".format(name.replace("`", "\\`")))


def _names(names: Sequence[str]) -> list[Box]:
    return [Box("words", name) if name == "..." else _variable(name) for name in runs(names)]


def _flat(t: Term, kept: Container[Term] = ()) -> list[Term]:
    def is_opened(a: Term) -> bool:
        return a.op == t.op and a not in kept and not quantifiers.whole_range(a.args)

    return [part for a in t.args for part in (_flat(a, kept) if is_opened(a) else [a])]


def _rows(box: Box) -> Iterator[Box]:
    """The box, and the parts of it that no bracket encloses."""
    yield box
    for part in box.parts if box.kind == "row" else ():
        yield from _rows(part)


def _about_variable(t: Term) -> tuple[str, int, Term] | None:
    """(name, signs, constant) for a comparison of a variable with a constant."""
    if t.op == "cmp":
        for (a, b), signs in ((t.args, t.data), (t.args[::-1], flipped(t.data))):
            if a.op == "var" and not b.free:
                return a.data, signs, b
    return None


Membership = tuple[str, tuple[str, tuple[Term, ...]]]
"""A variable, and a set as its brackets and what is between them."""


def _in_set(t: Term) -> Membership | None:
    found = [_about_variable(a) for a in t.args] if t.op == "or" else [None]
    options = [f for f in found if f and f[1] == NIL]
    if len(options) < len(found) or len({name for name, _, _ in options}) > 1:
        return None
    return options[0][0], ("{}", tuple(value for _, _, value in options))


def _in_interval(first: Term, second: Term) -> Membership | None:
    low, high = _about_variable(first), _about_variable(second)
    if low and high and low[0] == high[0] and (low[1] & ~NIL, high[1] & ~NIL) == (POS, NEG):
        if low[2].op == high[2].op == "num" and low[2].data >= high[2].data:
            return None  # as an interval, it would look like a misprint
        ends = "[" if low[1] & NIL else "(", "]" if high[1] & NIL else ")"
        return low[0], ("".join(ends), (low[2], high[2]))
    return None


def _memberships(parts: list[Term]) -> list[Term | Membership]:
    found: list[Term | Membership] = []
    for part in parts:
        before = found[-1] if found else None
        if isinstance(before, Term) and (interval := _in_interval(before, part)):
            found[-1] = interval
        else:
            found.append(_in_set(part) or part)
    return found


def lists_sets(condition: Term) -> bool:
    """Whether the condition is written as no more than "x, y in [0, 1] and z in {0, 1}"."""
    items = _memberships(_flat(condition) if condition.op == "and" else [condition])
    return not any(isinstance(item, Term) for item in items)


class Layout:
    """The notation for one formula, with the names that it brings in."""

    def __init__(self, root: Term, room: int = ROOM) -> None:
        root, is_told = named(root), root.op == "with_functions"
        self.functions = frozenset[str](root.data if is_told else ())
        self.room, root = room, plain(root.args[0] if is_told else root, _in_a_proof.get())
        if not is_told and "apply" in root.ops:
            applied = {t.data for t in subterms(root) if t.op == "apply"}
            self.functions = frozenset(applied - quantifiers.likely_arrays(root))
        nodes = list(subterms(root))
        self.is_long = sum(len(t.args) for t in nodes) > room
        self.names = _shared(nodes)
        self.main = self.box(root, QUANTIFIER)
        self.where: list[Box] = []
        for part, name in self.names.items():
            if self.room <= 0:
                self.where.append(GAP)
                break
            self.where.append(row(RELATION, Box("name", name), "=", self._written(part)))

    def box(self, t: Term, level: int = IFF) -> Box:
        return Box("name", self.names[t]) if t in self.names else bound(self._written(t), level)

    def _written(self, t: Term) -> Box:
        self.room -= 1
        op = t.op
        if op == "num":
            return number(t.data)
        if op == "var":
            return _variable(t.data)
        if op == "named":
            name = _variable(t.data)
            return call(name.text, *map(self.box, t.args)) if t.args else name
        if op in _SYNTAX:
            return self._syntax(t)
        if not t.args and op != "net":
            return Box("name" if op == "pi" else "words", op)
        if self.room <= 0:
            return GAP
        if op in BINDERS or op == "nth_diff":
            return self._binder(t)
        if (logical := self._logical(t) or self._array(t)) is not None:
            return logical
        if op in ("sum", "mul"):
            return self._sum(t) if op == "sum" else self._product(t)
        if op in _JUNCTION:
            return self._junction(t)
        if op == "cmp" and t.data not in _RELATION:
            return Box("words", "true" if t.data else "false")
        if op == "cmp":
            left, right = t.args
            is_congruence = right.op == "mod" and right.args[0].op == "num"
            sides = self.box(left), self.box(right, ATOM if is_congruence else IFF)
            return row(RELATION, sides[0], _RELATION[t.data], sides[1])
        if op == "not":
            return row(NOT, Box("sign", "not "), self.box(t.args[0], ATOM))
        if op == "mod":
            return row(SUM, self.box(t.args[0], POWER), "mod", self.box(t.args[1], POWER))
        if op == "pow":
            return Box("power", "", tuple(self.box(a, ATOM) for a in t.args), POWER)
        if op == "step" and t.data is not None and not _in_a_proof.get():
            return call(op, self.box(t.args[0]), number(t.data))
        if op == "if":
            test = self.box(t.args[0])
            has_comma = any(p.kind == "row" and Box("infix", ",") in p.parts for p in _rows(test))
            return call(op, fence("()", test) if has_comma else test, *map(self.box, t.args[1:]))
        if op in ("max", "min") and len(parts := _flat(t, self.names)) > 2:
            return call(op, *self._listed(parts))
        if op in ("net", "member"):
            return self._network(t)
        if op == "exists" and (inner := t.args[0]).op == "diff" and inner.data[1] == 1:
            return self._binder(inner, "differentiable")
        return call(t.data[0] + "'" * t.data[1] if op == "smooth" else op, *map(self.box, t.args))

    def _syntax(self, t: Term) -> Box:
        """The operators of `reading.formulas.written`."""
        if t.op == "set":
            return Box("set", t.data)
        if t.op == "fence" and t.data == "[]" and len(t.args) > _LONGEST_VECTOR:
            return fence(t.data, *map(self.box, t.args[:3]), GAP, self.box(t.args[-1]))
        if t.op == "fence":
            return fence(t.data, *(self.box(part, QUANTIFIER) for part in t.args))
        if t.op == "each":
            return Box("each", "", tuple(map(self.box, t.args)))
        if t.op == "side":
            return row(ATOM, self.box(t.args[0], ATOM), Box("sign", t.data))
        if t.op == "prefix":
            return row(QUANTIFIER, Box("prefix", t.data), self.box(t.args[0], QUANTIFIER))
        if t.op == "where":
            formula, *meanings = map(self.box, t.args)
            return row(IFF, formula, *where(meanings))
        level = _INFIX.get(t.data[0], RELATION)
        inner = QUANTIFIER if level == QUANTIFIER else NOT if level in (OR, XOR) else level + 1
        first, *others = (self.box(operand, inner) for operand in t.args)
        return row(level, first, *chain.from_iterable(zip(t.data, others, strict=True)))

    def _logical(self, t: Term) -> Box | None:
        """Conditions with a notation of their own."""
        inner = t.args[0]
        if t.op == "forall" or (t.op == "not" and inner.op == "forall" and inner not in self.names):
            return self._quantified(t)
        if t.op == "not" and inner.op == "xor":
            return joined(IFF, "iff", (self.box(a, IMPLIES) for a in inner.args))
        if split := quantifiers.implication(t):
            return joined(IMPLIES, "implies", (self.box(a, OR) for a in (*split[0], split[1])))
        if member := quantifiers.whole(t):
            return row(RELATION, self.box(member), "in", Box("set", "Z"))
        if t.op == "and" and (found := quantifiers.whole_range(t.args)):
            between = self.box(quantifiers.Range("..", found[1:]).written())
            return row(RELATION, self.box(found[0]), "in", between)
        return None

    def _quantified(self, t: Term) -> Box:
        header, body = (self.box(part, QUANTIFIER) for part in quantifiers.opened(t, self.names))
        word = Box("prefix", "forall" if t.op == "forall" else "exists")
        return row(QUANTIFIER, word, header, ":", body)

    def _array(self, t: Term) -> Box | None:
        """Entries, vectors, and what runs over whole numbers."""
        op, body = t.op, t.args[0]
        if op == "apply":
            if t.data in self.functions:
                return call(_variable(t.data).text, *map(self.box, t.args))
            return Box("entry", "", (_variable(t.data), *map(self.box, t.args)))
        if op == "entry":
            return Box("entry", "", (self.box(body, ATOM), *map(self.box, t.args[1:])))
        if op == "vector":
            is_output = [(a.op, a.args, a.data) for a in t.args] == _outputs(body, len(t.args))
            return (
                self._network(body, is_whole=True)
                if is_output
                else fence("[]", *self._listed(t.args))
            )
        if op == "iterate":
            return call(op, self._function(t), *map(self.box, t.args[1:]))
        if op not in FOLDS and op != "lambda":
            return None
        variable, ends = _variable(t.data[0]), list(map(self.box, t.args[1:]))
        if not ends:
            return row(QUANTIFIER, variable, "->", self.box(body, QUANTIFIER))
        if op == "lambda" and body.op == "apply" and body.args == (var(t.data[0]),):
            return _variable(body.data)
        parts = self.box(body), variable, *([number(1), *ends][-2:])
        if op in ("bigsum", "bigprod"):
            return call(op[3:], *parts)
        return Box("each", "", parts) if op == "lambda" else call(op[3:], Box("each", "", parts))

    def _function(self, scope: Term) -> Box:
        """The body of an iterate, as a function's name or a formula in x."""
        body, name = scope.args[0], scope.data[0]
        if function := self._function_name(body, name):
            return Box("function", function)
        if name in body.free and (name == "x" or "x" not in body.free):
            return self.box(substitute(body, {name: X}))
        return row(ATOM, _variable(name), "->", self.box(body))

    def _function_name(self, body: Term, variable: str) -> str | None:
        """f, if the body is f(variable)."""
        if body.args != (var(variable),):
            return None
        if body.op == "named":
            return _variable(body.data).text
        if body.op == "apply":
            return _variable(body.data).text if body.data in self.functions else None
        return body.op if body.data is None else None

    def _listed(self, parts: Sequence[Term]) -> list[Box]:
        if all(t.op == "var" for t in parts) and "..." in runs([t.data for t in parts]):
            return _names([t.data for t in parts])
        return [GAP if i is None else self.box(parts[i]) for i in self._kept(len(parts))]

    def _kept(self, size: int) -> list[int | None]:
        """The places in a list that are written; None stands for the rest."""
        cut = size > 8 and (self.is_long or size > self.room)
        return [0, 1, 2, None, size - 1] if cut else list(range(size))

    def _sum(self, t: Term) -> Box:
        pieces: list[Box | str] = []
        for i in self._kept(len(t.args)):
            if i and t.args[i] is ZERO:
                continue
            if i is None:
                pieces += ["+", Box("words", f"… ({len(t.args) - 4:,} more terms)")]
                continue
            negative, box = self._summand(t.args[i], t.data[i], first=not i)
            sign = "-" if negative else "+"
            pieces += [sign, box] if i else [Box("sign", sign), box] if negative else [box]
        return pieces[0] if len(pieces) == 1 and isinstance(pieces[0], Box) else row(SUM, *pieces)

    def _summand(self, t: Term, scale: fmpq, *, first: bool) -> tuple[bool, Box]:
        """Whether scale*t is written after a minus sign, and what is written."""
        while t.op == "sum" and len(t.args) == 1 and abs(scale) == 1 and t not in self.names:
            t, scale = t.args[0], scale * t.data[0]
        if t.op == "num":
            return t.data * scale < 0, number(abs(t.data * scale))
        if scale == 1 and t.op in ("sum", "mul") and first:
            return False, self.box(t)
        box, size = self.box(t, PRODUCT), number(abs(scale))
        if size.kind == "over" and box.kind == "over":
            box = _one_fraction(size, box)
        elif size.kind == "over" and abs(scale.p) == 1:
            box = Box("over", "", (box, size.parts[1]), PRODUCT)
        elif size.kind == "number" and box.kind == "over" and box.parts[0] == number(1):
            box = Box("over", "", (size, box.parts[1]), PRODUCT)
        elif abs(scale) != 1:
            box = _times([size, *(box.parts if box.kind == "times" else [box])])
        return scale < 0, box

    def _product(self, t: Term) -> Box:
        above: list[Box] = []
        below: list[Box] = []
        negative = False
        for i in self._kept(len(t.args)):
            if i is None:
                above.append(Box("words", f"… ({len(t.args) - 4:,} more factors)"))
            elif abs(n := t.data[i]) != 1:
                power = Box("power", "", (self.box(t.args[i], ATOM), number(abs(n))), POWER)
                (below if n < 0 else above).append(power)
            elif n < 0:
                below.append(self.box(t.args[i], POWER))
            else:
                if i:
                    box = self.box(t.args[i], PRODUCT)
                else:
                    negative, box = self._summand(t.args[0], fmpq(1), first=False)
                above += box.parts if box.kind == "times" else [box]
        found = _times(above or [number(1)])
        if below:
            found = Box("over", "", (found, bound(_times(below), POWER)), PRODUCT)
        return row(SUM, Box("sign", "-"), found) if negative else found

    def _junction(self, t: Term) -> Box:
        if t.op == "xor" or (t.op == "or" and not _in_set(t)):
            groups: list[list[Term | Membership]] = [[a] for a in _flat(t)]
        else:
            items = _memberships(_flat(t) if t.op == "and" else [t])
            by_set = groupby(enumerate(items), lambda e: e if isinstance(e[1], Term) else e[1][1])
            groups = [[item for _, item in group] for _, group in by_set]
        boxes: list[Box] = []
        for i in self._kept(len(groups)):
            if i is None:
                boxes.append(Box("words", f"… ({len(groups) - 4:,} more conditions)"))
            elif isinstance(first := groups[i][0], Term):
                box = self.box(first, NOT)
                if t.op == "and" and boxes and (longer := _chained(boxes[-1], box)):
                    boxes[-1] = longer
                else:
                    boxes.append(box)
            else:
                names = [item[0] for item in groups[i] if not isinstance(item, Term)]
                ends, values = first[1]
                variables = joined(ATOM, ",", _names(names))
                boxes.append(row(RELATION, variables, "in", fence(ends, *self._listed(values))))
        return boxes[0] if len(boxes) == 1 else joined(_JUNCTION[t.op], t.op, boxes)

    def _binder(self, t: Term, name: str = "") -> Box:
        (body, at, *rest), variable = t.args, t.data[0]
        if parts := Integral.of(t):
            pairs = (parts.low, "-inf"), (parts.high, "inf")
            ends = [self.box(end) if end else Box("words", far) for end, far in pairs]
            return call("integral", self.box(parts.body), _variable(parts.variable), *ends)
        if t.op == "limit":
            side = t.data[1]
            end = Box("words", side) if "inf" in side else self.box(at, ATOM if side else IFF)
            end = row(ATOM, end, Box("sign", side)) if side in ("+", "-") else end
            return call(t.op, self.box(body), _variable(variable), end)
        order = t.data[1] if t.op == "diff" else 1
        function = self._function_name(body, variable) if t.op == "diff" and not name else None
        extra = [*map(self.box, rest)] or [number(order)] * (order != 1)
        name = name or t.op.removeprefix("nth_")
        if function and body.op == "apply":
            return call(function + "'" * order, self.box(at))
        if at.op == "var" and at.data not in body.free:
            body, variable = substitute(body, {variable: at}), at.data
        if at is var(variable):
            return call(name, self.box(body), _variable(variable), *extra)
        if function:
            return call(function + "'" * order, self.box(at))
        if (whole := in_entry(t)) is not None:
            return call(name, self.box(whole), self.box(at), *extra)
        general = call(name, self.box(body), _variable(variable), *extra)
        return fence("()", row(OR, general, "at", _variable(variable), "=", self.box(at)))

    def _network(self, t: Term, is_whole: bool = False) -> Box:
        if all(a.op == "var" for a in t.args):
            args = _names([a.data for a in t.args])
        else:
            args = self._listed(t.args)
        if t.op == "member":
            name, output, several = "net", t.data, bool(t.data)
        else:
            name = net_name(t.data[0])
            output, several = t.data[1], t.data[0].outputs > 1
        return row(
            ATOM, call(name, *args), *[fence("[]", number(output + 1))] * (several > is_whole)
        )


def _outputs(first: Term, size: int) -> list[tuple[object, ...]]:
    """The parts of each output of the network that this term is an output of."""
    if first.op != "net" or first.data[0].outputs != size:
        return []
    return [("net", first.args, (first.data[0], k)) for k in range(size)]


def net_name(net: Model) -> str:
    """Its name in the claim that is being written; outside one, a digest of its weights."""
    claimed = _claimed_networks.get()
    return f"net_{fingerprint(net)[:8]}" if claimed is None else claimed.get(net, "out")


def _chained(first: Box, second: Box) -> Box | None:
    """a < b and b <= c as a < b <= c."""
    if first.level != RELATION or second.level != RELATION or first.parts[-1] != second.parts[0]:
        return None
    ways = {first.parts[-2].text[0], second.parts[1].text[0]}
    return row(RELATION, *first.parts, *second.parts[1:]) if ways in ({"<"}, {">"}) else None


def _shared(nodes: list[Term]) -> dict[Term, str]:
    """Names for the parts that a long formula repeats. The last node is the formula."""
    sizes: dict[Term, int] = {}
    for t in nodes:
        sizes[t] = min(1 + sum(sizes[a] for a in t.args), PLAIN + 1)
    if sizes[nodes[-1]] <= PLAIN:
        return {}
    uses = Counter(a for t in nodes for a in t.args)
    variables = {t.data[0] for t in nodes if t.op in SCOPES}
    taken = variables | nodes[-1].free
    fresh = (name for k in count(1) if (name := f"u{k}") not in taken)
    return {
        t: next(fresh) for t in nodes if uses[t] > 1 and sizes[t] > 8 and not t.free & variables
    }
