"""A goal that compares constants, told by their values."""

from collections.abc import Iterable

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import NIL, Term, combination
from uaproof.present.document import MOST_ROWS, Block, Grid, Line, Paragraph, series
from uaproof.present.naming import has_a_name
from uaproof.present.points import decimal, value_text
from uaproof.present.proofs.aims import Aim, as_said
from uaproof.present.proofs.sentences import COMPARED, verdict_on

_MOST_STAGES, _MANY_DIGITS = 3, 15
_WITH_CASES = frozenset({"relu", "abs", "max", "min", "step", "sign", "floor", "if"})


def _comparisons(goal: Term) -> list[Term]:
    goal = as_said(goal)
    return (
        [test for part in goal.args for test in _comparisons(part)] if goal.op == "and" else [goal]
    )


def _distance(side: Term, aim: Aim) -> list[Line]:
    """For abs(formula - number): the formula, its value and the number."""
    if side.op != "abs" or side.args[0].op != "sum":
        return []
    terms = list(zip(side.args[0].args, side.args[0].data, strict=True))
    formula = combination((t, scale) for t, scale in terms if t.op != "num")
    number = normal(formula - side.args[0])
    return [formula, value_text(aim.known.normal(formula)) or "", number]


def by_calculation(aim: Aim) -> list[Block]:
    """The value of each side. Nothing unless the facts make them all constants."""
    tests = [test for test in _comparisons(aim.goal) if test not in aim.shown]
    if any(test.op != "cmp" for test in tests) or not aim.follows(aim.goal):
        return []
    if aim.goal.ops & _WITH_CASES and not aim.goal.free <= aim.known.solved.keys():
        return []  # It is constant only because a case is known, which has to be said.
    values: dict[Term, str | None] = {}
    for test in tests:
        left, right = (aim.known.normal(side) for side in test.args)
        if left.free or right.free or (test.data == NIL and left.op != "num"):
            return []
        for side, value, other in zip(test.args, (left, right), (right, left), strict=True):
            if side.args:
                values[side] = value_text(value, other)
    if not values or not all(values.values()) or len(values) > MOST_ROWS:
        return []
    if len(values) > 2:
        return [Paragraph("Work out the values:"), *_table(tests, values, aim)]
    inner = dict.fromkeys(part for side in values for part in _stages(side))
    first: list[Line] = [[t, f" is {text}"] for t in inner if (text := _precisely(t, values, aim))]
    start = [*series(first), ", so "] if 0 < len(first) <= _MOST_STAGES else []
    sides = series([side, f" is {text}"] for side, text in values.items())
    return [Paragraph("By calculation, ", *start, *sides, *verdict_on(*tests))]


def _precisely(part: Term, sides: Iterable[Term], aim: Aim) -> str | None:
    """The value of a part, to more digits if a number that is taken from it hides them."""
    value = aim.known.normal(part)
    numbers = (row[2] for side in sides if (row := _distance(side, aim)) and row[0] is part)
    near = (
        number
        for number in numbers
        if isinstance(number, Term)
        and any(decimal(number, digits) == decimal(value, digits) for digits in (3, 4))
    )
    if value.op != "num" and any(near) and (text := decimal(value, _MANY_DIGITS)):
        return f"about {text}"
    return value_text(value)


def _stages(side: Term) -> list[Term]:
    """The calls whose values a sum, or the size of one, is made of."""
    if side.op in ("abs", "sum") and not has_a_name(side):
        parts = (a for a in side.args if a.args)
        return [t for a in parts for t in (_stages(a) if a.op == "sum" else []) or [a]]
    return []


def _table(tests: list[Term], values: dict[Term, str | None], aim: Aim) -> list[Block]:
    distances = list(filter(None, (_distance(side, aim) for side in values)))
    bounds = {(test.args[1], test.data) for test in tests}
    if len(distances) < len(values):
        grid = Grid(["formula", "value"], [[side, text or ""] for side, text in values.items()])
        return [grid, Paragraph("Each is as claimed.")]
    pairs = zip(distances, values.values(), strict=True)
    grid = Grid(["formula", "value", "claimed", "distance"], [[*row, d or ""] for row, d in pairs])
    (bound, signs), *others = bounds
    if others or signs not in COMPARED:
        return [grid, Paragraph("Each is as claimed.")]
    return [grid, Paragraph(f"Each distance is {COMPARED[signs]} ", bound, ".")]
