"""Bounds on a formula in one variable, read off from where it rises and falls."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from flint import fmpq

from uaproof.kernel.analysis.laws import is_zero, simplified
from uaproof.kernel.core.functions import RIGID, defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.ranges import Range, flipped
from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    POS,
    TRUE,
    ZERO,
    Term,
    all_of,
    call,
    compare,
    make,
    rewrite,
    substitute,
    subterms,
    var,
)
from uaproof.present.document import Block, Inline, Line, Paragraph, series, under
from uaproof.present.formulas import show
from uaproof.present.naming import named
from uaproof.present.proofs.aims import Aim, conjuncts, margin
from uaproof.present.proofs.algebra.cases import cases_of
from uaproof.present.proofs.algebra.grounds import bounded
from uaproof.present.proofs.bounds.curve_sketching import course_of
from uaproof.present.proofs.bounds.places import Real
from uaproof.present.proofs.calculus.derivatives import slopes
from uaproof.present.proofs.laws import WITH_CASES, by_definition
from uaproof.present.proofs.sentences import COMPARED, LONGEST, SHORT, because, said
from uaproof.present.rational import size
from uaproof.present.tidy import tidy

_MOST_PIECES = 4
_EXPONENTIAL = frozenset({"exp", "erf", "sigmoid", "tanh", "softplus", "silu", "gelu"})


@dataclass(frozen=True)
class Bounds:
    """That one quantity lies above or below some constants."""

    quantity: Term
    limits: tuple[tuple[Term, int], ...]
    """Each constant, with the signs that the quantity less that constant is to have."""

    @staticmethod
    def of(goal: Term) -> "Bounds | None":
        """The quantity is a formula of the goal's own, or else the difference of its sides."""
        tests = conjuncts(goal)
        if not tests or any(t.op != "cmp" or t.data not in COMPARED for t in tests):
            return None
        sides = {side for test in tests for side in test.args if side.free}
        if len(sides) == 1:
            (quantity,) = sides
            limits = (
                (t.args[1], t.data) if t.args[0] is quantity else (t.args[0], flipped(t.data))
                for t in tests
            )
            return Bounds(quantity, tuple(limits))
        gap, signs = margin(tests[0])
        return Bounds(gap, ((ZERO, signs),)) if len(tests) == 1 else None

    def hold_between(self, low: fmpq, high: fmpq) -> bool:
        """Whether everything between two numbers is strictly within the bounds."""
        limits = ((Real.of(normal(limit)), signs & ~NIL) for limit, signs in self.limits)
        return all(limit and Real(low, high).against(limit) == signs for limit, signs in limits)

    @property
    def is_symmetric(self) -> bool:
        """Whether they bound the size of the quantity."""
        if len(self.limits) != 2:
            return False
        (one, signs), (other, opposite) = self.limits
        return is_zero(one + other) and signs == flipped(opposite)


def function_letters(goal: Term) -> str:
    """Names for functions that the goal, as it is printed, does not use."""
    taken = set(re.findall(r"\w+", show(goal)))
    return "".join(letter for letter in "ghpqGHPQ" if letter not in taken)


@dataclass(frozen=True)
class Piece:
    """An interval, and the formula without cases that a quantity is on it."""

    box: Range
    form: Term


def _form(quantity: Term, aim: Aim) -> Term:
    """Its normal form, in which exp undoes log."""
    form = aim.known.normal(quantity)
    is_undone = any(t.op == "exp" and t.args[0].op == "log" for t in subterms(form))
    return simplified(form, aim.known) if is_undone else form


