import gzip
import json

import numpy as np
import pytest
from flint import fmpq

import uaproof as ua
from uaproof import Network
from uaproof.errors import InvalidInput
from uaproof.export.onnx_file import content
from uaproof.kernel.claims.networks import exact
from uaproof.kernel.claims.propositions import under
from uaproof.kernel.core.terms import num
from uaproof.numeric.floats import forward
from uaproof.reading import limits
from uaproof.reading.models import files
from uaproof.reading.models import layers as models

onnx = pytest.importorskip("onnx")
RNG = np.random.default_rng(0)
CONSTANTS = {
    name: RNG.normal(size=shape).astype("float32")
    for name, shape in {"W": (3, 2), "V": (2, 3), "b": (3,), "m": (2,), "S": (2, 2)}.items()
} | {"half": np.float32(0.5), "flat": np.array([0, -1]), "all": np.array([1, -1])}
CONSTANTS |= {
    "yes": np.True_,
    "huge": np.array([10**6] * 2),
    "last": np.array([-1]),
    "ten": np.float32(10),
}


def saved(folder, steps, shape=("batch", 2), **options):
    """A chain of (operator, inputs, attributes). The input is x, and . is the last result."""
    nodes, last = [], "x"
    for i, (op, inputs, *attributes) in enumerate(steps):
        names = [last if name == "." else name for name in inputs.split()]
        nodes.append(onnx.helper.make_node(op, names, [last := f"t{i}"], **dict(*attributes)))
    ends = [onnx.helper.make_tensor_value_info(n, 1, s) for n, s in (("x", shape), (last, None))]
    tensors = [onnx.numpy_helper.from_array(np.asarray(v), k) for k, v in CONSTANTS.items()]
    graph = onnx.helper.make_graph(nodes, "g", ends[:1], ends[1:], tensors)
    opsets = [onnx.helper.make_opsetid("", 20)]
    model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=9)
    onnx.save(model, folder / "m.onnx", **options)
    return folder / "m.onnx"


DENSE = ("Gemm", ". W b", {"transB": 1})
ACTIVATIONS = "Relu Sigmoid Tanh Abs Sign Elu Selu LeakyRelu Softplus Gelu HardSigmoid HardSwish"


@pytest.mark.parametrize(
    "steps",
    [
        *([DENSE, (op, "."), ("MatMul", ". W")] for op in ACTIVATIONS.split()),
        [("Sub", "x m"), ("Flatten", "."), ("MatMul", ". V"), ("Add", "b ."), ("Relu", ".")],
        [("Sub", "m x"), ("Div", ". m"), ("Reshape", ". flat"), DENSE, ("Mul", ". b")],
        [("Gemm", "x V b", {"alpha": 0.3, "beta": -2.0}), ("MatMul", ". W"), ("Neg", ".")],
        [("Relu", "x"), DENSE, ("Clip", ". half"), ("Sub", "half ."), ("Identity", ".")],
        [DENSE, ("Sigmoid", "."), ("Mul", "t0 ."), ("Gelu", ".", {"approximate": "tanh"})],
        [DENSE, ("Relu", "."), ("MatMul", ". W"), ("MatMul", "x S"), ("Sub", ". t2")],
        [DENSE, ("Tanh", "."), ("MatMul", ". W"), ("Add", "x .")],
        [("Transpose", "W"), ("Mul", ". b"), ("MatMul", "x .")],
        [("Constant", "", {"value_floats": [1.0, 3.0]}), ("Add", "x ."), DENSE],
        [DENSE, ("Less", ". half"), ("Cast", ".", {"to": 1})],
    ],
)
def test_a_graph_agrees_with_onnxruntime(tmp_path, steps):
    runtime = pytest.importorskip("onnxruntime")
    path, x = saved(tmp_path, steps), np.random.default_rng(1).normal(size=(9, 2)).astype("float32")
    [expected] = runtime.InferenceSession(path).run(None, {"x": x})
    assert forward(files.load(path).net, x.astype(float)) == pytest.approx(expected, abs=1e-4)


def test_constants_fold_exactly(tmp_path):
    net = files.load(saved(tmp_path, [("Sub", "x m"), DENSE])).net
    [layer], (row, bias, mean) = net.layers, (CONSTANTS[k].tolist() for k in ("W", "b", "m"))
    assert layer.weights.is_float and layer.weights.floats.tolist() == row
    shift = sum(exact(w) * exact(m) for w, m in zip(row[0], mean, strict=True))
    assert layer.bias[0] == exact(bias[0]) - shift


@pytest.mark.parametrize("tie", [0, 1])
@pytest.mark.parametrize("activation", ["step", "x^2 - max(x, 1)"])
@pytest.mark.parametrize("features", [{}, {"features": ["a*b", "a"]}])
def test_our_own_exports_read_back(tmp_path, activation, tie, features):
    first = {"weights": [[1, -1], [2, 1]], "bias": [0, "1/2"], "activation": activation}
    last = {"weights": [[3, -5]], "bias": [1], "skip": [[7, "1/4"]]}
    net = under(tie, models.from_json({"inputs": ["a", "b"], "layers": [first, last], **features}))
    (tmp_path / "m.onnx").write_bytes(content(net))
    again = files.load(tmp_path / "m.onnx").net
    for point in ((num(1), num(1)), (num(fmpq(-1, 3)), num(2))):
        assert again.at(point) == net.at(point)


