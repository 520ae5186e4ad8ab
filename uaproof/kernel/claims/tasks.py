"""Families of networks, and the tasks that a network can match."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from flint import fmpq

from uaproof.kernel.claims.finite import Point, finite_points
from uaproof.kernel.claims.networks import Matrix
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    X,
    all_of,
    any_of,
    call,
    compare,
    if_,
    negation,
    num,
    var,
)


@dataclass(frozen=True)
class Stack:
    """Hidden layers whose sizes are terms: `widths`, repeated `depth` times.

    None is any number of units, or any number of repeats from 1.
    """

    widths: tuple[Term | None, ...]
    depth: Term | None = ONE


@dataclass(frozen=True)
class Family:
    """Networks with real weights and affine output units.

    `widths` has the most units of each hidden layer, with None for any number; it is empty for
    a lone output unit. With `hidden`, there is one hidden layer with those pre-activations.
    Hidden units have biases if `bias`, and output units if `bias` and `output_bias`.
    `skip` lets the output units see the inputs. `nonnegative` holds for all weights but biases.
    """

    activation: Term = X
    widths: tuple[int | None, ...] = ()
    hidden: tuple[Term, ...] | None = None
    skip: bool = False
    bias: bool = True
    output_bias: bool = True
    nonnegative: bool = False
    stack: Stack | None = None
    """The hidden layers, in place of `widths`, if their sizes are not all numbers."""

    @property
    def layers(self) -> Stack:
        """The free hidden layers, however they are given."""
        return self.stack or Stack(tuple(w if w is None else num(w) for w in self.widths))

    @property
    def has_free_layers(self) -> bool:
        """Whether `widths` lists a hidden layer whose weights may be chosen."""
        return self.hidden is None and bool(self.widths)

    @property
    def has_output_bias(self) -> bool:
        return self.bias and self.output_bias


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of inputs and targets. A class is 0 or 1; several named classes are one-hot."""

    points: Matrix
    targets: Matrix
    row_names: tuple[str, ...] | None = None
    columns: tuple[str, ...] = ()
    """The header of the target columns."""
    class_one: tuple[str | None, ...] = ()
    """For each target column, the name that 1 stands for, if its two classes have names."""

    def __len__(self) -> int:
        return self.points.shape[0]


