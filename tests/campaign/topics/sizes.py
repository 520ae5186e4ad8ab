"""Whole families at every size. A group is a true claim, and changes that each make it false."""

from ..cases import Case, n, nonzero, topic


def layer(activation, width, **keys):
    return {"family": {"activation": activation, "width": width, **keys}}


def other(*arguments, **keys):
    return {"other": layer(*arguments, **keys)["family"]}


def one_of(rng, groups):
    keys, changes = rng.choice(groups)
    keys = {key: value for key, value in {"for": {"n": "1.."}, **keys}.items() if value != {}}
    yield Case(keys, True)
    for change in changes:
        yield Case(keys | change, False)


@topic(4)
def families_of_every_size(rng):
    a, c, extra = n(nonzero(rng)), rng.randint(1, 3), rng.randint(0, 2)
    polynomial = f"{a}*x^n + sum(w[j]*x^(j - 1), j, 1, n)"
    power = {"function": "x^(n + 1)", "domain": "x in [0, 1]", "within": "any"}
    zigzag = {"of": "pieces", "network": f"{a}*iterate(1 - abs(2*x - 1), n, x)"}
    groups = [
        (
            {"kind": "possible", **layer("relu", f"2*n + {extra}"), "domain": "x in R^n"}
            | {"function": f"{a}*norm(x, 1)", "hint": f"{a}*sum(relu(x) + relu(-x))"},
            [layer("relu", "2*n - 1"), layer("step", "2*n"), layer("relu", 4)],
        ),
        (
            {"kind": "possible", **layer("step", "n"), "function": f"{c}*x"}
            | {"domain": "x in [0, 1]", "within": f"{c}/n"}
            | {"hint": f"sum({c}*step(x - k/n)/n, k, 1, n)"},
            [{"within": f"{c}/(2*n + 3)"}, layer("step", 2), {"domain": "x in [0, 5]"}],
        ),
        (
            {"kind": "impossible", **layer("step", "n"), "function": f"{c}*x"}
            | {"domain": "x in [0, 1]", "within": f"{c}/(2*n + {3 + extra})"},
            [{"within": f"{c}/(2*n + 2)"}, layer("step", "n + 2"), layer("relu", "n")],
        ),
        (
            {"kind": "impossible", "given": ["w in R^n"], **layer(polynomial, "any"), **power},
            [{"function": "x^n"}, {"domain": "x in {0, 1, 2}"}, layer(polynomial, "any", depth=2)],
        ),
        (
            {"kind": "not-dense", "activation": f"x^n + {a}", "domain": "any"},
            [{"activation": f"relu(x)^n + {a}"}, {"domain": f"x in {{0..{c}}}"}, {"kind": "dense"}],
        ),
        (
            {"kind": "dense", "functions": ["s"], "activation": "s(x)", "domain": "x in [0, 1]^n"}
            | {"given": ["continuous(s)", f"forall t in R: abs(s(t)) <= {c}", "s(0) != s(1)"]},
            [
                {"given": ["continuous(s)", "s(0) != s(1)"]},
                {"given": ["continuous(s)", f"forall t in R: abs(s(t)) <= {c}"]},
                {"given": [f"forall t in R: abs(s(t)) <= {c}", "s(0) != s(1)"]},
            ],
        ),
        (
            {"kind": "contains", **layer("relu", f"2*n + {extra}"), **other("abs", "n")}
            | {"inputs": c},
            [layer("relu", "n"), other("abs", "n + 3"), layer("relu", "2*n", bias=False)],
        ),
        (
            {"kind": "contains", "family": {"width": 0}, "inputs": "n"}
            | other(f"{a}*x + {c}", "any", depth="any"),
            [other(f"{a}*x^n", "any", depth="any"), {"family": {"width": 0, "bias": False}}],
        ),
        (
            {"kind": "count", **zigzag, "domain": "x in [0, 1]", "equals": "2^n"},
            [{"equals": "2*n"}, {"equals": "n^2 - n + 2"}, {"domain": "x in [0, 1/2]"}],
        ),
        (
            {"kind": "count", "of": "parameters", **layer("relu", c, depth="n"), "inputs": c}
            | {"equals": f"{c * (c + 1)}*n + {c + 1}"},
            [{"inputs": c + 1}, layer("relu", c, depth="n + 1"), {"outputs": "n"}],
        ),
        (
            {"kind": "count", "of": "pieces", **layer("relu", f"n + {extra}"), "inputs": 1}
            | {"equals": f"n + {extra + 1}"},
            [{"inputs": 2}, {"equals": f"2^(n + {extra})"}, layer("relu", f"n + {extra + 1}")],
        ),
        (
            {"kind": "holds", **layer("relu", "n", depth="any", weights="nonnegative")}
            | {"inputs": ["x"], "formula": f"net(x) <= net(x + {c})"},
            [layer("relu", "n", depth="any"), layer("abs", "n", weights="nonnegative")],
        ),
    ]
    return one_of(rng, groups)


