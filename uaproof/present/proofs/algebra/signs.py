"""The sign of a formula, for the reasons that a person would give.

A search takes whatever proof comes first. These arguments are tried before it is told: factors,
increasing functions and definitions. Each rests on the kernel's normal forms, in exact arithmetic.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from itertools import chain

from flint import fmpq

from uaproof.kernel.analysis.laws import simplified
from uaproof.kernel.core import ranges
from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts, factors, linear, summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    ANY,
    NEG,
    NIL,
    ONE,
    POS,
    TRUE,
    ZERO,
    Term,
    call,
    combination,
    compare,
    has_sign,
    make,
    product,
    substitute,
    subterms,
    total,
    var,
)
from uaproof.present.document import Block, Display, Inline, Line, Paragraph, series
from uaproof.present.proofs.aims import Aim, margin
from uaproof.present.proofs.algebra.grounds import SQUARES, bounded, grounds, since
from uaproof.present.proofs.laws import DEFINITIONS
from uaproof.present.proofs.sentences import LONGEST, RELATIONS, SHORT, because, equal_forms
from uaproof.present.rational import atoms, factored, has_fractions, in_powers, size, up_to_order
from uaproof.present.text import numeral, rounded
from uaproof.present.tidy import tidy

_MOST_LITERALS = 12
"""Known signs up to which each is tried as a part of a sum."""
_MOST_ATOMS = 12
"""In a formula of more variables and calls, nobody would look for factors."""
_MOST_DEFINED = 6
"""Calls that are replaced by their definitions at once. More make too long a fraction to show."""
_DIGITS = 6
_MOST_LOGS = 3
_AFFINE = frozenset({"num", "var", "sum"})
_FLOOR_RISES = "floor is weakly increasing"


@dataclass(frozen=True)
class Sign:
    """The signs that a term may have, a form of it in which that can be seen, and why."""

    signs: int
    form: Term
    reasons: tuple[Line, ...] = ()
    laws: tuple[Term, ...] = ()
    """The definitions that lead to the form."""
    names: dict[Term, Term] = field(default_factory=dict)
    """The exponentials for which the form has letters."""
    detours: tuple[Line, ...] = ()
    """Sentences that put another term of the same sign in its place, which the form is of."""
    other: Term | None = None
    """That other term."""

    @property
    def is_direct(self) -> bool:
        return not (self.laws or self.names or self.detours)


def _plain(p: Term, known: State) -> Sign:
    signs = known.signs(p)
    return Sign(signs, tidy(p), () if signs == ANY else tuple(grounds(p, known)))


def _monotone(p: Term, known: State) -> Sign | None:
    """For a multiple of f(a) - f(b), where f increases. The second may be f's value at 0."""
    from uaproof.numeric.functions import FORMS  # it loads numpy

    if len(parts := list(summands(p))) != 2:
        return None
    (first, scale), (second, other) = parts
    if first.op == second.op == "floor" and scale == -other:
        return _of_two_floors(first, second, scale, known)
    if first.op not in FORMS or not FORMS[first.op].increasing:
        return None
    start = second.args[0] if second.op == first.op else ONE if first.op == "log" else ZERO
    if normal(scale * call(first.op, start) + other * second) is not ZERO:
        return None
    inner = _simple(gap := known.normal(first.args[0] - start), known)
    if inner.signs not in RELATIONS:
        return None
    order: Line = make("cmp", (tidy(first.args[0]), tidy(start)), inner.signs)
    if up_to_order(inner.form) != up_to_order(gap) and size(inner.form) <= SHORT // 2:
        difference = first.args[0] if start is ZERO else tidy(first.args[0]) - tidy(start)
        order = (*equal_forms(difference, inner.form), RELATIONS[inner.signs])
    reasons: list[Line] = [f"{first.op} is increasing", order]
    if second is ONE and first.op != "exp":
        reasons.insert(1, compare(call(first.op, start), "==", normal(call(first.op, start))))
    return Sign(ranges.times(ranges.sign_of(scale), inner.signs), tidy(p), tuple(reasons))


def _of_two_floors(first: Term, second: Term, scale: fmpq, known: State) -> Sign:
    signs = _simple(known.normal(first.args[0] - second.args[0]), known).signs
    order = make("cmp", (tidy(first.args[0]), tidy(second.args[0])), signs)
    form = tidy(normal(scale * (first - second)))
    weak = ranges.times(ranges.sign_of(scale), signs | NIL)
    return Sign(weak, form, (_FLOOR_RISES, order))


