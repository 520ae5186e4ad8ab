"""One layer that separates a disc from what lies further out, by a polygon between the two."""

from collections.abc import Sequence
from decimal import ROUND_CEILING
from itertools import combinations, pairwise
from math import isqrt
from typing import NamedTuple

from flint import fmpq

from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import summands
from uaproof.kernel.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    combination,
    compare,
    make,
    num,
    rewrite,
    subterms,
    total,
    var,
)
from uaproof.kernel.geometry.polyhedra import Polyhedron, integral
from uaproof.present.document import Block, Display, Grid, Inline, Line, Paragraph
from uaproof.present.proofs.witnesses.one_layer import OneLayer, Unit, one_layer
from uaproof.present.text import numeral, rounded
from uaproof.present.tidy import tidy

_MOST_UNITS, _FEW_UNITS = 8, 4
"""Up to the second, each set of units that may be on is listed."""
_SCALE, _DIGITS = 1000, 3
"""Square roots are rounded up to this fraction, and corners are given to so many digits."""


class _Gap(NamedTuple):
    """The domain has one class where x^2 + y^2 <= inner, the other from outer on, and no more."""

    inner: fmpq
    outer: fmpq
    inner_class: int


def _square(task: Task) -> Term:
    return total(var(name) ** 2 for name in task.inputs)


def _in_the_square(task: Task, p: Term) -> tuple[fmpq, fmpq] | None:
    """The a and c for which p is a*(x^2 + y^2) + c."""
    parts = dict(summands(p))
    a, c = parts.get(normal(var(task.inputs[0]) ** 2), fmpq()), parts.get(ONE, fmpq())
    return (a, c) if a and normal(p - a * _square(task) - c) is ZERO else None


def _gap(task: Task) -> _Gap | None:
    """None unless the domain and the classes depend only on the distance from the origin."""
    conditions = [normal(task.domain), normal(task.formulas[0])]
    tests = [t for t in subterms(*conditions) if t.op == "cmp"]
    lines = {t: line for t in tests if (line := _in_the_square(task, t.args[0]))}
    if len(lines) < len(tests):
        return None

    def holds(condition: Term, level: fmpq) -> bool:
        values = {t: make("cmp", (num(a * level + c), ZERO), t.data) for t, (a, c) in lines.items()}
        return normal(rewrite(condition, "cmp", values.__getitem__)) is TRUE

    ends = sorted({fmpq(), *(-c / a for a, c in lines.values() if c / a < 0)})
    last = ends[-1] + 1
    pieces = [*((end, end) for end in ends), *pairwise([*ends, last])]
    found = sorted(
        (low, high, int(holds(conditions[1], (low + high) / 2)))
        for low, high in pieces
        if holds(conditions[0], (low + high) / 2)
    )
    if len({label for _, _, label in found}) < 2:
        return None
    inner = max(high for _, high, label in found if label == found[0][2])
    outer = min(low for low, _, label in found if label != found[0][2])
    return _Gap(inner, outer, found[0][2]) if inner < outer else None


def _facing_out(layer: OneLayer, sign: int) -> OneLayer | None:
    """The same layer times the sign, if each unit then lowers it away from the origin."""
    units, bias = [], sign * layer.bias
    for unit in layer.units:
        outgoing = sign * unit.outgoing
        if outgoing > 0 and layer.op == "step":  # Off its line, step(z) is 1 - step(-z).
            turned = [-w for w in unit.weights]
            units.append(Unit(-outgoing, tidy(normal(-unit.argument)), turned, -unit.bias))
            bias += outgoing
        else:
            units.append(unit._replace(outgoing=outgoing))
    is_such = bias > 0 and all(unit.outgoing < 0 for unit in units)
    return OneLayer(layer.op, units, bias) if is_such else None


def _largest(units: Sequence[Unit], level: fmpq) -> fmpq:
    """A bound on the sum of their arguments where x^2 + y^2 <= level."""
    columns = zip(*(unit.weights for unit in units), strict=True)
    square = level * sum((sum(column, fmpq()) ** 2 for column in columns), fmpq()) * _SCALE**2
    root = isqrt(int(square.floor()))
    return fmpq(root + (root * root < square), _SCALE) + sum(unit.bias for unit in units)


def _on_the_disc(gap: _Gap, task: Task) -> list[Inline]:
    return [
        f"Class {gap.inner_class} lies in the disc ",
        compare(_square(task), "<=", gap.inner),
        ". By the Cauchy-Schwarz inequality, the size of a linear function on it is at most the "
        "radius times the length of its vector of coefficients.",
    ]


def _inside_by_subsets(layer: OneLayer, gap: _Gap, task: Task, name: str) -> list[Block]:
    """That each affine function which a layer of relus can be is positive on the inner disc."""
    if len(layer.units) > _FEW_UNITS:
        return []
    rows: list[list[Line]] = []
    for size in range(1, len(layer.units) + 1):
        for units in combinations(layer.units, size):
            drops = [
                Unit(
                    u.outgoing,
                    u.argument,
                    [-u.outgoing * w for w in u.weights],
                    -u.outgoing * u.bias,
                )
                for u in units
            ]
            if (least := layer.bias - _largest(drops, gap.inner)) <= 0:
                return []
            formula = combination([(ONE, layer.bias), *((u.argument, u.outgoing) for u in units)])
            rows.append([tidy(normal(formula)), least])
    return [
        Paragraph(
            *_on_the_disc(gap, task),
            f" Depending on which units are on, {name} is {numeral(layer.bias)} or one of these:",
        ),
        Grid(["formula", "on the disc, at least"], rows),
        Paragraph(f"So {name} is positive on the disc."),
    ]


