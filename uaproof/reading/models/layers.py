"""Networks, to and from the data of JSON."""

from collections.abc import Mapping
from typing import Any

from flint import fmpq

from uaproof.errors import InvalidInput, TooLarge
from uaproof.kernel.claims.graphs import Graph, Model
from uaproof.kernel.claims.networks import Layer, Matrix, Net, exact
from uaproof.reading import limits, numbers
from uaproof.reading.formulas import names
from uaproof.reading.formulas.functions import constant
from uaproof.reading.formulas.meaning import Scope, Source
from uaproof.reading.formulas.spelling import activation_text, text_of
from uaproof.reading.formulas.values import number
from uaproof.reading.keys import flag, tie
from uaproof.reading.messages import inside, only_keys, quote
from uaproof.reading.models.imported import Imported
from uaproof.reading.models.packing import Unpacker, matrix_json, nodes_json

_NUMBERS = ("weights", "bias", "skip")
_LISTED = 1024
"""In a certificate, a matrix of more floats than this is packed."""


def imported(value: object) -> Imported | None:
    """What a value is, or holds as a `Network` does."""
    if isinstance(found := getattr(value, "imported", value), Imported):
        return found
    return Imported(net) if isinstance(net := getattr(value, "net", value), Model) else None


def held(value: object) -> Model | None:
    """The network of a value, as a claim sees it."""
    return found.closed if (found := imported(value)) else None


def from_json(data: Any, scope: Scope | None = None) -> Model:
    return read_json(data, scope).closed


def read_json(data: Any, scope: Scope | None = None) -> Imported:
    """A network from {"layers": [...]} or {"nodes": [...]}. Its inputs are x1 to xn by default.

    The activations and weights of layers may use the definitions and `for` names of the scope,
    unless it is marked `built_in`.
    """
    is_graph = isinstance(data, Mapping) and "nodes" in data
    known: tuple[str, ...] = ("nodes",) if is_graph else ("layers", "features")
    known += ("inputs", "built_in", "classes", "at_zero", "comment")
    data = only_keys(data, known, "{ layers = [...] }")
    if scope is None or flag(data, "built_in", False):
        scope = Scope(Source())
    if is_graph:
        net: Model = Graph(_inputs(data.get("inputs")), Unpacker().nodes(data["nodes"]))
    else:
        net = _layers(data, scope)
    with inside("at_zero"):
        at_zero = tie(data.get("at_zero"))
    with inside("classes"):
        classes = data.get("classes", ())
        if not isinstance(classes, list | tuple) or len(classes) not in (0, max(net.outputs, 2)):
            raise InvalidInput("expected a name for each output, or two for a lone output")
        return Imported(net, names.distinct(map(str, classes)), at_zero)


def _inputs(given: Any) -> tuple[str, ...]:
    with inside("inputs"):
        if type(given) is int and 0 < given <= limits.INPUTS:
            return names.numbered(given)
        if isinstance(given, list | tuple) and given:
            return names.distinct(map(names.declared, given))
        raise InvalidInput("expected a list of names, one for each column of the first weights")


def _layers(data: Mapping[str, Any], scope: Scope) -> Net:
    entries = data.get("layers")
    if not isinstance(entries, list | tuple) or not entries:
        raise InvalidInput("layers: expected a list of layers, each with weights and bias")
    if len(entries) > limits.LAYERS:
        raise TooLarge(f"layers: there are more than {limits.LAYERS:,}")
    layers, unpacker = [], Unpacker()
    for position, entry in enumerate(entries, 1):
        with inside(f"layer {position}"):
            layers.append(_layer(entry, scope, unpacker, is_last=position == len(entries)))
    inputs = _inputs(data.get("inputs", layers[0].weights.shape[1]))
    if data.get("features") is None:
        return Net(inputs, tuple(layers))
    with inside("features"):
        if not isinstance(data["features"], list | tuple) or "inputs" not in data:
            raise InvalidInput("expected a list of formulas in the network's inputs")
        own = Scope(scope.source, scope.sizes)
        own.declared = set(inputs)
        features = tuple(number(own.read(text_of(f))) for f in data["features"])
    return Net(inputs, tuple(layers), features)


