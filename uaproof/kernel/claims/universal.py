"""Claims about all sizes, parameters and functions."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import prod

from uaproof.kernel.claims.propositions import (
    Holds,
    HoldsForAll,
    Matches,
    Not,
    Parameters,
    Proposition,
    Quantified,
    parts_in,
    setting,
)
from uaproof.kernel.claims.tasks import Stack, Table
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.logic import at, for_each, is_whole
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect, never, require
from uaproof.kernel.core.terms import (
    FALSE,
    LOGICAL,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    compare,
    fresh,
    make,
    negation,
    total,
    var,
)

Shape = tuple[Term, ...]
SYMBOLIC_OPTIONS = ("stack", "output_count", "point_count", "every_domain")


@dataclass(frozen=True)
class Size:
    """A name for each whole number from `low`, up to `high` if there is one."""

    name: str
    low: Term
    high: Term | None = None

    @property
    def conditions(self) -> tuple[Term, ...]:
        n = var(self.name)
        bounded = [] if self.high is None else [compare(n, "<=", self.high)]
        return is_whole(n), compare(self.low, "<=", n), *bounded


@dataclass(frozen=True)
class Universal(Quantified):
    """The body is true at each choice of sizes, parameters and functions that meets `given`.

    A parameter or input that has one of `shapes` is a vector or matrix, and stands for its entries
    by rows. In a list of the body's formulas, a `vector` stands for its entries.

    The body is never a goal as it stands, so only the rules for this class see its terms.
    """

    body: Proposition
    sizes: tuple[Size, ...]
    parameters: tuple[str, ...]
    functions: tuple[str, ...]
    given: tuple[Term, ...]
    shapes: tuple[tuple[str, Shape], ...]

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return *(c for size in self.sizes for c in size.conditions), *self.given

    def never(self, *conditions: Term) -> Not:
        """The goal that no choice which meets the hypotheses solves these conditions."""
        return never(*self.hypotheses, *conditions)

    def always(self, fact: Term, *where: Term) -> Not:
        """The goal that the fact is defined and true wherever the hypotheses and `where` are."""
        return self.never(*where, negation(surely(fact)))

    def about(self, body: Proposition) -> Proposition:
        """Another body under the same quantifiers, if there are any."""
        is_ordinary = self == as_universal(self.body) and not has_logic(body)
        return body if is_ordinary else replace(self, body=body)

    def saying(self, formula: Term) -> "Universal":
        """That a formula holds throughout the body's domain, under the same hypotheses."""
        inputs, domain, _ = setting(self.body)
        return replace(
            self, body=Holds(inputs, formula, TRUE if "member" in domain.ops else domain)
        )

    def premises(self) -> Iterator[tuple[Proposition, str]]:
        _, domain, targets = setting(self.body)
        least = least_values(self.sizes)
        unclear = [
            all_of([is_whole(t), compare(t, ">=", low)])
            for t, low in self._counts()
            if (bound := least_whole(t, least)) is None or bound < low
        ]
        if unclear:
            counts = replace(self, body=Holds((), all_of(unclear)))
            yield counts, "a length, width or depth is too small or no whole number"
        if self.given or domain is not TRUE or any(s.high or s.low.free for s in self.sizes):
            what = "the hypotheses and the domain" if self.given else "the domain"
            where = ", at any size" if self.sizes else ""
            yield Not(self.saying(FALSE)), f"nothing meets {what}{where}"
        if (has_value := all_of(entrywise(defined, t) for t in targets)) is not TRUE:
            yield self.saying(has_value), "the target is undefined in the domain"

    def _counts(self) -> list[tuple[Term, int]]:
        """The terms that count something, each with the least value that it may have."""
        body = self.body
        inputs = body.inputs if isinstance(body, HoldsForAll) else setting(body)[0]
        inputs = () if isinstance(body, Holds) else inputs  # Only a network needs an input.
        counts = [(t, int(name in inputs)) for name, shape in self.shapes for t in shape]
        for part in parts_in(body):
            if isinstance(part, Stack):
                is_lone = len(part.widths) == 1 and part.depth is ONE
                counts.extend((t, 1 - is_lone) for t in (*part.widths, part.depth) if t)
            elif isinstance(part, Term) and is_vector(part):
                counts.append((part.args[1], 0))
            elif isinstance(part, Parameters):
                counts.extend((t, 1) for t in sum(part.blocks, (part.inputs, part.outputs)))
            for name in ("output_count", "point_count"):
                counts.extend((t, 1) for t in [getattr(part, name, None)] if t)
        return counts


