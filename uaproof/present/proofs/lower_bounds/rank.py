"""Too few hidden units for the rank of a matrix, or for sums that each need a unit."""

from collections.abc import Iterable, Iterator, Sequence

from flint import fmpq, fmpq_mat

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import TRUE, ZERO, X, combination, var
from uaproof.kernel.networks.hypotheses import max_norm_tolerance
from uaproof.kernel.networks.probes import Site
from uaproof.kernel.networks.rules.rank import Mix, Rank, UnitPigeonhole, mixed
from uaproof.present.document import Block, Display, Grid, Inline, Line, Paragraph
from uaproof.present.formulas import show
from uaproof.present.points import value_text
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.lower_bounds.bends import by_bends
from uaproof.present.proofs.lower_bounds.cancelling import degree_of
from uaproof.present.proofs.tolerance import with_decimal
from uaproof.present.text import numeral, plural

_POLYNOMIAL = frozenset({"num", "var", "sum", "mul"})
_MOST_ROWS = 2
"""Rows of a matrix whose entries are written out."""


def _written(task: Task, mix: Mix, function: str = "") -> list[Inline]:
    words: list[Inline] = []
    for weight, point, output in sorted(mix, key=lambda term: term[0] < 0):
        name = function or (f"N{output + 1}" if task.outputs > 1 else "N")
        size = "" if abs(weight) == 1 else f"{numeral(abs(weight))}*"
        sign = (" + " if words else "") if weight > 0 else " - " if words else "-"
        words.append(f"{sign}{size}{name}({', '.join(map(numeral, point))})")
    return words or ["0"]


def _wanted(task: Task, mix: Mix) -> str:
    value = normal(mixed(task, mix))
    return value_text(value) or show(value)


def _a_unit_for_each(family: Family, task: Task, mixes: Sequence[Mix]) -> Iterator[Block]:
    yield Paragraph(
        f"Suppose that a network N matches, and look at these {len(mixes)} sums. Each is positive "
        "for the target. It is so for N too, since errors within the tolerance change it by less."
    )
    rows = []
    for mix in mixes:
        change = normal(max_norm_tolerance(task) * sum((abs(c) for c, _, _ in mix), fmpq()))
        wanted = normal(mixed(task, mix))
        rows.append(
            [_written(task, mix), with_decimal(wanted, change), with_decimal(change, wanted)]
        )
    yield Grid(["sum", "for the target", "errors change it by at most"], rows)
    yield from by_bends(family, task, mixes) or [
        Paragraph(
            "The output bias cancels in each, so some hidden unit must add a positive amount. "
            "But trying each place where a unit can bend, and each way that it can face, shows "
            f"that none does so for two of the sums. So {len(mixes)} units are needed, "
            "which is too many."
        )
    ]


def _by_second_derivatives(family: Family, task: Task, step: Rank) -> list[Block]:
    """For one layer of squares against a quadratic, on a domain with interior; or nothing."""
    is_square = len(family.widths) == 1 and degree_of(family.activation) == 2
    if not is_square or task.within is not ZERO or len(task.formulas) != 1:
        return []
    points = [point for row in step.matrix for mix in row for _, point, _ in mix]
    middle = [sum(column, fmpq()) / len(points) for column in zip(*points, strict=True)]
    target, width = normal(task.formulas[0]), family.widths[0] or 0
    if not target.ops <= _POLYNOMIAL or Site(task.named(middle), ()).near(task.domain) is not TRUE:
        return []
    rows = [
        [normal(derivative(derivative(target, a), b)) for b in task.inputs] for a in task.inputs
    ]
    if any(entry.op != "num" for row in rows for entry in row):
        return []
    matrix = fmpq_mat([[entry.data for entry in row] for row in rows])
    if (rank := matrix.rank()) <= width:
        return []
    why = f"Its determinant is {numeral(matrix.det())}, so its" if rank == len(rows) else "Its"
    named = zip(task.inputs, rows, strict=True)
    return [
        Paragraph(
            "Look at the matrix of second partial derivatives. The activation has degree 2, so for "
            "a unit with the weights w1, w2, …, the entry in row i and column j is a constant "
            "times wi·wj. All rows are then multiples of one vector, so the rank is at most 1."
        ),
        Paragraph(
            "The network's matrix is a weighted sum of those of its units, and the rank of a sum "
            f"is at most the sum of the ranks. So its rank is at most {width}. But the target's "
            "matrix is"
        ),
        Grid(["", *map(var, task.inputs)], [[var(name), *row] for name, row in named]),
        Paragraph(f"{why} rank is {rank}. Hence no network equals the target."),
    ]


def _outputs_of_columns(step: Rank) -> list[int]:
    """The output of each column, if each row applies one sum to all of them; or nothing."""
    columns = [
        {k for mix in column for _, _, k in mix} for column in zip(*step.matrix, strict=True)
    ]
    sums = [{tuple((c, point) for c, point, _ in mix) for mix in row} for row in step.matrix]
    is_uniform = all(len(found) == 1 for found in (*columns, *sums))
    outputs = [min(found) for found in columns]
    return outputs if is_uniform and len(set(outputs)) == len(outputs) else []


