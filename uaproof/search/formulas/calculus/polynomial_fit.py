"""Piecewise polynomials that follow an integrand, found in floating point."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise, product
from typing import Any

import numpy as np
from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.analysis.rules.calculus import Integrate, Piece, oriented
from uaproof.kernel.claims.networks import exact
from uaproof.kernel.core import terms
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import Term, combination, make, num, subterms, var
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.budget import Budget
from uaproof.search.tools.bisection import bisected
from uaproof.search.tools.rounding import dyadic_near, floor_log2, simple_ratio
from uaproof.tactics.reals.absurd import Absurd

MOST_PIECES = 400
_DEGREES = (0, 1, 2, 3, 4, 6, 8)
_CANCELLATION = 2**44
"""How much larger than the slack a term may be, for enclosures of 64 bits."""
_PANELS = 96
_GAUSS = np.polynomial.legendre.leggauss(4)
_NODES = ((np.arange(_PANELS)[:, None] + (1 + _GAUSS[0]) / 2) / _PANELS).ravel()
_WEIGHTS = np.tile(_GAUSS[1], _PANELS) / (2 * _PANELS)

Span = tuple[float, float]


def values(root: Term, at: Mapping[str, Floats]) -> Floats:
    """`numeric.evaluate`, with Gauss's rule for an integral that has none inside it."""
    named = dict(at)

    def visit(t: Term) -> Term:
        if "integral" not in t.ops or t.op == "exists":
            return t
        if (parts := Integral.of(t)) is None:
            return t if t.op in terms.BINDERS else make(t.op, tuple(map(visit, t.args)), t.data)
        ends = [values(end, at)[..., None] for end in (parts.low, parts.high) if end]
        if len(ends) == 2:
            nodes, slope = ends[0] + (ends[1] - ends[0]) * _NODES, ends[1] - ends[0]
        else:
            nodes = ends[0] + (1 if parts.low else -1) * _NODES / (1 - _NODES)
            slope = (1 - _NODES) ** -2
        inner = {name: np.asarray(v)[..., None] for name, v in at.items()}
        body = evaluate(parts.body, inner | {parts.variable: nodes})
        named[name := f"@{len(named)}"] = (slope * body) @ _WEIGHTS
        return var(name)

    return evaluate(visit(root), named)


def _spread(span: Span, count: int) -> Floats:
    """Points that crowd towards the ends, and miss them."""
    inside = np.clip((1 - np.cos(np.linspace(0, np.pi, count))) / 2, 1e-9, 1 - 1e-9)
    return np.asarray(span[0] + (span[1] - span[0]) * inside)