def as_universal(p: object) -> Universal:
    """A proposition, with nothing quantified if it has no quantifier of its own."""
    return p if isinstance(p, Universal) else Universal(expect(p, Proposition), (), (), (), (), ())


def is_general(value: object) -> bool:
    """Whether a part of a claim has a term of the logic, or an option that stands for sizes."""
    options = (getattr(part, name, None) for part in parts_in(value) for name in SYMBOLIC_OPTIONS)
    return any(options) or has_logic(value)


def has_logic(value: object) -> bool:
    """Whether a part of a claim has a term of the logic."""
    return any(isinstance(part, Term) and part.ops & LOGICAL for part in parts_in(value))


def least_values(sizes: tuple[Size, ...]) -> dict[str, int]:
    """A lower bound for each size that plainly has one."""
    least: dict[str, int] = {}
    for size in sizes:
        if (bound := least_whole(size.low, least)) is not None:
            least[size.name] = bound
    return least


def least_whole(t: Term, least: Mapping[str, int]) -> int | None:
    """A lower bound for a term that is defined and whole by its form. None for any other."""
    if t.op == "var":
        return least.get(t.data)
    if t.op == "num":
        return int(t.data) if t.data.q == 1 else None
    if t.op not in ("sum", "mul", "pow"):
        return None
    bounds = [bound for part in t.args if (bound := least_whole(part, least)) is not None]
    if len(bounds) < len(t.args):
        return None
    if t.op == "sum":
        rises = all(
            c.q == 1 and (c > 0 or a.op == "num") for a, c in zip(t.args, t.data, strict=True)
        )
        return sum(int(c) * b for c, b in zip(t.data, bounds, strict=True)) if rises else None
    if min(bounds) < 0 or (t.op == "mul" and min(t.data) < 1):
        return None
    return prod(bounds) if t.op == "mul" else min(bounds[0], 1)


def vector(index: str, length: Term, entry: Term) -> Term:
    """The entries from 1 to `length`, as one item in a list of formulas."""
    return make("lambda", (entry, length), (index,))


def is_vector(t: Term) -> bool:
    return t.op == "lambda"


def entry_count(formulas: Iterable[Term]) -> Term:
    """How many numbers some formulas and `vector`s are."""
    return total(t.args[1] if is_vector(t) else ONE for t in formulas)


def entrywise(test: Callable[..., Term], *items: Term) -> Term:
    """A test, which is defined everywhere, of formulas or of each entry of equally long vectors."""
    if not any(map(is_vector, items)):
        return test(*items)
    length = items[0].args[-1]
    is_aligned = all(is_vector(t) and normal(t.args[1] - length) is ZERO for t in items)
    require(is_aligned, "the lengths differ")
    index = fresh("i", *items, test(*(at(t, ONE) for t in items)))  # The test has names too.
    return for_each(index, ONE, length, test(*(at(t, var(index)) for t in items)))


def pointwise(p: Proposition) -> Holds | None:
    """The formula that says a `Holds`, or that says that a network is right at every point.

    That is enough for `Matches`. For values it is needed too, and for classes if `edges` count.
    """
    if isinstance(p, Holds):
        return p
    if not isinstance(p, Matches) or isinstance(p.task.target, Table) or p.task.norm != "max":
        return None
    require(not p.task.classes, "classes are not judged one output at a time")
    task = p.task.tightest
    tests = [
        entrywise(lambda output, wanted: task.right([output], [wanted]), *pair)
        for pair in zip(p.outputs, task.formulas, strict=True)
    ]
    if task.classifies and task.within is not ZERO:  # No area is below 0.
        tests.append(compare(task.tolerance, ">=", 0))
    return Holds(task.inputs, all_of(tests), task.domain)
