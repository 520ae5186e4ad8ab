"""Which sizes to try for a counterexample, and in what order."""

from collections.abc import Callable, Iterator
from itertools import islice

from uaproof.kernel.claims.propositions import Holds
from uaproof.kernel.claims.rules.universal import Specialise
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import call, num, product
from uaproof.search.budget import Answer, Budget
from uaproof.search.sizes import choices
from uaproof.search.sizes.instances import QUICK, SPARSE, THOROUGH, Effort, Instances
from uaproof.search.sizes.problem import Problem, Values

_SMALL_SIZES = 4
"""Combinations of sizes that are tried before the general proof, for each size."""
_WITH_FUNCTIONS = 3
"""The same in all, if each is tried with many functions."""
_FEW_ENTRIES = 200
"""An instance with more entries is sampled only after the general proof has failed."""
_SUGGESTED = 3
"""Combinations of the sizes that a claim's own numbers suggest, which are tried early."""
_SCANNED_TERMS, _LARGE_TERMS = 12_000, 60_000
"""Terms that are written out in scanning sizes one by one, and in trying large ones."""
_CONSECUTIVE = 16
"""Instances that are decided one after another, unless the claim is a formula with vectors."""
_MOST_LOWERED = 100
"""A larger instance that is decided to fail is given as it is, since each smaller one is slow."""
_SINGLE_STEPS = 3
"""Steps down from a failing size before halving, since a suggested size is often nearly least."""
_SPARED, _SPARED_IF_ALONE = 0.8, 0.5
"""The share of the time that one instance leaves to the others: if it is one of many formulas, or
if deciding instances is the only way to a counterexample."""
_FOR_THE_SECOND_TRY = 0.8
"""The share that sampling leaves to a general proof that was cut short, which must start again."""

Refuter = Callable[[Values], Specialise | None]


def counterexample(
    claim: Universal, budget: Budget, effort: Effort = THOROUGH
) -> Specialise | None:
    """A refutation that sampling finds at small sizes."""
    return _among_first(Instances(Problem(claim), budget), effort)


def _among_first(instances: Instances, effort: Effort) -> Specialise | None:
    claim = instances.claim
    sizes = choices.size_variables(claim)
    count = _WITH_FUNCTIONS if claim.functions else _SMALL_SIZES * len(sizes) or 1
    for values in islice(choices.small_sizes(sizes), count):
        if _entries(claim, values) > _FEW_ENTRIES:
            break
        if step := instances.sampled(values, effort):
            return step
    return None


def _entries(claim: Universal, sizes: Values) -> int:
    counts = (normal(product((t, 1) for t in shape), sizes) for _, shape in claim.shapes)
    return sum(int(count.data) for count in counts if count.op == "num")


def at_small_sizes(problem: Problem, budget: Budget) -> Answer | None:
    """Sample the first sizes and the suggested ones, which is far cheaper than a failing proof."""
    claim, instances = problem.claim, Instances(problem, budget)
    if step := _among_first(instances, THOROUGH if isinstance(claim.body, Holds) else QUICK):
        return Answer(False, step)
    suggested = choices.as_large_as(claim.sizes, choices.suggested_sizes(claim))
    for values in islice(suggested, _SUGGESTED):
        if _entries(claim, values) <= 2 * choices.LARGEST and (
            step := _least_sampled(instances, values)
        ):
            return Answer(False, step)
    return None


def at_larger_sizes(problem: Problem, budget: Budget) -> Answer | None:
    if not problem.is_interrupted:
        return _scanned(problem, budget)
    with budget.sparing(_FOR_THE_SECOND_TRY):
        return _scanned(problem, budget)
    return None


def _scanned(problem: Problem, budget: Budget) -> Answer | None:
    """Sample one size after another, then a few large ones, and halve back from one that fails."""
    claim, instances = problem.claim, Instances(problem, budget)
    if instances.formula is None:
        return None
    sizes = choices.size_variables(claim)
    for values in choices.small_sizes(sizes):
        if instances.work > _SCANNED_TERMS or instances.unwritten:
            break
        if values not in problem.sampled and (step := instances.sampled(values, SPARSE)):
            return Answer(False, step)
    for values in choices.as_large_as(sizes, choices.large_sizes(claim)):
        if instances.work + instances.unwritten * _SCANNED_TERMS > _SCANNED_TERMS + _LARGE_TERMS:
            break
        if values not in problem.sampled and (step := _least_sampled(instances, values)):
            return Answer(False, step)
    return None


def _least_sampled(instances: Instances, sizes: Values) -> Specialise | None:
    def refute(values: Values) -> Specialise | None:
        return instances.sampled(values, SPARSE)

    step = refute(sizes)
    return step and _lowered(instances.claim, sizes, step, refute)


def _lowered(claim: Universal, sizes: Values, step: Specialise, refute: Refuter) -> Specialise:
    """A counterexample at the least sizes that a few steps down, and then halving, find."""
    for size in choices.size_variables(claim):
        if size.name not in sizes:
            continue
        start = fails = int(sizes[size.name].data)
        passes = int(normal(-call("floor", -size.low), sizes).data) - 1
        while fails - passes > 1:
            middle = fails - 1 if fails > start - _SINGLE_STEPS else (passes + fails) // 2
            if smaller := refute(sizes | {size.name: num(middle)}):
                fails, step = middle, smaller
            else:
                passes = middle
        sizes = sizes | {size.name: num(fails)}
    return step


def by_deciding_instances(problem: Problem, budget: Budget) -> Answer | None:
    """Give instances to the methods for their kind: more of them, if sampling has no use."""
    claim, instances = problem.claim, Instances(problem, budget)

    def refute(values: Values, spared: float = _SPARED) -> Specialise | None:
        if values in problem.proved:
            return None
        with budget.aside(), budget.sparing(spared):
            return instances.decided(values)
        return None

    sizes = choices.size_variables(claim)
    first = list(islice(choices.small_sizes(sizes), _SMALL_SIZES * len(sizes) or 1))
    for index, values in enumerate(first):
        is_plain_formula = instances.formula and not (claim.parameters or claim.functions)
        if is_plain_formula and index > len(problem.proved) + 1:
            return None  # A larger instance of a formula is harder still.
        if step := refute(values, _SPARED if instances.formula and first[1:] else _SPARED_IF_ALONE):
            return Answer(False, step)
    if not sizes or not instances.is_one_instance or (instances.formula and claim.shapes):
        return None
    for values in _later_sizes(problem, len(first), is_formula=bool(instances.formula)):
        if step := refute(values, _SPARED_IF_ALONE):
            is_small = all(size.data <= _MOST_LOWERED for size in values.values())
            return Answer(False, _lowered(claim, values, step, refute) if is_small else step)
    return None


def _later_sizes(problem: Problem, tried: int, *, is_formula: bool) -> Iterator[Values]:
    """The suggested sizes; then the next ones, and ever larger, while those are being proved.

    A formula gets only the next ones, since its large sizes have been sampled.
    """
    claim = problem.claim
    following = list(islice(choices.small_sizes(claim.sizes), tried, _CONSECUTIVE))
    if not is_formula:
        yield from islice(
            choices.as_large_as(claim.sizes, choices.suggested_sizes(claim)), _SUGGESTED
        )
        large = [size for size in choices.large_sizes(claim) if size > _CONSECUTIVE]
        following += choices.as_large_as(claim.sizes, large)
    for values in following:
        if len(problem.proved) < tried - 1:
            return
        tried += 1
        yield values