class PiecewiseFit:
    """For one integral, whose parameters lie in these spans."""

    def __init__(self, state: State, binder: Term, spans: dict[str, Span], budget: Budget) -> None:
        self.binder, self.spans, self.budget = binder, spans, budget
        self.name = terms.fresh(binder.data[0], binder)
        body = terms.substitute(binder.args[0], {binder.data[0]: var(self.name)})
        self.body = State().unfolded().normal(body)
        low, high = (evaluate(end, self._mesh()) for end in oriented(state, binder)[1:])
        self.hull: Span = float(low.min()), float(high.max())
        self.core: Span = float(low.max()), float(high.min())
        """Where a cut is between the ends for all values of the parameters."""
        if not math.isfinite(self.hull[1] - self.hull[0]) or self.hull[0] >= self.hull[1]:
            raise GaveUp("The ends are past the range of floats.")
        self.grid = np.linspace(*self.hull, 4003)[1:-1]
        sizes = np.abs(values(self.body, self._mesh(self.hull)))
        self.size = float(np.max(sizes, where=np.isfinite(sizes), initial=1e-200))
        self.changes = sorted(set(self._changes()))
        self.is_rough = False
        """Whether a kink across the parameters kept the last draft from its accuracy."""

    def _mesh(self, span: Span | None = None) -> dict[str, Floats]:
        spans = self.spans if span is None else {self.name: span, **self.spans}
        axes = [_spread(s, (66, 66, 22, 12)[len(spans)]) for s in spans.values()]
        if span is not None and not self.spans and "integral" not in self.body.ops:
            axes = [np.append(axes[0], self.grid[(span[0] < self.grid) & (self.grid < span[1])])]
        return {name: axis.ravel() for name, axis in zip(spans, np.meshgrid(*axes), strict=True)}

    def _changes(self) -> Iterator[float]:
        """Where a case of the integrand changes, whatever the parameters are."""
        for t in subterms(self.body):
            if t.op in ("relu", "cmp", "floor") and t.free == {self.name}:
                yield from self._changes_of(t)

    def _changes_of(self, t: Term) -> list[float]:
        kind = np.floor if t.op == "floor" else np.sign
        test = t.args[0] - t.args[1] if t.op == "cmp" else t.args[0]

        def case(x: Floats) -> Any:
            return np.nan_to_num(kind(evaluate(test, {self.name: x})))

        cases = case(self.grid)
        [where] = np.nonzero(cases[:-1] != cases[1:])
        ends = self.grid[where], self.grid[where + 1]
        return list(bisected(*ends, lambda x: case(x) == cases[where], 50).round(14).tolist())

    def _cuts(self, gap: float) -> list[fmpq]:
        """A change at a simple fraction is a cut, and any other gets a narrow piece of its own."""
        cuts = set()
        for at in self.changes:
            if (simple := simple_ratio(at, 1e-13, 10**4)) is not None:
                cuts.add(simple)
            else:
                cuts |= {exact((round(at / gap) + k) * gap) for k in (-1, 1)}
        return sorted(c for c in cuts if self.core[0] + gap / 4 < float(c) < self.core[1] - gap / 4)

    def draft(self, accuracy: float) -> Integrate:
        """Pieces whose slack is about this part of the integrand's size. Raises GaveUp."""
        width, slack = self.hull[1] - self.hull[0], accuracy * self.size
        gap = 2.0 ** floor_log2(accuracy * width / (8 * len(self.changes) + 8))
        narrow = max([3 * gap, *(min(b - a, width) / 4 for a, b in self.spans.values())])
        waiting = list(pairwise([exact(self.hull[0]), *self._cuts(gap), exact(self.hull[1])]))[::-1]
        ends, pieces, self.is_rough = [], [], False
        while waiting:
            self.budget.tick()
            a, b = waiting.pop()
            span = float(a), float(b)
            middle = dyadic_near(sum(span) / 2, (span[1] - span[0]) / 8)
            last = span[1] - span[0] <= narrow or not self.core[0] < float(middle) < self.core[1]
            piece = self._fit(
                span, slack, _DEGREES[: 1 if span[1] - span[0] <= 3 * gap else None], last
            )
            if piece is None:
                waiting += [(middle, b), (a, middle)]
            else:
                ends.append(num(b))
                pieces.append(piece)
                self.is_rough |= bool(self.spans) and float(piece.slack) > 2 * slack
            if len(pieces) + len(waiting) > MOST_PIECES:
                raise GaveUp("The integrand needs too many pieces.")
        return Integrate(0, tuple(ends[:-1]), tuple(pieces), 1, None, Absurd())

    def _fit(self, span: Span, slack: float, degrees: tuple[int, ...], last: bool) -> Piece | None:
        """The first degree that is close enough; or, if this is the last chance, the best one."""
        mesh = self._mesh(span)
        wanted = values(self.body, mesh)
        if not np.isfinite(wanted).all():
            raise GaveUp("The integrand is not finite.")
        scaled = {}
        for name, (a, b) in {self.name: span, **self.spans}.items():
            centre = dyadic_near((a + b) / 2, (b - a) / 8)
            scaled[name] = (var(name) - centre) / fmpq(2) ** floor_log2(b - a)
        axes = np.stack([evaluate(u, mesh) for u in scaled.values()], axis=-1)
        fits = []
        for degree in degrees:
            powers = [p for p in product(range(degree + 1), repeat=len(scaled)) if sum(p) <= degree]
            basis = np.prod(axes[:, None, :] ** np.array(powers), axis=-1)
            weights = np.linalg.lstsq(basis, wanted, rcond=None)[0]
            error = float(np.max(np.abs(basis @ weights - wanted)))
            fits.append((error * (1 + degree / 2), error, powers, weights))
            if error < slack / 2:
                fits = fits[-1:]
                break
        _, error, powers, weights = min(fits, key=lambda fit: fit[0])
        if error >= slack / 2 and not last:
            return None
        radius = fmpq(2) ** floor_log2(span[1] - span[0])
        found = combination(
            (
                terms.product(zip(scaled.values(), (k + 1, *others), strict=True)),
                dyadic_near(w, slack / 16 / len(powers)) * radius / (k + 1),
            )
            for (k, *others), w in zip(powers, weights, strict=True)
        )
        found = terms.substitute(found, {self.name: var(self.binder.data[0])})
        reach = 1 + 2 * abs(span[0]) / float(radius)
        expanded = sum(abs(w) * reach ** p[0] for p, w in zip(powers, weights, strict=True))
        # A root may just be defined at an end, which intervals miss once its argument is shifted.
        stays = expanded < slack * _CANCELLATION or (
            "sqrt" in self.body.ops and {*span} & {*self.hull}
        )
        origin = fmpq() if stays else dyadic_near(span[0], float(radius))
        return Piece(found, dyadic_near(max(slack, 2 * error), slack / 8), Absurd(), origin)
