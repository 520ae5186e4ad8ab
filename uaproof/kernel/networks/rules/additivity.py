"""Linear statements about every network of a family."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from uaproof.kernel.claims.options import FREE_UNITS
from uaproof.kernel.claims.propositions import (
    Holds,
    HoldsForAll,
    Proposition,
)
from uaproof.kernel.claims.rules.definitions import with_unknown_weights
from uaproof.kernel.claims.rules.witness import about
from uaproof.kernel.claims.universal import (
    Universal,
    as_universal,
    is_vector,
    least_values,
    least_whole,
)
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.logic import applied, at, fold, for_each
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import factors, summands
from uaproof.kernel.core.steps import Goal, Step, Subgoals, expect, require
from uaproof.kernel.core.terms import (
    BINDERS,
    LOGICAL,
    NEG,
    NIL,
    ONE,
    POS,
    TRUE,
    ZERO,
    Term,
    all_of,
    apply,
    compare,
    fresh,
    rewrite,
    subterms,
    var,
)
from uaproof.kernel.networks.rules.general import outer_names


class Additivity(Step):
    """A statement that survives sums holds at every width, and by induction at every depth.

    At each point the statement is a set of weak linear inequalities, with no constant part, in
    the values of one output. So it holds of a sum of functions if it holds of each. A network with
    one hidden layer is a sum of networks with one hidden unit, which `base` covers. A deeper one
    is a sum of such a network and functions v*activation(f), where f has one layer fewer; `step`
    shows that if any values of f obey the statement, then those do.
    """

    covers = (*FREE_UNITS, "stack", "depth")

    base: Step
    step: Step | None = None

    def reduce(self, goal: Goal) -> Subgoals:
        goals = self.obligations(goal)
        return zip(goals, [self.base, *filter(None, [self.step])], strict=True)

    @staticmethod
    def obligations(goal: Goal) -> list[Proposition]:
        universal = as_universal(goal)
        claim = expect(universal.body, HoldsForAll)
        family, stack = claim.family, claim.family.layers
        statement = _opened(claim.statement, universal)
        least = least_values(universal.sizes)
        has_layers = all((least_whole(width, least) or 0) > 0 for width in stack.widths if width)
        require(family.hidden is None and stack.widths and has_layers, "no free layers")
        calls = [t for t in subterms(statement.formula) if t.op == "member"]
        require(len({t.data for t in calls}) == 1, "the statement is not about one output")
        guards = [statement.domain, defined(statement.formula), *(a for t in calls for a in t.args)]
        require(all("member" not in t.ops for t in guards), "the network is not only compared")
        require(not statement.formula.ops & BINDERS, "the statement has calculus")
        require(normal(defined(family.activation)) is TRUE, "the activation may be undefined")
        values = {t: var(f"f@{i}") for i, t in enumerate(calls)}

        def of(change: Callable[[Term], Term]) -> Term:
            return rewrite(statement.formula, "member", lambda t: change(values[t]))

        names = frozenset(value.data for value in values.values())
        require(not of(lambda f: f).ops & LOGICAL, "the statement is not ground")
        require(_survives_sums(normal(of(lambda f: f)), names), "the statement is not linear")
        deep = len(stack.widths) > 1 or stack.depth is not ONE
        one = replace(family, widths=(1,), output_bias=family.output_bias or deep, stack=None)
        narrow, v = replace(claim, family=one, statement=statement), var("v@")
        if claim.inputs[0] in dict(universal.shapes):
            base = _with_weight_vectors(narrow, dict(universal.shapes)[claim.inputs[0]][0])
        else:
            base = with_unknown_weights(narrow)
        has_its_sign = compare(v, ">=", 0) if family.nonnegative else TRUE
        given = [statement.domain, has_its_sign, of(lambda f: f)]
        step = Holds(
            (*statement.inputs, v.data, *sorted(names)),
            of(lambda f: v * apply(family.activation, f)),
            all_of(given),
        )
        return list(map(universal.about, [base, step] if deep else [base]))


def _with_weight_vectors(claim: HoldsForAll, length: Term) -> Holds:
    """The statement about one hidden unit, whose input is a `vector` of this length."""
    family, i, (v, b, c) = claim.family, var("i@"), map(var, ("v@", "b@", "c@"))

    def dot(name: str, inputs: Term) -> Term:
        return fold("bigsum", i.data, ONE, length, applied(name, i) * at(inputs, i))

    def outputs(arguments: Sequence[Term]) -> list[Term]:
        (inputs,) = arguments
        require(is_vector(inputs) and defined(inputs) is TRUE, "an input may be undefined")
        unit = v * apply(family.activation, dot("w@", inputs) + int(family.bias) * b)
        skipped = dot("u@", inputs) if family.skip else ZERO
        return [unit + skipped + int(family.has_output_bias) * c] * claim.outputs

    said = about(claim, outputs)
    if not family.nonnegative:
        return said
    signs = [for_each(i.data, ONE, length, compare(applied(w, i), ">=", 0)) for w in ("w@", "u@")]
    return replace(said, domain=all_of([compare(v, ">=", 0), *signs, said.domain]))


def _opened(statement: Holds, claim: Universal) -> Holds:
    """A statement that is enough for this one, with variables for its leading real quantifiers."""
    while (formula := statement.formula).op == "forall" and formula.data[1] == "real":
        taken = map(var, (*statement.inputs, *outer_names(claim)))
        name = fresh(formula.data[0], formula, statement.domain, *taken)
        statement = Holds((*statement.inputs, name), at(formula, var(name)), statement.domain)
    return statement


def _survives_sums(condition: Term, values: frozenset[str]) -> bool:
    parts = [part for part in condition.args if part.free & values]
    if condition.op == "cmp" and parts:
        monomials = (m for m, _ in summands(condition.args[0]))
        uses = ([(a.op, n) for a, n in factors(m) if a.free & values] for m in monomials)
        is_linear = all(use == [("var", 1)] for use in uses)
        return is_linear and condition.data in (NIL, NEG | NIL, NIL | POS)
    if condition.op == "or" and len(parts) > 1:
        return False
    return all(_survives_sums(part, values) for part in parts)
