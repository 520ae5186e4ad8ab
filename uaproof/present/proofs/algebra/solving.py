"""Equations that cannot all hold, as solving them one after another shows."""

from uaproof.kernel.core.polynomials import factors
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import NEG, NIL, ONE, POS, Term, compare, var
from uaproof.present.document import Block, Inline, Paragraph, series
from uaproof.present.proofs.aims import Aim, denial
from uaproof.present.proofs.sentences import MOST_PARTS
from uaproof.present.rational import factored
from uaproof.present.tidy import tidy


def by_solving(aim: Aim) -> list[Block]:
    """For a goal that one of several equations fails. Nothing unless each step is forced."""
    options = aim.goal.args if aim.goal.op == "or" else ()
    if not options or any(t.op != "cmp" or t.data != NEG | POS for t in options):
        return []
    equations = [denial(test) for test in options]
    blocks: list[Block] = [Paragraph("Suppose instead that ", *series(equations), ".")]
    solved = State.of(equations)
    blocks += [Paragraph("Then ", *_solution(solved), ".")] * bool(solved.solved)
    for _ in range(MOST_PARTS):
        if (forced := _forced(solved, aim.known)) is None:
            is_absurd = aim.knowing(*equations).known.absurd
            return [*blocks, Paragraph("That contradicts what was assumed.")] if is_absurd else []
        whole, others, zero = forced
        if zero is ONE:
            end = ", although no factor of that is 0."
            return [*blocks, Paragraph("What is left is ", compare(whole, "==", 0), end)]
        solved = State.of(equations := [*equations, compare(zero, "==", 0)])
        nonzero = series(compare(factor, "!=", 0) for factor in others)
        start = "What is left is ", compare(whole, "==", 0), ". As ", *nonzero
        blocks.append(Paragraph(*start, ", we get ", *_solution(solved), "."))
    return []


def _solution(state: State) -> list[Inline]:
    values = [compare(var(name), "==", tidy(v)) for name, v in sorted(state.solved.items())]
    return series(values)


def _forced(solved: State, known: State) -> tuple[Term, list[Term], Term] | None:
    """An equation in factors, those that are known not to be 0, and the one that is left, or 1."""
    for equation in (test for test in solved.literals() if test.data == NIL):
        whole = factored(equation.args[0])
        product = whole.args[0] if whole.op == "sum" and len(whole.args) == 1 else whole
        parts = [factor for factor, _ in factors(product)]
        others = [f for f in parts if not known.signs(known.normal(f)) & NIL]
        if others and len(parts) <= len(others) + 1:
            return whole, others, next((f for f in parts if f not in others), ONE)
    return None