def _of_a_floor(p: Term, known: State) -> Sign | None:
    if p.op != "floor":
        return None
    for test, signs in ((compare(p.args[0], ">=", 0), POS), (compare(p.args[0], "<", 1), NEG)):
        if known.normal(test) is TRUE:
            return Sign(signs | NIL, tidy(p), (_FLOOR_RISES, tidy(test)))
    return None


def _of_factor(factor: Term, known: State, names: dict[Term, Term]) -> Sign:
    if names:
        positive = known.assume(*(compare(name, ">", 0) for name in names))
        if (found := _plain(normal(factor), positive)).signs in (NEG, POS):
            return found
    p = known.normal(substitute(factor, {name.data: value for name, value in names.items()}))
    plain = _plain(p, known)
    others = (argument(p, known) for argument in (_monotone, _multiple_of_a_fact))
    return next((s for s in others if s and s.signs & plain.signs != plain.signs), plain)


def _facts(known: State) -> list[Term]:
    literals = known.literals()
    return literals if len(literals) <= _MOST_LITERALS else []


def _multiple_of_a_fact(p: Term, known: State) -> Sign | None:
    """For what a known sign becomes when its denominators are cleared."""
    for literal in _facts(known) if p.op == "sum" else ():
        if p.ops | literal.args[0].ops <= _AFFINE:
            continue  # There are no denominators, and a multiple by a number is plain.
        ratio = known.normal(factored(p / literal.args[0]))
        if len(list(summands(ratio))) == 1 and not known.signs(ratio) & NIL:
            signs = ranges.times(known.signs(ratio), literal.data)
            return Sign(signs, tidy(p), (tidy(literal),))
    return None


def _about_an_end(p: Term, known: State) -> Sign | None:
    """A polynomial in one variable, in powers of the distance from its lower bound."""
    if len(p.free) != 1 or not p.ops <= {"num", "var", "sum", "mul"}:
        return None
    (name,) = p.free
    if not (low := known.box(name).low):
        return None
    shifted = normal(substitute(p, {name: var(name) + low}))
    signs = State().assume(compare(var(name), ">=", 0)).signs(shifted)
    form = substitute(tidy(shifted), {name: var(name) - low})
    return Sign(signs, form, (compare(var(name), ">=", low),))


def _between_the_ends(p: Term, known: State) -> Iterator[Sign]:
    """What is affine in a variable of [0, 1] is a weighted mean of its values at 0 and 1."""
    for name in sorted(p.free) if len(p.free) > 1 else ():
        t, box = var(name), known.box(name)
        if box.low != 0 or box.high != 1:
            continue
        first, last = (known.normal(substitute(p, {name: end})) for end in (ZERO, ONE))
        signs = known.signs(first) | known.signs(last)
        if signs & ~NIL in (NEG, POS) and known.normal((1 - t) * first + t * last) is p:
            form = (1 - t) * tidy(first) + t * tidy(last)
            ends = (tidy(has_sign(end, known.signs(end))) for end in (first, last) if end.free)
            yield Sign(signs, form, (*ends, bounded(t, box)))


def _on_a_ball(p: Term, known: State) -> Iterator[Sign]:
    """An affine formula has the sign of its constant on a small ball about the origin."""
    balls = (core for core in known.bounds if len(core.free) > 1 and core.free >= p.free)
    ball = next((b for b in balls if b is normal(total(var(n) ** 2 for n in b.free))), None)
    bound = known.range(ball).high if ball else None
    if ball is None or bound is None or (parts := affine_parts(p, sorted(ball.free))) is None:
        return
    (weights, constant), squares = parts, tidy(ball)
    length = sum((w * w for w in weights), fmpq())
    if length * bound >= constant**2:
        return
    reach = rounded(length * bound, _DIGITS, ROUND_CEILING)
    sentence: Line = [
        "By the Cauchy-Schwarz inequality, " if len(p.free) > 1 else "We have ",
        tidy(normal(p - constant)) ** 2,
        " <= ",
        combination([(squares, length)]),
        f" <= {reach}, which is less than the square of {numeral(abs(constant))}. So ",
        has_sign(tidy(p), ranges.sign_of(constant)),
        ".",
    ]
    if Decimal(reach) < Decimal(rounded(constant**2, _DIGITS, ROUND_FLOOR)):
        yield Sign(ranges.sign_of(constant), tidy(p), detours=(sentence,))


