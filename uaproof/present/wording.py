"""Propositions in English, as the docstrings of `kernel.claims` and `kernel.tasks` define them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from flint import fmpq

from uaproof.errors import InvalidInput, Rejected
from uaproof.kernel.claims import propositions as claims
from uaproof.kernel.claims.finite import is_finite
from uaproof.kernel.claims.propositions import Count, Not, Proposition, Subject
from uaproof.kernel.claims.tasks import Family, Stack, Table, Task
from uaproof.kernel.claims.universal import Universal, is_vector, vector
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.logic import at
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    LOGICAL,
    NIL,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    apply,
    fresh,
    num,
    subterms,
    var,
)
from uaproof.present import scopes
from uaproof.present.document import Inline, series
from uaproof.present.naming import has_a_name, is_as_written
from uaproof.present.networks import activation_name
from uaproof.present.quantifiers import choice, whole_range
from uaproof.present.scopes import Words as Words
from uaproof.present.scopes import quoted as quoted
from uaproof.present.text import capital, listed, natural, numeral, plural

MOST_CELLS = 160
"""A table with more entries is quoted by its first rows."""
MOST_FORMULAS = 24

_ANY_DEPTH = "one or more hidden layers"

_SPACES = {2: "plane", 3: "space"}
_AFFINE = " and an affine output"


def _item(t: Term) -> Words:
    if not is_vector(t):
        return [quoted(t)]
    return ["[", *_item(t.args[0]), " for ", var(t.data[0]), " from 1 to ", quoted(t.args[1]), "]"]


def _counted(count: Term, noun: str) -> Words:
    return [quoted(count), f" {noun}{'s' * (count is not ONE)}"]


def formulas(terms: Sequence[Term]) -> Words:
    shown = series(map(_item, terms[:MOST_FORMULAS]), ", ")
    return shown + [f", … ({len(terms):,} in all)"] * (len(terms) > MOST_FORMULAS)


def _vector(terms: Sequence[Term]) -> Words:
    return formulas(terms) if len(terms) == 1 else ["(", *formulas(terms), ")"]


def _inputs(names: Sequence[str]) -> Words:
    return (
        [f"the input{'s' * (len(names) > 1)} ", *scopes.variables(names)] if names else ["no input"]
    )


def _units(activation: Term, amount: str, one: bool = False) -> Words:
    name, noun = activation_name(activation), "unit" if one else "units"
    if name.isidentifier() and name != "pi":
        return [f"{amount} {name} {noun}"]
    return [f"{amount} {noun} with the activation ", var("x"), " ↦ ", quoted(activation)]


def _options(family: Family, *, hidden: bool, first: str = "") -> str:
    options = [first] * bool(first) + ["the output also sees the inputs"] * (family.skip and hidden)
    if not family.has_output_bias:
        only = family.bias or family.hidden is not None
        options.append("the output has no bias" if only else "no unit has a bias")
    if family.nonnegative:
        options.append("the free weights, but not the biases, are nonnegative")
    return f" ({'; '.join(options)})" if options else ""


def network(family: Family) -> Words:
    """A member of the family, without an article."""
    if family.hidden is not None:
        units = formulas([_activated(family.activation, unit) for unit in family.hidden])
        return [
            "network with the fixed hidden units ",
            *units,
            _AFFINE,
            _options(family, hidden=True),
        ]
    if family.stack:
        return [
            "network with ",
            *_stacked(family, family.stack),
            _AFFINE,
            _options(family, hidden=True),
        ]
    if not family.widths:
        return ["affine network", _options(family, hidden=False, first="no hidden layer")]
    layers = []
    for width, same in groupby(family.widths):
        depth = len(list(same))
        amount = "any number of" if width is None else f"at most {width}"
        start = "one hidden layer of " if depth == 1 else f"{depth} hidden layers of "
        layers.append([start, *_units(family.activation, amount, width == 1)])
    return ["network with ", *series(layers, ", then "), _AFFINE, _options(family, hidden=True)]


def _activated(activation: Term, unit: Term) -> Term:
    if not is_vector(unit):
        return apply(activation, unit)
    index = fresh(unit.data[0], activation, unit)
    return vector(index, unit.args[1], apply(activation, at(unit, var(index))))


def _stacked(family: Family, stack: Stack) -> Words:
    def units(width: Term | None) -> Words:
        amount: Words = ["at most ", quoted(width)] if width else ["any number of"]
        return [*amount, *_units(family.activation, "", width is ONE)]

    if len(stack.widths) == 1 and stack.depth is not ONE:
        depth = [quoted(stack.depth), " hidden layers"] if stack.depth else [_ANY_DEPTH]
        return [*depth, " of ", *units(stack.widths[0])]
    layers = series((["one hidden layer of ", *units(width)] for width in stack.widths), ", then ")
    if stack.depth is ONE:
        return layers
    times = [quoted(stack.depth), " times"] if stack.depth else ["any number of times from 1"]
    return [*layers, ", all repeated ", *times, ","]


def _class(name: str) -> str:
    return name if name.isalnum() else repr(name)


def _class_one(table: Table) -> str:
    """Which name is class 1, in each column whose two classes have names."""
    return "".join(
        f"; class 1{f' of output {k}' * (len(table.class_one) > 1)} is {_class(name)}"
        for k, name in enumerate(table.class_one, 1)
        if name is not None
    )


def _row_target(task: Task, row: Sequence[fmpq]) -> str:
    """The last columns of a row, as the user wrote them."""
    if task.classes:
        return listed(_class(name) for name, wins in zip(task.classes, row, strict=True) if wins)
    return _tuple(row)


def _tuple(row: Sequence[fmpq]) -> str:
    shown = [numeral(v) for v in row[:MOST_CELLS]] + ["…"] * (len(row) > MOST_CELLS)
    return shown[0] if len(shown) == 1 else f"({', '.join(shown)})"


def table_rows(table: Table, task: Task | None = None) -> str:
    size = table.points.shape[1]
    width = size + table.targets.shape[1]
    shown = len(table) if len(table) * width <= MOST_CELLS else 2 * (width <= 12)
    points = [table.points.row(i) for i in range(shown)]
    bits = size >= 4 and shown == len(table) and all(v in (0, 1) for p in points for v in p)
    rows = [
        f"{''.join(map(str, point)) if bits else _tuple(point)} → "
        + (_row_target(task, table.targets.row(i)) if task else _tuple(table.targets.row(i)))
        for i, point in enumerate(points)
    ]
    return ", ".join(rows + ["…"] * (shown < len(table))) + " (one bit for each column)" * bits


def _tolerance(task: Task) -> Inline:
    return "ε" if isinstance(task.within, str) else quoted(task.within)


def _listed_vector(condition: Term) -> str | None:
    """The vector, if the condition gives each of its entries a list of values."""
    if condition.op != "forall" or condition.data[1] != "whole" or condition.args[0].op != "or":
        return None
    (body, low, high), index = condition.args, var(condition.data[0])
    if any(t.op != "cmp" or t.data != NIL or t.args[1].op != "num" for t in body.args):
        return None
    entry, *others = {t.args[0] for t in body.args}
    if others or entry.op != "apply" or entry.args != (index,) or low is not ONE:
        return None
    return entry.data if scopes.shape_of(entry.data) == (high,) else None


def _is_finite(task: Task) -> bool:
    counted = whole_range(task.domain.args) if task.domain.op == "and" else None
    if counted and [counted[0]] == list(map(var, task.inputs)):
        return True
    if task.domain.ops & LOGICAL:
        parts = task.domain.args if task.domain.op == "and" else [task.domain]
        return set(task.inputs) <= set(map(_listed_vector, parts))
    with suppress(InvalidInput, Rejected):
        return is_finite(task.domain, task.inputs)
    return False


def _is_total(formula: Term) -> bool:
    if formula.ops & LOGICAL:
        return defined(formula) is TRUE
    with suppress(InvalidInput, Rejected):
        return normal(defined(formula)) is TRUE
    return False


def matching(task: Task) -> Words:
    """What a network must do, from the verb on."""
    target, bound = task.target, _tolerance(task)
    if isinstance(target, Table):
        rows = f"the {plural(len(target), 'row')} of this table"
        tail: Words = [" on ", *_inputs(task.inputs), f": {table_rows(target, task)}"]
        tail += [" (where the domain is ", quoted(task.domain), ")"] * (task.domain is not TRUE)
        if not task.classifies:
            return [*_closeness(task, [f"the values in {rows}"]), *tail]
        how = (
            "the class whose output is strictly largest"
            if task.classes
            else "1 if positive, 0 if negative"
        )
        slack: Words = [", within ", bound, ","] if task.within is not ZERO else []
        order = f"; the outputs are for {listed(map(_class, task.classes))}" if task.classes else ""
        order += _class_one(target)
        return [f"gives the right class ({how}{order})", *slack, f" to each of {rows}", *tail]
    domain = scopes.domain(task.inputs, task.domain)
    if not task.classifies:
        where = " for " if task.norm == "max" else ", taken uniformly over "
        return [*_closeness(task, _vector(target)), where, *domain]
    verb = "is positive" if len(target) == 1 else "has outputs that are positive, in turn,"
    region: Words = [*_vector(target), *[" holds"] * (len(target) == 1 and has_a_name(target[0]))]
    signs: Words = [
        f"{verb} where ",
        *region,
        " (class 1), and negative elsewhere (class 0), for ",
        *domain,
    ]
    if task.within is not ZERO:
        measure = {1: "length", 2: "area"}.get(len(task.inputs), "volume")
        return [*signs, f", apart from a set of {measure} at most ", bound]
    if _is_finite(task):
        return signs
    if task.edges:
        return [*signs, ", edges included"]
    return [*signs, ", apart from edges (a set with no interior relative to the domain)"]


def _closeness(task: Task, target: Words) -> Words:
    each = " in each output" * (task.outputs > 1)
    if task.norm != "max":
        kind = "mean absolute" if task.norm == "mean" else "root-mean-square"
        pooled = ", averaged over its outputs too," * (task.outputs > 1)
        return [f"has a {kind} error{pooled} of at most ", _tolerance(task), " against ", *target]
    if task.within is ZERO:
        return ["equals ", *target]
    return ["is within ", _tolerance(task), f"{each} of ", *target]


def _holds(p: claims.Holds, *outer: Words) -> Words:
    whole, every = all_of([p.domain, p.formula]), list(outer)
    if smooth := sorted({t.data[0] for t in subterms(whole) if t.op == "smooth"}):
        noun = "all smooth functions" if smooth[1:] else "every smooth function"
        every.append([f"{noun} {listed(smooth)}"])
    names = [*p.inputs, *sorted(whole.free - set(p.inputs) - scopes.outer_names(), key=natural)]
    if is_as_written() and not every and (point := scopes.point(names, p.domain)):
        return ["at ", *point, ": ", *_assertion(p.formula)]
    if p.domain is TRUE and (found := scopes.over_arrays(p.formula, names)):
        return _quantified([*every, *found[0]], (), found[1])
    own, conditions = scopes.ranges(names, [p.domain])
    return scopes.with_arrays_once(_quantified([*every, *own], conditions, _assertion(p.formula)))


def _assertion(formula: Term) -> Words:
    if not is_as_written():
        return [quoted(formula), "" if _is_total(formula) else " is defined and true"]
    if options := choice(formula):
        test, then, otherwise = map(quoted, options)
        return ["if ", test, " then ", then, ", and otherwise ", otherwise]
    return scopes.asserted(formula)


def _quantified(every: Sequence[Words], conditions: Sequence[Term], body: Words) -> Words:
    if every:
        return ["for ", *series(every), *scopes.provided(conditions), ": ", *body]
    return ["if ", quoted(all_of(conditions)), ", then ", *body] if conditions else body


def _parameters(s: claims.Parameters) -> Words:
    family = s.family
    if family.hidden is not None:
        layers: Words = [f"{plural(len(family.hidden), 'fixed hidden unit')}"]
    else:
        blocks = ([*_counted(d, "hidden layer"), " of width ", quoted(w)] for w, d in s.blocks)
        layers = series(blocks, ", then ") or ["no hidden layer"]
    ends = _counted(s.inputs, "input"), layers, _counted(s.outputs, "output")
    options = _options(family, hidden=bool(s.blocks) or family.hidden is not None)
    return ["the number of free weights and biases in a network with ", *series(ends), options]


def _cutting(cells: claims.Cells) -> Words:
    """Such as "the zero sets of x, y cut the plane"."""
    is_all = cells.domain is TRUE and not any(map(scopes.shape_of, cells.inputs))
    where = ["the set of ", *scopes.domain(cells.inputs, cells.domain)]
    if is_all and (space := _SPACES.get(len(cells.inputs))):
        where = [f"the {space} of all (", *scopes.variables(cells.inputs), ")"]
    return ["the zero sets of ", *formulas(cells.hidden), " cut ", *where]


def subject(s: Subject) -> Words:
    """What is counted, from "the" on."""
    match s:
        case claims.Cells():
            return ["the number of cells with interior into which ", *_cutting(s)]
        case claims.Pieces():
            of = _vector(s.outputs)
            return [
                "the number of affine pieces of ",
                *of,
                ", over ",
                *scopes.domain(s.inputs, s.domain),
                ",",
            ]
        case claims.MostPieces():
            over = [", over ", *scopes.domain(s.inputs, s.domain), ","]
            return ["the greatest number of affine pieces of any ", *network(s.family), *over]
        case claims.Labellings():
            of = scopes.domain(s.inputs, s.domain)
            by = [" that some ", *network(s.family), " produces"]
            return ["the number of labellings in two classes of ", *of, *by]
        case claims.MostLabellings():
            points = _counted(s.point_count or num(s.points), "point")
            shape = scopes.shape_of(s.inputs[0]) or (num(len(s.inputs)),)
            start = "the greatest number of labellings in two classes, over all sets of "
            sets = [start, *points, " in ", *_counted(shape[0], "dimension")]
            return [*sets, ", that some ", *network(s.family), " produces"]
        case claims.Parameters():
            return _parameters(s)
    layer = [*_units(s.family.activation, "of"), _AFFINE, _options(s.family, hidden=True)]
    every = "for every ε > 0 " * (s.task.within == "any")
    least = [
        "the least width (0 for no hidden layer) at which ",
        every,
        "some network with one hidden layer ",
    ]
    return [*least, *layer, " ", *matching(s.task), ","]


def bounds(count: Count) -> Words:
    """Such as "exactly 4"."""
    if count.low is count.high:
        return ["exactly ", quoted(count.low)] if count.low else ["a whole number, to be found"]
    ends = (("at least ", count.low), ("at most ", count.high))
    return series([words, quoted(end)] for words, end in ends if end)


def _outputs(p: claims.Contains | claims.HoldsForAll) -> Words:
    count = p.output_count or num(p.outputs)
    return [] if count is ONE else [", with ", *_counted(count, "output")]


def _universal(claim: Universal) -> Words:
    with scopes.within(claim):
        body, (every, given) = claim.body, scopes.sizes_and_functions(claim)
        if isinstance(body, claims.Holds):
            inputs, domain = (*claim.parameters, *body.inputs), all_of([*given, body.domain])
            return _holds(replace(body, inputs=inputs, domain=domain), *every)
        own, conditions = scopes.ranges(claim.parameters, given)
        return _quantified([*every, *own], conditions, clause(body))


def clause_in(names: Sequence[str], claim: Proposition) -> Words:
    """The clause of a claim, some of whose sizes have been quantified already."""
    if not isinstance(claim, Universal):
        return clause(claim)
    with scopes.within(claim):
        return clause(replace(claim, sizes=tuple(s for s in claim.sizes if s.name not in names)))


def clause(proposition: Proposition) -> Words:
    """The proposition, without a capital or a full stop. It says nothing of ties."""
    denied = isinstance(proposition, Not)
    p = proposition.inner if isinstance(proposition, Not) else proposition
    if isinstance(p, claims.Possible):
        every = ("for some ε > 0, " if denied else "for every ε > 0, ") * (p.task.within == "any")
        return [every, "no " if denied else "some ", *network(p.family), " ", *matching(p.task)]
    if isinstance(p, claims.Dense):
        compact = [
            "some compact set" if denied else "every nonempty compact set, in every dimension"
        ]
        return [
            "networks with one hidden layer ",
            *_units(p.activation, "of any number of"),
            " do not approximate" if denied else " approximate",
            " every continuous function, uniformly and as closely as one likes, on ",
            *(compact if p.every_domain else ["the set of ", *scopes.domain(p.inputs, p.domain)]),
        ]
    return ["it is false that ", *clause(p)] if denied else _asserted(p)


def _asserted(p: Proposition) -> Words:
    match p:
        case Universal():
            return _universal(p)
        case claims.Holds():
            return _holds(p)
        case claims.HoldsForAll():
            called = ", called net" + (
                " (its first output, unless [k] picks another)" * (p.outputs > 1)
            )
            on = [
                " on ",
                *_inputs(p.inputs),
                *_outputs(p),
                called,
                "," * bool(p.statement.formula.free),
            ]
            return _holds(p.statement, ["every ", *network(p.family), *on])
        case claims.Matches():
            every = "for every ε > 0, " * (p.task.within == "any")
            name = "the score " if p.task.classifies else "the network "
            return [every, name, *_vector(p.outputs), " ", *matching(p.task)]
        case claims.Contains():
            on = [" on ", *_inputs(p.inputs), *_outputs(p)]
            return [
                "every ",
                *network(p.other),
                *on,
                " is the same function as some ",
                *network(p.family),
            ]
        case claims.Tabulates():
            return _tabulates(p)
        case Count():
            return [*subject(p.subject), " is ", *bounds(p)]
        case claims.Exists():
            return ["some real values satisfy ", quoted(all_of(p.conditions))]
        case claims.All():
            return series(map(clause, p.parts), "; and ")
    raise TypeError(f"no wording for {type(p).__name__}")


def _tabulates(p: claims.Tabulates) -> Words:
    labels: Words = ["The last column is not checked"]
    if p.region is not None:
        labels = [
            "A row's class is 1 if the condition ",
            quoted(p.region),
            " holds in its cell and 0 if not, apart from edges",
        ]
    return [
        "the table has one row for each cell with interior into which ",
        *_cutting(p.cells),
        ", and no other row; a 1 in a column is the positive side of that formula. ",
        *labels,
        f". The table has {plural(len(p.table), 'row')}: {table_rows(p.table)}",
        _class_one(p.table),
    ]


def sentence(words: Sequence[Inline]) -> Words:
    """The words with a capital and a full stop."""
    first, *rest = [part for part in words if part != ""]
    return [capital(first) if isinstance(first, str) else first, *rest, "."]