def _inside(layer: OneLayer, gap: _Gap, task: Task, name: str) -> list[Block]:
    """That the layer is positive on the inner disc."""
    tops = [_largest([unit], gap.inner) for unit in layer.units]
    drops = [-unit.outgoing * top for unit, top in zip(layer.units, tops, strict=True) if top > 0]
    apart = ", apart from the units' own lines" * (layer.op == "step" and max(tops) == 0)
    end = f"So no unit is on there{apart}, and {name} is {numeral(layer.bias)}."
    if layer.op == "step" and drops:
        return []
    if drops and sum(drops) < layer.bias:
        end = f"So {name} is at least {numeral(layer.bias - sum(drops))} there."
    elif drops:
        pairs = max((_largest(two, gap.inner) for two in combinations(layer.units, 2)), default=1)
        if pairs > 0 or max(drops) >= layer.bias:
            return _inside_by_subsets(layer, gap, task, name)
        end = (
            f"In the same way, any two of these add up to at most {numeral(pairs)}. So at most one "
            f"unit is on at a time, and {name} is at least {numeral(layer.bias - max(drops))}."
        )
    rows: list[list[Line]] = [[u.argument, top] for u, top in zip(layer.units, tops, strict=True)]
    return [
        Paragraph(*_on_the_disc(gap, task), " That gives these bounds:"),
        Grid(["a unit's argument", "is at most"], rows),
        Paragraph(end),
    ]


def _walls(layer: OneLayer, task: Task, most: int) -> dict[Term, tuple[int, ...]]:
    """Inequalities that hold where the layer is not negative, each from at most so many units."""
    found = {}
    for size in range(1, most + 1):
        for units in combinations(layer.units, size):
            if layer.op == "step" and (size > 1 or layer.bias + units[0].outgoing >= 0):
                continue
            rows = [[-u.outgoing * w for w in (*u.weights, u.bias)] for u in units]
            *weights, bias = (sum(column, fmpq()) for column in zip(*rows, strict=True))
            room = layer.bias * (layer.op == "relu") - bias
            scale = 1 / abs(units[0].outgoing) if size == 1 else fmpq(1)
            left = combination(zip(map(var, task.inputs), weights, strict=True))
            found[compare(tidy(normal(scale * left)), "<=", scale * room)] = integral(
                [*(-w for w in weights), room]
            )
    return found


def _outside(layer: OneLayer, gap: _Gap, task: Task, name: str) -> list[Block]:
    """That the layer is negative beyond a polygon, which the outer class does not reach."""
    for most in (1, 2):
        walls = _walls(layer, task, most)
        polygon = Polyhedron.within(2, walls.values())
        if polygon is None or polygon.lines or not all(ray[-1] for ray, _ in polygon.rays):
            continue
        corners = sorted((fmpq(x, t), fmpq(y, t)) for (x, y, t), _ in polygon.rays)
        if all(x * x + y * y < gap.outer for x, y in corners):
            break
    else:
        return []
    why = f"A single unit that is on makes {name} negative. So where it is not negative, we have"
    if layer.op == "relu":
        kept = "any one unit" if most == 1 else "any one or two units"
        why = (
            f"A relu is at least its argument, and at least 0. Put the argument in place of {kept} "
            f"and 0 in place of the others: that does not lower {name}. So where {name} is not "
            "negative, we have"
        )
    rows: list[list[Line]] = [
        [
            f"({rounded(x, _DIGITS)}, {rounded(y, _DIGITS)})",
            rounded(x * x + y * y, _DIGITS, ROUND_CEILING),
        ]
        for x, y in corners
    ]
    return [
        Paragraph(why),
        *(Display(test) for test, wall in walls.items() if wall in polygon.walls),
        Paragraph("These inequalities bound a polygon with about these corners:"),
        Grid(["corner", [_square(task), " is at most"]], rows),
        Paragraph(
            "The corners lie in the disc ",
            compare(_square(task), "<", gap.outer),
            f", and so does the whole polygon, as a disc is convex. Class {1 - gap.inner_class} "
            f"lies outside that disc, so there {name} is negative.",
        ),
    ]


def by_a_polygon(task: Task, output: Term) -> list[Block]:
    """Why the output has the right sign. Nothing for other tasks, or if these bounds fail."""
    layer = one_layer(output, task.inputs) if len(task.inputs) == 2 else None
    if layer is None or len(layer.units) > _MOST_UNITS or (gap := _gap(task)) is None:
        return []
    if (turned := _facing_out(layer, 1 if gap.inner_class else -1)) is None:
        return []
    name = "the output" if gap.inner_class else "g"
    lead: list[Inline] = [] if gap.inner_class else ["Let g be minus the output. "]
    if [u.argument for u in turned.units] != [u.argument for u in layer.units]:
        steps = ((make("step", (u.argument,), task.tie), u.outgoing) for u in turned.units)
        rewritten = combination([(ONE, turned.bias), *steps])
        lead += [f"Off the units' lines step(z) = 1 − step(−z), so {name} is ", rewritten, "."]
    inside, outside = _inside(turned, gap, task, name), _outside(turned, gap, task, name)
    return [*[Paragraph(*lead)] * bool(lead), *inside, *outside] if inside and outside else []
