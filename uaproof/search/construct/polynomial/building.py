"""A network with a polynomial activation that computes given polynomials."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod

from flint import fmpq, fmpq_mpoly, fmpq_poly

from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import Term, X, combination, var
from uaproof.search.budget import Budget
from uaproof.search.construct.polynomial.ridges import (
    Column,
    Vector,
    column,
    directions,
    form,
    sparse,
)
from uaproof.search.tools.layers import Rows, composed, layer
from uaproof.search.tools.polynomials import polynomial, ring

_MOST_UNITS = 3000


def networks(
    goal: Possible, activation: fmpq_poly, outputs: Sequence[Term], budget: Budget
) -> Iterator[Net]:
    """Networks whose outputs are these normal forms. They may be too wide for the family."""
    family, inputs = goal.family, goal.task.inputs
    targets = [p for t in outputs if (p := polynomial(t, inputs)) is not None]
    reach = max(max(activation.degree(), 0) ** len(family.widths), family.skip)
    if len(targets) < len(outputs) or any(p.total_degree() > reach for p in targets):
        return
    rows = [_affine(column(p), len(inputs)) for p in targets]
    needs_units = not family.has_output_bias and any(row[-1] for row in rows)
    if all(p.total_degree() <= family.skip for p in targets) and not needs_units:
        yield Net(inputs, (layer(rows),))
        return
    built = _Builder(activation, family, budget).layers(targets, len(family.widths), family.skip)
    if built is None:
        return
    hidden = [layer(rows, family.activation) for rows in built[:-1]]
    net = Net(inputs, (*hidden, layer(built[-1])))
    if family.skip:
        rests = [polynomial(t, inputs) for t in _remainders(net, activation, outputs)]
        parts = [_affine(column(p), len(inputs)) for p in rests if p is not None]
        rows = [[*row[:-1], row[-1] + part[-1]] for row, part in zip(built[-1], parts, strict=True)]
        net = Net(inputs, (*hidden, layer(rows, skip=[part[:-1] for part in parts])))
    yield net


def _remainders(net: Net, activation: fmpq_poly, outputs: Sequence[Term]) -> list[Term]:
    plain = combination((X**k, c) for k, c in enumerate(activation.coeffs()))
    hidden = (replace(part, activation=plain) for part in net.layers[:-1])
    found = Net(net.inputs, (*hidden, net.layers[-1])).unfolded([var(n) for n in net.inputs])
    return [normal(wanted - got) for wanted, got in zip(outputs, found, strict=True)]


def _affine(terms: Column, size: int) -> list[fmpq]:
    return [terms.get(tuple(int(i == j) for j in range(size)), fmpq()) for i in range(size + 1)]


@dataclass(frozen=True)
class _Builder:
    activation: fmpq_poly
    family: Family
    budget: Budget

    def layers(self, targets: Sequence[fmpq_mpoly], depth: int, skip: bool) -> list[Rows] | None:
        """That many hidden layers and an output layer; with `skip`, right up to an affine part."""
        degree = self.activation.degree()
        if degree < 1:
            return None
        if depth == 1:
            return self._shallow(targets, skip)
        parts, outer = _factored(targets, degree, degree ** (depth - 1), skip, self.budget)
        inner_builder = replace(self, family=replace(self.family, output_bias=True))
        inner, last = inner_builder.layers(parts, depth - 1, False), self._shallow(outer, False)
        if inner is None or last is None:
            return None
        return [*inner[:-1], composed(last[0], inner[-1]), last[1]]

    def _shallow(self, targets: Sequence[fmpq_mpoly], skip: bool) -> list[Rows] | None:
        ignored = {0: self.family.has_output_bias, 1: skip}
        units = self._units(targets)
        values = [self._value(unit) for unit in units]
        kept = [
            {e: c for e, c in column(p).items() if not ignored.get(sum(e))}
            for p in (*values, *targets)
        ]
        columns, wanted = kept[: len(units)], kept[len(units) :]
        used: list[int] = []
        found = []
        for target in wanted:
            for pool in (used, range(len(units))):
                chosen = [columns[j] for j in pool]
                mix = sparse(chosen, target, self.budget, nonnegative=self.family.nonnegative)
                if mix is not None:
                    found.append({pool[j]: c for j, c in mix.items()})
                    break
            else:
                return None
            used = list(dict.fromkeys([*used, *found[-1]]))
        used, rows = used or [0], []
        for p, mix in zip(targets, found, strict=True):
            rest = p - sum((values[j] * c for j, c in mix.items()), p * 0)
            constant = rest(*[fmpq()] * rest.context().nvars())
            rows.append([*(mix.get(j, fmpq()) for j in used), constant])
        return [[list(units[j]) for j in used], rows]

    def _value(self, unit: Vector) -> fmpq_mpoly:
        inner = form(unit[:-1]) + unit[-1]
        found = inner * 0
        for c in reversed(self.activation.coeffs()):
            found = found * inner + c
        return found

    def _units(self, targets: Sequence[fmpq_mpoly]) -> list[Vector]:
        """Candidates: each direction with the bias that the targets suggest, then plain ones."""
        ways, degree = directions(targets), self.activation.degree()
        constant = (fmpq(),) * targets[0].context().nvars()
        if self.family.nonnegative:
            ways = [w for w in ways if min(w) >= 0]
        if not self.family.bias:
            scales = range(1, sum(map(bool, self.activation.coeffs())) + 1)
            return [(*(v * s for v in w), fmpq()) for s, w in product(scales, [*ways, constant])]
        # At this bias the activation has no term of the next degree, as a plain power has none.
        centre = -self.activation[degree - 1] / (degree * self.activation[degree])
        shifts = sorted(range(-(degree // 2), degree // 2 + 2), key=abs) if degree > 1 else [0]
        fitted = [(*w, centre + b) for p in targets for w, b in _completed(p, ways, self.budget)]
        if degree == 1 and not self.family.has_output_bias:  # a unit that is the target itself
            rows = (_affine(column(p), len(constant)) for p in targets)
            fitted += [(*row[:-1], centre + row[-1]) for row in rows if any(row[:-1])]
        plain = [(*w, centre + b) for b, w in product(shifts, ways)]
        constants = [(*constant, centre + b) for b in shifts[:2]]
        return list(
            dict.fromkeys([*fitted, *plain[:_MOST_UNITS], *constants, (*constant, fmpq(1))])
        )


def _completed(
    p: fmpq_mpoly, ways: Sequence[Vector], budget: Budget
) -> Iterator[tuple[Vector, fmpq]]:
    """Forms whose powers give the terms of top degree, with biases that give the next terms too."""
    degree, terms = p.total_degree(), column(p)
    if degree < 2:
        return
    top, below = ({e: c for e, c in terms.items() if sum(e) == degree - k} for k in (0, 1))
    mix = sparse([column(form(w) ** degree) for w in ways], top, budget) or {}
    lower = [column(form(ways[j]) ** (degree - 1) * c * degree) for j, c in mix.items()]
    biases = sparse(lower, below, budget) or {}
    yield from ((ways[j], biases.get(i, fmpq())) for i, j in enumerate(mix))


def _factored(
    targets: Sequence[fmpq_mpoly], degree: int, most: int, skip: bool, budget: Budget
) -> tuple[list[fmpq_mpoly], list[fmpq_mpoly]]:
    """Independent polynomials of degree at most `most`, and the targets in terms of those."""
    sums = [_products(p, degree, most, skip) for p in targets]
    parts: list[fmpq_mpoly] = []
    mixes: dict[str, dict[int, fmpq]] = {}
    for f in (f for terms in sums for _, fs in terms for f in fs):
        if str(f) not in mixes:
            known = sparse([column(part) for part in parts], column(f), budget)
            mixes[str(f)] = known or {len(parts): fmpq(1)}
            parts += [f] * (not known)
    parts = parts or [targets[0].context().gen(0)]
    outer = ring(len(parts))
    forms = {k: form([m.get(j, fmpq()) for j in range(len(parts))]) for k, m in mixes.items()}
    results = [
        sum(
            (prod((forms[str(f)] for f in fs), start=outer.constant(c)) for c, fs in terms),
            outer.constant(0),
        )
        for terms in sums
    ]
    return parts, results


def _products(
    p: fmpq_mpoly, degree: int, most: int, skip: bool
) -> list[tuple[fmpq, list[fmpq_mpoly]]]:
    """p as a sum of multiples of products, each of at most `degree` factors of degree `most`."""
    context = p.context()
    constant = p(*[fmpq()] * context.nvars())
    for shift in (fmpq(), constant)[degree == 1 :]:
        if (whole := _shared_out(p - shift, degree, most)) is not None:
            return [whole, (shift, [])]
    low = context.from_dict({e: c for e, c in p.terms() if sum(e) <= most})
    high = [_shared_out(context.from_dict({e: c}), degree, most) for e, c in (p - low).terms()]
    rest = [] if low.total_degree() <= skip else [(fmpq(1), [low - constant])]
    return [*filter(None, high), *rest, (constant, [])]


def _shared_out(p: fmpq_mpoly, degree: int, most: int) -> tuple[fmpq, list[fmpq_mpoly]] | None:
    """The factors of p in `degree` groups, so that a power gives equal ones."""
    scale, primes = p.factor()
    groups = [p * 0 + 1] * degree
    for prime, times in sorted(primes, key=lambda pair: -pair[0].total_degree()):
        for _ in range(times):
            j = min(range(degree), key=lambda j: groups[j].total_degree())
            groups[j] = groups[j] * prime
    if any(group.total_degree() > most for group in groups):
        return None
    return scale, [group for group in groups if not group.is_constant()]