def _by_factors(p: Term, known: State, names: dict[Term, Term]) -> Sign:
    form = factored(p)
    if form.op == "sum" and len(form.args) == 1 and form.args[0].op == "sum":
        form = tidy(p)  # Only a number came out.
    whole, scale = form, fmpq(1)
    if form.op == "sum" and len(form.args) == 1:
        whole, scale = form.args[0], form.data[0]
    signs, reasons, turned = ranges.sign_of(scale), list[Line](), list[tuple[Term, int]]()
    for factor, exponent in factors(whole):
        own = _of_factor(factor, known, names)
        signs = ranges.times(signs, ranges.power(own.signs, exponent))
        is_square = exponent % 2 == 0 and (own.signs & NIL or exponent < 0)
        reasons += [SQUARES] * (exponent > 0) if is_square else own.reasons
        is_negative = own.signs & ~NIL == NEG and factor.op == "sum" and whole.op == "mul"
        turned.append((tidy(normal(-factor)) if is_negative else factor, exponent))
        scale *= (-1) ** (exponent % 2) if is_negative else 1
    if scale > 0 or has_fractions(whole) or form is not whole:
        form = combination([(product(turned), scale)])
    return Sign(signs, form, tuple(dict.fromkeys(reasons)), names=names)


def in_factors(p: Term, known: State) -> Term:
    """A normal form as a product, with its factors turned so that none is known to be negative."""
    return _by_factors(p, known, {}).form


def _simple(p: Term, known: State) -> Sign:
    """The better of what is plain and what the factors show."""
    plain = _plain(p, known)
    if plain.signs in (NEG, NIL, POS) or size(p) > LONGEST:
        return plain
    others = (_by_factors(p, known, {}), _about_an_end(p, known))
    return next((s for s in others if s and s.signs & plain.signs != plain.signs), plain)


def _beyond_a_fact(p: Term, known: State) -> Iterator[Sign]:
    """p as a multiple of something whose sign is known, plus a rest whose sign can be seen."""
    own = dict(summands(p))
    for literal in _facts(known):
        fact = literal.args[0]
        shared = (own[m] / c for m, c in summands(fact) if m in own and m is not ONE)
        for scale in dict.fromkeys(shared):
            rest = _simple(known.normal(p - scale * fact), known)
            signs = ranges.added(ranges.times(ranges.sign_of(scale), literal.data), rest.signs)
            form = combination([(tidy(fact), scale), (rest.form, 1)])
            yield Sign(signs, form, (tidy(literal), *rest.reasons))


def _by_definitions(p: Term, known: State) -> Sign:
    taken = p.free.union(*(condition.free for condition in known.conditions()))
    (form,), names = in_powers([simplified(p, known)], taken)
    found = _by_factors(form, known, names)
    laws = tuple(law for op, law in DEFINITIONS.items() if op in p.ops)
    used = {name: value for name, value in names.items() if name.data in found.form.free}
    return Sign(found.signs, found.form, found.reasons, laws, used)


def _in_its_place(other: Term, sentence: Line, known: State) -> Iterator[Sign]:
    for sign in arguments(known.normal(other), known):
        yield replace(sign, detours=(sentence, *sign.detours), other=sign.other or other)


def _without_log(p: Term, known: State) -> Iterator[Sign]:
    """c*log(a) - b has the sign of a - exp(b/c), if c is positive."""
    logs = [t for t in atoms(p) if t.op == "log" and t.free]
    for log in sorted(logs, key=size, reverse=True) if len(logs) <= _MOST_LOGS else ():
        rest = linear((m, c) for m, c in summands(p) if log not in atoms(m))
        scale = normal((p - rest) / log)
        if known.signs(scale) not in (NEG, POS):
            continue
        bound = normal(-rest / scale)
        sides = [tidy(log.args[0]), tidy(simplified(call("exp", bound), known))]
        if any(t.op == "log" and t.free for t in subterms(scale, *sides)):
            continue
        larger, smaller = sides if known.signs(scale) == POS else sides[::-1]
        lead: Line = [
            "As exp is increasing, ",
            tidy(log),
            " compares with ",
            tidy(bound),
            " as ",
            sides[0],
            " does with ",
            sides[1],
            ".",
        ]
        yield from _in_its_place(larger - smaller, lead, known)
        return


