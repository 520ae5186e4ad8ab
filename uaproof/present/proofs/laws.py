"""The definitions and laws that explanations quote."""

from collections.abc import Collection, Sequence

from uaproof.kernel.core.functions import ANALYTIC, DERIVED
from uaproof.kernel.core.terms import (
    NIL,
    PI,
    ZERO,
    Term,
    apply,
    call,
    compare,
    make,
    substitute,
    var,
)
from uaproof.present.document import (
    Block,
    Line,
    Paragraph,
    series,
)

_T, _S, _A = var("t"), var("s"), var("a")
WITH_CASES = frozenset({*DERIVED, "relu", "step", "floor", "if"}) - {"pow"}
BY_RELU = {
    "abs": compare(call("abs", _T), "==", call("relu", _T) + call("relu", -_T)),
    "max": compare(call("max", _S, _T), "==", _T + call("relu", _S - _T)),
    "min": compare(call("min", _S, _T), "==", _S - call("relu", _S - _T)),
    **{
        op: compare(call(op, _T, _S), "==", DERIVED[op](_T, _S))
        for op in ("leaky_relu", "elu", "mod")
    },
}
DEFINITIONS = {
    op: compare(call(op, _T), "==", apply(function.definition, _T))
    for op, function in ANALYTIC.items()
    if function.definition
} | {"tanh": compare(call("tanh", _T), "==", (call("exp", 2 * _T) - 1) / (call("exp", 2 * _T) + 1))}
MIRROR = compare(call("relu", -_T), "==", call("relu", _T) - _T)
_ELU = make("if", (compare(_T, ">", 0), _T, _A * (call("exp", _T) - 1)))
_LEAKY = make("if", (compare(_T, ">", 0), _T, _A * _T))
_LESS_KNOWN = {
    "elu": compare(call("elu", _T, _A), "==", _ELU),
    "leaky_relu": compare(call("leaky_relu", _T, _A), "==", _LEAKY),
    **{op: DEFINITIONS[op] for op in ("gelu", "silu", "softplus")},
}


_ERF = compare(
    call("erf", _T),
    "==",
    make("integral", (2 * call("exp", -(_S**2)) / call("sqrt", PI), ZERO, _T), (_S.data,)),
)


def by_definition(t: Term) -> Term:
    """A call of one of the `DEFINITIONS`, written out."""
    return substitute(DEFINITIONS[t.op].args[1], {_T.data: t.args[0]})


def reminders(ops: Collection[str], written: Sequence[Term]) -> list[Block]:
    """The definitions that a student may not have met, unless the proof has them already.

    They are those of the claim's operators, and of any that the proof brings in.
    """
    given = {(t.args[0].op, t.args[1].ops) for t in written if t.op == "cmp" and t.data == NIL}
    new = {op for t in written for op in t.ops}.difference(ops)
    used = (law for op, law in _LESS_KNOWN.items() if op in ops or op in new)
    laws: list[Line] = [law for law in used if (law.args[0].op, law.args[1].ops) not in given]
    laws += ["its derivative is the sigmoid"] * (
        "softplus" in new and laws[-1:] == [DEFINITIONS["softplus"]]
    )
    laws += [_ERF] * ("erf" in new and "gelu" not in ops)
    return [Paragraph("Recall that ", *series(laws), ".")] if laws else []
