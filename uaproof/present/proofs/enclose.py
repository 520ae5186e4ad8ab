"""Bounds by interval arithmetic and Taylor models."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import isfinite

from uaproof.kernel.analysis.boxes import Box, Side
from uaproof.kernel.analysis.rules.enclose import Enclose
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import BINDERS, NIL, Term, all_of, make, var
from uaproof.present.document import Block, Grid, Inline, Line, Paragraph, series
from uaproof.present.formulas import show
from uaproof.present.points import evaluation
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.aims import Aim, conjuncts, margin
from uaproof.present.proofs.sampling import by_sampling
from uaproof.present.proofs.sentences import LONGEST, SHORT, said
from uaproof.present.rational import plainest, size
from uaproof.present.text import brief, capital, listed
from uaproof.present.tidy import tidy

_MOST_PLACES = 9
"""Rows up to which a table lists every turning point."""
_SLOPE = 25
"""Nodes up to which a derivative helps a reader to find the turning points."""


def _side(name: str, side: Side) -> Line:
    low = "(-∞" if side[0] is None else f"[{brief(side[0])}"
    high = "∞)" if side[1] is None else f"{brief(side[1])}]"
    return [var(name), f" in {low}, {high}"]


def _method(steps: Sequence[Enclose]) -> str:
    is_taylor = any(letter.isupper() for step in steps for letter in step.tree)
    return (
        "a Taylor polynomial with a bound on its remainder" if is_taylor else "interval arithmetic"
    )


def _cutting(sides: Mapping[str, Side], steps: Sequence[Enclose]) -> list[Inline]:
    """The start of a sentence, up to its verb."""
    place = series(_side(name, side) for name, side in sides.items())
    parts, method = sum(step.tree.count(".") for step in steps), _method(steps)
    if parts == 1 or not sides:
        return ["For ", *place, f", {method}"] if place else [capital(method)]
    if "Taylor" in method and any(None in side for side in sides.values()):
        method = "interval arithmetic, with Taylor's theorem on bounded ones,"
    pieces = "intervals" if len(sides) == 1 else "boxes"
    return ["Cut the range ", *place, f" into {parts:,} {pieces}. On each, {method}"]


def _quantity(goal: Term) -> Term | None:
    """What the goal bounds by constants: a formula of its own, or the difference of its sides."""
    tests = [goal] if goal.op == "cmp" else conjuncts(goal)
    if any(test.op != "cmp" or test.data == NIL for test in tests):
        return None
    sides = {side for test in tests for side in test.args if side.free}
    if len(sides) == 1:
        side = sides.pop()
        return side.args[0] if side.op == "abs" else side
    return margin(tests[0])[0] if len(tests) == 1 else None


def _number(value: float, digits: int = 6) -> str:
    return f"{value + 0:.{digits}g}".replace("inf", "∞")


def _outline(aim: Aim, goal: Term, name: str) -> Iterator[Block]:
    """How the bounded quantity runs: its derivative, its ends and its turning points."""
    from uaproof.present.proofs.extremes import outline  # it loads numpy

    quantity = _quantity(goal)
    if quantity is None or (form := aim.known.normal(quantity)).ops & {*BINDERS, "smooth"}:
        return
    if len(places := outline(form, name, aim.known)) < 2:
        return
    letter = next(c for c in "gGqQ" if c not in goal.free and f"{c}(" not in show(goal))
    g = make("named", (var(name),), letter)
    yield Paragraph("Let ", g, " = ", quantity, ".")
    if form.ops <= RIGID and size(slope := plainest(normal(derivative(form, name)))) <= _SLOPE:
        yield from said(["Its derivative is"], slope)
    values = [place.value for place in places]
    if len(places) > _MOST_PLACES:
        lead = f"Numerically, it turns {len(places) - 2} times. Its ends and extremes are these:"
        outer = (places[0], places[-1])
        places = [p for p in places if p in outer or p.value in (min(values), max(values))]
    elif any(place.kind.startswith("local") for place in places):
        lead = "Its extremes lie at the ends or where it turns. Found numerically, those are:"
    else:
        lead = "Numerically it never turns within the domain, so its extremes lie at the ends:"
    yield Paragraph(lead)
    digits = 4 if any(p.kind == "end" for p in places[1:-1]) else 6  # A gap's ends are sampled.
    rows = [[_number(p.at, 4), _number(p.value, digits), p.kind] for p in places]
    yield Grid([var(name), g, ""], rows)
    least, most = _number(min(values), digits), _number(max(values), digits)
    ends = [f"below about {least}"] * isfinite(min(values))
    ends += [f"above about {most}"] * isfinite(max(values))
    yield from [Paragraph(f"So it does not go {listed(ends, 'or')}.")] if ends else []


def by_bounds(aim: Aim, steps: Sequence[Enclose]) -> Iterator[Block]:
    """A goal that these steps show between them."""
    tests = [part for part in aim.parts() if not aim.follows(part)]
    is_whole = aim.goal.op == "cmp" or tests == conjuncts(aim.goal)
    goal = aim.goal if is_whole else all_of(tests)
    if not goal.free and (values := evaluation(goal, aim.known)):
        yield Paragraph(f"By calculation, {values}.")
        return
    if blocks := by_sampling(aim):
        yield from blocks
        return
    names = sorted(aim.known.normal(goal).free)
    sides = {name: aim.known.box(name)[:2] for name in names}
    picture = list(_outline(aim, goal, names[0])) if len(names) == 1 else []
    yield from picture
    start = "A computer makes that rigorous. " if picture else "This is checked by computer. "
    is_a_box = all(c.op == "cmp" and len(c.free) == 1 for c in aim.known.conditions())
    where = "" if is_a_box else ", wherever the hypotheses hold,"
    shows = f" gives guaranteed bounds, and all of them show that{where}"
    lead = [start, *_cutting(sides, steps), shows]
    is_short = size(goal) <= 2 * SHORT
    yield from said(lead, goal) if is_short else [Paragraph(*lead, " the claim holds.")]


def explain(node: Node) -> Iterable[Block]:
    step = expect(node.step, Enclose)
    if node.aim is not None:
        yield from by_bounds(node.aim, [step])
        return
    box = Box.around(node.state)
    conditions = tidy(all_of(box.conditions or node.state.conditions()))
    yield from said(["That needs"], conditions) if size(conditions) <= LONGEST else ()
    yield Paragraph(*_cutting(box.sides, [step]), " rules that out.")


def findings(node: Node) -> Findings:
    parts = expect(node.step, Enclose).tree.count(".")
    where = f" on each of {parts:,} parts of the domain" if parts > 1 else ""
    return Findings(f"Interval bounds rule out an exception{where}.")


register(Enclose, explain=explain, findings=findings, goes_forwards=True)
