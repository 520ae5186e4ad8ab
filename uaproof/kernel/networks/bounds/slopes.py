"""Comparisons that bound how far two uses of a network differ, and the test of one on boxes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
from flint import fmpq

from uaproof.kernel.claims.graphs import Model
from uaproof.kernel.core.polynomials import linear, summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import expect, require
from uaproof.kernel.core.terms import NEG, NIL, ONE, POS, Term, call, has_sign, subterms, total
from uaproof.kernel.networks.bounds.arrays import Array, Flags, Indices
from uaproof.kernel.networks.bounds.circuits import objectives_of
from uaproof.kernel.networks.bounds.domains import Boxes, Domain, outwards
from uaproof.kernel.networks.bounds.gradients import Pair, Parts
from uaproof.kernel.networks.bounds.propagation import Bounds
from uaproof.kernel.networks.bounds.trees import Splitter, batch_size, increasing, leaves

DUAL = {1: np.inf, 2: 2, np.inf: 1}
Rows = tuple[tuple[fmpq, ...], ...]


class _Limit(NamedTuple):
    """An order and a limit under which a change is within what is allowed, and the signs of the
    change less that. A positive limit is never quite reached."""

    order: float | None
    limit: fmpq
    signs: int


@dataclass(frozen=True, eq=False)
class Gap:
    """`conclusion` holds if rows * (f(u) - g(w)), or for several rows its 2-norm, is small enough.

    Either f is g, and it must be at most `limit` times the `order`-norm of u - w; or u is w, the
    order is None, and it must be below `limit`.
    """

    state: State
    models: tuple[Model, Model]
    arguments: tuple[tuple[Term, ...], tuple[Term, ...]]
    rows: Rows
    order: float | None
    limit: fmpq
    conclusion: Term
    is_strict: bool = False
    """Whether the limit is 0 and the change must be negative, which one of `sure_moves` shows."""

    @cached_property
    def boxes(self) -> Boxes:
        """A box that holds both arguments, and so the segment between them."""
        domain = Domain(self.state, self.state.conditions(), shapes=True)
        known = dict(zip(domain.names, np.vstack([domain.low, domain.high]).T, strict=True))

        def ends(t: Term) -> Sequence[float]:
            low, high = self.state.range(t)[:2]
            is_known = t.op == "var" and t.data in known
            return known[t.data] if is_known else (outwards(low, -1), outwards(high, 1))

        table = np.array([[ends(t) for t in side] for side in self.arguments])
        return Boxes(table[None, :, :, 0].min(axis=1), table[None, :, :, 1].max(axis=1))

    @cached_property
    def pair(self) -> Pair:
        return Pair(*self.models, self.rows)

    @cached_property
    def _moves(self) -> list[int]:
        moves = [linear([(u, 1), (w, -1)]) for u, w in zip(*self.arguments, strict=True)]
        return [self.state.signs(move) for move in moves]

    @property
    def sure_moves(self) -> list[int]:
        """The entries of u - w that have one sign, and are not 0."""
        return [axis for axis, signs in enumerate(self._moves) if signs in (NEG, POS)]

    @cached_property
    def signs(self) -> Array:
        """Whether each entry of u - w may be positive, and whether it may be negative."""
        signs = np.array(self._moves)
        if len(self.rows) > 1:
            signs = np.where(signs == NIL, NIL, NEG | POS)
        return np.array([signs & POS > 0, signs & NEG > 0])

    @np.errstate(all="ignore")
    def needs(self, parts: Parts) -> tuple[Array, dict[int, Array]]:
        """What `limit` must be on each part, for all that bounds show; and `gradients`' hint."""
        (least, most), drift, doubts = self.pair.gradients(parts)
        if self.order is None:
            sizes = drift[1] if len(self.rows) == 1 else np.maximum(-drift[0], drift[1])
        else:
            pulls = np.maximum(np.maximum(most * self.signs[0], -least * self.signs[1]), 0)
            sizes = np.linalg.norm(pulls, DUAL[self.order], axis=2)
            if self.is_strict:
                falls = np.where(self.signs[0], most < 0, least > 0)[:, :, self.sure_moves]
                sizes = sizes + ~falls.any(axis=2)
        needed = np.linalg.norm(np.maximum(sizes, 0), axis=1) * (1 + self.pair.kappa)
        return needed + (2.0**-400 if self.order is None else 0), doubts

    def is_met(self, needed: Array) -> Flags:
        """Allowances are relative, so a limit of 0 can be met."""
        return np.asarray(needed <= float(self.limit) * (1 - 2.0**-50))

    def divisible(self, units: Indices) -> tuple[Boxes, Callable[[Array, Array], Parts]]:
        """What a tree splits: the ranges of these units, or with none the box of the arguments."""
        if not len(units):
            return self.boxes, self.pair.on_boxes
        whole = self.pair.on_boxes(self.boxes.low, self.boxes.high)
        splitter = Splitter(expect(whole.bounds, Bounds), units, implications=True)
        return splitter, partial(self.pair.on_branches, whole, units)

    def check(self, cuts: Sequence[int], units: Sequence[int] = ()) -> None:
        if not cuts:
            require(self.order in (1, 2), "spectral norms bound no change in this norm")
            require(self.is_met(np.array(self.pair.spectral())), "the spectral norms are too large")
            return
        step, (root, parts) = batch_size(self.pair.circuit), self.divisible(increasing(units))
        for low, high, _ in leaves(root, cuts):
            for start in range(0, len(low), step):
                needed = self.needs(parts(low[start : start + step], high[start : start + step]))[0]
                require(self.is_met(needed).all(), "the gradient on a box may be too large")


