"""Forgeries for the theorems about families at every size."""

from dataclasses import replace

from flint import fmpq
from kernel.forging import each, goal_of, is_false, left_open, net, terms

from uaproof.errors import InvalidInput, Rejected
from uaproof.kernel.claims.propositions import All, Exists, Holds, Not
from uaproof.kernel.claims.universal import as_universal, vector
from uaproof.kernel.core.logic import applied, fold, forall
from uaproof.kernel.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    X,
    all_of,
    compare,
    functions_in,
    make,
    num,
    var,
)
from uaproof.kernel.networks.activations import NoPolynomial, Spline
from uaproof.kernel.networks.rules.additivity import Additivity
from uaproof.kernel.networks.rules.general import outer_names
from uaproof.kernel.networks.rules.general.construction import Layered, Tournament
from uaproof.kernel.networks.rules.general.containment import (
    FreeUnits,
    Generators,
    OnALine,
    OneDepth,
    Subfamily,
)
from uaproof.kernel.networks.rules.general.density import Universality
from uaproof.kernel.networks.rules.general.laws import Regularity, Separation
from uaproof.kernel.networks.rules.general.pieces import (
    CountFormula,
    FewPieces,
    Sawtooth,
    WidthBounds,
)
from uaproof.kernel.networks.rules.general.polynomials import (
    NoPolynomialTarget,
    PolynomialActivation,
)
from uaproof.kernel.networks.rules.general.regions import Facet, Facets, OffHyperplanes
from uaproof.kernel.networks.rules.restriction import FewerInputs
from uaproof.kernel.networks.rules.simulate import Simulate
from uaproof.reading.claims import build
from uaproof.search.budget import Budget
from uaproof.search.completion import OPEN
from uaproof.search.sizes.counterexamples import counterexample

N = {"for": {"n": "1.."}}
SIZE, ENTRY = var("n"), applied("x", var("k"))
UNIT = {"domain": "x in [0, 1]"}
RELU, WIRE = terms("relu(x)", "relu(x) - relu(-x)")
TENT = {"define": {"g(t)": "2*relu(t) - 4*relu(t - 1/2)"}}
STEPS, RAMPS = Spline((fmpq(),), (ZERO, ONE)), Spline((fmpq(),), (ZERO, X))
NOT_LINEAR = NoPolynomial(-1, fmpq(1), fmpq(-1, 2), fmpq(1))


def family(activation, width, **options):
    return {"activation": activation, "width": width, **options}


def claim(kind, ours, **keys):
    return {"kind": kind, "family": ours, **N, **keys}


def layered(why, ours, function, wire=None, **keys):
    """The target itself is offered as the network."""
    stated = claim("possible", ours, function=function, **keys)
    outputs = build(stated).instances[0].proposition.body.task.formulas
    return why, stated, Layered(OPEN, outputs, wire)


def edges(why, network, region, planes, **keys):
    stated = {"kind": "matches", "network": network, "region": region, **N, **keys}
    return why, stated, OffHyperplanes(OPEN, terms(*planes))


def dense(activation, **keys):
    return {"kind": "dense", "activation": activation, "domain": "any", **keys}


def about_s(*given):
    return dense("s(x)", functions=["s"], given=list(given))


def count(of, ours, **keys):
    return claim("count", ours, of=of, **keys)


def teeth(turn, **keys):
    network = f"iterate({turn}, n, x)"
    return {
        "kind": "count",
        "of": "pieces",
        "network": network,
        **UNIT,
        **N,
        "equals": "2^n",
        **keys,
    }


def contains(ours, other, **keys):
    return {"kind": "contains", "family": ours, "other": other, "inputs": 1, **keys}


def every(ours, formula, inputs=("x",), **keys):
    return {"kind": "holds", "family": ours, "inputs": list(inputs), "formula": formula, **keys}