def pieces_of(aim: Aim, quantity: Term, name: str) -> list[Piece]:
    """Intervals that cover the domain, on each of which the quantity has no cases."""
    facts = [fact for fact in aim.facts if fact.free == {name}]
    holes = [call("sign", var(name) - at) for at in aim.known.holes.get(var(name), ())]
    leaves = cases_of(aim, all_of([*holes, quantity, *facts]))
    found = [Piece(leaf.aim.known.box(name), _form(quantity, leaf.aim)) for leaf in leaves]
    ends = ((a.box.high, b.box.low) for a, b in pairwise(found))
    are_apart = all(high is not None and low is not None and high <= low for high, low in ends)
    return found if are_apart and all(piece.form.ops <= RIGID for piece in found) else []


def parity_of(pieces: Sequence[Piece], name: str) -> int:
    """1 if the pieces make an even function, -1 if an odd one, and otherwise 0."""
    pairs = list(zip(pieces, reversed(pieces), strict=True))
    ends = ((a.box.low, b.box.high) for a, b in pairs)
    if not all(low is high is None or (high is not None and low == -high) for low, high in ends):
        return 0
    mirrored = [(a.form, substitute(b.form, {name: -var(name)})) for a, b in pairs]
    return next((k for k in (1, -1) if all(is_zero(a - k * b) for a, b in mirrored)), 0)


def right_half(pieces: Sequence[Piece]) -> list[Piece]:
    """An end is closed if it belongs to the piece or to its mirror image."""
    found = []
    for piece, mirror in zip(pieces, reversed(pieces), strict=True):
        low, high, low_open, high_open = piece.box
        box = Range(low, high, low_open and mirror.box.high_open, high_open and mirror.box.low_open)
        if high is None or high > 0 or low == high == 0:
            found.append(Piece(box.meet(Range(ZERO.data)), piece.form))
    return found


def symmetry(pieces: list[Piece], bounds: Bounds, name: str) -> tuple[list[Piece], list[Block]]:
    """The pieces that are left if those on the left mirror those on the right, and why."""
    parity = parity_of(pieces, name)
    if not parity or (parity < 0 and not bounds.is_symmetric):
        return pieces, []
    kind = f"That is an {'even' if parity > 0 else 'odd'} function"
    words = [kind, *because(_reflections(bounds.quantity))]
    if not bounds.quantity.ops.isdisjoint(WITH_CASES):
        words += [": put ", -var(name), " for ", var(name), " in each case of the formula"]
    words.append(". So it is enough to take")
    return right_half(pieces), said(words, compare(var(name), ">=", 0))


def _reflections(quantity: Term) -> list[Line]:
    """What the activations in a formula do when the sign of their argument is changed."""
    t = var("t")
    images = {
        "sigmoid": 1 - call("sigmoid", t),
        "tanh": -call("tanh", t),
        "erf": -call("erf", t),
        **{op: call(op, t) - t for op in ("silu", "gelu", "softplus")},
    }
    used = (op for op in images if op in quantity.ops)
    return [compare(call(op, -t), "==", images[op]) for op in used]


def introduction(g: Term, bounds: Bounds) -> Block:
    if size(named(bounds.quantity)) <= 2 * SHORT:
        return Paragraph("Let ", g, " = ", bounds.quantity, ".")
    noun = "the difference of the two formulas" if bounds.is_symmetric else "the formula"
    return Paragraph("Let ", g, f" be {noun}.")


