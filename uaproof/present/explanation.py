"""A theorem's proof, step by step. `present.proofs` says how each rule is explained."""

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from uaproof.kernel.check import Theorem
from uaproof.kernel.claims.graphs import Model
from uaproof.kernel.claims.propositions import (
    Claim,
    Count,
    Holds,
    Matches,
    Not,
    Notation,
    Parameters,
    Possible,
    Proposition,
    terms_in,
)
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.terms import FOLDS, TRUE, Term, subterms
from uaproof.present.document import WIDTH, Block, Case, Paragraph, lines_of
from uaproof.present.layout import in_a_proof
from uaproof.present.naming import as_written, named, syntax_of
from uaproof.present.networks import is_small, written_out
from uaproof.present.parallel import side_by_side
from uaproof.present.parts import Part, example, parts_of
from uaproof.present.proofs.abbreviations import abbreviated, terms_of
from uaproof.present.proofs.algebra.arithmetic import by_arithmetic
from uaproof.present.proofs.algebra.atoms import with_powers
from uaproof.present.proofs.calculus.divergence import BY_TANH, is_squashed
from uaproof.present.proofs.counting import parameters
from uaproof.present.proofs.instances.all_instances import for_every_instance
from uaproof.present.proofs.laws import reminders
from uaproof.present.statement import (
    assignment,
    convention,
    naming_networks,
    networks_in,
    statement_words,
)
from uaproof.present.wording import clause

_FOLDED = frozenset({"num", "cmp", "and", "or", "true", "false"})
_BRIEF = 16
"""Lines up to which the proof for the other value of step(0) is given as well."""
_FEW_INSTANCES, _ONE_OR_TWO = 12, 2
"""Up to this many instances are all given, if they take about this many lines each."""
_ALL_INSTANCES = 70
"""Or, for a formula or a given network, if they take no more lines than this in all."""


@contextmanager
def about(claim: Claim) -> Iterator[None]:
    """Write formulas as a proof of this claim does."""
    with in_a_proof(), as_written(claim.notation), naming_networks(claim):
        yield


@dataclass(frozen=True)
class Explanation:
    blocks: tuple[Block, ...]
    claim: Claim

    def text(self) -> str:
        with about(self.claim):
            return "\n".join(lines_of(self.blocks))

    def html(self) -> str:
        with about(self.claim):
            return "\n".join(block.html() for block in self.blocks)

    def latex(self) -> str:
        with about(self.claim):
            return "\n\n".join(block.latex() for block in self.blocks)


def explain(theorem: Theorem) -> Explanation:
    with about(theorem.claim):
        return Explanation(tuple(_blocks(theorem)), theorem.claim)


def _blocks(theorem: Theorem) -> list[Block]:
    parts, general = parts_of(theorem), theorem.claim.general
    is_general = theorem.certificate.general is not None and general is not None
    counted = general.proposition if general and is_general else None
    if isinstance(counted, Count) and isinstance(counted.subject, Parameters):
        return parameters.for_all_sizes(counted)
    ops = {op for t in terms_in(parts[0].instance.proposition) for op in t.ops}
    blocks = for_every_instance(theorem.claim, parts) or _instances(parts, theorem.claim.notation)
    if small := set(filter(is_small, networks_in(theorem.claim))):
        blocks = [block.mapped(partial(_written_out, small)) for block in blocks]
    blocks[:0] = reminders(ops, terms_of(blocks))
    if counted is not None:
        blocks.append(Paragraph("More is proved: ", *clause(counted), "."))
    return blocks


def _written_out(given: Container[Model], t: Term) -> Term:
    """The statement has no name for a small given network, unless the author gave it one."""
    nets = (s.data[0] for s in subterms(t) if s.op == "net")
    return written_out(named(t)) if "net" in t.ops and all(net in given for net in nets) else t


def _instances(parts: list[Part], notation: Notation | None) -> list[Block]:
    """All of them if there is room, and otherwise a typical one."""
    part = example(parts)
    blocks = _proof(part, notation)
    if len(parts) == 1:
        start = [Paragraph(f"Take {assignment(part.instance)}.")] if part.instance.values else []
        return [*start, *blocks]
    claim = part.instance.proposition
    body = claim.body if isinstance(claim, Universal) else claim
    is_a_formula = isinstance(body, Holds | Matches)
    room = _ALL_INSTANCES if is_a_formula else _ONE_OR_TWO * len(parts)
    if len(parts) <= _FEW_INSTANCES and _length(blocks) * len(parts) <= 2 * room:
        each = {
            f"For {assignment(p.instance)}:": blocks if p is part else _proof(p, notation)
            for p in parts
        }
        if _length(together := side_by_side(each)) <= max(room, 2 * _ONE_OR_TWO * len(parts)):
            return together
    start = [
        Paragraph(
            f"The claim has {len(parts):,} instances, and each is checked on its own. Here is the "
            f"proof for {assignment(part.instance)}."
        )
    ]
    from uaproof.present.proofs.instances.variations import (
        other_instances,  # It loads many explainers.
    )

    return [*start, *blocks, *other_instances(parts, part)]


