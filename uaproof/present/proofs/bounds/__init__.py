"""Bounds on analytic formulas: by monotonicity, by estimates, or on a grid."""
