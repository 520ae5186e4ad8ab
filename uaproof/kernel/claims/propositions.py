"""Propositions: what a claim can say, and the goals of a proof.

`meaning` turns a claim into one proposition in which step(0) and ties have their values.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, TypeVar

from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.tasks import Family, Table, Task
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.goals import All as All
from uaproof.kernel.core.goals import Exists as Exists
from uaproof.kernel.core.goals import Not as Not
from uaproof.kernel.core.goals import Proposition as Proposition
from uaproof.kernel.core.goals import opposite_of as opposite_of
from uaproof.kernel.core.terms import (
    ONE,
    TRUE,
    Term,
    all_of,
    compare,
    make,
    negation,
    rewrite,
    subterms,
)


@dataclass(frozen=True)
class Holds(Proposition):
    """The formula is defined and true at every point of the domain, for all smooth functions."""

    inputs: tuple[str, ...]
    formula: Term
    domain: Term = TRUE

    def failure(self) -> Exists:
        return Exists((self.domain, negation(surely(self.formula))))


@dataclass(frozen=True)
class HoldsForAll(Proposition):
    """`statement` holds whichever network of the family its `member` terms stand for."""

    family: Family
    inputs: tuple[str, ...]
    outputs: int
    statement: Holds
    output_count: Term | None = None
    """The number of outputs, in place of `outputs`, if it is a term in the sizes."""


@dataclass(frozen=True)
class Matches(Proposition):
    """These outputs match the task. For classes they are scores: positive for class 1."""

    outputs: tuple[Term, ...]
    task: Task


@dataclass(frozen=True)
class Possible(Proposition):
    """Some network of the family matches the task; with within = "any", one for each tolerance."""

    family: Family
    task: Task


@dataclass(frozen=True)
class Contains(Proposition):
    """Every network of `other` is, as a function, some network of `family`."""

    family: Family
    other: Family
    inputs: tuple[str, ...]
    outputs: int = 1
    output_count: Term | None = None
    """The number of outputs, in place of `outputs`, if it is a term in the sizes."""


@dataclass(frozen=True)
class Dense(Proposition):
    """One hidden layer approximates each continuous function on the domain, uniformly."""

    activation: Term
    inputs: tuple[str, ...]
    domain: Term
    every_domain: bool = False
    """Whether it does so on every nonempty compact set, in every dimension, in place of one."""


@dataclass(frozen=True)
class Tabulates(Proposition):
    """The table has exactly one row for each cell, whose class is that of `region` if given.

    Column k is 1 where hidden[k] is positive. Labels are compared apart from edges.
    """

    cells: "Cells"
    table: Table
    region: Term | None = None


@dataclass(frozen=True)
class Cells:
    """The sign patterns of `hidden`, with no zero, whose part of the domain has interior."""

    inputs: tuple[str, ...]
    hidden: tuple[Term, ...]
    domain: Term = TRUE


@dataclass(frozen=True)
class Pieces:
    """The affine pieces of a function: cells that share a facet and an affine map are one."""

    inputs: tuple[str, ...]
    outputs: tuple[Term, ...]
    domain: Term = TRUE


@dataclass(frozen=True)
class MostPieces:
    """The most `Pieces` that a network of the family has."""

    family: Family
    inputs: tuple[str, ...]
    domain: Term = TRUE


@dataclass(frozen=True)
class Labellings:
    """The labellings of a finite domain in two classes that the family can produce."""

    family: Family
    inputs: tuple[str, ...]
    domain: Term
    tie: int | None = None


@dataclass(frozen=True)
class MostLabellings:
    """The most `Labellings` of any set of that many points."""

    family: Family
    inputs: tuple[str, ...]
    points: int
    tie: int | None = None
    point_count: Term | None = None
    """The number of points, in place of `points`, if it is a term in the sizes."""


@dataclass(frozen=True)
class Parameters:
    """The free weights and biases of the family, whose `widths` are ignored for `blocks`.

    A block (width, depth) is that many hidden layers of that width. Sizes are terms, so that a
    count can be about all sizes; each variable in them ranges over the whole numbers from 1.
    """

    family: Family
    inputs: Term
    blocks: tuple[tuple[Term, Term], ...]
    outputs: Term = ONE


@dataclass(frozen=True)
class LeastWidth:
    """The fewest units in one hidden layer that match the task, where 0 is a lone output unit.

    If no width does, no `Count` of it is true.
    """

    family: Family
    task: Task

    def possible(self, width: int | None) -> Possible:
        return Possible(replace(self.family, widths=() if width == 0 else (width,)), self.task)


Subject = Cells | Pieces | MostPieces | Labellings | MostLabellings | Parameters | LeastWidth


@dataclass(frozen=True)
class Count(Proposition):
    """The subject has a number, which is at least `low` and at most `high` where they are given."""

    subject: Subject
    low: Term | None = None
    high: Term | None = None

    def allowing(self, least: Term, most: Term) -> list[Term]:
        """Conditions under which each number from `least` to `most` is within the bounds."""
        pairs = (self.low, least), (most, self.high)
        return [compare(a, "<=", b) for a, b in pairs if a and b]


@dataclass(frozen=True)
class Advice:
    """What the author offers towards a proof. It is no part of what is claimed."""

    steps: tuple[tuple[str, Term], ...] = ()
    """Conditions to prove first, each with its text."""
    lemmas: tuple[tuple[str, "Claim"], ...] = ()
    """Other claims, by name."""
    outputs: tuple[Term, ...] = ()
    """The hint, if it is given by formulas."""


@dataclass(frozen=True)
class Instance:
    """A claim at one combination of its `for` values."""

    proposition: Proposition
    values: tuple[tuple[str, Term], ...] = ()
    at_zero: int | None = None
    hint: Net | None = None
    """A network for the search to try first. It is no part of what is claimed."""
    advice: Advice = Advice()

    def readings(self) -> dict[int, Proposition]:
        """The proposition under each value of step(0) that matters."""
        ties = (0, 1) if self.at_zero is None else (self.at_zero,)
        found = {tie: under(tie, self.proposition) for tie in ties}
        return {0: found[0]} if len(ties) == 2 and found[0] == found[1] else found


@dataclass(frozen=True)
class Notation:
    """How a claim was written. It serves for printing, and is no part of what is claimed."""

    calls: Mapping[Term, tuple[str, tuple[Term, ...]]]
    """The terms that definitions expanded to, each with that name and its arguments."""
    definitions: Mapping[str, tuple[tuple[str, ...] | None, Term | str]]
    """The parameters and the formula of each."""
    ranged: Proposition | None = None
    """The instances as one proposition, in which the names of `for` are sizes."""
    written: Mapping[Term, Term] = field(default_factory=dict)
    """The terms that whole formulas were read as, each with its syntax as a term to print."""


@dataclass(frozen=True)
class Claim:
    """Every instance is true, under each reading."""

    instances: tuple[Instance, ...]
    general: Instance | None = None
    """The claim for all sizes, where that can be said. Proving it is optional."""
    notation: Notation | None = field(default=None, compare=False)


def meaning(instances: tuple[Instance, ...]) -> All:
    return All(tuple(All(tuple(i.readings().values())) for i in instances))


def premises(proposition: Proposition) -> Iterator[tuple[Proposition, str]]:
    """What makes a proposition well posed, each with what is wrong if it fails."""
    if isinstance(proposition, Quantified):
        yield from proposition.premises()
        return
    _, domain, targets = setting(proposition)
    if domain is not TRUE and "member" not in domain.ops:
        yield Exists((domain,)), "the domain is empty"
    if (has_value := all_of(map(defined, targets))) is not TRUE:
        yield Not(Exists((domain, negation(has_value)))), "the target is undefined in the domain"


class Quantified(Proposition):
    """A proposition about every choice of something, which has premises of its own."""

    def premises(self) -> Iterator[tuple[Proposition, str]]:
        raise NotImplementedError


def setting(proposition: Proposition) -> tuple[tuple[str, ...], Term, tuple[Term, ...]]:
    """The inputs and the domain of a proposition, and the formulas of its target."""
    p: Any = proposition.inner if isinstance(proposition, Not) else proposition
    if isinstance(p, Count):
        p = p.subject
    if isinstance(p, HoldsForAll):
        p = p.statement
    if isinstance(p, Matches | Possible | LeastWidth):
        return p.task.inputs, p.task.domain, p.task.formulas
    if isinstance(p, Tabulates):
        return p.cells.inputs, p.cells.domain, (p.region or TRUE,)
    inputs = () if isinstance(p, Parameters) else getattr(p, "inputs", ())
    return inputs, getattr(p, "domain", TRUE), (TRUE,)


T = TypeVar("T")


def under(tie: int, value: T) -> T:
    """A copy of a proposition, term or network in which step(0) and the class of 0 are `tie`."""
    nets: dict[Net, Net] = {}

    def fix_net(t: Term) -> Term:
        net = t.data[0]
        return make("net", t.args, (nets.get(net) or nets.setdefault(net, fix(net)), t.data[1]))

    def fix_term(t: Term) -> Term:
        t = rewrite(t, "step", lambda s: make("step", s.args, tie if s.data is None else s.data))
        uses = (s.data[0] for s in subterms(t) if s.op == "net") if "net" in t.ops else ()
        has_steps = any("step" in f.ops for net in set(uses) for f in net.formulas)
        return rewrite(t, "net", fix_net) if has_steps else t

    def fix(part: Any) -> Any:
        result = map_parts(part, fix_term, fix)
        if isinstance(part, Labellings | MostLabellings) or (
            isinstance(part, Task) and part.classifies and not part.classes
        ):
            return replace(result, tie=tie)
        return result

    result: T = fix(value)
    return result


def map_parts(value: Any, on_term: Callable[[Term], Term], on_part: Callable[[Any], Any]) -> Any:
    """Rebuild one level of a term, tuple or dataclass. What is unchanged is not copied."""
    if isinstance(value, Term):
        return on_term(value)
    if isinstance(value, tuple):
        new = tuple(map(on_part, value))
        return value if all(a is b for a, b in zip(new, value, strict=True)) else new
    if is_dataclass(value) and not isinstance(value, type | Table):
        old = {f.name: getattr(value, f.name) for f in fields(value) if f.init}
        changed = {k: made for k, v in old.items() if (made := on_part(v)) is not v}
        return replace(value, **changed) if changed else value
    return value


def parts_in(value: Any) -> Iterator[Any]:
    """A proposition, or any part of one, and all that it is made of, down to whole terms."""
    yield value
    if isinstance(value, tuple):
        inner = value
    elif is_dataclass(value) and not isinstance(value, type | Table):
        inner = tuple(getattr(value, f.name) for f in fields(value) if f.init)
    else:
        return
    for part in inner:
        yield from parts_in(part)


def terms_in(value: Any) -> list[Term]:
    """Every node in a proposition, or in any part of one, networks' activations included."""
    roots: list[Term] = []
    for part in parts_in(value):
        if isinstance(part, Term):
            roots.append(part)
            for net in dict.fromkeys(t.data[0] for t in subterms(part) if t.op == "net"):
                roots += terms_in(net.formulas)
    return list(subterms(*roots))
