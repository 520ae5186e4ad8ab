"""The theorems about families at every size, in modules named as their rules' are."""

from uaproof.present.proofs.general import (
    construction,
    containment,
    density,
    laws,
    pieces,
    polynomials,
    regions,
)

__all__ = ["construction", "containment", "density", "laws", "pieces", "polynomials", "regions"]
