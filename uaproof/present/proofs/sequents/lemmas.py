"""What kind of statement a cut has. That is read from its form: a label only gives it a name."""

import re
from enum import Enum, auto

from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.rules.quantifiers import Cut, Induct
from uaproof.kernel.core.terms import FOLDS, NIL, POS, ZERO, Term, conjuncts
from uaproof.present.proofs.sequents.routine import implication

_PRODUCTS = frozenset({"forall", "cmp", "and", "or", "not", "var", "num", "mul"})


class Kind(Enum):
    """The lemmas that are told in a way of their own."""

    ARITHMETIC = auto()
    """One that goes without saying, such as the sign of a product."""
    INCREASING = auto()
    TERMWISE = auto()
    """A sum is 0, or at least 0, as its terms are."""
    EACH_TERM = auto()
    """A sum of terms that are not negative is at least each of them."""
    SINGLE_TERM = auto()
    INEQUALITY = auto()
    """One between sums that needs no premise, such as that of Cauchy and Schwarz."""
    OTHER = auto()


def kind_of(lemma: Term) -> Kind:
    if lemma.ops <= _PRODUCTS:
        return Kind.ARITHMETIC
    if len(lemma.ops - _PRODUCTS) == 1 and "mul" not in lemma.ops and lemma.ops & ANALYTIC.keys():
        return Kind.INCREASING if lemma.args[0].op == "forall" else Kind.OTHER
    while lemma.op == "forall":
        lemma = lemma.args[0]
    premises, conclusion = implication(lemma)
    if not premises:
        return Kind.INEQUALITY if conclusion.op == "cmp" and conclusion.ops & FOLDS else Kind.OTHER
    if len(conjuncts(premises[0])) > 1 or premises[0].op != "forall" or "bigsum" not in lemma.ops:
        return Kind.OTHER
    each = premises[0].args[0]
    if each.op == "cmp" and each.args[1] is ZERO and each.data in (NIL, POS | NIL):
        return Kind.TERMWISE
    is_off_one = each.op == "or" and each.args[0].ops == {"cmp", "var"}
    return Kind.SINGLE_TERM if is_off_one else Kind.OTHER


def is_law(step: Cut) -> bool:
    """Whether it names a fact of mathematics. An author's steps and invariants are the claim's."""
    is_invariant = isinstance(step.proof, Induct)
    return bool(step.label) and not is_invariant and not re.fullmatch(r"step \d+", step.label)


def is_from_library(step: Cut) -> bool:
    return is_law(step) and not step.statement.free and not step.using


def lead_of(name: str) -> str:
    """The start of a sentence that cites a law, whose name is a noun or else a clause."""
    return f"By {name}," if name.startswith("the ") and " is " not in name else f"As {name},"
