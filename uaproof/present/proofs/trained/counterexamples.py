"""What a counterexample to a claim about a trained network shows."""

from collections.abc import Iterator, Mapping
from functools import cache

from uaproof.errors import Rejected
from uaproof.kernel.claims.graphs import Model, exact
from uaproof.kernel.claims.propositions import Holds
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import SCOPES, Term, conjuncts, num, rewrite, substitute, subterms
from uaproof.present.document import Block, Grid, Line
from uaproof.present.naming import syntax_of
from uaproof.present.networks import is_small
from uaproof.present.points import value_text
from uaproof.present.proofs.sentences import SHORT
from uaproof.present.rational import size

_HIDDEN = (
    "In float32 the formula holds at this point, and no point was found at which it fails there "
    "too, so your runtime may not show the failure."
)


_MOST_VALUES = 10
"""Outputs of networks in one comparison up to which each is worked out."""


def float32_remark(formula: Term, point: Mapping[str, Term]) -> str:
    """A sentence for a counterexample about trained networks that float32 hides; else nothing."""
    uses = [t for t in subterms(formula) if t.op == "net"] if "net" in formula.ops else []
    is_trained = any(not t.data[0].is_small for t in uses)
    if not is_trained or formula.ops & SCOPES or not formula.free <= point.keys():
        return ""
    import numpy as np

    from uaproof.numeric.floats import evaluate, in_float32

    def _float(t: Term) -> float:
        return float(t.data if t.op == "num" else evaluate(t, {}))

    @cache
    def outputs(model: Model, args: tuple[Term, ...]) -> list[float]:
        with np.errstate(all="ignore"):
            return list(in_float32(model, np.array([_float(a) for a in args])))

    try:
        rounded = rewrite(
            substitute(formula, point),
            "net",
            lambda t: num(exact(outputs(t.data[0], t.args)[t.data[1]])),
        )
    except (Rejected, OverflowError, ValueError):  # it has features, or a value is not finite
        return ""
    return _HIDDEN if evaluate(rounded, {}) else ""


def _left_side(test: Term, domain: Term) -> Line:
    """That of one of the domain's comparisons, as the author wrote it if that is plain."""
    written = subterms(*filter(None, [syntax_of(domain)]))
    sides = [t.args[0] for t in written if t.op == "infix" and t.args[1:] == test.args[1:]]
    if len(sides) == 1 and sum(t.args[1:] == test.args[1:] for t in conjuncts(domain)) == 1:
        return sides[0]
    return test.args[0] if size(test.args[0]) <= SHORT else "what the domain bounds"


def evaluations(claim: Holds, point: Mapping[str, Term]) -> Iterator[Block]:
    """The values that show the point to be in a ball, and that go into the formula's sides."""
    uses = [t for t in subterms(claim.formula) if t.op == "net" and not is_small(t.data[0])]
    if not uses or not claim.formula.free | claim.domain.free <= point.keys():
        return
    rows: list[list[Line]] = []
    for test in (t for t in conjuncts(claim.domain) if t.op == "cmp"):
        if len(test.args[0].free) > 2 and (value := value_text(normal(test.args[0], point))):
            rows.append([_left_side(test, claim.domain), value])
    if claim.formula.op == "cmp" and len(uses) <= _MOST_VALUES:
        for use in (use for use in uses if use not in claim.formula.args):
            rows += [[use, value]] if (value := value_text(normal(use, point))) else []
    if rows:
        yield Grid(["at that point", "value"], rows)
