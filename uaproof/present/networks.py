"""Networks as JSON, as formulas and as tables of weights."""

from collections.abc import Sequence
from itertools import count, groupby
from typing import Any, TypeGuard

from flint import fmpq

from uaproof.kernel.claims.graphs import Affine, Model, Node
from uaproof.kernel.claims.networks import Layer, Matrix, Net
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.terms import (
    ONE,
    Term,
    X,
    apply,
    combination,
    make,
    substitute,
    subterms,
    var,
)
from uaproof.present.document import Block, Display, Grid, Line, Paragraph, lines_of
from uaproof.present.formulas import show
from uaproof.present.text import plural

WHOLE = 10**6
"""Room enough that no part of a formula is left out."""
SMALL = 120
"""Weights up to which a network is written out in prose."""
_FINE = 16
"""From this denominator on, fractions are hard to compare."""
_MOST_WEIGHTS = 5000
"""Past this, a network is not even looked through for zeros that would make it short."""


def activation_name(activation: Term) -> str:
    """A function's name, or else its formula in x."""
    if activation is X:
        return "identity"
    written = show(activation, WHOLE)
    return activation.op if written == f"{activation.op}(x)" else written


def _rows(matrix: Matrix) -> list[list[str]]:
    return [[str(weight) for weight in row] for row in matrix.rows]


def to_json(net: Net) -> dict[str, Any]:
    """The network as a claim gives it, with exact numbers as strings."""
    layers = [
        {
            "weights": _rows(layer.weights),
            "bias": [str(b) for b in layer.bias],
            "activation": activation_name(layer.activation),
            **({"skip": _rows(layer.skip)} if layer.skip else {}),
        }
        for layer in net.layers
    ]
    features = {"features": [show(f, WHOLE) for f in net.features]} if net.features else {}
    return {"inputs": list(net.inputs), **features, "layers": layers}


def _sums(layer: Layer, values: Sequence[Term], inputs: Sequence[Term]) -> list[Term]:
    """The pre-activations without their zero terms, and 1 - x rather than -x + 1."""
    found = []
    for i, (row, bias) in enumerate(zip(layer.weights.rows, layer.bias, strict=True)):
        skip = zip(inputs, layer.skip.row(i), strict=True) if layer.skip else ()
        pairs = [p for p in (*zip(values, row, strict=True), *skip, (ONE, bias)) if p[1]]
        found.append(
            combination(pairs[::-1] if len(pairs) == 2 and pairs[0][1] < 0 < pairs[1][1] else pairs)
        )
    return found


def pre_activations(net: Net) -> list[list[Term]]:
    """What each unit of each layer takes in, as a formula in the inputs."""
    inputs = [var(name) for name in net.inputs]
    values, found = net.features or inputs, []
    for layer in net.layers:
        found.append(_sums(layer, values, inputs))
        values = [apply(layer.activation, s) for s in found[-1]]
    return found


def outputs(net: Net) -> list[Term]:
    """Each output as a formula in the inputs."""
    return [apply(net.layers[-1].activation, s) for s in pre_activations(net)[-1]]


def written_out(root: Term) -> Term:
    """The term with each small network in it replaced by its formula."""
    if "net" not in root.ops:
        return root
    done: dict[Term, Term] = {}
    for t in subterms(root):
        args = tuple(done[a] for a in t.args)
        if t.op == "net" and is_small(net := t.data[0]):
            done[t] = substitute(outputs(net)[t.data[1]], dict(zip(net.inputs, args, strict=True)))
        else:
            done[t] = make(t.op, args, t.data)
    return done[root]


def is_float(net: Model) -> bool:
    if not isinstance(net, Net):
        return True
    return any(layer.weights.is_float for layer in net.layers)


def is_small(net: Model) -> TypeGuard[Net]:
    """Whether a person could read the weights, and the formula means what the network does."""
    if not isinstance(net, Net) or net.size > SMALL or not net.is_total:
        return False
    return all(w.height_bits() < 40 for la in net.layers for r in la.weights.rows for w in r)


def formula(net: Net) -> str:
    """The network as one formula, or as a list of them for several outputs."""
    shown = [show(t, WHOLE) for t in outputs(net)]
    return shown[0] if len(shown) == 1 else f"[{', '.join(shown)}]"


def shape(net: Model) -> str:
    """Such as "one hidden layer of 3 relu units"."""
    if not isinstance(net, Net):
        total = sum(n for node, n in _nodes(net) if not isinstance(node, Affine))
        return f"{plural(net.size, 'weight')} and {plural(total, 'nonlinear unit')} in a graph"
    hidden = [(len(layer.bias), activation_name(layer.activation)) for layer in net.layers[:-1]]
    groups = []
    for (width, name), same in groupby(hidden):
        depth = len(list(same))
        units = plural(width, f"{name} unit" if name.isidentifier() else "unit")
        units += "" if name.isidentifier() else f" with activation {name}"
        groups.append(
            f"{'one hidden layer' if depth == 1 else f'{depth} hidden layers'} of {units}"
        )
    found = ", then ".join(groups)
    return (found or "no hidden layer") + " and a skip connection" * bool(net.layers[-1].skip)


