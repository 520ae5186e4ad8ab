"""The job that writes a claim for an SMT solver."""

from uaproof.confirm.constraints import constraints
from uaproof.run.jobs.cases import held
from uaproof.search.construct.widths.probes import solver_probes


def smt2(token: bytes) -> str:
    return constraints(held[token].claim, held[token].theorem, solver_probes)
