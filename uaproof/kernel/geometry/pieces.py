"""The affine pieces of piecewise-affine formulas, by exact evaluation on whole cells."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, product
from typing import Any

from flint import fmpq

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.claims.propositions import Pieces
from uaproof.kernel.core import limits
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.normal import Knowledge
from uaproof.kernel.core.polynomials import power
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import require
from uaproof.kernel.core.terms import (
    ANY,
    FALSE,
    NEG,
    ONE,
    POS,
    TRUE,
    Term,
    all_of,
    any_of,
    combination,
    compare,
    negation,
    num,
    subterms,
    var,
)
from uaproof.kernel.geometry.polyhedra import (
    Plane,
    Polyhedron,
    dot,
    integral,
    plane_of,
    reverse,
    walls_of,
)

PIECEWISE_LINEAR = frozenset({"num", "var", "sum", "relu", "net", "cmp", "and", "or"})
"""A normal condition with no other operators compares sums of ReLUs and networks."""

Affine = tuple[fmpq, ...]
"""The weight of each input, then the constant."""

THIN = "part of the domain has a lower dimension than the rest"


def affine_cells(
    inputs: Sequence[str], domain: Term, roots: Sequence[Term], space: Polyhedron | None = None
) -> Iterator[tuple[Polyhedron, list[Any]]]:
    """Open cells that fill the domain but for its edges, with the value of each root on each.

    The domain and the roots are total normal forms. A number's value is `Affine`, and a
    condition's is a bool. Raises Rejected if a term is not piecewise affine with rational weights.
    Only the part of the domain in `space` is filled, if that is given.
    """
    # Affine terms come first, so that no split has them worked out again.
    nodes = sorted(subterms(domain, *roots), key=lambda t: not t.ops <= {"num", "var", "sum"})
    place = {t: i for i, t in enumerate(nodes)}
    arguments = [[place[a] for a in t.args] for t in nodes]
    space = space or Polyhedron.within(len(inputs), walls_of(domain, inputs)[0])
    stack, values = [(space, 0)] if space else [], list[Any]()
    for _ in range(2 * limits.POINTS):
        if not stack:
            return
        cell, start = stack.pop()
        del values[start:]  # What was found before a split is true on both sides of it.
        for i in range(start, len(nodes)):
            value = _value(nodes[i], [values[k] for k in arguments[i]], inputs, cell)
            if isinstance(value, list):
                stack += [(half, i) for half in value]
                break
            if nodes[i] is domain and not value:
                break
            values.append(value)
        else:
            yield cell, [values[place[root]] for root in roots]
    raise TooLarge(f"there are more than {limits.POINTS:,} cells")


def _value(t: Term, args: list[Any], inputs: Sequence[str], cell: Polyhedron) -> Any:
    """A node's value on the cell, or a list of the cell's halves if it changes there."""
    zeros = (fmpq(),) * len(inputs)
    if t.op == "sum":
        return tuple([sum(map(fmpq.__mul__, t.data, column)) for column in zip(*args, strict=True)])
    if t.op in ("relu", "cmp"):
        if t.memo.get("plane", (None,))[0] is not args[0]:
            t.memo["plane"] = args[0], integral(args[0])
        plane = t.memo["plane"][1]
        if (signs := cell.signs(plane)) == NEG | POS:
            return cell.halves(plane)
        if t.op == "cmp":
            return bool(signs & t.data)
        return args[0] if signs == POS else (*zeros, fmpq())
    if t.op == "floor":
        endless = (*cell.lines, *(ray for ray, _ in cell.rays if not ray[-1]))
        require(not any(dot(integral(args[0]), way) for way in endless), "endlessly many steps", t)
        whole = fmpq(sum(map(fmpq.__mul__, args[0], (*cell.inside(), fmpq(1))), fmpq()).floor())
        ends = [integral([*args[0][:-1], args[0][-1] - whole - k]) for k in (0, 1)]
        return next((cell.halves(e) for e in ends if cell.signs(e) == NEG | POS), (*zeros, whole))
    if t.op == "mul":
        scale, sloped = fmpq(1), []
        for value, n in zip(args, t.data, strict=True):
            if any(value[:-1]):
                sloped += [value] * (1 if n == 1 else 2)
            else:
                scale *= power(num(value[-1]), n).data
        require(not scale or len(sloped) < 2, "not piecewise affine", t)
        return tuple(scale * v for v in (sloped[0] if sloped else (*zeros, fmpq(1))))
    if t.op == "num":
        return (*zeros, t.data)
    if t.op == "var" and t.data in inputs:
        return (*(fmpq(name == t.data) for name in inputs), fmpq())
    if t.op in ("and", "or", "true", "false"):
        return all(args) if t.op in ("and", "true") else any(args)
    if t.op == "if":
        return args[1] if args[0] else args[2]
    raise Rejected(f"not piecewise affine with rational weights: {t!r}")


class OnCell(Knowledge):
    """Normal forms on an open cell, where an affine term has one sign unless its plane crosses."""

    def __init__(self, inputs: Sequence[str], cell: Polyhedron) -> None:
        super().__init__()
        self.inputs, self.cell, self.unfolds = tuple(inputs), cell, True

    def plane(self, p: Term) -> Plane | None:
        if p.memo.get("inputs") != self.inputs:
            is_plain = p.free and p.ops <= {"num", "var", "sum"}
            p.memo["inputs"] = self.inputs
            p.memo["plane of inputs"] = plane_of(p, self.inputs) if is_plain else None
        found: Plane | None = p.memo["plane of inputs"]
        return found

    def signs(self, p: Term) -> int:
        if (plane := self.plane(p)) is None:
            return super().signs(p)
        return signs if (signs := self.cell.signs(plane)) in (NEG, POS) else ANY

    def next_cut(self, condition: Term) -> Plane | None:
        """A plane that the condition tests. Those under a ReLU come first: it may then cancel."""
        tests = [t for t in subterms(condition) if t.op in ("relu", "cmp")]
        outer = next((t for t in tests if t.op == "relu" and not self.plane(t.args[0])), None)
        inner = (t for t in subterms(outer) if t.op in ("relu", "cmp")) if outer else ()
        return next(filter(None, (self.plane(t.args[0]) for t in chain(inner, tests))), None)


def cells_where(inputs: Sequence[str], condition: Term) -> Iterator[Polyhedron]:
    """Open cells that fill the set where a total normal condition is true, but for hyperplanes.

    The condition is simplified on each part before that is cut again, so a plane cuts only where
    it still matters. Raises Rejected if what is left is not piecewise affine.
    """
    space = Polyhedron.within(len(inputs), walls_of(condition, inputs)[0])
    stack = [(space, condition)] if space else []
    for _ in range(2 * limits.POINTS):
        if not stack:
            return
        cell, left = stack.pop()
        left = (known := OnCell(inputs, cell)).normal(left)
        if (plane := known.next_cut(left)) and len(halves := cell.halves(plane)) == 2:
            stack += [(half, left) for half in halves]
        elif left is not FALSE:
            yield from (part for part, _ in affine_cells(inputs, left, [], cell))
    raise TooLarge(f"there are more than {limits.POINTS:,} cells")


def solving(inputs: Sequence[str], domain: Term) -> tuple[list[str], Knowledge]:
    """The inputs that the domain's equations leave free, and the others in terms of them."""
    knowledge = Knowledge()
    knowledge.solved, knowledge.unfolds = State.of([domain]).solved, True
    return [name for name in inputs if name not in knowledge.solved], knowledge


