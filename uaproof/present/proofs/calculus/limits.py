"""Why a formula without cases has its limit: by its parts, by exponentials, or by a series."""

from collections.abc import Sequence
from contextlib import suppress
from math import factorial

from uaproof.errors import Rejected
from uaproof.kernel.analysis.laws import simplified
from uaproof.kernel.analysis.sides import Germ
from uaproof.kernel.core.derivatives import derivative, is_smooth
from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import summands
from uaproof.kernel.core.terms import (
    NEG,
    ONE,
    POS,
    ZERO,
    Term,
    call,
    combination,
    compare,
    rewrite,
    substitute,
    var,
)
from uaproof.present.document import Inline, Line, series
from uaproof.present.proofs.laws import DEFINITIONS
from uaproof.present.rational import (
    factored,
    has_fractions,
    in_powers,
    outermost,
    plainest,
    size,
    up_to_order,
)
from uaproof.present.text import listed
from uaproof.present.tidy import tidy

_MOST_PARTS = 6
_TAYLOR_ORDER, _TAYLOR_TERMS = 4, 3
_EXPONENTIAL = frozenset({"exp", "sigmoid", "tanh", "softplus", "silu", "gelu", "erf"})


def limit_of_parts(germs: Sequence[Germ], body: Term, binder: Term) -> list[Inline]:
    """Sentences on what the functions in a formula tend to, up to the words before its limit."""
    germ, variable = germs[-1], var(binder.data[0])
    written = tidy(normal(substitute(body, {germ.name: variable})))
    if germ.name not in germ.normal(body).free:
        return ["The formula is the constant ", plainest(germ.normal(body)), ", so"]
    if "gelu" in body.ops and germ.at is None:
        form = factored(simplified(written))
        z = var("z")
        tail = compare(1 - call("erf", z), "<=", call("exp", -(z**2)))
        start: list[Inline] = [
            "By the definition of gelu, that is ",
            form,
            ". Now erf is odd, and the standard bound on a Gaussian tail says that ",
        ]
        return [
            *start,
            tail,
            " for ",
            compare(z, ">=", 0),
            ". Take for ",
            z,
            " the size of the argument of erf. That exponential outweighs any power, so",
        ]
    parts = [t for t in outermost(body, [*ANALYTIC, "smooth"]) if germ.name in germ.normal(t).free]
    is_open = _is_indeterminate(germ, body)
    if (is_open or body in parts) and (words := _in_exponentials(germs, body, variable)):
        return words
    sides = [tendencies(each, parts[:_MOST_PARTS], variable, is_open=is_open) for each in germs]
    end: Inline = tidy(germ.at) if germ.at is not None else "∞" if germ.side > 0 else "-∞"
    start = ["As ", variable, " tends to ", end]
    if not sides[-1]:
        form = plainest(simplified(written))
        if germ.at is not None and _is_cancelled(binder.args[0], form):
            start = ["Cancelling, ", compare(binder.args[0], "==", form), ". ", *start]
        return [*start, ", ", form, *_algebraic_end(germ, body), ". So"]
    if is_open and len(parts) == 1 and (line := _asymptote(germ, parts[0], body)):
        root, line = (tidy(substitute(t, {germ.name: variable})) for t in (parts[0], line))
        gap = compare(root - line, "==", tidy(normal(root.args[0] - line**2)) / (root + line))
        rest: list[Inline] = [" tends to 0. So put ", line, " in place of the root. This leaves"]
        return [*start, ", ", gap, *rest]
    words = [*start, ", ", *series(sides[-1]), ". "]
    if sides[0] != sides[-1]:
        words = [*start, " from the left, ", *series(sides[0]), ". "]
        words += ["From the right, ", *series(sides[-1]), ". "]
    if not is_open:
        return [*words, "So" if sides[0] == sides[-1] else "Either way,"]
    is_a_wave = [t.op for t in parts] in (["sin"], ["cos"]) and limit_on(germ, parts[0]) is None
    if is_a_wave and all(limit_on(each, normal(body / parts[0])) is ZERO for each in germs):
        return [*words, "It is multiplied by something that tends to 0, so"]
    is_a_series = all(has_a_series(germ, t) for t in parts)
    has_logs = any(t.op in ("log", "softplus") for t in parts)
    if body.ops & _EXPONENTIAL and not has_logs and not is_a_series:
        return [*words, "An exponential outweighs any power, so"]
    is_one_log = [t.op for t in parts] == ["log"] and len(list(summands(normal(body)))) == 1
    if is_one_log and limit_on(germ, 1 / parts[0]) is ZERO and not _dominant(germ, parts[0]):
        return [*words, "But any power outweighs a logarithm, so"]
    if any(t.op == "sqrt" and limit_on(germ, t) is None for t in parts):
        return [*words, "Expand the root by the binomial series. The leading terms give"]
    return [*words, "Put that in, and drop the terms that tend to 0. This leaves"]


