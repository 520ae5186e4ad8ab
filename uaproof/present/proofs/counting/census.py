"""Lists of cells and pieces, and a table against the cells."""

from collections.abc import Iterable

from flint import fmpq

from uaproof.kernel.claims.propositions import Cells, Count, Pieces, Proposition, Tabulates
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect, stance
from uaproof.kernel.core.terms import (
    NIL,
    POS,
    TRUE,
    Term,
    num,
)
from uaproof.kernel.geometry.polyhedra import Polyhedron
from uaproof.kernel.geometry.rules.census import (
    CellEnumeration,
    Pattern,
    candidates,
    cells_of_space,
    row_patterns,
)
from uaproof.present.document import (
    MOST_ROWS,
    Block,
    Grid,
    Line,
    Paragraph,
    sample_size,
)
from uaproof.present.points import at, coordinates
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.proofs.counting.sides import is_inside
from uaproof.present.text import listed, plural

MOST_CELLS = 300
"""Cells up to which it is worth listing the first."""


def _bits(pattern: Pattern) -> str:
    return "".join("1" if sign == POS else "?" if sign == NIL else "0" for sign in pattern)


def _row(claim: Tabulates, index: int) -> str:
    return claim.table.row_names[index] if claim.table.row_names else f"row {index + 1}"


def inside(cell: Polyhedron) -> tuple[fmpq, ...]:
    """A point of the cell with round coordinates, if there is one near its middle."""
    middle = cell.inside()
    for scale in (1, 2, 4, 10, 100):
        near = tuple(fmpq((v * scale + fmpq(1, 2)).floor(), scale) for v in middle)
        if is_inside(near, cell.walls):
            return near
    return middle


def _faults(claim: Tabulates, step: CellEnumeration) -> tuple[list[str], list[Pattern]]:
    """What is wrong with the rows, and the cells that have none."""
    cells, first = set(step.patterns(claim.cells)), dict[Pattern, int]()
    faults = []
    for index, pattern in enumerate(row_patterns(claim)):
        if pattern not in cells:
            faults.append(f"{_row(claim, index)} ({_bits(pattern)}) is no cell")
        elif first.setdefault(pattern, index) != index:
            faults.append(f"{_row(claim, index)} repeats {_row(claim, first[pattern])}")
    return faults, sorted(cells - first.keys())


def _some(items: list[str]) -> str:
    return listed(items if len(items) <= 4 else [*items[:3], f"{len(items) - 3:,} more"])


def _table_findings(node: Node, claim: Tabulates, step: CellEnumeration) -> Findings:
    if isinstance(node.goal, Tabulates):
        labels = ", with the right class" * (claim.region is not None)
        return Findings(
            f"There are {plural(len(claim.table), 'cell')}, and each has one row{labels}."
        )
    faults, missing = _faults(claim, step)
    if not faults and not missing:
        index, found = step.row or 0, node.children[-1].findings()
        label = int(bool(claim.table.targets.row(index)[0]))
        where = f"at {at(found.point)}" if found.point else "in part of its cell"
        wrong = f"{_row(claim, index)} has class {label}, and the region gives {1 - label} {where}"
        return Findings(f"The rows are the cells, but {wrong}.", point=found.point)
    sentences = [f"In the table, {_some(faults)}."] if faults else []
    point: dict[str, Term] = {}
    if missing:
        cells = _some([_bits(pattern) for pattern in missing])
        sentences.append(f"No row stands for the cell{'s' * (len(missing) > 1)} {cells}.")
        found_cells, complete = candidates(claim.cells)
        if complete:
            point = dict(
                zip(claim.cells.inputs, map(num, inside(found_cells[missing[0]])), strict=True)
            )
    return Findings(" ".join(sentences), point=point)


def findings(node: Node) -> Findings:
    claim = stance(node.goal, Proposition)[1]
    if isinstance(claim, Tabulates):
        return _table_findings(node, claim, expect(node.step, CellEnumeration))
    return Findings()


def _cells(subject: Cells, node: Node, table: Tabulates | None) -> Iterable[Block]:
    from uaproof.present.proofs.counting.cells import as_orderings, one_at_a_time

    step = expect(node.step, CellEnumeration)
    if table is None and (blocks := as_orderings(subject)):
        yield from blocks
        return
    if table is None and subject.domain is TRUE and cells_of_space(subject) > MOST_CELLS:
        yield Paragraph(
            "Add the hyperplanes one at a time. Each new one adds a cell for every part into which "
            "the earlier ones cut it, and those parts are counted in the same way."
        )
        return
    (found, complete), patterns = candidates(subject), step.patterns(subject)
    if complete and len(subject.hidden) <= MOST_ROWS and len(patterns) <= MOST_CELLS:
        yield from one_at_a_time(subject, patterns)
        if table is None:
            return
        yield Paragraph(
            "Here they are. A 1 marks the positive side of a formula, and a 0 the other."
        )
    else:
        yield Paragraph(
            "A cell is fixed by the sign of each formula; write 1 for positive and 0 for negative. "
            f"Cutting by one formula after another leaves {plural(len(found), 'cell')}."
            + " Only those below meet the domain."
            * (len(patterns) < len(found))
        )
    header: list[Line] = ["sides", "a point in it", *["its row's name"] * bool(table)]
    listing = row_patterns(table) if table else []
    region = table.region if table and complete else None
    if region is not None and isinstance(node.goal, Tabulates):
        yield Paragraph(
            "The region's border lies on these zero sets, so the class is the same all over a "
            "cell, apart from edges. Hence one point of each cell tells its class."
        )
    header += ["class there"] * (region is not None)
    rows = []
    for pattern in patterns[: sample_size(len(patterns))]:
        if complete:
            row = [_bits(pattern), coordinates(map(num, inside(found[pattern])))]
        else:
            row = [_bits(pattern), at(node.children[list(found).index(pattern)].findings().point)]
        if table:
            row.append(
                listed(_row(table, i) for i, p in enumerate(listing) if p == pattern) or "missing"
            )
        if region is not None:
            point = dict(zip(subject.inputs, map(num, inside(found[pattern])), strict=True))
            row.append(str(int(normal(region, point) is TRUE)))
        rows.append(row)
    yield Grid(header, rows, len(patterns))


def explain(node: Node) -> Iterable[Block]:
    claim = stance(node.goal, Proposition)[1]
    if isinstance(claim, Tabulates):
        yield from _cells(claim.cells, node, claim)
        yield Paragraph(findings(node).reason)
    elif isinstance(subject := expect(claim, Count).subject, Pieces):
        from uaproof.present.proofs.counting.iterates import nested_zigzags
        from uaproof.present.proofs.counting.pieces import count_pieces

        yield from nested_zigzags(subject) or count_pieces(subject)
    else:
        yield from _cells(expect(subject, Cells), node, None)


def marks(node: Node) -> Iterable[Mark]:
    """The name of each row of a table, in its cell."""
    claim = stance(node.goal, Proposition)[1]
    if isinstance(claim, Tabulates):
        rows, found = row_patterns(claim), candidates(claim.cells)[0]
        for pattern in expect(node.step, CellEnumeration).patterns(claim.cells):
            names = [
                _row(claim, i).removeprefix("row ") for i, p in enumerate(rows) if p == pattern
            ]
            yield Mark(tuple(map(num, found[pattern].inside())), ", ".join(names) or "?")


register(CellEnumeration, explain=explain, findings=findings, marks=marks)