def has_thin_part(inputs: Sequence[str], domain: Term) -> bool:
    """Whether a normal, piecewise-affine domain is more than its open cells and their edges.

    A set is cut into open cells and their walls, so look in the cells, and then in each wall.
    """

    def side(names: Sequence[str], plane: Plane, relation: str) -> Term:
        return compare(combination(zip([*map(var, names), ONE], plane, strict=True)), relation, 0)

    closures = [
        all_of(side(inputs, wall, ">=") for wall in cell.walls)
        for cell in cells_where(inputs, domain)
    ]
    waiting, seen = [Knowledge()], set[frozenset[tuple[str, Term]]]()
    while waiting:
        known = waiting.pop()
        if (thin := known.normal(all_of([domain, negation(any_of(closures))]))) is FALSE:
            continue
        free = [name for name in inputs if name not in known.solved]
        walls = set(walls_of(thin, free)[0])
        hull = Polyhedron.within(len(free), walls)
        for cell, (is_thin,) in affine_cells(free, TRUE, [thin], hull) if hull else ():
            if is_thin:
                return True
            walls.update(cell.walls[1:])
        equations = [compare(var(name), "==", value) for name, value in known.solved.items()]
        for wall in walls:
            smaller = solving(inputs, all_of([*equations, side(free, wall, "==")]))[1]
            if (key := frozenset(smaller.solved.items())) not in seen:
                seen.add(key)
                waiting.append(smaller)
    return False


@lru_cache(maxsize=32)
def pieces(subject: Pieces) -> list[tuple[tuple[Affine, ...], list[Polyhedron]]]:
    """Each piece, as its affine map and its cells. A flat domain has its own coordinates."""
    state = State.of([subject.domain])
    require(state.normal(all_of(map(defined, subject.outputs))) is TRUE, "it may be undefined")
    inputs, known = solving(subject.inputs, subject.domain)
    domain, outputs = known.normal(surely(subject.domain)), list(map(known.normal, subject.outputs))
    by_map: dict[tuple[Affine, ...], list[Polyhedron]] = defaultdict(list)
    for cell, values in affine_cells(inputs, domain, outputs):
        by_map[tuple(values)].append(cell)
    require(by_map, "the domain has no interior")
    is_convex = walls_of(domain, inputs)[1]
    require(is_convex or not has_thin_part(inputs, domain), THIN)
    return [(rule, group) for rule, found in by_map.items() for group in _connected(found)]


def _connected(cells: list[Polyhedron]) -> list[list[Polyhedron]]:
    """Disjoint cells, grouped by chains of shared facets. A facet lies in a wall of each cell."""
    groups = [[i] for i in range(len(cells))]
    by_wall: dict[Plane, list[int]] = defaultdict(list)
    for i, cell in enumerate(cells):
        touched = [k for k in range(len(cell.walls)) if any(on >> k & 1 for _, on in cell.rays)]
        for k in touched:
            by_wall[cell.walls[k]].append(i)
    for wall, side in by_wall.items():
        for i, j in product(side, by_wall.get(reverse(wall), ())):
            if i < j and groups[i] is not groups[j] and cells[i].adjoins(cells[j], wall):
                small, large = sorted((groups[i], groups[j]), key=len)
                large += small
                for k in small:
                    groups[k] = large
    return [[cells[k] for k in group] for i, group in enumerate(groups) if group[0] == i]