@topic(3)
def obstacles_of_every_size(rng):
    a, c = n(nonzero(rng)), rng.randint(1, 3)
    tent = {"function": "iterate(1 - abs(2*x - 1), n + 1, x)", "domain": "x in [0, 1]"}
    groups = [
        (
            {"kind": "impossible", **layer("step", "2*n - 1")}
            | {"region": f"0 < x < {c}", "domain": "x in R^n"},
            [
                layer("step", "2*n"),
                layer("step(x) - step(x - 1)", "2*n - 1"),
                layer("relu", "2*n - 1", skip=True),
                {"domain": "x in [1/2, 9]^n"},
            ],
        ),
        (
            {"kind": "impossible", **layer("relu", "n"), **tent, "within": f"1/2 - 1/{c + 2}"},
            [{"within": "1/2"}, layer("relu", "2^(n + 1)"), layer("relu", 2, depth="n + 1")],
        ),
        (
            {"kind": "impossible", **layer("relu", "n", depth="n"), "function": f"exp({a}*x)"}
            | {"domain": "x in [0, 1]", "within": "any"},
            [layer("relu", "any"), layer("exp", "n"), {"function": "abs(x - 1/2)"}],
        ),
        (
            {"kind": "impossible", **layer("tanh", "n", depth="any"), "function": f"{a}*n*x"}
            | {"within": c},
            [layer("tanh", "n", skip=True), layer("relu", "n"), {"domain": "x in [0, 1/100]"}],
        ),
    ]
    return one_of(rng, groups)


@topic(3)
def reach_at_every_size(rng):
    c, extreme = rng.randint(1, 3), rng.choice(["max", "min"])
    periodic, varies = f"forall t in R: s(t + {c}) == s(t)", "s(0) != s(1/2)"
    lipschitz = "exists L in (0, inf): forall u, v in R: abs(net(u) - net(v)) <= L*abs(u - v)"
    groups = [
        (
            {"kind": "possible", **layer("relu", "2*n", depth="n")}
            | {"function": f"{extreme}(x)", "domain": "x in R^n"},
            [
                layer("relu", "2*n"),
                layer("relu", "n", depth="n"),
                layer("relu", "2*n", depth="n", weights="nonnegative"),
            ],
        ),
        (
            {"kind": "dense", "functions": ["s"], "activation": "s(x)", "domain": "x in [0, 1]^n"}
            | {"given": ["continuous(s)", periodic, varies]},
            [{"given": [periodic, varies]}, {"given": ["continuous(s)", periodic]}],
        ),
        (
            {"kind": "contains", **layer("relu", f"(n + 1)^2 + {c}"), **other("relu", ["n", "n"])}
            | {"inputs": 1},
            [{"inputs": 2}, layer("relu", "n"), other("relu", "n", depth="any")],
        ),
        (
            {"kind": "holds", **layer(rng.choice(["relu", "abs"]), "n", depth="any")}
            | {"inputs": ["x"], "formula": lipschitz},
            [layer("x^2", "n"), layer("step", "n"), layer("sqrt(abs(x))", "n")],
        ),
    ]
    return one_of(rng, groups)


