"""The sizes in a claim about a greatest number, as numbers or as names, and bounds in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import comb, factorial

from uaproof.kernel.claims.propositions import Count, MostLabellings, MostPieces
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.logic import at, fold
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    LOGICAL,
    ONE,
    TRUE,
    ZERO,
    Like,
    Term,
    call,
    compare,
    fresh,
    make,
    num,
    product,
    rewrite,
    substitute,
    term,
    total,
    var,
)
from uaproof.kernel.geometry.polyhedra import Polyhedron, walls_of
from uaproof.present.document import Block, Inline, series
from uaproof.present.formulas import show
from uaproof.present.tidy import collected

Values = Mapping[str, Term]

BINOMIAL = "Here C(a, b) is the binomial coefficient, a choose b."


@dataclass(frozen=True)
class Bound:
    """A number with the argument that it is a bound."""

    value: Term
    argument: list[Block]
    reached: list[Block] = field(default_factory=list)
    """What follows the argument for an upper bound, to show that it is a lower bound too."""


@dataclass(frozen=True)
class Sizes:
    claim: Universal
    instances: Sequence[Values] = ({},)
    """The values that the names take. If there are none, they take all that the claim allows."""

    @property
    def subject(self) -> MostPieces | MostLabellings:
        subject = expect(self.claim.body, Count).subject
        return subject if isinstance(subject, MostPieces) else expect(subject, MostLabellings)

    @property
    def family(self) -> Family:
        return self.subject.family

    @property
    def dimension(self) -> Term:
        inputs, shapes = self.subject.inputs, dict(self.claim.shapes)
        return total(shapes[name][0] if name in shapes else ONE for name in inputs)

    @property
    def widths(self) -> tuple[Term, ...]:
        """Those of the layers that are repeated `depth` times; none unless all are limited."""
        layers = self.family.layers
        if self.family.hidden is not None or layers.depth is None or not all(layers.widths):
            return ()
        return tuple(filter(None, layers.widths))

    @property
    def depth(self) -> Term:
        return self.family.layers.depth or ONE

    @property
    def is_shallow(self) -> bool:
        return len(self.widths) == 1 and self.depth is ONE

    @property
    def has_solid_domain(self) -> bool:
        """Whether the domain is a polyhedron with interior."""
        subject = expect(self.subject, MostPieces)
        if subject.domain.ops & LOGICAL:
            return False
        walls, is_polyhedron = walls_of(normal(surely(subject.domain)), subject.inputs)
        return is_polyhedron and Polyhedron.within(len(subject.inputs), walls) is not None

    def always(self, left: Like, relation: str, right: Like) -> bool:
        """Whether a comparison holds at all the sizes in question."""
        test = compare(left, relation, right)
        if not self.instances:
            return State.of(self.claim.hypotheses).normal(test) is TRUE
        return all(value_at(test, values) is TRUE for values in self.instances)


def value_at(t: Term, values: Values) -> Term:
    """A term in the sizes, worked out for these."""

    def written_out(big: Term) -> Term:
        low, high = (int(normal(end).data) for end in big.args[1:])
        return total(at(big, k) for k in range(low, high + 1))

    def coefficient(named: Term) -> Term:
        return num(comb(*(int(normal(part).data) for part in named.args)))

    t = rewrite(substitute(t, values), "bigsum", written_out)
    return normal(rewrite(t, "named", coefficient))


def equalities(*forms: Term) -> list[Inline]:
    """Such as "a == b == c", with each form once."""
    return series({show(form): form for form in forms}.values(), " == ", " == ")


def binomial(n: Like, k: Like) -> Term:
    """Only to be printed, or for `value_at`."""
    return make("named", (term(n), term(k)), "C")


def binomial_sum(n: Term, last: Term, ratio: int = 1) -> list[Term]:
    """Equal forms of the sum of ratio^k*C(n, k) for k up to `last`, from that to the simplest."""
    if last.op != "num":
        k = var(fresh("k", n, last))
        summand = binomial(n, k) if ratio == 1 else call("pow", ratio, k) * binomial(n, k)
        return [fold("bigsum", k.data, ZERO, last, summand)]
    orders = range(1 + int(min(last.data, n.data) if n.op == "num" else last.data))
    scales = [ratio**k for k in orders]
    written = sum_of([binomial(n, k) for k in orders], scales)
    values = [product((n - i, 1) for i in range(k)) / factorial(k) for k in orders]
    if n.op == "num":
        numbers = [value * scale for value, scale in zip(values, scales, strict=True)]
        return [written, sum_of(numbers), total(numbers)]
    return [written, collected(sum_of(values, scales))]


def sum_of(terms: Sequence[Term], scales: Sequence[int] = ()) -> Term:
    """A sum that is left as it is written, even of numbers."""
    return make("sum", tuple(terms), tuple(num(c).data for c in scales or [1] * len(terms)))


def product_of(factors: Sequence[Term]) -> Term:
    """A product that is left as it is written, even of numbers."""
    return make("mul", tuple(factors), (1,) * len(factors)) if factors[1:] else factors[0]