DEEP = family("relu", "any", depth="any")
REACH = {"function": "x", "within": "any", **UNIT}
SQUARE = {"function": "x^2", **UNIT}
BOUNDED = Universality(OPEN, None, -1, ONE)
BY_REASON = Universality(OPEN, NOT_LINEAR, radius=num(2))
CUBIC = PolynomialActivation(OPEN, num(2), ZERO, ONE, num(3))
SHARES = terms("(x - 1)/(n + 1)", "1/(2*n + 2)")
HALVES = Sawtooth(OPEN, (fmpq(), fmpq(1, 2), fmpq(1)), True)
BITS, XOR = terms("x1, x2 in {0, 1}", "(x1 + x2) mod 2 == 1")
RISING = family("relu", "n", weights="nonnegative")
FALL = Separation(OPEN, compare(applied("net", 0), "<=", applied("net", 1)))
IDENTITY = net([[1, 0], [-1, 0]], [[1, -1, 0]]), OPEN
CONTINUITY = Regularity(OPEN, (0,), "continuous")
IS_BOUNDED = "exists M in R: forall t in R: abs(net(t)) <= M"
HAS_A_SIDE = "exists M in R: (forall t in R: net(t) <= M) or (forall t in R: net(t) >= M)"
CURVED = NoPolynomialTarget(OPEN, ZERO, ONE, RAMPS, reason=NOT_LINEAR)
KINKED = NoPolynomialTarget(OPEN, -ONE, ONE)
WAVE = NoPolynomialTarget(OPEN, ZERO, ONE, RAMPS, reason=replace(NOT_LINEAR, start=fmpq()))
K = var("k")


def inherits(inherited):
    return Regularity(OPEN, (0,), inherited)


def unreachable(ours, **keys):
    return claim("impossible", ours, **keys)


def teeth_unreachable(ours, **keys):
    return unreachable(ours, function="iterate(g, n, x)", **TENT, **(UNIT | keys))


def largest(why, ours, function="max(x)", offered=None):
    """A tournament is offered for the target, or for another formula."""
    keys = {"domain": "x in R^n"}
    stated = build(claim("possible", ours, function=offered or function, **keys))
    (output,) = stated.instances[0].proposition.body.task.formulas
    return why, claim("possible", ours, function=function, **keys), Tournament(OPEN, output)


def facet(plane, point, near="1 > 0", count=1):
    plane, point, near, count = terms(plane, point, near, count)
    return Facet(count, plane, {"x": point}, near)


LEFT, RIGHT = facet("x", 0, "x < 1"), facet("1 - x", 1, "x > 0")


def sides(why, *facets, ours=None, index="k", region="0 < x < 1", **keys):
    """These facets are offered against drawing an interval, by default with one step."""
    stated = unreachable(ours or family("step", 1), region=region, **keys)
    return why, stated, Facets(OPEN, index, facets or (LEFT, RIGHT))


