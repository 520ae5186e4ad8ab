"""The cases that a person would take: one for each side of each kink, from the inside out.

A search splits where it is quickest. If the goal is easy in each of these cases, they are what an
explanation gives. That is decided by the kernel's own normal forms.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise, takewhile

from flint import fmpq

from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.normal import opposite
from uaproof.kernel.core.polynomials import irreducibles
from uaproof.kernel.core.ranges import flipped
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    BINDERS,
    NEG,
    NIL,
    POS,
    ZERO,
    Term,
    all_of,
    compare,
    has_sign,
    make,
    subterms,
    var,
)
from uaproof.present.document import MOST_ROWS, Block, Grid, Line, Paragraph, plain, series, under
from uaproof.present.formulas import show
from uaproof.present.networks import written_out
from uaproof.present.proofs.aims import Aim, margin
from uaproof.present.proofs.evident import evident
from uaproof.present.proofs.sentences import RELATIONS, SHORT
from uaproof.present.proofs.signs import Sign, arguments, remark, told, why
from uaproof.present.rational import size
from uaproof.present.text import listed
from uaproof.present.tidy import tidy

Path = tuple[Term, ...]
_MOST_NODES, _DEEPEST = 400, 24
"""The size of a goal, and the tests in a case, past which nobody would work by hand."""
_FEW_CASES, _MOST_REMARKS = 4, 3
_CONTINUOUS = ("relu", "abs", "leaky_relu", "elu", "max", "min")
_LINEAR = frozenset({"num", "var", "sum"})
_POLYNOMIAL = _LINEAR | {"mul"}
_HEADING = 40
"""Characters up to which a formula heads its own column."""


@dataclass(frozen=True)
class Leaf:
    """One case: its tests, the goal with those known, and remarks on signs that follow."""

    path: Path
    aim: Aim
    remarks: tuple[Line, ...] = ()

    @property
    def heading(self) -> Term:
        return case_heading(self.path, self.aim.known)

    def order(self) -> tuple[object, ...]:
        """A key that sorts cases along the line, if they are about one variable."""
        names = all_of(self.path).free
        if len(names) != 1:
            return True, fmpq(), False
        box = self.aim.known.box(min(names))
        return box.low is not None, box.low or fmpq(), box.low_open


def _without_implied(tests: list[Term]) -> list[Term]:
    for test in sorted(tests, key=size) if len(tests) <= _DEEPEST // 3 else ():
        others = [t for t in tests if t is not test]
        if test.op == "cmp" and others and why(test, State.of(others)):
            tests = others
    return tests


def case_heading(path: Sequence[Term], known: State | None = None) -> Term:
    """The tests of a case without those that others imply, and with bounds as chains.

    What is `known` in the case sharpens them: x <= 0 is x < 0 where x is not 0.
    """
    if known is not None and not known.absurd:
        path = [_sharpened(test, known) for test in path]
    state = State.of(path)
    if state.absurd:
        return all_of(map(tidy, path))
    kept = _without_implied(state.conditions())
    tests = [tidy(c) for c in kept]
    tests += [compare(var(name), "==", tidy(value)) for name, value in state.solved.items()]
    tests.sort(key=lambda t: sorted(t.free))
    for i, (a, b) in enumerate(pairwise(tests)):
        is_pair = a.op == b.op == "cmp" and a.args[0] is b.args[0]
        if is_pair and (a.data & ~NIL, b.data & ~NIL) == (POS, NEG):
            tests[i] = make("cmp", a.args[::-1], flipped(a.data))
    return all_of(tests)


def _sharpened(test: Term, known: State) -> Term:
    if test.op != "cmp":
        return test
    if len(test.free) == 1 and not (value := known.normal(var(min(test.free)))).free:
        return compare(var(min(test.free)), "==", value)
    gap = test.args[0] - test.args[1]
    return has_sign(gap, known.signs(known.normal(gap)) & test.data or test.data)


def _tests(t: Term, known: State) -> list[Term]:
    """What decides between the cases of a function or a condition."""
    if t.op in _CONTINUOUS:
        gap = t.args[0] - t.args[1] if t.op in ("max", "min") else t.args[0]
        is_open = known.signs(known.normal(gap)) & (NEG | POS) == NEG | POS
        return [compare(gap, ">", 0)] if is_open else []
    if t.op == "floor":
        span = known.range(known.normal(t.args[0]))
        if span.low is None or span.high is None or span.high - span.low > _FEW_CASES:
            return []
        return [compare(t.args[0], ">=", k + 1) for k in range(span.low.floor(), span.high.floor())]
    if t.op == "sign":
        return [compare(t.args[0], ">", 0), compare(t.args[0], "<", 0)]
    if t.op == "step":
        return [compare(t.args[0], ">=" if t.data else ">", 0)]
    if t.op in ("if", "xor", "or"):
        conditions = t.args[:1] if t.op == "if" else t.args
        return [c for c in subterms(*conditions) if c.op == "cmp"]
    return []


def _outside_binders(root: Term) -> list[Term]:
    """The parts of a term in which no variable is bound, arguments first."""
    found: dict[Term, None] = {}

    def visit(t: Term) -> None:
        if t not in found:
            for argument in t.args[1:] if t.op in BINDERS else t.args:
                visit(argument)
            found[t] = None

    visit(root)
    return list(found)


def _next_test(nodes: Sequence[Term], known: State) -> Term | None:
    tests = (known.normal(test) for t in nodes for test in _tests(t, known))
    return next((c for c in tests if c.op == "cmp" and c.ops <= RIGID | {"cmp", "floor"}), None)


def _by_a_factor(test: Term, known: State) -> Term:
    """The test of one factor, if the sign of a product is open for want of it."""
    parts = [known.normal(factor) for factor, _ in irreducibles(test.args[0])[1]]
    open_parts = [p for p in parts if known.signs(p) & NEG and known.signs(p) & POS]
    is_product = len(parts) > 1 and bool(open_parts)
    return known.normal(compare(open_parts[0], ">", 0)) if is_product else test


def _leaves(leaf: Leaf, nodes: Sequence[Term], depth: int) -> Iterator[Leaf]:
    known = leaf.aim.known
    if known.absurd:
        return
    if depth > _DEEPEST or (test := _next_test(nodes, known)) is None:
        yield leaf
        return
    p, plainly = test.args[0], known.signs(test.args[0])
    if sign := next((s for s in arguments(p, known) if s.signs & plainly != plainly), None):
        aim = leaf.aim.knowing(has_sign(p, sign.signs))
        is_regrouped = sign.form.op == "sum" and len(sign.form.args) > 1 and p.ops <= _POLYNOMIAL
        is_plain = p.ops <= _LINEAR or is_regrouped
        remarks = leaf.remarks if is_plain else (*leaf.remarks, remark(p, sign))
        yield from _leaves(Leaf(leaf.path, aim, remarks), nodes, depth + 1)
        return
    test = _by_a_factor(test, known)
    for side in (opposite(test), test):
        inner = replace(leaf, path=(*leaf.path, side), aim=leaf.aim.knowing(side))
        yield from _leaves(inner, nodes, depth + 1)


def cases_of(aim: Aim, formula: Term) -> list[Leaf]:
    """The cases that take the kinks out of a formula, in order. None if there are too many."""
    formula = written_out(formula)
    nodes = list(islice(subterms(formula), _MOST_NODES + 1))
    if len(nodes) > _MOST_NODES or formula.ops & {"net"}:
        return []
    found = list(islice(_leaves(Leaf((), aim), _outside_binders(formula), 0), MOST_ROWS + 1))
    return sorted(found, key=Leaf.order) if len(found) <= MOST_ROWS else []


def by_kinks(aim: Aim, *others: Term) -> list[Block]:
    """The goal in each case. Nothing if it has no cases, or is not easy in all of them.

    The kinks of the `others` make cases too.
    """
    goal = aim.goal if not aim.shown else all_of(aim.parts())
    leaves = cases_of(aim, all_of([goal, *others]))
    is_identity = goal.op == "cmp" and goal.data == NIL and len(goal.free) > 1
    is_identity &= goal.ops.isdisjoint({"max", "min", "net"})
    if len(leaves) < 2 or (len(leaves) > _FEW_CASES and is_identity and aim.follows(goal)):
        return []  # The laws of relu say it in fewer lines than so many cases.
    if blocks := table(replace(aim, goal=goal), leaves):
        return blocks
    if aim.parts()[1:] and all(part.op == "cmp" and why(part, aim.known) for part in aim.parts()):
        return []  # Each part has an argument that needs no cases.
    told_cases = list(takewhile(bool, map(_one_case, leaves))) if len(leaves) <= _FEW_CASES else []
    if len(told_cases) < len(leaves):
        return []
    pairs = zip(leaves, told_cases, strict=True)
    return [*_remarks(leaves), *(under(["If ", leaf.heading, ":"], own) for leaf, own in pairs)]


def _one_case(leaf: Leaf) -> list[Block]:
    aim, blocks = leaf.aim, list[Block]()
    for part in aim.parts():
        if aim.follows(part):
            blocks += evident(Aim(aim.facts, part, aim.values))
        elif part.op == "cmp" and (sign := why(part, aim.known)):
            blocks += told(part, sign, aim.known)
        else:
            return []
    return blocks


def _remarks(leaves: Sequence[Leaf]) -> list[Block]:
    found = {plain(line): line for leaf in leaves for line in leaf.remarks}
    if not found or len(found) > _MOST_REMARKS:
        return []
    return [Paragraph("Note that ", *series(found.values()), ", which settles some of the signs.")]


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
        return _sides(parts), "So the claim holds in each case."
    tests = [t for t in _outside_binders(all_of(parts)) if t.op == "cmp"]
    return {test: test for test in tests}, "So the claim holds in each case."


def _difference(sign: Sign) -> Line:
    return [sign.form, RELATIONS[sign.signs] * (sign.form is not ZERO)]


def table(aim: Aim, leaves: Sequence[Leaf]) -> list[Block]:
    """The sides of the goal in each case, if that shows it in all of them."""
    columns, end = _columns(aim)
    test = aim.goal
    is_inequality = test.op == "cmp" and test.data != NIL
    signs: list[Sign | None] = []
    if is_inequality:
        arguments_by_case = (why(test, leaf.aim.known) for leaf in leaves)
        signs = list(takewhile(lambda sign: sign and sign.is_direct, arguments_by_case))
        is_shown = len(signs) == len(leaves)
    else:
        is_shown = all(leaf.aim.follows(test) for leaf in leaves)
    if len(leaves) < 2 or not is_shown:
        return []
    values = {t: [tidy(leaf.aim.known.normal(t)) for leaf in leaves] for t in columns}
    if not 0 < len(columns) <= 4 or any(size(v) > SHORT for t in columns for v in values[t]):
        return []
    if is_inequality:
        is_long = sum(max(map(size, values[t])) for t in columns) > SHORT // 2
        columns = {} if is_long or ZERO in test.args else columns
    header: list[Line] = ["case", *columns.values()]
    rows: list[list[Line]] = [
        [leaf.heading, *(values[t][i] for t in columns)] for i, leaf in enumerate(leaves)
    ]
    if is_inequality:
        sides = "right side − left side" if test.data & NEG else "left side − right side"
        header.append(column_head(margin(test)[0], sides))
        for row, sign in zip(rows, filter(None, signs), strict=True):
            row.append(_difference(sign))
        facts = (r for sign in filter(None, signs) for r in sign.reasons if isinstance(r, str))
        if laws := list(dict.fromkeys(facts))[:_MOST_REMARKS]:
            end = f"The signs follow from the case, as {listed(laws)}. {end}"
    start = Paragraph("Take the cases in turn, and simplify in each.")
    return [*_remarks(leaves), start, Grid(header, rows), Paragraph(end)]