def by_variation(aim: Aim) -> list[Block]:
    """Nothing unless the goal bounds a formula in one variable, and its course shows that."""
    goal = all_of(aim.parts())
    bounds, letters = Bounds.of(goal), function_letters(goal)
    if bounds is None or len(goal.free) != 1 or not letters or size(goal) > 2 * LONGEST:
        return []
    (name,) = goal.free
    pieces = pieces_of(aim, bounds.quantity, name)
    if not pieces or aim.known.normal(var(name)).op != "var":
        return []
    g = make("named", (var(name),), letters[0])
    pieces, mirrored = symmetry(pieces, bounds, name) if len(pieces) > 1 else (pieces, [])
    blocks = [introduction(g, bounds), *mirrored]
    if len(pieces) > _MOST_PIECES or all(not piece.form.free for piece in pieces):
        return []
    blocks += _reminder(pieces, name, has_slopes="diff" in bounds.quantity.ops)
    values: list[tuple[Real, bool]] = []
    for piece in pieces:
        if (found := _on_piece(piece, name, letters)) is None:
            return []
        own, where = found[1], bounded(var(name), piece.box)
        if bounds.quantity.ops - RIGID - {"diff"}:
            own = [Paragraph("Here ", g, " = ", tidy(piece.form), "."), *own]
        blocks += own if len(pieces) == 1 else [under(["For ", where, ":"], own)]
        values += found[0]
    verdicts = [_verdict(values, limit, signs) for limit, signs in bounds.limits]
    if not all(verdicts) or aim.known.normal(defined(goal)) is not TRUE:
        return []
    if bounds.is_symmetric:
        sizes = [(value.size(), is_attained) for value, is_attained in values]
        g, verdicts = call("abs", g), [_verdict(sizes, *max(bounds.limits, key=_is_upper))]
    return [*blocks, Paragraph("Hence ", g, " ", *series(verdicts, ", and it "), ".")]


def _is_upper(limit: tuple[Term, int]) -> bool:
    return bool(limit[1] & NEG)


def _reminder(pieces: Sequence[Piece], name: str, *, has_slopes: bool) -> list[Block]:
    """The law of limits that a course may use, and the derivatives unless the reader has them."""
    forms = [piece.form for piece in pieces]
    is_far = any(None in piece.box[:2] for piece in pieces)
    products = (t for t in subterms(*forms) if t.op == "mul" and any(a.op == "var" for a in t.args))
    is_open = any(t.ops & _EXPONENTIAL for t in products) or any(
        form.ops & {"silu", "gelu"} for form in forms
    )
    far = " For limits, use that an exponential outweighs any power." * (is_far and is_open)
    where = bounded(var(name), pieces[0].box) if len(pieces) == 1 else TRUE
    place: list[Inline] = [] if where is TRUE else [" for ", where]
    laws = [] if has_slopes else _slopes(forms)
    return [Paragraph("Find where it rises and falls", *place, *laws, f".{far}")]


def _slopes(forms: Sequence[Term]) -> list[Inline]:
    """Those of the functions that silu and gelu are made of, rather than their own."""
    for op in ("silu", "gelu"):
        forms = [rewrite(form, op, by_definition) for form in forms]
    return slopes(*forms)


def _on_piece(
    piece: Piece, name: str, letters: str
) -> tuple[list[tuple[Real, bool]], list[Block]] | None:
    """The values between which the formula lies, each with whether it may be attained."""
    box = piece.box
    if not piece.form.free:
        value = Real.of(piece.form)
        return ([(value, True)], []) if value else None
    if (box.low is not None and box.low == box.high) or size(piece.form) > LONGEST:
        return None
    if (course := course_of(piece.form, name, box, letters)) is None:
        return None
    attained = [True] * len(course.values)
    attained[0] = box.low is not None and not box.low_open
    attained[-1] = box.high is not None and not box.high_open
    return list(zip(course.values, attained, strict=True)), list(course.blocks)


def _verdict(values: Sequence[tuple[Real, bool]], limit: Term, signs: int) -> list[Inline]:
    """Such as "is never below about -0.27, which is above -0.28". Nothing if that is not so."""
    bound = Real.of(limit)
    if bound is None:
        return []
    for value, is_attained in values:
        if value.against(bound) & ~(signs if is_attained else signs | NIL):
            return []
    worst = (min if signs & POS else max)((value for value, _ in values), key=Real.order)
    if worst.against(bound) == NIL:
        return [f"is always {COMPARED[signs]} ", limit]
    beyond, side = ("less", "above") if signs & POS else ("more", "below")
    return [f"is never {beyond} than ", worst.words(bound), f", which is {side} ", limit]
