"""Which terms are well formed. `make` builds any node, and a rule may assume this of its hints.

Rules read a term by its form, so two of them could read a malformed one in two ways.
"""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, get_args

from uaproof.kernel.core import limits
from uaproof.kernel.core.functions import ARITY
from uaproof.kernel.core.logic import Sort
from uaproof.kernel.core.steps import Step, require
from uaproof.kernel.core.terms import BINDERS, CONDITIONS, FOLDS, LOGICAL, RELATIONS, Term

_ARITY = (
    ARITY
    | dict.fromkeys(["num", "var", "pi", "true", "false"], 0)
    | dict.fromkeys(["not", "smooth", "exists", "total"], 1)
    | dict.fromkeys(["cmp", "xor", "diff", "limit", "continuous", "guard"], 2)
    | dict.fromkeys(["if", "integral", *FOLDS, "iterate", "nth_diff"], 3)
)
_NOT_IN_NETWORKS = LOGICAL | {"smooth", "member"}
"""The `ops` of a `net` term leave out those of its formulas, so no rule would see these there."""


def _is_order(data: tuple[str, int]) -> bool:
    return isinstance(data[1], int) and 0 <= data[1] <= limits.DERIVATIVE


_IS_DATA: dict[str, Callable[[Any], bool]] = {
    "mul": lambda data: all(isinstance(n, int) and abs(n) <= limits.DEGREE for n in data),
    "cmp": lambda data: data in RELATIONS.values(),
    "step": lambda data: data in (0, 1, None),
    "smooth": _is_order,
    "diff": _is_order,
    "limit": lambda data: data[1] in ("", "+", "-", "inf", "-inf"),
    "forall": lambda data: data[1] in get_args(Sort),
    "net": lambda data: 0 <= data[1] < data[0].outputs,
}


def require_node(op: str, args: tuple[Term, ...], data: Any) -> None:
    """Reject an operation with data or arguments that do not fit it."""
    fits = _has_arity(op, args, data) and (op not in _IS_DATA or _IS_DATA[op](data))
    require(fits, "a malformed term", op[:40])
    tests = [a.op in CONDITIONS for a in args]
    if op in ("if", "forall"):
        require(tests == [True, False, False][: len(args)], "a mistyped term", op)
    elif op == "guard":
        require(tests == [False, True], "a mistyped term", op)
    else:
        joins = op in ("not", "and", "or", "xor")
        require(all(test == joins for test in tests), "a mistyped term", op)
    require(op == "lambda" or all(a.op != "lambda" for a in args), "a function is no number", op)
    require(op != "exists" or args[0].op in BINDERS | {"nth_diff"}, "a malformed exists")


def _has_arity(op: str, args: tuple[Term, ...], data: Any) -> bool:
    match op:
        case "sum" | "mul":
            return len(data) == len(args) > 0
        case "and" | "or" | "apply":
            return len(args) > 0
        case "lambda":  # With a length, it lists the entries of a vector.
            return len(args) == 1 or (len(args) == 2 and args[1].op != op)
        case "forall":
            return len(args) == 1 or (len(args) == 3 and data[1] == "whole")
        case "net":
            return len(args) == len(data[0].inputs)
    return _ARITY.get(op) == len(args)


def require_term(t: Term) -> None:
    """Reject a term with a malformed node, in it or in one of its networks."""
    if "well formed" in t.memo:
        return
    require_node(t.op, t.args, t.data)
    for arg in t.args:
        require_term(arg)
    for formula in t.data[0].formulas if t.op == "net" else ():
        is_plain = formula.op not in CONDITIONS and formula.ops.isdisjoint(_NOT_IN_NETWORKS)
        require(is_plain, "a network hides a formula that is not plain", formula)
        require_term(formula)
    t.memo["well formed"] = True


def require_hints(step: Step) -> None:
    """Reject a step with a malformed term. Its inner steps have their own turn."""
    waiting = _parts(step)
    while waiting:
        hint = waiting.pop()
        if isinstance(hint, Term):
            require_term(hint)
        elif isinstance(hint, tuple | list):
            waiting += hint
        elif isinstance(hint, dict):
            waiting += hint.values()
        elif not isinstance(hint, Step):
            waiting += _parts(hint)


def _parts(value: Any) -> list[Any]:
    return [getattr(value, name) for name in _field_names(value.__class__)]


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(f.name for f in fields(kind) if f.init) if is_dataclass(kind) else ()
