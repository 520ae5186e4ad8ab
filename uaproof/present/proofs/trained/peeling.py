"""Short names for the outputs of a network, or for its values before a last function."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, takewhile

from uaproof.kernel.claims.graphs import Model, Softmax, Vector
from uaproof.kernel.core.goals import Exists
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import denied
from uaproof.kernel.core.terms import Term, compare, make, num, rewrite, subterms, var
from uaproof.kernel.networks.rules.bounds import Peel
from uaproof.present.document import Block, Case, Grid, Paragraph, lines_of
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.abbreviations import terms_of
from uaproof.present.tidy import tidy
from uaproof.present.wording import Words


def _peeled(node: Node) -> Node:
    """A derivation does not keep a goal that is a system of conditions."""
    [(state, proof)] = node.step.reduce(node.goal)
    return Node(state, proof)


def _uses(terms: Iterable[Term]) -> list[tuple[Model, tuple[Term, ...]]]:
    return list(dict.fromkeys((t.data[0], t.args) for t in subterms(*terms) if t.op == "net"))


def _owner(part: Model, models: Sequence[Model]) -> Model:
    """The claim's network that begins with the nodes of this one, the shortest if there are two."""
    nodes = part.graph.nodes
    owners = (model for model in models if model.graph.nodes[: len(nodes)] == nodes)
    return min(owners, key=lambda model: len(model.graph.nodes), default=part)


def _entries(letter: Term, length: int) -> list[Term]:
    return [make("entry", (letter, num(k + 1))) for k in range(length)] if length > 1 else [letter]


def _whole(model: Model, args: tuple[Term, ...]) -> Term:
    outputs = model.terms(args)
    return make("vector", tuple(outputs)) if outputs[1:] else outputs[0]


def _last_function(model: Model, head: Model, args: tuple[Term, ...], letter: Term) -> Words:
    """How the outputs depend on the values of the first nodes, and why those can be compared."""
    start, later = len(head.graph.nodes), model.graph.nodes[len(head.graph.nodes) :]
    whole = _whole(model, args)
    if [type(node) for node in later] == [Softmax]:
        return [
            *("Write ", whole, " == ", make("named", (letter,), "softmax"), ", so that each "),
            "output is the exponential of its own entry of ",
            *(letter, ", divided by a common positive sum. Multiplying by that sum, and using "),
            *("that exp is increasing, turns the claim into one about ", letter, "."),
        ]
    written: Words = ["Write ", letter, " for the values before the last function of ", whole, "."]
    if model.outputs == 1 == head.outputs:
        vectors: dict[int, Vector] = {start: [letter]}
        for number, node in enumerate(later, start + 1):
            vectors[number] = node.of([vectors[source] for source in node.sources])
        formula = tidy(normal(vectors[start + len(later)][0]))
        written = ["Write ", compare(whole, "==", formula), ", where ", letter]
        written += [" is what the last unit sees."]
    return [*written, " Undoing that function turns the claim into one about ", letter, "."]


def _letters(conditions: Sequence[Term]) -> Iterator[Term]:
    taken = frozenset().union(*(c.free for c in conditions))
    names = chain("zyvw", (f"z{k}" for k in count(1)))
    return (var(name) for name in names if name not in taken)


def _method_first(blocks: list[Block]) -> list[Block]:
    """The proof, with the text that each of its cases has before its table given only once."""
    cases = [block for block in blocks if isinstance(block, Case)]
    if len(cases) < max(len(blocks), 2):
        return blocks
    method = list(takewhile(lambda block: not isinstance(block, Grid), cases[0].blocks))
    shared = list(lines_of(method))
    if any(list(lines_of(case.blocks[: len(method)])) != shared for case in cases):
        return blocks
    rests = [Case(case.heading, case.blocks[len(method) :]) for case in cases]
    return [*method, *rests] if all(rest.blocks for rest in rests) else blocks


def explain(node: Node) -> Iterable[Block]:
    """The proof, in terms of the claim's own networks."""
    conditions = denied(node.goal, Exists).conditions
    blocks = _peeled(node).aimed(node.aim).explain()
    models, letters = [model for model, _ in _uses(conditions)], _letters(conditions)
    names: dict[tuple[Model, tuple[Term, ...]], Sequence[Term]] = {}
    for part, args in (uses := _uses(terms_of(blocks))):
        model = _owner(part, models)
        if len(part.graph.nodes) < len(model.graph.nodes):
            names[part, args] = _entries(letter := next(letters), part.outputs)
            yield Paragraph(*_last_function(model, part, args, letter))
        elif model.outputs > 1 or len(uses) == 1:
            names[part, args] = _entries(letter := next(letters), part.outputs)
            yield Paragraph("Write ", letter, " for ", _whole(model, args), ".")
        else:
            names[part, args] = model.terms(args)

    def renamed(t: Term) -> Term:
        return names[t.data[0], t.args][t.data[1]] if (t.data[0], t.args) in names else t

    blocks = _method_first(blocks) if uses else blocks
    yield from (block.mapped(lambda t: rewrite(t, "net", renamed)) for block in blocks)


def findings(node: Node) -> Findings:
    return _peeled(node).findings()


register(Peel, explain=explain, findings=findings, goes_forwards=True)