def _without_roots(p: Term, known: State) -> Iterator[Sign]:
    """a >= b if a is not negative and a^2 >= b^2, where one side is a sum of roots."""
    roots = [(m, c) for m, c in summands(p) if c > 0 and "sqrt" in m.ops and m.free]
    if not roots and _roots_in(p):  # The roots are all on the smaller side.
        roots = [(m, c) for m, c in summands(p) if "sqrt" not in m.ops]
    larger = linear(roots) if roots else ZERO
    squares = normal(larger**2 - (larger - p) ** 2)
    if roots and not known.signs(larger) & NEG and _roots_in(squares) < _roots_in(p):
        smaller = tidy(normal(larger - p))
        lead: Line = [
            "As ",
            tidy(larger),
            " is not negative, to see that it is at least ",
            smaller,
            " it is enough to compare squares. The first square minus the second is ",
            tidy(squares),
            ".",
        ]
        found = _in_its_place(tidy(squares), lead, known)
        yield from (sign for sign in found if not sign.signs & NEG and sign.signs != NIL)


def _roots_in(p: Term) -> int:
    return sum("sqrt" in monomial.ops for monomial, _ in summands(p))


def _term_by_term(gap: Term, known: State) -> Sign:
    """For a sum as it is written, whose terms each have a sign."""
    signs, reasons = NIL, list[Line]()
    for part, scale in zip(gap.args, gap.data, strict=True):
        own = _term_by_term(part, known) if part.op == "sum" else _simple(known.normal(part), known)
        signs = ranges.added(signs, ranges.times(ranges.sign_of(scale), own.signs))
        reasons += own.reasons
    return Sign(signs, gap, tuple(dict.fromkeys(reasons)))


def arguments(p: Term, known: State) -> Iterator[Sign]:
    """What each argument shows of a normal form, the simplest first."""
    if p.op == "num" or size(p) > LONGEST or len(atoms(p)) > _MOST_ATOMS:
        yield _plain(p, known)
        return
    if has_fractions(p):  # Over one denominator, its sign is easier to see.
        yield _by_factors(p, known, {})
        yield _plain(p, known)
    else:
        yield _plain(p, known)
        yield _by_factors(p, known, {})
    yield from _on_a_ball(p, known)
    yield from filter(None, [_about_an_end(p, known), _of_a_floor(p, known)])
    yield from _between_the_ends(p, known)
    yield from _beyond_a_fact(p, known)
    yield from _without_log(p, known)
    are_few = sum(atom.op in DEFINITIONS for atom in atoms(p)) <= _MOST_DEFINED
    if are_few and p.ops <= RIGID and p.free and not p.ops.isdisjoint({*DEFINITIONS, "exp"}):
        yield (found := _by_definitions(p, known))
        if "softplus" in p.ops:
            plain = _without_log(simplified(p, known), known)
            yield from (replace(sign, laws=found.laws) for sign in plain)
    yield from _without_roots(p, known)


def _each_in_its_way(gap: Term, known: State) -> Iterator[Sign]:
    """For a sum of two terms as it is written, one of which takes an argument of its own."""
    for i in range(2) if gap.op == "sum" and len(gap.args) == 2 else ():
        plain = _plain(known.normal(gap.data[i] * gap.args[i]), known)
        if plain.signs in (ANY, NEG | POS) or not gap.args[i].args:
            continue
        for sign in arguments(known.normal(gap.data[1 - i] * gap.args[1 - i]), known):
            if not sign.detours:
                form = combination([(sign.form, 1), (gap.args[i], gap.data[i])])
                signs = ranges.added(sign.signs, plain.signs)
                reasons = tuple(dict.fromkeys((*sign.reasons, *plain.reasons)))
                yield replace(sign, signs=signs, form=form, reasons=reasons)


