"""Theorems for all sizes and functions, and their near misses.

Each theorem is true by construction. A near miss is one edit away from it, and is kept if
`instances` finds where it fails.
"""

import re
from fractions import Fraction as F

from ..cases import Case, combination, n, nonzero, small, topic
from ..instances import Instances
from ..oracles import Unsure

SAMPLES = 60
"""Sizes and points at which a near miss is tried before it is dropped."""
EDITS = [
    (" <= ", " < "),
    (" >= ", " > "),
    (" <= ", " == "),
    (" == ", " < "),
    (" < ", " > "),
    (" implies ", " iff "),
    (" or ", " and "),
    (r"\(exists ", "(forall "),
    (r"\(forall ", "(exists "),
    (r" \+ ", " - "),
    (" - ", " + "),
    (r"\bmax\(", "min("),
    (r"\bmin\(", "max("),
    (r"\b(abs|relu)\(", "("),
    (r"\[k\]", "[k + 1]"),
    (r"\[k\]", "[k - 1]"),
    (r"\[i, j\]", "[j, i]"),
    (r"\[i\]", "[1]"),
    (r", 1, n\)", ", 2, n)"),
    (r", 1, n\)", ", 0, n)"),
    (r", n\)", ", n + 1)"),
    (r", n\)", ", n - 1)"),
    (r"\.\.n\}", "..n + 1}"),
    (r"\{1\.\.", "{2.."),
    (r"\(n \+ 1\)", "n"),
    (r"\^n\b", "^(n + 1)"),
    (r"\^2\b", "^3"),
    (r"\bn\*", "(n - 1)*"),
    (r"\bsum\((\w)\)", r"mean(\1)"),
]
WIDENINGS = [
    (r"\[0, 1\]|\[-1, 1\]|\[0, inf\)", "R"),
    (r"\(0, inf\)", "[0, inf)"),
    (r"\{0, 1\}", "[0, 1]"),
    (r"\{-1, 1\}", "[-1, 1]"),
]
ALL, EACH = {"n": "1.."}, {"n": "1..", "i": "1..n"}
SHAPES = {"m": "1..", "n": "1.."}


def theorem(formula, domain=None, sizes=ALL, **keys):
    keys = {"kind": "holds", "for": sizes, "formula": formula, "domain": domain, **keys}
    return {key: value for key, value in keys.items() if value}


def _edited(text, edits):
    for pattern, replacement in edits:
        for found in re.finditer(pattern, text):
            yield text[: found.start()] + found.expand(replacement) + text[found.end() :]


def _neighbours(keys):
    """The claims that differ in a word of the conclusion, or have a weaker hypothesis."""
    for key in {"formula", "network", "within"} & keys.keys():
        yield from (keys | {key: text} for text in _edited(keys[key], EDITS))
    if keys["kind"] == "holds":
        yield from (keys | {"domain": text} for text in _edited(keys.get("domain", ""), WIDENINGS))
    for dropped in keys.get("given", []):
        if " in " not in dropped or "forall" in dropped:
            yield keys | {"given": [given for given in keys["given"] if given != dropped]}
    for name, text in keys.get("for", {}).items():
        if text.endswith("..") and int(text[:-2]) > 1:
            yield keys | {"for": keys["for"] | {name: f"{int(text[:-2]) - 1}.."}}


def _helped(rng, keys, original):
    """The claim with help that changes nothing: the theorem or itself, as a step or a lemma."""
    helper = rng.choice([original, original, keys])
    if "formula" not in keys or rng.random() < 0.5:
        return keys
    if rng.random() < 0.5:
        return keys | {"uses": {"lemma": helper}}
    return keys | {"steps": [*keys.get("steps", []), helper["formula"]]}


