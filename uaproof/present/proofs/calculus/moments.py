"""An inequality of integrals that linearity turns into one of a few numbers."""

from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.terms import (
    NIL,
    ONE,
    Term,
    all_of,
    make,
    product,
    rewrite,
    substitute,
    total,
    var,
)
from uaproof.present.document import Block, Display, Paragraph, series
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.signs import told, why
from uaproof.present.tidy import tidy

_LETTERS = "ABDFGH"


class _Moments:
    """Letters for the integrals of the parts that have the variable of integration."""

    def __init__(self, taken: frozenset[str]) -> None:
        self._unused = [letter for letter in _LETTERS if letter not in taken]
        self._letters: dict[tuple[Term, ...], Term] = {}
        self.meanings: dict[Term, Term] = {}
        self.is_complete = True

    def _letter(self, part: Term, integral: Term) -> Term:
        key = (normal(substitute(part, {integral.data[0]: var("_")})), *integral.args[1:])
        if key not in self._letters and self._unused:
            self._letters[key] = letter = var(self._unused.pop(0))
            self.meanings[letter] = make("integral", (part, *integral.args[1:]), integral.data)
        self.is_complete &= key in self._letters
        return self._letters.get(key, ONE)

    def expanded(self, integral: Term) -> Term:
        """With constant factors outside, and a letter for what is left of each term."""
        (body, low, high), name = integral.args, integral.data[0]
        self.is_complete &= is_smooth(body)
        terms = []
        for monomial, scale in summands(normal(body)):
            powers = [] if monomial is ONE else list(factors(monomial))
            moving = [(t, n) for t, n in powers if name in t.free]
            value = self._letter(tidy(product(moving)), integral) if moving else high - low
            terms.append(scale * product((t, n) for t, n in powers if name not in t.free) * value)
        return normal(total(terms))


def by_moments(aim: Aim) -> list[Block]:
    """Nothing unless the integrands are smooth, and the sign of what results is easy."""
    goal = aim.goal
    if goal.op != "cmp" or goal.data == NIL or "integral" not in goal.ops or "limit" in goal.ops:
        return []
    moments = _Moments(all_of([*aim.facts, goal]).free)
    plain = rewrite(goal, "integral", moments.expanded)
    sign = why(plain, aim.known) if moments.is_complete and moments.meanings else None
    if sign is None or not sign.is_direct:
        return []
    meanings = series([letter, " = ", meaning] for letter, meaning in moments.meanings.items())
    sides = zip(goal.args, plain.args, strict=True)
    return [
        Paragraph("Write ", *meanings, ". Multiply out, and use the linearity of integrals:"),
        *(Display(old, " == ", tidy(normal(new))) for old, new in sides if old is not new),
        *told(make("cmp", tuple(tidy(normal(t)) for t in plain.args), goal.data), sign, aim.known),
    ]
