"""The line through a formula's variables along which its sides are drawn, and how much of it.

A scene comes in with its `sides` and `tests`, and goes out with one input and a fixed window.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from uaproof.kernel.claims.networks import exact
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    NIL,
    ZERO,
    all_of,
    call,
    compare,
    conjuncts,
    fresh,
    num,
    subterms,
    var,
)
from uaproof.numeric.floats import Floats
from uaproof.present.figures.scene import ROUNDING, Scene, along, domain_spans
from uaproof.present.formulas import show
from uaproof.present.tidy import tidy

APART = 0.04
"""The share of a figure's height at which two curves are plainly apart: about three line widths."""
MOST_VARIABLES = 6
"""Variables that are tried as the axis."""
_USUAL = ("x", "z", "x1", "t")
_STEPS = (1, 2, 0.5, 3, 0.2, 5, 0.1, 0.05, 10, 0.02, 0.01, 0.005, 0.002, 0.001, 1e-4)
_ROUND = np.array([0, *(sign * step for step in _STEPS for sign in (1, -1))])
"""Numbers that read well in a caption, the simplest first."""


def where_it_holds(scene: Scene, preferred: Sequence[str]) -> Scene | None:
    """The first line on which something varies, and on which floats agree with the claim."""
    for line in _axes(_solved(scene), preferred):
        points = _inside(line)
        slack = ROUNDING + 1e-3 * _height(line)
        if not any((line.excess(test, points) > slack).any() for test in line.tests):
            return line
    return None


def where_it_fails(scene: Scene, preferred: Sequence[str]) -> Scene | None:
    """A line through a counterexample, at which the sides are plainly apart if they can be."""
    scene = _solved(scene)
    is_known = len(scene.counterexample())
    ways = list(_from_the_centre(scene)) if is_known else []
    own = list(islice(_axes(scene, preferred), 3)) if is_known else []
    if own and not scene.tests:
        return own[0]
    tried = []
    for line in chain(
        ways,
        *map(_closer, ways),
        own,
        _elsewhere(scene, preferred),
        *map(_closer, own),
        *map(_worst, own),
    ):
        if _gap(line) >= APART * _height(line):
            return line
        tried.append(line)
    return tried[0] if tried else None


def where_it_errs(scene: Scene, within: float) -> Scene:
    """A line with a target and a network, marked where the error is plainly too large."""
    if scene.target is None or scene.output is None or not len(scene.counterexample()):
        return scene
    error, bound = scene.output - scene.target, num(exact(within))
    test = compare(call("abs", error), "<=", bound)
    line = replace(scene, sides=(error, bound, -bound), tests=(test,), spans=tuple(scene.window()))
    for marked in chain([line], _worst(line)):
        if _gap(marked) > APART * _height(marked):
            return replace(scene, point=marked.point, is_stated=marked.is_stated, spans=line.spans)
    return replace(scene, note=f"{scene.note} It fails by too little to see.".strip())


def _solved(scene: Scene) -> Scene:
    """The scene without the variables that equations of its domain give outright."""
    for test in conjuncts(scene.domain):
        if (test.op, test.data) != ("cmp", NIL) or len(scene.inputs) == 1:
            continue
        difference = normal(test.args[0] - test.args[1])
        for name in reversed(scene.inputs):
            if name not in difference.free or not difference.ops <= {"sum", "mul", "var", "num"}:
                continue
            slope = normal(derivative(difference, name))
            if slope.op == "num" and slope is not ZERO:
                value = tidy(normal(var(name) - difference / slope))
                rest = all_of(c for c in conjuncts(scene.domain) if c is not test)
                inputs = [other for other in scene.inputs if other != name]
                note = f"Here {name} = {show(value, 60)}."
                return _solved(replace(scene, domain=rest).substituted({name: value}, inputs, note))
    return scene


def _axes(scene: Scene, preferred: Sequence[str]) -> Iterator[Scene]:
    """The lines parallel to an axis that are worth drawing, the most telling first."""
    free = frozenset().union(*(side.free for side in scene.sides))
    names = [n for n in dict.fromkeys([*preferred, *_USUAL, *scene.inputs]) if n in scene.inputs]
    for name in [n for n in names if n in free][:MOST_VARIABLES]:
        if (line := scene.sliced([name])) and (line := _framed(line)) and _is_worth_drawing(line):
            yield line


def _framed(line: Scene) -> Scene | None:
    """The line with its window fixed, closer in if the domain fills too little of it."""
    line = replace(line, spans=tuple(line.window()))
    for _ in range(3):
        (low, high), inside = line.window()[0], _inside(line)[:, 0]
        if len(inside) > len(along(low, high)) / 4:
            return line
        known = np.concatenate([inside, line.counterexample()[:, 0]])
        if not len(known):
            break
        margin = np.ptp(known) / 4 + (high - low) / 500
        line = replace(line, spans=((known.min() - margin, known.max() + margin),))
    return None if line.is_thin() else line


