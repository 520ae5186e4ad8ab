"""Networks of units with one jump or one kink, written as formulas and laid out in layers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from flint import fmpq

from uaproof.errors import GaveUp
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.terms import ONE, Term, combination, make, total, var
from uaproof.kernel.networks.activations import breaks
from uaproof.search.budget import Budget
from uaproof.search.construct.witnesses import try_network
from uaproof.search.tools.layers import layer
from uaproof.search.tools.rounding import power_of_two_above
from uaproof.tactics.claims.witness import Network

Linear = dict[Term, fmpq]


def unit(argument: Term) -> Term:
    """One unit of the family, in the standard form of `Shape`."""
    return make("smooth", (argument,), ("unit", 0))


def conjunction(bits: Sequence[Term]) -> Term:
    """From a step unit: 1 if every one of some zeros and ones is 1, else 0."""
    return unit(2 * total(bits) - (2 * len(bits) - 1)) if bits else ONE


@dataclass(frozen=True)
class Shape:
    """An activation that breaks at one place: at + z gives base + jump, or base + slope * z.

    Its standard form has the break at 0 and no base, and a jump of 1.
    """

    at: fmpq
    base: fmpq
    jump: fmpq
    slopes: tuple[fmpq, fmpq]
    middle: fmpq
    """The standard form at 0."""
    room: fmpq | None = None
    """The distance to the activation's next break, if any. Units are scaled to stay within it."""
    radius: fmpq | None = None
    """A bound on the inputs, which that needs."""

    def __call__(self, z: fmpq) -> fmpq:
        if not z:
            return self.middle
        return fmpq(z > 0) if self.jump else self.slopes[z > 0] * z

    @property
    def is_even(self) -> bool:
        return not self.jump and self.slopes[0] == -self.slopes[1]

    def relu(self, z: Term) -> Term:
        """relu(z) from units with a kink. If they are even, it takes z itself as well."""
        left, right = self.slopes
        if self.is_even:
            return combination([(z, fmpq(1, 2)), (unit(z), 1 / (2 * right))])
        pairs = ((unit(z), right), (unit(-z), left))
        return combination((t, slope / (right**2 - left**2)) for t, slope in pairs if slope)


@cache
def shape_of(activation: Term) -> Shape | None:
    if len(found := breaks(activation) or ()) != 1:
        return None
    [(at, value, (base, above), slopes)] = found
    jump = above - base
    if any(slopes) if jump else slopes[0] == slopes[1]:
        return None
    return Shape(at, base, jump, slopes, (value - base) / (jump or 1))


def local_shape(activation: Term, radius: fmpq) -> Shape | None:
    """For several kinks and bounded inputs: the first kink, as hardtanh has a ReLU's at -1."""
    found = breaks(activation) or ()
    if len(found) < 2 or not found[0].is_kink:
        return None
    first, second, *_ = found
    return Shape(first.at, first.value, fmpq(), first.slopes, fmpq(), second.at - first.at, radius)


def _flattened(t: Term) -> Linear:
    """The coefficient of each unit and input, and of ONE, in a sum of multiples of them."""
    if t.op == "num":
        return {ONE: t.data}
    if t.op == "mul":
        scale, part = sorted(t.args, key=lambda factor: factor.op != "num")
        return {atom: scale.data * c for atom, c in _flattened(part).items() if scale.data}
    if t.op != "sum":
        return {t: fmpq(1)}
    if "flattened" not in t.memo:
        found: Linear = defaultdict(fmpq)
        for part, scale in zip(t.args, t.data, strict=True):
            for atom, c in _flattened(part).items():
                found[atom] += scale * c
        t.memo["flattened"] = {atom: c for atom, c in found.items() if c}
    return dict(t.memo["flattened"])


def depth(t: Term) -> int:
    """The hidden layers that a sum of units needs."""
    if "layers" not in t.memo:
        inner = (1 + depth(atom.args[0]) for atom in _flattened(t) if atom.args)
        t.memo["layers"] = max(inner, default=0)
    return int(t.memo["layers"])