def _algebraic_end(germ: Germ, body: Term) -> list[Inline]:
    """What a formula without exponentials and the like tends to."""
    if (limit := limit_on(germ, body)) is None:
        return [" has a limit"]
    is_open = germ.at is None and _is_indeterminate(germ, body)
    return [" tends to ", plainest(limit), *[", as its highest powers show"] * is_open]


def _is_cancelled(written: Term, form: Term) -> bool:
    return has_fractions(written) and up_to_order(form) != up_to_order(tidy(written))


def _asymptote(germ: Germ, root: Term, body: Term) -> Term | None:
    """The line that a square root comes ever closer to, if the body has the same limit with it."""
    x = var(germ.name)
    if root.op != "sqrt" or germ.at is not None or not (slope := limit_on(germ, root / x)):
        return None
    if slope is ZERO or (offset := limit_on(germ, root - slope * x)) is None:
        return None
    line = normal(slope * x + offset)
    replaced = rewrite(body, "sqrt", lambda t: line if t is root else t)
    return line if limit_on(germ, replaced) is limit_on(germ, body) else None


def has_a_series(germ: Germ, part: Term) -> bool:
    """Whether it is smooth around the place, which is finite."""
    if germ.at is None or is_smooth(part):
        return germ.at is not None
    if part.op not in ("sqrt", "log") or not is_smooth(part.args[0]):
        return False
    return germ.state.signs(normal(substitute(part.args[0], {germ.name: germ.at}))) == POS


def tendencies(germ: Germ, parts: Sequence[Term], variable: Term, *, is_open: bool) -> list[Line]:
    """What each function tends to, and how it does if that leaves the limit open."""
    found: list[Line] = []
    for part in parts:
        shown = tidy(normal(substitute(part, {germ.name: variable})))
        if is_open and germ.at is not None and has_a_series(germ, part):
            start = substitute(_taylor(part, germ.name, germ.at), {germ.name: variable})
            if "smooth" in part.ops:  # Its series need not converge to it.
                rest_is = " plus a remainder of higher order, by Taylor's theorem"
                found.append([shown, " is ", start, rest_is])
            else:
                found.append([shown, " has the Taylor series ", start, " + …"])
        elif (limit := limit_on(germ, part)) is not None:
            value = min(plainest(simplified(limit)), plainest(limit), key=size)
            found.append([*_far_argument(germ, part, shown), shown, " tends to ", value])
        elif part.op == "softplus" and limit_on(germ, part - part.args[0]) is ZERO:
            rest = call("log", 1 + call("exp", tidy(normal(-shown.args[0]))))
            found.append([compare(shown, "==", shown.args[0] + rest), ", where the log tends to 0"])
        elif part.op == "log" and (lead := _dominant(germ, part)):
            main = tidy(substitute(lead, {germ.name: variable}))
            found.append([shown, " differs from ", main, " by a term that tends to 0"])
        elif part.op in ("sin", "cos"):
            found.append([shown, " stays bounded"])
        elif limit_on(germ, 1 / part) is ZERO:
            found.append([shown, " grows in size without bound"])
    return found


