"""A network on finitely many points."""

from collections.abc import Iterable, Mapping

from uaproof.kernel.analysis.laws import is_zero
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Matches, Not, Possible
from uaproof.kernel.claims.rules.rows import Rows
from uaproof.kernel.claims.tasks import Table, Task
from uaproof.kernel.core.functions import RIGID
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied, expect, stance
from uaproof.kernel.core.terms import (
    CONDITIONS,
    FALSE,
    TRUE,
    ZERO,
    Term,
    make,
    num,
    substitute,
    subterms,
    total,
    var,
)
from uaproof.present.document import MOST_ROWS, Block, Display, Grid, Line, Paragraph, plain
from uaproof.present.formulas import show
from uaproof.present.naming import has_a_name
from uaproof.present.networks import written_out
from uaproof.present.points import at, decimal, mismatch, value_text
from uaproof.present.proofs import Findings, Node, register
from uaproof.tactics.claims.rows import ContradictoryRows

MOST_INPUTS = 10
_FEW_POINTS, _MOST_POINTS = 4, 1024
"""A table between these sizes is worth grouping."""
_SIGN_DIGITS, _MOST_COLUMNS, _MOST_CALLS = 3, 12, 3
_ACTIVATIONS = frozenset({"step", "relu", "sigmoid", "tanh", "sign"})
_MOST_TIE_TESTS = 256
"""Points up to which it is worth finding out that no output is 0."""
_AT_EACH = "Work out the output at each point:"


def row_name(task: Task, index: int) -> str:
    """Such as "row r8" or "row 3"; empty for a point of a domain."""
    if not isinstance(task.target, Table):
        return ""
    return f"row {task.target.row_names[index] if task.target.row_names else index + 1}"


def _score(task: Task, value: Term) -> Line:
    """An output. For two classes, a few digits show its sign."""
    is_long = value.op != "num" and task.classifies and not task.classes and not value.free
    near = decimal(value, _SIGN_DIGITS) if is_long and value.ops <= RIGID else None
    return f"≈ {near}" if near else _cell(value)


def _cell(value: Term) -> Line:
    value = ZERO if value.op != "num" and not value.free and is_zero(value) else value
    return (value_text(value) or "?").replace("about ", "≈ ")


def target_cells(task: Task, wanted: tuple[Term, ...]) -> list[Line]:
    if task.classes:
        return [task.classes[wanted.index(TRUE)]]
    return [{TRUE: "1", FALSE: "0"}.get(t) or _cell(t) for t in wanted]


def _value_heads(task: Task) -> list[str]:
    """The headings of the outputs and of the targets."""
    if task.classes:
        return [*(f"output for {c}" for c in task.classes), "class"]
    suffixes = [f" {k + 1}" for k in range(task.outputs)] if task.outputs > 1 else [""]
    wanted = "class" if task.classifies else "target"
    return [f"{name}{suffix}" for name in ("output", wanted) for suffix in suffixes]


def _rule(task: Task, outputs: Iterable[Term]) -> Block:
    """What the reader is to see in a table of these outputs."""
    if task.classes:
        return Paragraph("So the output for the right class is always strictly largest.")
    if not task.classifies:
        close = "equal to" if task.within is ZERO else f"within {show(task.tolerance)} of"
        return Paragraph(f"So the output is always {close} the target.")
    above, below = "positive", "negative"
    if (task.size or 0) > _MOST_TIE_TESTS or ZERO in outputs:
        above, below = ("at least 0", below) if task.tie else (above, "at most 0")
    return Paragraph(f"So the output is {above} on class 1 and {below} on class 0.")


def _hidden_units(matches: Matches) -> dict[Term, Term]:
    """The inner units of a short nested formula, layer by layer, each with a name.

    Calls of the author's own functions are their own names.
    """
    outputs, inputs = matches.outputs, matches.task.inputs
    calls = [t for t in subterms(*outputs) if has_a_name(t) and t.free and t not in outputs]
    calls = [t for t in calls if t.op not in CONDITIONS]
    if 0 < len(calls) <= _MOST_CALLS:
        return {t: t for t in calls}
    depths: dict[Term, int] = {}
    for t in subterms(*outputs):
        depths[t] = max(map(depths.__getitem__, t.args), default=0) + (t.op in _ACTIVATIONS)
    units = [t for t in depths if t.op in _ACTIVATIONS and t not in outputs]
    is_short = len(inputs) + len(units) + 2 * len(outputs) <= _MOST_COLUMNS
    if max(depths.values()) < 2 or not is_short or any(name[0] == "h" for name in inputs):
        return {}
    return {t: var(f"h{k}") for k, t in enumerate(sorted(units, key=depths.__getitem__), 1)}


def _in_units(t: Term, units: Mapping[Term, Term]) -> Term:
    """With their names for the units inside it."""
    return make(t.op, tuple(units.get(a) or _in_units(a, units) for a in t.args), t.data)


def _layer_by_layer(matches: Matches, units: Mapping[Term, Term]) -> Iterable[Block]:
    yield Paragraph("Name the units, from the inside out:")
    yield from (Display(name, " = ", _in_units(t, units)) for t, name in units.items())
    for head, output in zip(_value_heads(matches.task), matches.outputs, strict=False):
        yield Display(f"{head} = ", _in_units(output, units))


def _grid(matches: Matches, units: Mapping[Term, Term]) -> Grid:
    task, size = matches.task, matches.task.size or 0
    inputs = task.inputs if len(task.inputs) <= MOST_INPUTS else ()
    named = not inputs or (isinstance(task.target, Table) and task.target.row_names is not None)
    header: list[Line] = [*["row"] * named, *map(var, inputs), *units.values()]
    rows = []
    for index in range(min(size, MOST_ROWS)):
        point, wanted = task.row(index)
        name = row_name(task, index).removeprefix("row ") or str(index + 1)
        shown = [*(point[n] for n in inputs), *(normal(unit, point) for unit in units)]
        given = [_score(task, normal(output, point)) for output in matches.outputs]
        rows.append([*[name] * named, *map(_cell, shown), *given, *target_cells(task, wanted)])
    return Grid([*header, *_value_heads(task)], rows, size)


