"""A network with exact weights, for users of the Python interface."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from math import prod
from numbers import Rational, Real
from os import PathLike
from pathlib import Path
from typing import Any

from flint import fmpq

from uaproof import export
from uaproof.errors import InvalidInput
from uaproof.kernel.claims import networks as kernel
from uaproof.kernel.claims.graphs import Model
from uaproof.kernel.claims.propositions import under
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import FALSE, all_of, num, substitute, var
from uaproof.present import networks as present
from uaproof.present.fingerprints import fingerprint
from uaproof.reading.models import files as model_files
from uaproof.reading.models import layers as models
from uaproof.reading.models.imported import Imported
from uaproof.system.writing import write


@dataclass(frozen=True)
class Layer:
    """activation(weights · previous + skip · inputs + bias), with one row for each unit.

    It is a copy: to change a network, make a new one from changed layers.
    """

    weights: list[list[Fraction]]
    bias: list[Fraction]
    activation: str = "identity"
    skip: list[list[Fraction]] | None = None


class Network:
    """A network that serves wherever a claim takes one, or takes a formula.

    >>> hat = Network([Layer([[1], [1]], [0, -1], "relu"), Layer([[1, -2]], [0])])
    >>> hat([Fraction(3, 2)])
    Fraction(1, 2)

    `layers` are `Layer`s, or dicts with the same fields. `inputs` are x1, x2, ... by default.
    `at_zero` is its step(0), in claims too. Without it, step(0) is what a claim says, and 0 when
    the network is called or exported. The first layer reads `features`, if given, not the inputs.
    """

    imported: Imported

    def __init__(
        self,
        layers: Iterable[Layer | Mapping[str, Any]],
        inputs: Sequence[str] | None = None,
        *,
        features: Sequence[str] | None = None,
        at_zero: int | None = None,
    ) -> None:
        data = {"layers": list(map(_fields, layers)), "inputs": inputs, "features": features}
        self.imported = _with_tie(models.read_json(_given(data)), at_zero)

    @classmethod
    def _of(cls, imported: Imported) -> Network:
        network = cls.__new__(cls)
        network.imported = imported
        return network

    def _with(self, net: Model) -> Network:
        return self._of(replace(self.imported, net=net))

    @classmethod
    def load(
        cls, path: str | PathLike[str], *, at_zero: int | None = None, fold_batch_norm: bool = False
    ) -> Network:
        """Read a .json or .onnx file. Folding a batch normalisation rounds its square roots."""
        return cls._of(_with_tie(model_files.load(Path(path), fold_batch_norm), at_zero))

    @classmethod
    def from_json(cls, data: Mapping[str, Any], *, at_zero: int | None = None) -> Network:
        return cls._of(_with_tie(models.read_json(dict(data)), at_zero))

    @classmethod
    def from_torch(
        cls,
        model: Any,
        inputs: Sequence[str] | None = None,
        *,
        shape: Sequence[int] | Sequence[Sequence[int]] | None = None,
        fold_batch_norm: bool = False,
    ) -> Network:
        """The function that a module computes.

        `shape` is that of one sample, or a list of them for several arguments. A model that takes
        a vector does not need it.
        """
        from uaproof.reading.models.pytorch import read_torch

        return cls._of(read_torch(model, inputs, shape, fold_batch_norm))

    @classmethod
    def from_sklearn(
        cls, model: Any, inputs: Sequence[str] | None = None, *, probabilities: bool = False
    ) -> Network:
        """A fitted MLP or linear model, alone or in a pipeline, with its feature and class names.

        Without `probabilities`, a linear classifier gives its decision function, and a softmax is
        left off.
        """
        from uaproof.reading.models.scikit import read_sklearn

        return cls._of(read_sklearn(model, inputs, probabilities))

    @property
    def net(self) -> Model:
        return self.imported.net

    @cached_property
    def _layered(self) -> kernel.Net:
        return models.as_layers(self.net)

    @property
    def at_zero(self) -> int:
        """The value of step(0) when the network is called or exported."""
        return self.imported.at_zero or 0

    @at_zero.setter
    def at_zero(self, value: int) -> None:
        self.imported = _with_tie(self.imported, value)
        vars(self).pop("_closed", None)

    @property
    def classes(self) -> list[str]:
        """The class of each output, if they have names; for a lone output, class 0 and class 1."""
        return list(self.imported.classes)

    @property
    def inputs(self) -> list[str]:
        return list(self.net.inputs)

    @property
    def outputs(self) -> int:
        return self.net.outputs

    @property
    def widths(self) -> list[int]:
        """The number of units in each hidden layer."""
        return [len(layer.bias) for layer in self._layered.layers[:-1]]

    @cached_property
    def layers(self) -> list[Layer]:
        def rows(matrix: kernel.Matrix) -> list[list[Fraction]]:
            return [list(map(_fraction, row)) for row in matrix.rows]

        return [
            Layer(
                rows(layer.weights),
                list(map(_fraction, layer.bias)),
                present.activation_name(layer.activation),
                None if layer.skip is None else rows(layer.skip),
            )
            for layer in self._layered.layers
        ]

    def renamed(self, inputs: Sequence[str]) -> Network:
        """The same function, with other names for its inputs."""
        self._check_size(len(inputs))
        net, names = self.net, dict(zip(self.inputs, map(var, inputs), strict=True))
        changes: dict[str, Any] = {"inputs": tuple(inputs)}
        if isinstance(net, kernel.Net) and net.features:
            changes["features"] = tuple(substitute(f, names) for f in net.features)
        return self._with(replace(net, **changes))  # type: ignore[type-var]

    def before(self, depth: int) -> Network:
        """The network that gives what the units of `layers[depth]` take in."""
        layers = self._layered.layers
        cut = replace(self._layered, layers=layers[: range(len(layers))[depth] + 1])
        return self._of(Imported(cut.scores, at_zero=self.imported.at_zero))

    def __call__(self, points: Any) -> Any:
        """The output at a point, or at each of a batch: a scalar for one output, else a list.

        An array of floats gives floats. Anything else, such as a list or a result's `point`,
        gives `Fraction`s, and a float only for a value that is not known to be rational.
        """
        if hasattr(points, "__array__"):
            import numpy as np

            array = np.asarray(points)
            if (order := self._columns(points)) is not None:
                array = array[..., order]
            if array.dtype.kind == "f":
                return self._floats(array.astype(np.float64, copy=False))
            points = array.tolist()
        if isinstance(points, Mapping):
            if missing := [name for name in self.inputs if name not in points]:
                raise InvalidInput(f"the point has no value for {missing[0]}")
            points = [points[name] for name in self.inputs]
        if _is_scalar(points):
            return self._exact([points])
        points = list(points)
        return self._exact(points) if all(map(_is_scalar, points)) else list(map(self, points))

    def _columns(self, frame: Any) -> list[int] | None:
        """Where each input is in a data frame or a row of one, if both have names."""
        titles = list(getattr(frame, "columns", getattr(frame, "index", ())))
        if not models.names_inputs(self) or not any(isinstance(t, str) for t in titles):
            return None
        from uaproof.reading.tables.columns import input_name

        places = {input_name(str(title), k + 1): k for k, title in enumerate(titles)}
        places |= {title: k for k, title in enumerate(titles)}
        if missing := [name for name in self.inputs if name not in places]:
            raise InvalidInput(f"the frame has no column for {missing[0]}")
        return [places[name] for name in self.inputs]

    @cached_property
    def _closed(self) -> Model:
        return under(self.at_zero, self.net)

    def _exact(self, point: list[Any]) -> Any:
        self._check_size(len(point))
        at = tuple(num(_rational(value)) for value in point)
        if normal(all_of(map(defined, self._closed.terms(at)))) is FALSE:
            raise InvalidInput(f"the network is undefined at {point}")
        values = [
            _fraction(value.data) if value.op == "num" else _nearest(value)
            for value in self._closed.at(at)
        ]
        return values[0] if self.outputs == 1 else values

    def _floats(self, array: Any) -> Any:
        from uaproof.numeric.floats import forward

        if len(self.inputs) == 1 and array.ndim <= 1 and array.shape != (1,):
            array = array[..., None]
        for axis in (*range(1, array.ndim), 0):  # an image's axes make one
            if array.shape[-1] != len(self.inputs) == prod(array.shape[axis:]):
                array = array.reshape(*array.shape[:axis], -1)
        self._check_size(array.shape[-1] if array.ndim else 1)
        values = forward(self._closed, array)
        return values[..., 0][()] if self.outputs == 1 else values

    def _check_size(self, size: int) -> None:
        if size != len(self.inputs):
            raise InvalidInput(f"the network has {len(self.inputs)} inputs, not {size}")

    def to_json(self) -> dict[str, Any]:
        return models.to_json(self)

    def to_sympy(self, *arguments: Any) -> Any:
        """An expression, or a list of them for several outputs, in symbols named as the inputs.

        Give one argument for each input to use other symbols.
        """
        from uaproof.export.symbolic import expressions

        self._check_size(len(arguments or self.inputs))
        found = expressions(self._closed, arguments)
        return found[0] if self.outputs == 1 else found

    def to_torch(self, dtype: Any = None) -> Any:
        """A module, with the weights rounded to `dtype`, which is PyTorch's default by default."""
        from uaproof.export.pytorch import module

        return module(models.as_layers(self._closed), dtype)

    def rounded(self, floats: str = "float32") -> Network:
        """The network with its weights as a file of these floats would hold them."""
        return self._with(export.rounded(self.net, floats))

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write .json (exact), .onnx (float32) or .py (float64, needing only numpy).

        Without `force`, only a file that uaproof wrote is overwritten.
        """
        write(Path(path), export.content(self.imported, Path(path)), force=force)

    def formula(self) -> str:
        return present.formula(self._layered)

    def weight_table(self) -> str:
        return present.weight_table(self._layered)

    @cached_property
    def _identity(self) -> tuple[Any, ...]:
        if not isinstance(self.net, kernel.Net):
            return (fingerprint(self.net),)
        layers = [
            (layer.weights.rows, layer.bias, layer.activation, layer.skip and layer.skip.rows)
            for layer in self.net.layers
        ]
        return self.net.inputs, self.net.features, *layers

    def __eq__(self, other: object) -> bool:
        """The same weights. `testing.assert_equivalent` compares the functions."""
        return isinstance(other, Network) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self.imported,)

    def __str__(self) -> str:
        return self.formula() if present.is_small(self.net) else repr(self)

    def __repr__(self) -> str:
        """Code that makes the network again, unless it is large."""
        if not isinstance(self.net, kernel.Net) or self.net.size > 4 * present.SMALL:
            return f"<Network of {len(self.inputs)} inputs with {present.shape(self.net)}>"
        data: dict[str, Any] = present.to_json(self.net)
        if self.imported.closed is not self.net or self.at_zero:
            data["at_zero"] = self.at_zero
        layers = [
            {key: part if key == "activation" else _literal(part) for key, part in layer.items()}
            for layer in data.pop("layers")
        ]
        return f"Network({layers}, {', '.join(f'{key}={v!r}' for key, v in data.items())})"

    def _repr_html_(self) -> str | None:
        from uaproof.present.figures import network_svg

        return network_svg(self.net) if isinstance(self.net, kernel.Net) else None


def _with_tie(imported: Imported, at_zero: int | None) -> Imported:
    if at_zero not in (0, 1, None):
        raise InvalidInput(f"at_zero must be 0 or 1, not {at_zero!r}")
    return imported if at_zero is None else replace(imported, at_zero=int(at_zero))


def _fields(layer: Layer | Mapping[str, Any]) -> dict[str, Any]:
    return _given(vars(layer) if isinstance(layer, Layer) else layer)


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _literal(part: Any) -> Any:
    """Whole numbers without their quotes."""
    if isinstance(part, list):
        return list(map(_literal, part))
    return part if "/" in part or len(part) > 20 else int(part)


def _is_scalar(value: object) -> bool:
    return isinstance(value, str) or not isinstance(value, Iterable)


def _fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _rational(value: object) -> fmpq:
    if isinstance(value, Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    if isinstance(value, Real) and abs(float(value)) < float("inf"):
        return kernel.exact(float(value))
    if isinstance(value, str | Decimal):
        from uaproof.reading.formulas.meaning import parse

        if (term := normal(parse(str(value)))).op == "num":
            return fmpq(term.data)
    raise InvalidInput(f"an input must be a rational number, not {value!r}")


def _nearest(constant: Any) -> float:
    from uaproof.numeric.floats import evaluate

    return float(evaluate(constant, {}))