def _far_argument(germ: Germ, part: Term, shown: Term) -> list[Inline]:
    """What the argument of a function tends to, if that takes a moment's thought."""
    inner = part.args[0]
    if _is_indeterminate(germ, inner) and (value := limit_on(germ, inner)) and shown.args:
        return ["the leading terms show that ", shown.args[0], " tends to ", tidy(value), ", so "]
    is_plain = germ.at is None and inner.free == {germ.name} and inner.ops.isdisjoint({"log"})
    if is_plain or not shown.args or limit_on(germ, 1 / inner) is not ZERO:
        return []
    end = {POS: "∞", NEG: "-∞"}.get(germ.signs(germ.normal(inner)))
    return [shown.args[0], f" tends to {end}, so "] if end else []


def _in_exponentials(germs: Sequence[Germ], body: Term, variable: Term) -> list[Inline]:
    """A formula with activations as a fraction in one exponential, which tends to 0 or to ∞."""
    written = substitute(body, {germs[0].name: variable})
    (form,), names = in_powers([simplified(written)], written.free)
    is_rational = form.ops <= {"num", "var", "sum", "mul"}
    if len(names) != 1 or body.ops.isdisjoint(DEFINITIONS) or not is_rational:
        return []
    ((name, meaning),) = names.items()
    moving = substitute(meaning, {variable.data: var(germs[0].name)})
    limits = {limit_on(germ, moving) for germ in germs}
    if limits not in ({None}, {ZERO}):
        return []
    used = listed(sorted(body.ops & DEFINITIONS.keys()))
    outweighs = ", and it outweighs any power" * (variable.data in form.free)
    return [
        "With ",
        name,
        " = ",
        tidy(meaning),
        f" in the definition of {used}, we get ",
        compare(written, "==", factored(form)),
        ". Here ",
        name,
        f" tends to {'∞' if None in limits else '0'}{outweighs}. So",
    ]


def limit_on(germ: Germ, t: Term) -> Term | None:
    with suppress(Rejected):
        return germ.limit(t)
    return None


def _is_indeterminate(germ: Germ, body: Term) -> bool:
    """Whether some part of a sum or product has no limit of its own."""
    if body.op == "sum":
        return any(limit_on(germ, a) is None or _is_indeterminate(germ, a) for a in body.args)
    pairs = zip(body.args, body.data, strict=True) if body.op == "mul" else ()
    return any(limit_on(germ, a**n) is None or _is_indeterminate(germ, a) for a, n in pairs)


def _dominant(germ: Germ, part: Term) -> Term | None:
    """What the log of a sum of exponentials comes ever closer to."""
    for guess in (t.args[0] for t in outermost(part.args[0], ["exp"])):
        if (rest := limit_on(germ, part - guess)) is not None:
            return normal(guess + rest)
    return None


def _taylor(t: Term, name: str, at: Term) -> Term:
    """The first terms of its Taylor series that are not 0."""
    terms = []
    for order in range(_TAYLOR_ORDER + 1):
        value = plainest(simplified(substitute(t, {name: at}) / factorial(order)))
        if value is not ZERO:
            power = normal(var(name) - at) ** order if order else ONE
            is_plain = at is ZERO or not order
            scaled = combination([(power, value.data)]) if value.op == "num" else value * power
            terms.append(tidy(normal(scaled)) if is_plain else scaled)
        t = normal(derivative(t, name))
    signed = ((t.args[0], t.data[0]) if _is_scaled(t) else (t, 1) for t in terms[:_TAYLOR_TERMS])
    return combination(signed)


def _is_scaled(t: Term) -> bool:
    return t.op == "sum" and len(t.args) == 1
