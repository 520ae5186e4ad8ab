"""Witnesses for a conclusion that something exists, where no term at hand suggests one."""

from collections.abc import Iterator
from itertools import islice

from uaproof.kernel.core.logic import at
from uaproof.kernel.core.rules.quantifiers import instance
from uaproof.kernel.core.terms import Term, negation, var
from uaproof.search.logic.arrays import related_vectors
from uaproof.search.logic.context import Context, Strategy
from uaproof.search.logic.instances import instantiate
from uaproof.search.logic.syntax import inner_terms, is_closed, slope_and_rest

MOST_WITNESSES = 12
"""Those that are tried. Small examples rule out most of them at once."""


def try_witnesses(context: Context, prove: Strategy) -> Iterator[None]:
    """Yield if the conclusion could be proved at a witness."""
    if not context.goals or (denial := context.goals[-1]).statement.op != "forall":
        return
    is_array = denial.form.data[1:] == ("function",)
    values = (
        related_vectors(denial.form)
        if is_array
        else _solutions_at_first_index(context, denial.form)
    )
    for value in islice(dict.fromkeys(values), MOST_WITNESSES):
        with context.hiding([denial]):
            is_witness = context.establish(negation(instance(denial.statement, (value,))), prove)
        if is_witness:
            instantiate(context, denial.statement, value)
            yield
            return


def _solutions_at_first_index(context: Context, universal: Term) -> Iterator[Term]:
    """Numbers that solve the first of the equations between the entries of two vectors."""
    if universal.op != "forall":
        return
    unknown = var(context.fresh("real"))
    for each in inner_terms(context.form(at(universal, unknown))):
        if each.op == "forall" and each.args[1:] and is_closed(each):
            for t in inner_terms(context.form(at(each, each.args[1]))):
                line = slope_and_rest(t.args[0], unknown) if t.op == "cmp" else None
                if line and is_closed(t):
                    yield context.form(-line[1] / line[0])