@lru_cache(maxsize=1)
def gaps(state: State) -> list[Gap]:
    """The comparisons in a state that a bound on a difference could make false."""
    conditions = [c for c in state.conditions() if "net" in c.ops]
    if len({(t.data[0], t.args) for t in subterms(*conditions) if t.op == "net"}) < 2:
        return []
    tests = [t for t in subterms(*conditions) if t.op == "cmp" and "net" in t.ops]
    found = (_gap(state, test, way) for test, way in objectives_of(tests))
    return list(filter(None, found))


def _gap(state: State, test: Term, way: int) -> Gap | None:
    """The test has p = way * its sum, and p is a change less what is allowed. The conclusion is
    that p is negative, or is not positive."""
    p = linear([(test.args[0], way)])
    uses = list(dict.fromkeys((t.data[0], t.args) for t in subterms(p) if t.op == "net"))
    if len(uses) != 2 or not state.defines(p):
        return None
    (f, u), (g, w) = uses
    if f.outputs != g.outputs or (f is not g and u != w):
        return None
    rows, change = _change(state, p, f.terms(u), g.terms(w))
    allowed = linear([(change, 1), (p, -1)])
    if "net" in allowed.ops:
        return None
    moves = [a - b for a, b in zip(u, w, strict=True)] if f is g else []
    bound = _slope_limit(state, allowed, moves) or _constant_limit(state, allowed, moves)
    if bound is None:
        return None
    order, limit, signs = bound
    is_strict = bool(test.data & signs & NIL) and not limit and len(rows) == 1
    conclusion = has_sign(p, NEG if is_strict else signs)
    return Gap(state, (f, g), (u, w), rows, order, limit, conclusion, is_strict)


def _change(
    state: State, p: Term, first: Sequence[Term], second: Sequence[Term]
) -> tuple[Rows, Term]:
    """A guess at the rows, from the terms of p, and the change of outputs that they measure."""
    changes = [a - b for a, b in zip(first, second, strict=True)]
    parts = {m: c for m, c in summands(p) if "net" in m.ops}
    scale = max(parts.values())
    if len(parts) > 1 or scale < 0:
        row = tuple(parts.get(t, fmpq()) for t in first)
        return (row,), linear(zip(map(state.normal, changes), row, strict=True))
    places = range(len(first))
    rows = tuple(tuple(scale * (i == k) for i in places) for k in range(max(len(first), 2)))
    return rows, state.normal(_norm(changes, 2) * scale)  # one row alone would keep its sign


def _slope_limit(state: State, allowed: Term, moves: list[Term]) -> _Limit | None:
    """If what is allowed is at least a positive multiple of a norm of the moves."""
    for order in DUAL if moves else ():
        distance = state.normal(_norm(moves, order))
        m, c = next(iter(summands(distance)), (ONE, fmpq(1)))
        limit = dict(summands(allowed)).get(m, fmpq()) / c
        spare = state.signs(linear([(allowed, 1), (distance, -limit)]))
        if limit > 0 and not spare & NEG:
            is_short = POS in (spare, state.signs(distance))
            return _Limit(order, limit, NEG if is_short else NEG | NIL)
    return None


def _constant_limit(state: State, allowed: Term, moves: list[Term]) -> _Limit | None:
    """From the least that is allowed, and the longest that a move can be."""
    room = state.range(allowed).low
    if room is None or room < 0:
        return None
    if not moves:
        return _Limit(None, room, NEG) if room else None
    ends = [end for move in moves for end in state.range(state.normal(move))[:2]]
    limit = fmpq() if None in ends else room / max(map(abs, filter(None, ends)), default=1)
    return _Limit(np.inf, limit, NEG if room else NEG | NIL)


def _norm(vector: Sequence[Term], order: float) -> Term:
    if order == 2:
        return call("sqrt", total(t**2 for t in vector))
    if order == 1 or len(vector) == 1:
        return total(call("abs", t) for t in vector)
    half = (len(vector) + 1) // 2
    return call("max", _norm(vector[:half], order), _norm(vector[half:], order))
