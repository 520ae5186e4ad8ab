"""Where a formula in one variable rises and falls, from the sign of its derivative.

A factor of the derivative whose sign is not plain is studied in the same way. By Rolle's theorem
that finds all its zeros, so every sentence here is proved, with enclosures for the values.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from uaproof.kernel.analysis.laws import simplified
from uaproof.kernel.core import ranges
from uaproof.kernel.core.derivatives import derivative, interior
from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.ranges import Range
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    ANY,
    NEG,
    NIL,
    ONE,
    POS,
    TRUE,
    Term,
    make,
    substitute,
    subterms,
    var,
)
from uaproof.present.document import Block, Display, Inline, Line, Paragraph, series
from uaproof.present.proofs.algebra.grounds import SQUARES, bounded
from uaproof.present.proofs.algebra.signs import Sign, has_signs
from uaproof.present.proofs.bounds.places import (
    ORIGIN,
    Real,
    is_defined_at,
    real_roots,
    samples,
    sign_at,
    value_at,
    zero_between,
)
from uaproof.present.proofs.calculus.derivatives import unexpanded
from uaproof.present.proofs.sentences import SHORT, because, equal_forms
from uaproof.present.rational import factored, in_powers, size
from uaproof.present.tidy import tidy

_DEEPEST = 3
"""Functions that are studied, one inside the other, before a reader would lose the thread."""
_EFFORT = 12
"""The functions that may be tried in all."""
_INCREASING = frozenset({"exp", "log", "sqrt", "arctan", "erf", "sigmoid", "tanh", "softplus"})


@dataclass(frozen=True)
class Course:
    """A formula is strictly monotone between each two places. The blocks say why."""

    places: Sequence[Real]
    values: Sequence[Real]
    """Limits, at an end where it has no value."""
    slopes: Sequence[int]
    blocks: Sequence[Block]


class _Study:
    """The formulas in one variable on one open interval."""

    def __init__(self, name: str, box: Range) -> None:
        self.name, self.x, self._effort = name, var(name), _EFFORT
        self.left, self.right = Real.end(box.low, -1), Real.end(box.high, 1)
        self.known = State.of([bounded(self.x, box._replace(low_open=True, high_open=True))])

    def is_smooth(self, f: Term) -> bool:
        inside = (self.known.normal(interior(t)) is TRUE for t in subterms(f))
        return f.ops <= RIGID - {"smooth"} and all(inside)

    def course(self, f: Term, letters: str) -> Course | None:
        """The first letter names the formula, and each other one a factor of a derivative."""
        self._effort -= 1
        if self._effort < 0 or not self.is_smooth(f):
            return None
        slope = normal(derivative(f, self.name))
        if (found := self._turns(f, slope, letters)) is None:
            return None
        places = [self.left, *found[0], self.right]
        slopes = [self._sign_between(slope, *ends) for ends in pairwise(places)]
        sides = [1, *[-1] * len(slopes)]
        values = [value_at(f, self.name, *at) for at in zip(places, sides, strict=True)]
        if ANY in slopes or not all(values):
            return None
        said = self._rising_and_falling(f, places, list(filter(None, values)), slopes)
        summary = Paragraph("So ", self._called(letters[0]), *said, ".")
        return Course(places, list(filter(None, values)), slopes, [*found[1], summary])

    def _called(self, letter: str) -> Term:
        return make("named", (self.x,), letter)

    def _sign_between(self, p: Term, left: Real, right: Real) -> int:
        """For a formula that does not change sign there."""
        signs = (sign_at(p, self.name, at) for at in samples(left, right))
        return next((found for found in signs if found in (NEG, POS)), ANY)

    def _weak_sign(self, t: Term) -> Sign | None:
        signs = (has_signs(t, side | NIL, self.known) for side in (POS, NEG))
        return next((sign for sign in signs if sign and sign.is_direct), None)

    def _turns(self, f: Term, slope: Term, letters: str) -> tuple[list[Real], list[Block]] | None:
        """The places at which the derivative may change sign, and the argument for them."""
        named, raw = self._called(f"{letters[0]}'"), unexpanded(f, self.name)
        is_reduced = size(tidy(slope)) < size(raw) and len(slope.args) < len(raw.args)
        raw = tidy(slope) if is_reduced else raw
        start: list[Term] = [named, *[raw] * (size(raw) <= SHORT)]
        if sign := self._weak_sign(raw):
            side = "positive" if sign.signs & POS else "negative"
            verdict = side if not sign.signs & NIL else f"0 or {side}"
            why_so = Paragraph(f"That is {verdict}", *because(sign.reasons), ".")
            return [], [Display(*equal_forms(*start, sign.form)), why_so]
        options = []
        for form in dict.fromkeys(self._in_factors(slope)):
            if size(form) <= 2 * SHORT and (found := self._changes(form, letters[1:])):
                options.append((found[0], [Display(*equal_forms(*start, form)), *found[1]]))
        return min(options, key=lambda option: len(option[1]), default=None)

    def _in_factors(self, slope: Term) -> Iterator[Term]:
        """As it is, and with the activations written in exponentials."""
        yield factored(slope)
        (form,), names = in_powers([simplified(slope, self.known)], slope.free)
        if len(names) != 1:  # With several, or with one inside another, no factor gets simpler.
            return
        meanings = {letter.data: tidy(meaning) for letter, meaning in names.items()}
        yield tidy(substitute(factored(form), meanings))

    def _changes(self, form: Term, letters: str) -> tuple[list[Real], list[Block]] | None:
        """The zeros of the factors whose sign is not plain."""
        reasons, unsettled = list[Line](), list[Term]()
        product = form.args[0] if form.op == "sum" and len(form.args) == 1 else form
        for factor, exponent in factors(product):
            if exponent % 2 == 0 or not factor.free:
                reasons += [SQUARES] * (bool(factor.free) and exponent > 0)
            elif sign := self._weak_sign(factor):
                reasons += sign.reasons
            else:
                unsettled.append(factor)
        since = because(list(dict.fromkeys(reasons)))
        if not unsettled:
            return [], [Paragraph("That does not change sign", *since, ".")]
        found = [self._zeros(factor, letters) for factor in unsettled]
        if not all(found) or not self.is_smooth(form):
            return None
        zeros = self._merged([zero for each in filter(None, found) for zero in each[0]])
        noun = "factor " if len(unsettled) == 1 else "factors "
        lead = Paragraph("Only the ", noun, *series(unsettled), " can change sign", *since, ".")
        blocks = [block for each in filter(None, found) for block in each[1]]
        is_needed = since or (len(blocks) > len(unsettled) and product not in unsettled)
        return None if zeros is None else (zeros, [lead, *blocks] if is_needed else blocks)

    def _merged(self, zeros: list[Real]) -> list[Real] | None:
        """Those inside the interval, each once. None if two cannot be told apart."""
        kept = [self.left]
        for zero in sorted(zeros, key=Real.order):
            sides = zero.against(kept[-1]), zero.against(self.right)
            if ANY in sides:
                return None
            kept += [zero] * (sides == (POS, NEG))
        return kept[1:]

    def _zeros(self, factor: Term, letters: str) -> tuple[list[Real], list[Block]] | None:
        if (roots := real_roots(normal(factor), self.name)) is not None:
            zeros = self._merged(roots)
            words: list[Inline] = ["The factor ", factor, *self._vanishing(factor, zeros or [])]
            return None if zeros is None else (zeros, [Paragraph(*words)] * bool(factor.args))
        if (direction := _direction(normal(factor), self.name)) in (NEG, POS):
            ends = [(self.left, 1), (self.right, -1)]
            values = list(filter(None, (value_at(factor, self.name, *end) for end in ends)))
            places = [self.left, self.right]
            zeros = self._crossings(factor, places, values) if len(values) == 2 else None
            verb = "rises" if direction == POS else "falls"
            if zeros is None:
                return None
            words = ["The factor ", factor, f" {verb} strictly, term by term, "]
            if zeros:
                words += ["from ", values[0].words(), " to ", values[1].words()]
            elif values[0].against(ORIGIN) in (NIL, direction):
                words += ["and starts at ", values[0].words()]
            else:
                words += ["and ends at ", values[1].words()]
            return zeros, [Paragraph(*words, ". So it", *self._vanishing(factor, zeros))]
        if not letters or (course := self.course(factor, letters)) is None:
            return None
        if (zeros := self._crossings(factor, course.places, course.values)) is None:
            return None
        named = self._called(letters[0])
        return zeros, [
            Paragraph("Let ", named, " = ", factor, ". Then"),
            *course.blocks,
            Paragraph("Therefore ", named, *self._vanishing(factor, zeros)),
        ]

    def _vanishing(self, factor: Term, zeros: Sequence[Real]) -> list[Inline]:
        if zeros:
            return [" is 0 only at ", *series(zero.as_place() for zero in zeros), "."]
        sign = self._sign_between(factor, self.left, self.right)
        verdict = {POS: "stays positive", NEG: "stays negative"}.get(sign, "has no zero")
        return [f" {verdict} inside this interval."]

    def _crossings(
        self, f: Term, places: Sequence[Real], values: Sequence[Real]
    ) -> list[Real] | None:
        """All the zeros of a formula that is strictly monotone between these places."""
        signs = [value.against(ORIGIN) for value in values]
        if ANY in signs:
            return None
        found: list[Real | None] = []
        for i, (first, last) in enumerate(pairwise(signs)):
            if first == NIL and i > 0:
                found.append(places[i])
            elif first | last == NEG | POS:
                found.append(zero_between(f, self.name, places[i], places[i + 1], first))
        return list(filter(None, found)) if all(found) else None

    def _rising_and_falling(
        self, f: Term, places: Sequence[Real], values: Sequence[Real], slopes: Sequence[int]
    ) -> list[Inline]:
        """Such as " falls from 0 at -∞ to -1 at x = 2, then rises to 1 at ∞"."""

        def at(i: int) -> list[Inline]:
            if is_defined_at(f, self.name, places[i]):
                return [values[i].words(), " at ", *places[i].equated(self.x)]
            return [values[i].words(), " (its limit at ", places[i].as_place(), ")"]

        words: list[Inline] = []
        for i, slope in enumerate(slopes):
            if slopes[i + 1 : i + 2] != [slope]:
                verb = "rises" if slope == POS else "falls"
                words += [f", then {verb}"] if words else [f" {verb} from ", *at(0)]
                words += [" to ", *at(i + 1)]
        return words


def _direction(p: Term, name: str) -> int:
    """POS if each term of a normal form plainly increases, and NEG if each decreases."""
    found = 0
    for monomial, scale in summands(p):
        if monomial is ONE or not monomial.free:
            continue
        own = POS if monomial is var(name) else ANY
        if monomial.op in _INCREASING:
            own = _direction(monomial.args[0], name)
        found |= ranges.times(ranges.sign_of(scale), own)
    return found


def course_of(f: Term, name: str, box: Range, letters: str) -> Course | None:
    """How a formula with no cases runs on an interval, by the shortest argument that is found."""
    study = _Study(name, box)
    courses = (study.course(f, letters[: depth + 1]) for depth in range(_DEEPEST))
    return next(filter(None, courses), None)