@topic(4)
def restrictions_of_every_size(rng):
    a, c = n(abs(nonzero(rng))), rng.randint(1, 3)
    rising = layer("relu", "n", weights="nonnegative")
    groups = [
        (
            {"kind": "impossible", "for": {"n": "2.."}, "family": {"width": 0}}
            | {"region": f"sum(x) mod 2 == {c % 2}", "domain": "x in {0, 1}^n"},
            [{"for": {"n": "1.."}}, {"region": f"sum(x) >= {c}"}, layer("step", "n")],
        ),
        (
            {"kind": "impossible", **rising, "function": f"-{a}*x"}
            | {"domain": "x in [0, 1]", "within": f"{a}/{c + 2}"},
            [{"within": f"{a}/2"}, layer("relu", "n"), {"function": f"{a}*x"}],
        ),
        (
            {"kind": "impossible", **layer(f"{a}*x - {c}", "n", depth="any")}
            | {"region": "p xor q", "domain": "p, q in {0, 1}"},
            [{"region": "p or q"}, layer(f"{a}*x^2 - {c}", "n", depth="any")],
        ),
        (
            {"kind": "impossible", **layer("relu", "n"), "function": f"{a}*x^2"}
            | {"domain": "x in [0, 1]", "within": f"{a}/({8 + c}*(n + 1)^2)"},
            [{"within": f"{a}/(8*n^2)"}, layer("relu", "2*n + 2"), layer("x^2", "n")],
        ),
        (
            {"kind": "min-width", "family": {"activation": "relu"}, "domain": "x in R^n"}
            | {"function": f"{a}*sum(relu(x))", "hint": f"{a}*sum(relu(x))", "at_most": "n"},
            [{"at_most": "n - 1"}, {"function": f"{a}*sum(abs(x))"}],
        ),
        (
            {"kind": "matches", "network": f"sum(step(x - {c})) - n + 1/2"}
            | {"region": f"x > {c}", "domain": "x in R^n"},
            [{"edges": True}, {"region": f"x > {c} + 1/1000"}, {"region": f"max(x) > {c}"}],
        ),
    ]
    return one_of(rng, groups)


@topic(2)
def containments_of_every_size(rng):
    a, c = n(nonzero(rng)), rng.randint(1, 3)
    fixed = {"activation": "relu", "hidden": [f"x1 + {a}*x2", f"x1 - {c}"]}
    folded = {"other": {"activation": "abs", "hidden": [f"x1 - {c}", f"{a}*x2"]}}
    groups = [
        (
            {"kind": "contains", **layer("relu", "n + 1"), "other": fixed, "inputs": 2},
            [layer("relu", "n"), layer("relu", "n + 1", bias=False), folded],
        ),
        (
            {"kind": "contains", "for": {}, **layer("relu", "any"), **folded, "inputs": 2},
            [layer("relu", "any", weights="nonnegative"), layer("relu", "any", bias=False)],
        ),
        (
            {"kind": "contains", **layer("relu", "any"), **other("abs", "n", depth="any")}
            | {"inputs": 1},
            [{"inputs": 2}, other("step", "n", depth="any")],
        ),
    ]
    return one_of(rng, groups)


@topic(2)
def laws_at_any_depth(rng):
    smooth, c = rng.choice(["tanh", "sigmoid", "softplus"]), rng.randint(1, 3)
    law = {"kind": "holds", "for": {}, "inputs": ["x"]}
    groups = [
        (
            {**law, **layer(smooth, c, depth="any"), "formula": "differentiable(net(x), x)"},
            [layer("relu", c, depth="any"), layer("step", c, depth="any")],
        ),
        (
            {**law, **layer("relu", c, depth="any"), "formula": "continuous(net(x), x)"},
            [layer("step", c, depth="any"), {"formula": "net(x) <= net(x + 1)"}],
        ),
    ]
    return one_of(rng, groups)
