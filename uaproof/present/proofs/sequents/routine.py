"""The shape of a statement of the logic, and whether a reader can do without it."""

from uaproof.kernel.core.terms import NEG, NIL, POS, ZERO, Term, negation
from uaproof.present import quantifiers
from uaproof.present.proofs.aims import as_said, conjuncts, denial
from uaproof.present.proofs.facts import Known

ARITHMETIC = frozenset({"cmp", "num", "var", "sum", "floor", "and", "or", "not"})


def implication(goal: Term) -> tuple[list[Term], Term]:
    """Its premises and conclusion. Of conditions that cannot all hold, the last is denied."""
    if goal.op == "not" and goal.args[0].op == "and":
        return list(goal.args[0].args[:-1]), denial(goal.args[0].args[-1])
    if split := quantifiers.implication(goal):
        premises, conclusion = implication(split[1])
        return [*split[0], *premises], conclusion
    return [], goal


def innermost(statement: Term) -> Term:
    """What a statement concludes, under its quantifiers and premises."""
    statement = as_said(implication(statement)[1])
    return innermost(statement.args[0]) if statement.op == "forall" else statement


def opened(goal: Term) -> list[Term]:
    """What is to be shown, also once the premises of its implications are assumed."""
    found = [goal, *conjuncts(goal)]
    for premises, conclusion in map(implication, conjuncts(goal)):
        found += opened(conclusion) if premises else []
    return found


def is_positive(t: Term) -> bool:
    """Whether it is built from exponentials by sums, products and quotients."""
    if t.op in ("bigsum", "total", "guard"):
        return is_positive(t.args[0])
    if t.op == "mul" or (t.op == "sum" and min(t.data) > 0):
        return all(map(is_positive, t.args))
    return t.op == "exp" or (t.op == "num" and t.data > 0)


def is_routine(statement: Term, known: Known, *, asked: bool = False) -> bool:
    """Whether it is arithmetic on sizes and indices, or only says that a formula has a value.

    A sign is no such thing if it is `asked` for.
    """
    core = innermost(statement)
    if len(parts := conjuncts(core)) != 1:
        return all(is_routine(part, known, asked=asked) for part in parts)
    if core.ops <= ARITHMETIC or core.op in ("exists", "continuous") or known.has(core):
        return True
    if core.op == "or":
        tests = [option.args[0] if option.op == "and" else option for option in core.args]
        is_by_cases = any(negation(test) in tests for test in tests)
        return is_by_cases or any(option.op == "exists" for option in core.args)
    if core.op == "cmp" and core.args[1] is ZERO:
        is_plain = not asked and core.data & ~NIL == POS and is_positive(core.args[0])
        return is_plain or core.data == NEG | POS
    return False