@dataclass(frozen=True)
class Task:
    """What a network must do: give the classes or the values of a target, on a domain.

    The target is a table, or one formula for each output: conditions if `classifies`, else
    numbers. With `classes`, a point goes to the class whose output is strictly largest.
    Otherwise an output above 0 is class 1, one below is class 0, and 0 itself is class `tie`.
    """

    inputs: tuple[str, ...]
    target: Table | tuple[Term, ...]
    classifies: bool
    domain: Term = TRUE
    classes: tuple[str, ...] = ()
    within: Term | Literal["any"] = ZERO
    """The error allowed: a constant, or every positive one. For a region it is an area."""
    norm: Literal["max", "mean", "rms"] = "max"
    edges: bool = False
    """For a region: whether every point counts, or only wrong sets with interior."""
    tie: int | None = None

    @property
    def outputs(self) -> int:
        return self.target.targets.shape[1] if isinstance(self.target, Table) else len(self.target)

    @property
    def formulas(self) -> tuple[Term, ...]:
        """The target, unless it is a table."""
        return () if isinstance(self.target, Table) else self.target

    @cached_property
    def points(self) -> Sequence[Point] | None:
        """The rows of the table, or the points of a finite domain."""
        if isinstance(self.target, Table):
            return self.target.points.rows
        return finite_points(self.domain, self.inputs)

    def named(self, point: Sequence[fmpq]) -> dict[str, Term]:
        return {name: num(value) for name, value in zip(self.inputs, point, strict=True)}

    def row(self, index: int) -> tuple[dict[str, Term], tuple[Term, ...]]:
        """One of `points`, and the target there: normal conditions or normal numbers."""
        if isinstance(self.target, Table):
            wanted = self.target.targets.row(index)
            terms = [(TRUE if v else FALSE) if self.classifies else num(v) for v in wanted]
            return self.named(self.target.points.row(index)), tuple(terms)
        point = self.named((self.points or ())[index])
        return point, _values_at(self.target, tuple(point.items()))

    @cached_property
    def table(self) -> Table | None:
        """The task as a table, if it has finitely many points and rational targets."""
        if isinstance(self.target, Table):
            return self.target
        if not self.points:
            return None
        as_number = {TRUE: ONE, FALSE: ZERO}
        rows = [[as_number.get(t, t) for t in self.row(i)[1]] for i in range(len(self.points))]
        if any(t.op != "num" for row in rows for t in row):
            return None
        return Table(Matrix(self.points), Matrix([[t.data for t in row] for row in rows]))

    @cached_property
    def is_pointwise(self) -> bool:
        """Whether a network matches exactly if it is `right` at every point."""
        if self.classifies:
            return self.within is ZERO and (self.edges or self.size is not None)
        return self.within != "any" and self.norm == "max"

    @property
    def size(self) -> int | None:
        """The number of `points`."""
        finite = self.target if isinstance(self.target, Table) else self.points
        return None if finite is None else len(finite)

    def right(self, outputs: Sequence[Term], wanted: Sequence[Term] | None = None) -> Term:
        """The total condition that outputs are defined and right, by default for `formulas`.

        For classes, `outputs` are scores. `within` must not be "any".
        """
        pairs = list(zip(outputs, self.formulas if wanted is None else wanted, strict=True))
        if self.classes:
            best = [(out, other) for out, wins in pairs if wins is TRUE for other, _ in pairs]
            losers = [wins is not TRUE for _, wins in pairs]
            tests = [compare(a, ">", b) for (a, b), lost in zip(best, losers, strict=True) if lost]
        elif self.classifies:
            tests = [_iff(self.is_positive(out), want) for out, want in pairs]
        elif self.within is ZERO:
            tests = [compare(out, "==", want) for out, want in pairs]
        else:
            bound = self.tolerance
            tests = [compare(call("abs", out - want), "<=", bound) for out, want in pairs]
        return surely(all_of(tests))

    @property
    def tolerance(self) -> Term:
        if isinstance(self.within, str):
            raise TypeError("the task has no single tolerance")
        return self.within

    @property
    def least_tolerance(self) -> Term:
        """The tolerance, or 0 if every positive one is asked for."""
        return ZERO if self.within == "any" else self.tolerance

    @property
    def tightest(self) -> "Task":
        """The task at `least_tolerance`. A network that matches it matches this one."""
        return replace(self, within=ZERO) if self.within == "any" else self

    def is_positive(self, score: Term) -> Term:
        """The condition that a score means class 1."""
        if self.tie is None:
            raise TypeError("the class of an output of 0 is not fixed")
        return compare(score, ">=" if self.tie else ">", 0)

    def undefined(self) -> tuple[Term, ...]:
        """Conditions for a point of the domain at which the target has no value."""
        return self.domain, negation(all_of(map(defined, self.formulas)))


@lru_cache(maxsize=1024)  # A search and its checks, under each tie, ask for the same rows.
def _values_at(formulas: tuple[Term, ...], point: tuple[tuple[str, Term], ...]) -> tuple[Term, ...]:
    return tuple(normal(f, dict(point)) for f in formulas)


def _iff(test: Term, wanted: Term) -> Term:
    if wanted is TRUE or wanted is FALSE:
        return test if wanted is TRUE else negation(test)
    return if_(wanted, test, negation(test))


def is_one_of(inputs: Sequence[str], points: Sequence[Point]) -> Term:
    """The domain that consists of these points."""
    return any_of(
        all_of(compare(var(name), "==", v) for name, v in zip(inputs, point, strict=True))
        for point in points
    )
