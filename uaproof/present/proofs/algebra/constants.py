"""A goal that compares constants, told by their values."""

from collections.abc import Iterable, Iterator

from flint import fmpq

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import NIL, Term, combination, total
from uaproof.present.document import MOST_ROWS, Block, Grid, Line, Paragraph, series
from uaproof.present.naming import defining, has_a_name, named, syntax_of
from uaproof.present.points import decimal, value_text
from uaproof.present.proofs.aims import Aim, as_said
from uaproof.present.proofs.bounds.places import Real
from uaproof.present.proofs.sentences import COMPARED, SHORT, verdict_on
from uaproof.present.rational import size

_MOST_STAGES, _MANY_DIGITS = 3, 15
_MOST_TERMS, _MOST_SUMMED = 6, 200
"""The terms of a sum that are listed, and those that are worked out to choose them."""
_NEGLIGIBLE = fmpq(1, 10**4)
"""The share of the largest term below which the others are given together."""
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
    so = ", so " if len(values) == 1 or all(map(_stages, values)) else ". Further, "
    start = [*series(first), so] if 0 < len(first) <= _MOST_STAGES else []
    sides = series([side, f" is {text}"] for side, text in values.items())
    working = [block for t in inner or values for block in term_by_term(t, aim.known)]
    return [*working, Paragraph("By calculation, ", *start, *sides, *verdict_on(*tests))]


def _terms(t: Term, scale: fmpq) -> Iterator[tuple[Term, fmpq]]:
    for part, weight in zip(t.args, t.data, strict=True):
        if part.op == "mul" and part.data == (1, 1) and part.args[0].op == "num":
            yield part.args[1], scale * weight * part.args[0].data
        elif part.op == "sum" and not has_a_name(part):
            yield from _terms(part, scale * weight)
        else:
            yield part, scale * weight


def term_by_term(defined: Term, known: State) -> list[Block]:
    """The terms that matter in the value of a definition that sums others. Nothing if many do."""
    if defined.op != "sum" or not has_a_name(defined):
        return []
    pairs = list(_terms(defined, fmpq(1)))
    if len(pairs) > _MOST_SUMMED or not any(has_a_name(part) for part, _ in pairs):
        return []
    values = [known.normal(combination([pair])) for pair in pairs]
    terms = [combination([(defining(part), weight)]) for part, weight in pairs]
    reals = list(filter(None, map(Real.of, values)))
    if len(reals) < len(terms) or len(terms) < 2:
        return []
    floor = _NEGLIGIBLE * max(real.size().high for real in reals)
    large = [i for i, real in enumerate(reals) if real.size().high > floor]
    if len(terms) <= _MOST_TERMS:
        large = list(range(len(terms)))
    if not 0 < len(large) <= _MOST_TERMS or any(size(named(terms[i])) > SHORT for i in large):
        return []
    rows: list[list[Line]] = [[terms[i], value_text(values[i]) or ""] for i in large]
    if rest := [value for i, value in enumerate(values) if i not in large]:
        rows.append([f"the other {len(rest)}, in all", value_text(normal(total(rest))) or ""])
    return [Grid([["term of ", defined], "value"], rows)]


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


def _written_tests(syntax: Term) -> list[Term]:
    if syntax.op == "infix" and syntax.data[0] == "and":
        return [test for part in syntax.args for test in _written_tests(part)]
    return [syntax]


def _as_written(goal: Term) -> dict[Term, Term]:
    """The author's form of each side whose argument was reduced to a number when it was read."""
    syntax, tests = syntax_of(goal), _comparisons(goal)
    written = _written_tests(syntax) if syntax is not None and not syntax.free else []
    if len(written) != len(tests) or any(t.op != "infix" or len(t.args) != 2 for t in written):
        return {}
    sides = [(test.args[0], own.args[0]) for test, own in zip(tests, written, strict=True)]
    return {
        side: own
        for side, own in sides
        if side.op == "abs" and side.args[0].op == "num" and (own.op, own.data) == ("named", "abs")
    }


def _table(tests: list[Term], values: dict[Term, str | None], aim: Aim) -> list[Block]:
    distances = list(filter(None, (_distance(side, aim) for side in values)))
    bounds = {(test.args[1], test.data) for test in tests}
    if len(distances) < len(values):
        written, rows = _as_written(aim.goal), list[list[Line]]()
        for side, text in values.items():
            rows += [row[:2] for row in [_distance(side, aim)] if row]
            rows.append([written.get(side, side), text or ""])
        return [Grid(["formula", "value"], rows), Paragraph("Each is as claimed.")]
    pairs = zip(distances, values.values(), strict=True)
    grid = Grid(["formula", "value", "claimed", "distance"], [[*row, d or ""] for row, d in pairs])
    (bound, signs), *others = bounds
    if others or signs not in COMPARED:
        return [grid, Paragraph("Each is as claimed.")]
    return [grid, Paragraph(f"Each distance is {COMPARED[signs]} ", bound, ".")]