def _inside(line: Scene) -> Floats:
    points = along(*line.window()[0])[:, None]
    kept: Floats = points[line.at(line.domain, points)]
    return kept


def _height(line: Scene) -> float:
    """How far the curves reach from lowest to highest, without what a pole adds."""
    points = np.concatenate([_inside(line), line.counterexample()])
    heights = np.concatenate([line.tame(side, line.at(side, points)) for side in line.sides])
    return float(np.ptp(heights)) if len(heights) else 0.0


def _is_worth_drawing(line: Scene) -> bool:
    """Whether each side has values that floats get right, and one of them varies."""
    heights = [y[np.abs(y) < 1e100] for y in (line.at(t, _inside(line)) for t in line.sides)]
    if not all(map(len, heights)) or not all(map(line.is_faithful, line.sides)):
        return False
    return any(np.ptp(y) > ROUNDING * (1 + np.abs(y).max()) for y in heights)


def _gap(line: Scene) -> float:
    """By how much the test fails at the counterexample."""
    return float(line.excess(line.tests[0], line.counterexample()[0]))


def _worst(line: Scene) -> Iterator[Scene]:
    """The same line, marked where the test fails by the most."""
    points = np.array([[float(f"{x:.3g}")] for x in _inside(line)[:, 0]]).reshape(-1, 1)
    (low, high), x = line.window()[0], points[:, 0]
    points = points[line.at(line.domain, points) & (low <= x) & (x <= high)]
    if len(points):
        worst = points[np.argmax(np.nan_to_num(line.excess(line.tests[0], points), nan=0))]
        moved = replace(line, point={line.inputs[0]: float(worst[0])}, is_stated=False)
        yield from filter(_is_worth_drawing, [moved])


def _closer(line: Scene) -> Iterator[Scene]:
    """Narrower and narrower windows about the counterexample."""
    (low, high), (centre,) = line.window()[0], line.counterexample()[0]
    size = max(abs(line.at(side, line.counterexample()[0])) for side in line.sides)
    for share in 4.0 ** -np.arange(1, 7) if _gap(line) > 10 * ROUNDING * size else ():
        span = centre - (centre - low) * share, centre + (high - centre) * share
        yield replace(line, spans=(span,))


def _elsewhere(scene: Scene, preferred: Sequence[str]) -> Iterator[Scene]:
    """Lines through another point, with round coordinates, at which the test fails by more."""
    size = len(scene.inputs)
    if not scene.tests or size > 2 * MOST_VARIABLES:
        return
    bases = [np.array([float(f"{v:.3g}") for v in p.round(4)]) for p in scene.counterexample()]
    moved = [base + step * axis for step in _ROUND for base in bases for axis in np.eye(size)]
    moved += [np.where(axis, v, base) for v in _ROUND for base in bases for axis in np.eye(size)]
    points = np.array([*moved, *np.random.default_rng(0).choice(_ROUND[:9], (2000, size))])
    points = points[scene.at(scene.domain, points) & (np.abs(points) < 1e6).all(axis=1)]
    sizes = 1 + sum(np.abs(scene.at(side, points)) for side in scene.sides)
    excess = np.nan_to_num(scene.excess(scene.tests[0], points) / sizes, nan=0)
    if excess.max(initial=0) < 1e3 * ROUNDING:
        return
    point = points[np.argmax(excess >= 0.7 * excess.max())]
    if not any(np.allclose(point, own, atol=0) for own in scene.counterexample()):
        named = dict(zip(scene.inputs, map(float, point), strict=True))
        yield from _axes(replace(scene, point=named, is_stated=False), preferred)


def _from_the_centre(scene: Scene) -> Iterator[Scene]:
    """For a trained model, the way from the centre of the domain to the counterexample."""
    if len(scene.inputs) < 3 or not scene.tests or "net" not in scene.tests[0].ops:
        return
    centre = dict(zip(scene.inputs, np.mean(domain_spans(scene), axis=1), strict=True))
    for t in subterms(scene.domain):
        if t.op == "sum" and len(t.free) == 1 and t.depth < 4 and t.ops <= {"sum", "var", "num"}:
            (name,) = t.free
            low, high = (scene.at(t, np.full(len(scene.inputs), v)) for v in (0.0, 1.0))
            centre[name] = low / (low - high)
    start, end = np.array(list(centre.values())), scene.counterexample()[0]
    if not np.isfinite(start).all() or not scene.at(scene.domain, start):
        return
    share = fresh("s", *map(var, scene.inputs))
    way = {
        name: num(exact(float(a))) + var(share) * exact(float(b - a))
        for name, a, b in zip(scene.inputs, start, end, strict=True)
    }
    note = f"From {share} = 0 to 1, the input goes from the domain's centre to the counterexample."
    line = replace(scene.substituted(way, [share], note), point={share: 1.0}, spans=((0.0, 1.0),))
    if _is_worth_drawing(line):
        yield line
