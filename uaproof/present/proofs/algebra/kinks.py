"""A goal with kinks, told case by case: as a table where that shows it, and else in words."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    BINDERS,
    CONDITIONS,
    NEG,
    NIL,
    ZERO,
    Term,
    all_of,
    subterms,
)
from uaproof.present.document import (
    WIDTH,
    Block,
    Grid,
    Inline,
    Line,
    Paragraph,
    plain,
    series,
    under,
)
from uaproof.present.formulas import show
from uaproof.present.naming import has_a_name
from uaproof.present.proofs.aims import Aim, conjuncts, margin
from uaproof.present.proofs.algebra.cases import FEW_CASES, Leaf, cases_of, joined, outside_binders
from uaproof.present.proofs.algebra.evident import evident, resolved
from uaproof.present.proofs.algebra.identities import by_laws
from uaproof.present.proofs.algebra.nested_extremes import by_maxima
from uaproof.present.proofs.algebra.signs import Sign, has_signs, in_factors, told, why
from uaproof.present.proofs.laws import WITH_CASES
from uaproof.present.proofs.sentences import RELATIONS, SHORT, said
from uaproof.present.rational import has_fractions, size
from uaproof.present.text import listed
from uaproof.present.tidy import tidy

_MOST_REMARKS = 4
_ACTIVATIONS = ("relu", "step", "abs", "sign")
_WORKED_OUT = BINDERS | {"exists"}
_MOST_STAGES, _ROOM = 4, 76
"""The columns for inner parts, and the characters of all headings, that a table has room for."""
_HEADING = 40
"""Characters up to which a formula heads its own column."""


def by_kinks(aim: Aim, *others: Term) -> list[Block]:
    """The goal in each case. Nothing if it has no cases, or is not easy in all of them.

    The kinks of the `others` make cases too.
    """
    goal = aim.goal if not aim.shown else all_of(aim.parts())
    if blocks := _same_arguments(goal, aim.known):
        return blocks
    leaves = cases_of(aim, all_of([goal, *others]))
    if not 0 < len(leaves) <= FEW_CASES and (blocks := by_maxima(goal, aim.known)):
        return blocks
    has_kinks = not all_of(aim.parts()).ops.isdisjoint(WITH_CASES)
    if len(leaves) == 1 and leaves[0].aim.facts != aim.facts and has_kinks:
        blocks = _one_case(replace(leaves[0], aim=replace(leaves[0].aim, goal=goal)))
        return [*_remarks(leaves), *blocks] if blocks else []
    is_identity = goal.op == "cmp" and goal.data == NIL and len(goal.free) > 1
    is_identity &= goal.ops.isdisjoint({"max", "min", "net"})
    if len(leaves) < 2 or (len(leaves) > FEW_CASES and is_identity and aim.follows(goal)):
        return []  # The laws of relu say it in fewer lines than so many cases.
    if blocks := table(replace(aim, goal=goal), leaves):
        return blocks
    if aim.parts()[1:] and all(part.op == "cmp" and why(part, aim.known) for part in aim.parts()):
        return []  # Each part has an argument that needs no cases.
    told_cases = list(takewhile(bool, map(_one_case, leaves))) if len(leaves) <= FEW_CASES else []
    if len(told_cases) < len(leaves):
        return []
    pairs = zip(leaves, told_cases, strict=True)
    return [*_remarks(leaves), *(under(["If ", leaf.heading, ":"], own) for leaf, own in pairs)]


def by_alternatives(aim: Aim) -> list[Block]:
    """The goal in each of the cases that a disjunction among the facts allows."""
    alternatives = [fact for fact in conjuncts(all_of(aim.facts)) if fact.op == "or"]
    return by_kinks(aim, *alternatives) if alternatives else []


def _same_arguments(goal: Term, known: State) -> list[Block]:
    """For an equation of two calls of one function, whose arguments only look different."""
    sides = goal.args if goal.op == "cmp" and goal.data == NIL else ()
    if not sides or any(side.op not in ("relu", "abs", "sign", "floor") for side in sides):
        return []
    inner, *others = {known.normal(side.args[0]) for side in sides}
    if others or sides[0].op != sides[1].op or any(side.args[0].ops - RIGID for side in sides):
        return []
    return said([f"Multiplied out, the argument of {sides[0].op} on either side is"], tidy(inner))


def _one_case(leaf: Leaf) -> list[Block]:
    aim, blocks = leaf.aim, list[Block]()
    for part in aim.parts():
        if aim.follows(part):
            blocks += evident(Aim(aim.facts, part, aim.values))
        elif laws := by_laws(Aim(aim.facts, part, aim.values)):
            blocks += laws
        elif part.op == "cmp" and (sign := why(part, aim.known)):
            cases = resolved(part, aim.known)
            blocks += [Paragraph("Here ", *series(cases), ".")] * (0 < len(cases) <= _MOST_REMARKS)
            blocks += told(part, sign, aim.known)
        else:
            return []
    texts = [tuple(block.lines(WIDTH)) for block in blocks]
    return [
        block
        for i, block in enumerate(blocks)
        if not (texts[i][0].startswith("Here ") and texts[i] in texts[:i])
    ]


def _remarks(leaves: Sequence[Leaf]) -> list[Block]:
    found = {plain(line): line for leaf in leaves for line in leaf.remarks}
    if not found or len(found) > _MOST_REMARKS:
        return []
    return [Paragraph(*series([line])) for line in found.values()]


def column_head(t: Term, otherwise: Line) -> Line:
    return t if len(show(t, _HEADING)) <= _HEADING else otherwise


def _sides(parts: Sequence[Term]) -> dict[Term, Line]:
    """The terms to tabulate, with their headings."""
    terms = list(dict.fromkeys(side for test in parts for side in test.args if side.op != "num"))
    names: Sequence[Line] = terms
    if len(terms) == 1:
        names = ["value"]
    elif len(parts) == 1:
        names = ["left side", "right side"]
    return {t: column_head(t, name) for t, name in zip(terms, names, strict=True)}


def _columns(aim: Aim) -> tuple[dict[Term, Line], str]:
    """What to tabulate, and what the reader is to see in it."""
    parts = [aim.goal] if aim.goal.op == "cmp" else aim.parts()
    first = parts[0].args[0] if parts[0].op == "not" else parts[0]
    if len(parts) == 1 and first.op == "xor":
        verdict = "Just one of the two holds" if first is parts[0] else "The two agree"
        return {side: side for side in first.args}, f"{verdict} in each case."
    if all(part.op == "cmp" for part in parts):
        if all(part.data == NIL for part in parts):
            return _sides(parts), "The two sides agree in each case."
        return _sides(parts), "So the inequality holds in each case."
    tests = [t for t in outside_binders(all_of(parts)) if t.op == "cmp"]
    is_either = len(parts) == 1 and set(first.args) == set(tests) and parts[0].op == "or"
    end = "At least one of them is true" if is_either else "So the claim holds"
    return {test: test for test in tests}, f"{end} in each case."


def stages(sides: Sequence[Term]) -> dict[Term, Line]:
    """The parts of the sides that a reader works out first, if the table has room for them."""
    inner = [t for t in outside_binders(all_of(sides)) if t not in sides and t.free]
    every = [*inner, *sides]
    units = [t for t in inner if t.op in WITH_CASES and not _is_defined_inside(t, every)]
    calls = [t for t in inner if has_a_name(t) and t.ops & WITH_CASES and t.op not in CONDITIONS]
    room = _ROOM - sum(min(len(show(t)), _HEADING) for t in sides)
    for option in ([*calls, *units], calls):
        option = [t for t in inner if t in option]
        if 0 < len(option) <= _MOST_STAGES and sum(len(show(t)) for t in option) <= room:
            return {t: t for t in option}
    outer = [t for t in sides if t.op in _ACTIVATIONS and t.args[0].ops & WITH_CASES]
    return {t.args[0]: column_head(t.args[0], f"input of the outer {t.op}") for t in outer[:1]}


def _is_defined_inside(unit: Term, terms: Sequence[Term]) -> bool:
    """Whether it is a part of some definition, where the claim does not show it."""
    return any(has_a_name(t) and t is not unit and unit in subterms(t) for t in terms)


def _difference(sign: Sign) -> Line:
    return [sign.form, RELATIONS[sign.signs] * (sign.form is not ZERO)]


def _column(t: Term, leaves: Sequence[Leaf]) -> list[Term]:
    values = [leaf.aim.known.normal(t) for leaf in leaves]
    pairs = zip(values, leaves, strict=True)
    return [in_factors(v, leaf.aim.known) if has_fractions(v) else tidy(v) for v, leaf in pairs]


def table(aim: Aim, leaves: Sequence[Leaf]) -> list[Block]:
    """The sides of the goal in each case, if that shows it in all of them."""
    columns, end = _columns(aim)
    test = aim.goal
    is_inequality = test.op == "cmp" and test.data != NIL
    signs: list[Sign | None] = []
    if is_inequality:
        arguments_by_case = (
            has_signs(*margin(test), leaf.aim.known, as_written=False) for leaf in leaves
        )
        signs = list(takewhile(lambda sign: sign and sign.is_direct, arguments_by_case))
        is_shown = len(signs) == len(leaves)
    else:
        is_shown = all(leaf.aim.follows(test) for leaf in leaves)
    if len(leaves) < 2 or not is_shown:
        return []
    if not is_inequality:
        leaves = joined(leaves, [*columns, *stages(list(columns))])
    values = {t: _column(t, leaves) for t in columns}
    if not 0 < len(columns) <= 4 or any(size(v) > SHORT for t in columns for v in values[t]):
        return []
    if is_inequality:
        is_long = sum(max(map(size, values[t])) for t in columns) > SHORT // 2
        columns = {} if is_long or ZERO in test.args else columns
    elif aim.values and all(len(set(column)) == 1 for column in values.values()):
        same: list[Line] = [[t, " is ", v[0]] for t, v in values.items() if t.op not in _WORKED_OUT]
        return [Paragraph("Here ", *series(same), ", so the claim holds.")]
    elif not aim.values:
        heads = stages(list(columns))
        inner = {t: _column(t, leaves) for t in heads}
        if all(size(v) <= SHORT // 2 for column in inner.values() for v in column):
            columns, values = heads | columns, inner | values
    header: list[Line] = ["case", *columns.values()]
    rows: list[list[Line]] = [
        [leaf.heading, *(values[t][i] for t in columns)] for i, leaf in enumerate(leaves)
    ]
    grounds: list[Inline] = []
    if is_inequality:
        sides = "right side − left side" if test.data & NEG else "left side − right side"
        header.append(column_head(margin(test)[0], sides))
        for row, sign in zip(rows, filter(None, signs), strict=True):
            row.append(_difference(sign))
        grounds = _grounds(list(filter(None, signs)), aim)
    start = Paragraph("Take the cases in turn, and simplify in each.")
    return [*_remarks(leaves), start, Grid(header, rows), Paragraph(*grounds, end)]


def _grounds(signs: Sequence[Sign], aim: Aim) -> list[Inline]:
    """A sentence on what the signs in a table rest on, beyond the cases themselves."""
    reasons = [reason for sign in signs for reason in sign.reasons]
    laws = list(dict.fromkeys(r for r in reasons if isinstance(r, str)))[:_MOST_REMARKS]
    orders = list(dict.fromkeys(r for r in reasons if isinstance(r, tuple)))[:_MOST_REMARKS]
    given = all_of(aim.facts[:1])
    words: list[Inline] = ["The signs follow from the case"]
    if orders and given.free and size(given) <= SHORT:
        words += [" and from ", given]
    words += [f", as {listed(laws)}. "]
    if orders:
        words += ["For the arguments, case by case: ", *series(orders, "; ", "; "), ". "]
    return words if laws else []
