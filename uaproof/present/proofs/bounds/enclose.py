"""Bounds by interval arithmetic and Taylor models."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import isfinite

from flint import fmpq

from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.analysis.boxes import Box, Side
from uaproof.kernel.analysis.rules.enclose import Enclose
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import BINDERS, Term, all_of, combination, make, var
from uaproof.present.document import Block, Grid, Inline, Line, Paragraph, series
from uaproof.present.points import evaluation
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.aims import Aim, conjuncts
from uaproof.present.proofs.bounds.bounding import Bounds, function_letters, introduction
from uaproof.present.proofs.bounds.places import outwards
from uaproof.present.proofs.bounds.sampling import by_sampling
from uaproof.present.proofs.sentences import LONGEST, MOST_FACTS, SHORT, said
from uaproof.present.rational import scaled_terms, size
from uaproof.present.text import brief, capital, listed
from uaproof.present.tidy import tidy

_MOST_PLACES = 9
"""Rows up to which a table lists every turning point."""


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


def _number(value: float, digits: int = 6) -> str:
    return f"{value + 0:.{digits}g}".replace("inf", "∞")


def _outline(aim: Aim, goal: Term, name: str) -> Iterator[Block]:
    """How the bounded quantity runs: its derivative, its ends and its turning points."""
    from uaproof.present.proofs.bounds.extremes import outline  # it loads numpy

    bounds, letters = Bounds.of(goal), function_letters(goal)
    if bounds is None or not letters:
        return
    if (form := aim.known.normal(bounds.quantity)).ops & {*BINDERS, "smooth"}:
        return
    if len(places := outline(form, name, aim.known)) < 2:
        return
    g = make("named", (var(name),), letters[0])
    yield introduction(g, bounds)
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


def _by_terms(aim: Aim, goal: Term) -> list[Block]:
    """The range of each term on the whole box, if their sum is within the bounds."""
    if (bounds := Bounds.of(goal)) is None:
        return []
    box = {name: aim.known.box(name) for name in goal.free}
    terms = [combination([pair]) for pair in scaled_terms(bounds.quantity)]
    if not 1 < len(terms) <= MOST_FACTS or not goal.ops.isdisjoint(BINDERS):
        return []
    ranges = [enclose(term, box) for term in terms]
    ends = [outwards(low, high) for low, high, *_ in ranges if low is not None and high is not None]
    low, high = (sum((pair[k] for pair in ends), fmpq()) for k in (0, 1))
    if len(ends) < len(terms) or not bounds.hold_between(low, high):
        return []
    rows: list[list[Line]] = [[term, *pair] for term, pair in zip(terms, ends, strict=True)]
    return [
        Paragraph("Bound each term, from the ranges of its parts:"),
        Grid(["term", "at least", "at most"], rows),
        Paragraph("So ", bounds.quantity, " lies between ", low, " and ", high, "."),
    ]


def by_bounds(aim: Aim, steps: Sequence[Enclose]) -> Iterator[Block]:
    """A goal that these steps show between them."""
    tests = [part for part in aim.parts() if not aim.follows(part)]
    is_whole = aim.goal.op == "cmp" or tests == conjuncts(aim.goal)
    goal = aim.goal if is_whole else all_of(tests)
    if not goal.free and (values := evaluation(goal, aim.known)):
        yield Paragraph(f"By calculation, {values}.")
        return
    if blocks := _by_terms(aim, goal) or by_sampling(aim):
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
