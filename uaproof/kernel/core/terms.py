"""Formulas, as a hash-consed DAG: two equal terms are one object.

A term is kept as it was written. Only `normal` rewrites, because a rewrite such as
x/x -> 1 forgets where a formula is undefined.

    op                 args              data
    num                                  the rational
    var                                  its name
    pi, true, false
    sum                summands          one rational coefficient each
    mul                factors           one whole exponent each
    if                 test, then, else
    cmp                left, right       the signs of left - right that make it true
    not, and, or, xor  conditions
    exp, relu, ...     arguments         (see `functions`; step has its value at 0, or None)
    smooth             argument          (name, order): a derivative of an arbitrary function
    net                inputs            (Net, output): a given network
    member             inputs            output: the network that a claim ranges over
    diff               body, at          (variable, order)
    limit              body, at          (variable, side): side is "", "+", "-", "inf" or "-inf"
    integral           body, low, high   (variable,)
    continuous         body, at          (variable,); a condition
    exists             a binder          a condition: that derivative, limit or integral exists

The first argument of a binder (diff to continuous) has `variable` bound. The operators below are
those of the logic, which `logic` builds and explains. From `forall` on they bind in the same way.

    apply              arguments         the name of an arbitrary function, vector or matrix
    guard              value, condition
    total              value
    forall             body [low, high]  (variable, sort); a condition
    bigsum, bigprod,   body, low, high   (variable,)
      bigmax, bigmin
    iterate            body, count, start  (variable,)
    nth_diff           body, at, order   (variable,)
    lambda             body              (variable,); only as a value to substitute
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any
from weakref import WeakValueDictionary

from flint import fmpq

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.core import limits

NEG, NIL, POS = 1, 2, 4
"""A set of signs is a bit mask of these."""
ANY = NEG | NIL | POS
RELATIONS = {"<": NEG, "==": NIL, "<=": NEG | NIL, ">": POS, "!=": NEG | POS, ">=": NIL | POS}

BINDERS = frozenset({"diff", "limit", "integral", "continuous"})
"""The binders of calculus."""
FOLDS = frozenset({"bigsum", "bigprod", "bigmax", "bigmin"})
SCOPES = BINDERS | FOLDS | {"forall", "iterate", "nth_diff", "lambda"}
"""Every operator that binds a name."""
LOGICAL = SCOPES - BINDERS | {"apply", "guard", "total"}
"""The operators that only a sequent can hold. A system of conditions has none."""
CONDITIONS = frozenset(
    {"true", "false", "cmp", "not", "and", "or", "xor", "continuous", "exists", "forall"}
)


class Term:
    """One node. `ops` and `free` are the operators and free names at or below it."""

    __slots__ = ("__weakref__", "args", "data", "depth", "free", "key", "memo", "op", "ops")
    op: str
    args: tuple["Term", ...]
    data: Any
    free: frozenset[str]
    ops: frozenset[str]
    depth: int
    key: tuple[Any, ...]
    """Its place in the `order` of normal forms; empty until that is asked for."""
    memo: dict[str, Any]
    """Results of functions that depend on this term alone."""

    def __add__(self, other: "Like") -> "Term":
        return combination([(self, 1), (term(other), 1)])

    def __radd__(self, other: "Like") -> "Term":
        return term(other) + self

    def __sub__(self, other: "Like") -> "Term":
        return combination([(self, 1), (term(other), -1)])

    def __rsub__(self, other: "Like") -> "Term":
        return term(other) - self

    def __neg__(self) -> "Term":
        return combination([(self, -1)])

    def __mul__(self, other: "Like") -> "Term":
        return product([(self, 1), (term(other), 1)])

    def __rmul__(self, other: "Like") -> "Term":
        return term(other) * self

    def __truediv__(self, other: "Like") -> "Term":
        return product([(self, 1), (term(other), -1)])

    def __rtruediv__(self, other: "Like") -> "Term":
        return term(other) / self

    def __pow__(self, exponent: int) -> "Term":
        return product([(self, exponent)])

    def __reduce__(self) -> tuple[Any, ...]:
        return make, (self.op, self.args, self.data)

    def __repr__(self) -> str:
        return _sketch(self, 4)


Like = Term | fmpq | int

_interned: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
_recent: deque[Term] = deque(maxlen=1 << 16)
"""Keeps new terms alive for a while: most are soon needed again."""
_op_sets: dict[frozenset[str], frozenset[str]] = {}
_NOTHING = frozenset[str]()


def make(op: str, args: tuple[Term, ...] = (), data: Any = None) -> Term:
    """The term with exactly these parts."""
    if op == "sum":
        label: Any = tuple([(c.p, c.q) for c in data])
    else:
        label = (data.p, data.q) if op == "num" else data
    key = (op, args, label)
    found = _interned.get(key)
    if found is not None:
        return found
    depth, free, ops = 0, frozenset([data]) if op == "var" else _NOTHING, frozenset([op])
    for i, arg in enumerate(args):
        if arg.depth > depth:
            depth = arg.depth
        if not arg.ops <= ops:
            ops |= arg.ops
        if i == 0:
            free = arg.free - {data[0]} if op in SCOPES else arg.free
        elif arg.free is not free and not arg.free <= free:
            # Share a set where possible: the n entries of a softmax all have the same n names.
            free = arg.free if free <= arg.free else free.union(*[a.free for a in args[i:]])
    if op == "apply":
        free |= {data}
    elif op in SCOPES and data[1:] != ("function",) and data[0] in functions_in(args[0]):
        raise Rejected(f"{data[0][:40]} is bound as a number, and applied as a function")
    if depth >= limits.DEPTH:
        raise TooLarge(f"a formula is nested more than {limits.DEPTH} deep")
    if op in ("num", "sum"):
        _check_bits(data.height_bits() if op == "num" else max(map(fmpq.height_bits, data)))
    node = _interned[key] = Term()
    node.op, node.args, node.data, node.memo = op, args, data, {}
    node.depth, node.free, node.ops = depth + 1, free, _op_sets.setdefault(ops, ops)
    node.key = ()
    _recent.append(node)
    return node


def functions_in(t: Term) -> frozenset[str]:
    """The free names that are applied to arguments."""
    if "apply" not in t.ops:
        return _NOTHING
    if "functions" not in t.memo:
        first, *others = map(functions_in, t.args)
        first = first - {t.data[0]} if t.op in SCOPES else first
        t.memo["functions"] = first.union(*others, [t.data] * (t.op == "apply"))
    found: frozenset[str] = t.memo["functions"]
    return found


def _check_bits(bits: int) -> None:
    if bits > limits.NUMBER_BITS:
        raise TooLarge(f"a number has more than {limits.NUMBER_BITS * 3 // 10:,} digits")


def raised(base: fmpq, exponent: int) -> fmpq:
    """base^exponent, refused beforehand if it would be too large."""
    if abs(base) == 1 or not base:
        return base ** (exponent and 2 - exponent % 2) if base or exponent >= 0 else 1 / base
    _check_bits((base.height_bits() - 1) * abs(exponent))
    return base**exponent


def num(value: fmpq | int) -> Term:
    return make("num", (), fmpq(value))


def var(name: str) -> Term:
    return make("var", (), name)


def term(value: Like) -> Term:
    return value if isinstance(value, Term) else num(value)


def call(op: str, *args: Like) -> Term:
    return make(op, tuple(map(term, args)))


ZERO, ONE, PI, TRUE, FALSE, X = num(0), num(1), make("pi"), make("true"), make("false"), var("x")


def combination(pairs: Iterable[tuple[Term, fmpq | int]]) -> Term:
    """The sum of coefficient * term. It is a number if every term is."""
    parts = [(t, fmpq(c)) for t, c in pairs]
    if all(t.op == "num" for t, _ in parts):
        return num(sum((t.data * c for t, c in parts), fmpq()))
    if len(parts) == 1 and parts[0][1] == 1:
        return parts[0][0]
    return make("sum", tuple(t for t, _ in parts), tuple(c for _, c in parts))


def total(terms: Iterable[Term]) -> Term:
    return combination((t, 1) for t in terms)


def product(pairs: Iterable[tuple[Term, int]]) -> Term:
    """The product of term^exponent. It is a number if every term is, and it is defined."""
    parts = list(pairs)
    if all(t.op == "num" and (t.data or n >= 0) for t, n in parts):
        value = ONE
        for t, n in parts:
            value = num(value.data * raised(t.data, n))
        return value
    if len(parts) == 1 and parts[0][1] == 1:
        return parts[0][0]
    if any(abs(n) > limits.DEGREE for _, n in parts):
        raise TooLarge(f"an exponent is above {limits.DEGREE:,}")
    return make("mul", tuple(t for t, _ in parts), tuple(n for _, n in parts))


def has_sign(value: Term, signs: int) -> Term:
    return make("cmp", (value, ZERO), signs)


def compare(left: Like, relation: str, right: Like) -> Term:
    return make("cmp", (term(left), term(right)), RELATIONS[relation])


def negation(condition: Term) -> Term:
    if condition.op in ("true", "false"):
        return FALSE if condition is TRUE else TRUE
    return condition.args[0] if condition.op == "not" else make("not", (condition,))


def _junction(op: str, unit: Term, parts: Iterable[Term]) -> Term:
    kept = tuple(dict.fromkeys(part for part in parts if part is not unit))
    return make(op, kept) if len(kept) > 1 else kept[0] if kept else unit


def all_of(conditions: Iterable[Term]) -> Term:
    return _junction("and", TRUE, conditions)


def any_of(conditions: Iterable[Term]) -> Term:
    return _junction("or", FALSE, conditions)


def conjuncts(condition: Term) -> list[Term]:
    """The parts of nested `and`s."""
    if condition.op != "and":
        return [] if condition is TRUE else [condition]
    return [part for inner in condition.args for part in conjuncts(inner)]


def if_(test: Term, then: Like, otherwise: Like) -> Term:
    """A lazy choice. Between conditions it is spelt with `and` and `or`: an `if` is a number."""
    then, otherwise = term(then), term(otherwise)
    if then.op in CONDITIONS:
        return any_of([all_of([test, then]), all_of([negation(test), otherwise])])
    return make("if", (test, then, otherwise))


def subterms(*roots: Term) -> Iterator[Term]:
    """Each node once, arguments before the terms that use them."""
    seen: set[Term] = set()
    path: list[Term] = []
    waiting = [iter(roots)]  # what is left of the roots, and of the arguments of each on the path
    while waiting:
        for node in waiting[-1]:
            if node not in seen:
                seen.add(node)
                if node.args:
                    path.append(node)
                    waiting.append(iter(node.args))
                    break
                yield node
        else:
            waiting.pop()
            if path:
                yield path.pop()


def fresh(stem: str, *avoid: Term) -> str:
    """A name that is free in none of the terms."""
    while any(stem in t.free for t in avoid):
        stem += "'"
    return stem


def substitute(root: Term, values: Mapping[str, Term], strict: bool = False) -> Term:
    """Replace free names, all at once. A bound name is renamed rather than capture.

    The value of a function's name is a `lambda`, or a variable, which renames it. If `strict`, and
    always in the body of a derivative, limit or integral, a call stays undefined where an argument
    is, even if the `lambda` ignores that argument.
    """
    done: dict[Term, Term] = {}

    def visit(t: Term) -> Term:
        if t.op == "var":
            return evaluated(values.get(t.data, t), ())
        if t not in done:
            used = [name for name in t.free if name in values]
            if not used:
                done[t] = t
            elif t.op == "apply" and t.data in values:
                arguments = tuple([visit(a) for a in t.args])
                may_ignore = strict and values[t.data].op == "lambda"
                needed = [(a, 0) for a in arguments if may_ignore and not _is_polynomial(a)]
                if values[t.data].ops & {*BINDERS, "nth_diff"}:  # whose bodies are not read totally
                    arguments = tuple(
                        a if _is_polynomial(a) else call("total", a) for a in arguments
                    )
                done[t] = combination([(evaluated(values[t.data], arguments), 1), *needed])
            elif t.op in SCOPES:
                inner = {name: values[name] for name in used if name != t.data[0]}
                bound = t.data[0]
                if any(bound in value.free for value in inner.values()):
                    bound = fresh(bound, t.args[0], *inner.values())
                    inner[t.data[0]] = var(bound)
                rest = [visit(a) for a in t.args[1:]]
                body = substitute(t.args[0], inner, strict or t.op in BINDERS or t.op == "nth_diff")
                done[t] = make(t.op, (body, *rest), (bound, *t.data[1:]))
            else:
                done[t] = make(t.op, tuple([visit(a) for a in t.args]), t.data)
        return done[t]

    return visit(root)


def _is_polynomial(t: Term) -> bool:
    """Whether a term is a polynomial in variables and entries, and so is defined everywhere."""
    plain = t.ops <= {"num", "var", "sum", "mul", "apply"}
    return plain and all(min(s.data) >= 0 for s in subterms(t) if s.op == "mul")


def evaluated(value: Term, arguments: tuple[Term, ...]) -> Term:
    """What a name with these arguments becomes, when it has this value."""
    if value.op == "var" and arguments:
        return make("apply", arguments, value.data)
    names = []
    while value.op == "lambda":
        names.append(value.data[0])
        value = value.args[0]
    if len(names) != len(arguments):
        raise Rejected(f"a value takes {len(names)} arguments, and is given {len(arguments)}")
    return substitute(value, dict(zip(names, arguments, strict=True))) if names else value


def apply(function: Term, argument: Term) -> Term:
    """A formula in x, such as an activation, at an argument."""
    return substitute(function, {"x": argument})


def rewrite(root: Term, op: str, change: Callable[[Term], Term]) -> Term:
    """Apply `change` to each node with this operator, innermost first.

    `change` must bring in no free variable that a binder in `root` could capture.
    """
    if op not in root.ops:
        return root
    done: dict[Term, Term] = {}
    for t in subterms(root):
        rebuilt = make(t.op, tuple(done[a] for a in t.args), t.data) if op in t.ops else t
        done[t] = change(rebuilt) if t.op == op else rebuilt
    return done[root]


def _sketch(t: Term, depth: int) -> str:
    if not t.args:
        return str(t.data if t.op in ("num", "var") else t.op)[:40]
    if not depth:
        return "..."
    parts = [_sketch(a, depth - 1) for a in t.args[:6]] + ["..."] * (len(t.args) > 6)
    if t.op == "cmp":
        relation = next((r for r, signs in RELATIONS.items() if signs == t.data), "?")
        return f"{parts[0]} {relation} {parts[1]}"
    if t.op == "sum":
        scaled = (f"{str(c)[:40]}*{p}" for c, p in zip(t.data, parts, strict=False))
        return f"({' + '.join(scaled)})"
    if t.op == "apply":
        return f"{t.data}({', '.join(parts)})"
    if t.op == "mul":
        return "*".join(f"{p}^{n}" for n, p in zip(t.data, parts, strict=False))
    return f"{t.op}({', '.join(parts)})"