def has_signs(t: Term, wanted: int, known: State, *, as_written: bool = True) -> Sign | None:
    """An argument that a term has one of these signs. It may go by the terms `as_written`."""
    written = [_term_by_term(t, known)] if t.op == "sum" and as_written else []
    found = chain(written, arguments(known.normal(t), known), _each_in_its_way(t, known))
    showing = (sign for sign in found if sign.signs and not sign.signs & ~wanted)
    return next((sign for sign in showing if size(sign.form) <= 2 * SHORT), None)


def why(test: Term, known: State) -> Sign | None:
    """An argument that a comparison is true, about its `margin`."""
    return has_signs(*margin(test), known, as_written=ZERO in test.args)


def told(test: Term, sign: Sign, known: State) -> list[Block]:
    """The argument for a comparison, as a chain of equal forms that ends in a sign."""
    gap, start = sign.other or margin(test)[0], list[Inline]()
    blocks: list[Block] = [Paragraph(*series([detour])) for detour in sign.detours]
    if sign.detours and sign.other is None:
        return blocks
    if sign.laws:
        blocks.insert(0, Paragraph("By definition, ", *series(sign.laws), "."))
    if sign.names:
        meanings = series([name, " = ", tidy(value)] for name, value in sign.names.items())
        start += ["Write ", *meanings, ". "]
    forms, value = [gap] * (size(gap) <= SHORT), tidy(known.normal(gap))
    is_a_step = min(size(gap), size(sign.form)) != size(value) <= min(SHORT, 2 * size(sign.form))
    is_a_step &= "diff" in gap.ops or not has_fractions(value)
    is_a_step &= not (gap.op == "diff" and sign.form.op == "mul")
    if is_a_step and sign.is_direct and sign.form is not gap:
        forms.append(value)
    line = [*equal_forms(*forms, sign.form), RELATIONS[sign.signs] * (sign.form is not ZERO)]
    reasons = since(sign.reasons, sign.form)
    if size(gap) + size(sign.form) <= SHORT:
        return [
            *blocks,
            Paragraph(*start, "Then " if start or sign.laws else "We have ", *line, *reasons, "."),
        ]
    lead = "That is" if sign.detours else "The difference of the two sides is"
    why_so = [Paragraph("That sign is right", *reasons, ".")] if reasons else []
    return [*blocks, Paragraph(*start, lead), Display(*line), *why_so]


def from_definitions(test: Term, known: State) -> list[Block]:
    """A bound on an activation itself, which a claim about it must not take for granted."""
    sides = [side for side in test.args if side.op != "num"] if test.op == "cmp" else []
    if len(sides) != 1 or sides[0].op not in DEFINITIONS or test.data == NIL or not test.free:
        return []
    gap, wanted = margin(test)
    sign = _by_definitions(known.normal(gap), known)
    return told(test, sign, known) if sign.names and not sign.signs & ~wanted else []


def with_signs_of_variables(aim: Aim) -> Aim:
    """The aim, knowing for example that q > 0 if 0 < p < q."""
    for name in sorted(aim.goal.free):
        p = aim.known.normal(var(name))
        if p.op == "var" and aim.known.signs(p) not in (NEG, POS):
            signs = (sign.signs for sign in _beyond_a_fact(p, aim.known))
            strict = next((found for found in signs if found in (NEG, POS)), None)
            aim = aim.knowing(has_sign(p, strict)) if strict else aim
    return aim


def remark(p: Term, sign: Sign, case: Term) -> Line:
    """What a reader needs to see that a term has its sign in a case."""
    increasing = [r for r in sign.reasons if isinstance(r, str) and "increasing" in r]
    start: list[Inline] = ["Note that "] if case is TRUE else ["If ", case, ", then "]
    start.append(has_sign(tidy(p), sign.signs))
    if sign.detours and sign.other is None:
        return sign.detours[0]
    if sign.detours:
        return [*start, ". ", *series(sign.detours, " ", " ")]
    if increasing:
        return [*start, f", as {increasing[0]}."]
    if up_to_order(sign.form) == up_to_order(p):
        return [*start, *because(sign.reasons), "."]
    is_a_product = sign.form.op != "sum" or len(sign.form.args) == 1
    if case is not TRUE and sign.is_direct and is_a_product:  # One line serves for all cases.
        identity = compare(tidy(p), "==", factored(p))
        return ["Note that ", identity, ". In each case, those factors give its sign."]
    return [*start, ", as it equals ", sign.form, "."]