def _sees_only_the_sum(matches: Matches) -> bool:
    """Whether the formula of the output shows that."""
    if not 1 < len(matches.task.inputs) <= MOST_INPUTS or len(matches.outputs) > 1:
        return False
    first, *others = map(var, matches.task.inputs)
    moved = substitute(written_out(matches.outputs[0]), {first.data: first - total(others)})
    return "net" not in moved.ops and normal(moved).free <= {first.data}


def _by_sum(matches: Matches, size: int) -> Grid | None:
    """One row for each sum of the inputs, if points with the same sum are alike."""
    task = matches.task
    if not _FEW_POINTS <= size <= _MOST_POINTS or task.outputs > 1 or len(task.inputs) < 2:
        return None
    found: dict[Term, tuple[Term, tuple[Term, ...]]] = {}
    for point, wanted in map(task.row, range(size)):
        row = normal(matches.outputs[0], point), wanted
        if found.setdefault(normal(total(point.values())), row) != row:
            return None
    if len(found) >= size or any(t.op != "num" for t in found):
        return None
    rows = [
        [t, _score(task, output), *target_cells(task, wanted)]
        for t, (output, wanted) in sorted(found.items(), key=lambda item: item[0].data)
    ]
    return Grid(
        [total(map(var, task.inputs)), "output", "class" if task.classifies else "target"], rows
    )


def along_one_sum(task: Task, inner: Term, net: Net) -> list[Block]:
    """The table for a network whose one input is this sum. Nothing if it would be too long."""
    size, (name,) = task.size or 0, net.inputs
    if size > _MOST_POINTS or len(task.inputs) > MOST_INPUTS:
        return []
    found = [(normal(inner, point), point, wanted) for point, wanted in map(task.row, range(size))]
    levels = sorted({(at.data, wanted) for at, _, wanted in found}, key=lambda level: level[0])

    def values(at: Term, wanted: tuple[Term, ...]) -> list[Line]:
        given = (_score(task, normal(output, {name: at})) for output in net.terms())
        return [at, *given, *target_cells(task, wanted)]

    end = _rule(task, (normal(t, {name: num(at)}) for at, _ in levels for t in net.terms()))
    is_function = len(dict(levels)) == len(levels) <= MOST_ROWS
    is_evident = bool(task.formulas) and inner is total(map(var, task.inputs))
    if is_function and size > _FEW_POINTS and (is_evident or size > MOST_ROWS):
        how = "The" if is_evident else f"Going through all {size:,} points shows that the"
        lead = f"{how} {'class' if task.classifies else 'target'} also depends only on "
        rows = [values(num(at), wanted) for at, wanted in levels]
        grid = Grid([var(name), *_value_heads(task)], rows)
        return [Paragraph(lead, var(name), ":"), grid, end]
    if size > MOST_ROWS or not task.formulas:
        return []
    rows = [[*point.values(), *values(at, wanted)] for at, point, wanted in found]
    grid = Grid([*map(var, (*task.inputs, name)), *_value_heads(task)], rows)
    return [Paragraph(_AT_EACH), grid, end]


def _clash(task: Task, step: ContradictoryRows) -> Findings:
    (point, wanted), (_, other) = task.row(step.first), task.row(step.second)
    rows = f"{row_name(task, step.first)} and {row_name(task, step.second)}"
    targets = " and ".join(", ".join(map(plain, target_cells(task, w))) for w in (wanted, other))
    kind = "classes" if task.classifies else "values"
    reason = f"Both {rows} have {at(point)}, with the {kind} {targets}. No output suits both."
    return Findings(reason, point=point)


def explain(node: Node) -> Iterable[Block]:
    if isinstance(node.goal, Not):
        yield Paragraph(findings(node).reason)
        return
    matches = expect(node.goal, Matches)
    task, size = matches.task, matches.task.size or 0
    is_plain = _sees_only_the_sum(matches)
    if (is_plain or size > MOST_ROWS) and (grid := _by_sum(matches, size)):
        how = "The output depends only on the sum of the inputs, and so does the target:"
        if not is_plain:
            how = f"Working out all {size:,} points shows that only the sum of the inputs matters:"
        yield from (Paragraph(how), grid)
    else:
        units = _hidden_units(matches) if size <= MOST_ROWS else {}
        is_named = all(name is unit for unit, name in units.items())
        yield from () if is_named else _layer_by_layer(matches, units)
        yield from (Paragraph(_AT_EACH), _grid(matches, units))
    points = (task.row(index)[0] for index in range(size))
    yield _rule(task, (normal(t, point) for point in points for t in matches.outputs))


def findings(node: Node) -> Findings:
    if isinstance(node.step, ContradictoryRows):
        return _clash(denied(node.goal, Possible).task, node.step)
    asserted, matches = stance(node.goal, Matches)
    task = matches.task
    if asserted:
        noun = "row" if isinstance(task.target, Table) else "point"
        return Findings(f"The network is right at every {noun} ({task.size:,} in all).")
    index = expect(node.step, Rows).row or 0
    point, wanted = task.row(index)
    name = row_name(task, index)
    place = f"In {name} ({at(point)})" if name else f"At {at(point)},"
    return Findings(f"{place} {mismatch(matches, point, wanted)}.", point=point)


register(Rows, ContradictoryRows, explain=explain, findings=findings)
