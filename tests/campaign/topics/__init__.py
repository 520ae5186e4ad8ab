"""Importing a module registers its topics."""

from . import (  # noqa: F401
    approximation,
    calculus,
    families,
    formulas,
    invariants,
    large,
    plane,
    sizes,
    tables,
    theorems,
)