def with_near_misses(rng, *theorems):
    """One of the theorems, and up to three false neighbours."""
    keys = rng.choice(theorems)
    assert not Instances(keys).is_refuted(rng, SAMPLES // 6), keys
    neighbours = sorted(_neighbours(keys), key=str)
    rng.shuffle(neighbours)
    misses = []
    for other in neighbours:
        if len(misses) < 3 and Instances(other).is_refuted(rng, SAMPLES):
            misses.append(other)
    if not misses:
        raise Unsure
    yield Case(keys, True, oracle=Instances(keys))
    for miss in misses:
        yield Case(_helped(rng, miss, keys), False, oracle=Instances(miss))
    if "formula" in keys and rng.random() < 0.3:
        misled = rng.choice([{"uses": {"lemma": misses[0]}}, {"steps": [misses[0]["formula"]]}])
        yield Case(keys | misled, True, oracle=Instances(keys))


def _term(rng, of):
    return rng.choice(["{}", "{}^2", "relu({})", "abs({})", "step({})", "tanh({})"]).format(of)


@topic(4)
def closed_forms(rng):
    a, b, c, r = nonzero(rng), small(rng), small(rng), rng.choice([2, 3, -1, -2, F(1, 2)])
    powers = combination([a, b], ["k^2", "k"], c)
    closed = combination([a, b, c], ["n*(n + 1)*(2*n + 1)/6", "n*(n + 1)/2", "n"])
    first = rng.randint(1, 3)
    return with_near_misses(
        rng,
        theorem(f"sum({powers}, k, 1, n) == {closed}"),
        theorem(f"sum({n(a)}*{n(r)}^k, k, 1, n) == {n(a / (r - 1))}*({n(r)}^(n + 1) - {n(r)})"),
        theorem(f"sum({n(a)}/(k*(k + 1)), k, 1, n) == {n(a)}*n/(n + 1)"),
        theorem(f"prod({n(a)}*(k + 1)/k, k, 1, n) == {n(a)}^n*(n + 1)"),
        theorem(f"(t - 1)*sum({n(a)}*t^k, k, 1, n) == {n(a)}*(t^(n + 1) - t)", "t in R"),
        theorem(f"(1 + {first}*t)^n >= 1 + {first}*n*t", "t in [0, inf)"),
        theorem(f"{first + 1}^n >= {first}*n + 1"),
        theorem(f"{first}*2^n >= {first}*n^2", sizes={"n": "4.."}),
        theorem(f"sum({first}/k^2, k, 1, n) <= {first}*(2 - 1/n)"),
        theorem(f"factorial(n) + {n(b)} > 2^n + {n(b)}", sizes={"n": "4.."}),
    )


@topic(6)
def sums_of_entries(rng):
    a, p = n(nonzero(rng)), n(abs(nonzero(rng)))
    u, v, here = _term(rng, "x"), _term(rng, "y"), _term(rng, "x[k]")
    after, last, first = (here.replace("[k]", index) for index in ("[k + 1]", "[n]", "[1]"))
    one, two = "x in R^n", "x, y in R^n"
    return with_near_misses(
        rng,
        theorem(f"sum({a}*{u} - {v} + 1) == {a}*sum({u}) - sum({v}) + n", two),
        theorem(f"sum({after} - {here}, k, 1, n - 1) == {last} - {first}", one),
        theorem(f"sum({here}, k, 1, n) == sum({here.replace('[k]', '[n + 1 - k]')}, k, 1, n)", one),
        theorem(f"sum({here}, k, 1, i) + sum({here}, k, i + 1, n) == sum({u})", one, EACH),
        theorem(f"sum(if(k == i, {here}, 0), k, 1, n) == {here.replace('[k]', '[i]')}", one, EACH),
        theorem(f"n*min({u}) <= sum({u}) <= n*max({u})", one),
        theorem(f"max({u} + {v}) <= max({u}) + max({v})", two),
        theorem(f"max(-{p}*{u}) == -{p}*min({u})", one),
        theorem(f"abs(sum({a}*{u})) <= sum(abs({a}*{u}))", one),
        theorem(f"relu(sum({u} - {p})) <= sum(relu({u} - {p}))", one),
        theorem(f"{p}*x[i] <= sum({p}*x)", "x in [0, inf)^n", EACH),
        theorem(f"{p}*x[i] < sum({p}*x)", "x in (0, inf)^n", {"n": "2..", "i": "1..n"}),
        theorem(f"0 <= prod(x)*{p} <= {p}", "x in [0, 1]^n"),
        theorem(f"log(prod({p}*x)) == sum(log(x)) + n*log({p})", "x in (0, inf)^n"),
        theorem(f"{a}*sum(x^2) == {a}*sum(x)", "x in {0, 1}^n"),
        theorem(f"step(sum(x) - n + 1/{rng.randint(2, 9)}) == min(x)", "x in {0, 1}^n"),
        theorem(f"min({u}) <= dot(y, {u})", f"{one} and y in [0, 1]^n", given=["sum(y) == 1"]),
        theorem(f"dot(y, {u}) == ({u})[i]", f"{one} and y in {{0, 1}}^n", EACH)
        | {"given": ["sum(y) == 1", "y[i] == 1"]},
        theorem(f"sum(({u} - {v})^2) == 0 iff {u} == {v}", two),
    )


@topic(4)
def norms_and_softmax(rng):
    a, p, one, two = n(nonzero(rng)), n(abs(nonzero(rng))), "x in R^n", "x, y in R^n"
    discriminant = f"(forall t in R: t^2*dot(x, x) + 2*t*{a}*dot(x, y) + {a}^2*dot(y, y) >= 0)"
    expansion = discriminant.replace("R: ", f"R: sum((t*x + {a}*y)^2) == ").replace(" >= 0", "")
    order = rng.choice(["1", "2", "inf"])
    return with_near_misses(
        rng,
        theorem(f"softmax({a}*x + t) == softmax({a}*x)", f"{one} and t in R"),
        theorem(f"0 < softmax({a}*x) < 1", one, {"n": "2.."}),
        theorem(f"sum(softmax({a}*x) + 1) == n + 1", one),
        theorem(f"max(x) <= logsumexp({p}*x)/{p} <= max(x) + log(n)/{p}", one),
        theorem(f"x[1] < x[i] iff softmax({p}*x)[1] < softmax({p}*x)[i]", one, EACH),
        theorem(f"x <= y implies logsumexp({p}*x) <= logsumexp({p}*y)", two),
        theorem(f"norm({a}*x, {order}) == abs({a})*norm(x, {order})", one),
        theorem(f"norm(x, inf) <= norm(x + {a}*y, 1) + norm({a}*y, 1)", two),
        theorem(f"norm(x + {a}*y)^2 == dot(x, x) + 2*{a}*dot(x, y) + {a}^2*dot(y, y)", two),
        theorem(f"abs(dot(x, {a}*y)) <= norm(x, 1)*norm({a}*y, inf)", two),
        theorem("dot(x, y)^2 <= dot(x, x)*dot(y, y)", two, steps=[expansion, discriminant]),
    )


@topic(4)
def matrices(rng):
    a, u = n(nonzero(rng)), _term(rng, "x")
    layer, square = "W in R^(m, n) and x in R^n and y in R^m", "A, B in R^(n, n) and x in R^n"
    entry = {"n": "1..", "i": "1..n", "j": "1..n"}
    return with_near_misses(
        rng,
        theorem(f"dot(y, W @ ({u} + {a})) == dot(transpose(W) @ y, {u} + {a})", layer, SHAPES),
        theorem(f"(A + B) @ (B @ ({a}*{u})) == {a}*(A @ B + B @ B) @ ({u})", square),
        theorem(f"transpose(A @ B - {a})[i, j] == dot(A[j], transpose(B)[i]) - {a}", square, entry),
        theorem(f"outer(y, x + {a}) @ ({u}) == dot(x + {a}, {u})*y", layer, SHAPES),
        theorem(f"(diag({u} + {a}) @ A)[i, j] == ({u} + {a})[i]*A[i, j]", square, entry),
        theorem(f"sum(W + {a}) == sum(sum(W[k]), k, 1, m) + {a}*n*m", layer, SHAPES),
        theorem(f"abs(W @ ({u} - {a})) <= abs(W) @ abs({u} - {a})", layer, SHAPES),
    )


@topic(4)
def gradients(rng):
    a, b, two = n(nonzero(rng)), n(nonzero(rng)), "w, x in R^n"
    orders = {"n": "1.."}
    return with_near_misses(
        rng,
        theorem(f"grad(sum(({a}*x - w)^2), x) == 2*{a}*({a}*x - w)", two),
        theorem(f"grad(logsumexp({a}*x + w), x) == {a}*softmax({a}*x + w)", two),
        theorem(f"grad(sum(x[k]*w[k] + {a}*k*x[k], k, 1, n), x)[i] == w[i] + {a}*i", two, EACH),
        theorem(f"grad(x[1]*sum(x) + {a}, x)[i] == x[1] + if(i == 1, sum(x), 0)", two, EACH),
        theorem(f"grad(s(dot(w, x) + {b}), w) == s'(dot(w, x) + {b})*x", two, smooth=["s"]),
        theorem(f"hessian((dot(w, x) + {b})^2, x) == 2*outer(w, w)", two),
        theorem(f"jacobian({a}*A @ x + x^2, x) == {a}*A + 2*diag(x)", f"{two} and A in R^(n, n)"),
        theorem(f"diff(exp({a}*t + {b}), t, n) == {a}^n*exp({a}*t + {b})", "t in R", orders),
        theorem(f"diff(s({a}*t + u), t, n) == {a}^n*diff(s({a}*t + u), u, n)", "t, u in R")
        | {"smooth": ["s"]},
    )


@topic(4)
def quantifiers(rng):
    a, u, one = n(small(rng)), _term(rng, "x[k]"), "x in R^n"
    v, whole = u.replace("[k]", "[j]"), u.replace("[k]", "")
    some, every = "exists k in {1..n}", "forall k in {1..n}"
    rising = "(forall k in {1..n - 1}: x[k] <= x[k + 1])"
    return with_near_misses(
        rng,
        theorem(f"({some}: {u} + {a} >= mean({whole}) + {a})", one),
        theorem(f"({some}: (forall j in {{1..n}}: {v} <= {u}))", one),
        theorem(f"({every}: (exists j in {{1..n}}: {v} - {a} >= {u} - {a}))", one),
        theorem(f"({every}: {u} <= {a}) iff max({whole}) <= {a}", one),
        theorem(f"({some}: {u} < {a}) or min({whole}) >= {a}", one),
        theorem(f"sum({whole}) > n*{a} implies ({some}: {u} > {a})", one),
        theorem(f"({every}: {u} >= {a}) implies sum({whole}) >= n*{a}", one),
        theorem(f"x[1] + {a} <= x[n] + {a}", one, given=[rising]),
        theorem(f"({every}: (exists k in {{1..n}}: {u} == max({whole})))", one),
        theorem(f"(exists k in {{0..n}}: 2*k + {a} == n + {a} or 2*k + 1 == n)"),
    )


@topic(4)
def arbitrary_functions(rng):
    a, p, two = n(small(rng)), n(rng.choice([1, 2, F(1, 2)])), "x, y in R^n"
    lipschitz = f"(forall u, v in R: abs(f(u) - f(v)) <= {p}*abs(u - v))"
    rising = "(forall u, v in R: u <= v implies f(u) <= f(v))"
    odd = "(forall u in R: f(-u) == -f(u))"
    additive = "(forall u, v in R: f(u + v) == f(u) + f(v))"

    def about(formula, domain, *given, sizes=ALL):
        return theorem(formula, domain, sizes, functions=["f"], given=list(given))

    return with_near_misses(
        rng,
        about(f"sum(f(k + {a}) - f(k - 1 + {a}), k, 1, n) == f(n + {a}) - f({a})", None),
        about(f"abs(sum(f(x)) - sum(f(y))) <= {p}*sum(abs(x - y))", two, lipschitz),
        about(f"abs(f(t + {a}) - f(t)) <= {p}*abs({a})", "t in R", lipschitz, sizes=None),
        about(f"x <= y implies sum(f(x + {a})) <= sum(f(y + {a}))", two, rising),
        about(f"max(f(x + {a})) == f(max(x) + {a})", "x in R^n", rising),
        about(f"sum(f(x - {a}) + f({a} - x)) == 0", "x in R^n", odd),
        about(f"f(sum({p}*x)) == sum(f({p}*x))", "x in R^n", additive),
        about(f"abs(iterate(f, n, t) - iterate(f, n, {a})) <= {p}^n*abs(t - {a})", "t in R")
        | {"given": [lipschitz]},
        about(f"iterate(f, n, {a}) == {a}", None, f"f({a}) == {a}"),
        about(f"iterate(f, n + 1, t + {a}) == iterate(f, n, f(t + {a}))", "t in R"),
    )


@topic(2)
def iterates(rng):
    a, b, p = rng.choice([2, 3, -1, F(1, 2)]), nonzero(rng), n(abs(nonzero(rng)))
    fixed = n(b / (1 - a))

    def about(body, formula, domain):
        return theorem(formula, domain, define={"g(t)": body})

    return with_near_misses(
        rng,
        about(
            f"{n(a)}*t + {n(b)}", f"iterate(g, n, x) == {n(a)}^n*(x - {fixed}) + {fixed}", "x in R"
        ),
        about(f"relu(t - {p})", f"iterate(g, n, x) == relu(x - n*{p})", "x in R"),
        about(f"{p}*relu(t)", f"iterate(g, n, x) == {p}^n*relu(x)", "x in R"),
        about("1 - abs(2*t - 1)", f"0 <= {p}*iterate(g, n, x) <= {p}", "x in [0, 1]"),
        about(f"t/(1 + {p}*t)", f"iterate(g, n, x) == x/(1 + n*{p}*x)", "x in [0, inf)"),
    )


@topic(2)
def networks_of_every_size(rng):
    a, p = n(nonzero(rng)), n(abs(nonzero(rng)))

    def about(network, function, domain, **keys):
        keys |= {"network": network, "function": function, "domain": domain}
        return {"kind": "matches", "for": ALL, **keys}

    return with_near_misses(
        rng,
        about(f"sum(relu({a}*x) + relu(-{a}*x))", f"norm({a}*x, 1)", "x in R^n"),
        about(f"{a}*relu(sum(x) - n + 1)", f"{a}*min(x)", "x in {0, 1}^n"),
        about(f"sum({p}*step(x - k/n)/n, k, 1, n)", f"{p}*x", "x in [0, 1]", within=f"{p}/n"),
        about(f"sum({a}*(relu(x - k + 1) - relu(x - k)), k, 1, n)", f"{a}*x", "x in [0, 1]"),
    )


@topic(2)
def late_failures(rng):
    """True at each size below `last`, and false there."""
    last, one = rng.choice([5, 6, 9, 13, 17, 41, 100]), "x in [0, 1]^n"
    formula, domain = rng.choice(
        [
            (f"sum(x) < {last}", one),
            (f"max(softmax(x)) > 1/{last}", "x in R^n"),
            (f"sum(k, k, 1, n) != {last * (last + 1) // 2}", None),
            (f"sum(if(k == {last}, 0, x[k]), k, 1, n) == sum(x)", one),
            (f"(forall k in {{1..n}}: k mod {last} != 0)", None),
            (f"prod({last} - k, k, 1, n) > 0", None),
            (f"sum(relu(k - {last - 1})*x[k], k, 1, n) == 0", one),
        ]
    )
    for sizes, truth in (f"1..{last - 1}", True), (f"1..{last}", False), ("1..", False):
        keys = theorem(formula, domain, {"n": sizes})
        yield Case(keys, truth, general=False, oracle=Instances(keys))


@topic(4)
def quantifiers_over_the_reals(rng):
    """No finite evaluation decides these, so each comes with its truth."""
    a, p, f = n(nonzero(rng)), n(abs(nonzero(rng))), {"functions": ["f"]}
    crossing = [f"f(0) < {a}", f"f({p}) > {a}"]
    root, flat = f"exists c in [0, {p}]: f(c) == {a}", f"exists c in (0, {p}): f'(c) == 0"
    ends = f"f(0) == f({p})"
    groups = [
        [
            (f"forall u in R: exists v in R: v > u + {a}", {}, True),
            (f"exists v in R: forall u in R: v > u + {a}", {}, False),
            (f"forall u in R: exists v in [0, {p}]: v > u + {a}", {}, False),
        ],
        [
            (f"exists v in [0, {p}]: forall u in [0, {p}]: u <= v", {}, True),
            (f"exists v in [0, {p}): forall u in [0, {p}): u <= v", {}, False),
            (f"exists v in [0, {p}]: forall u in [0, {p}]: u < v", {}, False),
        ],
        [
            (f"exists u in R: t*u == {a}", {"domain": "t != 0"}, True),
            (f"exists u in R: t*u == {a}", {}, False),
            (f"exists u in R: u == {a}/t", {}, False),
            (f"exists u in Z: t*u == {a}", {"domain": "t != 0"}, False),
        ],
        [
            (f"(forall u in (0, {p}): t <= u) implies t <= 0", {}, True),
            (f"(forall u in (0, {p}): t < u) implies t < 0", {}, False),
            (f"(forall t in (0, {p}): t > 0) implies t > 0", {}, False),
        ],
        [
            (root, f | {"given": [*crossing, "continuous(f)"]}, True),
            (root, f | {"given": crossing}, False),
            (root, f | {"given": [crossing[0], "continuous(f)"]}, False),
        ],
        [
            (flat, f | {"given": [ends, "differentiable(f)"]}, True),
            (flat, f | {"given": [ends, "continuous(f)"]}, False),
            (flat, f | {"given": ["differentiable(f)"]}, False),
        ],
        [
            (f"diff(f({a}*t), t) == {a}*f'({a}*t)", f | {"given": ["differentiable(f)"]}, True),
            (f"diff(f({a}*t), t) == {a}*f'({a}*t)", f | {"given": ["continuous(f)"]}, False),
            (f"diff(0*f(t), t) == 0*f'({a}*t)", f, False),
        ],
        [
            (f"convex({p}*sum({term}), x)", {"for": ALL, "domain": "x in R^n"}, truth)
            for term, truth in [("x^2", True), ("x^3", False), ("-x^2", False), ("-abs(x)", False)]
        ],
        [
            (f"exists y in R^n: {body}", {"for": ALL, "domain": "x in R^n"}, truth)
            for body, truth in [(f"x + y == {a}", True), (f"dot(x, y) == {a}", False)]
        ],
    ]
    for formula, keys, truth in rng.choice(groups):
        yield Case({"kind": "holds", "formula": formula, **keys}, truth)


@topic(1)
def short_ranges(rng):
    """Vectors of each length in a closed range, and remainders that are listed one by one."""
    last, modulus = rng.randint(9, 11), rng.choice([3, 4])
    squares = {size**2 % modulus for size in range(1, last + 1)}
    for avoided in 2, rng.randint(0, 1):
        formula = f"x[1] + abs(n^2 mod {modulus} - {avoided}) >= 1"
        keys = theorem(formula, "x in [0, 1]^n", {"n": f"1..{last}"})
        yield Case(keys, avoided not in squares)