def test_external_data_stays_in_the_models_folder(tmp_path):
    (folder := tmp_path / "model").mkdir()
    path = saved(folder, [DENSE], save_as_external_data=True, location="data", size_threshold=0)
    assert (files.load(path).net.layers[0].weights.floats == CONSTANTS["W"]).all()
    (folder / "data").rename(tmp_path / "data")
    (folder / "data").symlink_to(tmp_path / "data")
    with pytest.raises(InvalidInput, match="outside the model's folder"):
        files.load(path)


def test_a_damaged_file_is_read_or_refused(tmp_path):
    path = saved(tmp_path, [("Sub", "x m"), ("Reshape", ". flat"), DENSE, ("Elu", ".")])
    whole, rng, refused = path.read_bytes(), np.random.default_rng(2), 0
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[rng.integers(len(whole))] = rng.integers(256)
        path.write_bytes(damaged)
        try:
            assert files.load(path).net.outputs
        except InvalidInput:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize(
    ("steps", "shape", "message"),
    [
        ([DENSE, ("ArgMax", ".")], (1, 2), "`ArgMax` is not supported; export the scores"),
        ([("Softmax", "x", {"axis": 0})], ("batch", 2), "mixes the rows"),
        ([("ReduceMean", "x"), ("Sub", "x .")], ("batch", 2), "mixes the rows"),
        ([("Add", "x m", {"axis": 0})], (1, 2), "node 1, Add"),
        ([DENSE, ("Cast", ".", {"to": 7})], (1, 2), "rounds to int64"),
        ([DENSE, ("Cast", ".", {"to": 10})], (1, 2), "rounds to float16"),
        ([("Less", "x half"), ("Where", ". all flat"), ("Div", ". all")], (1, 2), "whole numbers"),
        (
            [("Less", "x half"), ("Cast", ".", {"to": 7}), ("ReduceMean", ".")],
            (1, 2),
            "whole numbers",
        ),
        ([("Less", "x half")], (1, 2), "true or false"),
        ([("Dropout", "x half yes")], (1, 2), "training"),
        ([("Tile", "x huge")], (1, 2), "more than 16,000,000"),
        ([DENSE], (1, "n"), "fixed shape"),
    ],
)
def test_what_is_not_read_is_refused(tmp_path, steps, shape, message):
    with pytest.raises(InvalidInput, match=message):
        files.load(saved(tmp_path, steps, shape))


def test_a_fixed_first_axis_is_a_batch_unless_its_rows_mix(tmp_path):
    assert len(files.load(saved(tmp_path, [DENSE], (4, 2))).net.inputs) == 2
    assert len(files.load(saved(tmp_path, [("Add", "x S")], (2, 2))).net.inputs) == 4


def test_a_gzipped_model(tmp_path, monkeypatch):
    path = saved(tmp_path, [DENSE])
    (packed := tmp_path / "m.onnx.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert Network.load(packed) == Network.load(path)
    packed.write_bytes(packed.read_bytes()[:-9])
    with pytest.raises(InvalidInput, match="not a valid gzip"):
        Network.load(packed)
    packed.write_bytes(gzip.compress(bytes(2000)))
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(InvalidInput, match="unpacks to more"):
        Network.load(packed)


RESIDUAL = [DENSE, ("Relu", "."), ("Mul", ". ."), ("Max", ". t0"), ("ReduceMean", ". last")]


def test_a_graph_stands_alone_in_a_certificate(tmp_path):
    path = saved(tmp_path, RESIDUAL)
    value = Network.load(path)([1, 2])
    ua.holds(f"f(1, 2) == {value}", define={"f": path}).save(tmp_path / "a.cert.json")
    path.unlink()
    assert ua.verify(tmp_path / "a.cert.json").verdict == "proved"


def test_a_graph_s_last_sigmoid_is_a_squashing(tmp_path):
    path = saved(
        tmp_path, [("Max", "x m"), ("ReduceMin", ". last"), ("Sub", ". ten"), ("Sigmoid", ".")]
    )
    assert ua.matches(path, labels=[[0, 0, 0], [11, 11, 1]])


def test_damaged_json_is_read_or_refused(tmp_path):
    text = json.dumps(Network.load(saved(tmp_path, RESIDUAL)).to_json())
    rng, refused = np.random.default_rng(3), 0
    for at in rng.integers(len(text), size=300):
        (path := tmp_path / "m.json").write_text(
            text[:at] + rng.choice([*"019-Ax[]"]) + text[at + 1 :]
        )
        try:
            assert np.shape(Network.load(path).outputs) == ()
        except InvalidInput:
            refused += 1
    assert refused > 200
