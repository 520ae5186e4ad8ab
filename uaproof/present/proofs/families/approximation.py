"""From the density of one hidden layer to a network for a given task."""

from collections.abc import Iterator

from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Family, Task
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import X, call
from uaproof.kernel.networks.rules.density import Leshno
from uaproof.present.document import Block, Inline, Paragraph, series
from uaproof.present.text import plural
from uaproof.present.tidy import tidy


def _on_points(family: Family, size: int) -> Iterator[Block]:
    yield Paragraph(
        f"Only the values at {plural(size, 'point')} matter, so think of a function as a vector of "
        f"that length. Each vector comes from some continuous function, so by the theorem the "
        "vectors of networks come as close to it as we like. They form a linear subspace, and a "
        "subspace of finite dimension is closed. So every vector is that of a network."
    )
    if family.widths[0] is None:
        return
    basis = f"Some {size} of them are a basis"
    if family.has_output_bias:
        basis = f"So the constant 1 and some {plural(size - 1, 'unit')} are a basis"
    yield Paragraph(
        f"Hence the units{' and the constant 1' * family.has_output_bias} span the whole space. "
        f"{basis}, and the target is a weighted sum of those."
    )


def _on_average(task: Task) -> Iterator[Block]:
    what = "Let F be 1 on the region and -1 off it. It" if task.classifies else "The target"
    yield Paragraph(
        f"{what} is bounded, and so is the domain. By Lusin's theorem, it agrees with a continuous "
        "function with the same bound, except on a set whose measure is as small as we like. Take "
        "a network that is uniformly close to that function."
    )
    if task.classifies:
        yield Paragraph(
            "If it is closer than 1, its sign is right everywhere outside that small set."
        )
    else:
        yield Paragraph(
            "Its error is small outside the small set, and bounded on it. So the average error is "
            "as small as we like."
        )


def _uniformly(task: Task, step: Leshno) -> Iterator[Block]:
    is_own = step.extension == task.formulas
    what: list[Inline] = ["The target is"]
    if not is_own:
        what = ["On the domain the target is ", *series(map(tidy, step.extension)), ", which is"]
    where: list[Inline] = ["the domain, which is closed and bounded"]
    if step.hull is not None and normal(step.hull) is not normal(task.domain):
        where = ["the compact set where ", step.hull, ", which contains the domain"]
    yield Paragraph(
        *what,
        " continuous on ",
        *where,
        ". So the theorem gives a network with one hidden layer "
        "that is as close to it as is asked.",
    )


def _with_more_layers(family: Family, task: Task) -> Block:
    more = f"It remains to put {plural(len(family.widths) - 1, 'more layer')} in front."
    if family.activation is call("relu", X):
        return Paragraph(
            f"{more} Two relus pass each input on unchanged, as t = relu(t) − relu(−t). The "
            "subtraction goes into the next layer's weights, so the longer network computes the "
            "same function."
        )
    if task.size is not None:
        return Paragraph(f"{more} By the same argument, a layer can pass each input on exactly.")
    return Paragraph(
        f"{more} By the theorem, a layer can pass each input on as closely as we like. Extend the "
        "continuous function a little beyond the domain, and make the last layer close to it there "
        "too. By uniform continuity, a small change of its inputs then adds little to the error."
    )


def by_density(goal: Possible, step: Leshno) -> Iterator[Block]:
    """The rest of the proof, once the theorem is known to apply."""
    family, task = goal.family, goal.task
    if task.size is not None:
        yield from _on_points(family, task.size)
    elif step.hull is None:
        yield from _on_average(task)
    else:
        yield from _uniformly(task, step)
    if not family.has_output_bias:
        yield Paragraph(
            "No output bias is needed: a unit whose weights are 0 is a constant, and a suitable "
            "bias makes that constant other than 0."
        )
    if len(family.widths) > 1:
        yield _with_more_layers(family, task)
