"""Derivatives in the weights are limits of networks. See docs/rules/density.md."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from uaproof.kernel.analysis.regularity import unless
from uaproof.kernel.claims.options import TASK
from uaproof.kernel.claims.propositions import All, Possible
from uaproof.kernel.core import limits
from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.steps import Goal, Step, Subgoals, expect, never, number, require
from uaproof.kernel.core.terms import TRUE, Term, X, combination, compare, make, num, total, var
from uaproof.kernel.networks.hypotheses import bounded, require_free, require_slack


@dataclass(frozen=True)
class Quotient:
    """The network sum of c*s(bias + h*w.x)/h^order, over the `units` (c, w), for small h."""

    output: int
    order: int
    bias: fmpq
    units: tuple[tuple[fmpq, tuple[fmpq, ...]], ...]

    def moment(self, inputs: Sequence[str], k: int) -> Term:
        """The sum of c*(w.x)^k."""
        sums = [combination(zip(map(var, inputs), w, strict=True)) for _, w in self.units]
        return combination((t**k, c) for t, (c, _) in zip(sums, self.units, strict=True))

    def slope(self, s: Term, k: int) -> Term:
        """The derivative of order k at the bias."""
        return make("diff", (s, num(self.bias)), ("x", k))


@dataclass(frozen=True)
class Jet:
    """The sum of scales[k]*m^k*s^(k)(z), for affine z and m. Each is its weights, then its bias."""

    output: int
    base: tuple[fmpq, ...]
    move: tuple[fmpq, ...]
    scales: tuple[fmpq, ...]

    def value(self, s: Term, inputs: Sequence[str]) -> Term:
        sources = [*map(var, inputs), num(1)]
        z, m = (combination(zip(sources, row, strict=True)) for row in (self.base, self.move))
        terms = (m**k * make("diff", (s, z), ("x", k)) for k in range(len(self.scales)))
        return combination(zip(terms, self.scales, strict=True))


class Closure(Step):
    """Derivatives in the weights are limits of networks, and they are polynomials.

    For smooth s, the k-th derivative in h at 0 of a quotient's numerator is slope(k)*moment(k).
    If those below the order r vanish, Taylor's theorem makes the quotient tend to
    slope(r)*moment(r)/r!, uniformly on a bounded domain. If slope(r) is not 0, each multiple of
    moment(r) is then a limit of networks with these units, and the target is a sum of such
    multiples, by the constants `scales`. A unit with w = 0 is a constant: the output bias has it.

    The n units s(z + j*h*m), for j below n, give the differences in h of each order k below n, and
    these tend to m^k*s^(k)(z). So each of the `jets` is a limit too. If all m are constants and
    so are the quotients, `radius` may bound the derivatives up to order n instead of the domain.
    """

    covers = ("skip", "output_bias", *TASK)

    quotients: tuple[Quotient, ...]
    scales: tuple[Term, ...]
    radius: fmpq
    proof: Step
    jets: tuple[Jet, ...] = ()
    everywhere: bool = False
    """Whether `radius` bounds the derivatives."""

    def reduce(self, goal: Goal) -> Subgoals:
        family, task = expect(goal, Possible).family, expect(goal, Possible).task
        require_free(family)
        require_slack(task)
        s, (width,) = family.activation, family.widths
        require(is_smooth(s) and task.formulas and not task.classifies, "not a smooth function")
        units = sum(any(w) or not family.output_bias for q in self.quotients for _, w in q.units)
        units += sum(len(jet.scales) for jet in self.jets)
        require(width is None or units <= width, "too many units", units)
        links = [bounded(task.domain, [var(name) for name in task.inputs], self.radius)]
        sums: list[list[Term]] = [[] for _ in task.formulas]
        top = max((len(jet.scales) for jet in self.jets), default=0)
        require(top <= limits.DERIVATIVE and all(j.output >= 0 for j in self.jets), "no such jet")
        for jet in self.jets:
            sums[jet.output].append(jet.value(s, task.inputs))
        if self.everywhere:
            moves = any(any(jet.move[:-1]) for jet in self.jets)
            require(
                not moves and not any(q.order for q in self.quotients), "the limit is not uniform"
            )
            slopes = [make("diff", (s, X), ("x", k)) for k in range(2, top + 1)]
            links = [bounded(TRUE, slopes, self.radius)]
        for q, scale in zip(self.quotients, self.scales, strict=True):
            require(
                0 <= q.order <= limits.DERIVATIVE and 0 <= q.output < len(sums), "no such order"
            )
            require(not number(scale).free, "a scale is no constant")
            lower = [q.slope(s, k) * q.moment(task.inputs, k) for k in range(q.order)]
            links.append(never(unless(*(compare(t, "==", 0) for t in lower))))
            links.append(never(unless(compare(q.slope(s, q.order), "!=", 0))))
            sums[q.output].append(scale * q.moment(task.inputs, q.order))
        same = [compare(f, "==", total(g)) for f, g in zip(task.formulas, sums, strict=True)]
        return [(All((*links, never(task.domain, unless(*same)))), self.proof)]