def _nodes(net: Model) -> list[tuple[Node, int]]:
    return list(zip(net.graph.nodes, net.graph.lengths[1:], strict=True))


def described(net: Model) -> str:
    """Its inputs, its layers and its outputs."""
    last = net.layers[-1].activation if isinstance(net, Net) else X
    squashed = f" and the output activation {show(last)}" if last is not X else ""
    ends = f"{plural(len(net.inputs), 'input')}, {shape(net)}, {plural(net.outputs, 'output')}"
    return ends + squashed


def in_brief(net: Net) -> str:
    """The network's formula if that is short, and otherwise its shape."""
    written = formula(net) if net.size <= SMALL else ""
    return f"the network {written}" if 0 < len(written) <= 120 else f"a network with {shape(net)}"


def unit_names(net: Net) -> list[list[str]]:
    """A name for each unit of each layer that is no input's name."""
    stem = "h"
    while any(name.startswith(stem) for name in net.inputs):
        stem += "h"
    numbers = count(1)
    hidden = [[f"{stem}{next(numbers)}" for _ in layer.bias] for layer in net.layers[:-1]]
    return [*hidden, [f"out{k + 1}" if net.outputs > 1 else "out" for k in range(net.outputs)]]


def _in_order_of_place(output: Term, inputs: Sequence[str]) -> Term:
    """A sum with parallel units together, in the order in which their arguments pass 0."""
    if output.op != "sum":
        return output
    ways: dict[tuple[fmpq, ...], int] = {}

    def place(pair: tuple[Term, fmpq | int]) -> tuple[int, fmpq]:
        parts = affine_parts(normal(pair[0].args[0]), inputs) if len(pair[0].args) == 1 else None
        if parts is None or not (lead := next(filter(None, parts[0]), None)):
            return len(output.args), fmpq()
        return ways.setdefault(tuple(w / lead for w in parts[0]), len(ways)), -parts[1] / lead

    return combination(sorted(zip(output.args, output.data, strict=True), key=place))


def _over_one_denominator(output: Term) -> Term:
    """A sum whose coefficients were rounded to a fine power of 2, with that taken out."""
    if output.op != "sum":
        return output
    denominator = max(int(fmpq(c).q) for c in output.data)
    is_dyadic = all(int(fmpq(c).q).bit_count() == 1 for c in output.data)
    if not is_dyadic or denominator < _FINE or sum(fmpq(c).q >= _FINE for c in output.data) < 2:
        return output
    pairs = zip(output.args, output.data, strict=True)
    return combination((t, c * denominator) for t, c in pairs) / denominator


def for_reading(net: Net) -> list[Term]:
    """Each output as a formula in the inputs, with its terms in a natural order."""
    return [_over_one_denominator(_in_order_of_place(t, net.inputs)) for t in outputs(net)]


def equations(net: Net) -> list[Block]:
    """The network for a reader: one formula, or if it is deep one line for each unit."""
    used = (w for layer in net.layers for row in layer.weights.rows for w in row if w)
    if net.size > _MOST_WEIGHTS or sum(1 for _ in used) > 4 * SMALL:
        return [Paragraph(f"Its {net.size:,} weights are in the certificate.")]
    names = unit_names(net)
    if len(net.layers) <= 2:
        formulas = for_reading(net)
        return [Display(var(n), " = ", t) for n, t in zip(names[-1], formulas, strict=True)]
    inputs = [var(name) for name in net.inputs]
    rows: list[list[Line]] = []
    sources = [net.features or inputs, *([var(name) for name in units] for units in names)]
    for layer, units, values in zip(net.layers, names, sources, strict=False):
        sums = _sums(layer, values, inputs)
        rows += [[var(n), apply(layer.activation, s)] for n, s in zip(units, sums, strict=True)]
    return [Grid(["unit", "value"], rows, most=len(rows))]


def weight_table(net: Net) -> str:
    """One table for each layer, with a row for each unit."""
    names = unit_names(net)
    sources: list[Sequence[Line]] = [net.features or net.inputs, *names]
    grids = []
    for layer, units, before in zip(net.layers, names, sources, strict=False):
        header = ["unit", *before, *(net.inputs if layer.skip else ()), "bias", "activation"]
        rows: list[list[Line]] = []
        for i, unit in enumerate(units):
            skip: Sequence[fmpq] = layer.skip.row(i) if layer.skip else ()
            weights = (*layer.weights.row(i), *skip, layer.bias[i])
            rows.append([unit, *weights, activation_name(layer.activation)])
        grids.append(Grid(header, rows))
    return "\n".join(line.removeprefix("    ") for line in lines_of(grids))