def _by_dependence(family: Family, task: Task, step: Rank) -> list[Block]:
    """For more outputs than there are units to make them of; or nothing."""
    if not (outputs := _outputs_of_columns(step)):
        return []
    order, width = sorted(range(len(outputs)), key=outputs.__getitem__), family.widths[-1] or 0
    numbers = [outputs[i] + 1 for i in order]
    rest = "affine in the inputs" if family.skip else "constant" if family.has_output_bias else "0"
    layer = "narrowest" if family.activation is X else "last"
    rows: list[list[Line]] = []
    for i in order:
        row = step.matrix[i]
        room = normal(max_norm_tolerance(task) * sum(abs(c) for mix in row for c, _, _ in mix))
        entries = [_wanted(task, row[j]) for j in order]
        rows.append([f"D{outputs[i] + 1}", *entries, *[with_decimal(room)] * _has_room(task)])
    header = ["sum", *(f"of target {k}" for k in numbers), *["errors, at most"] * _has_room(task)]
    allowing = (
        " The last column is the tolerance times the total size of the coefficients in the row's "
        "sums. Errors can change the row by no more, and the diagonal entry is ahead by more than "
        "that."
    )
    return [
        Paragraph(
            "Suppose that a network matches, and write Nk for its output k. The outputs are made "
            f"from the {layer} hidden layer, which has at most {plural(width, 'unit')}. Any "
            f"{len(outputs)} linear combinations of its values are dependent, so for some "
            "weights, not all 0,"
        ),
        Display(combination((var(f"c{k}") * var(f"N{k}"), 1) for k in numbers), f" is {rest}."),
        Paragraph(f"Each of the following sums is 0 for a function f that is {rest}:"),
        *(
            Display(f"D{outputs[i] + 1}(f) = ", *_written(task, step.matrix[i][0], "f"))
            for i in order
        ),
        Paragraph(
            "Let ck be the weight of largest size. Apply Dk to that combination, and divide by ck. "
            "This shows that |Dk(Nk)| is at most the sum of |Dk(Nj)| over the other outputs j. But "
            "for the target the sums are:"
        ),
        Grid(header, rows),
        Paragraph(
            "In each row the diagonal entry outweighs the others "
            f"together.{allowing * _has_room(task)} So whichever k it is, we have a contradiction."
        ),
    ]


def _has_room(task: Task) -> bool:
    return max_norm_tolerance(task) is not ZERO


def _by_a_determinant(family: Family, task: Task, step: Rank) -> Iterator[Block]:
    size, width = len(step.matrix), family.widths[-1] or 0
    names = " Write N1, N2, … for its outputs." * (task.outputs > 1)
    yield Paragraph(
        f"Suppose that a network N matches.{names} Form a {size} by {size} matrix, in which "
        "each entry is a weighted sum of outputs:"
    )
    for i, row in enumerate(step.matrix[:_MOST_ROWS], 1):
        for j, mix in enumerate(row, 1):
            yield Display(f"row {i}, column {j}: ", *_written(task, mix))
    skip = " The weights cancel the inputs too, so the skip connection adds nothing." * family.skip
    yield Paragraph(
        "The other rows are alike. " * (size > _MOST_ROWS),
        "The output biases cancel in each entry. Multiplying out shows that each unit of the last "
        f"hidden layer adds a column times a row: a matrix of rank at most 1.{skip} With "
        f"{plural(width, 'unit')} the rank is at most {width}, so the determinant is 0. With the "
        "target in place of the network, the matrix is",
    )
    columns = [f"column {j + 1}" for j in range(size)]
    yield Grid(columns, [[_wanted(task, mix) for mix in row] for row in step.matrix])
    allowing = ", even after the errors that are allowed" * _has_room(task)
    yield Paragraph(
        f"Each diagonal entry outweighs the rest of its row{allowing}, and such a matrix "
        "has a determinant other than 0. That is a contradiction."
    )


def explain(node: Node) -> Iterable[Block]:
    possible = denied(node.goal, Possible)
    family, task = possible.family, possible.task
    if isinstance(node.step, UnitPigeonhole):
        return _a_unit_for_each(family, task, node.step.mixes)
    step = expect(node.step, Rank)
    simpler = _by_second_derivatives(family, task, step) or _by_dependence(family, task, step)
    return simpler or _by_a_determinant(family, task, step)


def findings(node: Node) -> Findings:
    if isinstance(node.step, UnitPigeonhole):
        count = len(node.step.mixes)
        return Findings(f"The target rises or bends in {count} places, which each need a unit.")
    width = denied(node.goal, Possible).family.widths[-1] or 0
    return Findings(
        f"The target has rank at least {len(expect(node.step, Rank).matrix)}, and a layer of "
        f"{plural(width, 'unit')} gives less."
    )


register(Rank, UnitPigeonhole, explain=explain, findings=findings)
