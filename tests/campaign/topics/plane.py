"""Cells, pieces and regions, against the faces of an arrangement."""

from fractions import Fraction as F
from itertools import combinations, pairwise, product

from .. import oracles
from ..cases import (
    Case,
    affine,
    cell,
    combination,
    counts,
    either_way,
    hair,
    holds,
    interval,
    n,
    nonzero,
    possibility,
    small,
    some_tie,
    span,
    table,
    tied,
    topic,
)
from ..oracles import Unsure, dot, function, satisfiable, symbolic
from .formulas import around_the_extreme
from .tables import class_of, separates, some_options


def some_lines(rng, count):
    """Distinct lines, which are often parallel or concurrent."""
    lines = [(nonzero(rng, 2), nonzero(rng, 2), small(rng, 2))]
    while len(lines) < count:
        line = rng.randint(-2, 2), rng.randint(-2, 2), rng.randint(-1, 1)
        if any(line[:2]) and all(len(oracles.orthogonal([line, k])) == 2 for k in lines):
            lines.append(line)
    return lines


def text(line):
    return combination(line[:2], "xy", line[2])


def nudged(rng, lines):
    *rest, (a, b, c) = lines
    return [*rest, (a, b, c + rng.choice([-1, 1]) * hair(rng))]


def some_box(rng, chance=0.5):
    """The keys of a closed box or of the whole plane, and lines that are positive inside."""
    if rng.random() > chance:
        return {}, []
    (a, b), (c, d) = span(rng), span(rng)
    domain = f"{interval('x', a - 1, b)} and {interval('y', c - 1, d)}"
    return {"domain": domain}, [(1, 0, 1 - a), (-1, 0, b), (0, 1, 1 - c), (0, -1, d)]


def faces(lines, walls, edges=False):
    """The signs, a point and the area of each open cell in the box, or of each face."""
    return [
        (signs[: len(lines)], point, area)
        for signs, (point, area) in oracles.faces([*lines, *walls]).items()
        if -1 not in signs[len(lines) :] and (edges or 0 not in signs)
    ]


def union(rng, lines, patterns):
    """The condition that the lines have one of these patterns of signs."""
    above, below = rng.choice([(">", "<"), (">", "<="), (">=", "<")])
    if not patterns:
        raise Unsure

    def side(line, sign):
        return f"{text(line)} {above if sign > 0 else below} 0"

    return " or ".join(f"({' and '.join(map(side, lines, signs))})" for signs in sorted(patterns))


@topic(5)
def cells(rng):
    lines, (domain, walls) = some_lines(rng, rng.randint(2, 4)), some_box(rng)
    lines.append(rng.choice([[-2 * c for c in lines[0]], *some_lines(rng, 2)]))
    for version in lines, nudged(rng, lines):
        keys = {"kind": "count", "of": "cells", "hidden": [*map(text, version)], **domain}
        yield from counts(rng, keys, len(faces(version, walls)))


@topic(2)
def cells_in_space(rng):
    names = rng.choice(["x", "xy", "xyz", "wxyz"])
    hidden = [affine(rng, names) for _ in range(rng.randint(2, 4))]
    keys = {"kind": "count", "of": "cells", "hidden": hidden, "inputs": list(names)}
    inside = []
    if len(names) < 3:
        ball = " + ".join(f"{name}^2" for name in names), n(abs(nonzero(rng)) ** 2)
        keys["domain"], inside = " <= ".join(ball), [symbolic(" < ".join(ball))[0]]
    sides = [(u > 0, u < 0) for u, _ in map(symbolic, hidden)]
    return counts(rng, keys, sum(satisfiable(*inside, *signs) for signs in product(*sides)))


@topic(4)
def tabulations(rng):
    lines, (domain, walls) = some_lines(rng, rng.randint(2, 4)), some_box(rng, 0.3)
    patterns = [signs for signs, _, _ in faces(lines, walls)]
    rows = [(*(int(s > 0) for s in signs), rng.randint(0, 1)) for signs in patterns]
    keys = {"kind": "tabulates", "hidden": [*map(text, lines)], **domain}
    if has_region := rng.random() < 0.6:
        keys["region"] = union(
            rng, lines, [s for s, r in zip(patterns, rows, strict=True) if r[-1]]
        )
    rng.shuffle(rows)
    absent = [
        (*b, 0) for b in product((0, 1), repeat=len(lines)) if b not in [r[:-1] for r in rows]
    ]
    versions = [
        (rows, True),
        ([(*rows[0][:-1], 1 - rows[0][-1]), *rows[1:]], not has_region),
        (rows[1:] or rows * 2, False),
        ([*rows[rng.randint(0, 1) :], rng.choice(absent or rows)], False),
    ]
    style, header = rng.randrange(3), [*(f"h{k}" for k in range(len(lines))), "class"]
    for version, truth in versions[: 3 + bool(absent)]:
        yield Case(keys | {"labels": table(style, header, version)}, truth)


