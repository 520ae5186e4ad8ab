"""The figure of a formula: which of its comparisons is drawn, and what is marked on it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    ANY,
    FALSE,
    NIL,
    TRUE,
    Term,
    all_of,
    any_of,
    make,
    negation,
    substitute,
    subterms,
)
from uaproof.present.figures import curves, lines
from uaproof.present.figures.scene import ROUNDING, Scene
from uaproof.present.figures.slopes import drawable
from uaproof.present.formulas import show
from uaproof.present.picture import Figure

LONGEST_NAME = 90
"""Characters of a formula that a legend or caption quotes."""
MOST_INPUTS = 8
"""A line through more inputs of a trained model says nothing of where a true claim is tight."""


class Part(NamedTuple):
    """A comparison, or a condition of calculus, that a formula asserts where `premises` hold."""

    test: Term
    premises: tuple[Term, ...] = ()


def parts(t: Term, premises: tuple[Term, ...] = ()) -> Iterator[Part]:
    """The formula is true where each of these is, apart from what has no picture."""
    if t.op == "not":
        t = _denied(t.args[0])
    if t.op == "xor":
        a, b = sorted(t.args, key=_interest)
        t = all_of([any_of([_denied(a), negation(b)]), any_of([a, b])])
    if t.op == "and":
        for part in t.args:
            yield from parts(part, premises)
    elif _is_by_cases(t):
        for case in t.args:
            condition, *asserted = case.args
            yield from parts(all_of(asserted), (*premises, condition))
    elif t.op == "or":
        yield from parts(t.args[-1], (*premises, *map(_denied, t.args[:-1])))
    elif t.op in ("cmp", "exists", "continuous") and t.free and t.args[:1] != t.args[1:]:
        yield Part(t, premises)


def _is_by_cases(t: Term) -> bool:
    """Whether it is "c and p, or not c and q", as `if(c, p, q)` is read."""
    if t.op != "or" or [case.op for case in t.args] != ["and", "and"]:
        return False
    first, second = t.args
    return second.args[0] is negation(first.args[0])


def _interest(condition: Term) -> tuple[bool, int]:
    """Of two equivalent conditions, the one with more in it is drawn where the other holds."""
    return _is_of_calculus(condition), condition.depth


def _is_of_calculus(condition: Term) -> bool:
    """Whether it asks for a derivative or a limit to exist, which floats cannot tell."""
    return not condition.ops.isdisjoint({"exists", "continuous"})


def _denied(t: Term) -> Term:
    """The negation of a condition, moved one level inwards."""
    if t.op == "cmp":
        return make("cmp", t.args, ANY ^ t.data)
    if t.op == "xor":
        return make("xor", (t.args[0], negation(t.args[1])))
    if t.op in ("and", "or"):
        return (any_of if t.op == "and" else all_of)(map(negation, t.args))
    return negation(t)


def figure(scene: Scene, formula: Term, wrong_at: Mapping[str, Term] | None) -> Figure | None:
    """`wrong_at` has the exact coordinates of the counterexample. It is None for a true formula."""
    found = list(parts(formula))
    if wrong_at is None:
        found = [part for part in found if not any(map(_is_of_calculus, part.premises))]
    if not found or "smooth" in formula.ops:
        return None
    if wrong_at is None:
        is_vast = "net" in formula.ops and len(scene.inputs) > MOST_INPUTS
        return None if is_vast else _true(scene, found)
    part = _failing(scene, found, wrong_at)
    if part is None:
        return None
    scene, terms = _restricted(scene, part, [part.test])
    if _is_lost_in_floats(scene, part.test, wrong_at):
        scene = replace(scene, point={})
    line = lines.where_it_fails(scene, _bound(part.test))
    which = f"The part that fails{_quoted(part)}." if found[1:] or part.premises else ""
    return _drawn(line, terms, which, is_equality=False) if line else None


def _true(scene: Scene, found: Sequence[Part]) -> Figure | None:
    """All comparisons at once if they share three sides, as a chain does, and else one."""
    tests = [part.test for part in found]
    is_chain = len(_sides(tests)) <= len(curves.LOOKS) and len({p.premises for p in found}) == 1
    groups = [tests] if is_chain else [[test] for test in tests[:3]]
    for part, drawn in zip(found, groups, strict=False):
        within, terms = _restricted(scene, part, drawn)
        if line := lines.where_it_holds(within, _bound(part.test)):
            is_whole = is_chain and not part.premises
            which = "" if is_whole else f"One part of the formula{_quoted(part)}."
            return _drawn(line, terms, which, is_equality=all(t.data == NIL for t in drawn))
    return None


def _failing(scene: Scene, found: list[Part], point: Mapping[str, Term]) -> Part | None:
    """The part that the counterexample breaks: by exact values, and then by floats."""

    def is_plainly(t: Term, truth: Term) -> bool:
        return "net" not in t.ops and normal(substitute(surely(t), point)) is truth

    suspects = [
        part
        for part in found
        if not is_plainly(all_of(part.premises), FALSE) and not is_plainly(part.test, TRUE)
    ]
    if len(found) == 1 or (len(suspects) == 1 and "net" not in suspects[0].test.ops):
        return suspects[0] if suspects else None
    worst, chosen = -ROUNDING, None
    for at in scene.counterexample():
        for part in suspects:
            if part.test.op == "cmp" and scene.at(drawable(all_of(part.premises)), at):
                excess = float(np.nan_to_num(scene.excess(drawable(part.test), at), nan=0))
                if excess > worst:
                    worst, chosen = excess, part
    return chosen


def _is_lost_in_floats(scene: Scene, test: Term, point: Mapping[str, Term]) -> bool:
    """Whether floats mistake if the sides have values, as they do for log(p) at p = exp(-5000)."""
    is_defined = normal(substitute(defined(test), point))
    if is_defined not in (TRUE, FALSE):
        return False
    values = [scene.at(side, scene.counterexample()) for side in scene.sides]
    return bool(np.isfinite(values).all()) != (is_defined is TRUE)


def _binder(test: Term) -> Term:
    return test.args[0] if test.op == "exists" else test


def _sides(tests: Sequence[Term]) -> list[Term]:
    """Both sides of each comparison, and the function that a condition of calculus is about."""
    found: list[Term] = []
    for test in map(_binder, tests):
        is_sides = test.op == "cmp"
        found += test.args if is_sides else [substitute(test.args[0], {test.data[0]: test.args[1]})]
    return list(dict.fromkeys(found))


def _bound(test: Term) -> list[str]:
    """The variables in which the test asks for a derivative, a limit or continuity."""
    binders = (t for t in subterms(test) if t.op in ("diff", "continuous", "limit"))
    return [name for t in binders for name in sorted(t.args[1].free)]


def _restricted(scene: Scene, part: Part, tests: Sequence[Term]) -> tuple[Scene, list[Term]]:
    """The scene of some tests where their premises hold, and the sides as they are written."""
    terms = _sides(tests)
    restricted = replace(
        scene,
        domain=drawable(all_of([scene.domain, *part.premises])),
        sides=tuple(map(drawable, terms)),
        tests=tuple(drawable(test) for test in tests if test.op == "cmp"),
        outside="Grey is where this is not claimed." if part.premises else scene.outside,
    )
    return restricted, terms


def _written(t: Term) -> str:
    """A formula for a legend, or nothing if it is too long."""
    text = show(t, 60)
    return text if len(text) <= LONGEST_NAME and "…" not in text else ""


def _quoted(part: Part) -> str:
    test, premises = _written(part.test), _written(all_of(part.premises))
    text = f": {test}" if test else ""
    return f"{text}, where {premises}" if part.premises and premises else text


def _drawn(line: Scene, terms: Sequence[Term], which: str, *, is_equality: bool) -> Figure | None:
    start, *places = {
        1: ("The function in the formula.", "the function"),
        2: ("The two sides of the formula.", "left side", "right side"),
        3: ("The terms of the formula.", "first term", "second term", "third term"),
    }[len(terms)]
    names = [_written(t) or place for t, place in zip(terms, places, strict=True)]
    named = list(zip(names, line.sides, strict=True))
    return curves.sides(line, named, which or start, may_differ=not is_equality)
