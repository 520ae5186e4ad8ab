"""Steps of alternating sign on the number of ones among some bits."""

from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.core.logic import at, fold
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    LOGICAL,
    ONE,
    ZERO,
    Term,
    any_of,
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


def by_parity(task: Task, output: Term) -> list[Block]:
    """The output for an even and for an odd number of ones; or nothing."""
    k, ones = (var(fresh(stem, output, task.domain)) for stem in "kS")
    count = _number_of_ones(task.domain, k)
    parts = linear_parts(output, frozenset(task.inputs))
    sums = [(t, c) for t, c in parts if t.free]
    if count is None or len(sums) != 1 or sums[0][0].op != "bigsum":
        return []
    units, scale = sums[0]

    def counted(t: Term) -> Term:
        return ones if (at(t, k), t.args[1:]) == (at(count, k), count.args[1:]) else t

    term = rewrite(at(units, k), "bigsum", counted)
    steps = [t for t in subterms(term) if t.op == "step"]
    weight = rewrite(term, "step", lambda _: ONE)
    if len(steps) != 1 or term.ops & LOGICAL or units.args[1:] != count.args[1:]:
        return []
    (unit,), offset = steps, normal(steps[0].args[0] - ones + k)
    is_product = normal(term - weight * unit) is ZERO
    if not (is_product and _alternates(weight, k) and offset.op == "num" and 0 < offset.data < 1):
        return []
    even = normal(sum((t * c for t, c in parts if not t.free), ZERO))
    first = normal(scale * weight, {k.data: ONE})
    return [
        Paragraph(
            *("The number of ones, ", compare(ones, "==", count), ", is a whole number from 0 to "),
            *(count.args[2], ". So the unit ", unit, " is 1 if ", compare(k, "<=", ones)),
            *(
                ", and is 0 otherwise. That leaves just the first ",
                ones,
                " of the output's weights:",
            ),
        ),
        Display(first, ", ", normal(-first), ", ", first, ", ", normal(-first), ", …"),
        Paragraph(
            *("They cancel in pairs. So with the bias, the output is ", even, " if ", ones),
            *(" is even, and ", collected(even + first), " if it is odd, as required."),
        ),
    ]