class _Layout:
    """Units by layer, each found by its row of weights. Layer 0 holds the inputs."""

    def __init__(self, goal: Possible, shape: Shape) -> None:
        self.family, self.inputs, self.shape = goal.family, goal.task.inputs, shape
        self.layers: list[dict[tuple[tuple[int, fmpq], ...], int]] = [
            {} for _ in self.family.widths
        ]
        self.sizes: dict[Term, fmpq] = {}

    def row(self, value: Linear, level: int) -> dict[int, fmpq]:
        """A sum, by the places of units in one layer; the place -1 has the constant."""
        found: dict[int, fmpq] = defaultdict(fmpq)
        for atom, c in self._carried(value, level).items():
            if atom is ONE or not level:
                found[-1 if atom is ONE else self.inputs.index(atom.data)] += c
                continue
            gain = self._gain(atom.args[0])
            argument = combination([(atom.args[0], gain), (ONE, self.shape.at)])
            inner = self.row(_flattened(argument), level - 1)
            units = self.layers[level - 1]
            scale = c / gain / (self.shape.jump or 1)
            found[units.setdefault(tuple(sorted(inner.items())), len(units))] += scale
            found[-1] -= scale * self.shape.base
        return {place: c for place, c in found.items() if c}

    def _gain(self, argument: Term) -> fmpq:
        """The factor on a unit's weights that keeps it short of the activation's next break."""
        room = self.shape.room
        return fmpq(1) if room is None else 1 / power_of_two_above(self._largest(argument) / room)

    def _largest(self, t: Term) -> fmpq:
        """A bound on the size of a sum of units and inputs."""
        if t not in self.sizes:
            steepest, size = max(map(abs, self.shape.slopes)), fmpq()
            for atom, c in _flattened(t).items():
                if atom.args:
                    size += abs(c) * steepest * self._largest(atom.args[0])
                else:
                    size += abs(c) * (1 if atom is ONE else self.shape.radius or 0)
            self.sizes[t] = size
        return self.sizes[t]

    def _carried(self, value: Linear, level: int) -> Linear:
        """The same sum, with whatever is ready earlier passed through units of this layer."""
        early = {a: c for a, c in value.items() if a is not ONE and depth(a) < level}
        kept = combination((a, c) for a, c in value.items() if a not in early)
        if not early:
            return value
        if self.shape.jump:
            if not all(a.args for a in early):
                raise GaveUp("Step units cannot pass an input on.")
            return _flattened(kept + combination((unit(2 * a - 1), c) for a, c in early.items()))
        if self.shape.is_even:
            return _flattened(kept + self._through_even_units(early))
        rest = combination(early.items())
        plain = self.shape.slopes[0] == 0 < self.shape.slopes[1] and all(a.args for a in early)
        ways = {1 if c > 0 else -1 for c in early.values()} if plain else {1, -1}
        return _flattened(kept + combination((self.shape.relu(w * rest), w) for w in sorted(ways)))

    def _through_even_units(self, value: Linear) -> Term:
        """Earlier units all have one sign, so a unit passes on a sum of them with like weights."""
        if not all(atom.args for atom in value):
            raise GaveUp("Even units cannot pass an input on.")
        parts = []
        for way in (1, -1):
            if alike := [(atom, c) for atom, c in value.items() if way * c > 0]:
                parts.append((unit(combination(alike)), way / abs(self.shape.slopes[1])))
        return combination(parts)

    def network(self, outputs: Sequence[Term]) -> Net:
        rows, skips, last = [], [], len(self.layers)
        for output in outputs:
            value = _flattened(output)
            direct = self.inputs if self.family.skip else ()
            skips.append([value.pop(var(name), fmpq()) for name in direct])
            row = self.row(value, last)
            if not self.family.has_output_bias and row.get(-1):
                row = self._without_constant(row)
            rows.append(row)
        if not any(self.layers):
            blank = [fmpq()] * len(self.inputs)
            lone = [[*(s or blank), r.get(-1, 0)] for s, r in zip(skips, rows, strict=True)]
            return Net(self.inputs, (layer(lone),))
        layers, size = [], len(self.inputs)
        for units in self.layers:
            dense = [_dense(dict(u), size) for u in units or [()]]
            layers.append(layer(dense, self.family.activation))
            size = len(dense)
        skip = skips if any(map(any, skips)) else None
        return Net(self.inputs, (*layers, layer([_dense(r, size) for r in rows], skip=skip)))

    def _without_constant(self, row: dict[int, fmpq]) -> dict[int, fmpq]:
        """A unit that ignores its inputs stands in for the output's bias."""
        shape, units = self.shape, self.layers[-1]
        for z in map(fmpq, (1, -1, 2)):
            if height := shape.base + (shape.jump or 1) * shape(z):
                place = units.setdefault(((-1, shape.at + z),), len(units))
                return row | {place: row.get(place, fmpq()) + row[-1] / height, -1: fmpq()}
        return row


def _dense(row: dict[int, fmpq], size: int) -> list[fmpq]:
    return [row.get(place, fmpq()) for place in (*range(size), -1)]


def lay_out(goal: Possible, shape: Shape, outputs: Sequence[Term]) -> Net:
    """Sums of units and inputs, as a network with the family's layers. Raises GaveUp."""
    if max(map(depth, outputs)) > len(goal.family.widths):
        raise GaveUp("The formula is too deep.")
    return _Layout(goal, shape).network(outputs)


def try_circuit(
    goal: Possible, shape: Shape, outputs: Sequence[Term], budget: Budget
) -> Network | None:
    try:
        return try_network(goal, lay_out(goal, shape, outputs), budget)
    except GaveUp:
        return None