def _length(blocks: Sequence[Block]) -> int:
    return sum(map(bool, lines_of(blocks)))


def _arithmetic(part: Part, notation: Notation | None) -> list[Block]:
    """The working of a formula that holds nothing but numbers once it has been read."""
    claim = part.instance.proposition
    if notation is None or not isinstance(claim, Holds) or not claim.formula.ops <= _FOLDED:
        return []
    ranged = notation.ranged.body if isinstance(notation.ranged, Universal) else claim
    syntax = syntax_of(ranged.formula) if isinstance(ranged, Holds) else None
    if syntax is None or claim.domain is not TRUE:
        return []
    return by_arithmetic(syntax, notation, dict(part.instance.values), truth=part.reading is None)


def _proof(part: Part, notation: Notation | None) -> list[Block]:
    if blocks := _arithmetic(part, notation):
        return blocks
    blocks, claim = list(_readings(part)), part.instance.proposition
    if any("pow" in t.ops for t in terms_in(claim)):
        blocks = [block.mapped(with_powers) for block in blocks]
    if any(map(is_squashed, terms_in(claim))) and any("tanh" in s for s in lines_of(blocks)):
        blocks.insert(0, Paragraph(BY_TANH))
    return abbreviated(blocks, _free_names(claim))


def _free_names(proposition: Proposition) -> frozenset[str]:
    """The claim's variables, with those of its quantifiers over reals and vectors."""
    terms = list(terms_in(proposition))
    indices = {
        t.data[0] for t in terms if t.op in FOLDS or (t.op == "forall" and t.data[1] == "whole")
    }
    sizes = {size.name for size in getattr(proposition, "sizes", ())}
    return frozenset(sizes).union(*(t.free - indices for t in terms))


def _for_all_sizes(general: Theorem) -> Explanation:
    proof = explain(general)
    start = Paragraph("One argument serves for all these sizes, and for every larger one.")
    return replace(proof, blocks=(start, *proof.blocks))


def handout(
    theorem: Theorem,
    notes: Sequence[str] = (),
    *,
    general: Theorem | None = None,
    as_latex: bool = False,
) -> str:
    """The statement and its proof or counterexample, as text or as LaTeX.

    `general` proves the claim for all sizes. Its proof is then the one that is given.
    """
    proof = _for_all_sizes(general) if general else explain(theorem)
    start = "Proof." if theorem.truth else _denial(theorem.claim)
    rest = replace(proof, blocks=(Paragraph(start), *proof.blocks, *map(Paragraph, notes)))
    with naming_networks(theorem.claim):
        claim = Paragraph("Claim. ", *statement_words(theorem.claim))
        stated = claim.latex() if as_latex else "\n".join(claim.lines(WIDTH))
    return f"{stated}\n\n{rest.latex() if as_latex else rest.text()}"


def _denial(claim: Claim) -> str:
    """That the claim is false, and for one that denies a network, what that comes to."""
    said, *others = (instance.proposition for instance in claim.instances)
    denied = said.inner if isinstance(said, Not) and not others else None
    if isinstance(denied, Possible) and denied.task.within != "any":
        return "This claim is false: there is such a network."
    return "This claim is false."


def _readings(part: Part) -> Iterator[Block]:
    proposition = part.instance.proposition
    if (tie := part.tie()) is not None:
        yield Paragraph(f"Read the claim with {convention(proposition, tie)}.")
    first, *others = [node.explain() for node in part.to_tell()]
    if not others or list(lines_of(first)) == list(lines_of(others[0])):
        yield from first
        return
    headings = [f"With {convention(proposition, tie)}" for tie in (0, 1)]
    if _length(others[0]) <= _BRIEF:
        yield from side_by_side({f"{headings[0]}:": first, f"{headings[1]}:": others[0]})
    else:
        yield Case(f"{headings[0]}:", first)
        yield Paragraph(f"{headings[1]}, there is a proof of the same kind, which is checked too.")
