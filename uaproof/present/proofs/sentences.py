"""Sentences around formulas, and how long a formula in one may be."""

from collections.abc import Callable, Iterable, Sequence

from uaproof.kernel.core.terms import (
    NEG,
    NIL,
    POS,
    Term,
)
from uaproof.present.connectives import spoken
from uaproof.present.document import (
    Block,
    Display,
    Inline,
    Line,
    Paragraph,
    lines_of,
    series,
)
from uaproof.present.formulas import show
from uaproof.present.naming import named
from uaproof.present.rational import size, up_to_order

SHORT = 40
"""Nodes up to which a term is quoted inside a sentence."""
LONGEST = 220
"""Nodes up to which it is displayed."""
MOST_PARTS, MOST_FACTS = 4, 6
_IN_LINE = 60
"""Characters up to which a formula stays in its sentence."""
RELATIONS = {
    POS: " > 0",
    POS | NIL: " >= 0",
    NIL: " == 0",
    NEG | POS: " != 0",
    NEG: " < 0",
    NEG | NIL: " <= 0",
}


COMPARED = {POS: "above", NEG: "below", POS | NIL: "at least", NEG | NIL: "at most"}


def verdict_on(*tests: Term) -> list[Inline]:
    """The end of a sentence that has given the values in these true comparisons."""
    test, relations = tests[0], COMPARED | {NEG | POS: "not"}
    if len(tests) == 1 and test.args[1].op == "num" and test.data in relations:
        return [f", which is {relations[test.data]} ", test.args[1], "."]
    return [", as claimed."]


class _Sentence(Paragraph):
    """A paragraph around one formula, which is displayed if it is long when it is written."""

    def __init__(self, lead: Sequence[Inline], formula: Term, tail: Sequence[Inline]) -> None:
        super().__init__(*lead, " ", formula, *tail or ["."])
        self._lead, self._formula, self._tail = lead, formula, tail

    def _blocks(self) -> list[Block]:
        if len(show(self._formula)) <= _IN_LINE:
            return [Paragraph(*self.parts)]
        rest = [str(self._tail[0]).lstrip(",. "), *self._tail[1:]] if self._tail else []
        return [Paragraph(*self._lead), Display(self._formula), *[Paragraph(*rest)] * any(rest)]

    def lines(self, width: int) -> list[str]:
        return list(lines_of(self._blocks(), width))

    def html(self) -> str:
        return "".join(block.html() for block in self._blocks())

    def latex(self) -> str:
        return "\n\n".join(block.latex() for block in self._blocks())

    def mapped(self, change: Callable[[Term], Term]) -> Block:
        lead, tail = (
            [change(p) if isinstance(p, Term) else p for p in parts]
            for parts in (self._lead, self._tail)
        )
        return _Sentence(lead, change(self._formula), tail)


def said(lead: Iterable[Inline], formula: Term, *tail: Inline) -> list[Block]:
    """A sentence around a formula, which is displayed if it is long."""
    return [_Sentence(list(lead), formula, tail)]


def stated(lead: list[Inline], formula: Term) -> list[Block]:
    """A sentence around a formula, with its quantifiers in English."""
    *words, last = spoken(formula)
    if words:
        lead = [
            *lead,
            " that " if str(lead[-1]).endswith("we get") else " ",
            *words[:-1],
            str(words[-1]).rstrip(),
        ]
    return said(lead, last) if isinstance(last, Term) else []


def because(facts: Sequence[Line]) -> list[Inline]:
    """Such as ", since x > 0 and y > 0"."""
    more = [f"{len(facts) - MOST_FACTS} more such bounds"] * (len(facts) > MOST_FACTS)
    return [", since ", *series([*facts[:MOST_FACTS], *more])] if facts else []


def equal_forms(*forms: Term) -> list[Inline]:
    """Such as "a = b = c", without repeats and without forms that are too long to read."""
    kept: dict[object, Term] = {}
    for form in forms:
        if size(form) <= LONGEST:
            kept.setdefault(up_to_order(named(form)), form)
    return series(kept.values(), " == ", " == ")