@topic(3)
def pieces_in_the_plane(rng):
    lines, (domain, walls) = some_lines(rng, rng.randint(2, 3)), some_box(rng, 0.3)
    shapes = "relu({})", "relu(-({}))", "abs({})", "step({})"
    units = [rng.choice(shapes).format(text(line)) for line in [*lines, rng.choice(lines)]]
    if rng.random() < 0.4:
        units.append(f"step({text(lines[0])})*relu({text(lines[1])})")
    nets = [
        combination([nonzero(rng, 1) for _ in units], units) for _ in range(rng.choice([1, 1, 2]))
    ]
    h, maps = F(1, 10**9), {}
    for signs, (x, y), _ in faces(lines, walls):
        maps[signs] = []
        for f in (function(net, "xy") for net in nets):
            a, b = (f(x + h, y) - f(x, y)) / h, (f(x, y + h) - f(x, y)) / h
            maps[signs].append((a, b, f(x, y) - a * x - b * y))
    piece = {signs: signs for signs in maps}
    for s, t in combinations(maps, 2):
        if maps[s] == maps[t] and dot(s, t) == len(lines) - 2:
            piece = {u: piece[s] if p == piece[t] else p for u, p in piece.items()}
    keys = {"kind": "count", "of": "pieces", "network": nets if nets[1:] else nets[0], **domain}
    return counts(rng, keys, len(set(piece.values())))


@topic(4)
def pieces_on_the_line(rng):
    ends, keys = [F(-(10**9)), F(10**9)], {"kind": "count", "of": "pieces", "inputs": ["x"]}
    if rng.random() < 0.6:
        ends = span(rng)
        keys["domain"] = interval("x", *ends)
    knots, units = list(ends), ["x"]
    for _ in range(rng.randint(1, 2)):
        sums = [
            combination([nonzero(rng) for _ in units], units, small(rng))
            for _ in range(rng.randint(1, 3))
        ]
        for inner in sums:
            knots = oracles.with_roots(function(inner, "x"), knots)
        units = [f"{rng.choice(['relu', 'relu', 'abs'])}({inner})" for inner in sums]
    net = combination([nonzero(rng) for _ in units], units)
    f = function(net, "x")
    slopes = [(f(b) - f(a)) / (b - a) for a, b in pairwise(knots)]
    return counts(rng, keys | {"network": net}, 1 + sum(a != b for a, b in pairwise(slopes)))


def step_network(rng, lines):
    units = [f"step({text(line)})" for line in lines]
    return combination([nonzero(rng, 2) for _ in lines], units, small(rng, 2))


def drawn(rng, net, lines):
    """The region of a network of steps, as a union of cells."""
    f = function(net, "xy")
    return union(rng, lines, [signs for signs, point, _ in faces(lines, []) if f(*point) > 0])


def wrong_faces(net, region, found, tie):
    f, target = function(net, "xy", tie), function(region, "xy")
    return [face for face in found if class_of(f(*face[1]), tie) != target(*face[1])]


@topic(5)
def given_regions(rng):
    lines, (domain, walls) = some_lines(rng, rng.randint(2, 3)), some_box(rng, 0.4)
    net = step_network(rng, lines)
    region, moved = drawn(rng, net, lines), nudged(rng, lines)
    last = f"step({text(lines[-1])})", f"step({text(moved[-1])})"
    shape = rng.choice(["{}", "{}", "sigmoid({})", "step({})", "tanh({})", "sign({})"])
    every = faces([*lines, moved[-1]], walls, edges=True)
    cells = faces([*lines, moved[-1]], walls)
    if not walls and rng.random() < 0.25:
        domain = {"domain": f"{text(lines[0])} == 0"}
        every = [face for face in every if face[0][0] == 0]
        cells = [face for face in every if 0 not in face[0][1:]]
    ties = {"at_zero": rng.randint(0, 1)}
    for version, more in [
        (net, {}),
        (net, ties),
        (net, ties | {"edges": False}),
        (net.replace(*last), ties | {"edges": False}),
    ]:
        keys = {"kind": "matches", "network": shape.format(version), "region": region}
        found = every if more == ties else cells
        yield tied(
            keys | domain | more,
            lambda t, version=version, found=found: not wrong_faces(version, region, found, t),
        )


@topic(2)
def relative_edges(rng):
    """A network that is wrong on one line only, which matters if the domain has interior there."""
    at, gap = F(rng.randint(-3, 3), 4), hair(rng)
    wall, box = f"x == {n(at)}", f"{interval('x', at, at + 1)} and y in [0, 1]"
    keys = {"kind": "matches", "inputs": ["x", "y"], "region": f"x > {n(at)}"}
    network = f"if({wall}, 1, x - {n(at)})"
    domains = [
        (box, True),
        ("x^2 + y^2 == 1", True),
        (f"y == {affine(rng, 'x')}", True),
        (f"{wall} or y == 0", False),
        (f"{wall} or x > {n(at + gap)}", False),
        (f"{wall} or x > {n(at)}", True),
        (f"(x - {n(at)})^2 + y^2 <= 0 or x < {n(at - gap)}", False),
        (f"(x - {n(at)})*y == 0", False),
        (f"x in {{{cell(at)}, 1}} and y > 0", False),
        (f"y^2 <= (x - {n(at)})^2*(x - {n(at + 1)})", False),
        (f"y^2 <= (x - {n(at)})^3", True),
    ]
    for domain, truth in rng.sample(domains, 3):
        yield Case(keys | {"network": network, "domain": domain}, truth)
    moved = {"network": f"x - {n(at + gap)}", "domain": rng.choice(domains[:3])[0]}
    yield Case(keys | moved, False)


