"""Known signs, and their sum."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from math import lcm

from flint import fmpq

from uaproof.kernel.core import ranges
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import monic
from uaproof.kernel.core.rules.combine import Combine, signs_by_form
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    ANY,
    BINDERS,
    NEG,
    NIL,
    ONE,
    POS,
    ZERO,
    Term,
    all_of,
    call,
    combination,
    compare,
    has_sign,
    product,
    var,
)
from uaproof.present.document import Block, Display, Grid, Inline, Line, Paragraph
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.aims import Aim, conjuncts, margin
from uaproof.present.proofs.algebra.evident import supposition
from uaproof.present.proofs.algebra.grounds import SQUARES, grounds
from uaproof.present.proofs.sentences import LONGEST, RELATIONS, SHORT, because, equal_forms, said
from uaproof.present.rational import size
from uaproof.present.text import plural
from uaproof.present.tidy import tidy

_T = var("t")
_FLOOR = all_of([compare(_T - 1, "<", call("floor", _T)), compare(call("floor", _T), "<=", _T)])
_SMALL_SCALE = 1000
"""Multipliers are made whole if that takes no larger factor than this."""


def _signs(state: State, factor: Term) -> int:
    return state.signs(state.normal(factor)) & signs_by_form(factor)


@dataclass(frozen=True)
class _Product:
    """A number times powers of factors, which are turned so that none is known to be negative."""

    weight: fmpq
    powers: tuple[tuple[Term, int, int], ...]
    """Each factor, with its exponent and its signs."""

    @staticmethod
    def of(weight: fmpq, factors: Iterable[Term], state: State) -> "_Product":
        powers = []
        for factor, n in Counter(factors).items():
            signs = _signs(state, factor)
            if factor.op == "num":
                weight *= factor.data**n
            elif signs & ~NIL == NEG and n % 2:
                weight = -weight
                powers.append((normal(-factor), n, ranges.flipped(signs)))
            else:
                powers.append((factor, n, signs))
        return _Product(weight, tuple(powers))

    @property
    def term(self) -> Term:
        return product((tidy(factor), n) for factor, n, _ in self.powers)

    @property
    def unit_signs(self) -> int:
        """Those of `term`."""
        return reduce(ranges.times, (ranges.power(s, n) for _, n, s in self.powers), POS)

    @property
    def signs(self) -> int:
        return ranges.times(ranges.sign_of(self.weight), self.unit_signs)


def _sum(products: Sequence[_Product], scale: fmpq) -> tuple[Term, int]:
    """The products added up and scaled, and the signs that this has."""
    signs = reduce(ranges.added, (p.signs for p in products), NIL)
    total = combination((p.term, p.weight * scale) for p in products)
    return total, ranges.times(ranges.sign_of(scale), signs)


def _reasons(products: Iterable[_Product], known: State) -> list[Line]:
    found: list[Line] = []
    for p in products:
        zeros = [power for power in p.powers if power[2] == NIL]
        for factor, n, signs in zeros[:1] or p.powers:
            value = known.normal(factor)
            if n % 2 == 0 and signs & NIL and not zeros:
                found.append(SQUARES)
            elif factor.op == "relu":
                found.append("relu is never negative")
            elif value.op == "sum" and monic(value)[1].op == "sum":
                found += grounds(value, known)
            elif signs != ANY:
                found.append(tidy(has_sign(factor, signs)))
    return list(dict.fromkeys(found))


def _as_written(aim: Aim, factor: Term) -> tuple[Term, fmpq] | None:
    """The difference of the sides of a part of the goal, and what multiple of the factor it is."""
    options = (a for part in aim.parts() for a in (part.args if part.op == "or" else [part]))
    for test in (t for option in options for t in conjuncts(option) if t.op == "cmp"):
        gap = margin(test)[0]
        if (value := aim.known.normal(gap)).op != "num":
            scale = monic(value)[0] / monic(factor)[0]
            if normal(value - scale * factor) is ZERO:
                return gap, scale
    return None


def regrouped(node: Node, aim: Aim) -> list[Block]:
    """The goal's own difference as a sum of terms of known sign. Nothing if it is not one."""
    parts, known = expect(node.step, Combine).parts, aim.known
    supposed = {
        factor
        for _, factors in parts
        for factor, n in Counter(factors).items()
        if n % 2 and _signs(known, factor) != _signs(node.state, factor)
    }
    if len(supposed) != 1 or (target := known.normal(factor := supposed.pop())).op == "num":
        return []
    if any(factors.count(factor) > 1 for _, factors in parts):
        return []
    multipliers = [
        _Product.of(w, (f for f in factors if f is not factor), known)
        for w, factors in parts
        if factor in factors
    ]
    others = [_Product.of(-w, factors, known) for w, factors in parts if factor not in factors]
    left = known.normal(combination((product((f, 1) for f in fs), w) for w, fs in parts))
    others += [_Product.of(fmpq(1), [left], known)] * (left is not ZERO)
    written = _as_written(aim, target)
    gap, scale = written or (tidy(target), fmpq(1))
    unit = 1 / multipliers[0].weight
    (multiplier, its_signs), (total, signs) = _sum(multipliers, unit), _sum(others, unit * scale)
    possible = sum(s for s in (NEG, NIL, POS) if ranges.times(s, its_signs) & signs)
    reached = aim.knowing(has_sign(gap, possible))
    if signs not in RELATIONS or reached.known.normal(all_of(aim.parts())).op != "true":
        return []
    chain = (
        equal_forms(*[gap] * (size(gap) <= SHORT), tidy(known.normal(gap)), total)
        if multiplier is ONE
        else [product([(multiplier, 1), (gap, 1)]), " == ", total]
    )
    chain += [RELATIONS[signs]] * (total is not ZERO)
    if len(chain) < 2 or size(total) > LONGEST:
        return []
    reasons = because(_reasons(others, known))
    lead = "We have " if multiplier is ONE else "Multiplying out, "
    end: list[Inline] = []
    if multiplier is not ONE:
        end = [
            " As ",
            has_sign(multiplier, its_signs),
            ", that gives ",
            _reached(reached, aim),
            ".",
        ]
    elif not written or (
        signs != NIL and any(p.op == "cmp" and p.data == NIL for p in aim.parts())
    ):
        end = [" With what is known, that gives ", _reached(reached, aim), "."]
    if size(gap) + size(total) + size(multiplier) <= SHORT:
        return [Paragraph(lead, *chain, *reasons, ".", *end)]
    start = "Regroup the difference of the two sides:" if multiplier is ONE else "Multiply out:"
    why: list[Inline] = ["That sign is right", *reasons, "."] if reasons else []
    end = end if why or not end else [str(end[0]).lstrip(), *end[1:]]
    return [Paragraph(start), Display(*chain), *[Paragraph(*why, *end)] * bool(why or end)]


