"""Values at a point, and what goes wrong there, in words."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from flint import fmpq

from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.analysis.laws import is_zero
from uaproof.kernel.claims.propositions import Matches
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.functions import RIGID, defined, surely
from uaproof.kernel.core.normal import Knowledge, is_true, normal
from uaproof.kernel.core.ranges import flipped
from uaproof.kernel.core.terms import (
    BINDERS,
    FALSE,
    NEG,
    NIL,
    POS,
    TRUE,
    ZERO,
    Term,
    all_of,
    call,
    make,
    num,
    rewrite,
    substitute,
)
from uaproof.present.formulas import show
from uaproof.present.naming import named
from uaproof.present.networks import written_out
from uaproof.present.proofs import Coordinate
from uaproof.present.quantifiers import implication
from uaproof.present.text import brief, listed, natural, numeral, plural, rounded
from uaproof.present.tidy import tidy

Values = Mapping[str, Term]
SHORT = 48
"""Characters up to which a formula is quoted in a sentence."""
_MOST_PLACES = 12
MOST_QUOTED = 8
"""Coordinates of a point that a sentence gives."""

_SHOULD_BE = {
    NEG: "below ",
    NEG | NIL: "at most ",
    NIL: "",
    NEG | POS: "other than ",
    NIL | POS: "at least ",
    POS: "above ",
}


def decimal(constant: Term, digits: int = 6) -> str | None:
    """A constant to that many digits, if it can be enclosed so closely."""
    for bits in (128, 1024):
        low, high, *_ = enclose(constant, bits=bits)
        if low is not None and high is not None and (high - low) * 10 ** (digits + 1) <= abs(low):
            return rounded(low, digits)
    return None


def value_text(constant: Term, unlike: Term | None = None) -> str | None:
    """A constant in normal form, exactly or as "about" a decimal; None if it is not worked out.

    The decimal has enough digits to tell it from `unlike`.
    """
    if constant.op == "num" and len(numeral(constant.data)) <= (14 if unlike else 24):
        return numeral(constant.data)
    if constant.free or not constant.ops <= RIGID - {"smooth"}:
        return None
    if (near := decimal(constant, 6)) and re.fullmatch(r"-?[\d.]{1,4}", near):
        guess = fmpq(*Decimal(near).as_integer_ratio())
        if is_true(constant, "==", num(guess)):
            return numeral(guess)
    for digits in (6, 12, 30):
        near = decimal(constant, digits)
        if unlike is None or unlike is constant or near != decimal(unlike, digits):
            break
    else:
        if unlike and (gap := decimal(normal(constant - unlike), 3)):
            way = "minus" if gap[0] == "-" else "plus"
            if unlike.op == "num":
                return f"{numeral(unlike.data)} {way} about {gap.lstrip('-')}"
            return f"about {near} (the other side {way} about {gap.lstrip('-')})"
    if constant.op == "num" and near == numeral(constant.data):
        return near
    return f"about {near}" if near else _named(tidy(constant), "") or None


def _coordinate(value: Coordinate) -> str:
    """A value with the sign that goes before it, such as "= log(2) ≈ 0.693147"."""
    if isinstance(value, tuple):
        low, high = value
        narrow = (high - low) * 10**10 < abs(low)
        return f"≈ {rounded(low, 9)}" if narrow else f"between {brief(low)} and {brief(high)}"
    if value.op == "num":
        return f"= {brief(value.data)}".replace("= about", "≈")
    exact, near = _named(tidy(value), ""), None if value.free else decimal(value)
    return " ".join([f"= {exact}"] * bool(exact) + [f"≈ {near}"] * bool(near)) or f"= {show(value)}"


def at(point: Mapping[str, Coordinate]) -> str:
    """Such as "x = 1/2, y = 0". Of many coordinates, only the first few are given."""
    is_long = len(point) > MOST_QUOTED
    if is_long and len(set(point.values())) == 1:
        return f"all {len(point):,} coordinates {_coordinate(next(iter(point.values())))}"
    shown = [f"{name} {_coordinate(value)}" for name, value in list(point.items())[:MOST_QUOTED]]
    return ", ".join(shown + [f"… ({plural(len(point), 'coordinate')})"] * is_long)


def coordinates(values: Iterable[Term]) -> str:
    """Such as "(1/2, 0)"."""
    shown = [(value_text(v) or show(v)).replace("about ", "≈") for v in values]
    shown = shown if len(shown) <= 12 else [*shown[:8], "…"]
    return shown[0] if len(shown) == 1 else f"({', '.join(shown)})"


def places(points: Sequence[Iterable[fmpq]]) -> str:
    """Such as "(0, 0) and (1, 0)". Of many points, only the first few are given."""
    shown = [coordinates(map(num, point)) for point in points[:_MOST_PLACES]]
    return listed(shown) if len(points) <= _MOST_PLACES else ", ".join([*shown, "…"])


def in_order(point: Mapping[str, Coordinate], inputs: Sequence[str]) -> dict[str, Coordinate]:
    """The point with its inputs first, and 0 for an input that plays no part."""
    return {name: point.get(name, ZERO) for name in [*inputs, *sorted(point, key=natural)]}


def exact_part(point: Mapping[str, Coordinate]) -> dict[str, Term]:
    return {name: value for name, value in point.items() if isinstance(value, Term)}


def _named(t: Term, otherwise: str) -> str:
    text = show(written_out(named(t)), 40)
    return text if len(text) <= SHORT else otherwise


class _Place:
    """A point, with what a proof has found there of limits, derivatives and integrals."""

    def __init__(
        self,
        values: Values,
        known: Knowledge | None = None,
        functions: Values | None = None,
    ) -> None:
        self.values, self.functions, self.knowledge = values, functions or {}, Knowledge()
        if known is not None:
            self.knowledge.values, self.knowledge.unfolds = known.values, known.unfolds

    def value(self, t: Term) -> Term:
        return self.knowledge.normal(substitute(rewrite(t, "smooth", self._given), self.values))

    def _given(self, t: Term) -> Term:
        name, order = t.data
        return (
            make("diff", (self.functions[name], t.args[0]), ("x", order))
            if name in self.functions
            else t
        )

    def undefined(self, t: Term) -> str | None:
        """Which part has no value, if that is plain."""
        if self.value(defined(t)) is not FALSE:
            return None
        while t.op not in BINDERS:
            parts = t.args
            if t.op == "if" and (test := self.value(surely(parts[0]))) in (TRUE, FALSE):
                parts = parts[0], parts[1 if test is TRUE else 2]
            inner = next((a for a in parts if self.value(defined(a)) is FALSE), None)
            if inner is None or (t.op == "if" and inner is ZERO / ZERO):
                break
            t = inner
        verb = "does not exist" if t.op in BINDERS else "is undefined"
        return f"{_named(t, 'a part of the formula')} {verb}"

    def sides(self, test: Term) -> str | None:
        """The values of the sides of a comparison, but for a number or a variable."""
        values = [self.value(side) for side in test.args]
        facts = [
            (_named(side, name) if side.args else name, value_text(value, other))
            for side, name, value, other in zip(
                test.args, ("the left side", "the right side"), values, values[::-1], strict=True
            )
            if side.args or (side.op != "num" and test.args[0].args != test.args[1].args)
        ]
        known = facts and all(text for _, text in facts)
        return listed(f"{name} is {text}" for name, text in facts) if known else None


def evaluation(formula: Term, known: Knowledge | None = None) -> str | None:
    """The values in a comparison that has no variables, as a clause."""
    return _Place({}, known).sides(formula) if formula.op == "cmp" and not formula.free else None


def failure(
    formula: Term,
    values: Values,
    known: Knowledge | None = None,
    functions: Values | None = None,
) -> str:
    """Why a formula fails at a point, with these smooth functions, as a clause."""
    place = _Place(values, known, functions)
    if found := place.undefined(formula):
        return found
    if (split := implication(formula)) and place.value(surely(all_of(split[0]))) is TRUE:
        return f"the premise holds, and {failure(split[1], values, known, functions)}"
    while formula.op == "and":
        if (
            part := next((a for a in formula.args if place.value(surely(a)) is FALSE), None)
        ) is None:
            break
        formula = part
    if formula.op == "or" and len(formula.args) <= 3 and place.value(defined(formula)) is TRUE:
        return "; and ".join(failure(a, values, known, functions) for a in formula.args)
    if place.value(defined(formula)) is not TRUE:
        return f"{_named(formula, 'the formula')} is false or undefined"
    if formula.op == "cmp":
        left, right = (numeral(t.data) if t.op == "num" else "" for t in formula.args)
        facts = f"the left side is {left}" if left and right else place.sides(formula)
        if facts and (left or right):
            signs = formula.data if right else flipped(formula.data)
            return f"{facts}, but should be {_SHOULD_BE[signs]}{right or left}"
        if facts and is_zero(place.value(formula.args[0] - formula.args[1])):
            facts += ", and the two are exactly equal"
        if facts and formula.data == NIL:
            return f"{facts}, so they differ"
        if facts:
            return f"{facts}, but the first should be {_SHOULD_BE[formula.data]}the second"
    binder = formula.args[0] if formula.op == "exists" else formula
    if binder.op in ("diff", "continuous"):
        lack = "differentiable" if binder.op == "diff" else "continuous"
        return f"{_named(binder.args[0], 'the function')} is not {lack} in {binder.data[0]}"
    return f"{_named(formula, 'the formula')} is false"


def mismatch(matches: Matches, values: Values, wanted: Sequence[Term] | None = None) -> str:
    """What the network gives at a point where it is wrong and what was wanted, as a clause.

    `wanted` is the target there, if it comes from a table.
    """
    task, place = matches.task, _Place(values)
    wanted = [place.value(t) for t in (task.formulas if wanted is None else wanted)]
    for output in matches.outputs:
        if found := place.undefined(output):
            return found
    given = [place.value(t) for t in matches.outputs]
    if task.classes:
        named = zip(task.classes, given, strict=True)
        scores = listed(f"{value_text(value)} for {name}" for name, value in named)
        winner = task.classes[wanted.index(TRUE)]
        return f"the outputs are {scores}, but that for {winner} should be strictly largest"
    pairs = list(zip(given, wanted, strict=True))
    index = (
        next((k for k, pair in enumerate(pairs) if _is_wrong(task, *pair)), None)
        if len(pairs) > 1
        else 0
    )
    if index is None:
        return "the network does not match the target"
    output, target = pairs[index]
    if (text := value_text(output, None if task.classifies else target)) is None:
        return "the network does not match the target"
    start = f"output {index + 1} is {text}" if len(pairs) > 1 else f"the network gives {text}"
    if task.classifies:
        if target not in (TRUE, FALSE):
            return f"{start}, which is the wrong class"
        label, side = (1, "positive") if target is TRUE else (0, "negative")
        return f"{start}, but class {label} needs a {side} output"
    text = value_text(target, output) or show(target)
    if task.within is ZERO or isinstance(task.within, str):
        return f"{start}, but the target is {text}"
    error = value_text(normal(call("abs", output - target)), normal(task.within))
    size = f"of {error}, which is " if error else "of "
    return f"{start} and the target is {text}: an error {size}more than {show(task.within)}"


def _is_wrong(task: Task, given: Term, wanted: Term) -> bool:
    return not isinstance(task.within, str) and normal(task.right([given], [wanted])) is FALSE
