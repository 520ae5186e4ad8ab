"""A wide network of two ReLU layers that treats its inputs alike, told by its kinds of unit."""

from itertools import accumulate, pairwise, permutations

from flint import fmpq

from uaproof.kernel.claims.networks import Net
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import linear, monic, summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    ONE,
    Term,
    X,
    all_of,
    call,
    combination,
    compare,
    rewrite,
    substitute,
    total,
    var,
)
from uaproof.present.document import Block, Display, Grid, Line, Paragraph
from uaproof.present.networks import pre_activations
from uaproof.present.tidy import tidy

_MOST_INPUTS, _MOST_KINDS = 6, 16
_RELU = call("relu", X)


def _core(p: Term) -> tuple[Term, fmpq]:
    """A formula up to a factor, and the size of that factor."""
    scale = monic(p)[0]
    return linear([(p, 1 / scale)]), abs(scale)


def _kinds(units: dict[Term, fmpq], inputs: tuple[str, ...]) -> list[dict[Term, fmpq]]:
    """The units that exchanging inputs turns into each other, if each such set has one weight."""
    waiting, found = dict(units), list[dict[Term, fmpq]]()
    while waiting and len(found) < _MOST_KINDS:
        first, weight = next(iter(waiting.items()))
        moves = (dict(zip(inputs, map(var, order), strict=True)) for order in permutations(inputs))
        images = dict(_core(normal(substitute(first, move))) for move in moves)
        if any(waiting.pop(unit, None) != weight * scale for unit, scale in images.items()):
            return []
        found.append({unit: weight * scale for unit, scale in images.items()})
    return [] if waiting else found


def _with_maxima(p: Term) -> Term:
    """With max(a, b) - b for relu(a - b), since the maximum treats the two alike."""
    hidden: dict[str, Term] = {}

    def as_maximum(unit: Term) -> Term:
        parts = dict(summands(unit.args[0]))
        if sorted(parts.values()) != [-1, 1]:
            return unit
        name = f"~{'~'.join(sorted(map(repr, parts)))}"
        hidden[name] = call("max", *sorted(parts, key=repr))
        return var(name) - min(parts, key=parts.__getitem__)

    return substitute(tidy(normal(rewrite(p, "relu", as_maximum))), hidden)


def _in_order(t: Term, inputs: tuple[str, ...]) -> Term:
    """The normal form where the inputs increase. In their gaps, the signs of sums are plain."""
    gaps = {f"~{b}": var(b) - var(a) for a, b in pairwise(inputs)}
    places = accumulate(map(var, gaps), initial=var(inputs[0]))
    known = State.of(compare(var(gap), ">=", 0) for gap in gaps)
    return normal(known.normal(substitute(t, dict(zip(inputs, places, strict=True)))), gaps)


def by_kinds(net: Net, target: Term) -> list[Block]:
    """The network, and why it equals the target. Nothing unless both treat all inputs alike."""
    hidden, inputs = net.layers[:-1], tuple(net.inputs)
    is_such = [layer.activation for layer in hidden] == [_RELU, _RELU] and net.outputs == 1
    if not is_such or len(inputs) > _MOST_INPUTS or net.features or net.layers[-1].skip:
        return []
    units: dict[Term, fmpq] = {}
    rest = [(ONE, net.layers[-1].bias[0])]
    for z, weight in zip(
        map(normal, pre_activations(net)[1]), net.layers[-1].weights.row(0), strict=True
    ):
        rest.append((z, weight / 2))
        if "relu" in z.ops:
            core, scale = _core(z)
            units[core] = units.get(core, fmpq()) + weight * scale / 2
        else:
            rest.append((call("abs", z), weight / 2))
    kinds = _kinds({unit: weight for unit, weight in units.items() if weight}, inputs)
    order = all_of(compare(var(a), "<=", var(b)) for a, b in pairwise(inputs))
    remainder = normal(combination(rest))
    sums = [
        _in_order(combination((call("abs", z), c) for z, c in k.items()), inputs) for k in kinds
    ]
    result = normal(total([*sums, _in_order(remainder, inputs)]))
    swaps = ({a: var(b), b: var(a)} for a, b in pairwise(inputs))
    is_alike = all(normal(substitute(remainder, swap)) is remainder for swap in swaps)
    if not kinds or not is_alike or result is not _in_order(target, inputs):
        return []
    rows: list[list[Line]] = []
    for number, kind in enumerate(kinds, 1):
        z, weight = next(iter(kind.items()))
        rows.append([var(f"K{number}"), weight * call("abs", _with_maxima(z)), len(kind)])
    named = [(var(f"K{k}"), t) for k, t in enumerate(sums, 1)] + [
        (var("R"), _in_order(remainder, inputs))
    ]
    return [
        Paragraph(
            "The first layer gives the inputs and their maxima in pairs, as max(a, b) = b + "
            "relu(a − b). Write each unit of the second as relu(z) = (z + |z|)/2. The terms |z| "
            "then come in kinds, whose members differ only in the order of the inputs. Let K1, "
            "K2, … be the sums of the kinds:"
        ),
        Grid(["sum", "one of its terms", "terms"], rows),
        Paragraph("The output is the total of those sums and of"),
        Display(var("R"), " = ", _with_maxima(remainder)),
        Paragraph(
            "Each of these treats all inputs alike, as the target does. So we may take ",
            order,
            ". Every maximum is then known, and",
        ),
        *(Display(name, " = ", tidy(value)) for name, value in named),
        Paragraph("Everything cancels in the total but ", tidy(result), ", which is the target."),
    ]
