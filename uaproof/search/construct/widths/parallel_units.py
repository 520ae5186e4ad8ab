"""Networks by construction: parallel units along one direction, or a pool of likely units."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.networks.activations import Break, breaks, is_flat
from uaproof.search.budget import Budget
from uaproof.search.construct.widths.readout import read_out, scales_freely
from uaproof.search.tools.data import Data
from uaproof.search.tools.layers import Rows, sums
from uaproof.search.tools.rounding import ceil_log2, power_of_two_above, round_between, whole

_EFFORT = 400_000
"""Directions times points."""

Level = tuple[fmpq, tuple[fmpq, ...]]
"""A place along a direction, and the target there."""


def direction(data: Data, *, nonnegative: bool) -> list[fmpq] | None:
    """A short whole vector along which the target is a function that changes least often."""
    count, size = data.x.shape
    random = np.random.default_rng(0)
    options: list[NDArray[Any]] = [np.eye(size), np.ones((1, size))]
    for entries in (range(-4, 5), range(-2, 3), range(-1, 2), (-1, 1)):
        if len(entries) ** min(size, 40) * count <= _EFFORT:
            options.append(np.array(list(product(entries, repeat=size))))
            break
    options += [random.integers(-(4**k), 4**k + 1, (6, size)) for k in range(2, 16, 2)]
    options += [base ** np.arange(size)[None] for base in (2.0, 3.0, 10.0) if size <= 12]
    table = np.vstack(options)
    table = np.abs(table) if nonnegative else table
    places = table @ data.x.T
    order = np.argsort(places, axis=1, kind="stable")
    kinds = np.unique(data.y, axis=0, return_inverse=True)[1].ravel()
    changes = np.diff(kinds[order], axis=1) != 0
    apart = np.diff(np.take_along_axis(places, order, axis=1), axis=1)
    apart = apart > 1e-13 * np.abs(places).max(axis=1, keepdims=True)
    usable = np.flatnonzero(~(changes & ~apart).any(axis=1) & table.any(axis=1))
    if not len(usable):
        return None
    keys = (table < 0).sum(axis=1), np.abs(table).sum(axis=1), changes.sum(axis=1)
    return [fmpq(int(v)) for v in table[usable[np.lexsort([key[usable] for key in keys])[0]]]]


def along(way: Sequence[fmpq], data: Data) -> list[tuple[fmpq, ...]]:
    return [tuple(row) for row in sums([[*way, fmpq()]], data.points)]


def stacked(family: Family, way: list[fmpq], data: Data, budget: Budget) -> Iterator[Net]:
    """One hidden layer of parallel units, which jump or bend where the target changes."""
    most = family.widths[0] or len(data) + 1
    # Each change of class needs its own step; other units may turn out to be needless.
    is_tight = (
        data.task.classifies and len(breaks(family.activation) or ()) == 1 and not family.skip
    )
    spare = 0 if is_tight and is_flat(family.activation) and data.task.outputs == 1 else 2
    for facing in [way] if family.nonnegative else [way, [-v for v in way]]:
        levels = sorted(
            {p[0]: t for p, t in zip(along(facing, data), data.targets, strict=True)}.items()
        )
        for rows in _stacks(family, facing, levels, data):
            if 0 < len(rows) <= most + spare:
                net = read_out(family, [rows], data, budget)
                if net is not None and len(net.layers[0].bias) <= most:
                    yield net


def _stacks(family: Family, way: list[fmpq], levels: list[Level], data: Data) -> Iterator[Rows]:
    changes = _changes(levels, 2 * data.tolerance * (data.task.norm == "max"))
    if not changes:
        yield [[*way, fmpq()]]
        return
    jumps, start = [round_between(a, b) for a, b in changes], levels[0][0]
    if data.task.classifies:
        kinks = [min(start, changes[0][0]), *((a + b) / 2 for a, b in pairwise(jumps))]
    else:
        slopes = [
            [(v - u) / (b - a) for u, v in zip(s, t, strict=True)]
            for (a, s), (b, t) in pairwise(levels)
        ]
        kinks = [
            start,
            *(levels[k][0] for k in range(1, len(slopes)) if slopes[k - 1] != slopes[k]),
        ]
    if found := breaks(family.activation):
        for b in found[:3]:
            places = kinks if b.is_kink else jumps
            linear = [start - 1] * (any(b.slopes) and not b.is_kink)
            gain = _small_gain(found, b, levels[-1][0] - start + 1)
            rows = [[*(gain * w for w in way), b.at - gain * at] for at in (*linear, *places)]
            yield [whole(row) for row in rows] if scales_freely(family.activation) else rows
            is_short = len(rows) - 1 == family.widths[0] and not family.nonnegative
            if b.is_kink and is_short and data.task.classifies and len(rows) > 3:
                # One unit that faces backwards gives the first stroke its slope.
                yield [*rows[1:3], [*(-w for w in rows[3][:-1]), 2 * b.at - rows[3][-1]], *rows[4:]]
        return
    gap = min(b - a for a, b in changes)
    for steepness, places in product((2, 8, 32), (jumps, kinks)):
        gain = power_of_two_above(steepness / gap)
        yield [[*(gain * w for w in way), -gain * at] for at in places]
    if data.task.classifies and len(jumps) > 2:
        # One nearly linear unit makes every other change of class, and steep ones make the rest.
        gentle = 1 / power_of_two_above(levels[-1][0] - start)
        slow = [*(gentle * w for w in way), -gentle * round_between(start, levels[-1][0])]
        for steepness in (16, 2**12):
            gain = power_of_two_above(steepness / gap)
            yield [slow, *([*(gain * w for w in way), -gain * at] for at in jumps[1::2])]


def _changes(levels: list[Level], room: fmpq) -> list[tuple[fmpq, fmpq]]:
    """Neighbouring places, between which the target leaves a band of this height."""
    found, low, high = [], levels[0][1], levels[0][1]
    for (a, _), (b, there) in pairwise(levels):
        low, high = tuple(map(min, low, there)), tuple(map(max, high, there))
        if any(top - bottom > room for top, bottom in zip(high, low, strict=True)):
            found.append((a, b))
            low = high = there
    return found


def _small_gain(found: Sequence[Break], used: Break, span: fmpq) -> fmpq:
    """A gain under which a unit meets no other break than this one, within the span."""
    room = min((abs(b.at - used.at) for b in found if b is not used), default=2 * span)
    return fmpq(1) if room > span else 1 / power_of_two_above(span / room)


def pruned(
    family: Family, rows: Rows, data: Data, budget: Budget, *, on_jumps: bool = False
) -> Net | None:
    """One hidden layer with few enough of these units, by dropping one at a time."""
    most = family.widths[0] or len(rows)
    net = read_out(family, [rows], data, budget, on_jumps=on_jumps)
    for unit in reversed(rows[:] if len(rows) <= 40 else ()):
        if net is None or len(net.layers[0].bias) <= most:
            break
        fewer = [row for row in rows if row is not unit]
        if smaller := read_out(family, [fewer], data, budget, on_jumps=on_jumps):
            net, rows = smaller, fewer
    return net if net is not None and len(net.layers[0].bias) <= most else None


def random_units(family: Family, data: Data, count: int) -> Rows:
    """Units by chance, each through the middle of two points if it may have a bias."""
    random = np.random.default_rng(count)
    reach, found = 3 + count, []
    spread = fmpq(2) ** -ceil_log2(reach * (1e-9 + np.abs(data.x).max()))
    gain = fmpq(1) if scales_freely(family.activation) else 8 * spread
    for _ in range(count):
        way = random.choice(
            np.arange(0 if family.nonnegative else -reach, reach + 1), data.x.shape[1:]
        )
        weights = [gain * int(v) for v in way.tolist()]
        ends = [data.points[k] for k in random.choice(len(data), 2)]
        middle = sum((z for [z] in sums([[*weights, fmpq()]], ends)), gain / 7) / 2
        found.append([*weights, -middle * family.bias])
    return found
