"""The cases that a person would take: one for each side of each kink, from the inside out.

A search splits where it is quickest. If the goal is easy in each of these cases, they are what an
explanation gives. That is decided by the kernel's own normal forms.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice, pairwise

from flint import fmpq

from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.normal import normal, opposite
from uaproof.kernel.core.polynomials import irreducibles, monic
from uaproof.kernel.core.ranges import Range, flipped
from uaproof.kernel.core.state import State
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
    any_of,
    compare,
    has_sign,
    make,
    subterms,
    var,
)
from uaproof.present.document import MOST_ROWS, Line
from uaproof.present.networks import written_out
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.grounds import bounded
from uaproof.present.proofs.algebra.signs import arguments, remark, why
from uaproof.present.rational import size
from uaproof.present.tidy import tidy

Path = tuple[Term, ...]
FEW_CASES = 4
_MOST_NODES, _DEEPEST = 400, 24
"""The size of a goal, and the tests in a case, past which nobody would work by hand."""
_MOST_WRITTEN = 1000
"""Its size as a tree, which for an iterated function is far more than its distinct parts."""
_MOST_SIGNS = 120
"""Signs of kinks that are worked out, in all cases together. Each takes a search for a reason."""
_CONTINUOUS = ("relu", "abs", "leaky_relu", "elu", "max", "min")
_LINEAR = frozenset({"num", "var", "sum"})
_POLYNOMIAL = _LINEAR | {"mul"}


@dataclass(frozen=True)
class Leaf:
    """One case: its tests, the goal with those known, and remarks on signs that follow."""

    path: Path
    aim: Aim
    remarks: tuple[Line, ...] = ()
    span: Term | None = None
    """A larger case, if its formulas hold on that too."""

    @property
    def heading(self) -> Term:
        if self.span is not None:
            return self.span
        return case_heading(self.path, self.aim.known)

    def order(self) -> tuple[object, ...]:
        """A key that sorts cases along the line, if they are about one variable."""
        names = all_of(self.path).free
        if len(names) != 1:
            return True, fmpq(), False
        box = self.aim.known.box(min(names))
        return box.low is not None, box.low or fmpq(), box.low_open


def _is_plain(test: Term, known: State) -> bool:
    sign = why(test, known)
    return sign is not None and sign.is_direct


def _without_implied(tests: list[Term], given: Sequence[Term]) -> list[Term]:
    for test in sorted(tests, key=size) if len(tests) <= _DEEPEST // 3 else ():
        others = [t for t in tests if t is not test]
        known = State.of([*given, *others])
        if test.op == "cmp" and (others or given) and not known.absurd and _is_plain(test, known):
            tests = others
    return tests


def case_heading(
    path: Sequence[Term], known: State | None = None, given: Sequence[Term] = ()
) -> Term:
    """The tests of a case without those that others imply, and with bounds as chains.

    What is `known` in the case sharpens them: x <= 0 is x < 0 where x is not 0. The facts that
    are `given` in every case help to imply tests.
    """
    if known is not None and not known.absurd:
        path = [_sharpened(test, known) for test in path]
    state = State.of(path)
    if state.absurd:
        return all_of(map(tidy, path))
    solved = [compare(var(name), "==", value) for name, value in state.solved.items()]
    kept = _without_implied(state.conditions(), [*given, *solved] if given else ())
    kept = kept or state.conditions() * (not solved)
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
    plain = normal(test)
    x = monic(plain.args[0])[1] if plain.op == "cmp" and plain.data & ~NIL in (NEG, POS) else ZERO
    if x.op == "var" and x.data not in known.solved:
        box = known.box(x.data)
        side = box._replace(high=None) if plain.data & POS else box._replace(low=None)
        if (bound := bounded(x, side)) is not TRUE:
            return bound
    return has_sign(gap, known.signs(known.normal(gap)) & test.data or test.data)


def _tests(t: Term, known: State) -> list[Term]:
    """What decides between the cases of a function or a condition."""
    if t.op in _CONTINUOUS:
        gap = t.args[0] - t.args[1] if t.op in ("max", "min") else t.args[0]
        is_open = known.signs(known.normal(gap)) & (NEG | POS) == NEG | POS
        return [compare(gap, ">", 0)] if is_open else []
    if t.op == "floor":
        span = known.range(known.normal(t.args[0]))
        if span.low is None or span.high is None or span.high - span.low > FEW_CASES:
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


def outside_binders(root: Term) -> list[Term]:
    """The parts of a term in which no variable is bound, arguments first."""
    found: dict[Term, None] = {}

    def visit(t: Term) -> None:
        if t not in found:
            for argument in t.args[1:] if t.op in BINDERS else t.args:
                visit(argument)
            found[t] = None

    visit(root)
    return list(found)


def _next_test(nodes: Sequence[Term], known: State) -> tuple[Term, Term] | None:
    """In normal form, and the difference of its sides at the scale at which it was written."""
    for written in (test for t in nodes for test in _tests(t, known)):
        test = known.normal(written)
        if test.op == "cmp" and test.ops <= RIGID | {"cmp", "floor"}:
            return test, known.normal(written.args[0] - written.args[1])
    return None


def _by_a_factor(test: Term, known: State) -> Term:
    """The test of one factor, if the sign of a product is open for want of it."""
    parts = [known.normal(factor) for factor, _ in irreducibles(test.args[0])[1]]
    open_parts = [p for p in parts if known.signs(p) & NEG and known.signs(p) & POS]
    if len(parts) > 1 and open_parts:
        return known.normal(compare(open_parts[0], ">", 0))
    vanishing = [p for p in parts if known.signs(p) in (NEG | NIL, NIL | POS)]
    return known.normal(compare(vanishing[0], "==", 0)) if len(parts) > 1 and vanishing else test


def _leaves(leaf: Leaf, nodes: Sequence[Term], depth: int, asked: Iterator[int]) -> Iterator[Leaf]:
    """`asked` counts the signs that are sought. Past `_MOST_SIGNS`, cases are left out."""
    known = leaf.aim.known
    if known.absurd:
        return
    if depth > _DEEPEST or (found := _next_test(nodes, known)) is None:
        yield leaf
        return
    if next(asked) >= _MOST_SIGNS:
        return
    test, written = found
    is_a_multiple = written.op != "num" and monic(written)[1] is monic(test.args[0])[1]
    p = written if is_a_multiple and written.ops <= _LINEAR else test.args[0]
    plainly = known.signs(p)
    if sign := next((s for s in arguments(p, known) if s.signs & plainly != plainly), None):
        aim = leaf.aim.knowing(has_sign(p, sign.signs))
        is_regrouped = sign.form.op == "sum" and len(sign.form.args) > 1 and p.ops <= _POLYNOMIAL
        is_plain = sign.is_direct and (p.ops <= _LINEAR or (is_regrouped and len(p.free) <= 2))
        case = leaf.heading if leaf.path else TRUE
        remarks = leaf.remarks if is_plain else (*leaf.remarks, remark(p, sign, case))
        yield from _leaves(Leaf(leaf.path, aim, remarks), nodes, depth + 1, asked)
        return
    test = _by_a_factor(test, known)
    for side in (opposite(test), test):
        inner = replace(leaf, path=(*leaf.path, side), aim=leaf.aim.knowing(side))
        yield from _leaves(inner, nodes, depth + 1, asked)


def cases_of(aim: Aim, formula: Term) -> list[Leaf]:
    """The cases that take the kinks out of a formula, in order. None if there are too many."""
    formula = written_out(formula)
    nodes = list(islice(subterms(formula), _MOST_NODES + 1))
    if len(nodes) > _MOST_NODES or size(formula) > _MOST_WRITTEN or formula.ops & {"net"}:
        return []
    asked = count()
    found = list(islice(_leaves(Leaf((), aim), outside_binders(formula), 0, asked), MOST_ROWS + 1))
    is_complete = len(found) <= MOST_ROWS and next(asked) <= _MOST_SIGNS
    return sorted(found, key=Leaf.order) if is_complete else []


def joined(leaves: Sequence[Leaf], terms: Sequence[Term]) -> list[Leaf]:
    """Cases along a line, with neighbours made one where the terms have the same formulas."""
    names = all_of(test for leaf in leaves for test in leaf.path).free
    tests = all_of(test for leaf in leaves for test in leaf.aim.known.conditions())
    has_gaps = any(leaf.aim.known.pending or leaf.aim.known.holes for leaf in leaves)
    if len(names) != 1 or has_gaps or tests.free - names or tests.ops - _LINEAR - {"cmp", "and"}:
        return list(leaves)
    x = var(min(names))
    found = [(leaves[0], leaves[0].aim.known.box(x.data))]
    for leaf in leaves[1:]:
        (last, before), box = found[-1], leaf.aim.known.box(x.data)
        is_next = before.high == box.low and not (before.high_open and box.low_open)
        serving = (a for a, b in ((last, leaf), (leaf, last)) if _serves(a, b, terms))
        if is_next and (main := next(serving, None)):
            both = Range(before.low, box.high, before.low_open, box.high_open)
            found[-1] = replace(main, span=bounded(x, both)), both
        else:
            found.append((leaf, box))
    return [leaf for leaf, _ in found] if len(found) > 1 else list(leaves)


def _serves(leaf: Leaf, other: Leaf, terms: Sequence[Term]) -> bool:
    """Whether the formulas of one case are right in the other too."""
    known, there = leaf.aim.known, other.aim.known
    is_checked = other.span is None or not there.solved  # or it stands for more than its point
    return is_checked and all(there.normal(known.normal(t)) is there.normal(t) for t in terms)


def is_covered(facts: Sequence[Term], cases: Sequence[Term]) -> bool:
    """Whether the signs of their tests alone show that one of the cases must hold."""
    either = any_of(cases)
    leaves = cases_of(Aim(tuple(facts), either), make("or", (*cases, FALSE)))
    return bool(leaves) and all(leaf.aim.follows(either) for leaf in leaves)
