"""Conditions on networks, as blocks of units with weights in arrays."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import groupby

import numpy as np
from flint import fmpq

from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.claims.graphs import Affine, Entrywise, Graph, Model, Softmax, Vector
from uaproof.kernel.claims.matrices import Matrix, Sparse
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect, require
from uaproof.kernel.core.terms import NEG, ONE, POS, Term, X, num, substitute, subterms, var
from uaproof.kernel.networks.activations import breaks, from_breaks
from uaproof.kernel.networks.bounds.arrays import Array, Flags, Weights
from uaproof.kernel.networks.bounds.curves import CURVES, RECIPROCAL, RELU, Curve
from uaproof.kernel.networks.bounds.lines import Lines, Unit

_MOST_CASES = 256
"""A clause that would make more cases is left out of them, which only weakens each."""
Sources = list[tuple[int, Weights]]


@dataclass(frozen=True)
class Block:
    """Weighted sums of earlier blocks, perhaps through a curve. Block 0 is the inputs."""

    sources: Sources
    bias: Array
    curve: Curve | None = None


class Circuit:
    """Normal conditions as blocks. Each weight and bias is within four roundings of the true one.

    The last block has the objectives: for each comparison of p with 0, whichever of p and -p
    makes the comparison false by being negative.
    """

    def __init__(self, inputs: Sequence[str], conditions: Sequence[Term]) -> None:
        self.conditions = conditions
        self.blocks = [Block([], np.zeros(len(inputs)))]
        self.spans: dict[tuple[Model, tuple[Term, ...]], range] = {}
        """The blocks of each network, from its arguments. The last has its outputs."""
        self._inputs = tuple(map(var, inputs))
        self._places: dict[Term | Unit, tuple[int, int]] = {
            x: (0, i) for i, x in enumerate(self._inputs)
        }
        self._logic = [t for t in subterms(*conditions) if t.op in ("cmp", "and", "or")]
        tests = [t for t in self._logic if t.op == "cmp"]
        self.objectives = objectives_of(tests)
        lines = Lines()
        goals = [
            Unit(None, {key: way * c for key, c in lines.of(t.args[0]).items()})
            for t, way in self.objectives
        ]
        self._place(lines)
        self._sums(goals)
        lengths = [len(block.bias) for block in self.blocks]
        links = sum(len(b.bias) + lengths[source] for b in self.blocks for source, _ in b.sources)
        self.kappa = (4 * sum(lengths) + links + 256) * 2.0**-49
        self.width = max(lengths)
        self.starts = np.cumsum([0, *lengths])
        """The number of the first unit of each block."""

    @cached_property
    def cases(self) -> list[tuple[int, ...]]:
        """Sets of objectives. Where the conditions hold, some set has none that is negative."""
        cases: dict[Term, list[tuple[int, ...]]] = {t: [()] for t in self._logic}
        for number, (test, _) in enumerate(self.objectives):
            cases[test] = [(*cases[test][0], number)]
        for t in self._logic:
            if t.op == "and":
                cases[t] = reduce(_both, [cases[a] for a in t.args])
            elif t.op == "or":
                cases[t] = [case for a in t.args for case in cases[a]]
        return reduce(_both, [cases[c] for c in self.conditions], [()])

    @cached_property
    def members(self) -> Flags:
        """For each case and objective, whether the case has it."""
        table = np.full((len(self.cases), len(self.objectives)), False)
        for row, case in zip(table, self.cases, strict=True):
            row[list(case)] = True
        return table

    def margin(self, upper: Array) -> Array:
        """From bounds on the objectives: negative only where some condition is false."""
        return reduce(np.minimum, self.margins(upper), np.full(len(upper), np.inf))

    def margins(self, upper: Array) -> list[Array]:
        """The same for each condition."""
        unknown = np.full(len(upper), np.inf)
        columns = dict.fromkeys(self._logic, unknown)
        for (test, _), column in zip(self.objectives, upper.T, strict=True):
            columns[test] = np.minimum(columns[test], column)
        for t in self._logic:
            if t.op != "cmp":
                join = np.maximum if t.op == "or" else np.minimum
                columns[t] = reduce(join, [columns[a] for a in t.args])
        return [columns[c] for c in self.conditions]

    def _add(self, sources: Sources, bias: Array, curve: Curve | None = None) -> int:
        self.blocks.append(Block(sources, bias, curve))
        return len(self.blocks) - 1

    def _place(self, lines: Lines) -> None:
        """Give the units of one level and curve a block, and each network its blocks."""

        def kind(key: Term | Unit) -> tuple[int, str, float]:
            curve = key.curve if isinstance(key, Unit) else None
            return lines.levels[key], curve.name if curve else "", curve.cutoff if curve else 0

        for _, group in groupby(sorted(lines.levels, key=kind), kind):
            keys = list(group)
            if units := [key for key in keys if isinstance(key, Unit)]:
                block = self._sums(units, units[0].curve)
                self._places |= {unit: (block, i) for i, unit in enumerate(units)}
            for t in (key for key in keys if isinstance(key, Term)):
                use = t.data[0], t.args
                if use not in self.spans:
                    is_plain = t.args == self._inputs
                    first = 0 if is_plain else self._sums([Unit(None, lines.of(a)) for a in t.args])
                    start = len(self.blocks)
                    self.spans[use] = range(start, self._graph(use[0].graph, first) + 1)
                self._places[t] = self.spans[use][-1], t.data[1]

    def _sums(self, units: Sequence[Unit], curve: Curve | None = None) -> int:
        matrices: dict[int, Array] = {}
        bias = np.zeros(len(units))
        for row, unit in enumerate(units):
            for key, c in unit.argument.items():
                is_plain = unit.factor is ONE
                weight = float(c) if is_plain else _rounded(num(c)) * _rounded(unit.factor)
                if key is ONE:
                    bias[row] = weight
                else:
                    block, column = self._places[key]
                    if block not in matrices:
                        matrices[block] = np.zeros((len(bias), len(self.blocks[block].bias)))
                    matrices[block][row, column] = weight
        return self._add([(block, Weights(m)) for block, m in matrices.items()], bias, curve)

    def _graph(self, graph: Graph, first: int) -> int:
        """Add a model's blocks, after the block of its arguments. Each node adds one at least."""
        places, constants = [first], dict[int, Vector]()
        uses = Counter(source for node in graph.nodes for source in node.sources)
        for number, node in enumerate(graph.nodes, 1):
            sources = [places[s] for s in node.sources]
            if all(s in constants for s in node.sources):
                constants[number] = node.of([constants[s] for s in node.sources])
                places.append(self._add([], _each_rounded(constants[number])))
            elif isinstance(node, Affine):
                weights = [Weights(w.floats) for w in node.weights]
                places.append(self._add([*zip(sources, weights, strict=True)], node.bias.floats[0]))
            elif isinstance(node, Softmax):
                places.append(self._softmax(sources[0], node.width))
            else:
                named = zip("xy", node.sources, strict=False)
                fixed = {name: constants[s] for name, s in named if s in constants}
                is_private = node.sources == (number - 1,) and uses[number - 1] == 1 and number > 1
                places.append(self._entrywise(node, sources, fixed, is_private=is_private))
        return places[-1]

    def _entrywise(
        self, node: Entrywise, sources: list[int], fixed: dict[str, Vector], *, is_private: bool
    ) -> int:
        """If the source `is_private`, it is the last block and nothing else reads it."""
        lines, ones = Lines(fixed), np.ones(len(self.blocks[sources[0]].bias))
        shape = _flattened(node.formula)
        if is_private and shape.op in CURVES and shape.args == (X,) and not self.blocks[-1].curve:
            self.blocks[-1] = replace(self.blocks[-1], curve=CURVES[shape.op])
            return sources[0]
        places: dict[Term | Unit, int] = dict(zip((X, var("y")), sources, strict=False))

        def block(unit: Unit) -> int:
            scales = ones * _each_rounded(_instances(unit.factor, fixed))
            parts = {key: _rounded(num(c)) * scales for key, c in unit.argument.items()}
            bias = parts.pop(ONE, 0 * ones)
            return self._add([(places[k], Weights(w)) for k, w in parts.items()], bias, unit.curve)

        result = lines.of(shape)
        for key in lines.levels:
            places[key] = block(expect(key, Unit))
        if lines.levels and result == {next(reversed(lines.levels)): 1}:
            return len(self.blocks) - 1
        return block(Unit(None, result))

    def _softmax(self, source: int, width: int) -> int:
        """Entry i is 1/(1 + the sum over each other j in its run of exp(v_j - v_i))."""
        length = len(self.blocks[source].bias)
        require(width > 1 and length * width <= 1 << 20, "a softmax is too narrow or too large")
        own = np.arange(length).repeat(width - 1)
        other = own - own % width + (own + np.tile(np.arange(1, width), length)) % width
        pairs, ones = np.arange(len(own)), np.ones((1, len(own)))
        signs = Matrix(np.hstack([ones, -ones]))
        gaps = Sparse((len(own), length), np.tile(pairs, 2), np.hstack([other, own]), signs)
        totals = Sparse((length, len(own)), own, pairs, Matrix(ones))
        powers = self._add([(source, Weights(gaps.floats))], 0 * ones[0], CURVES["exp"])
        return self._add([(powers, Weights(totals.floats))], np.ones(length), RECIPROCAL)


