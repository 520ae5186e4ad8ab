"""What a shape of network cannot do, beside the least change that lets it."""

from fractions import Fraction as F
from math import comb

from ..cases import (
    Case,
    cell,
    combination,
    counts,
    either_way,
    hair,
    interval,
    n,
    nonzero,
    possibility,
    small,
    topic,
)
from ..oracles import Unsure, orthogonal
from .families import family_of


def on_both_sides(rng, keys, hopeless, easy):
    kind = either_way(rng)
    yield possibility(kind, keys | hopeless, lambda _: False)
    yield possibility(kind, keys | easy, lambda _: True)


@topic(2)
def jumps_and_tails(rng):
    """A constant comes within half of a jump or a swing, and a bounded unit follows no line."""
    c, at = nonzero(rng), small(rng)
    u, squashing = f"(x - {n(at)})", rng.choice(["sigmoid", "tanh"])
    nearly, just = {"within": cell(abs(c) * (1 - hair(rng)))}, {"within": cell(abs(c))}
    around = {"domain": interval("x", at - 1, at + 1)}
    family, target, hopeless, easy = rng.choice(
        [
            (family_of("relu", "any"), f"sign{u}", around | nearly, around | just),
            (family_of("relu", ["any", "any"]), f"sin{u}", nearly, just),
            (family_of(squashing, "any"), u, just, around | just),
        ]
    )
    return on_both_sides(rng, {"family": family, "function": f"{n(c)}*{target}"}, hopeless, easy)


@topic(1)
def turns(rng):
    """On a line two layers of two relus have at most 9 pieces, and each changes class once."""
    first = rng.randint(-3, 3)
    keys = {"family": family_of("relu", [2, 2]), "region": f"x mod 2 == {rng.randint(0, 1)}"}
    many, few = ({"domain": f"x in {{{first}..{first + k}}}"} for k in (rng.randint(10, 14), 2))
    return on_both_sides(rng, keys, many, few)


@topic(2)
def ranks(rng):
    """The rank counts the identity units of a linear map, and the squares of a quadratic form."""
    rows = [[rng.randint(-2, 2) for _ in "xyz"] for _ in range(rng.randint(2, 3))]
    if rng.random() < 0.5:
        activation, target = "identity", [combination(row, "xyz") for row in rows]
    else:
        signs = [rng.choice([-1, 1]) for _ in rows]
        activation = "x^2"
        target = combination(signs, [f"({combination(row, 'xyz')})^2" for row in rows])
        rows = [
            [sum(s * row[i] * row[j] for s, row in zip(signs, rows, strict=True)) for j in range(3)]
            for i in range(3)
        ]
    if (rank := len(orthogonal(rows))) < 2:
        raise Unsure
    short, enough = ({"family": family_of(activation, width)} for width in (rank - 1, rank))
    return on_both_sides(rng, {"function": target, "inputs": list("xyz")}, short, enough)


@topic(2)
def parabolas(rng):
    """A line misses x^2 by h^2/8 on a stretch of length h, and a level one from 0 by h^2/2.

    With a skip connection all w + 1 pieces are free. Without, one or two relus do best to start
    level, for half a stretch.
    """
    width, c, skip = rng.randint(1, 2), abs(nonzero(rng)), rng.random() < 0.5
    least = c / (8 * (width + (1 if skip else F(1, 2))) ** 2)
    keys = {"family": family_of("relu", width, skip=skip), "function": f"{n(c)}*x^2"}
    below, at = ({"within": cell(least * share)} for share in (F(99, 100), 1))
    return on_both_sides(rng, keys | {"domain": "x in [0, 1]"}, below, at)


@topic(1)
def steep_units(rng):
    """Steeper softplus units tend to relus on the whole line, but never outgrow a line."""
    kinks = sorted({small(rng) for _ in range(2)})
    target = combination([nonzero(rng) for _ in kinks], [f"relu(x - {n(k)})" for k in kinks])
    keys = {"family": family_of("softplus", len(kinks)), "function": target, "within": "any"}
    hopeless = rng.choice([{"within": 0}, {"function": f"{target} + {n(hair(rng))}*x^2"}])
    return on_both_sides(rng, keys, hopeless, {})


@topic(1)
def curves(rng):
    """A unit that is a polynomial but at one point is not dense on an arc. A jump makes it so."""
    kind, at, power = rng.choice(["dense", "not-dense"]), n(small(rng)), rng.randint(1, 3)
    keys = {"kind": kind, "domain": f"x in [0, 1] and y == {n(nonzero(rng))}*x^2"}
    for relation, is_dense in ("==", False), (">=", True):
        activation = f"if(x {relation} {at}, 1 + x^{power}, x^{power})"
        yield Case(keys | {"activation": activation}, is_dense == (kind == "dense"))


@topic(1)
def labellings_by_chains(rng):
    """A chain of single rising units labels as one hyperplane does, so Cover's count holds."""
    inputs, points = rng.randint(1, 2), rng.randint(3, 5)
    family = family_of(rng.choice(["sigmoid", "relu", "identity"]), rng.choice([1, [1, 1]]))
    keys = {"kind": "count", "of": "labellings", "family": family, "inputs": inputs}
    count = 2 * sum(comb(points - 1, k) for k in range(inputs + 1))
    return counts(rng, keys | {"points": points}, count)
