"""Steps that see only the number of ones among some bits: a threshold, or parity."""

from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.logic import at, fold
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    LOGICAL,
    ONE,
    ZERO,
    Term,
    any_of,
    combination,
    compare,
    conjuncts,
    fresh,
    rewrite,
    subterms,
    var,
)
from uaproof.present.document import Block, Display, Paragraph
from uaproof.present.proofs.general.gates import linear_parts
from uaproof.present.tidy import collected


def _number_of_ones(domain: Term, index: Term) -> Term | None:
    """The sum of a vector's entries, if the domain says that each is 0 or 1."""
    for part in conjuncts(domain):
        if part.op != "forall" or part.args[1:2] != (ONE,):
            continue
        condition = at(part, index)
        for entry in (t for t in subterms(condition) if t.op == "apply"):
            if condition is any_of(compare(entry, "==", bit) for bit in (0, 1)):
                return fold("bigsum", index.data, 1, part.args[2], entry)
    return None


def _alternates(weight: Term, k: Term) -> bool:
    """Whether it is a number times (-1)^k."""
    signs = [t for t in subterms(weight) if t.op == "pow" and normal(t.args[0] + 1) is ZERO]
    if len(signs) != 1 or (shift := normal(signs[0].args[1] - k)).op != "num" or shift.data.q != 1:
        return False
    factor = rewrite(weight, "pow", lambda _: ONE)
    return not factor.free and normal(rewrite(weight, "pow", lambda _: k) - factor * k) is ZERO


def by_counting_ones(task: Task, output: Term) -> list[Block]:
    """The output for each number of ones, if the task is met exactly; or nothing."""
    k, ones = (var(fresh(stem, output, task.domain)) for stem in "kS")
    count = _number_of_ones(task.domain, k)
    if count is None or task.within is not ZERO:
        return []

    def counted(t: Term) -> Term:
        return ones if (at(t, k), t.args[1:]) == (at(count, k), count.args[1:]) else t

    parts = linear_parts(rewrite(output, "bigsum", counted), frozenset({ones.data}))
    moving = [(t, c) for t, c in parts if t.free]
    if len(moving) != 1 or not moving[0][0].free.isdisjoint(task.inputs):
        return []
    (units, scale), bits = moving[0], count.args[2]
    bias = normal(combination((t, c) for t, c in parts if not t.free))
    if units.op == "step":
        blocks = _one_step(units, ones, bits, (bias, normal(bias + scale)))
    elif units.op == "bigsum" and units.args[1:] == (ONE, bits):
        blocks = _alternating_steps(scale * at(units, k), k, ones, bias)
    else:
        return []
    start = Paragraph(
        *("The number of ones, ", compare(ones, "==", count), ", is a whole number from 0 to "),
        *(bits, "."),
    )
    return [start, *blocks] if blocks else []


def _is_a_fraction(t: Term) -> bool:
    """Whether it is a number strictly between 0 and 1."""
    return t.op == "num" and 0 < t.data < 1


def _one_step(unit: Term, ones: Term, bits: Term, values: tuple[Term, Term]) -> list[Block]:
    """For a unit that switches just below a whole number, which may count from the last."""
    for origin in (ZERO, bits) if unit.args[0].ops.isdisjoint(LOGICAL) else ():
        offset = normal(unit.args[0] - ones + origin)
        if offset.op == "num" and offset.data.q != 1:
            least = collected(origin - offset.data.floor())
            relation = "==" if least is bits else ">="
            return [
                Paragraph(
                    *("So ", unit.args[0], " is positive if ", compare(ones, relation, least)),
                    *(", and negative otherwise. Hence the output is ", values[1], " in the "),
                    *("first case and ", values[0], " in the second, as required."),
                )
            ]
    return []


def _alternating_steps(term: Term, k: Term, ones: Term, bias: Term) -> list[Block]:
    """For a sum whose term number k switches just below k, with a weight that changes sign."""
    steps = [t for t in subterms(term) if t.op == "step"]
    if len(steps) != 1 or term.ops & LOGICAL:
        return []
    (unit,), weight = steps, rewrite(term, "step", lambda _: ONE)
    if normal(term - weight * unit) is not ZERO or not _alternates(weight, k):
        return []
    if not _is_a_fraction(normal(unit.args[0] - ones + k)):
        return []
    first = normal(weight, {k.data: ONE})
    return [
        Paragraph(
            *("So the unit ", unit, " is 1 if ", compare(k, "<=", ones), ", and is 0 otherwise. "),
            *("That leaves just the first ", ones, " of the output's weights:"),
        ),
        Display(first, ", ", normal(-first), ", ", first, ", ", normal(-first), ", …"),
        Paragraph(
            *("They cancel in pairs. So the output is ", bias, " if ", ones, " is even, and "),
            *(collected(bias + first), " if it is odd, as required."),
        ),
    ]