def _layer(data: Any, scope: Scope, unpacker: Unpacker, is_last: bool) -> Layer:
    def entry(value: Any) -> fmpq:
        if not isinstance(value, str) or numbers.literal(value) is not None:
            return numbers.rational(value)
        found = scope.size(value)
        if found.free or (found := constant(found)).op != "num":
            raise InvalidInput(f"{quote(value)} is not a rational number")
        return fmpq(found.data)

    def matrix(value: Any) -> Matrix:
        is_packed = isinstance(value, Mapping)
        return unpacker.matrix(value) if is_packed else numbers.matrix(value, entry)

    data = _fields(data)
    with inside("weights"):
        weights = matrix(data.get("weights"))
    with inside("bias"):
        bias = numbers.plain(data.get("bias", [0] * weights.shape[0]))
        if not isinstance(bias, list | tuple):
            raise InvalidInput("expected a list with one number for each unit")
        bias = tuple(map(entry, bias))
    with inside("skip"):
        skip = matrix(data["skip"]) if "skip" in data else None
    with inside("activation"):
        if "activation" not in data and not is_last:
            raise InvalidInput("a hidden layer needs one, such as relu or identity")
        activation = scope.activation(text_of(data.get("activation", "identity")))
    return Layer(weights, bias, activation, skip)


def _fields(layer: Any) -> dict[str, Any]:
    known = ("weights", "bias", "activation", "skip", "binary")
    data = only_keys(layer, known, "{ weights = [[1, 1]], bias = [0], activation = 'relu' }")
    data = {key: value for key, value in data.items() if value is not None}
    if flag(data, "binary", False):
        data |= {key: numbers.rounded(data[key]) for key in _NUMBERS if key in data}
    return data


def layer_as_written(layer: Any) -> dict[str, Any]:
    """The keys of a valid layer as JSON. Its formulas stay text, since they may use names."""

    def entry(value: Any) -> Any:
        if isinstance(value := numbers.plain(value), list | tuple):
            return list(map(entry, value))
        if isinstance(value, float):
            found["binary"] = True
            return value
        is_plain = isinstance(value, str | Mapping) or (type(value) is int and abs(value) <= 2**53)
        return value if is_plain else text_of(value)

    data, found = _fields(layer), dict[str, Any]()
    entries = {key: entry(data[key]) for key in _NUMBERS if key in data}
    return entries | {"activation": text_of(data.get("activation", "identity"))} | found


def to_json(value: Any, packs: bool = False) -> dict[str, Any]:
    """What `read_json` reads. Exact numbers are strings, and binary floats are marked as such."""
    found = imported(value) or read_json(value)
    net = found.net
    data: dict[str, Any] = {"inputs": list(net.inputs)}
    if found.classes:
        data["classes"] = list(found.classes)
    if found.at_zero is not None and found.closed is not net:
        data["at_zero"] = found.at_zero
    if not isinstance(net, Net):
        return data | {"nodes": nodes_json(net.graph)}
    if net.features is not None:
        data["features"] = [text_of(feature) for feature in net.features]
    return data | {"layers": [_layer_json(layer, packs) for layer in net.layers]}


def _layer_json(layer: Layer, packs: bool) -> dict[str, Any]:
    def rows(m: Matrix) -> Any:
        if packs and m.size > _LISTED:
            return matrix_json(m)
        return m.floats.tolist() if m.is_float else [list(map(str, row)) for row in m.rows]

    def entry(value: fmpq) -> float | str:
        fits = is_binary and value.height_bits() < 1000 and exact(float(value)) == value
        return float(value) if fits else str(value)

    is_binary = any(m.is_float for m in (layer.weights, layer.skip) if m)
    data = {"weights": rows(layer.weights), "bias": list(map(entry, layer.bias))}
    data["activation"] = activation_text(layer.activation)
    if layer.skip:
        data["skip"] = rows(layer.skip)
    return data | {"binary": True} if is_binary else data


def is_network(value: object) -> bool:
    return isinstance(value, Mapping) or held(value) is not None


def names_inputs(value: Any) -> bool:
    """Whether a network's inputs pair with a claim's by name, rather than by position."""
    if net := held(value):
        return net.inputs != names.numbered(len(net.inputs))
    return isinstance(value.get("inputs"), list | tuple)


def classes_of(value: Any) -> tuple[str, ...]:
    """The classes of a valid network."""
    found = imported(value)
    return found.classes if found else tuple(map(str, value.get("classes", ())))


def as_layers(model: Model) -> Net:
    """Raises InvalidInput if the model is no chain of dense layers."""
    if isinstance(model, Net):
        return model
    from uaproof.reading.models.chains import layered  # it needs numpy

    return layered(model)
