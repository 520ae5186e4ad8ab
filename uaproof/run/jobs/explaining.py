"""The jobs that put a proof or a statement in words."""

from collections.abc import Sequence

from uaproof.present.document import plain
from uaproof.present.explanation import handout
from uaproof.present.statement import expanded_words, naming_networks
from uaproof.run.jobs.cases import held, theorem_of
from uaproof.search.generalising import for_all_sizes


def explanation(token: bytes, notes: Sequence[str] = (), as_latex: bool = False) -> str:
    theorem = theorem_of(token)
    general = for_all_sizes(theorem.claim) if theorem.truth else None
    return handout(theorem, notes, general=general, as_latex=as_latex)


def expanded(token: bytes) -> str:
    claim = held[token].claim
    with naming_networks(claim):
        return plain(expanded_words(claim))