FORGERIES = [
    sides(
        "an undefined index leaves a plane no sides",
        Facet(num(2), applied("x", ONE / ZERO) - K, {"x": vector("i", SIZE, K)}, TRUE),
        region="x[1] > 0",
        domain="x in R^n",
    ),
    sides(
        "the open set is defined only on the plane",
        facet("x - k", "k", "(x != k and 1/0 > 0) or 1 > 0", count=2),
        region="x > 0",
    ),
    (
        "a fixed unit is curved",
        contains(family("relu", 1), {"activation": "relu", "hidden": ["x1^2"]}),
        FreeUnits(OPEN),
    ),
    (
        "the fixed units are too many",
        contains(family("relu", 1), {"activation": "relu", "hidden": ["x1", "-x1"]}),
        FreeUnits(OPEN),
    ),
    (
        "a shell is thick",
        {"kind": "matches", "network": "-n", "region": "x < 0", **N},
        OffHyperplanes(OPEN, (), shells=(RELU,)),
    ),
    (
        "a shell has another variable",
        {"kind": "matches", "network": "-n", "region": "x < 0", **N},
        OffHyperplanes(OPEN, (), shells=terms("t*x")),
    ),
    (
        "deep layers are too narrow",
        claim("possible", family("relu", 1, depth="any"), **REACH),
        BY_REASON,
    ),
    (
        "narrow layers are too few",
        claim("possible", family("relu", 3, depth=2), **REACH),
        BY_REASON,
    ),
    (
        "narrow layers are no ReLUs",
        claim("possible", family("step", 3, depth="any"), **REACH),
        BY_REASON,
    ),
    (
        "later ReLUs cut the pieces",
        unreachable(family("relu", ["n", "any"]), **SQUARE),
        FewPieces(OPEN, RAMPS, 2, *SHARES),
    ),
    (
        "rising layers do not fold",
        count(
            "pieces", family("relu", 2, depth="n", weights="nonnegative"), inputs=1, at_least="2^n"
        ),
        CountFormula(OPEN),
    ),
    sides("there are enough units", ours=family("step", 2)),
    sides("a unit has two jumps", ours=family("step(x) - step(x - 1)", 1)),
    sides("the units have slopes", ours=family("abs", 1)),
    sides("the units curve", ours=family("x^2", 1)),
    sides("the width is not limited", ours=family("step", "any")),
    sides("the output sees the input", ours=family("step", 1, skip=True)),
    sides("some area may be wrong", within=1, domain="x in [-1, 2]"),
    sides("a lone unit draws one facet", facet("x", 0), ours={"width": 0}, region="x > 0"),
    sides("a facet is listed twice", facet("x", 0), facet("2*x", 0), region="x > 0"),
    sides("a facet is counted twice", facet("x", 0, count=2), region="x > 0"),
    sides(
        "the index is a size", facet("x", 0), facet("x - 1", 1, "n < 0"), index="n", region="x > 0"
    ),
    sides(
        "a count is no whole number",
        facet("x", 0, count="3/2"),
        facet("x", 0, count="1/2"),
        region="x > 0",
    ),
    sides("the point is off its plane", facet("x", 1), facet("x", 2), region="x > 0"),
    sides(
        "the point is outside its set", facet("x", 0), facet("x - 1", 1, "x > 2"), region="x > 0"
    ),
    sides("a set is not open", facet("x", 0), facet("x - 1", 1, "x >= 1"), region="x > 0"),
    sides(
        "a set is not affine", facet("x", 0), facet("x - 1", 1, "sign(x - 1) > -1"), region="x > 0"
    ),
    sides("a plane is bent", facet("x", 0), facet("abs(x - 1)", 1, "x > 0"), region="x > 0"),
    sides("the class stays 1", facet("x", 0), facet("x - 1", 1, "x > 0"), region="x > 0"),
    sides("the class stays 0", facet("x", 0), facet("x + 1", -1, "x < 0"), region="x > 0"),
    sides("a facet is outside the domain", domain="x < 1/2"),
    sides(
        "a point moves with the input",
        LEFT,
        facet("1 - x", "1 + 0*x", "x > 0"),
        ours=family("step", 1),
    ),
    sides("a plane has another variable", LEFT, facet("1 - x + 0*y", 1, "x > 0")),
    largest("the layers are too narrow", family("relu", "n", depth="any")),
    largest("the layers are too few", family("relu", "any", depth=1)),
    largest("the units are no ReLUs", family("tanh", "any", depth="any")),
    largest("a later layer is narrow", family("relu", ["any", 1], depth="any")),
    largest("the entries are not affine", DEEP, "max(x^2)"),
    largest("it is a product", DEEP, "prod(x)"),
    largest("the target is another", DEEP, "sum(x^2)", "max(x)"),
    largest("the weights are restricted", DEEP | {"weights": "nonnegative"}, "min(x)"),
    (
        "a tolerance is allowed",
        unreachable(family("relu", "n"), function="sin(x)", within=1, **UNIT),
        WAVE,
    ),
    (
        "any width comes near",
        unreachable(family("relu", "any"), function="sin(x)", within="any", **UNIT),
        WAVE,
    ),
    (
        "any depth comes near",
        unreachable(family("relu", 3, depth="any"), function="sin(x)", within="any", **UNIT),
        WAVE,
    ),
    ("the units are no spline", unreachable(family("sin", "n"), function="sin(x)", **UNIT), WAVE),
    (
        "a piece is no polynomial",
        unreachable(family("sin", "n"), function="sin(x)", **UNIT),
        replace(WAVE, spline=Spline((), terms("sin(x)"))),
    ),
    ("the units have no degree", unreachable(family("abs", "n"), function="abs(x)"), KINKED),
    ("the target is not analytic", unreachable(family("relu", "n"), function="relu(x)"), CURVED),
    ("the target is a polynomial", unreachable(family("relu", 2), function="n*x"), CURVED),
    (
        "the domain has no segment",
        unreachable(family("relu", "n"), function="sin(x)", domain="x in {0}"),
        WAVE,
    ),
    (
        "the segment is a point",
        unreachable(family("relu", "n"), function="sin(x)", domain="x in {0}"),
        replace(WAVE, high=ZERO),
    ),
    (
        "a joint is at the kink",
        unreachable(family("relu", "n"), function="relu(x)"),
        replace(KINKED, spline=RAMPS),
    ),
    (
        "the kink is at an end",
        unreachable(family("x", "n"), function="abs(x)", **UNIT),
        replace(KINKED, low=ZERO),
    ),
    ("there is no kink", unreachable(family("x", "n"), function="2*x"), KINKED),
    ("there are enough pieces", teeth_unreachable(family("relu", "2^n")), HALVES),
    ("a constant is near enough", teeth_unreachable(family("relu", 1), within="1/2"), HALVES),
    ("a wave has no pieces", teeth_unreachable(family("cos", 1), within="1/3"), HALVES),
    (
        "the domain has one piece",
        teeth_unreachable(family("relu", "n - 1"), domain="x in [-1, 0]"),
        HALVES,
    ),
    ("the domain is larger", teeth("1 - abs(2*x - 1)", domain="x in [0, 2]"), HALVES),
    ("the start is another", teeth("x", network="iterate(1 - abs(2*x - 1), n, x/2)"), HALVES),
    (
        "the turns are negative",
        teeth("x", network="iterate(1 - abs(2*x - 1), -n, x)", equals="2^(-n)"),
        HALVES,
    ),
    ("ReLUs have no bound", every(DEEP, IS_BOUNDED), inherits("bounded")),
    (
        "the output sees the input",
        every(family("tanh", 1, skip=True), IS_BOUNDED),
        inherits("bounded"),
    ),
    (
        "a lone unit has no bound",
        every(family("tanh", "n - 1"), IS_BOUNDED, **N),
        inherits("bounded"),
    ),
    (
        "two ReLUs run off both ways",
        every(family("relu", 2), HAS_A_SIDE),
        inherits("bounded on one side"),
    ),
    (
        "a cube runs off both ways",
        every(family("x^3", 1), HAS_A_SIDE),
        inherits("bounded on one side"),
    ),
    (
        "the bound is the network's own",
        every(family("tanh", 1), "abs(net(x)) <= 1"),
        inherits("bounded"),
    ),
    ("squares are steep", every(family("x^2", 1), "net(x) == net(x)"), inherits("Lipschitz")),
    (
        "the units are partial",
        every(family("0*log(x)", 1), "net(x) == net(x)"),
        inherits("bounded"),
    ),
    (
        "two arguments move",
        every(DEEP, "net(x, 0) == net(x, 1)", "xy"),
        Regularity(OPEN, (0, 1), "continuous"),
    ),
    (
        "the kinks are too many",
        contains(family("relu", "n"), family("relu", ["n", "n"]), **N),
        OnALine(OPEN, is_counted=True),
    ),
    ("a line has no period", about_s("forall t in R: s(t) == t"), Universality(OPEN, period=ONE)),
    ("no period is 0", about_s("forall t in R: s(t) == t"), Universality(OPEN, period=ZERO)),
    (
        "the law binds a weight",
        unreachable(family("relu", 1), function="relu(x)"),
        Separation(
            OPEN, make("not", (forall("b@2_1", "real", compare(applied("net", 0), "!=", 5)),))
        ),
    ),
    (
        "the law has a variable",
        unreachable(family("relu", 1), function="relu(x)"),
        Separation(OPEN, compare(applied("net", 0), "==", K)),
    ),
    (
        "any tolerance is not none",
        unreachable(family("tanh", "n", bias=False), function="if(x == 0, 0, 0)", within="any"),
        Separation(OPEN, compare(applied("net", 0), "==", 0), -ONE),
    ),
    ("networks may fall", claim("impossible", family("relu", "n"), function="-x", **UNIT), FALL),
    (
        "the errors make up the fall",
        claim("impossible", RISING, function="-x", within=1, **UNIT),
        FALL,
    ),
    ("a position is outside", claim("impossible", RISING, function="-x", domain="x in {0}"), FALL),
    (
        "the formula is another unit",
        contains(family("relu", "n"), family("abs", "n"), **N),
        Simulate(None, None, sizes=OPEN, formula=RELU),
    ),
    (
        "the formula has two units",
        contains(family("relu", "n"), family("identity", "n"), **N),
        Simulate(None, None, sizes=OPEN, formula=WIRE),
    ),
    (
        "the domain is in two parts",
        count("pieces", family("relu", "n"), domain="abs(x) >= 1", at_most="n + 1"),
        CountFormula(OPEN),
    ),
    (
        "the domain is thin",
        count("pieces", family("relu", "n"), domain="0 <= x <= 0", at_least="n + 1"),
        CountFormula(OPEN),
    ),
    (
        "a network has a piece more",
        teeth("relu(x)", network="relu(x - n)", domain="x > -1", equals=1),
        CountFormula(OPEN),
    ),
    layered("too many units", family("relu", "n"), "sum(relu(x - k), k, 0, n)"),
    layered(
        "too many nested units", family("relu", "n"), "sum(sum(relu(x - k*j), j, 1, k), k, 1, n)"
    ),
    layered("too many layers", family("relu", "n"), "relu(1 - relu(x))"),
    layered("too many layers for a wire", family("relu", 9, depth="n"), "relu(1 - relu(x))", WIRE),
    layered("later layers need a wire", family("relu", 9, depth="n"), "relu(x)"),
    layered("the wire does not fit", family("relu", 1, depth="n"), "relu(x)", WIRE),
    layered("the wire is not x", family("relu", 9, depth="n"), "relu(x)", RELU),
    layered("the output sees the input", family("relu", "n"), "relu(x) + x"),
    layered("a unit reads two layers", family("relu", ["n", "n"]), "relu(x - 2*relu(x))"),
    layered("units are multiplied", family("relu", "n + 1"), "relu(x)*relu(x - 1)"),
    layered("a unit is squared", family("relu", "n"), "relu(x)^2"),
    layered("the input picks a branch", family("relu", "n"), "if(x > 1, relu(x), 0)"),
    layered("the input ends a sum", family("relu", "n"), "sum(k, k, 1, floor(x))"),
    layered("another activation", family("relu", "n"), "tanh(x)"),
    layered("the output has a bias", family("relu", "n", output_bias=False), "relu(x) + 1"),
    layered("a unit has a bias", family("relu", "n", bias=False), "relu(x - 1)"),
    layered("a weight is negative", family("relu", "n", weights="nonnegative"), "-relu(x)"),
    layered("too many turns", family("relu", 4, depth="n"), "iterate(g, n + 1, x)", WIRE, **TENT),
    layered("a turn is too wide", family("relu", 1, depth="n"), "iterate(g, n, x)", **TENT),
    layered(
        "earlier turns need a wire", family("relu", 2, depth="n + 1"), "iterate(g, n, x)", **TENT
    ),
    layered("the input needs a wire", family("relu", 2, depth="n"), "x + iterate(g, n, x)", **TENT),
    layered("the start is not affine", family("relu", 2, depth="n"), "iterate(g, n, x^2)", **TENT),
    layered(
        "each start is a chain",
        family("relu", 2, depth="n"),
        "sum(iterate(g, n, k*x), k, 1, n)",
        **TENT,
    ),
    (
        "the network is wrong",
        claim("possible", family("relu", "n"), function="x^2"),
        Layered(OPEN, (RELU,)),
    ),
    edges("edges count", "n*x", "x >= 0", ["x"], at_zero=0),
    edges("a plane is all of space", "-x", "x > 0", ["0*x"]),
    edges("a plane is flat at one size", "(2*n - 3)*x", "x > 0", ["(n - 1)*x"]),
    edges("a plane is bent", "-n", "x < 0", ["relu(x)"]),
    edges("the domain lies in the plane", "-n", "x == 0", ["x"], domain="0 <= x <= 0"),
    edges("the domain is finite", "-n", "x == 0", ["x"], domain="x in {0, 1}"),
    (
        "a vector serves as a number, so that a plane is all of space",
        {"kind": "matches", "network": "-n", "region": "x[1] > 0", "domain": "x in R^(n + 1)", **N},
        OffHyperplanes(OPEN, (fold("bigsum", "k", 1, SIZE + 1, 0 * ENTRY + X) - (SIZE + 1) * X,)),
    ),
    (
        "an index hides the length, so that a sum of all entries is empty",
        {"kind": "matches", "network": "-n", "region": "x[1] > 0", "domain": "x in R^n", **N},
        OffHyperplanes(OPEN, (fold("bigsum", "n", 0, 0, fold("bigsum", "k", 1, SIZE, ENTRY)),)),
    ),
    edges("it is wrong off the planes", "-n*x", "x > 0", ["x"]),
    (
        "the activation may be constant",
        about_s("continuous(s)", "forall t in R: abs(s(t)) <= 1"),
        BOUNDED,
    ),
    ("the activation may be linear", about_s("continuous(s)", "s(0) != s(1)"), BOUNDED),
    ("no limit is known", about_s("forall t in R: s(t) == t"), Universality(OPEN)),
    ("the activation may jump", dense("if(x == 0, 1, 0)"), BOUNDED),
    ("a parameter makes it linear", dense("leaky_relu(x, a)", given="0 <= a <= 1"), BY_REASON),
    ("the domain is unbounded", dense("relu", domain="x in [0, inf)^n", **N), BY_REASON),
    ("the domain is open", dense("relu", domain="x in (0, 1)^n", **N), BY_REASON),
    ("the domain jumps", dense("relu", domain="x in [0, 1]^n and step(x) >= 1", **N), BY_REASON),
    ("the width is limited", claim("possible", family("relu", "n"), **REACH), BY_REASON),
    ("there is no tolerance", claim("possible", family("relu", "any"), **SQUARE), BY_REASON),
    (
        "the target jumps",
        claim("possible", family("relu", "any"), **REACH | {"function": "sign(x)"}),
        BY_REASON,
    ),
    (
        "the grid has too many points",
        claim("possible", family("step", "n"), function="prod(x)", domain="x in {0, 1, 2}^n"),
        BY_REASON,
    ),
    (
        "there are fewer labellings",
        count("labellings", family("relu", "2^n"), domain="x in {0, 1}^n", at_least=5),
        BY_REASON,
    ),
    (
        "the degree is higher",
        {
            "kind": "impossible",
            "family": family("x^(n + 2)", "any"),
            "function": "x^3",
            **UNIT,
            **N,
        },
        CUBIC,
    ),
    (
        "layers raise the degree",
        claim("impossible", family("x^2", "any", depth="n"), function="x^3", **UNIT),
        CUBIC,
    ),
    (
        "any depth raises it",
        claim("impossible", family("x^2", "any", depth="any"), function="x^3", **UNIT),
        CUBIC,
    ),
    (
        "the tolerance is Chebyshev's",
        claim("impossible", family("x^2", "any"), function="x^3", within="1/32", **UNIT),
        CUBIC,
    ),
    ("the target is another", claim("impossible", family("x^2", "any"), **SQUARE), CUBIC),
    (
        "the rest cancels the power",
        claim("impossible", family("x^2", "any"), function="0*x", **UNIT),
        replace(CUBIC, rest=-(X**3)),
    ),
    ("the activation is no polynomial", dense("relu") | {"kind": "not-dense"}, CUBIC),
    (
        "the domain has no segment",
        dense("x", domain="x in {0, 1}^n", **N) | {"kind": "not-dense"},
        CUBIC,
    ),
    (
        "the tolerance is met",
        claim("impossible", family("relu", "n"), within="1/(8*n^2)", **SQUARE),
        FewPieces(OPEN, RAMPS, 2, *SHARES),
    ),
    (
        "the pieces are sloped",
        claim("impossible", family("relu", "n"), function="x", **UNIT),
        FewPieces(OPEN, RAMPS, 1, *SHARES),
    ),
    (
        "the spline is wrong",
        claim("impossible", family("relu", "n"), function="x", **UNIT),
        FewPieces(OPEN, STEPS, 1, *SHARES),
    ),
    (
        "a skip gives a slope",
        claim("impossible", family("step", "n", skip=True), function="x", **UNIT),
        FewPieces(OPEN, STEPS, 1, *SHARES),
    ),
    (
        "width 0 gives a slope",
        claim("impossible", family("step", "n - 1"), function="x", **UNIT),
        FewPieces(OPEN, STEPS, 1, *SHARES),
    ),
    (
        "one jump spoils two groups",
        claim("impossible", family("step", "n"), function="x", **UNIT),
        FewPieces(OPEN, STEPS, 1, SHARES[0], 2 * SHARES[1]),
    ),
    (
        "the groups leave the domain",
        claim("impossible", family("relu", "n"), function="x^2", domain="x in {0, 1}"),
        FewPieces(OPEN, RAMPS, 2, *SHARES),
    ),
    (
        "the width is not limited",
        claim("impossible", family("relu", "any"), **SQUARE),
        FewPieces(OPEN, RAMPS, 2, *SHARES),
    ),
    (
        "fewer units do",
        claim("min-width", {"activation": "relu"}, function="relu(x)", equals="n"),
        WidthBounds(OPEN),
    ),
    (
        "a lone unit does",
        claim("min-width", {"activation": "relu"}, function="n*x", equals=2),
        WidthBounds(OPEN),
    ),
    (
        "more units are needed",
        claim("min-width", {"activation": "relu"}, function="abs(x)", at_most="n"),
        WidthBounds(OPEN),
    ),
    (
        "there are more pieces",
        count("pieces", family("relu", "n"), inputs=2, at_most="n + 1"),
        CountFormula(OPEN),
    ),
    (
        "there are two kinks",
        count("pieces", family("hardtanh", "n"), inputs=1, at_most="n + 1"),
        CountFormula(OPEN),
    ),
    (
        "the bound is not reached without biases",
        count("pieces", family("relu", "n", bias=False), inputs=1, at_least="n + 1"),
        CountFormula(OPEN),
    ),
    (
        "the bound is not reached in depth",
        count("pieces", family("relu", 1, depth="n"), inputs=1, at_least="2^n"),
        CountFormula(OPEN),
    ),
    (
        "hidden units label more",
        count("labellings", family("step", 9), inputs=1, points="n", at_most="2*n"),
        CountFormula(OPEN),
    ),
    (
        "the units are curved",
        {"kind": "count", "of": "cells", "hidden": "x^2 - n", "at_most": 2, **N},
        CountFormula(OPEN),
    ),
    ("the map stops short", teeth("1/2 - abs(x - 1/2)"), HALVES),
    ("the domain is another", teeth("1 - abs(2*x - 1)", domain="x in [0, 1/2]"), HALVES),
    ("the number is another", teeth("1 - abs(2*x - 1)", equals="2*n"), HALVES),
    (
        "one depth rules out no other",
        {"kind": "impossible", "family": DEEP, "function": "max(x, y, 0)"},
        OneDepth(1, OPEN),
    ),
    ("one depth is not every depth", every(DEEP, "net(x) >= 0"), OneDepth(1, OPEN)),
    (
        "no depth is 0",
        {"kind": "possible", "family": family("step", 1, depth="any"), "function": "x"},
        OneDepth(0, OPEN),
    ),
    ("an interval is not every set", dense("x"), OneDepth(1, OPEN)),
    (
        "steps jump",
        every(family("step", 1, depth="any"), "continuous(net(x), x)"),
        CONTINUITY,
    ),
    ("ReLUs bend", every(DEEP, "differentiable(net(x), x)"), inherits("differentiable")),
    ("the calls differ", every(DEEP, "net(x, 0) == net(x, 1)", "xy"), CONTINUITY),
    (
        "the other argument moves",
        every(DEEP, "limit(net(x, y), y, 0) == net(x, y)", "xy"),
        CONTINUITY,
    ),
    ("there are two inputs", contains(family("relu", "any"), DEEP, inputs=2), OnALine(OPEN)),
    ("the units jump", contains(family("relu", "any"), family("step", 1)), OnALine(OPEN)),
    (
        "the family is not inside",
        claim("impossible", family("relu", "n"), function="relu(x)"),
        Subfamily(OPEN, X, ()),
    ),
    (
        "the family is not wide enough",
        claim("possible", family("relu", "n"), function="abs(x)"),
        Subfamily(OPEN, RELU, (2,)),
    ),
    (
        "there are too few inputs",
        claim("impossible", {"width": 0}, region="sum(x) mod 2 == 1", domain="x in {0, 1}^n"),
        FewerInputs(OPEN, 2, fmpq(), BITS, XOR),
    ),
    (
        "the target is another there",
        claim("impossible", {"width": 0}, region="sum(x) > 0", domain="x in {0, 1}^(n + 1)"),
        FewerInputs(OPEN, 2, fmpq(), BITS, XOR),
    ),
    (
        "edges do not count",
        claim("impossible", {"width": 0}, region="sum(x) mod 2 == 1", domain="x in [0, 1]^(n + 1)"),
        FewerInputs(OPEN, 2, fmpq(), BITS, XOR),
    ),
    (
        "sums are too wide",
        contains(family("relu", 1), {"activation": "relu", "hidden": ["x1", "x1 - 1"]}),
        Generators(OPEN),
    ),
    ("the bias is missing", contains({"width": 0, "bias": False}, {"width": 0}), Generators(OPEN)),
    (
        "a sign is missing",
        contains({"width": 0, "weights": "nonnegative"}, {"width": 0}),
        Generators(OPEN),
    ),
    ("the other units are free", contains({"width": 0}, family("relu", 1)), Generators(OPEN)),
    (
        "the other is wider",
        contains(family("relu", "n"), family("relu", 2), **N),
        Simulate(None, None, sizes=OPEN),
    ),
    (
        "the other is deeper",
        contains(family("relu", 2, depth="n"), family("relu", 2, depth=2), **N),
        Simulate(None, IDENTITY, sizes=OPEN),
    ),
    (
        "the other has any depth",
        contains(family("relu", 2, depth=3), family("relu", 2, depth="any")),
        Simulate(None, IDENTITY),
    ),
    (
        "the activations differ",
        contains(family("relu", "n"), family("tanh", "n"), **N),
        Simulate(None, None),
    ),
    (
        "the other may have width 0",
        contains(family("step", "n"), family("step", "n - 1"), **N),
        Simulate(None, None, sizes=OPEN),
    ),
    (
        "a repeating wire carries no input",
        contains(family("relu", 1), {"width": 0}),
        Simulate(None, (net([[1, 0]], [[1, 0]]), OPEN), True),
    ),
    (
        "width 0 is no layer",
        every(family("step", "n - 1", bias=False), "net(2*x) == net(x)", **N),
        Additivity(OPEN),
    ),
]


def fails(goal, claim):
    """Whether a subgoal is false. Sampling under the claim's quantifiers shows that of most."""
    if isinstance(goal, All):
        return any(fails(part, claim) for part in goal.parts)
    if isinstance(goal, Not) and isinstance(goal.inner, Exists):
        domain = all_of(goal.inner.conditions)
        shapes = tuple(pair for pair in claim.shapes if pair[0] in domain.free)
        functions = {*claim.functions, *functions_in(domain)} - dict(shapes).keys()
        inputs = tuple(sorted(domain.free - outer_names(claim) - functions))
        said = Holds(inputs, FALSE, domain)
        return counterexample(
            replace(claim, body=said, shapes=shapes, functions=tuple(sorted(functions))), Budget()
        )
    return is_false(goal)


@each(FORGERIES)
def test_forgeries_are_caught(goal, step):
    goal = goal_of(goal)
    try:
        subgoals = left_open(goal, step)
    except (Rejected, InvalidInput):
        return
    assert any(fails(subgoal, as_universal(goal)) for subgoal, _ in subgoals)
