"""A claim about all sizes, with what the search has learnt of its instances."""

from dataclasses import dataclass, field

from uaproof.kernel.claims.propositions import Advice
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.terms import Term

Values = dict[str, Term]
_MOST_SHOWN = 8
"""Combinations of sizes that the reason for an `unknown` lists."""


@dataclass
class Problem:
    """A claim with its author's advice, and the sizes that the search has been through."""

    claim: Universal
    advice: Advice = field(default_factory=Advice)
    proved: list[Values] = field(default_factory=list)
    sampled: list[Values] = field(default_factory=list)
    is_interrupted: bool = False
    """Whether the search for a general proof was cut short, to look for a failing instance."""
    wants_refutation: bool = True


def sizes_checked(problem: Problem) -> str:
    """Which sizes were checked, and how."""
    if not problem.claim.sizes:
        return "No counterexample was found, and no proof."
    parts = []
    if problem.proved:
        parts.append(f"it is true for {_extent(problem.proved)}")
    if sampled := [values for values in problem.sampled if values not in problem.proved]:
        parts.append(f"sampling found no counterexample for {_extent(sampled)}")
    return f"Sizes checked: {'; '.join(parts) or 'none could be decided'}. That does not prove all."


def _extent(found: list[Values]) -> str:
    """Such as "n = 1 to 40, 64, 128", or the tuples of several sizes."""
    names = list(found[0])
    rows = sorted({tuple(int(values[name].data) for name in names) for values in found})
    if len(names) == 1:
        return f"{names[0]} = {_runs([size for (size,) in rows])}"
    shown = ", ".join(map(str, rows[:_MOST_SHOWN]))
    more = f" and {len(rows) - _MOST_SHOWN} more" if rows[_MOST_SHOWN:] else ""
    return f"({', '.join(names)}) = {shown}{more}"


def _runs(sizes: list[int]) -> str:
    runs: list[list[int]] = []
    for size in sizes:
        if runs and runs[-1][-1] == size - 1:
            runs[-1].append(size)
        else:
            runs.append([size])
    spans = [f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs]
    return ", ".join(spans)