def objectives_of(tests: Sequence[Term]) -> list[tuple[Term, int]]:
    """Each comparison of p with 0, with each way for which it is false where way*p is negative."""
    return [(t, way) for t in tests for way, side in ((1, NEG), (-1, POS)) if not t.data & side]


def _both(first: list[tuple[int, ...]], second: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    if len(first) > 1 and len(first) * len(second) > _MOST_CASES:
        return first
    return [tuple(dict.fromkeys(a + b)) for a in first for b in second]


def _flattened(activation: Term) -> Term:
    """The normal form of an activation: if it is piecewise linear, with no relu inside another."""
    shape = normal(activation)
    is_plain = shape.args in ((), (X,)) or shape.free != {"x"} or RELU.name not in shape.ops
    found = None if is_plain else breaks(activation)
    return from_breaks(found) if found else shape


def _instances(t: Term, vectors: dict[str, Vector]) -> Vector:
    """A term in constant vectors at each entry; or the term alone if it has none of them."""
    used = {name: vectors[name] for name in t.free}
    entries = zip(*used.values(), strict=True)
    return [substitute(t, dict(zip(used, entry, strict=True))) for entry in entries] or [t]


def _each_rounded(constants: Vector) -> Array:
    values = {t: _rounded(t) for t in dict.fromkeys(constants)}
    return np.array([values[t] for t in constants])


def _rounded(constant: Term) -> float:
    """A constant that is far from underflow, or is 0, to within two roundings."""
    ends = (constant.data,) * 2 if constant.op == "num" else enclose(constant, bits=128)[:2]
    low, high = (expect(end, fmpq) for end in ends)
    require((high - low) * 2**60 <= abs(low), "a constant is not known well", constant)
    require(not low or abs(float(low)) > 2.0**-500, "a constant is too small", constant)
    return float(low)
