"""The proof of a whole claim: a direct one if there is one, and otherwise its chain."""

from collections.abc import Iterable, Iterator

from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.rules.ground import Ground
from uaproof.kernel.core.rules.quantifiers import (
    Cut,
    Instantiate,
    Introduce,
)
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    FOLDS,
    TRUE,
    Term,
    all_of,
    substitute,
    subterms,
    var,
)
from uaproof.present.document import Block, Case, Paragraph, series
from uaproof.present.proofs import Node, inner_steps
from uaproof.present.proofs.abbreviations import terms_of
from uaproof.present.proofs.aims import conjuncts
from uaproof.present.proofs.algebra.atoms import with_powers
from uaproof.present.proofs.direct import proof_of_claim
from uaproof.present.proofs.facts import Known, readable
from uaproof.present.proofs.sentences import MOST_FACTS, said
from uaproof.present.proofs.sequents.algebra import by_linearity
from uaproof.present.proofs.sequents.chains import told
from uaproof.present.proofs.sequents.endings import linearity
from uaproof.present.proofs.sequents.lemmas import Kind, is_from_library, kind_of
from uaproof.present.proofs.sequents.links import chain_from
from uaproof.present.proofs.sequents.routine import (
    innermost,
)
from uaproof.present.proofs.sequents.telling import Telling
from uaproof.present.rational import size
from uaproof.tactics.logic.existence import Exhibit


def _witnesses(root: Node) -> tuple[Term, ...]:
    """The values that the proof gives to the claim's quantifiers, in the names that those bind."""
    names, found = dict[str, Term](), list[Term]()
    waiting, general = [root.step], set[Term]()
    while waiting:
        step = waiting.pop()
        if isinstance(step, Introduce):
            names[step.name] = var(step.universal.data[0])
        elif isinstance(step, Instantiate) and step.universal not in general:
            found += [readable(substitute(value, names)) for value in step.values]
        if isinstance(step, Cut) and is_from_library(step):
            general.add(step.statement)
            waiting.append(step.then)
        elif not isinstance(step, Ground):
            waiting += inner_steps(step)
    return tuple(dict.fromkeys(found))[:MOST_FACTS]


def proof_of(node: Node) -> Iterable[Block]:
    if isinstance(node.step, Exhibit):
        values = series([var(n), " = ", readable(t)] for n, t in node.step.values.items())
        yield from [Paragraph("Take ", *values, ".")] * bool(values)
    root = node if isinstance(node.goal, Sequent) else node.children[0]
    sequent = expect(root.goal, Sequent)
    witnesses = _witnesses(root)
    if direct := proof_of_claim(sequent, witnesses):
        yield from direct
        return
    free = all_of([*sequent.hypotheses, sequent.conclusion]).free
    given = [part for h in sequent.hypotheses for part in conjuncts(readable(h))]
    steps = (t for t in subterms(*sequent.hypotheses, sequent.conclusion) if t.op == "step")
    ties = frozenset(t.data for t in steps)
    blocks = told(
        root,
        Telling(
            free, tuple(given), given, ties=ties, hypotheses=sequent.hypotheses, witnesses=witnesses
        ),
        is_tried=True,
    )
    yield from blocks
    if len(blocks) == 1:
        yield from _of_the_lemma(root)
    claim = innermost(readable(sequent.conclusion))
    known = Known(sequent.hypotheses, sequent.whole)
    is_identity = canonical(claim, sequent.whole) is TRUE
    if not (blocks or is_identity) and given and by_linearity(claim, known) is not TRUE:
        yield from said(["The hypotheses give at once that"], claim)
    elif is_identity or not blocks:
        yield from linearity(claim, known, Telling(free, (), []))
        means = "Multiplied out, and with the same names for indices,"
        if "pow" in claim.ops and claim.ops.isdisjoint(FOLDS):
            means = "By the laws of powers,"
        yield Paragraph(f"{means} the two sides agree.")
    elif claim.op == "cmp" and "forall" not in sequent.conclusion.ops:
        yield from _restated(claim, blocks)


def _of_the_lemma(root: Node) -> Iterator[Block]:
    """The proof of a named inequality, for a claim that is no more than an instance of it."""
    for node in chain_from(root):
        step = node.step
        if (
            isinstance(step, Cut)
            and is_from_library(step)
            and kind_of(step.statement) is Kind.INEQUALITY
        ):
            proof = told(node.children[0], Telling(frozenset(), (), []))
            yield Case(f"The proof of {step.label}:", proof)


def _restated(claim: Term, blocks: list[Block]) -> Iterator[Block]:
    """An end for a proof whose last fact is the claim in another form."""
    said_so_far = terms_of(blocks)
    if isinstance(blocks[-1], Case) or not terms_of(blocks[-1:]):
        return
    shown = with_powers(claim)
    if (size(shown), shown.ops) not in ((size(t), t.ops) for t in said_so_far):
        has_relu = "relu" not in claim.ops and any("relu" in t.ops for t in said_so_far)
        law = ", with abs(t) = 2*relu(t) - t" * (has_relu and "abs" in claim.ops)
        yield from said([f"Rearranged{law}, what we have shown is"], shown)