def _reached(after: Aim, before: Aim) -> Inline:
    goal = all_of(part for part in after.parts() if not before.follows(part))
    return goal if size(goal) <= SHORT // 2 else "the claim"


def clash(node: Node) -> list[Inline]:
    """The facts of a step that contradict each other, as a clause."""
    parts = expect(node.step, Combine).parts
    products = [_Product.of(weight, factors, node.state) for weight, factors in parts]
    if impossible := [p for p in products if not p.unit_signs]:
        return ["its conditions leave no possible value for ", impossible[0].term]
    total, signs = _sum(products, _scale(products))
    value = tidy(node.state.normal(total))
    return ["it would make ", has_sign(total, signs), ", while that multiplies out to ", value]


def _scale(products: Sequence[_Product]) -> fmpq:
    """What makes the multipliers whole, and the sum positive."""
    scale = lcm(*(int(p.weight.q) for p in products))
    sign = -1 if all(not p.signs & POS for p in products) else 1
    return fmpq(sign * (scale if scale <= _SMALL_SCALE else 1))


def _no_sign(product_: _Product, state: State) -> list[Inline]:
    """For a factor whose sign by the conditions is one that it cannot have."""
    factor = next((factor for factor, _, signs in product_.powers if not signs), product_.term)
    signs = state.signs(state.normal(factor))
    if "floor" in factor.ops and signs in RELATIONS:
        return ["Then ", tidy(factor), RELATIONS[signs], ", and yet ", _FLOOR, " for every t."]
    return ["That contradicts the bounds that are known for ", tidy(factor), "."]


def _contradiction(node: Node) -> Iterator[Block]:
    parts = expect(node.step, Combine).parts
    products = [_Product.of(weight, factors, node.state) for weight, factors in parts]
    if impossible := [p for p in products if not p.unit_signs]:
        yield Paragraph(*_no_sign(impossible[0], node.state))
        return
    scale = _scale(products)
    rows: list[list[Inline]] = [
        [has_sign(p.term, p.unit_signs), p.weight * scale] for p in products
    ]
    total, signs = _sum(products, scale)
    if any(factor.op == "sum" and "floor" in factor.ops for _, fs in parts for factor in fs):
        yield Paragraph("Recall that ", _FLOOR, " for every t.")
    if all(p.weight * scale == 1 for p in products):
        yield Paragraph("Then each of these facts holds. Add them up.")
        yield from (Display(fact) for fact, _ in rows)
    else:
        yield Paragraph("Then each of these facts holds. Add up the multiples of them shown here.")
        yield Grid(["fact", "times"], rows)
    wrong = has_sign(tidy(node.state.normal(total)), signs)
    if wrong.free:
        yield Paragraph("The sum is ", wrong, ", which is false here.")
    else:
        yield Paragraph("Everything else cancels, which leaves ", wrong, ": a contradiction.")


def explain(node: Node) -> Iterable[Block]:
    if node.aim is None:
        return _contradiction(node)
    goal = all_of(node.aim.parts())
    if not goal.free and goal.ops & BINDERS:
        return said(["Adding up what is now known of the parts gives"], goal)
    return regrouped(node, node.aim) or [*supposition(node.aim), *_contradiction(node)]


def findings(node: Node) -> Findings:
    parts = expect(node.step, Combine).parts
    squares = any(len(set(factors)) < len(factors) for _, factors in parts)
    known = plural(len(parts), "inequality", "inequalities") + ", with squares," * squares
    return Findings(f"At an exception, {known} would add up to a contradiction.")


register(Combine, explain=explain, findings=findings, goes_forwards=True)