@topic(2)
def wrong_areas(rng):
    lines, (domain, walls) = some_lines(rng, 3), some_box(rng, 1)
    net, tie = step_network(rng, lines[:2]), rng.randint(0, 1)
    region = drawn(rng, step_network(rng, lines[1:]), lines[1:])
    area = sum(face[2] for face in wrong_faces(net, region, faces(lines, walls), tie))
    if not area:
        raise Unsure
    keys = {"kind": "matches", "network": net, "region": region, "at_zero": tie, **domain}
    for within in area, area * (1 - hair(rng)), area + hair(rng):
        yield Case(keys | {"within": cell(within)}, area <= within)


@topic(3)
def regions_of_fixed_units(rng):
    lines, (domain, walls) = some_lines(rng, rng.randint(2, 3)), some_box(rng, 0.3)
    family = {"activation": "step", "hidden": [*map(text, lines)]}
    family |= some_options(rng, "output_bias", "weights")
    found, kind, tie = faces(lines, walls), either_way(rng), some_tie(rng)
    points, classes = [face[1] for face in found], [rng.randint(0, 1) for _ in found]
    for _ in range(3):
        classes[rng.randrange(len(found))] ^= 1
        region = union(rng, lines, [f[0] for f, c in zip(found, classes, strict=True) if c])
        keys = {"family": family, "region": region, **domain, **tie}
        yield possibility(kind, keys, lambda t: separates(family, "xy", points, classes, t))


@topic(2)
def crossings(rng):
    """One layer of steps draws opposite quadrants just if they do not meet inside the box."""
    (a, b, _), (c, d, _) = some_lines(rng, 2)
    if a * d == b * c:
        raise Unsure
    x, y, kind, gap = small(rng), small(rng), either_way(rng), hair(rng)
    first, second = text((a, b, -a * x - b * y)), text((c, d, -c * x - d * y))
    region = rng.choice(["({} > 0) xor ({} > 0)", "({})*({}) < 0"]).format(first, second)
    for width, left, truth in [
        ("any", x - gap, False),
        ("any", x + gap, True),
        (["any", "any"], x - gap, True),
        (1, x - 1, False),
    ]:
        domain = f"{interval('x', left, x + 2)} and {interval('y', y - 1, y + 1)}"
        keys = {"family": {"activation": "step", "width": width}, "region": region}
        yield possibility(kind, keys | {"domain": domain}, lambda _, truth=truth: truth)


@topic(2)
def convex_regions(rng):
    """A cell needs a step for each of its sides, and no more."""
    lines = some_lines(rng, rng.randint(2, 4))
    patterns = [face[0] for face in faces(lines, [])]
    signs = rng.choice(patterns)
    sides = sum(dot(signs, other) == len(lines) - 2 for other in patterns)
    keys = {"kind": "min-width", "family": {"activation": "step"}}
    return counts(rng, keys | {"region": union(rng, lines, [signs])}, sides if sides > 1 else 0)


@topic(2)
def wide_networks(rng):
    """One wide layer is largest and least at corners of its cells."""
    width, (domain, walls) = rng.choice([8, 12, 20]), some_box(rng, 1)
    lines = [(nonzero(rng, 9), nonzero(rng, 9), small(rng, 9)) for _ in range(width)]
    weights, values = [nonzero(rng, 5) for _ in lines], []
    for (a, b, c), (d, e, f) in combinations([*lines, *walls], 2):
        if scale := F(a * e - b * d):
            corner = (b * f - c * e) / scale, (c * d - a * f) / scale, 1
            if all(dot(wall, corner) >= 0 for wall in walls):
                values.append(dot(weights, [max(dot(line, corner), 0) for line in lines]))
    layers = [
        {"weights": [[cell(a), cell(b)] for a, b, _ in lines], "activation": "relu"},
        {"weights": [[*map(cell, weights)]]},
    ]
    layers[0]["bias"] = [cell(c) for _, _, c in lines]
    for bound in around_the_extreme(rng, "v", values):
        truth = all(map(function(bound, "v"), values))
        yield holds("f(x, y)" + bound[1:], truth, define={"f": {"layers": layers}}, **domain)


@topic(1)
def rims(rng):
    """A disc matches with or without its rim, but a larger one is wrong on a whole ring."""
    square, distance = abs(nonzero(rng)), f"(x - {n(small(rng))})^2 + y^2"
    keys = {"kind": "matches", "network": f"{n(square)} - ({distance})"}
    for relation, bound in ("<", square), ("<=", square), ("<=", square + hair(rng)):
        yield Case(keys | {"region": f"{distance} {relation} {n(bound)}"}, bound == square)
